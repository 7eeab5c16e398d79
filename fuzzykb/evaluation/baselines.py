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
from fuzzykb.model import Variable
from fuzzykb.tables import read_inputs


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


class Baseline:
    def __init__(self, name: str, task: Task) -> None:
        self._data = task.data
        self._design = Design(task.data.inputs, task.data.values)
        self._model: Any = BASELINES[name](task).fit(self._design.matrix(task.data.values), task.data.y)

    def predict(self, frame: pd.DataFrame, target: Variable) -> Predictions:
        """It always answers: an unknown cell takes the training rows' median or commonest category."""
        matrix = self._design.matrix(
            np.array([column.values for column in read_inputs(frame, self._data.inputs)])
        )
        facts = {"inputs": float(len(self._data.inputs))}
        if not target.categories:
            return Predictions(
                np.zeros(len(frame), np.intp), self._model.predict(matrix)[:, None], False, facts
            )
        scores = np.zeros((len(frame), len(target.categories)))
        scores[:, class_positions(self._data.target, target)[self._model.classes_]] = (
            self._model.predict_proba(matrix)
        )
        return Predictions(scores.argmax(axis=1), scores, True, facts)
