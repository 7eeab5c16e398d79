"""What sets a table of image features apart from any other table."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fuzzykb.errors import ColumnError
from fuzzykb.model import RuleBase
from fuzzykb.model.names import show, tidy

if TYPE_CHECKING:
    import pandas as pd

FILE = "file"
# Says in every row what made the features. Unlike a frame's `attrs`, a column survives CSV and joins.
SOURCE = "image_source"
ABOUT_FIELD = "images"
FEATURE_PREFIXES = {"pooled": "feature_", "outputs": "output_"}
# The features of an image that can't be read. The engine takes this as invalid, and NaN only as missing.
UNREADABLE = math.inf

_FEATURE = re.compile("|".join(rf"(?P<{kind}>{prefix}\d+)" for kind, prefix in FEATURE_PREFIXES.items()))


def feature_kind(column: Hashable) -> str | None:
    match = _FEATURE.fullmatch(str(column).lower())
    return match.lastgroup if match else None


def source_of(frame: pd.DataFrame) -> str | None:
    """The network and preprocessing behind a table's features, or None for an ordinary table."""
    if SOURCE not in frame.columns or not any(map(feature_kind, frame.columns)):
        return None
    sources = sorted({tidy(show(cell)) for cell in np.ravel(frame[SOURCE].drop_duplicates())})
    if sources[1:]:
        raise ColumnError(f'the table mixes features from "{sources[0]}" and "{sources[1]}".')
    return sources[0] if sources else None


def unreadable_rows(frame: pd.DataFrame) -> NDArray[np.bool_]:
    import pandas as pd

    first = next(at for at, column in enumerate(frame.columns) if feature_kind(column))
    return np.asarray(np.isinf(pd.to_numeric(frame.iloc[:, first], errors="coerce").to_numpy(float)))


def model_source(model: RuleBase) -> str | None:
    """What a rule file says its features come from. It is only ever compared, never loaded."""
    return next((tidy(text) for field, text in model.about if field == ABOUT_FIELD), None)


def checked_source(frame: pd.DataFrame, model: RuleBase) -> str | None:
    """The source that a table and rules share: feature 812 of another network is another quantity."""
    if not any(feature_kind(variable.name) for variable in model.inputs):
        return None
    found, needed = source_of(frame), model_source(model)
    if found == needed:
        return found
    if needed is None:
        raise ColumnError(
            "the rules don't say which network their features come from. If it is the one that made these, "
            f'add: about {ABOUT_FIELD} "{found}"'
        )
    given = (
        f'these are from "{found}"'
        if found
        else f'the table has no column "{SOURCE}" to say what made its own'
    )
    raise ColumnError(f'the rules need image features from "{needed}", and {given}.')
