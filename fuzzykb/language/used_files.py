"""Finding the file that a `use` statement names: a ready one, or one inside the using file's own folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from fuzzykb.errors import LimitError, RulesError
from fuzzykb.language.source import RuleFileError, Source
from fuzzykb.model import RuleBase
from fuzzykb.model.names import suggest

MOST_LEVELS, MOST_FILES = 8, 64


@cache
def ready_paths() -> dict[str, Path]:
    """Each ready file by its name, in order. Its folder is its speciality."""
    # Found as Python finds it, since a clone on Windows has no link from inside the package.
    package = find_spec("fuzzykb.rulebases")
    assert package and package.origin
    found = Path(package.origin).parent.glob("*/*.rules")
    return {path.stem: path for path in sorted(found, key=lambda path: path.stem)}


@dataclass(frozen=True)
class Chain:
    """The files that lead to the one being read, which is the last. `read` gives a file's model."""

    sources: tuple[Source, ...]
    read: Callable[[Source, Chain], RuleBase]
    _opened: Iterator[int] = field(default_factory=count)

    def open(self, name: str) -> tuple[Source, RuleBase]:
        user = self.sources[-1]
        if len(self.sources) > MOST_LEVELS or next(self._opened) >= MOST_FILES:
            raise LimitError(f"This is over the limit of {MOST_FILES} used files, {MOST_LEVELS} levels deep.")
        if name not in user.used:
            user.used[name] = replace(_find(user, name), name=name)
        source = user.used[name]
        if any((source.text, source.folder) == (earlier.text, earlier.folder) for earlier in self.sources):
            raise RulesError(f"{name} comes to use itself.")
        try:
            return source, self.read(source, replace(self, sources=(*self.sources, source)))
        except RuleFileError as error:
            problem = error.problems[0]
            raise RulesError(f"In {name}, line {problem.line}: {problem.message}") from None


def _find(user: Source, name: str) -> Source:
    if not name.lower().endswith(".rules"):
        if ready := ready_paths().get(name.lower()):
            return replace(Source.from_file(ready), folder=None)
        advice = suggest(name, ready_paths(), "They are")
        raise RulesError(
            f'No ready file is called "{name}". {advice} Name a file of your own as in "my.rules".'
        )
    if user.folder is None:
        raise RulesError("This text was not read from a folder, so it can use only the ready files.")
    # Links are followed first, so that none leads out of the folder.
    path = Path(os.path.realpath(user.folder / name.replace("\0", "")))
    if Path(name).is_absolute() or not path.is_relative_to(user.folder):
        raise RulesError("A file can use only the ready files, and those in its own folder or below it.")
    if not os.path.isfile(path):
        raise RulesError(f"There is no file {name} in this file's folder.")
    return Source.from_file(path)
