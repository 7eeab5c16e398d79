"""Sugeno rules by ANFIS. docs/methods/anfis.md lists where it departs from its papers."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fuzzykb.learners.anfis.hybrid import choose_start, clustered, train
from fuzzykb.learners.anfis.network import Objective, SugenoNetwork
from fuzzykb.learners.anfis.sugeno_table import SugenoTable
from fuzzykb.learners.common.options import WeighingOptions, option
from fuzzykb.learners.common.task import Progress, Task
from fuzzykb.learners.selectors.fitness import MAX_INPUTS_HELP, MOST_INPUTS, RidgeWrapper, SelectorOptions
from fuzzykb.model import RuleBase
from fuzzykb.model.cells import Integers

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "ANFIS", True, False

_INPUTS, BLOCKS = 8, 5
# At the first penalty rules begin to be drawn together, and at the second every rule has much the same formula.
_LEAST_POOLING, _MOST_POOLING = 1e-5, 100.0
# As published there is no penalty, but for this much, without which a category's columns have no one solution.
_NO_PENALTY = 1e-8
# The paper's rules for three classes, which a numeric target gets too.
_PUBLISHED_RULES = 3


@dataclass(frozen=True)
class Options(WeighingOptions):
    max_rules: int = option(6, "The most rules to write.", most=100)
    max_conditions: int = option(3, "The most conditions in a rule.", published=MOST_INPUTS)
    max_inputs: int | None = option(None, MAX_INPUTS_HELP)
    epochs: int = option(
        15, "The most rounds of least squares and gradient descent.", least=0, published=1000
    )


class Trained(NamedTuple):
    """`used` are the inputs of the formulas, best first."""

    table: SugenoTable
    network: SugenoNetwork
    objective: Objective
    used: Integers


def fit(task: Task, options: Options) -> RuleBase:
    found = trained(weighted(task, options), options, task.progress)
    return found.table.as_model(found.network)


def weighted(task: Task, options: Options) -> Task:
    if options.balanced and task.classes:
        return replace(task, weights=task.balanced_weights())
    return task


def trained(task: Task, options: Options, progress: Progress) -> Trained:
    used = _used_inputs(task, options)
    table = SugenoTable(task, used, options.max_conditions)
    most = options.max_rules
    if not len(table.objective.premises):
        task.notes.append(
            "No numeric input was chosen to form clusters from, so there is one rule for everyone."
        )
        most = 1
    if options.as_published:
        objective = replace(table.objective, classes=False, ridge=_NO_PENALTY, pooling=_NO_PENALTY)
        start = clustered(objective, min(task.classes or _PUBLISHED_RULES, most), task.rng)
    else:
        sizes = sorted({min(size, most) for size in (2, max(3, most // 2), most)})
        start, objective = choose_start(table.objective, sizes, task.blocks(table.rows, BLOCKS), task.rng)
    return Trained(*safely_trained(table, start, objective, options, progress), used)


def most_inputs(task: Task, options: Options) -> int:
    if task.selected:
        return options.max_inputs or len(task.data.inputs)
    return options.max_inputs or (MOST_INPUTS if options.as_published else _INPUTS)


def _used_inputs(task: Task, options: Options) -> Integers:
    count, most = len(task.data.inputs), most_inputs(task, options)
    used = RidgeWrapper(task, SelectorOptions(most)).forward()
    if task.selected or options.as_published:  # all of them count, so they are only put in order
        return np.asarray(np.r_[used, np.setdiff1d(np.arange(count), used)][:most])
    return used


def safely_trained(
    table: SugenoTable,
    start: SugenoNetwork,
    objective: Objective,
    options: Options,
    progress: Progress = lambda share: None,
) -> tuple[SugenoTable, SugenoNetwork, Objective]:
    """Trained so that each rule fires for enough patients, and their blend is safe."""
    network = table.widened(train(start, objective, options.epochs, progress), objective)
    # An input that leaves the conditions acts only through its slopes, which follow its trend.
    while len(objective.premises) > 1 and len(unsafe := table.unsafe_premises(network)):
        kept = np.delete(np.arange(len(objective.premises)), unsafe[: (len(unsafe) + 1) // 2])
        table, objective = table.with_premises(kept), replace(objective, premises=objective.premises[kept])
        start = replace(network, centres=network.centres[:, kept], sigmas=network.sigmas[:, kept])
        network = table.widened(train(start, objective, options.epochs), objective)
    # No formula may contradict a trend, so rules that are held closer together blend into none that does.
    while is_unsafe(table, network, options) and objective.pooling < _MOST_POOLING:
        objective = replace(objective, pooling=10 * max(objective.pooling, _LEAST_POOLING))
        network = table.widened(train(start, objective, options.epochs), objective)
    return table, network, objective


def is_unsafe(table: SugenoTable, network: SugenoNetwork, options: Options) -> bool:
    """Without a penalty, nothing else bounds a rule's slope on an input that its own patients hardly vary in."""
    if table.objective.classes:
        return table.contradicts(network)
    return options.as_published and table.probes.strays(network)
