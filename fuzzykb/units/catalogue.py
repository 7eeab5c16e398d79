"""The catalogue of common tests and vital signs, which `catalogue.csv` holds."""

import csv
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

Pair = tuple[float, float]


@dataclass(frozen=True)
class Equivalence:
    """Two units of one substance. `pairs` are equal amounts in each: one pair, or two where the zeros differ."""

    units: tuple[str, str]
    pairs: tuple[Pair, ...]
    is_rounded: bool = True


@dataclass(frozen=True)
class Substance:
    """What an input measures: a test or a vital sign. `units` are those in common use for it."""

    name: str
    equivalences: tuple[Equivalence, ...] = ()
    loinc: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()
    line: int = field(default=0, compare=False)

    def __hash__(self) -> int:
        return hash(self.name)  # quick, since conversions are looked up by substance for every cell


def letters_of(name: str) -> str:
    """A name as it is compared: `Urea nitrogen` and `urea_nitrogen` are the same."""
    return re.sub(r"[\W_]", "", name.casefold())


def has_check_digit(code: str) -> bool:
    """Whether a LOINC code passes Luhn's test, which any one mistyped digit fails."""
    digits = [int(digit) for digit in reversed(code.replace("-", ""))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


@cache
def catalogue() -> tuple[Substance, ...]:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        return tuple(
            Substance(
                row["name"],
                tuple(map(_equivalence, _entries(row["conversions"]))),
                _entries(row["loinc"]),
                _entries(row["units"]),
                _entries(row["other names"]),
            )
            for row in csv.DictReader(file)
        )


def find_substance(name: str) -> Substance | None:
    """The catalogue's entry with this name, or with it among its other names."""
    return _by_name().get(letters_of(name))


@cache
def _by_name() -> dict[str, Substance]:
    return {letters_of(name): entry for entry in catalogue() for name in (entry.name, *entry.other_names)}


def _entries(cell: str) -> tuple[str, ...]:
    return tuple(cell.split("; ")) if cell else ()


def _equivalence(text: str) -> Equivalence:
    """From `1 mmol/L = 18.016 mg/dL`, or two of those joined by `and`. It may end in `unrounded`."""
    equations = text.removesuffix(" unrounded")
    sides = [[side.split(" ", 1) for side in pair.split(" = ")] for pair in equations.split(" and ")]
    (_, unit), (_, other) = sides[0]
    pairs = tuple((float(left[0]), float(right[0])) for left, right in sides)
    return Equivalence((unit, other), pairs, is_rounded=equations == text)
