"""ANFIS, then tuned by a genetic algorithm. docs/methods/anfis.md lists where it departs from its paper."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fuzzykb.learners.anfis import method as anfis
from fuzzykb.learners.anfis.evolution import evolve, mutated
from fuzzykb.learners.anfis.hybrid import HeldOut, held_out_errors, least_penalty
from fuzzykb.learners.anfis.network import Objective, SugenoNetwork
from fuzzykb.learners.anfis.sugeno_table import SugenoTable
from fuzzykb.learners.common.options import option
from fuzzykb.learners.common.task import Task
from fuzzykb.model import RuleBase
from fuzzykb.model.cells import Bools, Floats, Integers

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "ANFISGA", True, False

# Conditions are sought among this many numeric inputs: those of the formulas, and then the most telling others.
_CANDIDATES = 30
# No small step leads to two inputs that matter only together, so each first chromosome is one of the best of many.
_FIRST_DRAWS = 20
_LEAST_POOLING, _USUAL_POOLING = 1e-8, 1e-3
# The smallest mutation, in standard deviations: of a trained network's numbers, and of premises alone.
_FINEST_NUDGE, _FINEST_MOVE = 1e-3, 0.2
# A search spends about this many multiplications at most, which only a large table reaches.
_MOST_WORK, _BATCH_CELLS = 2e10, 500_000
# In Akaike's criterion a fitted number costs 2. One that a search has picked was measured to cost about this.
_OPTIMISM = 4.0


@dataclass(frozen=True)
class Options(anfis.Options):
    population: int = option(25, "Chromosomes in each generation.", least=4, most=1000)
    generations: int = option(24, "The most generations of a search.", published=1000)
    patience: int = option(8, "Generations without progress before a search stops.", published=1_000_000)


def fit(task: Task, options: Options) -> RuleBase:
    progress, task = task.progress, anfis.weighted(task, options)
    found = anfis.trained(task, options, lambda share: progress(share / 4))
    task = replace(task, progress=lambda share: progress((1 + 3 * share) / 4))
    table, network = (_tuned if options.as_published else _with_better_premises)(found, task, options)
    return table.as_model(network)


def _tuned(found: anfis.Trained, task: Task, options: Options) -> tuple[SugenoTable, SugenoNetwork]:
    """The paper's way: every number of the trained network is a gene, and the cost is the training RMSE."""
    table, network, objective = found[:3]

    def cost(genes: Floats) -> Floats:
        networks = objective.bounded(decoded(genes, network))
        return np.asarray(np.sqrt(objective.loss(networks)) + table.is_narrow(networks).sum(axis=1))

    genes = np.tile(encoded(network), (options.population, 1))
    genes[1:] = mutated(genes[1:], _FINEST_NUDGE, task.rng)
    best = evolve(cost, genes, _FINEST_NUDGE, options.generations, options.patience, task.rng, task.progress)
    tuned = table.widened(objective.bounded(decoded(best, network)), objective)
    return table, network if anfis.is_unsafe(table, tuned, options) else tuned


