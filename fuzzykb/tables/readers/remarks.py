"""Text above and below a table, which is no patient but may state a unit."""

import re
from collections.abc import Iterator

from fuzzykb.model.names import name_key
from fuzzykb.tables.readers.grid import TableSource
from fuzzykb.units.catalogue import find_substance
from fuzzykb.units.conversions import header_unit, implied_substance, without_unit
from fuzzykb.units.headers import is_unmistakable

_LONGEST = 500
_CLAUSE_BREAK = re.compile(r"[;,]|\. ")
_TOKEN = re.compile(r"[^\s()\[\]:=]+")
_TIME = re.compile(r"(?i)(day|week|month|hour|minute|year|yr)s")
# A clause of only these words and a unit speaks of every column that the unit suits.
_GENERAL = re.compile(
    r"(all|the|are|is|in|as|si|lab(oratory)?|given|measured|reported|expressed"
    r"|(unit|value|result|level|concentration|measurement|note)s?| )*"
)
_LONGEST_NAME = 3


def take_units(line: int, fields: list[str], names: list[str], source: TableSource) -> None:
    """From a title such as `Glucose is in mmol/L`, `Units: glucose mmol/L; weight lb` or `All values in g/L`."""
    text = ";".join(fields)[:_LONGEST]
    keys = set(map(name_key, names))
    bare = re.sub(r"(?i)^[#\s]*(units?:)?", "", text)
    for part in map(str.strip, [*re.split(r"[;,]", bare), bare.replace(";", " ")]):
        if (unit := header_unit(part)) and (key := name_key(without_unit(part))) in keys:
            source.units[key] = unit
    for subject, unit in _statements(text):
        meant = _columns_meant(subject, unit, names)
        for name in meant:
            if not header_unit(name):
                source.units.setdefault(name_key(name), unit)
        if not meant and not _TIME.fullmatch(unit):
            source.notes.append(
                f"Found {unit} on {source.lines([line])}, but no column that it belongs to. "
                "--unit COL=UNIT gives a column's unit."
            )


def unit_stated(text: str) -> str | None:
    return next((unit for _, unit in _statements(text[:_LONGEST]) if not _TIME.fullmatch(unit)), None)


def _statements(text: str) -> Iterator[tuple[str, str]]:
    """Each unit with the words before it, or else after it. One that follows a number is only a quantity's."""
    before = ""
    for clause in _CLAUSE_BREAK.split(text):
        start = 0
        for token in _TOKEN.finditer(clause):
            if is_unmistakable(unit := token[0].rstrip(".")):
                words = clause[start : token.start()]
                if not re.search(r"(\s|^|[<>≤≥=])[\d.]+\s*$", words):
                    yield _words(words) or before or _words(clause[token.end() :]), unit
                start = token.end()
        before = _words(clause[start:])


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name_key(text)))


def _columns_meant(subject: str, unit: str, names: list[str]) -> list[str]:
    """Those that the words name, by their own names or by what they measure."""
    suited = {name: substance for name in names if (substance := implied_substance(name, unit))}
    if _GENERAL.fullmatch(subject):
        return [] if _TIME.fullmatch(unit) else list(suited)
    words = subject.split()
    phrases = {
        " ".join(words[at : at + length])
        for at in range(len(words))
        for length in range(1, _LONGEST_NAME + 1)
    }
    phrases |= {phrase.removesuffix("s") for phrase in phrases}
    substances = set(map(find_substance, phrases))
    # In `Glucose by age in mmol/L`, the unit can't be that of age.
    meant = [name for name in names if _words(name) in phrases and not find_substance(name)]
    known = [name for name in suited if suited[name] in substances]
    if known:
        return [*known, *meant] if "and" in words else known
    is_direct = [name for name in meant if _GENERAL.fullmatch(subject.replace(_words(name), "", 1))]
    return meant if "and" in words and not _TIME.fullmatch(unit) else is_direct
