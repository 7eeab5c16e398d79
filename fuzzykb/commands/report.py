"""`fuzzykb report`"""

import sys
from contextlib import nullcontext
from typing import Any

import click

from fuzzykb.api.knowledge_base import load
from fuzzykb.commands.histories import history_options, read_data_or_histories
from fuzzykb.commands.output import (
    check_destination,
    emit,
    emit_files,
    files_option,
    output_option,
    progress_bar,
)
from fuzzykb.commands.reading import data_options
from fuzzykb.commands.training import RELEARNING, event_option, horizon_option, relearning_options
from fuzzykb.errors import option_for
from fuzzykb.model.risks import timed_outputs


@click.command("report")
@click.argument("rules")
@click.option("--positive", metavar="CLASS", help="The class that sensitivity and the curves are about.")
@click.option(
    "--review", is_flag=True, help="Add the cohort, each rule's ratio, and how often each input is chosen."
)
@click.option("--resamples", type=int, help="With --review: how many times to learn again. [default: 200]")
@click.option("--jobs", type=click.IntRange(1), help="With --review: how many resamples run at once.")
@files_option
@output_option
@event_option
@horizon_option
@relearning_options
@data_options
@history_options
def command(
    rules: str, positive: str | None, review: bool, files: str | None, output: str | None, **options: Any
) -> None:
    """Write one HTML file about a rule file, to read offline or print.

    With --data it also measures the rules on a table. It holds no patient's row. Without --patient, --time names
    the follow-up. --review learns the rules again, so give it any --ignore or like option that they were learned with.

    \b
      fuzzykb report pid.rules --data pid.csv -o pid.html
    """
    from fuzzykb.report.document import Report  # matplotlib is slow to import

    check_destination(output, rules, options["data"])
    if output is None and sys.stdout.isatty():
        raise click.UsageError("The report is a web page. Name a file for it, as in -o report.html.")
    knowledge = load(rules)
    own = {name: options.pop(name) or None for name in ("resamples", "jobs", "event", "horizon", *RELEARNING)}
    is_timed = bool(own["event"] or own["horizon"] or timed_outputs(knowledge.model.outputs))
    if is_timed and options["patient_column"] is None:
        own["time"], options["time_column"] = options["time_column"], None
    if options["data"] is None and (given := [name for name, value in own.items() if value]):
        raise click.UsageError(f"{option_for(given[0])} goes with --data.")
    frame = read_data_or_histories(options, knowledge.model)
    with progress_bar("Resampling") if review else nullcontext(lambda share: None) as progress:
        report = Report(
            knowledge, frame, options["target"], positive, review=review, progress=progress, **own
        )
    emit(report.to_html(), output)
    if files:
        emit_files(report.files(), files)
