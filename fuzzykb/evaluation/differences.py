"""Intervals from influence functions: for timed figures, and for the paired difference between two models."""

from typing import Any

import numpy as np
from scipy.special import expit, logit, stdtrit

from fuzzykb.evaluation.intervals import TAIL, folds_widening, placements
from fuzzykb.evaluation.metrics import Sample, fold_auc, mixed_events
from fuzzykb.evaluation.survival import Influence, timed_influences

COMPARED = ("accuracy", "auc", "c_index", "brier", "rmse", "mae")


def timed_interval(sample: Sample, name: str, figure: Influence) -> list[float] | None:
    """On the log or the logit scale, where a figure has limits."""
    value, reach = figure.value, _reach(sample, figure.by_row)
    if sample.folds.any():
        reach *= folds_widening(name)
    sides = np.array([-reach, reach])
    if not 0 < reach < np.inf or name == "expected":
        return None
    if name.startswith("calibration"):
        return list(map(float, value + sides))
    if name == "observed_to_expected":
        return list(map(float, value * np.exp(sides / value)))
    return list(map(float, expit(logit(value) + sides / (value * (1 - value))))) if 0 < value < 1 else None


def difference(first: Sample, second: Sample) -> dict[str, Any]:
    """The first one's figures less the second's, on the same patients, with their `intervals`."""
    ours, theirs = _influences(first), _influences(second)
    has_folds = first.folds.any() or second.folds.any()
    found: dict[str, Any] = {**dict.fromkeys(COMPARED), "intervals": {}}
    for name in (name for name in COMPARED if name in ours and name in theirs):
        found[name] = gap = ours[name].value - theirs[name].value
        widening = folds_widening(name) if has_folds else 1.0
        reach = widening * _reach(first, ours[name].by_row - theirs[name].by_row)
        if np.isfinite(reach):
            found["intervals"][name] = [gap - reach, gap + reach]
    return found


def _reach(sample: Sample, by_row: np.typing.NDArray[np.float64]) -> float:
    """Student's half width, with as many degrees of freedom as the rarer outcome has patients."""
    by_patient = np.bincount(sample.patients, by_row)
    groups = [sample.y == at for at in mixed_events(sample)] or [np.ones(len(by_row), bool)]
    groups += [~groups[0]] if sample.events else []
    if sample.follow_up:
        horizons = sample.follow_up.horizons if sample.gives_probabilities else ()
        groups = [sample.follow_up.by(horizons[0] if horizons else np.inf)]
    count = min(np.count_nonzero(np.bincount(sample.patients, group)) for group in groups)
    if count < 2:
        return np.inf
    return float(stdtrit(count - 1, 1 - TAIL) * np.sqrt(by_patient @ by_patient * count / (count - 1)))


def _influences(sample: Sample) -> dict[str, Influence]:
    if sample.follow_up:
        return timed_influences(sample)
    if not sample.events:
        errors = sample.scores[:, 0] - sample.y
        squares = Influence.of_mean(errors**2)
        rmse = squares.value**0.5
        return {
            "mae": Influence.of_mean(abs(errors)),
            "rmse": Influence(rmse, squares.by_row / (2 * rmse or 1)),
        }
    found = {}
    if sample.gives_answers:
        found["accuracy"] = Influence.of_mean(1.0 * (sample.answer == sample.y))
    if sample.gives_probabilities:
        found["brier"] = Influence.of_mean(sample.squared_errors())
    if events := mixed_events(sample):  # DeLong's
        by_row = np.zeros(len(sample.y))
        for event in events:
            places, sides = placements(sample, event)
            for side in sides:
                by_row[side] += Influence.of_mean(places[side]).by_row / len(events)
        found["auc"] = Influence(fold_auc(sample), by_row)
    return found
