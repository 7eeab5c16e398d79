"""`fuzzykb explain`"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.commands.histories import history_options, read_histories, wants_history
from fuzzykb.commands.output import check_destination, emit, emit_json, formats, output_option, say
from fuzzykb.commands.picture import write_picture
from fuzzykb.commands.reading import (
    column_options_in,
    patient_table_options,
    read_patients,
    refuse_without_table,
    with_options,
)
from fuzzykb.commands.records import as_of_option, read_records, wants_records
from fuzzykb.errors import ColumnError, OptionError, RepeatedInputError
from fuzzykb.history.patient import PatientHistory
from fuzzykb.model.cells import identity, plain
from fuzzykb.model.names import counted, listed, name_key

if TYPE_CHECKING:
    import pandas as pd

    from fuzzykb.tables.histories.table import HistoryTable

patient_options = with_options(
    click.argument("patient", nargs=-1, metavar="[DATA | NAME=VALUE...]"),
    click.option(
        "--row", type=int, metavar="N", help="The patient's row in DATA. The first patient is row 1."
    ),
    click.option(
        "--id",
        "identifier",
        metavar="VALUE",
        help="The patient's value in an identifier column of DATA, or their id in FHIR.",
    ),
    as_of_option,
    history_options,
)


@click.command("explain")
@click.argument("rules")
@patient_options
@click.option(
    "--all", "every_rule", is_flag=True, help="Show every rule, and every change that turns the answer."
)
@click.option("--as-case", is_flag=True, help="Print the patient as a case to paste into the rule file.")
@click.option(
    "--picture",
    metavar="FILE",
    help="For an image, also write a PNG with a heat map of what drove the answer.",
)
@formats("text", "json", "html", default="text")
@output_option
@patient_table_options
def command(
    rules: str,
    patient: tuple[str, ...],
    row: int | None,
    identifier: str | None,
    every_rule: bool,
    as_case: bool,
    picture: str | None,
    form: str,
    output: str | None,
    **options: Any,
) -> None:
    """Show why one patient gets their answer.

    Take the patient from a table or a FHIR record, or type their values. An input that you leave out is missing.

    \b
      fuzzykb explain pid.rules pid.csv --row 1
      fuzzykb explain pid.rules Glucose=148 BMI=33.6 "eGFR=>90"
      fuzzykb explain aki labs.csv --patient mrn --time taken --id 1042
      fuzzykb explain news2 record.json --as-of 2020-05-12T12:00:00Z consciousness=alert
    """
    check_destination(output, rules, *patient)
    check_destination(picture, rules, *patient)
    knowledge = load(rules)
    if picture is not None and not _names_table(patient, row, identifier):
        raise click.UsageError("--picture needs an image, and can't go with NAME=VALUE.")
    if as_case and form == "html":
        raise click.UsageError("--as-case gives text for a rule file, and can't go with --format html.")
    chosen = choose_patient(knowledge, patient, row, identifier, options)
    if picture is not None and not isinstance(chosen, dict | PatientHistory):
        write_picture(knowledge, chosen, patient[0], picture)
    if form == "json":
        emit_json(
            {"case": knowledge.as_case(chosen)} if as_case else knowledge.explain(chosen).to_dict(), output
        )
    elif form == "html" or (not as_case and (output or "").lower().endswith(".html")):
        from fuzzykb.report.patient import PatientReport  # matplotlib is slow to import

        whom = identifier or (None if row is None else f"row {row}")
        emit(PatientReport(knowledge, chosen, whom).to_html(every_rule), output)
    elif as_case:
        emit(knowledge.as_case(chosen), output)
    else:
        emit(
            knowledge.explain(chosen).to_text(every_rule, lambda title: click.style(title, bold=True)) + "\n",
            output,
        )


def _names_table(patient: tuple[str, ...], row: int | None, identifier: str | None) -> bool:
    picks_row = row is not None or identifier is not None
    return len(patient) == 1 and (picks_row or "=" not in patient[0] or os.path.exists(patient[0]))


def choose_patient(
    knowledge: KnowledgeBase,
    patient: tuple[str, ...],
    row: int | None,
    identifier: str | None,
    options: dict[str, Any],
) -> pd.DataFrame | dict[str, Any] | PatientHistory:
    """One row of the table that `patient` names, a patient in its FHIR record, or the values that it lists."""
    inputs, as_of = [variable.name for variable in knowledge.model.inputs], options.pop("as_of")
    if wants_records(patient[0] if _names_table(patient[:1], row, identifier) else None, as_of):
        record = read_records(knowledge, patient[0], as_of, {**options, "row": row}).one(identifier)
        return knowledge.with_given(record.living(), _typed(patient[1:], inputs))
    if _names_table(patient, row, identifier) and wants_history(options):
        return _pick_history(read_histories(patient[0], options, knowledge.model)[1], row, identifier)
    if _names_table(patient, row, identifier):
        return _pick(read_patients(patient[0], options, knowledge.model), row, identifier)
    if row is not None or identifier is not None:
        raise click.UsageError("--row and --id pick a patient from one table, and can't go with NAME=VALUE.")
    stated = column_options_in(options)
    refuse_without_table({name: options[name] for name in options.keys() - stated.keys()}, "a table")
    return dict(zip(inputs, knowledge.cells_of(_typed(patient, inputs), **stated), strict=True))


def _typed(entries: tuple[str, ...], inputs: list[str]) -> dict[str, str]:
    keys, cells = set(map(name_key, inputs)), {}
    for entry in entries:
        signs = [at for at, letter in enumerate(entry) if letter == "="]
        if not signs or not signs[0]:
            raise click.UsageError(
                f'"{entry}" is not NAME=VALUE. Leave no space around "=", and quote an entry with '
                'a space or a sign in it, as in "family history=yes".'
            )
        # Both a name and a value such as ">=90" may hold the sign.
        at = next((at for at in signs if name_key(entry[:at]) in keys), signs[0])
        if entry[:at] in cells:
            raise RepeatedInputError(f"{entry[:at]} is given twice.")
        cells[entry[:at]] = entry[at + 1 :]
    return cells


def _pick(frame: pd.DataFrame, row: int | None, identifier: str | None) -> pd.DataFrame:
    return frame.iloc[[_position(len(frame), row, identifier, lambda own: _row_of(frame, own) - 1)]]


def _pick_history(table: HistoryTable, row: int | None, identifier: str | None) -> PatientHistory:
    """--id takes a patient's latest row."""
    say(table.notes)
    return table.patient_at(_position(table.rows, row, identifier, table.last_row_of))


