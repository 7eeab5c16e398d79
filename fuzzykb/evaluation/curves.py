"""ROC, calibration and decision curves. Each point sums up many patients."""

import numpy as np
from sklearn.metrics import roc_curve

from fuzzykb.evaluation.metrics import Sample
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.tables.survival.reading import FollowUp

THRESHOLDS = np.arange(1, 91) / 100
_MOST_CORNERS = 400
_GROUPS, _LEAST_IN_GROUP = 10, 10


def roc(sample: Sample, event: int) -> tuple[Floats, Floats]:
    """1 - specificity and sensitivity, as the cut on the score falls."""
    false, true, _ = roc_curve(sample.y == event, sample.scores[:, event])
    kept = np.unique(np.linspace(0, len(true) - 1, _MOST_CORNERS).round().astype(int))
    return false[kept], true[kept]


def operating_point(sample: Sample, event: int) -> tuple[float, float]:
    """Where the file's own answers stand on the ROC's axes."""
    found, alarmed = _hits(sample, event)
    return alarmed / np.count_nonzero(sample.y != event), found / np.count_nonzero(sample.y == event)


def calibration(
    predicted: Floats, observed: Floats, patients: Integers | None = None
) -> tuple[Floats, Floats, Floats]:
    """The mean prediction, mean outcome and size of groups ranked by prediction. Ties stay together."""
    visits = 1 if patients is None else int(np.bincount(patients).max())
    order, least = np.argsort(predicted), max(_LEAST_IN_GROUP * visits, len(predicted) // _GROUPS)
    ranked = predicted[order]
    starts = group_starts(ranked, least)
    sizes = np.diff([*starts, len(ranked)]).astype(float)
    return np.add.reduceat(ranked, starts) / sizes, np.add.reduceat(observed[order], starts) / sizes, sizes


def group_starts(ranked: Floats, least: int) -> list[int]:
    """Where to part sorted numbers into groups of `least` or more. Ties stay together."""
    starts = [0]
    while starts[-1] + 2 * least <= len(ranked):
        start = int(np.searchsorted(ranked, ranked[starts[-1] + least - 1], "right"))
        if start + least > len(ranked):
            break
        starts.append(start)
    return starts


def timed_calibration(sample: Sample) -> tuple[Floats, Floats]:
    """The mean risk given to groups ranked by it, and Kaplan and Meier's. Each is followed as far as the horizon."""
    assert sample.follow_up, "the sample is of times"
    follow_up, risks = sample.follow_up, sample.scores[:, 0]
    given, _, sizes = calibration(risks, risks, sample.patients)
    groups = np.split(np.argsort(risks), sizes.cumsum()[:-1].astype(np.intp))
    return given, np.array([observed_risk(follow_up.take(rows)) for rows in groups])


def observed_risk(follow_up: FollowUp) -> float:
    """By the first horizon, or NaN if that is beyond these patients' follow-up."""
    risk = RiskSets(follow_up.times, follow_up.happened).risk_by(follow_up.horizons[0])
    return risk if risk == 1 or follow_up.times.max() >= follow_up.horizons[0] else np.nan


def net_benefits(sample: Sample, thresholds: Floats) -> dict[str, Floats]:
    """True alarms less false ones weighted by the threshold's odds, per patient, for each way to act.

    There are none without one positive class, or for a total that only ranks.
    """
    if sample.follow_up and sample.gives_probabilities:
        return _timed_benefits(sample.follow_up, sample.scores[:, 0], thresholds)
    if len(sample.events) != 1 or not (sample.gives_answers or sample.gives_probabilities):
        return {}
    [event] = sample.events
    ill, odds = sample.y == event, thresholds / (1 - thresholds)
    hits: dict[str, tuple[Floats | int, Floats | int]] = {"everyone": (int(ill.sum()), int((~ill).sum()))}
    if sample.gives_answers:
        hits["answer"] = _hits(sample, event)
    if sample.gives_probabilities:
        true, false = (
            among.sum() - np.searchsorted(np.sort(sample.scores[among, event]), thresholds)
            for among in (ill, ~ill)
        )
        hits["probability"] = true, false
    return {way: (true - false * odds) / len(ill) for way, (true, false) in hits.items()}


def _timed_benefits(follow_up: FollowUp, risks: Floats, thresholds: Floats) -> dict[str, Floats]:
    """Vickers's form, with Kaplan and Meier's risk among those who are over each threshold."""
    horizon, odds = follow_up.horizons[0], thresholds / (1 - thresholds)
    sets = RiskSets(follow_up.times, follow_up.by(horizon))
    shares = np.array([np.mean(risks >= threshold) for threshold in thresholds])
    ill = np.array([sets.weighted(1.0 * (risks >= threshold)).risk_by(horizon) for threshold in thresholds])
    overall = sets.risk_by(horizon)
    return {"everyone": overall - (1 - overall) * odds, "probability": shares * (ill - (1 - ill) * odds)}


def _hits(sample: Sample, event: int) -> tuple[int, int]:
    """True and false alarms. No answer is a miss for the ill and a false alarm for the others."""
    ill, said = sample.y == event, sample.answer == event
    return int((ill & said).sum()), int((~ill & (said | (sample.answer < 0))).sum())
