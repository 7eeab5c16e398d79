"""Units inside a column's name: `Creatinine [µmol/l]`, `glucose, mg/dL`, `weight_kg`."""

import re
from functools import lru_cache
from typing import NamedTuple

from fuzzykb.units.parsing import is_known, plain_text, unbracketed

_LONGEST = 200
_BRACKETED = r"(.*\S)\s*(?:\(\s*(?:in )?([^()]+)\)|\[\s*(?:in )?((?:[^\[\]]|\[\w+\])+)\])"
_BREAK = r"(?:[\s_]+in)?[\s_,:.]+|\s[-/]\s|/(?!kg|m2)(?=[^/]+/)"
# In brackets, these are as often a side, a sex, a minimum or a label.
_DOUBTFUL = re.compile(r"[a-fi-rt-z1]|min|in|[a-z]/[a-z]|[^/]*\b(cells?|units?|second)", re.IGNORECASE)
_TIMES = r"(?i)(day|week|month|hour|minute)s"  # at the end of a name, these are as often a time point
# A concentration that is misspelt or in another script, and not a ward such as Med/Surg.
_PER_LITRE = r"(?i)[^\W\d_]{2,9}/[dmµμuдм]?[lл]"
_PLAIN = (
    r"(?i)kgs?|lbs?|[cm]m|mm ?hg|mm\[hg\]|kpa|bpm|ml|mg|°[cf]|cel|\[\w+\]|deg[cf]|%|years|yrs|inch(es)?"
    r"|(day|week|month|hour|minute)s|celsius|fahrenheit|pounds|.*\w[\w\]] ?/.+|.*/.*\w\w.*|[gul]/l|m/s"
)


class Header(NamedTuple):
    """`is_plain` says that `unit` could hardly be anything but a unit."""

    name: str
    unit: str
    is_plain: bool


def is_unmistakable(unit: str) -> bool:
    """Whether a text is a unit wherever it stands, unlike F, which is also a sex. It need not be a known one."""
    text = unbracketed(plain_text(unit))
    return bool(re.fullmatch(_PER_LITRE, text) or (is_known(unit) and re.fullmatch(_PLAIN, text)))


def _is_unit(text: str) -> bool:
    return is_known(text) or is_unmistakable(text)


@lru_cache(maxsize=4096)
def split_header(header: str) -> tuple[Header, ...]:
    """Each way to read a column's name as a name and a unit, the longest unit first."""
    header = header.strip()
    if header.isalnum() or len(header) > _LONGEST:
        return ()
    if (match := re.fullmatch(_BRACKETED, header)) and _is_unit(unit := (match[2] or match[3]).strip()):
        is_plain = not _DOUBTFUL.fullmatch(unit) or is_unmistakable(unit)
        return (Header(match[1].rstrip(" _,"), unit, is_plain),)
    found = []
    for gap in re.finditer(_BREAK, header):
        name, unit = header[: gap.start()], header[gap.end() :]
        if is_known(slashed := re.sub(r"_(per_)?", "/", unit)):
            unit = slashed
        # After a number it is a time or a dose, as in `pain_6_months`.
        if name and not unit[:1].isdigit() and not re.search(r"(\b|_)\d+$", name) and _is_unit(unit):
            found.append(
                Header(name, unbracketed(unit), is_unmistakable(unit) and not re.fullmatch(_TIMES, unit))
            )
    return tuple(found)
