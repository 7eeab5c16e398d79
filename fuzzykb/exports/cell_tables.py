"""All that `runtime/cells.js` and `runtime/dates.js` need to read a cell as `model/cells.py` does."""

import re
from typing import Any

from fuzzykb.backends.javascript import Code, literal
from fuzzykb.exports.spellings import category_keys, category_spellings, unit_spellings
from fuzzykb.model import Input, cells, dates, quantities
from fuzzykb.model.cells import MARKERS, CellReader, State
from fuzzykb.model.names import name_key
from fuzzykb.tables.matching import pairs
from fuzzykb.units import unit_of


def input_table(variable: Input) -> dict[str, Any]:
    reader = CellReader(variable)
    half = pairs.split_half_name(variable.name)
    return {
        "name": variable.name,
        "key": name_key(variable.name),
        "side": None if variable.categories else pairs.side_of(variable),
        "pairKey": half and half[0],
        "low": variable.bounds[0],
        "high": variable.bounds[1],
        "empty": int(reader.empty),
        "isDate": variable.is_date,
        "unit": unit_of(variable),
        "missing": sorted(reader.missing_codes, key=str),
        "categories": _map(category_spellings(variable) | category_keys(variable))
        if variable.categories
        else None,
        "units": _map(unit_spellings(variable)),
    }


def cell_syntax() -> dict[str, Any]:
    return {
        "states": {state.name: int(state) for state in State},
        "markers": sorted(MARKERS),
        "largest": cells._LARGEST,
        "plain": _pattern(cells._PLAIN),
        "groupedByCommas": _pattern(cells._GROUPED["."]),
        "groupedByPoints": _pattern(cells._GROUPED[","]),
        "longest": quantities._LONGEST,
        "quantity": _pattern(quantities._QUANTITY),
        "pair": _pattern(pairs._PAIR),
        "flagged": _pattern(quantities._FLAGGED),
        "largestLikelyScale": quantities._LARGEST_LIKELY_SCALE,
    }


def date_syntax() -> dict[str, Any]:
    return {
        "longest": dates._LONGEST,
        "months": _map(dates._MONTHS),
        "weekday": _pattern(dates._WEEKDAY, whole=False),
        "clock": _pattern(dates._CLOCK, whole=False),
        "compact": _pattern(dates._COMPACT),
        "fields": _pattern(dates._FIELDS),
    }


def _map(entries: dict[Any, Any]) -> Code:
    return Code(f"new Map({literal(list(entries.items()))})")


def _pattern(pattern: re.Pattern[str], whole: bool = True) -> Code:
    source = pattern.pattern.replace(r"\A", "^").replace(r"\Z", "$").replace("(?P<", "(?<")
    flags = "i" if pattern.flags & re.IGNORECASE else ""
    return Code(f"new RegExp({literal(f'^(?:{source})$' if whole else source)}, {literal(flags)})")
