"""How estimators give a knowledge base's answers, and what they do without one."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.engine import Outcome
from fuzzykb.errors import FuzzyKBError, OptionError
from fuzzykb.evaluation.predictions import filled_scores
from fuzzykb.model import Status
from fuzzykb.model.cells import CategoryFinder, Floats, plain
from fuzzykb.model.names import counted
from fuzzykb.tables.statements import ColumnOptions

_POLICIES = ("mark", "raise", "guess", "prior")


class UnansweredWarning(UserWarning):
    """The rules left some patients without an answer."""


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """Takes a DataFrame as it is, with text and gaps, and calls an array's columns x0, x1 and so on."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _as_frame(self, X: Any, reset: bool) -> pd.DataFrame:
        has_names = isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns)
        if reset:
            # Kept apart from `feature_names_in_`, which shap erases before it passes arrays.
            self._fitted_names = list(X.columns) if has_names else None
        if has_names and self._fitted_names:
            if reset:
                validate_data(self, X, skip_check_array=True)
            return X  # type: ignore[no-any-return]  # columns match by name, so their order is free
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return X.set_axis(self._column_names(), axis=1)
        array = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
        return pd.DataFrame(array, columns=self._column_names())

    def _column_names(self) -> list[str]:
        return self._fitted_names or [f"x{at}" for at in range(self.n_features_in_)]


class RuleEstimator(TableEstimator):
    """After `fit`, `knowledge_base_` holds the rules, and `prior_` the class shares or the mean."""

    unanswered: str
    knowledge_base_: KnowledgeBase
    prior_: Floats
    _learns = True

    def predict_frame(self, X: Any) -> pd.DataFrame:
        """The knowledge base's own results, with each patient's status and deciding rule."""
        frame = self._patients(X)
        return self.knowledge_base_.predict(frame, guess=self.unanswered == "guess", **self._column_options())

    def _column_options(self) -> ColumnOptions:
        """A learned file has taken them in already."""
        return {}

    def _outcome(self, frame: pd.DataFrame, guess: bool, at: int = -1) -> Outcome:
        if self.unanswered not in _POLICIES:
            raise OptionError(f"unanswered must be one of {_POLICIES}, not {self.unanswered!r}.")
        outcome = self.knowledge_base_.outcomes(frame, guess=guess, **self._column_options())[at]
        if self.unanswered == "raise":
            _refuse(outcome, (outcome.answer < 0) | outcome.stand_in_decided)
        return outcome

    def _patients(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return self._as_frame(X, reset=False)

    def _best_estimates(self, frame: pd.DataFrame, outcome: Outcome, prior: Floats) -> Floats:
        """By (patient, class). A NaN would pass for class 0 inside other estimators, so none is ever given."""
        lacking = np.isnan(outcome.scores).any(axis=0) | (outcome.answer < 0)
        if self.unanswered != "prior" and lacking.any():
            # Learning found the other columns to say nothing more, so a patient with only those is average.
            is_average = lacking & (outcome.status == Status.UNDETERMINED) & self._learns
            _refuse(outcome, lacking & ~(is_average & frame.notna().any(axis=1).to_numpy()))
        return filled_scores(outcome, prior)

    def _warn(self, outcome: Outcome, mark: object) -> None:
        if (outcome.answer < 0).any():
            advice = 'unanswered="guess" would give the best estimate.'
            message = f"{_shortfall(outcome, outcome.answer < 0)} They get {mark!r}; {advice}"
            warnings.warn(message, UnansweredWarning, stacklevel=3)


def _shortfall(outcome: Outcome, lacking: NDArray[np.bool_]) -> str:
    cause = outcome.result(int(lacking.argmax())).detail or "an unknown cell leaves the score open"
    return f"The rules give nothing sure for {counted(int(lacking.sum()), 'patient')} (the first: {cause})."


def _refuse(outcome: Outcome, lacking: NDArray[np.bool_]) -> None:
    if lacking.any():
        raise FuzzyKBError(_shortfall(outcome, lacking))


class RuleClassifier(ClassifierMixin, RuleEstimator):  # type: ignore[misc]
    classes_: NDArray[Any]

    def _gives_probabilities(self) -> bool:
        raise NotImplementedError

    def _places(self) -> NDArray[np.intp]:
        """Where each of the file's classes stands in `classes_`."""
        categories = self.knowledge_base_.model.outputs[-1].categories
        finder = CategoryFinder(categories)
        places = {
            finder.find(plain(label) or label): at for at, label in reversed(list(enumerate(self.classes_)))
        }
        return np.array([places[at] for at in range(len(categories))])

    def predict(self, X: Any) -> NDArray[Any]:
        """The caller's labels. An unanswered patient gets one that is no class: -1, or "unanswered"."""
        frame = self._patients(X)
        outcome = self._outcome(frame, guess=self.unanswered == "guess")
        lacking, found = outcome.answer < 0, self._places()[outcome.answer]
        if self.unanswered == "guess":
            self._best_estimates(frame, outcome, self.prior_[self._places()])
        if not lacking.any() or self.unanswered != "mark":
            return np.asarray(self.classes_[np.where(lacking, self.prior_.argmax(), found)])
        labels = self.classes_.tolist()
        mark: Any = "unanswered" if isinstance(labels[0], str) else min(0, *labels) - 1
        while mark in labels:
            mark += "_"
        self._warn(outcome, mark)
        return np.asarray(np.array([*labels, mark])[np.where(lacking, -1, found)])

    def _scores(self, X: Any) -> Floats:
        frame = self._patients(X)
        outcome, places = self._outcome(frame, guess=self.unanswered in ("mark", "guess")), self._places()
        if self.unanswered == "raise":
            _refuse(outcome, outcome.status == Status.ASSUMED)
        unlearned = 0.0 if outcome.output.gives_probabilities else -np.inf
        scores = np.full((len(frame), len(self.classes_)), unlearned)
        scores[:, places] = self._best_estimates(frame, outcome, self.prior_[places])
        return scores

    @available_if(lambda self: self._gives_probabilities())  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """The best estimate from what is known, even where `predict` gives no answer."""
        return self._scores(X)

    @available_if(lambda self: not self._gives_probabilities())  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Floats:
        """Each class's lead over its best rival. It is no probability."""
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores


class RuleRegressor(RegressorMixin, RuleEstimator):  # type: ignore[misc]
    def predict(self, X: Any) -> Floats:
        """NaN for an unanswered patient."""
        frame = self._patients(X)
        outcome = self._outcome(frame, guess=self.unanswered == "guess")
        if self.unanswered != "mark":
            return self._best_estimates(frame, outcome, self.prior_).ravel()
        self._warn(outcome, np.nan)
        return np.asarray(outcome.scores[0])

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R-squared, with an unanswered patient counted as given the training mean."""
        found = self.predict(X)
        return float(
            r2_score(y, np.where(np.isnan(found), self.prior_[0], found), sample_weight=sample_weight)
        )
