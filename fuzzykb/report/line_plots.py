"""A matplotlib figure of lines, laid out again for a page. Its text is then HTML, and keeps its size on any screen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import ScalarFormatter

_DASHES = {"-": "none", "--": "7 3", "-.": "7 3 2 3", ":": "2 3"}
# Matplotlib's markers, as the corners of a shape in CSS.
_SHAPES = {
    "o": "circle(50%)",
    "s": "inset(8%)",
    "D": "polygon(50% 0, 100% 50%, 50% 100%, 0 50%)",
    "^": "polygon(50% 0, 100% 100%, 0 100%)",
    "v": "polygon(0 0, 100% 0, 50% 100%)",
    ">": "polygon(0 0, 100% 50%, 0 100%)",
}
_MOST_TICKS = 6


@dataclass(frozen=True)
class Line:
    """Places are in percent, from the top left. `path` is for SVG, and is empty for markers alone."""

    colour: str
    width: float
    dashes: str
    path: str
    shape: str | None
    markers: list[tuple[float, float]]


@dataclass(frozen=True)
class LinePlot:
    lines: list[Line]
    key: list[tuple[str, Line]]
    x_title: str
    y_title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def line_plot(figure: Figure) -> LinePlot:
    """For a figure of one pair of linear axes. A line is in the key under its `gid`, if it has one."""
    axes = figure.axes[0]
    x_ticks, y_ticks = _ticks(axes.xaxis, axes.get_xlim()), _ticks(axes.yaxis, axes.get_ylim())
    lines = [(line.get_gid(), _line(line, axes)) for line in sorted(axes.lines, key=lambda line: line.zorder)]
    key = [(name, line) for name, line in lines if name]
    return LinePlot([line for _, line in lines], key, axes.get_xlabel(), axes.get_ylabel(), x_ticks, y_ticks)


def _line(line: Line2D, axes: Axes) -> Line:
    shares = (line.get_transform() - axes.transAxes).transform(np.asarray(line.get_path().vertices))
    places = [(round(100 * x, 2), round(100 - 100 * y, 2)) for x, y in shares.tolist() if np.isfinite(x + y)]
    dashes, shape = _DASHES.get(str(line.get_linestyle())), _SHAPES.get(str(line.get_marker()))
    path = "M" + " ".join(f"{x:g},{y:g}" for x, y in places) if dashes and places else ""
    on_view = [place for place in places if shape and all(-1 <= part <= 101 for part in place)]
    return Line(to_hex(line.get_color()), 1.3 * line.get_linewidth(), dashes or "none", path, shape, on_view)


def _ticks(axis: Axis, limits: tuple[float, float]) -> list[tuple[float, str]]:
    low, high = limits
    values: Any = [
        value for value in axis.get_majorticklocs() if -1e-9 <= (value - low) / (high - low) <= 1 + 1e-9
    ]
    formatter = axis.get_major_formatter()
    # The usual formatter keeps a power of ten apart, which has no place here.
    is_plain = isinstance(formatter, ScalarFormatter)
    texts = (
        [f"{round(value, 12) + 0.0:.6g}" for value in values] if is_plain else formatter.format_ticks(values)
    )
    ticks = [((value - low) / (high - low), text) for value, text in zip(values, texts, strict=True)]
    return ticks[:: -(-len(ticks) // _MOST_TICKS) or 1]
