"""Reading Weka's ARFF files."""

import re
from collections.abc import Iterator

from fuzzykb.errors import TableError
from fuzzykb.model.names import tidy
from fuzzykb.tables.readers.grid import Grid, Record, TableSource, gather

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)", re.IGNORECASE)
# As in Weka, commas and white space both part values, and % starts a comment.
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^\s,%'"][^\s,%]*|['"]""")
_WEIGHT = re.compile(r"\{\s*[\d.]+\s*\}")
_FIELD = re.compile(rf"""\s*({_QUOTED}|[^,'"\s][^,]*|)\s*(,|$)""")


def is_arff(text: str) -> bool:
    lines = (line.strip() for line in text[:1_000_000].split("\n", 5000))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return first.lower().startswith(("@relation", "@attribute"))


def read_arff(text: str, source: TableSource) -> Grid:
    """Declared types are not used, so that the file reads as the same table in CSV does."""
    lines = ((at, line.strip()) for at, line in enumerate(text.split("\n"), 1))
    lines = ((at, line) for at, line in lines if line and not line.startswith("%"))
    names = []
    for _, line in lines:
        if attribute := _ATTRIBUTE.match(line):
            names.append(tidy(_unquoted(attribute[1])))
        elif line.lower().startswith("@data") and names:
            names = source.given_names(len(names)) if source.options.columns else names
            return gather(_records(lines, len(names), source), names, source)
    raise TableError(
        f"{source.name} starts as an ARFF file, but lacks its @attribute or @data lines", file=source.name
    )


def _records(lines: Iterator[tuple[int, str]], width: int, source: TableSource) -> Iterator[Record]:
    mended, weighted = [], []
    for at, line in lines:
        if line.startswith("{"):
            raise source.error(at, "sparse ARFF rows can't be read. Save the file as ordinary ARFF or CSV.")
        tokens = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
        if len(tokens) == width + 1 and _WEIGHT.fullmatch(tokens[-1]):
            weighted.append(at)
            tokens.pop()
        if len(tokens) == width and "'" not in tokens and '"' not in tokens:
            # ARFF writes a missing value as ?, so an empty field can only be a slip.
            if ",," in line and ",," in re.sub(f"{_QUOTED}|%.*", "q", line).rstrip(","):
                mended.append(at)
            yield at, list(map(_unquoted, tokens))
        else:  # Weka would refuse it, but commas alone may settle it
            yield at, _fields(re.sub(r"\s%[^'\"]*$", "", line), at, source)
    if mended:
        source.notes.append(f"Read a doubled comma as one on {source.lines(mended)}.")
    if weighted:
        source.notes.append(f"Left out the weight of a row on {source.lines(weighted)}.")


def _fields(line: str, at: int, source: TableSource) -> list[str]:
    fields, start = [], 0
    while field := _FIELD.match(line, start):
        fields.append(_unquoted(field[1]))
        if not field[2]:
            return fields
        start = field.end()
    raise source.error(at, "a quote is not closed where its value ends")


def _unquoted(text: str) -> str:
    if not text.startswith(("'", '"')):
        return text
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], text[1:-1])
