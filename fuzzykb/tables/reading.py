"""Reading a table from a file, whose kind is told by its content."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import pandas as pd

from fuzzykb.errors import FuzzyKBError
from fuzzykb.files import FilePath, reading
from fuzzykb.tables.arff import is_arff, read_arff
from fuzzykb.tables.delimited import read_delimited, read_more
from fuzzykb.tables.frames import to_frame
from fuzzykb.tables.grid import Source
from fuzzykb.tables.parquet import read_parquet
from fuzzykb.tables.read_options import NO_READ_OPTIONS, ReadOptions
from fuzzykb.tables.workbooks import read_workbook
from fuzzykb.text import decode

MOST_HELD_BYTES = 2_000_000_000
PIECE_BYTES = 4_000_000
# With every code page to choose from, a few accents among numbers are taken for Korean.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_OTHER_TEXT = re.compile(r'\s*(<(!doctype|html|table|\?xml)|\[?\s*\{\s*"|%PDF)', re.IGNORECASE)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, eq=False)
class Table:
    """One row for each patient. `notes` say what was skipped or guessed."""

    frame: pd.DataFrame
    name: str
    notes: tuple[str, ...] = ()


def read_table(path: FilePath, options: ReadOptions = NO_READ_OPTIONS, expected: Sequence[str] = ()) -> Table:
    """Read a file, or standard input for `-`. `expected` column names help to find the header."""
    (table,) = read_pieces(path, options, expected, whole=True)
    return table


def read_pieces(
    path: FilePath, options: ReadOptions = NO_READ_OPTIONS, expected: Sequence[str] = (), whole: bool = False
) -> Iterator[Table]:
    """The same rows, some at a time, where the file is CSV or Parquet. Each piece has its own notes."""
    source, rows = Source("standard input" if path == "-" else os.fspath(path), options, expected), 0
    with reading(path) as stream:
        try:
            for frame in filter(len, _read_frames(stream, source, whole)):
                if source.units:
                    frame.attrs["units"] = source.units
                notes, source.notes, rows = tuple(source.notes), [], rows + len(frame)
                yield Table(frame, source.name, notes)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise FuzzyKBError(f"{source.name} is a damaged or unfinished gzip file") from None
    if not rows:
        raise FuzzyKBError(f"{source.name} has column names but no rows")


def _read_frames(file: BinaryIO, source: Source, whole: bool) -> Iterator[pd.DataFrame]:
    buffered = io.BufferedReader(file)  # type: ignore[type-var]
    is_packed = buffered.peek(2).startswith(b"\x1f\x8b")
    stream = gzip.GzipFile(fileobj=buffered) if is_packed else buffered
    head = stream.read(PIECE_BYTES)
    if head.startswith(_WORKBOOKS):
        yield to_frame(read_workbook(_rest(head, stream, source), source), source)
    elif source.options.sheet is not None:
        raise FuzzyKBError(f"{source.name} is not a workbook, so --sheet can't apply")
    elif head.startswith(b"PAR1") and b"\0" in head:
        seekable = file.seekable() and not is_packed
        yield from read_parquet(
            buffered if seekable else io.BytesIO(_rest(head, stream, source)), source, whole
        )
    # UTF-16 has zero bytes, and can't be cut at a byte that looks like the end of a line.
    elif (
        whole or len(head) < PIECE_BYTES or b"\0" in head[:1000] or is_arff(head[:100_000].decode("latin_1"))
    ):
        text = _as_text(_rest(head, stream, source), source)
        yield to_frame(read_arff(text, source) if is_arff(text) else read_delimited(text, source)[0], source)
    else:
        yield from _delimited_pieces(head, stream, source)


def _delimited_pieces(data: bytes, stream: io.BufferedIOBase, source: Source) -> Iterator[pd.DataFrame]:
    form, line = None, 1
    while data:
        more = stream.read(PIECE_BYTES)
        # A little is always kept back, so that the table's last rows, and any total, are in the last piece.
        end = (
            _end_of_rows(data, len(data) - len(data) // 100, form.quote if form else '"')
            if more
            else len(data)
        )
        if not end:
            raise source.error(line, f"this line is over the limit of {PIECE_BYTES:,} bytes")
        text, source.is_last = _as_text(data[:end], source), not more
        grid, form = (
            read_delimited(text, source) if form is None else (read_more(text, form, line, source), form)
        )
        line, data = line + text.count("\n"), data[end:] + more
        del text
        yield to_frame(grid, source)


def _end_of_rows(data: bytes, limit: int, quote: str) -> int:
    """Just after the last line break before `limit`: one outside quotes, if there is one near."""
    mark = b"\n" if b"\n" in data else b"\r"
    last = end = data.rfind(mark, 0, limit) + 1
    quotes = data.count(quote.encode(), 0, end)
    while quotes % 2 and end > last - 100_000 and (earlier := data.rfind(mark, 0, end - 1) + 1):
        quotes, end = quotes - data.count(quote.encode(), earlier, end), earlier
    return last if quotes % 2 else end


def _as_text(data: bytes, source: Source) -> str:
    text = decode(data, source.name, _ENCODINGS) if data else ""
    del data
    controls = sum(letter < " " and letter not in "\0\t\n\r\x1a\x1b" for letter in text[:2000])
    if controls > 10 or _OTHER_TEXT.match(text):
        raise FuzzyKBError(f"{source.name} is not a table. Save it as CSV, Excel, Parquet or ARFF.")
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _rest(head: bytes, stream: io.BufferedIOBase, source: Source) -> bytes:
    held = io.BytesIO()
    while head:
        if held.tell() + len(head) > MOST_HELD_BYTES:
            raise FuzzyKBError(
                f"{source.name} holds or unpacks to more than {MOST_HELD_BYTES:,} bytes. Split it."
            )
        held.write(head)
        head = stream.read(PIECE_BYTES)
    return held.getvalue()
