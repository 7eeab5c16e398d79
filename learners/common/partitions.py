"""Terms placed where patients are, on round numbers."""

from dataclasses import replace

import numpy as np

from fuzzykb.model import Input, Term
from fuzzykb.model.cells import Floats
from fuzzykb.tables.rounding import round_step, round_to

_NAMES = {
    2: ("small", "large"),
    3: ("small", "medium", "large"),
    4: ("small", "medium_small", "medium_large", "large"),
    5: ("small", "medium_small", "medium", "medium_large", "large"),
}


def landmarks(values: Floats, shares: tuple[float, ...]) -> list[float]:
    """Distinct round values near the quantiles at `shares`: fewer if the column has few values."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(levels) <= len(shares):
        return list(levels.tolist())
    # A value that most patients share would swallow several quantiles, so it counts for less.
    mass = counts.astype(float)
    for _ in range(3):
        mass = np.minimum(mass, mass.sum() / (len(shares) - 1))
    cumulative = mass.cumsum()
    marks = np.unique(levels[np.searchsorted(cumulative, np.multiply(shares, cumulative[-1]))])
    if len(marks) < 2:
        marks = levels[[0, -1]]
    gaps = np.diff(marks)
    room = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])
    return [
        round_to(mark, round_step(space / 3))
        for mark, space in zip(marks.tolist(), room.tolist(), strict=True)
    ]


def partition(peaks: list[float]) -> tuple[Term, ...]:
    """Triangles between two shoulders, whose degrees add up to 1 everywhere."""
    if len(peaks) < 2:
        return ()
    first, *middle, last = _NAMES[len(peaks)]
    triangles = (Term(name, "triangle", tuple(peaks[at : at + 3])) for at, name in enumerate(middle))
    return Term(first, "falls", tuple(peaks[:2])), *triangles, Term(last, "rises", tuple(peaks[-2:]))


def with_terms(inputs: tuple[Input, ...], values: Floats, shares: tuple[float, ...]) -> tuple[Input, ...]:
    """The inputs, with a partition near the quantiles at `shares` for each number that has no terms."""
    return tuple(
        variable
        if variable.categories or variable.terms
        else replace(variable, terms=partition(landmarks(column, shares)))
        for variable, column in zip(inputs, values, strict=True)
    )
