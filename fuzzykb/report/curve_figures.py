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
from fuzzykb.report.drawing import add_key, canvas, figure_of
from fuzzykb.tables.rounding import round_step, round_up

# The classes to draw, each by its position.
Events = dict[int, Group]

_SIZE = (3.1, 3.1)
_MARKERS = "osD^v>"
# As a share of the most that any rules could gain.
_LEAST_GAIN = 0.02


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
        add_key(axes, _named(events, lines))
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
            add_key(axes, _named(events, lines))
            top = _top_for(max(float(np.max(line.get_xydata())) for line in lines))
            axes.set(xlim=(0, top), ylim=(0, top), xlabel="probability given", ylabel="share observed")
        elif sample.follow_up:
            top = _top_for(float(np.nanmax([*x, *y])))
            axes.set(xlim=(0, top), ylim=(0, top), xlabel="risk given", ylabel="risk observed")
        else:
            ends = min(x.min(), y.min()), max(x.max(), y.max())
            axes.plot(ends, ends, alpha=0)  # gives both axes one scale
            axes.set(xlabel="mean value given", ylabel="mean value observed")
        axes.plot([0, 1], [0, 1], color=FAINT, linestyle="--", zorder=1, transform=axes.transAxes)
        return figure_of(axes)


def _named(events: Events, lines: list[Any]) -> list[tuple[str, Any]]:
    return [(group.name, line) for group, line in zip(events.values(), lines, strict=True)]


def _top_for(greatest: float) -> float:
    """The end of an axis of risks. Those of a rare outcome would otherwise be squeezed into a corner."""
    return 1.0 if greatest > 0.6 else round_up(1.1 * greatest, round_step(greatest / 2)) or 1.0


def decision_figure(sample: Sample) -> Figure:
    benefits = curves.net_benefits(sample, curves.THRESHOLDS)
    lines = {f"by {way}": benefits[way] for way in ("probability", "answer") if way in benefits}
    return _benefit_figure(lines, benefits["everyone"], _SIZE)


def shared_decision_figure(curve: Mapping[str, Any]) -> Figure:
    """An evaluation's `decision_curve`, with a line for each method and file."""
    lines = {name: np.array(line) for name, line in curve["net_benefit"].items()}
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
        add_key(axes, list(zip(names, drawn, strict=True)))
        # The share with the event, which is what acting on everyone gains at a threshold of 0.
        best = max(everyone[0] * (1 - thresholds[0]) + thresholds[0], 1e-6)
        # Beyond the last risk at which the rules gain anything, there is nothing to see.
        gaining = thresholds[np.max([everyone, *lines.values()], axis=0) > _LEAST_GAIN * best]
        axes.set(
            xlim=(0, min(0.9, _top_for(1.3 * gaining.max(initial=0.05)))), ylim=(-0.12 * best, 1.4 * best)
        )
        axes.set(xlabel="risk at which you would act", ylabel="net benefit")
        return figure_of(axes)
