"""Figures for a time to an event, with censoring handled.

Each comes with its influence function: what each row adds to its error. Summed by patient, that gives the standard
error of the figure, and of its difference from another model's.
"""

from typing import NamedTuple

import numpy as np

from fuzzykb.evaluation.concordance import concordant_pairs
from fuzzykb.evaluation.metrics import OF_PROBABILITIES, Sample
from fuzzykb.learners.survival.cox import fit_cox
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model.cells import Floats
from fuzzykb.tables.survival.reading import FollowUp

TIMED_FIGURES = ("c_index", *OF_PROBABILITIES)
_NEAREST_TO_CERTAIN = 1e-6


class Influence(NamedTuple):
    value: float
    by_row: Floats

    @classmethod
    def of_mean(cls, values: Floats) -> "Influence":
        return cls(float(values.mean()), (values - values.mean()) / len(values))


def timed_influences(sample: Sample) -> dict[str, Influence]:
    """Those of the `TIMED_FIGURES` that the sample allows."""
    follow_up = sample.follow_up
    assert follow_up, "the sample is of times"
    found = {"c_index": _concordance(sample, follow_up)}
    if sample.gives_probabilities and follow_up.times.max() >= (horizon := follow_up.horizons[0]):
        risks, sets = sample.scores[:, 0].clip(0, 1), RiskSets(follow_up.times, follow_up.by(horizon))
        observed, expected = _kaplan_meier(sets), Influence.of_mean(risks)
        found |= {"brier": _brier(follow_up, risks), "observed": observed, "expected": expected}
        if observed.value and expected.value:
            ratio = observed.value / expected.value
            errors = (observed.by_row - ratio * expected.by_row) / expected.value
            found |= {"observed_to_expected": Influence(ratio, errors), **_calibration(sample, sets, risks)}
    return {name: own for name, own in found.items() if own}


def _concordance(sample: Sample, follow_up: FollowUp) -> Influence | None:
    """The mean over folds, since each fold's model has a scale of its own. Pooled if no fold has a pair."""
    folds = [np.flatnonzero(sample.folds == fold) for fold in np.unique(sample.folds)]
    for groups in (folds, [np.arange(len(sample.y))]):
        values, weights, by_row = [], [], np.zeros(len(sample.y))
        for rows in groups:
            right, pairs = concordant_pairs(
                follow_up.times[rows], follow_up.happened[rows], sample.scores[rows, 0]
            )
            if pairs.any():
                values.append(right.sum() / pairs.sum())
                weights.append(int(follow_up.happened[rows].sum()) if sample.are_sites else 1)
                by_row[rows] = weights[-1] * 2 * (right - values[-1] * pairs) / pairs.sum()
        if values:
            return Influence(float(np.average(values, weights=weights)), by_row / sum(weights))
    return None


def _brier(follow_up: FollowUp, risks: Floats) -> Influence:
    """Graf's score: each patient whose outcome is known also stands for those who were censored before them."""
    times, horizon = follow_up.times, follow_up.horizons[0]
    # One who is censored at the very horizon is known to be free of the event by then. Events come before censoring.
    lost = RiskSets(np.where(follow_up.happened, np.nextafter(times, -np.inf), times), ~follow_up.happened)
    followed = lost.survival()[lost.steps.searchsorted(times.clip(None, horizon))]
    ill = follow_up.by(horizon)
    return Influence.of_mean((ill | (times >= horizon)) * (ill - risks) ** 2 / followed)


def _kaplan_meier(sets: RiskSets) -> Influence:
    """At the last step. The variance that this gives is Greenwood's."""
    at_risk, survival = sets.sums(), sets.survival()[-1]
    left = (at_risk - sets.events).clip(1, None)
    own = sets.happened * np.r_[0, 1 / left][sets.places]
    return Influence(1 - survival, survival * (own - sets.running_sum(sets.events / (at_risk * left))))


def _calibration(sample: Sample, sets: RiskSets, risks: Floats) -> dict[str, Influence]:
    """On the log of the cumulative hazard: Breslow's intercept with a slope of 1, and Cox's slope."""
    hazards = -np.log1p(-risks.clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN))
    at_risk, logs = sets.sums(hazards), np.log(hazards)
    baseline = float((sets.events / at_risk).sum())
    errors = sets.happened * np.r_[0, 1 / at_risk][sets.places] - hazards * sets.running_sum(
        sets.events / at_risk**2
    )
    found = {"calibration_intercept": Influence(float(np.log(baseline)), errors / baseline)}
    if len(np.unique(logs)) <= len(np.unique(sample.folds)):
        return found
    fit = fit_cox(sets, logs[None])
    slope, information, means = fit.coefficients[0], fit.information[0, 0], fit.means[0]
    if (
        information * logs.var() < 1e-3 * logs.var() ** 2 or abs(slope) * np.ptp(logs) > 100
    ):  # it has no finite value
        return found
    ratios = np.exp(slope * (logs - logs.mean()))
    scores = sets.happened * (logs - np.r_[0, means][sets.places]) - logs * fit.expected
    scores += ratios * sets.running_sum(means * sets.events / sets.sums(ratios))
    return found | {"calibration_slope": Influence(float(slope), scores / information)}
