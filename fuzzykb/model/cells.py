"""What one cell means, whether it comes from a table, a case or the command line."""

import math
import re
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from enum import IntEnum
from functools import cached_property
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.model.dates import Order, date_text, parse_moment
from fuzzykb.model.names import Label, listed, name_key, show, span_words
from fuzzykb.model.quantities import split_quantity
from fuzzykb.model.variables import Category, Input
from fuzzykb.units import Conversion, conversion, substance_of, unit_of

MARKERS = frozenset({"", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", ".", "-"})

# Other spellings of yes and no, tried only when no declared category matches.
_SYNONYMS = (("yes", "true", "y"), ("no", "false", "n"))
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d+)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. '’]\d{3})+(,\d+)?"),
}
_CENSORED = re.compile(r"(<=|>=|≤|≥|<|>) ?(.+)")


class State(IntEnum):
    """What is known of a cell. `AT_LEAST` and `AT_MOST` are censored results such as `>90`."""

    KNOWN = 0
    AT_LEAST = 1
    AT_MOST = 2
    MISSING = 3
    NOT_DONE = 4
    OUT_OF_RANGE = 5
    UNREADABLE = 6

    @property
    def invalid(self) -> bool:
        return self >= State.OUT_OF_RANGE


_KNOWN = State.KNOWN  # quicker to reach than an enum's member
_LARGEST = 1e300
Reading = tuple[float, State]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]


class Column(NamedTuple):
    """One input's readings for many patients. Without `states`, every value is known."""

    values: Floats
    states: NDArray[np.uint8] | None = None


def number_with_mark(key: str, mark: str) -> float | None:
    """The number that `key` spells when `mark` is the decimal mark."""
    key = key.replace("−", "-")
    if _GROUPED[mark].fullmatch(key):
        key = re.sub(rf"[^\d+\-{mark}]", "", key)
    if mark == ",":
        key = "" if "." in key else key.replace(",", ".")
    return float(key) if _PLAIN.fullmatch(key) else None


def parse_number(key: str) -> float | None:
    """The number that `key` spells. `33,6` is one, but `1,234` could be either of two."""
    point = number_with_mark(key, ".")
    if "," not in key:
        return point
    comma = number_with_mark(key, ",")
    return point if comma is None else comma if point is None else None


def split_censored(key: str) -> tuple[str, str]:
    """`>90` as its sign and the rest; the sign is empty for any other text."""
    match = _CENSORED.fullmatch(key)
    return (match[1], match[2]) if match else ("", key)


def plain(cell: object) -> Label | None:
    """Any cell as a built-in value, or None when it is empty."""
    if type(cell) is str:
        return cell
    if isinstance(cell, np.floating):
        cell = float(str(cell))  # through text, so that a 32-bit 1.02 stays 1.02
    elif isinstance(cell, np.bool_):
        cell = bool(cell)
    if cell is None or isinstance(cell, bool | str):
        return cell
    if isinstance(cell, timedelta | np.timedelta64):
        days = np.timedelta64(cell, "us") / np.timedelta64(1, "D")
        return None if math.isnan(days) else f"{show(float(days))} days"
    if isinstance(cell, Integral):
        return int(cell)
    if isinstance(cell, Real | Decimal):
        return None if math.isnan(cell) else float(cell)
    return str(cell)


def identity(label: Label) -> str | float:
    """The same for every spelling of one value: `Yes` and `yes`, `1` and `1.0`."""
    if isinstance(label, bool | str):
        key = name_key(label)
        number = None if key[:1].isalpha() else parse_number(key)
        return key if number is None else number
    return float(label) if abs(label) < _LARGEST else math.inf


