"""Cox's partial likelihood, with Breslow's treatment of ties."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.learners.common.additive import Additive
from fuzzykb.learners.common.candidates import Degrees
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model.cells import Floats

# A smaller hazard, beside the greatest, changes no sum.
_LEAST_LOG_RATIO = -60.0
_MOST_STEPS, _CONVERGED = 50, 1e-9


def partial_deviance(sets: RiskSets, totals: Floats, events: Floats) -> tuple[float, Floats]:
    """With the events that these log hazards lead one to expect of each patient, over their own follow-up."""
    totals = np.maximum(totals - totals.max(), _LEAST_LOG_RATIO)
    ratios = np.exp(totals)
    at_risk = sets.sums(ratios)
    deviance = 2 * (sets.events @ np.log(at_risk) - (events * sets.weights) @ totals)
    return float(deviance), ratios * sets.running_sum(sets.events / at_risk)


class PartialLikelihood(Additive):
    """For the scorecard's search. A total is a log hazard, and `targets` are events, perhaps blended with a teacher's.

    The slope is exact. The curvature is that of the equivalent Poisson model, which is slightly greater and far
    quicker, so a fit ends at Cox's coefficients. The constant has no meaning.
    """

    def __init__(self, sets: RiskSets, given: Any = 0.0) -> None:
        super().__init__(sets.happened[None].astype(float), sets.weights, False, 1.0, given)
        self._sets, self._by_chance = sets, sets.expected_events()

    def association(self, rows: Degrees) -> Degrees:
        return np.asarray(self._residuals(self._by_chance).astype(np.float32) @ rows.T)

    def _curvature(self, expected: Floats, own: int, others: NDArray[np.intp]) -> Floats:
        return np.asarray(self.weights * expected)

    def _deviance(self, totals: Floats) -> tuple[float, Floats]:
        deviance, expected = partial_deviance(self._sets, (totals + self.given)[0], self.targets[0])
        return deviance, expected[None]


class CoxFit(NamedTuple):
    """`expected` is by patient. `means` is by (row, step): each row's mean over those at risk, by their hazards."""

    coefficients: Floats
    information: Floats
    expected: Floats
    means: Floats


def fit_cox(sets: RiskSets, rows: Floats, ridge: float = 1e-9, offset: Any = 0.0) -> CoxFit:
    """Newton's method with the exact information. `rows` is by (predictor, patient)."""
    events, centres = sets.happened.astype(float), rows.mean(axis=1, keepdims=True)
    rows = rows - centres

    def assess(coefficients: Floats) -> tuple[float, Floats]:
        deviance, expected = partial_deviance(sets, coefficients @ rows + offset, events)
        return deviance + ridge * float(coefficients @ coefficients), expected

    coefficients = np.zeros(len(rows))
    deviance, expected = assess(coefficients)
    for _ in range(_MOST_STEPS):
        totals = coefficients @ rows + offset
        ratios = np.exp(np.maximum(totals - totals.max(), _LEAST_LOG_RATIO))
        means = np.array([sets.sums(row * ratios) for row in rows]) / sets.sums(ratios)
        information = (rows * (sets.weights * expected)) @ rows.T - (means * sets.events) @ means.T
        information += ridge * np.eye(len(rows))
        slope = rows @ (sets.weights * (events - expected)) - ridge * coefficients
        step = np.linalg.lstsq(information, slope)[0]
        if step @ slope < _CONVERGED * max(1.0, abs(deviance)) ** 0.5:
            break
        while (found := assess(coefficients + step))[0] > deviance and step @ slope > _CONVERGED:
            step = step / 2
        coefficients, (deviance, expected) = coefficients + step, found
    return CoxFit(coefficients, information, expected, means + centres)


def baseline_risks(sets: RiskSets, log_ratios: Floats, horizons: Any) -> Floats:
    """The risk by each horizon of a patient whose log hazard ratio is 0."""
    top = log_ratios.max()
    hazards = sets.cumulative_hazard(np.exp(np.maximum(log_ratios - top, _LEAST_LOG_RATIO)))
    return np.asarray(-np.expm1(-hazards[sets.place_of(horizons)] * np.exp(-top)))
