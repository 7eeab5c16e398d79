"""A variable's chart as a matplotlib figure, for Python and for files. Pages lay theirs out in `plots`."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fuzzykb.model.names import show
from fuzzykb.program.shapes import membership
from fuzzykb.report.charts import Chart
from fuzzykb.report.colours import INK, PURPLE
from fuzzykb.report.drawing import LINE_HEIGHT, add_key, canvas, figure_of
from fuzzykb.report.plots import DASHES, TOP, Mark, bar_heights, curve_of
from fuzzykb.report.wrapping import wrapped

# In inches, and in letters.
_WIDTH, _PLOT_HEIGHT = 4.2, 1.9
_TITLE_LETTERS, _CATEGORY_LETTERS = 42, 22


def term_figure(chart: Chart, mark: Mark | None = None) -> Figure:
    title = wrapped(chart.name + (f" ({chart.unit})" if chart.unit else ""), _TITLE_LETTERS)
    names = [wrapped(name, _CATEGORY_LETTERS) for name in chart.categories]
    tallest = max((name.count("\n") + 1.6 for name in names), default=0)
    height = max(_PLOT_HEIGHT, LINE_HEIGHT * (3 + tallest * len(names))) + LINE_HEIGHT * (
        title.count("\n") + 1
    )
    with canvas((_WIDTH, height)) as axes:
        axes.figure.suptitle(title, x=0.02, ha="left", weight="bold", size=10)
        key = _categories(axes, chart, names) if names else _numbers(axes, chart)
        if mark:
            key.append(_patient(axes, chart, mark))
        add_key(axes, key)
        return figure_of(axes)


def _numbers(axes: Axes, chart: Chart) -> list[tuple[str, Any]]:
    axes.set(xlim=chart.axis, ylim=(0, TOP))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.set_yticks(*(([0, 0.5, 1], ["0", "0.5", "1"]) if chart.terms else ([], [])))
    key: list[tuple[str, Any]] = []
    for term, dashes in zip(chart.terms, cycle(DASHES)):
        look = {"color": INK, "linewidth": 1.6, "linestyle": (0, dashes), "clip_on": False, "zorder": 3}
        key.append((term.name, axes.plot(*curve_of(term, chart.axis), **look)[0]))  # type: ignore[arg-type]
    for bars, heights in zip(chart.bars, bar_heights(chart), strict=True):
        face, edge = (bars.colour, 0.24), (bars.colour, 0.85)
        key.append((bars.name, axes.stairs(heights, chart.edges, fill=True, fc=face, ec=edge, linewidth=0.8)))
    for degrees in chart.merged[1:]:  # paler where it rests on an unknown value
        axes.fill_between(chart.merged[0], degrees, color=PURPLE, alpha=0.22, linewidth=0)
    limits = [axes.axvline(limit, color=INK, linewidth=0.9, linestyle=(0, (3, 2))) for limit in chart.limits]
    return key + [(f"limits: {', '.join(map(show, chart.limits))}", line) for line in limits[:1]]


def _categories(axes: Axes, chart: Chart, names: list[str]) -> list[tuple[str, Any]]:
    places, height = np.arange(len(names)), 0.7 / max(1, len(chart.bars))
    axes.set_yticks(places, names)
    axes.set(xlim=(0, 1), ylim=chart.axis[::-1], xlabel="of each group")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return [
        (
            own.name,
            axes.barh(
                places - 0.35 + (at + 0.5) * height, own.shares, height * 0.92, color=(own.colour, 0.6)
            ),
        )
        for at, own in enumerate(chart.bars)
    ]


def _patient(axes: Axes, chart: Chart, mark: Mark) -> tuple[str, Any]:
    line = axes.axvline(mark.value, color=PURPLE, linewidth=2, linestyle=":" if mark.is_assumed else "-")
    # The answer is read from the merged set, so its own degree in each term means nothing.
    degrees = [membership(term, np.array([mark.value]))[0] for term in chart.terms if not chart.merged]
    face = "white" if mark.is_assumed else PURPLE
    axes.plot([mark.value] * len(degrees), degrees, "o", mfc=face, mec=PURPLE, clip_on=False, zorder=5)
    return f"{'assumed' if mark.is_assumed else 'this patient'}: {mark.value:.6g}", line
