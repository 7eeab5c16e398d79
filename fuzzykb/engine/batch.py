"""The engine: complete patients go through the quick entry of a model's program, and the others the general one."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.backends.arrays import on_arrays
from fuzzykb.backends.python import in_python
from fuzzykb.engine.outcomes import Outcome, OutcomeWriter, Result, chosen_details, result_of
from fuzzykb.graph import RuleGraph
from fuzzykb.lowering.entries import Entry, complete_entry, general_entry
from fuzzykb.model import Output, RuleBase
from fuzzykb.model.bounded import ceiling_of
from fuzzykb.model.cells import Column, Floats, Integers, Reading, State
from fuzzykb.model.details import Detail
from fuzzykb.program.functions import Function
from fuzzykb.reasoning import reasoner_for

Rows = slice | Integers

_AT_LEAST, _AT_MOST = int(State.AT_LEAST), int(State.AT_MOST)
# Up to this many, plain Python is quicker than a NumPy call for each operation.
_FEW_PATIENTS = 8


class _ScalarEntry(NamedTuple):
    """An entry in plain Python, with what it takes to read each output's results worked out beforehand."""

    entry: Entry
    run: Callable[..., tuple[Any, ...]]
    outputs: list[tuple[Output, list[str | None], list[tuple[Detail, ...]], slice, slice, slice]]


class Engine:
    """Each entry is lowered when it is first needed. No patient is kept between calls, so threads can share it."""

    def __init__(self, model: RuleBase) -> None:
        self.model = model
        self.positions = {variable.name: at for at, variable in enumerate(model.inputs)}
        reasoners = (reasoner_for(output)(model, output) for output in model.outputs)
        self._rule_names = [[rule.name for rule in reasoner.rules_and_default] for reasoner in reasoners]
        self._entries: dict[tuple[bool, bool], Entry] = {}
        self._scalar: dict[tuple[bool, bool], _ScalarEntry] = {}

    @cached_property
    def graph(self) -> RuleGraph:
        return RuleGraph(self.model)

    def entry(self, complete: bool, guess: bool = False) -> Entry:
        if (complete, guess) not in self._entries:
            self._entries[complete, guess] = (complete_entry if complete else general_entry)(
                self.graph, guess
            )
        return self._entries[complete, guess]

    def run(
        self, columns: Sequence[Column], count: int, ceilings: Floats | None = None, guess: bool = False
    ) -> list[Outcome]:
        """An outcome for each output, in the file's order, from a column for each input.

        `ceilings`, by (input, patient), give cells that have only a lower limit an upper one too.
        """
        outputs = zip(self.model.outputs, self._rule_names, strict=True)
        writers = [OutcomeWriter(Outcome.empty(output, names, count)) for output, names in outputs]
        if count <= _FEW_PATIENTS and ceilings is None:
            for row in range(count):
                readings = [
                    (float(v[row]), 0 if states is None else int(states[row])) for v, states in columns
                ]
                (entry, _, _), found = self._run_one(readings, guess)
                for writer, places, choices in zip(writers, entry.outputs, entry.details, strict=True):
                    writer.write_one(row, found, places, choices)
            return [writer.outcome for writer in writers]
        unsure = np.zeros(count, dtype=bool)
        for states in (column.states for column in columns if column.states is not None):
            unsure |= states != 0
        with np.errstate(all="ignore"):
            if not unsure.all():
                entry = self.entry(True, guess)
                for rows, size in blocks(np.flatnonzero(~unsure) if unsure.any() else count, entry.function):
                    values = [_taken(column.values, rows) for column in columns]
                    # No name keeps the results, so that the next block gets their memory.
                    unsure[rows] = _written(entry, values, rows, size, writers)[entry.extra]
            if unsure.any():
                entry, writers = (
                    self.entry(False, guess),
                    [OutcomeWriter(writer.outcome) for writer in writers],
                )
                for rows, size in blocks(count if unsure.all() else np.flatnonzero(unsure), entry.function):
                    _written(entry, cell_arguments(columns, rows, ceilings), rows, size, writers)
        return [writer.outcome for writer in writers]

    def run_one(self, readings: Sequence[Reading], guess: bool = False) -> list[Result]:
        """A result for each output, in the file's order, from a reading for each input."""
        scalar, found = self._run_one(readings, guess)
        results = []
        for output, names, choices, head, scores, notes in scalar.outputs:
            (answer, status, rule), codes = found[head], found[notes]
            details = chosen_details(codes, choices) if any(codes) else ()
            results.append(result_of(output, answer, found[scores], status, names[rule], details))
        return results

    def _run_one(
        self, readings: Sequence[tuple[float, int]], guess: bool
    ) -> tuple[_ScalarEntry, tuple[Any, ...]]:
        values = [value for value, state in readings if not state]
        if len(values) == len(readings):
            scalar = self._scalar.get((True, guess)) or self._compiled(True, guess)
            found = scalar.run(*values)
            if not found[scalar.entry.extra]:
                return scalar, found
        arguments: list[float] = []
        for value, state in readings:
            greatest = ceiling_of(value) if state == _AT_LEAST else value
            arguments += int(state), nan if state == _AT_MOST else value, greatest
        scalar = self._scalar.get((False, guess)) or self._compiled(False, guess)
        return scalar, scalar.run(*arguments)

    def _compiled(self, complete: bool, guess: bool) -> _ScalarEntry:
        entry, outputs = self.entry(complete, guess), []
        for output, names, at, choices in zip(
            self.model.outputs, self._rule_names, entry.outputs, entry.details, strict=True
        ):
            # An output's results stand side by side.
            scores = slice(at.scores[0], at.scores[-1] + 1)
            notes = slice(scores.stop, scores.stop + len(choices))
            outputs.append((output, [*names, None], choices, slice(at.answer, at.rule + 1), scores, notes))
        self._scalar[complete, guess] = _ScalarEntry(entry, in_python(entry.function), outputs)
        return self._scalar[complete, guess]


