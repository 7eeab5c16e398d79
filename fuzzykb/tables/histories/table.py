"""A table whose rows are moments in patients' histories."""

from collections.abc import Hashable, Mapping
from functools import cache, cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from fuzzykb.errors import CellError, OptionError
from fuzzykb.history.patient import Measurement, PatientHistory
from fuzzykb.history.series import Keys, Moments, Series, cells_at
from fuzzykb.model import Input, RuleBase
from fuzzykb.model.cells import MARKERS, Bools, Column, Floats, Integers, State, plain
from fuzzykb.model.names import listed, name_key, show
from fuzzykb.tables.columns import position_of, require_position
from fuzzykb.tables.histories.long_form import with_tests_as_columns
from fuzzykb.tables.histories.long_view import LongView
from fuzzykb.tables.histories.times import read_times
from fuzzykb.tables.matching.inputs import cells_on_row, matches_of, read_match
from fuzzykb.tables.matching.sources import Match
from fuzzykb.tables.statements import ColumnOptions, HistoryOptions, Statements, stated_attrs
from fuzzykb.tables.views import TableView
from fuzzykb.units.conversions import header_unit

_DAY = 86_400_000


class HistoryColumns(NamedTuple):
    """`test` and `value` are those of a long form. They are needed only where the table leaves them unclear."""

    patient: Hashable
    time: Hashable
    test: Hashable | None = None
    value: Hashable | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "HistoryColumns | None":
        names: list[Any] = [options.get(field) for field in cls._fields]
        if all(name is None for name in names):
            return None
        if None in names[:2]:
            raise OptionError("a history needs both --patient COL and --time COL.")
        return cls(*names)


def without_history(options: HistoryOptions) -> ColumnOptions:
    return cast(
        ColumnOptions, {name: own for name, own in options.items() if name not in HistoryColumns._fields}
    )


