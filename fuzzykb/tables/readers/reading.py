"""Reading a table from a file, whose kind is told by its content."""

from __future__ import annotations

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from fuzzykb.errors import LimitError, OptionError, TableError
from fuzzykb.files import FilePath, reading
from fuzzykb.tables.matching.inputs import view_of
from fuzzykb.tables.readers.arff import is_arff, read_arff
from fuzzykb.tables.readers.delimited import read_delimited, read_more
from fuzzykb.tables.readers.frames import to_table
from fuzzykb.tables.readers.grid import Grid, TableSource
from fuzzykb.tables.readers.json_lines import is_json, read_json
from fuzzykb.tables.readers.read_options import NO_READ_OPTIONS, ReadOptions
from fuzzykb.tables.views import TableView
from fuzzykb.text import decode

if TYPE_CHECKING:
    import pandas as pd

MOST_HELD_BYTES = 2_000_000_000
PIECE_BYTES = 4_000_000
# Each piece costs some time for each column, so a very wide table is read in larger ones.
_USUAL_LINE_BYTES, _LARGEST_PIECE = 10_000, 12
_OTHER_TEXT = re.compile(r"\s*(<(!doctype|html|table|\?xml)|%PDF)", re.IGNORECASE)
# Cyrillic, Greek and the like come out of Windows-1252 as whole words of accented letters.
_FOREIGN_WORD = re.compile(r"(?<![A-Za-z])[^\W\x00-\x7f]{3,}(?![A-Za-z])")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_STATISTICAL = {
    "sav": rb"\$FL[23]@",
    "por": rb"(?s).{0,200}SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
}


@dataclass(frozen=True, eq=False)
class Table:
    """One row for each patient. `notes` say what was skipped or guessed."""

    frame: pd.DataFrame
    name: str
    notes: tuple[str, ...] = ()


def read_table(path: FilePath, options: ReadOptions = NO_READ_OPTIONS, expected: Sequence[str] = ()) -> Table:
    """Read a file, or standard input for `-`. `expected` column names help to find the header."""
    ((table, notes),) = read_pieces(path, options, expected, whole=True)
    return Table(table.to_frame(), _name_of(path), notes)


def read_pieces(
    path: FilePath, options: ReadOptions = NO_READ_OPTIONS, expected: Sequence[str] = (), whole: bool = False
) -> Iterator[tuple[TableView, tuple[str, ...]]]:
    """The same rows, some at a time where the file is CSV or Parquet, and each piece's notes."""
    source, rows = TableSource(_name_of(path), options, expected), 0
    with reading(path) as stream:
        try:
            for table in _read_tables(stream, source, whole):
                if table.rows:
                    notes, source.notes, rows = tuple(source.notes), [], rows + table.rows
                    yield table, notes
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise TableError(
                f"{source.name} is a damaged or unfinished gzip file", file=source.name
            ) from None
    if not rows:
        raise TableError(f"{source.name} has column names but no rows", file=source.name)


