"""The scorecard's search, under proportional hazards."""

import math
from dataclasses import replace

import numpy as np

from fuzzykb.learners.common.additive import Additive
from fuzzykb.learners.common.candidates import Degrees
from fuzzykb.learners.common.directions import with_directions
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.scorecard.cards import number_rules, round_card
from fuzzykb.learners.scorecard.method import Options
from fuzzykb.learners.scorecard.ratios import as_formulas, with_ratios
from fuzzykb.learners.scorecard.selection import Rows, locked_points, select
from fuzzykb.learners.survival.cox import PartialLikelihood
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model import Category, Output, RuleBase, Variable
from fuzzykb.model.cells import Bools, Floats, Integers
from fuzzykb.model.familiarity import HIGH, LOW
from fuzzykb.tables.survival.reading import FollowUp

# With the formula that gives the risk, which stands in the place of a baseline.
_DEFAULT_RULES = 10
# With this many controls for each event, a comparison of shares is nearly the log-rank test.
_CONTROLS = 10
_MOST_CONTRASTED = 30_000


def choose_rules(
    task: Task, follow_up: FollowUp, options: Options, score: Output, doubling: float
) -> RuleBase:
    """Rules that add points to `score`, of which every `doubling` double the hazard."""
    # A direction needs no positive class here, so it is stated on a numeric target.
    numeric = replace(task, data=replace(task.data, target=Variable(score.name)))
    score = with_directions(score, numeric, options.rises_with, options.falls_with)
    unit = doubling / math.log(2)
    given = locked_points(numeric) / unit
    task = with_sides(task, follow_up.happened)
    sets = RiskSets(follow_up.times, follow_up.happened)
    contrasted = _events_and_controls(sets)
    sides = Output(
        score.name, categories=task.data.target.categories, reasoning=score.reasoning, positive=HIGH
    )
    sides = replace(sides, rises_with=score.rises_with, falls_with=score.falls_with)
    task, ratios = with_ratios(task, sides, _contrast(task, *contrasted))
    goal = _Hazards(task, follow_up, sets.expected_events(), given, _contrast(task, *contrasted))
    most_premises = task.rules_left(options.max_rules or _DEFAULT_RULES, 2) - 1
    search = select(task, score, goal, most_premises, options.max_conditions, options.force)
    card, _ = round_card(search, unit, 0.0)
    del card[()]  # the baseline risk takes its place
    return as_formulas(number_rules(card, search.ramps, score, 1.0), ratios)


def with_sides(task: Task, is_high: Bools) -> Task:
    """The task with the classes `low` and `high` as its target."""
    target = Variable(task.data.target.name, categories=(Category(LOW), Category(HIGH)))
    return replace(task, data=replace(task.data, target=target, y=is_high.astype(np.intp)))


class _Hazards:
    """The goal of a time to an event. `exposure` is the events that each row's time at risk would bring by chance."""

    def __init__(
        self, task: Task, follow_up: FollowUp, exposure: Floats, given: Floats, contrast: Task
    ) -> None:
        self._task, self._follow_up, self._exposure, self._given = task, follow_up, exposure, given
        self.contrast, self.labels = contrast, np.array([1])

    def likelihood(self, rows: Rows, weights: Floats) -> Additive:
        own = self._follow_up.take(rows)
        return PartialLikelihood(RiskSets(own.times, own.happened, weights), self._given[:, rows])

    def members(self, rows: Rows) -> tuple[Degrees, Degrees]:
        """The events; and against them everyone, since a patient with the event was free of it until then."""
        heads = self._task.heads[rows]
        events = heads * self._follow_up.happened[rows]
        exposure = heads * self._exposure[rows]
        controls = _CONTROLS * events.sum() * exposure / exposure.sum()
        return np.array([events, heads], np.float32), np.array([events, controls], np.float32)


def _events_and_controls(sets: RiskSets) -> tuple[Integers, Integers]:
    """Rows and their classes, by incidence density sampling. Who had the event depends on who was followed longest,
    so each event is set against controls that are drawn in proportion to their time at risk.
    """
    events = np.flatnonzero(sets.happened)
    events = events[:: len(events) * (_CONTROLS + 1) // _MOST_CONTRASTED + 1]
    ends, count = sets.expected_events().cumsum(), _CONTROLS * len(events)
    controls = ends.searchsorted((np.arange(count) + 0.5) / count * ends[-1])
    rows = np.r_[events, controls]
    order = np.argsort(rows, kind="stable")
    return rows[order], (order < len(events)).astype(np.intp)


def _contrast(task: Task, rows: Integers, y: Integers) -> Task:
    data = replace(task.data, values=task.data.values[:, rows], y=y, rows=task.data.rows[rows], patients=None)
    return replace(task, data=data, weights=np.ones(len(rows)))
