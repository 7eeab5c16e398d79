"""Ant-Miner: an ordered list of crisp rules. docs/methods/daco.md lists where it departs from its paper."""

from dataclasses import dataclass

import numpy as np

from fuzzykb.errors import FuzzyKBError
from fuzzykb.learners.aci import class_shares
from fuzzykb.learners.assembly import Draft, assemble
from fuzzykb.learners.candidates import Candidates, Degrees, firings
from fuzzykb.learners.colony import Pheromone, entropy, prune, sensitivity_times_specificity
from fuzzykb.learners.cuts import crisp_candidates, crisp_condition
from fuzzykb.learners.options import option
from fuzzykb.learners.task import Task
from fuzzykb.model import Reasoning, RuleBase
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.names import counted

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "DACO", False, False

_MOST_ROWS = 5000
_CUTS = 11
# How many of a generation's best ants have their rules pruned, and lay pheromone.
_LAYING = 6
# What a condition must add to a rule's quality to stay in it.
_CONDITION_COST = 0.01


@dataclass(frozen=True)
class Options:
    max_rules: int | None = option(None, "The most rules to write: 8, or two for each class if that is more.")
    max_conditions: int = option(3, "The most conditions in a rule.", most=20)
    balanced: bool = option(False, "Count every class alike, however rare it is.", bool)
    ants: int = option(48, "Ants in each generation.", most=10_000)
    generations: int = option(15, "The most generations of a colony.")
    patience: int = option(3, "Generations without a better rule before a colony stops.")
    min_cases: int = option(5, "The fewest patients that a rule may cover.")
    strictness: float = option(5.0, "The power of specificity in a rule's quality.", float, 1, 20)


@dataclass(frozen=True)
class Uncovered:
    """The patients whom no rule has yet taken. `cases` is their weight, by (patient, class)."""

    degrees: Degrees
    cases: Degrees
    strictness: float

    def counts(self, rules: Integers) -> Floats:
        return (firings(self.degrees, rules) @ self.cases).astype(float)

    def quality(self, rules: Integers) -> Floats:
        """Sensitivity x specificity^strictness, for the commonest class among those that a rule covers."""
        counts, totals = self.counts(rules), self.cases.sum(axis=0, dtype=float)
        own, size = counts.max(axis=1), totals[counts.argmax(axis=1)]
        sensitivity = own / np.maximum(size, 1e-9)
        false_alarms = ((counts.sum(axis=1) - own) / np.maximum(totals.sum() - size, 1e-9)).clip(0, 1)
        shares = np.stack([sensitivity, 1 - (1 - false_alarms) ** self.strictness], axis=-1)
        lengths: Integers = (rules != len(self.degrees) - 1).sum(axis=1)
        return sensitivity_times_specificity(shares) - _CONDITION_COST * lengths

    def heuristic(self) -> Floats:
        """log2(classes) - a term's entropy, with the classes made equal in size, times its coverage."""
        totals = self.cases.sum(axis=0, dtype=float)
        shares = (self.degrees[:-1] @ self.cases)[:, totals > 0] / totals[totals > 0]
        information = (np.log2(shares.shape[1]) - entropy(shares)).clip(0, None)
        return np.asarray(information * shares.max(axis=1) + 1e-4)


def construct(
    left: Uncovered, owners: Integers, trail: Pheromone, rng: np.random.Generator, options: Options
) -> Integers:
    """Each ant adds terms, but none on an input that it has used or that leaves too few cases."""
    blank, weights = len(owners) - 1, left.cases.sum(axis=1)
    rules = trail.draw(rng, (options.ants, options.max_conditions))
    lengths = rng.integers(1, options.max_conditions + 1, options.ants)
    covered = left.degrees[rules[:, 0]]
    for slot in range(1, options.max_conditions):
        narrowed = covered * left.degrees[rules[:, slot]]
        fresh = (owners[rules[:, :slot]] != owners[rules[:, [slot]]]).all(axis=1)
        taken = fresh & (narrowed @ weights >= options.min_cases) & (slot < lengths)
        covered[taken], rules[~taken, slot] = narrowed[taken], blank
    return np.sort(rules, axis=1)


