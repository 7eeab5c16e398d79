"""First-order Sugeno rules as arrays, on standardised inputs: their scores, loss and gradient."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuzzykb.model.cells import Floats, Integers

# In standard deviations. A narrower term would single out a few patients, and a wider one says nothing.
_NARROWEST, _WIDEST = 0.2, 10.0


@dataclass(frozen=True)
class SugenoNetwork:
    """`centres` and `sigmas` are by (rule, premise input), and `coefficients` by (score, rule, column).

    With one more axis in front of each, it is a population of networks.
    """

    centres: Floats
    sigmas: Floats
    coefficients: Floats

    def log_firings(self, premises: Floats) -> Floats:
        """By (rule, patient). `premises` is by (input, patient)."""
        precisions = self.sigmas**-2
        # The square of (value - centre), multiplied out so that no array needs both inputs and patients.
        logs = (self.centres * precisions) @ premises - 0.5 * precisions @ premises**2
        return np.asarray(logs - 0.5 * (self.centres**2 * precisions).sum(axis=-1, keepdims=True))

    def weights(self, premises: Floats) -> Floats:
        """Each rule's share of the firing, by (rule, patient)."""
        logs = self.log_firings(premises)
        firings = np.exp(logs - logs.max(axis=-2, keepdims=True))
        return np.asarray(firings / firings.sum(axis=-2, keepdims=True))

    def scores(self, premises: Floats, columns: Floats) -> Floats:
        """By (score, patient). `columns` is by (column, patient), and its first is all ones."""
        return np.asarray(
            np.einsum("...rn,...srn->...sn", self.weights(premises), self.coefficients @ columns)
        )


@dataclass(frozen=True)
class Objective:
    """The mean squared error on `goals`, by (score, patient), plus two penalties.

    `ridge` holds the rules' mean slopes near 0, and `pooling` holds each rule near the mean. `shares` are the
    patients' weights and add up to 1. With `classes`, goals are 1 or -1, and a score beyond its goal
    is no error. `signs`, by (score, 1, column), is 1 or -1 for a slope that may not point the other way.
    """

    premises: Floats
    columns: Floats
    goals: Floats
    shares: Floats
    classes: bool
    ridge: float = 0.0
    pooling: float = 0.0
    signs: Floats | None = None

    def take(self, rows: Integers) -> "Objective":
        premises, columns, goals, shares = (
            values.take(rows, axis=-1) for values in (self.premises, self.columns, self.goals, self.shares)
        )
        return replace(self, premises=premises, columns=columns, goals=goals, shares=shares)

    def errors(self, scores: Floats) -> Floats:
        errors = scores - self.goals
        return errors * (errors * self.goals < 0) if self.classes else errors

    def error(self, scores: Floats) -> Floats:
        return np.asarray((self.errors(scores) ** 2).sum(axis=-2) @ self.shares)

    def loss(self, network: SugenoNetwork) -> Floats:
        mean = network.coefficients.mean(axis=-2, keepdims=True)
        penalties = self.ridge * mean[..., 1:] ** 2, self.pooling * (network.coefficients - mean) ** 2
        error = self.error(network.scores(self.premises, self.columns))
        return error + sum(penalty.sum(axis=(-3, -2, -1)) for penalty in penalties)

    def gradient(self, network: SugenoNetwork) -> Floats:
        """Of the loss, for the centres and then for the logarithms of the sigmas."""
        weights, values = network.weights(self.premises), network.coefficients @ self.columns
        scores = (weights * values).sum(axis=1)
        by_score = 2 * self.errors(scores) * self.shares
        by_log_firing = weights * (by_score[:, None] * (values - scores[:, None])).sum(axis=0)
        distances = (self.premises - network.centres[:, :, None]) / network.sigmas[:, :, None]
        pulls = distances * by_log_firing[:, None]
        return np.stack([pulls.sum(axis=2) / network.sigmas, (pulls * distances).sum(axis=2)])

    def bounded(self, network: SugenoNetwork) -> SugenoNetwork:
        """With every term centred where there are patients, and of a sensible width, and no slope contrary."""
        centres, sigmas = network.centres.clip(*self._extent), network.sigmas.clip(_NARROWEST, _WIDEST)
        slopes = network.coefficients
        return SugenoNetwork(
            centres, sigmas, slopes if self.signs is None else slopes * (slopes * self.signs >= 0)
        )

    @cached_property
    def _extent(self) -> tuple[Floats, Floats]:
        return self.premises.min(axis=1), self.premises.max(axis=1)

    def regressors(self, network: SugenoNetwork) -> Floats:
        """By (rule and column, patient). The scores are linear in these."""
        regressors = network.weights(self.premises)[..., None, :] * self.columns
        return regressors.reshape(*regressors.shape[:-3], -1, len(self.shares))

    def penalty(self, rules: int) -> Floats:
        """Both penalties, as a quadratic form in one score's coefficients."""
        mean, slopes = np.full((rules, rules), 1 / rules), np.diag(np.arange(len(self.columns)) > 0)
        pooled = np.kron(np.eye(rules) - mean, np.eye(len(slopes)))
        return np.asarray(self.ridge / rules * np.kron(mean, slopes) + self.pooling * pooled)

    def least_squares(self, network: SugenoNetwork, penalty: Floats) -> SugenoNetwork:
        """The best consequents for its premises, fitted to the patients on whom it now errs at all."""
        regressors = self.regressors(network)
        scores = network.coefficients.reshape(len(self.goals), -1) @ regressors
        solved = []
        signs = np.zeros_like(network.coefficients) + (0 if self.signs is None else self.signs)
        for goals, short, own in zip(self.goals, scores * self.goals < 1, signs, strict=True):
            rows = short if self.classes and short.any() else slice(None)
            roots = np.sqrt(self.shares[rows])
            weighted = regressors[:, rows] * roots
            solved.append(
                _solve(weighted @ weighted.T + penalty, weighted @ (goals[rows] * roots), own.ravel())
            )
        return replace(network, coefficients=np.reshape(solved, network.coefficients.shape))


def _solve(products: Floats, links: Floats, signs: Floats) -> Floats:
    """The normal equations, with each coefficient that takes the wrong sign held at 0 (an active set)."""
    free = np.ones(len(links), bool)
    while True:
        solution = np.zeros(len(links))
        solution[free] = np.linalg.solve(products[np.ix_(free, free)], links[free])
        if not (wrong := solution * signs < 0).any():
            return solution
        free &= ~wrong
