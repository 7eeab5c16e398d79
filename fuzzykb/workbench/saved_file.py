"""The rule file on disk. The workbench writes only this, and new rule files beside it."""

import codecs
import contextlib
import os
import re
from collections import Counter
from difflib import SequenceMatcher
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from fuzzykb.errors import FileError, OptionError
from fuzzykb.files import read_bytes, replacing, require_writable, write_bytes
from fuzzykb.language.source import MOST_BYTES, Source
from fuzzykb.language.spelling import free_name
from fuzzykb.model.names import name_key
from fuzzykb.text import decode

# The longer mark of UTF-32 starts like that of UTF-16.
_MARKED = ("utf_32_le", "utf_32_be", "utf_8", "utf_16_le", "utf_16_be")
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n)")
_PLAIN_NAME = re.compile(r"\w[\w .()+-]{0,99}")


class Saved(NamedTuple):
    """`version` is a hash of the bytes: a time stamp can miss a change."""

    text: str
    version: str


class SavedFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> Saved:
        data = read_bytes(self.path, MOST_BYTES)
        return Saved(Source.from_bytes(data, self.path.name).text, _version_of(data))

    def version(self) -> str | None:
        """None where there is no file."""
        data = self._bytes()
        return None if data is None else _version_of(data)

    def save(self, text: str, version: str | None, keep_copy: bool = False) -> Path | None:
        """Replace the file, if it is still at `version`. Gives the place of any copy of what was there."""
        data, copy = self._bytes(), None
        if data is None and version is not None:
            raise FileError(f"{self.path.name} is no longer on disk.")
        if data is not None and _version_of(data) != version:
            raise FileError(f"{self.path.name} changed on disk after you opened it.")
        require_writable(self.path)
        if keep_copy and data is not None:
            taken = {name_key(other.stem) for other in self.path.parent.iterdir()}
            copy = self._create(free_name(f"{self.path.stem}_replaced", taken) + ".rules", data)
        write_bytes(self.path, encoded_like(data or b"", text))
        return copy

    def save_as(self, text: str, name: str) -> None:
        """Write a new file in the same folder, which is the saved file from then on."""
        if not _PLAIN_NAME.fullmatch(name):
            raise OptionError("give a name of letters and digits, without a folder.")
        name = name if name.lower().endswith(".rules") else f"{name}.rules"
        self.path = self._create(name, encoded_like(self._bytes() or b"", text))

    def _create(self, name: str, data: bytes) -> Path:
        path = self.path.with_name(name)
        if os.path.lexists(path):
            raise FileError(f"there is already a file {name}. Choose another name.")
        with replacing(path, [self.path]) as stream:
            stream.write(data)
        return path

    def _bytes(self) -> bytes | None:
        return read_bytes(self.path, MOST_BYTES) if self.path.exists() else None


def encoded_like(original: bytes, text: str) -> bytes:
    """With the original's encoding, byte order mark and line ends, so that only the edited lines differ."""
    earlier, encoding = decode(original) or ("", "utf_8")
    text = _with_line_ends(earlier, text)
    for marked in _MARKED:
        if original.startswith(codecs.encode("\ufeff", marked)):
            return codecs.encode("\ufeff" + text, marked)
    with contextlib.suppress(UnicodeEncodeError):  # a new letter may be outside a code page
        data = text.encode(encoding)
        if (decode(data) or [None])[0] == text:
            return data
    return text.encode()


def _with_line_ends(earlier: str, text: str) -> str:
    """A line that was there keeps its own end, and a new one takes the commonest."""
    old = _LINE.findall(earlier)
    counts = Counter(end for _, end in old) or Counter("\n")
    *lines, rest = text.split("\n")
    ends = [counts.most_common(1)[0][0]] * len(lines)
    if len(counts) > 1:
        for was, now, size in SequenceMatcher(None, [line for line, _ in old], lines).get_matching_blocks():
            ends[now : now + size] = [end for _, end in old[was : was + size]]
    return "".join(line + end for line, end in zip(lines, ends, strict=True)) + rest


def _version_of(data: bytes) -> str:
    return sha256(data).hexdigest()
