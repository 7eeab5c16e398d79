"""A few fuzzy rules that add points, with calibrated probabilities. docs/methods/scorecard.md has the method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzykb.errors import FuzzyKBError
from fuzzykb.learners.additive import Additive, Fit
from fuzzykb.learners.candidates import Candidates
from fuzzykb.learners.cards import DOUBLING, class_rules, number_rules, points_per_unit, round_card
from fuzzykb.learners.options import option
from fuzzykb.learners.ramps import Part, Ramps
from fuzzykb.learners.reference import fit_reference
from fuzzykb.learners.stepwise import Stepwise, fit_entries
from fuzzykb.learners.stories import Entry, Premise, Story
from fuzzykb.learners.task import Task
from fuzzykb.learners.thresholds import choose_threshold
from fuzzykb.model import Is, Label, Output, Reasoning, RuleBase
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.names import show
from fuzzykb.model.positive import positive_class
from fuzzykb.tables.columns import require_position

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "Scorecard", True, True
LEARNS_AROUND = Reasoning.POINTS

_MOST_ROWS, _MOST_INPUTS = 10_000, 150
# A few chosen inputs carry larger effects than all of them together do, so they take less of a penalty.
_RIDGE_SHARE = 0.2


@dataclass(frozen=True)
class Options:
    max_rules: int | None = option(None, "The most rules to write. Each method has its own default.", least=2)
    max_conditions: int = option(2, "The most conditions in a rule.")
    positive: Label | None = option(None, "The class that counts as positive.", str)
    sensitivity: float | None = option(
        None, "Set the threshold to find this share of positives.", float, 0.01, 1
    )
    cost_ratio: float | None = option(
        None, "Set the threshold for a missed positive costing this many false alarms.", float, 1e-6, 1e6
    )
    rises_with: Sequence[str] = option((), "The risk may only rise with this input.", tuple)
    falls_with: Sequence[str] = option((), "The risk may only fall with this input.", tuple)


def fit(task: Task, options: Options) -> RuleBase:
    output, y, weights = task.output(Reasoning.POINTS), task.data.y, task.weights / task.weights.mean()
    if not task.classes:
        if (options.positive, options.sensitivity, options.cost_ratio) != (None, None, None):
            raise FuzzyKBError(f'"{output.name}" is a number, so it has no positive class and no threshold.')
        mean = float(np.average(y, weights=weights))
        spread = math.sqrt(np.average((y - mean) ** 2, weights=weights))
        ramps, entries, model, found = _learn(
            task, options, ((y - mean) / spread)[None], _locked_points(task)[:1] / spread
        )
        per_unit = points_per_unit(spread)
        if task.expert and per_unit > 10:
            raise FuzzyKBError(f"{output.name} varies too little for whole points. Give it a smaller unit.")
        per_unit = 1.0 if task.expert else per_unit
        return number_rules(
            round_card(model, found, entries, spread * per_unit, mean * per_unit)[0], ramps, output, per_unit
        )

    positive = positive_class(output, np.bincount(y, weights, task.classes).tolist(), options.positive)
    labels = np.array([positive] if task.classes == 2 else range(task.classes))
    if task.expert and not output.doubling:
        raise FuzzyKBError(
            f'scorecard needs a scale for its points. Give {output.name} "doubling odds every 10".'
        )
    output = replace(output, doubling=output.doubling or DOUBLING)
    unit, locked = (output.doubling or DOUBLING) / math.log(2), _locked_points(task)
    given = locked[labels] - (locked[1 - positive] if task.classes == 2 else 0)
    ramps, entries, model, found = _learn(task, options, (y == labels[:, None]).astype(float), given / unit)
    card, chances = round_card(model, found, entries, unit, 0.0)
    if options.sensitivity or options.cost_ratio or (task.classes == 2 and not task.expert):
        output = _with_threshold(output, task, options, chances[labels.tolist().index(positive)], positive)
    return class_rules(card, ramps, output, positive)


def _locked_points(task: Task) -> Floats:
    """By (class, patient)."""
    if task.expert:
        return np.asarray(task.expert.locked_amounts().sum(axis=0))
    return np.zeros((max(1, task.classes), len(task.weights)))


def _locked_premises(task: Task, ramps: Ramps) -> frozenset[Premise]:
    if task.expert is None:
        return frozenset()
    taken = {(c.variable, c.word) for c in task.expert.locked_conditions if isinstance(c, Is)}
    pairs = {v.name for v in ramps.candidates.inputs if len(v.categories) == 2} & {name for name, _ in taken}
    tests = enumerate(ramps.candidates.tests)
    return frozenset((Part(at),) for at, t in tests if (t.variable, t.word) in taken or t.variable in pairs)


def _with_threshold(output: Output, task: Task, options: Options, chances: Floats, positive: int) -> Output:
    event, label = 1.0 * (task.data.y == positive), output.categories[positive].label
    limit = choose_threshold(chances, event, task.weights, options.sensitivity, options.cost_ratio)
    if limit is None:
        return output
    note = f"{output.name} is {show(label)} from a probability of {show(limit)}"
    if not (options.sensitivity or options.cost_ratio):
        note += (
            ", its share of the table: as the likeliest class, it is almost never predicted. "
            "--sensitivity or --cost-ratio sets another threshold"
        )
    task.notes.append(f"{note}.")
    return replace(output, threshold=(label, limit))


def _learn(
    task: Task, options: Options, targets: Floats, given: Floats
) -> tuple[Ramps, list[Entry], Additive, Fit]:
    """Choose the entries on the known cells of a sample, then fit them on all rows as the file will run."""
    is_number, directions = not task.classes, _directions(task, options)
    rows, weights = task.sample(_MOST_ROWS)
    weights, goals = weights / weights.mean(), targets[:, rows]
    kept = task.most_telling(rows, _MOST_INPUTS)
    values = task.data.values[np.ix_(kept, rows)]
    ramps = Ramps(tuple(task.data.inputs[at] for at in kept), values)
    table = ramps.candidates.degrees(values)
    reference = fit_reference(
        Additive(goals, weights, is_number, 1.0, given[:, rows]), table[:-1][ramps.narrowness == 0]
    )
    # On a small table, labels blended with the reference's view are far less noisy than labels alone.
    trust = 0.6 / (1 + (len(rows) / 2000) ** 4)
    ridge = _RIDGE_SHARE * reference.ridge
    blended = Additive(
        goals + trust * (reference.expected - goals),
        weights / reference.noise,
        is_number,
        ridge,
        given[:, rows],
    )
    most = options.max_rules or (12 if len(rows) < 1000 and task.classes <= 2 else 20)
    story = Story(
        ramps,
        max(1, task.rules_left(most, 2) - 1 - is_number),
        options.max_conditions,
        directions[kept],
        _locked_premises(task, ramps),
    )
    search = Stepwise(story, table, blended, (1 - trust) * max(1.0, math.log(len(rows) / 1000, 4)))
    search.search(task.progress)

    used, entries = _only_used(ramps, search.entries)
    # The blend also tempers the points of rules that were picked for looking good on these very labels.
    targets = blended.targets if len(rows) == len(task.weights) else targets
    model = Additive(targets, task.weights / task.weights.mean() / reference.noise, is_number, ridge, given)
    as_run = used.degrees(task.filled[kept])
    return ramps, search.entries, model, fit_entries(model, as_run, entries, search.fit.coefficients)


def _only_used(ramps: Ramps, entries: list[Entry]) -> tuple[Candidates, list[Entry]]:
    tests = np.array([part.test for entry in entries for part in entry.premise], np.intp)
    used, places = ramps.candidates.only(tests)
    moved = dict(zip(tests.tolist(), places.tolist(), strict=True))
    return used, [
        e._replace(premise=tuple(Part(moved[p.test], p.flipped) for p in e.premise)) for e in entries
    ]


def _directions(task: Task, options: Options) -> Integers:
    inputs = task.data.inputs
    directions = np.zeros(len(inputs), int)
    for direction, names in ((1, options.rises_with), (-1, options.falls_with)):
        for name in names:
            at = require_position([*(variable.name for variable in inputs), *task.dropped], name)
            if at >= len(inputs):
                continue
            if task.classes > 2 or len(inputs[at].categories) > 2:
                raise FuzzyKBError(
                    f'risk can only rise or fall with "{name}" if it and the target have an order.'
                )
            if directions[at] == -direction:
                raise FuzzyKBError(f'risk can\'t both rise and fall with "{name}".')
            directions[at] = direction
    return directions
