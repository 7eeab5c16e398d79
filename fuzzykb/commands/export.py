"""`fuzzykb export`"""

from pathlib import Path

import click

from fuzzykb.api.knowledge_base import load
from fuzzykb.commands.output import check_destination, emit, output_option, say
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
def command(rules: str, to: str, output: str | None) -> None:
    """Write a rule file as JavaScript, a calculator page, or another tool's file.

    js is an ES module, whose type declarations (dts) are written beside it. html is a calculator that works offline.
    fll is for FuzzyLite and fis for MATLAB. What the target can't express is refused, and the notes say what it
    does differently.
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
    text, notes = knowledge.export(to)
    emit(text, output)
    if beside:
        emit(knowledge.export("dts").text, beside)
        notes = (*notes, f"The type declarations are in {beside}.")
    say(notes)
