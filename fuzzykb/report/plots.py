"""A chart laid out for a page. Its labels are HTML, so they keep their size and wrap on any screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from fuzzykb.explanation import Explanation
from fuzzykb.model import RuleBase, Term
from fuzzykb.model.cells import Floats
from fuzzykb.model.landmarks import corners
from fuzzykb.program.shapes import membership
from fuzzykb.report.charts import MOST_CHARTS, Axis, Chart
from fuzzykb.report.wrapping import text_width

# The degree at the top of a plot, and the one that the tallest bar reaches.
TOP, TALLEST_BAR = 1.06, 0.85
# Each term's line, as lengths of dash and gap.
DASHES: tuple[tuple[float, ...], ...] = ((), (5, 1.5), (1, 1.2), (5, 1.2, 1, 1.2))
# In px: the narrowest that a page draws a plot, a letter of a broad font, and the space between labels.
_NARROWEST, _LETTER, _GAP = 220, 7, 8
_CURVE_POINTS = 160


class Mark(NamedTuple):
    """One patient's place on an axis."""

    value: float
    is_assumed: bool = False


class Caption(NamedTuple):
    """Text about the spot at `place`. It takes the part of the axis from `start`, both as shares of it."""

    text: str
    place: float
    height: float
    start: float
    width: float

    @property
    def needs_leader(self) -> bool:
        return abs(self.start + self.width / 2 - self.place) > self.width / 2 or self.height < 0.8


@dataclass(frozen=True)
class Plot:
    """Lines are SVG points in a box of 100 by 100. Where the terms' names don't fit, `peaks` holds their numbers."""

    curves: list[tuple[str, str]]
    bars: list[tuple[str, str]]
    merged: list[str]
    peaks: list[Caption]
    is_numbered: bool
    ticks: list[tuple[float, str]]


def marks_of(model: RuleBase, explanation: Explanation) -> dict[str, Mark]:
    """The patient's place on each axis, where it is known or assumed."""
    found = {v.name: (v.value, v.note == "assumed") for v in explanation.values}
    found |= {o.name: (o.answer, o.status == "assumed") for o in explanation.outputs}
    return {
        name: Mark(float(value), is_assumed)
        for name, (value, is_assumed) in found.items()
        if isinstance(value, int | float) and not model.variables[name].categories
    }


def curve_of(term: Term, axis: Axis) -> tuple[Floats, Floats]:
    """Values along the axis, and the term's degree at each."""
    bends = np.array(corners(term))
    # Both sides of each corner, so that a vertical edge is drawn upright.
    beside = [np.nextafter(bends, way) for way in (-np.inf, np.inf)]
    values = np.unique(np.concatenate([np.linspace(*axis, _CURVE_POINTS), bends, *beside]).clip(*axis))
    return values, membership(term, values)


def bar_heights(chart: Chart) -> list[Floats]:
    """Each group's bars, on the scale of the terms' degrees."""
    tallest = max((share for bars in chart.bars for share in bars.shares), default=0) or 1
    return [np.array(bars.shares) / tallest * TALLEST_BAR for bars in chart.bars]


@lru_cache(4 * MOST_CHARTS)
def plot_of(chart: Chart) -> Plot:
    """For a chart of numbers."""
    curves = [curve_of(term, chart.axis) for term in chart.terms]
    spots = [_peak(chart, *curve) for curve in curves]
    named = _spread([(term.name, *spot) for term, spot in zip(chart.terms, spots, strict=True)])
    numbered = _spread([(str(at), *spot) for at, spot in enumerate(spots, 1)])
    dashes = (" ".join(f"{2 * part:g}" for part in DASHES[at % len(DASHES)]) for at in range(len(curves)))
    steps = np.repeat(chart.edges, 2)
    return Plot(
        curves=[(_points(chart, *curve), dash) for curve, dash in zip(curves, dashes, strict=True)],
        bars=[
            (_points(chart, steps, np.pad(np.repeat(heights, 2), 1)), bars.colour)
            for bars, heights in zip(chart.bars, bar_heights(chart), strict=True)
        ],
        merged=[
            _points(chart, np.pad(chart.merged[0], 1, "edge"), np.pad(degrees, 1))
            for degrees in chart.merged[1:]
        ],
        peaks=named or numbered,
        is_numbered=bool(curves) and not named,
        ticks=_ticks(chart),
    )


def _points(chart: Chart, values: Floats, degrees: Floats) -> str:
    across = (100 * (values - chart.axis[0]) / (chart.axis[1] - chart.axis[0])).clip(0, 100)
    down = 100 * (1 - degrees / TOP)
    is_bend = np.pad((down[1:-1] != down[:-2]) | (down[1:-1] != down[2:]), 1, constant_values=True)
    return " ".join(f"{x:.2f},{y:.1f}" for x, y in zip(across[is_bend], down[is_bend], strict=True))


def _peak(chart: Chart, values: Floats, degrees: Floats) -> tuple[float, float]:
    top = values[degrees >= degrees.max() - 0.001]
    middle = (top[0] + top[-1]) / 2
    peak = top[np.abs(top - middle).argmin()]  # a term with two peaks is low in the middle
    return chart.place(float(peak)), float(degrees.max()) / TOP


def _spread(spots: Sequence[tuple[str, float, float]]) -> list[Caption]:
    """Texts over their places, pushed apart where they would touch. None of them, unless all fit."""
    spots = sorted(spots, key=lambda spot: spot[1])
    widths = [(text_width(text) * _LETTER + _GAP) / _NARROWEST for text, _, _ in spots]
    if sum(widths) > 1:
        return []
    captions, edge = [], 0.0
    for at, (spot, width) in enumerate(zip(spots, widths, strict=True)):
        start = min(max(spot[1] - width / 2, edge), 1 - sum(widths[at:]))
        captions.append(Caption(*spot, start, width))
        edge = start + width
    return captions


def _ticks(chart: Chart) -> list[tuple[float, str]]:
    """As many round numbers as fit side by side, and within the plot's margins."""
    for most in range(8, 0, -1):
        values = np.array(MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(*chart.axis))
        ticks = [(chart.place(value), f"{value + 0.0:.12g}".replace("-", "−")) for value in values.tolist()]
        width = max(len(text) for _, text in ticks) * _LETTER / _NARROWEST
        if ticks[1][0] - ticks[0][0] >= width + _GAP / _NARROWEST:
            break
    margin = max(0.0, width / 2 - _GAP / _NARROWEST)
    return [(place, text) for place, text in ticks if margin <= place <= 1 - margin]
