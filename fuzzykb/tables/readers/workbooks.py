"""Reading Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Sequence
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from fuzzykb.errors import FuzzyKBError, LimitError, TableError
from fuzzykb.model.names import counted, listed, name_key, suggest
from fuzzykb.tables.readers.formulas import ADVICE, NO_VALUE, uncomputed_cells
from fuzzykb.tables.readers.grid import MOST_CELLS, Grid, Record, TableSource, gather, stored_text
from fuzzykb.tables.readers.header import find_layout, head_of

MOST_WORKBOOK_BYTES = 2_000_000_000


def read_workbook(data: bytes, source: TableSource) -> Grid:
    source.line_word, source.stores_numbers = "row", True
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive and sum(member.file_size for member in archive.infolist()) > MOST_WORKBOOK_BYTES:
            raise LimitError(
                f"{source.name} unpacks to more than {MOST_WORKBOOK_BYTES:,} bytes", file=source.name
            )
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _choose_sheet(book, source)
        records = _records(book, sheet, list(uncomputed_cells(archive, sheet)) if archive else [], source)
    except FuzzyKBError:
        raise
    except (CalamineError, zipfile.BadZipFile, ParseError, KeyError, ValueError):
        raise TableError(
            f"{source.name} can't be opened as a workbook. It may be damaged, locked with a password, "
            "or a zip archive that needs unpacking.",
            file=source.name,
        ) from None
    names, start = find_layout(head_of(iter(records)), source)
    return gather(records[start:], names, source)


def _choose_sheet(book: CalamineWorkbook, source: TableSource) -> str:
    if (asked := source.options.sheet) is not None:
        for name in book.sheet_names:
            if name_key(name) == name_key(asked):
                return name
        hint = suggest(asked, book.sheet_names, "Its sheets are")
        raise TableError(f'{source.name} has no sheet "{asked}". {hint}', file=source.name)
    names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    if len(names) == 1:
        return names[0]
    wanted = set(map(name_key, source.expected))
    merits = {}
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height:
            top = {name_key(cell) for row in sheet.to_python(nrows=30) for cell in row}
            merits[name] = (len(wanted & top), sheet.height > 1 and sheet.width > 1)
    if not merits:
        raise TableError(f"{source.name} is empty", file=source.name)
    chosen = max(merits, key=merits.__getitem__)
    if others := [f'"{name}"' for name in merits if name != chosen]:
        source.notes.append(f'Read the sheet "{chosen}", not {listed(others, "or")}. --sheet NAME chooses.')
    return chosen


def _records(
    book: CalamineWorkbook, name: str, uncomputed: list[tuple[int, int]], source: TableSource
) -> list[Record]:
    """An error is read as a CSV file would hold it, and never as an empty cell."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    start = sheet.start or (0, 0)
    corners: list[tuple[int, int]] = [start, sheet.end or start, *uncomputed]
    top, bottom = min(row for row, _ in corners), max(row for row, _ in corners)
    left, right = min(column for _, column in corners), max(column for _, column in corners)
    if (bottom + 1 - top) * (right + 1 - left) > MOST_CELLS:
        raise LimitError(
            f"{source.name} has more than {MOST_CELLS:,} cells. Save it as CSV or Parquet.", file=source.name
        )
    rows = [[""] * (right + 1 - left) for _ in range(top, bottom + 1)]
    stored: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
    for at, cells in enumerate(stored, start[0] - top):
        texts = [cell.value if type(cell) is CellError else stored_text(cell) for cell in cells]
        rows[at][start[1] - left : start[1] - left + len(texts)] = texts
    for row, column in uncomputed:
        rows[row - top][column - left] = NO_VALUE
    if uncomputed:
        source.notes.append(
            f"The workbook has {counted(len(uncomputed), 'formula')} with no stored value, "
            f"first on row {uncomputed[0][0] + 1}. {ADVICE}"
        )
    return list(enumerate(rows, top + 1))
