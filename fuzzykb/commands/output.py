"""Where commands write: results to standard output or a file, everything else to standard error."""

import json
import os
import re
import shutil
import stat
import sys
import tempfile
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import click

from fuzzykb.api.saving import require_replaceable, save_text, saving
from fuzzykb.errors import FileError
from fuzzykb.model.names import listed, printable

_BOLD = re.compile(r"(\x1b\[[01]m)")
_MOST_HELD_BYTES = 32_000_000
_SOURCES = "fuzzykb.sources"

scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Do the work on this Dask cluster.")
files_option = click.option(
    "--files", metavar="FOLDER", help="Also write each table as CSV, and each figure as SVG."
)
output_option = click.option(
    "-o", "--output", metavar="FILE", help="Write the result here, not to standard output."
)


def formats(*names: str, default: str | None, help: str = "The result's form.") -> Callable[[Any], Any]:
    choice = click.Choice(names, case_sensitive=False)
    return click.option("--format", "form", type=choice, default=default, help=help)


format_option = formats("text", "json", default="text")


def check_destination(output: str | None, *sources: str | None, is_copy: bool = False) -> None:
    """Refuse, before any work is done, a place that can't be written or that holds an input or an edit.

    The result will be as private as the `sources`. One that `is_copy` may turn out to be there already.
    """
    _sources().extend(source for source in sources if source and source not in ("-", *_sources()))
    if "-" in sources and _file_behind("-", sys.stdin):
        _sources().append("/dev/stdin")
    written = _file_behind(output or "-", sys.stdout)
    for source in filter(None, sources):
        if written and (read := _file_behind(source, sys.stdin)) and os.path.samestat(read, written):
            name = source if output in (None, "-") else output
            raise FileError(f"{name} is an input of this command. Write the result to another file.")
    if output is None or output == "-":
        return
    if os.path.isdir(output) or not os.path.isdir(os.path.dirname(output) or "."):
        raise FileError(f"cannot write {output}: name a file in a folder that exists.")
    if output.lower().endswith((".xlsx", ".xls", ".ods", ".tsv", ".gz")):
        raise FileError(
            f"cannot write {output}: results are not workbooks, TSV or gzip. A table is a .csv file."
        )
    if not is_copy:
        require_replaceable(output)


def _sources() -> list[str]:
    """The files that the running command reads."""
    sources: list[str] = click.get_current_context().meta.setdefault(_SOURCES, [])
    return sources


def _file_behind(path: str, standard: IO[str]) -> os.stat_result | None:
    """The ordinary file at a path, or for `-` the one that a standard stream is redirected to."""
    try:
        found = os.stat(standard.fileno() if path == "-" else path)
    except (OSError, ValueError):
        return None
    return found if stat.S_ISREG(found.st_mode) else None


def emit(text: str, output: str | None = None) -> None:
    if output is not None and output != "-":
        _mention(save_text(output, click.unstyle(text), _sources()))
        return
    with _to_standard_output():
        # A comment in a rule file may hold anything, and only our own bold type may reach a terminal.
        parts = _BOLD.split(text)
        click.echo("".join(part if at % 2 else printable(part) for at, part in enumerate(parts)), nl=False)


@contextmanager
def emitting(output: str | None) -> Iterator[IO[bytes]]:
    """For a result that comes in pieces. None of it appears until all of it is there."""
    if output is not None and output != "-":
        with saving(output, _sources()) as (stream, copy):
            yield stream
        _mention(copy)
        return
    with _to_standard_output(), tempfile.SpooledTemporaryFile(_MOST_HELD_BYTES) as held:
        yield held
        held.seek(0)
        shutil.copyfileobj(held, sys.stdout.buffer)
        sys.stdout.flush()


def _mention(copy: Path | None) -> None:
    if copy:
        say([f"The earlier file may hold somebody's edits, so it is kept as {copy}."])


@contextmanager
def _to_standard_output() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly, as `| head` expects
    except OSError as error:
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115 - or Python tries the write again on exit
        raise FileError(f"cannot write the result: {error.strerror}") from None


def emit_files(texts: Mapping[str, str], folder: str) -> None:
    """Into a folder, which is made if need be. None is written unless all may be."""
    try:
        Path(folder).mkdir(exist_ok=True)
    except OSError as error:
        raise FileError(f"cannot write to the folder {folder}: {error.strerror}") from None
    for name in texts:
        check_destination(os.path.join(folder, name), *list(_sources()))
    for name, text in texts.items():
        emit(text, os.path.join(folder, name))
    say([f"Wrote {listed(list(texts))} to {folder}."])


def emit_json(data: object, output: str | None = None) -> None:
    emit(json.dumps(data, indent=2, allow_nan=False) + "\n", output)


def say(messages: Iterable[str]) -> None:
    for message in messages:
        wrapper = textwrap.TextWrapper(
            100, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
        )
        # Only a terminal needs the lines broken, and an option to paste is safer on one.
        click.echo(wrapper.fill(printable(message)) if sys.stderr.isatty() else printable(message), err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Takes the share of the work done. It draws only on a terminal."""
    with click.progressbar(length=100, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:

        def advance(share: float) -> None:
            bar.update(max(0, round(100 * share) - bar.pos))

        yield advance
        advance(1.0)
