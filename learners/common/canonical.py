"""An order of rows, inputs and classes that depends on the values alone.

A search breaks ties, and spends its random numbers, by position. So every method gets its table in this order,
and learns the same however the table was sorted, whatever its units, and whatever its classes are called.
"""

from dataclasses import replace

import numpy as np

from fuzzykb.model import RuleBase
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.tables import Dataset
from fuzzykb.tables.arrays import Positions

# Sums in another order or unit differ in their last digits, which must not settle a tie.
_DIGITS = 9
# Any number that a standardised value is unlikely to equal.
_GAP = 0.1 * np.pi


def canonical(data: Dataset, weights: Floats, only_rows: bool = False) -> tuple[Dataset, Integers]:
    """The table with its largest class and its most telling input first, and where each row came from."""
    classes, count = len(data.target.categories), len(data.y)
    scores = np.array([_standardised(column) for column in data.values]).reshape(-1, count)
    signature = (scores.sum(axis=0) + np.einsum("in,in->n", scores, scores)) / max(1, len(scores))
    if classes and not only_rows:
        sizes = np.bincount(data.y, None, classes)
        means = np.bincount(data.y, signature, classes) / np.maximum(sizes, 1)
        order = np.lexsort((means.round(_DIGITS), -sizes))
        target = replace(data.target, categories=tuple(data.target.categories[at] for at in order))
        data = replace(data, target=target, y=order.argsort()[data.y])
    goal, columns = _standardised(data.y.astype(float)), np.arange(len(scores))
    if not only_rows:
        keys = scores @ (signature + goal) / count, -abs(scores @ goal) / count
        columns = np.lexsort(([variable.name for variable in data.inputs], *np.round(keys, _DIGITS)))
    # Rows go by a projection on one fixed direction, which parts any two that differ with a single sort.
    direction = np.random.default_rng(0).normal(size=len(scores) + 2)
    projection = direction[:-2][columns.argsort()] @ scores + direction[-2:] @ [goal, _standardised(weights)]
    rows = np.argsort(projection, kind="stable")
    return replace(
        data,
        inputs=tuple(data.inputs[at] for at in columns),
        values=data.values[columns].take(rows, axis=1),
        y=data.y[rows],
        rows=data.rows[rows],
        patients=None if data.patients is None else _renumbered(data.patients[rows]),
    ), rows


def _standardised(column: Floats) -> Floats:
    gaps = np.isnan(column)
    known = column[~gaps]
    if not len(known) or known.min() == known.max():
        return _GAP * gaps
    size = abs(known).max()  # so that no square overflows
    known = known / size
    return np.where(gaps, _GAP, (column / size - known.mean()) / known.std())


def _renumbered(patients: Positions) -> Positions:
    """From 0, in order of appearance."""
    _, firsts, places = np.unique(patients, return_index=True, return_inverse=True)
    return np.asarray(firsts.argsort().argsort()[places])


def in_table_order(model: RuleBase, table: Dataset) -> RuleBase:
    """A learned model with its inputs and classes declared as the user's table has them."""
    places = {variable.name: at for at, variable in enumerate(table.inputs)}
    output = replace(model.outputs[-1], categories=table.target.categories)
    return replace(
        model,
        inputs=tuple(sorted(model.inputs, key=lambda variable: places[variable.name])),
        outputs=(*model.outputs[:-1], output),
    )
