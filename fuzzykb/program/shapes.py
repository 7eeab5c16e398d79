"""Membership functions, over intervals.

Each is built from parts that only rise or only fall, so its bounds over a span come from the span's ends.
"""

import math
import sys
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from fuzzykb.model import Term
from fuzzykb.model.cells import Floats
from fuzzykb.program.functions import Scalar
from fuzzykb.program.intervals import Interval, difference, falling, rising, scaled, size
from fuzzykb.program.operations import (
    INF,
    absolute,
    both,
    clip,
    cos,
    exp,
    maximum,
    minimum,
    number,
    power,
    select,
    sqrt,
)


def _slope(x: Interval, foot: float, top: float, rises: bool) -> Interval:
    """0 at the foot and 1 at the top, and on beyond both. On a vertical edge it is 1."""
    along = rising if rises else falling
    if foot == top:
        return along(lambda at: number(at >= top if rises else at <= top), x)
    return along(lambda at: (at - foot) / (top - foot), x)


def _held(degree: Interval) -> Interval:
    return rising(lambda d: clip(d, 0.0, 1.0), degree)


def rises(x: Interval, start: float, top: float) -> Interval:
    return _held(_slope(x, start, top, True))


def falls(x: Interval, top: float, end: float) -> Interval:
    return _held(_slope(x, end, top, False))


def trapezoid(x: Interval, start: float, full_from: float, full_to: float, end: float) -> Interval:
    return _held(rising(minimum, _slope(x, start, full_from, True), _slope(x, end, full_to, False)))


def triangle(x: Interval, start: float, peak: float, end: float) -> Interval:
    lesser = rising(minimum, _slope(x, start, peak, True), _slope(x, end, peak, False))
    # One of the two slopes is at most 1 at any single value.
    return rising(lambda d: maximum(d, 0.0), lesser) if x.is_point else _held(lesser)


def points(x: Interval, *numbers: float) -> Interval:
    """Straight lines through the points, and level beyond the first and the last."""
    corners = list(zip(numbers[::2], numbers[1::2], strict=True))

    def at(value: Scalar) -> Scalar:
        if isinstance(value, np.ndarray):
            return np.interp(value, numbers[::2], numbers[1::2])
        degree = select(value < corners[0][0], corners[0][1], corners[-1][1])
        for (start, low), (end, high) in pairwise(corners):
            line = (value - start) * ((high - low) / (end - start)) + low
            degree = select(both(value >= start, value < end), line, degree)
        return degree

    if x.is_point:
        return rising(at, x)
    ends = at(x.low), at(x.high)
    inside = [(both(x.low < value, x.high > value), degree) for value, degree in corners]
    return Interval(
        minimum(*ends, *(select(holds, degree, INF) for holds, degree in inside)),
        maximum(*ends, *(select(holds, degree, -INF) for holds, degree in inside)),
    )


def _distance(x: Interval, centre: float) -> Interval:
    if x.is_point:
        return size(rising(lambda at: at - centre, x))
    return Interval(absolute(clip(centre, *x) - centre), maximum(centre - x.low, x.high - centre))


def log_gaussian(x: Interval, centre: float, sigma: float) -> Interval:
    factor = max(-0.5 / sigma / sigma, -sys.float_info.max)
    if x.is_point:
        return rising(lambda at: (at - centre) * (at - centre) * factor, x)
    # The sign of a distance is lost in its square.
    above, below = x.low - centre, centre - x.high
    nearest, farthest = maximum(above, below, 0.0), minimum(above, below)
    return Interval(farthest * farthest * factor, nearest * nearest * factor)


def gaussian(x: Interval, centre: float, sigma: float) -> Interval:
    return rising(exp, log_gaussian(x, centre, sigma))


def _eased(t: Scalar) -> Scalar:
    """2 t^2 up to halfway, and 1 - 2 (1 - t)^2 after."""
    return select(t < 0.5, 2.0 * t * t, 1.0 - 2.0 * (1.0 - t) * (1.0 - t))


def s_curve(x: Interval, start: float, top: float) -> Interval:
    return rising(_eased, rises(x, start, top))


def z_curve(x: Interval, top: float, end: float) -> Interval:
    return rising(_eased, falls(x, top, end))


def _times(a: Interval, b: Interval) -> Interval:
    return rising(lambda p, q: p * q, a, b)


def pi_curve(x: Interval, start: float, full_from: float, full_to: float, end: float) -> Interval:
    # One of the two is always 1, so this is their product, with exact bounds.
    return rising(minimum, s_curve(x, start, full_from), z_curve(x, full_to, end))


def bell(x: Interval, centre: float, width: float, steepness: float) -> Interval:
    return falling(lambda d: 1.0 / (1.0 + power(d / width, 2 * steepness)), _distance(x, centre))


def cosine(x: Interval, centre: float, width: float) -> Interval:
    return falling(lambda d: (1.0 + cos(2 * math.pi * minimum(d / width, 0.5))) / 2.0, _distance(x, centre))


def spike(x: Interval, centre: float, width: float) -> Interval:
    return falling(lambda d: exp(-10.0 * d / width), _distance(x, centre))


def sigmoid(x: Interval, centre: float, slope: float) -> Interval:
    return falling(lambda power: 1.0 / (1.0 + exp(power)), scaled(falling(lambda at: centre - at, x), slope))


def concave(x: Interval, half: float, full: float) -> Interval:
    along = rising if half < full else falling
    return along(lambda at: 1.0 / (1.0 + maximum((at - full) / (half - full), 0.0)), x)


def two_gaussians(x: Interval, left: float, left_sigma: float, right: float, right_sigma: float) -> Interval:
    """The rising half of one gaussian times the falling half of another."""
    below, above = rising(lambda at: minimum(at, left), x), rising(lambda at: maximum(at, right), x)
    return _times(gaussian(below, left, left_sigma), gaussian(above, right, right_sigma))


SHAPES: dict[str, Callable[..., Interval]] = {
    **{
        shape.__name__: shape
        for shape in (rises, falls, trapezoid, triangle, points, gaussian, s_curve, z_curve)
    },
    **{shape.__name__: shape for shape in (pi_curve, bell, cosine, spike, sigmoid, concave, two_gaussians)},
    "singleton": lambda x, value: trapezoid(x, *[value] * 4),
    "sigmoid_product": lambda x, *numbers: _times(sigmoid(x, *numbers[:2]), sigmoid(x, *numbers[2:])),
    "sigmoid_difference": lambda x, *numbers: size(
        difference(sigmoid(x, *numbers[:2]), sigmoid(x, *numbers[2:]))
    ),
}
HEDGES: dict[str, Callable[[Scalar], Scalar]] = {
    "very": lambda d: d * d,
    "somewhat": sqrt,
    "extremely": _eased,
}


def degree_of(term: Term, x: Interval) -> Interval:
    return SHAPES[term.shape](x, *map(float, term.parameters))


def membership(term: Term, values: Floats) -> Floats:
    """A term's degree for each value; NaN for NaN."""
    with np.errstate(all="ignore"):
        degrees: Floats = degree_of(term, Interval(values, values)).low
    gaps = np.isnan(values)
    return np.where(gaps, np.nan, degrees) if gaps.any() else degrees
