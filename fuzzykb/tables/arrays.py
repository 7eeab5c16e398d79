"""A pandas column of any dtype as plain arrays."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuzzykb.model.cells import Floats, plain
from fuzzykb.model.names import Label, name_key
from fuzzykb.tables.statements import UNITS, Statements
from fuzzykb.tables.views import SAMPLE_CELLS, TOP_ROWS, Cells, Coded, TableView, filled

Positions = NDArray[np.intp]

# Up to this many rows, taking every cell at once is quicker than asking pandas for each column.
_FEW_ROWS = 8
_DAY_SECONDS = 86_400
# Cells of these types keep their meaning as Python objects. A 32-bit 1.02 would not.
_EXACT_TYPES = frozenset({np.float64, np.int64, np.int32, np.bool_, np.object_, str})


class FrameView(TableView):
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame, self.names, self.attrs, self.rows = (
            frame,
            [*frame.columns.tolist()],
            frame.attrs,
            len(frame),
        )
        self._types = frame.dtypes.to_numpy()
        if durations := {
            name_key(self.names[at]): "days" for at, t in enumerate(self._types) if t.kind == "m"
        }:
            self.attrs = {**frame.attrs, UNITS: {**Statements.of(frame.attrs).units, **durations}}
        is_few = self.rows <= _FEW_ROWS and all(dtype.type in _EXACT_TYPES for dtype in self._types)
        self._cells: list[list[object]] = frame.to_numpy(dtype=object).T.tolist() if is_few else []

    def _series(self, at: int) -> "pd.Series[Any]":
        """By name where that is safe, which is much quicker than by position."""
        name = self.names[at]
        return (
            self._frame[name]
            if type(name) is str and self._frame.columns.is_unique
            else self._frame.iloc[:, at]
        )

    def numbers(self, at: int) -> Floats | None:
        return None if self._cells else as_numbers(self._series(at))

    def coded(self, at: int) -> Coded:
        return (np.arange(self.rows), self._cells[at]) if self._cells else as_codes(self._series(at))

    def cells(self, at: int) -> Cells:
        series = self._series(at)
        if series.dtype == np.int64:
            return Cells(series.to_numpy())
        if series.dtype.kind == "f" and (numbers := as_numbers(series)) is not None:
            return Cells(numbers)
        codes, found = pd.factorize(series) if series.dtype.kind in "iu" else as_codes(series)
        return Cells(np.array([*map(plain, found), None], object), np.where(codes < 0, len(found), codes))

    def timestamps(self, at: int) -> NDArray[np.int64] | None:
        series = self._series(at)
        if series.hasnans:
            return None
        if isinstance(series.dtype, pd.DatetimeTZDtype):
            series = series.dt.tz_convert(None)
        if isinstance(series.dtype, np.dtype) and series.dtype.kind == "M":
            return series.to_numpy().astype("datetime64[ms]").view(np.int64)
        if not isinstance(series.dtype, pd.StringDtype):
            return None
        import pyarrow  # pandas has loaded it already

        from fuzzykb.tables.arrow_arrays import iso_milliseconds

        return iso_milliseconds(pyarrow.array(series))

    def text_columns(self, positions: Iterable[int]) -> list[int]:
        return [at for at in positions if self._types[at].kind in "OU"]

    def first(self, at: int) -> object:
        return self._cells[at][0] if self._cells else self._frame.iat[0, at]

    def sample(self, at: int, most: int = SAMPLE_CELLS) -> list[Label]:
        if self._cells:
            return filled(self._cells[at], most)
        rows = TOP_ROWS * most // SAMPLE_CELLS
        top = filled(np.asarray(self._series(at).array[:rows], object), most)
        return top if top or self.rows <= rows else super().sample(at, most)

    def to_frame(self) -> pd.DataFrame:
        if self.attrs is self._frame.attrs:
            return self._frame
        frame = self._frame.copy(deep=False)
        frame.attrs = dict(self.attrs)
        return frame

    def identifiers(self, positions: Sequence[int]) -> list[int]:
        from fuzzykb.tables.profiling.identifiers import (
            identifier_columns,  # it reads columns through this module
        )

        # The first column comes along, since standing first is a sign of an identifier.
        found = identifier_columns(self._frame.iloc[:, sorted({0, *positions})])
        return [at for at in positions if self.names[at] in found]


def as_numbers(series: "pd.Series[Any]") -> Floats | None:
    """The values of a numeric column, not copied if they are float64; None for any other column.

    Durations are in days.
    """
    dtype = series.dtype
    if dtype == np.float64:
        return series.to_numpy()
    if dtype.kind == "m":
        return np.asarray(series.dt.total_seconds().to_numpy(np.float64, na_value=np.nan) / _DAY_SECONDS)
    if dtype.kind not in "iuf":
        return None
    numbers: Floats = series.to_numpy(dtype=np.float64, na_value=np.nan)
    stored = np.dtype(getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype)))
    if dtype.kind == "f" and stored.itemsize < 8:
        # Through text, so that a 32-bit 1.02 stays 1.02.
        codes, distinct = pd.factorize(numbers, use_na_sentinel=False)
        return distinct.astype(stored).astype(str).astype(np.float64)[codes]
    return numbers


def as_codes(series: "pd.Series[Any]") -> tuple[Positions, list[object]]:
    """Each row's position in a list of the distinct cells. The list ends with None, for empty cells."""
    cells: list[object]
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, cells = series.cat.codes.to_numpy(dtype=np.intp), list(series.dtype.categories.to_numpy())
    elif (numbers := as_numbers(series)) is not None:
        codes, distinct = pd.factorize(numbers)
        cells = [*distinct.tolist()]
    else:
        try:
            codes, found = pd.factorize(series.to_numpy() if series.dtype == object else series.array)
        except (TypeError, NotImplementedError):  # cells that hold lists
            return as_codes(pd.Series([plain(cell) for cell in series], dtype=object))
        cells = list(found)
        if series.dtype == object:
            _part_booleans(series.to_numpy(), codes, cells)
    return np.where(codes < 0, len(cells), codes), [*cells, None]


def _part_booleans(column: NDArray[Any], codes: Positions, cells: list[object]) -> None:
    """Undo the merging of True with 1 and False with 0, which Python holds equal."""
    for at in [at for at, cell in enumerate(cells) if cell in (0, 1)]:
        rows = np.flatnonzero(codes == at)
        boolean = np.array([isinstance(cell, bool | np.bool_) for cell in column[rows]])
        others = rows[boolean != boolean[0]]
        if len(others):
            codes[others] = len(cells)
            cells.append(column[others[0]])