def search(left: Uncovered, owners: Integers, rng: np.random.Generator, options: Options) -> Integers | None:
    """One colony's best rule, or None if no term covers enough cases."""
    usable = left.degrees[:-1] @ left.cases.sum(axis=1) >= options.min_cases
    if not usable.any():
        return None
    trail, blank = Pheromone(left.heuristic() * usable), len(owners) - 1
    best, best_quality, idle = None, -np.inf, 0
    for _ in range(options.generations):
        rules = construct(left, owners, trail, rng, options)
        rules = prune(rules[np.argsort(-left.quality(rules), kind="stable")[:_LAYING]], left.quality, blank)
        qualities = left.quality(rules)
        trail.reinforce(rules, qualities.clip(0, None))
        idle += 1
        if qualities.max() > best_quality + 1e-4:
            best, best_quality, idle = rules[qualities.argmax()], qualities.max(), 0
        if idle >= options.patience:
            break
    return best


def make_candidates(task: Task) -> Candidates:
    # Every class has an equal say in where the limits lie, or none would set a rare class apart.
    says = class_shares(task.data.y, task.weights, task.classes).sum(axis=1, dtype=float)
    return crisp_candidates(task.data.inputs, task.data.values, says, _CUTS)


def fit(task: Task, options: Options) -> RuleBase:
    most_rules = options.max_rules or max(8, 2 * task.classes)
    candidates = make_candidates(task)
    rows, weights = task.sample(_MOST_ROWS)
    y, degrees = task.data.y[rows], candidates.degrees(task.data.values[:, rows])
    cases = class_shares(y, weights, task.classes)
    if not options.balanced:
        cases *= np.bincount(y, weights, task.classes)
    cases *= len(y) / cases.sum()
    found: list[Integers] = []
    remaining = cases.copy()
    while len(found) < most_rules:
        totals, present = remaining.sum(axis=0), remaining.any(axis=1)
        if found and totals.sum() - totals.max() < 1:
            break
        left = Uncovered(np.ascontiguousarray(degrees[:, present]), remaining[present], options.strictness)
        if (rule := search(left, candidates.owners, task.rng, options)) is None:
            break
        found.append(rule)
        remaining *= 1 - firings(degrees, rule[None]).T
        task.progress(len(found) / most_rules)
    if not found:
        raise FuzzyKBError(f"no condition covers {options.min_cases} patients. Lower --min-cases.")
    rules = _shortened(np.array(found), degrees, cases)
    return _as_model(task, candidates, rules, _decided(firings(degrees, rules), cases).argmax(axis=1))


def _decided(fired: Degrees, cases: Degrees) -> Degrees:
    """By (rule, class): the cases that each rule of a list is the first to match, then those left over."""
    everyone = np.ones((1, fired.shape[1]), np.float32)
    reaching = np.concatenate([everyone, 1 - fired]).cumprod(axis=0)
    return np.asarray((reaching * np.concatenate([fired, everyone])) @ cases)


def _shortened(rules: Integers, degrees: Degrees, cases: Degrees) -> Integers:
    """The list without the rules and conditions that put too few patients right to be worth reading."""
    blank = len(degrees) - 1

    def right(rules: Integers) -> float:
        return float(_decided(firings(degrees, rules), cases).max(axis=1).sum())

    # Chance alone moves the number of mistakes by about its square root.
    price = max(1.0, len(cases) - right(rules)) ** 0.5 / 2
    while True:
        shorter = [np.delete(rules, at, axis=0) for at in range(len(rules)) if len(rules) > 1]
        shorter += [rules[:at] for at in range(1, len(rules) - 1)]
        used = rules != blank
        for at, slot in np.argwhere(used & (used.sum(axis=1, keepdims=True) > 1)):
            shorter.append(rules.copy())
            shorter[-1][at, slot] = blank
        best = max([*shorter, rules], key=lambda rules: right(rules) - price * (rules != blank).sum())
        if best is rules:
            return rules
        rules = best


def _as_model(task: Task, candidates: Candidates, rules: Integers, labels: Integers) -> RuleBase:
    used, rules = candidates.only(rules)
    members = np.eye(task.classes, dtype=np.float32)[task.data.y]
    decided = _decided(firings(used.degrees(task.filled), rules), members)
    drafts = [
        Draft(None if rule is None else crisp_condition(used, rule), label, comment=_comment(counts, label))
        for rule, label, counts in zip([*rules, None], labels.tolist(), decided, strict=True)
    ]
    return assemble(task.data.inputs, task.output(Reasoning.FIRST_MATCH), drafts)


def _comment(counts: Degrees, label: int) -> str:
    """In a list, a rule's figures leave out the patients whom an earlier rule took."""
    size = round(float(counts.sum()))
    precision = f", precision {counts[label] / counts.sum():.0%}" if size else ""
    return f"Support {counted(size, 'patient')} of those who reach this rule{precision}."
