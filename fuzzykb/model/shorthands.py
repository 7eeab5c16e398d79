"""Expressions that a file writes in few words.

Each is a subclass of the plain expression that it stands for, and holds that in full. So only code that prints an
expression needs to know of them.
"""

from dataclasses import dataclass, field

from fuzzykb.model.expressions import And, Call, Choice, Condition, Formula, Is, Number, Or, Ref, negative
from fuzzykb.model.names import Label


@dataclass(frozen=True)
class Named(And):
    """A `condition` statement, and each use of it. Its one part is the definition."""

    name: str
    display: str | None = None
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class OneOf(Or):
    """`variable is one of (a, b)`"""

    variable: str
    words: tuple[Label, ...]


@dataclass(frozen=True)
class Count(Call):
    """`count of (a, b)`"""

    criteria: tuple[Condition, ...]


@dataclass(frozen=True)
class Elapsed(Call):
    """`days from start to end`, or whole `months` or `years`, between two dates."""

    unit: str
    start: str
    end: str


def one_of(variable: str, words: tuple[Label, ...]) -> OneOf:
    return OneOf(tuple(Is(variable, word) for word in words), variable, words)


def count_of(criteria: tuple[Condition, ...]) -> Count:
    return Count("+", tuple(Choice(criterion, Number(1.0), Number(0.0)) for criterion in criteria), criteria)


def elapsed(unit: str, start: str, end: str) -> Elapsed:
    dates: tuple[Formula, ...] = Ref(start), Ref(end)
    if unit == "days":
        return Elapsed("+", (Ref(end), negative(Ref(start))), unit, start, end)
    if unit == "months":
        return Elapsed("months", dates, unit, start, end)
    return Elapsed("floor", (Call("/", (Call("months", dates), Number(12.0))),), unit, start, end)
