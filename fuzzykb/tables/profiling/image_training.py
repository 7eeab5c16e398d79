"""Learning from a table of image features, to which the guesses about measurements don't apply."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuzzykb.errors import LearningError
from fuzzykb.model import Input
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import counted
from fuzzykb.tables.image_columns import FILE, SOURCE, feature_kind, unreadable_rows
from fuzzykb.tables.profiling.profiles import ColumnProfile

# A numeric target has more values than this, and can spare one.
_FEW_LABELS = 10


def feature_columns(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """All columns but the file's name and the source, with the features marked."""
    kept = [
        replace(column, is_feature=bool(feature_kind(column.name)))
        for column in columns
        if column.name not in (FILE, SOURCE)
    ]
    if all(column.is_feature for column in kept):
        raise LearningError(
            "the images have no labels. Put each class in a subfolder, or give a CSV of file and label."
        )
    return kept


def readable(
    frame: pd.DataFrame, rows: NDArray[np.integer], y: Floats, notes: list[str]
) -> NDArray[np.bool_]:
    """Which of `rows`, whose labels are `y`, can be learned from."""
    kept = ~unreadable_rows(frame)[rows]
    if not kept.all():
        notes.append(f"Left out {counted(int((~kept).sum()), 'unreadable image')}.")
    if len(np.unique(y[kept])) < min(len(np.unique(y)), _FEW_LABELS):
        raise LearningError("no image can be read for one of the labels.")
    return np.asarray(kept)


def declare_feature(column: ColumnProfile) -> tuple[Input, Floats]:
    """Zeros are real, nobody mistypes a feature, and its tail is so long that a range refuses good images."""
    return Input(column.name), np.where(np.isfinite(column.numbers), column.numbers, np.nan)
