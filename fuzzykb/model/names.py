"""How names are compared, and how names and numbers are shown."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import zip_longest

Label = str | int | float | bool

# The columns that `predict` adds beside the outputs.
RESULT_COLUMNS = ("row", "status", "detail", "rule")


def tidy(text: str) -> str:
    """Text without stray spaces, with each accent in one form."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())


def name_key(name: object) -> str:
    """Two names with the same key are the same name: case, width and spacing don't count."""
    if type(name) is str and name.isascii() and name.isalnum():
        return name.lower()
    return tidy(unicodedata.normalize("NFKC", show(name))).casefold()


def show(value: object) -> str:
    """A label or number as people write it, to full precision."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return repr(float(value) + 0.0).removesuffix(".0")
    return str(value)


def span_words(span: tuple[float, float]) -> str:
    """`20 to 800`, or `0 or more`."""
    return f"{show(span[0])} or more" if span[1] == float("inf") else f"{show(span[0])} to {show(span[1])}"


def decimals_in(number: float) -> int:
    """How many decimals it takes to write a number."""
    return max(0, -int(Decimal(show(float(number))).as_tuple().exponent))


def printable(text: str) -> str:
    """Text that can't drive a terminal."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(
        "\ufffd" if unicodedata.category(letter) in ("Cc", "Cs") and letter not in "\n\t" else letter
        for letter in text
    )


def nearest(name: object, options: Iterable[object]) -> str | None:
    """The option that `name` was probably meant to be."""
    by_key = {name_key(option): show(option) for option in options}
    key = name_key(name)
    close = difflib.get_close_matches(key, by_key, n=1)
    longer = [other for other in by_key if min(len(key), len(other)) > 2 and (key in other or other in key)]
    return by_key[(close or longer)[0]] if close or longer else None


def suggest(name: object, options: Iterable[object], what: str = "The choices are") -> str:
    """A sentence that offers the nearest option, or lists them when none is near."""
    options = list(options)
    if match := nearest(name, options):
        return f'Did you mean "{match}"?'
    return f"{what} {listed([show(option) for option in options])}." if options else ""


def listed(words: Sequence[str], joiner: str = "and", most: int = 12) -> str:
    """`a, b and c`, cut short when there are many."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    """`1 rule`, `2 rules`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]], widest: int = 60) -> list[str]:
    """Rows as lines of left-aligned columns. A cell over `widest` sticks out rather than push the others."""
    cells = [[printable(cell).replace("\n", " ") for cell in row] for row in rows]
    columns = zip_longest(*cells, fillvalue="")
    widths = [max((len(cell) for cell in column if len(cell) <= widest), default=0) for column in columns]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
