"""A few fuzzy rules that add points, with calibrated probabilities. docs/methods/scorecard.md has the method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzykb.errors import FuzzyKBError
from fuzzykb.learners.common.additive import Additive
from fuzzykb.learners.common.candidates import Degrees, with_average_in_gaps
from fuzzykb.learners.common.directions import stated_directions, with_directions
from fuzzykb.learners.common.options import SharedOptions, option
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.common.trends import CLEAR, Trends
from fuzzykb.learners.finishing.overlooked import training_outcome
from fuzzykb.learners.scorecard.cards import DOUBLING, class_rules, number_rules, points_per_unit, round_card
from fuzzykb.learners.scorecard.constraints import ShapeConstraints
from fuzzykb.learners.scorecard.ramps import Part, Premise, Ramps
from fuzzykb.learners.scorecard.ratios import as_formulas, with_ratios
from fuzzykb.learners.scorecard.ridge_teacher import fit_teacher
from fuzzykb.learners.scorecard.stepwise import Stepwise
from fuzzykb.learners.scorecard.thresholds import with_threshold
from fuzzykb.model import Is, Output, Reasoning, RuleBase
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.positive import positive_class

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "Scorecard", True, True
LEARNS_AROUND = Reasoning.POINTS

_MOST_ROWS, _MOST_INPUTS = 10_000, 150
# On a small table, labels blended with the teacher's view are far less noisy than labels alone. This is the
# teacher's share of the blend, which halves at this many rows.
_TRUST, _ROWS_AT_HALF_TRUST = 0.75, 2000


@dataclass(frozen=True)
class Options(SharedOptions):
    max_rules: int | None = option(None, "The most rules to write. Each method has its own default.", least=2)
    max_conditions: int = option(2, "The most conditions in a rule.")
    sensitivity: float | None = option(
        None, "Set the threshold to find this share of positives.", float, 0.01, 1
    )
    rises_with: Sequence[str] = option((), "The risk may only rise with this input.", tuple)
    falls_with: Sequence[str] = option((), "The risk may only fall with this input.", tuple)


def fit(task: Task, options: Options) -> RuleBase:
    output = with_directions(task.output(Reasoning.POINTS), task, options.rises_with, options.falls_with)
    if not task.classes:
        return _for_number(task, options, output)
    task, ratios = with_ratios(task, output)
    return as_formulas(_for_classes(task, options, output), ratios)


def _for_number(task: Task, options: Options, output: Output) -> RuleBase:
    y = task.data.y
    mean = float(np.average(y, weights=task.weights))
    spread = math.sqrt(np.average((y - mean) ** 2, weights=task.weights))
    per_unit = points_per_unit(spread)
    if task.expert and per_unit > 10:
        raise FuzzyKBError(f"{output.name} varies too little for whole points. Give it a smaller unit.")
    per_unit = 1.0 if task.expert else per_unit
    plain = Additive(((y - mean) / spread)[None], task.weights, True, 1.0, _locked_points(task) / spread)
    search = _learn(task, options, output, plain, np.zeros(1, np.intp))
    card, _ = round_card(search, spread * per_unit, mean * per_unit)
    return number_rules(card, search.ramps, output, per_unit)


def _for_classes(task: Task, options: Options, output: Output) -> RuleBase:
    y = task.data.y
    positive = positive_class(output, np.bincount(y, task.weights, task.classes).tolist())
    labels = np.array([positive] if task.classes == 2 else range(task.classes))
    if task.expert and not output.doubling:
        raise FuzzyKBError(
            f'scorecard needs a scale for its points. Give {output.name} "doubling odds every 10".'
        )
    output = replace(output, doubling=output.doubling or DOUBLING)
    unit, locked = (output.doubling or DOUBLING) / math.log(2), _locked_points(task)
    given = locked[labels] - (locked[1 - positive] if task.classes == 2 else 0)
    plain = Additive(1.0 * (y == labels[:, None]), task.weights, False, 1.0, given / unit)
    search = _learn(task, options, output, plain, labels)
    card, chances = round_card(search, unit, 0.0)
    if task.classes == 2:
        chances = np.where(np.arange(2)[:, None] == positive, chances, 1 - chances)
    if options.sensitivity is not None:  # it must hold for the file as written, with its round terms
        written = class_rules(card, search.ramps, replace(output, threshold=None), positive)
        chances = chances if task.expert else training_outcome(written, task).scores
    output = with_threshold(output, task, chances, positive, options.sensitivity, options.cost_ratio)
    return class_rules(card, search.ramps, output, positive)


def _locked_points(task: Task) -> Floats:
    """By (class, patient)."""
    if task.expert:
        return np.asarray(task.expert.locked_amounts().sum(axis=0))
    return np.zeros((max(1, task.classes), len(task.weights)))


def _locked_premises(task: Task, ramps: Ramps) -> frozenset[Premise]:
    if task.expert is None:
        return frozenset()
    taken = {(c.variable, c.word) for c in task.expert.locked_conditions if isinstance(c, Is)}
    pairs = {v.name for v in ramps.inputs if len(v.categories) == 2} & {name for name, _ in taken}
    tests = [(at, ramp.declared) for at, ramp in enumerate(ramps.tests) if ramp.declared]
    return frozenset((Part(at),) for at, t in tests if (t.variable, t.word) in taken or t.variable in pairs)


def _default_rules(task: Task) -> int:
    if task.classes > 2:
        return max(24, 2 * task.classes)
    return 12 if len(task.weights) < 1000 else 20


def _learn(task: Task, options: Options, output: Output, plain: Additive, labels: Integers) -> Stepwise:
    """Choose the entries on the known cells of a sample, then fit them on all rows as the file will run.

    `plain` aims at the labels themselves, and `labels` are the classes that its totals stand for.
    """
    rows, weights = task.sample(_MOST_ROWS)
    kept = task.screen_features(rows, _MOST_INPUTS)
    ramps = Ramps(tuple(task.data.inputs[at] for at in kept), task.data.values[np.ix_(kept, rows)])
    directions = stated_directions(output, task)[kept]
    sampled = Additive(
        plain.targets[:, rows], weights / weights.mean(), plain.is_number, 1.0, plain.given[:, rows]
    )
    constraints = ShapeConstraints(
        ramps,
        task.members(rows)[labels if task.classes != 2 else [labels[0], 1 - labels[0]]],
        _binding_trends(task, ramps, task.data.values[kept], labels, directions),
        max(1, task.rules_left(options.max_rules or _default_rules(task), 2) - 1 - plain.is_number),
        options.max_conditions,
        directions,
        _locked_premises(task, ramps),
    )
    search = _search(constraints, sampled, task)
    # The blend also tempers the points of rules that were picked for looking good on these very labels.
    targets = search.model.targets if len(rows) == len(task.weights) else plain.targets
    scaled = task.weights / task.weights.mean() * search.model.weights.mean()
    search.settle(
        Additive(targets, scaled, plain.is_number, search.model.ridge, plain.given), task.filled[kept]
    )
    return search


def _binding_trends(
    task: Task, ramps: Ramps, values: Floats, labels: Integers, directions: Integers
) -> Trends:
    """Those that the totals must keep to. A stated direction overrules the data's."""
    trends = Trends.of(ramps.inputs, values, task.data.y, task.classes)
    binds = np.broadcast_to(directions == 0, trends.humps.shape)
    if task.classes > 2:
        # A total is then not its class's risk. One that lies between two others rises on past its own peak.
        binds, trends = (
            binds & ~trends.humps,
            Trends.of(ramps.inputs, values, task.data.y, task.classes, 2 * CLEAR),
        )
    return replace(trends, signs=(trends.signs * binds[..., None, None])[labels])


def _search(constraints: ShapeConstraints, plain: Additive, task: Task) -> Stepwise:
    """Learn from the teacher, sharpen the ramps on the labels alone, and learn again if that moved any."""
    ramps, count = constraints.ramps, len(plain.weights)
    table = ramps.degrees(list(range(len(ramps.tests))), ramps.values)
    search = Stepwise(constraints, table, plain)
    basis = ramps.smooth_basis(with_average_in_gaps(table))
    trust = _TRUST / (1 + (count / _ROWS_AT_HALF_TRUST) ** 4)
    # Prices fall with the labels' share of the blend, and grow slowly with the table.
    strictness = (1 - trust) * max(1.0, math.log(count / 1000, 4))
    teacher = fit_teacher(plain, *basis)
    search.aim_at(teacher.blended(plain, trust), strictness)
    search.search(task.progress)
    if sharper := search.sharpen(teacher.blended(plain, 0.0)):
        sharp: Degrees = with_average_in_gaps(ramps.premise_degrees(sharper, ramps.values))
        search.aim_at(fit_teacher(plain, *basis, sharp).blended(plain, trust), strictness)
        search.search(lambda share: None)
    return search
