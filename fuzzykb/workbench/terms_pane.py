"""The report's charts, with handles over them."""

import math

from fuzzykb.model import Term
from fuzzykb.program.merged_set import OutputSet
from fuzzykb.report.charts import MOST_CHARTS, Chart
from fuzzykb.report.pages import render
from fuzzykb.report.plots import TOP, Mark, plot_of
from fuzzykb.workbench.draft import Draft
from fuzzykb.workbench.handles import Handle, handles, step_for

# About the reach of a handle, as a share of the axis and as a degree.
_APART_ALONG, _APART_UP = 0.03, 0.15


def _placed(chart: Chart) -> list[tuple[Term, Handle, tuple[float, float]]]:
    """Each handle's place and height. One that another would cover steps up or down, for the mouse to reach."""
    found: list[tuple[Term, Handle, tuple[float, float]]] = []
    for term in (term for term in chart.terms if term.spans):  # one from another file is not in this text
        for handle in handles(term):
            place, height = min(max(chart.place(handle.position), 0), 1), handle.degree
            step = math.copysign(_APART_UP, 0.5 - height)
            near = [y for _, _, (x, y) in found if abs(x - place) < _APART_ALONG]
            while any(abs(y - height) < _APART_UP * 0.9 for y in near):
                height += step
            found.append((term, handle, (place, height)))
    return found


def terms_pane(
    draft: Draft, saved: Draft | None, marks: dict[str, Mark], sets: dict[str, OutputSet]
) -> list[str]:
    """A piece of HTML for each variable. `marks` and `sets` are the chosen patient's."""
    pieces = []
    for name in draft.charts.names[:MOST_CHARTS]:
        was = saved.model.variables.get(name) if saved else None
        chart = draft.charts.chart(name, saved.charts.axis(name) if saved and was else None)
        before = {(t.name, t.shape, h.index): h for t in (was.terms if was else ()) for h in handles(t)}
        pieces.append(
            render(
                "chart.html",
                __package__,
                chart=chart,
                plot=None if chart.categories else plot_of(chart.shaded(sets.get(name))),
                top=TOP,
                step=step_for(chart.axis),
                handles=[
                    (t, h, before.get((t.name, t.shape, h.index)), *spot) for t, h, spot in _placed(chart)
                ],
                mark=marks.get(name),
            )
        )
    key = render(
        "key.html",
        __package__,
        groups=draft.cohort.groups if draft.cohort else [],
        is_shaded=bool(sets),
        drawn=len(pieces),
        wanted=len(draft.charts.names),
    )
    return [key, *pieces]
