"""`fuzzykb predict`"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import click
import pandas as pd

from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.api.pieces import answer_piece
from fuzzykb.commands.output import check_destination, emitting, output_option, say, scheduler_option
from fuzzykb.commands.reading import column_options_in, patient_table_options, read_data_pieces
from fuzzykb.model import Status
from fuzzykb.model.names import counted
from fuzzykb.spreading import Job, run_jobs
from fuzzykb.tables import identifier_columns
from fuzzykb.tables.inputs import described, matches_of, view_of
from fuzzykb.tables.writing import table_writer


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
    pieces = read_data_pieces(data, options, [variable.name for variable in knowledge.model.inputs])
    pieces = (described(frame, [knowledge.model], **column_options_in(options)) for frame in pieces)
    totals: list[Counter[str]] = [Counter() for _ in knowledge.model.outputs]
    with emitting(output) as stream, table_writer(stream, as_parquet) as write:
        for encoded, counts in run_jobs(_jobs(knowledge, pieces, as_parquet, guess), scheduler):
            write(encoded)
            totals = [total + Counter(own) for total, own in zip(totals, counts, strict=True)]
    say(
        f"{answer.name}, {counted(total.total(), 'patient')}: "
        + ", ".join(f"{total[status.word]:,} {status.word}" for status in Status if total[status.word])
        for answer, total in zip(knowledge.model.outputs, totals, strict=True)
    )


def _jobs(
    knowledge: KnowledgeBase, pieces: Iterator[pd.DataFrame], as_parquet: bool, guess: bool
) -> Iterator[Job[Any]]:
    first, start = next(pieces), 1
    read = {first.columns[match.at] for match in matches_of(view_of(first), knowledge.model.inputs) if match}
    identifiers = [name for name in identifier_columns(first) if name not in read]
    for frame in chain([first], pieces):
        yield answer_piece, (knowledge, frame, start, identifiers, as_parquet, guess)
        start += len(frame)
