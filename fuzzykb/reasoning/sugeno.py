"""`sugeno`: the firing-weighted average of formulas."""

import math
import sys
from collections.abc import Iterable, Iterator
from functools import partial, reduce
from itertools import accumulate

from fuzzykb.model import And, AtLeast, Condition, Formula, Is, Or, Rule
from fuzzykb.model.expressions import tests_in
from fuzzykb.program import operations as op
from fuzzykb.program.expressions import Scope
from fuzzykb.program.functions import Scalar, Value
from fuzzykb.program.intervals import Interval, choose, point, rising, scaled, summed
from fuzzykb.program.norms import ranked
from fuzzykb.program.shapes import log_gaussian
from fuzzykb.reasoning.reasoner import Reasoner, RunningMaximum, Verdict

# A product of this many straight-edged degrees can't underflow.
_SAFE_CONDITIONS = 12
_HEDGE_POWERS = {"very": 2.0, "somewhat": 0.5}
# Weights too small to hold are moved outward to 0 or to this, which can only widen a bound.
_TINY = 1e-150
# Stands for "no limit" in a weighted sum, where 0 times infinity would have no value.
_HUGE = 1e300
# The narrowest bounds on an average of formulas take time by the square of their number.
_MOST_FORMULAS = 40


class Sugeno(Reasoner):
    score_kind = "average"

    def decide(self, scope: Scope) -> Verdict:
        weights, firings, values = [], [], []
        strongest, weight_sum, sums = RunningMaximum(), 0.0, [0.0] * self.width
        fires = []
        # One rule at a time, so that a back end need not keep every firing.
        for rule, (firing, weight, may_fire) in zip(self.rules, self._weights(scope), strict=True):
            own = [scope.result(formula) for formula in self._formulas(rule)]
            strongest.add(weight.low)
            weight_sum += weight.low
            sums = [so_far + weight.low * _finite(value) for so_far, value in zip(sums, own, strict=True)]
            weights.append(weight)
            firings.append(firing)
            values.append(own)
            fires.append(may_fire)
        self.workings["weights"] = weights
        fired = rising(lambda *truths: op.any_of(truths), *fires)
        if scope.exact:  # the same, for one comparison in all
            fired = point(weight_sum > 0.0)
        scores, live = [], [False] * len(self.rules)
        for at, weighted_sum in enumerate(sums):
            column = [own[at] for own in values]
            unsure = [
                op.either(firing.is_open, op.both(value.is_open, may.high))
                for firing, value, may in zip(firings, column, fires, strict=True)
            ]
            live = list(map(op.either, live, unsure))
            scores.append(point(weighted_sum / op.select(weight_sum > 0.0, weight_sum, 1.0)))
            if (is_unsure := op.any_of(unsure)) is not False:
                scores[-1] = choose(
                    is_unsure, self._bounds(weights, [may.high for may in fires], column), scores[-1]
                )
        return self.blended(scope, scores, strongest.position(), fired, live)

    def _formulas(self, rule: Rule) -> list[Formula]:
        return [c.formula for c in sorted(rule.conclusions_for(self.output), key=self.class_of) if c.formula]

    def _weights(self, scope: Scope) -> Iterable[tuple[Interval, Interval, Interval]]:
        """Each rule's firing, its weight on any common scale, and whether it fires."""
        found: Iterable[tuple[Interval, Interval, Interval]]
        if any(_may_underflow(scope, rule) for rule in self.rules):
            logs = [self._log_strength(scope, rule) for rule in self.rules]
            top = op.maximum(-sys.float_info.max, *(log.high for log in logs))
            found = [
                (log, rising(lambda x: op.exp(x - top), log), rising(lambda x: x > -op.INF, log))
                for log in logs
            ]
        else:
            firings = (self.firing(scope, rule, self.conclusion(rule).weight) for rule in self.rules)
            found = ((firing, firing, rising(lambda x: x > 0.0, firing)) for firing in firings)
        return self._only_strongest(list(found)) if self.output.aggregation == "maximum" else found

    def _only_strongest(
        self, found: list[tuple[Interval, Interval, Interval]]
    ) -> Iterator[tuple[Interval, Interval, Interval]]:
        """Of the rules that share a formula, only the strongest counts."""
        sharing: dict[object, list[int]] = {}
        for at, rule in enumerate(self.rules):
            sharing.setdefault(self.conclusion(rule).formula, []).append(at)
        kept: dict[int, tuple[Interval, Interval, Interval]] = {}
        for rules in sharing.values():
            strongest = RunningMaximum()
            for at in rules:
                strongest.add(found[at][1].low)
            greatest, leader = rising(op.maximum, *(found[at][1] for at in rules)), strongest.position()
            surest = op.maximum(*(found[at][0].low for at in rules))
            for place, at in enumerate(rules):
                firing, _, fires = found[at]
                # Doubt about a rule that another surely outweighs doesn't matter.
                firing = choose(firing.high > surest, firing, point(firing.low))
                kept[at] = firing, choose(op.equal(leader, place), greatest, point(0.0)), fires
        return (kept[at] for at in range(len(found)))

    def _log_strength(self, scope: Scope, rule: Rule) -> Interval:
        weight = self.conclusion(rule).weight
        return (
            summed([self._log_degree(scope, rule.condition), point(math.log(weight))])
            if weight
            else point(-op.INF)
        )

    def _log_degree(self, scope: Scope, condition: Condition | None) -> Interval:
        """The logarithm of a degree, which doesn't underflow."""
        match condition:
            case And(parts) if self.output.and_operator == "product":
                return summed(self._log_degree(scope, part) for part in parts)
            case And(parts) if self.output.and_operator == "minimum":
                return reduce(partial(rising, op.minimum), [self._log_degree(scope, part) for part in parts])
            case Or(parts) if self.output.or_operator == "maximum":
                return reduce(partial(rising, op.maximum), [self._log_degree(scope, part) for part in parts])
            case AtLeast(count, parts):
                return rising(lambda *logs: ranked(count, logs), *(self._log_degree(scope, p) for p in parts))
            case Is(name, word, False, hedges) if (
                _is_gaussian(scope, condition)
                and "extremely" not in hedges
                and not scope.needs_optional(name)
            ):
                log = log_gaussian(scope.values[name], *scope.model.variables[name].term(word).parameters)
                return scaled(log, math.prod(_HEDGE_POWERS[hedge] for hedge in hedges))
        degree = scope.degree(condition, self.output)
        return rising(lambda d: op.select(d > 0.0, op.log(op.select(d > 0.0, d, 1.0)), -op.INF), degree)

    def _bounds(self, weights: list[Interval], may_fire: list[Scalar], values: list[Interval]) -> Interval:
        """An average lies between the least and the greatest of the values that may count in it."""
        lows, highs = [value.low for value in values], [value.high * -1.0 for value in values]
        loose = Interval(_least(lows, may_fire), _least(highs, may_fire) * -1.0)
        formulas = sum(type(low) is Value for low in lows)
        if not (self.tight or self.output.categories) or (formulas and len(values) > _MOST_FORMULAS):
            return loose
        least = [op.select(weight.low < _TINY, 0.0, weight.low) for weight in weights]
        most = [op.maximum(w.high, op.number(may) * _TINY) for w, may in zip(weights, may_fire, strict=True)]
        floor, ceiling = _least_average(least, most, lows), _least_average(least, most, highs) * -1.0
        narrow = Interval(op.clip(floor, *loose), op.clip(ceiling, *loose))
        if self.output.categories:  # ends that are equal on paper may have crossed
            return Interval(op.minimum(*narrow), op.maximum(*narrow))
        # Narrowing never closes a number, so that asking for it can't change a status.
        return choose(narrow.low < narrow.high, narrow, loose)


