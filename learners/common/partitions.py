"""Terms placed where patients are."""

from dataclasses import replace

import numpy as np

from fuzzykb.learners.common.floors import inner_span
from fuzzykb.model import Input, Term
from fuzzykb.model.cells import Floats, Integers

_NAMES = {
    2: ("small", "large"),
    3: ("small", "medium", "large"),
    4: ("small", "medium_small", "medium_large", "large"),
    5: ("small", "medium_small", "medium", "medium_large", "large"),
}


def landmarks(values: Floats, shares: tuple[float, ...], patients: Integers | None = None) -> list[float]:
    """Distinct values at the quantiles at `shares`: fewer if the column has few values."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(levels) <= len(shares):
        return list(levels.tolist())
    # A value that most patients share would swallow several quantiles, so it counts for less.
    mass = counts.astype(float)
    for _ in range(3):
        mass = np.minimum(mass, mass.sum() / (len(shares) - 1))
    cumulative = mass.cumsum()
    marks = levels[np.searchsorted(cumulative, np.multiply(shares, cumulative[-1]))]
    marks = np.unique(marks.clip(*inner_span(values, patients)))
    return list((marks if len(marks) > 1 else levels[[0, -1]]).tolist())


def partition(peaks: list[float]) -> tuple[Term, ...]:
    """Triangles between two shoulders, whose degrees add up to 1 everywhere."""
    if len(peaks) < 2:
        return ()
    first, *middle, last = _NAMES[len(peaks)]
    triangles = (Term(name, "triangle", tuple(peaks[at : at + 3])) for at, name in enumerate(middle))
    return Term(first, "falls", tuple(peaks[:2])), *triangles, Term(last, "rises", tuple(peaks[-2:]))


def even_marks(values: Floats, count: int) -> list[float]:
    """Evenly spaced from the least value to the greatest."""
    return list(np.unique(np.linspace(np.nanmin(values), np.nanmax(values), count)).tolist())


def with_terms(
    inputs: tuple[Input, ...],
    values: Floats,
    shares: tuple[float, ...],
    patients: Integers | None = None,
    even: bool = False,
) -> tuple[Input, ...]:
    """The inputs, with a partition for each number that has no terms: at the quantiles at `shares`, or `even`."""

    def peaks(column: Floats) -> list[float]:
        return even_marks(column, len(shares)) if even else landmarks(column, shares, patients)

    return tuple(
        variable
        if variable.categories or variable.terms
        else replace(variable, terms=partition(peaks(column)))
        for variable, column in zip(inputs, values, strict=True)
    )
