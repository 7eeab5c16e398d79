"""Value range analysis: what is known of an operation's value for every patient."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fuzzykb.program.operations import INF, UFUNCS

SMALLEST, LARGEST = math.ulp(0.0), sys.float_info.max
# A sum of two floats is 0, or at least this share of the larger.
_LEAST_REMAINDER = 2.0**-54
# Libraries differ in a function's last digits.
_MARGIN = 1e-12


class Range(NamedTuple):
    """A value lies from `low` to `high`. If it is finite and not 0, its size lies from `finest` to `largest`.

    A result whose `finest` is 0 may have underflowed, and one whose `largest` is infinite may have overflowed.
    """

    low: float = -INF
    high: float = INF
    finest: float = SMALLEST
    largest: float = LARGEST
    is_whole: bool = False
    may_be_nan: bool = False

    @classmethod
    def between(cls, low: float, high: float, is_whole: bool = False) -> "Range":
        finest = max(low, -high, 1.0 if is_whole else SMALLEST)
        return cls(low, high, finest, min(max(-low, high), LARGEST), is_whole)

    @classmethod
    def of(cls, number: float) -> "Range":
        if math.isnan(number):
            return cls(may_be_nan=True)
        if math.isinf(number) or number == 0:
            return cls(number, number, LARGEST, 0.0, True)
        return cls(number, number, abs(number), abs(number), float(number).is_integer())

    @property
    def may_be_zero(self) -> bool:
        return self.low <= 0 <= self.high

    @property
    def may_be_infinite(self) -> bool:
        return self.low == -INF or self.high == INF

    @property
    def may_underflow(self) -> bool:
        return self.finest == 0

    @property
    def may_overflow(self) -> bool:
        return self.largest == INF

    def as_argument(self) -> "Range":
        return self._replace(finest=max(self.finest, SMALLEST), largest=min(self.largest, LARGEST))


def hull(ranges: Sequence[Range]) -> Range:
    lows, highs, finest, largest, wholes, nans = zip(*ranges, strict=True)
    return Range(min(lows), max(highs), min(finest), max(largest), all(wholes), any(nans))


def range_of(name: str, arguments: Sequence[Range]) -> Range:
    """For an arithmetic operation."""
    found = _RULES[name](*(argument.as_argument() for argument in arguments))
    return found._replace(
        largest=min(found.largest, max(-found.low, found.high)),
        finest=max(found.finest, found.low, -found.high)
        if math.isfinite(found.low + found.high)
        else found.finest,
        may_be_nan=found.may_be_nan or any(argument.may_be_nan for argument in arguments),
    )


def _ends(name: str, *arguments: Sequence[float]) -> tuple[float, float]:
    """For a function that only rises or only falls with each argument. A corner without a value may be near 0."""
    with np.errstate(all="ignore"):
        corners = UFUNCS[name](*np.meshgrid(*arguments)).astype(float)
    corners[np.isnan(corners)] = 0.0
    return float(corners.min()), float(corners.max())


def _negated(a: Range) -> Range:
    return a._replace(low=-a.high, high=-a.low)


def _sum(a: Range, b: Range) -> Range:
    cancels = (a.high == INF and b.low == -INF) or (a.low == -INF and b.high == INF)
    low, high = (
        (-INF if -INF in (a.low, b.low) else a.low + b.low),
        (INF if INF in (a.high, b.high) else a.high + b.high),
    )
    has_one_sign = min(a.low, b.low) >= 0 or max(a.high, b.high) <= 0
    finest = max(a.finest, b.finest) * (1.0 if has_one_sign else _LEAST_REMAINDER)
    finest = min(finest, a.finest if b.may_be_zero else INF, b.finest if a.may_be_zero else INF)
    is_whole = a.is_whole and b.is_whole
    return Range(
        low, high, 1.0 if is_whole else max(finest, SMALLEST), a.largest + b.largest, is_whole, cancels
    )


def _product(a: Range, b: Range) -> Range:
    has_nan = (a.may_be_zero and b.may_be_infinite) or (b.may_be_zero and a.may_be_infinite)
    ends = _ends("multiply", a[:2], b[:2])
    return Range(*ends, a.finest * b.finest, a.largest * b.largest, a.is_whole and b.is_whole, has_nan)


def _quotient(a: Range, b: Range) -> Range:
    """No divisor is 0, whatever its range."""
    divisors = [*b[:2], *(x for x in (-b.finest, b.finest) if b.low < x < b.high)]
    ends = _ends("divide", a[:2], [x for x in divisors if x] or [1.0])
    finest = a.finest / b.largest if b.largest else LARGEST
    return Range(*ends, finest, a.largest / b.finest, False, a.may_be_infinite and b.may_be_infinite)


def _extreme(extreme: Callable[[float, float], float]) -> Callable[[Range, Range], Range]:
    def rule(a: Range, b: Range) -> Range:
        both = hull([a, b])
        # Databases differ in what they make of a NaN here.
        return (
            both
            if both.may_be_nan
            else both._replace(low=extreme(a.low, b.low), high=extreme(a.high, b.high))
        )

    return rule


def _positive(low: float, high: float, finest: float, largest: float) -> Range:
    """With room for a library's error, except at 0 and 1, which all get right."""
    low, high = low if low == 1 else low * (1 - _MARGIN), high if high == 1 else high * (1 + _MARGIN)
    return Range(low, high, finest * (1 - _MARGIN) if finest > SMALLEST else 0.0, largest * (1 + _MARGIN))


def _exponential(name: str) -> Callable[[Range], Range]:
    def rule(a: Range) -> Range:
        finite = [min(max(end, -a.largest), a.largest) for end in a[:2]]
        return _positive(*_ends(name, a[:2]), *_ends(name, finite))

    return rule


def _power(base: Range, exponent: Range) -> Range:
    if base.low < 0 or exponent.may_be_infinite:
        return Range(finest=0.0, largest=INF)
    sizes = _ends("power", [min(base.finest, base.largest), base.largest], exponent[:2])
    return _positive(*_ends("power", base[:2], exponent[:2]), *sizes)


def _root(a: Range) -> Range:
    return Range(*(math.sqrt(max(end, 0.0)) for end in a[:4]))  # type: ignore[arg-type]


def _floor(a: Range) -> Range:
    return Range(*_ends("floor", a[:2]), 1.0, a.largest + 1, True)


_RULES: dict[str, Callable[..., Range]] = {
    "add": _sum,
    "subtract": lambda a, b: _sum(a, _negated(b)),
    "multiply": _product,
    "divide": _quotient,
    "minimum": _extreme(min),
    "maximum": _extreme(max),
    "abs": lambda a: a._replace(low=max(a.low, -a.high, 0.0), high=max(-a.low, a.high)),
    "sqrt": _root,
    "exp": _exponential("exp"),
    "exp2": _exponential("exp2"),
    "log": lambda a: Range(-746.0, 0.0 if a.high <= 1 else 710.0 if a.high < INF else INF, 1e-17, 746.0),
    "cos": lambda a: Range(-1.0, 1.0, 1e-30, 1.0),
    "floor": _floor,
    "power": _power,
}