def _with_better_premises(
    found: anfis.Trained, task: Task, options: Options
) -> tuple[SugenoTable, SugenoNetwork]:
    """Search where gradient descent can't: which inputs the rules test, and in which valley their terms lie."""
    if len(found.network.centres) == 1:
        return found.table, found.network
    ridge, most = found.objective.ridge, anfis.most_inputs(task, options)
    others = np.setdiff1d(np.arange(len(task.data.inputs)), found.used)
    wide = SugenoTable(task, np.r_[found.used, others[:_CANDIDATES]], _CANDIDATES)
    blocks, objective = task.blocks(wide.rows, anfis.BLOCKS), wide.with_formulas_on(found.used)
    conditions = min(options.max_conditions, most)
    premises = Premises(replace(objective, ridge=ridge), blocks, options.max_rules, conditions)
    size = options.max_rules * len(objective.columns)
    affordable = int(_MOST_WORK / (options.population * size**2 * (len(blocks) + anfis.BLOCKS * size)))
    draws = int(np.clip(affordable // 2, 1, _FIRST_DRAWS))
    genes = premises.best_of_random(options.population, draws, task.rng)
    generations = int(np.clip(affordable - draws, 1, options.generations))
    best = evolve(premises.cost, genes, _FINEST_MOVE, generations, options.patience, task.rng, task.progress)
    networks, (tested,), (pooling,) = premises.decoded(best[None])
    inputs = wide.premise_inputs[tested]
    used = np.r_[inputs, found.used[~np.isin(found.used, inputs)]][:most]
    table = SugenoTable(task, used, len(inputs))
    coefficients = np.zeros((len(objective.goals), options.max_rules, len(table.objective.columns)))
    start = SugenoNetwork(networks.centres[0][:, tested], networks.sigmas[0][:, tested], coefficients)
    objective = replace(table.objective, ridge=ridge, pooling=float(pooling))
    table, network, objective = anfis.safely_trained(table, start, objective, options)
    [before], [after] = (
        held_out_errors(own, [goal], task.blocks(rows, anfis.BLOCKS))
        for own, goal, rows in (
            (found.network, found.objective, found.table.rows),
            (network, objective, table.rows),
        )
    )
    # The held-out blocks guided the search, so they flatter it. Akaike's criterion allows for that.
    optimism = math.exp(_OPTIMISM * start.centres.size / task.heads[table.rows].sum())
    return (table, network) if after * optimism < before else (found.table, found.network)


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


class Premises:
    """Chromosomes that hold each rule's terms on every candidate input, a key for each input, and the pooling.

    The inputs with the highest keys form the conditions. Consequents are no genes: least squares gives them.
    """

    def __init__(self, objective: Objective, blocks: Integers, rules: int, conditions: int) -> None:
        self._objective, self._blocks, self._conditions = objective, blocks, conditions
        self._shape = rules, len(objective.premises)
        self._ridge = replace(objective, pooling=0.0).penalty(rules)
        self._pooling = replace(objective, ridge=0.0, pooling=1.0).penalty(rules)

    def random(self, count: int, rng: np.random.Generator) -> Floats:
        """Each rule starts at a patient."""
        premises = self._objective.premises.T.clip(-2, 2)
        centres = premises[rng.integers(len(premises), size=(count, self._shape[0]))].reshape(count, -1)
        keys, pooling = rng.normal(0, 0.3, (count, self._shape[1])), rng.normal(size=(count, 1))
        return np.hstack([centres, rng.normal(-0.2, 0.2, centres.shape), keys, pooling])

    def best_of_random(self, count: int, draws: int, rng: np.random.Generator) -> Floats:
        """The best `count` of `draws` times as many."""
        drawn = [self.random(count, rng) for _ in range(draws)]
        costs = np.concatenate([self.cost(genes) for genes in drawn])
        return np.asarray(np.vstack(drawn)[np.argsort(costs.round(9), kind="stable")[:count]])

    def decoded(self, genes: Floats) -> tuple[SugenoNetwork, Bools, Floats]:
        """For rows of genes: the networks, which inputs they test, and their pooling."""
        size = math.prod(self._shape)
        centres, logs, keys, pooling = np.split(genes, [size, 2 * size, -1], axis=1)
        centres, logs = centres.reshape(-1, *self._shape), logs.reshape(-1, *self._shape)
        networks = self._objective.bounded(SugenoNetwork(centres, np.exp(logs), np.empty(0)))
        tested = np.argsort(-keys, axis=1, kind="stable").argsort(axis=1) < self._conditions
        least = max(least_penalty(self._objective), _LEAST_POOLING)
        return networks, tested, np.maximum(_USUAL_POOLING * 10 ** pooling[:, 0].clip(-9, 3), least)

    def cost(self, genes: Floats) -> Floats:
        """The RMSE on held-out blocks."""
        batches = min(len(genes), math.ceil(len(genes) * len(self._ridge) * len(self._blocks) / _BATCH_CELLS))
        return np.concatenate([self._cost(batch) for batch in np.array_split(genes, batches)])

    def _cost(self, genes: Floats) -> Floats:
        networks, tested, pooling = self.decoded(genes)
        networks = replace(networks, sigmas=np.where(tested[:, None], networks.sigmas, np.inf))
        held_out = HeldOut(networks, self._objective, self._blocks)
        return np.sqrt(held_out.error(self._ridge + pooling[:, None, None] * self._pooling))
