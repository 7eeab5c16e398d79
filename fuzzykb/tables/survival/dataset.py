"""A training table whose outcome is a time to an event."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fuzzykb.errors import ColumnError
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import listed, name_key
from fuzzykb.tables import Dataset, TableOptions, prepare
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.profiling.dataset import NoInputs
from fuzzykb.tables.profiling.options import flag
from fuzzykb.tables.survival.reading import FollowUp

# No predictor ranks patients this much as their follow-up does, unless it is that time in another form.
_COPY_CORRELATION = 0.97
_FEWEST_ROWS, _MOST_ROWS = 30, 5_000


@dataclass(frozen=True, eq=False, kw_only=True)
class TimedDataset(Dataset):
    """`by_table_row` has every row of the table, so it holds however `rows` are reordered or resampled."""

    by_table_row: FollowUp

    @classmethod
    def of(cls, data: Dataset, follow_up: FollowUp) -> "TimedDataset":
        own = {field.name: getattr(data, field.name) for field in fields(Dataset)}
        return cls(**own, by_table_row=follow_up)

    @cached_property
    def follow_up(self) -> FollowUp:
        return self.by_table_row.take(self.rows)


def prepare_timed(
    frame: pd.DataFrame, options: TableOptions, follow_up: FollowUp, patients: Positions | None = None
) -> TimedDataset:
    """What `prepare` gives with the event as the target, so that its search for leaks serves here too."""
    event, *timing = follow_up.columns
    own = set(map(name_key, follow_up.columns))
    if kept := [name for name in options.keep if name_key(name) in own - {name_key(event)}]:
        raise ColumnError(f'"{kept[0]}" is the follow-up, so it can be no input.')
    frame, labels = frame.copy(deep=False), _labels(follow_up)
    frame[event] = labels
    options = replace(
        options,
        target=event,
        ignore=[*(name for name in options.ignore if name_key(name) not in own), *timing],
        missing={**{n: codes for n, codes in options.missing.items() if name_key(n) not in own}, event: []},
        words={name: words for name, words in options.words.items() if name_key(name) not in own},
    )
    data = prepare(frame, options, patients, follow_up.times)
    # The follow-up has its own notes on the labels, and the output isn't named after them.
    notes = tuple(
        note for note in data.notes if not note.startswith("The output is") and "without a label" not in note
    )
    return _without_copies(TimedDataset.of(replace(data, notes=notes), follow_up), options)


def _labels(follow_up: FollowUp) -> Floats:
    """The event; or where nobody is censored, whether it came early."""
    times, known = follow_up.times, ~np.isnan(follow_up.times)
    if len(np.unique(times[known])) < 2:
        raise ColumnError("every row has the same follow-up time. For a plain yes or no, use --target COL.")
    labels = follow_up.happened
    if labels[known].all() or not labels[known].any():
        labels = times < max(np.median(times[known]), np.nextafter(times[known].min(), np.inf))
    return np.where(known, labels, np.nan)


def _without_copies(data: TimedDataset, options: TableOptions) -> TimedDataset:
    """Without any column that is the follow-up in another unit."""
    if not options.advise:
        return data
    stride = len(data.rows) // _MOST_ROWS + 1
    times, kept = data.follow_up.times[::stride], set(map(name_key, options.keep))
    copies = [
        variable.name
        for variable, column in zip(data.inputs, data.values[:, ::stride], strict=True)
        if not variable.categories and name_key(variable.name) not in kept and _is_copy(column, times)
    ]
    if not copies:
        return data
    quoted = listed([f'"{name}"' for name in copies])
    note = f"Left out {quoted} as the follow-up time in another form. {flag('keep', copies[0])} would use it."
    used = [at for at, variable in enumerate(data.inputs) if variable.name not in copies]
    if not used:
        raise NoInputs(data.follow_up.event.column, (note,))
    inputs = tuple(data.inputs[at] for at in used)
    return replace(data, inputs=inputs, values=data.values[used], notes=(*data.notes, note))


def _is_copy(column: Floats, times: Floats) -> bool:
    """By Spearman's correlation."""
    known = ~np.isnan(column)
    if known.sum() < _FEWEST_ROWS or not (np.ptp(column[known]) and np.ptp(times[known])):
        return False
    ranks = [np.sort(values).searchsorted(values) for values in (column[known], times[known])]
    return bool(abs(np.asarray(np.corrcoef(ranks))[0, 1]) > _COPY_CORRELATION)
