"""Finding the column names among the first rows of a file."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fuzzykb.errors import TableError
from fuzzykb.model.cells import MARKERS
from fuzzykb.model.names import name_key, tidy
from fuzzykb.tables.readers.grid import Record, TableSource, extent
from fuzzykb.tables.readers.remarks import take_units
from fuzzykb.tables.readers.row_kinds import (
    FIGURE,
    has_numbers,
    is_number,
    is_simple,
    is_unit,
    is_units_row,
    units_in,
)
from fuzzykb.units.conversions import without_unit
from fuzzykb.units.headers import is_unmistakable

HEAD_ROWS = 100
# Of a very wide table, fewer rows tell as much.
_HEAD_CELLS, _FEWEST_WIDE_ROWS = 50_000, 10


class Layout(NamedTuple):
    """The column names, and how many records come before the first patient."""

    names: list[str]
    start: int


class _Row(NamedTuple):
    at: int
    line: int
    fields: list[str]
    keys: list[str]

    @property
    def filled(self) -> int:
        """The first cell always counts, since an index column has no name."""
        return 1 + sum(map(bool, self.keys[1:]))


def head_of(records: Iterator[Record]) -> list[Record]:
    """The first records, among which the header is."""
    head, cells = [], 0
    for record in islice(records, HEAD_ROWS):
        head.append(record)
        cells += extent(record[1])
        if (
            cells > max(_HEAD_CELLS, _FEWEST_WIDE_ROWS * len(record[1]))
            and len(record[1]) * HEAD_ROWS > _HEAD_CELLS
        ):
            break
    return head


def find_layout(head: list[Record], source: TableSource) -> Layout:
    """Tell titles, the header and a row of units from the patients, and note what is skipped."""
    rows = [
        _Row(at, line, fields, [cell if is_simple(cell) else name_key(cell) for cell in fields])
        for at, (line, fields) in enumerate(head)
        if extent(fields)
    ]
    if not rows:
        raise TableError(f"{source.name} is empty", file=source.name)
    body = rows[len(rows) // 2 :]
    width = Counter(extent(row.fields) for row in body).most_common(1)[0][0]
    # Units, and the header of a second export, could outvote very few patients.
    first = {tuple(row.keys): row for row in reversed(rows)}
    copies = {row.at for row in body if first[tuple(row.keys)] is not row and not has_numbers(row.keys)}
    numeric = _numeric_columns([row for row in body if row.at not in copies and not _names_units(row)])
    header = _named_header(rows, source) or (
        _header_above_numbers(rows, numeric, width) if numeric else _header_above_words(rows, source)
    )
    if header is None:
        return _without_header(rows, numeric, source)
    units = _units_beside(header, rows, numeric)
    titles = [row for row in rows if row.at < header.at and row is not units]
    _note_titles(titles, source)
    names = [tidy(cell) for cell in header.fields]
    if source.options.columns:
        names = source.given_names(extent(names)) + names[extent(names) :]
        source.notes.append(f"Used --columns in place of the names on {source.lines([header.line])}.")
    elif any(map(is_number, header.keys)):
        source.notes.append(
            f"Took {source.lines([header.line])} for the column names, though it holds numbers."
        )
    for title in titles:
        take_units(title.line, title.fields, names, source)
    if units is None:
        return Layout(names, header.at + 1)
    source.notes.append(f"Skipped {source.lines([units.line])}, which gives units.")
    stated = zip(map(name_key, names), units_in(units.fields), strict=False)
    source.units.update((key, unit) for key, unit in stated if unit)
    return Layout(names, max(header.at, units.at) + 1)


def _units_beside(header: _Row, rows: list[_Row], numeric: set[int]) -> _Row | None:
    """The row of units directly under the header, or else directly over it."""
    place = rows.index(header)
    if place + 2 < len(rows) and not has_numbers((below := rows[place + 1]).keys):
        # Results such as `120/80` and `1.2 H` have units too, and so has a column that is all empty.
        cells = [
            (at, key) for row in rows[place + 2 :] for at, key in enumerate(row.keys) if key not in MARKERS
        ]
        figures = {at for at, key in cells if FIGURE.match(key)}
        empty = {at for at, cell in enumerate(below.fields) if is_unmistakable(cell)} - {
            at for at, _ in cells
        }
        if is_units_row(below.fields, numeric | figures | empty):
            return below
    above = rows[place - 1] if place else None
    return above if above and _is_all_units(above) else None


def _numeric_columns(body: list[_Row]) -> set[int]:
    votes: Counter[int] = Counter()
    for row in body[-20:]:
        for at, key in enumerate(row.keys):
            if key not in MARKERS:
                votes[at] += 1 if is_number(key) else -1
    return {at for at, vote in votes.items() if vote > 0}


def _is_patient(row: _Row, numeric: set[int]) -> bool:
    """Whether numbers outweigh words in the columns that hold numbers."""
    keys = [key for at, key in enumerate(row.keys) if at in numeric and key]
    numbers = sum(key == "?" or is_number(key) for key in keys)
    return numbers > sum(key not in MARKERS and not is_number(key) for key in keys)


def _named_header(rows: list[_Row], source: TableSource) -> _Row | None:
    """The row that holds most of the names we were told of, or pandas' own 0, 1, 2."""
    wanted = {name_key(name) for name in source.options.columns or source.expected}
    hits = {row.at: len(wanted.intersection(_bare_keys(row))) for row in rows} if wanted else {}
    best = max(rows, key=lambda row: (hits.get(row.at, 0), -row.at))
    above = [row for row in rows if row.at < best.at and not _is_all_units(row)]
    # Fewer matches could be a title, or a category that is spelt like a column.
    if 2 * hits.get(best.at, 0) > len(wanted) and all(row.filled < best.filled for row in above):
        return best
    keys = rows[0].keys[not rows[0].keys[0] :]
    counts = len(keys) > 3 and keys == [str(at) for at in range(len(keys))]
    return rows[0] if counts and not source.options.columns else None


