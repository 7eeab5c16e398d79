"""`mamdani`: output terms clipped by their rules, merged, and read as one number."""

from functools import cached_property, partial, reduce

from fuzzykb.model import Rule
from fuzzykb.program import operations as op
from fuzzykb.program.expressions import Scope
from fuzzykb.program.intervals import Interval, choose, point, rising
from fuzzykb.program.merged_set import MergedSet, defuzzified, defuzzified_bounds
from fuzzykb.reasoning.reasoner import Reasoner, RunningMaximum, Verdict


class Mamdani(Reasoner):
    """The merged set has layers: one for each rule, or under the maximum, one for each term."""

    score_kind = "value"

    def weighs(self, rule: Rule) -> bool:
        return rule is not self.default

    @cached_property
    def _layers(self) -> list[list[int]]:
        by_term, layers = self.output.operator("aggregation") == "maximum", dict[object, list[int]]()
        for at, rule in enumerate(self.rules):
            layers.setdefault(self.conclusion(rule).label if by_term else at, []).append(at)
        return list(layers.values())

    @cached_property
    def merged_set(self) -> MergedSet:
        labels = (self.conclusion(self.rules[rules[0]]).label for rules in self._layers)
        return MergedSet(self.output, [self.output.term(str(label)) for label in labels])

    def decide(self, scope: Scope) -> Verdict:
        merged, strongest, strengths = self.merged_set, RunningMaximum(), []
        for rule in self.rules:
            strengths.append(self.firing(scope, rule, self.conclusion(rule).weight))
            strongest.add(strengths[-1].low)
        levels, live = [], [False] * len(self.rules)
        for rules, least in zip(self._layers, merged.least_levels, strict=True):
            level = reduce(partial(rising, op.maximum), [strengths[at] for at in rules])
            levels.append(rising(lambda x, least=least: x * op.number(x > least), level))
            for at in rules:
                live[at] = op.both(levels[-1].is_open, strengths[at].high > levels[-1].low)
        self.workings["levels"] = levels
        fired = rising(lambda *ends: op.any_of(end > 0.0 for end in ends), *levels)
        unsure = op.any_of(level.is_open for level in levels)
        known = op.both(fired.low, op.not_(unsure))
        score = point(defuzzified(scope.builder, merged, known, [level.low for level in levels]))
        if unsure is not False:
            bounds = (
                defuzzified_bounds(scope.builder, merged, unsure, levels)
                if self.tight
                else Interval(*merged.range)
            )
            score = choose(unsure, bounds, score)
        return self.blended(scope, [score], strongest.position(), fired, live)
