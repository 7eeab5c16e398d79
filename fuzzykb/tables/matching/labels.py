"""Reading a table's labels in the terms of a rule file."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from fuzzykb.errors import FuzzyKBError
from fuzzykb.model import Input, RuleBase
from fuzzykb.model.cells import CellReader, Integers, State, describe, plain
from fuzzykb.model.names import counted, name_key, show
from fuzzykb.tables import find_column, read_inputs
from fuzzykb.tables.columns import position_of
from fuzzykb.tables.profiling.missing_codes import without_codes
from fuzzykb.tables.profiling.profiles import profile_column


def read_labels(
    frame: pd.DataFrame, model: RuleBase, column: Hashable | None, notes: list[str]
) -> tuple[int, Hashable, Integers, Any]:
    """The output to judge, the column of its labels, the rows that have one, and their classes or values.

    That is the output named like `column`; or without one, the last output that the table has a column for.
    """
    columns: list[Hashable] = list(frame.columns)
    names = [[output.name, output.name.removeprefix("predicted_")] for output in model.outputs]
    if column is None:
        named = [name for own in reversed(names) for name in own if position_of(columns, name) is not None]
        if not named:
            raise FuzzyKBError(
                f'the table has no column "{names[-1][0]}". Name the labels with --target COL.'
            )
        column = named[0]
    column = find_column(frame, column)
    at = next((at for at, own in enumerate(names) if name_key(column) in map(name_key, own)), len(names) - 1)
    output = model.outputs[at]
    if len(output.categories) == 1:
        raise FuzzyKBError(f"{output.name} has only one class, so there is nothing to measure.")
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
        raise FuzzyKBError(f'the label "{show(cell)}" in row {wrong[0] + 1} of "{column}" {problem}.{advice}')
    rows = np.flatnonzero(states == State.KNOWN)
    if not len(rows):
        raise FuzzyKBError(f'"{column}" holds no labels.')
    if len(rows) < len(frame):
        notes.append(f'Left out {counted(len(frame) - len(rows), "row")} without a label in "{column}".')
    return at, column, rows, values[rows].astype(np.intp) if output.categories else values[rows]
