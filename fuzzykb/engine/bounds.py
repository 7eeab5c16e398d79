"""An engine that also gives the least and the greatest that each number or probability could be."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fuzzykb.backends.arrays import on_arrays
from fuzzykb.engine.batch import Engine, blocks, cell_arguments
from fuzzykb.engine.outcomes import Outcome
from fuzzykb.lowering.bounds import Bounds
from fuzzykb.lowering.evaluation import Cell
from fuzzykb.lowering.statuses import Resolution
from fuzzykb.model import Output, Status
from fuzzykb.model.cells import Column, Floats
from fuzzykb.program.functions import Builder, Function, without_collection
from fuzzykb.program.intervals import NO_LIMIT

_WITHOUT_BOUNDS = (Status.NO_RULE, Status.UNFAMILIAR, Status.NOT_APPLICABLE)


class BoundingEngine(Engine):
    """The bounds hold over all that the cells allow, so they rest on no stand-in and no guess."""

    def run(
        self, columns: Sequence[Column], count: int, ceilings: Floats | None = None, guess: bool = False
    ) -> list[Outcome]:
        outcomes = super().run(columns, count, ceilings, guess)
        ends, is_open = [], np.zeros(count, bool)
        for outcome in (outcome for outcome in outcomes if bound_names(outcome.output)):
            outcome.bounds = outcome.scores.repeat(2, axis=0)
            ends += list(outcome.bounds)
            is_open |= (outcome.status > Status.DEFAULT) | np.isnan(outcome.scores).any(axis=0)
        if is_open.any():
            with np.errstate(all="ignore"):
                for rows, size in blocks(np.flatnonzero(is_open), self._ends):
                    found = on_arrays(self._ends)(cell_arguments(columns, rows, ceilings), size)
                    for end, values in zip(ends, found, strict=True):
                        end[rows] = values
        return outcomes

    @cached_property
    @without_collection()
    def _ends(self) -> Function:
        builder = Builder()
        cells = Cell.parameters(builder, len(self.model.inputs))
        verdicts = Resolution(builder, self.graph, cells, Bounds(self.graph)).bounded.verdicts
        scores = (verdicts[output.name].scores for output in self.model.outputs if bound_names(output))
        return builder.function([end for own in scores for score in own for end in (score.low, score.high)])


def bound_names(output: Output) -> list[str]:
    if output.categories and not output.gives_probabilities:
        return []
    scores = list(map(output.score_column, output.categories)) or [output.name]
    return [f"{score}.{end}" for score in scores for end in ("low", "high")]


def bound_columns(outcomes: Sequence[Outcome]) -> dict[str, Floats]:
    """By name, and NaN where there is no bound. Outcomes of a plain `Engine` give none."""
    columns: dict[str, Floats] = {}
    for outcome in outcomes:
        if outcome.bounds is not None:
            is_kept = (abs(outcome.bounds) < NO_LIMIT) & ~np.isin(outcome.status, _WITHOUT_BOUNDS)
            ends = np.where(is_kept, outcome.bounds + 0.0, np.nan)
            columns.update(zip(bound_names(outcome.output), ends, strict=True))
    return columns
