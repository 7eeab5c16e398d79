"""`fuzzykb fmt`"""

import os

import click

from fuzzykb.api.knowledge_base import load
from fuzzykb.commands.output import check_destination, emit, emit_json, format_option, output_option, say
from fuzzykb.files import write_text


@click.command("fmt")
@click.argument("rules")
@click.option(
    "--check", "only_check", is_flag=True, help="Write nothing. Exit with 1 if the layout would change."
)
@format_option
@output_option
def command(rules: str, only_check: bool, form: str, output: str | None) -> None:
    """Rewrite a rule file in the standard layout, with every comment kept.

    The file is replaced only by a text that means the same. With -o it is left alone. A ready rule file,
    or one from standard input, is printed.
    """
    check_destination(output, rules, is_copy=True)
    knowledge = load(rules)
    text = knowledge.formatted()
    changed = text != knowledge.text
    in_place = not only_check and output is None and rules != "-" and os.path.isfile(rules)
    if in_place and changed:
        write_text(rules, text)
    if form == "json":
        emit_json({"file": rules, "changed": changed, "written": in_place and changed, "text": text}, output)
    elif only_check or in_place:
        state = "already" if not changed else "now" if in_place else "not"
        say([f"{rules} is {state} in the standard layout."])
    else:
        emit(text, output)
    if only_check and changed:
        raise SystemExit(1)
