"""The options that make a table's rows into patients' histories."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import click

from fuzzykb.commands.reading import (
    column_options_in,
    read_data,
    read_optional_data,
    read_whole_table,
    with_options,
)

if TYPE_CHECKING:
    import pandas as pd

    from fuzzykb.model import RuleBase
    from fuzzykb.tables.histories.table import HistoryTable
    from fuzzykb.tables.statements import HistoryOptions
    from fuzzykb.tables.views import TableView

_NAMES = ("patient", "time", "test", "value")

history_options = with_options(
    click.option(
        "--patient",
        "patient_column",
        metavar="COL",
        help="With --time: answer each row from that patient's rows up to then.",
    ),
    click.option("--time", "time_column", metavar="COL", help="When each row was measured."),
    click.option(
        "--test", "test_column", metavar="COL", help="With a row for each result: the test, if unclear."
    ),
    click.option(
        "--value", "value_column", metavar="COL", help="With a row for each result: its value, if unclear."
    ),
)


def wants_history(options: dict[str, Any]) -> bool:
    return any(options.get(f"{name}_column") is not None for name in _NAMES)


def _stated(options: dict[str, Any]) -> HistoryOptions:
    return cast(
        "HistoryOptions", {**column_options_in(options), **{n: options[f"{n}_column"] for n in _NAMES}}
    )


def _expected(stated: HistoryOptions, model: RuleBase) -> list[str]:
    return [*(str(stated.get(name)) for name in _NAMES if stated.get(name)), *(v.name for v in model.inputs)]


def read_histories(path: str, options: dict[str, Any], model: RuleBase) -> tuple[TableView, HistoryTable]:
    """A patient's rows may be anywhere in the file, so it is read whole."""
    from fuzzykb.tables.histories.table import HistoryColumns, HistoryTable, without_history

    stated = _stated(options)
    columns = HistoryColumns.of(stated)
    assert columns, "one of the options was given"
    table = read_whole_table(path, options, _expected(stated, model))
    return table, HistoryTable(table, model, columns, without_history(stated))


def read_data_or_histories(options: dict[str, Any], *models: RuleBase) -> pd.DataFrame | None:
    """The table that `data_options` name, if any, which carries the `history_options` too."""
    if options["data"] is None or not wants_history(options):
        return read_optional_data(options, *models)
    from fuzzykb.api.patient_tables import patient_table

    frame, stated = read_data_and_options(options, models[-1])
    return patient_table(frame, list(models), options["target"], stated)


def read_data_and_options(options: dict[str, Any], model: RuleBase) -> tuple[pd.DataFrame, HistoryOptions]:
    """The same table as it is in the file, and the options that are yet to be applied."""
    stated = _stated(options)
    return read_data(options["data"], options, _expected(stated, model)), stated
