"""One patient, run again with many of the values that one input could have."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fuzzykb.engine import Engine
from fuzzykb.model import Input, Label, Status
from fuzzykb.model.bounded import Bounded, ceiling_of
from fuzzykb.model.cells import CellReader, Column, Floats, Integers, Reading, State
from fuzzykb.model.landmarks import landmarks
from fuzzykb.model.names import decimals_in

# The values tried at first, in all and for one input.
_ALL_VALUES, _LEAST_VALUES, _MOST_VALUES = 6_000, 100, 2_000
# With this many unknown inputs, each run is slow, and one result can settle an answer only from beyond a limit of the
# file or near an end of its range. Those are always tried, so a few other values will do.
_MANY_UNKNOWN, _FEW_VALUES = 7, 6
_DAYS_OF_A_LARGE_CHANGE = 3650.0


def results_of(answers: Any, statuses: Any) -> Floats:
    """Equal where the result is: a class, or less the status that stands in for one."""
    return np.asarray(np.where(statuses < Status.NO_RULE, answers, -1.0 * statuses))


def is_unsettled(results: Any) -> Any:
    return (results == -Status.UNDETERMINED) | (results == -Status.INVALID)


@dataclass
class Sweep:
    """`answers` holds the last output's class, or -1, for each of `values`, which are in order.

    The first values are multiples of 10 ^ -`decimals`, and `answered` is the share of them with an answer.
    `spread` is the stretch over which the rules tell values apart. `between` holds the result and status that
    bounds prove for a stretch, if any. `excluded` is the 90 of `>90`: an end, but no possible value.
    """

    at: int
    variable: Input
    decimals: int
    spread: float
    excluded: float | None = None
    answered: float = 0.0
    between: dict[tuple[float, float], tuple[float, int] | None] = field(default_factory=dict)
    values: Floats = field(default_factory=lambda: np.empty(0))
    answers: Floats = field(default_factory=lambda: np.empty(0))
    statuses: Floats = field(default_factory=lambda: np.empty(0))

    def cell(self, place: int) -> Label:
        value = float(self.values[place])
        return self.variable.label_at(value)

    @property
    def results(self) -> Floats:
        return results_of(self.answers, self.statuses)

    @property
    def gaps(self) -> range:
        """The places of the values that a stretch follows."""
        return range(0 if self.variable.categories else len(self.values) - 1)

    def stretch(self, place: int) -> tuple[float, float]:
        return float(self.values[place]), float(self.values[place + 1])

    def proof(self, place: int) -> tuple[float, int] | None:
        """What holds all through a stretch, once a value at either end confirms it."""
        found, ends = self.between.get(self.stretch(place)), slice(place, place + 2)
        return found if found and found[0] in results_of(self.answers[ends], self.statuses[ends]) else None

    def away(self, place: int, value: float) -> float:
        return abs(float(self.values[place]) - value)

    def nearest_other(self, value: float) -> int | None:
        """The place of the nearest value with another class than `value` has."""
        distances = np.abs(self.values - value)
        places = np.flatnonzero((self.answers >= 0) & (self.answers != self.answers[distances.argmin()]))
        return int(places[distances[places].argmin()]) if len(places) else None

    def thin(self, value: float) -> None:
        """Keep `value` and the ends of each run of one result, so that a run is proved in one piece."""
        changes = (np.diff(self.results) != 0) | (np.diff(self.statuses) != 0)
        kept = np.append(True, changes) | np.append(changes, True) | (self.values == value)
        self.values, self.answers, self.statuses = self.values[kept], self.answers[kept], self.statuses[kept]

    def untried(self, values: Floats) -> Floats:
        values = np.setdiff1d(values.round() if self.variable.is_date else values + 0.0, self.values)
        if self.variable.categories or self.variable.is_date:
            return values
        states = CellReader(self.variable).read_numbers(values).states
        return values if states is None else values[states == State.KNOWN]


def sweep(engine: Engine, readings: Sequence[Reading], positions: list[int]) -> list[Sweep]:
    """A sweep for each of the inputs at `positions`."""
    model, marks = engine.model, landmarks(engine.model)
    count = int(np.clip(_ALL_VALUES // max(1, len(positions)), _LEAST_VALUES, _MOST_VALUES))
    if sum(readings[at][1] != State.KNOWN for at in positions) >= _MANY_UNKNOWN:
        count = _FEW_VALUES
    planned = [
        _plan(at, model.inputs[at], readings[at], marks[model.inputs[at].name], count) for at in positions
    ]
    sweeps, pending = [one for one, _ in planned], [values for _, values in planned]
    if any(map(len, pending)):
        try_values(engine, readings, sweeps, pending)
    sweeps = [one for one in sweeps if len(one.values)]
    for one in sweeps:
        one.answered = float(np.mean(one.statuses < Status.NO_RULE))
    return sweeps


def varied(readings: Sequence[Reading], positions: Integers, cells: Floats, state: State) -> list[Column]:
    """A copy of the patient for each of `cells`, which stands in for the input at its position."""
    count = len(cells)
    values = np.array([value for value, _ in readings])[:, None].repeat(count, axis=1)
    states = np.array([own for _, own in readings], np.uint8)[:, None].repeat(count, axis=1)
    values[positions, np.arange(count)], states[positions, np.arange(count)] = cells, state
    return list(map(Column, values, states))


def ceilings_for(readings: Sequence[Reading], count: int) -> Floats:
    return np.array([[ceiling_of(value)] for value, _ in readings]).repeat(count, axis=1)


def try_values(
    engine: Engine, readings: Sequence[Reading], sweeps: list[Sweep], pending: list[Floats]
) -> None:
    counts = [len(values) for values in pending]
    blocks = [slice(end - count, end) for end, count in zip(np.cumsum(counts), counts, strict=True)]
    positions = np.repeat([one.at for one in sweeps], counts)
    columns = varied(readings, positions, np.concatenate(pending), State.KNOWN)
    outcome = engine.run(columns, sum(counts), ceilings_for(readings, sum(counts)))[-1]
    for one, rows, tried in zip(sweeps, blocks, pending, strict=True):
        order = np.append(one.values, tried).argsort()
        one.values = np.append(one.values, tried)[order]
        one.answers = np.append(one.answers, outcome.answer[rows].astype(float))[order]
        one.statuses = np.append(one.statuses, outcome.status[rows].astype(float))[order]


def _plan(at: int, variable: Input, reading: Reading, marks: list[float], count: int) -> tuple[Sweep, Floats]:
    if variable.categories:
        return Sweep(at, variable, 0, 1.0), np.arange(float(len(variable.categories)))
    value, state = reading
    anchors = [*marks, *([] if math.isnan(value) else [value])]
    low, high = variable.bounds
    if math.isinf(high):
        least, high = _window([*anchors, *(variable.seen or ())] or [0.0, 100.0])
        low = max(low, least)
    # From one limit alone there is no telling a large change from a small one, so its own size stands in.
    spread = marks[-1] - marks[0] if marks[1:] else max(map(abs, anchors), default=0) or high - low
    written = [*(marks or [low, high]), *([value] if state == State.KNOWN else [])]
    finest = 2 - math.floor(math.log10(min(spread, 1e300)))
    fewest = 0 if spread >= 5 else finest - 1
    decimals = min(max(fewest, min(max(map(decimals_in, written)), max(finest, 0) + 1)), 300)
    if variable.is_date:
        spread, decimals = _DAYS_OF_A_LARGE_CHANGE, 0
    one, step = Sweep(at, variable, decimals, spread), 10.0**-decimals
    if state in (State.AT_LEAST, State.AT_MOST) and (limit := float(f"{value:.14g}")) != value:
        one.excluded = value = limit if abs(value) > 1e-300 else 0.0
    low, high = value if state == State.AT_LEAST else low, value if state == State.AT_MOST else high
    high = reading[0].ceiling if isinstance(reading[0], Bounded) else high
    low, high = max(low, -1e12), min(high, 1e12)
    steps = min(max(0.0, (high - low) / step), 1e30)
    values = [np.linspace(low, high, int(min(2 * steps + 2, count))), np.add.outer(anchors, [-step, 0, step])]
    if 2 * steps > count:  # too many to try them all, so try most near the patient's own value
        centre, offsets = low if math.isnan(value) else value, np.geomspace(step, high - low, count // 2)
        values += [centre - offsets, centre + offsets]
    with np.errstate(over="ignore"):  # a limit near the largest float
        rounded = np.concatenate([part.ravel() for part in values]).round(decimals)
    exact = [low, high, *marks, *([value] if state == State.KNOWN else [])]
    tried = one.untried(np.append(rounded, exact))
    return one, tried[(low <= tried) & (tried <= high)]


def _window(anchors: list[float]) -> tuple[float, float]:
    """Where to look, for an input without a range."""
    low, high = min(anchors), max(anchors)
    margin = max(high - low, abs(high), abs(low)) or 1.0
    return (0.0 if low > 0 else float(f"{low - margin:.3g}")), float(f"{high + margin:.3g}")
