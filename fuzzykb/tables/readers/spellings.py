"""The distinct texts of one column, and the numbers that they spell under each decimal mark."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntFlag
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.model.cells import MARKERS, Floats, number_with_mark, split_censored
from fuzzykb.model.names import name_key

Mask = NDArray[np.bool_]

# Leading zeros, and more digits than a float keeps, make a code and not a quantity.
CODE = r"^(0[0-9]+|[0-9]{16,})$"
INTEGER = r"^[+-]?[0-9]+$"
_WITH_UNIT = re.compile(r"([+-]?\d+(?:[.,]\d+)+)( ?(?!e[+-]?\d)(?:[^\W\d]|[%/°*!↑↓(\[×]).*| 10[\^*].*)")
# From this many distinct texts on, arrow sorts out the bulk sooner than Python.
_MANY_TEXTS = 500


class Trait(IntFlag):
    EMPTY = 1
    QUERY = 2  # a question mark
    MARKER = 4  # any spelling of a missing value
    COMMA = 8
    INTEGER = 16
    CODE = 32


class Numbers(NamedTuple):
    """A column of nothing but gaps and numbers with a point, which needs no look at its texts.

    `texts` are kept only where a number such as `1.234` could turn out to be a thousand.
    """

    values: Floats
    are_integers: bool
    shows_point: bool
    texts: Any = None

    def only(self, rows: Mask) -> "Numbers":
        return self._replace(values=self.values[rows])


@dataclass
class Spellings:
    """`codes` gives each row's position in `texts`, which is a list or an arrow array. Where
    nearly all rows differ, a text may stand twice.

    The other arrays run beside `texts`. `point` and `comma` are NaN where a text is no number with that mark.
    `affixes` has what stands around a number: the `>` of `>90`, or a unit.
    """

    codes: NDArray[Any]
    texts: Any
    point: Floats
    comma: Floats
    traits: NDArray[np.uint8]
    affixes: dict[int, tuple[str, str]] = field(default_factory=dict)

    def has(self, traits: Trait) -> Mask:
        return np.asarray(self.traits & np.uint8(traits.value) > 0)

    @property
    def numeric(self) -> Mask:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def ambiguous(self) -> Mask:
        return (self.point < self.comma) | (self.point > self.comma)

    def only(self, rows: Mask) -> "Spellings":
        """The same column without the other rows, or the texts that only they hold."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        moved = np.cumsum(used, dtype=np.int32) - np.int32(1)
        return replace(
            self,
            codes=moved[codes],
            texts=self._only_texts(used),
            point=self.point[used],
            comma=self.comma[used],
            traits=self.traits[used],
            affixes={int(moved[at]): pair for at, pair in self.affixes.items() if used[at]},
        )

    def text(self, at: int) -> str:
        return str(self.texts[at])

    def texts_at(self, chosen: Mask | None = None) -> list[str]:
        texts = self.texts if chosen is None else self._only_texts(chosen)
        return texts if isinstance(texts, list) else texts.to_pylist()

    def _only_texts(self, chosen: Mask) -> Any:
        if isinstance(self.texts, list):
            return [self.texts[at] for at in np.flatnonzero(chosen).tolist()]
        from fuzzykb.tables.readers.arrow_text import chosen_texts

        return chosen_texts(self.texts, chosen)


def spell(column: Any) -> Spellings:
    """Sort out a column of text, which is a list or an arrow array."""
    if isinstance(column, list):
        places: dict[str, int] = {}
        return _spell_each(np.array([places.setdefault(text, len(places)) for text in column]), list(places))
    from fuzzykb.tables.readers import arrow_text  # slow to import, and a small file doesn't need it

    codes, texts = arrow_text.distinct_texts(column)
    if len(texts) < _MANY_TEXTS:
        return _spell_each(codes, texts.to_pylist())
    spellings, others = arrow_text.spell_bulk(codes, texts)
    for at, text in zip(np.flatnonzero(others).tolist(), spellings.texts_at(others), strict=True):
        spellings.point[at], spellings.comma[at], spellings.traits[at], affixes = _read_text(text)
        if affixes:
            spellings.affixes[at] = affixes
    return spellings


def _spell_each(codes: NDArray[Any], given: Sequence[str]) -> Spellings:
    texts = [text.strip() for text in given]
    point, comma, traits, affixes = zip(*map(_read_text, texts), strict=True)
    around = {at: pair for at, pair in enumerate(affixes) if pair}
    return Spellings(codes, texts, np.array(point), np.array(comma), np.array(traits, np.uint8), around)


@lru_cache(maxsize=1 << 16)
def _read_text(text: str) -> tuple[float, float, int, tuple[str, str] | None]:
    key = name_key(text)
    tests = (
        not text,
        text == "?",
        key in MARKERS,
        "," in text,
        re.match(INTEGER, text),
        re.match(CODE, text),
    )
    traits = sum(1 << at for at, holds in enumerate(tests) if holds)  # in the order of `Trait`
    sign, rest = split_censored(key)
    rest, unit = match.groups() if (match := _WITH_UNIT.fullmatch(rest)) else (rest, "")
    numbers = [number_with_mark(rest, mark) for mark in ".,"]
    point, comma = (n if n is not None and math.isfinite(n) else math.nan for n in numbers)
    if unit:  # as it was written, since letter case tells a flag from a unit
        unit = text[text.find(rest) + len(rest) :] if rest in text else unit
    has_affixes = (sign or unit) and not (math.isnan(point) and math.isnan(comma))
    return point, comma, traits, (sign, unit) if has_affixes else None
