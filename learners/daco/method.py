"""Ant-Miner: an ordered list of crisp rules. docs/methods/daco.md lists where it departs from its paper."""

from dataclasses import dataclass, replace

import numpy as np

from fuzzykb.errors import FuzzyKBError
from fuzzykb.learners.aci.method import class_shares
from fuzzykb.learners.common.assembly import ClassRule, assemble
from fuzzykb.learners.common.candidates import Candidates, Degrees, firings
from fuzzykb.learners.common.colony import Pheromone, entropy, prune, sensitivity_times_specificity
from fuzzykb.learners.common.cuts import crisp_candidates, crisp_condition
from fuzzykb.learners.common.floors import FEWEST_PATIENTS, patient_floor, share_words
from fuzzykb.learners.common.options import WeighingOptions, option
from fuzzykb.learners.common.screening import Screen
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.daco.decision_lists import ListJudge, decided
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
# Below the quality of any rule that is allowed.
_BARRED = -1.0


@dataclass(frozen=True)
class Options(WeighingOptions):
    max_rules: int | None = option(None, "The most rules to write: 8, or two for each class if that is more.")
    max_conditions: int = option(3, "The most conditions in a rule.", most=20)
    ants: int = option(48, "Ants in each generation.", most=10_000)
    generations: int = option(15, "The most generations of a colony.")
    patience: int = option(3, "Generations without a better rule before a colony stops.")
    min_cases: int = option(5, "The fewest patients that a rule may cover.")
    strictness: float = option(5.0, "The power of specificity in a rule's quality.", float, 1, 20)


@dataclass(frozen=True)
class Uncovered:
    """The patients whom no rule has yet taken. `cases` is their weight, by (patient, class).

    A rule must pass the `screen`, and cover a weight of `fewest` of its class. With `only`, that is its class.
    """

    degrees: Degrees
    cases: Degrees
    strictness: float
    screen: Screen | None = None
    fewest: Floats | None = None
    only: int | None = None

    def counts(self, rules: Integers) -> Floats:
        return (firings(self.degrees, rules) @ self.cases).astype(float)

    def quality(self, rules: Integers) -> Floats:
        """Sensitivity x specificity^strictness, for the commonest class among those that a rule covers."""
        counts, totals = self.counts(rules), self.cases.sum(axis=0, dtype=float)
        labels = counts.argmax(axis=1) if self.only is None else np.full(len(rules), self.only)
        own, size = counts[np.arange(len(rules)), labels], totals[labels]
        sensitivity = own / np.maximum(size, 1e-9)
        false_alarms = ((counts.sum(axis=1) - own) / np.maximum(totals.sum() - size, 1e-9)).clip(0, 1)
        shares = np.stack([sensitivity, 1 - (1 - false_alarms) ** self.strictness], axis=-1)
        lengths: Integers = (rules != len(self.degrees) - 1).sum(axis=1)
        quality = sensitivity_times_specificity(shares) - _CONDITION_COST * lengths
        if self.screen is None or self.fewest is None:
            return quality
        return np.where(self.screen.allows(rules, labels) & (own >= self.fewest[labels]), quality, _BARRED)

    def heuristic(self) -> Floats:
        """log2(classes) - a term's entropy, with the classes made equal in size, times its coverage."""
        cases = self.cases
        if self.only is not None:
            cases = np.c_[cases[:, self.only], cases.sum(axis=1) - cases[:, self.only]]
        totals = cases.sum(axis=0, dtype=float)
        shares = (self.degrees[:-1] @ cases)[:, totals > 0] / totals[totals > 0]
        if self.only is not None:  # a term that the class lacks is no guide
            shares[shares[:, 0] < shares[:, -1]] = 0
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
    """One colony's best rule, or None if it finds none that is allowed."""
    usable = left.degrees[:-1] @ left.cases.sum(axis=1) >= options.min_cases
    if not usable.any():
        return None
    trail, blank = Pheromone(left.heuristic() * usable), len(owners) - 1
    best, best_quality, idle = None, _BARRED, 0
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
    screen = Screen.of(task, candidates, degrees, rows)
    sizes = screen.members.sum(axis=1, dtype=float).clip(1e-9, None)
    fewest = min(patient_floor(len(y)), options.min_cases) / sizes * cases.sum(axis=0) * (1 - 1e-4)
    everyone = Uncovered(degrees, cases, options.strictness, screen, fewest)
    found: list[Integers] = []
    remaining = cases.copy()
    while len(found) < most_rules:
        totals, present = remaining.sum(axis=0), remaining.any(axis=1)
        if found and totals.sum() - totals.max() < 1:
            break
        left = replace(everyone, degrees=np.ascontiguousarray(degrees[:, present]), cases=remaining[present])
        if (rule := search(left, candidates.owners, task.rng, options)) is None:
            break
        found.append(rule)
        remaining *= 1 - firings(degrees, rule[None]).T
        task.progress(len(found) / most_rules)
    if not found:
        raise FuzzyKBError(f"no condition covers {options.min_cases} patients. Lower --min-cases.")
    as_run = candidates.degrees(task.filled[:, rows]) if np.isnan(task.data.values).any() else degrees
    judge = ListJudge(degrees, as_run, cases, screen, fewest)
    rules = judge.shortened(np.array(found))
    labels = judge.decided(rules).argmax(axis=1)
    for label in np.setdiff1d(np.arange(task.classes), labels).tolist() if options.cost_ratio is None else []:
        # The class has a rule of its own, even at a cost in accuracy, so that it can be the answer.
        if (rule := search(replace(everyone, only=label), candidates.owners, task.rng, options)) is not None:
            rules, labels = judge.with_rule(rules, labels, rule, label, most_rules)
    return _as_model(task, candidates, rules, labels)


def _as_model(task: Task, candidates: Candidates, rules: Integers, labels: Integers) -> RuleBase:
    used, rules = candidates.only(rules)
    members = np.eye(task.classes, dtype=np.float32)[task.data.y]
    counted_by_rule = decided(firings(used.degrees(task.filled), rules), members)
    drafts = [
        ClassRule(
            None if rule is None else crisp_condition(used, rule), label, comment=_comment(counts, label)
        )
        for rule, label, counts in zip([*rules, None], labels.tolist(), counted_by_rule, strict=True)
    ]
    return assemble(task.data.inputs, task.output(Reasoning.FIRST_MATCH), drafts)


def _comment(counts: Degrees, label: int) -> str:
    """In a list, a rule's figures leave out the patients whom an earlier rule took."""
    size = round(float(counts.sum()))
    if size < FEWEST_PATIENTS:
        return f"Support under {FEWEST_PATIENTS} patients of those who reach this rule."
    precision = share_words(float(counts[label]), size)
    return f"Support {counted(size, 'patient')} of those who reach this rule, precision {precision}."