def _is_gaussian(scope: Scope, test: Condition) -> bool:
    if not isinstance(test, Is) or not (variable := scope.model.variables[test.variable]).terms:
        return False
    return variable.term(test.word).shape == "gaussian"


def _may_underflow(scope: Scope, rule: Rule) -> bool:
    tests = tests_in(rule.condition)
    return len(tests) > _SAFE_CONDITIONS or any(_is_gaussian(scope, test) for test in tests)


def _finite(value: Interval) -> Scalar:
    return value.low if value.is_point else op.maximum(value.low, -_HUGE)


def _least(values: list[Scalar], counts: list[Scalar]) -> Scalar:
    if any(type(value) is Value for value in values):
        return op.minimum(*map(op.select, counts, values, [op.INF] * len(values)))
    order = sorted(range(len(values)), key=values.__getitem__)
    return op.pick(op.first([counts[at] for at in order]), [*(values[at] for at in order), op.INF])


def _least_average(least: list[Scalar], most: list[Scalar], values: list[Scalar]) -> Scalar:
    """Karnik and Mendel: the values up to some one get their most weight, and the rest their least."""
    finite = [op.clip(value, -_HUGE, _HUGE) for value in values]
    if any(type(value) is Value for value in values):
        choices = [
            list(map(op.select, (value <= limit for value in finite), most, least)) for limit in finite
        ]
        sums = [
            (op.total(w * value for w, value in zip(own, finite, strict=True)), op.total(own))
            for own in choices
        ]
    else:
        order = sorted(range(len(values)), key=values.__getitem__)

        def switched(factors: list[Scalar]) -> list[Scalar]:
            early = accumulate(most[at] * factors[at] for at in order)
            late = [*accumulate((least[at] * factors[at] for at in order[:0:-1]), initial=0.0)][::-1]
            return [a + b for a, b in zip(early, late, strict=True)]

        sums = list(zip(switched(finite), switched([1.0] * len(values)), strict=True))
    average = op.minimum(*(op.select(w > 0.0, s / op.select(w > 0.0, w, 1.0), op.INF) for s, w in sums))
    # An average that a value without a limit takes part in has none either.
    unlimited = op.any_of(op.both(value <= -_HUGE, w > 0.0) for value, w in zip(finite, most, strict=True))
    return op.select(unlimited, -op.INF, average)
