"""The rule file on disk: the only file that the workbench writes."""

from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from fuzzykb.errors import FuzzyKBError
from fuzzykb.files import read_bytes, write_text
from fuzzykb.language.source import MOST_BYTES, Source


class Saved(NamedTuple):
    """`version` is a hash of the bytes: a time stamp can miss a change."""

    text: str
    version: str


def read(path: Path) -> Saved:
    data = read_bytes(path, MOST_BYTES)
    return Saved(Source.from_bytes(data, path.name).text, sha256(data).hexdigest())


def save(path: Path, text: str, version: str) -> Saved:
    """Replace the file, if it is still the `version` that the edit began from."""
    if read(path).version != version:
        raise FuzzyKBError(f"{path.name} changed on disk after you opened it.")
    write_text(path, text)
    return Saved(text, sha256(text.encode()).hexdigest())
