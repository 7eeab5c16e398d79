"""Chimp optimisation, as a selector. docs/methods/selectors.md lists where it departs from its paper."""

import numpy as np

from fuzzykb.learners.common.task import Task
from fuzzykb.learners.selectors.perceptron import PerceptronWrapper
from fuzzykb.learners.selectors.swarm import SwarmOptions, select_by
from fuzzykb.model.cells import Floats, Integers

TITLE = "COA"
Options = SwarmOptions


def select(task: Task, options: Options) -> Integers:
    return select_by(move, task, options, PerceptronWrapper(task).errors if options.as_published else None)


def boldness(done: float) -> float:
    """The paper's f, which falls non-linearly from 2.5 to 0."""
    return 2.5 * (1 - done**2)


def follow(leaders: Floats, positions: Floats, a: Floats, c: Floats, m: Floats) -> Floats:
    """Equations 1 to 3: the mean over the leaders of leader - a |c leader - m position|."""
    return np.asarray((leaders[:, None] - a * abs(c * leaders[:, None] - m * positions)).mean(axis=0))


def move(leaders: Floats, positions: Floats, done: float, rng: np.random.Generator) -> Floats:
    # A step of the logistic map, which is chaotic at this rate.
    seeds = rng.random(positions.shape)
    chaos = 4 * seeds * (1 - seeds)
    first, second = rng.random((2, len(leaders), *positions.shape))
    hunted = follow(leaders, positions, boldness(done) * (2 * first - 1), 2 * second, chaos)
    return np.where(rng.random((len(positions), 1)) < 0.5, hunted, chaos)
