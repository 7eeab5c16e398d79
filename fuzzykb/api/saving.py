"""Writing a result without destroying a person's work on a rule file.

A file that a program wrote starts with a checksum of the rest, so an edit shows whatever has since
copied, renamed or mailed the file.
"""

import itertools
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from fuzzykb.errors import FileError, FuzzyKBError
from fuzzykb.files import FilePath, replacing, require_writable

_CHECKSUM_LINE = re.compile(r"\A# Checksum (\w+)( \(derived\))?:.*\n")
_STATEMENT = re.compile(
    r"(?im)^[ \t]*(?:format\s+\d|(?:input|output)\s+[\w\"“„]|(?:locked\s+)?rule\s+[^:\n]+:)"
)
_OUTPUT = re.compile(r"(?i)\bby\s+(single\s+winner|first\s+match|points|sugeno|mamdani)\b|\boutput\s+\w+\s*=")
_OPENING = re.compile(
    r"(?i)(?:\s|#.*+)*+(format|about|use|condition|table|applies|input|let|output|locked|rule)\s"
)
_LEARNED = re.compile(r'(?m)^  learned "by .* rows')
# Enough of a file to tell whether it holds rules, without reading a large table of results.
_HEAD_BYTES = 200_000


class _Work(Enum):
    """How much of a person's work a file holds."""

    NONE = auto()
    UNKNOWN = auto()
    SOME = auto()


def with_checksum(text: str, derived: bool = False) -> str:
    """The text under a line by which an edit will show. A `derived` text grew from somebody's own file."""
    body = without_checksum(text)
    mark = " (derived)" if derived else ""
    return (
        f"# Checksum {_checksum(body)}{mark}: once this file is edited, no command will replace it.\n{body}"
    )


def without_checksum(text: str) -> str:
    return _CHECKSUM_LINE.sub("", text)


def require_replaceable(path: FilePath) -> None:
    require_writable(path)
    _require_no_edits(path)


def save_text(path: FilePath, text: str, sources: Sequence[FilePath] = ()) -> Path | None:
    """Write a result. If the earlier file was worth keeping, say where its copy is."""
    if _rule_text(path) == text:
        require_writable(path)
        return None
    with saving(path, sources) as (stream, copy):
        stream.write(text.encode())
    return copy


@contextmanager
def saving(path: FilePath, sources: Sequence[FilePath] = ()) -> Iterator[tuple[BinaryIO, Path | None]]:
    """A stream to a file that replaces the earlier one, and the place of any copy that will be kept of that."""
    copy = _free_name(path) if _require_no_edits(path) == _Work.UNKNOWN else None
    with replacing(path, sources) as stream:
        yield stream, copy
        if copy:
            shutil.copy2(path, copy)


def _require_no_edits(path: FilePath) -> _Work:
    work = _work_in(path)
    if work == _Work.SOME:
        raise FileError(
            f"{path} is a rule file that somebody wrote or edited, so it was left as it is. "
            "Name another file, or remove this one first.",
            file=path,
        )
    return work


def _work_in(path: FilePath) -> _Work:
    text = _rule_text(path)
    if text is None:
        return _Work.NONE
    from fuzzykb import rulebases

    if any(text == _rule_text(ready) for ready in rulebases.paths().values()):
        return _Work.NONE
    if line := _CHECKSUM_LINE.match(text):
        if line[1] != _checksum(text[line.end() :]):
            return _Work.SOME
        return _Work.UNKNOWN if line[2] else _Work.NONE
    # Version 0.1 wrote no checksum. One that is further down has had lines typed above it.
    return _Work.UNKNOWN if _LEARNED.search(text) and "# Checksum " not in text else _Work.SOME


def _rule_text(path: FilePath) -> str | None:
    """What a rule file holds, even one with errors. None for any other kind of file, or for no file."""
    if not os.path.isfile(path):
        return None
    from fuzzykb.language import Source

    try:
        with open(path, "rb") as stream:
            head = stream.read(_HEAD_BYTES).replace(b"\0", b"").decode("ascii", "ignore")  # UTF-16 too
    except OSError as error:
        raise FileError(f"cannot tell what {path} holds: {error.strerror}", file=path) from None
    named = ".rules" in Path(path).suffixes or str(path).lower().endswith(".rules")
    if not _STATEMENT.search(head) or not (named or _OPENING.match(head) or _OUTPUT.search(head)):
        return None
    try:
        return Source.from_file(path).text
    except FuzzyKBError:  # in an encoding that only an editor would have given it
        return ""


def _checksum(text: str) -> str:
    return sha256(text.strip().encode()).hexdigest()[:12]


def _free_name(path: FilePath) -> Path:
    names = (Path(f"{path}.{number}.bak") for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))
