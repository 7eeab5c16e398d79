"""A column of times, as whole milliseconds."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from fuzzykb.errors import CellError, FuzzyKBError, UnitError
from fuzzykb.model.cells import MARKERS, Integers, parse_number, plain
from fuzzykb.model.dates import Moment, Order, order_of, parse_moment
from fuzzykb.model.names import name_key, show
from fuzzykb.tables.views import TableView
from fuzzykb.units import conversion

_DAY_SECONDS = 86_400
# Keys of patients and times must stay exact as floats.
_MOST_MILLISECONDS = 2.0**51
# From this many distinct texts on, loading arrow pays.
_MANY_TEXTS = 2000


class _Unreadable(Exception):
    """Holds the position of a cell that is no time."""


def read_times(table: TableView, at: int, unit: str | None) -> Integers:
    """With a `unit`, the cells are numbers, such as hours since admission. Times with a zone are put into UTC."""
    name = show(table.names[at])
    if (stored := table.timestamps(at)) is not None:
        return stored
    codes, cells = table.coded(at)
    used = np.zeros(len(cells), bool)
    used[codes] = True
    if not used.all():
        codes, cells = (
            (used.cumsum() - 1)[codes],
            [cell for cell, is_used in zip(cells, used.tolist(), strict=True) if is_used],
        )
    try:
        return (_amounts(cells, unit) if unit else _moments(cells))[codes]
    except FuzzyKBError as error:
        raise CellError(f'in the column "{name}", {error}', column=name) from None
    except _Unreadable as error:
        cell, row = plain(cells[error.args[0]]), int(np.argmax(codes == error.args[0])) + 1
    if cell is None or name_key(cell) in MARKERS:
        raise CellError(
            f'row {row:,} has no "{name}", so its place in a history is unknown. Fill it in or remove it.',
            column=name,
            row=row,
        )
    advice = "Write it as in 2024-03-31 14:30."
    if not unit and parse_number(name_key(cell)) is not None:
        advice = f"If the column counts hours or days, say so, as in --unit {name}=hours."
    raise CellError(
        f'"{name}" on row {row:,} is "{show(cell)[:40]}", which is not a time. {advice}', row=row, column=name
    )


def _amounts(cells: Sequence[object], unit: str) -> Integers:
    way = conversion(unit, "ms")
    if way is None:
        raise UnitError(f"{unit} is not a unit of time.")
    values = (plain(cell) for cell in cells)
    numbers = [value if isinstance(value, int | float) else parse_number(name_key(value)) for value in values]
    times = np.array(numbers, float) * way.scale
    if not (is_valid := np.abs(times) < _MOST_MILLISECONDS).all():
        raise _Unreadable(int(is_valid.argmin()))
    return np.asarray(times.round(), np.int64)


def _moments(cells: Sequence[object]) -> Integers:
    if len(cells) >= _MANY_TEXTS and set(map(type, cells)) == {str}:
        from fuzzykb.tables.arrow_arrays import iso_milliseconds, texts_to_arrow

        if (times := iso_milliseconds(texts_to_arrow(cells))) is not None:  # type: ignore[arg-type]
            return times
    texts = [cell if type(cell) is str else show(plain(cell)) for cell in cells]
    parts = [text.strip().partition(" ") for text in texts]
    order = order_of(
        {day if day[:1].isdigit() and len(day) > 7 else day + gap + rest for day, gap, rest in parts}
    )
    # Far fewer days and times of day differ than whole texts do.
    day_of = cache(lambda day: parse_moment(day, order) if len(day) > 7 else None)
    clock_of = cache(lambda clock: parse_moment(f"1970-01-01 {clock}"))
    moments = []
    for at, (text, (day, _, clock)) in enumerate(zip(texts, parts, strict=True)):
        moments.append(_joined(day_of(day), clock and clock_of(clock)) or _whole(text, order, at))
    if len({moment.offset is None for moment in moments}) > 1:
        raise CellError(
            "some times have a zone and others have none. Give one with all of them, or with none."
        )
    seconds = [m.days * _DAY_SECONDS + (m.seconds or 0) - (m.offset or 0) for m in moments]
    return np.asarray((np.array(seconds, float) * 1000).round(), np.int64)


def _joined(day: Moment | None, clock: Moment | str | None) -> Moment | None:
    if day is None or clock is None:
        return None
    if isinstance(clock, str):
        return day
    return Moment(day.days, clock.seconds, clock.offset) if day.seconds is None else None


def _whole(text: str, order: Order | None, at: int) -> Moment:
    if (moment := parse_moment(text, order)) is None:
        raise _Unreadable(at)
    return moment
