"""One patient's cells at one time, and the measurements that each rests on."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from fuzzykb.history.series import Derived, Keys, Moments, Series, cells_at
from fuzzykb.model import Case, Input
from fuzzykb.model.bounded import Bounded
from fuzzykb.model.cells import CellReader, Column, Floats, Reading, State
from fuzzykb.model.names import show
from fuzzykb.model.timing import Duration, Pick


class Measurement(NamedTuple):
    """`time` is in seconds, on any clock. A `cell` may carry a unit or a `<`, and is None for an unknown result.

    `place` says when and where it was recorded, in the words that an explanation shows.
    """

    time: float
    cell: object
    place: str


class Found(NamedTuple):
    """An input at one time. `cell` is as it was recorded, or else the nearest that can be written.

    `used` holds the measurements that it rests on, and `stale` the latest, where that was too old.
    """

    reading: Reading
    cell: object = None
    used: tuple[Measurement, ...] = ()
    stale: Measurement | None = None


@dataclass(frozen=True)
class PatientHistory:
    """What `explain` and `predict_one` take for a patient at the time `as_of`, which `when` puts in words.

    Measurements go by the name of their input, in any order, and later ones are never used. A `given` one is that
    input's value whatever the others say. `valid_for` serves the inputs that have none of their own.
    """

    measurements: Mapping[str, Sequence[Measurement]]
    as_of: float
    when: str = "now"
    given: Mapping[str, Measurement] = field(default_factory=dict)
    valid_for: Duration | None = None

    @classmethod
    def of_case(cls, case: Case) -> "PatientHistory":
        given = {name: Measurement(0.0, cell, "now") for name, cell in case.cells if cell is not None}
        measurements = {name: [Measurement(0.0, cell, "now")] for name, cell in case.cells}
        for duration, cells in case.history:
            for name, cell in cells:
                measurements.setdefault(name, []).append(
                    Measurement(-duration.seconds, cell, f"{duration} earlier")
                )
        return cls(measurements, 0.0, given=given)

    def inputs(self, inputs: Sequence[Input]) -> list[Found]:
        cells, ordered, readings = _derive(inputs, [self])
        found = []
        for variable, derived in zip(inputs, cells, strict=True):
            source = variable.window.source if variable.window else variable.name
            if own := self.given.get(variable.name):
                found.append(Found(CellReader(variable).read(own.cell), own.cell, (own,)))
            else:
                found.append(_found(variable, derived, ordered[source], readings[source]))
        return found


def cohort_cells(
    inputs: Sequence[Input], histories: Sequence[PatientHistory]
) -> tuple[list[Column], Floats | None]:
    """What `Engine.run` takes, for histories that have the same `valid_for` and nothing `given`."""
    cells, unlimited = _derive(inputs, histories)[0], np.full(len(histories), np.nan)
    if all(own.ceilings is None for own in cells):
        return [own.column for own in cells], None
    ceilings = [unlimited if own.ceilings is None else own.ceilings for own in cells]
    return [own.column for own in cells], np.array(ceilings)


def _derive(
    inputs: Sequence[Input], histories: Sequence[PatientHistory]
) -> tuple[list[Derived], dict[str, list[Measurement]], dict[str, list[Reading]]]:
    """Each input's cells, with the measurements and readings that their `start` and `end` count."""
    ordered, moments, readings = {}, {}, {}
    for variable in (variable for variable in inputs if not variable.window):
        name, reader = variable.name, CellReader(variable)
        each = [sorted(history.measurements.get(name, ()), key=lambda m: m.time) for history in histories]
        ordered[name] = [measurement for own in each for measurement in own]
        moments[name] = _moments([m.time for m in ordered[name]], list(map(len, each)))
        readings[name] = [reader.read(m.cell) for m in ordered[name]]
    now = _moments([history.as_of for history in histories], [1] * len(histories))
    keys = Keys([now, *moments.values()])
    series = {name: Series(moments[name], _column(readings[name]), keys) for name in ordered}
    if default := histories[0].valid_for:
        inputs = [v if v.valid_for else replace(v, valid_for=default) for v in inputs]
    return cells_at(inputs, series, now), ordered, readings


def case_patient(case: Case) -> PatientHistory | dict[str, object]:
    """A case without a history has no times."""
    return PatientHistory.of_case(case) if case.history else dict(case.cells)


def case_readings(inputs: Sequence[Input], cases: Sequence[Case]) -> Iterator[list[Reading]]:
    readers = [CellReader(variable) for variable in inputs]
    for patient in map(case_patient, cases):
        if isinstance(patient, PatientHistory):
            yield [found.reading for found in patient.inputs(inputs)]
        else:
            yield [reader.read(patient.get(reader.variable.name)) for reader in readers]


def _moments(times: list[float], counts: list[int]) -> Moments:
    """`counts` says how many of the times are each patient's."""
    return Moments(np.arange(len(counts)).repeat(counts), np.round(np.array(times) * 1000).astype(np.int64))


def _column(readings: list[Reading]) -> Column:
    return Column(
        np.array([value for value, _ in readings]), np.array([state for _, state in readings], np.uint8)
    )


def _found(
    variable: Input, derived: Derived, measurements: list[Measurement], readings: list[Reading]
) -> Found:
    (values, states), start, end = derived.column, int(derived.start[0]), int(derived.end[0])
    value, state = float(values[0]), State(0 if states is None else int(states[0]))
    if derived.ceilings is not None:
        value = Bounded(value, float(derived.ceilings[0]))
    places = range(start, end)
    if not places:
        return Found((value, state), stale=measurements[end - 1] if end and not variable.window else None)
    if variable.window and variable.window.pick in (Pick.FIRST, Pick.PREVIOUS):
        time = measurements[places[0 if variable.window.pick == Pick.FIRST else -1]].time
        used = [at for at in places if measurements[at].time == time]
    elif variable.window:
        used = _extremes(variable.window.pick, places, readings, state)
    else:
        used = list(places)
    is_as_recorded = not used[1:] and readings[used[0]][1] == state and not isinstance(value, Bounded)
    cell = measurements[used[0]].cell if is_as_recorded else _cell_for(variable, value, state)
    return Found((value, state), cell, tuple(measurements[at] for at in used))


def _cell_for(variable: Input, value: float, state: State) -> object:
    if state == State.KNOWN:
        return variable.label_at(value)
    if state in (State.AT_LEAST, State.AT_MOST) and not variable.is_date:
        sign, beyond = (">", -math.inf) if state == State.AT_LEAST else ("<", math.inf)
        # <100 is read as at most the number just under 100.
        return min(f"{sign}={show(float(value))}", sign + show(math.nextafter(value, beyond)), key=len)
    return "unclear" if state.invalid else None


def _extremes(pick: Pick, places: range, readings: list[Reading], state: State) -> list[int]:
    """The latest of the most extreme known values, and any others that leave the result in doubt."""
    sign = 1 if pick == Pick.LOWEST else -1
    known = [at for at in reversed(places) if readings[at][1] == State.KNOWN]
    best = [min(known, key=lambda at: sign * readings[at][0])] if known else []
    return sorted({*best, *(at for at in places if state and readings[at][1])})
