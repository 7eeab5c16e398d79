"""Classes that a model seldom or never gives, and the head start that lets each of them win."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fuzzykb.engine import Engine, Outcome
from fuzzykb.learners.common.floors import share_words
from fuzzykb.learners.common.task import Task
from fuzzykb.model import Call, Conclusion, Number, Reasoning, Rule, RuleBase
from fuzzykb.model.cells import Column, Floats, Integers
from fuzzykb.model.expressions import addends
from fuzzykb.model.names import listed, show
from fuzzykb.model.positive import reassuring_class

# The share of its own patients that must be found: of the positive one of two classes, and of any other.
_POSITIVES_FOUND, _OTHERS_FOUND = 0.5, 0.1
# For each way of reasoning, a lead that survives rounding: in points, score, or the logarithm of a certainty.
_MARGINS = {Reasoning.POINTS: 1.0, Reasoning.SUGENO: 0.01, Reasoning.SINGLE_WINNER: 0.02}
_BIDS_PER_CLASS = 40
# A class is rarer under this share of the largest: of two, and of more, whose sizes vary more by chance.
_RARER_OF_TWO, _RARER_OF_MORE = 2 / 3, 1 / 2
# Of more than two classes, a rival may be the worse to miss. None loses a patient for whom it is over this many
# times as probable.
MOST_OUTRANKED = 2.0


def training_outcome(model: RuleBase, task: Task) -> Outcome:
    """How a model that was just fitted answers the training patients, with their gaps filled."""
    names = [variable.name for variable in task.data.inputs]
    columns = [Column(task.filled[names.index(variable.name)]) for variable in model.inputs]
    return Engine(model).run(columns, len(task.weights))[0]


def _recalls(answers: Integers, task: Task) -> Floats:
    y = task.data.y
    return np.bincount(y, task.weights * (answers == y), task.classes) / np.bincount(y, task.weights)


def is_rarer(task: Task) -> NDArray[np.bool_]:
    """For each class, whether it is so much smaller than the largest that its size counts against it."""
    sizes = np.bincount(task.data.y, task.weights)
    return np.asarray(sizes < (_RARER_OF_TWO if task.classes == 2 else _RARER_OF_MORE) * sizes.max())


def _least_recall(classes: int) -> float:
    """Half of what guessing would find, so that every class can reach it at once."""
    return min(_OTHERS_FOUND, 0.5 / classes)


def overlooked_classes(answers: Integers, task: Task, positive: int) -> dict[int, str]:
    """The classes whose patients are mostly missed, each with words for how many are found."""
    needed = np.full(task.classes, _least_recall(task.classes))
    if task.classes == 2:
        needed[positive] = _POSITIVES_FOUND
    recalls, sizes = _recalls(answers, task), np.bincount(task.data.y, task.heads)
    labels = [show(category.label) for category in task.data.target.categories]
    return {
        at: f"{share_words(recalls[at] * sizes[at], sizes[at])} of the patients of class {labels[at]}"
        for at in np.flatnonzero(recalls < needed).tolist()
    }


def with_head_starts(model: RuleBase, task: Task, outcome: Outcome) -> RuleBase:
    """Lift each class that is almost never given, until it wins for some patients."""
    output = outcome.output
    if output.reasoning not in _MARGINS or output.threshold or (output.doubling and task.classes == 2):
        return model
    scores = outcome.scores
    if output.reasoning == Reasoning.SINGLE_WINNER or output.doubling:
        with np.errstate(divide="ignore"):
            scores = output.doubling * np.log2(scores) if output.doubling else np.log(scores)
    most = _greatest_lift(outcome, task)
    lifts = _auction(scores, outcome.answer.copy(), task, _MARGINS[output.reasoning], most)
    if not lifts.any():
        return model
    names = listed([show(output.categories[at].label) for at in np.flatnonzero(lifts)])
    task.notes.append(
        f"Class {names} would almost never be the answer, and got a head start. "
        "--cost-ratio 1 gives the likeliest class."
    )
    return _lifted(model, lifts)


def _greatest_lift(outcome: Outcome, task: Task) -> float:
    """A lift has no limit only where it takes its patients from the ordinary class alone."""
    output = outcome.output
    if not output.doubling:
        return math.inf
    ordinary = reassuring_class(output)
    is_found = _recalls(outcome.answer, task) >= _least_recall(task.classes)
    is_found[np.bincount(task.data.y).argmax() if ordinary is None else ordinary] = False
    return output.doubling * math.log2(MOST_OUTRANKED) if is_found.any() else math.inf


def _auction(scores: Floats, answers: Integers, task: Task, margin: float, most: float) -> Floats:
    """Each class's lift, up to `most`. One that is rare and overlooked first bids for some of its own patients.

    Then, as in the auction algorithm, any class with no patient bids for the cheapest, which may leave another
    with none. Classes that the rules don't tell apart would bid for ever, so the best state so far is kept.
    """
    y, least = task.data.y, _least_recall(task.classes)
    lifts, best = np.zeros(task.classes), scores.max(axis=0)

    def bid(at: int, patients: NDArray[np.bool_], count: int) -> None:
        patients = patients & np.isfinite(scores[at])
        if patients.any():
            gap = np.sort(best[patients] - scores[at, patients])[:count][-1] + margin / 2
            lifts[at] = np.clip(math.floor(gap / margin - 1e-6) * margin + margin, lifts[at], most)
            wins = scores[at] + lifts[at] > best
            answers[wins], best[wins] = at, scores[at, wins] + lifts[at]

    for at in np.flatnonzero(is_rarer(task) & (_recalls(answers, task) < least)).tolist():
        bid(at, y == at, math.ceil(2 * least * (y == at).sum()))
    kept, fewest = lifts, task.classes + 1
    for turn in range(_BIDS_PER_CLASS * task.classes):
        absent = np.flatnonzero(np.bincount(answers + 1, minlength=task.classes + 1)[1:] == 0)
        if len(absent) < fewest:
            kept, fewest = lifts.copy(), len(absent)
        if not len(absent):
            break
        bid(absent[turn % len(absent)], np.ones(len(y), bool), 1)
    return kept


def _lifted(model: RuleBase, lifts: Floats) -> RuleBase:
    output = model.outputs[0]
    if output.reasoning == Reasoning.POINTS:
        pairs = zip(output.categories, np.ceil(lifts).tolist(), strict=True)
        head_starts = tuple((category.label, points) for category, points in pairs if points)
        return replace(model, outputs=(replace(output, head_starts=head_starts),))

    def lifted(conclusion: Conclusion) -> Conclusion:
        lift = float(lifts[output.position(conclusion.label)])
        if output.reasoning == Reasoning.SINGLE_WINNER:  # a certainty can't pass 1, so the others give way
            return replace(
                conclusion, weight=float(f"{conclusion.weight * math.exp(lift - lifts.max()):.3g}")
            )
        constant, *rest = addends(conclusion.formula)
        assert isinstance(constant, Number), "a learned formula starts with its constant"
        constant = Number(round(constant.value + lift, 3))
        return replace(conclusion, formula=Call("+", (constant, *rest)) if rest else constant)

    def changed(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        return tuple(replace(rule, conclusions=tuple(map(lifted, rule.conclusions))) for rule in rules)

    return replace(model, rules=changed(model.rules), defaults=changed(model.defaults))
