"""Whether hazards are proportional, by Grambsch and Therneau's test on Schoenfeld's residuals."""

import math

import numpy as np

from fuzzykb.learners.common.design import Design
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.survival.cox import fit_cox
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import listed
from fuzzykb.tables.survival.reading import FollowUp

# The chance that a table gets the note for no reason, however many columns it has.
_FALSE_ALARMS = 0.01
# On a large table anything is significant. A log hazard ratio, for one standard deviation, must also drift this far.
_LEAST_DRIFT = 0.3
_MOST_ROWS, _MOST_COLUMNS, _FEWEST_EVENTS = 10_000, 40, 30


def drifts(sets: RiskSets, rows: Floats, ridge: float = 1e-9) -> tuple[Floats, Floats, Floats]:
    """For each row: its coefficient, how far that moves from the first event to the last, and the chi-squared."""
    fit, events = fit_cox(sets, rows, ridge), np.flatnonzero(sets.happened)
    weights, steps = sets.weights[events], sets.places[events] - 1
    ranks = ((sets.events.cumsum() - sets.events / 2) / weights.sum())[steps]
    ranks -= np.average(ranks, weights=weights)
    covariance, spread = np.linalg.pinv(fit.information), np.average(ranks**2, weights=weights) + 1e-12
    moved = covariance @ ((rows[:, events] - fit.means[:, steps]) @ (weights * ranks)) / spread
    return fit.coefficients, moved, moved**2 * spread / covariance.diagonal()


def proportionality_notes(task: Task, follow_up: FollowUp, points: dict[str, Floats]) -> list[str]:
    """`points` has what each input adds. The others are tested too: an effect that reverses may average nothing."""
    rows, weights = task.sample(_MOST_ROWS, quietly=True)
    if follow_up.happened[rows].sum() < _FEWEST_EVENTS:
        return []
    names, columns = list(points), [own[rows] for own in points.values()]
    others = [at for at, variable in enumerate(task.data.inputs) if variable.name not in points][
        :_MOST_COLUMNS
    ]
    if others:
        values = task.data.values[others][:, rows]
        design = Design(tuple(task.data.inputs[at] for at in others), values)
        names += [task.data.inputs[others[owner]].name for owner in design.owners[:_MOST_COLUMNS]]
        columns += list(design.matrix(values).T[:_MOST_COLUMNS].clip(-3, 3))
    if not columns:
        return []
    table = np.array(columns)
    table /= table.std(axis=1, keepdims=True) + 1e-12
    # The weights of a sample must not pass for more events than it holds.
    weights = weights / weights[follow_up.happened[rows]].mean()
    _, moved, scores = drifts(RiskSets(follow_up.times[rows], follow_up.happened[rows], weights), table, 1.0)
    found: dict[str, str] = {}
    for at in np.argsort(-scores, kind="stable"):
        if (
            math.erfc(math.sqrt(scores[at] / 2)) * len(names) < _FALSE_ALARMS
            and abs(moved[at]) > _LEAST_DRIFT
        ):
            change = "changes" if at >= len(points) else "fades" if moved[at] < 0 else "grows"
            found.setdefault(names[at], f"of {names[at]} {change}")
    if not found:
        return []
    return [
        f"The hazards are clearly not proportional: the effect {listed(list(found.values()), most=5)} with time. "
        "The points are averages over the follow-up, so check the calibration at each horizon."
    ]
