"""A file's cells as text, column by column, with the line that each row came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from itertools import chain
from typing import Any

import numpy as np

from fuzzykb.errors import FuzzyKBError, OptionError, TableError
from fuzzykb.model.cells import plain
from fuzzykb.model.names import counted, listed, show, tidy
from fuzzykb.tables.readers.read_options import ReadOptions
from fuzzykb.tables.views import Positions

# A row's line number and its fields.
Record = tuple[int, list[str]]
MOST_CELLS = 100_000_000
# Fewer cells than this are sorted out in Python before arrow would have loaded.
FEW_CELLS = 20_000
_BLOCK_CELLS, _BLOCK_ROWS = 200_000, 200


@dataclass
class TableSource:
    """The file being read, and the notes so far. A workbook has rows where a text file has lines."""

    name: str
    options: ReadOptions
    expected: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)
    line_word: str = "line"
    stores_numbers: bool = False
    # The row of units under the header, by the key of each name; and by position, those that have changed since.
    units: dict[str, str] = field(default_factory=dict)
    changed_units: dict[int, str] = field(default_factory=dict)
    # For a file read in pieces: each column's decimal mark as its own numbers showed it, and as it was applied.
    shown_marks: dict[str, str | None] = field(default_factory=dict)
    used_marks: dict[str, str] = field(default_factory=dict)
    is_first: bool = True
    is_last: bool = True

    def lines(self, numbers: Sequence[int]) -> str:
        return f"{self.line_word}{'s' if len(numbers) > 1 else ''} {listed(list(map(str, numbers)), most=5)}"

    def error(self, line: int, message: str) -> FuzzyKBError:
        return TableError(f"{self.name}, {self.line_word} {line}: {message}", file=self.name, line=line)

    def given_names(self, count: int) -> list[str]:
        """The names from `--columns`, for a table with this many columns."""
        names = [tidy(name) for name in self.options.columns]
        if len(names) != count:
            raise OptionError(
                f"--columns gives {counted(len(names), 'name')}, "
                f"but {self.name} has {counted(count, 'column')}",
                file=self.name,
            )
        return names


@dataclass
class Grid:
    """`columns` are lists of text, or in a large table arrow arrays. A name is empty where the header gives none."""

    names: list[str]
    columns: list[Any]
    lines: Positions
    separator: str | None = None


def extent(fields: Sequence[str]) -> int:
    """How many fields there are, up to the last that holds something."""
    count = len(fields)
    while count and not fields[count - 1].strip():
        count -= 1
    return count


def is_remark(text: str) -> bool:
    """Whether a lone cell is a sentence, such as `(12 rows affected)`, and not what is left of a patient's row."""
    words = text.split()
    return len(words) > (1 if set(text) & set("(#*:") else 2) and not words[0][0].isdigit()


def stored_text(cell: object) -> str:
    """A cell of a file that stores numbers and dates as such."""
    if type(cell) is float:
        text = repr(cell + 0.0).removesuffix(".0")
        # A fourth decimal keeps a stored 1.234 from ever being taken for 1,234.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if type(cell) is str or type(cell) is int:
        return str(cell)
    if isinstance(cell, date | time):
        return cell.isoformat()
    return "" if cell is None else show(plain(cell))


def gather(
    records: Iterable[Record], names: list[str], source: TableSource, separator: str | None = None
) -> Grid:
    """Rows as columns. A row that doesn't fit the header is an error, since its cells may have shifted."""
    width, needed = len(names), extent(names)
    lines: list[int] = []
    trimmed: list[int] = []
    blocks: list[list[Any]] = []
    rows: list[list[str]] = []
    previous, remark = 0, None  # a lone remark below an empty line is a footnote, unless rows follow it
    for line, fields in records:
        if len(fields) == 1 < needed and is_remark(fields[0]) and (remark or line > previous + 1 > 1):
            remark, fields = remark or line, [fields[0], *[""] * (width - 1)]
        elif remark and extent(fields):
            raise source.error(remark, _ragged(1, needed, separator))
        if len(fields) != width:
            filled = extent(fields)
            # In a table of one column, an empty line may be a patient, so it goes on to be counted.
            if not filled and width > 1:
                continue
            if filled and (filled > width or len(fields) < needed):
                raise source.error(
                    line, _ragged(filled if filled > width else len(fields), needed, separator)
                )
            if len(fields) > width:
                trimmed.append(line)
            fields = (fields + [""] * width)[:width]
        lines.append(previous := line)
        rows.append(fields)
        if len(rows) * width >= _BLOCK_CELLS and len(rows) >= _BLOCK_ROWS:
            blocks.append(_transposed(rows, width))
            rows = []
    if 0 < len(trimmed) < len(lines):
        source.notes.append(f"Dropped empty fields after the last column on {source.lines(trimmed)}.")
    columns: list[Any] = [list(column) for column in zip(*rows, strict=True)]
    if len(lines) * width >= FEW_CELLS:
        from fuzzykb.tables.readers.arrow_text import joined

        columns = list(map(joined, zip(*blocks, _transposed(rows, width), strict=True)))
    return Grid(names, columns, np.array(lines, np.intp), separator)


def _transposed(rows: list[list[str]], width: int) -> list[Any]:
    from fuzzykb.tables.readers.arrow_text import transposed

    return transposed(list(chain.from_iterable(rows)), width)


def _ragged(found: int, width: int, separator: str | None) -> str:
    advice = "Give it a field for each column, empty if the value is missing, or remove the line."
    if found > width:
        advice = f'Remove the extra field, or put quotes around a value that holds a "{separator or ","}".'
    return f"this row has {counted(found, 'field')}, but the table has {counted(width, 'column')}. {advice}"
