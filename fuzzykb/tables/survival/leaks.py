"""Columns that are known only once the follow-up is under way, and so give its end away."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fuzzykb.model.cells import Bools, Floats
from fuzzykb.model.names import name_key
from fuzzykb.tables import Dataset
from fuzzykb.tables.profiling.follow_up import ends_within
from fuzzykb.tables.profiling.profiles import ColumnProfile, profile_column
from fuzzykb.tables.survival.reading import FollowUp

COPY = "the follow-up time in another form"
LATER = "known only during the follow-up, which gives the outcome away"
# No predictor ranks patients this much as their follow-up does, unless it is that time in another form.
_COPY_CORRELATION = 0.97
_FEWEST_ROWS, _MOST_ROWS = 30, 5_000
# A column such as the cause of death is filled for most patients on one side, and hardly any on the other.
_MOST, _HARDLY_ANY, _FEWEST_A_SIDE = 0.5, 0.02, 20
# An earlier event's own column agrees with its time but for ties, and the odd slip.
_AGREEMENT, _FEWEST_EARLIER = 0.85, 10


def leaking_inputs(frame: pd.DataFrame, data: Dataset, by_table_row: FollowUp) -> Iterator[tuple[str, str]]:
    """Each one's name, with the reason."""
    stride = len(data.rows) // _MOST_ROWS + 1
    rows = data.rows[::stride]
    follow_up = by_table_row.take(rows)
    end = ColumnProfile(None, -1, follow_up.times)
    # A time that is no input, since it was left out already, still shows which column is its event.
    known = set(map(name_key, (*follow_up.columns, *(variable.name for variable in data.inputs))))
    others = [profile_column(frame[name].iloc[rows], 0) for name in frame if name_key(name) not in known]
    columns = list(zip(data.inputs, data.values[:, ::stride], strict=True))
    numbers = {v.name: ColumnProfile(None, -1, values) for v, values in columns if not v.categories}
    times = [own for own in (*others, *numbers.values()) if ends_within(own, end)]
    earlier = [own.numbers < follow_up.times for own in times]
    for variable, values in columns:
        if not variable.categories and _is_copy(values, follow_up.times):
            yield variable.name, COPY
        elif (
            numbers.get(variable.name) in times
            or _is_filled_by_outcome(~np.isnan(values), follow_up.happened)
            or any(_marks(values, own) for own in earlier)
        ):
            yield variable.name, LATER


def _is_copy(column: Floats, times: Floats) -> bool:
    """By Spearman's correlation."""
    known = ~np.isnan(column)
    if known.sum() < _FEWEST_ROWS or not (np.ptp(column[known]) and np.ptp(times[known])):
        return False
    ranks = [np.sort(values).searchsorted(values) for values in (column[known], times[known])]
    return bool(abs(np.asarray(np.corrcoef(ranks))[0, 1]) > _COPY_CORRELATION)


def _is_filled_by_outcome(filled: Bools, happened: Bools) -> bool:
    if min(happened.sum(), (~happened).sum()) < _FEWEST_A_SIDE:
        return False
    fewer, more = sorted((filled[happened].mean(), filled[~happened].mean()))
    return bool(fewer < _HARDLY_ANY and more > _MOST)


def _marks(values: Floats, is_earlier: Bools) -> bool:
    """Whether a column of two values says who had an earlier event: their correlation is nearly 1 or -1."""
    known = ~np.isnan(values)
    values, is_earlier = values[known], is_earlier[known]
    if len(np.unique(values)) != 2 or min(is_earlier.sum(), (~is_earlier).sum()) < _FEWEST_EARLIER:
        return False
    return bool(abs(np.corrcoef(values, is_earlier)[0, 1]) > _AGREEMENT)
