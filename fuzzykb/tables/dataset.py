"""Turning a training table into what learners need."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuzzykb.errors import FuzzyKBError
from fuzzykb.model import Input, Variable
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import counted, listed
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.columns import require_distinct
from fuzzykb.tables.declarations import declare, zero_guess_note
from fuzzykb.tables.fingerprint import fingerprint
from fuzzykb.tables.identifiers import is_identifier
from fuzzykb.tables.image_columns import source_of
from fuzzykb.tables.image_training import declare_feature, feature_columns, readable
from fuzzykb.tables.kinds import Kind, kind_of
from fuzzykb.tables.leaks import leak_notes
from fuzzykb.tables.options import NO_TABLE_OPTIONS, TableOptions, flag
from fuzzykb.tables.profiles import ColumnProfile, profile_table
from fuzzykb.tables.ranges import missing_zeros
from fuzzykb.tables.repeats import first_rows, groups_of
from fuzzykb.tables.target import choose, read_target


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values` has a row for each input and a column for each of `rows`; unknown values are NaN.

    `y` holds class positions, or the values of a numeric target. `image_source` says what made the
    features of images.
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


def prepare(frame: pd.DataFrame, options: TableOptions = NO_TABLE_OPTIONS) -> Dataset:
    """Choose the target, declare the inputs, and say what was guessed or left out."""
    columns = profile_table(frame, options)
    if source := source_of(frame):
        columns = feature_columns(columns)
    labels, choice = choose([column for column in columns if not column.is_feature], options)
    columns = [column for column in columns if "ignore" not in column.asked]
    require_distinct([column.name for column in columns], "the table")
    columns.remove(labels)
    notes = [choice] if choice else []
    target, y = read_target(labels, [column.name for column in columns], notes)
    rows = np.flatnonzero(~np.isnan(y))
    if source:
        rows = rows[readable(frame, rows, y[rows], notes)]

    left_out: dict[Kind, list[str]] = {}
    used = _usable(columns, rows, left_out)
    prints = fingerprint(column for column, _ in used) if used else ""
    if used and (options.advise or options.drop_repeats):
        groups = groups_of([*(column for column, _ in used), labels.take(rows)], len(rows))
        first = first_rows(groups)
        notes += _repeat_note(len(rows), len(first), options.drop_repeats)
        if options.drop_repeats:
            rows, used = rows[first], [(column.take(first), kind) for column, kind in used]

    inputs, values, cell_notes = _declare_all(used, len(rows), left_out)
    reasons = [_left_out_note(kind, names) for kind, names in left_out.items()]
    if not inputs:
        raise FuzzyKBError(" ".join([f'no column is left to predict "{labels.name}" from.', *reasons]))
    y = y[rows]
    notes += [*reasons, *zero_guess_note(inputs), *cell_notes]
    if options.advise:
        notes += leak_notes(inputs, values, target, y)
    return Dataset(
        inputs=tuple(inputs),
        values=values,
        target=target,
        target_column=labels.column,
        y=y.astype(np.intp) if target.categories else y,
        rows=rows,
        fingerprint=prints,
        notes=tuple(notes),
        image_source=source,
    )


def prepare_columns(
    frame: pd.DataFrame, options: TableOptions
) -> tuple[tuple[Input, ...], Floats, list[str]]:
    """A table without a target: every usable column as an input, their values, and the notes."""
    columns = [column for column in profile_table(frame, options) if "ignore" not in column.asked]
    require_distinct([column.name for column in columns], "the table")
    left_out: dict[Kind, list[str]] = {}
    inputs, values, notes = _declare_all(
        _usable(columns, np.arange(len(frame)), left_out), len(frame), left_out
    )
    reasons = [_left_out_note(kind, names) for kind, names in left_out.items()]
    return tuple(inputs), values, [*reasons, *zero_guess_note(inputs), *notes]


def _usable(
    columns: list[ColumnProfile], rows: Positions, left_out: dict[Kind, list[str]]
) -> list[tuple[ColumnProfile, Kind]]:
    used = []
    for column in columns:
        labelled = column.take(rows)
        kind = kind_of(labelled)
        if (
            kind != Kind.EMPTY
            and not column.asked & {"keep", "numeric", "categorical"}
            and is_identifier(column)
        ):
            kind = Kind.IDENTIFIER
        if kind.usable:
            used.append((labelled, kind))
        else:
            left_out.setdefault(kind, []).append(column.name)
    return used


def _declare_all(
    used: list[tuple[ColumnProfile, Kind]], rows: int, left_out: dict[Kind, list[str]]
) -> tuple[list[Input], Floats, list[str]]:
    inputs: list[Input] = []
    notes: list[str] = []
    values = np.empty((len(used), rows))
    guessed = missing_zeros(
        [column for column, kind in used if kind == Kind.NUMERIC and not column.is_feature]
    )
    for column, kind in used:
        declared = (
            declare_feature(column) if column.is_feature else declare(column, kind, column in guessed, notes)
        )
        if declared:
            values[len(inputs)] = declared[1]
            inputs.append(declared[0])
        else:
            left_out.setdefault(Kind.CONSTANT, []).append(column.name)
    return inputs, values[: len(inputs)], notes


def _left_out_note(kind: Kind, names: list[str]) -> str:
    quoted = listed([f'"{name}"' for name in names])
    if kind in (Kind.IDENTIFIER, Kind.TEXT):
        return f"Left out {quoted} as {kind}. {flag('keep', names[0])} would use it."
    return f"Left out {quoted}: {kind}."


def _repeat_note(rows: int, distinct: int, dropped: bool) -> list[str]:
    if rows == distinct:
        return []
    repeats = counted(rows - distinct, "repeated row")
    if dropped:
        return [f"Dropped {repeats}, which leaves {distinct:,}."]
    return [
        f"Found {repeats}: only {distinct:,} of {rows:,} differ. Copies of a patient make accuracy "
        "look better than it is; --drop-repeats keeps the first of each."
    ]
