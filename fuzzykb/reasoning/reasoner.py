"""What every way of reasoning gives, and the choices of a greatest that they share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from fuzzykb.model import Conclusion, Output, Rule, RuleBase
from fuzzykb.program import operations as op
from fuzzykb.program.expressions import Scope, name_ends
from fuzzykb.program.functions import Scalar
from fuzzykb.program.intervals import ANYTHING, TOLERANCE, Interval, choose, point, rising


class Verdict(NamedTuple):
    """One output. A numeric output has one "class", whose score is its value.

    `answer` is a class's position, or the number of classes for no answer. `rule` is a rule's position, or the
    number of rules where none decides. Where cells are unknown, these are what the surest rules say. `possible`
    then marks every answer that the cells allow, with no answer last, and `live` the rules whose doubt matters.
    """

    scores: list[Interval]
    answer: Scalar
    rule: Scalar
    possible: list[Scalar]
    live: list[Scalar]
    tie: Scalar = False
    weak: Scalar = False
    rule_open: Scalar = False


class RunningMaximum:
    """The first of the greatest, in one pass, so that no value need be kept."""

    def __init__(self) -> None:
        self.greatest: Scalar = -op.INF
        self._leads: list[Scalar] = []

    def add(self, value: Scalar) -> None:
        self._leads.append(value > self.greatest if self._leads else True)
        self.greatest = op.maximum(self.greatest, value)

    def position(self) -> Scalar:
        count = len(self._leads)
        return op.pick(op.first(self._leads[::-1]), [*reversed(range(count)), count])


def argmax_bounds(strengths: Sequence[Interval], reach: Scalar, beat: Scalar) -> tuple[Scalar, list[Scalar]]:
    """The earliest that surely gets to `reach`, and whether each could win.

    A later one wins only above `beat`; an earlier one needs just a tie.
    """
    leader = op.first([strength.low >= reach for strength in strengths])
    return leader, [
        op.either(strength.high > beat, op.both(strength.high >= reach, leader >= at))
        for at, strength in enumerate(strengths)
    ]


def count_is_over_one(truths: Sequence[Scalar]) -> Scalar:
    one: Scalar = False
    two: Scalar = False
    for truth in truths:
        one, two = op.either(one, truth), op.either(two, op.both(one, truth))
    return two


def is_tied(scores: Sequence[Interval], reach: Scalar, beat: Scalar) -> Scalar:
    """Whether two classes surely share the best score."""
    none_above = (score.high <= beat for score in scores if not score.is_point)
    return op.both(count_is_over_one([score.low >= reach for score in scores]), *none_above)


class Reasoner(ABC):
    """`tight` asks for the narrowest bounds on an open number, which cost more.

    `workings` keeps what an explanation shows of the way to the verdict, such as each class's total.
    """

    # Whether rules compete. Otherwise every rule that fires takes part.
    one_rule_decides: ClassVar[bool] = False
    # What a class's score is, and what an explanation calls it when it compares two.
    score_kind: ClassVar[str]
    score_noun: ClassVar[str] = "Score"
    # How many of the rules that take part an explanation shows, unless asked for all.
    rules_shown: ClassVar[int] = 3

    def __init__(self, model: RuleBase, output: Output, tight: bool = True) -> None:
        self.output, self.tight = output, tight
        self.rules = model.rules_for(output)
        self.default = model.default_for(output)
        # In the order that `Verdict.rule` counts them.
        self.rules_and_default = [*self.rules, self.default] if self.default else self.rules
        self.width = max(1, len(output.categories))
        # The answer when no rule decides.
        self.fallback = self.class_of(self.default.conclusions[0]) if self.default else self.width
        self.workings: dict[str, list[Interval]] = {}

    @abstractmethod
    def decide(self, scope: Scope) -> Verdict: ...

    def weighs(self, rule: Rule) -> bool:
        """Whether a rule acts through its firing times a number."""
        return False

    def conclusion(self, rule: Rule) -> Conclusion:
        return rule.conclusions_for(self.output)[0]

    def class_of(self, conclusion: Conclusion) -> int:
        return self.output.position(conclusion.label) if self.output.categories else 0

    def firing(self, scope: Scope, rule: Rule, weight: float = 1.0) -> Interval:
        firing = scope.degree(rule.condition, self.output)
        name_ends(firing, f"rule {rule.name}")
        return rising(lambda degree: degree * weight, firing)

    def degrees(self, scope: Scope, verdict: Verdict) -> list[Interval]:
        """What later rules read: for each class, 1 if it is the answer; for a number, its value."""
        return self.indicators(scope, verdict) if self.output.categories else verdict.scores

    def indicators(self, scope: Scope, verdict: Verdict) -> list[Interval]:
        if scope.exact:
            return [point(op.number(op.equal(verdict.answer, at))) for at in range(self.width)]
        settled = self.is_settled(verdict)
        return [Interval(op.number(op.both(may, settled)), op.number(may)) for may in verdict.possible[:-1]]

    def is_settled(self, verdict: Verdict) -> Scalar:
        """Whether the answer, or its absence, is the same across the bounds."""
        single = op.not_(count_is_over_one(verdict.possible))
        if self.output.categories:
            return single
        return op.both(single, op.either(verdict.possible[-1], op.not_(verdict.scores[0].is_open)))

    def is_complete(self, verdict: Verdict) -> Scalar:
        """Whether the answer is settled, and so is its probability if it has one."""
        chances = verdict.scores if self.output.gives_probabilities else []
        return op.both(self.is_settled(verdict), *(op.not_(chance.is_open) for chance in chances))

    def largest(self, scores: list[Interval], rule: Scalar, live: list[Scalar]) -> Verdict:
        """The verdict for the class with the largest score."""
        best = op.maximum(*(score.low for score in scores))
        slack = TOLERANCE * op.clip(op.absolute(best), 1.0, 1e300)
        answer, contenders = argmax_bounds(scores, best - slack, best + slack)
        return Verdict(
            scores, answer, rule, [*contenders, False], live, is_tied(scores, best - slack, best + slack)
        )

    def falling_back(self, verdict: Verdict, fired: Interval) -> Verdict:
        """With the fallback where nothing fires."""
        possible = [op.both(may, fired.high) for may in verdict.possible]
        possible[self.fallback] = op.either(possible[self.fallback], op.not_(fired.low))
        return verdict._replace(
            answer=op.select(fired.low, verdict.answer, self.fallback),
            rule=op.select(fired.low, verdict.rule, len(self.rules)),
            possible=possible,
            tie=op.both(verdict.tie, fired.low),
        )

    def blended(
        self, scope: Scope, scores: list[Interval], rule: Scalar, fired: Interval, live: list[Scalar]
    ) -> Verdict:
        """For rules that blend into a number, or a number for each class. `scores` count only where one fires."""
        formula = self.default.conclusions[0].formula if self.default else None
        if formula:
            otherwise = scope.result(formula)
            hull = Interval(
                op.minimum(scores[0].low, otherwise.low), op.maximum(scores[0].high, otherwise.high)
            )
            scores = [
                choose(
                    fired.low, scores[0], otherwise if fired.is_point else choose(fired.high, hull, otherwise)
                )
            ]
        if not self.output.categories:
            return self.falling_back(Verdict(scores, 0, rule, [True, False], live), fired)
        verdict = self.falling_back(self.largest(scores, rule, live), fired)
        return verdict._replace(scores=[choose(fired.low, score, ANYTHING) for score in scores])
