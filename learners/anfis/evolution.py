"""A real-coded genetic algorithm, with the operators and rates of the ANFIS-GA paper's Table 3."""

from collections.abc import Callable

import numpy as np

from fuzzykb.learners.common.task import Progress
from fuzzykb.model.cells import Floats

_CROSSOVER, _MUTATION, _MUTATION_RATE, _PRESSURE, _GAMMA = 0.4, 0.7, 0.1, 8.0, 0.7
# A smaller share off the cost is no reason to go on.
_PROGRESS = 0.003


def roulette(costs: Floats) -> Floats:
    """Each chromosome's chance to be a parent."""
    odds = np.exp(-_PRESSURE * costs / (costs.max() or 1))
    return np.asarray(odds / odds.sum())


def crossed(first: Floats, second: Floats, draws: Floats) -> Floats:
    """Two children for each pair. `draws` from 0 to 1 place a gene up to gamma beyond either parent's."""
    blend = draws * (1 + 2 * _GAMMA) - _GAMMA
    return np.concatenate([blend * first + (1 - blend) * second, blend * second + (1 - blend) * first])


def mutated(genes: Floats, finest: float, rng: np.random.Generator) -> Floats:
    """Steps of every size from `finest` to 1: small ones refine a chromosome, and large ones leave its valley."""
    steps = rng.normal(size=genes.shape) * finest ** rng.random((len(genes), 1))
    return np.asarray(genes + steps * (rng.random(genes.shape) < _MUTATION_RATE))


def offspring(genes: Floats, costs: Floats, finest: float, rng: np.random.Generator) -> Floats:
    size = len(genes)
    first, second = genes[rng.choice(size, (2, round(_CROSSOVER * size / 2)), p=roulette(costs))]
    mutants = mutated(genes[rng.integers(size, size=round(_MUTATION * size))], finest, rng)
    return np.vstack([crossed(first, second, rng.random(first.shape)), mutants])


def evolve(
    cost: Callable[[Floats], Floats],
    genes: Floats,
    finest: float,
    generations: int,
    patience: int,
    rng: np.random.Generator,
    progress: Progress = lambda share: None,
) -> Floats:
    """The best chromosome. Parents compete with their children, so it is never worse than any of the first."""
    size, costs, mark, marked = len(genes), cost(genes), np.inf, 0
    for generation in range(generations):
        young = offspring(genes, costs, finest, rng)
        genes, costs = np.vstack([genes, young]), np.r_[costs, cost(young)]
        # Float noise, which depends on the unit, must settle no tie.
        survivors = np.argsort(costs.round(9), kind="stable")[:size]
        genes, costs = genes[survivors], costs[survivors]
        if costs[0] < (1 - _PROGRESS) * mark:
            mark, marked = costs[0], generation
        elif generation - marked >= patience:
            break
        progress((generation + 1) / generations)
    return np.asarray(genes[0])
