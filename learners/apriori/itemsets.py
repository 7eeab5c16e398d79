"""Apriori: the frequent sets of items, a level at a time. An item is a row of degrees, crisp or fuzzy."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzykb.errors import LimitError
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.names import show

# The most candidates in all levels. With their rules they take about 1 GB.
_MOST_CANDIDATES = 2_000_000
_BLOCK_CELLS = 1 << 17
_TRIAL_ROWS = 1000
_ROUND_SUPPORTS = (
    1,
    0.9,
    0.7,
    *(round(step / 10**power, 6) for power in range(1, 5) for step in (5, 3, 2, 1)),
)


class Tally:
    """Counts the patients who have all the items of a set, each by the product of their degrees."""

    def __init__(self, degrees: NDArray[Any], weights: NDArray[Any] | None = None) -> None:
        """`degrees` is by (item, patient). Booleans without weights are counted 64 patients at a time."""
        self.total = float(degrees.shape[1] if weights is None else weights.sum())
        self._crisp = degrees.dtype == bool and weights is None
        if self._crisp:
            padded = np.pad(degrees, ((0, 0), (0, -degrees.shape[1] % 64)))
            degrees = np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)
        self._degrees = degrees
        self._weights = np.ones(degrees.shape[1]) if weights is None else weights

    def __call__(self, itemsets: Integers) -> Floats:
        return self._by_bits(itemsets) if self._crisp else self._by_products(itemsets)

    def thinned(self) -> "Tally":
        """Itself if it is quick, or else the tally of a sample of its patients."""
        count = len(self._weights)
        if self._crisp or count <= 5 * _TRIAL_ROWS:
            return self
        rows = np.random.default_rng(0).choice(count, _TRIAL_ROWS, replace=False)
        return Tally(np.ascontiguousarray(self._degrees[:, rows]), self._weights[rows])

    def _by_bits(self, itemsets: Integers) -> Floats:
        counts, size = np.empty(len(itemsets)), max(1, _BLOCK_CELLS // self._degrees.shape[1])
        for start in range(0, len(itemsets), size):
            first, *others = itemsets[start : start + size].T
            bits = self._degrees[first]
            for column in others:
                bits &= self._degrees[column]
            counts[start : start + size] = np.bitwise_count(bits).sum(axis=1, dtype=np.uint32)
        return counts

    def _by_products(self, itemsets: Integers) -> Floats:
        """Sets that differ only in their last item share one row of a matrix product."""
        order = np.lexsort(itemsets.T[::-1])
        ordered, counts = itemsets[order], np.empty(len(itemsets))
        is_new = np.ones(len(ordered), bool)
        is_new[1:] = (ordered[1:, :-1] != ordered[:-1, :-1]).any(axis=1)
        starts, groups = np.r_[np.flatnonzero(is_new), len(ordered)], is_new.cumsum() - 1
        size = max(32, _BLOCK_CELLS // self._degrees.shape[1])
        for first in range(0, len(starts) - 1, size):
            edges = starts[first : first + size + 1]
            fired = np.tile(self._weights, (len(edges) - 1, 1))
            for column in ordered[edges[:-1], :-1].T:
                fired *= self._degrees[column]
            span = slice(edges[0], edges[-1])
            counts[order[span]] = (fired @ self._degrees.T)[groups[span] - first, ordered[span, -1]]
        return counts


@dataclass(frozen=True)
class Level:
    """The frequent sets of one size, in order. Set i less item j is at `subsets[i, j]`, a level down."""

    itemsets: Integers
    counts: Floats
    subsets: Integers

    def only(self, kept: NDArray[np.bool_]) -> "Level":
        return Level(self.itemsets[kept], self.counts[kept], self.subsets[kept])


@dataclass(frozen=True)
class Miner:
    """`owners` gives each item's column: a set has one item of each at most.

    Sets of the greatest size, `longest`, are wanted only if they hold one of the first `leading` items.
    """

    tally: Tally
    owners: Integers
    longest: int
    leading: int

    def mine(self, support: float, scale: float = 1.0) -> list[Level]:
        """The sets that at least `support` x `scale` of the patients have, or a refusal."""
        # Where counting is slow, a trial on a sample keeps a refusal quick.
        trial = replace(self, tally=self.tally.thinned())
        promising = trial.tally is self.tally or trial._levels(support * scale, _MOST_CANDIDATES // 2)
        if promising and (levels := self._levels(support * scale, _MOST_CANDIDATES)):
            return levels
        # The advice is tried out too, with room to spare.
        advice = "Lower --max-conditions, or leave out some columns."
        for higher in (value for value in _ROUND_SUPPORTS if value > support):
            if trial._levels(higher * scale, _MOST_CANDIDATES // 4) is None:
                break
            advice = f"--min-support {show(higher)} works, and so may a lower --max-conditions."
        raise LimitError(f"a support of {show(support)} gives too many itemsets to hold in memory. {advice}")

    def _levels(self, support: float, allowance: int) -> list[Level] | None:
        itemsets: Integers = np.arange(len(self.owners))[:, None]
        subsets: Integers = np.zeros_like(itemsets)
        levels: list[Level] = []
        while True:
            counts = self.tally(itemsets)
            level = Level(itemsets, counts, subsets).only(counts / self.tally.total >= support * (1 - 1e-12))
            levels.append(level)
            if len(levels) == self.longest or not len(level.counts):
                return levels
            # A set is joined to each later one that differs only in its last item.
            stems = level.subsets[:, -1]
            partners = stems.searchsorted(stems, side="right") - np.arange(1, len(stems) + 1)
            if len(levels) == self.longest - 1:
                partners[level.itemsets[:, 0] >= self.leading] = 0
            allowance -= int(partners.sum())
            if allowance < 0:
                return None
            itemsets, subsets = self._join(level, partners)

    def _join(self, level: Level, partners: Integers) -> tuple[Integers, Integers]:
        """The sets one item larger whose every subset is frequent, with the places of those subsets."""
        left = np.repeat(np.arange(len(partners)), partners)
        right = left + 1 + np.arange(len(left)) - (partners.cumsum() - partners)[left]
        last, width = level.itemsets[:, -1], len(self.owners)
        apart = self.owners[last[left]] != self.owners[last[right]]
        left, added = left[apart], last[right[apart]]
        keys = level.subsets[:, -1] * width + last
        wanted = level.subsets[left] * width + added[:, None]
        places = keys.searchsorted(wanted).clip(None, len(keys) - 1)
        frequent = (keys[places] == wanted).all(axis=1)
        return np.c_[level.itemsets[left], added][frequent], np.c_[places, left][frequent]
