"""Models that are not rule files, to set beside those that are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge

from fuzzykb.evaluation.perceptron import Perceptron
from fuzzykb.evaluation.predictions import Predictions, class_positions
from fuzzykb.learners.common.design import Design
from fuzzykb.learners.common.options import PaperOptions
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.survival.cox import baseline_risks, fit_cox
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model import Variable
from fuzzykb.model.cells import Floats
from fuzzykb.tables import read_inputs
from fuzzykb.tables.survival.dataset import TimedDataset
from fuzzykb.tables.survival.reading import FollowUp


@dataclass(frozen=True)
class NoOptions(PaperOptions):
    """Only `mlp` is given `as_published`, and it has its paper's settings either way."""


# Each makes a scikit-learn model for a task.
BASELINES = {
    "majority class": lambda task: DummyClassifier(),
    "logistic regression": lambda task: LogisticRegression(max_iter=1000),
    "mean": lambda task: DummyRegressor(),
    "ridge regression": lambda task: Ridge(),
    "mlp": Perceptron,
}
# Those that run only when asked for by name.
BLACK_BOXES = ("mlp",)
FOR_CLASSES, FOR_NUMBERS = ("majority class", "logistic regression"), ("mean", "ridge regression")
FOR_TIMES = ("Kaplan-Meier", "Cox")
# Those that give everyone the same.
NULL_MODELS = (FOR_CLASSES[0], FOR_NUMBERS[0], FOR_TIMES[0])
# On standardised inputs, as logistic regression has by default.
_COX_RIDGE = 1.0


class _Cox:
    """Without `uses_inputs`, everyone gets Kaplan and Meier's risk."""

    def __init__(self, follow_up: FollowUp, matrix: Floats, uses_inputs: bool) -> None:
        sets, horizons = RiskSets(follow_up.times, follow_up.happened), follow_up.horizons
        self._coefficients, risks = np.zeros(matrix.shape[1]), np.array(list(map(sets.risk_by, horizons)))
        if uses_inputs:
            self._coefficients = fit_cox(sets, matrix.T, _COX_RIDGE).coefficients
            risks = baseline_risks(sets, matrix @ self._coefficients, horizons)
        self._hazards = -np.log1p(-risks.clip(0, 1 - 1e-15))

    def risks(self, matrix: Floats) -> Floats:
        """By (patient, horizon)."""
        ratios = np.exp((matrix @ self._coefficients).clip(-500, 500))
        return np.asarray(-np.expm1(-ratios[:, None] * self._hazards))


class Baseline:
    def __init__(self, name: str, task: Task) -> None:
        self._task, self._data = task, task.data
        self._design = Design(task.data.inputs, task.data.values)
        self._model = self._fitted(name, self._design.matrix(task.data.values))

    def _fitted(self, name: str, matrix: Floats) -> Any:
        if isinstance(self._data, TimedDataset):
            return _Cox(self._data.follow_up, matrix, name != FOR_TIMES[0])
        return BASELINES[name](self._task).fit(matrix, self._data.y)

    def predict(self, frame: pd.DataFrame, target: Variable) -> Predictions:
        """It always answers: an unknown cell takes the training rows' median or commonest category."""
        matrix = self._design.matrix(
            np.array([column.values for column in read_inputs(frame, self._data.inputs)])
        )
        facts = {"inputs": float(len(self._data.inputs))}
        if isinstance(self._model, _Cox):
            return Predictions(np.zeros(len(frame), np.intp), self._model.risks(matrix), True, facts)
        if not target.categories:
            return Predictions(
                np.zeros(len(frame), np.intp), self._model.predict(matrix)[:, None], False, facts
            )
        scores = np.zeros((len(frame), len(target.categories)))
        scores[:, class_positions(self._data.target, target)[self._model.classes_]] = (
            self._model.predict_proba(matrix)
        )
        return Predictions(scores.argmax(axis=1), scores, True, facts)
