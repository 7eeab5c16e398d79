"""Reading a rule file's inputs from a table."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fuzzykb.errors import CellError, FuzzyKBError, RepeatedInputError, UnitError, UnknownInputError
from fuzzykb.model import Input, RuleBase
from fuzzykb.model.cells import CellReader, Column, State, identity, plain
from fuzzykb.model.dates import date_text, order_of
from fuzzykb.model.names import Label, listed, name_key, show, suggest
from fuzzykb.tables.matching.absences import require_present
from fuzzykb.tables.matching.pairs import half_of
from fuzzykb.tables.matching.sources import Match, match_columns
from fuzzykb.tables.statements import ColumnOptions, Statements, stated_attrs
from fuzzykb.tables.units import NO_UNIT, is_same_unit, stated_unit, with_unit
from fuzzykb.tables.views import Coded, PatientView, Positions, TableView
from fuzzykb.units import unit_of

if TYPE_CHECKING:
    import pandas as pd

_MOST_READERS = 4096
_readers: dict[int, CellReader] = {}


def described(
    frame: pd.DataFrame,
    models: Sequence[RuleBase],
    used: Iterable[Hashable | None] = (),
    **options: Unpack[ColumnOptions],
) -> pd.DataFrame:
    """The same cells, carrying the options, for every later reading by these rules.

    `used` names the columns that serve as labels or groups, and so are no test under another name.
    """
    has_optional = any(variable.optional for model in models for variable in model.inputs)
    if not (has_optional or any(options.values()) or options.keys() - ColumnOptions.__optional_keys__):
        return frame
    attrs = stated_attrs(frame.columns.tolist(), frame.attrs, models, used, **options)
    frame = frame.copy(deep=False)
    frame.attrs = attrs
    return frame


def read_inputs(data: pd.DataFrame | TableView, inputs: Sequence[Input]) -> list[Column]:
    """One column of readings for each input, matched by name."""
    table = view_of(data)
    stated = Statements.of(table.attrs)
    return [
        read_match(table, variable, match, stated) if match else _absent(variable, table.rows)
        for variable, match in zip(inputs, matches_of(table, inputs), strict=True)
    ]


def row_cells(data: pd.DataFrame | TableView, inputs: Sequence[Input]) -> list[object]:
    """The first row's cell for each input, carrying any other unit that the table states for it."""
    table = view_of(data)
    return cells_on_row(table, inputs, matches_of(table, inputs), table.first)


def patient_cells(
    patient: Mapping[Any, object], model: RuleBase, name: str, **options: Unpack[ColumnOptions]
) -> list[object]:
    """The same for typed values: an input that is left out is missing, and a value left over is an error."""
    table = PatientView(patient)
    table.attrs = stated_attrs(table.names, {}, [model], **options)
    matches, _, spare = match_columns(table, model.inputs, Statements.of(table.attrs))
    for entry in (table.names[at] for at in spare):
        names = [variable.name for variable in model.inputs]
        if twice := next((own for own in names if name_key(own) == name_key(entry)), None):
            raise RepeatedInputError(f"{twice} is given twice.", column=show(entry))
        raise UnknownInputError(
            f'"{show(entry)}" is not an input of {name}. {suggest(entry, names, "Its inputs are")}',
            column=show(entry),
        )
    return cells_on_row(table, model.inputs, matches, table.first)


def matches_of(table: TableView, inputs: Sequence[Input]) -> list[Match | None]:
    stated = Statements.of(table.attrs)
    matches, absent, spare = match_columns(table, inputs, stated)
    if absent:
        require_present(table, absent, [at for at in spare if name_key(table.names[at]) not in stated.used])
    return matches


def unchecked_units(table: TableView, inputs: Sequence[Input]) -> dict[str, str]:
    """The units that a table states for inputs that have none, and so take its numbers as they are."""
    matches = match_columns(table, inputs, Statements.of(table.attrs)).matches
    found = ((v, m) for v, m in zip(inputs, matches, strict=True) if m and not unit_of(v))
    stated = ((v.name, [m.unit] if m.unit_at is None else table.sample(m.unit_at, 1)) for v, m in found)
    return {name: show(units[0]) for name, units in stated if units and units[0]}


def view_of(data: pd.DataFrame | TableView) -> TableView:
    if isinstance(data, TableView):
        return data
    from fuzzykb.tables.arrays import FrameView  # a file or a typed patient needs no pandas

    return FrameView(data)


def read_match(table: TableView, variable: Input, match: Match, stated: Statements) -> Column:
    key = name_key(table.names[match.at]) if stated.missing or stated.codes else ""
    missing = stated.missing.get(key, ())
    numbers = (
        None if variable.categories or variable.is_date or match.side is not None else table.numbers(match.at)
    )
    codes, cells = (
        _cells(table, variable, match, stated, key) if numbers is None else (np.empty(0, np.intp), ())
    )

    if variable.is_date:
        return _read_dates(table, variable, match, missing, (codes, cells))

    def read(unit: str | None, rows: Positions | slice) -> Column:
        reader = CellReader(variable, unit, missing) if unit or missing else _reader(variable)
        if numbers is not None:
            return reader.read_numbers(numbers[rows])
        if isinstance(rows, slice):
            return read_coded(reader, codes, cells)
        used, own = np.unique(codes[rows], return_inverse=True)
        return read_coded(reader, own, [cells[at] for at in used])

    if match.unit_at is None or not table.rows:
        return read(match.unit, slice(None))
    values, states = np.empty(table.rows), np.zeros(table.rows, np.uint8)
    for unit, rows in _rows_by_unit(table.coded(match.unit_at), variable, match.unit):
        values[rows], found = read(unit, rows)
        states[rows] = 0 if found is None else found
    return Column(values, states if states.any() else None)


