"""A classifier's rules, put together as a model."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzykb.learners.common.rounding import round_terms
from fuzzykb.learners.common.task import Task
from fuzzykb.model import Conclusion, Condition, Input, Output, Reasoning, Rule, RuleBase
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.positive import positive_class
from fuzzykb.model.rulebase import OTHERWISE


class ClassRule(NamedTuple):
    """A rule whose class is a position. Without a condition it is the `otherwise`."""

    condition: Condition | None
    label: int
    certainty: float = 1.0
    comment: str = ""
    name: str = ""


def assemble(inputs: tuple[Input, ...], output: Output, drafts: Iterable[ClassRule]) -> RuleBase:
    rules = [
        Rule(
            draft.name if draft.condition else OTHERWISE,
            draft.condition,
            (Conclusion(output.name, output.categories[draft.label].label, draft.certainty),),
            comment=draft.comment,
        )
        for draft in drafts
    ]
    return RuleBase(
        inputs=inputs,
        outputs=(output,),
        rules=tuple(rule for rule in rules if rule.condition),
        defaults=tuple(rule for rule in rules if not rule.condition),
    )


def assemble_winners(task: Task, inputs: tuple[Input, ...], drafts: Iterable[ClassRule]) -> RuleBase:
    """Single-winner rules on round terms, with the commonest class as their `otherwise`."""
    output, sizes = task.output(Reasoning.SINGLE_WINNER), np.bincount(task.data.y, task.weights, task.classes)
    positive = positive_class(output, sizes.tolist())
    # A tie goes to the earlier rule, and so to the class that it is worse to miss.
    ordered = sorted(drafts, key=lambda draft: (draft.label != positive, draft.label, -draft.certainty))
    used = {name for draft in ordered for name in variables_in(draft.condition)}
    inputs = tuple(
        replace(variable, terms=round_terms(variable.terms, values))
        if variable.name in used and not given.terms
        else variable
        for variable, given, values in zip(inputs, task.data.inputs, task.data.values, strict=True)
    )
    return assemble(inputs, output, [*ordered, ClassRule(None, int(sizes.argmax()), 0.0)])
