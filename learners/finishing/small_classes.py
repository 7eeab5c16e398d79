"""Classes with too few patients to learn. They stay in the output, and no rule speaks for them."""

import math
from dataclasses import replace

import numpy as np

from fuzzykb.errors import LearningError
from fuzzykb.learners.common.floors import patient_floor
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.scorecard.cards import DOUBLING
from fuzzykb.model import Conclusion, Number, Reasoning, Rule, RuleBase
from fuzzykb.model.names import listed, show

# A Sugeno class needs a score in every rule. Learned scores lie near 1 and -1.
_LOSING_SCORE = -1000.0


def without_small_classes(task: Task) -> Task | None:
    """The task on the classes that are large enough, or None without two. An expert's output keeps them all."""
    data, sizes = task.data, task.members().sum(axis=1, dtype=float).round()
    floor = patient_floor(int(sizes.sum()))
    if not task.classes or sizes.min() >= floor:
        return task
    is_kept, categories = sizes >= floor, data.target.categories
    small = [categories[at].label for at in np.flatnonzero(~is_kept)]
    names = listed(list(map(show, small)), most=len(small))
    subject = f"classes {names} each have" if small[1:] else f"class {names} has"
    problem = f"{subject} under {floor} patients, which is too few to learn"
    if is_kept.sum() < 2:
        if task.expert:
            raise LearningError(f"{problem}, and rules need two classes. Add patients, or merge classes.")
        task.notes.append(
            f"Of {data.target.name}, {problem}. So no rule was learned, and the file gives everyone the commonest "
            "class: it can rule nothing out. Add patients, or merge classes."
        )
        return None
    if task.positive in small:
        raise LearningError(f"{problem}, so {show(task.positive)} can't be the positive class.")
    task.notes.append(
        f"Of {data.target.name}, {problem}. The learned rules give such patients another class."
    )
    if task.expert:
        return task
    rows = np.flatnonzero(is_kept[data.y])
    target = replace(data.target, categories=tuple(categories[at] for at in np.flatnonzero(is_kept)))
    # A column that only the small classes fill has nothing left to teach.
    measured = np.flatnonzero(~np.isnan(data.values[:, rows]).all(axis=1))
    kept = replace(
        data,
        inputs=tuple(data.inputs[at] for at in measured),
        values=data.values[np.ix_(measured, rows)],
        target=target,
        y=(is_kept.cumsum() - 1)[data.y[rows]],
        patients=None if data.patients is None else data.patients[rows],
    )
    return replace(task, data=kept, weights=task.weights[rows])


def base_rates(task: Task, with_probabilities: bool) -> RuleBase:
    """A model that gives everyone the commonest class."""
    output, sizes = task.output(Reasoning.POINTS), np.bincount(task.data.y, task.weights)
    points = (DOUBLING * np.log2(sizes / sizes.min())).round().tolist()
    conclusions = [
        Conclusion(output.name, c.label, p) for c, p in zip(output.categories, points, strict=True)
    ]
    output = replace(output, doubling=DOUBLING if with_probabilities else None)
    return RuleBase(outputs=(output,), rules=(Rule("baseline", None, tuple(conclusions)),))


def with_small_classes(model: RuleBase, task: Task) -> RuleBase:
    """The model with all of a task's classes again. Those that it lacked can never win."""
    output, categories = model.outputs[0], task.data.target.categories
    small = [category.label for category in categories if category not in output.categories]
    if not small:
        return model
    rules = model.rules
    if output.reasoning == Reasoning.SUGENO:
        losing = tuple(Conclusion(output.name, label, formula=Number(_LOSING_SCORE)) for label in small)
        rules = tuple(replace(rule, conclusions=rule.conclusions + losing) for rule in rules)
    elif output.doubling:
        rules = (_raised_baseline(model, output.doubling * math.log2(len(task.weights))), *rules[1:])
    return replace(model, outputs=(replace(output, categories=categories),), rules=rules)


def _raised_baseline(model: RuleBase, lead: float) -> Rule:
    """A baseline that keeps some class `lead` points above 0, where a class without rules stands."""
    output, (baseline, *rules) = model.outputs[0], model.rules
    starts = dict.fromkeys((c.label for c in output.categories), 0.0)
    starts |= {c.label: c.weight for c in baseline.conclusions if c.label is not None}
    losses = [c for rule in rules for c in rule.conclusions if c.weight < 0]
    surest = max(start + sum(c.weight for c in losses if c.label == label) for label, start in starts.items())
    extra = max(0, math.ceil(lead - surest))
    raised = (
        Conclusion(output.name, label, start + extra) for label, start in starts.items() if start + extra
    )
    return replace(baseline, conclusions=tuple(raised))