def _bare_keys(row: _Row) -> list[str]:
    """A row's keys, and for a row of words also those without a unit."""
    return (
        row.keys if has_numbers(row.keys) else [*row.keys, *(name_key(without_unit(f)) for f in row.fields)]
    )


def _names_units(row: _Row) -> bool:
    return not has_numbers(row.keys) and any(map(is_unmistakable, row.fields))


def _is_all_units(row: _Row) -> bool:
    """Unlike a header such as `Na,K` or `name,days,kg`."""
    return _names_units(row) and all(is_unit(key) for key in row.keys[1:] if key not in MARKERS)


def _header_above_numbers(rows: list[_Row], numeric: set[int], width: int) -> _Row | None:
    first = next(
        (row for row in rows if _is_patient(row, numeric) and row.filled > min(2, width - 1)), rows[-1]
    )
    above = [row for row in rows if row.at < first.at and not _is_patient(row, numeric)]
    above = [row for row in above if any(key for at, key in enumerate(row.keys) if at in numeric)]
    named = [row for row in above if 2 * row.filled > width]
    followed = {row.at - 1 for row in rows}

    def merit(row: _Row) -> tuple[int, ...]:
        fits = extent(row.fields) <= len(first.fields) and len(row.fields) >= width
        units = is_units_row(row.fields, numeric) and (row is not named[0] or _is_all_units(row))
        comment = row.keys[0].startswith("# ")
        return not units, fits, len({"", *row.keys[1:]}), not comment, row.at in followed, -row.at

    return max(named, key=merit, default=None)


def _header_above_words(rows: list[_Row], source: TableSource) -> _Row | None:
    if source.options.columns:
        return None
    most = max(row.filled for row in rows)
    header = next(row for row in rows if row.filled > 0.7 * most)
    below = [row.keys for row in rows if row.at > header.at]
    if header.keys in below and len(set(header.keys)) == len(header.keys) > 3:  # two files joined
        below = [keys for keys in below if keys != header.keys]
    recurring = sum(
        any(keys[at : at + 1] == [key] for keys in below) for at, key in enumerate(header.keys) if key
    )
    return None if 2 * recurring > header.filled else header


def _without_header(rows: list[_Row], numeric: set[int], source: TableSource) -> Layout:
    width = Counter(len(row.fields) for row in rows).most_common(1)[0][0]
    first = next((row for row in rows if row.filled > 1 or width == 1 or _is_patient(row, numeric)), rows[0])
    _note_titles([row for row in rows if row.at < first.at], source)
    filled = min(width, max(extent(row.fields) for row in rows))
    if source.options.columns:
        names = source.given_names(min(max(len(source.options.columns), filled), width))
    else:
        names = [f"column{at + 1}" for at in range(filled)]
        source.notes.append(
            f"Found no header, so the columns are called column1 to column{filled}. "
            "--columns a,b,c names them."
        )
    return Layout(names + [""] * (width - len(names)), first.at)


def _note_titles(titles: list[_Row], source: TableSource) -> None:
    if titles:
        source.notes.append(f"Skipped {source.lines([row.line for row in titles])}, above the table.")
