"""Reading and writing whole files."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from fuzzykb.errors import FuzzyKBError

FilePath = str | os.PathLike[str]


@contextmanager
def reading(path: FilePath) -> Iterator[BinaryIO]:
    """A file, or standard input for `-`."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
            yield stream
    except OSError as error:
        raise FuzzyKBError(f"cannot read {path}: {error.strerror}") from None


def read_bytes(path: FilePath, most: int | None = None) -> bytes:
    """The contents of a file. One with over `most` bytes is refused before it fills the memory."""
    with reading(path) as stream:
        data = stream.read(most + 1 if most else -1)
    if most and len(data) > most:
        raise FuzzyKBError(f"{path} is over the limit of {most:,} bytes for this kind of file")
    return data


def write_text(path: FilePath, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: FilePath, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A draft that takes the file's place in one step, so that a failure leaves the earlier one whole."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a device or a pipe can't be replaced
            with target.open("wb") as stream:
                yield stream
            return
        target = target.resolve()
        draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():  # before any patient's result is in it
                    shutil.copymode(target, draft)
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FuzzyKBError(f"cannot write {path}: {error.strerror}") from None
