"""Any DATA as a table: a folder of images, one image, a table that lists images, or a plain table."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuzzykb.errors import FileError, RulesError
from fuzzykb.files import FilePath
from fuzzykb.images import require_extra
from fuzzykb.images.listing import folder_of, list_folder, lists_images, names_images
from fuzzykb.images.source import PLACES, description, feature_names
from fuzzykb.model.cells import Floats
from fuzzykb.tables import ReadOptions, Table, find_column, read_table
from fuzzykb.tables.columns import require_distinct
from fuzzykb.tables.image_columns import FILE, SOURCE, UNREADABLE, feature_kind

ProgressBar = Callable[[str], AbstractContextManager[Callable[[float], object]]]

# A 32-bit network's later digits are noise.
_DIGITS = 5


def read_data(
    path: FilePath,
    options: ReadOptions,
    expected: Sequence[str] = (),
    kind: str | None = None,
    tell: Callable[[str], object] = lambda message: None,
    progress_bar: ProgressBar = lambda label: nullcontext(lambda share: None),
) -> Table:
    """`expected` are a rule file's inputs, whose names say which `kind` of features it reads."""
    wanted = next(filter(None, map(feature_kind, expected)), None)
    reads_images = bool(wanted or not expected)
    name, folder, notes = os.fspath(path), folder_of(path), list[str]()
    if names_images(path):
        if not reads_images:
            raise RulesError(f"{name} is not a table, and these rules were not learned from images.")
        require_extra()
        files = list_folder(folder, notes) if os.path.isdir(path) else pd.DataFrame({FILE: [Path(path).name]})
    else:
        table = read_table(path, options, expected)
        files, notes = table.frame, list(table.notes)
        if not (reads_images and lists_images(files, folder)):
            return table
        require_extra()
    with progress_bar("Reading images") as progress:
        frame = _with_features(files, folder, kind or wanted or "pooled", notes, tell, progress)
    return Table(frame, name, tuple(notes))


def rounded(features: NDArray[np.float32]) -> Floats:
    """To significant digits, so that a table written as text reads back the same."""
    values = features.astype(np.float64)
    scale = 10.0 ** (_DIGITS - 1 - np.floor(np.log10(np.abs(values).clip(1e-15))))
    return np.asarray(np.round(values * scale) / scale)


def _with_features(
    files: pd.DataFrame,
    folder: Path,
    kind: str,
    notes: list[str],
    tell: Callable[[str], object],
    progress: Callable[[float], object],
) -> pd.DataFrame:
    from fuzzykb.images.extraction import Extraction  # needs the extra

    source, column = description(kind), find_column(files, FILE)
    rest = files.drop(columns=[column])
    require_distinct([FILE, *feature_names(kind), SOURCE, *map(str, rest.columns)], "the table of features")
    names = files[column].fillna("").astype(str).tolist()
    paths = [folder / name for name in names]
    if not any(map(os.path.lexists, paths)):
        raise FileError(f"cannot find {paths[0]}{' or any other image that is listed' * (len(paths) > 1)}.")
    found = Extraction(paths, tell, progress)
    values = rounded(found.features[:, PLACES[kind]])
    values[list(found.problems)] = UNREADABLE
    notes += [
        f"Unreadable: {names[row] or folder} {problem}." for row, problem in sorted(found.problems.items())
    ]
    notes.append(found.summary)
    features = pd.DataFrame(values, columns=feature_names(kind))
    return pd.concat(
        [pd.Series(names, name=FILE), features, pd.Series([source] * len(names), name=SOURCE), rest], axis=1
    )
