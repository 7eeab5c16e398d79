"""`fuzzykb card`"""

from typing import Any

import click

from fuzzykb.api.knowledge_base import load
from fuzzykb.commands.output import check_destination, emit, output_option, say
from fuzzykb.commands.reading import data_options, read_optional_data
from fuzzykb.commands.training import event_option, time_option


@click.command("card")
@click.argument("rules")
@click.option("--page", metavar="FILE.html", help="Also write the card as one sheet to print.")
@output_option
@data_options
@time_option
@event_option
def command(rules: str, page: str | None, output: str | None, **options: Any) -> None:
    """Turn a scorecard into a bedside card: bands with small whole points, and a table from total to risk.

    The card is a rule file. With --data, its bands suit that table's patients, and any labels measure what the
    rounding cost. Given a card, this only prints it.

    \b
      fuzzykb card pid.rules --data pid.csv -o card.rules --page card.html
    """
    from fuzzykb.api.cards import card  # pandas is slow to import, and `--help` loads every command
    from fuzzykb.report.card_sheet import card_parts, card_sheet

    if output and output.lower().endswith((".html", ".htm", ".pdf")):
        raise click.UsageError(
            "-o writes the card as a rule file. For the sheet to print, use --page FILE.html."
        )
    if page and (page == output or not page.lower().endswith((".html", ".htm"))):
        raise click.UsageError(
            "The sheet is a web page, which a browser prints. Name it as in --page card.html."
        )
    for path in (output, *([page] if page else [])):
        check_destination(path, rules, options["data"])
    knowledge, follow_up = load(rules), {name: options.pop(name) for name in ("time", "event")}
    if card_parts(knowledge.model):
        if page is None or output or any([*options.values(), *follow_up.values()]):
            raise click.UsageError(f"{rules} is a card already, so only --page applies.")
    else:
        knowledge = card(
            knowledge, read_optional_data(options, knowledge.model), options["target"], **follow_up
        )
        emit(knowledge.text, output)
        say(knowledge.notes)
    if page:
        emit(card_sheet(knowledge), page)
