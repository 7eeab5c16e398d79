"""Ant-Miner's colony, which finds the next rule of a list."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from fuzzykb.learners.common.candidates import Degrees, firings
from fuzzykb.learners.common.colony import Draw, Pheromone, entropy, prune
from fuzzykb.learners.common.options import WeighingOptions, option
from fuzzykb.learners.common.screening import Screen
from fuzzykb.model.cells import Bools, Floats, Integers

# How many of a generation's best ants have their rules pruned, and lay pheromone. The best of them lays this much.
_LAYING, _DEPOSIT = 6, 3.0
# What a condition must add to a rule's quality to stay in it.
_CONDITION_COST = 0.01
# A term that tells nothing alone keeps some appeal, since it may tell much beside another.
_BLIND_APPEAL = 0.05
# Below the quality of any rule that is allowed.
_BARRED = -1.0


@dataclass(frozen=True)
class Options(WeighingOptions):
    max_rules: int | None = option(None, "The most rules to write: 8, or two for each class if that is more.")
    max_conditions: int = option(3, "The most conditions in a rule.", most=20, published=8)
    ants: int = option(128, "Ants in each generation.", most=10_000, published=1)
    generations: int = option(15, "The most generations of a colony.", published=500)
    patience: int = option(3, "Generations without a better rule before a colony stops.", published=50)
    min_cases: int = option(5, "The fewest patients that a rule may cover.", published=10)
    strictness: float | None = option(
        None,
        "The power of specificity in a rule's quality: 2, or 6 if that does far better.",
        float,
        1,
        20,
        published=1.0,
    )


@dataclass(frozen=True)
class Uncovered:
    """The patients whom no rule has yet taken. `cases` is their weight, by (patient, class).

    A rule must pass the `screen`, and cover a weight of `fewest` of its class. With `only`, that is its class.
    `as_published` has Ant-Miner's own quality and heuristic.
    """

    degrees: Degrees
    cases: Degrees
    strictness: float
    screen: Screen | None = None
    fewest: Floats | None = None
    only: int | None = None
    as_published: bool = False

    @cached_property
    def totals(self) -> Floats:
        return np.asarray(self.cases.sum(axis=0, dtype=float))

    @cached_property
    def weights(self) -> Degrees:
        return np.asarray(self.cases.sum(axis=1))

    def counts(self, rules: Integers) -> Floats:
        return (firings(self.degrees, rules) @ self.cases).astype(float)

    def quality(self, rules: Integers) -> Floats:
        """Sensitivity x specificity^strictness, for the commonest class among those that a rule covers."""
        counts = self.counts(rules)
        labels = counts.argmax(axis=1) if self.only is None else np.full(len(rules), self.only)
        own, size = counts[np.arange(len(rules)), labels], self.totals[labels]
        false_alarms = (counts.sum(axis=1) - own) / np.maximum(self.totals.sum() - size, 1e-9)
        quality: Floats = own / np.maximum(size, 1e-9) * np.maximum(1 - false_alarms, 0) ** self.strictness
        if not self.as_published:
            quality -= _CONDITION_COST * (rules != len(self.degrees) - 1).sum(axis=1)
        if self.screen is None or self.fewest is None:
            return quality
        return np.where(self.screen.allows(rules, labels) & (own >= self.fewest[labels]), quality, _BARRED)

    def heuristic(self) -> Floats:
        """log2(classes) - a term's entropy, with the classes made equal in size, times its coverage."""
        cases = self.cases
        if self.as_published:
            return np.asarray(
                np.log2(cases.shape[1]) - entropy((self.degrees[:-1] @ cases).astype(float)) + 1e-4
            )
        if self.only is not None:
            cases = np.c_[cases[:, self.only], cases.sum(axis=1) - cases[:, self.only]]
        totals = cases.sum(axis=0, dtype=float)
        shares = (self.degrees[:-1] @ cases)[:, totals > 0] / totals[totals > 0]
        if self.only is not None:  # a term that the class lacks is no guide
            shares[shares[:, 0] < shares[:, -1]] = 0
        information = (np.log2(shares.shape[1]) - entropy(shares)).clip(0, None)
        blind = _BLIND_APPEAL * shares.mean(axis=1) * (1 - shares.mean(axis=1)).clip(0, None)
        return np.asarray(information * shares.max(axis=1) + blind + 1e-4)


def construct(
    left: Uncovered, owners: Integers, draw: Draw, rng: np.random.Generator, options: Options
) -> Integers:
    """Each ant adds terms, but none on an input that it has used or that leaves too few cases."""
    blank, rules = len(owners) - 1, draw((options.ants, options.max_conditions))
    shortest = options.max_conditions if options.as_published else 1
    lengths = rng.integers(shortest, options.max_conditions + 1, options.ants)
    covered = left.degrees[rules[:, 0]]
    for slot in range(1, options.max_conditions):
        narrowed = covered * left.degrees[rules[:, slot]]
        fresh = (owners[rules[:, :slot]] != owners[rules[:, slot, None]]).all(axis=1)
        taken = fresh & (narrowed @ left.weights >= options.min_cases) & (slot < lengths)
        covered[taken], rules[~taken, slot] = narrowed[taken], blank
    return np.sort(rules, axis=1)


def search(
    left: Uncovered,
    owners: Integers,
    rng: np.random.Generator,
    options: Options,
    offered: Bools | bool = True,
) -> Integers | None:
    """One colony's best rule from the `offered` terms, or None if it finds none that is allowed."""
    usable = (left.degrees[:-1] @ left.weights >= options.min_cases) & offered
    if not usable.any():
        return None
    blank = len(owners) - 1
    trail = Pheromone.on_terms(blank) if options.as_published else Pheromone.on_inputs(owners)
    draw = partial(trail.draw, left.heuristic() * usable, rng)
    best, best_quality, idle = None, _BARRED, 0
    for _ in range(options.generations):
        rules = construct(left, owners, draw, rng, options)
        rules = prune(rules[np.argsort(-left.quality(rules), kind="stable")[:_LAYING]], left.quality, blank)
        qualities = left.quality(rules)
        gains = qualities.clip(0, None)
        trail.reinforce(
            rules, gains if options.as_published else _DEPOSIT * (gains / (gains.max() or 1)) ** 2
        )
        idle += 1
        if qualities.max() > best_quality + 1e-4:
            best, best_quality, idle = rules[qualities.argmax()], qualities.max(), 0
        if idle >= options.patience:
            break
    return best
