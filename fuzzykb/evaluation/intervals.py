"""95% intervals that count patients, not rows, and that hold for rare classes and unequal visits.

Nearly every figure is built from ratios of sums over patients, and each ratio gets Gaffke's interval. Figures
made of several are combined by Zou and Donner's method of variance estimates recovery (MOVER).
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv, expit, stdtrit

from fuzzykb.evaluation.metrics import Figures, Sample, calibration_intercept, calibration_line, mixed_events
from fuzzykb.model.cells import Bools, Floats, Integers

TAIL = 0.025
# An error has no upper limit, so the worst patient is taken to be this many times worse than any seen.
_WORST_ERROR = 1.5
# One mistake lowers two classes' F1 and AUC, so their mean can vary twice as much as that of separate figures.
_SHARED_ERRORS = 2.0
# Folds learn from one another's patients, so their errors go together, most of all where there is little to learn.
# These widen the intervals of cross-validation enough for that in benchmarks/intervals.py.
_FOLDS_WIDENING, _FOLDS_SLOPE_WIDENING = 1.25, 1.6


class _Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def mapped(self, function: Any) -> "_Estimate":
        """Through a function that only rises, or only falls."""
        with np.errstate(divide="ignore"):
            value, *ends = function(np.array(self)).tolist()
        return _Estimate(value, min(ends), max(ends))


_UNKNOWN = _Estimate(np.nan, np.nan, np.nan)
_LIMITS = {
    "kappa": (-1, 1),
    "r_squared": (-np.inf, 1),
    "calibration_slope": (-np.inf, np.inf),
    "calibration_intercept": (-np.inf, np.inf),
    "observed_to_expected": (0, np.inf),
    "brier": (0, 2),
    "rmse": (0, np.inf),
    "mae": (0, np.inf),
}


def folds_widening(name: str) -> float:
    return _FOLDS_SLOPE_WIDENING if name == "calibration_slope" else _FOLDS_WIDENING


def intervals(sample: Sample, figures: Figures) -> dict[str, tuple[float, float]]:
    patients = np.unique(sample.patients, return_inverse=True)[1]
    if not patients.any():
        return {}
    found = {"answered": _ratio(patients, sample.answer >= 0)}
    found |= _of_classes(sample, patients) if sample.events else _of_numbers(sample, patients)
    ends = {}
    for name, value in figures.items():
        own = found.get(name, _UNKNOWN)
        if np.isfinite([value, *own]).all():
            reach = np.array([min(own.low - own.value, 0), max(own.high - own.value, 0)])
            if sample.folds.any():
                reach *= folds_widening(name)
            low, high = np.clip(value + reach, *_LIMITS.get(name, (0, 1))).tolist()
            ends[name] = low, high
    return ends


def _ratio(patients: Integers, parts: Any, wholes: Any = True) -> _Estimate:
    """The sum of `parts` over that of `wholes`, where no row's part is more than its whole.

    Gaffke's interval: the Bayesian bootstrap of the patients and one more, who is the worst possible for the lower
    end and the best for the upper. A beta distribution with its mean and variance stands in for the draws. For a
    plain share of patients this is exactly Clopper and Pearson's interval.
    """
    totals = np.bincount(patients, np.broadcast_to(wholes, patients.shape))
    sums, totals = np.bincount(patients, parts)[totals > 0], totals[totals > 0]
    if not len(totals):
        return _UNKNOWN
    # The added patient has as many rows as the patient of an average row.
    weights = np.append(totals, totals @ (totals / totals.sum()))
    shares, ends = weights / weights.sum(), []
    count = 1 / (shares @ shares)  # Kish's effective number of patients
    for extreme, tail in ((0.0, TAIL), (1.0, 1 - TAIL)):
        values = np.append(sums / totals, extreme)
        mean = float(shares @ values)
        # A patient with many rows draws the mean towards them, which would hide how far they lie from it.
        pulls = shares * (values - mean) * (1 - 1 / count) / (1 - shares)
        variance = pulls @ pulls * count / (count + 1)
        if variance < 1e-24:
            ends.append(extreme)
            continue
        size = max(mean * (1 - mean) / variance - 1, 1.0)
        ends.append(float(betaincinv(mean * size, (1 - mean) * size, tail)))
    return _Estimate(float(sums.sum() / totals.sum()), *ends)


def _mean_of(estimates: Iterable[_Estimate], variance_factor: float = 1.0) -> _Estimate:
    """MOVER: on each side, the distances to the ends add up as standard errors do."""
    known = np.array([estimate for estimate in estimates if not np.isnan(estimate.value)]).reshape(-1, 3)
    if not len(known):
        return _UNKNOWN
    factor = variance_factor if len(known) > 1 else 1.0
    below, above = np.sqrt(factor * ((known[:, 1:] - known[:, :1]) ** 2).sum(axis=0)) / len(known)
    mean = float(known[:, 0].mean())
    return _Estimate(mean, mean - below, mean + above)


def _of_classes(sample: Sample, patients: Integers) -> dict[str, _Estimate]:
    right, answered = sample.answer == sample.y, sample.answer >= 0
    recalls = {at: _ratio(patients, right & (sample.y == at), sample.y == at) for at in range(sample.classes)}
    by_event: dict[str, list[_Estimate]] = {"specificity": [], "ppv": [], "npv": [], "f1": []}
    for event in sample.events:
        ill, called = sample.y == event, sample.answer == event
        cleared = answered & ~called
        by_event["specificity"].append(_ratio(patients, cleared & ~ill, ~ill))
        by_event["ppv"].append(_ratio(patients, called & ill, called))
        by_event["npv"].append(_ratio(patients, cleared & ~ill, cleared))
        jaccard = _ratio(patients, called & ill, called | ill)
        by_event["f1"].append(jaccard.mapped(lambda index: 2 * index / (1 + index)))
    found = {name: _mean_of(own, _SHARED_ERRORS if name == "f1" else 1.0) for name, own in by_event.items()}
    found |= {
        "accuracy": _ratio(patients, right),
        "balanced_accuracy": _mean_of(recalls.values()),
        "sensitivity": _mean_of(recalls[event] for event in sample.events),
        "kappa": _kappa(sample, patients),
        "auc": _mean_of((_auc(sample, patients, event) for event in mixed_events(sample)), _SHARED_ERRORS),
    }
    if sample.gives_probabilities:
        errors, worst = sample.squared_errors(), min(len(sample.events), 2)
        found["brier"] = _ratio(patients, errors / worst).mapped(lambda share: share * worst)
        found["calibration_slope"] = _mean_of(
            (_slope(sample, patients, event) for event in mixed_events(sample)), _SHARED_ERRORS
        )
    if sample.gives_probabilities and len(sample.events) == 1:
        [event] = sample.events
        observed = found["observed"] = _ratio(patients, sample.y == event)
        found["observed_to_expected"] = observed.mapped(
            lambda share: share / sample.scores[:, event].mean().clip(1e-300)
        )
        found["calibration_intercept"] = _Estimate(
            *(calibration_intercept(sample, event, end) for end in observed)
        )
    return found


def _skill(patients: Integers, errors: Any, errors_by_chance: Floats) -> _Estimate:
    """One less the ratio of two sums of errors, which is the form of both kappa and R-squared."""
    share = _ratio(patients, errors, errors + errors_by_chance)
    return share.mapped(lambda share: 1 - share / (1 - share))


def _kappa(sample: Sample, patients: Integers) -> _Estimate:
    counts = sample.confusion() / len(sample.y)
    truly, said = np.append(counts.sum(axis=1), 0), counts.sum(axis=0)
    # Each row's part in the disagreement that chance would give, to first order.
    by_chance = (1 - said[sample.y]) + (1 - truly[sample.answer]) - (1 - truly @ said)
    return _skill(patients, sample.answer != sample.y, np.maximum(by_chance, 0))


def _auc(sample: Sample, patients: Integers, event: int) -> _Estimate:
    # Both classes' placements have the AUC as their mean, and their variances add up.
    places, sides = placements(sample, event)
    return _mean_of((_ratio(patients, places * side, side) for side in sides), 4.0)


def placements(sample: Sample, event: int) -> tuple[Floats, tuple[Bools, Bools]]:
    """DeLong's: the share of the other class that each row ranks rightly against, in its fold. Then each side."""
    ill, scores = sample.y == event, sample.scores[:, event]
    folds = [np.flatnonzero(sample.folds == fold) for fold in np.unique(sample.folds)]
    mixed = [rows for rows in folds if 0 < ill[rows].sum() < len(rows)] or [np.arange(len(ill))]
    places, used = np.zeros(len(ill)), np.zeros(len(ill), bool)
    for rows in mixed:
        used[rows] = True
        for own, sign in ((ill[rows], 1), (~ill[rows], -1)):
            rivals, ranked = np.sort(sign * scores[rows[~own]]), sign * scores[rows[own]]
            beaten = np.searchsorted(rivals, ranked) + np.searchsorted(rivals, ranked, "right")
            places[rows[own]] = beaten / (2 * len(rivals))
    return places, (used & ill, used & ~ill)


