"""Splitting patients by one column."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from fuzzykb.errors import OptionError
from fuzzykb.model.cells import Bools, identity, plain
from fuzzykb.model.names import show
from fuzzykb.tables import find_column
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.profiling.missing_codes import without_codes
from fuzzykb.tables.profiling.profiles import ColumnProfile, profile_column

MOST_SUBGROUPS = 30
_FEW_NUMBERS = 8


class Subgroup(NamedTuple):
    by: str
    name: str
    rows: Bools


def subgroups(frame: pd.DataFrame, columns: Sequence[Hashable], patients: Positions) -> list[Subgroup]:
    found = []
    for name in columns:
        column = profile_column(frame[find_column(frame, name)], 0)
        groups = _split(without_codes(column, patients, [], ask=False))
        if len(groups) > 2 and all(np.ptp(patients[rows]) == 0 for rows in groups.values()):
            raise OptionError(
                f'each value of "{column.name}" is one patient\'s, so --by would name them all.'
            )
        found += [Subgroup(show(name), *group) for group in groups.items()]
    return found


def _split(column: ColumnProfile) -> dict[str, Bools]:
    """Each category or value of a column, or each quarter of a measurement; then the rows without one."""
    numbers, groups = column.numbers, {}
    if len(column.levels) > _FEW_NUMBERS:
        starts = np.unique(np.quantile(column.ordered, [0, 0.25, 0.5, 0.75], method="lower"))
        for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
            members = (numbers >= start) & (numbers < end)
            groups[f"{start:.6g} to {numbers[members].max():.6g}"] = members
    else:
        groups = {show(level): numbers == level for level in column.levels.tolist()}
        if len(column.words) > MOST_SUBGROUPS:
            raise OptionError(f'"{column.name}" has over {MOST_SUBGROUPS} values, too many for subgroups.')
        keys = [None if cell is None else identity(cell) for cell in map(plain, column.cells)]
        for key, word in sorted(column.words.items(), key=lambda entry: str(entry[0])):
            groups[show(word.label)] = np.array([found == key for found in keys])[column.codes]
    rest = ~np.logical_or.reduce([np.zeros(len(numbers), bool), *groups.values()])
    return {**groups, "(unknown)": rest} if rest.any() else groups
