"""Density-based selection. docs/methods/selectors.md lists where it departs from its paper."""

import math
from collections.abc import Callable

import numpy as np

from fuzzykb.learners.common.options import make_options
from fuzzykb.learners.common.task import Task, Trial
from fuzzykb.learners.daco import ant_miner
from fuzzykb.learners.daco import method as daco
from fuzzykb.learners.selectors.fitness import RidgeWrapper, SelectorOptions, flipped
from fuzzykb.model.cells import Bools, Floats, Integers

TITLE = "DFS"
Options = SelectorOptions

_ROUNDS = 10
_BINS = 32


def select(task: Task, options: Options) -> Integers:
    apart, most = 1 - overlaps(task), options.most_of(len(task.data.inputs))
    ranking = np.argsort(-apart, kind="stable")
    if task.classes and task.wrapper:
        return _by_method(task, ranking[:most], task.wrapper(task), options)
    if task.classes and options.as_published:
        lists = daco.wrapper(task, make_options(ant_miner.Options, "daco", {"as_published": True}))
        return _by_method(task, ranking[:most], lists, options)
    return _by_ridge(task, ranking, apart, options)


def _by_method(task: Task, ranking: Integers, trial: Callable[[Bools], Trial], options: Options) -> Integers:
    """Each round has the method learn from a shorter run of the ranking.

    Densities can't show an input that matters only beside another, so those that the first round used stay in.
    """
    sizes = np.unique(np.geomspace(1, len(ranking), _ROUNDS).round().astype(np.intp))[::-1]
    masks = np.array([np.isin(np.arange(len(task.data.inputs)), ranking[:size]) for size in sizes])
    errors = np.empty(len(sizes))
    for turn, mask in enumerate(masks):
        errors[turn], used = trial(mask)
        if turn == 0 and not options.as_published:
            masks |= used
        task.progress((turn + 1) / len(sizes))
    return np.flatnonzero(masks[options.fitness(lambda _: errors, masks).argmin()])


def _by_ridge(task: Task, ranking: Integers, apart: Floats, options: Options) -> Integers:
    """The best leading run of the ranking, and then rounds that each add or drop one input."""
    wrapper = RidgeWrapper(task, options)
    trials = ranking.argsort() <= np.arange(wrapper.most)[:, None]
    best, least = trials[0], np.inf
    for turn in range(_ROUNDS):
        scores = options.fitness(wrapper.errors, trials)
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
