"""What one column of a training table holds, and what the user said about it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.errors import OptionError
from fuzzykb.model import Input, Label
from fuzzykb.model.cells import MARKERS, CellReader, Column, Floats, identity, plain
from fuzzykb.model.names import show, tidy
from fuzzykb.tables.columns import column_name, require_position
from fuzzykb.tables.matching.inputs import read_coded
from fuzzykb.tables.profiling.options import TableOptions, flag
from fuzzykb.tables.units import plain_numbers, unit_in_cells
from fuzzykb.tables.views import Positions

if TYPE_CHECKING:
    import pandas as pd

FEW_VALUES = 10
_PADDED = re.compile(r"\s*0\d[\d.]*\s*")
_OPPOSITES = (("numeric", "categorical"), ("zero-missing", "zero-real"), ("ignore", "keep"))


class Word(NamedTuple):
    """A value that is not a number, in its commonest spelling."""

    label: Label
    rows: int


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """`numbers` is NaN where a cell is not a number. Only a column of mixed cells has `codes`."""

    column: Hashable
    position: int
    numbers: Floats
    codes: Positions | None = None
    cells: list[object] = field(default_factory=list)
    ordered_categories: bool = False
    unit: str | None = None
    code_words: Mapping[Label, str] = field(default_factory=dict)
    asked: frozenset[str] = frozenset()
    is_feature: bool = False  # of an image
    missing: tuple[Label, ...] = ()  # codes, whose cells have been emptied

    @cached_property
    def name(self) -> str:
        return column_name(self.column)

    @cached_property
    def ordered(self) -> Floats:
        """The finite numbers, from least to greatest."""
        return np.sort(self.numbers[np.isfinite(self.numbers)])

    @cached_property
    def levels(self) -> Floats:
        """The distinct numbers, from least to greatest."""
        new = np.ones(len(self.ordered), bool)
        new[1:] = self.ordered[1:] != self.ordered[:-1]
        return self.ordered if new.all() else self.ordered[new]

    @cached_property
    def whole(self) -> bool:
        return bool((self.levels == np.floor(self.levels)).all())

    @cached_property
    def texts(self) -> dict[str | float, Word]:
        """Every value that is not a number, markers of missing values too, by its identity."""
        if self.codes is None:
            return {}
        return self.tally(self.codes[np.isnan(self.numbers)])

    @cached_property
    def words(self) -> dict[str | float, Word]:
        return {key: word for key, word in self.texts.items() if key not in MARKERS}

    @cached_property
    def word_rows(self) -> int:
        return sum(word.rows for word in self.words.values())

    @property
    def distinct(self) -> int:
        return len(self.levels) + len(self.words)

    @property
    def filled(self) -> int:
        return len(self.ordered) + self.word_rows

    @cached_property
    def limits(self) -> dict[str | float, float]:
        """The words that are results beyond a limit, such as `<0.01`, each with that limit."""
        reader = CellReader(Input("", self.unit))
        signed = {key: reader.read(w.label) for key, w in self.words.items() if str(key)[0] in "<>≤≥"}
        return {key: value for key, (value, state) in signed.items() if not state.invalid}

    @cached_property
    def strays(self) -> dict[str | float, Word]:
        """The words that can't be read as a measurement."""
        return {key: word for key, word in self.words.items() if key not in self.limits}

    @cached_property
    def is_padded(self) -> bool:
        """Whether any number is written with a leading zero, as in `0389`."""
        return any(isinstance(cell, str) and _PADDED.fullmatch(cell) for cell in self.cells)

    def without(self, missing: Iterable[Label]) -> ColumnProfile:
        """The same column with these codes for missing as empty cells."""
        known = set(map(identity, self.missing))
        new = {key: code for code in missing if (key := identity(code)) not in known}
        if not new:
            return self
        coded = np.isin(self.numbers, [key for key in new if isinstance(key, float)])
        if self.codes is not None:
            is_code = [cell is not None and identity(cell) in new for cell in map(plain, self.cells)]
            coded |= np.array(is_code)[self.codes]
        spelt = [number_label(key) if isinstance(key, float) else code for key, code in new.items()]
        return replace(self.emptied(coded), missing=(*self.missing, *spelt))

    def emptied(self, rows: NDArray[np.bool_]) -> ColumnProfile:
        codes = None if self.codes is None else np.where(rows, len(self.cells) - 1, self.codes)
        return replace(self, numbers=np.where(rows, np.nan, self.numbers), codes=codes)

    def tally(self, codes: Positions) -> dict[str | float, Word]:
        """The values of the cells with these codes, each with all its spellings counted together."""
        words: dict[str | float, Word] = {}
        respelt: dict[str | float, Counter[Label]] = {}
        for cell, rows in zip(map(plain, self.cells), np.bincount(codes).tolist(), strict=False):
            if not rows or cell is None:
                continue
            word = Word(tidy(cell) if isinstance(cell, str) else cell, rows)
            first = words.setdefault(key := identity(word.label), word)
            if first is not word:
                respelt.setdefault(key, Counter({first.label: first.rows}))[word.label] += rows
        return words | {key: Word(_commonest(seen), seen.total()) for key, seen in respelt.items()}

    def take(self, rows: Positions) -> ColumnProfile:
        """The same column with only these rows, which are in order."""
        if len(rows) == len(self.numbers):
            return self
        return replace(
            self, numbers=self.numbers[rows], codes=None if self.codes is None else self.codes[rows]
        )

    def read(self, variable: Input) -> Column:
        reader = CellReader(variable)
        if self.codes is not None:
            return read_coded(reader, self.codes, self.cells)
        if not variable.categories:
            return reader.read_numbers(self.numbers)
        import pandas as pd

        codes, distinct = pd.factorize(self.numbers, use_na_sentinel=False)
        return read_coded(reader, codes, distinct.tolist())


