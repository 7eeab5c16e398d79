"""A training table with one number in one unit in each cell, so that learning needn't know how it was stated."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fuzzykb.errors import OptionError, UnitError
from fuzzykb.model import Input
from fuzzykb.model.cells import CellReader, State, identity, plain
from fuzzykb.model.names import name_key, show
from fuzzykb.tables.arrays import FrameView
from fuzzykb.tables.columns import ColumnIndex, column_name
from fuzzykb.tables.matching.pairs import half_names, half_of
from fuzzykb.tables.matching.unit_columns import UnitColumn, holds_numbers, unit_columns
from fuzzykb.tables.profiling.identifiers import has_identifier_name
from fuzzykb.tables.profiling.options import TableOptions, flag
from fuzzykb.tables.statements import UNITS, Statements, codes_in, stated_attrs, without_options
from fuzzykb.tables.units import (
    NO_UNIT,
    agreed_unit,
    has_flags,
    quantity_in,
    stated_unit,
    unit_in_cells,
    unit_within,
    with_unit,
)
from fuzzykb.tables.views import Coded, filled
from fuzzykb.units import find_substance, implied_substance
from fuzzykb.units.conversions import Conversion, without_unit

_TIME_UNITS = {"days": 1, "h": 24, "min": 1440, "s": 86_400, "ms": 86_400_000}


def normalised(
    frame: pd.DataFrame, options: TableOptions, columns: Mapping[str, Hashable | None] | None = None
) -> tuple[pd.DataFrame, TableOptions]:
    """The table, and options that give each column's unit. `columns` gives columns the names of inputs.

    A column of mixed units is converted to one, flags are dropped, and `120/80` becomes two columns.
    """
    units = {name: unit for name, unit in options.units.items() if unit.strip()}
    attrs = stated_attrs(frame.columns.tolist(), FrameView(frame).attrs, [], columns=columns, units=units)
    table = _Normaliser(frame, options, Statements.of(attrs))
    table.rename()
    owners = table.unit_owners()
    for at in range(len(table.names)):
        if at not in owners.values() and at not in table.as_written:
            table.settle(at, owners.get(at))
    return table.result(without_options(attrs))


class _Normaliser:
    """All goes by each column's position in the table as it was given."""

    def __init__(self, frame: pd.DataFrame, options: TableOptions, stated: Statements) -> None:
        self._frame, self._view, self._options, self._stated = frame, FrameView(frame), options, stated
        self.names, self._index = list(self._view.names), ColumnIndex(self._view.names)
        self._units = {
            at: unit for at, name in enumerate(self.names) if (unit := stated.units.get(name_key(name)))
        }
        self._cells: dict[int, Any] = {}
        self._halves: dict[int, dict[str, Any]] = {}
        self._ignored: list[int] = []
        self._given = {self._position(name) for name in options.units}
        self._missing = {self._position(n): codes for n, codes in options.missing.items()}
        self.as_written = set(map(self._position, [*options.ignore, *options.categorical, *options.words]))

    def _position(self, name: Hashable) -> int:
        """By a column's own name, or the one that it is given."""
        column = self._stated.columns.get(name_key(name), (name, None))[1]
        return self._index.require(name if column is None else column)

    def rename(self) -> None:
        for name, column in self._stated.columns.values():
            if column is None:
                raise OptionError(
                    f"--column {name}= is for rules that exist. --ignore COL leaves a column out."
                )
            at = self._index.require(column)
            if self.names[at] != self._view.names[at]:
                raise OptionError(f'--column gives "{column}" two names.')
            self.names[at] = name
            if unit := self._units.get(at) or unit_within(column):
                self._units[at] = unit

    def unit_owners(self) -> dict[int, int]:
        """Each column's unit column. Its name says whose it is, or else `_owner` does."""
        wanted = [*self._options.keep, *filter(None, [self._options.target])]
        kept = {self._position(name) for name in wanted}
        owners = {}
        for column in unit_columns(self._view, range(len(self.names))):
            if not column.units or column.at in kept:
                continue
            owner = self._owner(column) if column.owner is None else column.owner
            if owner is not None and holds_numbers(self._view, owner):
                owners[owner] = column.at
        return owners

    def _owner(self, column: UnitColumn) -> int | None:
        """The numbers before it, unless its units can't be theirs. Then it is the one test that they suit."""
        names, left = list(map(show, self._view.names)), column.at - 1
        suited = [
            at for at, name in enumerate(names) if any(implied_substance(name, u) for u in column.units)
        ]
        is_measured = left >= 0 and holds_numbers(self._view, left) and set(self._view.sample(left)) - {0, 1}
        is_known_otherwise = suited and (find_substance(names[left]) or has_identifier_name(names[left]))
        if left in suited or (is_measured and not is_known_otherwise):
            return left
        if len(suited) == 1:
            return suited[0]
        if len(set(column.units)) > 1 and column.at not in self.as_written:
            raise UnitError(
                f'the column "{names[column.at]}" holds units, but it is not clear whose. Name it for its column, '
                f'as in "{names[suited[0]] if suited else "glucose"} unit", or use {flag("ignore", names[column.at])}.'
            )
        return None

    def settle(self, at: int, unit_at: int | None) -> None:
        name, view = show(self._view.names[at]), self._view
        in_name = None if at in self._given else unit_within(name)
        unit = agreed_unit(name, {"the table": stated_unit(self._units.pop(at, None)), "its name": in_name})
        is_text = bool(view.text_columns([at]))
        if (unit is None and unit_at is None and not is_text) or not holds_numbers(view, at):
            return
        if self._frame.dtypes.iloc[at].kind == "m" and (days := view.numbers(at)) is not None:
            # In the largest unit that most durations reach.
            unit = next(
                (u for u, size in _TIME_UNITS.items() if np.nanmedian(np.abs(days)) * size >= 1), "days"
            )
            self._cells[at] = Conversion(_TIME_UNITS[unit]).apply(days)
        if is_text and self._split(at, unit):
            return
        if is_text or unit_at is not None:
            unit = self._convert(at, unit, unit_at)
        if unit and (is_text or set(view.sample(at)) - {0, 1}):  # a yes or no has no unit
            self._units[at] = unit

    def _split(self, at: int, unit: str | None) -> bool:
        codes, cells = self._view.coded(at)
        words, target = half_names(filled(cells)), self._options.target
        if words is None or (target is not None and self._position(target) == at):
            return False
        name = without_unit(column_name(self.names[at]))
        missing = set(map(identity, codes_in(self._missing.get(at))))
        cells = [
            None if (cell := plain(given)) is None or identity(cell) in missing else cell for given in cells
        ]
        self._halves[at] = {}
        for side, word in enumerate(words):
            own = [half_of(cell, side) for cell in cells]
            unit = unit or unit_in_cells(own)
            self._halves[at][f"{name} {word}"] = _numbers(
                (codes, own), Input(f"{name} {word}", unit), missing
            )
        if any(self._index.find(half) is not None for half in self._halves[at]):
            del self._halves[at]  # the table has them already
        elif unit:
            self._units[at] = unit
        self._ignored.append(at)
        return True

    def _convert(self, at: int, unit: str | None, unit_at: int | None) -> str | None:
        """Into the column's stated unit, or else the commonest of its cells."""
        codes, cells = self._view.coded(at)
        if unit_at is not None:
            unit_codes, texts = self._view.coded(unit_at)
            units = [stated_unit(text) for text in texts]
            counts = np.bincount(unit_codes, minlength=len(units))
            common = max((count, text) for count, text in zip(counts.tolist(), units, strict=True) if text)[1]
            pairs, codes = np.unique(codes * len(units) + unit_codes, return_inverse=True)
            cells = [
                with_unit(cells[pair // len(units)], units[pair % len(units)] or unit or NO_UNIT)
                for pair in pairs.tolist()
            ]
            unit = unit or common
            self._cells[unit_at] = unit
            self._ignored.append(unit_at)
        unit = unit or unit_in_cells(cells)
        if (unit and any(q and q.ending for q in map(quantity_in, cells))) or has_flags(cells):
            missing = set(map(identity, codes_in(self._missing.get(at))))
            self._cells[at] = _numbers((codes, cells), Input(column_name(self.names[at]), unit), missing)
        return unit

    def result(self, attrs: dict[Any, Any]) -> tuple[pd.DataFrame, TableOptions]:
        units = {self.names[at]: unit for at, unit in self._units.items() if at not in self.as_written}
        units |= {
            self.names[at]: self._stated.units.get(name_key(self._view.names[at]), "") for at in self._given
        }
        if not (units or self._cells or self._ignored or self._stated.units or self._stated.columns):
            return self._frame, self._options
        frame = self._frame.set_axis(self.names, axis="columns")
        changes: dict[str, Any] = {
            "ignore": [*self._options.ignore, *(self.names[at] for at in self._ignored)]
        }
        missing = {self.names[at]: codes for at, codes in self._missing.items()}
        for at, cells in self._cells.items():
            frame.isetitem(at, cells)
        for at, own in sorted(self._halves.items(), reverse=True):
            for name, cells in reversed(own.items()):
                frame.insert(at, name, cells)
                units[name] = self._units.get(at, "")
                if at in self._missing:
                    missing[name] = [code for code in codes_in(self._missing[at]) if "/" not in show(code)]
        frame.attrs = attrs | {UNITS: {name_key(name): unit for name, unit in units.items() if unit}}
        if missing:
            changes["missing"] = missing
        return frame, replace(self._options, units=units, **changes)


def _numbers(column: Coded, variable: Input, missing: set[str | float]) -> Any:
    """Results as numbers in the input's unit. A missing code, a limit and what can't be read stay for later."""
    codes, cells = column
    reader, found = CellReader(variable), list[object]()
    for cell in cells:
        value, state = reader.read(cell)
        quantity = quantity_in(cell)
        if quantity and not quantity.sign and identity(quantity.number) in missing:
            found.append(identity(quantity.number))
        else:
            found.append(value if state == State.KNOWN or plain(cell) is None else cell)
    return np.array(found, float if all(isinstance(cell, float) for cell in found) else object)[codes]
