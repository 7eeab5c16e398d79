"""The options of every command that learns."""

from typing import Any

import click

from fuzzykb.commands.reading import column_option, missing_option, unit_option, with_options
from fuzzykb.learners import METHODS, SELECTORS, find_method, find_selector
from fuzzykb.learners.common.options import Spec, specs_of
from fuzzykb.model.names import show

_FLAG_KINDS: dict[type, dict[str, Any]] = {
    bool: {"is_flag": True},
    tuple: {"multiple": True, "metavar": "COL", "callback": lambda context, parameter, names: names or None},
}


def _words(
    context: click.Context, parameter: click.Parameter, entries: tuple[str, ...]
) -> dict[str, dict[str, str]]:
    words: dict[str, dict[str, str]] = {}
    for entry in entries:
        column, colon, _ = entry.partition("=")[0].rpartition(":")
        pairs = [pair.partition("=") for pair in entry[len(column) + 1 :].split(",")]
        if not colon or not all(code.strip() and word.strip() for code, _, word in pairs):
            raise click.BadParameter(f'write it as in "Outcome:0=healthy,1=diabetic", not "{entry}".')
        for code, _, word in pairs:
            if words.setdefault(column, {}).setdefault(code.strip(), word.strip()) != word.strip():
                raise click.BadParameter(f'{code.strip()} of "{column}" is given two words.')
    return words


def _columns(flag: str, text: str) -> Any:
    return click.option(flag, metavar="COL", multiple=True, help=text)


def _method_options() -> list[Any]:
    """One flag for each option of any method or selector. Left out, it is None, and the method's own default holds."""
    users: dict[str, dict[str, tuple[Spec, Any]]] = {}
    for names, find in ((METHODS, find_method), (SELECTORS, find_selector)):
        for user in names:
            for name, entry in specs_of(find(user).Options).items():
                users.setdefault(name, {})[user] = entry
    options = []
    for name, entries in users.items():
        spec = next(iter(entries.values()))[0]
        uses = [
            m if default in (None, False, ()) else f"{m} ({show(default)})"
            for m, (_, default) in entries.items()
        ]
        kind: dict[str, Any] = _FLAG_KINDS.get(spec.kind, {"type": spec.kind})
        options.append(
            click.option(
                f"--{name.replace('_', '-')}", default=None, help=f"{spec.help} [{', '.join(uses)}]", **kind
            )
        )
    return options


_kind_options = with_options(
    _columns("--ignore", "Leave a column out. Like the other column options, it may be repeated."),
    _columns("--keep", "Use a column that looks like an identifier, free text or a follow-up time."),
    click.option(
        "--words",
        metavar="COL:CODE=WORD,...",
        multiple=True,
        callback=_words,
        help='Words for a column\'s codes, as in "Outcome:0=healthy,1=diabetic".',
    ),
    _columns("--zero-missing", "In this column, 0 means not measured."),
    _columns("--zero-real", "In this column, 0 is a real value."),
    _columns("--numeric", "This column holds numbers."),
    _columns("--categorical", "This column holds categories, even if they are numbers."),
)
column_options = with_options(_kind_options, column_option, unit_option, missing_option)
# What shapes a learned file, and is not recorded in it.
relearning_options = with_options(
    _kind_options,
    click.option("--drop-repeats", is_flag=True, help="Keep only the first of identical rows."),
    click.option("--from", "start", metavar="RULES", help="Keep this file's inputs, terms and locked rules."),
    click.option("--no-new-inputs", is_flag=True, help="With --from: leave the table's other columns out."),
)
RELEARNING = (
    *("ignore", "keep", "words", "zero_missing", "zero_real", "numeric", "categorical"),
    *("drop_repeats", "start", "no_new_inputs"),
)
_refit_options = with_options(
    click.option(
        "--refit", is_flag=True, help="With --from: keep every rule, and estimate only its numbers again."
    ),
    click.option(
        "--recalibrate", is_flag=True, help="With --from: move only the baseline, to suit this table."
    ),
    click.option("--slope", is_flag=True, help="With --recalibrate: also fit what a point is worth."),
)
time_option = click.option(
    "--time", metavar="COL", multiple=True, help="The follow-up time, or its two dates: START,END."
)
event_option = click.option(
    "--event",
    metavar="COL[=CODE,...]",
    help="Whether the follow-up ended in the event, and its codes if unclear.",
)
horizon_option = click.option(
    "--horizon",
    type=float,
    metavar="N",
    multiple=True,
    help="Give the risk by this time. It may be repeated.",
)
training_options = with_options(
    click.option(
        "--target", metavar="COL", help="The column to predict: the last, unless that is implausible."
    ),
    time_option,
    event_option,
    horizon_option,
    column_option,
    unit_option,
    missing_option,
    relearning_options,
    _refit_options,
    click.option(
        "--seed", type=click.IntRange(0), default=0, show_default=True, help="Fixes every random choice."
    ),
    click.option(
        "--select", type=click.Choice(list(SELECTORS), case_sensitive=False), help="Select the inputs first."
    ),
    *_method_options(),
)
