"""What every method's fit is wrapped in: blanks, classes that are too small, and classes that would be missed."""

from dataclasses import replace
from typing import Any

import numpy as np

from fuzzykb.errors import LearningError, OptionError
from fuzzykb.learners import Method
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.finishing.blanks import blank_notes, with_blank_flags, with_missing_tests
from fuzzykb.learners.finishing.overlooked import (
    is_rarer,
    overlooked_classes,
    training_outcome,
    with_head_starts,
)
from fuzzykb.learners.finishing.small_classes import base_rates, with_small_classes, without_small_classes
from fuzzykb.model import Reasoning, RuleBase
from fuzzykb.model.names import listed, show
from fuzzykb.model.positive import positive_class
from fuzzykb.tables import Dataset


def fit_safely(method: Method, task: Task, options: Any, table: Dataset) -> RuleBase:
    """`table` has every input, where `task` may have only those that a selector kept."""
    asks_threshold = (options.cost_ratio, getattr(options, "sensitivity", None)) != (None, None)
    if not task.classes and (asks_threshold or options.positive is not None):
        raise LearningError(
            f'"{table.target.name}" is a number, so it has no positive class and no threshold.'
        )
    sizes = [float(task.weights[task.data.y == task.data.target.position(c)].sum()) for c in task.declared]
    # Where the sizes leave it open, the table's own order of classes decides, as it does in `evaluate`.
    is_open = task.classes == 2 and sizes[0] == sizes[1] and not task.expert
    if options.positive is not None or is_open:
        at = positive_class(table.target, sizes, options.positive)
        task = replace(task, positive=table.target.categories[at].label)
    flagged, flags = with_blank_flags(task, options.learn_blanks)
    task.notes.extend(blank_notes(table, {variable.name for variable in flags.values()}))
    if (learnable := without_small_classes(flagged)) is None:
        return base_rates(task, method.GIVES_PROBABILITIES)
    if options.cost_ratio and not method.GIVES_PROBABILITIES:
        learnable = _weighted(learnable, options)
    if task.classes and not (asks_threshold or task.expert):
        model = _fit_every_class(method, learnable, options)
    else:
        model = method.fit(learnable, options)
    return with_missing_tests(
        with_small_classes(model, task) if task.classes else model, flags, bool(task.expert)
    )


def _positive(task: Task) -> int:
    sizes = np.bincount(task.data.y, task.weights, task.classes).tolist()
    return positive_class(task.output(Reasoning.POINTS), sizes)


def _weighted(task: Task, options: Any) -> Task:
    """Without probabilities there is no threshold, so each positive patient counts as many as the cost ratio."""
    if options.balanced:
        raise OptionError("give either --balanced or a cost ratio, since each weighs the classes.")
    if options.cost_ratio == 1:
        return task
    at = _positive(task)
    weights = task.weights * np.where(task.data.y == at, options.cost_ratio, 1)
    return replace(task, weights=weights, positive=task.data.target.categories[at].label)


def _fit_every_class(method: Method, task: Task, options: Any) -> RuleBase:
    """Fit again with the classes counted alike if a rarer one is mostly missed, then lift any that can't win."""
    known = len(task.notes)
    model = method.fit(task, options)
    outcome = training_outcome(model, task)
    overlooked = overlooked_classes(outcome.answer, task, _positive(task))
    rarer = [found for at, found in overlooked.items() if is_rarer(task)[at]]
    if rarer and not method.GIVES_PROBABILITIES and not options.balanced:
        task.notes[known:] = [
            f"Counted every class alike, since the likeliest class would find {listed(rarer, most=3)}. "
            "--cost-ratio 1 gives the likeliest class."
        ]
        model = method.fit(replace(task, progress=lambda share: None), replace(options, balanced=True))
        outcome = training_outcome(model, task)
    lifted = with_head_starts(model, task, outcome)
    answers = outcome.answer if lifted is model else training_outcome(lifted, task).answer
    if absent := [show(c.label) for at, c in enumerate(task.data.target.categories) if at not in answers]:
        task.notes.append(f"No rule was found that tells class {listed(absent, 'or')} from the others.")
    return lifted
