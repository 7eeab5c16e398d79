"""Inputs that a user wants in the scorecard, whatever the search would choose."""

from collections.abc import Sequence

import numpy as np

from fuzzykb.errors import ColumnError, LearningError
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.scorecard.constraints import ShapeConstraints
from fuzzykb.learners.scorecard.ramps import Part, Premise
from fuzzykb.model.cells import Integers
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.names import name_key, suggest


def forced_inputs(task: Task, names: Sequence[str]) -> list[int]:
    """Their positions. One that a locked rule reads is in already, with its author's points."""
    places = {name_key(variable.name): at for at, variable in enumerate(task.data.inputs)}
    conditions = task.expert.locked_conditions if task.expert else []
    locked = {name_key(name) for condition in conditions for name in variables_in(condition)}
    for name in names:
        if name_key(name) in locked:
            raise LearningError(f'a locked rule sets the points of "{name}". Unlock it to have them fitted.')
        if name_key(name) in map(name_key, task.dropped):
            raise LearningError(
                f'the selector dropped "{name}", so it can\'t be forced in. Leave out --select.'
            )
        if name_key(name) not in places:
            advice = suggest(name, [variable.name for variable in task.data.inputs], "The inputs are")
            raise ColumnError(f'"{name}" is not among the inputs, so it can\'t be forced in. {advice}')
    return sorted({places[name_key(name)] for name in names})


def forced_premises(constraints: ShapeConstraints, owners: Integers) -> tuple[Premise, ...]:
    """An author's terms, a number's widest ramp, or each category against the commonest, with enough patients."""
    ramps, found = constraints.ramps, list[Premise]()
    for owner in owners:
        variable = ramps.inputs[owner]
        tests = [at for at, test in enumerate(ramps.tests) if test.owner == owner and not test.narrowness]
        rows = ramps.degrees(tests, ramps.values)
        usable = constraints.has_patients(rows)
        if len(variable.categories) > 2:
            usable[np.nansum(rows, axis=1).argmax()] = False
        if not usable.any():
            raise LearningError(f'too few patients differ in "{variable.name}" for it to be given points.')
        found += [(Part(test),) for test, is_usable in zip(tests, usable, strict=True) if is_usable]
    if len(found) > constraints.most_premises:
        raise LearningError(
            f"the forced inputs need {len(found)} rules, which is {len(found) - constraints.most_premises} more "
            "than there is room for. Raise --max-rules."
        )
    return tuple(found)
