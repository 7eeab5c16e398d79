"""The points of rules that read one variable, as a function of it whose extremes are known beforehand.

Rule by rule, bounds would let a temperature be too low and too high at once, or `dm is yes` and `dm is no` both
be false. The function is straight between its corners and steps, so its least and greatest over a span lie at the
span's ends or at a turn inside it.
"""

import math
from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import NamedTuple

from fuzzykb.model import Condition, Input, Is, Output, Ref
from fuzzykb.model.expressions import tests_in, variables_in
from fuzzykb.model.landmarks import corners
from fuzzykb.program import operations as op
from fuzzykb.program.crisp_tests import stretch_of
from fuzzykb.program.expressions import Scope
from fuzzykb.program.functions import Scalar
from fuzzykb.program.intervals import Interval, scaled, summed

_SLOPING = ("rises", "falls", "triangle", "trapezoid", "points")
# Finding the turns takes time by the square of this.
_MOST_RULES = 64


class Addend(NamedTuple):
    condition: Condition | None
    firing: Interval
    points: float


def partial_sums(scope: Scope, output: Output, addends: list[Addend]) -> Iterator[Interval]:
    """One for each variable that has rules of its own, and one for each other rule."""
    groups: dict[Hashable, list[tuple[Addend, list[float]]]] = {}
    for at, addend in enumerate(addends):
        turns = _turns(scope, addend.condition)
        key = at if turns is None else variables_in(addend.condition)[0]
        groups.setdefault(key, []).append((addend, turns or []))
    for name, members in groups.items():
        own = [addend for addend, _ in members]
        if isinstance(name, str) and 1 < len(own) <= _MOST_RULES and not scope.values[name].is_point:
            yield _extremes(scope, output, name, own, sorted({x for _, turns in members for x in turns}))
        else:
            yield summed(scaled(addend.firing, addend.points) for addend in own)


def _turns(scope: Scope, condition: Condition | None) -> list[float] | None:
    """The values between which a condition's degree is straight, or None where it is no such function."""
    names = variables_in(condition)
    if len(names) != 1 or names[0] not in scope.values or scope.needs_optional(names[0]):
        return None
    variable = scope.model.variables[names[0]]
    if isinstance(condition, Is) and variable.terms:
        term = variable.term(condition.word)
        # A computed value is moved onto a corner that it nearly meets, which would hide a vertical edge.
        is_continuous = all(a != b for a, b in pairwise(corners(term))) or isinstance(variable, Input)
        if condition.hedges or term.shape not in _SLOPING or not is_continuous:
            return None
        return [
            x for at in corners(term) for x in (math.nextafter(at, -op.INF), at, math.nextafter(at, op.INF))
        ]
    stretches = [stretch_of(test, scope.model, scope.usual_first) for test in tests_in(condition)]
    if not all(stretch and isinstance(stretch.subject, Ref) for stretch in stretches):
        return None
    starts = (start for stretch in stretches if stretch for start in stretch.starts)
    return [x for start in starts for x in (math.nextafter(start, -op.INF), start)]


def _extremes(scope: Scope, output: Output, name: str, addends: list[Addend], turns: list[float]) -> Interval:
    def points_at(value: Scalar) -> Scalar:
        there = scope.at(name, value)
        return op.total(there.degree(addend.condition, output).low * addend.points for addend in addends)

    span, heights = scope.values[name], [points_at(float(x)) for x in turns]
    low, high = (extreme(points_at(span.low), points_at(span.high)) for extreme in (op.minimum, op.maximum))
    for x, before, height, after in zip(
        turns, heights[:1] + heights, heights, heights[1:] + heights[-1:], strict=False
    ):
        inside = op.both(span.low < x, span.high >= x)
        if before > height <= after:
            low = op.minimum(low, op.select(inside, height, op.INF))
        elif before < height >= after:
            high = op.maximum(high, op.select(inside, height, -op.INF))
    return Interval(low, high)
