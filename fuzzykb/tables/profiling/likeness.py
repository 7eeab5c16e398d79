"""Whether the rows that share a column's value are as alike as one patient's visits.

Rows with the same age are alike too, but so are those a year apart. What marks an identifier is that the next
value is a stranger. So each row is compared with one of its own value, one of the next, and any other.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fuzzykb.model.cells import Floats
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.profiling.identifiers import is_serial
from fuzzykb.tables.profiling.profiles import FEW_VALUES, ColumnProfile
from fuzzykb.tables.profiling.repeats import value_codes

# A sample of this size settles the matter, however large the table.
_MOST_VALUES, _MOST_ROWS, _MOST_PAIRS_A_VALUE, _MOST_WITNESSES = 200, 3000, 10, 16
_FEWEST_PAIRS = 20
# With fewer values, a true category such as a diagnosis can make its rows this alike.
_FEWEST_NUMBERS, _FEWEST_WORDS, _FEWEST_FOR_LABELS = 5, 10, 15
# The share of the distance to the next value that rows of one value make up. These are intraclass
# correlations of about 0.99, 0.6 and 0.85. Words have no next value, so they need the stronger sign.
_FIXED, _ALIKE_NUMBERS, _ALIKE_WORDS = 0.9, 0.35, 0.6
# So many labels must differ between neighbouring values before their agreeing within one means anything.
_FEWEST_DIFFERENCES = 8
# No patient of fifteen or more has this share of the rows.
_MOST_OF_ONE = 0.25


class Comparison:
    """Judges a column by the table's other measurements, its witnesses, and by the target."""

    def __init__(self, columns: Sequence[ColumnProfile], target: ColumnProfile | None) -> None:
        self._columns, self._target = columns, target

    def groups_patients(self, column: ColumnProfile) -> bool:
        is_words = column.word_rows > len(column.ordered)
        if column.distinct < (_FEWEST_WORDS if is_words else _FEWEST_NUMBERS):
            return False
        witnesses = [w for w in self._witnesses if w is not column and not _is_code_for(w, column)]
        pairs = _pairs(column, is_words)
        distances = _distances(witnesses, pairs)
        # Copies of a row agree in every column, so they say nothing for this one, unless it alone sorts them out.
        copies = (distances[:, 0] == 0).any(axis=0) & ~(distances[:, 0] > 0).any(axis=0)
        if not (copies.all() and (column.position == 0 or is_words)):
            pairs, distances = pairs[:, ~copies], distances[..., ~copies]
        values = len(np.unique((column.codes if is_words else column.numbers)[pairs[0]]))  # type: ignore[index]
        if pairs.shape[1] < _FEWEST_PAIRS or values < _FEWEST_NUMBERS:
            return False
        found = _likeness(distances)
        varied = np.array([2 * witness.distinct >= min(column.distinct, 50) for witness in witnesses], bool)
        if values >= _FEWEST_WORDS and (found[varied] >= _FIXED).any():  # as an age stays the same
            return True
        if len(found) >= 3 and np.median(found) >= (_ALIKE_WORDS if is_words else _ALIKE_NUMBERS):
            return True
        return values >= _FEWEST_FOR_LABELS and self._shares_labels(pairs, column)

    @cached_property
    def _witnesses(self) -> list[ColumnProfile]:
        measured = [c for c in self._columns if len(c.levels) > FEW_VALUES / 2 and not c.is_feature]
        return measured[:_MOST_WITNESSES]

    @cached_property
    def _labels(self) -> Positions | None:
        return None if self._target is None else value_codes(self._target)

    def _shares_labels(self, pairs: Positions, column: ColumnProfile) -> bool:
        # A time to relapse sorts the labels too, but the patients who never relapsed all share one value.
        if self._labels is None or np.bincount(value_codes(column))[1:].max() > _MOST_OF_ONE * column.filled:
            return False
        labels = self._labels[pairs]
        differ = (labels[1:] != labels[0])[:, labels.all(axis=0)]
        return bool(differ[1].sum() >= _FEWEST_DIFFERENCES and _likeness(differ[None] * 1.0)[0] >= _FIXED)


def _is_code_for(witness: ColumnProfile, column: ColumnProfile) -> bool:
    return witness.distinct == column.distinct and is_serial(witness)


def _pairs(column: ColumnProfile, is_words: bool) -> Positions:
    """Four rows in each column: any, one with its value, one with the next value, and a stranger."""
    rng = np.random.default_rng(0)
    if is_words:
        keys = value_codes(column) * 1.0
        rows = np.flatnonzero((keys > 0) & (keys <= _MOST_VALUES))
    else:
        keys = column.numbers
        rows = np.flatnonzero(keys <= column.levels[:_MOST_VALUES][-1])
    rows = rng.choice(rows, min(len(rows), _MOST_ROWS), replace=False)
    rows = rows[np.argsort(keys[rows], kind="stable")]
    _, starts, groups, sizes = np.unique(
        keys[rows], return_index=True, return_inverse=True, return_counts=True
    )
    places = np.arange(len(rows)) - starts[groups]
    first = np.flatnonzero(places < np.minimum(sizes[groups] - 1, _MOST_PAIRS_A_VALUE))
    following = np.where(groups[first] + 1 < len(sizes), groups[first] + 1, groups[first] - 1)
    neighbour = starts[following] + rng.integers(sizes[following])
    stranger = rng.integers(len(column.numbers), size=len(first))
    return np.array([rows[first], rows[first + 1], rows[neighbour], stranger])


def _distances(witnesses: list[ColumnProfile], pairs: Positions) -> Floats:
    """By (witness, partner, pair): how far each partner lies from the first row, up to the usual span."""
    values = np.array([witness.numbers[pairs] for witness in witnesses]).reshape(len(witnesses), *pairs.shape)
    with np.errstate(over="ignore", invalid="ignore"):
        spans = [
            w.ordered[-1 - len(w.ordered) // 20] - w.ordered[len(w.ordered) // 20] or 1.0 for w in witnesses
        ]
        return np.asarray(
            np.minimum(np.abs(values[:, 1:] - values[:, :1]) / np.reshape(spans, (-1, 1, 1)), 1)
        )


def _likeness(distances: Floats) -> Floats:
    """For each witness: 1 where rows of one value agree, and 0 where they differ as much as neighbours do.

    It is 0 too where neighbours are far closer than strangers, as they are in a related measurement.
    """
    known = ~np.isnan(distances).any(axis=1, keepdims=True)
    own, neighbours, strangers = np.where(known, distances, 0).sum(axis=2).T
    counts = (known.sum(axis=(1, 2)) >= _FEWEST_PAIRS) & (neighbours > strangers / 2)
    return np.asarray(1 - np.divide(own, neighbours, out=np.ones_like(own), where=counts))
