"""What one cell means, whether it comes from a table, a case or the command line."""

import math
import re
from decimal import Decimal
from enum import IntEnum
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.model.names import Label, listed, name_key, show, span_words
from fuzzykb.model.variables import Category, Input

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


Reading = tuple[float, State]
Floats = NDArray[np.float64]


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
    if isinstance(cell, np.floating):
        cell = float(str(cell))  # through text, so that a 32-bit 1.02 stays 1.02
    elif isinstance(cell, np.bool_):
        cell = bool(cell)
    if cell is None or isinstance(cell, bool | str):
        return cell
    if isinstance(cell, Integral):
        return int(cell)
    if isinstance(cell, Real | Decimal):
        return None if math.isnan(cell) else float(cell)
    return str(cell)


def identity(label: Label) -> str | float:
    """The same for every spelling of one value: `Yes` and `yes`, `1` and `1.0`."""
    if isinstance(label, bool | str):
        key = name_key(label)
        number = parse_number(key)
        return key if number is None else number
    return float(label) if abs(label) < 1e300 else math.inf


class CategoryFinder:
    """Finds the category that a cell holds, by its word or its code."""

    def __init__(self, categories: tuple[Category, ...]) -> None:
        spelt = [
            (name, at) for at, c in enumerate(categories) for name in (c.label, c.code) if name is not None
        ]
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
    """Reads the cells of one input. A category's value is its position; an unknown value is NaN."""

    def __init__(self, variable: Input) -> None:
        self.variable = variable
        self.empty = State.NOT_DONE if variable.optional else State.MISSING
        self.missing_codes = {identity(code) for code in variable.missing}
        self._low, self._high = variable.bounds
        self._categories = CategoryFinder(variable.categories) if variable.categories else None
        self._unit = name_key(variable.unit or "")

    def read(self, cell: object) -> Reading:
        if type(cell) is float and self._categories is None:
            return self._read_number(cell)
        value = plain(cell)
        if value is None:
            return math.nan, self.empty
        if self._categories and (position := self._categories.find(value)) is not None:
            return float(position), State.KNOWN
        key = identity(value)
        if key in MARKERS or key in self.missing_codes:
            return math.nan, self.empty
        if self._categories:
            return math.nan, State.UNREADABLE
        return self._read_text(key) if isinstance(key, str) else self._read_number(key)

    def read_numbers(self, numbers: Floats) -> Column:
        """What `read` gives for each number of a numeric input, without a copy where all are valid."""
        least, greatest = float(numbers.min(initial=math.inf)), float(numbers.max(initial=-math.inf))
        codes = [code for code in self.missing_codes if isinstance(code, float)]
        codes = [code for code in codes if not (code < least or code > greatest)]
        if not codes and self._low <= least and greatest <= self._high and math.isfinite(greatest - least):
            return Column(numbers)
        empty = np.isnan(numbers)
        for code in codes:
            empty |= numbers == code
        states = empty * np.uint8(self.empty)
        wrong = ((numbers < self._low) | (numbers > self._high) | np.isinf(numbers)) & ~empty
        if wrong.any():
            states[wrong] = np.where(np.isinf(numbers[wrong]), State.UNREADABLE, State.OUT_OF_RANGE)
        elif not codes:
            return Column(numbers, states)
        return Column(np.where(states, np.nan, numbers), states)

    def _read_number(self, number: float) -> Reading:
        if number != number or number in self.missing_codes:
            return math.nan, self.empty
        if math.isinf(number):
            return math.nan, State.UNREADABLE
        if not self._low <= number <= self._high:
            return math.nan, State.OUT_OF_RANGE
        return number, State.KNOWN

    def _read_text(self, key: str) -> Reading:
        sign, rest = split_censored(key.removesuffix(self._unit).rstrip())
        number = parse_number(rest)
        if number is None or math.isinf(number):
            return math.nan, State.UNREADABLE
        if not sign:
            return self._read_number(number)
        upward = sign[0] in ">≥"
        if sign in ("<", ">"):
            number = math.nextafter(number, math.inf if upward else -math.inf)
        if number > self._high if upward else number < self._low:
            return math.nan, State.OUT_OF_RANGE
        return min(max(number, self._low), self._high), State.AT_LEAST if upward else State.AT_MOST


def describe(variable: Input, state: State) -> str:
    """What is wrong with a cell, as the words that follow the input's name."""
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
