"""A few fuzzy rules that add points, with calibrated probabilities. docs/methods/scorecard.md has the method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzykb.errors import LearningError
from fuzzykb.learners.common.additive import Additive
from fuzzykb.learners.common.candidates import Degrees
from fuzzykb.learners.common.directions import with_directions
from fuzzykb.learners.common.options import SharedOptions, option
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.finishing.overlooked import training_outcome
from fuzzykb.learners.scorecard.cards import DOUBLING, class_rules, number_rules, points_per_unit, round_card
from fuzzykb.learners.scorecard.ratios import as_formulas, with_ratios
from fuzzykb.learners.scorecard.selection import Rows, locked_points, select
from fuzzykb.learners.scorecard.stepwise import Stepwise
from fuzzykb.learners.scorecard.thresholds import with_threshold
from fuzzykb.model import Output, Reasoning, RuleBase
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.positive import positive_class

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "Scorecard", True, True
LEARNS_AROUND = Reasoning.POINTS


@dataclass(frozen=True)
class Options(SharedOptions):
    max_rules: int | None = option(None, "The most rules to write. Each method has its own default.", least=2)
    max_conditions: int = option(2, "The most conditions in a rule.")
    sensitivity: float | None = option(
        None, "Set the threshold to find this share of positives.", float, 0.01, 1
    )
    rises_with: Sequence[str] = option((), "The risk may only rise with this input.", tuple)
    falls_with: Sequence[str] = option((), "The risk may only fall with this input.", tuple)
    force: Sequence[str] = option((), "Keep this input in the rules, and fit its points.", tuple)


def fit(task: Task, options: Options) -> RuleBase:
    output = with_directions(task.output(Reasoning.POINTS), task, options.rises_with, options.falls_with)
    if not task.classes:
        return _for_number(task, options, output)
    task, ratios = with_ratios(task, output, task)
    return as_formulas(_for_classes(task, options, output), ratios)


def _for_number(task: Task, options: Options, output: Output) -> RuleBase:
    y = task.data.y
    mean = float(np.average(y, weights=task.weights))
    spread = math.sqrt(np.average((y - mean) ** 2, weights=task.weights))
    per_unit = points_per_unit(spread)
    if task.expert and per_unit > 10:
        raise LearningError(f"{output.name} varies too little for whole points. Give it a smaller unit.")
    per_unit = 1.0 if task.expert else per_unit
    plain = Additive(((y - mean) / spread)[None], task.weights, True, 1.0, locked_points(task) / spread)
    search = _select(task, options, output, plain, np.zeros(1, np.intp))
    card, _ = round_card(search, spread * per_unit, mean * per_unit)
    return number_rules(card, search.ramps, output, per_unit)


def _for_classes(task: Task, options: Options, output: Output) -> RuleBase:
    y = task.data.y
    positive = positive_class(output, np.bincount(y, task.weights, task.classes).tolist())
    labels = np.array([positive] if task.classes == 2 else range(task.classes))
    if task.expert and not output.doubling:
        raise LearningError(
            f'scorecard needs a scale for its points. Give {output.name} "doubling odds every 10".'
        )
    output = replace(output, doubling=output.doubling or DOUBLING)
    unit, locked = (output.doubling or DOUBLING) / math.log(2), locked_points(task)
    given = locked[labels] - (locked[1 - positive] if task.classes == 2 else 0)
    plain = Additive(1.0 * (y == labels[:, None]), task.weights, False, 1.0, given / unit)
    search = _select(task, options, output, plain, labels)
    card, chances = round_card(search, unit, 0.0)
    if task.classes == 2:
        chances = np.where(np.arange(2)[:, None] == positive, chances, 1 - chances)
    if options.sensitivity is not None:  # it must hold for the file as written, with its round terms
        written = class_rules(card, search.ramps, replace(output, threshold=None), positive)
        chances = chances if task.expert else training_outcome(written, task).scores
    output = with_threshold(output, task, chances, positive, options.sensitivity, options.cost_ratio)
    return class_rules(card, search.ramps, output, positive)


def _select(task: Task, options: Options, output: Output, plain: Additive, labels: Integers) -> Stepwise:
    most_rules = task.rules_left(options.max_rules or _default_rules(task), 2)
    most_premises = max(1, most_rules - 1 - plain.is_number)
    return select(
        task, output, _Labels(task, plain, labels), most_premises, options.max_conditions, options.force
    )


def _default_rules(task: Task) -> int:
    if task.classes > 2:
        return max(24, 2 * task.classes)
    return 12 if len(task.weights) < 1000 else 20


@dataclass(frozen=True)
class _Labels:
    """The goal of classes or a number. `plain` aims at the labels of every row."""

    contrast: Task
    plain: Additive
    labels: Integers

    def likelihood(self, rows: Rows, weights: Floats) -> Additive:
        plain = self.plain
        return Additive(plain.targets[:, rows], weights, plain.is_number, 1.0, plain.given[:, rows])

    def members(self, rows: Rows) -> tuple[Degrees, Degrees]:
        task, first = self.contrast, self.labels[0]
        members = task.members(rows)[self.labels if task.classes != 2 else [first, 1 - first]]
        return members, members
