"""Who is still followed at each event: the estimators of Kaplan and Meier, and of Breslow. All are linear in rows."""

import copy
from typing import Any

import numpy as np

from fuzzykb.model.cells import Bools, Floats


class RiskSets:
    """`steps` are the distinct times of events. A patient is at risk at the first `places` of them."""

    def __init__(self, times: Floats, happened: Bools, weights: Floats | None = None) -> None:
        self.weights = np.ones(len(times)) if weights is None else weights
        self.happened, self.steps = happened, np.unique(times[happened])
        self.places = self.steps.searchsorted(times, "right")
        self.events = self._by_place(happened * self.weights)[1:]

    def weighted(self, weights: Floats) -> "RiskSets":
        """The same patients with other weights, which may be 0, without sorting them again."""
        other = copy.copy(self)
        other.weights, other.events = weights, self._by_place(self.happened * weights)[1:]
        return other

    def _by_place(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.places, values, len(self.steps) + 1), float)

    def sums(self, values: Any = 1.0) -> Floats:
        """By step: the weighted sum of some values over those at risk."""
        return self._by_place(values * self.weights)[:0:-1].cumsum()[::-1]

    def running_sum(self, by_step: Floats) -> Floats:
        """By patient: the sum over the steps at which they were at risk."""
        return np.asarray(np.r_[0, by_step.cumsum()][self.places])

    def place_of(self, times: Any) -> Any:
        """Where times stand in a curve, which starts before the first step."""
        return self.steps.searchsorted(times, "right")

    def cumulative_hazard(self, ratios: Any = 1.0) -> Floats:
        """Breslow's curve for a hazard ratio of 1. Without the patients' ratios, it is Nelson and Aalen's."""
        return np.append(0.0, (self.events / self.sums(ratios)).cumsum())

    def survival(self) -> Floats:
        """Kaplan and Meier's curve."""
        return np.append(1.0, (1 - self.events / self.sums().clip(1e-300, None)).clip(0, 1).cumprod())

    def risk_by(self, horizon: float) -> float:
        return float(1 - self.survival()[self.place_of(horizon)])

    def expected_events(self) -> Floats:
        """What each patient's time at risk would bring if all were alike, as in the log-rank test."""
        return self.running_sum(self.events / self.sums())
