"""`fuzzykb report`"""

import sys
from typing import Any

import click

from fuzzykb.api.knowledge_base import load
from fuzzykb.commands.histories import history_options, read_data_or_histories
from fuzzykb.commands.output import check_destination, emit, output_option
from fuzzykb.commands.reading import data_options


@click.command("report")
@click.argument("rules")
@click.option("--positive", metavar="CLASS", help="The class that sensitivity and the curves are about.")
@output_option
@data_options
@history_options
def command(rules: str, positive: str | None, output: str | None, **options: Any) -> None:
    """Write one HTML file about a rule file, to read offline or print.

    With --data it also measures the rules on a table. It holds no patient's row.

    \b
      fuzzykb report pid.rules --data pid.csv -o pid.html
    """
    from fuzzykb.report.document import Report  # matplotlib is slow to import

    check_destination(output, rules, options["data"])
    if output is None and sys.stdout.isatty():
        raise click.UsageError("The report is a web page. Name a file for it, as in -o report.html.")
    knowledge = load(rules)
    frame = read_data_or_histories(options, knowledge.model)
    emit(Report(knowledge, frame, options["target"], positive).to_html(), output)
