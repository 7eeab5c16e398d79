"""ANFIS training: rules from fuzzy c-means, then least squares and gradient descent in turn."""

from dataclasses import replace

import numpy as np

from fuzzykb.learners.anfis.network import Objective, SugenoNetwork
from fuzzykb.learners.common.task import Progress
from fuzzykb.model.cells import Integers

_RIDGES = (10.0, 1.0, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-6)
_POOLINGS = (10.0, 0.1, 0.01, 1e-3, 1e-4, 1e-6, 1e-8)
_BLOCKS = 5
# A freer model must cut the held-out error by this share.
_WORTHWHILE = 0.01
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


def blocks_of(groups: Integers, patients: Integers) -> Integers:
    """Each row's held-out block. Each class's patients are dealt out in turn, with all their visits."""
    _, firsts, places = np.unique(patients, return_index=True, return_inverse=True)
    return np.asarray(np.argsort(groups[firsts], kind="stable").argsort()[places] % _BLOCKS)


def held_out_errors(network: SugenoNetwork, trials: list[Objective], blocks: Integers) -> list[float]:
    """Each objective's error when every block is scored by consequents fitted to the others."""
    first, regressors = trials[0], trials[0].regressors(network)
    weighted, parts = regressors * first.shares, [blocks == block for block in np.unique(blocks)]
    products = np.array([weighted[:, rows] @ regressors[:, rows].T for rows in parts])
    links = np.array([weighted[:, rows] @ first.goals[:, rows].T for rows in parts])
    # A little on the diagonal keeps the tiniest tables solvable.
    products, links = (
        products.sum(axis=0) - products + 1e-12 * np.eye(len(regressors)),
        links.sum(axis=0) - links,
    )
    errors: list[float] = []
    for trial in trials:
        scores = np.empty(first.goals.shape)
        solved = np.linalg.solve(products + trial.penalty(len(network.centres)), links)
        for rows, coefficients in zip(parts, solved, strict=True):
            scores[:, rows] = coefficients.T @ regressors[:, rows]
        errors.append(float(first.error(scores)))
        if errors[-1] > 1.05 * min(errors):  # the trials get ever freer, so the rest would be worse still
            break
    return errors


def choose_start(
    objective: Objective, sizes: list[int], blocks: Integers, rng: np.random.Generator
) -> tuple[SugenoNetwork, Objective]:
    """The number of rules, from `sizes`, and the two penalties that do best on held-out blocks."""
    # Classes that a boundary can part would otherwise drive the loss to 0 with ever steeper formulas.
    floor = objective.classes / len(blocks)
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
