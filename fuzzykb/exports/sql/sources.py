"""Which column each input is read from, and what is stated of it."""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple, TypedDict

from fuzzykb.errors import ColumnError, OptionError, UnitError
from fuzzykb.model import Input, RuleBase
from fuzzykb.model.cells import CellReader, identity
from fuzzykb.model.names import name_key, show
from fuzzykb.tables.matching.pairs import side_of, split_half_name
from fuzzykb.tables.matching.sources import match_columns
from fuzzykb.tables.statements import Statements, stated_attrs
from fuzzykb.tables.views import PatientView
from fuzzykb.units import conversion
from fuzzykb.units.conversions import header_unit


class SqlOptions(TypedDict, total=False):
    """`columns`, `units`, `missing`, `patient` and `time` are as for `predict`.

    `prefix` goes before the name of each added column. With `cases`, the query gives the file's failing cases.
    """

    dialect: str | None
    table: str | None
    columns: Mapping[str, str | None] | None
    units: Mapping[str, str] | None
    missing: Mapping[str, Any] | None
    patient: str | None
    time: str | None
    prefix: str | None
    cases: bool


class Source(NamedTuple):
    """`column` is None where the table has none. `stated_codes` mean missing even where they name a category.

    `side` is the number to take from a cell such as `120/80`. Where it `has_only_pairs`, a lone number is invalid.
    """

    variable: Input
    column: str | None
    reader: CellReader
    stated_codes: frozenset[str | float] = frozenset()
    side: int | None = None
    has_only_pairs: bool = False


class Timeline(NamedTuple):
    """The columns of a history. `milliseconds` is what one stands for, where times are numbers."""

    patient: str
    time: str
    milliseconds: float | None


def sources_of(model: RuleBase, options: SqlOptions) -> tuple[list[Source], Timeline | None]:
    """Checked as `predict` checks them, on a table that has just the columns which they name."""
    patient, time = options.get("patient"), options.get("time")
    if (patient is None) != (time is None):
        raise OptionError("A history needs both --patient COL and --time COL.")
    if patient is not None and patient == time:
        raise OptionError("--patient and --time must be different columns.")
    columns = dict(options.get("columns") or {})
    mapped = set(map(name_key, columns))
    # With a history, a derived input is read from a column only where one is named for it.
    columns |= {v.name: None for v in model.inputs if time and v.window and name_key(v.name) not in mapped}
    names = [v.name for v in model.inputs if name_key(v.name) not in set(map(name_key, columns))]
    table = PatientView(dict.fromkeys([*names, *filter(None, [*columns.values(), patient, time])]))
    known = set(map(name_key, [*table.names, *(variable.name for variable in model.inputs)]))
    for name in (*(options.get("units") or ()), *(options.get("missing") or ())):
        if name_key(name) not in known:
            option = shlex.quote(f"INPUT={name}")
            raise ColumnError(f'"{name}" is not an input. Say which one it holds with --column {option}.')
    table.attrs = stated_attrs(
        table.names, {}, [model], columns=columns, units=options.get("units"), missing=options.get("missing")
    )
    stated, sources = Statements.of(table.attrs), []
    for variable, match in zip(model.inputs, match_columns(table, model.inputs, stated).matches, strict=True):
        column = show(table.names[match.at]) if match else None
        missing = stated.missing.get(name_key(column), ()) if column else ()
        reader = CellReader(variable, match.unit if match else None, missing)
        sources.append(Source(variable, column, reader, frozenset(map(identity, missing))))
    sources = [_with_side(source, sources) for source in sources]
    if patient is None or time is None:
        return sources, None
    unit = stated.units.get(name_key(time)) or header_unit(time)
    way = conversion(unit, "ms") if unit else None
    if unit and way is None:
        raise UnitError(f"{unit} is not a unit of time.")
    return sources, Timeline(patient, time, way.scale if way else None)


def _with_side(source: Source, sources: list[Source]) -> Source:
    """`predict` looks at a column to tell whether it holds pairs. Here only the names can tell."""
    variable, column = source.variable, source.column
    side = None if variable.categories or variable.is_date else side_of(variable)
    if side is None or column is None or name_key(column) == name_key(variable.name):
        return source
    is_shared = any(own.column == column and side_of(own.variable) == 1 - side for own in sources)
    is_named = split_half_name(variable.name) == (name_key(column), side)
    return source._replace(side=side, has_only_pairs=is_shared or is_named)
