"""The exact centroid of straight-edged terms that are scaled by their levels, in plain operations.

Between two corners every term is a line. Their maximum is the upper envelope, to which each line gives the one
stretch where it is above all the others.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from fuzzykb.program import operations as op
from fuzzykb.program.functions import Scalar


class Strip(NamedTuple):
    """A stretch of a range that runs from 0 to 1. Each line is a layer's position, and its term at both ends."""

    start: float
    width: float
    lines: tuple[tuple[int, float, float], ...]


def scaled_centroid(strips: list[Strip], levels: list[Scalar]) -> Scalar:
    """From 0 to 1. The areas of strips that overlap add up."""
    # Only the levels' ratios matter, and faint ones would underflow.
    top = op.maximum(*levels, 1e-300)
    levels = [level / top for level in levels]
    area = moment = 0.0
    for start, width, lines in strips:
        for own_area, own_moment in _envelope([(levels[at] * a, levels[at] * b) for at, a, b in lines]):
            area += own_area * width
            moment += (own_area * start + own_moment * width) * width
    return moment / op.maximum(area, 1e-300)


def _envelope(lines: list[tuple[Scalar, Scalar]]) -> Iterator[tuple[Scalar, Scalar]]:
    """The area and the moment under each line where it is uppermost, on a strip from 0 to 1."""
    stretches: list[list[tuple[Scalar, Scalar]]] = [[] for _ in lines]
    for (first, a), (second, b) in combinations(enumerate(lines), 2):
        early, late = a[0] - b[0], a[1] - b[1]
        whole = op.maximum(op.absolute(early) + op.absolute(late), 1e-300)
        share = (op.maximum(early, 0.0) + op.maximum(late, 0.0)) / whole
        for at, length, is_late in ((first, share, early < late), (second, 1.0 - share, early >= late)):
            low = (1.0 - length) * op.number(is_late)
            stretches[at].append((low, low + length))
    for (left, right), own in zip(lines, stretches, strict=True):
        low, high = 0.0, 1.0
        if own:
            low = op.maximum(*(end for end, _ in own))
            high = op.maximum(low, op.minimum(*(end for _, end in own)))
        length, middle = high - low, (low + high) / 2.0
        area = length * (left + (right - left) * middle)
        yield area, area * middle + (right - left) * length * length * length / 12.0
