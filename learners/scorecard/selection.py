"""Choosing a scorecard's entries for any outcome: classes, a number, or a time to an event."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from fuzzykb.learners.common.additive import Additive
from fuzzykb.learners.common.candidates import Degrees, with_average_in_gaps
from fuzzykb.learners.common.directions import stated_directions
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.common.trends import CLEAR, Trends
from fuzzykb.learners.scorecard.constraints import ShapeConstraints
from fuzzykb.learners.scorecard.forcing import forced_inputs, forced_premises
from fuzzykb.learners.scorecard.ramps import Part, Premise, Ramps
from fuzzykb.learners.scorecard.ridge_teacher import altered, fit_teacher
from fuzzykb.learners.scorecard.stepwise import Stepwise
from fuzzykb.model import Is, Output
from fuzzykb.model.cells import Floats, Integers

_MOST_ROWS, _MOST_INPUTS = 10_000, 150
# On a small table, labels blended with the teacher's view are far less noisy than labels alone. This is the
# teacher's share of the blend, which halves at this many rows.
_TRUST, _ROWS_AT_HALF_TRUST = 0.75, 2000

Rows = Integers | slice


class Goal(Protocol):
    """What the totals aim at. `labels` are the classes that they stand for.

    In `contrast`, a class's share of any group of rows is fair to compare with another group's.
    """

    @property
    def labels(self) -> Integers: ...

    @property
    def contrast(self) -> Task: ...

    def likelihood(self, rows: Rows, weights: Floats) -> Additive: ...

    def members(self, rows: Rows) -> tuple[Degrees, Degrees]:
        """By (class, row), as `ShapeConstraints` takes them: for the floors, and for comparing categories."""


def select(
    task: Task, output: Output, goal: Goal, most_premises: int, most_parts: int, force: Sequence[str]
) -> Stepwise:
    """Choose the entries on the known cells of a sample, then fit them on all rows as the file will run."""
    rows, weights = task.sample(_MOST_ROWS)
    contrast, wanted = goal.contrast, forced_inputs(task, force)
    kept = contrast.screen_features(
        rows if contrast is task else contrast.sample(_MOST_ROWS, True)[0], _MOST_INPUTS
    )
    kept = np.union1d(kept, wanted).astype(np.intp)
    patients = None if task.data.patients is None else task.data.patients[rows]
    ramps = Ramps(tuple(task.data.inputs[at] for at in kept), task.data.values[np.ix_(kept, rows)], patients)
    directions, is_forced = stated_directions(output, task)[kept], np.isin(kept, wanted)
    constraints = ShapeConstraints(
        ramps,
        *goal.members(rows),
        _binding_trends(contrast, kept, goal.labels, (directions == 0) & ~is_forced),
        most_premises,
        most_parts,
        directions,
        _locked_premises(task, ramps),
    )
    constraints = replace(constraints, forced=forced_premises(constraints, np.flatnonzero(is_forced)))
    search = _search(constraints, goal.likelihood(rows, weights / weights.mean()), task)
    whole = goal.likelihood(slice(None), task.weights / task.weights.mean() * search.model.weights.mean())
    # The blend also tempers the points of rules that were picked for looking good on these very labels.
    targets = search.model.targets if len(rows) == len(task.weights) else whole.targets
    search.settle(altered(whole, targets=targets, ridge=search.model.ridge), task.filled[kept])
    return search


def locked_points(task: Task) -> Floats:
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


def _binding_trends(
    task: Task, kept: Integers, labels: Integers, is_bound: np.typing.NDArray[np.bool_]
) -> Trends:
    """Those that the totals must keep to. A stated direction overrules the data's, and so does forcing."""
    shown = tuple(task.data.inputs[at] for at in kept), task.data.values[kept], task.data.y, task.classes
    trends = Trends.of(*shown)
    binds = np.broadcast_to(is_bound, trends.humps.shape)
    if task.classes > 2:
        # A total is then not its class's risk. One that lies between two others rises on past its own peak.
        binds, trends = binds & ~trends.humps, Trends.of(*shown, 2 * CLEAR)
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
