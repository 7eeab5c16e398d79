"""The command's results for one piece of a table. It runs here or on a cluster's worker."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.api.columns import result_columns
from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.engine import Outcome
from fuzzykb.engine.bounds import bound_columns
from fuzzykb.model import RuleBase, Status
from fuzzykb.model.names import name_key
from fuzzykb.tables.image_columns import feature_kind
from fuzzykb.tables.matching.inputs import read_inputs
from fuzzykb.tables.views import Cells, TableView
from fuzzykb.tables.writers.writing import csv_bytes


class Encoding(NamedTuple):
    """`constants` are further columns, which hold the same in every row."""

    as_parquet: bool
    constants: dict[str, str | None]


def answer_piece(
    knowledge: KnowledgeBase,
    table: TableView,
    start: int,
    identifiers: list[Hashable],
    encoding: Encoding,
    guess: bool,
) -> tuple[Any, NDArray[np.intp]]:
    """The results, ready to write, and their counts by (output, status). `start` is the first row's number."""
    inputs = knowledge.model.inputs
    if any(feature_kind(variable.name) for variable in inputs):
        outcomes = knowledge.outcomes(table.to_frame(), guess=guess)
    else:
        outcomes = knowledge.outcomes_of(read_inputs(table, inputs), table.rows, guess)
    return encoded_results(knowledge.model, outcomes, table, start, identifiers, encoding)


def encoded_results(
    model: RuleBase,
    outcomes: list[Outcome],
    table: TableView,
    start: int,
    identifiers: list[Hashable],
    encoding: Encoding,
) -> tuple[Any, NDArray[np.intp]]:
    bounds = bound_columns(outcomes)
    results = [*result_columns(model), *bounds, *encoding.constants]
    taken = {"row", *map(name_key, results)}
    names = [
        "row",
        *(f"{name} (table)" if name_key(name) in taken else name for name in identifiers),
        *results,
    ]
    columns = [
        Cells(np.arange(start, start + table.rows)),
        *(_copied(table, name) for name in identifiers),
        *(column for outcome in outcomes for column in _columns_of(outcome)),
        *map(Cells, bounds.values()),
        *(_chosen([own], np.zeros(table.rows, np.intp)) for own in encoding.constants.values()),
    ]
    counts = np.array([np.bincount(outcome.status, minlength=len(Status)) for outcome in outcomes])
    if encoding.as_parquet:
        from fuzzykb.tables.writers.arrow_writing import arrow_table

        return arrow_table(names, columns, range(1, 1 + len(identifiers))), counts
    return csv_bytes(names if start == 1 else None, columns, table.rows), counts


def _copied(table: TableView, name: Hashable) -> Cells:
    """A column without a name is dropped from a piece where it is empty."""
    return table.cells(table.names.index(name)) if name in table.names else Cells(np.full(table.rows, np.nan))


def _columns_of(outcome: Outcome) -> Iterator[Cells]:
    if outcome.output.categories:
        yield _chosen([category.value for category in outcome.output.categories], outcome.answer)
        yield from map(Cells, outcome.scores)
    else:
        yield Cells(np.where(outcome.answer < 0, np.nan, outcome.scores[0]))
    yield _chosen([status.word for status in Status], outcome.status)
    yield _chosen(outcome.rule_names, outcome.rule)
    yield _chosen(outcome.texts, outcome.detail)


def _chosen(choices: Sequence[object], positions: NDArray[Any]) -> Cells:
    """A position of -1 is an empty cell."""
    return Cells(np.array([None, *choices], object), positions.astype(np.intp) + 1)
