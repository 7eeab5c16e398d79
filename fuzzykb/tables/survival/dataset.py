"""A training table whose outcome is a time to an event."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fuzzykb.errors import ColumnError
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import name_key
from fuzzykb.tables import Dataset, TableOptions, prepare
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.profiling.dataset import NoInputs, left_out_note
from fuzzykb.tables.survival.leaks import leaking_inputs
from fuzzykb.tables.survival.reading import FollowUp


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
    timed = TimedDataset.of(replace(data, notes=notes), follow_up)
    return _without_leaks(frame, timed, options) if options.advise else timed


def _labels(follow_up: FollowUp) -> Floats:
    """The event; or where nobody is censored, whether it came early."""
    times, known = follow_up.times, ~np.isnan(follow_up.times)
    if len(np.unique(times[known])) < 2:
        raise ColumnError("every row has the same follow-up time. For a plain yes or no, use --target COL.")
    labels = follow_up.happened
    if labels[known].all() or not labels[known].any():
        labels = times < max(np.median(times[known]), np.nextafter(times[known].min(), np.inf))
    return np.where(known, labels, np.nan)


def _without_leaks(frame: pd.DataFrame, data: TimedDataset, options: TableOptions) -> TimedDataset:
    kept, reasons = set(map(name_key, options.keep)), dict[str, list[str]]()
    for name, reason in leaking_inputs(frame, data, data.by_table_row):
        if name_key(name) not in kept:
            reasons.setdefault(reason, []).append(name)
    if not reasons:
        return data
    notes = tuple(left_out_note(reason, names) for reason, names in reasons.items())
    leaks = {name for names in reasons.values() for name in names}
    used = [at for at, variable in enumerate(data.inputs) if variable.name not in leaks]
    if not used:
        raise NoInputs(data.follow_up.event.column, notes)
    inputs = tuple(data.inputs[at] for at in used)
    return replace(data, inputs=inputs, values=data.values[used], notes=(*data.notes, *notes))
