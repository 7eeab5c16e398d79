"""The fitness of subsets of inputs, which every selector shares."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzykb.learners.common.design import Design
from fuzzykb.learners.common.options import PaperOptions, option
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
# Products are sought among this many columns at most, for the first few classes, and the clearest few are kept.
_MOST_PAIRED, _CLASSES_PAIRED, _MOST_PRODUCTS = 200, 3, 10
# The chance that a table with no joint effect gets a product.
_FALSE_ALARMS = 0.01


@dataclass(frozen=True)
class SelectorOptions(PaperOptions):
    max_inputs: int | None = option(None, MAX_INPUTS_HELP)
    alpha: float = option(
        0.99, "A selector's weight on error. The rest is on the share of inputs kept.", float, 0, 1
    )

    def most_of(self, count: int) -> int:
        return min(self.max_inputs or MOST_INPUTS, count)

    def fitness(self, errors: Callable[[Bools], Floats], masks: Bools) -> Floats:
        """alpha x error + (1 - alpha) x the share of inputs kept, for masks by (subset, input). Less is better."""
        sizes, count = masks.sum(axis=1), masks.shape[1]
        fitness = self.alpha * errors(masks) + (1 - self.alpha) * sizes / count
        return np.where((sizes == 0) | (sizes > self.most_of(count)), np.inf, fitness)


class RidgeWrapper:
    """Judges a subset by a ridge model's generalised cross-validation error, which has a closed form.

    Subsets are given as masks by (subset, input).
    """

    def __init__(self, task: Task, options: SelectorOptions) -> None:
        data = task.data
        self.count = len(data.inputs)
        self.most = options.most_of(self.count)
        rows, weights = task.sample(_MOST_ROWS, quietly=True)
        self._rows, shares = len(rows), weights / weights.sum()
        design = Design(data.inputs, data.values[:, rows])
        matrix, self._owners = design.matrix(data.values[:, rows]).clip(-_FARTHEST, _FARTHEST), design.owners
        if len(rows) >= _ROWS_FOR_A_BEND * matrix.shape[1]:
            # A second column lets an input count when both its low and its high values are bad.
            numeric = np.array([not data.inputs[at].categories for at in self._owners])
            matrix = np.hstack([matrix, abs(matrix[:, numeric])])
            self._owners = np.r_[self._owners, self._owners[numeric]]
        # A gap counts as the column's mean, so that which cells are blank is no reason to keep an input.
        known = ~np.isnan(data.values[:, rows])[self._owners].T
        matrix = np.where(known, matrix, (matrix * known).sum(axis=0) / np.maximum(known.sum(axis=0), 1))
        y = data.y[rows]
        goals = _centred(np.eye(task.classes)[y] if task.classes else y[:, None], shares)
        # A column counts when both its owner and its partner are kept. They differ only for a product.
        first, second = _interactions(_centred(matrix[:, : len(design.owners)], shares), goals, design.owners)
        products = (matrix[:, first] - shares @ matrix[:, first]) * (
            matrix[:, second] - shares @ matrix[:, second]
        )
        matrix, self._partners = np.hstack([matrix, products]), np.r_[self._owners, self._owners[second]]
        self._owners = np.r_[self._owners, self._owners[first]]
        # The last column is all zeros, and pads short subsets.
        self._columns = np.vstack([_centred(matrix, shares).T, np.zeros(len(rows))])
        self._links = self._columns @ goals / (np.linalg.norm(goals) or 1)
        self._products = (
            self._columns @ self._columns.T if len(self._owners) <= _MOST_STORED_COLUMNS else None
        )
        # The more columns there are to choose from, the easier it is to fit noise.
        self.ridge = max(matrix.shape[1] / len(rows), 1e-3) * 0.3

    def errors(self, masks: Bools) -> Floats:
        """Squared error on new patients, as a share of the error of always giving the mean."""
        used = masks[:, self._owners] & masks[:, self._partners]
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
            at = np.where(
                mask[self._owners] & mask[self._partners], -1, (links**2).sum(axis=1) / spreads
            ).argmax()
            row = (self._columns[:-1] @ self._columns[at] - factor[:, at] @ factor) / np.sqrt(spreads[at])
            links -= np.outer(row, links[at] / np.sqrt(spreads[at]))
            spreads = np.maximum(spreads - row**2, self.ridge)
            factor, mask[[self._owners[at], self._partners[at]]] = np.vstack([factor, row]), True
        return mask

    def forward(self) -> Integers:
        """Inputs in the order that they help, each or each pair added to those before, until none does."""
        kept: list[int] = []
        least, places = np.inf, np.arange(self.count)
        steps = np.unique(np.c_[self._owners, self._partners], axis=0)
        while True:
            held = np.isin(places, kept)
            masks = held | (steps[:, :1] == places) | (steps[:, 1:] == places)
            sizes = masks.sum(axis=1)
            allowed = np.flatnonzero((sizes > len(kept)) & (sizes <= self.most))
            if not len(allowed) or (errors := self.errors(masks[allowed])).min() >= least:
                return np.array(kept)
            # A pair must gain twice what one input would.
            best = np.argmax((min(least, 1.0) - errors) / (sizes[allowed] - len(kept)))
            least, kept = errors[best], list(dict.fromkeys([*kept, *steps[allowed[best]].tolist()]))


def _interactions(columns: Floats, goals: Floats, owners: Integers) -> tuple[Integers, Integers]:
    """The pairs of columns whose product clearly goes with what a plane leaves unexplained, by a score test."""
    width = columns.shape[1]
    if not 1 < width <= min(_MOST_PAIRED, len(columns) / 2):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    goals, scores = goals[:, :_CLASSES_PAIRED], np.zeros((width, width))
    slopes = np.linalg.solve(columns.T @ columns + 1e-3 * np.eye(width), columns.T @ goals)
    for residuals in (goals - columns @ slopes).T:
        weighted = columns * residuals[:, None]
        scores = np.maximum(scores, (weighted.T @ columns) ** 2 / ((weighted**2).T @ columns**2 + 1e-300))
    scores = np.triu(scores) * (owners[:, None] != owners)
    best = np.argsort(-scores, axis=None, kind="stable")[:_MOST_PRODUCTS]
    # Bonferroni, by Chernoff's bound.
    first, second = np.divmod(best[scores.ravel()[best] > 2 * math.log(width**2 / 2 / _FALSE_ALARMS)], width)
    return first, second


def flipped(mask: Bools, places: Integers) -> Bools:
    """A copy of a subset for each of `places`, with that input added or dropped."""
    return np.asarray(mask ^ (places[:, None] == np.arange(len(mask))))


def _centred(columns: Floats, shares: Floats) -> Floats:
    """Scaled so that a product of two columns is their weighted covariance."""
    return np.asarray((columns - shares @ columns) * np.sqrt(shares)[:, None])
