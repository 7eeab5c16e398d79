"""How well a file does on labelled patients, as figures."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from fuzzykb.evaluation import curves
from fuzzykb.evaluation.metrics import Sample
from fuzzykb.model.cells import Floats
from fuzzykb.report.charts import Group
from fuzzykb.report.colours import BLUE, CYCLE, FAINT, INK, MUTED, VERMILION
from fuzzykb.report.drawing import canvas, figure_of, short

# The classes to draw, each by its position.
Events = dict[int, Group]

_SIZE = (3.1, 3.1)
_MARKERS = "osD^vP"


def roc_figure(sample: Sample, events: Events) -> Figure:
    with canvas(_SIZE) as axes:
        axes.plot([0, 1], [0, 1], color=FAINT, linestyle="--")
        lines = []
        for marker, (event, group) in zip(_MARKERS, events.items(), strict=False):
            lines += axes.plot(*curves.roc(sample, event), color=group.colour, clip_on=False)
            if sample.gives_answers:
                point = curves.operating_point(sample, event)
                axes.plot(*point, marker, color=group.colour, mec=INK, clip_on=False, zorder=4)
        # A marker in the legend would pass for another operating point.
        axes.legend(lines, [short(g.name, 18) for g in events.values()], loc="lower right")
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="1 − specificity", ylabel="sensitivity")
        return figure_of(axes)


def calibration_figure(sample: Sample, events: Events) -> Figure:
    """Probabilities beside how often the class occurred; without events, numbers beside the true ones."""
    with canvas(_SIZE) as axes:
        series = [(at, sample.y == at, g.colour) for at, g in events.items()] or [(0, sample.y, BLUE)]
        lines = []
        for marker, (column, observed, colour) in zip(_MARKERS, series, strict=False):
            if sample.follow_up:
                x, y = curves.timed_calibration(sample)
            else:
                x, y, _ = curves.calibration(
                    sample.scores[:, column], observed.astype(float), sample.patients
                )
            lines += axes.plot(x, y, marker=marker, color=colour, mec="white", clip_on=False)
        if events:
            axes.legend(lines, [short(group.name, 18) for group in events.values()], loc="upper left")
            axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="probability given", ylabel="share observed")
        elif sample.follow_up:
            top = min(1.0, 1.15 * float(np.nanmax([*x, *y])))
            axes.set(xlim=(0, top), ylim=(0, top), xlabel="risk given", ylabel="risk observed")
        else:
            ends = min(x.min(), y.min()), max(x.max(), y.max())
            axes.plot(ends, ends, alpha=0)  # gives both axes one scale
            axes.set(xlabel="mean value given", ylabel="mean value observed")
        axes.axline((0, 0), (1, 1), color=FAINT, linestyle="--", zorder=1, transform=axes.transAxes)
        return figure_of(axes)


def decision_figure(sample: Sample) -> Figure:
    benefits = curves.net_benefits(sample, curves.THRESHOLDS)
    lines = {f"by {way}": benefits[way] for way in ("probability", "answer") if way in benefits}
    return _benefit_figure(lines, benefits["everyone"], _SIZE)


def shared_decision_figure(curve: Mapping[str, Any]) -> Figure:
    """An evaluation's `decision_curve`, with a line for each method and file."""
    lines = {short(name): np.array(line) for name, line in curve["net_benefit"].items()}
    return _benefit_figure(lines, np.array(curve["everyone"]), (5.5, 4))


def _benefit_figure(lines: Mapping[str, Floats], everyone: Floats, size: tuple[float, float]) -> Figure:
    thresholds, looks = curves.THRESHOLDS, zip(cycle((VERMILION, BLUE, *CYCLE[2:])), cycle(("-", "--", "-.")))
    with canvas(size) as axes:
        drawn = [
            axes.plot(thresholds, line, color=colour, linestyle=dashes)[0]
            for line, (colour, dashes) in zip(lines.values(), looks, strict=False)
        ]
        drawn += [
            *axes.plot(thresholds, everyone, color=MUTED, linestyle=":"),
            axes.axhline(0, color=INK, linewidth=0.8),
        ]
        names = [*lines, "act on everyone", "act on nobody"]
        axes.legend(drawn, names, loc="upper right", borderaxespad=0, labelspacing=0.25)
        # The share with the event, which is what acting on everyone gains at a threshold of 0.
        best = max(everyone[0] * (1 - thresholds[0]) + thresholds[0], 1e-6)
        axes.set(xlim=(0, 0.9), ylim=(-0.12 * best, 1.4 * best))
        axes.set(xlabel="risk at which you would act", ylabel="net benefit")
        return figure_of(axes)
