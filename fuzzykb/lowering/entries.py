"""The functions that a back end runs: one for complete patients, and one for any patient."""

from collections.abc import Collection
from itertools import count
from typing import Any, NamedTuple

from fuzzykb.graph import RuleGraph
from fuzzykb.lowering.bounds import Bounds
from fuzzykb.lowering.evaluation import Box, BoxEvaluation, Cell
from fuzzykb.lowering.results import OutputResults, Reporter
from fuzzykb.lowering.splitting import Splitting
from fuzzykb.lowering.statuses import NOT_APPLICABLE, Decision, Resolution, status_of
from fuzzykb.model.details import Detail
from fuzzykb.program import operations as op
from fuzzykb.program.calls import leaves, mapped
from fuzzykb.program.functions import Builder, Function, without_collection
from fuzzykb.reasoning.reasoner import Reasoner


class Entry(NamedTuple):
    """`outputs`, in the file's order, and `extra` hold positions among the function's results.

    `details` holds what each note of each output chooses from.
    """

    function: Function
    outputs: list[OutputResults]
    details: list[list[tuple[Detail, ...]]]
    extra: Any


@without_collection()
def complete_entry(graph: RuleGraph, guess: bool = False) -> Entry:
    """Takes each input's value. `extra` is true where a formula or an earlier output has no value after all.

    Such a patient needs the other entry. This one is only a quicker way to the same results.
    """
    builder = Builder()
    box = Box.of_points(builder, len(graph.model.inputs))
    evaluation = BoxEvaluation(builder, graph, box, exact=True)
    decisions = {}
    for name, verdict in evaluation.verdicts.items():
        status = status_of(evaluation.reasoners[name], verdict)
        decisions[name] = Decision(verdict, op.select(evaluation.applies.low, status, NOT_APPLICABLE), {})
    doubt = op.any_of(evaluation.scope.doubts)
    return _entry(builder, graph, Reporter(graph, box, None, guess), evaluation.reasoners, decisions, doubt)


@without_collection()
def general_entry(
    graph: RuleGraph, guess: bool = False, splitting: Splitting = Splitting.SAMPLE_FIRST
) -> Entry:
    """Takes a `Cell` for each input: its state, least and greatest in turn."""
    builder = Builder()
    cells = Cell.parameters(builder, len(graph.model.inputs))
    found = Resolution(builder, graph, cells, Bounds(graph, splitting=splitting))
    if guess:
        found.guess()
    return _entry(
        builder, graph, Reporter(graph, found.box, found.cells, guess), found.reasoners, found.decisions, ()
    )


@without_collection()
def tracing_entry(
    graph: RuleGraph, shown: Collection[str], complete: bool
) -> tuple[Entry, dict[str, Reasoner]]:
    """As `general_entry`, with the decisions, the scores over usual values, and two sets of quantities as `extra`.

    The first set holds over all that the cells allow, and the second at the stand-ins. With `complete`, it is only for
    patients whose every cell is known.
    """
    builder = Builder()
    found = Resolution(
        builder, graph, Cell.parameters(builder, len(graph.model.inputs)), Bounds(graph, shown, complete)
    )
    usual = {name: verdict.scores for name, verdict in found.usual.verdicts.items()}
    extra = found.decisions, usual, found.bounded.shown, found.assumed.shown
    reporter = Reporter(graph, found.box, found.cells, False)
    return _entry(builder, graph, reporter, found.reasoners, found.decisions, extra), found.reasoners


def _entry(
    builder: Builder,
    graph: RuleGraph,
    reporter: Reporter,
    reasoners: dict[str, Reasoner],
    decisions: dict[str, Decision],
    extra: Any,
) -> Entry:
    found = {name: reporter.results(reasoner, decisions[name]) for name, reasoner in reasoners.items()}
    outputs, details = zip(*(found[output.name] for output in graph.model.outputs), strict=True)
    results, positions = (list(outputs), extra), count()
    places, extra = mapped(lambda _: next(positions), results)
    return Entry(builder.function(leaves(results)), places, list(details), extra)
