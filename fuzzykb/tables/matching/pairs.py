"""Cells that hold two numbers, such as a blood pressure of `120/80`."""

import re
from collections.abc import Sequence

from fuzzykb.model import Input
from fuzzykb.model.cells import MARKERS, plain
from fuzzykb.model.names import name_key, show, tidy
from fuzzykb.units import substance_of

PRESSURES = ("systolic", "diastolic")
_ORDINALS = ("first", "second")
# Either may be unknown, as the diastolic is in `90/P` by palpation. A unit belongs to both.
_PAIR = re.compile(
    r"(\d+(?:[.,]\d+)?|[?-]) ?[/\\] ?(\d+(?:[.,]\d+)?|[?-]|p(?:alp\w*)?\b)([^/\d]*)", re.IGNORECASE
)
_FEW_PAIRS = 10


def halves(cell: object) -> tuple[str, str, str] | None:
    """The two numbers, and what follows them."""
    match = _PAIR.fullmatch(tidy(cell)) if isinstance(cell, str) else None
    return (match[1], match[2], match[3]) if match else None


def half_of(cell: object, side: int) -> object:
    """One number of a pair. A lone number could be either, so it is made unreadable."""
    if pair := halves(cell):
        return pair[side] + pair[2] if pair[side][0].isdigit() else None
    value = plain(cell)
    return None if value is None or name_key(value) in MARKERS else f"{show(value)}/?"


def half_names(cells: Sequence[object]) -> tuple[str, str] | None:
    """What to call the two numbers of a column, if its distinct cells are pairs and not dates or grades."""
    pairs = [
        pair[:2] for pair in map(halves, cells) if pair and pair[0][0].isdigit() and pair[1][0].isdigit()
    ]
    if not pairs or 2 * len(pairs) <= len(cells):
        return None
    numbers = [(float(first.replace(",", ".")), float(second.replace(",", "."))) for first, second in pairs]
    if sum(40 <= first <= 320 and 15 <= second < first for first, second in numbers) >= 0.8 * len(pairs):
        return PRESSURES
    smaller, larger = sorted(map(max, zip(*numbers, strict=True)))
    is_date = larger > 1000 or (smaller <= 12 and larger <= 31)
    is_code = any(re.match(r"0\d", half) for pair in pairs for half in pair)
    return None if is_date or is_code or len(pairs) <= _FEW_PAIRS else _ORDINALS


def split_half_name(name: str) -> tuple[str, int] | None:
    """The column and the side that a name such as `BP diastolic` stands for."""
    column, _, word = name_key(name).replace("_", " ").rpartition(" ")
    words = (*PRESSURES, *_ORDINALS)
    return (name_key(name)[: len(column)], words.index(word) % 2) if column and word in words else None


def side_of(variable: Input) -> int | None:
    """Which number of a pair an input would be."""
    substance = substance_of(variable)
    names = f"{name_key(variable.name)} {substance.name if substance else ''}"
    sides = [side for side, word in enumerate(PRESSURES) if word in names or f"{word[0]}bp" in names]
    named = split_half_name(variable.name)
    return named[1] if named else sides[0] if len(sides) == 1 else None
