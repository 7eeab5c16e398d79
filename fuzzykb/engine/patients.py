"""Incomplete patients, as the least and greatest that each of their values can be."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuzzykb.engine.arithmetic import UNBOUNDED, lower, upper, widen
from fuzzykb.engine.program import Program
from fuzzykb.engine.reasoner import Bools, Integers
from fuzzykb.model import Input
from fuzzykb.model.cells import Column, Floats, State


@dataclass(frozen=True)
class Patients:
    """`bounds` is indexed by (input, side, patient), and `states` by (input, patient)."""

    bounds: Floats
    states: NDArray[np.uint8]

    def take(self, rows: Integers) -> "Patients":
        return Patients(self.bounds.take(rows, axis=2), self.states.take(rows, axis=1))

    def table(self, program: Program) -> Floats:
        table = program.new_table(2, self.states.shape[1])
        table[program.compiler.input_slots] = self.bounds
        for name, slot in program.compiler.absences.items():
            states = self.states[program.positions[name]]
            table[slot] = (
                is_blank(states),
                states >= State.MISSING.value,
            )  # an invalid cell may have been blank
        return table


def stacked(
    columns: Sequence[Column], rows: slice | Integers, count: int
) -> tuple[Floats, NDArray[np.uint8]]:
    """The values and the states of `count` rows, by (input, patient)."""
    values, states = np.empty((len(columns), count)), np.zeros((len(columns), count), np.uint8)
    for at, column in enumerate(columns):
        values[at] = column.values[rows]
        if column.states is not None:
            states[at] = column.states[rows]
    return values, states


def is_blank(states: NDArray[np.uint8]) -> Bools:
    return np.asarray((states == State.MISSING.value) | (states == State.NOT_DONE.value))


def is_invalid(states: NDArray[np.uint8]) -> Bools:
    return states >= State.OUT_OF_RANGE.value


class Ranges:
    """What the declarations say of values that are not known."""

    def __init__(self, inputs: tuple[Input, ...]) -> None:
        limits = np.reshape([variable.bounds for variable in inputs], (-1, 2, 1))
        self._limits = limits.clip(-UNBOUNDED, UNBOUNDED)
        self.assumed = np.array([_assumed_value(variable) for variable in inputs], dtype=float)[:, None]
        self.can_assume = ~np.isnan(self.assumed)
        self.has_usual = np.array([bool(variable.usually) for variable in inputs], bool)[:, None]
        self._usual = np.reshape([_usual_span(variable) for variable in inputs], (-1, 2, 1))

    def patients(self, values: Floats, states: NDArray[np.uint8]) -> Patients:
        bounds = np.empty((len(values), 2, values.shape[1]))
        limit = np.empty(values.shape[1])  # NumPy takes three times as long over a single number
        for known, sides, (low, high) in zip(values, bounds, self._limits, strict=True):
            limit[:] = low
            np.fmax(known, limit, out=sides[0])
            limit[:] = high
            np.fmin(known, limit, out=sides[1])
        if (states * (states != State.MISSING.value)).any():
            np.copyto(upper(bounds), upper(self._limits), where=states == State.AT_LEAST.value)
            np.copyto(lower(bounds), lower(self._limits), where=states == State.AT_MOST.value)
            # A value outside the range may be true, as an age of 10 is, so the range says nothing of it.
            widen(bounds, is_invalid(states))
        return Patients(bounds, states)

    def assuming(self, patients: Patients) -> tuple[Patients, Bools]:
        """The patients with missing cells filled where an input allows it, and which cells those are."""
        filled = self.can_assume & (patients.states == State.MISSING.value)
        bounds = np.where(filled[:, None], self.assumed[:, None], patients.bounds)
        return Patients(bounds, patients.states), filled

    def within_usual(self, patients: Patients) -> Patients:
        """The patients with each missing cell that has a stand-in held to its usual values."""
        filled = self.can_assume & (patients.states == State.MISSING.value)
        return Patients(np.where(filled[:, None], self._usual, patients.bounds), patients.states)


def _usual_span(variable: Input) -> list[object]:
    if not variable.usually:
        return [_assumed_value(variable)] * 2
    ends = variable.usually[0], variable.usually[-1]
    return list(map(variable.position, ends) if variable.categories else ends)


def _assumed_value(variable: Input) -> object:
    if variable.assume is None:
        return np.nan
    return variable.position(variable.assume) if variable.categories else variable.assume
