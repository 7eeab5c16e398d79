"""Telling a row of patients from a row of units, by the keys of its cells."""

import re

from fuzzykb.model.cells import MARKERS, number_with_mark, split_censored
from fuzzykb.model.names import name_key
from fuzzykb.tables.units import stated_unit, unit_within
from fuzzykb.units.headers import is_unmistakable
from fuzzykb.units.parsing import is_known

_LONGEST_UNIT = 80
# The start of a result, which 10^9/L is not.
FIGURE = re.compile(r"[<>≤≥=+ -]*\d(?!0 ?[\^*e]\d)")
# What a row of units may hold besides the known units.
_UNIT_LIKE = re.compile(
    r"[(\[].*[)\]]|\S*[^\d\s]\S* ?/ ?[^\d\s]\S*|/\S+|ratio|index|text|n|#|(count|point|score)s?"
)


def has_numbers(keys: list[str]) -> bool:
    """Apart from 1, which is the unit of a ratio."""
    return any(key != "1" and is_number(key) for key in keys)


def is_simple(key: str) -> bool:
    return key.isascii() and key.replace(".", "", 1).isdigit()


def is_number(key: str) -> bool:
    if key[:1].isalpha():
        return False
    if is_simple(key):
        return True
    rest = split_censored(key)[1]
    return any(map(str.isdigit, rest)) and any(number_with_mark(rest, mark) is not None for mark in ".,")


def is_units_row(fields: list[str], numeric: set[int]) -> bool:
    """Whether a row has units in the columns at `numeric`, and no numbers."""
    keys = list(map(name_key, fields))
    if has_numbers(keys):
        return False
    own = [key for at, key in enumerate(keys) if at in numeric and key not in MARKERS]
    if any(map(is_unmistakable, own)) or any(
        _described_unit(fields[at]) for at in numeric if at < len(fields)
    ):
        return True
    if "1" in keys:
        return False
    if not own:  # dashes, for columns that have no unit
        return "-" in keys and all(key in ("", "-") or is_unit(key) for key in keys)
    units = list(filter(is_unit, own))
    # A lone H, L or N is a laboratory's flag.
    return 2 * len(units) >= len(own) and not set(units) <= set("hlnya")


def units_in(fields: list[str]) -> list[str | None]:
    """Each column's unit, from a row of units or a row of descriptions such as `Plasma glucose (mmol/L)`."""
    described = list(map(_described_unit, fields))
    if not any(described):
        return list(map(stated_unit, fields))
    return [
        unit or (stated_unit(text) if is_known(text) else None)
        for text, unit in zip(fields, described, strict=True)
    ]


def _described_unit(text: str) -> str | None:
    return (
        None
        if is_known(text) or FIGURE.match(text) or not re.search(r"[(\[]| in ", text)
        else unit_within(text)
    )


def is_unit(key: str) -> bool:
    return is_known(key) or bool(
        len(key) <= _LONGEST_UNIT and _UNIT_LIKE.fullmatch(key) and not FIGURE.match(key)
    )
