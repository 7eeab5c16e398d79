"""Each input's cell at many moments, from its measurements up to then.

A patient and a time make one sorted key, so that a window is a slice that binary search finds. Its least or greatest
value comes from a sparse table, built one level at a time.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.model import Input
from fuzzykb.model.cells import Bools, Column, Floats, Integers, State
from fuzzykb.model.timing import Duration, Pick, Window

States = NDArray[np.uint8]


class Moments(NamedTuple):
    """Patients are numbered from 0, and times are whole milliseconds."""

    patients: Integers
    times: Integers

    def take(self, rows: Any) -> "Moments":
        return Moments(self.patients[rows], self.times[rows])


class Derived(NamedTuple):
    """`ceilings` gives a cell that has a lower limit its upper one, where any has both.

    The cell rests on the measurements from `start` up to `end`, as `Series` orders them.
    """

    column: Column
    ceilings: Floats | None
    start: Integers
    end: Integers


class _Bounds(NamedTuple):
    """What is known of some values. `states` says why nothing is, where that is so."""

    low: Floats
    high: Floats
    states: States

    def take(self, places: Any) -> "_Bounds":
        low = self.low[places]
        return _Bounds(low, low if self.high is self.low else self.high[places], self.states[places])


class Keys:
    """Numbers that sort as (patient, time) does, for any of some moments and for earlier times."""

    def __init__(self, moments: Sequence[Moments]) -> None:
        filled = [own for own in moments if len(own.times)]
        self._first = min((int(own.times.min()) for own in filled), default=0)
        self._span = max((int(own.times.max()) for own in filled), default=0) - self._first + 1
        patients = max((int(own.patients.max()) for own in filled), default=0) + 1
        self._fits = patients * self._span < 2**63

    def of(self, moments: Moments, earlier: Duration | None = None) -> NDArray[Any]:
        times = moments.times - self._first
        if earlier:
            times = np.maximum(times - round(earlier.seconds * 1000), 0)
        # Complex numbers sort by their real part first, but at a third of the speed.
        return (
            moments.patients.astype(np.int64) * self._span + times
            if self._fits
            else moments.patients + 1j * times
        )


class Series:
    """One input's measurements, which must be in the order of their keys. A blank one has an unknown result."""

    def __init__(self, moments: Moments, column: Column, keys: Keys) -> None:
        self.moments, self.column, self._keys, self._sorted = moments, column, keys, keys.of(moments)
        values, states = column
        if states is None:
            self._each = _Bounds(values, values, np.zeros(len(values), np.uint8))
        else:
            low = np.where((states == State.KNOWN) | (states == State.AT_LEAST), values, -np.inf)
            high = np.where((states == State.KNOWN) | (states == State.AT_MOST), values, np.inf)
            self._each = _Bounds(low, high, np.where(states < State.MISSING, 0, states).astype(np.uint8))

    @cached_property
    def _instants(self) -> tuple[Integers, _Bounds, Bools]:
        """For each measurement: the first that shares its instant, the span of them all, and whether they differ."""
        is_new = np.append(True, self._sorted[1:] != self._sorted[:-1])
        if is_new.all():
            return np.arange(len(is_new)), self._each, ~is_new
        starts, groups = np.flatnonzero(is_new), is_new.cumsum() - 1
        low, high, states = self._each
        spans = _Bounds(
            np.minimum.reduceat(low, starts),
            np.maximum.reduceat(high, starts),
            np.maximum.reduceat(states, starts),
        ).take(groups)
        return (
            starts[groups],
            spans,
            (np.diff(starts, append=len(groups))[groups] > 1) & (spans.low != spans.high),
        )

    def derive(self, variable: Input, valid_for: Duration | None, now: Moments) -> Derived:
        """For the input that these measurements are of, or one with a window on it."""
        end: Integers = self._sorted.searchsorted(self._keys.of(now), "right")
        if not len(self._sorted):
            nothing = np.full(len(end), np.nan)
            return _cells(variable, _Bounds(nothing, nothing, end.astype(np.uint8)), end, end)
        window, (firsts, spans, conflicts) = variable.window, self._instants
        if window and window.includes_current:
            start = self._start(now, window.duration)
            return _cells(variable, self._picked(window, start, end), start, end)
        latest = end - 1
        current = self.moments.take(latest)
        is_current = (end > 0) & (current.patients == now.patients)
        if valid_for:
            is_current &= now.times - current.times <= round(valid_for.seconds * 1000)
        if window is None:
            return _cells(variable, spans.take(latest), np.where(is_current, firsts[latest], end), end)
        end = firsts[latest]
        start = np.where(is_current, self._start(current, window.duration), end)
        found, in_doubt = self._picked(window, start, end), conflicts[latest] & is_current
        if in_doubt.any():
            found = _with_rivals(window, found, spans.take(latest), in_doubt)
        return _cells(variable, found, start, end, in_doubt)

    def _start(self, ends: Moments, duration: Duration) -> Integers:
        return self._sorted.searchsorted(self._keys.of(ends, duration), "left")

    def _picked(self, window: Window, start: Integers, end: Integers) -> _Bounds:
        """Where a window is empty, the result means nothing."""
        if window.pick in (Pick.FIRST, Pick.PREVIOUS):
            return self._instants[1].take(
                np.minimum(start, end - 1) if window.pick == Pick.FIRST else end - 1
            )
        extreme, each = np.minimum if window.pick == Pick.LOWEST else np.maximum, self._each
        low = _over_slices(extreme, each.low, start, end)
        if each.high is each.low:
            return _Bounds(low, low, np.zeros(len(low), np.uint8))
        high = _over_slices(extreme, each.high, start, end)
        return _Bounds(low, high, _over_slices(np.maximum, each.states, start, end))