def blocks(rows: Integers | int, function: Function) -> Iterator[tuple[Rows, int]]:
    """Some rows, or the first so many, a block at a time."""
    count, size = rows if isinstance(rows, int) else len(rows), on_arrays(function).block
    for start in range(0, count, size):
        block = slice(start, min(start + size, count))
        yield block if isinstance(rows, int) else rows[block], block.stop - start


def columns_of(readings: Sequence[Reading]) -> tuple[list[Column], Floats]:
    """One patient as the columns and ceilings of a table."""
    columns = [Column(np.array([value]), np.array([state], np.uint8)) for value, state in readings]
    return columns, np.array([[ceiling_of(value)] for value, _ in readings])


def cell_arguments(columns: Sequence[Column], rows: Rows, ceilings: Floats | None = None) -> list[Any]:
    """Each input's state, least and greatest, as a `Cell` has them."""
    arguments: list[Any] = []
    for at, (values, states) in enumerate(columns):
        least = greatest = _taken(values, rows)
        own = np.zeros(len(least), np.uint8) if states is None else _taken(states, rows)
        if (own - np.uint8(_AT_LEAST) <= _AT_MOST - _AT_LEAST).any():
            greatest = np.where(own == _AT_LEAST, np.nan if ceilings is None else ceilings[at, rows], least)
            least = np.where(own == _AT_MOST, np.nan, least)
        arguments += own, least, greatest
    return arguments


def _taken(array: NDArray[Any], rows: Rows) -> NDArray[Any]:
    # The rows are in bounds, and checking each one would double the time.
    return array[rows] if isinstance(rows, slice) else array.take(rows, mode="wrap")


def _written(
    entry: Entry, arguments: list[Any], rows: Rows, size: int, writers: list[OutcomeWriter]
) -> list[Any]:
    results = on_arrays(entry.function)(arguments, size)
    for writer, places, choices in zip(writers, entry.outputs, entry.details, strict=True):
        writer.write(rows, results, places, choices)
    return results
