"""`first match`: the first rule that fires to 0.5 or more."""

from fuzzykb.program import operations as op
from fuzzykb.program.expressions import Scope
from fuzzykb.program.intervals import TOLERANCE
from fuzzykb.reasoning.reasoner import Reasoner, Verdict

MATCH_FROM = 0.5 - TOLERANCE


class FirstMatch(Reasoner):
    one_rule_decides = True
    score_kind = "chosen"

    def decide(self, scope: Scope) -> Verdict:
        firings = [self.firing(scope, rule) for rule in self.rules]
        classes = [self.class_of(self.conclusion(rule)) for rule in self.rules]
        sure = [firing.low >= MATCH_FROM for firing in firings]
        rule = op.first(sure)
        answer = op.pick(rule, [*classes, self.fallback])
        live = [op.both(firing.high >= MATCH_FROM, rule > at) for at, firing in enumerate(firings)]
        possible = [op.equal(answer, at) for at in range(self.width + 1)]
        for at, may_match in zip(classes, live, strict=True):
            possible[at] = op.either(possible[at], may_match)
        verdict = Verdict([], answer, rule, possible, live)
        return verdict._replace(scores=self.indicators(scope, verdict))
