"""The ant colony fuzzy miner. docs/methods/aci.md lists where it departs from its paper."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzykb.errors import LearningError
from fuzzykb.learners.aci.quality import coverage_quality, evidence_quality, heuristic
from fuzzykb.learners.common.assembly import ClassRule, assemble_winners
from fuzzykb.learners.common.candidates import Candidates, Degrees, firings
from fuzzykb.learners.common.colony import Colony, Pheromone, Quality, entropy, prune
from fuzzykb.learners.common.options import WeighingOptions, option
from fuzzykb.learners.common.partitions import with_terms
from fuzzykb.learners.common.screening import Screen, reaching_outward
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.common.winner_sets import WinnerSet
from fuzzykb.model import Reasoning, RuleBase
from fuzzykb.model.cells import Floats, Integers

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "ACI", False, False
LEARNS_AROUND = Reasoning.SINGLE_WINNER

# A class, and the terms of a rule for it.
Key = tuple[int, ...]

_PEAKS = (0.1, 0.3, 0.5, 0.7, 0.9)
_MOST_ROWS = 5000
# The final set is chosen from each colony's best rules, and its best and its most telling single terms.
_KEPT, _KEPT_SINGLES, _KEPT_TELLING = 16, 10, 3
# What a condition must add to a rule's sensitivity x specificity to stay in it.
_CONDITION_COST = 0.03
# A rule of several conditions was the best of very many, so the set prices each later one as this many.
_LATER_CONDITION = 3
# By default the classes share this many colonies, with 2 to 6 each. Two in a row that add nothing end the search.
_COLONIES, _IDLE_TURNS = 60, 2


@dataclass(frozen=True)
class Options(WeighingOptions):
    max_rules: int | None = option(None, "The most rules to write. Each method has its own default.")
    max_conditions: int = option(4, "The most conditions in a rule.", most=20, published=10)
    ants: int = option(256, "Ants in each generation.", most=10_000, published=1)
    generations: int = option(15, "The most generations of a search.", published=1000)
    patience: int = option(
        3, "Generations without an improvement before a search stops.", published=1_000_000
    )
    colonies: int | None = option(
        None, "The most colonies for each class: 6, or fewer with over ten classes."
    )
    max_change: int = option(2, "The most conditions that an ant changes.", most=20)
    deposit: float = option(
        100.0, "Pheromone gained for each unit of improvement.", float, 0, 1000, published=5.0
    )


def class_shares(y: Integers, weights: Floats, classes: int) -> Degrees:
    """By (patient, class): firings times this give each class's mean firing, the paper's beta."""
    shares = (y[:, None] == np.arange(classes)) * weights[:, None]
    return np.asarray((shares / np.maximum(shares.sum(axis=0), 1e-300)).astype(np.float32))


def certainty(betas: NDArray[np.floating[Any]], labels: Integers) -> Floats:
    """(the class's beta - the mean of the others) / the sum of all, for each rule."""
    own, sums = betas[np.arange(len(labels)), labels], betas.sum(axis=1)
    return np.asarray((own - (sums - own) / (betas.shape[1] - 1)) / np.maximum(sums, 1e-30))


class _Search:
    """A sample of the patients, and the colony that searches it."""

    def __init__(self, task: Task, options: Options) -> None:
        data, plain = task.data, options.as_published
        inputs = with_terms(data.inputs, data.values, _PEAKS, data.patients, even=plain)
        self.candidates = Candidates.of(inputs, plain)
        self.rows, self.weights = task.sample(_MOST_ROWS)
        self.y, values = data.y[self.rows], data.values[:, self.rows]
        # Rules are found on the known cells, and chosen by how they behave with `assume` values in the gaps.
        self.known = self.as_run = self.candidates.degrees(values)
        if np.isnan(values).any():
            self.as_run = self.candidates.degrees(task.filled[:, self.rows])
        self.shares = class_shares(self.y, self.weights, task.classes)
        self.screen = Screen.of(task, self.candidates, self.known, self.rows, plain)
        sizes = (
            options.ants,
            options.generations,
            options.patience,
            options.max_conditions,
            options.max_change,
        )
        self.colony = Colony(self.candidates, task.rng, *sizes, options.deposit)
        self._locked = task.expert.locked_conditions if task.expert else []

    def screened(self, quality: Quality, appeal: Floats, label: int) -> tuple[Quality, Floats]:
        """With the rules and terms that may not speak for a class put last."""
        return (
            lambda rules: quality(rules) - 2.0 * ~self.screen.allows(rules, label),
            appeal * self.screen.permitted[label, :-1] + 1e-9,
        )

    def usable(self, rules: Integers, label: int, taken: Container[Key], needs_one: bool) -> list[Key]:
        """The new and sound rules that fire most for their own class, or if it `needs_one`, the nearest to that."""
        rules = self.screen.passed(rules, label, self.known, self.as_run)
        if not len(rules):
            return []
        betas = firings(self.known, rules) @ self.shares
        own = betas.argmax(axis=1) == label
        own[np.argmax(certainty(betas, np.full(len(rules), label)))] |= needs_one and not own.any()
        return [
            key
            for key in dict.fromkeys((label, *rule) for rule in rules[own].tolist())
            if key not in taken
            and not (self._locked and self.candidates.condition(np.array(key[1:])) in self._locked)
        ]


def fit(task: Task, options: Options) -> RuleBase:
    most_rules = options.max_rules or max(10, 2 * task.classes)
    task.require_rule_for_each_class(most_rules)
    search, find = _Search(task, options), _rules_as_found if options.as_published else _best_set
    if not (chosen := find(search, task, options, task.rules_left(most_rules, task.classes))):
        raise LearningError("no condition holds for enough patients of one class to make a rule.")
    candidates, keys = search.candidates, np.array(chosen)
    if options.as_published:
        candidates, keys[:, 1:] = reaching_outward(task, candidates, keys[:, 1:], keys[:, 0])
    return _as_model(task, candidates, keys)


def _rules_as_found(search: _Search, task: Task, options: Options, most_rules: int) -> list[Key]:
    """The paper's way: each colony's best rule is kept, and the next looks at the patients whom it left."""
    turns = min(options.colonies or most_rules, most_rules // task.classes)
    appeal = np.log2(task.classes) - entropy((search.known[:-1] @ search.shares).astype(float))
    kept: list[Key] = []
    for label in range(task.classes):
        uncovered, is_own = search.weights.copy(), search.y == label
        for turn in range(turns):
            quality = coverage_quality(search.known, class_shares(1 * ~is_own, uncovered, 2), 0.0)
            trail = Pheromone.on_terms(search.candidates.blank)
            found = search.colony.search(*search.screened(quality, appeal.clip(0, None), label), trail, _KEPT)
            if not (best := search.usable(found, label, kept, needs_one=not turn)[:1]):
                break
            kept += best
            uncovered *= 1 - is_own * firings(search.known, np.array(best)[:, 1:])[0]
            task.progress((label + (turn + 1) / turns) / task.classes)
    return kept


def _best_set(search: _Search, task: Task, options: Options, most_rules: int) -> list[Key]:
    """The colonies fill a pool, from which the set is chosen as a whole."""
    weights = search.shares.sum(axis=1).astype(float) if options.balanced else search.weights
    chooser = WinnerSet(search.y, (weights / weights.mean()).astype(np.float32), task.classes, most_rules)
    if expert := task.expert:
        chooser.given = expert.locked_amounts().max(axis=0, initial=0)[:, search.rows].astype(np.float32)
        for default in filter(None, [expert.model.default_for(expert.output)]):
            floor = chooser.given[expert.output.position(default.conclusions[0].label)]
            floor.clip(default.conclusions[0].weight, None, out=floor)
    pool: dict[Key, None] = {}
    turns, idle = options.colonies or int(np.clip(_COLONIES // task.classes, 2, 6)), 0
    trail = Pheromone.on_inputs(search.candidates.owners)
    for turn in range(turns):
        # Each colony looks hardest at the patients whom the rules so far serve worst.
        attention = weights * chooser.doubt()
        for label in range(task.classes):
            found = _proposals(
                search, trail, class_shares(1 * (search.y != label), attention, 2), label, turn
            )
            if fresh := search.usable(found, label, pool, needs_one=label not in chooser.labels):
                pool.update(dict.fromkeys(fresh))
                labels, rules = np.array(fresh)[:, 0], np.array(fresh)[:, 1:]
                fired = firings(search.known, rules)
                grades = certainty(fired @ search.shares, labels).clip(0.01, 1).round(2)
                lengths = 1 + _LATER_CONDITION * (rules[:, 1:] != search.candidates.blank).sum(axis=1)
                chooser.offer(fired, firings(search.as_run, rules), grades, label, lengths)
            task.progress((turn + (label + 1) / task.classes) / turns)
        if (idle := 0 if chooser.improve() else idle + 1) == _IDLE_TURNS:
            break
    keys = list(pool)
    return [keys[at] for at in chooser.winners()]


def _proposals(search: _Search, trail: Pheromone, sides: Degrees, label: int, turn: int) -> Integers:
    """One colony's best rules, and the best single terms. The first seeks broad rules, and later ones sure rules."""
    known, blank = search.known, search.candidates.blank
    merit = evidence_quality(known, sides) if turn else coverage_quality(known, sides, _CONDITION_COST)
    quality, appeal = search.screened(merit, heuristic(known, sides), label)
    found = prune(search.colony.search(quality, appeal, trail, _KEPT), quality, blank)
    trail.evaporate()
    best = np.argsort(-quality(np.arange(blank)[:, None]), kind="stable")[:_KEPT_SINGLES]
    # Quality would pass over a rare but sure sign, such as a very high glucose.
    singles = np.r_[best, np.argsort(-appeal, kind="stable")[:_KEPT_TELLING]]
    return np.concatenate(
        [found, np.pad(singles[:, None], ((0, 0), (0, found.shape[1] - 1)), constant_values=blank)]
    )


def _as_model(task: Task, candidates: Candidates, chosen: Integers) -> RuleBase:
    labels = chosen[:, 0]
    used, rules = candidates.only(chosen[:, 1:])
    betas = firings(used.degrees(task.data.values), rules) @ class_shares(
        task.data.y, task.weights, task.classes
    )
    grades = certainty(betas.astype(float), labels).clip(0.01, 1).round(2).tolist()
    drafts = map(ClassRule, map(used.condition, rules), labels.tolist(), grades)
    return assemble_winners(task, candidates.inputs, drafts)
