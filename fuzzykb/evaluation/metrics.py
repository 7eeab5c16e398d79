"""The figures that a clinical reviewer asks for. An unanswered patient counts as wrong in every one."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn import config_context, metrics
from sklearn.linear_model import LogisticRegression

from fuzzykb.model.cells import Floats, Integers
from fuzzykb.tables.survival.reading import FollowUp

Figures = dict[str, float]
OF_PROBABILITIES = (
    "brier",
    "observed",
    "expected",
    "observed_to_expected",
    "calibration_intercept",
    "calibration_slope",
)


@dataclass(frozen=True)
class Sample:
    """Labels beside predictions. `events` are the classes that count as positive, each in turn; none for a number.

    A total of points ranks patients, and never `gives_answers`. With a `follow_up`, the scores are by horizon.
    Folds that `are_sites` differ in size, so a mean over them goes by their events.
    """

    y: NDArray[Any]
    answer: Integers
    scores: Floats
    patients: Integers
    folds: Integers
    events: tuple[int, ...]
    gives_probabilities: bool
    gives_answers: bool = True
    follow_up: FollowUp | None = None
    are_sites: bool = False

    def take(self, rows: Any) -> "Sample":
        return replace(
            self,
            follow_up=self.follow_up and self.follow_up.take(rows),
            **{name: getattr(self, name)[rows] for name in ("y", "answer", "scores", "patients", "folds")},
        )

    @property
    def classes(self) -> int:
        return int(self.scores.shape[1])

    def squared_errors(self) -> Floats:
        """By row, of the probabilities."""
        events = list(self.events)
        return np.asarray(
            ((self.scores[:, events].clip(0, 1) - (self.y[:, None] == events)) ** 2).sum(axis=1)
        )

    def confusion(self) -> Integers:
        """By (true class, answer), with a last column for no answer."""
        width = self.classes + 1
        return np.bincount(self.y * width + self.answer % width, minlength=self.classes * width).reshape(
            -1, width
        )


def measure(sample: Sample) -> Figures:
    """Each figure, pooled over the rows; NaN where it is undefined."""
    with (
        warnings.catch_warnings(action="ignore"),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        figures = {**_of_answers(sample), **_of_scores(sample)} if sample.events else _of_numbers(sample)
    if not sample.gives_answers:
        figures = dict.fromkeys(figures, np.nan) | _of_scores(sample)
    return {"answered": float(np.mean(sample.answer >= 0)), **figures}


def fold_auc(sample: Sample) -> float:
    """The mean over folds, since each fold's model has a scale of its own. Pooled if no fold has both sides."""
    folds = [sample.take(sample.folds == fold) for fold in np.unique(sample.folds)]
    found = np.array([_auc(fold) for fold in folds])
    if np.isnan(found).all():
        return _auc(sample)
    # All but a site's commonest class count as its events.
    weights = [len(fold.y) - np.bincount(fold.y).max() if sample.are_sites else 1 for fold in folds]
    return float(np.average(np.nan_to_num(found), weights=weights * ~np.isnan(found)))


def _mean(values: Any) -> float:
    values = np.asarray(values, float)
    return float(values[~np.isnan(values)].mean()) if not np.isnan(values).all() else np.nan


def _of_numbers(sample: Sample) -> Figures:
    pair = sample.y, sample.scores[:, 0]
    return {
        "rmse": metrics.root_mean_squared_error(*pair),
        "mae": metrics.mean_absolute_error(*pair),
        "r_squared": metrics.r2_score(*pair, force_finite=False),
    }


def _of_answers(sample: Sample) -> Figures:
    # One weighted entry for each cell of the confusion matrix stands for all the rows in it.
    counts, events = sample.confusion(), list(sample.events)
    y, answer = np.nonzero(counts)
    weights = counts[y, answer]
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        y, answer, labels=range(sample.classes), sample_weight=weights, zero_division=np.nan
    )
    # An unanswered patient is no true negative, so these two are counted from the matrix.
    cleared = np.array([np.delete(np.delete(counts[:, :-1], at, 0), at, 1).sum() for at in events])
    return {
        "accuracy": metrics.accuracy_score(y, answer, sample_weight=weights),
        "balanced_accuracy": _mean(recall),
        "sensitivity": _mean(recall[events]),
        "specificity": _mean(cleared / (counts.sum() - counts.sum(axis=1)[events])),
        "ppv": _mean(precision[events]),
        "npv": _mean(cleared / (counts[:, :-1].sum() - counts.sum(axis=0)[events])),
        "f1": _mean(f1[events]),
        "kappa": metrics.cohen_kappa_score(y, answer, sample_weight=weights),
    }


def mixed_events(sample: Sample) -> list[int]:
    return [at for at in sample.events if 0 < np.count_nonzero(sample.y == at) < len(sample.y)]


def _auc(sample: Sample) -> float:
    return _mean([metrics.roc_auc_score(sample.y == at, sample.scores[:, at]) for at in mixed_events(sample)])


def _of_scores(sample: Sample) -> Figures:
    figures = {"auc": _auc(sample), **dict.fromkeys(OF_PROBABILITIES, np.nan)}
    if sample.gives_probabilities:
        figures["brier"] = float(sample.squared_errors().mean())
        lines = [calibration_line(sample, at) for at in mixed_events(sample)]
        figures["calibration_slope"] = _mean([line[2] for line in lines if line])
    if sample.gives_probabilities and len(sample.events) == 1:
        [event] = sample.events
        observed, expected = float(np.mean(sample.y == event)), float(sample.scores[:, event].mean())
        figures |= {"observed": observed, "expected": expected}
        figures["observed_to_expected"] = observed / expected if expected else np.nan
        figures["calibration_intercept"] = calibration_intercept(sample, event, observed)
    return figures


def calibration_intercept(sample: Sample, event: int, observed: float) -> float:
    """What must be added to every log odds for the mean probability to be the `observed` share."""
    if not 0 < observed < 1:
        return np.nan
    log_odds = _log_odds(sample, event)
    ends = logit(observed) - log_odds.max() - 1, logit(observed) - log_odds.min() + 1
    return float(brentq(lambda shift: expit(log_odds + shift).mean() - observed, *ends, xtol=1e-9))


def _log_odds(sample: Sample, event: int) -> Floats:
    return np.asarray(logit(sample.scores[:, event].clip(1e-6, 1 - 1e-6)))


def calibration_line(sample: Sample, event: int) -> tuple[Floats, float, float] | None:
    """The given log odds, and the intercept and slope of the event's logistic regression on them."""
    log_odds, happened = _log_odds(sample, event), sample.y == event
    is_flat = len(np.unique(log_odds)) <= len(np.unique(sample.folds))
    ill, well = log_odds[happened], log_odds[~happened]
    if is_flat or ill.min() >= well.max() or ill.max() <= well.min():  # the best slope is then infinite
        return None
    with warnings.catch_warnings(action="ignore"):
        fitted = LogisticRegression(C=1e8, solver="newton-cholesky").fit(log_odds[:, None], happened)
    return log_odds, float(fitted.intercept_[0]), float(fitted.coef_[0, 0])
