"""Cosine-amplitude thresholding. docs/methods/cosine.md lists where it departs from its paper."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fuzzykb.errors import OptionError
from fuzzykb.learners.common.assembly import ClassRule, assemble
from fuzzykb.learners.common.options import WeighingOptions, option
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.common.trends import Trends
from fuzzykb.learners.cosine.farthest import farthest_pair
from fuzzykb.learners.cosine.histograms import as_term, best_cut, histogram_shares, own_histogram
from fuzzykb.learners.cosine.similarity import ScaledPatients, Score, unit_length
from fuzzykb.model import Input, Is, Let, Reasoning, RuleBase
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import name_key, show
from fuzzykb.model.positive import positive_class

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "Cosine", False, False

_FEWEST_EXTREMES = 10
_ABOUT_SCORE = "Likeness to the most extreme training patients. A factor is not a measure of risk."

Histogram = Callable[[Floats, NDArray[np.bool_], Floats], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Options(WeighingOptions):
    max_rules: int | None = option(None, "The most rules to write: one for each class.")
    classifier: int | None = option(
        None, "Score against the first or the second class alone, not both.", most=2
    )
    true_cosine: bool = option(False, "Divide the dot product by the lengths of its vectors.", bool)
    extremes: int | None = option(
        None, "Patients in a reference: a tenth of the class, and 10 or more.", published=_FEWEST_EXTREMES
    )
    cut: float | None = option(None, "The degree that a class needs: found from the data.", float, 0, 1)


def references(points: Floats, members: NDArray[np.bool_], extremes: int | None) -> tuple[Floats, Floats]:
    """For the others, then for a class: the mean of those farthest from the far end of the farthest pair."""
    others, own, scales = points[~members], points[members], np.ones(points.shape[1])
    if extremes is None:
        # An axis counts by how far it parts the classes, or the pair would be extreme in mere noise.
        scales = abs(own.mean(axis=0) - others.mean(axis=0)) / (points.std(axis=0) + 1e-300)
        others, own = _outer_half(others, own), _outer_half(own, others)
    ends = farthest_pair(others * scales, own * scales)

    def mean_of_extremes(group: Floats, far_end: Floats) -> Floats:
        count = extremes or max(_FEWEST_EXTREMES, len(group) // 5)
        chosen = group[np.argsort(-np.square((group - far_end) * scales).sum(axis=1), kind="stable")[:count]]
        # A tiny class is made up with the average patient, so that it gives away nobody's record.
        lacking = max(0, min(count, _FEWEST_EXTREMES) - len(chosen))
        return np.asarray((chosen.sum(axis=0) + lacking * points.mean(axis=0)) / (len(chosen) + lacking))

    return mean_of_extremes(others, own[ends[1]]), mean_of_extremes(own, others[ends[0]])


def _outer_half(group: Floats, rivals: Floats) -> Floats:
    """Those who lean away from the rivals. The rest could be extreme the wrong way round."""
    leanings = group @ (group.mean(axis=0) - rivals.mean(axis=0))
    return np.asarray(group[leanings >= np.median(leanings)])


class _Scores:
    """The training patients as points, and each class's score and fuzzy set."""

    def __init__(self, task: Task, options: Options) -> None:
        self._task, self._options, values = task, options, task.data.values
        is_papers = options.as_published or options.classifier or options.true_cosine
        self._space = ScaledPatients.of(task.data.inputs, values, by_range=not is_papers)
        points = self._space.points(np.where(np.isnan(values), np.nanmedian(values, axis=1)[:, None], values))
        # With more classes, likeness is to how a class differs from the average patient, which measured better.
        origin = points.min(axis=0) if task.classes == 2 else points.mean(axis=0)
        self._points = points if is_papers else points - origin
        self._drawn = self._space.points(_gaps_drawn(values, task.rng))
        self._shown = _directions(task, self._space, points)
        weights = task.balanced_weights() if options.balanced else task.weights
        self.weights = weights / weights.mean()
        # A reference takes one visit of each patient, or it could be one patient's record.
        whose = np.arange(len(weights)) if task.data.patients is None else task.data.patients
        self._firsts = np.sort(np.unique(whose * task.classes + task.data.y, return_index=True)[1])
        self.lets: list[Let] = []
        self.rules: list[ClassRule] = []
        self.degrees = np.zeros((task.classes, len(weights)))

    def add_shared(self, label: int, reference: int | None) -> None:
        """One score for two classes, with a set for each."""
        from scipy.optimize import isotonic_regression  # slow to import, and every command loads this module

        score = self._score(label) if reference is None else self._score(reference, 1)
        centres, shares = self._histogram(histogram_shares, score, label)
        # The set runs one way, or the sickest patients could look the least ill.
        rises = reference is None or self._way(score.values(self._drawn), label) >= 0
        shares = isotonic_regression(shares, increasing=rises).x.round(2)
        self._add("score", score, centres, {label: shares, 1 - label: (1 - shares).round(2)})

    def add_own(self, label: int) -> None:
        """A score and a set for one class. The paper scores it against the other class's reference."""
        as_published = self._options.as_published
        score = self._score(label, 0 if as_published else None)
        centres, heights = self._histogram(own_histogram if as_published else histogram_shares, score, label)
        self._add(f"score_{self._word(label)}", score, centres, {label: heights})

    def _word(self, label: int) -> str:
        return show(self._task.data.target.categories[label].label)

    def _histogram(self, make: Histogram, score: Score, label: int) -> tuple[Floats, Floats]:
        return make(score.values(self._drawn), self._task.data.y == label, self.weights)

    def _score(self, label: int, side: int | None = None) -> Score:
        """Against the reference of one `side`, 0 for the others and 1 for the class, or else the best mix of both."""
        options, points, members = self._options, self._points, self._task.data.y == label
        pair = np.array(references(points[self._firsts], members[self._firsts], options.extremes))
        if options.true_cosine:
            pair, points = unit_length(pair), unit_length(points)
        direction = _best_mix(points @ pair.T, members) @ pair if side is None else pair[side]
        if side is None and (direction * self._shown[label] > 0).any():
            direction = direction * (direction * self._shown[label] > 0)
        if side is not None:  # a lone reference's factors have one sign, whichever way each input points
            direction = direction * (
                self._way(points @ direction, label) * direction * self._shown[label] >= 0
            )
        return self._space.score(direction, points, options.true_cosine, every_input=options.as_published)

    def _way(self, scores: Floats, label: int) -> float:
        """1 if a class has the higher scores, and -1 if the lower."""
        members = self._task.data.y == label
        return float(np.sign(scores[members].mean() - scores[~members].mean()))

    def _add(self, name: str, score: Score, centres: Floats, sets: dict[int, Floats]) -> None:
        name, scores, terms = _free_name(name, self._task), score.values(self._drawn), []
        for label, heights in sets.items():
            terms.append(as_term(f"like_{self._word(label)}", centres + score.drift(self._drawn), heights))
            self.rules.append(ClassRule(Is(name, terms[-1].name), label, name=terms[-1].name))
            self.degrees[label] = np.interp(scores, centres, heights)
        self.lets.append(Let(name, terms=tuple(terms), formula=score.formula(), comment=_ABOUT_SCORE))


