"""Holding refitted numbers to a file's `rises with` and `falls with`, on patients swept along each such input."""

from dataclasses import dataclass, replace

import numpy as np

from fuzzykb.learners.common.base_rules import BaseRules
from fuzzykb.model import Input, Number, RuleBase
from fuzzykb.model.cells import Column, Floats
from fuzzykb.model.expressions import variables_in, walk

_PATIENTS, _QUANTILES = 40, 21
# Less than this is rounding.
NOISE = 1e-9


@dataclass(frozen=True)
class Sweep:
    """`expert` reads made-up patients. Risk may not fall from those at `before` to those at `after`."""

    expert: BaseRules
    before: np.typing.NDArray[np.intp]
    after: np.typing.NDArray[np.intp]

    @classmethod
    def of(cls, expert: BaseRules) -> "Sweep | None":
        model, output = expert.model, expert.output
        rows = np.linspace(0, expert.count - 1, min(_PATIENTS, expert.count)).astype(np.intp)
        known = np.array([column.values for column in expert.columns]).reshape(-1, expert.count)
        middles = [np.sort(row)[max(0, np.isfinite(row).sum() - 1) // 2] for row in known]
        patients = np.nan_to_num(np.where(np.isnan(known[:, rows]), np.c_[middles], known[:, rows]))
        blocks, starts, count = [], [], 0
        for at, variable in enumerate(model.inputs):
            if variable.name in (*output.rises_with, *output.falls_with):
                marks = _marks(model, variable, known[at])[:: 1 if variable.name in output.rises_with else -1]
                blocks.append(patients.repeat(len(marks), axis=1))
                blocks[-1][at] = np.tile(marks, len(rows))
                starts.append(count + np.arange(blocks[-1].shape[1]).reshape(len(rows), -1)[:, :-1].ravel())
                count += blocks[-1].shape[1]
        if not blocks:
            return None
        before = np.concatenate(starts)
        return cls(
            replace(expert, columns=list(map(Column, np.hstack(blocks))), count=count), before, before + 1
        )

    def steps(self, rows: Floats) -> Floats:
        """By (step, row): how each row of values changes where the risk must not fall."""
        return np.nan_to_num(rows[:, self.after] - rows[:, self.before]).T

    def signs(self, labels: list[int]) -> Floats:
        """For a score of each of these classes, 1 if it adds to the risk and -1 if it takes from it."""
        output = self.expert.output
        positive = output.position(output.positive) if output.categories else 0
        return np.where(np.array(labels) == positive, 1.0, -1.0)


def _marks(model: RuleBase, variable: Input, column: Floats) -> Floats:
    """Values on and between the patients' quantiles and every number that the rules on an input mention."""
    if variable.categories:
        return np.arange(float(len(variable.categories)))
    conditions = [rule.condition for rule in model.rules if variable.name in variables_in(rule.condition)]
    marks = [node.value for condition in conditions for node in walk(condition) if isinstance(node, Number)]
    marks += [mark for term in variable.terms for mark in term.parameters]
    if not np.isnan(column).all():
        marks += np.nanquantile(column, np.linspace(0, 1, _QUANTILES)).tolist()
    stops = np.unique(marks or [0.0])
    return np.unique(
        np.r_[stops[0] - 1, stops, stops[1:] / 2 + stops[:-1] / 2, stops[-1] + 1].clip(*variable.bounds)
    )


def nearest_allowed(best: Floats, information: Floats, steps: Floats, slack: Floats) -> Floats:
    """The numbers nearest to `best`, as the fit's information measures it, with steps @ numbers + slack >= 0.

    This is Lawson and Hanson's least distance programming. `slack` is never negative, so zeros are always allowed.
    """
    from scipy.optimize import nnls  # slow to import

    if (steps @ best + slack >= -NOISE).all():
        return best
    root = np.linalg.cholesky(np.linalg.inv(information))
    limits = np.unique(np.c_[steps, slack][steps.any(axis=1)], axis=0)
    system = np.c_[limits[:, :-1] @ root, -limits @ np.r_[best, 1]]
    system = (system / np.linalg.norm(system, axis=1, keepdims=True)).T
    goal = np.eye(len(system))[-1]
    residual = system @ nnls(system, goal, maxiter=50 * system.shape[1])[0] - goal
    found = best - root @ residual[:-1] / residual[-1]
    return np.asarray(found * (abs(found) > 1e-6 * abs(best).max()))
