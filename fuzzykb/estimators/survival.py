"""An estimator for a time to an event, with scikit-survival's conventions."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuzzykb.api.learning import learn
from fuzzykb.estimators.answering import RuleEstimator
from fuzzykb.estimators.learning import TABLE_PARAMETERS, Learning, estimator_class
from fuzzykb.evaluation.concordance import harrells_c
from fuzzykb.learners.common.options import specs_of
from fuzzykb.learners.scorecard.cards import DOUBLING
from fuzzykb.learners.scorecard.method import Options
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model.cells import Bools, Floats
from fuzzykb.model.names import name_key

# A risk has no positive class and no threshold.
_FOR_CLASSES = ("positive", "cost_ratio", "sensitivity")


@dataclass(frozen=True)
class StepFunction:
    """It is `y[i]` from `x[i]` on, and `start` before them all. It is not known after the last."""

    x: Floats
    y: Floats
    start: float
    a: float = 1.0
    b: float = 0.0

    @property
    def domain(self) -> tuple[float, float]:
        return 0.0, float(self.x[-1])

    def __call__(self, times: ArrayLike) -> Any:
        times = np.asarray(times, float)
        if not ((times >= 0) & (times <= self.x[-1])).all():
            raise ValueError(f"times must lie within the follow-up, from 0 to {self.x[-1]:g}.")
        return self.a * np.append(self.start, self.y)[self.x.searchsorted(times, "right")] + self.b


class _Survival(RuleEstimator, Learning):
    """`y` is a structured array of a boolean event and then a time, or a DataFrame of those two columns."""

    horizon: Any

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        happened, times, names = _outcomes(y)
        frame, _, options = self._table(X, times, None)
        frame = frame.drop(columns=options.pop("target"))
        taken = set(map(name_key, frame.columns))
        event, time = (name if name_key(name) not in taken else f"{name}_outcome" for name in names)
        changed = {
            name: getattr(self, name)
            for name, (_, default) in specs_of(Options).items()
            if getattr(self, name, default) != default
        }
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        self.knowledge_base_ = learn(
            frame.assign(**{event: happened, time: times}),
            seed=self._seed(),
            sample_weight=weights,
            time=[time],
            event={event: [True]} if name_key(event) != "event" else event,
            horizon=self.horizon,
            **options,
            **changed,
        )
        # The file holds the baseline only at its horizons, so that no patient's time shows. The curves need it all.
        score = self.knowledge_base_.outcomes(frame, guess=True)[0]
        known = (score.answer >= 0) & (True if weights is None else weights > 0)
        self.prior_ = np.array([score.scores[0, known].mean()])
        sets = RiskSets(times[known], happened[known], None if weights is None else weights[known])
        self.unique_times_ = np.unique(times)
        self._baseline = sets.cumulative_hazard(np.exp2(score.scores[0, known] / DOUBLING))[
            sets.place_of(self.unique_times_)
        ]
        return self

    def predict(self, X: Any) -> Floats:
        """The log of each patient's hazard ratio against one with no points: more means an earlier event."""
        ratios = self._log_ratios(X)
        if self.unanswered == "mark":
            outcome = self._outcome(self._patients(X), False)
            self._warn(outcome, math.nan)
            return np.where(outcome.answer < 0, np.nan, ratios)
        return ratios

    def _log_ratios(self, X: Any) -> Floats:
        frame = self._patients(X)
        points = self._best_estimates(frame, self._outcome(frame, True, 0), self.prior_)[:, 0]
        return np.asarray(points * math.log(2) / DOUBLING)

    def predict_cumulative_hazard_function(self, X: Any, return_array: bool = False) -> NDArray[Any]:
        """A step function for each patient, or an array by (patient, time), at the `unique_times_`."""
        hazards = np.exp(self.predict(X))[:, None] * self._baseline
        return hazards if return_array else self._functions(hazards, 0.0)

    def predict_survival_function(self, X: Any, return_array: bool = False) -> NDArray[Any]:
        chances = np.exp(-self.predict_cumulative_hazard_function(X, return_array=True))
        return chances if return_array else self._functions(chances, 1.0)

    def score(self, X: Any, y: Any) -> float:
        """Harrell's C."""
        happened, times, _ = _outcomes(y)
        concordance = harrells_c(times, happened, self._log_ratios(X))
        if concordance is None:
            raise ValueError(
                "No two patients can be compared, since nobody has the event before another's time."
            )
        return concordance

    def _functions(self, rows: Floats, start: float) -> NDArray[np.object_]:
        return np.array([StepFunction(self.unique_times_, row, start) for row in rows], object)


def _outcomes(y: Any) -> tuple[Bools, Floats, list[str]]:
    names = list(getattr(getattr(y, "dtype", None), "names", None) or getattr(y, "columns", ()))
    if len(names) != 2 or np.asarray(y[names[0]]).dtype != bool:
        raise ValueError("y must be a structured array of two fields: a boolean event, and then the time.")
    return np.asarray(y[names[0]]), np.asarray(y[names[1]], float), list(map(str, names))


def make_survival_estimator(module: str) -> type:
    shared = {"horizon": None, "random_state": 0, "unanswered": "guess", **TABLE_PARAMETERS}
    doc = "Learns a scorecard under proportional hazards, as `fuzzykb.learn` does with `time` and `event`."
    return estimator_class("ScorecardSurvival", _Survival, module, Options, shared, _FOR_CLASSES, __doc__=doc)
