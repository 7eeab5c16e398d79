"""Formulas and conditions. They name variables exactly as those are declared."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from fuzzykb.model.names import Label

# Each function with its least and greatest number of arguments.
FUNCTIONS = {
    "min": (2, None),
    "max": (2, None),
    "abs": (1, 1),
    "sqrt": (1, 1),
    "exp": (1, 1),
    "ln": (1, 1),
    "round": (1, 2),
    "floor": (1, 1),
}


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Ref:
    """The value of a numeric input, formula or output."""

    variable: str


@dataclass(frozen=True)
class Call:
    """One of `FUNCTIONS`, or `+`, `*` (any number of arguments), `/`, `^`, `neg`, or `months` between two dates."""

    function: str
    arguments: tuple[Formula, ...]


@dataclass(frozen=True)
class Choice:
    """`if condition then when_true else when_false`, on a crisp condition."""

    condition: Condition
    when_true: Formula
    when_false: Formula


@dataclass(frozen=True)
class Is:
    """`variable is [not] [hedge] [at least | at most] word`, for a term or a category."""

    variable: str
    word: Label
    negated: bool = False
    hedges: tuple[str, ...] = ()
    reach: str | None = None


@dataclass(frozen=True)
class IsMissing:
    variable: str
    negated: bool = False


@dataclass(frozen=True)
class Compare:
    left: Formula
    operator: str
    right: Formula


@dataclass(frozen=True)
class Between:
    value: Formula
    low: Formula
    high: Formula
    negated: bool = False


@dataclass(frozen=True)
class Not:
    part: Condition


@dataclass(frozen=True)
class And:
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class AtLeast:
    """The `count`-th largest degree of the parts."""

    count: int
    parts: tuple[Condition, ...]


Formula = Number | Ref | Call | Choice
Test = Is | IsMissing | Compare | Between
Condition = Test | Not | And | Or | AtLeast
Expression = Formula | Condition


def children(node: Expression) -> tuple[Expression, ...]:
    match node:
        case Call():
            return node.arguments
        case Choice():
            return (node.condition, node.when_true, node.when_false)
        case Compare():
            return (node.left, node.right)
        case Between():
            return (node.value, node.low, node.high)
        case Not():
            return (node.part,)
        case And() | Or() | AtLeast():
            return node.parts
    return ()


def walk(node: Expression | None) -> Iterator[Expression]:
    """A node and all below it, in reading order."""
    pending = [] if node is None else [node]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(children(node)))


def variables_in(node: Expression | None) -> list[str]:
    """The variables that an expression reads, each once, in reading order."""
    return list(dict.fromkeys(part.variable for part in walk(node) if isinstance(part, Ref | Is | IsMissing)))


def parts_of_condition(condition: Condition | None) -> list[Condition]:
    """A condition and all the conditions that it joins, in reading order."""
    match condition:
        case None:
            return []
        case Not():
            return [condition, *parts_of_condition(condition.part)]
        case And() | Or() | AtLeast():
            return [condition, *(inner for part in condition.parts for inner in parts_of_condition(part))]
    return [condition]


def tests_in(condition: Condition | None) -> list[Test]:
    """The single tests that a condition joins: what a reader counts as its conditions."""
    return [part for part in parts_of_condition(condition) if isinstance(part, Test)]


def addends(formula: Formula | None) -> tuple[Formula, ...]:
    """The parts that a formula adds up: itself alone, unless it is a sum."""
    if isinstance(formula, Call) and formula.function == "+":
        return formula.arguments
    return () if formula is None else (formula,)


def all_of(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else And(tuple(parts))


def negative(formula: Formula) -> Formula:
    """Minus a formula, in the one form that the model keeps: the sign joins a leading number."""
    match formula:
        case Number(value):
            return Number(-value)
        case Call("*", (Number(value), *rest)):
            return Call("*", (Number(-value), *rest))
    return Call("neg", (formula,))
