"""Rows that are no patients: empty ones, the headers and units of joined exports, and closing summaries."""

import re
from typing import NamedTuple

import numpy as np

from fuzzykb.errors import FuzzyKBError
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import counted, name_key, show
from fuzzykb.tables.readers.grid import Grid, TableSource, is_remark
from fuzzykb.tables.readers.remarks import take_units, unit_stated
from fuzzykb.tables.readers.row_kinds import is_units_row
from fuzzykb.tables.readers.spellings import Mask, Numbers, Spellings, Trait
from fuzzykb.tables.units import NO_UNIT, is_same_unit, stated_unit
from fuzzykb.tables.views import Positions
from fuzzykb.units.conversions import header_unit, without_unit
from fuzzykb.units.headers import is_unmistakable

FileColumn = Numbers | Spellings

_TOTAL = r"(grand |sub ?)?totals?|sum"
_MEAN = r"(mean|average|avg)( ?(\(|±|\+/?-) ?s[de]\)?)?|median|(std?|standard)\.? ?dev(iation)?\.?"
# Each of these could be a patient's name or initials.
_OTHER_SUMMARY = r"s\.?d|std|sem?|min(imum)?|max(imum)?|n|count|var(iance)?|iqr|range|mode|cv|q[123]|\d\d?%"
_MOST_SUMMARIES = 15
_FIRST_COLUMNS = 3


class UnitChange(NamedTuple):
    """From `row` on, the columns at these positions are in these units, which are not the table's first."""

    row: int
    units: dict[int, str]


def patient_rows(columns: list[FileColumn], grid: Grid, source: TableSource) -> tuple[Mask, list[UnitChange]]:
    count = len(grid.lines)
    empty = np.zeros(count, bool)
    empty[_rows_without(columns, count, numbers_only=False)] = True
    last = count - int(empty[::-1].argmin()) * source.is_last
    if between := grid.lines[:last][empty[:last]].tolist():
        source.notes.append(f"Skipped {counted(len(between), 'empty row')}: {source.lines(between)}.")
    headers = _header_rows(columns, grid, source)
    footnotes = _footnotes(columns, np.flatnonzero(~empty), grid, source) if source.is_last else []
    empty[footnotes] = True
    unit_rows = [row for row in _unit_rows(columns, count, headers) if row not in (*headers, *footnotes)]
    summaries = _summary_rows(columns, np.flatnonzero(~empty)) if source.is_last else []
    for rows, note in (
        (headers, "Skipped the repeated header on {}."),
        (unit_rows, "Read the units on {} for the rows below."),
        (summaries, "Skipped {}, which " + ("sum" if summaries[1:] else "sums") + " up the table."),
        (footnotes, "Skipped {}, below the table."),
    ):
        if rows:
            source.notes.append(note.format(source.lines(grid.lines[rows].tolist())))
            empty[rows] = True
    changes = [UnitChange(0, dict(source.changed_units))]
    for row in sorted([*headers, *unit_rows]):
        _follow_units(_texts(columns, row), row in headers, grid.names, source)
        changes.append(UnitChange(row, dict(source.changed_units)))
        is_unused = source.is_last and empty[row:].all() and row in unit_rows and row - 1 not in headers
        if is_unused and (new := changes[-1].units.items() - changes[-2].units.items()):
            raise _late_unit(max(new)[1], int(grid.lines[row]), source)
    return ~empty, changes


def _texts(columns: list[FileColumn], row: int) -> list[str]:
    def text(column: FileColumn) -> str:
        if isinstance(column, Spellings):
            return column.text(int(column.codes[row]))
        return "" if np.isnan(column.values[row]) else show(float(column.values[row]))

    return list(map(text, columns))


