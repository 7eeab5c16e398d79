"""`fuzzykb diff`"""

from typing import Any

import click

from fuzzykb.api.knowledge_base import load
from fuzzykb.commands.histories import history_options, read_data_or_histories
from fuzzykb.commands.output import check_destination, emit, emit_json, format_option, output_option
from fuzzykb.commands.reading import data_options


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.option("--all", "every_patient", is_flag=True, help="List every patient whose answer changes.")
@format_option
@output_option
@data_options
@history_options
def command(old: str, new: str, every_patient: bool, form: str, output: str | None, **options: Any) -> None:
    """Say what changed in meaning between two rule files.

    With --data, also list the patients whose answer or status changes. Exits with 1 if the files differ
    in meaning. Layout and comments don't count.
    """
    check_destination(output, old, new, options["data"])
    before, after = load(old), load(new)
    frame = read_data_or_histories(options, before.model, after.model)
    report = before.diff(after, frame, options["target"])
    if form == "json":
        emit_json(report.to_dict(), output)
    else:
        emit(report.to_text(every_patient) + "\n", output)
    if not report.same_meaning:
        raise SystemExit(1)
