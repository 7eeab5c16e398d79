"""`fuzzykb graph`"""

from pathlib import Path
from typing import Any

import click

from fuzzykb.api.knowledge_base import load
from fuzzykb.commands.explain import choose_patient, patient_options
from fuzzykb.commands.output import check_destination, emit, formats, output_option
from fuzzykb.commands.reading import patient_table_options
from fuzzykb.errors import OptionError
from fuzzykb.report.graphs import FORMATS, rule_graph

_ENDINGS = {**{f".{name}": name for name in FORMATS}, ".gv": "dot", ".mmd": "mermaid", "": "dot"}


@click.command("graph")
@click.argument("rules")
@patient_options
@formats(*FORMATS, default=None, help="The result's form. By default the ending of -o says, or it is dot.")
@output_option
@patient_table_options
def command(
    rules: str,
    patient: tuple[str, ...],
    row: int | None,
    identifier: str | None,
    form: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Draw what is computed from what. With a patient, show how far each rule fires.

    \b
      fuzzykb graph pid.rules -o pid.svg
      fuzzykb graph pid.rules pid.csv --row 1 --format mermaid
    """
    check_destination(output, rules, *patient)
    form = form or _ENDINGS.get(Path(output or "").suffix.lower())
    if form is None:
        raise OptionError(f"end the name {output} in .svg, .dot, .mmd or .graphml, or give --format.")
    knowledge = load(rules)
    chosen = choose_patient(knowledge, patient, row, identifier, options)
    emit(rule_graph(knowledge, form, chosen if patient else None), output)