def fit(task: Task, options: Options) -> RuleBase:
    _check(task, options)
    if task.classes == 2 and options.as_published and not options.classifier:
        # The paper has two classifiers. This takes the one that does better on the training patients.
        fits = [_fit(task, options, reference) for reference in (0, 1)]
        return max(fits, key=lambda fit: fit[1])[0]
    return _fit(task, options, _reference_class(task, options.classifier) if options.classifier else None)[0]


def _fit(task: Task, options: Options, reference: int | None) -> tuple[RuleBase, float]:
    """With the weight of the patients whom it gets right. `reference` is the class of a lone reference."""
    output, sizes = task.output(Reasoning.SINGLE_WINNER), np.bincount(task.data.y, task.weights, task.classes)
    scores, default = _Scores(task, options), int(sizes.argmax())
    is_shared = task.classes == 2 and not options.as_published
    if is_shared:
        scores.add_shared(positive_class(output, sizes.tolist()), reference)
    elif reference is not None:
        default = reference
        scores.add_own(1 - reference)
    else:
        for label in np.flatnonzero(sizes).tolist():
            scores.add_own(label)
            task.progress((label + 1) / task.classes)
    cut, right = best_cut(scores.degrees, task.data.y, scores.weights, default, options.cut)
    rules = scores.rules
    if is_shared and options.cut is not None and cut < 0.5:
        # The two degrees add up to 1, so the commoner class must give way for the other to win from lambda up.
        certainty = max(round(cut / (1 - cut), 3), 0.001)
        rules = [rule._replace(certainty=certainty) if rule.label == default else rule for rule in rules]
    model = assemble(task.data.inputs, output, [*rules, ClassRule(None, default, cut)])
    return replace(model, lets=tuple(scores.lets)), right


def _check(task: Task, options: Options) -> None:
    task.require_rule_for_each_class(options.max_rules or task.classes)
    if options.classifier and task.classes > 2:
        name = task.data.target.name
        raise OptionError(f'--classifier is for two classes, and "{name}" has {task.classes}.')
    if options.extremes and options.extremes < _FEWEST_EXTREMES:
        task.notes.append(f"With extremes {options.extremes}, the formula may give away a patient's record.")
    elif options.as_published:
        task.notes.append(
            f"Each reference is the mean of {options.extremes} patients. --extremes 1 gives the paper's single "
            "patient, and puts their record in the file."
        )


def _reference_class(task: Task, classifier: int) -> int:
    learned = [category.label for category in task.data.target.categories]
    return learned.index([label for label in task.declared if label in learned][classifier - 1])


def _directions(task: Task, space: ScaledPatients, points: Floats) -> Floats:
    """By (class, axis): 1 or -1 where the class is clearly commoner at one end, and else 0."""
    owners = [at for at, _ in space.axes]
    values = np.where(np.isnan(task.data.values[owners]), np.nan, points.T)
    return Trends.of((Input(""),) * len(owners), values, task.data.y, task.classes).directions.astype(float)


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


def _free_name(name: str, task: Task) -> str:
    taken = {name_key(variable.name) for variable in (*task.data.inputs, task.data.target)}
    while name_key(name) in taken:
        name += "_"
    return name