def _rows_without(columns: list[FileColumn], count: int, numbers_only: bool) -> Positions:
    """The rows that hold nothing, or no number. The first columns usually leave few to look at."""
    rows = np.arange(count)
    for column in sorted(columns, key=lambda column: isinstance(column, Spellings)):
        if not len(rows):
            break
        if isinstance(column, Numbers):
            is_unit = column.values[rows] == 1 if numbers_only else False  # 1 is the unit of a ratio
            rows = rows[np.isnan(column.values[rows]) | is_unit]
        else:
            passes = ~column.numeric | (column.point == 1) if numbers_only else column.has(Trait.EMPTY)
            rows = rows[passes[column.codes[rows]]]
    return rows


def _header_rows(columns: list[FileColumn], grid: Grid, source: TableSource) -> list[int]:
    """Copies of the header. One in another order is an error, since every later row would be misread."""
    named = [c for c, name in zip(columns, grid.names, strict=True) if name]
    spelt = [column for column in named if isinstance(column, Spellings)]
    if 2 * len(spelt) <= len(named):
        return []
    names = [name_key(without_unit(name)) for name in grid.names]
    known, hits = set(filter(None, names)), np.zeros(len(grid.lines), int)
    starts = {name[:2] for name in known} | {"\ufeff"}  # to spare most texts the slow comparison
    for column in spelt[:_FIRST_COLUMNS]:
        chosen = ~column.numeric | (len(columns) > 1 and any(name[:1].isdigit() for name in known))
        is_name = np.zeros(len(column.texts), bool)
        is_name[chosen] = [
            (text[:2].casefold() in starts or text[:1].casefold() in starts) and _bare(text) in known
            for text in column.texts_at(chosen)
        ]
        hits += is_name[column.codes]
    found = []
    for row in np.flatnonzero(hits >= min(2, len(spelt))).tolist():
        keys = list(map(_bare, _texts(columns, row)))
        if all(key == name for key, name in zip(keys, names, strict=True) if name):
            found.append(row)
        elif 2 * len(known.intersection(keys)) > max(2, len(known)) and any(c.numeric.any() for c in spelt):
            message = "the column names come again here, but not the same ones in the same order."
            raise source.error(int(grid.lines[row]), f"{message} Give all rows one order, or split the file.")
    return found


def _bare(text: str) -> str:
    return name_key(without_unit(text.lstrip("\ufeff")))


def _unit_rows(columns: list[FileColumn], count: int, headers: list[int]) -> list[int]:
    """Rows without numbers that have a unit where other rows have numbers. Under a header, any will do."""
    measured = {
        at: column
        for at, column in enumerate(columns)
        if isinstance(column, Spellings) and column.numeric.any()
    }
    if not measured:
        return []
    rows = _rows_without(columns, count, numbers_only=True)
    has_unit = np.isin(rows - 1, headers)
    for column in measured.values() if len(rows) else ():
        chosen = np.zeros(len(column.texts), bool)
        chosen[column.codes[rows]] = True
        chosen[chosen] = [is_unmistakable(text) or text in ("C", "F") for text in column.texts_at(chosen)]
        has_unit |= chosen[column.codes[rows]]
    numeric = {at for at, c in measured.items() if has_unit.any() and 2 * c.numeric.sum() >= len(c.texts) - 3}
    return [row for row in rows[has_unit].tolist() if is_units_row(_texts(columns, row), numeric)]


def _follow_units(texts: list[str], is_header: bool, names: list[str], source: TableSource) -> None:
    for at, (name, text) in enumerate(zip(names, texts, strict=True)):
        first = source.units.get(name_key(name)) or header_unit(name)
        unit = header_unit(text) if is_header else stated_unit(text)
        if unit and first and is_same_unit(unit, first):
            source.changed_units.pop(at, None)
        elif unit and (unit != "1" or first):
            source.changed_units[at] = unit
        elif is_header and (at in source.changed_units or header_unit(name)):
            source.changed_units[at] = NO_UNIT  # until a row of units says


