"""Reading a unit as laboratories, people and UCUM write it.

General libraries take a second to load, and cancel mmol/mol into a percentage, which is wrong for HbA1c.
Here what stands above the line never cancels what stands below it.
"""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from fuzzykb.units.symbols import CASED, IDIOMS, find_symbol

Dimension = tuple[tuple[str, int], ...]

_LONGEST = 40
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_REWRITES = (
    (r"\{?1[.,]73[ _]?m\^?2\}?", "bsa"),
    (r"\{(feu|ddu)\}", r" \1"),
    (r"\{[^}]*\}|[\[\]]| (creat\w*|crea?|cr)$| old$", ""),  # UCUM's remarks, and what a ratio is of
    (r"(?<![a-z])(deg(ree)?s?\.? ?|° )(?=[cf])", "°"),
    (r"°(?=[a-z]{2})", ""),
    (r"(?<=[mc]m) (?=hg|h2o)", ""),
    (r"(^| )per ", "/"),
    (r"^in (?=\S)", ""),
    (r"/\(?(\d+)[ .](?=[a-z])", r"/\1"),
    (r"(?:[x×*] ?)?10 ?(?:\^|\*\*?|e\+?) ?(\d\d?)", r" 10^\1 "),
    (r"^[x×*] ?1000 ?(?=/)", "10^3"),
    (r"^(.+) (feu|ddu)$", r"\2 \1"),
)
_FACTOR = r"(\d{1,3}(?=[a-z]))?(.+?)\^?(-?[1-3])?"


class Unit(NamedTuple):
    """A value in this unit is `value * size + zero` in the base units of `dimension`."""

    dimension: Dimension
    size: float = 1.0
    zero: float = 0.0


def plain_text(text: str) -> str:
    """Without typographic forms. A raised digit becomes `^` and the digit, so that 10⁹ isn't 109."""
    if not text.isascii():
        text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: "^" + raised[0].translate(_SUPERSCRIPTS), text)
        text = unicodedata.normalize("NFKC", text.replace("º", "°").replace("˚", "°"))
    return " ".join(text.split())


def unbracketed(text: str) -> str:
    text = text.strip()
    is_wrapped = text[:1] + text[-1:] in ("()", "[]") and not set(text[1:-1]) & set(text[0] + text[-1])
    is_wrapped |= bool(re.fullmatch(r"\{[^{}]+/[^{}]+\}", text))  # without a slash, it is a remark in UCUM
    return text[1:-1].strip() if is_wrapped else text


def is_known(text: str) -> bool:
    return bool(_known_readings(text))


def readings(text: str) -> tuple[Unit, ...]:
    """What a text can mean, the likelier first. A unit that is not known equals only itself."""
    own = re.sub(r"[\s._-]|s$", "", unbracketed(plain_text(text)).casefold())
    return _known_readings(text) or (Unit(((f'"{own}"', 1),)),)


@lru_cache(maxsize=4096)
def _known_readings(text: str) -> tuple[Unit, ...]:
    text = unbracketed(plain_text(text))
    if not text or len(text) > _LONGEST:
        return ()
    spellings = [text.casefold().removesuffix("."), *([CASED[text]] if text in CASED else [])]
    return tuple(filter(None, map(_parse, spellings)))


def _parse(text: str) -> Unit | None:
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = IDIOMS.get(text.replace(" ", ""), text)
    if symbol := find_symbol(text.strip()):
        return Unit(((symbol.dimension, symbol.power),) if symbol.dimension else (), symbol.size, symbol.zero)
    above, below, size = Counter[str](), Counter[str](), 1.0
    for at, part in enumerate(text.split("/")):
        words = re.findall(r"[^\s.·*()]+", part)
        if (at and not words) or ("1" in words and words[1:]):  # `1 mg/dL` is a result
            return None
        for word in words:
            if (factor := _factor(word, is_below=at > 0)) is None:
                return None
            dimension, power, amount = factor
            size *= amount
            if dimension:
                (above if power > 0 else below)[dimension] += power
    return Unit((*sorted(above.items()), *sorted(below.items())), size)


def _factor(word: str, is_below: bool) -> tuple[str, int, float] | None:
    """One word's dimension, its power and its size. Below the line it may have a count, as in mL/24h."""
    sign = -1 if is_below else 1
    if re.fullmatch(r"10\^\d\d?", word):
        return "", 0, 10.0 ** (sign * int(word[3:]))
    match = re.fullmatch(_FACTOR, word)
    count, letters, power = (None, word, None) if find_symbol(word) or not match else match.groups()
    symbol = find_symbol(letters)
    if symbol is None or symbol.dimension == "temperature" or (letters == "1" and (is_below or power)):
        return None
    if count and not (is_below and int(count)):
        return None
    exponent = sign * int(power or 1)
    return symbol.dimension, symbol.power * exponent, (int(count or 1) * symbol.size) ** exponent
