"""Turning a training table into what learners need."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuzzykb.errors import ColumnError, LearningError
from fuzzykb.model import Input, Variable
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import counted, listed
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.columns import require_distinct
from fuzzykb.tables.image_columns import source_of
from fuzzykb.tables.profiling.declarations import declare, zero_guess_note
from fuzzykb.tables.profiling.fingerprint import fingerprint
from fuzzykb.tables.profiling.follow_up import follow_up_columns
from fuzzykb.tables.profiling.image_training import declare_feature, feature_columns, readable
from fuzzykb.tables.profiling.kinds import Kind, kind_of
from fuzzykb.tables.profiling.leaks import is_copy, leak_notes
from fuzzykb.tables.profiling.missing_codes import without_codes
from fuzzykb.tables.profiling.options import NO_TABLE_OPTIONS, TableOptions, flag
from fuzzykb.tables.profiling.patients import (
    Identifiers,
    find_identifiers,
    find_patients,
    linked,
    stated_group,
)
from fuzzykb.tables.profiling.profiles import ColumnProfile, profile_column, profile_table
from fuzzykb.tables.profiling.ranges import missing_zeros
from fuzzykb.tables.profiling.repeats import first_rows, repeat_groups
from fuzzykb.tables.profiling.target import choose, read_target, require_plain_na

# These say that the user has looked at a column, and wants it.
_WANTED = {"keep", "numeric", "categorical", "zero-missing", "zero-real"}

LeftOut = dict[Kind, list[str]]


class NoInputs(LearningError):
    def __init__(self, target: str, reasons: tuple[str, ...]) -> None:
        super().__init__(target, column=target)
        self.args, self.reasons = (target, reasons), reasons  # pickle makes it again from `args`

    def __str__(self) -> str:
        return " ".join([f'no column is left to predict "{self.args[0]}" from.', *self.reasons])


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values` has a row for each input and a column for each of `rows`; unknown values are NaN.

    `y` holds class positions, or the values of a numeric target. `image_source` says what made the
    features of images. `patients` numbers the rows by whose they are, or is None where each row is its own
    patient. One patient's rows are side by side, so that the order of visits in the table changes nothing.
    """

    inputs: tuple[Input, ...]
    values: Floats
    target: Variable
    target_column: Hashable
    y: NDArray[Any]
    rows: Positions
    fingerprint: str
    notes: tuple[str, ...]
    image_source: str | None = None
    patients: Positions | None = None


def prepare(
    frame: pd.DataFrame,
    options: TableOptions = NO_TABLE_OPTIONS,
    patients: Positions | None = None,
    times: Floats | None = None,
) -> Dataset:
    """Choose the target, declare the inputs, and say what was guessed or left out.

    `patients` says whose each row is, where that has been worked out already. Rows with different follow-up
    `times` are no copies.
    """
    columns = profile_table(frame, options)
    if source := source_of(frame):
        columns = feature_columns(columns)
    group = stated_group(columns, options.group)
    others = [column for column in columns if column is not group]
    if group and ("keep" in group.asked or group is stated_group(columns, options.target)):
        raise ColumnError(
            f'"{group.name}" says whose each row is, so it can be neither an input nor the target.'
        )
    labels, choice = choose([column for column in others if not column.is_feature], options)
    others.remove(labels)
    require_distinct([c.name for c in (*others, labels) if "ignore" not in c.asked], "the table")
    notes = [choice] if choice else []
    identifiers = find_identifiers(others, labels) if options.advise else Identifiers([], [])
    keys = identifiers.keys if group is None else [group]
    whose = linked(keys) if patients is None else patients
    labels = without_codes(labels, whose, notes, is_target=True, ask=options.advise)
    if options.advise:
        require_plain_na(labels, others)
    target, known = read_target(
        labels, [column.name for column in others if "ignore" not in column.asked], notes
    )
    rows = np.flatnonzero(~np.isnan(known))
    if source:
        rows = rows[readable(frame, rows, known[rows], notes)]
    y: NDArray[Any] = known[rows].astype(np.intp) if target.categories else known[rows]

    left_out: LeftOut = {}
    labels = labels.take(rows)
    timed = [] if times is None else [ColumnProfile(None, -1, times[rows])]
    whose = None if whose is None else whose[rows]
    columns = [
        without_codes(column.take(rows), whose, notes, ask=options.advise)
        for column in _unidentifying(others, identifiers, left_out)
    ]
    if patients is not None:
        patients = pd.factorize(patients[rows])[0]
    elif options.advise:
        keys = [key.take(rows) for key in keys]
        patients = find_patients(
            keys, _describing(columns) + timed, None if source else labels, options, notes
        )
    used = _usable(columns, patients, left_out)
    if options.advise and target.categories:
        used = _without_leaks(used, labels, target, y, left_out)
    if used and options.drop_repeats:
        first = first_rows(repeat_groups([*(column for column, _ in used), labels, *timed], len(rows)))
        if len(first) < len(rows):
            notes.append(
                f"Dropped {counted(len(rows) - len(first), 'repeated row')}, which leaves {len(first):,}."
            )
        rows, y, used = rows[first], y[first], [(column.take(first), kind) for column, kind in used]
        patients = None if patients is None else pd.factorize(patients[first])[0]

    inputs, values, cell_notes = _declare_all(used, len(rows), patients, left_out)
    reasons = [left_out_note(kind, names) for kind, names in left_out.items()]
    if not inputs:
        raise NoInputs(labels.name, tuple(reasons))
    if times is None and Kind.FOLLOW_UP in left_out and len(target.categories) == 2:
        reasons.append(
            "If patients were followed for different times, a plain yes or no misstates the risk. "
            f"{flag('time', left_out[Kind.FOLLOW_UP][0])} {flag('event', labels.name)} learns the time to the event."
        )
    notes += [*reasons, *zero_guess_note(inputs), *cell_notes]
    if options.advise:
        notes += leak_notes(inputs, values, target, y)
    if patients is not None and patients.max() + 1 < len(rows):
        order = np.argsort(patients, kind="stable")
        values, y, rows, patients = (
            np.ascontiguousarray(values[:, order]),
            y[order],
            rows[order],
            patients[order],
        )
    else:
        patients = None
    prints = fingerprint(_as_given(frame, others, used))
    return Dataset(
        tuple(inputs), values, target, labels.column, y, rows, prints, tuple(notes), source, patients
    )


