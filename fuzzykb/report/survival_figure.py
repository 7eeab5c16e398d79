"""Kaplan-Meier curves by risk group, which show no patient's own time."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fuzzykb.evaluation.metrics import Sample
from fuzzykb.learners.common.floors import FEWEST_PATIENTS
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import show
from fuzzykb.report.colours import BLUE, FAINT, INK, MUTED, ORANGE, VERMILION
from fuzzykb.report.drawing import canvas, figure_of
from fuzzykb.report.floors import LEAST_PATIENTS, patient_count

_LOOKS = {
    3: (("low", BLUE, "-"), ("middle", ORANGE, "--"), ("high", VERMILION, "-.")),
    2: (("low", BLUE, "-"), ("high", VERMILION, "-.")),
    1: (("all", MUTED, "-"),),
}
# A curve is read at this many round times between two marks of the axis.
_STEPS_PER_MARK = 10
_MOST_COLUMNS = 6


class Curve(NamedTuple):
    """`free` is NaN from where too few patients are left. `given` is the group's mean score for each horizon."""

    name: str
    times: Floats
    free: Floats
    at_risk: list[int]
    given: Floats


def risk_groups(sample: Sample) -> list[Curve]:
    """Of the answered patients: thirds by their risk, or fewer groups if one would have too few patients or events."""
    sample = sample.take(sample.answer >= 0)
    if patient_count(sample.patients[sample.y == 1]) < LEAST_PATIENTS:
        return []
    for count in _LOOKS:
        scores = sample.scores[:, 0]
        # A tie stays whole, on the side that holds more of it.
        ordered = np.sort(scores)
        ranks = (ordered.searchsorted(scores) + ordered.searchsorted(scores, "right")) / (2 * len(scores))
        groups = [sample.take((ranks * count).astype(int) == at) for at in range(count)]
        if all(
            patient_count(own.patients) >= LEAST_PATIENTS
            and patient_count(own.patients[own.y == 1]) >= FEWEST_PATIENTS
            for own in groups
        ):
            times = _round_times(sample)
            return [_curve(name, own, times) for (name, *_), own in zip(_LOOKS[count], groups, strict=True)]
    return []


def _last_times(sample: Sample) -> Floats:
    """Each patient's, in order."""
    assert sample.follow_up, "the sample is of times"
    return np.sort(pd.Series(sample.follow_up.times).groupby(sample.patients).max().to_numpy())


def _round_times(sample: Sample) -> Floats:
    assert sample.follow_up, "the sample is of times"
    longest = max([float(_last_times(sample)[-LEAST_PATIENTS]), *sample.follow_up.horizons])
    marks = MaxNLocator(7, steps=[1, 2, 2.5, 5, 10]).tick_values(0, longest or 1)
    return np.linspace(0, marks[-1], _STEPS_PER_MARK * (len(marks) - 1) + 1).round(9)


def _curve(name: str, group: Sample, times: Floats) -> Curve:
    assert group.follow_up, "the sample is of times"
    sets = RiskSets(group.follow_up.times, group.follow_up.happened)
    longest = _last_times(group)
    at_risk = len(longest) - longest.searchsorted(times)
    free = np.where(at_risk >= FEWEST_PATIENTS, sets.survival()[sets.place_of(times)], np.nan)
    return Curve(name, times, free, at_risk.tolist(), group.scores.mean(axis=0))


def survival_table(curves: list[Curve]) -> pd.DataFrame:
    rows = [
        (c.name, *point)
        for c in curves
        for point in zip(c.times, c.free, strict=True)
        if not np.isnan(point[1])
    ]
    return pd.DataFrame(rows, columns=["risk_group", "time", "event_free"])


def at_risk_table(curves: list[Curve]) -> dict[str, Any]:
    """The figure's counts, for a page. At every other mark, if all would not fit a phone."""
    marks = curves[0].times[::_STEPS_PER_MARK]
    step = 1 if len(marks) <= _MOST_COLUMNS else 2
    groups = {curve.name: _at_risk_words(curve)[::step] for curve in curves}
    return {"times": [show(time) for time in marks[::step].tolist()], "groups": groups}


def _at_risk_words(curve: Curve) -> list[str]:
    counts = curve.at_risk[::_STEPS_PER_MARK]
    return [f"{count:,}" if count >= FEWEST_PATIENTS else f"<{FEWEST_PATIENTS}" for count in counts]


def survival_figure(sample: Sample, curves: list[Curve]) -> Figure:
    assert sample.follow_up, "the sample is of times"
    event, marks = sample.follow_up.event, curves[0].times[::_STEPS_PER_MARK]
    horizons = sample.follow_up.horizons if sample.gives_probabilities else ()
    with canvas((7, 4.2), (0.12, 0.3, 0.85, 0.67)) as axes:
        below = axes.get_xaxis_transform()
        axes.text(-0.135, -0.22, "patients at risk", transform=axes.transAxes, color=MUTED, va="center")
        for row, (curve, (_, colour, dashes)) in enumerate(zip(curves, _LOOKS[len(curves)], strict=True)):
            label = f"{curve.name} risk" if curves[1:] else "all patients"
            axes.plot(
                curve.times,
                curve.free,
                drawstyle="steps-post",
                color=colour,
                linestyle=dashes,
                label=label,
                gid=label,
            )
            axes.plot(horizons, 1 - curve.given[: len(horizons)], "o", color=colour, mec=INK, zorder=4)
            height = -0.28 - 0.06 * row
            axes.text(-0.135, height, curve.name, transform=axes.transAxes, color=INK, va="center")
            for time, text in zip(marks, _at_risk_words(curve), strict=True):
                axes.text(time, height, text, transform=below, ha="center", va="center")
        for horizon in horizons:
            axes.axvline(horizon, color=FAINT, linewidth=0.8, zorder=0)
        # A rare event would otherwise leave every curve along the top.
        lowest = min(float(np.nanmin([*curve.free, *(1 - curve.given[: len(horizons)])])) for curve in curves)
        bottom = 0.0 if lowest < 0.5 else 1 - 1.6 * (1 - lowest)
        axes.legend(loc="lower left", fontsize=9)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(xlim=(0, marks[-1]), xticks=marks, ylim=(bottom, 1 + 0.02 * (1 - bottom)))
        axes.set(xlabel=event.unit or "time", ylabel=f"free of {event.name}")
        return figure_of(axes)
