"""Tables with several rows for one follow-up. Taken as a follow-up each, their rows would misstate every risk."""

import numpy as np
import pandas as pd

from fuzzykb.errors import LearningError
from fuzzykb.model.cells import Bools, Floats, Integers

_ADVICE = (
    "Inputs that change with time can't be used. Give one row for each patient, with the inputs at the start and "
    "the whole follow-up."
)
# So many rows would not fall into a pattern by chance.
_FEWEST_ROWS = 8
# In standard errors: how clearly those who are followed longer must have more rows.
_CLEAR_CORRELATION = 4.0


def longest_times(times: Floats, patients: Integers) -> Floats:
    """By patient."""
    longest = np.zeros(int(patients.max()) + 1)
    np.maximum.at(longest, patients, times)
    return longest


def require_unbroken(starts: Floats, ends: Floats) -> None:
    """Refuse periods, each of which starts where the row above ends."""
    joined = np.count_nonzero((starts[1:] == ends[:-1]) & (ends > starts)[:-1])
    by_chance = pd.Series(starts).value_counts().mul(pd.Series(ends).value_counts()).sum() / len(starts)
    if joined >= _FEWEST_ROWS + 3 * by_chance:
        raise LearningError(f"many rows start where the row above ends, so they are periods. {_ADVICE}")


def require_whole_follow_ups(times: Floats, happened: Bools, patients: Integers, inputs: Floats) -> None:
    """Refuse visits and periods. Two eyes of a patient are neither, and nor are identical rows.

    `inputs` is by (input, row).
    """
    sizes, longest = np.bincount(patients), longest_times(times, patients)
    is_earlier = times < longest[patients]
    if not happened[is_earlier].any() and happened.sum() * is_earlier.mean() >= _FEWEST_ROWS:
        raise LearningError(f"only a patient's last row has the event, so the rows are periods. {_ADVICE}")
    firsts = np.unique(patients, return_index=True)[1]
    are_copies = np.array_equal(inputs, inputs[:, firsts[patients]], equal_nan=True)
    if is_earlier.any() or are_copies or not (np.ptp(sizes) and np.ptp(longest)):
        return
    correlation = pd.Series(sizes).rank().corr(pd.Series(longest).rank())
    if correlation * np.sqrt(len(sizes)) > _CLEAR_CORRELATION:
        raise LearningError(
            f"patients who were followed longer have more rows, so the rows are visits. {_ADVICE}"
        )
