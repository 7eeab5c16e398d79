"""`fuzzykb fmt`"""

import os

import click

from fuzzykb.api.knowledge_base import load
from fuzzykb.commands.many_files import FileResult, files_argument, run_on_files
from fuzzykb.commands.output import check_destination, emit, emit_json, format_option, output_option, say
from fuzzykb.files import write_text


@click.command("fmt")
@files_argument
@click.option(
    "--check", "only_check", is_flag=True, help="Write nothing. Exit with 1 if the layout would change."
)
@format_option
@output_option
def command(files: tuple[str, ...], only_check: bool, form: str, output: str | None) -> None:
    """Rewrite each rule file in the standard layout, with every comment kept.

    The file is replaced only by a text that means the same. With -o it is left alone. A ready rule file,
    or one from standard input, is printed.
    """
    check_destination(output, *files, is_copy=True)
    if files[1:]:
        if not only_check and (output or not all(map(os.path.isfile, files))):
            raise click.UsageError(
                "Several files are rewritten in place, so each must exist, and -o can't apply."
            )
        run_on_files(files, lambda path: _formatted(path, only_check, not only_check), form, output)
        return
    in_place = not only_check and output is None and files[0] != "-" and os.path.isfile(files[0])
    result = _formatted(files[0], only_check, in_place)
    if form == "json":
        emit_json(result.data, output)
    elif only_check or in_place:
        say([result.text])
    else:
        emit(result.data["text"], output)
    if result.code:
        raise SystemExit(result.code)


def _formatted(path: str, only_check: bool, in_place: bool) -> FileResult:
    knowledge = load(path)
    text = knowledge.formatted()
    changed = text != knowledge.text
    if in_place and changed:
        write_text(path, text)
    state = "already" if not changed else "now" if in_place else "not"
    data = {"file": path, "changed": changed, "written": in_place and changed, "text": text}
    return FileResult(f"{path} is {state} in the standard layout.", data, 1 if only_check and changed else 0)
