"""A classifier from association rules. docs/methods/apriori.md lists where it departs from its paper."""

from dataclasses import dataclass

import numpy as np

from fuzzykb.errors import LearningError
from fuzzykb.learners.aci.method import class_shares
from fuzzykb.learners.apriori.association_rules import rules_from
from fuzzykb.learners.apriori.itemsets import Miner, Tally
from fuzzykb.learners.common.assembly import ClassRule, assemble_winners
from fuzzykb.learners.common.candidates import Candidates, Degrees, correlations, firings
from fuzzykb.learners.common.options import WeighingOptions, option
from fuzzykb.learners.common.partitions import with_terms
from fuzzykb.learners.common.screening import Screen
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.common.winner_sets import WinnerSet
from fuzzykb.model import RuleBase
from fuzzykb.model.cells import Floats, Integers

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "Apriori", False, False

_PEAKS = (0.1, 0.5, 0.9)
_MOST_ROWS = 5000
# Each class's rules are mined from the best few items of the inputs that correlate most with it.
_INPUTS, _ITEMS_EACH = 12, 3
_MOST_MINED = 2000
# The set is chosen in rounds, each of which offers it some more of each class's rules of each length.
_ROUNDS, _OFFERED = 4, 10


@dataclass(frozen=True)
class Options(WeighingOptions):
    max_rules: int | None = option(
        None, "The most rules to write: 12, or two for each class if that is more."
    )
    max_conditions: int = option(3, "The most conditions in a rule.", most=20)
    min_support: float = option(
        0.1, "The least share of its class, or as published of all, that a rule must cover.", float, 1e-6, 1
    )


def _best_inputs(merits: Degrees, owners: Integers) -> list[int]:
    return list(dict.fromkeys(owners[np.argsort(-merits, kind="stable")].tolist()))[:_INPUTS]


def mine_class(
    candidates: Candidates, degrees: Degrees, members: Degrees, weights: Degrees, options: Options
) -> Integers:
    """The frequent rules that conclude one class and are not redundant."""
    merits, owners = correlations(degrees[:-1], members, weights), candidates.owners
    ranked = np.argsort(-merits, kind="stable")
    inputs = _best_inputs(merits, owners)
    items = np.sort(np.concatenate([ranked[owners[ranked] == at][:_ITEMS_EACH] for at in inputs]))
    items = items[merits[items] > 0]
    tally = Tally(np.concatenate([members[None], degrees[items]]), weights)
    miner = Miner(tally, np.r_[-1, owners[items]], options.max_conditions + 1, leading=1)
    share = 1.0 if options.as_published else float(members @ weights) / tally.total
    levels = miner.mine(options.min_support, scale=share)
    mined = [np.empty((0, options.max_conditions), np.intp)]
    for found in rules_from(miner, levels):
        measures = found.measures()
        best = np.argsort(-measures["leverage"] * measures["confidence"], kind="stable")
        premises = items[found.premises[best[~found.redundant[best]][:_MOST_MINED]] - 1]
        spare = options.max_conditions - premises.shape[1]
        mined.append(np.pad(premises, ((0, 0), (0, spare)), constant_values=candidates.blank))
    return np.concatenate(mined)


def certainty(fired: Degrees, members: Degrees, weights: Degrees) -> Floats:
    """How far a rule's confidence lies from its class's share toward 1, which is 1 - 1 / conviction."""
    base = float(members @ weights / weights.sum())
    confidence = (fired @ (members * weights) + base) / (fired @ weights + 1)  # with one average patient
    return np.asarray(((confidence.astype(float) - base) / (1 - base)).clip(0.01, 1).round(2))


def fit(task: Task, options: Options) -> RuleBase:
    most_rules = options.max_rules or max(12, 2 * task.classes)
    task.require_rule_for_each_class(most_rules)
    candidates = Candidates.of(with_terms(task.data.inputs, task.data.values, _PEAKS, task.data.patients))
    rows, sampled = task.sample(_MOST_ROWS)
    y, values = task.data.y[rows], task.data.values[:, rows]
    weights = _scaled(y, sampled, task.classes, options.balanced)
    # Rules are mined on the known cells, and chosen by how they behave with `assume` values in the gaps.
    known = candidates.degrees(values)
    as_run = candidates.degrees(task.filled[:, rows]) if np.isnan(values).any() else known
    members = (y == np.arange(task.classes)[:, None]).astype(np.float32)
    screen, mined = Screen.of(task, candidates, known, rows), {}
    offered = screen.permitted
    if options.as_published:  # one list of inputs serves every class
        merits = np.max(
            [abs(correlations(known[:-1], own, weights)) / (own.std() or 1) for own in members], axis=0
        )
        offered = offered & np.isin(candidates.owners, _best_inputs(merits, candidates.owners))
    for label in np.unique(y).tolist():
        rules = mine_class(candidates, known * offered[label, :, None], members[label], weights, options)
        mined[label] = screen.passed(rules, label, known, as_run)
    if not any(map(len, mined.values())):
        raise LearningError("no frequent rule tells the classes apart. Lower --min-support.")
    chooser, pool = WinnerSet(y, weights, task.classes, most_rules), []
    for turn in range(_ROUNDS):
        attention = weights * chooser.doubt()
        for label, rules in mined.items():
            fired, lengths = firings(known, rules), (rules != candidates.blank).sum(axis=1)
            ranked = np.argsort(-correlations(fired, members[label], attention), kind="stable")
            best = np.concatenate(
                [ranked[lengths[ranked] == at + 1][:_OFFERED] for at in range(rules.shape[1])]
            )
            grades = certainty(fired[best], members[label], weights)
            chooser.offer(fired[best], firings(as_run, rules[best]), grades, label, lengths[best])
            pool += [
                ClassRule(candidates.condition(rule), label, g)
                for rule, g in zip(rules[best], grades.tolist(), strict=True)
            ]
            mined[label] = np.delete(rules, best, axis=0)
        task.progress((turn + 1) / _ROUNDS)
        if not chooser.improve():
            break
    return assemble_winners(task, candidates.inputs, [pool[at] for at in chooser.winners()])


def _scaled(y: Integers, weights: Floats, classes: int, balanced: bool) -> Degrees:
    scaled = class_shares(y, weights, classes).sum(axis=1) if balanced else weights
    return np.asarray(scaled / scaled.mean(), np.float32)
