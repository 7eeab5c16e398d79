"""The farthest pair of patients across two groups, without a matrix of all their distances."""

import numpy as np

from fuzzykb.model.cells import Floats

_BLOCK_CELLS = 1 << 21


def farthest_pair(first: Floats, second: Floats) -> tuple[int, int]:
    """A row of each, at the greatest Euclidean distance.

    Two points are no farther apart than the sum of their distances from the centre. So the outermost are
    tried first, and most pairs are never looked at.
    """
    centre = (first.mean(axis=0) + second.mean(axis=0)) / 2
    first, second = first - centre, second - centre
    radii, other_radii = np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1)
    outermost, size = np.argsort(-radii, kind="stable"), max(1, _BLOCK_CELLS // len(second))
    pair, greatest = (0, 0), -1.0
    for start in range(0, len(first), size):
        rows = outermost[start : start + size]
        others = np.flatnonzero(radii[rows[0]] + other_radii > greatest + 1e-9)
        if not len(others):
            break
        squares = first[rows] @ (-2 * second[others].T)
        squares += np.square(radii[rows, None])
        squares += np.square(other_radii[others])
        row, other = divmod(int(squares.argmax()), len(others))
        if (distance := max(0.0, squares[row, other]) ** 0.5) > greatest:
            pair, greatest = (int(rows[row]), int(others[other])), distance
    return pair
