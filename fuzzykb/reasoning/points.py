"""`points`: each class sums firing x points, and the totals give probabilities."""

from functools import partial

from fuzzykb.model import Rule
from fuzzykb.program import operations as op
from fuzzykb.program.expressions import Scope, name_ends
from fuzzykb.program.functions import Scalar
from fuzzykb.program.intervals import (
    TOLERANCE,
    Interval,
    difference,
    falling,
    point,
    product,
    rising,
    size,
    summed,
)
from fuzzykb.reasoning.partial_sums import Addend, partial_sums
from fuzzykb.reasoning.reasoner import Reasoner, RunningMaximum, Verdict

# Odds are held within this many doublings of even, where they neither overflow nor vanish.
_MOST_DOUBLINGS = 1000.0
# With more classes, a complete patient's probabilities come from one power for each, and not for each pair.
_FEW_CLASSES = 4


class Points(Reasoner):
    score_kind, score_noun = "points", "Points"
    rules_shown = 10

    def weighs(self, rule: Rule) -> bool:
        return rule is not self.default

    def decide(self, scope: Scope) -> Verdict:
        firings = [self.firing(scope, rule) for rule in self.rules]
        points = [[0.0] * self.width for _ in self.rules]
        for own, rule in zip(points, self.rules, strict=True):
            for conclusion in rule.conclusions_for(self.output):
                own[self.class_of(conclusion)] = 0.0 if conclusion.formula else float(conclusion.weight)
        totals = self.workings["totals"] = [
            self._total(scope, firings, [own[at] for own in points]) for at in range(self.width)
        ]
        if not self.output.categories:
            return self._number(scope, totals[0], firings, points)
        for total, category in zip(totals, self.output.categories, strict=True):
            name_ends(total, f"points for {category.label}")
        verdict = self._choice(totals, [firing.is_open for firing in firings], scope.exact)
        verdict = verdict._replace(rule=self._main_rule(firings, points, verdict.answer))
        return self.falling_back(
            verdict, rising(lambda *degrees: op.any_of(d > 0.0 for d in degrees), *firings)
        )

    def _number(
        self, scope: Scope, total: Interval, firings: list[Interval], points: list[list[float]]
    ) -> Verdict:
        """`total` is that of the rules whose points are constants. The others add their formulas to it."""
        live = [firing.is_open if own[0] else False for firing, own in zip(firings, points, strict=True)]
        sizes = list(firings)
        for at, rule in enumerate(self.rules):
            if formula := self.conclusion(rule).formula:
                gain = product(firings[at], scope.result(formula))
                total, live[at] = summed([total, gain]), gain.is_open
                sizes[at], points[at] = size(gain), [1.0]
        self.workings["totals"] = [total]
        return Verdict([total], 0, self._main_rule(sizes, points, 0), [True, False], live)

    def _total(self, scope: Scope, firings: list[Interval], points: list[float]) -> Interval:
        addends = map(Addend, (rule.condition for rule in self.rules), firings, points)
        return summed(partial_sums(scope, self.output, [addend for addend in addends if addend.points]))

    def _choice(self, totals: list[Interval], live: list[Scalar], exact: bool) -> Verdict:
        if self.output.doubling is None:
            return self.largest(totals, 0, live)
        chances = _probabilities(totals, self.output.doubling, exact)
        if self.output.threshold is None:
            favoured = list(totals)
            for label, points in self.output.head_starts:
                at = self.output.position(label)
                favoured[at] = summed([totals[at], point(float(points))])
            return self.largest(favoured, 0, live)._replace(scores=chances)
        chosen, limit = self.output.position(self.output.threshold[0]), self.output.threshold[1]
        others = self.largest([point(-op.INF) if at == chosen else t for at, t in enumerate(totals)], 0, live)
        reached = rising(lambda chance: chance >= limit - TOLERANCE, chances[chosen])
        possible = [op.both(may, op.not_(reached.low)) for may in others.possible]
        possible[chosen] = reached.high
        answer = op.select(reached.low, chosen, others.answer)
        return Verdict(chances, answer, 0, possible, live, op.both(others.tie, op.not_(reached.low)))

    def _main_rule(self, firings: list[Interval], points: list[list[float]], answer: Scalar) -> Scalar:
        """Of the rules that fire, the one that does most for the answer."""
        favours = []
        for rule, own in zip(self.rules, points, strict=True):
            favour = [p - sum(own) / len(own) for p in own] if self.output.categories else [abs(own[0])]
            # A baseline is named only when no other rule helps.
            if rule.condition is None and not self.conclusion(rule).formula:
                favour = [amount * 1e-9 for amount in favour]
            favours.append(favour)
        if not self.output.categories and all(op.is_crisp(firing.low) for firing in firings):
            order = sorted(range(len(favours)), key=favours.__getitem__, reverse=True)
            return op.pick(op.first([firings[at].low > 0.0 for at in order]), [*order, len(order)])
        most = RunningMaximum()
        for firing, favour in zip(firings, favours, strict=True):
            most.add(op.select(firing.low > 0.0, firing.low * op.pick(answer, [*favour, favour[0]]), -op.INF))
        return op.select(most.greatest > -op.INF, most.position(), len(self.rules))

    def degrees(self, scope: Scope, verdict: Verdict) -> list[Interval]:
        return verdict.scores if self.output.gives_probabilities else super().degrees(scope, verdict)


def _odds(doubling: float, lead: Scalar) -> Scalar:
    return op.exp2(op.clip(lead / doubling, -_MOST_DOUBLINGS, _MOST_DOUBLINGS))


def _probabilities(totals: list[Interval], doubling: float, exact: bool) -> list[Interval]:
    """p = 1 / (1 + the sum over other classes of 2 ^ ((their total - this total) / doubling))"""
    if exact and len(totals) > _FEW_CLASSES:
        top = op.maximum(*(total.low for total in totals))
        shares = [_odds(doubling, total.low - top) for total in totals]
        return [point(share / op.total(shares)) for share in shares]
    chances = []
    for at, own in enumerate(totals):
        leads = [difference(other, own) for other in totals[:at] + totals[at + 1 :]]
        against = summed(rising(partial(_odds, doubling), lead) for lead in leads)
        chances.append(falling(lambda odds: 1.0 / (1.0 + odds), against))
    return chances
