"""`fuzzykb export`"""

from pathlib import Path
from typing import Any

import click

from fuzzykb.api.knowledge_base import load
from fuzzykb.commands.output import check_destination, emit, output_option, say
from fuzzykb.commands.reading import column_option, missing_option, unit_option
from fuzzykb.interchange.exporting import EXPORT_FORMATS

_FORMAT_OF_SUFFIX = {f".{form}": form for form in EXPORT_FORMATS} | {
    ".mjs": "js",
    ".mts": "dts",
    ".ts": "dts",
}
# Where TypeScript looks for a module's declarations.
_DECLARATIONS = {".mjs": ".d.mts", ".js": ".d.ts"}


@click.command("export")
@click.argument("rules")
@click.option(
    "--to", type=click.Choice(EXPORT_FORMATS, case_sensitive=False), required=True, help="The form to write."
)
@output_option
@click.option(
    "--dialect",
    metavar="NAME",
    help="For SQL: duckdb, postgres, sqlite or spark. Untested: athena, databricks, snowflake or trino.",
)
@click.option("--table", metavar="NAME", help="The table or view that the query reads. [default: patients]")
@column_option
@unit_option
@missing_option
@click.option(
    "--patient", metavar="COL", help="With --time: answer each row from that patient's rows up to then."
)
@click.option("--time", metavar="COL", help="When each row was measured.")
@click.option(
    "--prefix",
    metavar="TEXT",
    help="Put this before each added column's name, where the table has such names.",
)
@click.option(
    "--cases", is_flag=True, help="Write a query that runs the file's cases, and returns those that fail."
)
def command(rules: str, to: str, output: str | None, **options: Any) -> None:
    """Write a rule file as SQL, JavaScript, a calculator page, or another tool's file.

    sql is one SELECT that adds the answers to a table's columns, and the options after -o are for it. js is an ES
    module, whose type declarations (dts) are written beside it. html is a calculator that works offline. fll is for
    FuzzyLite and fis for MATLAB. What the target can't express is refused, and the notes say what it does differently.
    """
    suffix = Path(output or "").suffix.lower()
    if _FORMAT_OF_SUFFIX.get(suffix, to) != to:
        raise click.UsageError(f"--to {to} would write another format than the name {output} says.")
    beside = (
        str(Path(output).with_suffix(_DECLARATIONS[suffix])) if output and suffix in _DECLARATIONS else None
    )
    check_destination(output, rules)
    if beside:
        check_destination(beside, rules)
    knowledge = load(rules)
    text, notes = knowledge.export(to, **options)
    emit(text, output)
    if beside:
        emit(knowledge.export("dts").text, beside)
        notes = (*notes, f"The type declarations are in {beside}.")
    say(notes)
