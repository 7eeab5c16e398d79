"""What is stated about a table's columns, by the user or by the file. It travels in the table's `attrs`."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from fuzzykb.errors import OptionError, UnitError
from fuzzykb.model import RuleBase
from fuzzykb.model.cells import plain
from fuzzykb.model.names import Label, name_key, show, suggest, tidy
from fuzzykb.tables.columns import position_of, require_position
from fuzzykb.tables.units import agreed_unit
from fuzzykb.units.conversions import header_unit

# Keys of `attrs`. Each holds plain data, since pandas saves `attrs` as JSON.
UNITS, CODES = "units", "value_codes"
_COLUMNS, _MISSING, _USED = "input_columns", "missing_codes", "used_columns"


class ColumnOptions(TypedDict, total=False):
    """`columns` maps an input to its column, or to None where the table has none.

    `units` maps a column to the unit of its numbers, and `missing` to its codes for a missing value.
    """

    columns: Mapping[str, Hashable | None] | None
    units: Mapping[Any, str] | None
    missing: Mapping[Any, Any] | None


class HistoryOptions(ColumnOptions, total=False):
    """The columns that make a table's rows into histories. `test` and `value` are those of a long form."""

    patient: Hashable | None
    time: Hashable | None
    test: Hashable | None
    value: Hashable | None


class Statements(NamedTuple):
    """By the key of a column's name; `columns` by an input's. `codes` has the code behind each value label."""

    units: Mapping[str, str]
    codes: Mapping[str, Mapping[str, Label]]
    columns: Mapping[str, Sequence[Any]]
    missing: Mapping[str, Sequence[Label]]
    used: Sequence[str]

    @classmethod
    def of(cls, attrs: Mapping[Any, Any]) -> "Statements":
        if not attrs:
            return _NOTHING
        units, *others = (attrs.get(key) for key in (UNITS, CODES, _COLUMNS, _MISSING))
        codes, columns, missing = (other or {} for other in others)
        by_key = {name_key(n): u for n, u in units.items() if u} if isinstance(units, Mapping) else {}
        return cls(by_key, codes, columns, missing, attrs.get(_USED, ()))


_NOTHING = Statements({}, {}, {}, {}, ())


def stated_attrs(
    names: Sequence[Hashable],
    attrs: Mapping[Any, Any],
    models: Sequence[RuleBase],
    used: Iterable[Hashable | None] = (),
    *,
    columns: Mapping[str, Hashable | None] | None = None,
    units: Mapping[Any, str] | None = None,
    missing: Mapping[Any, Any] | None = None,
) -> dict[Any, Any]:
    """A table's `attrs` with the options added. `used` names columns that serve otherwise than as inputs."""
    for option, value, example in (
        ("columns", columns, '{"glucose": "FPG"}'),
        ("units", units, '{"FPG": "mmol/L"}'),
        ("missing", missing, '{"FPG": [999]}'),
    ):
        if value is not None and not isinstance(value, Mapping):
            raise OptionError(f"{option} is a mapping, as in {example}.")
    known = Statements.of(attrs)
    mapped = {**known.columns, **_mapped(names, models, columns or {})}
    stated, codes = dict(known.units), {key: list(own) for key, own in known.missing.items()}
    for name, unit in (units or {}).items():
        column = _column(names, mapped, name)
        if not isinstance(unit, str) or not unit.strip():
            raise OptionError(f'the unit of "{show(name)}" must be text, such as "mg/dL".')
        _require_unit_in_rules(column, mapped, models)
        places = {
            "--unit": tidy(unit),
            "its name": header_unit(column),
            "the table": stated.get(name_key(column)),
        }
        stated[name_key(column)] = agreed_unit(column, places) or unit
    for name, given in (missing or {}).items():
        codes.setdefault(name_key(_column(names, mapped, name)), []).extend(codes_in(given))
    outputs = [
        name
        for model in models
        for o in model.outputs
        for name in (o.name, o.name.removeprefix("predicted_"))
    ]
    others = [variable.name for model in models for variable in model.inputs]
    serving = [*known.used, *(name_key(name) for name in (*outputs, *others, *used) if name is not None)]
    return {**attrs, UNITS: stated, _COLUMNS: mapped, _MISSING: codes, _USED: list(dict.fromkeys(serving))}


def take_column_options(options: dict[str, Any]) -> ColumnOptions:
    """Take them out of a command's or a call's other options."""
    columns, units, missing = (options.pop(name, None) for name in ("columns", "units", "missing"))
    return {"columns": columns, "units": units, "missing": missing}


def without_options(attrs: Mapping[Any, Any]) -> dict[Any, Any]:
    """For a table that has had them applied."""
    return {key: value for key, value in attrs.items() if key not in (UNITS, _COLUMNS, _MISSING)}


def codes_in(given: Any) -> list[Label]:
    """One code needs no list. `none` says only that learning should guess no code."""
    codes = map(plain, given if isinstance(given, list | tuple | set | frozenset) else [given])
    return [code for code in codes if code is not None and name_key(code) != "none"]


def _mapped(
    names: Sequence[Hashable], models: Sequence[RuleBase], columns: Mapping[str, Hashable | None]
) -> dict[str, Sequence[Any]]:
    """Each input's name as it was given, and its column's."""
    inputs = [variable.name for model in models for variable in model.inputs]
    mapped: dict[str, Sequence[Any]] = {}
    for name, column in columns.items():
        if models and name_key(name) not in map(name_key, inputs):
            hint = suggest(name, inputs, "The inputs are")
            raise OptionError(f'--column is INPUT=COL, and "{show(name)}" is not an input. {hint}')
        if name_key(name) in mapped:
            raise OptionError(f'--column gives "{show(name)}" twice.')
        is_absent = column is None or column == ""
        mapped[name_key(name)] = [name, None if is_absent else show(names[require_position(names, column)])]
    return mapped


def _column(names: Sequence[Hashable], mapped: Mapping[str, Sequence[Any]], name: Hashable) -> str:
    """A column by its own name, or by that of the input that it is mapped to."""
    column = mapped.get(name_key(name), (name, None))[1]
    if column is not None and position_of(names, name) is None:
        return str(column)
    return show(names[require_position(names, name)])


def _require_unit_in_rules(
    column: str, mapped: Mapping[str, Sequence[Any]], models: Sequence[RuleBase]
) -> None:
    for variable in (variable for model in models for variable in model.inputs):
        source = mapped.get(name_key(variable.name), (None, variable.name))[1]
        if name_key(source) == name_key(column) and not (variable.unit or header_unit(variable.name)):
            raise UnitError(
                f"the rules give no unit for {variable.name}, so there is none to convert to. "
                'Add one to its input, as in unit "mg/dL", or leave out its --unit.'
            )
