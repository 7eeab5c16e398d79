"""`fuzzykb rulebases`"""

from itertools import groupby

import click

from fuzzykb import rulebases
from fuzzykb.commands.output import check_destination, emit, emit_json, format_option, output_option, say
from fuzzykb.errors import OptionError
from fuzzykb.language import Source
from fuzzykb.model.names import aligned, listed, nearest, suggest


@click.command("rulebases")
@click.argument("name", required=False)
@click.option("--search", metavar="WORDS", help="List only the files that mention all of these words.")
@format_option
@output_option
def command(name: str | None, search: str | None, form: str, output: str | None) -> None:
    """List the ready rule files by speciality, or print the one called NAME.

    Any command takes such a name in place of RULES. To edit one, copy it first:

    \b
      fuzzykb rulebases news2 -o ward.rules
    """
    check_destination(output)
    if name is not None and search is not None:
        raise click.UsageError("Give a NAME or --search, not both.")
    if name is None:
        _list(rulebases.search(search or ""), search, form, output)
    elif (path := rulebases.paths().get(name.lower())) is None:
        advice = f"{suggest(name, rulebases.paths())} To look further: fuzzykb rulebases --search WORDS"
        if not nearest(name, rulebases.paths()) and (found := rulebases.search(name)):
            advice = f"These mention it: {listed([entry.name for entry in found])}."
        raise OptionError(f'no ready rule file is called "{name}". {advice}')
    elif form == "json":
        emit_json({"name": path.stem, "text": Source.from_file(path).text}, output)
    else:
        emit(Source.from_file(path).text, output)


def _list(entries: list[rulebases.Entry], search: str | None, form: str, output: str | None) -> None:
    if form == "json":
        emit_json([entry._asdict() for entry in entries], output)
        return
    if not entries:
        say([f'No ready rule file mentions "{search}".'])
        raise SystemExit(1)
    rows = iter(aligned([(f"  {entry.name}", entry.title) for entry in entries]))
    groups = groupby(entries, lambda entry: entry.speciality)
    blocks = ["\n".join([speciality, *(next(rows) for _ in own)]) for speciality, own in groups]
    emit("\n\n".join(blocks) + "\n", output)
    say(["These are examples, not medical devices. To copy one: fuzzykb rulebases NAME -o my.rules"])
