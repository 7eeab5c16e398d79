"""The fitness of subsets of inputs, which every selector shares."""

from dataclasses import dataclass

import numpy as np

from fuzzykb.learners.common.design import Design
from fuzzykb.learners.common.options import option
from fuzzykb.learners.common.task import Task
from fuzzykb.model.cells import Bools, Floats, Integers

MOST_INPUTS = 100
MAX_INPUTS_HELP = "The most inputs to use: 100 for a selector; for ANFIS 8, or all that a selector keeps."

_MOST_ROWS = 10_000
# Standard deviations, so that a few wild entries can't hide a good input.
_FARTHEST = 4.0
_ROWS_FOR_A_BEND = 5
# Beyond this, the products of all pairs of columns would take too much memory.
_MOST_STORED_COLUMNS = 3000
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class SelectorOptions:
    max_inputs: int | None = option(None, MAX_INPUTS_HELP)
    alpha: float = option(
        0.99, "A selector's weight on error. The rest is on the share of inputs kept.", float, 0, 1
    )


class SubsetFitness:
    """Judges a subset by a ridge model's generalised cross-validation error, which has a closed form.

    Subsets are given as masks by (subset, input).
    """

    def __init__(self, task: Task, options: SelectorOptions, bends: bool = True) -> None:
        data, self._alpha = task.data, options.alpha
        self.count = len(data.inputs)
        self.most = min(options.max_inputs or MOST_INPUTS, self.count)
        rows, weights = task.sample(_MOST_ROWS, quietly=True)
        self._rows, shares = len(rows), weights / weights.sum()
        design = Design(data.inputs, data.values[:, rows])
        matrix, self._owners = design.matrix(data.values[:, rows]).clip(-_FARTHEST, _FARTHEST), design.owners
        if bends and len(rows) >= _ROWS_FOR_A_BEND * matrix.shape[1]:
            # A second column lets an input count when both its low and its high values are bad.
            numeric = np.array([not data.inputs[at].categories for at in self._owners])
            matrix = np.hstack([matrix, abs(matrix[:, numeric])])
            self._owners = np.r_[self._owners, self._owners[numeric]]
        # A gap counts as the column's mean, so that which cells are blank is no reason to keep an input.
        known = ~np.isnan(data.values[:, rows])[self._owners].T
        matrix = np.where(known, matrix, (matrix * known).sum(axis=0) / np.maximum(known.sum(axis=0), 1))
        y = data.y[rows]
        goals = _centred(np.eye(task.classes)[y] if task.classes else y[:, None], shares)
        # The last column is all zeros, and pads short subsets.
        self._columns = np.vstack([_centred(matrix, shares).T, np.zeros(len(rows))])
        self._links = self._columns @ goals / (np.linalg.norm(goals) or 1)
        self._products = (
            self._columns @ self._columns.T if len(self._owners) <= _MOST_STORED_COLUMNS else None
        )
        # The more columns there are to choose from, the easier it is to fit noise.
        self.ridge = max(matrix.shape[1] / len(rows), 1e-3) * 0.3

    def fitness(self, masks: Bools) -> Floats:
        """alpha x error + (1 - alpha) x the share of inputs kept. Less is better."""
        sizes = masks.sum(axis=1)
        fitness = self._alpha * self.errors(masks) + (1 - self._alpha) * sizes / self.count
        return np.where((sizes == 0) | (sizes > self.most), np.inf, fitness)

    def errors(self, masks: Bools) -> Floats:
        """Squared error on new patients, as a share of the error of always giving the mean."""
        used = masks[:, self._owners]
        width = max(1, int(used.sum(axis=1).max()))
        order = np.argsort(~used, axis=1, kind="stable")[:, :width]
        columns = np.where(np.take_along_axis(used, order, axis=1), order, -1)
        step = max(1, _BATCH_CELLS // (width * (self._rows if self._products is None else width)))
        return np.concatenate([self._errors(columns[at : at + step]) for at in range(0, len(masks), step)])

    def _errors(self, columns: Integers) -> Floats:
        if self._products is None:
            chosen = self._columns[columns]
            products = chosen @ chosen.mT
        else:
            products = self._products[columns[:, :, None], columns[:, None]]
        links = self._links[columns]
        slopes = np.linalg.solve(products + self.ridge * np.eye(columns.shape[1]), links)
        unexplained = 1 - (slopes * links).sum(axis=(1, 2))
        freedom = 1 + (columns >= 0).sum(axis=1) / (1 + self.ridge)
        return np.asarray(unexplained / np.maximum(1 - freedom / self._rows, 1e-3) ** 2)

    def strengths(self) -> Floats:
        """How strongly each input goes with the target when taken alone."""
        return np.bincount(self._owners, (self._links[:-1] ** 2).sum(axis=1), self.count).astype(float)

    def greedy(self) -> Bools:
        """The `most` inputs that explain most when taken one column at a time, each beside those before."""
        links, spreads = self._links[:-1].copy(), (self._columns[:-1] ** 2).sum(axis=1) + self.ridge
        # The Cholesky factor grows by a row a step, so that no step solves anything afresh.
        factor, mask = np.empty((0, len(links))), np.zeros(self.count, bool)
        while mask.sum() < self.most:
            at = np.where(mask[self._owners], -1, (links**2).sum(axis=1) / spreads).argmax()
            row = (self._columns[:-1] @ self._columns[at] - factor[:, at] @ factor) / np.sqrt(spreads[at])
            links -= np.outer(row, links[at] / np.sqrt(spreads[at]))
            spreads = np.maximum(spreads - row**2, self.ridge)
            factor, mask[self._owners[at]] = np.vstack([factor, row]), True
        return mask

    def forward(self) -> Integers:
        """Inputs in the order that they help, each added to those before, until none does."""
        kept: list[int] = []
        least = np.inf
        while len(kept) < self.most:
            rest = np.setdiff1d(np.arange(self.count), kept)
            errors = self.errors(flipped(np.isin(np.arange(self.count), kept), rest))
            if errors.min() >= least:
                break
            least = errors.min()
            kept.append(rest[errors.argmin()])
        return np.array(kept)


def flipped(mask: Bools, places: Integers) -> Bools:
    """A copy of a subset for each of `places`, with that input added or dropped."""
    return np.asarray(mask ^ (places[:, None] == np.arange(len(mask))))


def _centred(columns: Floats, shares: Floats) -> Floats:
    """Scaled so that a product of two columns is their weighted covariance."""
    return np.asarray((columns - shares @ columns) * np.sqrt(shares)[:, None])
