"""`fuzzykb predict`"""

from collections.abc import Hashable, Iterator
from typing import Any

import click
import numpy as np

from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.api.pieces import answer_piece
from fuzzykb.commands.output import check_destination, emitting, output_option, say, scheduler_option
from fuzzykb.commands.reading import patient_table_options, read_patient_pieces
from fuzzykb.dask_jobs import Job, run_jobs
from fuzzykb.model import Status
from fuzzykb.model.names import counted
from fuzzykb.tables.image_columns import feature_kind
from fuzzykb.tables.matching.inputs import matches_of
from fuzzykb.tables.profiling.identifiers import has_identifier_name, identifier_columns
from fuzzykb.tables.views import TableView
from fuzzykb.tables.writers.writing import table_writer

# In the middle of a very wide table, only a name marks an identifier.
_END_COLUMNS = 100


@click.command("predict")
@click.argument("rules")
@click.argument("data")
@click.option(
    "--guess",
    is_flag=True,
    help="Give the best estimate, with the status guessed, where an answer is withheld.",
)
@output_option
@scheduler_option
@patient_table_options
def command(
    rules: str, data: str, guess: bool, output: str | None, scheduler: str | None, **options: Any
) -> None:
    """Answer for every patient in a table.

    Writes CSV, or Parquet to a FILE that ends in .parquet: the row's number, any identifier, the answer, a score
    for each class, the status, the deciding rule and a detail. The answer is empty where the rules can't give one
    safely.
    """
    check_destination(output, rules, data)
    knowledge, as_parquet = load(rules), (output or "").lower().endswith(".parquet")
    pieces = read_patient_pieces(data, options, knowledge.model)
    totals = np.zeros((len(knowledge.model.outputs), len(Status)), int)
    with emitting(output) as stream, table_writer(stream, as_parquet) as write:
        for encoded, counts in run_jobs(_jobs(knowledge, pieces, as_parquet, guess), scheduler):
            write(encoded)
            totals += counts
    say(
        f"{answer.name}, {counted(total.sum(), 'patient')}: "
        + ", ".join(f"{total[status]:,} {status.word}" for status in Status if total[status])
        for answer, total in zip(knowledge.model.outputs, totals, strict=True)
    )


def _jobs(
    knowledge: KnowledgeBase, pieces: Iterator[TableView], as_parquet: bool, guess: bool
) -> Iterator[Job[Any]]:
    start, identifiers = 1, None
    for table in pieces:
        if identifiers is None:
            identifiers = _identifiers(table, knowledge)
        yield answer_piece, (knowledge, table, start, identifiers, as_parquet, guess)
        start += table.rows


def _identifiers(table: TableView, knowledge: KnowledgeBase) -> list[Hashable]:
    inputs = knowledge.model.inputs
    if any(feature_kind(variable.name) for variable in inputs):
        return identifier_columns(table.to_frame())
    read = {match.at for match in matches_of(table, inputs) if match}
    spare = [at for at in range(len(table.names)) if at not in read]
    ends = {*spare[:_END_COLUMNS], *spare[-_END_COLUMNS:]}
    judged = [at for at in spare if at in ends or has_identifier_name(str(table.names[at]))]
    return [table.names[at] for at in table.identifiers(judged)]
