"""A variable's terms, drawn over the patients' distribution."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fuzzykb.model.landmarks import corners
from fuzzykb.program.shapes import membership
from fuzzykb.report.charts import Chart
from fuzzykb.report.colours import INK, MUTED, PURPLE
from fuzzykb.report.drawing import canvas, figure_of, short

SIZE = (4.2, 1.9)
# The plot's place in the figure, and the degree at its top. The workbench puts its handles by these.
FRAME, TOP = (0.08, 0.13, 0.9, 0.76), 1.06
_DASHES: list[Any] = ["-", (0, (5, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2))]
_LETTER_WIDTH, _TALLEST_BAR = 0.018, 0.85


def term_figure(chart: Chart, value: float | None = None, titled: bool = True) -> Figure:
    """`value` marks one patient. Without `titled`, the page gives the name and the key to the colours."""
    left, bottom, width, height = FRAME
    size = (SIZE[0], SIZE[1] + 0.55 * titled)
    shrink = SIZE[1] / size[1]
    with canvas(size, (left, (bottom + 0.12 * titled) * shrink, width, height * shrink)) as axes:
        axes.set(xlim=chart.axis, ylim=(0, TOP))
        handles = _categories(axes, chart) if chart.categories else _distribution(axes, chart)
        if chart.merged:
            values, *bounds = chart.merged
            for degrees_of_set in bounds:  # paler where it rests on an unknown value
                axes.fill_between(values, degrees_of_set, color=PURPLE, alpha=0.22, linewidth=0)
        _terms(axes, chart)
        _limits(axes, chart)
        if value is not None:
            axes.axvline(value, color=PURPLE, linewidth=2)
            # The answer is read from the merged set, so its own degree in each term means nothing.
            degrees = [membership(term, np.array([value]))[0] for term in chart.terms if not chart.merged]
            axes.plot(
                [value] * len(degrees), degrees, "o", color=PURPLE, mec="white", clip_on=False, zorder=5
            )
        if titled:
            title = short(chart.name, 34) + (f" ({short(chart.unit, 14)})" if chart.unit else "")
            axes.figure.text(left, 0.92, title, weight="bold", size=10)
            names = [short(bars.name, 44 // len(chart.bars)) for bars in chart.bars]
            if names:
                look = {"handlelength": 1, "columnspacing": 1, "borderaxespad": 0}
                axes.figure.legend(handles, names, loc="lower center", ncols=len(names), **look)
        return figure_of(axes)


def _distribution(axes: Axes, chart: Chart) -> list[Any]:
    axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))
    axes.set_yticks(*(([0, 0.5, 1], ["0", "0.5", "1"]) if chart.terms else ([], [])))
    tallest = max((share for bars in chart.bars for share in bars.shares), default=0) or 1
    return [
        axes.stairs(
            np.array(bars.shares) / tallest * _TALLEST_BAR,
            chart.edges,
            fill=True,
            facecolor=(bars.colour, 0.24),
            edgecolor=(bars.colour, 0.85),
            linewidth=0.8,
        )
        for bars in chart.bars
    ]


def _categories(axes: Axes, chart: Chart) -> list[Any]:
    places, width = np.arange(len(chart.categories)), 0.7 / max(1, len(chart.bars))
    axes.set_xticks(places, [short(name, max(4, 48 // len(places))) for name in chart.categories])
    axes.set_yticks([0, 0.5, 1], ["0", "50", "100"])
    axes.text(0, 1.03, "% of each group", transform=axes.transAxes, color=MUTED, size=8)
    return [
        axes.bar(places - 0.35 + (at + 0.5) * width, bars.shares, width * 0.92, color=(bars.colour, 0.6))
        for at, bars in enumerate(chart.bars)
    ]


def _terms(axes: Axes, chart: Chart) -> None:
    bends = np.array([x for term in chart.terms for x in corners(term)])
    # Both sides of each corner, so that a vertical edge is drawn upright.
    beside = [np.nextafter(bends, way) for way in (-np.inf, np.inf)]
    xs = np.unique(np.concatenate([np.linspace(*chart.axis, 160), bends, *beside]).clip(*chart.axis))
    peaks = []
    for term, dashes in zip(chart.terms, cycle(_DASHES)):
        degrees = membership(term, xs)
        axes.plot(xs, degrees, color=INK, linewidth=1.6, linestyle=dashes, clip_on=False, zorder=3)
        top = xs[degrees >= degrees.max() - 0.001]
        middle = (top[0] + top[-1]) / 2
        peak = top[np.abs(top - middle).argmin()]  # a term with two peaks is low in the middle
        peaks.append((chart.place(peak), degrees.max() / TOP, short(term.name, 20)))
    _label(axes, sorted(peaks))


def _label(axes: Axes, peaks: list[tuple[float, float, str]]) -> None:
    """Names above their peaks, pushed apart where they would touch, or upright where they can't all fit."""
    widths = [(len(name) + 3) * _LETTER_WIDTH for _, _, name in peaks]
    scale = min(1.0, 1 / (sum(widths) or 1))
    if scale < 0.7:
        for place, _, name in peaks:
            axes.text(place, 0.9, name, transform=axes.transAxes, rotation=90, ha="right", va="top", size=7)
        return
    edge = 0.0
    for at, (place, height, name) in enumerate(peaks):
        width = widths[at] * scale
        start = min(max(place - width / 2, edge), 1 - sum(widths[at:]) * scale)
        edge = start + width
        is_apart = abs(start + width / 2 - place) > width / 4 or height < 0.8
        leader = {"arrowstyle": "-", "color": MUTED, "linewidth": 0.5, "relpos": (0.5, 0), "shrinkA": 0}
        axes.annotate(
            name,
            (place, height),
            (start + width / 2, 1.04),
            xycoords="axes fraction",
            ha="center",
            size=9 * scale,
            arrowprops=leader if is_apart else None,
        )


def _limits(axes: Axes, chart: Chart) -> None:
    last = -1.0
    for limit in chart.limits:
        axes.axvline(limit, color=INK, linewidth=0.9, linestyle=(0, (3, 2)))
        text = f"{limit:.6g}"
        if chart.place(limit) - last >= (len(text) + 1) * _LETTER_WIDTH:
            last = chart.place(limit)
            height, side = (0.5, "left") if chart.terms else (1.03, "center")
            axes.text(last, height, f" {text} ", transform=axes.transAxes, ha=side, size=8)
