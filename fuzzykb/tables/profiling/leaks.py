"""Finding columns that give the target away."""

import numpy as np

from fuzzykb.model import Input, Variable
from fuzzykb.model.cells import Floats
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.profiling.options import flag
from fuzzykb.tables.profiling.profiles import ColumnProfile
from fuzzykb.tables.profiling.repeats import value_codes

_FEWEST_ROWS = 20
_MOST_ROWS = 50_000
# No test agrees with an outcome in every one of this many patients.
_FEWEST_FOR_A_COPY = 100


def is_copy(column: ColumnProfile, y: Positions) -> bool:
    """Whether a column is the target's classes under other names."""
    classes = y.max() + 1
    if not classes - 1 <= column.distinct <= classes or len(y) < _FEWEST_FOR_A_COPY:
        return False
    codes = value_codes(column)
    # A class can be left blank, as "no disorder" often is.
    return bool(
        np.bincount(y).min() >= 5 and len(np.unique(codes)) == len(np.unique(codes * classes + y)) == classes
    )


def leak_notes(inputs: list[Input], values: Floats, target: Variable, y: Floats) -> list[str]:
    stride = len(y) // _MOST_ROWS + 1
    return [
        f'"{variable.name}" alone gives "{target.name}" away almost perfectly. '
        f"If it is not known before the outcome, use {flag('ignore', variable.name)}."
        for variable, column in zip(inputs, values, strict=True)
        if _predicts(variable, column[::stride], target, y[::stride])
    ]


def _predicts(variable: Input, x: Floats, target: Variable, y: Floats) -> bool:
    known = ~np.isnan(x)
    if np.count_nonzero(known) < max(_FEWEST_ROWS, len(x) / 2):
        return False
    x, y = x[known], y[known]
    if not target.categories:
        with np.errstate(all="ignore"):  # a constant or enormous column has no correlation
            return bool(abs(np.corrcoef(x, y)[0, 1]) > 0.99)
    classes = y.astype(np.intp)
    sizes = np.bincount(classes)
    bins = x.astype(np.intp) if variable.categories else _bands(x, classes, sizes)
    table = np.bincount(bins * len(sizes) + classes, minlength=(bins.max() + 1) * len(sizes))
    errors = len(x) - table.reshape(-1, len(sizes)).max(axis=1).sum()
    # Against always answering the commonest class, so that a rare outcome raises no false alarm.
    by_chance = len(x) - sizes.max()
    return bool(by_chance >= 5 and errors <= 0.05 * by_chance)


def _bands(x: Floats, classes: Positions, sizes: Positions) -> Positions:
    """Cut a measurement where the classes would meet if it separated them."""
    order = np.argsort(x)
    ranks = np.bincount(classes[order], np.arange(len(x))) / np.maximum(sizes, 1)
    ends = np.cumsum(sizes[np.argsort(ranks)])[:-1]
    cuts = x[order[np.maximum(ends - 1, 0)]]
    # A value that lies on a cut gets a band of its own, since it could belong on either side.
    return np.searchsorted(cuts, x, "left") + np.searchsorted(cuts, x, "right")
