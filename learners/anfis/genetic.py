"""ANFIS, then tuned by a genetic algorithm. docs/methods/anfis.md lists where it departs from its paper."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzykb.learners.anfis import method as anfis
from fuzzykb.learners.anfis.network import SugenoNetwork
from fuzzykb.learners.common.options import option
from fuzzykb.learners.common.task import Progress, Task
from fuzzykb.model import RuleBase
from fuzzykb.model.cells import Floats

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "ANFISGA", True, False

# The paper's Table 3.
_CROSSOVER, _MUTATION, _MUTATION_RATE, _PRESSURE, _GAMMA = 0.4, 0.7, 0.1, 8.0, 0.7
# A smaller share off the RMSE is no reason to go on.
_PROGRESS = 0.003


@dataclass(frozen=True)
class Options(anfis.Options):
    population: int = option(25, "Chromosomes in each generation.", least=4, most=1000)
    generations: int = option(1000, "The most generations of a search.")
    patience: int = option(30, "Generations without progress before a search stops.")


def fit(task: Task, options: Options) -> RuleBase:
    table, network, objective = anfis.trained(task, options, lambda share: task.progress(share / 4))
    best = evolve(
        lambda genes: np.sqrt(objective.loss(objective.bounded(decoded(genes, network)))),
        encoded(network),
        options,
        task.rng,
        lambda share: task.progress((1 + 3 * share) / 4),
    )
    tuned = table.widened(objective.bounded(decoded(best, network)), objective)
    return table.as_model(network if table.contradicts(tuned) else tuned)


def encoded(network: SugenoNetwork) -> Floats:
    return np.concatenate([network.centres, np.log(network.sigmas), network.coefficients], axis=None)


def decoded(genes: Floats, like: SugenoNetwork) -> SugenoNetwork:
    """One chromosome as a network, or rows of them as a population."""
    centres, logs, coefficients = np.split(genes, [like.centres.size, 2 * like.centres.size], axis=-1)
    shape = (*genes.shape[:-1], *like.centres.shape)
    return SugenoNetwork(
        centres.reshape(shape),
        np.exp(logs).reshape(shape),
        coefficients.reshape(*genes.shape[:-1], *like.coefficients.shape),
    )


def roulette(costs: Floats) -> Floats:
    """Each chromosome's chance to be a parent."""
    odds = np.exp(-_PRESSURE * costs / (costs.max() or 1))
    return np.asarray(odds / odds.sum())


def crossed(first: Floats, second: Floats, draws: Floats) -> Floats:
    """Two children for each pair. `draws` from 0 to 1 place a gene up to gamma beyond either parent's."""
    blend = draws * (1 + 2 * _GAMMA) - _GAMMA
    return np.concatenate([blend * first + (1 - blend) * second, blend * second + (1 - blend) * first])


def mutated(genes: Floats, rng: np.random.Generator) -> Floats:
    """Steps of every size: small ones refine a trained network, and large ones leave its valley."""
    steps = rng.normal(size=genes.shape) * 10 ** rng.uniform(-3, -0.5, (len(genes), 1))
    return np.asarray(genes + steps * (rng.random(genes.shape) < _MUTATION_RATE))


def evolve(
    cost: Callable[[Floats], Floats],
    start: Floats,
    options: Options,
    rng: np.random.Generator,
    progress: Progress = lambda share: None,
) -> Floats:
    """The best chromosome. Parents compete with their children, so it is never worse than `start`."""
    size = options.population
    genes = np.vstack([start, mutated(np.tile(start, (size - 1, 1)), rng)])
    costs, mark, marked = cost(genes), np.inf, 0
    for generation in range(options.generations):
        first, second = genes[rng.choice(size, (2, round(_CROSSOVER * size / 2)), p=roulette(costs))]
        mutants = mutated(genes[rng.integers(size, size=round(_MUTATION * size))], rng)
        young = np.vstack([crossed(first, second, rng.random(first.shape)), mutants])
        genes, costs = np.vstack([genes, young]), np.r_[costs, cost(young)]
        survivors = np.argsort(costs, kind="stable")[:size]
        genes, costs = genes[survivors], costs[survivors]
        if costs[0] < (1 - _PROGRESS) * mark:
            mark, marked = costs[0], generation
        elif generation - marked >= options.patience:
            break
        progress((generation + 1) / options.generations)
    return np.asarray(genes[0])
