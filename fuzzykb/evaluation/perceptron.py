"""The multilayer perceptron of the chimp selection paper, with the methods that a baseline needs."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fuzzykb.learners.common.task import Task
from fuzzykb.learners.selectors.perceptron import BATCH, Perceptrons
from fuzzykb.model.cells import Floats

_STEPS, _LEAST_EPOCHS = 2000, 5


class Perceptron:
    def __init__(self, task: Task) -> None:
        self.classes_, self._seed = np.arange(task.classes), int(task.rng.integers(2**31))

    def fit(self, matrix: Floats, y: NDArray[Any]) -> Self:
        classes = len(self.classes_)
        self._mean, self._spread = y.mean(), y.std() or 1.0
        goals = np.eye(classes)[y] if classes else (y[:, None] - self._mean) / self._spread
        self._network = Perceptrons(
            np.ones((1, matrix.shape[1]), bool), goals.shape[1], classes > 0, self._seed
        )
        self._network.train(matrix, goals, max(_STEPS, _LEAST_EPOCHS * len(y) // BATCH))
        return self

    def predict_proba(self, matrix: Floats) -> Floats:
        return np.asarray(self._network.layers(matrix)[-1][0], float)

    def predict(self, matrix: Floats) -> Floats:
        """For a numeric target."""
        return np.asarray(self._mean + self._spread * self.predict_proba(matrix)[:, 0])
