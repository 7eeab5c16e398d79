"""Which images a folder, or a table that lists files, stands for."""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzykb.errors import FileError
from fuzzykb.files import FilePath
from fuzzykb.model.names import counted, listed
from fuzzykb.tables.columns import position_of
from fuzzykb.tables.image_columns import FILE, SOURCE

if TYPE_CHECKING:
    import pandas as pd

LABEL = "label"
_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".dcm", ".dicom")
_SYSTEM_NAMES = ("thumbs.db", "desktop.ini", "__macosx", "dicomdir")
_DICOM_MARK = slice(128, 132)
_ROWS_TO_JUDGE = 20
_SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}


def is_dicom(head: bytes) -> bool:
    return head[_DICOM_MARK] == b"DICM" and b"\0" in head[:140]


def is_image(path: FilePath) -> bool:
    """By its name, so that a damaged image is reported. Scanners write DICOM under any name."""
    if os.fspath(path).lower().endswith(_SUFFIXES):
        return True
    if not os.path.isfile(path):  # looking into a pipe would use it up
        return False
    try:
        with open(path, "rb") as file:
            return is_dicom(file.read(140))
    except OSError:
        return False


def names_images(path: FilePath) -> bool:
    return os.path.isdir(path) or is_image(path)


def folder_of(data: FilePath) -> Path:
    """What the names in the column `file` are relative to."""
    return Path(data) if os.path.isdir(data) else Path(data).parent


def lists_images(frame: pd.DataFrame, folder: Path) -> bool:
    """Whether a table's `file` column names images, and it doesn't hold their features yet."""
    columns = list(frame.columns)
    at = position_of(columns, FILE)
    if at is None or position_of(columns, SOURCE) is not None:
        return False
    names = frame.iloc[:, at].dropna().head(_ROWS_TO_JUDGE)
    return 2 * sum(is_image(folder / str(name)) for name in names) > len(names)


def list_folder(folder: Path, notes: list[str]) -> pd.DataFrame:
    """Each image's path within the folder, in order of name, and its subfolder as the label."""
    import pandas as pd  # `predict` only asks whether a path names images, and starts sooner without it

    images, others = list[Path](), list[Path]()
    for path in sorted(_visible_files(folder)):
        (images if is_image(path) else others).append(path.relative_to(folder))
    if not images:
        raise FileError(f"{folder} holds no JPEG, PNG, TIFF or DICOM files.")
    if others:
        names = listed([path.as_posix() for path in others], most=5)
        notes.append(f"Skipped {counted(len(others), 'file')} of another kind: {names}.")
    frame = pd.DataFrame({FILE: [path.as_posix() for path in images]})
    labels = [path.parts[0] if path.parts[1:] else None for path in images]
    if sizes := Counter(filter(None, labels)):
        if {name.lower() for name in sizes} <= _SPLITS:
            notes.append(
                "The subfolders are named like a split, not like classes. To learn, give just one of them."
            )
            return frame
        frame[LABEL] = labels
        notes.append(
            f"Labels are the subfolders: {listed([f'{n} ({size:,})' for n, size in sizes.items()])}."
        )
    return frame


def _visible_files(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise FileError(f"cannot read {error.filename}: {error.strerror}")

    found = []
    for place, subfolders, names in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(place)
        above = {parent.resolve() for parent in (here, *here.parents)}  # a link may lead back up
        subfolders[:] = [n for n in subfolders if _is_visible(n) and (here / n).resolve() not in above]
        found += [here / name for name in filter(_is_visible, names)]
    return found


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _SYSTEM_NAMES