def _name_of(path: FilePath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def _read_tables(file: BinaryIO, source: TableSource, whole: bool) -> Iterator[TableView]:
    """The libraries of the other formats are slow to import, so each is loaded only for its own."""
    buffered = io.BufferedReader(file)  # type: ignore[type-var]
    is_packed = buffered.peek(2).startswith(b"\x1f\x8b")
    stream = gzip.GzipFile(fileobj=buffered) if is_packed else buffered
    head = stream.read(PIECE_BYTES)
    top = head[:100_000].decode("latin_1").removeprefix("ï»¿")
    if head.startswith(_WORKBOOKS):
        from fuzzykb.tables.readers.workbooks import read_workbook

        yield to_table(read_workbook(_rest(head, stream, source), source), source)
    elif source.options.sheet is not None:
        raise OptionError(f"{source.name} is not a workbook, so --sheet can't apply", file=source.name)
    elif head.startswith(b"PAR1") and b"\0" in head:
        from fuzzykb.tables.readers.parquet import read_parquet

        seekable = file.seekable() and not is_packed
        data = buffered if seekable else io.BytesIO(_rest(head, stream, source))
        yield from map(view_of, read_parquet(data, source, whole))
    elif kind := next((kind for kind, start in _STATISTICAL.items() if re.match(start, head)), None):
        from fuzzykb.tables.readers.statistical import read_statistical

        yield view_of(read_statistical(_rest(head, stream, source), kind, source))
    # UTF-16 has zero bytes, and can't be cut at a byte that looks like the end of a line.
    elif whole or len(head) < PIECE_BYTES or "\0" in top[:1000] or is_arff(top) or is_json(top):
        yield to_table(_read_text(_as_text(_rest(head, stream, source), source), source), source)
    else:
        yield from _delimited_pieces(head, stream, source)


def _read_text(text: str, source: TableSource) -> Grid:
    if is_json(text):
        return read_json(text, source)
    return read_arff(text, source) if is_arff(text) else read_delimited(text, source)[0]


def _delimited_pieces(data: bytes, stream: io.BufferedIOBase, source: TableSource) -> Iterator[TableView]:
    form, line = None, 1
    lines = _line_breaks(data, len(data))
    size = PIECE_BYTES * min(max(1, len(data) // max(1, lines) // _USUAL_LINE_BYTES), _LARGEST_PIECE)
    data += stream.read(size - PIECE_BYTES) if lines else b""
    while data:
        more = stream.read(size)
        # A little is always kept back, so that the table's last rows, and any total, are in the last piece.
        end = (
            _end_of_rows(data, len(data) - len(data) // 100, form.quote if form else '"')
            if more
            else len(data)
        )
        if not end:
            raise source.error(line, f"this line is over the limit of {PIECE_BYTES:,} bytes")
        text, source.is_last = _as_text(data[:end], source), not more
        source.is_first = form is None
        grid, form = (
            read_delimited(text, source) if form is None else (read_more(text, form, line, source), form)
        )
        line, data = line + _line_breaks(data, end), data[end:] + more
        del text
        yield to_table(grid, source)


def _line_breaks(data: bytes, end: int) -> int:
    mark = "\n" if b"\n" in data else "\r"
    return int(np.count_nonzero(np.frombuffer(data, np.uint8, end) == ord(mark)))


def _end_of_rows(data: bytes, limit: int, quote: str) -> int:
    """Just after the last line break before `limit`: one outside quotes, if there is one near."""
    mark = b"\n" if b"\n" in data else b"\r"
    last = end = data.rfind(mark, 0, limit) + 1
    quotes = data.count(quote.encode(), 0, end) if quote.encode() in data else 0
    while quotes % 2 and end > last - 100_000 and (earlier := data.rfind(mark, 0, end - 1) + 1):
        quotes, end = quotes - data.count(quote.encode(), earlier, end), earlier
    return last if quotes % 2 else end


def _as_text(data: bytes, source: TableSource) -> str:
    text = _decoded(data, source)
    del data
    controls = sum(letter < " " and letter not in "\0\t\n\r\x1a\x1b" for letter in text[:2000])
    if controls > 10 or _OTHER_TEXT.match(text):
        raise TableError(f"{source.name} is not a table. Save it as CSV, Excel or Parquet.", file=source.name)
    if "\0" in text or "\r" in text:
        text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\x1a")


def _decoded(data: bytes, source: TableSource) -> str:
    if encoding := source.options.encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError):
            raise TableError(
                f"{source.name} is not text in the encoding {encoding}.", file=source.name
            ) from None
    text, encoding = decode(data) or ("", None)
    is_western = encoding == "cp1252" and not text.isascii()
    if encoding is None or (is_western and _FOREIGN_WORD.search(text)):
        raise TableError(
            f"{source.name} is not a table in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or name its "
            "encoding, as in --encoding cp1251 for Cyrillic.",
            file=source.name,
        )
    if is_western:
        source.notes.append("Read the text as Windows-1252, since it is not UTF-8. --encoding names another.")
    return text


def _rest(head: bytes, stream: io.BufferedIOBase, source: TableSource) -> bytes:
    held = io.BytesIO()
    while head:
        if held.tell() + len(head) > MOST_HELD_BYTES:
            raise LimitError(
                f"{source.name} holds or unpacks to more than {MOST_HELD_BYTES:,} bytes. Split it.",
                file=source.name,
            )
        held.write(head)
        head = stream.read(PIECE_BYTES)
    return held.getvalue()
