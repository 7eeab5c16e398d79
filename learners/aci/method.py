"""The ant colony fuzzy miner. docs/methods/aci.md lists where it departs from its paper."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzykb.errors import FuzzyKBError
from fuzzykb.learners.common.assembly import ClassRule, assemble_winners
from fuzzykb.learners.common.candidates import Candidates, Degrees, firings
from fuzzykb.learners.common.colony import Colony, Quality, entropy, prune, sensitivity_times_specificity
from fuzzykb.learners.common.options import WeighingOptions, option
from fuzzykb.learners.common.partitions import with_terms
from fuzzykb.learners.common.screening import Screen
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.common.winner_sets import WinnerSet
from fuzzykb.model import Reasoning, RuleBase
from fuzzykb.model.cells import Floats, Integers

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "ACI", False, False
LEARNS_AROUND = Reasoning.SINGLE_WINNER

_PEAKS = (0.1, 0.3, 0.5, 0.7, 0.9)
_MOST_ROWS = 5000
# The final set is chosen from each colony's best rules, and its best and its most telling single terms.
_KEPT, _KEPT_SINGLES, _KEPT_TELLING = 16, 10, 3
# What a condition must add to a rule's quality to stay in it.
_CONDITION_COST = 0.01
# By default the classes share this many colonies, with 2 to 6 each.
_COLONIES = 60


@dataclass(frozen=True)
class Options(WeighingOptions):
    max_rules: int | None = option(None, "The most rules to write. Each method has its own default.")
    max_conditions: int = option(4, "The most conditions in a rule.", most=20)
    ants: int = option(48, "Ants in each generation.", most=10_000)
    generations: int = option(15, "The most generations of a search.")
    patience: int = option(3, "Generations without an improvement before a search stops.")
    colonies: int | None = option(
        None, "The most colonies for each class: 6, or fewer with over ten classes."
    )
    max_change: int = option(2, "The most conditions that an ant changes.", most=20)
    deposit: float = option(5.0, "Pheromone gained for each unit of improvement.", float, 0, 100)


def class_shares(y: Integers, weights: Floats, classes: int) -> Degrees:
    """By (patient, class): firings times this give each class's mean firing, the paper's beta."""
    shares = (y[:, None] == np.arange(classes)) * weights[:, None]
    return np.asarray((shares / np.maximum(shares.sum(axis=0), 1e-300)).astype(np.float32))


def certainty(betas: NDArray[np.floating[Any]], labels: Integers) -> Floats:
    """(the class's beta - the mean of the others) / the sum of all, for each rule."""
    own, sums = betas[np.arange(len(labels)), labels], betas.sum(axis=1)
    return np.asarray((own - (sums - own) / (betas.shape[1] - 1)) / np.maximum(sums, 1e-30))


def appraise(degrees: Degrees, sides: Degrees) -> tuple[Quality, Floats]:
    """A colony's quality and heuristic. `sides` is `class_shares` for its class, then for all the others."""
    blank = len(degrees) - 1

    def quality(rules: Integers) -> Floats:
        covered = (firings(degrees, rules) @ sides).astype(float)
        lengths: Integers = (rules != blank).sum(axis=1)
        return sensitivity_times_specificity(covered) - _CONDITION_COST * lengths

    covered = (degrees[:-1] @ sides).astype(float)
    # A term that is pure in the other classes, or that almost nobody has, is no guide.
    information = (1 - entropy(covered)) * (covered[:, 0] > covered[:, 1])
    return quality, np.sqrt(information.clip(0, None) * np.sqrt(covered[:, 0])) + 1e-3


def make_candidates(task: Task) -> Candidates:
    return Candidates.of(with_terms(task.data.inputs, task.data.values, _PEAKS))


def make_colony(candidates: Candidates, rng: np.random.Generator, options: Options) -> Colony:
    sizes = options.ants, options.generations, options.patience, options.max_conditions, options.max_change
    return Colony(candidates, rng, *sizes, options.deposit)


def fit(task: Task, options: Options) -> RuleBase:
    most_rules = options.max_rules or max(10, 2 * task.classes)
    task.require_rule_for_each_class(most_rules)
    candidates = make_candidates(task)
    rows, weights = task.sample(_MOST_ROWS)
    y, values = task.data.y[rows], task.data.values[:, rows]
    # Rules are found on the known cells, and chosen by how they behave with `assume` values in the gaps.
    known = candidates.degrees(values)
    as_run = candidates.degrees(task.filled[:, rows]) if np.isnan(values).any() else known
    colony, shares = make_colony(candidates, task.rng, options), class_shares(y, weights, task.classes)
    if options.balanced:
        weights = shares.sum(axis=1).astype(float)
    chooser = WinnerSet(
        y,
        (weights / weights.mean()).astype(np.float32),
        task.classes,
        task.rules_left(most_rules, task.classes),
    )
    if task.expert:
        chooser.given = task.expert.locked_amounts().max(axis=0, initial=0)[:, rows].astype(np.float32)
        for default in filter(None, [task.expert.model.default_for(task.expert.output)]):
            floor = chooser.given[task.expert.output.position(default.conclusions[0].label)]
            floor.clip(default.conclusions[0].weight, None, out=floor)
    locked = task.expert.locked_conditions if task.expert else []
    pool: dict[tuple[int, ...], None] = {}
    screen = Screen.of(task, candidates, known, rows)
    turns = options.colonies or int(np.clip(_COLONIES // task.classes, 2, 6))
    for turn in range(turns):
        # Each colony looks hardest at the patients whom the rules so far serve worst.
        attention = weights * chooser.doubt()
        for label in range(task.classes):
            quality, heuristic = appraise(known, class_shares(1 * (y != label), attention, 2))
            found = _find_rules(colony, quality, heuristic, screen, label)
            found = screen.passed(found, label, known, as_run)
            if not len(found):
                continue
            betas = firings(known, found) @ shares
            # A rule belongs to the class that it fires most for, unless that leaves a class with none.
            own = betas.argmax(axis=1) == label
            own[np.argmax(certainty(betas, np.full(len(found), label)))] |= (
                label not in chooser.labels and not own.any()
            )
            fresh = [
                key
                for key in dict.fromkeys((label, *rule) for rule in found[own].tolist())
                if key not in pool and not (locked and candidates.condition(np.array(key[1:])) in locked)
            ]
            if fresh:
                pool.update(dict.fromkeys(fresh))
                labels, rules = np.array(fresh)[:, 0], np.array(fresh)[:, 1:]
                fired = firings(known, rules)
                grades = certainty(fired @ shares, labels).clip(0.01, 1).round(2)
                lengths = (rules != candidates.blank).sum(axis=1)
                chooser.offer(fired, firings(as_run, rules), grades, label, lengths)
            task.progress((turn + (label + 1) / task.classes) / turns)
        if not chooser.improve():
            break
    if not pool:
        raise FuzzyKBError("no condition holds for enough patients of one class to make a rule.")
    return _as_model(task, candidates, np.array(list(pool))[chooser.winners()])


def _find_rules(colony: Colony, merit: Quality, appeal: Floats, screen: Screen, label: int) -> Integers:
    def quality(rules: Integers) -> Floats:
        return merit(rules) - ~screen.allows(rules, label)

    blank, heuristic = colony.candidates.blank, appeal * screen.permitted[label, :-1] + 1e-9
    singles = np.full((blank, colony.max_conditions), blank)
    singles[:, 0] = np.arange(blank)
    best = np.argsort(-quality(singles), kind="stable")[:_KEPT_SINGLES]
    # Quality favours broad rules, and would pass over a rare but sure sign such as a very high glucose.
    telling = np.argsort(-heuristic, kind="stable")[:_KEPT_TELLING]
    found = prune(colony.search(quality, heuristic)[0][:_KEPT], quality, blank)
    return np.concatenate([found, singles[best], singles[telling]])


def _as_model(task: Task, candidates: Candidates, chosen: Integers) -> RuleBase:
    labels = chosen[:, 0]
    used, rules = candidates.only(chosen[:, 1:])
    betas = firings(used.degrees(task.data.values), rules) @ class_shares(
        task.data.y, task.weights, task.classes
    )
    grades = certainty(betas.astype(float), labels).clip(0.01, 1).round(2).tolist()
    drafts = map(ClassRule, map(used.condition, rules), labels.tolist(), grades)
    return assemble_winners(task, candidates.inputs, drafts)
