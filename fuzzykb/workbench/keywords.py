"""The words to highlight, taken from the grammar so that the two can't drift apart."""

import re

from fuzzykb.grammar import parser
from fuzzykb.language.syntax_errors import STATEMENTS
from fuzzykb.model.variables import SHAPES

_KEYWORD_PRIORITY = 2


def keywords() -> dict[str, list[str]]:
    terminals = [t.pattern.value for t in parser("rules").terminals if t.priority >= _KEYWORD_PRIORITY]
    words = {word for pattern in terminals for word in re.findall(r"[a-z]+", re.sub(r"\\.", " ", pattern))}
    return {
        "statements": [*STATEMENTS, "locked"],
        "shapes": list(SHAPES),
        "others": sorted({*words, "point"}),
    }
