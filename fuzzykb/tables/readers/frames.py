"""Turning a grid of text into a table of numbers and words."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzykb.model.cells import Floats
from fuzzykb.model.names import Label, name_key, show
from fuzzykb.tables.columns import require_distinct
from fuzzykb.tables.matching.unit_columns import UNIT_WORD
from fuzzykb.tables.profiling.identifiers import has_identifier_name, is_identifier
from fuzzykb.tables.profiling.kinds import USUAL_CATEGORIES
from fuzzykb.tables.profiling.profiles import ColumnProfile, profile_cells
from fuzzykb.tables.readers.decimals import may_group_by_points, settle_numbers
from fuzzykb.tables.readers.grid import Grid, TableSource, extent
from fuzzykb.tables.readers.rows import FileColumn, UnitChange, patient_rows
from fuzzykb.tables.readers.spellings import Mask, Numbers, Spellings, Trait, spell
from fuzzykb.tables.statements import UNITS
from fuzzykb.tables.units import with_unit
from fuzzykb.tables.views import SAMPLE_CELLS, TOP_ROWS, Cells, Coded, TableView, filled

_ROWS_TO_JUDGE = 1000


class FileTable(TableView):
    """A file's patients. It needs pandas only to become a DataFrame."""

    def __init__(self, columns: dict[str, Cells], rows: int, units: dict[str, str]) -> None:
        self.names, self.rows = list[Hashable](columns), rows
        self._columns = list(columns.values())
        self.attrs = {UNITS: dict(units)} if units else {}

    def numbers(self, at: int) -> Floats | None:
        cells = self._columns[at]
        return cells.by_row().astype(np.float64, copy=False) if cells.values.dtype.kind in "if" else None

    def coded(self, at: int) -> Coded:
        return self._columns[at].coded()

    def cells(self, at: int) -> Cells:
        return self._columns[at]

    def identifiers(self, positions: Sequence[int]) -> list[int]:
        return [at for at in positions if is_identifier(self._profile_of_top(at))]

    def _profile_of_top(self, at: int) -> ColumnProfile:
        values, codes = self._columns[at]
        top = values[:_ROWS_TO_JUDGE] if codes is None else values[codes[:_ROWS_TO_JUDGE]]
        if top.dtype.kind in "if":
            return ColumnProfile(self.names[at], at, top.astype(np.float64))
        places: dict[object, int] = {}
        own = np.array([places.setdefault(cell, len(places)) for cell in top.tolist()])
        return profile_cells(self.names[at], at, own, [*places, None])

    def text_columns(self, positions: Iterable[int]) -> list[int]:
        return [at for at in positions if self._columns[at].values.dtype.kind == "O"]

    def sample(self, at: int, most: int = SAMPLE_CELLS) -> list[Label]:
        values = self._columns[at].values
        return filled(values[:TOP_ROWS].tolist(), most) or super().sample(at, most)

    def to_frame(self) -> Any:
        import pandas as pd

        cells = {name: column.by_row() for name, column in zip(self.names, self._columns, strict=True)}
        frame = pd.DataFrame(cells, copy=False)
        frame.attrs = dict(self.attrs)
        return frame


def to_table(grid: Grid, source: TableSource) -> FileTable:
    if not len(grid.lines):
        return FileTable({}, 0, {})
    # Each column's text is let go as soon as it is sorted out.
    grid.columns.reverse()
    columns = [_sorted_out(grid.columns.pop(), name) for name in grid.names]
    if may_group_by_points(columns, grid, source):
        columns = [spell(c.texts) if isinstance(c, Numbers) and c.texts is not None else c for c in columns]
    _clear_strays(columns, grid, source)
    patients, changes = patient_rows(columns, grid, source)
    if not patients.all():
        grid.lines, columns = grid.lines[patients], [column.only(patients) for column in columns]
    if not len(grid.lines):
        return FileTable({}, 0, {})
    places = _column_names(columns, grid, source)
    codes = {
        name
        for name, at in places.items()
        if isinstance(columns[at], Spellings) and has_identifier_name(name)
    }
    numbers = settle_numbers(
        {name: columns[at] for name, at in places.items() if name not in codes}, grid, source
    )
    cells = {name: _cells(columns[at], numbers.pop(name, None)) for name, at in places.items()}
    changed = {at for change in changes for at in change.units}
    for name, at in places.items():
        if at in changed:
            cells[name] = _with_units(cells[name], at, changes, patients)
    return FileTable(cells, len(grid.lines), source.units)


def _sorted_out(column: Any, name: str) -> FileColumn:
    if not isinstance(column, list) and name:
        from fuzzykb.tables.readers.arrow_text import (
            plain_numbers,  # slow to import, and a small file doesn't need it
        )

        numbers = plain_numbers(column)
        if numbers and (_are_counts(numbers) or not has_identifier_name(name)):
            return numbers
    return spell(column)


def _are_counts(numbers: Numbers) -> bool:
    return numbers.are_integers and bool(numbers.values.min() >= 0)


