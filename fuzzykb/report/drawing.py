"""The look that every figure shares, and figures as SVG for a page."""

import io
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fuzzykb.report.colours import FAINT, INK, MUTED
from fuzzykb.report.wrapping import wrapped

# Of the figures' text, in inches.
LINE_HEIGHT, _LETTERS_PER_INCH = 0.16, 13

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name between dollar signs is still a name
    "svg.fonttype": "none",
    "svg.hashsalt": "fuzzykb",
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
}
# Matplotlib's settings are global.
_lock = threading.RLock()


@contextmanager
def _styled() -> Iterator[None]:
    with _lock, style.context(["default", _STYLE]):
        yield


@contextmanager
def canvas(
    size: tuple[float, float], frame: tuple[float, float, float, float] | None = None
) -> Iterator[Axes]:
    """The axes of a new figure. Without a `frame` (left, bottom, width, height), they fit their labels."""
    with _styled():
        figure = Figure(size, layout=None if frame else "constrained")
        yield figure.add_axes(frame) if frame else figure.add_subplot()


def add_key(axes: Axes, entries: Sequence[tuple[str, Any]]) -> None:
    """Whole names under the plot, one below another. The figure grows to hold them."""
    if not entries:
        return
    figure = figure_of(axes)
    names = [wrapped(name, int(_LETTERS_PER_INCH * (figure.get_figwidth() - 0.7))) for name, _ in entries]
    for name, artist in entries:
        if isinstance(artist, Line2D):
            artist.set_gid(name)  # for a page's own key
    figure.set_figheight(figure.get_figheight() + LINE_HEIGHT * sum(name.count("\n") + 1.2 for name in names))
    figure.legend([artist for _, artist in entries], names, loc="outside lower left")


def figure_of(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure


def as_svg(figure: Figure) -> Markup:
    """Text stays text, which a viewer sets in whichever font has the letters."""
    buffer = io.StringIO()
    with _styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(buffer, format="svg", metadata=metadata, transparent=True)
    drawing = buffer.getvalue()
    # Group ids repeat from figure to figure, and nothing refers to them.
    return Markup(re.sub(r'<g id="[^"]*"', "<g", drawing[drawing.index("<svg") :]))
