"""A Mamdani output's range as a grid, and its layers merged on that grid.

`defuzzify` reads the set in `data` as one number, where its first argument is true, from the layers' levels that
follow. `defuzzify_bounds` takes each level's least and greatest in turn, and has the number's as its two results.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fuzzykb.model import Output, Term
from fuzzykb.model.cells import Floats
from fuzzykb.model.landmarks import corners
from fuzzykb.model.variables import STRAIGHT_SHAPES
from fuzzykb.program.functions import Builder, Scalar
from fuzzykb.program.intervals import Interval
from fuzzykb.program.norms import AGGREGATORS, CONJUNCTIONS
from fuzzykb.program.operations import clip
from fuzzykb.program.scaled_centroid import Strip, scaled_centroid
from fuzzykb.program.shapes import degree_of, membership

_CELLS, _LEAST_PER_STRETCH, _COARSER_BY = 2048, 32, 8
_MOST_CORNERS = 512
# Past this many corners times terms, or pairs of overlapping lines, the grid is as quick as an exact centroid.
_MOST_EDGES, _MOST_PAIRS = 2000, 1000
# Below these, a term has no area in the range, and a rule's area would underflow.
_LOWEST_TERM, _FAINTEST_RULE = 1e-12, 1e-280


class OutputSet(NamedTuple):
    """The merged set at `values`, with each term's own degrees. Unknown cells part `least` from `greatest`."""

    values: Floats
    least: Floats
    greatest: Floats
    terms: dict[str, Floats]


