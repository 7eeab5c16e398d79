"""The exact centroid of straight-edged terms that are clipped and merged by their maximum.

The terms' outlines cut the plane into regions, each lying under one group of terms. The merged set fills a
region up to the highest level in its group. Between two corners' heights, the area so filled is a quadratic
in that level and its moment a cubic, so a patient costs a few polynomials and no grid.
"""

from itertools import combinations

import numpy as np

from fuzzykb.model.cells import Floats
from fuzzykb.program.merged_set import MergedSet


class ExactCentroid:
    """Works on a range scaled to run from 0 to 1. A *slab* is a region between two corners' heights."""

    def __init__(self, merged: MergedSet) -> None:
        self._low, self._width = merged.range[0], merged.range[1] - merged.range[0]
        places, heights = _strips(merged)
        places = (places - self._low) / self._width
        bands: dict[tuple[int, ...], list[Floats]] = {}
        for place, height in zip(places.T, heights.transpose(2, 0, 1), strict=True):
            order = np.argsort(-height.sum(axis=1), kind="stable")
            lines = np.vstack([height[order], [0.0, 0.0]])
            for depth in np.flatnonzero(np.diff(lines.sum(axis=1)) < 0):
                group = tuple(sorted(order[: depth + 1].tolist()))
                bands.setdefault(group, []).append(np.array([place, lines[depth], lines[depth + 1]]))
        slabs = [_slabs(np.array(own)) for own in bands.values()]
        largest = max(map(len, bands))
        self._groups = np.array([(group * largest)[:largest] for group in bands]).T
        self._regions = np.repeat(np.arange(len(slabs)), [own.shape[1] for own in slabs])
        self._numbers = np.concatenate(slabs, axis=1)[..., None]
        self.size = len(self._regions)

    def __call__(self, levels: Floats) -> Floats:
        """Levels are by (layer, patient)."""
        foot, height, area_1, area_2, moment_1, moment_2, moment_3 = self._numbers
        filled = np.maximum.reduce(levels.take(self._groups, axis=0)).take(self._regions, axis=0)
        filled -= foot
        filled /= height
        filled.clip(0.0, 1.0, out=filled)
        area = _total(_polynomial(filled, area_2, area_1))
        return self._low + self._width * (_total(_polynomial(filled, moment_3, moment_2, moment_1)) / area)


def _total(rows: Floats) -> Floats:
    """The sum over the first axis, always added in order so that a batch's size can't change a digit."""
    return np.asarray(np.add.accumulate(rows)[-1] if rows.shape[-1] == 1 else np.add.reduce(rows))


def _polynomial(x: Floats, highest: Floats, *others: Floats) -> Floats:
    """One with no constant part."""
    result = x * highest
    for coefficient in others:
        result += coefficient
        result *= x
    return result


def _strips(merged: MergedSet) -> tuple[Floats, Floats]:
    """Stretches in which no term bends and no two cross: ends by (end, strip), heights by (term, end, strip)."""
    (starts, stops), heights = merged.between(merged.corners)
    crossings = [merged.corners]
    for first, second in combinations(heights, 2):
        before, after = first - second
        cross = before * after < 0
        crossings.append(starts[cross] + (stops - starts)[cross] * before[cross] / (before - after)[cross])
    return merged.between(np.unique(np.concatenate(crossings)))


def _slabs(bands: Floats) -> Floats:
    """A region's slabs as columns. Its bands are indexed by (band, [places, top line, bottom line], end)."""
    levels = np.unique(bands[:, 1:])
    foot, height = levels[:-1], np.diff(levels)
    # A slab's width and moment at its foot, middle and top, by (quantity, height, slab).
    cuts = np.stack([foot, foot + height / 2, levels[1:]])[..., None]
    width, moment = _under(bands[:, 0], bands[:, 1], cuts) - _under(bands[:, 0], bands[:, 2], cuts)
    bend = 2 * (moment[0] - 2 * moment[1] + moment[2])
    parts = [width[0], (width[2] - width[0]) / 2, moment[0], (moment[2] - moment[0] - bend) / 2, bend / 3]
    return np.vstack([foot, height, np.array(parts) * height])


def _under(places: Floats, line: Floats, cuts: Floats) -> Floats:
    """The length and the moment of all that lies under some lines, at the height of each cut."""
    peak, drop = line.max(axis=1), np.ptp(line, axis=1)
    share = np.where(drop > 0, (peak - cuts) / np.where(drop > 0, drop, 1), peak > cuts[0]).clip(0, 1)
    length = share * (places[:, 1] - places[:, 0])
    middle = np.where(line[:, 0] > line[:, 1], places[:, 0] + length / 2, places[:, 1] - length / 2)
    return np.stack([length.sum(axis=-1), (length * middle).sum(axis=-1)])
