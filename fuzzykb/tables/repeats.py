"""Finding rows that repeat one another."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd

from fuzzykb.model.cells import MARKERS, identity, plain
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.columns import require_position
from fuzzykb.tables.profiles import ColumnProfile, profile_column


def repeat_groups(frame: pd.DataFrame, columns: Sequence[Hashable]) -> Positions:
    """A number for each row, equal for rows whose cells in these columns mean the same."""
    names: list[Hashable] = list(frame.columns)
    positions = [require_position(names, column) for column in columns]
    return groups_of((profile_column(frame.iloc[:, at], at) for at in positions), len(frame))


def groups_of(columns: Iterable[ColumnProfile], rows: int) -> Positions:
    """Groups are numbered from 0 in the order of their first rows."""
    groups = np.zeros(rows, np.intp)
    for column in columns:
        codes = _value_codes(column)
        groups, distinct = pd.factorize(groups * (codes.max(initial=0) + 1) + codes)
        if len(distinct) == rows:
            break
    return groups


def first_rows(groups: Positions) -> Positions:
    """The first row of each group."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))


def _value_codes(column: ColumnProfile) -> Positions:
    if column.codes is None:
        return pd.factorize(column.numbers)[0] + 1
    seen: dict[str | float, int] = {}
    keys = ["" if cell is None else identity(cell) for cell in map(plain, column.cells)]
    # `None` and `-` can be categories, so they stay apart from empty cells.
    empty = MARKERS - {"none", "-"} if column.words else MARKERS
    return np.array([seen.setdefault("" if key in empty else key, len(seen)) for key in keys])[column.codes]
