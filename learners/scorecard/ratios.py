"""Ratios of two related measurements, such as AST / ALT, that tell much more than either does."""

from dataclasses import replace

import numpy as np

from fuzzykb.learners.common.task import Task
from fuzzykb.learners.common.trends import Trends, spread_rows
from fuzzykb.model import Call, Formula, Input, Let, Output, Ref, RuleBase
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.names import name_key
from fuzzykb.model.positive import positive_class

# Two measurements are related when their logarithms correlate this well.
_LEAST_CORRELATION = 0.3
# A ratio's chi-squared must be this many times that of its better part, and this much more.
_LEAST_FACTOR, _LEAST_GAIN = 1.5, 10.0
# With more inputs, chance alone would offer a good ratio. A grade with few values is no measurement.
_MOST_INPUTS, _FEWEST_VALUES, _MOST_RATIOS = 40, 12, 3


def with_ratios(task: Task, output: Output, contrast: Task) -> tuple[Task, dict[str, Formula]]:
    """The task with each promising ratio as one more input, and their formulas by name.

    They are judged on the rows of `contrast`, which is the task itself unless its outcome is a time.
    """
    data, stated = task.data, (*output.rises_with, *output.falls_with)
    usable = [
        at
        for at, (variable, column) in enumerate(zip(data.inputs, data.values, strict=True))
        if not (variable.categories or variable.name in stated or (column <= 0).any())
        and len(np.unique(column[:1000])) > _FEWEST_VALUES
    ]
    if task.expert or data.image_source or not 2 <= len(usable) <= _MOST_INPUTS:
        return task, {}
    values, y = contrast.data.values, contrast.data.y
    some = spread_rows(len(y))
    gains, ways = _gains(values[:, some][usable], y[some], task.classes)
    if not (gains > _LEAST_GAIN).any():
        return task, {}
    # A ratio must not make a value look safe at the end that the data shows to be dangerous.
    positive = positive_class(output, np.bincount(data.y, task.weights, task.classes).tolist())
    inputs = tuple(data.inputs[at] for at in usable)
    shown = Trends.of(inputs, values[usable], y, task.classes).directions[positive]
    gains[(ways[positive] * shown[:, None] < 0) | (ways[positive] * shown > 0)] = 0
    formulas: dict[str, Formula] = {}
    rows: list[tuple[Floats, Floats]] = []
    taken = {name_key(variable.name) for variable in (*data.inputs, output)}
    while len(rows) < _MOST_RATIOS and gains.max() > _LEAST_GAIN:
        pair = list(np.unravel_index(gains.argmax(), gains.shape))
        gains[pair], gains[:, pair] = 0, 0
        above, below = (usable[at] for at in (pair if ways[positive][*pair] > 0 else pair[::-1]))
        names = data.inputs[above].name, data.inputs[below].name
        ratio = data.values[above] / data.values[below]
        if name_key(name := "_to_".join(names)) not in taken and np.isfinite(ratio).mean() > 0.5:
            formulas[name] = Call("/", tuple(map(Ref, names)))
            rows.append((ratio, task.filled[above] / task.filled[below]))
    return task.with_inputs(tuple(map(Input, formulas)), *zip(*rows, strict=True)) if rows else task, formulas


def _gains(values: Floats, y: Integers, classes: int) -> tuple[Floats, Floats]:
    """By (input, input): how far a ratio beats its parts. By (class, input, input): the way that it points."""
    logs = np.log(values)
    logs = logs.clip(*np.nanquantile(logs, [0.02, 0.98], axis=1, method="nearest")[:, :, None])
    logs = np.nan_to_num(logs - np.nanmean(logs, axis=1, keepdims=True))
    goals = 1.0 * (y == np.arange(classes)[:, None])
    goals = (goals - goals.mean(axis=1, keepdims=True)) / (goals.std(axis=1, keepdims=True) + 1e-9)
    products, links = logs @ logs.T, goals @ logs.T
    squares, apart = products.diagonal() + 1e-9, links[:, :, None] - links[:, None]
    alone, together = links**2 / squares, apart**2 / (squares[:, None] + squares - 2 * products)
    gains = (together - _LEAST_FACTOR * np.maximum(alone[:, :, None], alone[:, None])).max(axis=0)
    return gains * np.triu(products >= _LEAST_CORRELATION * np.sqrt(squares[:, None] * squares), 1), apart


def as_formulas(model: RuleBase, formulas: dict[str, Formula]) -> RuleBase:
    """The ratios that rules use become `let` statements, and the rest go."""
    used = {name for rule in model.rules for name in variables_in(rule.condition)}
    lets = (
        Let(v.name, terms=v.terms, formula=formulas[v.name])
        for v in model.inputs
        if v.name in used & {*formulas}
    )
    return replace(model, inputs=tuple(v for v in model.inputs if v.name not in formulas), lets=tuple(lets))
