"""Density-based selection. docs/methods/selectors.md lists where it departs from its paper."""

import math

import numpy as np

from fuzzykb.learners.common.task import Task
from fuzzykb.learners.selectors.fitness import SelectorOptions, SubsetFitness, flipped
from fuzzykb.model.cells import Floats, Integers

TITLE = "DFS"
Options = SelectorOptions

_ROUNDS = 10
_BINS = 32


def select(task: Task, options: Options) -> Integers:
    wrapper, apart = SubsetFitness(task, options), 1 - overlaps(task)
    ranking = np.argsort(-apart, kind="stable")
    trials = ranking.argsort() <= np.arange(wrapper.most)[:, None]
    best, least = trials[0], np.inf
    for turn in range(_ROUNDS):
        scores = wrapper.fitness(trials)
        if scores.min() >= least:
            break
        best, least = trials[scores.argmin()], scores.min()
        trials = flipped(best, ranking[: 3 * wrapper.most])
        task.progress((turn + 1) / _ROUNDS)
    # A linear model has no use for a strong input that another repeats, but a rule may well prefer it.
    strongest = [
        at
        for at in ranking[: math.isqrt(min(len(ranking), len(task.weights) // 8))]
        if not best[at] and apart[at] > apart.max() / 2
    ]
    return np.array([*np.flatnonzero(best), *strongest][: wrapper.most])


def overlaps(task: Task) -> Floats:
    """Each input's overlap, from its known cells. A numeric target's thirds stand in for classes."""
    y = task.data.y
    groups = y if task.classes else np.searchsorted(np.quantile(y, [1 / 3, 2 / 3]), y)
    found = []
    for variable, values in zip(task.data.inputs, task.data.values, strict=True):
        known = ~np.isnan(values)
        found.append(
            overlap(densities(values[known], groups[known], task.weights[known], bool(variable.categories)))
        )
    return np.array(found)


def overlap(densities: Floats) -> float:
    """The mean over the classes of the area under both its density and the largest other one."""
    if len(densities) < 2:
        return 1.0
    # The highest class is cut down to the second highest, and every other lies under the highest.
    second = np.sort(densities, axis=0)[-2]
    return float(np.minimum(densities, second).sum(axis=1).mean())


def densities(values: Floats, groups: Integers, weights: Floats, categorical: bool) -> Floats:
    """By (class, bin), for the classes that have a value. Each row adds up to 1."""
    _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
    # Overlap is the same on any rising scale, and on ranks no wild entry squeezes the rest into one bin.
    middles = (counts.cumsum() - counts / 2) / len(values)
    bins, width = (levels, len(counts)) if categorical else ((middles[levels] * _BINS).astype(np.intp), _BINS)
    table = np.bincount(groups * width + bins, weights, (groups.max() + 1) * width).reshape(-1, width)
    table = table[table.any(axis=1)]
    if not categorical:
        # Silverman's bandwidth, for ranks, whose standard deviation is 0.29 of their span.
        bandwidth = 1.06 * 0.29 * _BINS * (len(values) / len(table)) ** -0.2
        table = table @ np.exp(
            -0.5 * (np.subtract.outer(np.arange(_BINS), np.arange(_BINS)) / bandwidth) ** 2
        )
    return np.asarray(table / table.sum(axis=1, keepdims=True))
