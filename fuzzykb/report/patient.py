"""One patient's explanation as a page."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from matplotlib.figure import Figure

from fuzzykb.api.saving import save_text
from fuzzykb.explanation.views import for_page
from fuzzykb.files import FilePath
from fuzzykb.history.patient import PatientHistory
from fuzzykb.model.expressions import variables_in
from fuzzykb.report.charts import Chart, Charts
from fuzzykb.report.pages import heading_of, render
from fuzzykb.report.plots import Mark, marks_of, plot_of
from fuzzykb.report.term_figure import term_figure

if TYPE_CHECKING:
    from fuzzykb.api.knowledge_base import KnowledgeBase, Patient
    from fuzzykb.tables.statements import ColumnOptions

_FITS_PAGE = 6


class PatientReport:
    """`patient` is what `KnowledgeBase.explain` takes. `name` heads the page."""

    def __init__(
        self,
        knowledge: KnowledgeBase,
        patient: Patient,
        name: str | None = None,
        **options: Unpack[ColumnOptions],
    ) -> None:
        names = [variable.name for variable in knowledge.model.inputs]
        if not isinstance(patient, PatientHistory):
            patient = dict(zip(names, knowledge.cells_of(patient, **options), strict=True))
        self._knowledge, self._name = knowledge, name
        self.explanation = knowledge.explain(patient)
        self._sets = knowledge.output_sets(patient)

    def figures(self, most: int | None = None) -> dict[str, Figure]:
        """The patient's place among each variable's terms. Merged sets lead, then what the weightiest rules read."""
        return {chart.name: term_figure(chart, mark) for chart, mark in self._charts(most)}

    def _charts(self, most: int | None) -> list[tuple[Chart, Mark | None]]:
        model = self._knowledge.model
        charts, marks = Charts(model), marks_of(model, self.explanation)
        conditions = {rule.name: rule.condition for rule in model.rules}
        key_rules = [name for output in reversed(self.explanation.outputs) for name in output.key_rules]
        ranked = dict.fromkeys(
            [*self._sets, *(v for r in key_rules for v in variables_in(conditions.get(r))), *charts.names]
        )
        names = [name for name in ranked if name in {*marks, *self._sets} and name in charts.names][:most]
        values = {name: mark.value for name, mark in marks.items()}
        return [
            (charts.chart(n, including=values.get(n)).shaded(self._sets.get(n)), marks.get(n)) for n in names
        ]

    def to_html(self, every_rule: bool = False) -> str:
        return render(
            "patient.html",
            **heading_of(self._knowledge),
            name=self._name,
            is_shaded=bool(self._sets),
            model=self._knowledge.model,
            explanation=self.explanation,
            sections=list(map(for_page, self.explanation.sections(every_rule))),
            charts=[
                (chart, plot_of(chart), mark)
                for chart, mark in self._charts(None if every_rule else _FITS_PAGE)
            ],
        )

    def save(self, path: FilePath) -> None:
        save_text(path, self.to_html())
