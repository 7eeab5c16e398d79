"""An ant colony that searches for one class's rules, a generation of ants at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from fuzzykb.learners.common.candidates import Candidates
from fuzzykb.model.cells import Floats, Integers

Quality = Callable[[Integers], Floats]
Draw = Callable[[tuple[int, ...]], Integers]

# How many of the best rules so far the next ants start from.
_ELITE = 4
# The share of an ant's changes to a condition that drop it.
_DROPS = 0.2
# An input's pheromone is held to this many times its first level. Evaporation leaves this power of a level.
_MOST_ON_AN_INPUT, _KEPT = 20.0, 0.7


def entropy(counts: Floats) -> Floats:
    """-sum(p log2 p) over the classes, which are the last axis. With no patients it is at its greatest."""
    sizes = counts.sum(axis=-1, keepdims=True)
    shares = np.divide(counts, sizes, out=np.full(counts.shape, 1 / counts.shape[-1]), where=sizes > 0)
    return np.asarray(-(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1))


def sensitivity_times_specificity(covered: Floats) -> Floats:
    """`covered` holds the share of the class, then of the others, that each rule fires for."""
    return covered[..., 0] * (1 - covered[..., 1])


class Pheromone:
    """Levels are multiples of the first, since only their ratios matter: one that gains nothing evaporates.

    `places` says which level each term has. The last term, "don't care", has the place -1.
    """

    def __init__(self, places: Integers, most: float = 1e100) -> None:
        self._places, self._most = places, most
        self.levels = np.ones(places.max() + 1)

    @classmethod
    def on_terms(cls, count: int) -> "Pheromone":
        return cls(np.r_[np.arange(count), -1])

    @classmethod
    def on_inputs(cls, owners: Integers) -> "Pheromone":
        """An input's terms share a level, so that one good rule leads the ants to its neighbours."""
        return cls(owners, _MOST_ON_AN_INPUT)

    def chances(self, heuristic: Floats) -> Floats:
        appeal = self.levels[self._places[:-1]] * heuristic
        return np.asarray(appeal / appeal.sum())

    def draw(self, heuristic: Floats, rng: np.random.Generator, shape: tuple[int, ...]) -> Integers:
        return self.chances(heuristic).cumsum()[:-1].searchsorted(rng.random(shape), side="right")

    def reinforce(self, rules: Integers, gains: Floats) -> None:
        """level += level x gain, by the best of the rules that use it."""
        best, gained = np.zeros(len(self.levels) + 1), gains > 0
        np.maximum.at(best, self._places[rules[gained]], gains[gained, None])
        self.levels = np.minimum(self.levels * (1 + best[:-1]), self._most)

    def evaporate(self) -> None:
        self.levels **= _KEPT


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

    def search(self, quality: Quality, heuristic: Floats, trail: Pheromone, most: int) -> Integers:
        """The `most` best of the rules that were tried, best first.

        After the first generation, half of the ants change the best rules, and half scout for new ones.
        """
        draw = partial(trail.draw, heuristic, self.rng)
        rules = self._scouted(self.ants, draw)
        best, best_qualities = _best(rules, quality(rules), max(most, _ELITE))
        idle, scouts = 0, self.ants // 2
        for _ in range(self.generations - 1):
            elite = min(_ELITE, len(best))
            parents = np.arange(self.ants - scouts) % elite
            rules = np.concatenate([self._change(best[parents], draw), self._scouted(scouts, draw)])
            qualities = quality(rules)
            to_beat = best_qualities[np.pad(parents, (0, scouts), constant_values=elite - 1)]
            trail.reinforce(rules, self.deposit * (qualities - to_beat))
            idle = 0 if qualities.max() > best_qualities[0] + 1e-4 else idle + 1
            best, best_qualities = _best(
                np.concatenate([best, rules]), np.concatenate([best_qualities, qualities]), max(most, _ELITE)
            )
            if idle >= self.patience:
                break
        return best[:most]

    def _scouted(self, count: int, draw: Draw) -> Integers:
        """New rules of two conditions, which is the fewest that can show a joint effect."""
        rules = np.full((count, self.max_conditions), self.candidates.blank)
        rules[:, :2] = draw(rules[:, :2].shape)
        owners = self.candidates.owners[rules[:, :2]]
        rules[:, 1:2][owners[:, :1] == owners[:, 1:]] = self.candidates.blank
        return np.sort(rules, axis=1)

    def _change(self, rules: Integers, draw: Draw) -> Integers:
        """Each ant adds, replaces or drops up to `max_change` conditions. A rule never has two on one input."""
        owners, blank, ants = self.candidates.owners, self.candidates.blank, np.arange(len(rules))
        terms = draw((self.max_change, len(rules)))
        lengths = (rules != blank).sum(axis=1)
        # Half of the changes fall on the first free slot, where there is one.
        slots = (2 * lengths * self.rng.random(terms.shape)).astype(np.intp).clip(
            None, lengths
        ) % rules.shape[1]
        counts = self.rng.integers(1, self.max_change + 1, size=len(rules))
        terms[(self.rng.random(terms.shape) < _DROPS) & (slots < lengths)] = blank
        changed = rules.copy()
        for turn, (term, slot) in enumerate(zip(terms, slots, strict=True)):
            clash = (owners[changed] == owners[term][:, None]) & (term != blank)[:, None]
            slot = np.where(clash.any(axis=1), clash.argmax(axis=1), slot)
            acting = counts > turn
            changed[ants[acting], slot[acting]] = term[acting]
        changed.sort(axis=1)
        emptied = changed[:, 0] == blank
        changed[emptied, 0] = draw((int(emptied.sum()),))
        return changed


def _best(rules: Integers, qualities: Floats, most: int) -> tuple[Integers, Floats]:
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
