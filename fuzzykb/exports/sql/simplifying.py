"""Rewrites that make a graph smaller, by constant folding and value range analysis. None changes a result."""

import math
from collections.abc import Sequence
from typing import Any

from fuzzykb.exports.sql.ranges import Range, hull, range_of
from fuzzykb.program import operations as op
from fuzzykb.program.functions import Builder, Scalar, Value, kind_of

COMPARISONS = ("less", "less_equal", "equal", "not_equal")
_TRUTH = Range.between(0.0, 1.0, is_whole=True)
_PLAIN = {
    "add": lambda a, b: a + b,
    "subtract": lambda a, b: a - b,
    "multiply": lambda a, b: a * b,
    "divide": lambda a, b: a / b,
    "and": op.both,
    "or": op.either,
    "number": op.number,
    "abs": op.absolute,
    **{name: getattr(op, name) for name in ("sqrt", "exp", "exp2", "log", "cos", "floor", "power")},
}
# An empty parameter is infinite here, so that these need no test for it.
_EXTREMES = {"minimum": "minimum", "maximum": "maximum", "fmin": "minimum", "fmax": "maximum"}


def _scalar(value: Value) -> Scalar:
    return value.data if value.name == "constant" else value


def _is(value: Scalar, *names: str) -> bool:
    return type(value) is Value and value.name in names


