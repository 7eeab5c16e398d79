"""The loop that the chimp and whale selectors share. They differ only in how an agent moves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzykb.learners.common.options import option
from fuzzykb.learners.common.task import Progress, Task
from fuzzykb.learners.selectors.fitness import SelectorOptions, SubsetFitness
from fuzzykb.model.cells import Bools, Floats, Integers

# From the positions by (agent, input), best agent first, and the share of the search that is done.
Move = Callable[[Floats, float, np.random.Generator], Floats]

# An input is kept where the agent's position is above this.
_KEPT_FROM = 0.5


@dataclass(frozen=True)
class SwarmOptions(SelectorOptions):
    agents: int = option(20, "Chimps or whales in the group.", least=4, most=1000)
    iterations: int = option(100, "Moves that each chimp or whale makes.")


def select_by(move: Move, task: Task, options: SwarmOptions) -> Integers:
    wrapper = SubsetFitness(task, options)
    start = starting_positions(wrapper.strengths(), wrapper.most, options.agents, task.rng)
    if wrapper.most < wrapper.count:
        # Among thousands of inputs, a group that starts at random never gets as far as a greedy choice does.
        start[0] = (wrapper.greedy() + task.rng.random(wrapper.count)) * _KEPT_FROM
    best = search(move, wrapper.fitness, start, wrapper.most, options.iterations, task.rng, task.progress)
    return np.flatnonzero(best)


def starting_positions(strengths: Floats, most: int, agents: int, rng: np.random.Generator) -> Floats:
    """Subsets of every size. Half are random, and half favour the inputs that are strong alone."""
    odds = np.where(np.arange(agents)[:, None] % 2, 1.0, strengths**2)
    ranks = np.argsort(-odds / rng.exponential(size=odds.shape), axis=1).argsort(axis=1)
    kept = ranks < np.geomspace(most, 1, agents).round()[:, None]
    return np.asarray((kept + rng.random(kept.shape)) * _KEPT_FROM)


def subsets(positions: Floats, most: int) -> Bools:
    """The inputs whose position is over a half: the highest `most` if there are more, and at least one."""
    highest = np.argpartition(-positions, most - 1, axis=1)[:, :most]
    masks = np.zeros(positions.shape, bool)
    np.put_along_axis(masks, highest, np.take_along_axis(positions, highest, axis=1) > _KEPT_FROM, axis=1)
    masks[np.arange(len(masks)), positions.argmax(axis=1)] = True
    return masks


def search(
    move: Move,
    fitness: Callable[[Bools], Floats],
    positions: Floats,
    most: int,
    iterations: int,
    rng: np.random.Generator,
    progress: Progress = lambda share: None,
) -> Bools:
    """The best subset found. An agent keeps a move only if it is better for it."""
    scores = fitness(subsets(positions, most))
    for turn in range(iterations):
        order = np.argsort(scores, kind="stable")
        positions, scores = positions[order], scores[order]
        # An agent on the leader's own subset has no distance left to move by, so it starts afresh.
        arrived = np.flatnonzero(scores[1:] == scores[0]) + 1
        positions[arrived], scores[arrived] = rng.random((len(arrived), positions.shape[1])), np.inf
        moved = _in_part(positions[0], move(positions, turn / iterations, rng).clip(0, 1), rng)
        found = fitness(subsets(moved, most))
        better = found < scores
        positions[better], scores[better] = moved[better], found[better]
        progress((turn + 1) / iterations)
    return np.asarray(subsets(positions, most)[scores.argmin()])


def _in_part(leader: Floats, moved: Floats, rng: np.random.Generator) -> Floats:
    """Each agent takes its move along a few inputs, and the leader's place along the rest.

    A move along all of many inputs would undo as much as it gains. The few are drawn from those that the
    move would add or drop, and as many of each, however few the leader keeps.
    """
    kept = leader > _KEPT_FROM
    changed = (moved > _KEPT_FROM) != kept
    drops, adds = ((changed & side).sum(axis=1, keepdims=True) for side in (kept, ~kept))
    reach = 2 ** rng.uniform(-1, 2.5, (2, len(moved), 1))
    chances = np.where(kept, reach[0] / np.maximum(drops, 1), reach[1] / np.maximum(adds, 1))
    return np.where(changed & (rng.random(moved.shape) < chances), moved, leader)
