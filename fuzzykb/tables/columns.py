"""Finding a table's columns by name."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from fuzzykb.errors import ColumnError
from fuzzykb.model.names import listed, name_key, show, suggest, tidy

if TYPE_CHECKING:
    import pandas as pd

_key = lru_cache(maxsize=4096, typed=True)(name_key)


def column_name(column: Hashable) -> str:
    """What a rule file calls a column."""
    return tidy(show(column))


def name_words(name: str) -> str:
    """`PatientID` and `patient_id` as `patient id`, to judge what a name says."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", name_key(spaced)))


class ColumnIndex:
    """Finds columns by name. An exact match wins over one in another case."""

    def __init__(self, columns: Sequence[Hashable]) -> None:
        self._columns = columns
        self._exact = {column: at for at, column in enumerate(columns)}
        self._by_key: dict[str, list[int]] = {}

    def find(self, name: Hashable) -> int | None:
        if name in self._exact and (len(self._exact) == len(self._columns) or self._columns.count(name) == 1):
            return self._exact[name]
        if not self._by_key:
            for at, column in enumerate(self._columns):
                self._by_key.setdefault(_key(column), []).append(at)
        found = self._by_key.get(_key(name), [])
        if len(found) > 1:
            names = listed([f'"{show(self._columns[at])}"' for at in found])
            raise ColumnError(f'"{show(name)}" could be any of the columns {names}. Rename all but one.')
        return found[0] if found else None

    def require(self, name: Hashable) -> int:
        position = self.find(name)
        if position is None:
            hint = suggest(name, self._columns, "Its columns are")
            raise ColumnError(f'the table has no column "{show(name)}". {hint}'.rstrip(), column=show(name))
        return position


def position_of(columns: Sequence[Hashable], name: Hashable) -> int | None:
    return columns.index(name) if columns.count(name) == 1 else ColumnIndex(columns).find(name)


def require_position(columns: Sequence[Hashable], name: Hashable) -> int:
    return columns.index(name) if columns.count(name) == 1 else ColumnIndex(columns).require(name)


def find_column(frame: "pd.DataFrame", name: Hashable) -> Hashable:
    """The frame's own name for a column, whatever its case or surrounding spaces."""
    columns: list[Hashable] = [*frame.columns.tolist()]  # with 2,000 columns, far quicker than iterating
    return columns[require_position(columns, name)]


def require_distinct(names: Sequence[str], table: str) -> None:
    first: dict[str, int] = {}
    for at, name in enumerate(names):
        if (earlier := first.setdefault(_key(name), at)) != at:
            raise ColumnError(
                f'columns {earlier + 1} and {at + 1} of {table} are both called "{name}". Rename one.',
                column=name,
            )
