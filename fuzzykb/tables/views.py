"""What matching and reading need from a table, whether it is a DataFrame, a file or one typed patient."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.model.cells import MARKERS, Floats, plain
from fuzzykb.model.names import Label, name_key

Positions = NDArray[np.intp]
# Each row's position in a list of distinct cells, and that list.
Coded = tuple[NDArray[Any], Sequence[object]]

# Enough distinct cells to tell what kind of column they are from.
SAMPLE_CELLS = 30
TOP_ROWS = 200


class Cells(NamedTuple):
    """A column's cells by row; or with `codes`, its distinct cells."""

    values: NDArray[Any]
    codes: NDArray[Any] | None = None

    def by_row(self) -> NDArray[Any]:
        return self.values if self.codes is None else self.values[self.codes]

    def coded(self) -> Coded:
        if self.codes is not None:
            return self.codes, self.values.tolist()
        distinct, codes = np.unique(self.values, return_inverse=True)
        return codes, distinct.tolist()


class TableView(ABC):
    """Columns go by position. `attrs` is as a DataFrame's."""

    names: list[Hashable]
    attrs: Mapping[Any, Any]
    rows: int

    @abstractmethod
    def numbers(self, at: int) -> Floats | None:
        """A column that holds nothing but numbers and gaps; None for any other."""

    @abstractmethod
    def coded(self, at: int) -> Coded: ...

    def cells(self, at: int) -> Cells:
        """A column as it would be written out again."""
        codes, cells = self.coded(at)
        return Cells(np.fromiter(cells, object, len(cells)), codes)

    def timestamps(self, at: int) -> NDArray[np.int64] | None:
        """Each row's time in milliseconds, where the column has a quicker way to them than by its cells."""
        return None

    def text_columns(self, positions: Iterable[int]) -> list[int]:
        return [at for at in positions if self.numbers(at) is None]

    def first(self, at: int) -> object:
        codes, cells = self.coded(at)
        return cells[codes[0]]

    def sample(self, at: int, most: int = SAMPLE_CELLS) -> list[Label]:
        """The first few distinct cells that hold something."""
        return filled(self.coded(at)[1], most)

    def identifiers(self, positions: Sequence[int]) -> list[int]:
        """Which of these columns identify patients or count rows."""
        return []

    def to_frame(self) -> Any:
        raise NotImplementedError


class PatientView(TableView):
    """One patient's cells by name."""

    def __init__(self, patient: Mapping[Any, object]) -> None:
        self.names, self._cells, self.attrs, self.rows = list(patient), list(patient.values()), {}, 1

    def numbers(self, at: int) -> None:
        return None

    def coded(self, at: int) -> Coded:
        return np.zeros(1, np.intp), [self._cells[at]]


class ColumnView(TableView):
    """One column of distinct texts."""

    def __init__(self, name: str, texts: Sequence[str]) -> None:
        self.names, self._texts, self.attrs, self.rows = [name], texts, {}, len(texts)

    def numbers(self, at: int) -> None:
        return None

    def coded(self, at: int) -> Coded:
        return np.arange(self.rows), self._texts


def filled(cells: Iterable[object], most: int = SAMPLE_CELLS) -> list[Label]:
    found: dict[Label, None] = {}
    for cell in map(plain, cells):
        if cell is not None and cell not in found and name_key(cell) not in MARKERS:
            found[cell] = None
            if len(found) == most:
                break
    return list(found)
