"""A laboratory's long form, with a row for each result, seen as a table with a column for each test."""

from collections.abc import Callable, Sequence

import numpy as np

from fuzzykb.errors import ColumnError
from fuzzykb.model.cells import Bools, Floats, plain
from fuzzykb.model.names import Label, name_key, show
from fuzzykb.tables.units import stated_unit
from fuzzykb.tables.views import SAMPLE_CELLS, TOP_ROWS, Coded, TableView, filled


class LongView(TableView):
    """Has the table's `kept` columns, then one for each test, then one for each test's units where it has any.

    `find` gives the column of a test that an input reads, and any unit in the test's name.
    """

    def __init__(
        self,
        table: TableView,
        kept: Sequence[int],
        tests: Coded,
        values: Coded,
        unit: int | None,
        find: Callable[[str], tuple[str, str | None] | None],
        usual_unit: str | None,
    ) -> None:
        self._table, self._kept, self._values = table, list(kept), values
        self.rows, self.attrs = table.rows, table.attrs
        codes, cells = tests
        texts = ["" if cell is None else show(cell).strip() for cell in map(plain, cells)]
        found = [find(text) or (text, None) for text in texts]
        taken = {name_key(table.names[at]) for at in kept}
        if twice := [name for name, _ in filter(None, map(find, texts)) if name_key(name) in taken]:
            raise ColumnError(f'"{twice[0]}" is both a column and a test. Rename one of them.')
        names = {name_key(name): name for name, _ in reversed(found) if name and name_key(name) not in taken}
        places = {key: at for at, key in enumerate(names, len(kept))}
        self._places = np.array([places.get(name_key(name), -1) for name, _ in found])[codes]
        self._units = _units_by_row(table, unit, [own or usual_unit for _, own in found], codes)
        has_unit = np.array([cell is not None for cell in self._units[1]])[self._units[0]]
        self._with_units = [at for at in np.unique(self._places[has_unit]).tolist() if at >= 0]
        self.names = [*(table.names[at] for at in kept), *names.values()]
        self._first_unit = len(self.names)
        self.names += [f"{self.names[at]} unit" for at in self._with_units]
        self._rows_of = _grouped(self._places, self._first_unit)

    def measured(self, at: int) -> Bools | None:
        """The rows that are results of a test, even blank ones. None for an ordinary column."""
        return None if at < len(self._kept) else np.asarray(self._places == at)

    def is_test(self, at: int) -> bool:
        return len(self._kept) <= at < self._first_unit

    def numbers(self, at: int) -> Floats | None:
        return self._table.numbers(self._kept[at]) if at < len(self._kept) else None

    def coded(self, at: int) -> Coded:
        if at < len(self._kept):
            return self._table.coded(self._kept[at])
        rows, (codes, cells) = self._source(at)
        used, own = np.unique(codes[rows], return_inverse=True)
        every = np.full(self.rows, len(used))
        every[rows] = own
        return every, [*(cells[code] for code in used.tolist()), None]

    def sample(self, at: int, most: int = SAMPLE_CELLS) -> list[Label]:
        if at < len(self._kept):
            return self._table.sample(self._kept[at], most)
        rows, (codes, cells) = self._source(at)
        return filled((cells[code] for code in codes[rows[:TOP_ROWS]].tolist()), most)

    def identifiers(self, positions: Sequence[int]) -> list[int]:
        found = self._table.identifiers([self._kept[at] for at in positions if at < len(self._kept)])
        return [self._kept.index(at) for at in found]

    def _source(self, at: int) -> tuple[np.ndarray, Coded]:
        if at < self._first_unit:
            return self._rows_of[at], self._values
        return self._rows_of[self._with_units[at - self._first_unit]], self._units


def _grouped(places: np.ndarray, count: int) -> list[np.ndarray]:
    """The rows at each place, from 0."""
    order = np.argsort((places + 1).astype(np.min_scalar_type(count + 1)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(places + 1, minlength=count + 1)))[1:-1]


def _units_by_row(table: TableView, at: int | None, in_names: list[str | None], tests: np.ndarray) -> Coded:
    """A row's own unit, or else the one in its test's name."""
    if at is None:
        return tests, in_names
    codes, cells = table.coded(at)
    units = [stated_unit(cell) for cell in cells]
    is_blank = np.array([unit is None for unit in units])[codes]
    return np.where(is_blank, tests.astype(np.intp) + len(units), codes), [*units, *in_names]
