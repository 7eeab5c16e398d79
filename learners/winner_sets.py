"""Choosing a set of single-winner rules as a whole.

A patient's margin is the strength of the best rule for their own class, less that of the best for any other.
A set's cost is a smooth loss on the margins, plus a price for each condition.
"""

from dataclasses import dataclass, field

import numpy as np

from fuzzykb.learners.candidates import Degrees, correlations
from fuzzykb.model.cells import Floats, Integers

# The log-odds that a margin of 1 stands for.
_STEEPNESS = 4.0
_CONDITION_PRICE = 0.3
# In standard errors.
_LEAST_EVIDENCE = 3.0
_FEW_GAPS = 0.05


def _loss(margins: Degrees) -> Degrees:
    return np.asarray(np.log1p(np.exp(margins * -_STEEPNESS)))


@dataclass
class WinnerSet:
    """`chosen` are positions in the pool. `given` is each class's strength from rules that must stay."""

    y: Integers
    weights: Degrees
    classes: int
    most_rules: int
    strengths: Degrees = field(init=False)
    labels: Integers = field(init=False)
    prices: Floats = field(init=False)
    given: Degrees = field(init=False)
    chosen: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.strengths = np.empty((0, len(self.y)), np.float32)
        self.labels, self.prices = np.empty(0, np.intp), np.empty(0)
        self._is_own = self.y == np.arange(self.classes)[:, None]
        self.given = np.zeros(self._is_own.shape, np.float32)
        # Prices are in patients, and grow slowly with the table so that a large one still gives few rules.
        self._unit = max(1.0, len(self.y) / 1000) ** 0.5

    def offer(self, known: Degrees, as_run: Degrees, grades: Floats, label: int, lengths: Integers) -> None:
        """Add rules for one class to the pool, by their firings on the known cells and with `assume` values."""
        self.strengths = np.r_[self.strengths, as_run * grades[:, None].astype(np.float32)]
        self.labels = np.r_[self.labels, np.full(len(known), label)]
        members = self._is_own[label].astype(np.float32)
        share = float(np.average(members, weights=self.weights))
        evidence = correlations(known, members, self.weights) * np.sqrt(
            len(members) / (share * (1 - share) + 1e-9)
        )
        # A rule that only the assumed values make useful has learned which cells are blank. So one that the known
        # cells don't bear out is priced out, and is taken only for a class that has no other.
        meets_gaps = (known != as_run).mean(axis=1) > _FEW_GAPS
        unfounded = len(members) * 10.0 * (_LEAST_EVIDENCE - evidence).clip(0, None) * meets_gaps
        self.prices = np.r_[self.prices, self._unit * _CONDITION_PRICE * lengths + unfounded]

    def doubt(self) -> Degrees:
        """For each patient, from 0 to 1, how badly the set still serves them."""
        own, rival = self._sides(self.chosen)
        return np.asarray(1 / (1 + np.exp((own - rival) * _STEEPNESS)))

    def improve(self) -> bool:
        """Add, swap and drop rules until no such step lowers the cost. Says whether any did."""
        start = sorted(self.chosen)
        for label in range(self.classes):
            if label not in self.labels[self.chosen] and label in self.labels:
                self.chosen.append(self._best_addition(self.chosen, label)[0])
        for _ in range(2 * self.most_rules):
            if not (self._add() or self._revise()):
                break
        return sorted(self.chosen) != start

    def winners(self) -> list[int]:
        """The chosen rules, less any that widens margins but decides for nobody. Each class keeps one."""
        best, kept = np.maximum(*self._sides(self.chosen)), list(self.chosen)
        for at in self.chosen:
            decides = ((self.strengths[at] >= best) & (best > 0)).any()
            if not decides and np.count_nonzero(self.labels[kept] == self.labels[at]) > 1:
                kept.remove(at)
        return kept

    def _sides(self, chosen: list[int]) -> tuple[Degrees, Degrees]:
        scores = self.given.copy()
        for at in chosen:
            np.maximum(scores[self.labels[at]], self.strengths[at], out=scores[self.labels[at]])
        return (scores * self._is_own).max(axis=0), (scores * ~self._is_own).max(axis=0)

    def _cost(self, chosen: list[int]) -> float:
        own, rival = self._sides(chosen)
        return float(_loss(own - rival) @ self.weights + self.prices[chosen].sum())

    def _losses(self, own: Degrees, rival: Degrees, strengths: Degrees, label: int) -> Floats:
        """The loss with each of some more rules for one class."""
        is_own = self._is_own[label]
        margins = np.maximum(strengths, np.where(is_own, own, rival))
        margins -= np.where(is_own, rival, own)
        margins *= np.where(is_own, np.float32(1), np.float32(-1))
        return np.asarray(_loss(margins) @ self.weights)

    def _best_addition(self, chosen: list[int], label: int) -> tuple[int, float]:
        pool = np.flatnonzero(self.labels == label)
        costs = self._losses(*self._sides(chosen), self.strengths[pool], label) + self.prices[pool]
        return int(pool[costs.argmin()]), float(costs.min() + self.prices[chosen].sum())

    def _add(self) -> bool:
        if len(self.chosen) >= self.most_rules:
            return False
        additions = [self._best_addition(self.chosen, label) for label in np.unique(self.labels)]
        at, cost = min(additions, key=lambda addition: addition[1])
        if better := cost < self._cost(self.chosen) - 1e-3:
            self.chosen.append(at)
        return better

    def _revise(self) -> bool:
        changed = False
        for at in list(self.chosen):
            others, label = [other for other in self.chosen if other != at], self.labels[at]
            swap, cost = self._best_addition(others, label)
            if label in self.labels[others] and self._cost(others) <= cost:
                self.chosen, changed = others, True
            elif cost < self._cost(self.chosen) - 1e-3:
                self.chosen, changed = [*others, swap], True
        return changed