def _slope(sample: Sample, patients: Integers, event: int) -> _Estimate:
    """Student's interval, by a one-step jackknife over the patients.

    Its variance is kept at least that of the logistic model, were each patient's rows all the same.
    """
    line = calibration_line(sample, event)
    if line is None:
        return _UNKNOWN
    log_odds, intercept, slope = line
    chances, ill = expit(intercept + slope * log_odds), sample.y == event
    weights, centred = chances * (1 - chances), log_odds - log_odds.mean()
    own = np.array([np.bincount(patients, weights * centred**power) for power in range(3)])
    gradients = [np.bincount(patients, (ill - chances) * centred**power) for power in range(2)]
    total = own.sum(axis=1)
    rest = total[:, None] - own
    with np.errstate(divide="ignore", invalid="ignore"):
        steps = (rest[0] * gradients[1] - rest[1] * gradients[0]) / (rest[0] * rest[2] - rest[1] ** 2)
        by_slope = np.array([-total[1], total[0]]) / (total[0] * total[2] - total[1] ** 2)
        repeated = (own @ np.bincount(patients))[[[0, 1], [1, 2]]]
        variance = max(steps @ steps, by_slope @ repeated @ by_slope)
    rows = [np.bincount(patients, side) for side in (ill, ~ill)]
    freedom = max(1.0, min(own.sum() ** 2 / (own @ own) for own in rows) - 1)
    reach = float(stdtrit(freedom, 1 - TAIL) * np.sqrt(variance))
    return _Estimate(slope, slope - reach, slope + reach)


def _of_numbers(sample: Sample, patients: Integers) -> dict[str, _Estimate]:
    errors = np.abs(sample.scores[:, 0] - sample.y)
    worst = _WORST_ERROR * float((np.bincount(patients, errors**2) / np.bincount(patients)).max()) ** 0.5
    if not 0 < worst < 1e150:
        return {}
    return {
        "mae": _ratio(patients, errors / worst).mapped(lambda share: worst * share),
        "rmse": _ratio(patients, (errors / worst) ** 2).mapped(lambda share: worst * np.sqrt(share)),
        "r_squared": _skill(patients, errors**2, (sample.y - sample.y.mean()) ** 2),
    }