def _read_dates(
    table: TableView, variable: Input, match: Match, missing: Sequence[Label], coded: Coded
) -> Column:
    try:
        order = order_of(cell for cell in coded[1] if isinstance(cell, str))
        return read_coded(CellReader(variable, None, missing, order), *coded)
    except FuzzyKBError as error:
        column = show(table.names[match.at])
        raise CellError(f'in the column "{column}", {error}', column=column) from None


def with_plain_dates(frame: pd.DataFrame, inputs: Sequence[Input]) -> pd.DataFrame:
    """With each date in a form that needs no other row to be read, so that one row can be taken from it."""
    dates = [variable for variable in inputs if variable.is_date]
    if not dates:
        return frame
    table, frame = view_of(frame), frame.copy(deep=False)
    for variable, match in zip(inputs, matches_of(table, inputs), strict=True):
        if match and variable.is_date:
            days = read_match(table, variable, match, Statements.of(table.attrs)).values
            cells = zip(days.tolist(), frame.iloc[:, match.at], strict=True)
            frame.isetitem(
                match.at,
                np.array([cell if math.isnan(day) else date_text(day) for day, cell in cells], object),
            )
    return frame


def read_coded(reader: CellReader, codes: Positions, cells: Sequence[object]) -> Column:
    """Read each distinct cell once, and give every row its reading."""
    values, states = zip(*map(reader.read, cells), strict=True) if len(cells) else ((), ())
    by_row = np.array(states, np.uint8)[codes] if any(states) else None
    return Column(
        np.array(values, np.float64)[codes], by_row if by_row is not None and by_row.any() else None
    )


def _cells(table: TableView, variable: Input, match: Match, stated: Statements, key: str) -> Coded:
    codes, cells = table.coded(match.at)
    if match.side is not None or key in stated.codes:
        cells = [_own_cell(cell, variable, match, stated, key) for cell in cells]
    return codes, cells


def _own_cell(cell: object, variable: Input, match: Match, stated: Statements, key: str) -> object:
    """What one input reads of a cell: nothing of a missing code, half of a pair, or the code behind a label."""
    value = plain(cell)
    code = stated.codes.get(key, {}).get(value) if isinstance(value, str) else None
    missing = set(map(identity, stated.missing.get(key, ())))
    if any(own is not None and identity(own) in missing for own in (value, code)):
        return None
    if match.side is not None:
        half = plain(half_of(cell, match.side))
        return None if half is None or identity(half) in missing else half
    return code if code is not None and _reader(variable).read(cell)[1] != State.KNOWN else cell


def _rows_by_unit(units: Coded, variable: Input, default: str | None) -> list[tuple[str | None, Positions]]:
    codes, cells = units
    order = np.argsort(codes.astype(np.min_scalar_type(len(cells))), kind="stable")
    groups = np.split(order, np.cumsum(np.bincount(codes, minlength=len(cells)))[:-1])
    found = [
        (stated_unit(cell) or default, rows) for cell, rows in zip(cells, groups, strict=True) if len(rows)
    ]
    if unit_of(variable):
        return [(unit or NO_UNIT, rows) for unit, rows in found]
    named = [unit for unit, _ in found if unit]
    if not all(is_same_unit(unit, named[0]) for unit in named):
        raise UnitError(
            f"the table gives {variable.name} in {listed(named, most=4)}, and the rules don't say which they "
            f'mean. Add it to the input, as in unit "{named[0]}".'
        )
    return found


def cells_on_row(
    table: TableView,
    inputs: Sequence[Input],
    matches: Sequence[Match | None],
    cell_at: Callable[[int], object],
) -> list[object]:
    """`cell_at` gives the row's cell in a column."""
    stated, cells = Statements.of(table.attrs), list[object]()
    for variable, match in zip(inputs, matches, strict=True):
        if match is None:
            cells.append(None)
            continue
        cell = _own_cell(cell_at(match.at), variable, match, stated, name_key(table.names[match.at]))
        unit = match.unit
        if match.unit_at is not None:
            unit = stated_unit(cell_at(match.unit_at)) or unit or NO_UNIT
        wanted = unit_of(variable)
        cells.append(with_unit(cell, unit) if unit and wanted and not is_same_unit(unit, wanted) else cell)
    return cells


def _absent(variable: Input, rows: int) -> Column:
    return Column(np.full(rows, np.nan), np.full(rows, _reader(variable).empty, np.uint8))


def _reader(variable: Input) -> CellReader:
    # Kept by identity, since hashing an input costs more than reading a cell. A reader holds its
    # input, so the id can't pass to another.
    reader = _readers.get(id(variable))
    if reader is None:
        if len(_readers) >= _MOST_READERS:
            _readers.clear()
        reader = _readers[id(variable)] = CellReader(variable)
    return reader
