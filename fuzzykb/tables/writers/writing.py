"""Results as Parquet, or as CSV that is safe to open in a spreadsheet or print to a terminal."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from fuzzykb.model.cells import parse_number, plain
from fuzzykb.model.names import printable, show
from fuzzykb.tables.matching.inputs import view_of
from fuzzykb.tables.readers.grid import FEW_CELLS
from fuzzykb.tables.views import Cells

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_RISKY_START = re.compile(rf"\n[ {re.escape(''.join(_FORMULA_STARTS))}]")


def csv_text(frame: pd.DataFrame) -> str:
    table = view_of(frame)
    return csv_bytes(table.names, [table.cells(at) for at in range(len(table.names))], table.rows).decode()


def csv_bytes(names: Sequence[object] | None, columns: list[Cells], rows: int) -> bytes:
    """Without `names`, there is no header. Each distinct cell of a coded column is spelt once."""
    header = b"" if names is None else ",".join(map(field, names)).encode() + b"\n"
    if rows * len(columns) >= FEW_CELLS and rows > len(columns):
        from fuzzykb.tables.writers.arrow_writing import (
            csv_rows,  # slow to import, and far quicker on many rows
        )

        return header + csv_rows(columns)
    texts = [Cells(np.array(fields(column.values), object), column.codes).by_row() for column in columns]
    return header + "".join(",".join(row) + "\n" for row in zip(*texts, strict=True)).encode()


@contextmanager
def table_writer(stream: IO[bytes], as_parquet: bool) -> Iterator[Callable[[Any], object]]:
    """Takes the pieces of a result: CSV as bytes, or arrow tables."""
    if not as_parquet:
        yield stream.write
        return
    import pyarrow.parquet  # slow to import

    with ExitStack() as stack:
        writers: list[Any] = []

        def write(table: Any) -> None:
            if not writers:  # the first piece gives the schema
                writers.append(stack.enter_context(pyarrow.parquet.ParquetWriter(stream, table.schema)))
            writers[0].write_table(table)

        yield write


def fields(values: np.ndarray[Any, Any]) -> list[str]:
    cells = values.tolist()
    if values.dtype.kind in "if":
        return list(map(decimal if values.dtype.kind == "f" else str, cells))
    kinds = set(map(type, cells))
    if kinds <= {str, type(None)}:
        # One look at a whole column of identifiers is far quicker than one at each.
        texts = cells if kinds == {str} else [cell or "" for cell in cells]
        joined, lines = "".join(texts), "\n" + "\n".join(texts)
        if joined.isprintable() and '"' not in joined and not _RISKY_START.search(lines):
            has_marks = "," in joined or ";" in joined
            return (
                [f'"{text}"' if "," in text or ";" in text else text for text in texts]
                if has_marks
                else texts
            )
    return list(map(field, cells))


def decimal(number: float) -> str:
    """Twelve digits hide float noise. A long identifier in a column with gaps is a float too, and keeps all."""
    if number != number:
        return ""
    return f"{number + 0.0:.12g}" if -1e11 < number < 1e11 else show(number)


def field(cell: object) -> str:
    value = plain(cell)
    text = "" if value is None else printable(show(value))
    if not isinstance(value, str):
        return text
    if text.lstrip().startswith(_FORMULA_STARTS) and len(text) > 1 and parse_number(text) is None:
        text = "'" + text
    # A semicolon or a tab is the separator for some spreadsheets.
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',";\t\n') else text
