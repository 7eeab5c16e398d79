"""Whale optimisation, as a selector. docs/methods/selectors.md lists where it departs from its paper."""

import numpy as np

from fuzzykb.learners.common.task import Task
from fuzzykb.learners.selectors.swarm import SwarmOptions, select_by
from fuzzykb.model.cells import Floats, Integers

TITLE = "WOA"
Options = SwarmOptions


def select(task: Task, options: Options) -> Integers:
    return select_by(move, task, options)


def encircle(best: Floats, others: Floats, positions: Floats, a: Floats, c: Floats) -> Floats:
    """Equations 1, 2, 5 and 6: close in on the best whale where |A| < 1, and roam by another elsewhere."""
    guides = np.where(abs(a) < 1, best, others)
    return np.asarray(guides - a * abs(c * guides - positions))


def spiral(best: Floats, positions: Floats, turns: Floats) -> Floats:
    """Equation 7, with b = 1. `turns` is the paper's l."""
    return np.asarray(abs(best - positions) * np.exp(turns) * np.cos(2 * np.pi * turns) + best)


def move(leaders: Floats, positions: Floats, done: float, rng: np.random.Generator) -> Floats:
    agents = len(positions)
    first, second = rng.random((2, *positions.shape))
    others = positions[rng.integers(agents, size=agents)]
    circled = encircle(leaders[0], others, positions, 2 * (1 - done) * (2 * first - 1), 2 * second)
    spiralled = spiral(leaders[0], positions, rng.uniform(-1, 1, (agents, 1)))
    return np.where(rng.random((agents, 1)) < 0.5, circled, spiralled)
