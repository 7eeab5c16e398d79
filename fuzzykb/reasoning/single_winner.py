"""`single winner`: the class of the rule with the largest firing x certainty."""

import sys

from fuzzykb.model import Rule
from fuzzykb.program import operations as op
from fuzzykb.program.expressions import Scope
from fuzzykb.program.intervals import TOLERANCE, Interval, point, rising
from fuzzykb.reasoning.reasoner import Reasoner, Verdict, argmax_bounds, is_tied

WEAK_BELOW = 0.1


class SingleWinner(Reasoner):
    one_rule_decides = True
    score_kind, score_noun = "strength", "Strength"

    def weighs(self, rule: Rule) -> bool:
        return True

    def decide(self, scope: Scope) -> Verdict:
        scores = [point(0.0)] * self.width
        if self.default:
            scores[self.fallback] = point(float(self.default.conclusions[0].weight))
        classes, strengths = [self.class_of(self.conclusion(rule)) for rule in self.rules], []
        for at, rule in zip(classes, self.rules, strict=True):
            strengths.append(self.firing(scope, rule, self.conclusion(rule).weight))
            scores[at] = rising(op.maximum, scores[at], strengths[-1])
        best = rising(op.maximum, *scores)
        # The least positive number is added because a rule that doesn't fire can't win.
        reach, beat = best.low * (1 - TOLERANCE) + sys.float_info.min, best.low * (1 + TOLERANCE)
        winner, contenders = argmax_bounds(strengths, reach, beat)
        possible = [False] * (self.width + 1)
        for at, contends in zip(
            [*classes, self.fallback], [*contenders, winner >= len(classes)], strict=True
        ):
            possible[at] = op.either(possible[at], contends)
        return Verdict(
            scores,
            op.pick(winner, [*classes, self.fallback]),
            winner,
            possible,
            [op.both(contends, own.is_open) for contends, own in zip(contenders, strengths, strict=True)],
            tie=is_tied(scores, reach, beat),
            weak=op.both(best.high < WEAK_BELOW * (1 - TOLERANCE), winner < len(classes)),
        )

    def degrees(self, scope: Scope, verdict: Verdict) -> list[Interval]:
        return verdict.scores