def cells_at(inputs: Sequence[Input], series: Mapping[str, Series], now: Moments) -> list[Derived]:
    """`series` has an entry for each input that has no window."""
    by_name = {variable.name: variable for variable in inputs}
    sources = (by_name[variable.window.source] if variable.window else variable for variable in inputs)
    return [series[s.name].derive(v, s.valid_for, now) for v, s in zip(inputs, sources, strict=True)]


def _over_slices(extreme: np.ufunc, values: NDArray[Any], start: Integers, end: Integers) -> NDArray[Any]:
    """Any slice is covered by two runs whose length is a power of two."""
    levels = np.frexp(end - start)[1].astype(np.int8) - 1
    result = np.zeros(len(start), values.dtype)
    for level in range(int(levels.max(initial=-1)) + 1):
        size = 1 << level
        if level:
            values = extreme(values[: -size // 2], values[size // 2 :])
        rows = np.flatnonzero(levels == level)
        result[rows] = extreme(values[start[rows]], values[end[rows] - size])
    return result


def _with_rivals(window: Window, found: _Bounds, rivals: _Bounds, in_doubt: Bools) -> _Bounds:
    """Of different values at the current instant, any may have come before another."""
    low, high = found.low, found.high
    if window.pick in (Pick.LOWEST, Pick.PREVIOUS):
        low = np.where(in_doubt, np.minimum(low, rivals.low), low)
    if window.pick in (Pick.HIGHEST, Pick.PREVIOUS):
        high = np.where(in_doubt, np.maximum(high, rivals.high), high)
    return _Bounds(low, high, found.states)


def _cells(
    variable: Input, found: _Bounds, start: Integers, end: Integers, may_hold_more: Bools | bool = False
) -> Derived:
    low, high, is_empty = found.low, found.high, start >= end
    blank = np.uint8(State.NOT_DONE if variable.optional else State.MISSING)
    values, states, ceilings = low, is_empty * blank, None
    if high is not low:
        has_low, has_high = low > -np.inf, high < np.inf
        why = np.maximum(found.states, blank)
        if variable.categories:  # they have no order, so two that differ limit nothing
            why = np.where(has_low & has_high, np.uint8(State.UNREADABLE), why)
            has_low = has_high = low == high
        if variable.optional and variable.window:  # an unknown result must not pass for a test not done
            why = np.maximum(why, np.uint8(State.UNREADABLE) * (why == blank))
        choices = [blank, np.uint8(State.KNOWN), np.uint8(State.AT_LEAST), np.uint8(State.AT_MOST)]
        states = np.select([is_empty, low == high, has_low, has_high], choices, why)
        values = np.where(has_low, low, high)
        if (has_both := (states == State.AT_LEAST) & has_high).any():
            ceilings = np.where(has_both, high, np.nan)
    if variable.optional:
        states[is_empty & may_hold_more] = State.UNREADABLE
    if not states.any():
        return Derived(Column(values), None, start, end)
    return Derived(Column(np.where(states >= State.MISSING, np.nan, values), states), ceilings, start, end)
