"""ANFIS training: rules from fuzzy c-means, then least squares and gradient descent in turn."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from fuzzykb.learners.anfis.network import Objective, SugenoNetwork
from fuzzykb.learners.common.task import Progress
from fuzzykb.model.cells import Floats, Integers

_RIDGES = (10.0, 1.0, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-6)
_POOLINGS = (10.0, 0.1, 0.01, 1e-3, 1e-4, 1e-6, 1e-8)
# A freer model must cut the held-out error by this share.
_WORTHWHILE = 0.03
_FIRST_STEP, _LEAST_STEP = 0.3, 1e-4


def clustered(objective: Objective, rules: int, rng: np.random.Generator) -> SugenoNetwork:
    """A rule for each fuzzy c-means cluster, whose terms have that cluster's centre and spread."""
    premises, shape = objective.premises, (len(objective.goals), rules, len(objective.columns))
    if rules == 1:
        return SugenoNetwork(np.zeros((1, len(premises))), np.ones((1, len(premises))), np.zeros(shape))
    from skfuzzy.cluster import cmeans  # slow to import, and every command that learns loads this module

    # Its own start would reseed NumPy's global generator.
    start = rng.dirichlet(np.full(rules, 0.1), premises.shape[1]).T
    centres, memberships, *_ = cmeans(premises.clip(-4, 4), rules, 2, 0.1, 20, init=start)
    shares = memberships / memberships.sum(axis=1, keepdims=True)
    variances = np.einsum("rn,rin->ri", shares, (premises - centres[:, :, None]) ** 2)
    return objective.bounded(SugenoNetwork(centres, np.sqrt(variances), np.zeros(shape)))


class HeldOut:
    """Scores every block of rows by consequents fitted to the others, for one network or a population."""

    def __init__(self, network: SugenoNetwork, objective: Objective, blocks: Integers) -> None:
        order = np.argsort(blocks, kind="stable")
        self._objective = objective = objective.take(order)
        edges = [0, *(np.flatnonzero(np.diff(blocks[order])) + 1), len(order)]
        parts, roots = [slice(*pair) for pair in pairwise(edges)], np.sqrt(objective.shares)
        regressors = objective.regressors(network)
        self._regressors = [regressors[..., rows] for rows in parts]
        weighted, goals = regressors * roots, (objective.goals * roots).T
        products = np.array([weighted[..., rows] @ weighted[..., rows].mT for rows in parts])
        links = np.array([weighted[..., rows] @ goals[rows] for rows in parts])
        # A little on the diagonal keeps the tiniest tables solvable.
        self._products = products.sum(axis=0) + 1e-12 * np.eye(products.shape[-1]) - products
        self._links = links.sum(axis=0) - links

    def error(self, penalty: Floats) -> Floats:
        solved = np.linalg.solve(self._products + penalty, self._links)
        scores = [own.mT @ regressors for own, regressors in zip(solved, self._regressors, strict=True)]
        return self._objective.error(np.concatenate(scores, axis=-1))


def held_out_errors(network: SugenoNetwork, trials: list[Objective], blocks: Integers) -> list[float]:
    """The error under each objective's penalties."""
    held_out, errors = HeldOut(network, trials[0], blocks), list[float]()
    for trial in trials:
        errors.append(float(held_out.error(trial.penalty(len(network.centres)))))
        if errors[-1] > 1.05 * min(errors):  # the trials get ever freer, so the rest would be worse still
            break
    return errors


def least_penalty(objective: Objective) -> float:
    """Classes that a boundary can part would otherwise drive the loss to 0 with ever steeper formulas."""
    return objective.classes / len(objective.shares)


def choose_start(
    objective: Objective, sizes: list[int], blocks: Integers, rng: np.random.Generator
) -> tuple[SugenoNetwork, Objective]:
    """The number of rules, from `sizes`, and the two penalties that do best on held-out blocks."""
    floor = least_penalty(objective)
    trials = [replace(objective, ridge=ridge) for ridge in dict.fromkeys(np.maximum(_RIDGES, floor))]
    objective = trials[np.argmin(held_out_errors(clustered(objective, 1, rng), trials, blocks))]
    trials, least = (
        [replace(objective, pooling=pooling) for pooling in dict.fromkeys(np.maximum(_POOLINGS, floor))],
        np.inf,
    )
    for size in sizes:
        network = clustered(objective, size, rng)
        for trial, error in zip(trials, held_out_errors(network, trials, blocks), strict=False):
            if error < (1 - _WORTHWHILE) * least:
                best, least = (network, trial), error
    return best


def train(
    network: SugenoNetwork, objective: Objective, epochs: int, progress: Progress = lambda share: None
) -> SugenoNetwork:
    """Jang's hybrid rule. The step grows while the loss falls, and one that raises it is taken back."""
    penalty = objective.penalty(len(network.centres))
    network = objective.least_squares(network, penalty)
    least, step = objective.loss(network), _FIRST_STEP
    for epoch in range(epochs):
        gradient = objective.gradient(network)
        for_centres, for_sigmas = step * gradient / (np.linalg.norm(gradient) or 1)
        moved = SugenoNetwork(
            network.centres - for_centres, network.sigmas * np.exp(-for_sigmas), network.coefficients
        )
        moved = objective.least_squares(objective.bounded(moved), penalty)
        if (loss := objective.loss(moved)) < least:
            network, least, step = moved, loss, step * 1.1
        elif (step := step / 2) < _LEAST_STEP:
            break
        progress((epoch + 1) / epochs)
    return network
