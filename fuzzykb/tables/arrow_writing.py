"""Many rows of results at once, in arrow."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fuzzykb.model.cells import Floats, plain
from fuzzykb.model.names import show
from fuzzykb.tables.views import Cells
from fuzzykb.tables.writing import decimal, fields

_DIGITS = 12
_POWERS = 10.0 ** np.arange(_DIGITS + 5)
_ROWS_AT_ONCE = 50_000


def csv_rows(columns: list[Cells]) -> bytes:
    """Just what `writing.fields` would give, joined into lines."""
    distinct = [None if column.codes is None else _texts(column.values) for column in columns]
    parts = []
    for start in range(0, len(columns[0].by_row()), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        texts = [
            _texts(values[rows]) if codes is None or own is None else own.take(codes[rows])
            for (values, codes), own in zip(columns, distinct, strict=True)
        ]
        texts[-1] = pc.binary_join_element_wise(texts[-1], "", "\n")
        lines = pc.binary_join_element_wise(*texts, ",")
        parts.append(lines.buffers()[2][: np.frombuffer(lines.buffers()[1], np.int32)[len(lines)]])
    return b"".join(parts)


def _texts(values: np.ndarray[Any, Any]) -> Any:
    if values.dtype.kind == "i":
        return pa.array(values).cast(pa.string())
    return _decimals(values) if values.dtype.kind == "f" else pa.array(fields(values), pa.string())


def _decimals(numbers: Floats) -> Any:
    """Arrow prints the shortest text for a number, so each is first rounded to its twelve digits."""
    gaps, size = np.isnan(numbers), np.abs(numbers)
    if ((numbers == np.floor(numbers)) & (size < 1e10) | gaps).all():
        whole = pa.array(np.where(gaps, 0, numbers).astype(np.int64), mask=gaps)
        return whole.cast(pa.string()).fill_null("")
    is_usual = (size >= 1e-4) & (size < 1e9)  # where neither Python nor arrow writes an exponent
    size = np.where(is_usual, size, 1.0)
    power = _POWERS[_DIGITS - 1 - np.floor(np.log10(size)).astype(np.intp)]
    scaled = size * power
    digits = np.rint(scaled)
    # Near a half, the multiplication's own rounding could tip the last digit.
    is_usual &= np.abs(scaled - digits) < 0.499
    rounded = np.where(is_usual, np.copysign(digits / power, numbers), 0.0)
    texts = pa.array(rounded, mask=gaps).cast(pa.string()).fill_null("")
    others = ~is_usual & ~gaps & (numbers != 0)
    if not others.any():
        return texts
    return pc.replace_with_mask(
        texts, others, pa.array(list(map(decimal, numbers[others].tolist())), pa.string())
    )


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
