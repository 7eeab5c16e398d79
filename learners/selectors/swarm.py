"""The loop that the chimp and whale selectors share. They differ only in how an agent moves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzykb.learners.common.options import option
from fuzzykb.learners.common.task import Progress, Task
from fuzzykb.learners.selectors.fitness import RidgeWrapper, SelectorOptions
from fuzzykb.model.cells import Bools, Floats, Integers

# From the leaders' positions, best first, the agents' by (agent, input), and the share of the search that is done.
Move = Callable[[Floats, Floats, float, np.random.Generator], Floats]

# The chimps' attacker, barrier, chaser and driver. Whales follow only the first.
_LEADERS = 4
# An input is kept where the agent's position is above this.
_KEPT_FROM = 0.5


@dataclass(frozen=True)
class SwarmOptions(SelectorOptions):
    agents: int = option(20, "Chimps or whales in the group.", least=4, most=1000)
    iterations: int = option(100, "Moves that each chimp or whale makes.")


def select_by(
    move: Move, task: Task, options: SwarmOptions, errors: Callable[[Bools], Floats] | None = None
) -> Integers:
    """Without `errors`, subsets are judged by the ridge model."""
    wrapper = RidgeWrapper(task, options)
    if options.as_published:
        start = task.rng.random((options.agents, wrapper.count))
    else:
        start = starting_positions(wrapper.strengths(), wrapper.most, options.agents, task.rng)
    if wrapper.most < wrapper.count and not options.as_published:
        # Among thousands of inputs, a group that starts at random never gets as far as a greedy choice does.
        start[0] = (wrapper.greedy() + task.rng.random(wrapper.count)) * _KEPT_FROM
    return np.flatnonzero(search(move, errors or wrapper.errors, start, options, task.rng, task.progress))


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
    errors: Callable[[Bools], Floats],
    positions: Floats,
    options: SwarmOptions,
    rng: np.random.Generator,
    progress: Progress = lambda share: None,
) -> Bools:
    """The best subset found. An agent takes every move as published, and otherwise only one that is better for it."""
    most = options.most_of(positions.shape[1])
    scores = options.fitness(errors, subsets(positions, most))
    leaders, leading = _best(positions, scores)
    for turn in range(options.iterations):
        moved = move(leaders, positions, turn / options.iterations, rng).clip(0, 1)
        found = options.fitness(errors, subsets(moved, most))
        taken = (found < scores - 1e-12) | options.as_published
        positions, scores = np.where(taken[:, None], moved, positions), np.where(taken, found, scores)
        leaders, leading = _best(np.r_[leaders, moved], np.r_[leading, found])
        progress((turn + 1) / options.iterations)
    return np.asarray(subsets(leaders, most)[0])


def _best(positions: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """The leaders, which hold different subsets as far as there are any. Float noise settles no tie."""
    _, firsts = np.unique(scores.round(12), return_index=True)
    chosen = np.resize(firsts, _LEADERS)
    return positions[chosen], scores[chosen]
