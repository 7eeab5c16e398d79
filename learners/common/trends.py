"""What each input shows by itself at its two ends, which no rule may contradict."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuzzykb.model import Input
from fuzzykb.model.cells import Floats, Integers

# A number's patients fall into five bands: a tenth at each end, and three between.
_EDGES, _MIDDLES = (0.1, 0.3, 0.7, 0.9), (0.2, 0.5, 0.8)
_ENDS = [0, -1]
# In standard errors: the difference that counts as shown by the data.
CLEAR = 2.5
_MOST_ROWS = 30_000


def spread_rows(count: int) -> Integers | slice:
    """All the rows, or a fixed random choice of enough to show any trend that matters."""
    return (
        slice(None)
        if count <= _MOST_ROWS
        else np.random.default_rng(0).choice(count, _MOST_ROWS, replace=False)
    )


@dataclass(frozen=True)
class Trends:
    """`marks` is by (input, band): the least value, a typical one for each inner band, and the greatest.

    `signs` is by (class, input, end, band). It is 1 where the class is clearly commoner at that end than in that
    band, -1 where it is clearly rarer, and else 0. Two categories are two ends. More have no order, and no signs.
    """

    marks: Floats
    signs: NDArray[np.int8]

    @classmethod
    def of(
        cls, inputs: tuple[Input, ...], values: Floats, y: Integers, classes: int, clear: float = CLEAR
    ) -> "Trends":
        """With no classes, as for a numeric target, there is no dangerous end, and every sign is 0."""
        bands, rows = len(_EDGES) + 1, spread_rows(len(y))
        values, y = values[:, rows], y[rows]
        marks, counts = np.zeros((len(inputs), bands)), np.zeros((max(1, classes), len(inputs), bands))
        for at, (variable, column) in enumerate(zip(inputs, values, strict=True)):
            known = ~np.isnan(column)
            if not (classes and known.any()) or len(variable.categories) > 2:
                continue
            ordered = np.sort(column[known])
            edges, middles = (ordered[np.multiply(q, len(ordered)).astype(int)] for q in (_EDGES, _MIDDLES))
            marks[at] = ordered[0], *middles, ordered[-1]
            places = _bands(column[known], edges, marks[at])
            counts[:, at] = np.bincount(y[known] * bands + places, None, classes * bands).reshape(-1, bands)
        scores = _z_scores(counts[..., _ENDS, None], counts[..., None, :])
        # On a small table a tenth is too few to show anything, so the outer two bands are compared as well.
        wider = _z_scores(counts[..., :2].sum(axis=-1), counts[..., -2:].sum(axis=-1))
        across = scores[..., 0, -1]
        across += np.where((abs(wider) > abs(across)) & (wider * across > 0), wider - across, 0)
        return cls(marks, (np.sign(scores) * (abs(scores) >= clear)).astype(np.int8))

    @property
    def directions(self) -> NDArray[np.int8]:
        """By (class, input): 1 where the class is clearly commoner at the top than the bottom, or -1, or 0."""
        return -self.signs[..., 0, -1]

    @property
    def marked_ends(self) -> NDArray[np.int8]:
        """By (class, input, end): 1 at the end where a class is clearly commoner, -1 at the other, or 0.

        An end where the class is clearly rarer than somewhere between has no 1.
        """
        ends = np.stack([-self.directions, self.directions], axis=-1)
        return np.asarray(ends * ((ends < 0) | (self.signs >= 0).all(axis=-1)))

    @property
    def humps(self) -> NDArray[np.bool_]:
        """By (class, input): whether the class is clearly rarer at both ends than somewhere between."""
        return np.asarray((self.signs[..., 1:-1] < 0).any(axis=-1).all(axis=-1))

    def contradicted(self, owners: Integers, shapes: Floats) -> NDArray[np.bool_]:
        """By (class, shape): whether evidence for a class, by (shape, band) at its input's marks, runs against it."""
        steps = shapes[:, _ENDS, None] - shapes[:, None, :]
        return np.asarray((self.signs[:, owners] * steps < -1e-6).any(axis=(-2, -1)))


def _bands(values: Floats, edges: Floats, marks: Floats) -> Integers:
    """Tied values stay together, and the least and the greatest are always in the end bands."""
    places = (values > edges[0]).astype(np.intp) + (values > edges[1]) + (values >= edges[2])
    places += values >= edges[3]
    places[values == marks[2]] = 2
    places[values == marks[0]], places[values == marks[-1]] = 0, len(marks) - 1
    return np.asarray(places)


def _z_scores(first: Floats, second: Floats) -> Floats:
    """The two-proportion z-test of each class's share in two groups. The first axis is the class."""
    sizes = np.maximum(first.sum(axis=0), 1e-9), np.maximum(second.sum(axis=0), 1e-9)
    pooled = (first + second) / (sizes[0] + sizes[1])
    variance = pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1])
    return np.asarray((first / sizes[0] - second / sizes[1]) / np.sqrt(variance.clip(1e-12, None)))


def z_scores_of(covered: Floats, sizes: Floats) -> Floats:
    """By (class, rule): the same test between the patients whom a rule covers and the rest of `sizes`."""
    return _z_scores(covered, (sizes - covered).clip(0, None))
