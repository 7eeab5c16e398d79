"""The fewest patients that a rule, a class or a printed figure may rest on."""

import math

import numpy as np

from fuzzykb.model.cells import Bools, Floats, Integers
from fuzzykb.model.names import counted
from fuzzykb.tables import Dataset

# The usual limit for a cell of a published health table. Fewer are no evidence, and could be recognised.
FEWEST_PATIENTS = 5
# A table too small for that, such as a worked example, needs a sixth of its rows.
_ROWS_PER_FLOOR = 6


def patient_floor(rows: int) -> int:
    return max(1, min(FEWEST_PATIENTS, rows // _ROWS_PER_FLOOR))


def patients_among(rows: Bools, patients: Integers | None) -> int:
    """`patients` says whose each row is. Without it, each row is a patient."""
    return int(np.count_nonzero(rows if patients is None else np.bincount(patients[rows])))


def inner_span(values: Floats, patients: Integers | None) -> tuple[float, float]:
    """Without the few most extreme patients, near whose values a term's corner would be their record.

    It keeps at least the middle half of those with a value, of whom there must be one.
    """
    known = ~np.isnan(values)
    lows = highs = values[known]
    if patients is not None:
        lows, highs = np.full(patients.max() + 1, np.inf), np.full(patients.max() + 1, -np.inf)
        np.minimum.at(lows, patients[known], values[known])
        np.maximum.at(highs, patients[known], values[known])
    few, count = patient_floor(patients_among(np.ones_like(known), patients)), patients_among(known, patients)
    low, high = min(few - 1, (count - 1) // 4), -1 - min(few - 1, count // 4)
    return float(np.partition(lows, low)[low]), float(np.partition(highs, high)[high])


def heads_of(data: Dataset) -> Floats:
    """Each row's share of a patient: one patient's visits with one outcome add up to 1."""
    if data.patients is None:
        return np.ones(len(data.y))
    classes = len(data.target.categories)
    groups = data.patients * classes + data.y if classes else data.patients
    return np.asarray(1 / np.bincount(groups)[groups])


def has_support(covered: Floats, sizes: Floats) -> np.typing.NDArray[np.bool_]:
    """By (class, rule): whether a rule fires for enough patients in all, and enough of that class.

    `covered` is by (class, rule), and counts each patient by how far the rule fires. A class that is itself near
    the floor need only be half covered.
    """
    floor = patient_floor(int(sizes.sum()))
    return np.asarray((covered >= np.minimum(floor, sizes / 2)[:, None]) & (covered.sum(axis=0) >= floor))


def support_words(support: float, rows: int) -> str:
    if support < FEWEST_PATIENTS - 0.5:
        return f"under {FEWEST_PATIENTS} patients"
    if 0 < round(rows - support) < FEWEST_PATIENTS:
        return "nearly all patients"
    return f"{counted(round(support), 'patient')} ({share_words(support, rows)})"


def share_words(part: float, whole: float) -> str:
    """A percentage, or only a bound on it where the few on one side could be counted from it."""
    if whole < 2 * FEWEST_PATIENTS - 0.5:
        return "over 50%" if 2 * part > whole else "50% or less"
    bound = math.ceil(100 * FEWEST_PATIENTS / whole)
    if part < FEWEST_PATIENTS - 0.5 or part < whole / 200:
        return f"under {bound}%"
    if whole - part < FEWEST_PATIENTS - 0.5:
        return f"over {100 - bound}%"
    return f"{part / whole:.0%}"
