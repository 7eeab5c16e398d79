"""The public trace of a program: its intermediate results, for many patients or boxes of them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fuzzykb.backends.arrays import on_arrays
from fuzzykb.engine.batch import blocks, cell_arguments
from fuzzykb.graph import RuleGraph
from fuzzykb.lowering.evaluation import Box, BoxEvaluation, Cell, box_of, with_stand_ins
from fuzzykb.lowering.quantities import Quantities, quantities
from fuzzykb.model import Output, Rule, RuleBase
from fuzzykb.model.cells import Column, Floats
from fuzzykb.program.calls import mapped
from fuzzykb.program.functions import Builder, Function, Value, without_collection


class Trace:
    """`places` says where each quantity stands in a table that has a column for each patient or box."""

    def __init__(self, table: Floats, places: Quantities) -> None:
        self.table, self.places = table, places

    def __getitem__(self, places: Any) -> Floats:
        """An interval's places give an array by (side, patient), and a list of them one by (entry, side, patient)."""
        return self.table[np.asarray(places, np.intp) if len(places) else np.empty((0, 2), np.intp)]

    def known(self, places: Any) -> Floats:
        """The same without its sides: NaN where they differ."""
        return known(self[places])


def known(sides: Floats) -> Floats:
    return np.where(sides[..., 0, :] == sides[..., 1, :], sides[..., 0, :], np.nan)


class Tracer:
    """`wanted` names the fields of `Quantities` to fill."""

    def __init__(self, model: RuleBase, *wanted: str) -> None:
        self.model, self.graph, self._wanted = model, RuleGraph(model), wanted
        self._lowered: dict[str, tuple[Function, Quantities]] = {}

    @without_collection()
    def lowered(self, way: str = "boxes") -> tuple[Function, Quantities]:
        """The function for one way of giving patients, and the places of its quantities."""
        if way not in self._lowered:
            builder, inputs = Builder(), self.model.inputs
            if way in ("points", "boxes"):
                box = (Box.of_points if way == "points" else Box.of_parameters)(builder, len(inputs))
            else:
                box = box_of(inputs, cells := Cell.parameters(builder, len(inputs)))
                box = with_stand_ins(inputs, box, cells) if way == "assumed cells" else box
            evaluation = BoxEvaluation(builder, self.graph, box, tight=True)
            rows: dict[Value, int] = {}
            found = quantities(evaluation, self._wanted)
            places = mapped(lambda leaf: rows.setdefault(builder.value(leaf), len(rows)), found)
            self._lowered[way] = builder.function(list(rows)), places
        return self._lowered[way]

    def of_boxes(self, values: Floats, absent: Floats) -> Trace:
        """Both are by (input, side, box). With one side, the boxes are single patients."""
        arguments = [own[side] for spans in (values, absent) for own in spans for side in (0, -1)]
        return self._run("boxes", arguments, values.shape[2])

    def of_values(self, values: Floats) -> Iterator[tuple[Any, Trace]]:
        """Complete patients, by (input, patient), a block of rows at a time."""
        for rows, count in blocks(values.shape[1], self.lowered("points")[0]):
            yield rows, self._run("points", list(values[:, rows]), count)

    def of_patients(
        self, columns: Sequence[Column], count: int, assuming: bool = True
    ) -> Iterator[tuple[Any, Trace]]:
        """A table's patients a block of rows at a time, with `assume` values in missing cells if `assuming`."""
        if all(column.states is None for column in columns):
            yield from self.of_values(
                np.reshape([column.values for column in columns], (len(columns), count))
            )
            return
        way = "assumed cells" if assuming else "cells"
        for rows, size in blocks(count, self.lowered(way)[0]):
            yield rows, self._run(way, cell_arguments(columns, rows), size)

    def _run(self, way: str, arguments: list[Any], count: int) -> Trace:
        function, places = self.lowered(way)
        with np.errstate(all="ignore"):
            return Trace(np.array(on_arrays(function)(arguments, count), float), places)


def rule_firings(model: RuleBase, output: Output, values: Floats) -> dict[str, tuple[Rule, Floats]]:
    """An output's rules by name, with their firings. `values` is by (input, patient), with no gaps."""
    rules = model.rules_for(output)
    firings = np.empty((len(rules), values.shape[1]))
    for rows, trace in Tracer(model, "firings").of_values(values):
        firings[:, rows] = trace.known(trace.places.firings[output.name])
    return {rule.name: (rule, firing) for rule, firing in zip(rules, firings, strict=True)}


def firing_bounds(
    model: RuleBase, columns: Sequence[Column], count: int
) -> Iterator[tuple[Any, dict[str, Floats]]]:
    """For each block of rows, each output's firings by (rule, side, patient), with `assume` values in missing cells.

    No rule fires for a patient outside `applies when`.
    """
    for rows, trace in Tracer(model, "firings").of_patients(columns, count):
        yield (
            rows,
            {name: trace[own] * trace[trace.places.applies] for name, own in trace.places.firings.items()},
        )


def formula_values(
    model: RuleBase, columns: Sequence[Column], count: int, assuming: bool = True
) -> dict[str, Floats]:
    """Each `let`'s value for each patient, or NaN where it is not known."""
    found = {let.name: np.empty(count) for let in model.lets}
    for rows, trace in Tracer(model, "values").of_patients(columns, count, assuming) if found else ():
        for name, values in found.items():
            values[rows] = trace.known(trace.places.values[name])
    return found
