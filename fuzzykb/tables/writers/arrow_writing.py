"""Many rows of results at once, in arrow."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fuzzykb.model.cells import Floats, plain
from fuzzykb.model.names import show
from fuzzykb.tables.arrow_arrays import texts_to_arrow, to_arrow
from fuzzykb.tables.views import Cells
from fuzzykb.tables.writers.writing import decimal, fields

_DIGITS = 12
_POWERS = 10.0 ** np.arange(_DIGITS + 5)
_ROWS_AT_ONCE = 50_000
_EMPTY, _COMMA, _BREAK = texts_to_arrow(["", ",", "\n"])


def csv_rows(columns: list[Cells]) -> bytes:
    """Just what `writing.fields` would give, joined into lines."""
    distinct = [None if column.codes is None else _texts(column.values) for column in columns]
    parts = []
    for start in range(0, len(columns[0].by_row()), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        texts = [
            _texts(values[rows]) if codes is None or own is None else own.take(to_arrow(codes[rows]))
            for (values, codes), own in zip(columns, distinct, strict=True)
        ]
        texts[-1] = pc.binary_join_element_wise(texts[-1], _EMPTY, _BREAK)
        lines = pc.binary_join_element_wise(*texts, _COMMA)
        parts.append(lines.buffers()[2][: np.frombuffer(lines.buffers()[1], np.int32)[len(lines)]])
    return b"".join(parts)


def _texts(values: np.ndarray[Any, Any]) -> Any:
    if values.dtype.kind == "i":
        return to_arrow(values).cast(pa.string())
    return _decimals(values) if values.dtype.kind == "f" else texts_to_arrow(fields(values))


def _decimals(numbers: Floats) -> Any:
    """Arrow prints the shortest text for a number, so each is first rounded to its twelve digits."""
    gaps, size = np.isnan(numbers), np.abs(numbers)
    if ((numbers == np.floor(numbers)) & (size < 1e10) | gaps).all():
        return _shortest(np.where(gaps, 0, numbers).astype(np.int64), gaps)
    is_usual = (size >= 1e-4) & (size < 1e9)  # where neither Python nor arrow writes an exponent
    size = np.where(is_usual, size, 1.0)
    power = _POWERS[_DIGITS - 1 - np.floor(np.log10(size)).astype(np.intp)]
    scaled = size * power
    digits = np.rint(scaled)
    # Near a half, the multiplication's own rounding could tip the last digit.
    is_usual &= np.abs(scaled - digits) < 0.499
    is_fraction = is_usual & (numbers > 0) & (digits < power)
    if np.count_nonzero(is_fraction | gaps) > 0.95 * len(numbers):
        is_usual, texts = is_fraction, _fractions(np.where(is_fraction, digits * (1e15 / power), 0))
    else:
        rounded = np.where(is_usual, np.copysign(digits / power, numbers), 0.0)
        texts = _shortest(rounded, gaps)
        is_usual |= numbers == 0
    if (others := ~is_usual & ~gaps).any():
        spelt = texts_to_arrow(list(map(decimal, numbers[others].tolist())))
        return pc.replace_with_mask(texts, to_arrow(others), spelt)
    return texts


def _shortest(numbers: np.ndarray[Any, Any], gaps: np.ndarray[Any, Any]) -> Any:
    texts = to_arrow(numbers).cast(pa.string())
    return pc.if_else(to_arrow(gaps), _EMPTY, texts) if gaps.any() else texts


def _fractions(decimals: Floats) -> Any:
    """Probabilities from their first fifteen decimals, by way of whole numbers, which print far quicker.

    All zeros give empty text.
    """
    texts = to_arrow(decimals.astype(np.int64) + 10**16).cast(pa.string())
    letters = np.frombuffer(texts.buffers()[2], np.uint8, 17 * len(texts)).reshape(-1, 17).copy()
    letters[:, 0], letters[:, 1] = ord("0"), ord(".")
    pointed = pa.Array.from_buffers(
        pa.string(), len(texts), [None, texts.buffers()[1], pa.py_buffer(letters)]
    )
    return pc.ascii_rtrim(pointed, "0.")


def arrow_table(names: Sequence[object], columns: list[Cells], as_text: Collection[int]) -> Any:
    """With types that don't depend on the rows. The columns at `as_text` may hold numbers or words."""
    arrays = []
    for at, (values, codes) in enumerate(columns):
        kinds = set(map(type, values)) - {type(None)} if values.dtype == object else {float}
        if at in as_text or not (kinds == {bool} or kinds <= {int, float}) or not kinds:
            cells = map(plain, values.tolist())
            array = pa.array([None if cell is None else show(cell) for cell in cells], pa.string())
        else:
            array = pa.array(values, from_pandas=True)
        arrays.append(array if codes is None else array.take(codes))
    return pa.table(arrays, names=[show(name) for name in names])
