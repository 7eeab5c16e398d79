"""Units that a table gives for itself."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence

from fuzzykb.errors import UnitError
from fuzzykb.model import Input
from fuzzykb.model.cells import MARKERS, CellReader, State, plain
from fuzzykb.model.names import name_key, show, tidy
from fuzzykb.model.quantities import Quantity, split_quantity
from fuzzykb.units import conversion
from fuzzykb.units.conversions import header_unit
from fuzzykb.units.headers import is_unmistakable
from fuzzykb.units.parsing import is_known, unbracketed

# Where a table gives units but not this one, a number could be in any, and so is refused.
NO_UNIT = "(no unit)"
# A row of units may hold these for a column that has none.
_NO_UNIT = re.compile(
    r"[–—#n]|(ratio|index|text|count|number|numeric|integer|value|point|score|code|unitles|no unit)s?"
    r"|\d+ ?[-–/=].*\d.*|\d ?=.*|y(es)?/no?"
)
# A number follows no letters but a flag, as in `H 7.8`.
_WORD_START = re.compile(r"[a-zA-Z][!-~]{2}")
_UNIT_LIKE = re.compile(r"[^\W\d_][\w/]*|/\w+")
# A concentration or an amount, however it is spelt: `mmoll`, `mg dl`, `mmol\\l`, `mmol/Ltr`, `毫摩尔/升`.
_AMOUNT = r"(?:[mμunp]|micro|milli)mole?s?"
_ROUGH_UNIT = re.compile(
    r"(?:(?:[mμunp]|mc|micro|milli)(?:mole?s?|eq|g|iu|kat)|g|iu)[ _.·\\/-]*(?:per[ _])?[dmμu]?(?:l|ltr?|lit(?:er|re))"
    rf"|{_AMOUNT}|.{{1,4}}/[分毫]?升|si(?: units?)?"
)
# Up to this many distinct cells such as `5 mg` or `1 low` are grades.
_MOST_GRADES = 10
_CELLS_TO_JUDGE = 200


def stated_unit(text: object) -> str | None:
    """The unit in a cell of a row or a column of units, if it gives one."""
    unit = unbracketed(tidy(show(text))) if plain(text) is not None else ""
    return None if name_key(unit) in MARKERS or _NO_UNIT.fullmatch(name_key(unit)) else unit


def looks_like_unit(text: str) -> bool:
    """Whether a text is surely meant as a unit, though it may be none that is known."""
    return is_unmistakable(text) or bool(_ROUGH_UNIT.fullmatch(name_key(unbracketed(text))))


def is_clear_unit(text: str) -> bool:
    """Whether it is known, and not a `mmol` that people say for mmol/L."""
    return is_known(text) and not re.fullmatch(_AMOUNT, name_key(text))


def unit_within(name: str) -> str | None:
    """A unit at the end of a name or a label, or else a concentration anywhere in it, even a misspelt one."""
    if unit := header_unit(name):
        return unit
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", name)
    words = [word for word in re.split(r"[\s_()\[\],;:]+", spaced) if word]
    for at, word in enumerate(words):
        # `SI` may be a stroke index, and after a number the unit is a limit's.
        is_concentration = len(word) > 3 and _ROUGH_UNIT.fullmatch(name_key(word))
        if is_concentration and not (at and re.fullmatch(r"[<>≤≥=]*[\d.]+", words[at - 1])):
            return word
    return None


def is_same_unit(unit: str, other: str) -> bool:
    way = conversion(unit, other)
    return way is not None and not way.changes


def agreed_unit(column: Hashable, units: dict[str, str | None]) -> str | None:
    """One column's unit, from where each was stated. The first wins over any that is not a known unit."""
    stated = [(place, unit) for place, unit in units.items() if unit]
    for place, unit in stated[1:]:
        if is_clear_unit(unit) and not is_same_unit(unit, stated[0][1]):
            raise UnitError(
                f'"{show(column)}" is in {unit} by {place}, but in {stated[0][1]} by {stated[0][0]}. '
                "Correct one of them.",
                column=show(column),
            )
    return stated[0][1] if stated else None


def with_unit(cell: object, unit: str) -> object:
    """A bare number as text that carries its column's unit. Any other cell stays as it is."""
    quantity = quantity_in(cell)
    return cell if quantity is None or quantity.unit else f"{quantity.sign}{quantity.number} {unit}"


def quantity_in(cell: object) -> Quantity | None:
    value = plain(cell)
    return None if value is None else split_quantity(show(value))


def unit_in_cells(cells: Sequence[object]) -> str | None:
    """The commonest unit, where most of a column's distinct cells carry one, as in `148 mg/dL`."""
    texts = [cell for cell in cells[:_CELLS_TO_JUDGE] if plain(cell) is not None]
    quantities = [quantity for quantity in map(quantity_in, texts) if quantity and quantity.ending]
    endings = Counter(quantity.unit for quantity in quantities)
    # Litres and hours look like flags, but a flag is neither on every result nor beside other units.
    if len(quantities) > 0.9 * len(texts) and not any(q.ending in ("H", "N") for q in quantities):
        endings += Counter(q.ending for q in quantities if q.ending in ("L", "l", "h"))
    known = Counter({unit: count for unit, count in endings.items() if is_known(unit)})
    own = Counter({unit: count for unit, count in endings.items() if _UNIT_LIKE.fullmatch(unit)})
    enough = max(_MOST_GRADES, len(texts) / 2)
    if known.total() > enough:
        return max(sorted(known), key=known.__getitem__)
    return next((unit for unit, count in own.items() if count > enough), None)


def has_flags(cells: Sequence[object]) -> bool:
    """Whether some of a column's distinct cells are flagged results, such as `1.2 H`, and not grades."""
    texts = [cell for cell in cells if isinstance(cell, str) and not cell[:2].isalpha()]
    if not any(quantity and quantity.is_flagged for quantity in map(split_quantity, texts)):
        return False
    quantities = [quantity for quantity in map(quantity_in, cells[:_CELLS_TO_JUDGE]) if quantity]
    numbers = {quantity.number for quantity in quantities}
    is_graded = len(numbers) <= _MOST_GRADES and all(re.fullmatch(r"\d|10", number) for number in numbers)
    return not is_graded and 2 * len(quantities) > min(len(cells), _CELLS_TO_JUDGE)


def plain_numbers(cells: Sequence[object], unit: str | None) -> list[float]:
    """Each cell's number, or NaN. What looks like a flag may be part of a grade, so it makes a word."""
    reader, numbers = CellReader(Input("", unit)), []
    for cell in cells:
        if isinstance(cell, str) and _WORD_START.match(cell):  # quick, for a column of a million identifiers
            numbers.append(math.nan)
            continue
        value, state = reader.read(cell)
        quantity = split_quantity(cell) if state == State.KNOWN and isinstance(cell, str) else None
        is_word = quantity and quantity.is_flagged and not (unit and is_same_unit(quantity.ending, unit))
        numbers.append(value if state == State.KNOWN and not is_word else math.nan)
    return numbers
