"""Columns that give another column's unit, row by row."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from fuzzykb.errors import UnitError
from fuzzykb.model import Input
from fuzzykb.model.cells import identity
from fuzzykb.model.names import listed, show
from fuzzykb.tables.units import is_clear_unit, looks_like_unit, quantity_in
from fuzzykb.tables.views import TableView
from fuzzykb.units import conversion, implied_substance, substance_of, unit_of
from fuzzykb.units.catalogue import letters_of
from fuzzykb.units.parsing import is_known

UNIT_WORD = re.compile(r"^(units?(of)?|uom)|(units?|uom|unitofmeasure(ment)?)\d?$")


class UnitColumn(NamedTuple):
    """`owner` is the column that its name points to, and `units` are the units among its first cells."""

    at: int
    owner: int | None
    units: list[str]


def unit_columns(table: TableView, positions: Iterable[int]) -> Iterator[UnitColumn]:
    """Those that are named for another column's unit, and those that hold units."""
    positions = list(positions)
    worded = {at for at in positions if re.search("unit|uom", str(table.names[at]).lower())}
    by_letters = {letters_of(show(name)): at for at, name in enumerate(table.names)} if worded else {}
    by_letters.pop("", None)
    for at in sorted({*worded, *table.text_columns(positions)}):
        if at not in worded and not any(map(_is_unit, table.sample(at, 3))):
            continue
        letters, cells = letters_of(show(table.names[at])), table.sample(at)
        if 2 * sum(isinstance(identity(cell), float) for cell in cells) > len(cells):
            continue  # numbers, such as units of blood
        rest = UNIT_WORD.sub("", letters)
        owner = by_letters.get(rest) if rest != letters else None
        is_worded = rest != letters
        units = [show(cell) for cell in cells if _is_unit(cell)]
        holds_units = any(map(looks_like_unit, units)) and (is_worded or 2 * len(units) >= len(cells))
        holds_units |= is_worded and any(len(unit) > 4 for unit in units)  # too long for a ward's initials
        holds_units |= 0 < len(cells) == sum(_is_scale(unit, letters) for unit in units)
        if owner is not None or holds_units:
            yield UnitColumn(at, owner, units)


def _is_unit(cell: object) -> bool:
    return isinstance(cell, str) and (is_known(cell) or looks_like_unit(cell))


def _is_scale(unit: str, name: str) -> bool:
    """F and M are sexes too, so a lone letter is a unit only in a column that is named so."""
    return unit in ("C", "F", "m", "g", "in", "min", "h") and bool(re.search("unit|uom|scale", name))


def holds_numbers(table: TableView, at: int) -> bool:
    cells = table.sample(at)
    return 2 * sum(quantity_in(cell) is not None for cell in cells) > len(cells)


def assign_unit_columns(table: TableView, spare: list[int], inputs: Mapping[int, Input]) -> dict[int, int]:
    """The unit column of each numeric input's column that has one: by name, by its place, or by what fits."""
    found = list(unit_columns(table, spare))
    owned: dict[int, int] = {}
    for at, owner, units in found:
        if owner is not None and owner in inputs and (units or unit_of(inputs[owner])):
            owned[owner] = at
    nameless = [column for column in found if column.owner is None]
    for column in nameless:
        if column.at - 1 in inputs and _fits(column, inputs[column.at - 1]):
            owned.setdefault(column.at - 1, column.at)
    for column in nameless:
        left = column.at - 1
        others = [at for at, v in inputs.items() if at not in owned and _fits(column, v, only_changing=True)]
        if left in spare and any(implied_substance(show(table.names[left]), unit) for unit in column.units):
            continue
        is_free = owned.get(left) != column.at
        has_rival = left in spare and holds_numbers(table, left) and not table.identifiers([left])
        if len(others) == 1 and is_free and not has_rival:
            owned[others[0]] = column.at
        elif others:
            rivals = [left] if has_rival or not is_free else []
            names = [show(table.names[at]) for at in (*others, *rivals)]
            raise UnitError(
                f'the column "{show(table.names[column.at])}" holds units, which could be those of '
                f'{listed(names, "or")}. Name it for its column, as in "{names[0]} unit".',
                column=show(table.names[column.at]),
            )
        elif left in inputs and any(map(looks_like_unit, column.units)):
            owned.setdefault(left, column.at)  # its cells will be refused
        elif (
            not has_rival and not any(map(is_clear_unit, column.units)) and any(map(unit_of, inputs.values()))
        ):
            raise UnitError(
                f'the column "{show(table.names[column.at])}" holds {column.units[0]}, which is not a known unit. '
                "Give its usual spelling, as in mmol/L.",
                column=show(table.names[column.at]),
            )
    return owned


def _fits(column: UnitColumn, variable: Input, only_changing: bool = False) -> bool:
    wanted = unit_of(variable)
    ways = [conversion(unit, wanted, substance_of(variable)) for unit in column.units] if wanted else []
    return any(way and (way.changes or not only_changing) for way in ways)
