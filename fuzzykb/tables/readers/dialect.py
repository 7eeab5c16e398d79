"""Telling a text table's separator and quote character from the top of the file."""

import re
from collections import Counter
from collections.abc import Iterable

from fuzzykb.model.names import name_key

_SEPARATORS = ",;\t|"
_QUOTED = {
    '"': re.compile(r'"[^"]*"'),
    "'": re.compile(r"(?<![^,;\t|\n ])'[^'\n]*(?:''[^'\n]*)*'(?![^,;\t|\n ])"),
}
_MOST_LINES, _FEWEST_LINES, _ENOUGH_LETTERS = 60, 12, 200_000


def sniff(lines: Iterable[str], expected: Iterable[str]) -> tuple[str, str]:
    """The separator is the mark that the most lines have equally often. `expected` are column names."""
    top = _top(lines)
    quote = "'" if _is_single_quoted(top) else '"'
    bare = _QUOTED[quote].sub("q", top).splitlines()
    if not bare or [name_key(bare[0][:1000])] == [name_key(name) for name in expected]:
        return "\x1f", quote  # one column, so any commas are decimal
    body = bare[len(bare) // 3 :]
    found = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in body) >= len(body)]
    # Decimal commas can be as regular as the semicolons or tabs between them.
    found = [mark for mark in found if mark != "," and _is_steady(mark, bare)] or found
    if found:
        return max(found, key=lambda mark: _regularity(mark, bare)), quote
    spaced = [" ".join(line.split()) for line in bare]
    return (" " if _is_steady(" ", spaced) and re.search(r"\d [\d?.-]", spaced[-1]) else ","), quote


def _top(lines: Iterable[str]) -> str:
    top, letters = [], 0
    for line in filter(str.strip, lines):
        top.append(line)
        letters += len(line)
        if len(top) == _MOST_LINES or (len(top) >= _FEWEST_LINES and letters > _ENOUGH_LETTERS):
            break
    return "".join(top)


def _is_single_quoted(text: str) -> bool:
    """Whether single quotes stand around whole fields, and nowhere else."""
    if "'" not in text or '"' in text:
        return False
    rest = _QUOTED["'"].sub("\0", text)
    return "'" not in rest and not re.search(r"[^,;\t|\n \0] *\0|\0 *[^,;\t|\n \0]", rest)


def _regularity(mark: str, lines: list[str]) -> tuple[int, int]:
    """How many lines share the commonest count of `mark`, and that count."""
    counts = Counter(count for line in lines if (count := line.count(mark)))
    return max((agreeing, count) for count, agreeing in counts.items())


def _is_steady(mark: str, lines: list[str]) -> bool:
    """Whether nearly all lines have the same number of `mark`, and one near the top too."""
    body = lines[len(lines) // 3 :]
    count, agreeing = Counter(line.count(mark) for line in body).most_common(1)[0]
    top = lines[: len(lines) // 3] or lines[:1]
    # Commas that are as steady and start higher up are the separator; the mark is then in a value.
    if top[0].count(mark) == 0 and 0 < top[0].count(",") == body[-1].count(",") == body[0].count(","):
        return False
    return count > 0 and agreeing >= 0.8 * len(body) and any(mark in line for line in top)
