"""Reading CSV, TSV and their kin."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from fuzzykb.tables.readers.dialect import sniff
from fuzzykb.tables.readers.grid import FEW_CELLS, Grid, Record, TableSource, gather
from fuzzykb.tables.readers.header import find_layout, head_of

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LETTERS_A_CELL = 5


class Form(NamedTuple):
    """What the top of a file settles for the rest."""

    separator: str
    quote: str
    names: list[str]


def read_delimited(text: str, source: TableSource) -> tuple[Grid, Form]:
    if text.startswith("```"):  # copied with its code fence
        text = re.sub(r"(?m)^```.*", "", text)
    if declared := _SEP_LINE.match(text):
        text = text[declared.end() - 1 :]
    separator, quote = (declared[1], '"') if declared else sniff(_lines(text), source.expected)
    text = _trimmed(text, separator, quote)
    records = _records(text, separator, quote, source)
    head = head_of(records)
    names, start = find_layout(head, source)
    form, grid = Form(separator, quote, names), None
    if start < len(head):
        offset = sum(map(len, islice(_lines(text), head[start][0] - 1)))
        grid = _read_regular(text, offset, head[start][0], form)
    return grid or gather(chain(head[start:], records), names, source, separator), form


def read_more(text: str, form: Form, line: int, source: TableSource) -> Grid:
    """A later piece of a file, which starts at `line`."""
    text = _trimmed(text, form.separator, form.quote)
    records = _records(text, form.separator, form.quote, source, line)
    return _read_regular(text, 0, line, form) or gather(records, form.names, source, form.separator)


def _trimmed(text: str, separator: str, quote: str) -> str:
    if separator == " ":
        return re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    # The strict reader allows no space after a closing quote.
    return (
        re.sub(rf"{quote} +(?={re.escape(separator)}|\n|$)", quote, text)
        if quote in text and f"{quote} " in text
        else text
    )


def _lines(text: str) -> Iterator[str]:
    return map(re.Match.group, _LINE.finditer(text))


def _records(text: str, separator: str, quote: str, source: TableSource, first: int = 1) -> Iterator[Record]:
    reader = csv.reader(
        _lines(text), delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    stray = f"a quote ({quote}) is not closed where its value ends. Remove it, or double it inside quotes."
    line = first
    try:
        for fields in reader:
            if first + reader.line_num - 1 > line and _swallows_rows(fields, separator):
                raise source.error(line, stray)
            yield line, fields
            line = first + reader.line_num
    except csv.Error as error:
        too_long = f"a value is longer than {csv.field_size_limit():,} characters, or {stray}"
        raise source.error(line, too_long if "limit" in str(error) else stray) from None


def _swallows_rows(fields: list[str], separator: str) -> bool:
    """Whether each line of a record would be a whole row, as when two stray quotes pair up."""
    lines = [line for line in separator.join(fields).split("\n") if line.strip()]
    whole = sum(line.count(separator) >= len(fields) - 1 for line in lines)
    return len(lines) > 1 and whole == len(lines)


def _read_regular(text: str, start: int, first_line: int, form: Form) -> Grid | None:
    """Arrow's far quicker reading of a large body with a whole row on each line, or else None."""
    separator, quote, names = form
    if len(text) < _LETTERS_A_CELL * FEW_CELLS or not separator.isascii() or separator == " ":
        return None
    from fuzzykb.tables.readers.arrow_text import split_rows

    body = memoryview(text.encode())[len(text[:start].encode()) :]
    columns = split_rows(body, len(names), separator, quote if text.find(quote, start) >= 0 else None)
    if columns is None:
        return None
    return Grid(names, columns, np.arange(first_line, first_line + len(columns[0])), separator)