class HistoryTable:
    """`notes` says what was guessed or left out."""

    def __init__(
        self, table: TableView, model: RuleBase, columns: HistoryColumns, options: ColumnOptions
    ) -> None:
        self._table, self._inputs, self.rows, self.notes = table, model.inputs, table.rows, list[str]()
        self.places = [require_position(table.names, name) for name in columns[:2]]
        if self.places[0] == self.places[1]:
            raise OptionError("--patient and --time must be different columns.")
        view, options = with_tests_as_columns(table, model, self.places, columns[2:], options, self.notes)
        self._view = view
        view.attrs = stated_attrs(view.names, table.attrs, [model], columns[:2], **options)
        self._stated = Statements.of(view.attrs)
        # A derived input needs no column, but one that is named so overrules the history.
        read = [v for v in model.inputs if not v.window or self._is_named(v)]
        self._matches = {
            v.name: match for v, match in zip(read, matches_of(view, read), strict=True) if match
        }
        time = table.names[self.places[1]]
        unit = self._stated.units.get(name_key(time)) or header_unit(show(time))
        self._moments = Moments(
            _patient_numbers(table, self.places[0]), read_times(table, self.places[1], unit)
        )
        used = {match.at for match in self._matches.values()}
        if isinstance(view, LongView) and (
            others := [
                show(name) for at, name in enumerate(view.names) if view.is_test(at) and at not in used
            ]
        ):
            self.notes.append(f"The rules don't use these tests: {listed(sorted(others))}.")

    def _is_named(self, variable: Input) -> bool:
        return (
            position_of(self._view.names, variable.name) is not None
            or name_key(variable.name) in self._stated.columns
        )

    @cached_property
    def _own(self) -> dict[str, tuple[Column, Bools | None]]:
        """Each input's readings by row, and the rows that are measurements of it, unless all are."""
        found = {}
        for variable in self._inputs:
            if match := self._matches.get(variable.name):
                column = read_match(self._view, variable, match, self._stated)
                measured = self._view.measured(match.at) if isinstance(self._view, LongView) else None
                found[variable.name] = column, _is_filled(column) if measured is None else measured
        return found

    def cells(self) -> tuple[list[Column], Floats | None]:
        """Each input's cell at each row, in the table's order, and any ceilings by (input, row)."""
        keys = Keys([self._moments])
        own_keys = keys.of(self._moments)
        order = None if (own_keys[1:] >= own_keys[:-1]).all() else own_keys.argsort()
        now = self._moments if order is None else self._moments.take(order)
        series = {v.name: self._series(v, order, keys) for v in self._inputs if not v.window}
        places = None if order is None else _inverse(order)
        columns, ceilings = [], None
        for at, (variable, derived) in enumerate(
            zip(self._inputs, cells_at(self._inputs, series, now), strict=True)
        ):
            columns.append(self._with_own(variable, _taken(derived.column, places)))
            if derived.ceilings is not None:
                ceilings = (
                    np.full((len(self._inputs), self._table.rows), np.nan) if ceilings is None else ceilings
                )
                ceilings[at] = derived.ceilings if places is None else derived.ceilings[places]
                if variable.name in self._own:
                    is_filled = _is_filled(self._own[variable.name][0])
                    ceilings[at, slice(None) if is_filled is None else is_filled] = np.nan
            if not (variable.window or variable.valid_for) and (found := derived.start < derived.end).any():
                ages = now.times[found] - series[variable.name].moments.times[derived.start[found]]
                if (days := int(ages.max()) // _DAY) > 1:
                    self.notes.append(
                        f'{variable.name} has no "valid for", so values up to {days:,} days old were used.'
                    )
        return columns, ceilings

    def _series(self, variable: Input, order: Integers | None, keys: Keys) -> Series:
        column, measured = self._own.get(variable.name) or (
            Column(np.empty(0)),
            np.zeros(self._table.rows, bool),
        )
        rows = order
        if measured is not None:
            rows = np.flatnonzero(measured) if order is None else order[measured[order]]
        return Series(self._moments if rows is None else self._moments.take(rows), _taken(column, rows), keys)

    def _with_own(self, variable: Input, derived: Column) -> Column:
        """A row's own cell stands, whatever other rows of that instant say."""
        if variable.name not in self._own:
            return derived
        own = self._own[variable.name][0]
        if (is_filled := _is_filled(own)) is None or own.states is None:
            return own
        states = np.where(is_filled, own.states, np.uint8(0) if derived.states is None else derived.states)
        return Column(np.where(is_filled, own.values, derived.values), states)

    def patient_at(self, row: int) -> PatientHistory:
        """The history of the patient on a row, counted from 0, up to that row's time."""
        patients, times = self._moments
        rows = np.flatnonzero((patients == patients[row]) & (times <= times[row]))
        coded = cache(self._view.coded)
        time_codes, time_cells = self._table.coded(self.places[1])
        measurements, given = {}, {}
        for variable in (variable for variable in self._inputs if variable.name in self._own):
            column, measured = self._own[variable.name]
            found = {
                at: Measurement(
                    times[at] / 1000,
                    self._cell(variable, self._matches[variable.name], at, coded),
                    f"{show(plain(time_cells[time_codes[at]]))}, row {at + 1}",
                )
                for at in (rows if measured is None else rows[measured[rows]]).tolist()
            }
            measurements[variable.name] = list(found.values())
            if (is_filled := _is_filled(column)) is None or is_filled[row]:
                given[variable.name] = found[row]
        return PatientHistory(
            measurements, times[row] / 1000, show(plain(time_cells[time_codes[row]])), given
        )

    def _cell(self, variable: Input, match: Match, row: int, coded: Any) -> object:
        values = self._own[variable.name][0].values
        if variable.is_date and not np.isnan(values[row]):  # its spelling may need the other rows
            return variable.label_at(values[row])
        return cells_on_row(self._view, [variable], [match], lambda at: coded(at)[1][coded(at)[0][row]])[0]

    def last_row_of(self, patient: str) -> int:
        """A patient's latest row, counted from 0."""
        codes, cells = self._table.cells(self.places[0]).coded()
        rows = np.flatnonzero(np.array([_patient_key(cell) == patient.strip() for cell in cells])[codes])
        if not len(rows):
            raise OptionError(f'no patient has "{patient}" in {show(self._table.names[self.places[0]])}.')
        return int(rows[::-1][self._moments.times[rows[::-1]].argmax()])


def _patient_key(cell: object) -> str:
    value = plain(cell)
    return "" if value is None else show(value).strip()


def _patient_numbers(table: TableView, at: int) -> Integers:
    """Patients are told apart by their text, since 007 and 7 may be two."""
    codes, cells = table.cells(at).coded()
    keys = [cell.strip() if type(cell) is str else _patient_key(cell) for cell in cells]
    numbers: dict[str, int] = {}
    patients = np.array([numbers.setdefault(key, len(numbers)) for key in keys])[codes]
    blanks = [number for key, number in numbers.items() if key.lower() in MARKERS]
    if blanks and (is_blank := np.isin(patients, blanks)).any():
        name, row = show(table.names[at]), int(is_blank.argmax()) + 1
        raise CellError(
            f'row {row:,} has no "{name}", so it belongs to no history. Fill it in or remove it.',
            column=name,
            row=row,
        )
    return np.asarray(patients, np.int64)


def _is_filled(column: Column) -> Bools | None:
    return (
        None
        if column.states is None
        else (column.states != State.MISSING) & (column.states != State.NOT_DONE)
    )


def _taken(column: Column, rows: Integers | None) -> Column:
    if rows is None:
        return column
    states = None if column.states is None else column.states[rows]
    return Column(column.values[rows], states if states is not None and states.any() else None)


def _inverse(order: Integers) -> Integers:
    places = np.empty(len(order), np.intp)
    places[order] = np.arange(len(order))
    return places
