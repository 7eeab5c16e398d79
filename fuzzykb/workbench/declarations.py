"""Declaring one of the table's columns as an input, with terms that suit its values."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from fuzzykb.errors import OptionError
from fuzzykb.model import Input, Term
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.names import name_key
from fuzzykb.tables.profiling.dataset import prepare_columns
from fuzzykb.tables.profiling.normalising import normalised
from fuzzykb.tables.profiling.options import TableOptions
from fuzzykb.tables.rounding import round_step, round_to
from fuzzykb.tables.statements import ColumnOptions

# The second pair is for a column in which most patients share one value.
_PERCENTILES = ((10, 50, 90), (1, 50, 99))
# Round to about a tenth of the span, so that the numbers are easy to read and are no patient's own.
_STEPS_IN_SPAN = 10


def declared_from(column: pd.DataFrame, stated: ColumnOptions, patients: Integers | None) -> Input:
    """As `learn` would read it. It gets no `assume`, since a stand-in is the author's decision."""
    name = column.columns[0]
    units, missing = (
        {key: own for key, own in (given or {}).items() if name_key(key) == name_key(name)}
        for given in (stated.get("units"), stated.get("missing"))
    )
    inputs, values, notes = prepare_columns(
        *normalised(column, TableOptions(units=units, missing=missing))[:2]
    )
    if len(inputs) != 1:
        reason = notes[0].partition(" --")[0] if notes else ""
        raise OptionError(f'the column "{name}" has to be declared by hand. {reason}'.strip())
    variable, known = replace(inputs[0], assume=None, measures=None), values[0][np.isfinite(values[0])]
    if variable.categories:
        # A category's floor counts patients, so their repeated visits must not lift one over it.
        if patients is None:
            return variable
        repeats = pd.MultiIndex.from_arrays([patients, values[0]]).duplicated()
        return declared_from(column[~repeats], stated, None)
    return replace(variable, range=(0, math.inf) if known.min() >= 0 else None, terms=terms_for(known))


def terms_for(values: Floats) -> tuple[Term, ...]:
    """`low`, `medium` and `high`, which peak at the 10th, 50th and 90th percentiles. Ties leave out `medium`."""
    for shares in _PERCENTILES if len(values) else ():
        low, middle, high = np.percentile(values, shares).tolist()
        step = round_step((high - low) / _STEPS_IN_SPAN)
        low, middle, high = (round_to(value, step) for value in (low, middle, high))
        if low < middle < high:
            return (
                Term("low", "falls", (low, middle)),
                Term("medium", "triangle", (low, middle, high)),
                Term("high", "rises", (middle, high)),
            )
        if low < high:
            return Term("low", "falls", (low, high)), Term("high", "rises", (low, high))
    return ()
