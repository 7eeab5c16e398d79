"""`rises with` and `falls with`: the directions of risk that a user or a file states."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzykb.errors import LearningError, OptionError
from fuzzykb.graph import RuleGraph
from fuzzykb.learners.common.task import Task
from fuzzykb.model import Output
from fuzzykb.model.cells import Integers
from fuzzykb.model.positive import positive_class
from fuzzykb.tables.columns import require_position

# For a formula that reads an input with a direction. No rule may test it, since it could run either way.
NO_WAY = 2


def with_directions(output: Output, task: Task, rises: Sequence[str], falls: Sequence[str]) -> Output:
    """The output with more inputs that it rises or falls with, named as a user typed them."""
    inputs = task.expert.model.inputs if task.expert else task.data.inputs
    found = {1: list(output.rises_with), -1: list(output.falls_with)}
    for direction, names in ((1, rises), (-1, falls)):
        for name in names:
            at = require_position([*(variable.name for variable in inputs), *task.dropped], name)
            if at >= len(inputs):
                continue
            if task.classes > 2 or len(inputs[at].categories) > 2:
                raise LearningError(
                    f'risk can only rise or fall with "{name}" if it and the target have an order.'
                )
            if inputs[at].name in found[-direction]:
                raise OptionError(f'risk can\'t both rise and fall with "{name}".')
            found[direction].append(inputs[at].name)
    if task.classes and (rises or falls):
        at = positive_class(output, np.bincount(task.data.y, task.weights, task.classes).tolist())
        output = replace(output, positive=output.categories[at].label)
    return replace(
        output, rises_with=tuple(dict.fromkeys(found[1])), falls_with=tuple(dict.fromkeys(found[-1]))
    )


def stated_directions(output: Output, task: Task) -> Integers:
    """For each of a task's inputs: 1 or -1 if the risk may only rise or only fall with it, `NO_WAY`, or 0."""
    stated = dict.fromkeys(output.rises_with, 1) | dict.fromkeys(output.falls_with, -1)
    if stated and task.expert:
        graph, named = RuleGraph(task.expert.model), set(stated)
        stated |= {let.name: NO_WAY for let in task.expert.model.lets if graph.upstream(let.name) & named}
        if task.classes > 2:  # any class's evidence moves the positive one's risk
            stated = dict.fromkeys(stated, NO_WAY)
    return np.array([stated.get(variable.name, 0) for variable in task.data.inputs], np.intp)
