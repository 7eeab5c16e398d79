"""Deciding whether `1,234` and `1.234` are near one or over a thousand."""

from collections.abc import Sequence

import numpy as np

from fuzzykb.model.cells import Floats
from fuzzykb.model.names import listed, show
from fuzzykb.tables.readers.grid import Grid, TableSource
from fuzzykb.tables.readers.spellings import Numbers, Spellings, Trait


def may_group_by_points(columns: Sequence[Numbers | Spellings], grid: Grid, source: TableSource) -> bool:
    """Whether anything suggests that `1.234` could be a thousand."""
    marks = {source.options.decimal, *source.shown_marks.values(), *source.used_marks.values()}
    has_commas = any(isinstance(c, Spellings) and _own_mark(c, source) == "," for c in columns)
    return "," in marks or has_commas or grid.separator == ";"


def settle_numbers(
    columns: dict[str, Numbers | Spellings], grid: Grid, source: TableSource
) -> dict[str, Floats]:
    """The number that each distinct text spells, or NaN. A column's own evidence comes before the table's."""
    marks = {name: _own_mark(c, source) or source.shown_marks.get(name) for name, c in columns.items()}
    source.shown_marks = marks
    shown = set(marks.values()) - {None}
    numbers = {}
    by_comma, by_thousands = [], []
    for name, column in columns.items():
        if isinstance(column, Numbers):
            if column.texts is not None:
                source.used_marks.setdefault(name, ".")
            continue
        mark = source.options.decimal or marks[name] or (next(iter(shown)) if len(shown) == 1 else None)
        ambiguous = column.ambiguous
        # Away from semicolons, a comma in another column is too often a slip to make 1.020 a thousand.
        borrowed = mark == "," and not (source.options.decimal or marks[name])
        if borrowed and grid.separator != ";" and (ambiguous & ~column.has(Trait.COMMA)).any():
            mark = None
        if mark is None and ambiguous.any() and _is_numeric(column):
            doubtful = ambiguous if shown or grid.separator == ";" else ambiguous & column.has(Trait.COMMA)
            if doubtful.any():
                row = int(doubtful[column.codes].argmax())
                raise source.error(int(grid.lines[row]), _doubt(name, column, int(column.codes[row])))
        if ambiguous.any() and _is_numeric(column):
            source.used_marks.setdefault(name, mark or ".")
        if mark and source.used_marks.get(name, mark) != mark:
            raise source.error(
                int(grid.lines[0]), f'from here, "{name}" has another decimal mark. Use --decimal.'
            )
        first, second = (column.comma, column.point) if mark == "," else (column.point, column.comma)
        numbers[name] = np.where(np.isnan(first), second, first)
        if not _is_numeric(column):
            numbers[name][ambiguous] = np.nan
        elif (ambiguous & (np.abs(first) > np.abs(second))).any():
            by_thousands.append(name)
        elif mark == "," and (first != second)[~np.isnan(first)].any():
            by_comma.append(name)
    if source.options.decimal is None:
        if by_comma:
            source.notes.append(f"Read commas as decimal marks in {listed(by_comma, most=4)}.")
        if by_thousands:
            source.notes.append(f"Read marks before three digits as thousands in {listed(by_thousands)}.")
    return numbers


def _is_numeric(column: Spellings) -> bool:
    """Whether numbers make up half of the column's distinct texts, or of its rows."""
    numeric = column.numeric
    words = ~numeric & ~column.has(Trait.MARKER)
    return bool(numeric.sum() >= words.sum() or numeric[column.codes].sum() >= words[column.codes].sum())


def _own_mark(column: Numbers | Spellings, source: TableSource) -> str | None:
    """The decimal mark that nearly all of a column's unmistakable numbers use."""
    # A file's stored numbers say nothing about how its text cells were typed.
    points_count = not source.stores_numbers
    if isinstance(column, Numbers):
        return "." if column.shows_point and points_count else None
    no_point, no_comma = np.isnan(column.point), np.isnan(column.comma)
    points = np.count_nonzero(no_comma & ~no_point) if points_count else 0
    commas = np.count_nonzero(no_point & ~no_comma)
    if not points + commas or not _is_numeric(column):
        return None
    return "." if points > 9 * commas else "," if commas > 9 * points else None


def _doubt(name: str, column: Spellings, at: int) -> str:
    point, comma = show(float(column.point[at])), show(float(column.comma[at]))
    return (
        f'{column.text(at)} in "{name}" could be {point} or {comma}. '
        f'Use --decimal "." for {point}, or --decimal "," for {comma}.'
    )
