"""Cosine-amplitude thresholding. docs/methods/cosine.md lists where it departs from its paper."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fuzzykb.errors import FuzzyKBError
from fuzzykb.learners.common.assembly import ClassRule, assemble
from fuzzykb.learners.common.options import WeighingOptions, option
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.common.trends import Trends
from fuzzykb.learners.cosine.farthest import farthest_pair
from fuzzykb.learners.cosine.similarity import ScaledPatients, Score, unit_length
from fuzzykb.model import Input, Is, Let, Reasoning, RuleBase, Term
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.names import name_key, show
from fuzzykb.model.positive import positive_class
from fuzzykb.program.shapes import membership
from fuzzykb.tables.rounding import round_step, round_to

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "Cosine", False, False

_FEWEST_EXTREMES = 10
_ABOUT_SCORE = "Likeness to the most extreme training patients. A factor is not a measure of risk."
_CUTS = np.arange(0, 0.91, 0.05).round(2)


@dataclass(frozen=True)
class Options(WeighingOptions):
    max_rules: int | None = option(None, "The most rules to write: one for each class.")
    classifier: int | None = option(
        None, "Score against the first or the second class alone, not both.", most=2
    )
    true_cosine: bool = option(False, "Divide the dot product by the lengths of its vectors.", bool)
    extremes: int | None = option(None, "Patients in a reference: a tenth of the class, and 10 or more.")
    cut: float | None = option(None, "The degree that a class needs: found from the data.", float, 0, 1)


def references(points: Floats, members: NDArray[np.bool_], extremes: int | None) -> tuple[Floats, Floats]:
    """For the others, then for a class: the mean of those farthest from the far end of the farthest pair."""
    others, own = points[~members], points[members]
    if extremes is None:
        others, own = _outer_half(others, own), _outer_half(own, others)
    ends = farthest_pair(others, own)

    def mean_of_extremes(group: Floats, far_end: Floats) -> Floats:
        count = extremes or max(_FEWEST_EXTREMES, len(group) // 5)
        chosen = group[np.argsort(-np.square(group - far_end).sum(axis=1), kind="stable")[:count]]
        # A tiny class is made up with the average patient, so that it gives away nobody's record.
        lacking = max(0, min(count, _FEWEST_EXTREMES) - len(chosen))
        return np.asarray((chosen.sum(axis=0) + lacking * points.mean(axis=0)) / (len(chosen) + lacking))

    return mean_of_extremes(others, own[ends[1]]), mean_of_extremes(own, others[ends[0]])


def _outer_half(group: Floats, rivals: Floats) -> Floats:
    """Those who lean away from the rivals. The rest could be extreme the wrong way round."""
    leanings = group @ (group.mean(axis=0) - rivals.mean(axis=0))
    return np.asarray(group[leanings >= np.median(leanings)])


def histogram_shares(scores: Floats, members: NDArray[np.bool_], weights: Floats) -> tuple[Floats, Floats]:
    """The round centres of a histogram's bins, and the class's share of each bin."""
    bins = int(np.clip(round(len(scores) ** (1 / 3) * 0.8), 2, 9))
    # The class and the others have an equal say in where the bins lie, or a rare class would have none.
    says = np.where(members, 1 / members.sum(), 1 / (~members).sum())
    marks = np.quantile(scores, (np.arange(bins) + 0.5) / bins, weights=says, method="inverted_cdf")
    if marks[0] == marks[-1]:
        marks = np.array([scores.min(), scores.max()])
    step = round_step(float(marks[-1] - marks[0]) / 25)
    centres = np.unique([round_to(mark, step) for mark in marks.tolist()])
    if len(centres) < 2:
        centres = np.r_[centres, centres + step]
    # A patient between two centres counts toward both, and each bin starts with one average patient.
    counts = np.array([np.interp(scores, centres, peak) for peak in np.eye(len(centres))]) * weights
    return centres, ((counts @ members + weights @ members / weights.sum()) / (counts.sum(axis=1) + 1)).round(
        2
    )


def best_cut(degrees: Floats, y: Integers, weights: Floats, default: int) -> float:
    """The lowest lambda that gets the most patients right, when those below it get the default class."""
    winners, strongest = degrees.argmax(axis=0), degrees.max(axis=0)
    right = [weights @ (np.where(strongest >= cut, winners, default) == y) for cut in _CUTS]
    return float(_CUTS[np.argmax(np.round(right, 6))])


def fit(task: Task, options: Options) -> RuleBase:
    from scipy.optimize import isotonic_regression  # slow to import, and every command loads this module

    _check(task, options)
    y, values, output = task.data.y, task.data.values, task.output(Reasoning.SINGLE_WINNER)
    sizes = np.bincount(y, task.weights, task.classes)
    weights = task.weights / sizes[y] if options.balanced else task.weights
    weights, default = weights / weights.mean(), int(sizes.argmax())
    space = ScaledPatients.of(task.data.inputs, values)
    points = space.points(np.where(np.isnan(values), np.nanmedian(values, axis=1, keepdims=True), values))
    drawn = space.points(_gaps_drawn(values, task.rng))
    words = [show(category.label) for category in output.categories]
    lets, rules, degrees = [], [], np.zeros((task.classes, len(y)))
    # Two classes share a score that rises toward the positive one. With more, each has its own.
    shared = task.classes == 2
    shown = _directions(task, space, points)
    for label in [positive_class(output, sizes.tolist())] if shared else np.flatnonzero(sizes).tolist():
        reference = _reference_class(task, options.classifier) if options.classifier else label
        score = _score(space, points, y, reference, options, shown[label])
        scores = score.values(drawn)
        centres, shares = histogram_shares(scores, y == label, weights)
        if shared and not options.classifier:  # or the sickest patients could look the least ill
            shares = isotonic_regression(shares).x.round(2)
        sets = {label: shares, 1 - label: (1 - shares).round(2)} if shared else {label: shares}
        terms = {at: _term(f"like_{words[at]}", centres, heights) for at, heights in sets.items()}
        name = _free_name("score" if shared else f"score_{words[label]}", task)
        lets.append(Let(name, terms=tuple(terms.values()), formula=score.formula(), comment=_ABOUT_SCORE))
        for at, term in terms.items():
            rules.append(ClassRule(Is(name, term.name), at, name=term.name))
            degrees[at] = membership(term, scores)
        task.progress((label + 1) / task.classes)
    cut = best_cut(degrees, y, weights, default) if options.cut is None else options.cut
    return replace(
        assemble(task.data.inputs, output, [*rules, ClassRule(None, default, cut)]), lets=tuple(lets)
    )


def _check(task: Task, options: Options) -> None:
    task.require_rule_for_each_class(options.max_rules or task.classes)
    if options.classifier and task.classes > 2:
        name = task.data.target.name
        raise FuzzyKBError(f'--classifier is for two classes, and "{name}" has {task.classes}.')
    if options.extremes and options.extremes < _FEWEST_EXTREMES:
        task.notes.append(f"With extremes {options.extremes}, the formula may give away a patient's record.")


def _reference_class(task: Task, classifier: int) -> int:
    learned = [category.label for category in task.data.target.categories]
    return learned.index([label for label in task.declared if label in learned][classifier - 1])


def _directions(task: Task, space: ScaledPatients, points: Floats) -> Floats:
    """By (class, axis): 1 or -1 where the class is clearly commoner at one end, and else 0."""
    owners = [at for at, _ in space.axes]
    values = np.where(np.isnan(task.data.values[owners]), np.nan, points.T)
    return Trends.of((Input(""),) * len(owners), values, task.data.y, task.classes).directions.astype(float)


def _score(
    space: ScaledPatients, points: Floats, y: Integers, label: int, options: Options, shown: Floats
) -> Score:
    members = y == label
    pair = np.array(references(points, members, options.extremes))
    if options.true_cosine:
        pair, points = unit_length(pair), unit_length(points)
    direction = pair[1] if options.classifier else _best_mix(points @ pair.T, members) @ pair
    if not options.classifier and (direction * shown > 0).any():
        direction = direction * (direction * shown >= 0)
    return space.score(direction, points, options.true_cosine)


def _best_mix(scores: Floats, members: NDArray[np.bool_]) -> Floats:
    """The weights of two scores whose sum parts the class best from the others: Fisher's discriminant."""
    apart = scores[members].mean(axis=0) - scores[~members].mean(axis=0)
    mix = np.linalg.lstsq(np.cov(scores.T), apart, rcond=1e-9)[0]
    return np.asarray(mix / (np.abs(mix).max() or 1))


def _gaps_drawn(values: Floats, rng: np.random.Generator) -> Floats:
    """Each gap takes a random known value. One fixed value would be a spike for the histograms to learn."""
    drawn = values.copy()
    for column, gaps in zip(drawn, np.isnan(values), strict=True):
        column[gaps] = rng.choice(column[~gaps], int(gaps.sum()))
    return drawn


def _term(name: str, centres: Floats, heights: Floats) -> Term:
    return Term(name, "points", tuple(np.c_[centres, heights].ravel().tolist()))


def _free_name(name: str, task: Task) -> str:
    taken = {name_key(variable.name) for variable in (*task.data.inputs, task.data.target)}
    while name_key(name) in taken:
        name += "_"
    return name
