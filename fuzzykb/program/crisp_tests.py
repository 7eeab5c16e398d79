"""Tests that are wholly true or false, as stretches of one variable's values."""

import math
from typing import NamedTuple

from fuzzykb.model import Between, Compare, Condition, Formula, Input, Is, Number, Ref, RuleBase
from fuzzykb.program.functions import Scalar
from fuzzykb.program.intervals import Interval, slack
from fuzzykb.program.operations import INF, both

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}


class Stretch(NamedTuple):
    """Where `subject` lies from `low` to `high`. With `strict`, the ends themselves are left out."""

    subject: Formula
    low: float
    high: float
    strict: bool = False

    def holds(self, x: Interval) -> Interval:
        def within(least: Scalar, greatest: Scalar) -> Scalar:
            above = True if self.low == -INF else self.low < least if self.strict else self.low <= least
            below = (
                True if self.high == INF else self.high > greatest if self.strict else self.high >= greatest
            )
            return both(above, below)

        return Interval(within(x.low, x.high), within(x.high, x.low))

    @property
    def starts(self) -> list[float]:
        """The least value for which it holds, and the least after that for which it doesn't."""
        start = math.nextafter(self.low, INF) if self.strict else self.low
        end = self.high if self.strict else math.nextafter(self.high, INF)
        return [value for value, limit in ((start, self.low), (end, self.high)) if math.isfinite(limit)]


def category_codes(variable: Input, usual_first: bool) -> list[int]:
    """What stands for each category in a box. With the usual ones first, they form one interval."""
    is_unusual = [usual_first and category.label not in variable.usually for category in variable.categories]
    order = sorted(range(len(is_unusual)), key=is_unusual.__getitem__)
    return sorted(range(len(order)), key=order.__getitem__)


def stretch_of(test: Condition, model: RuleBase, usual_first: bool) -> Stretch | None:
    """For a test of an input's category, or a comparison with numbers. Any negation is left to the caller."""
    match test:
        case Is(name, word) if isinstance(variable := model.variables[name], Input) and variable.categories:
            code = variable.position(word)
            if usual_first and variable.usually:
                code = category_codes(variable, usual_first)[code]
            # Stretches that touch, so that splitting an unknown category finds nothing between two of them.
            return Stretch(Ref(name), code - 0.5, math.nextafter(code + 0.5, 0))
        case Between(subject, Number(low), Number(high)):
            strict = False
        case Compare(subject, operator, Number(limit)):
            low, high = -INF if "<" in operator else limit, INF if ">" in operator else limit
            strict = "=" not in operator
        case Compare(Number() as left, operator, right):
            return stretch_of(Compare(right, MIRRORED[operator], left), model, usual_first)
        case _:
            return None
    if isinstance(subject, Ref) and isinstance(model.variables[subject.variable], Input):
        return Stretch(subject, low, high, strict)
    inward = 1 if strict else -1
    return Stretch(subject, low + inward * slack(low), high - inward * slack(high), strict)