class Simplifier:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._ranges: dict[Value, Range] = {}

    def range(self, scalar: Scalar) -> Range:
        if type(scalar) is not Value:
            return Range.of(float(scalar))
        # Without recursion, since a chain may be long.
        waiting = [scalar]
        while scalar not in self._ranges:
            if unknown := [own for own in waiting[-1].arguments if own not in self._ranges]:
                waiting += unknown
            else:
                value = waiting.pop()
                self._ranges[value] = self._range_of(value)
        return self._ranges[scalar]

    def _range_of(self, value: Value) -> Range:
        arguments = [self._ranges[own] for own in value.arguments]
        if value.kind is bool or value.name == "number":
            return _TRUTH
        if value.kind not in (int, float):
            return Range()
        match value.name:
            case "constant" | "text":
                return Range.of(float(value.data))
            case "column" | "sql":
                return value.data.range  # type: ignore[no-any-return]
            case "select":
                return hull([own.as_argument() for own in arguments[1:]])
            case "first":
                return Range.between(0.0, len(arguments), is_whole=True)
            case "pick":
                return hull(list(map(Range.of, value.data)))
            case "lookup":
                results = [*(result for _, result in value.data.groups), value.data.default]
                return hull([Range.of(result) for result in results if result is not None])
        return range_of(value.name, arguments)

    def apply(self, name: str, arguments: Sequence[Scalar], kind: type, data: Any) -> Scalar:
        found = self._applied(name, arguments, kind, data)
        if type(found) is Value and found.kind in (int, float) and name in op.UFUNCS:
            own = self.range(found)
            if own.low == own.high and not own.may_be_nan:
                return found.kind(own.low)
        return found

    def _applied(self, name: str, arguments: Sequence[Scalar], kind: type, data: Any) -> Scalar:
        if name in COMPARISONS:
            return self._compared(name, *arguments)
        if name in _EXTREMES:
            return self._extreme(_EXTREMES[name], *arguments)
        match name:
            case "constant":
                return data
            case "not":
                return self._negated(arguments[0])
            case "select":
                return self._selected(*arguments)
            case "first":
                return op.first(arguments)
            case "pick":
                # Entries that no position reaches would only widen its range.
                reach = int(min(self.range(arguments[0]).high, len(data) - 1))
                return op.pick(arguments[0], data[: reach + 1])
            case "divide" if arguments[1] == 0:  # in a branch that is never taken
                return 0.0
            case "abs" if self.range(arguments[0]).low >= 0:
                return arguments[0]
            case "floor" if self.range(arguments[0]).is_whole:
                return arguments[0]
            case _ if name in _PLAIN:
                return _PLAIN[name](*arguments)
        return self.builder.add(name, tuple(map(self.builder.value, arguments)), kind, data)

    def _negated(self, truth: Scalar) -> Scalar:
        if _is(truth, *COMPARISONS):
            a, b = map(_scalar, truth.arguments)
            if truth.name in ("equal", "not_equal"):
                return self._compared("equal" if truth.name == "not_equal" else "not_equal", a, b)
            if not (self.range(a).may_be_nan or self.range(b).may_be_nan):
                return self._compared("less" if truth.name == "less_equal" else "less_equal", b, a)
        return op.not_(truth)

    def _extreme(self, name: str, a: Scalar, b: Scalar) -> Scalar:
        first, second = self.range(a), self.range(b)
        if not (first.may_be_nan or second.may_be_nan):
            if first.high <= second.low:
                return a if name == "minimum" else b
            if second.high <= first.low:
                return b if name == "minimum" else a
        return getattr(op, name)(a, b)

    def _selected(self, truth: Scalar, yes: Scalar, no: Scalar) -> Scalar:
        if _is(truth, "not"):
            truth, yes, no = truth.arguments[0], no, yes
        if _is(yes, "select") and yes.arguments[0] is truth:
            yes = _scalar(yes.arguments[1])
        if _is(no, "select") and no.arguments[0] is truth:
            no = _scalar(no.arguments[2])
        # A row of a table that may hold. Written so, the rows after it are read once, and need no step of their own.
        if type(truth) is Value and _is(yes, "minimum", "maximum") and not self.range(yes).may_be_nan:
            others = [_scalar(own) for own in yes.arguments if _scalar(own) is not no]
            if len(others) == 1:
                neutral = self.range(no).high if yes.name == "minimum" else self.range(no).low
                return self._extreme(yes.name, op.select(truth, others[0], neutral), no)
        return op.select(truth, yes, no)

    def _compared(self, name: str, a: Scalar, b: Scalar) -> Scalar:
        if (known := self._decided(name, a, b)) is not None:
            return known
        if (type(a) is Value) != (type(b) is Value) and kind_of(a) is not bool:
            if (truth := self._by_branch(name, a, b)) is not None:
                return truth
            name, a, b = self._with_plain_limit(name, a, b)
        if name in ("equal", "not_equal"):
            return op.equal(a, b) if name == "equal" else op.differ(a, b)
        return a < b if name == "less" else a <= b

    def _decided(self, name: str, a: Scalar, b: Scalar) -> bool | None:
        left, right = self.range(a), self.range(b)
        if left.may_be_nan or right.may_be_nan:
            return None
        if name == "less":
            return True if left.high < right.low else False if left.low >= right.high else None
        if name == "less_equal":
            return True if left.high <= right.low else False if left.low > right.high else None
        if left.high < right.low or left.low > right.high:
            return name == "not_equal"
        return name == "equal" if left.low == left.high == right.low == right.high else None

    def _by_branch(self, name: str, a: Scalar, b: Scalar) -> Scalar | None:
        """A comparison of a choice with a constant is the choice's own test, where each branch settles it."""
        choice = a if type(a) is Value else b
        if not _is(choice, "select"):
            return None
        branches = map(_scalar, choice.arguments[1:])
        yes, no = (
            self._decided(name, own, b) if choice is a else self._decided(name, a, own) for own in branches
        )
        if yes is None or no is None:
            return None
        return yes if yes == no else choice.arguments[0] if yes else self._negated(choice.arguments[0])

    def _with_plain_limit(self, name: str, a: Scalar, b: Scalar) -> tuple[str, Scalar, Scalar]:
        """`x <= 8.999999999999998` is `x < 9`, and for a whole number, `x >= 6.9999999993` is `x >= 7`."""
        value, limit = (a, b) if type(a) is Value else (b, a)
        if name not in ("less", "less_equal") or not math.isfinite(limit) or kind_of(limit) is int:
            return name, a, b
        outward = op.INF if value is a else -op.INF
        if self.range(value).is_whole and not float(limit).is_integer():
            name, limit = "less_equal", float(math.floor(limit) if value is a else math.ceil(limit))
        elif (
            name == "less_equal"
            and len(repr(beyond := math.nextafter(limit, outward))) < len(repr(limit)) - 4
        ):
            name, limit = "less", beyond
        return (name, value, limit) if value is a else (name, limit, value)
