"""Choosing a set of single-winner rules as a whole.

A set's cost is the cross-entropy of a softmax over each class's strongest rule, plus a price for each condition.
With two classes, that is the logistic loss on the margin between them.
"""

from dataclasses import dataclass, field

import numpy as np

from fuzzykb.learners.common.candidates import Degrees, correlations
from fuzzykb.model.cells import Floats, Integers

# The log-odds that a strength of 1 stands for, against all the other classes together.
_STEEPNESS = 4.0
_CONDITION_PRICE = 0.3
# In standard errors.
_LEAST_EVIDENCE = 3.0
_FEW_GAPS = 0.05
# The classes share this many passes over the set, which only tables with many classes use up.
_MOST_PASSES = 200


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
        self._steepness = np.float32(_STEEPNESS + np.log(self.classes - 1))
        self._last: tuple[list[int] | None, Degrees] = None, self.given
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
        odds = self._odds(self.chosen)
        return np.asarray(1 - odds[self.y, np.arange(len(self.y))] / odds.sum(axis=0))

    def improve(self) -> bool:
        """Add, swap and drop rules until no such step lowers the cost. Says whether any did."""
        start = sorted(self.chosen)
        for label in np.setdiff1d(self.labels, self.labels[self.chosen]):
            self.chosen.append(self._best_addition(self.chosen, label)[0])
        for _ in range(max(2, _MOST_PASSES // self.classes)):
            if not (self._add() or self._revise()):
                break
        return sorted(self.chosen) != start

    def winners(self) -> list[int]:
        """The chosen rules, less any that widens margins but decides for nobody. Each class keeps one."""
        best, kept = self._scores(self.chosen).max(axis=0), list(self.chosen)
        for at in self.chosen:
            decides = ((self.strengths[at] >= best) & (best > 0)).any()
            if not decides and np.count_nonzero(self.labels[kept] == self.labels[at]) > 1:
                kept.remove(at)
        return kept

    def _scores(self, chosen: list[int]) -> Degrees:
        """By (class, patient): the strength of the class's best rule."""
        scores = self.given.copy()
        for at in chosen:
            np.maximum(scores[self.labels[at]], self.strengths[at], out=scores[self.labels[at]])
        return scores

    def _odds(self, chosen: list[int]) -> Degrees:
        if self._last[0] != chosen:
            self._last = list(chosen), np.exp(self._steepness * self._scores(chosen))
        return self._last[1]

    def _cost(self, chosen: list[int]) -> float:
        return float(
            self._losses(self._odds(chosen), np.zeros_like(self.given[:1]), 0)[0] + self.prices[chosen].sum()
        )

    def _losses(self, odds: Degrees, strengths: Degrees, label: int) -> Floats:
        """The loss with each of some more rules for one class."""
        raised = np.maximum(np.exp(self._steepness * strengths), odds[label])
        own = np.where(self._is_own[label], raised, odds[self.y, np.arange(len(self.y))])
        raised += odds.sum(axis=0) - odds[label]
        return np.asarray(np.log(raised / own) @ self.weights.astype(float))

    def _best_addition(self, chosen: list[int], label: int) -> tuple[int, float]:
        pool = np.flatnonzero(self.labels == label)
        costs = self._losses(self._odds(chosen), self.strengths[pool], label) + self.prices[pool]
        return int(pool[costs.argmin()]), float(costs.min() + self.prices[chosen].sum())

    def _add(self) -> bool:
        """The best rule, or with many classes the best for each of several, each tried beside those before."""
        if len(self.chosen) >= self.most_rules:
            return False
        count, additions = (
            len(self.chosen),
            [self._best_addition(self.chosen, c) for c in np.unique(self.labels)],
        )
        for at, _ in sorted(additions, key=lambda addition: addition[1])[: 1 + self.classes // 3]:
            if (
                len(self.chosen) < self.most_rules
                and self._cost([*self.chosen, at]) < self._cost(self.chosen) - 1e-3
            ):
                self.chosen.append(at)
        return len(self.chosen) > count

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
