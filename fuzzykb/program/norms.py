"""The t-norms and t-conorms that join two degrees. None of them falls as a degree rises."""

from collections.abc import Callable, Sequence

from fuzzykb.program.functions import Scalar
from fuzzykb.program.operations import maximum, minimum, number

Norm = Callable[[Scalar, Scalar], Scalar]


def _bounded_difference(a: Scalar, b: Scalar) -> Scalar:
    """max(0, a + b - 1), where a rounding error's worth is 0."""
    excess = maximum(a + b - 1.0, 0.0)
    return excess * number(excess > 1e-12)


def _bounded_sum(a: Scalar, b: Scalar) -> Scalar:
    return minimum(a + b, 1.0)


CONJUNCTIONS: dict[str, Norm] = {
    "product": lambda a, b: a * b,
    "minimum": minimum,
    "bounded": _bounded_difference,
    "einstein": lambda a, b: a * b / (1.0 + (1.0 - a) * (1.0 - b)),
}
DISJUNCTIONS: dict[str, Norm] = {
    "maximum": maximum,
    "probabilistic": lambda a, b: a + b * (1.0 - a),
    "sum": _bounded_sum,
    "einstein": lambda a, b: minimum((a + b) / (1.0 + a * b), 1.0),
}
# A plain sum may pass 1 here, since what it gives is a shape and not a degree.
AGGREGATORS: dict[str, Norm] = {**DISJUNCTIONS, "sum": lambda a, b: a + b, "bounded sum": _bounded_sum}


def ranked(count: int, degrees: Sequence[Scalar]) -> Scalar:
    """The `count`-th largest, by an insertion network that keeps only the largest few."""
    largest: list[Scalar] = []
    for degree in degrees:
        for at, kept in enumerate(largest):
            largest[at], degree = maximum(kept, degree), minimum(kept, degree)
        if len(largest) < count:
            largest.append(degree)
    return largest[-1]
