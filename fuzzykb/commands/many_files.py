"""Running a command on several rule files, as a pre-commit hook does."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import click

from fuzzykb.commands.output import emit, emit_json
from fuzzykb.errors import FuzzyKBError
from fuzzykb.model.names import counted, listed, printable

files_argument = click.argument("files", metavar="RULES...", nargs=-1, required=True)


class FileResult(NamedTuple):
    """`code` is the exit code that this file alone would give."""

    text: str
    data: dict[str, Any]
    code: int


def run_on_files(
    files: Sequence[str], run: Callable[[str], FileResult], form: str, output: str | None
) -> None:
    """A file that can't be read doesn't stop the others. The exit code is the worst of them."""
    results = [run(files[0])] if len(files) == 1 else [_guarded(run, path) for path in files]
    named = list(zip(files, results, strict=True))
    if form == "json":
        emit_json(
            [{"file": path, **result.data} for path, result in named] if files[1:] else results[0].data,
            output,
        )
    elif files[1:]:
        failed = [path for path, result in named if result.code]
        summary = f"{counted(len(files) - len(failed), 'file')} passed, {len(failed)} failed"
        summary += f": {listed(failed)}." if failed else "."
        blocks = [r.text if r.text.startswith(path) else f"{path}\n{r.text}" for path, r in named]
        emit(printable("\n\n".join([*blocks, summary])) + "\n", output)
    else:
        emit(printable(results[0].text) + "\n", output)
    if code := max(result.code for result in results):
        raise SystemExit(code)


def _guarded(run: Callable[[str], FileResult], path: str) -> FileResult:
    try:
        return run(path)
    except FuzzyKBError as error:
        return FileResult(str(error), {"error": str(error)}, 2)
