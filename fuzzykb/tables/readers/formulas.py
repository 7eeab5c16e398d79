"""Finding a workbook's formulas that have no stored value, which its reader gives as empty cells."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from fuzzykb.errors import TableError

# What such a cell is read as. Like an error, it is no number and no gap.
NO_VALUE = "#FORMULA!"
ADVICE = "Open it in a spreadsheet and save it."
_BARE_OPEN_FORMULA = rb"<table:table-cell(?![^<>]*value-type)[^<>]* table:formula=[^<>]*/>"


def uncomputed_cells(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[int, int]]:
    """Rows and columns from 0. A program that writes a formula, unlike a spreadsheet, doesn't work it out."""
    if "content.xml" in archive.namelist() and re.search(_BARE_OPEN_FORMULA, archive.read("content.xml")):
        raise TableError(f"the workbook has a formula with no stored value. {ADVICE}")
    if "xl/workbook.xml" not in archive.namelist():
        return
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    part = _part_of(archive, book, sheet)
    if part is None or not re.search(rb"<(\w+:)?f[ >/]", archive.read(part)):
        return
    # Some of them store a 0, and ask for every formula to be worked out on opening.
    is_stale = any(entry.get("fullCalcOnLoad") in ("1", "true") for entry in book.iterfind("{*}calcPr"))
    row = -1
    with archive.open(part) as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag.rpartition("}")[2] != "row":
                continue
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element.iterfind("{*}c"):
                column = _column_of(cell.get("r", "")) if "r" in cell.attrib else column + 1
                if cell.find("{*}f") is not None and _lacks_value(cell, is_stale):
                    yield row, column
            element.clear()


def _lacks_value(cell: ElementTree.Element, is_stale: bool) -> bool:
    value = cell.findtext("{*}v")
    if cell.get("t") in ("str", "inlineStr"):  # a formula may well give empty text
        return value is None and cell.find("{*}is") is None
    return not value or (is_stale and value == "0")


def _part_of(archive: zipfile.ZipFile, book: ElementTree.Element, sheet: str) -> str | None:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for entry in book.iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in entry.attrib.items() if key.endswith("}id")), None)
        if entry.get("name") == sheet and link in targets:
            return posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")
    return None


def _column_of(reference: str) -> int:
    letters = reference.rstrip("0123456789").upper()[:3]
    return sum((ord(letter) - ord("A") + 1) * 26**at for at, letter in enumerate(reversed(letters))) - 1
