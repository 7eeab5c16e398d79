"""Between NumPy and arrow by their buffers. Arrow's own conversions load pandas, which takes a third of a second."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def to_arrow(values: NDArray[Any]) -> Any:
    """For numbers and booleans."""
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])


def texts_to_arrow(texts: Sequence[str]) -> Any:
    joined = "".join(texts)
    sizes = map(len, texts if joined.isascii() else map(str.encode, texts))
    offsets = np.concatenate([[0], np.fromiter(sizes, np.int64, len(texts)).cumsum()])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(joined.encode())]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers).cast(pa.string())


def to_numpy(array: Any, dtype: type) -> NDArray[Any]:
    """For a new array of numbers or booleans. What stands at a null is arbitrary."""
    if not len(array):
        return np.empty(0, dtype)
    if dtype is bool:
        bits = np.frombuffer(array.buffers()[1], np.uint8)
        return np.unpackbits(bits, count=len(array), bitorder="little").view(bool)
    return np.frombuffer(array.buffers()[1], dtype, len(array))


def iso_milliseconds(texts: Any) -> NDArray[np.int64] | None:
    """From 1970, where every text is an ISO time, and all or none have a zone."""
    for zone in (None, "UTC"):
        try:
            times = texts.cast(pa.timestamp("us", zone))
        except pa.ArrowInvalid:
            continue
        whole = times.combine_chunks() if isinstance(times, pa.ChunkedArray) else times
        return np.asarray(to_numpy(whole, np.int64) // 1000)
    return None
