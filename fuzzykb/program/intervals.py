"""Interval arithmetic. For a known value the two ends are one and the same, and so are their operations."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from fuzzykb.program.functions import Scalar
from fuzzykb.program.operations import (
    INF,
    absolute,
    any_of,
    both,
    differ,
    either,
    equal,
    floor,
    is_nan,
    maximum,
    minimum,
    not_,
    power,
    select,
    total,
)

# Scores this close, relative to their size, are equal on paper.
TOLERANCE = 1e-12


class Interval(NamedTuple):
    """The least and the greatest that a quantity can be. For a truth: whether it is sure, and is possible."""

    low: Scalar
    high: Scalar

    @property
    def is_open(self) -> Scalar:
        return differ(self.low, self.high)

    @property
    def is_point(self) -> bool:
        """Whether the ends are the same for every patient."""
        return self.low is self.high or (type(self.low) is type(self.high) is float and self.low == self.high)

    @property
    def spans_zero(self) -> Scalar:
        return equal(self.low, 0.0) if self.is_point else both(self.low <= 0.0, self.high >= 0.0)


# Bounds past this came from an input with no range.
NO_LIMIT = 1e100
ANYTHING = Interval(-INF, INF)


def point(value: Scalar) -> Interval:
    return Interval(value, value)


def rising(function: Callable[..., Scalar], *spans: Interval) -> Interval:
    """For a function that never falls as an argument rises."""
    low = function(*(span.low for span in spans))
    if all(span.low is span.high for span in spans):
        return point(low)
    return Interval(low, function(*(span.high for span in spans)))


def falling(function: Callable[[Scalar], Scalar], span: Interval) -> Interval:
    return rising(function, Interval(span.high, span.low))


def choose(truth: Scalar, yes: Interval, no: Interval) -> Interval:
    return rising(lambda a, b: select(truth, a, b), yes, no)


def scaled(span: Interval, factor: float) -> Interval:
    return (rising if factor >= 0 else falling)(lambda x: x * factor, span) if factor else point(0.0)


def summed(spans: Iterable[Interval]) -> Interval:
    return rising(lambda *numbers: total(numbers), *spans)


def difference(a: Interval, b: Interval) -> Interval:
    return rising(lambda x, y: x - y, a, Interval(b.high, b.low))


def size(span: Interval) -> Interval:
    if span.is_point:
        return point(absolute(span.low))
    below, above = span.low * -1.0, span.high * -1.0
    return Interval(maximum(span.low, above, 0.0), maximum(span.high, below))


def _corners(function: Callable[[Scalar, Scalar], Scalar], a: Interval, b: Interval) -> Interval:
    found = list(dict.fromkeys(function(x, y) for x in a for y in b))
    return Interval(minimum(*found), maximum(*found))


def product(a: Interval, b: Interval) -> Interval:
    if a.is_point and b.is_point:
        return point(a.low * b.low)
    if a.is_point and type(a.low) is float and abs(a.low) < INF:
        return scaled(b, a.low)
    return _corners(lambda x, y: select(either(equal(x, 0.0), equal(y, 0.0)), 0.0, x * y), a, b)


def quotient(a: Interval, b: Interval) -> tuple[Interval, Scalar]:
    """With where it may be undefined."""
    undefined = b.spans_zero
    divisor = choose(undefined, point(1.0), b)
    if a.is_point and b.is_point:
        return point(a.low / divisor.low), undefined
    return _corners(lambda x, y: select(equal(absolute(y), INF), 0.0, x / y), a, divisor), undefined


def raised(base: Interval, exponent: Interval) -> tuple[Interval, Scalar]:
    """With where it may be undefined."""
    is_fraction = either(exponent.is_open, differ(exponent.low, floor(exponent.low)))
    undefined = either(both(base.spans_zero, exponent.low < 0.0), both(base.low < 0.0, is_fraction))
    result = _corners(power, choose(undefined, point(1.0), base), exponent)
    if base.is_point:
        return result, undefined
    reaches_zero = both(base.spans_zero, exponent.high > 0.0)
    return Interval(select(reaches_zero, minimum(result.low, 0.0), result.low), result.high), undefined


def rounded(span: Interval, decimals: float) -> Interval:
    """Halves go away from zero."""
    times, over = 10.0 ** max(decimals, 0), 10.0 ** max(-decimals, 0)

    def nearest(x: Scalar) -> Scalar:
        steps = absolute(x) * times / over
        steps = steps + minimum(steps * 1e-12, 1e-6)  # 2.675 is stored as 2.67499...
        result = floor(steps + 0.5) * over / times
        return select(x < 0.0, 0.0 - result, result)

    return rising(nearest, span)


def has_nan(span: Interval) -> Scalar:
    return any_of(map(is_nan, span))


def is_infinite(span: Interval) -> Scalar:
    """Whether no finite value lies in it."""
    return not_(both(span.low < INF, span.high > -INF))


def slack(limit: Scalar) -> Scalar:
    """How far a computed value may miss a limit through rounding and still equal it, as it does on paper."""
    return minimum(maximum(absolute(limit) * 1e-10, 1e-12), 1e290)
