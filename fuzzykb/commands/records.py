"""Health records as the patients of a command."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from fuzzykb.commands.output import check_destination, say
from fuzzykb.commands.reading import refuse_without_table
from fuzzykb.fhir.files import is_record, paths_in

if TYPE_CHECKING:
    from fuzzykb.api.knowledge_base import KnowledgeBase
    from fuzzykb.api.pieces import Encoding
    from fuzzykb.fhir.records import Records

as_of_option = click.option(
    "--as-of",
    metavar="TIME",
    help="For FHIR: answer as of this time, as in 2020-05-12T12:00:00Z. By default, now.",
)


def wants_records(path: str | None, as_of: str | None) -> bool:
    """A pipe can't be looked into beforehand, so there `--as-of` says that it holds FHIR."""
    if path is not None and (is_record(path) or (as_of is not None and not os.path.isfile(path))):
        return True
    if as_of is not None:
        cause = f" {path} doesn't start as FHIR in JSON does." if path else ""
        raise click.UsageError(
            f"--as-of goes with a FHIR record.{cause} For a table, give --patient and --time."
        )
    return False


def read_records(knowledge: KnowledgeBase, path: str, as_of: str | None, options: dict[str, Any]) -> Records:
    refuse_without_table(options, "a table, and not with a FHIR record")
    check_destination(click.get_current_context().params.get("output"), *paths_in(path))
    records = knowledge.records(path, as_of)
    say(records.notes)
    return records


def record_results(
    knowledge: KnowledgeBase, records: Records, encoding: Encoding, guess: bool
) -> Iterator[Any]:
    from fuzzykb.api.pieces import encoded_results
    from fuzzykb.tables.views import ColumnView

    say([f"As of {records.as_of.text}."])
    start = 1
    for patients, outcomes in knowledge.outcomes_of_records(records, guess):
        table = ColumnView("patient", patients)
        yield encoded_results(knowledge.model, outcomes, table, start, table.names, encoding)
        start += table.rows