def _position(count: int, row: int | None, identifier: str | None, find: Callable[[str], int]) -> int:
    if row is not None and identifier is not None:
        raise click.UsageError("Give --row or --id, not both.")
    if identifier is not None:
        return find(identifier)
    if row is None and count > 1:
        raise click.UsageError(f"The table has {count:,} patients. Pick one with --row N or --id VALUE.")
    if row is not None and not 1 <= row <= count:
        raise OptionError(f"there is no row {row}: the table's patients are rows 1 to {count:,}.")
    return (row or 1) - 1


def _row_of(frame: pd.DataFrame, identifier: str) -> int:
    from fuzzykb.tables import identifier_columns

    columns = identifier_columns(frame)
    if not columns:
        raise ColumnError("the table has no identifier column. Use --row N.")
    cells = [
        (row, cell)
        for name in columns
        for row, cell in enumerate(map(plain, frame[name]), 1)
        if cell is not None
    ]
    # As text first: 007 and 7 may be two patients, and long numbers lose digits as floats.
    key = name_key(identifier)
    rows = sorted({row for row, cell in cells if name_key(cell) == key})
    if not rows and len(key) < 16:
        rows = sorted(
            {row for row, cell in cells if not isinstance(cell, str) and cell == identity(identifier)}
        )
    if not rows:
        raise OptionError(
            f'no patient has "{identifier}" in {listed([str(name) for name in columns], "or")}.'
        )
    if rows[1:]:
        places = listed([str(row) for row in rows])
        raise OptionError(
            f'"{identifier}" is on {counted(len(rows), "row")}: {places}. Pick one with --row N.'
        )
    return rows[0]
