"""The probability from which a class is the answer."""

import math
from dataclasses import replace

import numpy as np

from fuzzykb.errors import OptionError
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.finishing.overlooked import MOST_OUTRANKED, is_rarer, overlooked_classes
from fuzzykb.model import Output
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import show
from fuzzykb.tables.rounding import round_down, round_step, round_to


def with_threshold(
    output: Output,
    task: Task,
    chances: Floats,
    positive: int,
    sensitivity: float | None,
    cost_ratio: float | None,
) -> Output:
    """The threshold that was asked for, or else one for a class that would be overlooked.

    `chances` is by (class, patient). An author's own threshold stays, and so do the answers that their cases fix.
    """
    y, weights = task.data.y, task.weights
    if sensitivity is not None and cost_ratio is not None:
        raise OptionError("give either a sensitivity or a cost ratio, since each sets the threshold.")
    if cost_ratio == 1:
        return replace(output, threshold=None, head_starts=())
    at, reason = positive, ""
    if cost_ratio is not None:
        limit = round_probability(1 / (1 + cost_ratio))
    elif sensitivity is not None:
        limit = _finding(sensitivity, chances[at], weights * (y == at))
    else:
        has_cases = task.expert and task.expert.model.cases and not task.expert.was_learned
        is_authors = has_cases or (task.expert and (output.threshold or output.head_starts))
        if is_authors or not (needed := _needed(task, chances, positive)):
            return output
        at, limit, found = needed
        reason = (
            f", since the likeliest class would find {found}. "
            "--sensitivity or --cost-ratio sets another threshold, and --cost-ratio 1 gives the likeliest class"
        )
    label = output.categories[at].label
    task.notes.append(f"{output.name} is {show(label)} from a probability of {show(limit)}{reason}.")
    return replace(output, threshold=(label, limit), head_starts=())


def _needed(task: Task, chances: Floats, positive: int) -> tuple[int, float, str] | None:
    """A class and its threshold, if that is enough to leave none overlooked, with words for how few were found."""
    y, weights = task.data.y, task.weights
    overlooked = overlooked_classes(chances.argmax(axis=0), task, positive)
    if len(overlooked) != 1:
        return None
    [(missed, found)] = overlooked.items()
    at = positive if task.classes == 2 else missed
    # Above its share of the table, a class is likelier for a patient than for the average one.
    share, for_half = (
        round_probability(float(np.average(y == at, weights=weights))),
        _finding(0.5, chances[at], weights * (y == at)),
    )
    if task.classes == 2:
        return at, min(share, for_half) if missed == positive else share, found
    # Among more classes, that would take too many patients from the others, or some from a far likelier one.
    limit = max(share, for_half, math.ceil(100 / (1 + MOST_OUTRANKED)) / 100)
    answers = np.where(chances[at] >= limit, at, chances.argmax(axis=0))
    return (
        None if overlooked_classes(answers, task, positive) or not is_rarer(task)[at] else (at, limit, found)
    )


def _finding(share: float, chances: Floats, cases: Floats) -> float:
    """The highest round threshold that finds a share of the cases."""
    order = np.argsort(-chances, kind="stable")
    enough = np.searchsorted(cases[order].cumsum(), share * cases.sum() * (1 - 1e-9))
    limit = float(np.clip(chances[order][enough] * (1 - 1e-6), 1e-9, 1 - 1e-9))
    return round_down(limit, round_step(min(limit, 1 - limit) / 30))


def round_probability(probability: float, digits: int = 3) -> float:
    """To some digits, of itself or of its complement."""
    return round_to(probability, 10 ** np.floor(np.log10(min(probability, 1 - probability)) + 1 - digits))
