"""The multilayer perceptron of the chimp selection paper."""

from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from fuzzykb.learners.common.task import Task

# Sigmoid layers start on a plateau that a stopping rule takes for the end, so the steps are counted.
_STEPS, _BATCH, _LEAST_EPOCHS = 2000, 32, 5


def perceptron(task: Task) -> Any:
    """Two hidden layers of 10 sigmoid units, trained by SGD at a rate of 0.04."""
    rows = len(task.data.y)
    batch = min(_BATCH, rows)
    epochs = max(_LEAST_EPOCHS, _STEPS * batch // rows)
    network = (MLPClassifier if task.classes else MLPRegressor)(
        hidden_layer_sizes=(10, 10),
        activation="logistic",
        solver="sgd",
        learning_rate_init=0.04,
        batch_size=batch,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=int(task.rng.integers(2**31)),
    )
    return network if task.classes else TransformedTargetRegressor(network, transformer=StandardScaler())
