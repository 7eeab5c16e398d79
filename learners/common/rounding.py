"""Round numbers for a file, put in once the search is over.

Which numbers are round depends on the unit. So searches use the patients' own values, and rounding may then move
the degrees only a little.
"""

import math
from dataclasses import replace

import numpy as np

from fuzzykb.model import Term
from fuzzykb.model.cells import Floats
from fuzzykb.tables.rounding import round_to

# Rounding one corner of a term moves the patients' degrees by at most about this much, on average.
_DEGREE_SHIFT = 0.004
# Even where few patients lie, a corner moves along at most this share of its slope.
_MOST_OF_A_SLOPE = 0.25


def roundest_near(value: float, reach: float) -> float:
    """The nearest multiple of the largest power of ten, or half of one, that has a multiple within `reach`."""
    if abs(value) <= reach or not reach:
        return 0.0 if reach else value
    top = math.floor(math.log10(abs(value)))
    steps = (float(f"{digit}e{power}") for power in range(top + 1, top - 15, -1) for digit in (1, 0.5))
    return next((round_to(value, s) for s in steps if abs(round(value / s) * s - value) <= reach), value)


def round_terms(terms: tuple[Term, ...], values: Floats) -> tuple[Term, ...]:
    """Ramps and triangles on round numbers. Terms that share a corner still do."""
    ordered, reaches = np.sort(values[~np.isnan(values)]), dict[float, float]()
    for term in terms:
        for start, end in zip(term.parameters, term.parameters[1:], strict=False):
            width = end - start
            first, last = ordered.searchsorted([start - width / 4, end + width / 4])
            # A corner's move changes the degrees on its slope by half as much, on average.
            reach = width * min(_MOST_OF_A_SLOPE, 2 * _DEGREE_SHIFT * len(ordered) / max(1, last - first))
            for corner in (start, end):
                reaches[corner] = min(reach, reaches.get(corner, reach))
    rounded = {corner: roundest_near(corner, reach) for corner, reach in reaches.items()}
    return tuple(replace(t, parameters=tuple(rounded[corner] for corner in t.parameters)) for t in terms)