class CategoryFinder:
    """Finds the category that a cell holds, by its word or its code."""

    def __init__(self, categories: tuple[Category, ...]) -> None:
        spelt = [(name, at) for at, category in enumerate(categories) for name in category.spellings]
        self._positions: dict[str | float, int] = {name_key(name): at for name, at in spelt}
        by_value: dict[str | float, set[int]] = {}
        for name, at in spelt:
            by_value.setdefault(identity(name), set()).add(at)
            if isinstance(name, bool):
                by_value.setdefault(float(name), set()).add(at)
        for value, places in by_value.items():
            if len(places) == 1:
                self._positions.setdefault(value, min(places))
        for words in _SYNONYMS:
            places = {self._positions[word] for word in words[:2] if word in self._positions}
            for word in words if len(places) == 1 else ():
                self._positions.setdefault(word, min(places))

    def find(self, cell: Label) -> int | None:
        key = name_key(cell)
        # A full stop after a word is a habit of typing, and no other category.
        keys = (
            key,
            identity(cell),
            key.removesuffix(".") if key[1:] else key,
            float(cell) if isinstance(cell, bool) else "\0",
        )
        return next((self._positions[key] for key in keys if key in self._positions), None)


class CellReader:
    """Reads the cells of one input. A category's value is its position; an unknown value is NaN.

    A table may state the `unit` of its bare numbers, and `missing` codes of its own, which win over categories.
    Its other rows may show the `order` of a date's day and month.
    """

    def __init__(
        self,
        variable: Input,
        unit: str | None = None,
        missing: Sequence[Label] = (),
        order: Order | None = None,
    ) -> None:
        self.variable, self._stated_unit, self._order = variable, unit, order
        self.empty = State.NOT_DONE if variable.optional else State.MISSING
        self._stated_codes = {identity(code) for code in missing}
        self.missing_codes = {identity(code) for code in variable.missing} | self._stated_codes
        self._low, self._high = variable.bounds
        self._categories = CategoryFinder(variable.categories) if variable.categories else None
        # None where the stated unit doesn't convert, which leaves bare numbers unreadable.
        self.conversion: Conversion | None = Conversion()
        if unit and self._unit and not self._categories:
            self.conversion = conversion(unit, self._unit, substance_of(variable))
        # Most cells are settled by one of these two: a number in this span, or a category as it is declared.
        self._plain_low, self._plain_high = max(self._low, -_LARGEST), min(self._high, _LARGEST)
        if self._categories or variable.is_date or not self.conversion or self.conversion.changes:
            self._plain_low = math.inf
        self._exact: dict[object, Reading] = {
            name: (float(at), State.KNOWN)
            for at, category in enumerate(variable.categories)
            for name in category.spellings
            if type(name) in (str, int) and not missing
        }

    @cached_property
    def _unit(self) -> str | None:
        return unit_of(self.variable) or self._stated_unit

    def read(self, cell: object) -> Reading:
        if type(cell) is float or type(cell) is int:
            if self._plain_low <= cell <= self._plain_high and cell not in self.missing_codes:
                return float(cell), _KNOWN
            return self._exact.get(cell) or self._read_any(cell)
        return (type(cell) is str and self._exact.get(cell)) or self._read_any(cell)

    def _read_any(self, cell: object) -> Reading:
        value = plain(cell)
        if value is None or (key := identity(value)) in self._stated_codes:
            return math.nan, self.empty
        if self._categories and (position := self._categories.find(value)) is not None:
            return float(position), State.KNOWN
        if key in MARKERS or key in self.missing_codes:
            return math.nan, self.empty
        if self._categories:
            return math.nan, State.UNREADABLE
        if self.variable.is_date:
            return self._read_date(show(value))
        return (
            self._read_text(show(value)) if isinstance(key, str) else self._read_number(key, self.conversion)
        )

    def read_numbers(self, numbers: Floats) -> Column:
        """What `read` gives for each number of a numeric input, without a copy where all are valid."""
        if self.conversion is None or self.conversion.changes:
            return self._read_converted(numbers)
        least, greatest = float(numbers.min(initial=math.inf)), float(numbers.max(initial=-math.inf))
        codes = [code for code in self.missing_codes if isinstance(code, float)]
        codes = [code for code in codes if not (code < least or code > greatest)]
        if not codes and self._low <= least and greatest <= self._high and math.isfinite(greatest - least):
            return Column(numbers)
        return self._with_states(numbers, numbers, codes)

    def _read_converted(self, numbers: Floats) -> Column:
        """A code for a missing value is the same in any unit, so it is looked for among the given numbers."""
        values = self.conversion.apply(numbers) if self.conversion else np.full(len(numbers), np.inf)
        return self._with_states(numbers, values, [c for c in self.missing_codes if isinstance(c, float)])

    def _with_states(self, given: Floats, values: Floats, codes: list[float]) -> Column:
        empty = np.isnan(given)
        for code in codes:
            empty |= given == code
        states = empty * np.uint8(self.empty)
        wrong = ((values < self._low) | (values > self._high) | np.isinf(values)) & ~empty
        if wrong.any():
            states[wrong] = np.where(np.isinf(values[wrong]), State.UNREADABLE, State.OUT_OF_RANGE)
        elif not codes and values is given:
            return Column(values, states)
        return Column(np.where(states, np.nan, values), states)

    def is_converted(self, cell: object) -> bool:
        """Whether a cell carries a unit that changes its number."""
        quantity = split_quantity(cell) if isinstance(cell, str) and not self._categories else None
        way = quantity and quantity.conversion_to(self._unit, substance_of(self.variable))
        return bool(way and way.changes)

    def _read_date(self, text: str) -> Reading:
        moment = parse_moment(text, self._order)
        if moment is None:
            return math.nan, State.UNREADABLE
        is_valid = self._low <= moment.days <= self._high
        return (float(moment.days), State.KNOWN) if is_valid else (math.nan, State.OUT_OF_RANGE)

    def _read_text(self, text: str) -> Reading:
        quantity = split_quantity(text)
        number = parse_number(quantity.number) if quantity else None
        if quantity is None or number is None:
            return math.nan, State.UNREADABLE
        way = quantity.conversion_to(self._unit, substance_of(self.variable)) if quantity.ending else None
        return self._read_number(number, way if way or quantity.unit else self.conversion, quantity.sign)

    def _read_number(self, number: float, way: Conversion | None, sign: str = "") -> Reading:
        if not sign and number in self.missing_codes:
            return math.nan, self.empty
        if way is not None and way.changes:
            number = way.of(number)
        if way is None or math.isinf(number):
            return math.nan, State.UNREADABLE
        if not sign:
            return (
                (number, State.KNOWN) if self._low <= number <= self._high else (math.nan, State.OUT_OF_RANGE)
            )
        upward = sign[0] in ">≥"
        if sign in ("<", ">"):
            number = math.nextafter(number, math.inf if upward else -math.inf)
        if number > self._high if upward else number < self._low:
            return math.nan, State.OUT_OF_RANGE
        return min(max(number, self._low), self._high), State.AT_LEAST if upward else State.AT_MOST


def describe(variable: Input, state: State) -> str:
    """What is wrong with a cell, as the words that follow the input's name."""
    if variable.is_date and state.invalid:
        return f"is not a date from {' to '.join(map(date_text, variable.bounds))}"
    if state == State.OUT_OF_RANGE:
        return f"is outside its range of {span_words(variable.bounds)} {variable.unit or ''}".rstrip()
    if state == State.UNREADABLE and variable.categories:
        return f"is not one of {listed([show(category.label) for category in variable.categories], 'or', 6)}"
    return {
        State.KNOWN: "is known",
        State.AT_LEAST: "has only a lower limit",
        State.AT_MOST: "has only an upper limit",
        State.MISSING: "is missing",
        State.NOT_DONE: "was not done",
        State.UNREADABLE: "is not a number" + (f" in {variable.unit}" if variable.unit else ""),
    }[state]
