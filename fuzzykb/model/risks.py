"""How a file's points become a risk: by doubling the odds, or under proportional hazards."""

from collections.abc import Sequence
from typing import NamedTuple

from fuzzykb.model.expressions import Call, Formula, Number, Ref, negative
from fuzzykb.model.positive import positive_class
from fuzzykb.model.rulebase import Rule, RuleBase
from fuzzykb.model.variables import Output


def hazard_formula(baseline: Formula, score: str, doubling: float) -> Formula:
    """1 - (1 - baseline) ^ 2 ^ (score / doubling)"""
    ratio = Call("^", (Number(2.0), Call("/", (Ref(score), Number(doubling)))))
    return _one_minus(Call("^", (_one_minus(baseline), ratio)))


def hazard_parts(formula: Formula | None) -> tuple[Formula, str, float] | None:
    """What `hazard_formula` makes this formula from, if anything does."""
    match formula:
        case Call("+", (_, Call(_, (Call("^", (Call("+", (_, less)), Call("^", (_, exponent)))),)))):
            match exponent:
                case Call("/", (Ref(score), Number(doubling))) if doubling > 0:
                    baseline = less.arguments[0] if isinstance(less, Call) else negative(less)
                    parts = baseline, score, doubling
                    return parts if hazard_formula(*parts) == formula else None
    return None


def _one_minus(formula: Formula) -> Formula:
    return Call("+", (Number(1.0), negative(formula)))


def timed_outputs(outputs: Sequence[Output]) -> list[Output]:
    """Those that are a risk by a horizon. The last to be declared is the main one, and comes first."""
    timed = [output for output in outputs if output.event and output.event.horizon]
    return timed[-1:] + timed[:-1]


def main_number(outputs: Sequence[Output]) -> Output | None:
    """The total that a file ranks patients by: the output named `score`, or else its last number."""
    numbers = [output for output in outputs if not output.categories]
    return next((output for output in numbers if output.name == "score"), numbers[-1] if numbers else None)


class RiskScale(NamedTuple):
    """An output of points, of which every `doubling` double the odds of its positive class, or else a hazard."""

    output: Output
    doubling: float

    @property
    def positive(self) -> int:
        stated = self.output.threshold[0] if self.output.threshold else None
        return positive_class(self.output, [1, 1], stated if self.output.positive is None else None)

    def points(self, rule: Rule) -> float:
        """What a rule adds to the risk when it fires fully."""
        conclusions = rule.conclusions_for(self.output)
        label = self.output.categories[self.positive].label if self.output.categories else None
        return sum(own.weight if own.label == label else -own.weight for own in conclusions)


def risk_scale(model: RuleBase) -> RiskScale | None:
    """Of a scorecard for two classes, or for a time to an event."""
    if timed := timed_outputs(model.outputs):
        parts = {found and found[1:] for found in (hazard_parts(output.formula) for output in timed)}
        shared = parts.pop() if len(parts) == 1 else None
        scores = (own for own in model.outputs if shared and own.name == shared[0])
        return next((RiskScale(own, shared[1]) for own in scores if shared), None)
    scales = (
        RiskScale(own, own.doubling)
        for own in model.outputs[::-1]
        if own.doubling and len(own.categories) == 2
    )
    return next(scales, None)
