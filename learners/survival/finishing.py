"""What a scorecard of hazards gets before it is written: the limits of every learned file, and its comments."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzykb.graph import RuleGraph
from fuzzykb.learners.common.floors import share_words, support_words
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.survival.cox import baseline_risks
from fuzzykb.learners.survival.horizons import Scale, tolerance
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.learners.survival.search import with_sides
from fuzzykb.model import Call, Conclusion, Number, Output, Reasoning, Ref, Rule, RuleBase
from fuzzykb.model.cells import Floats
from fuzzykb.model.familiarity import HIGH, LOW
from fuzzykb.model.names import counted
from fuzzykb.tables.survival.reading import FollowUp

# No file has this name.
_SIDE = "\0side"
# The usual rule of thumb for a regression whose predictors were not chosen beforehand.
EVENTS_PER_PARAMETER = 10


def with_high_from(scale: Scale, scores: Floats, sets: RiskSets, horizon: float) -> Output:
    """A score is high where its risk is above the average patient's."""
    unit = (scale.doubling or 1) / math.log(2)
    risks = np.array([sets.risk_by(horizon), baseline_risks(sets, (scores - scores.max()) / unit, horizon)])
    hazards = -np.log1p(-risks.clip(1e-12, 1 - 1e-12))
    limit = float(scores.max() + unit * np.log(hazards[0] / hazards[1]))
    is_rounded = scores.min() < round(limit) <= scores.max()
    return replace(
        scale.score, high_from=float(round(limit, 0 if is_rounded else 2)), tolerance=tolerance(scores)
    )


def with_input_limits(
    model: RuleBase,
    score: Output,
    task: Task,
    follow_up: FollowUp,
    limited: Callable[[RuleBase, Task], RuleBase],
) -> RuleBase:
    """`limited` sets them as for two classes: the score's `low` and `high`, against the event by the first horizon."""
    task = with_sides(task, follow_up.by(follow_up.horizons[0]))
    task = replace(task, data=replace(task.data, target=replace(task.data.target, name=_SIDE)))
    side = Output(_SIDE, categories=task.data.target.categories, reasoning=Reasoning.SUGENO, positive=HIGH)
    lead = Call("+", (Ref(score.name), Number(1e-6 - (score.high_from or 0.0))))
    rule = Rule(
        _SIDE, None, (Conclusion(_SIDE, LOW, formula=Number(0.0)), Conclusion(_SIDE, HIGH, formula=lead))
    )
    needed = RuleGraph(model).upstream(score.name)
    rules = (
        replace(r, conclusions=tuple(c for c in r.conclusions if c.output in needed)) for r in model.rules
    )
    with_classes = replace(
        model,
        lets=tuple(let for let in model.lets if let.name in needed),
        outputs=(*(output for output in model.outputs if output.name in needed), side),
        rules=(*(own for own in rules if own.conclusions), rule),
        defaults=tuple(own for own in model.defaults if own.conclusions[0].output in needed),
    )
    return replace(model, inputs=limited(with_classes, task).inputs)


def with_comments(model: RuleBase, firings: dict[str, Floats], task: Task, follow_up: FollowUp) -> RuleBase:
    """Each learned rule's support, and Kaplan and Meier's risk among those for whom it fires."""
    sets, everyone = RiskSets(follow_up.times, follow_up.happened, task.heads), round(task.heads.sum())

    def risk_words(weights: Floats) -> str:
        size = float(weights.sum())
        return share_words(size * sets.weighted(weights).risk_by(follow_up.horizons[0]), size)

    overall, rules = risk_words(task.heads), []
    for rule in model.rules:
        if rule.name in firings and rule.condition and not rule.locked:
            weights = firings[rule.name] * task.heads
            support = support_words(float(weights.sum()), everyone)
            rule = replace(
                rule, comment=f"Support {support}, risk {risk_words(weights)} ({overall} overall)."
            )
        rules.append(rule)
    return replace(model, rules=tuple(rules))


def event_notes(task: Task, follow_up: FollowUp, rules: int) -> list[str]:
    events = round(float(task.heads @ follow_up.happened))
    if events >= EVENTS_PER_PARAMETER * rules:
        return []
    return [
        f"There are only {counted(events, 'event')} for {counted(rules, 'rule')}, where {EVENTS_PER_PARAMETER} a rule "
        "is the usual least. Other patients would give other rules, so validate these before relying on them."
    ]
