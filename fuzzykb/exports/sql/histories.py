"""Each input's cell at each row's time, by window functions. `history/series.py` does the same on arrays."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fuzzykb.exports.sql.operations import named, sql
from fuzzykb.exports.sql.reading import (
    AT_LEAST,
    AT_MOST,
    KNOWN,
    MISSING,
    NOT_DONE,
    UNREADABLE,
    cell_of,
    cell_ranges,
)
from fuzzykb.exports.sql.times import Moment
from fuzzykb.lowering.evaluation import Cell
from fuzzykb.model import Input
from fuzzykb.model.timing import Duration, Pick, Window
from fuzzykb.program import operations as op
from fuzzykb.program.calls import selected
from fuzzykb.program.functions import Scalar, Value

_UP_TO_NOW = "ORDER BY {2} RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"
_FROM_NOW = "ORDER BY {2} DESC RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"


class Measured(NamedTuple):
    """An input's own cell on each row, and where that is a measurement."""

    cell: Cell
    is_measured: Scalar


def is_filled(cell: Cell) -> Scalar:
    return op.not_(cell.is_blank)


class History:
    """NULL never leaves a window function: an empty frame gives a cell that says nothing, and is then not used."""

    def __init__(self, moment: Moment) -> None:
        self._patient, self._time, self._is_placed, self._has_zone = moment

    def cells(self, inputs: Sequence[Input], own: Mapping[str, Measured]) -> list[Cell]:
        """A row without a patient or a time could be anywhere in a history, so it makes all of that one invalid.

        So do times of which only some have a zone.
        """
        by_name, found = {variable.name: variable for variable in inputs}, []
        is_mixed = op.both(self._any(self._has_zone, ""), self._any(op.not_(self._has_zone), ""))
        is_lost = op.either(self._any(op.not_(self._is_placed), ""), is_mixed)
        for variable in inputs:
            source = by_name[variable.window.source] if variable.window else variable
            cell = self._derived(variable, source, own[source.name])
            cell = selected(is_filled(own[variable.name].cell), own[variable.name].cell, cell)
            found.append(cell_of(variable, *selected(is_lost, Cell(UNREADABLE, -op.INF, op.INF), cell)))
        return found

    def _over(self, call: str, kind: type, value: Scalar, frame: str, *others: Scalar) -> Value:
        """In `call` and `frame`, the value is {0}, the patient {1}, the time {2}, and any others follow."""
        template = f"{call} OVER (PARTITION BY {{1}}{frame if frame.startswith(',') else ' ' + frame})"
        return sql(template, kind, value, self._patient, self._time, *others, stands_alone=True)

    def _any(self, truth: Scalar, frame: str, *others: Scalar) -> Scalar:
        if type(truth) is not Value and not (truth and frame):
            return truth
        found = self._over("MAX(CASE WHEN {0} THEN 1 ELSE 0 END)", int, truth, frame, *others)
        return sql("COALESCE({0}, 0) = 1", bool, found)

    def _gathered(
        self, variable: Input, calls: Sequence[str], cell: Cell, frame: str, *others: Scalar
    ) -> Cell:
        parts = []
        for call, part, empty, own in zip(
            calls, cell, (KNOWN, -op.INF, op.INF), cell_ranges(variable), strict=True
        ):
            found = self._over(call, type(empty), part, frame, *others)
            parts.append(sql("COALESCE({0}, {1})", type(empty), found, empty, range=own))
        return Cell(*parts)

    def _extremes(
        self, variable: Input, functions: Sequence[str], own: Measured, frame: str, *others: Scalar
    ) -> Cell:
        """Over the measurements in a frame. The state is the worst among those that say nothing of their value."""
        calls = [function + "(CASE WHEN {3} THEN {0} END)" for function in ("MAX", *functions)]
        cell = own.cell._replace(state=op.select(own.cell.says_nothing, own.cell.state, KNOWN))
        return self._gathered(variable, calls, cell, frame, own.is_measured, *others)

    def _nearest_time(self, own: Measured, function: str, frame: str) -> Value:
        return self._over(function + "(CASE WHEN {0} THEN {2} END)", int, own.is_measured, frame)

    def _derived(self, variable: Input, source: Input, own: Measured) -> Cell:
        window = variable.window
        if window and window.includes_current:
            frame = _frame(window.duration, "CURRENT ROW")
            return _cell(
                variable, self._picked(source, window, own, frame), self._any(own.is_measured, frame), False
            )
        # The rows that share a latest measurement form a group, whose only measurements are of that instant.
        latest = named(self._nearest_time(own, "MAX", _UP_TO_NOW), f"time of {source.name}")
        current = self._extremes(source, ("MIN", "MAX"), own, ", {4}", latest)
        is_current = sql("{0} IS NOT NULL", bool, latest)
        if source.valid_for:
            is_current = sql(
                "COALESCE({0} - {1} <= {2}, FALSE)", bool, self._time, latest, _milliseconds(source.valid_for)
            )
        if window is None:
            return _cell(variable, current, is_current, False)
        frame = _frame(window.duration, "1 PRECEDING")
        picked = self._picked(source, window, own, frame, current)
        found = self._extremes(source, ("MIN", "MAX"), Measured(picked, own.is_measured), ", {4}", latest)
        has_any = self._any(op.both(own.is_measured, self._any(own.is_measured, frame)), ", {3}", latest)
        count: Scalar = self._over("COUNT(CASE WHEN {0} THEN 1 END)", int, own.is_measured, ", {3}", latest)
        # Of different values at the current instant, any may have come before another.
        in_doubt = op.both(is_current, count > 1, op.differ(current.least, current.greatest))
        if window.pick in (Pick.LOWEST, Pick.PREVIOUS):
            found = found._replace(
                least=op.select(in_doubt, op.minimum(found.least, current.least), found.least)
            )
        if window.pick in (Pick.HIGHEST, Pick.PREVIOUS):
            found = found._replace(
                greatest=op.select(in_doubt, op.maximum(found.greatest, current.greatest), found.greatest)
            )
        return _cell(variable, found, op.both(is_current, has_any), in_doubt)

    def _picked(
        self, source: Input, window: Window, own: Measured, frame: str, current: Cell | None = None
    ) -> Cell:
        if window.pick in (Pick.LOWEST, Pick.HIGHEST):
            return self._extremes(source, ["MIN" if window.pick == Pick.LOWEST else "MAX"] * 2, own, frame)
        if window.pick == Pick.PREVIOUS:  # the row before this instant has it as its current one
            assert current, "a previous value is in a window before the current one"
            return self._gathered(source, ["LAST_VALUE({0})"] * 3, current, frame)
        upcoming = self._extremes(
            source, ("MIN", "MAX"), own, ", {4}", self._nearest_time(own, "MIN", _FROM_NOW)
        )
        return self._gathered(source, ["FIRST_VALUE({0})"] * 3, upcoming, frame)


