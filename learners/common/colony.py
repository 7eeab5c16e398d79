"""An ant colony that searches for one class's rules, a generation of ants at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzykb.learners.common.candidates import Candidates
from fuzzykb.model.cells import Floats, Integers

Quality = Callable[[Integers], Floats]

# How many of the best rules so far the next ants start from.
_ELITE = 4


def entropy(counts: Floats) -> Floats:
    """-sum(p log2 p) over the classes, which are the last axis. With no patients it is at its greatest."""
    sizes = counts.sum(axis=-1, keepdims=True)
    shares = np.divide(counts, sizes, out=np.full(counts.shape, 1 / counts.shape[-1]), where=sizes > 0)
    return np.asarray(-(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1))


def sensitivity_times_specificity(covered: Floats) -> Floats:
    """`covered` holds the share of the class, then of the others, that each rule fires for."""
    return covered[..., 0] * (1 - covered[..., 1])


class Pheromone:
    """Starts at 1 / the number of terms. Scaling back to a sum of 1 is its evaporation."""

    def __init__(self, heuristic: Floats) -> None:
        self.heuristic = heuristic
        self.levels = np.full(len(heuristic), 1 / len(heuristic))

    def chances(self) -> Floats:
        appeal = self.levels * self.heuristic
        return np.asarray(appeal / appeal.sum())

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Integers:
        return self.chances().cumsum()[:-1].searchsorted(rng.random(shape), side="right")

    def reinforce(self, rules: Integers, gains: Floats) -> None:
        """level += level x gain, for each term of each rule."""
        factors = np.ones(len(self.levels) + 1)  # the last takes "don't care"
        np.multiply.at(factors, rules, 1 + gains[:, None])
        self.levels *= factors[:-1]
        self.levels /= self.levels.sum()


@dataclass(frozen=True)
class Colony:
    candidates: Candidates
    rng: np.random.Generator
    ants: int
    generations: int
    patience: int
    max_conditions: int
    max_change: int
    deposit: float

    def search(self, quality: Quality, heuristic: Floats) -> tuple[Integers, Floats]:
        """The distinct rules that were tried, best first, with their qualities."""
        trail = Pheromone(heuristic)
        empty = np.full((self.ants, self.max_conditions), self.candidates.blank)
        rules = self._change(empty, trail, min(2, self.max_conditions))
        tried = [(rules, quality(rules))]
        elite, elite_qualities = _best(*tried[0], _ELITE)
        idle = 0
        for _ in range(self.generations - 1):
            parents = np.arange(self.ants) % len(elite)
            rules = self._change(elite[parents], trail, self.max_change)
            qualities = quality(rules)
            tried.append((rules, qualities))
            trail.reinforce(rules, self.deposit * (qualities - elite_qualities[parents]).clip(0, None))
            idle = 0 if qualities.max() > elite_qualities[0] + 1e-4 else idle + 1
            if idle >= self.patience:
                break
            elite, elite_qualities = _best(np.r_[elite, rules], np.r_[elite_qualities, qualities], _ELITE)
        every_rule, every_quality = map(np.concatenate, zip(*tried, strict=True))
        return _best(every_rule, every_quality)

    def _change(self, rules: Integers, trail: Pheromone, most: int) -> Integers:
        """Each ant redraws up to `most` conditions. A rule never has two on one input."""
        owners, blank, ants = self.candidates.owners, self.candidates.blank, np.arange(len(rules))
        terms = trail.draw(self.rng, (most, len(rules)))
        slots = self.rng.integers(rules.shape[1], size=terms.shape)
        counts = self.rng.integers(1, most + 1, size=len(rules))
        terms[self.rng.random(terms.shape) < 0.15] = blank
        changed = rules.copy()
        for turn, (term, slot) in enumerate(zip(terms, slots, strict=True)):
            clash = (owners[changed] == owners[term][:, None]) & (term != blank)[:, None]
            slot = np.where(clash.any(axis=1), clash.argmax(axis=1), slot)
            acting = counts > turn
            changed[ants[acting], slot[acting]] = term[acting]
        changed.sort(axis=1)
        emptied = changed[:, 0] == blank
        changed[emptied, 0] = trail.draw(self.rng, (int(emptied.sum()),))
        return changed


def _best(rules: Integers, qualities: Floats, most: int | None = None) -> tuple[Integers, Floats]:
    places: dict[bytes, int] = {}
    for at in np.argsort(-qualities, kind="stable").tolist():
        places.setdefault(rules[at].tobytes(), at)
        if len(places) == most:
            break
    return rules[list(places.values())], qualities[list(places.values())]


def prune(rules: Integers, quality: Quality, blank: int) -> Integers:
    """Drop conditions, one at a time, from each rule for as long as its quality doesn't fall."""
    rules, (count, width) = rules.copy(), rules.shape
    qualities = quality(rules)
    for _ in range(width - 1):
        shorter = np.where(np.eye(width, dtype=bool), blank, rules[:, None])
        shorter.sort(axis=2)
        found = quality(shorter.reshape(-1, width)).reshape(count, width)
        found[(rules == blank) | (shorter[:, :, 0] == blank)] = -np.inf
        better = found.max(axis=1) >= qualities
        if not better.any():
            break
        rules[better] = shorter[better, found[better].argmax(axis=1)]
        qualities[better] = found[better].max(axis=1)
    return rules
