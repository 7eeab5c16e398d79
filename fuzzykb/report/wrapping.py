"""Fitting tables of users' names to a narrow page, without breaking a word that has room."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from lark import Token
from markupsafe import Markup

from fuzzykb.language.tokens import quoted, text_of
from fuzzykb.model.names import printable

# In letters: a word that is never broken, and a name that is long enough to part at its underscores.
_SHORT_WORD, _LONG_NAME = 11, 24
_CELL_PADDING_PX = 12
# East Asian text may wrap between any two letters, but a column one letter wide can't be read.
_NARROWEST_CJK = 7
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')


def text_width(text: str) -> float:
    """In letters. One of East Asia takes nearly two, and a capital more than one."""
    return sum(
        1.75 if unicodedata.east_asian_width(letter) in "WF" else 1.2 if letter.isupper() else 1
        for letter in text
    )


def wrapped(text: str, letters: int) -> str:
    """On as many lines as it needs. Nothing is cut, since two names may differ only at their ends."""
    text = " ".join(printable(text).split())
    return "\n".join(
        textwrap.wrap(text, max(2, int(letters * len(text) / max(len(text), text_width(text), 1))))
    )


def readable(text: str) -> str:
    """A rule's words without the backslashes that the file needs inside quotes."""

    def unescaped(found: re.Match[str]) -> str:
        plain = text_of(Token("STRING", found[0]))
        return f"“{plain}”" if "\\" in found[0] and quoted(plain) == found[0] else found[0]

    return _QUOTED.sub(unescaped, text)


def breakable(text: str) -> Markup:
    """Readable text, in which a long name wraps after an underscore."""
    parts = re.split(rf"(\w{{{_LONG_NAME},}})", readable(text))
    return Markup().join(
        Markup("_<wbr>").join(part.split("_")) if at % 2 else part for at, part in enumerate(parts)
    )


def least_widths(rows: Iterable[Sequence[str]]) -> list[str]:
    """A CSS length for each column: its longest word's, or for long words, a share of what the short ones leave."""
    widths = [_longest_word(column) for column in zip_longest(*rows, fillvalue="")]
    short = [width for width in widths if width <= _SHORT_WORD]
    left = f"100cqw - {sum(short)}ch - {_CELL_PADDING_PX * len(short)}px"
    lengths = [f"{width}ch + {_CELL_PADDING_PX}px" for width in widths]
    return [
        f"calc({length})" if width in short else f"min({length}, ({left}) / {len(widths) - len(short)})"
        for width, length in zip(widths, lengths, strict=True)
    ]


def _longest_word(cells: Iterable[str]) -> int:
    words = list({word for cell in cells for word in cell.split(" ")})
    has_cjk = [any(unicodedata.east_asian_width(letter) in "WF" for letter in word) for word in words]
    widths = (
        min(text_width(w), _NARROWEST_CJK) if cjk else text_width(w)
        for w, cjk in zip(words, has_cjk, strict=True)
    )
    return math.ceil(max(widths, default=0))
