"""Cutting what each input adds into a few bands, and choosing the smallest whole points that are near enough."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fuzzykb.model import Variable
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.landmarks import corners
from fuzzykb.tables.rounding import round_step, round_to

# A term's slope is offered about this many round cuts.
_CUTS_PER_SLOPE = 10
_MOST_BANDS, _MOST_ROWS, _MOST_TOTAL = 10, 90, 60
# The most that one item may give: the least of these that is near enough.
_TOP_POINTS = (3, 4, 5, 6, 7, 8, 9, 10, 12)
# Where none is near enough, smaller points are taken if their error is within this factor of the least.
_AS_GOOD = 1.15
# This share of the weight is spread evenly along the terms, so that a rare and dangerous value keeps its points.
_EVEN_SHARE = 0.15


class Banding(NamedTuple):
    """Each band starts at a cut. It has the mean of its `levels`, a share of the patients, and `spread` is left."""

    cuts: list[float]
    levels: Floats
    shares: Floats
    spread: float

    def points(self, unit: float) -> Integers:
        """From 0. Of a few ways to line the levels up with whole numbers, the one that rounds least."""
        ways = [
            ((self.levels - self.levels.min()) / unit + shift).round() for shift in (0, 0.2, -0.2, 0.4, -0.4)
        ]
        best = min(ways, key=lambda points: self._rounding(points * unit))
        return np.asarray(best - best.min(), np.intp)

    def error(self, unit: float) -> float:
        return self.spread + self._rounding(self.points(unit).astype(float) * unit)

    def _rounding(self, levels: Floats) -> float:
        errors = self.levels - levels
        return float(self.shares @ (errors - self.shares @ errors) ** 2)


def round_cuts(variable: Variable, is_whole: bool) -> list[float]:
    """Round numbers along each slope of each term."""
    cuts = set[float]()
    for low, high in (pair for term in variable.terms for pair in pairwise(sorted(corners(term)))):
        step = max(round_step((high - low) / _CUTS_PER_SLOPE), is_whole)
        cuts |= (
            {round_to(at, step) for at in np.arange(low, high + step, step).tolist()} if high > low else {low}
        )
    return sorted(cuts)


def bandings(
    cuts: list[float], values: Floats, weights: Floats, adds: Callable[[Floats], Floats], is_whole: bool
) -> list[Banding]:
    """The best with one band, with two, and so on, by Fisher's dynamic programming."""
    even = np.interp(np.linspace(-1, len(cuts), 400), range(len(cuts)), cuts)
    even = even.round() if is_whole else even
    weights = np.r_[
        (1 - _EVEN_SHARE) * weights / (weights.sum() or 1), np.full(len(even), _EVEN_SHARE / len(even))
    ]
    values = np.r_[values, even]
    cells, added = np.searchsorted(cuts, values, "right"), adds(values)
    size, first, second = (
        np.append(0, np.bincount(cells, weights * added**k, len(cuts) + 1).cumsum()) for k in range(3)
    )
    # By (start, end): the squared error of one band over those cells. A band needs somebody in it.
    held = size - size[:, None]
    costs = np.where(
        held > 1e-12,
        second - second[:, None] - (first - first[:, None]) ** 2 / held.clip(1e-12, None),
        np.inf,
    )
    least, paths, found = costs[0], [[0] for _ in size], list[Banding]()
    while len(found) < _MOST_BANDS and np.isfinite(least[-1]):
        edges = [*paths[-1], len(size) - 1]
        shares = np.diff(size[edges])
        found.append(
            Banding([cuts[at - 1] for at in edges[1:-1]], np.diff(first[edges]) / shares, shares, least[-1])
        )
        starts = (least[:, None] + costs).round(12).argmin(axis=0)
        least, paths = least[starts] + costs[starts, range(len(size))], [[*paths[at], at] for at in starts]
    return found


def choose_bands(options: Sequence[Sequence[Banding]], enough: float) -> tuple[float, list[Banding]]:
    """The scorecard's points for one of the card's, and one of each item's options. `enough` is a variance."""
    spans = [float(np.ptp(own[-1].levels)) for own in options]
    units = [max(spans) / top for top in _TOP_POINTS]
    units = [unit for unit in units if sum(spans) / unit <= _MOST_TOTAL] or [sum(spans) / _MOST_TOTAL]
    found = []
    for unit in units:
        error, chosen = _fewest_bands(options, unit, enough)
        if error <= enough:
            return unit, chosen
        found.append((error, unit, chosen))
    least = min(error for error, _, _ in found)
    return next((unit, chosen) for error, unit, chosen in found if error <= _AS_GOOD * least)


def _fewest_bands(
    options: Sequence[Sequence[Banding]], unit: float, enough: float
) -> tuple[float, list[Banding]]:
    """Bands are added one step at a time, where each does most good."""
    errors, places = [[banding.error(unit) for banding in own] for own in options], [0] * len(options)
    rows = sum(len(own[0].levels) for own in options)
    while (error := sum(own[at] for own, at in zip(errors, places, strict=True))) > enough:
        steps = [
            ((own[at] - own[to]) / (to - at), item, to)
            for item, (own, at) in enumerate(zip(errors, places, strict=True))
            for to in range(at + 1, min(len(own), at + 1 + _MOST_ROWS - rows))
        ]
        gain, item, to = max(steps, default=(0.0, 0, 0))
        if gain <= enough / 50:
            break
        rows, places[item] = rows + to - places[item], to
    return error, [own[at] for own, at in zip(options, places, strict=True)]
