"""The rules that frequent itemsets give, each with one item as its conclusion, and their measures."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fuzzykb.learners.apriori.itemsets import Level, Miner
from fuzzykb.model.cells import Floats, Integers

# What a rule's confidence must gain on every shorter rule with its conclusion, or it is redundant.
LEAST_GAIN = 0.01


@dataclass(frozen=True)
class Found:
    """The rules of one length. Each count is among `rows` patients, in whom the rule's columns are known."""

    premises: Integers
    conclusions: Integers
    with_both: Floats
    with_premise: Floats
    with_conclusion: Floats
    rows: Floats
    redundant: NDArray[np.bool_]

    def measures(self) -> dict[str, Floats]:
        confidence, base = (self.with_both / self.with_premise).clip(0, 1), self.with_conclusion / self.rows
        endless = np.full(len(base), np.inf)
        return {
            "confidence": confidence,
            "lift": confidence / base,
            "leverage": (self.with_both - self.with_premise * base) / self.rows,
            "conviction": np.divide(1 - base, 1 - confidence, out=endless, where=confidence < 1 - 1e-12),
        }


def rules_from(miner: Miner, levels: list[Level], known: Integers | None = None) -> Iterator[Found]:
    """Every rule that concludes one of the miner's leading items, shortest first.

    Where there are gaps, `known` gives for each item a further row of the tally: whether its column is known.
    Otherwise two tests that are often left out together would seem to go together.
    """
    singles = np.zeros(len(miner.owners))
    singles[levels[0].itemsets[:, 0]] = levels[0].counts
    # By (set, conclusion): the best confidence of that rule and of all shorter ones.
    best = np.zeros(levels[0].itemsets.shape)
    for below, level in pairwise(levels):
        size = level.itemsets.shape[1]
        sets, places = np.nonzero(level.itemsets < miner.leading)
        others = np.array([np.delete(np.arange(size), place) for place in range(size)])[places]
        premises, conclusions = level.itemsets[sets[:, None], others], level.itemsets[sets, places]
        if known is None:
            with_premise, with_conclusion = below.counts[level.subsets[sets, places]], singles[conclusions]
            rows = np.full(len(sets), miner.tally.total)
        else:
            with_premise = miner.tally(np.c_[premises, known[conclusions]])
            with_conclusion = miner.tally(np.c_[known[premises], conclusions])
            rows = miner.tally(np.c_[known[premises], known[conclusions]])
        shorter = best[level.subsets[sets[:, None], others], places[:, None] - (others < places[:, None])]
        rival = np.maximum(shorter.max(axis=1), with_conclusion / rows)
        confidence = level.counts[sets] / with_premise
        best = np.zeros(level.itemsets.shape)
        best[sets, places] = np.maximum(confidence, rival)
        redundant = confidence < rival + LEAST_GAIN - 1e-12
        yield Found(premises, conclusions, level.counts[sets], with_premise, with_conclusion, rows, redundant)