def _clear_strays(columns: list[FileColumn], grid: Grid, source: TableSource) -> None:
    """A few values past the last name are jottings, unless a stray separator could have pushed them there."""
    width = extent(grid.names)
    for at in range(width, len(columns)) if grid.separator and width else ():
        column = columns[at]
        assert isinstance(column, Spellings)
        rows = np.flatnonzero(~column.has(Trait.EMPTY)[column.codes])
        if not 0 < len(rows) < len(grid.lines) / 2:
            continue
        if at == width and len(pushed := rows[_would_fit(column, columns[at - 1])[column.codes[rows]]]):
            raise source.error(
                int(grid.lines[pushed[0]]),
                "this row has a value after the last named column. Remove it, or name its column.",
            )
        source.notes.append(
            f"Left out what stands under no column name on {source.lines(grid.lines[rows].tolist())}."
        )
        columns[at] = spell([""] * len(grid.lines))


def _would_fit(strays: Spellings, last: FileColumn) -> Mask:
    """Which texts are like those of the last named column."""
    values = last.values if isinstance(last, Numbers) else last.point[last.codes]
    known = values[~np.isnan(values)]
    if isinstance(last, Spellings) and 2 * len(known) < len(values):
        texts = set(last.texts_at())
        is_varied = len(texts) > len(values) / 2
        return np.asarray(np.isin(strays.texts_at(), list(texts)) | (is_varied & ~strays.numeric))
    low, high = (known.min(), known.max()) if len(known) else (0, -1)
    return (2 * low - high <= strays.point) & (strays.point <= 2 * high - low)


def _column_names(columns: list[FileColumn], grid: Grid, source: TableSource) -> dict[str, int]:
    """Each column's position by its name. One that has neither a name nor a value is dropped."""
    names, places = [], []
    unit_names = [key for key in map(str.casefold, grid.names) if UNIT_WORD.fullmatch(key)]
    for at, (name, column) in enumerate(zip(grid.names, columns, strict=True)):
        if not name:
            if isinstance(column, Spellings) and column.has(Trait.EMPTY).all():
                continue
            name = "Unnamed: 0" if at == 0 else f"column{at + 1}"
            source.notes.append(f'Column {at + 1} has no name, so it is called "{name}".')
        elif at and unit_names[1:] and name.casefold() in unit_names:  # a `unit` after each result
            name = f"{grid.names[at - 1]} {name}"
        names.append(name)
        places.append(at)
    require_distinct(names, source.name)
    return dict(zip(names, places, strict=True))


def _cells(column: FileColumn, numbers: Floats | None) -> Cells:
    """A column without `numbers` is one of identifiers."""
    if isinstance(column, Numbers):
        are_integers = column.are_integers and not np.isnan(column.values).any()
        return Cells(column.values.astype(np.int64) if are_integers else column.values)
    if numbers is not None:
        return Cells(_distinct_cells(column, numbers), column.codes)
    are_counts = (column.traits == Trait.INTEGER.value).all() and (column.point >= 0).all()
    return Cells(column.point.astype(np.int64) if are_counts else _texts(column), column.codes)


def _distinct_cells(column: Spellings, numbers: Floats) -> NDArray[Any]:
    """The cell for each distinct text. Codes and words stay as they were written."""
    exact, is_code = ~np.isnan(numbers), column.has(Trait.CODE).any()
    exact[list(column.affixes)] = False
    # Among few values, a marker such as `None` or `NA` may be a category that a rule file declares.
    many = np.count_nonzero(exact) > USUAL_CATEGORIES
    gaps = column.has(Trait.MARKER if many else Trait.EMPTY | Trait.QUERY)
    if (exact | gaps).all() and not is_code:
        return numbers.astype(np.int64) if column.has(Trait.INTEGER).all() else numbers
    cells = _texts(column)
    if all(cell is None or cell.lower() in ("true", "false") for cell in cells):
        truths = [None if cell is None else name_key(cell) == "true" for cell in cells]
        return np.array(truths, object if None in truths else bool)
    # Later readers know no table's decimal mark, so a number that depends on it is spelt with a point.
    respelt = (exact | column.ambiguous) & ~np.isnan(numbers)
    respelt &= (numbers != column.point) | column.has(Trait.COMMA)
    if many and not is_code and np.count_nonzero(exact) > np.count_nonzero(~exact):
        cells[exact] = numbers[exact]
        respelt &= ~exact
    for at in np.flatnonzero(respelt).tolist():
        sign, unit = column.affixes.get(at, ("", ""))
        cells[at] = sign + show(float(numbers[at])) + unit
    return cells


def _texts(column: Spellings) -> NDArray[Any]:
    cells = np.array(column.texts_at(), object)
    cells[column.has(Trait.EMPTY)] = None
    return cells


def _with_units(column: Cells, at: int, changes: list[UnitChange], patients: Mask) -> Cells:
    """Below a change of unit, each number carries its own."""
    codes, cells = column.coded()
    codes, cells = codes.astype(np.intp), list(cells)
    before = np.concatenate([[0], np.cumsum(patients)])
    starts = [int(before[change.row]) for change in changes]
    for change, start, end in zip(changes, starts, [*starts[1:], len(codes)], strict=True):
        if unit := change.units.get(at):
            used, own = np.unique(codes[start:end], return_inverse=True)
            codes[start:end] = len(cells) + own
            cells += [with_unit(cells[code], unit) for code in used.tolist()]
    used, codes = np.unique(codes, return_inverse=True)
    return Cells(np.array(cells, object)[used], codes)