def profile_column(
    series: pd.Series[Any], position: int, unit: str | None = None, **said: Any
) -> ColumnProfile:
    from fuzzykb.tables.arrays import as_codes, as_numbers  # `predict` profiles a file without pandas

    if (numbers := as_numbers(series)) is not None:
        return ColumnProfile(series.name, position, numbers, unit=unit, **said)
    is_ordered = series.dtype.name == "category"
    return profile_cells(
        series.name, position, *as_codes(series), unit, ordered_categories=is_ordered, **said
    )


def profile_cells(
    column: Hashable,
    position: int,
    codes: Positions,
    cells: list[object],
    unit: str | None = None,
    **said: Any,
) -> ColumnProfile:
    """`cells` are the column's distinct ones, and end with None."""
    unit = unit or unit_in_cells(cells)
    values = np.array(plain_numbers(cells, unit))
    return ColumnProfile(column, position, values[codes], codes, cells, unit=unit, **said)


def profile_table(frame: pd.DataFrame, options: TableOptions) -> list[ColumnProfile]:
    """Every column, with the options that name it."""
    columns: list[Hashable] = list(frame.columns)
    units = {require_position(columns, name): tidy(unit) for name, unit in options.units.items()}
    words = {require_position(columns, name): codes for name, codes in options.words.items()}
    named: dict[str, Iterable[Hashable]] = {
        "ignore": options.ignore,
        "keep": options.keep,
        "zero-missing": options.zero_missing,
        "zero-real": options.zero_real,
        "numeric": options.numeric,
        "categorical": [*options.categorical, *options.words],
    }
    asked: list[set[str]] = [set() for _ in columns]
    for option, names in named.items():
        for name in names:
            asked[require_position(columns, name)].add(option)
    for column, given in zip(columns, asked, strict=True):
        for pair in filter(given.issuperset, _OPPOSITES):
            first, second = (flag(option, column_name(column)) for option in pair)
            raise OptionError(f"{first} and {second} contradict each other")
    missing: list[list[Label]] = [[] for _ in columns]
    for name, codes in options.missing.items():
        at = require_position(columns, name)
        missing[at] += [
            tidy(code) if isinstance(code, str) else code for code in map(plain, codes) if code is not None
        ]
        if not codes or "none" in map(identity, missing[at]):
            asked[at].add("no-codes")
        if "zero-real" in asked[at] and 0 in map(identity, missing[at]):
            said = flag("missing", f"{show(name)}=0"), flag("zero-real", show(name))
            raise OptionError(f"{said[0]} and {said[1]} contradict each other")
    profiles = [
        profile_column(
            series, at, units.get(at) or None, code_words=words.get(at, {}), asked=frozenset(asked[at])
        )
        for at, (_, series) in enumerate(frame.items())
    ]
    # A marker such as `none` needs no declaring, unless the column would take it for a category.
    return [
        column.without(
            code for code in codes if identity(code) not in MARKERS or identity(code) in column.texts
        )
        for column, codes in zip(profiles, missing, strict=True)
    ]


def number_label(number: float) -> Label:
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def _commonest(spellings: dict[Label, int]) -> Label:
    """Ties go the same way whatever the order of the rows."""
    return max(spellings, key=lambda label: (spellings[label], show(label)))
