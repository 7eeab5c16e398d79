"""The chimp paper's multilayer perceptron, trained for many subsets of the inputs at once."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzykb.learners.common.design import Design
from fuzzykb.learners.common.task import Task
from fuzzykb.model.cells import Bools, Floats

Layer = NDArray[np.floating[Any]]

_HIDDEN, _RATE, _MOMENTUM, BATCH = (10, 10), 0.04, 0.9, 32
# A search trains 2,000 networks, so each gets fewer steps than the final one. They take it off its first plateau.
_WRAPPER_STEPS = 400
_MOST_ROWS, _BLOCKS = 5000, 3


class Perceptrons:
    """Two hidden layers of 10 sigmoid units, trained by SGD with momentum.

    There is one for each row of `masks`, which marks the columns that it sees. All start from the same weights
    and meet the same batches, so only their columns set them apart. With `classes` they end in a softmax.
    """

    def __init__(self, masks: Bools, outputs: int, classes: bool, seed: int) -> None:
        self._rng, self._classes = np.random.default_rng(seed), classes
        self._masks = masks[:, :, None].astype(np.float32)
        self.weights: list[Layer] = []
        for shape in pairwise((masks.shape[1], *_HIDDEN, outputs)):
            first = self._rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))  # Glorot's
            self.weights.append(np.tile(first.astype(np.float32), (len(masks), 1, 1)))
        self.weights[0] *= self._masks
        self.biases = [np.zeros_like(weights[:, :1]) for weights in self.weights]

    def layers(self, matrix: Floats) -> list[Layer]:
        """The matrix, by (patient, column), and then each layer's values by (network, patient, unit)."""
        layers: list[Layer] = [matrix.astype(np.float32, copy=False)]
        for weights, biases in zip(self.weights[:-1], self.biases, strict=False):
            layers.append(0.5 + 0.5 * np.tanh(0.5 * (layers[-1] @ weights + biases)))
        last = layers[-1] @ self.weights[-1] + self.biases[-1]
        if self._classes:
            last = np.exp(last.clip(-40, 40))
            last /= last @ np.ones((last.shape[-1], 1), np.float32)
        return [*layers, last]

    def gradients(self, matrix: Floats, goals: Floats) -> list[Layer]:
        """Of the mean cross-entropy, or half the squared error: for the weights, and then for the biases."""
        layers, ones = self.layers(matrix), np.ones((1, len(matrix)), np.float32)
        errors = [(layers[-1] - goals.astype(np.float32, copy=False)) / len(matrix)]
        for weights, layer in zip(self.weights[:0:-1], layers[-2:0:-1], strict=True):
            errors.insert(0, errors[0] @ weights.mT * layer * (1 - layer))
        for_weights = [layer.mT @ error for layer, error in zip(layers, errors, strict=False)]
        for_weights[0] *= self._masks
        return [*for_weights, *(ones @ error for error in errors)]

    def train(self, matrix: Floats, goals: Floats, steps: int) -> None:
        """Sigmoid layers start on a plateau that a stopping rule takes for the end, so the steps are counted."""
        epochs = -(-steps * BATCH // len(matrix))
        order = np.concatenate([self._rng.permutation(len(matrix)) for _ in range(epochs)])
        parameters = [*self.weights, *self.biases]
        velocities = [np.zeros_like(values) for values in parameters]
        for rows in order[: steps * BATCH].reshape(steps, BATCH):
            gradients = self.gradients(matrix[rows], goals[rows])
            for values, velocity, gradient in zip(parameters, velocities, gradients, strict=True):
                velocity *= _MOMENTUM
                velocity -= _RATE * gradient
                values += velocity


class PerceptronWrapper:
    """Judges a subset by the perceptron's error on a third of the patients, when it learns from the rest."""

    def __init__(self, task: Task) -> None:
        rows, self._weights = task.sample(_MOST_ROWS, quietly=True)
        values, y = task.data.values[:, rows], task.data.y[rows]
        design, self._classes = Design(task.data.inputs, values), bool(task.classes)
        self._matrix, self._owners = design.matrix(values), design.owners
        self._goals = np.eye(task.classes)[y] if task.classes else (y[:, None] - y.mean()) / (y.std() or 1)
        self._held_out, self._seed = task.blocks(rows, _BLOCKS) == 1, int(task.rng.integers(2**31))
        self._known: dict[bytes, float] = {}

    def errors(self, masks: Bools) -> Floats:
        """The error rate, or for a number the squared error as a share of its variance."""
        fresh = {mask.tobytes(): mask for mask in masks if mask.tobytes() not in self._known}
        if fresh:
            self._known.update(zip(fresh, self._errors(np.array(list(fresh.values()))).tolist(), strict=True))
        return np.array([self._known[mask.tobytes()] for mask in masks])

    def _errors(self, masks: Bools) -> Floats:
        held_out = self._held_out
        networks = Perceptrons(masks[:, self._owners], self._goals.shape[1], self._classes, self._seed)
        networks.train(self._matrix[~held_out], self._goals[~held_out], _WRAPPER_STEPS)
        found, goals = networks.layers(self._matrix[held_out])[-1], self._goals[held_out]
        wrong = (
            found.argmax(axis=2) != goals.argmax(axis=1) if self._classes else (found - goals)[..., 0] ** 2
        )
        return np.asarray(wrong @ self._weights[held_out] / (self._weights[held_out].sum() or 1))
