"""Reading and writing whole files."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from fuzzykb.errors import FileError, LimitError

FilePath = str | os.PathLike[str]
_ANY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def reading(path: FilePath) -> Iterator[BinaryIO]:
    """A file, or standard input for `-`."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
            yield stream
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}", file=path) from None


def read_bytes(path: FilePath, most: int | None = None) -> bytes:
    """The contents of a file. One with over `most` bytes is refused before it fills the memory."""
    with reading(path) as stream:
        data = stream.read(most + 1 if most else -1)
    if most and len(data) > most:
        raise LimitError(f"{path} is over the limit of {most:,} bytes for this kind of file", file=path)
    return data


def write_text(path: FilePath, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: FilePath, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)


def require_writable(path: FilePath) -> None:
    """Replacing a file asks only its folder's permission, and the superuser is never refused."""
    if os.path.isfile(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & _ANY_WRITE):
        raise FileError(f"{path} is read-only.", file=path)


@contextmanager
def replacing(path: FilePath, sources: Sequence[FilePath] = ()) -> Iterator[BinaryIO]:
    """A draft that takes the file's place in one step, so that a failure leaves the earlier one whole.

    Nobody can read it who can't read the `sources` that it is made from.
    """
    require_writable(path)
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
                _set_mode(draft, target, sources)  # before any patient's result is in it
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}", file=path) from None


def _set_mode(draft: Path, target: Path, sources: Sequence[FilePath]) -> None:
    own = draft.stat()
    mode = stat.S_IMODE(target.stat().st_mode if target.exists() else own.st_mode)
    for source in map(os.stat, filter(os.path.exists, sources)):
        if not source.st_mode & stat.S_IROTH:
            mode &= ~stat.S_IRWXO
            if not source.st_mode & stat.S_IRGRP or source.st_gid != own.st_gid:
                mode &= ~stat.S_IRWXG
    if mode != stat.S_IMODE(own.st_mode):
        draft.chmod(mode)
