"""What a report may say of a few patients. Every floor counts patients, however many rows each has."""

import math
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from fuzzykb.checks.coverage import RuleUse
from fuzzykb.evaluation.curves import group_starts
from fuzzykb.learners.common.floors import FEWEST_PATIENTS
from fuzzykb.model.cells import Bools, Floats, Integers

# A distribution needs two parts that each reach the floor.
LEAST_PATIENTS = 2 * FEWEST_PATIENTS
# A curve with more steps would look no smoother.
_MOST_POOLS = 2000


@dataclass(frozen=True)
class Share:
    """`value` is None where `words` give only a bound, or nothing."""

    words: str
    value: float | None = None


class RowFloor:
    """For sums over rows, which don't say whose they are. Any `rows` of them are those of enough patients."""

    def __init__(self, patients: Integers) -> None:
        self.rows = int(np.sort(np.bincount(patients))[1 - FEWEST_PATIENTS :].sum()) + 1

    def count(self, rows: int) -> str:
        return f"under {self.rows:,}" if 0 < rows < self.rows else f"{rows:,}"

    def share(self, part: float, whole: float) -> Share:
        """A sum of degrees is at most the number of rows, so it serves as one."""
        if whole < 2 * self.rows:
            return Share("too few")
        bound = math.ceil(1000 * self.rows / whole) / 10
        if part < self.rows:
            return Share(f"under {bound:g}%")
        if whole - part < self.rows:
            return Share(f"over {100 - bound:g}%")
        return Share(f"{part / whole:.1%}", part / whole)

    def coverage(self, use: RuleUse, rows: int) -> Share:
        """That a rule fires for nobody, or fully for everyone, singles no one out."""
        is_even = use.coverage in (0, 1)
        return (
            Share(f"{use.coverage:.1%}", use.coverage) if is_even else self.share(use.coverage * rows, rows)
        )

    def precision(self, use: RuleUse) -> Share:
        return Share("–") if use.precision is None else self.share(use.precision * use.support, use.support)


def patient_count(patients: Integers) -> int:
    return len(np.unique(patients))


def _patients_by_bin(bins: Integers, patients: Integers, count: int) -> Floats:
    """A patient's visits add up to 1, or the bar of one who came often would stand out."""
    return np.bincount(bins, 1 / np.bincount(patients)[patients], count).astype(float)


def pooled_bins(bins: Integers, patients: Integers, count: int) -> Floats:
    """The patients in each bin. Neighbours with few share theirs evenly, or show none if still too few."""

    def enough(start: int, end: int) -> bool:
        return patient_count(patients[(bins >= start) & (bins < end)]) >= FEWEST_PATIENTS

    sizes = _patients_by_bin(bins, patients, count)
    for is_full, run in groupby(range(count), lambda at: enough(at, at + 1)):
        if is_full:
            continue
        places = list(run)
        cuts = places[:1]
        for at in places:
            if enough(cuts[-1], at + 1):
                cuts.append(at + 1)
        if not cuts[1:]:
            sizes[places] = 0
        for start, end in pairwise([*cuts[:-1], places[-1] + 1]):  # what is left over joins the last pool
            sizes[start:end] = sizes[start:end].mean()
    return sizes


def pooled_scores(scores: Floats, patients: Integers) -> Floats:
    """By (row, class): the median score of a few patients of like rank, so that no step of a curve is one patient's."""
    least, pooled = RowFloor(patients).rows, np.empty_like(scores)
    for at, column in enumerate(scores.T):
        order = np.argsort(column)
        starts = group_starts(column[order], max(least, len(column) // _MOST_POOLS))
        sizes = np.diff([*starts, len(column)])
        pooled[order, at] = np.repeat(column[order[starts + sizes // 2]], sizes)
    return pooled


def rare_categories(categories: Integers, patients: Integers, count: int) -> Bools:
    return np.array([0 < patient_count(patients[categories == at]) < FEWEST_PATIENTS for at in range(count)])


def rounded_categories(categories: Integers, patients: Integers, rare_in_table: Bools) -> Floats:
    """One group's patients in each category, or NaN for a few. The others are then rounded, against subtraction.

    A category that is rare in the table is hidden in every group, since a 0 would tell which group has it.
    """
    sizes = _patients_by_bin(categories, patients, len(rare_in_table))
    are_few = rare_in_table | rare_categories(categories, patients, len(rare_in_table))
    if not are_few.any():
        return sizes
    rounded = FEWEST_PATIENTS * np.round(sizes / FEWEST_PATIENTS)
    return np.where(are_few, np.nan, np.minimum(rounded, patient_count(patients) - FEWEST_PATIENTS))
