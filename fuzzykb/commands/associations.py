"""`fuzzykb associations`"""

from typing import Any

import click

from fuzzykb.api.associating import associations
from fuzzykb.commands.output import check_destination, emit, emit_json, output_option, say
from fuzzykb.commands.reading import read_data, read_options, with_options
from fuzzykb.commands.training import column_options
from fuzzykb.learners.apriori.associations import Options
from fuzzykb.learners.common.options import specs_of
from fuzzykb.model.names import counted
from fuzzykb.tables.writers.writing import csv_text

_SCREENFUL = 30
_FORMS_BY_ENDING = ("csv", "json", "rules")

_mining_options = with_options(
    *(
        click.option(
            f"--{name.replace('_', '-')}",
            type=spec.kind,
            is_flag=spec.kind is bool,
            default=default,
            show_default=True,
            help=spec.help,
        )
        for name, (spec, default) in specs_of(Options).items()
    )
)


@click.command("associations")
@click.argument("data")
@_mining_options
@click.option(
    "--top", type=click.IntRange(1), help=f"Only the best so many. [default: all; as text {_SCREENFUL}]"
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", *_FORMS_BY_ENDING], case_sensitive=False),
    help="The result's form: text, unless the output file's ending names another.",
)
@output_option
@column_options
@read_options
def command(data: str, top: int | None, form: str | None, output: str | None, **options: Any) -> None:
    """List rules that hold between any of a table's columns.

    They describe this table. They show neither cause nor that they would hold in other patients.

    \b
      fuzzykb associations ckd.csv --min-lift 1.5
      fuzzykb associations ckd.csv --then class --top 20 -o ckd.rules
    """
    check_destination(output, data)
    form = form or next((f for f in _FORMS_BY_ENDING if (output or "").lower().endswith(f".{f}")), "text")
    frame = read_data(data, options)
    found = associations(frame, **options)
    shown = found.head(top or (_SCREENFUL if form == "text" else len(found)))
    notes = list(found.notes)
    if form == "json":
        emit_json(shown.to_dict(), output)
    elif form == "csv":
        emit(csv_text(shown.table), output)
        notes += shown.legend()
    elif form == "rules":
        knowledge = shown.to_rules()
        emit(knowledge.text, output)
        notes = list(knowledge.notes)
    else:
        emit(shown.to_text(), output)
    summary = f"Found {counted(len(found), 'rule')} in {counted(found.rows, 'row')}."
    if len(shown) < len(found):
        summary += f" Showing {len(shown):,}, by greatest leverage; --top N gives more."
    elif not len(found):
        summary += " A lower --min-support or --min-confidence may find some."
    say([*notes, summary])
