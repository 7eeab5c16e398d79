"""The options of every command that reads a table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from fuzzykb.commands.output import progress_bar, say
from fuzzykb.model.names import listed, name_key

if TYPE_CHECKING:
    import pandas as pd

    from fuzzykb.model import RuleBase
    from fuzzykb.tables.readers.read_options import ReadOptions
    from fuzzykb.tables.statements import ColumnOptions
    from fuzzykb.tables.views import TableView

Command = TypeVar("Command", bound=Callable[..., Any])


def with_options(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _pairs(entries: tuple[str, ...], example: str, at_last: bool = False) -> list[tuple[str, str]]:
    if bad := [entry for entry in entries if "=" not in entry.lstrip("=")]:
        raise click.BadParameter(f'write it as in "{example}", not "{bad[0]}".')
    parts = (entry.rpartition("=") if at_last else entry.partition("=") for entry in entries)
    return [(name.strip(), value.strip()) for name, _, value in parts]


def _once_each(example: str, at_last: bool) -> Callable[[Any, Any, tuple[str, ...]], dict[str, str] | None]:
    def parse(context: Any, parameter: Any, entries: tuple[str, ...]) -> dict[str, str] | None:
        found: dict[str, tuple[str, str]] = {}
        for name, value in _pairs(entries, example, at_last):
            if found.setdefault(name_key(name), (name, value))[1] != value:
                raise click.BadParameter(
                    f'"{name}" is given as "{found[name_key(name)][1]}" and as "{value}".'
                )
        return dict(found.values()) or None

    return parse


def _codes(context: Any, parameter: Any, entries: tuple[str, ...]) -> dict[str, list[str]] | None:
    codes: dict[str, list[str]] = {}
    for column, given in _pairs(entries, "Glucose=999", at_last=True):
        codes.setdefault(column, []).extend(code.strip() for code in given.split(","))
    return codes or None


column_option = click.option(
    "--column",
    "columns",
    metavar="INPUT=COL",
    multiple=True,
    callback=_once_each("glucose=FPG", at_last=False),
    help="Read an input from a column of another name. INPUT= says that the table lacks it.",
)
unit_option = click.option(
    "--unit",
    "units",
    metavar="COL=UNIT",
    multiple=True,
    callback=_once_each("Glucose=mg/dL", at_last=True),
    help="The unit of a column's numbers.",
)
missing_option = click.option(
    "--missing",
    metavar="COL=CODE,...",
    multiple=True,
    callback=_codes,
    help="Codes that mean a missing value in this column.",
)
read_options = with_options(
    click.option("--sheet", metavar="NAME", help="The sheet to read from a workbook."),
    click.option(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark, where the file leaves it unclear."
    ),
    click.option(
        "--columns", "header", metavar="A,B,...", help="Names for the columns of a file without a header."
    ),
    click.option(
        "--encoding", metavar="NAME", help="The encoding of text that is not UTF-8, such as cp1251."
    ),
    click.option(
        "--features",
        type=click.Choice(["pooled", "outputs"]),
        help="For images: the network's 1,920 pooled features (the default), or its 1,000 outputs.",
    ),
)
patient_table_options = with_options(column_option, unit_option, missing_option, read_options)
data_options = with_options(
    click.option("--data", metavar="DATA", help="A table of patients to run the rules on."),
    click.option("--target", metavar="COL", help="The true classes in DATA, if not named like an output."),
    patient_table_options,
)


def refuse_without_table(options: dict[str, Any], table: str) -> None:
    for option in click.get_current_context().command.params:
        if options.get(option.name or "") is not None:
            raise click.UsageError(f"{option.opts[0]} goes with {table}.")


def column_options_in(options: dict[str, Any]) -> ColumnOptions:
    return {"columns": options["columns"], "units": options["units"], "missing": options["missing"]}


def read_optional_data(options: dict[str, Any], *models: RuleBase) -> pd.DataFrame | None:
    """The table that `data_options` name, if any."""
    if options["data"] is None:
        refuse_without_table(options, "--data")
        return None
    return read_patients(options["data"], options, *models)


def read_patients(path: str, options: dict[str, Any], *models: RuleBase) -> pd.DataFrame:
    """A table for rules to run on, which carries the `patient_table_options`."""
    from fuzzykb.tables.matching.inputs import described, view_of, with_plain_dates

    frame = read_data(path, options, [variable.name for variable in models[-1].inputs])
    known = [model for model in models if model.outputs]  # the workbench opens a file that has errors
    frame = described(frame, known, [options.get("target")], **column_options_in(options))
    _say_unchecked_units(view_of(frame), models[-1])
    return with_plain_dates(frame, models[-1].inputs)


def read_data(path: str, options: dict[str, Any], expected: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table and say what was skipped or guessed. Takes the `read_options` out of `options`."""
    from fuzzykb.images import reading  # not before it is needed: it imports pandas

    how, features = _file_options(options), options.pop("features")
    table = reading.read_data(
        path, how, _headers(expected, options), features, lambda m: say([m]), progress_bar
    )
    say(table.notes)
    return table.frame


def read_whole_table(path: str, options: dict[str, Any], expected: Sequence[str]) -> TableView:
    """What `read_data` gives for a file, without loading pandas."""
    from fuzzykb.tables.readers.reading import read_pieces

    ((table, notes),) = read_pieces(path, _file_options(options), _headers(expected, options), whole=True)
    say(notes)
    return table


def read_patient_pieces(path: str, options: dict[str, Any], model: RuleBase) -> Iterator[TableView]:
    """What `read_patients` gives, for a table that may not fit in memory."""
    from fuzzykb.images.listing import names_images
    from fuzzykb.tables.image_columns import feature_kind
    from fuzzykb.tables.matching.inputs import view_of
    from fuzzykb.tables.readers.reading import read_pieces
    from fuzzykb.tables.statements import stated_attrs

    inputs, said = [variable.name for variable in model.inputs], set[str]()
    if names_images(path) or any(map(feature_kind, inputs)):
        yield view_of(read_patients(path, options, model))
        return
    for at, (table, notes) in enumerate(read_pieces(path, _file_options(options), _headers(inputs, options))):
        say(note for note in notes if note not in said)
        said.update(notes)
        table.attrs = stated_attrs(table.names, table.attrs, [model], **column_options_in(options))
        if not at:
            _say_unchecked_units(table, model)
        yield table


def _say_unchecked_units(table: TableView, model: RuleBase) -> None:
    from fuzzykb.tables.matching.inputs import unchecked_units

    if units := [f"{name} in {unit}" for name, unit in unchecked_units(table, model.inputs).items()]:
        say(
            [
                f"The table gives {listed(units)}. The rules name no unit to convert to, so check that they mean it."
            ]
        )


def _file_options(options: dict[str, Any]) -> ReadOptions:
    from fuzzykb.tables.readers.read_options import ReadOptions

    names = options.pop("header")
    columns = [name.strip() for name in names.split(",")] if names else []
    return ReadOptions(options.pop("sheet"), options.pop("decimal"), columns, options.pop("encoding"))


def _headers(inputs: Sequence[str], options: dict[str, Any]) -> list[str]:
    """What the table calls the inputs."""
    mapped = {name_key(name): column for name, column in (options.get("columns") or {}).items()}
    return list(filter(None, (mapped.get(name_key(name), name) for name in inputs)))