def _footnotes(columns: list[FileColumn], filled: Positions, grid: Grid, source: TableSource) -> list[int]:
    """Closing rows of one remark each, if they stand below an empty line or state a unit."""
    remarks: dict[int, str] = {}
    for row in reversed(filled[1:][-_MOST_SUMMARIES:].tolist()) if columns[1:] else ():
        first, *others = _texts(columns, row)
        if any(others) or not is_remark(first):
            break
        remarks = {row: first, **remarks}
    if not remarks:
        return []
    units = {row: unit for row, text in remarks.items() if (unit := unit_stated(text))}
    if not units and grid.lines[min(remarks)] - grid.lines[filled[-1 - len(remarks)]] < 2:
        return []
    for row, unit in units.items():
        if not source.is_first:  # earlier pieces have been answered
            raise _late_unit(unit, int(grid.lines[row]), source)
        take_units(int(grid.lines[row]), [remarks[row]], grid.names, source)
    return list(remarks)


def _late_unit(unit: str, line: int, source: TableSource) -> FuzzyKBError:
    return source.error(
        line, f"this gives a unit ({unit}) below the last patient. Move it to the top of the table."
    )


def _summary_rows(columns: list[FileColumn], filled: Positions) -> list[int]:
    """From the first closing row that is surely a summary, where all below it may be."""
    tail: list[tuple[int, Spellings, str]] = []
    for row in reversed(filled[2:][-_MOST_SUMMARIES:].tolist()):
        if (labelled := _label(columns, row)) is None:
            break
        tail.insert(0, (row, *labelled))
    found: list[int] = []
    for row, column, label in tail:
        above = filled[filled < (found[0] if found else row)]
        is_named = bool(re.fullmatch(_OTHER_SUMMARY, label))
        is_odd = bool(column.numeric[column.codes[above]].all())  # a word below numbers
        if re.fullmatch(_TOTAL, label):
            # A total gastrectomy is no sum: its numbers would be smaller than some above them.
            numbers = [values for values in map(_values, columns) if not np.isnan(values[row])]
            is_summary = bool(found) or not any((values[above] > values[row]).any() for values in numbers[:1])
        else:
            is_summary = bool(re.fullmatch(_MEAN, label)) or (is_named and bool(found or is_odd))
            is_summary |= (is_named or is_odd) and _agrees(columns, row, above)
        found = [*found, row] if is_summary else []
    return found


def _label(columns: list[FileColumn], row: int) -> tuple[Spellings, str] | None:
    """A row's first cell, if that is a word that no other row has there, and only figures follow."""
    filled = (
        column
        for column in columns
        if not (np.isnan(column.values[row]) if isinstance(column, Numbers) else _is_marker(column, row))
    )
    first = next(filled, None)
    if not isinstance(first, Spellings) or first.numeric[code := int(first.codes[row])]:
        return None
    others = (c.text(int(c.codes[row])) for c in filled if isinstance(c, Spellings))
    if np.count_nonzero(first.codes == code) > 1 or not all(re.match(r"[-+−#.]|\d", text) for text in others):
        return None
    return first, name_key(first.text(code)).rstrip(":")


def _is_marker(column: Spellings, row: int) -> bool:
    return bool(column.traits[column.codes[row]] & Trait.MARKER.value)


def _values(column: FileColumn) -> Floats:
    if isinstance(column, Numbers):
        return column.values
    return np.asarray(np.where(np.isnan(column.point), column.comma, column.point)[column.codes])


def _agrees(columns: list[FileColumn], row: int, above: Positions) -> bool:
    """Whether the row is the sum, the mean or the standard deviation of two or more columns that vary."""
    known = [(v[row], v[above][~np.isnan(v[above])]) for v in map(_values, columns) if not np.isnan(v[row])]
    known = [(given, values) for given, values in known if len(values) > 2 and np.ptp(values)]
    return len(known) > 1 and any(
        all(abs(statistic(values) - given) <= max(0.005 * abs(given), 0.05) for given, values in known)
        for statistic in (np.sum, np.mean, lambda values: np.std(values, ddof=1))
    )
