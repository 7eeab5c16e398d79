"""Features kept on this machine, by the hash of each image file. No name or picture is stored."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from fuzzykb.errors import FileError, FuzzyKBError
from fuzzykb.files import write_bytes
from fuzzykb.images.listing import is_dicom
from fuzzykb.images.source import PREPROCESSING, WEIGHTS_SHA256

FOLDER_VARIABLE = "FUZZYKB_CACHE"
_SUFFIX = ".features"
_CHECKSUM_BYTES = 32
# Raise it when a mended fault changes how some DICOM files look. Rule files hold, but kept features may be wrong.
_DICOM_VERSION = b"DICOM 2"


def key_of(data: bytes) -> str:
    """Other weights or preprocessing give another key."""
    digest = hashlib.sha256(f"{WEIGHTS_SHA256} {PREPROCESSING}".encode())
    digest.update(_DICOM_VERSION if is_dicom(data) else b"")
    digest.update(data)
    return digest.hexdigest()


class Cache:
    """A file for each image, so that a run can stop anywhere and several can share the folder."""

    def __init__(self) -> None:
        self.folder = Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("fuzzykb", appauthor=False))
        self.is_writable = True

    def get(self, key: str) -> NDArray[np.float32] | None:
        with suppress(OSError):
            kept = (self.folder / f"{key}{_SUFFIX}").read_bytes()
            if kept[:_CHECKSUM_BYTES] == _checksum(key, kept[_CHECKSUM_BYTES:]):
                return np.frombuffer(kept, "<f4", offset=_CHECKSUM_BYTES)
        return None

    def put(self, key: str, features: NDArray[np.float32]) -> None:
        data = features.astype("<f4").tobytes()
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            write_bytes(self.folder / f"{key}{_SUFFIX}", _checksum(key, data) + data)
        except (OSError, FuzzyKBError):  # the answers don't depend on it
            self.is_writable = False

    def clear(self) -> int:
        """Delete the entries and nothing else, since the user may have named a folder that holds more."""
        entries = list(self.folder.glob("[0-9a-f]" * 64 + _SUFFIX))
        try:
            for entry in entries:
                entry.unlink(missing_ok=True)
        except OSError as error:
            raise FileError(f"cannot clear {self.folder}: {error.strerror}") from None
        return len(entries)


def _checksum(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).digest()
