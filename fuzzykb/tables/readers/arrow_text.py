"""Shortcuts for large columns of text, in arrow. Each gives what `spellings` would, or leaves the text to it."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from fuzzykb.tables.arrow_arrays import texts_to_arrow, to_arrow, to_numpy
from fuzzykb.tables.readers.spellings import CODE, INTEGER, Mask, Numbers, Spellings, Trait

_SIMPLE = r"^-?[0-9]+([.,][0-9]+)?$"
_MAYBE_GROUPED = r"^-?[1-9][0-9]{0,2}[.,][0-9]{3}$"
# Words that are too long to be a marker, dates, and codes such as 3f2a.
_NO_NUMBER = r"(?s)^([A-Za-z].{4}|[0-9]+[-/:][0-9]|[0-9]+([A-DF-Za-df-z]|[eE][0-9]*[A-Za-z]))"
# Among no more values than this, `NA` may be a category.
_FEW_VALUES = 50
_TOP_ROWS = 2000


def split_rows(data: memoryview, width: int, separator: str, quote: str | None) -> list[Any] | None:
    """The columns of rows that each fill one line and have every field, or else None."""
    buffer, keys = pa.py_buffer(data), [str(at) for at in range(width)]
    if quote and not _is_plainly_quoted(buffer, separator, quote):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(buffer),
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False, block_size=_block_size(width)),
            pyarrow.csv.ParseOptions(
                delimiter=separator, quote_char=quote or False, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return [column.chunk(0) if column.num_chunks == 1 else column for column in table.columns]


def _block_size(width: int) -> int:
    """Each block costs some time for each column, so it must hold many rows."""
    return min(max(1 << 23, 4000 * width), 1 << 30)


def _is_plainly_quoted(buffer: Any, separator: str, quote: str) -> bool:
    """Whether quotes only stand around whole fields, on one line. Arrow would let a stray one pass."""
    mark = f"\\x{ord(separator):02x}"
    field = f"(?:{quote}(?:[^{quote}\\n]|{quote}{quote})*{quote}|[^{quote}{mark}\\n]*)"
    offsets = pa.py_buffer(np.array([0, buffer.size], np.int64))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, buffer])
    return bool(_matches(whole, f"\\A(?:{field}[{mark}\\n])*{field}\\z")[0])


def transposed(cells: list[str], width: int) -> list[Any]:
    array = texts_to_arrow(cells)
    return [array.take(to_arrow(np.arange(at, len(array), width))) for at in range(width)]


def joined(parts: tuple[Any, ...]) -> Any:
    return pa.chunked_array(parts)


def plain_numbers(column: Any) -> Numbers | None:
    """A column of numbers with a point, and gaps. None for any other, such as one of codes like 007."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    _, offsets_buffer, data_buffer = column.buffers()
    offsets = np.frombuffer(offsets_buffer, np.int32, len(column) + 1)
    if column.offset or not offsets[-1] or data_buffer[0] not in b"0123456789-?N":
        return None
    data = np.frombuffer(data_buffer, np.uint8, offsets[-1])
    offsets = offsets.astype(np.intp)  # or each `take` would do this
    starts, lengths = offsets[:-1], offsets[1:] - offsets[:-1]
    first, second = data.take(starts, mode="clip"), data.take(starts + 1, mode="clip")
    gaps = lengths == 0
    is_other = data - np.uint8(ord("-")) > ord("9") - ord("-")  # the cast refuses the / between . and 0
    letters = data[is_other].tobytes() if is_other.any() else b""
    if others := letters.translate(None, b"+eE"):
        queries = (lengths == 1) & (first == ord("?"))
        markers = (lengths == 2) & (first == ord("N")) & (second == ord("A"))
        if len(others) != np.count_nonzero(queries) + 2 * np.count_nonzero(markers):
            return None
        gaps |= queries | markers
    if ((first == ord("0")) & (lengths > 1) & (second - np.uint8(ord("0")) < 10)).any():
        return None
    valid = pa.py_buffer(np.packbits(~gaps, bitorder="little"))
    try:
        cast = pa.Array.from_buffers(pa.string(), len(column), [valid, offsets_buffer, data_buffer]).cast(
            "f8"
        )
    except pa.ArrowInvalid:
        return None
    values = np.where(gaps, np.nan, to_numpy(cast, np.float64))
    if (np.abs(values) >= 1e15).any() or (
        b"N" in others and len(np.unique(values[:2000])) <= _FEW_VALUES + 1
    ):
        return None
    points = np.count_nonzero(data == ord("."))
    grouped = 0
    if points:
        could_group = (lengths > 4) & (data.take(offsets[1:] - 4, mode="clip") == ord("."))
        grouped = int(np.count_nonzero(could_group & (np.abs(values) >= 1) & (np.abs(values) < 1000)))
    are_integers = not (points or b"e" in letters.lower())
    return Numbers(values, are_integers, bool(points > grouped), column if grouped else None)


def distinct_texts(column: Any) -> tuple[NDArray[Any], Any]:
    if isinstance(column, pa.ChunkedArray):
        column = column.cast(pa.large_string()).combine_chunks()
    if len(column) > 2 * _TOP_ROWS and len(column[:_TOP_ROWS].unique()) == _TOP_ROWS:
        return np.arange(len(column), dtype=np.int32), column  # as with identifiers: few repeats, if any
    encoded = column.dictionary_encode()
    return to_numpy(encoded.indices, np.int32), encoded.dictionary


def chosen_texts(texts: Any, chosen: Mask) -> Any:
    return texts.filter(to_arrow(chosen))


def spell_bulk(codes: NDArray[Any], distinct: Any) -> tuple[Spellings, Mask]:
    """The spellings of simple numbers and of words, and which texts are neither."""
    texts = pc.utf8_trim_whitespace(distinct)
    simple = _matches(texts, _SIMPLE)
    point, traits = np.full(len(texts), np.nan), np.zeros(len(texts), np.uint8)
    spellings = Spellings(codes, texts, point, point.copy(), traits)
    if simple.any():
        numbers = chosen_texts(texts, simple)
        values = to_numpy(pc.replace_substring(numbers, ",", ".").cast(pa.float64()), np.float64)
        has_comma, has_point = (to_numpy(pc.match_substring(numbers, mark), bool) for mark in ",.")
        other, grouped = np.full(len(numbers), np.nan), _matches(numbers, _MAYBE_GROUPED)
        other[grouped] = np.rint(values[grouped] * 1000)
        spellings.point[simple] = np.where(has_comma, other, values)
        spellings.comma[simple] = np.where(has_point, other, values)
        traits[simple] = (
            has_comma * Trait.COMMA.value
            + _matches(numbers, INTEGER) * Trait.INTEGER.value
            + _matches(numbers, CODE) * Trait.CODE.value
        )
    return spellings, ~simple & ~_matches(texts, _NO_NUMBER)


def _matches(texts: Any, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(texts, pattern), bool)
