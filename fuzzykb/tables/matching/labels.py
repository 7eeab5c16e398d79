"""Reading a table's labels in the terms of a rule file."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from fuzzykb.errors import CellError, ColumnError
from fuzzykb.model import Input, Output, RuleBase
from fuzzykb.model.cells import CellReader, Integers, State, describe, plain
from fuzzykb.model.names import counted, name_key, show
from fuzzykb.tables import find_column, read_inputs
from fuzzykb.tables.columns import position_of
from fuzzykb.tables.profiling.missing_codes import without_codes
from fuzzykb.tables.profiling.profiles import profile_column


def label_column(frame: pd.DataFrame, model: RuleBase) -> Hashable | None:
    """The column named like the last output that has one, unless it is empty."""
    places = (
        position_of(list(frame.columns), name) for own in reversed(model.outputs) for name in _names(own)
    )
    return next(
        (frame.columns[at] for at in places if at is not None and frame.iloc[:, at].notna().any()), None
    )


def _names(output: Output) -> tuple[str, str]:
    return output.name, output.name.removeprefix("predicted_")


def read_labels(
    frame: pd.DataFrame, model: RuleBase, column: Hashable | None, notes: list[str]
) -> tuple[int, Hashable, Integers, Any]:
    """The output to judge, the column of its labels, the rows that have one, and their classes or values.

    That is the output named like `column`; or without one, the last output that the table has a column for.
    """
    column = label_column(frame, model) if column is None else find_column(frame, column)
    if column is None:
        name = _names(model.outputs[-1])[0]
        raise ColumnError(f'the table has no column "{name}" with labels. Name one with --target COL.')
    named = (at for at, own in enumerate(model.outputs) if name_key(column) in map(name_key, _names(own)))
    at = next(named, len(model.outputs) - 1)
    output = model.outputs[at]
    if len(output.categories) == 1:
        raise ColumnError(f"{output.name} has only one class, so there is nothing to measure.")
    codes = without_codes(profile_column(frame[column], 0), None, [], is_target=True, ask=False).missing
    variable = Input(show(column), output.unit, categories=output.categories, missing=codes)
    values, states = read_inputs(frame[[column]], [variable])[0]
    states = np.zeros(len(frame), np.uint8) if states is None else states
    if len(wrong := np.flatnonzero(states == State.UNREADABLE)):
        cell = plain(frame[column].iloc[wrong[0]])
        problem = describe(variable, CellReader(variable).read(cell)[1])
        advice = " Give the classes their codes, as in `one of healthy = 0, ill = 1`." * bool(
            output.categories
        )
        raise CellError(
            f'the label "{show(cell)}" in row {wrong[0] + 1} of "{column}" {problem}.{advice}',
            column=column,
            row=int(wrong[0]) + 1,
        )
    rows = np.flatnonzero(states == State.KNOWN)
    if not len(rows):
        raise ColumnError(f'"{column}" holds no labels.', column=column)
    if len(rows) < len(frame):
        notes.append(f'Left out {counted(len(frame) - len(rows), "row")} without a label in "{column}".')
    return at, column, rows, values[rows].astype(np.intp) if output.categories else values[rows]
