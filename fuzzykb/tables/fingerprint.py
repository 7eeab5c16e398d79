"""Recognising the table that a rule file was learned from."""

import hashlib
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from fuzzykb.model import RuleBase
from fuzzykb.tables.profiles import ColumnProfile, profile_column


def fingerprint(columns: Iterable[ColumnProfile]) -> str:
    """Short hashes of the three most varied columns. The order of rows and the names don't count."""
    ranked = sorted(columns, key=lambda column: -len(column.levels) - len(column.words))
    cutoff = min(len(column.levels) + len(column.words) for column in ranked[:3])
    tied = [
        (-len(c.levels) - len(c.words), _hash(c)) for c in ranked if len(c.levels) + len(c.words) >= cutoff
    ]
    return " ".join(text for _, text in sorted(tied)[:3])


class TableFingerprint:
    """A table's hashes, worked out when first needed."""

    def __init__(self, frame: pd.DataFrame | None) -> None:
        self._frame = frame

    def was_used_for(self, model: RuleBase) -> bool:
        """Whether the rules were learned from this table, at first or in any refit.

        That is so when the table holds most of the columns of any of the file's fingerprints.
        """
        marks = [set(text.split()) for field, text in model.about if field == "fingerprint"]
        return any(2 * len(mark & self._hashes) > len(mark) for mark in marks)

    @cached_property
    def _hashes(self) -> set[str]:
        columns = () if self._frame is None else self._frame.items()
        return {_hash(profile_column(series, at)) for at, (_, series) in enumerate(columns)}


def _hash(column: ColumnProfile) -> str:
    with np.errstate(over="ignore"):
        numbers = (column.ordered + 0.0).astype("<f4")  # parsers differ in the last digits
    words = sorted((str(key), word.rows) for key, word in column.words.items())
    return hashlib.sha256(numbers.tobytes() + repr(words).encode()).hexdigest()[:8]
