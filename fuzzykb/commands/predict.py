"""`fuzzykb predict`"""

from collections.abc import Hashable, Iterator
from typing import Any

import click
import numpy as np

from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.api.pieces import Encoding, answer_piece, encoded_results
from fuzzykb.commands.histories import history_options, read_histories, wants_history
from fuzzykb.commands.output import check_destination, emitting, output_option, say, scheduler_option
from fuzzykb.commands.reading import patient_table_options, read_patient_pieces
from fuzzykb.commands.records import as_of_option, read_records, record_results, wants_records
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
@click.option(
    "--bounds",
    is_flag=True,
    help="Add the least and the greatest that each number or probability could be, given the unknown values.",
)
@click.option(
    "--audit", is_flag=True, help="Add the rule file's title, version and content hash to every row."
)
@as_of_option
@history_options
@output_option
@scheduler_option
@patient_table_options
def command(
    rules: str,
    data: str,
    guess: bool,
    bounds: bool,
    audit: bool,
    as_of: str | None,
    output: str | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Answer for every patient in a table, a FHIR Bundle or a bulk export.

    Writes CSV, or Parquet to a FILE that ends in .parquet: the row's number, any identifier, the answer, a score
    for each class, the status, the deciding rule and a detail. The answer is empty where the rules can't give one
    safely.

    With --patient and --time, each row is answered from that patient's rows up to then, in any order.
    """
    check_destination(output, rules, data)
    knowledge, as_parquet = load(rules), (output or "").lower().endswith(".parquet")
    if bounds:
        knowledge = knowledge.with_bounds
    encoding = Encoding(as_parquet, knowledge.identity.columns if audit else {})
    results = _results(knowledge, data, as_of, scheduler, options, encoding, guess)
    totals = np.zeros((len(knowledge.model.outputs), len(Status)), int)
    with emitting(output) as stream, table_writer(stream, as_parquet) as write:
        for encoded, counts in results:
            write(encoded)
            totals += counts
    noun = "row" if wants_history(options) else "patient"
    say(
        f"{answer.name}, {counted(total.sum(), noun)}: "
        + ", ".join(f"{total[status]:,} {status.word}" for status in Status if total[status])
        for answer, total in zip(knowledge.model.outputs, totals, strict=True)
    )
    numbers = [at for at, answer in enumerate(knowledge.model.outputs) if not answer.categories]
    if not bounds and totals[numbers, Status.UNDETERMINED].any():
        say(["--bounds gives the least and the greatest that an undetermined number could be."])


def _results(
    knowledge: KnowledgeBase,
    data: str,
    as_of: str | None,
    scheduler: str | None,
    options: dict[str, Any],
    encoding: Encoding,
    guess: bool,
) -> Iterator[Any]:
    """Nothing is read until the first piece is asked for, by when the destination is open."""
    if wants_records(data, as_of):
        records = read_records(knowledge, data, as_of, {**options, "scheduler": scheduler})
        yield from record_results(knowledge, records, encoding, guess)
    elif wants_history(options):
        if scheduler:
            raise click.UsageError(
                "A history needs the whole table in one place, so --scheduler can't apply."
            )
        yield _over_time(knowledge, data, options, encoding, guess)
    else:
        pieces = read_patient_pieces(data, options, knowledge.model)
        yield from run_jobs(_jobs(knowledge, pieces, encoding, guess), scheduler)


def _over_time(
    knowledge: KnowledgeBase, path: str, options: dict[str, Any], encoding: Encoding, guess: bool
) -> Any:
    table, histories = read_histories(path, options, knowledge.model)
    outcomes = knowledge.outcomes_over_time(histories, guess)
    say(histories.notes)
    names = [table.names[at] for at in histories.places]
    return encoded_results(knowledge.model, outcomes, table, 1, names, encoding)


def _jobs(
    knowledge: KnowledgeBase, pieces: Iterator[TableView], encoding: Encoding, guess: bool
) -> Iterator[Job[Any]]:
    start, identifiers = 1, None
    for table in pieces:
        if identifiers is None:
            identifiers = _identifiers(table, knowledge)
        yield answer_piece, (knowledge, table, start, identifiers, encoding, guess)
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
