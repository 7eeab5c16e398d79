"""A merged set as one number, and bounds on that number where the levels are open."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from fuzzykb.backends.exact_centroid import ExactCentroid
from fuzzykb.model.cells import Bools, Floats
from fuzzykb.program.intervals import TOLERANCE
from fuzzykb.program.merged_set import MergedSet

_HALVINGS = 30
# Numbers in one working array: few enough to stay near the processor.
_WORKING_SIZE = 40_000
# In a mean of maxima, a peak that is a single point counts as this share of the range.
_POINT_WIDTH = 1e-5


class Defuzzifier:
    def __init__(self, merged: MergedSet) -> None:
        self._merged = merged

    @cached_property
    def _exact(self) -> ExactCentroid | None:
        return (
            ExactCentroid(self._merged) if self._merged.has_straight_centroid("minimum", "maximum") else None
        )

    def value(self, levels: Floats) -> Floats:
        """Levels are by (layer, patient), and every patient has one above 0."""
        merged = self._merged
        if self._exact:
            return _in_chunks(self._exact, levels, self._exact.size).clip(*merged.range)
        # Finding a maximum's ends takes many small calls, which more patients at a time share.
        size = len(merged.edges) // (16 if "maxim" in merged.output.defuzzifier else 1)
        return _in_chunks(lambda some: _on_grid(merged, some), levels, size + 1).clip(*merged.range)

    def bounds(self, levels: Floats) -> Floats:
        """By (side, patient), from levels by (layer, side, patient). They hold for every set in between."""
        return _in_chunks(lambda some: _value_bounds(self._merged, some), levels, len(self._merged.coarse))


def _in_chunks(job: Callable[[Floats], Floats], levels: Floats, size: int) -> Floats:
    """`job` on a few patients at a time, where each patient takes `size` numbers."""
    step = max(16, _WORKING_SIZE // size)
    return np.concatenate(
        [job(levels[..., at : at + step]) for at in range(0, levels.shape[-1], step)], axis=-1
    )


def _on_grid(merged: MergedSet, levels: Floats) -> Floats:
    method = merged.output.defuzzifier
    if method not in ("centroid", "bisector"):
        return _of_maxima(merged, levels)
    areas = merged.merge(levels, merged.at_middles)
    areas /= areas.max(axis=1, keepdims=True)
    areas *= np.diff(merged.edges)
    if method == "centroid":
        return np.asarray((areas * merged.middles).sum(axis=1) / areas.sum(axis=1))
    # Between two equal lumps any value halves the area, so the middle of the gap is taken.
    return (_halfway(areas, merged.edges) + _halfway(areas[:, ::-1], merged.edges[::-1])) / 2


def _halfway(areas: Floats, edges: Floats) -> Floats:
    passed, rows = areas.cumsum(axis=1), np.arange(len(areas))
    half = passed[:, -1] * (0.5 - TOLERANCE)
    cell = (passed >= half[:, None]).argmax(axis=1)
    beyond = (passed[rows, cell] - half) / areas[rows, cell]
    return np.asarray(edges[cell + 1] - beyond * (edges[cell + 1] - edges[cell]))


def _of_maxima(merged: MergedSet, levels: Floats) -> Floats:
    degrees, edges = merged.merge(levels, merged.at_edges), merged.edges
    top = degrees.max(axis=1) * (1 - TOLERANCE)
    changes = np.diff((degrees >= top[:, None]).astype(np.int8), axis=1, prepend=0, append=0)
    # Each stretch at the top has a start and an end, which lie between two edges.
    patients, places = np.nonzero(changes)
    is_start = np.arange(len(places)) % 2 == 0
    inside, outside = (edges[(places - shift).clip(0, len(edges) - 1)] for shift in (~is_start, is_start))
    own = levels[:, patients]
    for _ in range(_HALVINGS):
        middle = inside / 2 + outside / 2
        reaches = merged.merge_at(own, middle) >= top[patients]
        inside, outside = np.where(reaches, middle, inside), np.where(reaches, outside, middle)
    starts, ends, owners = inside[::2], inside[1::2], patients[::2]
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    match merged.output.defuzzifier:
        case "smallest of maxima":
            return np.asarray(starts[firsts])
        case "largest of maxima":
            return np.maximum.reduceat(ends, firsts)
        case "smallest magnitude of maxima":
            nearest = np.clip(0.0, starts, ends)
            return np.asarray(nearest[np.lexsort((np.abs(nearest), owners))[firsts]])
        case "largest magnitude of maxima":
            least, greatest = starts[firsts], np.maximum.reduceat(ends, firsts)
            return np.where(greatest > -least, greatest, least)
        case "middle of first maximum":
            return np.asarray((starts[firsts] + ends[firsts]) / 2)
    widths = np.maximum((ends - starts) / (edges[-1] - edges[0]), _POINT_WIDTH)
    return np.bincount(owners, widths * (starts + ends) / 2) / np.bincount(owners, widths)


def _value_bounds(merged: MergedSet, levels: Floats) -> Floats:
    least = merged.merge(levels[:, 0], merged.over_coarse_cells[0])
    most = merged.merge(levels[:, 1], merged.over_coarse_cells[1])
    edges, method = merged.coarse, merged.output.defuzzifier
    low = _least_value(method, least, most, edges)
    high = -_least_value(method, least[:, ::-1], most[:, ::-1], -edges[::-1])
    margin = (edges[-1] - edges[0]) * 1e-9  # for rounding
    return np.stack([low - margin, high + margin]).clip(*merged.range)


def _least_value(method: str, least: Floats, most: Floats, edges: Floats) -> Floats:
    """The value is least when the set is at its most up to some cell, and at its least after it."""
    starts, widths = edges[:-1], np.diff(edges) / (edges[-1] - edges[0])

    def first(cells: Bools) -> Floats:
        return np.asarray(starts[(cells & (most > 0)).argmax(axis=1)])

    def after(amounts: Floats) -> Floats:
        return np.pad(amounts[:, :0:-1].cumsum(axis=1)[:, ::-1], ((0, 0), (0, 1)))

    if method not in ("centroid", "bisector"):
        return first(most >= least.max(axis=1, keepdims=True) * (1 - 1e-9))
    early, late = most * widths, least * widths
    if method == "bisector":
        return first(early.cumsum(axis=1) >= after(late) * (1 - 1e-9))
    area = early.cumsum(axis=1) + after(late)
    moment = (early * (starts - edges[0])).cumsum(axis=1) + after(late * (starts - edges[0]))
    return np.asarray(edges[0] + np.where(area > 0, moment / area, np.inf).min(axis=1))
