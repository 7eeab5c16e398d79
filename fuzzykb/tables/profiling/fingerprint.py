"""Recognising the table that a rule file was learned from."""

import hashlib
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from fuzzykb.errors import FuzzyKBError
from fuzzykb.model import RuleBase
from fuzzykb.tables.columns import position_of
from fuzzykb.tables.profiling.normalising import normalised
from fuzzykb.tables.profiling.options import NO_TABLE_OPTIONS
from fuzzykb.tables.profiling.profiles import ColumnProfile, profile_column
from fuzzykb.tables.profiling.repeats import value_codes


def fingerprint(columns: Iterable[ColumnProfile]) -> str:
    """Short hashes of the three most varied columns. The order of rows and the names don't count."""
    ranked = sorted(columns, key=lambda column: -column.distinct)
    tied = [
        (-column.distinct, _hash(column)) for column in ranked if column.distinct >= ranked[:3][-1].distinct
    ]
    return " ".join(text for _, text in sorted(tied)[:3])


class TableFingerprint:
    """A table's hashes, worked out when first needed."""

    def __init__(self, frame: pd.DataFrame | None) -> None:
        self._frame = frame
        self._hashes = lru_cache(4)(self._hashes_of)

    def was_used_for(self, model: RuleBase) -> bool:
        """Whether the rules were learned from this table, at first or in any refit.

        That is so when the table holds most of the columns of any of the file's fingerprints.
        """
        marks = [set(text.split()) for field, text in model.about if field == "fingerprint"]
        if not marks:
            return False
        # A file that was learned around an expert's, or by version 0.1, has the hashes of the labelled rows.
        views = (None, *(output.name.removeprefix("predicted_") for output in model.outputs))
        return any(2 * len(mark & self._hashes(labels)) > len(mark) for labels in views for mark in marks)

    @cached_property
    def _as_learned(self) -> pd.DataFrame | None:
        try:
            return None if self._frame is None else normalised(self._frame, NO_TABLE_OPTIONS)[0]
        except FuzzyKBError:  # such as units that disagree in a column that the rules don't read
            return self._frame

    def _hashes_of(self, labels: str | None) -> set[str]:
        frame = self._as_learned
        if frame is not None and labels is not None:
            at = position_of(list(frame.columns), labels)
            labelled = None if at is None else value_codes(profile_column(frame.iloc[:, at], at)) > 0
            frame = None if labelled is None or labelled.all() else frame[labelled]
        columns = () if frame is None else frame.items()
        return {_hash(profile_column(series, at)) for at, (_, series) in enumerate(columns)}


def _hash(column: ColumnProfile) -> str:
    with np.errstate(over="ignore"):
        numbers = (column.ordered + 0.0).astype("<f4")  # parsers differ in the last digits
    words = sorted((str(key), word.rows) for key, word in column.words.items())
    return hashlib.sha256(numbers.tobytes() + repr(words).encode()).hexdigest()[:8]
