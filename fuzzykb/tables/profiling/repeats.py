"""Finding rows that repeat one another."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from fuzzykb.model.cells import MARKERS, identity, plain
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.profiling.profiles import ColumnProfile

# So small a share of copies changes no figure.
_NEGLIGIBLE = 0.001
# Near misses are looked for in this many columns, and copies make up at least this share of both.
_MOST_LEFT_OUT, _SURE_SHARE = 3, 0.75


def repeat_groups(columns: Iterable[ColumnProfile], rows: int) -> Positions:
    """A number for each row, equal for rows whose cells mean the same, from 0 in order of appearance."""
    return _groups(map(value_codes, columns), rows)


def find_copies(columns: Sequence[ColumnProfile], target: ColumnProfile | None = None) -> Positions | None:
    """`repeat_groups`, or None where no rows repeat but those that are alike by chance.

    With a few coarse columns, different patients look the same. A permutation test tells: shuffle each column
    within each label, leaving blanks in place, and count the repeats again.
    """
    rows, labels = len(columns[0].numbers), [] if target is None else [target]
    groups = repeat_groups([*columns, *labels], rows)
    repeats = rows - groups.max() - 1
    if repeats <= _NEGLIGIBLE * rows:
        return None
    strata = np.zeros(rows, np.intp) if target is None else value_codes(target)
    rng = np.random.default_rng(0)
    is_class = strata.max() <= max(2, rows // 20)
    order = np.argsort(strata, kind="stable")
    blocks = np.split(order, np.flatnonzero(np.diff(strata[order])) + 1) if is_class else [order]

    def shuffled(codes: Positions) -> Positions:
        codes = codes.copy()
        for block in blocks:
            filled = block[codes[block] > 0]
            codes[filled] = codes[rng.permutation(filled)]
        return codes

    alike = _groups((strata if c is target else shuffled(value_codes(c)) for c in [*labels, *columns]), rows)
    by_chance = rows - alike.max() - 1
    # Columns that go together make more than the shuffle does, and the count itself varies as a Poisson one.
    return groups if repeats > 2 * by_chance + 3 * by_chance**0.5 else None


def are_surely_copies(columns: Sequence[ColumnProfile], target: ColumnProfile | None) -> bool:
    """Rows that are alike by chance have many near misses, which differ in one column. Copies have few."""
    rows, labels = len(columns[0].numbers), [] if target is None else [target]

    def repeats(without: ColumnProfile | None) -> int:
        kept = [column for column in (*columns, *labels) if column is not without]
        return rows - int(repeat_groups(kept, rows).max()) - 1

    varied = sorted(columns, key=lambda column: column.distinct)[-_MOST_LEFT_OUT:]
    return repeats(None) >= _SURE_SHARE * max(map(repeats, varied))


def first_rows(groups: Positions) -> Positions:
    """The first row of each group."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))


def value_codes(column: ColumnProfile) -> Positions:
    """A number for each value, and 0 for a blank."""
    if column.codes is None:
        return pd.factorize(column.numbers)[0] + 1
    seen: dict[str | float, int] = {"": 0}
    keys = ["" if cell is None else identity(cell) for cell in map(plain, column.cells)]
    # `None` and `-` can be categories, so they stay apart from empty cells.
    empty = MARKERS - {"none", "-"} if column.words else MARKERS
    return np.array([seen.setdefault("" if key in empty else key, len(seen)) for key in keys])[column.codes]


def _groups(columns: Iterable[Positions], rows: int) -> Positions:
    groups = np.zeros(rows, np.intp)
    for codes in columns:
        groups, distinct = pd.factorize(groups * (codes.max(initial=0) + 1) + codes)
        if len(distinct) == rows:
            break
    return groups
