"""A rule file's text, and the problems found in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fuzzykb.errors import LimitError, RulesError
from fuzzykb.files import FilePath, read_bytes
from fuzzykb.model import Variable
from fuzzykb.model.names import counted, printable
from fuzzykb.text import decode

MOST_CHARACTERS = 10_000_000
MOST_BYTES = 4 * MOST_CHARACTERS
_SHOWN_WIDTH = 110


class Fix(NamedTuple):
    """An edit: the `replacement` for the text from `start` to `end`, which count letters from 0.

    `code` is "replace", "name_rule" or "add".
    """

    code: str
    start: int
    end: int
    replacement: str

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.replacement + text[self.end :]


@dataclass(frozen=True, order=True)
class Problem:
    """Lines and columns count from 1. Any one of the `fixes` would mend it.

    `undeclared` holds the name of a variable that the file lacks, or a variable's and that of the term that it lacks.
    """

    line: int
    column: int
    width: int
    message: str
    fixes: tuple[Fix, ...] = field(default=(), compare=False)
    undeclared: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Source:
    """`folder` is where the files that it uses may be. `used` keeps each one that was read, by the name given."""

    text: str
    name: str = "<rules>"
    folder: Path | None = None
    used: dict[str, "Source"] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        if len(self.text) > MOST_CHARACTERS:
            raise LimitError(
                f"{self.name} is over the limit of {MOST_CHARACTERS:,} characters for rules", file=self.name
            )
        object.__setattr__(self, "text", re.sub(r"\r\n?", "\n", self.text.removeprefix("\ufeff")))

    @classmethod
    def from_file(cls, path: FilePath) -> "Source":
        if path == "-":
            return cls.from_bytes(read_bytes(path, MOST_BYTES), "standard input")
        source = cls.from_bytes(read_bytes(path, MOST_BYTES), str(path))
        return replace(source, folder=Path(path).resolve().parent) if Path(path).is_file() else source

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> "Source":
        if (decoded := decode(data)) is None:
            raise RulesError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252")
        return cls(decoded[0], name)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def problem_at(self, offset: int, width: int, message: str, *fixes: Fix) -> Problem:
        line = self.text.count("\n", 0, offset) + 1
        return Problem(line, offset - self.text.rfind("\n", 0, offset), width, message, fixes)

    def describe(self, problem: Problem) -> str:
        """The message, over its line with the place marked."""
        skipped = max(0, problem.column - _SHOWN_WIDTH + 30)
        line = self.lines[problem.line - 1][skipped : skipped + _SHOWN_WIDTH].replace("\t", " ")
        before = problem.column - 1 - skipped
        marks = "^" * max(1, min(problem.width, len(line) - before))
        place = f"{self.name}:{problem.line}:{problem.column}"
        return printable(f"{place}: {problem.message}\n    {line}\n    {' ' * before}{marks}")


class RuleFileError(RulesError):
    """Every problem in a rule file, in the order of its lines, and the `variables` that could be read."""

    def __init__(self, source: Source, problems: list[Problem], variables: Iterable[Variable] = ()) -> None:
        self.source, self.variables = source, tuple(variables)
        self.problems = sorted(set(problems))
        first = self.problems[0]
        super().__init__(first.message, file=source.name, line=first.line)
        self.args = source, self.problems  # what pickle makes it again from

    def __str__(self) -> str:
        heading = f"{self.source.name} has {counted(len(self.problems), 'error')}."
        return "\n\n".join([heading, *map(self.source.describe, self.problems)])
