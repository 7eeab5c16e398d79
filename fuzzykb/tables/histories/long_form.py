"""A laboratory's long form, with a row for each result: which columns hold the test, its value and its unit."""

import re
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from fuzzykb.errors import ColumnError, UnitError
from fuzzykb.model import Input, RuleBase
from fuzzykb.model.names import listed, name_key, show
from fuzzykb.tables.columns import name_words, position_of, require_position
from fuzzykb.tables.histories.long_view import LongView
from fuzzykb.tables.histories.qualifiers import qualified
from fuzzykb.tables.matching.sources import match_columns
from fuzzykb.tables.matching.unit_columns import UNIT_WORD, holds_numbers, unit_columns
from fuzzykb.tables.statements import ColumnOptions, Statements, stated_attrs
from fuzzykb.tables.units import agreed_unit
from fuzzykb.tables.views import TableView
from fuzzykb.units import find_substance, substance_of
from fuzzykb.units.catalogue import letters_of
from fuzzykb.units.conversions import header_unit, without_unit
from fuzzykb.units.headers import split_header

# No laboratory has more kinds of test, so a column with more holds something else.
_MOST_TESTS = 20_000
# "Creatinine, serum" and "Creatinine (POC)" are both the catalogue's creatinine.
_OF_BLOOD = re.compile(r"\b(serum|plasma|(whole )?blood|level|poct?|point of care)\b|^[spb]-", re.IGNORECASE)


class InputNames:
    """Which input a test is: by `--column`, its name or label, a LOINC code, or another name in the catalogue."""

    def __init__(self, inputs: Sequence[Input], mapped: Mapping[str, Hashable | None]) -> None:
        self._mapped = {name_key(test): show(test) for test in mapped.values() if test is not None}
        stated = set(map(name_key, mapped))
        free = [variable for variable in inputs if name_key(variable.name) not in stated]
        owners: dict[str, set[str]] = {}
        for variable in (variable for variable in free if not variable.window):
            substance = substance_of(variable)
            codes = [code for system, code in variable.codes if system == "loinc"]
            names = [
                variable.display,
                substance.name if substance else None,
                *(codes or (substance.loinc if substance else ())),
            ]
            for name in filter(None, names):
                owners.setdefault(letters_of(name), set()).add(variable.name)
        self._names = {key: min(own) for key, own in owners.items() if len(own) == 1}
        self._names |= {letters_of(variable.name): variable.name for variable in free}

    def find(self, test: str) -> tuple[str, str | None] | None:
        """The name of the test's column, and any unit in the test's own name."""
        if mapped := self._mapped.get(name_key(test)):
            return mapped, None
        readings = [(test, None), *((own.name, own.unit) for own in split_header(test) if own.is_plain)]
        for name, unit in (*readings, *((_OF_BLOOD.sub("", name), unit) for name, unit in readings)):
            substance = find_substance(name)
            if found := self._names.get(letters_of(name)) or (
                substance and self._names.get(letters_of(substance.name))
            ):
                return found, unit
        return None


def with_tests_as_columns(
    table: TableView,
    model: RuleBase,
    places: Sequence[int],
    named: Sequence[Hashable | None],
    options: ColumnOptions,
    notes: list[str],
) -> tuple[TableView, ColumnOptions]:
    """The table itself unless it is in long form, with the options that are left to apply.

    `places` are the columns of patients and times, and `named` is any --test and --value.
    """
    mapped = options.get("columns") or {}
    real = {name: own for name, own in mapped.items() if not own or position_of(table.names, own) is not None}
    stated = Statements.of(stated_attrs(table.names, table.attrs, [model], columns=real))
    matches, absent, _ = match_columns(table, model.inputs, stated._replace(units={}))
    kept = sorted({*places, *(match.at for match in matches if match)})
    spare = [at for at in range(len(table.names)) if at not in kept]
    test, value = (None if name is None else require_position(table.names, name) for name in named)
    if test is None and any(not variable.window for variable in absent):
        test = _find_test_column(table, spare, InputNames(absent, mapped))
    if test is None and any(not (variable.window or variable.optional) for variable in absent):
        # No test is known, so the error that follows should list the tests as what there is to choose from.
        words = {name_words(show(table.names[at])): at for at in spare}
        test = words.get("test") if words.keys() & {"value", "result"} else None
    if test is None:
        if value is not None:
            raise ColumnError("no column names the tests whose results --value holds. Give --test COL.")
        return table, options
    value = _find_value_column(table, [at for at in spare if at != test]) if value is None else value
    unit = _find_unit_column(table, [at for at in spare if at not in (test, value)])
    names = [f'"{show(table.names[at])}"' for at in (test, value, unit) if at is not None]
    notes.append(
        f"Each row is one result, with its {listed(['test', 'value', 'unit'][: len(names)])} in {listed(names)}."
    )
    # What is stated of the column of values holds for every test.
    column = show(table.names[value])
    units, missing = dict(options.get("units") or {}), dict(options.get("missing") or {})
    given, codes = (
        own.pop(next((k for k in own if name_key(k) == name_key(column)), None), None)
        for own in (units, missing)
    )
    usual = agreed_unit(
        column,
        {"--unit": given, "its name": header_unit(column), "the table": stated.units.get(name_key(column))},
    )
    results = qualified(table, [at for at in spare if at not in (test, value, unit)], test, value, notes)
    view = LongView(table, kept, *results, unit, InputNames(model.inputs, mapped).find, usual)
    if codes is not None:
        missing = {name: codes for at, name in enumerate(view.names) if view.is_test(at)} | missing
    return view, {**options, "units": units, "missing": missing}


def _find_test_column(table: TableView, spare: Sequence[int], names: InputNames) -> int | None:
    """The one whose cells name inputs on the most rows."""
    counts = {}
    for at in table.text_columns(spare):
        codes, cells = table.coded(at)
        if len(cells) <= _MOST_TESTS:
            is_test = np.array([isinstance(cell, str) and names.find(cell) is not None for cell in cells])
            counts[at] = int(is_test[codes].sum())
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def _find_value_column(table: TableView, spare: Sequence[int]) -> int:
    named = [
        at
        for at in spare
        if name_words(without_unit(show(table.names[at]))) in ("value", "result", "result value")
    ]
    numeric = named or [at for at in spare if holds_numbers(table, at)]
    if len(numeric) != 1:
        options = listed([f'"{show(table.names[at])}"' for at in numeric or spare], "or") or "none"
        raise ColumnError(
            f"the table has a row for each test, and its results could be in {options}. Give --value COL."
        )
    return numeric[0]


def _find_unit_column(table: TableView, spare: Sequence[int]) -> int | None:
    worded = [at for at in spare if UNIT_WORD.search(letters_of(show(table.names[at])))]
    holding = [column.at for column in unit_columns(table, spare) if column.units]
    found = [at for at in holding if at in worded] or holding or worded
    if found[1:]:
        options = listed([f'"{show(table.names[at])}"' for at in found], "or")
        raise UnitError(f"the results' units could be in {options}. Remove or rename all but one.")
    return found[0] if found else None