class MergedSet:
    """`terms` holds each layer's term. A layer's *level* is the strength that clips it.

    Every corner is an edge of the grid, and cells shrink towards corners, so that a narrow term on a wide
    range, or one clipped close to its foot, is measured as well as any other.
    """

    def __init__(self, output: Output, terms: list[Term]) -> None:
        assert output.range, "the language refuses a Mamdani output without a range"
        self.output, self.terms, self.range = output, terms, output.range
        self._imply = CONJUNCTIONS[output.implication]
        self._aggregate = AGGREGATORS[output.operator("aggregation")]
        self.corners = np.unique(
            np.clip([*self.range, *(x for t in set(terms) for x in corners(t))], *self.range)
        )
        cells = max(
            _CELLS // len(self.corners), _LEAST_PER_STRETCH if len(self.corners) < _MOST_CORNERS else 2
        )
        shares = (1 - np.cos(np.linspace(0, np.pi, cells, endpoint=False))) / 2
        inner = self.corners[:-1, None] + np.diff(self.corners)[:, None] * shares
        self.edges = np.unique(np.append(inner, self.range[1]).clip(*self.range))
        self.middles = self.edges[:-1] / 2 + self.edges[1:] / 2
        self.coarse = np.append(self.edges[:-1:_COARSER_BY], self.range[1])
        self.at_middles = self.degrees(self.middles)
        heights = np.array([degrees.max() for degrees in self.at_middles])
        # The bounded difference leaves nothing of a term whose height and level don't add up to over 1.
        least = 1 + 1e-9 - heights if output.implication == "bounded" else _FAINTEST_RULE
        self.least_levels: list[float] = np.where(heights > _LOWEST_TERM, least, np.inf).tolist()

    def degrees(self, values: Floats) -> list[Floats]:
        """Each layer's term at some values."""
        found = {term: membership(term, values) for term in set(self.terms)}
        return [found[term] for term in self.terms]

    def between(self, stops: Floats) -> tuple[Floats, Floats]:
        """The stretches between some values: their ends by (end, stretch), and degrees by (layer, end, stretch)."""
        ends = np.stack([stops[:-1], stops[1:]])
        on, within = (
            np.reshape(self.degrees(values.ravel()), (len(self.terms), *ends.shape))
            for values in (ends, np.nextafter(ends, ends[::-1]))
        )
        return ends, np.where(np.abs(on - within) > 1e-6, within, on)  # they differ at a vertical edge

    def has_straight_centroid(self, implication: str, aggregation: str) -> bool:
        """Whether it is the centroid of straight-edged terms, under these operators."""
        steps = self.output.implication, self.output.operator("aggregation"), self.output.defuzzifier
        is_straight = all(term.shape in STRAIGHT_SHAPES for term in self.terms)
        is_small = 0 < len(self.corners) * len(self.terms) <= _MOST_EDGES
        return steps == (implication, aggregation, "centroid") and is_straight and is_small

    def scaled_strips(self) -> list[Strip] | None:
        """What `scaled_centroid` needs, or None where it doesn't serve."""
        adds = self.has_straight_centroid("product", "sum")
        if not adds and not self.has_straight_centroid("product", "maximum"):
            return None
        ends, heights = self.between(self.corners)
        ends = (ends - self.range[0]) / (self.range[1] - self.range[0])
        strips = []
        for (start, end), own in zip(ends.T.tolist(), heights.transpose(2, 0, 1).tolist(), strict=True):
            lines = tuple((at, left, right) for at, (left, right) in enumerate(own) if left or right)
            groups = [(line,) for line in lines] if adds else [lines]
            strips += [Strip(start, end - start, group) for group in groups if group]
        return strips if sum(len(strip.lines) ** 2 for strip in strips) <= _MOST_PAIRS else None

    @cached_property
    def at_edges(self) -> list[Floats]:
        return self.degrees(self.edges)

    @cached_property
    def over_coarse_cells(self) -> Floats:
        """By (side, layer, cell), the least and the greatest degree anywhere in each coarse cell."""
        cells = Interval(self.coarse[:-1], self.coarse[1:])
        with np.errstate(all="ignore"):
            return np.stack([degree_of(term, cells) for term in self.terms], axis=1)

    def output_set(self, levels: Floats) -> OutputSet:
        """From one patient's levels, by (layer, side)."""
        least, greatest = self.merge(levels, self.at_edges)
        terms = {term.name: degrees.copy() for term, degrees in zip(self.terms, self.at_edges, strict=True)}
        return OutputSet(self.edges.copy(), least, greatest, terms)

    def merge(self, levels: Floats, degrees: Sequence[Floats] | Floats) -> Floats:
        """By (patient, place), from levels by (layer, patient) and degrees by (layer, place)."""
        merged = np.zeros((levels.shape[1], len(degrees[0]) if len(degrees) else len(self.edges)))
        for level, degree in zip(levels, degrees, strict=True):
            if len(rows := np.flatnonzero(level)):
                merged[rows] = self._with_layer(merged[rows], level[rows, None], degree)
        return merged

    def merge_at(self, levels: Floats, values: Floats) -> Floats:
        """The merged degree of each patient at a value of their own."""
        merged = np.zeros(len(values))
        for level, degree in zip(levels, self.degrees(values), strict=True):
            merged = self._with_layer(merged, level, degree)
        return merged

    def _with_layer(self, merged: Floats, level: Floats, degree: Floats) -> Floats:
        return self._aggregate(merged, self._imply(level, degree))  # type: ignore[no-any-return]


def defuzzified(builder: Builder, merged: MergedSet, wanted: Scalar, levels: list[Scalar]) -> Scalar:
    if strips := merged.scaled_strips():
        low, high = map(float, merged.range)
        return clip(low + (high - low) * scaled_centroid(strips, levels), low, high)
    return builder.add("defuzzify", tuple(map(builder.value, [wanted, *levels])), float, merged)


def defuzzified_bounds(
    builder: Builder, merged: MergedSet, wanted: Scalar, levels: list[Interval]
) -> Interval:
    arguments = [wanted, *(end for level in levels for end in level)]
    ends = builder.add("defuzzify_bounds", tuple(map(builder.value, arguments)), tuple, merged)
    return Interval(*(builder.add("result", (ends,), float, at) for at in (0, 1)))
