"""The parts of a result as a laboratory prints it, such as `>11.1 mmol/L H`."""

import re
from typing import NamedTuple

from fuzzykb.units import Conversion, Substance, conversion
from fuzzykb.units.parsing import plain_text

_LONGEST = 100
_NUMBER = r"[+\-−]?(?:(?:\d{1,3}(?:[ ,.'’]\d{3})+(?!\d)|\d+)(?:[.,]\d+|\.(?!\S))?|[.,]\d+)(?:[eE][+-]?\d+)?"
# `A` and `N` count only in brackets or apart, since 3A is a grade.
_WORDS = r"hh?|ll?|hi|lo|high|low|abn|abnormal|normal|crit|critical|panic"
_FLAG = rf"(?:[*!↑↓▲▼]{{1,3}}|[(\[](?:{_WORDS}|[an*!+-])[)\]]|(?<![a-z/])(?:{_WORDS}|(?<= )n)(?![a-z/]))"
_FLAGS = rf"{_FLAG}(?: ?{_FLAG})?"
# A letter glued to the front, as in L4, makes a name.
_QUANTITY = re.compile(
    rf"(?:(?:[hl]{{1,2}} |[*↑↓] ?))?(?:(<=|>=|[≤≥<>]) ?)?({_NUMBER})((?: ?[^\d.,].*)?)", re.IGNORECASE
)
_FLAGGED = re.compile(rf"(?: ?{_FLAGS})?(.*?)(?:{_FLAGS})?", re.IGNORECASE)
# No one gives a clotting time in hours or a cell's volume in litres, so there H and L are flags.
_LARGEST_LIKELY_SCALE = 1000


class Quantity(NamedTuple):
    """`ending` is all that follows the number, and `unit` is that without a laboratory's flag."""

    sign: str
    number: str
    ending: str
    unit: str

    @property
    def is_flagged(self) -> bool:
        return self.ending != self.unit

    def conversion_to(self, wanted: str | None, substance: Substance | None) -> Conversion | None:
        """From the unit that this result carries. None where it has none, or one that doesn't convert."""
        if wanted is None or not self.ending:
            return None
        whole = conversion(self.ending, wanted, substance)
        if whole and not (self.ending in ("H", "L") and whole.scale > _LARGEST_LIKELY_SCALE):
            return whole
        return conversion(self.unit, wanted, substance) if self.unit else None


def split_quantity(text: str) -> Quantity | None:
    match = _QUANTITY.fullmatch(plain_text(text)) if len(text) <= _LONGEST else None
    if match is None:
        return None
    sign, number, ending = match.groups("")
    unit = (_FLAGGED.fullmatch(ending) or ("", ending))[1] if ending else ""
    return Quantity(sign, number.lower(), ending.strip(), unit.strip())
