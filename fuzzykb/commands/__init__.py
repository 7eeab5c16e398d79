"""The `fuzzykb` command. Each subcommand is a module, imported only when it runs."""

import gc
import io
import signal
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from fuzzykb.errors import FuzzyKBError

_COMMANDS = (
    "demo",
    "learn",
    "predict",
    "explain",
    "evaluate",
    "card",
    "associations",
    "features",
    "test",
    "check",
    "diff",
    "fmt",
    "graph",
    "report",
    "edit",
    "serve",
    "import",
    "export",
    "rulebases",
)


class BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = cmd_name + "_" * iskeyword(cmd_name)
        return import_module(f"{__name__}.{module}").command if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Wrap a long summary, which click would cut short."""
        commands = {name: self.get_command(ctx, name) for name in _COMMANDS}
        with formatter.section("Commands"):
            formatter.write_dl([(name, own.get_short_help_str(200)) for name, own in commands.items() if own])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(click.Context(command, ctx, name, resilient_parsing=True), rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(100_000)  # imports and parsing make many objects and almost no garbage
        try:
            with _ending_tidily():
                return super().invoke(ctx)
        except FuzzyKBError as error:
            from fuzzykb.model.names import printable

            raise BadInput(printable(str(error))) from None
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            raise SystemExit(130) from None
        except MemoryError:
            raise BadInput("there is not enough memory for this job.") from None


def _refuse_repeats(ctx: click.Context, arguments: list[str]) -> None:
    """Of an option that takes one value, click would keep the last and drop the others without a word."""
    given = Counter(ctx.command.make_parser(ctx).parse_args(list(arguments))[2])
    for option, times in given.items():
        if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            raise click.UsageError(f"{option.opts[-1]} is given {times} times, and takes one value.", ctx)


@contextmanager
def _ending_tidily() -> Iterator[None]:
    """Turn a request to end into an exception, so that no draft of patients' results is left behind."""

    def end(number: int, frame: object) -> None:
        raise SystemExit(128 + number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Under `nohup` a signal is ignored, and stays so. Only the main thread may handle any.
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in numbers if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, end)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="fuzzykb")
def main() -> None:
    """Learn readable fuzzy rules from a table, edit them, and see why each patient got their answer.

    Research and decision-support software, not a certified medical device.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a rule file is the same bytes in every locale
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