def prepare_columns(
    frame: pd.DataFrame, options: TableOptions
) -> tuple[tuple[Input, ...], Floats, list[str]]:
    """A table without a target: every usable column as an input, their values, and the notes."""
    columns = profile_table(frame, options)
    require_distinct([column.name for column in columns if "ignore" not in column.asked], "the table")
    left_out: LeftOut = {}
    notes: list[str] = []
    identifiers = find_identifiers(columns, None)
    patients = linked(identifiers.keys)
    columns = [without_codes(c, patients, notes) for c in _unidentifying(columns, identifiers, left_out)]
    inputs, values, cell_notes = _declare_all(
        _usable(columns, patients, left_out), len(frame), patients, left_out
    )
    reasons = [left_out_note(kind, names) for kind, names in left_out.items()]
    return tuple(inputs), values, [*notes, *reasons, *zero_guess_note(inputs), *cell_notes]


def _unidentifying(
    columns: list[ColumnProfile], identifiers: Identifiers, left_out: LeftOut
) -> list[ColumnProfile]:
    columns = [column for column in columns if "ignore" not in column.asked]
    unwanted = [column for column in columns if column in identifiers.columns and not column.asked & _WANTED]
    if unwanted:
        left_out[Kind.IDENTIFIER] = [column.name for column in unwanted]
    return [column for column in columns if column not in unwanted]


def _describing(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Two patients can share their measurements, but a repeated image is one patient whatever else is said of it."""
    return [column for column in columns if column.is_feature] or [c for c in columns if kind_of(c).usable]


def _usable(
    columns: list[ColumnProfile], patients: Positions | None, left_out: LeftOut
) -> list[tuple[ColumnProfile, Kind]]:
    count = None if patients is None else int(patients.max()) + 1
    kinds = [(column, kind_of(column, count)) for column in columns]
    for column, kind in kinds:
        if not kind.usable:
            left_out.setdefault(kind, []).append(column.name)
    return [(column, kind) for column, kind in kinds if kind.usable]


def _without_leaks(
    used: list[tuple[ColumnProfile, Kind]],
    labels: ColumnProfile,
    target: Variable,
    y: Positions,
    left_out: LeftOut,
) -> list[tuple[ColumnProfile, Kind]]:
    columns = [column for column, kind in used if kind != Kind.CODES and "keep" not in column.asked]
    times, outcomes = follow_up_columns(columns, labels, target, y)
    copies = [column for column in columns if used[1:] and is_copy(column, y)]
    reasons = {
        column: kind
        for kind, found in ((Kind.FOLLOW_UP, times), (Kind.OUTCOME, outcomes), (Kind.COPY, copies))
        for column in found
    }
    for column, kind in reasons.items():
        left_out.setdefault(kind, []).append(column.name)
    return [(column, kind) for column, kind in used if column not in reasons]


def _declare_all(
    used: list[tuple[ColumnProfile, Kind]], rows: int, patients: Positions | None, left_out: LeftOut
) -> tuple[list[Input], Floats, list[str]]:
    inputs: list[Input] = []
    notes: list[str] = []
    values = np.empty((len(used), rows))
    guessed = missing_zeros(
        [column for column, kind in used if kind == Kind.NUMERIC and not column.is_feature]
    )
    for column, kind in used:
        declared = (
            declare_feature(column)
            if column.is_feature
            else declare(column, kind, column in guessed, patients, notes)
        )
        if isinstance(declared, Kind):
            left_out.setdefault(declared, []).append(column.name)
        else:
            values[len(inputs)] = declared[1]
            inputs.append(declared[0])
    return inputs, values[: len(inputs)], notes


def _as_given(
    frame: pd.DataFrame, columns: list[ColumnProfile], used: list[tuple[ColumnProfile, Kind]]
) -> list[ColumnProfile]:
    """The used columns as they will be met again: with every row, and read without options."""
    positions = {column.position for column, _ in used}
    return [
        profile_column(frame[column.column], 0) if column.missing and column.column in frame else column
        for column in columns
        if column.position in positions
    ]


def left_out_note(kind: str, names: list[str]) -> str:
    quoted = listed([f'"{name}"' for name in names])
    if kind in (Kind.DATE, Kind.CONSTANT, Kind.EMPTY):
        return f"Left out {quoted}: {kind}."
    return f"Left out {quoted} as {kind}. {flag('keep', names[0])} would use it."
