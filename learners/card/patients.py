"""The patients whom a card is to suit: a table's, or made-up ones from what the file says of its inputs."""

from collections.abc import Sequence

import numpy as np

from fuzzykb.model import Input, RuleBase, Variable
from fuzzykb.model.cells import Column, Floats
from fuzzykb.model.landmarks import corners, landmarks

MOST_PATIENTS = 4_000
# The shares of patients under an input's least value, its least usual one, its stand-in, and so on. The usual
# values leave out a tenth of each class at either end, and so rather less of all.
_SHARES = (0, 0.07, 0.5, 0.93, 1)
# How common a category is: the one that is assumed, a usual one, and any other.
_ASSUMED, _USUAL, _UNUSUAL = 1.0, 0.5, 0.06


def made_up_patients(model: RuleBase) -> Floats:
    """By (input, patient). The file says nothing of how inputs go together, so they are independent."""
    rng, marks = np.random.default_rng(0), landmarks(model)
    shares = (np.arange(MOST_PATIENTS) + 0.5) / MOST_PATIENTS
    rows = [_quantiles(variable, marks[variable.name], rng.permutation(shares)) for variable in model.inputs]
    return np.reshape(rows, (-1, MOST_PATIENTS))


def table_patients(model: RuleBase, columns: Sequence[Column]) -> Floats:
    """Some of a table's, with stand-ins in their gaps. A made-up value fills a gap that has none."""
    made_up, count = made_up_patients(model), len(columns[0].values)
    rows = np.random.default_rng(0).permutation(count)[:MOST_PATIENTS]
    values = np.array([column.values[rows] for column in columns])
    for fill in (np.c_[[variable.assumed_value for variable in model.inputs]], made_up[:, : len(rows)]):
        values = np.where(np.isnan(values), fill, values)
    return values


def is_whole(variable: Variable) -> bool:
    """Whether an input looks like a count, by every number that its declaration holds."""
    if not isinstance(variable, Input) or variable.categories or not variable.seen:
        return False
    numbers = [*variable.seen, *variable.usually, *(x for term in variable.terms for x in corners(term))]
    return all(float(number).is_integer() for number in (*numbers, variable.assume or 0))


def _quantiles(variable: Input, marks: Sequence[float], shares: Floats) -> Floats:
    if variable.categories:
        usual = variable.usually or [category.label for category in variable.categories]
        weights = np.array(
            [_USUAL if category.label in usual else _UNUSUAL for category in variable.categories]
        )
        if variable.assume is not None:
            weights[variable.position(variable.assume)] = _ASSUMED
        return np.asarray((weights.cumsum() / weights.sum()).searchsorted(shares), float)
    bounded = [end for end in variable.bounds if np.isfinite(end)]
    low, high = map(float, variable.usually or (min(marks or bounded or [0]), max(marks or bounded or [1])))
    margin = (high - low) / 2 or abs(high) / 2 or 1
    least, most = np.clip([low - margin, high + margin], *(variable.seen or variable.bounds)).tolist()
    middle = (low + high) / 2 if variable.assume is None else variable.assumed_value
    values = np.interp(shares, _SHARES, np.sort([least, low, middle, high, most]).clip(*variable.bounds))
    return np.asarray(values.round() if is_whole(variable) else values)
