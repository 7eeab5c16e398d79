"""Sugeno rules by ANFIS. docs/methods/anfis.md lists where it departs from its papers."""

from dataclasses import dataclass, replace

import numpy as np

from fuzzykb.learners.anfis.hybrid import blocks_of, choose_start, train
from fuzzykb.learners.anfis.network import Objective, SugenoNetwork
from fuzzykb.learners.anfis.sugeno_table import SugenoTable
from fuzzykb.learners.common.options import WeighingOptions, option
from fuzzykb.learners.common.task import Progress, Task
from fuzzykb.learners.selectors.fitness import MAX_INPUTS_HELP, SelectorOptions, SubsetFitness
from fuzzykb.model import RuleBase

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "ANFIS", True, False

_INPUTS = 8
# At this penalty every rule has much the same formula.
_MOST_POOLING = 100.0


@dataclass(frozen=True)
class Options(WeighingOptions):
    max_rules: int = option(6, "The most rules to write.", most=100)
    max_conditions: int = option(3, "The most conditions in a rule.")
    max_inputs: int | None = option(None, MAX_INPUTS_HELP)
    epochs: int = option(15, "The most rounds of least squares and gradient descent.", least=0)


def fit(task: Task, options: Options) -> RuleBase:
    table, network, _ = trained(task, options, task.progress)
    return table.as_model(network)


def trained(task: Task, options: Options, progress: Progress) -> tuple[SugenoTable, SugenoNetwork, Objective]:
    count = len(task.data.inputs)
    if options.balanced and task.classes:
        task = replace(task, weights=task.weights / np.bincount(task.data.y, task.weights)[task.data.y])
    most = options.max_inputs or (count if task.selected else _INPUTS)
    wrapper = SubsetFitness(task, SelectorOptions(most))
    used = wrapper.forward()
    if task.selected:  # the selector has judged them, so they are only put in order
        used = np.r_[used, np.setdiff1d(np.arange(count), used)][:most]
    table = SugenoTable(task, used, options.max_conditions)
    sizes = sorted(
        {min(size, options.max_rules) for size in (2, max(3, options.max_rules // 2), options.max_rules)}
    )
    if not len(table.objective.premises):
        task.notes.append(
            "No numeric input was chosen to form clusters from, so there is one rule for everyone."
        )
        sizes = [1]
    patients = table.rows if task.data.patients is None else task.data.patients[table.rows]
    blocks = blocks_of(task.data.y[table.rows], patients)
    start, objective = choose_start(table.objective, sizes, blocks, task.rng)
    network = table.widened(train(start, objective, options.epochs, progress), objective)
    # No formula may contradict a trend, so rules that are held closer together blend into none that does.
    while table.contradicts(network) and objective.pooling < _MOST_POOLING:
        objective = replace(objective, pooling=10 * objective.pooling)
        network = table.widened(train(start, objective, options.epochs), objective)
    return table, network, objective