def _milliseconds(duration: Duration) -> int:
    return round(duration.seconds * 1000)


def _frame(duration: Duration, end: str) -> str:
    return f"ORDER BY {{2}} RANGE BETWEEN {max(_milliseconds(duration), 1)} PRECEDING AND {end}"


def _cell(variable: Input, found: Cell, is_found: Scalar, may_hold_more: Scalar) -> Cell:
    """From bounds, and the reason where there are none."""
    blank = NOT_DONE if variable.optional else MISSING
    has_low, has_high, is_known = (
        found.least > -op.INF,
        found.greatest < op.INF,
        op.equal(found.least, found.greatest),
    )
    why = op.maximum(found.state, blank)
    if variable.categories:  # they have no order, so two that differ limit nothing
        why, has_low, has_high = op.select(op.both(has_low, has_high), UNREADABLE, why), False, False
    if variable.optional and variable.window:  # an unknown result must not pass for a test not done
        why = op.select(op.equal(why, blank), UNREADABLE, why)
    state = op.select(is_known, KNOWN, op.select(has_low, AT_LEAST, op.select(has_high, AT_MOST, why)))
    state = op.select(
        is_found, state, op.select(op.both(variable.optional, may_hold_more), UNREADABLE, blank)
    )
    says = state < MISSING
    return Cell(state, op.select(says, found.least, -op.INF), op.select(says, found.greatest, op.INF))
