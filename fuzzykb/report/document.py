"""The report on a rule file."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.api.patient_tables import has_histories, patient_table
from fuzzykb.api.saving import save_text
from fuzzykb.checks.findings import Finding
from fuzzykb.checks.review import review
from fuzzykb.engine import Engine
from fuzzykb.errors import FuzzyKBError
from fuzzykb.evaluation import Evaluation, Plan, score_rules
from fuzzykb.evaluation.metrics import Sample
from fuzzykb.files import FilePath
from fuzzykb.language.phrases import (
    band_text,
    condition_text,
    formula_text,
    row_result_text,
    shape_text,
    window_text,
)
from fuzzykb.model import Label
from fuzzykb.model.names import name_key, show, suggest
from fuzzykb.report import wording
from fuzzykb.report.charts import LEAST_PATIENTS, MOST_CHARTS, Charts, Group
from fuzzykb.report.cohort import Cohort
from fuzzykb.report.colours import CYCLE, class_colours
from fuzzykb.report.curve_figures import Events, calibration_figure, decision_figure, roc_figure
from fuzzykb.report.drawing import as_svg
from fuzzykb.report.graphs import rule_graph
from fuzzykb.report.pages import heading_of, render
from fuzzykb.report.term_figure import term_figure
from fuzzykb.tables.profiling.fingerprint import TableFingerprint
from fuzzykb.tables.statements import HistoryOptions

_MOST_BOXES = 100


class Report:
    """A rule file in words and matplotlib figures, measured on a table if one is given."""

    def __init__(
        self,
        knowledge: KnowledgeBase,
        frame: pd.DataFrame | None = None,
        target: Hashable | None = None,
        positive: Label | None = None,
        **options: Unpack[HistoryOptions],
    ) -> None:
        if frame is not None:
            frame = patient_table(frame, [knowledge.model], target, options)
        self._knowledge, self._model, self._frame, self._positive = (
            knowledge,
            knowledge.model,
            frame,
            positive,
        )
        self._cohort = None if frame is None else Cohort(self._model, frame, target)
        if positive is not None and (self._cohort is None or self._cohort.labels is None):
            raise FuzzyKBError("a positive class needs a table with labels.")
        self._too_few = self._cohort and _too_few(self._cohort)
        if self._too_few:
            self._frame = self._cohort = None
        self._charts = Charts(self._model, self._cohort)

    def terms(self, name: str) -> Figure:
        """One variable's terms and limits, over the patients of each class."""
        found = next((own for own in self._charts.names if name_key(own) == name_key(name)), None)
        if found is None:
            raise FuzzyKBError(f'there is nothing to draw for "{name}". {suggest(name, self._charts.names)}')
        return term_figure(self._charts.chart(found))

    def curves(self) -> dict[str, Figure]:
        """Those of `roc`, `calibration` and `decision` that the file and the labels allow."""
        if self._scored is None or len(self._scored[1].y) < LEAST_PATIENTS:
            return {}
        sample, events, figures = self._scored[1], self._events(), {}
        if events:
            figures["roc"] = roc_figure(sample, events)
        if (events and sample.gives_probabilities) or not sample.events:
            figures["calibration"] = calibration_figure(sample, events)
        if events and len(sample.events) == 1:
            figures["decision"] = decision_figure(sample, sample.events[0])
        return figures

    def to_html(self) -> str:
        model, cohort = self._model, self._cohort
        coverage = cohort.coverage() if cohort else None
        charts = [self._charts.chart(name) for name in self._charts.names[:MOST_CHARTS]]
        fits = len(model.rules) + len(model.variables) <= _MOST_BOXES
        check = review(model, Engine(model), self._knowledge.name, coverage)
        return render(
            "report.html",
            **heading_of(self._knowledge),
            digest=self._knowledge.identity.hash[:12],
            model=model,
            words=_WORDS,
            coverage=coverage,
            uses={(use.output, use.rule): use for use in coverage.rules} if coverage else {},
            learned_here=TableFingerprint(self._frame).was_used_for(model),
            charts=[(chart, as_svg(term_figure(chart))) for chart in charts],
            undrawn=len(self._charts.names) - len(charts),
            graph=Markup(rule_graph(self._knowledge)) if fits else None,
            check=replace(check, findings=list(map(_without_case, check.findings))),
            too_few=self._too_few,
            cases=self._knowledge.test(),
            evaluation=self._scored and self._scored[0],
            curves={name: as_svg(figure) for name, figure in self.curves().items()},
        )

    def save(self, path: FilePath) -> None:
        save_text(path, self.to_html())

    @cached_property
    def _scored(self) -> tuple[Evaluation, Sample] | None:
        if self._frame is None or self._cohort is None or self._cohort.labels is None:
            return None
        if has_histories(
            self._frame
        ):  # a patient's rows are not independent, as the intervals take them to be
            return None
        plan = Plan(positive=self._positive)
        return score_rules(self._frame, {"rules": self._model}, self._cohort.labels, plan)

    def _events(self) -> Events:
        """The positive classes that some patients have and others lack."""
        assert self._scored and self._cohort and self._cohort.judged
        sample, output = self._scored[1], self._cohort.judged
        colours = class_colours(output)
        groups = {
            at: Group(show(output.categories[at].label), colours[at], sample.y == at) for at in sample.events
        }
        mixed = {at: group for at, group in groups.items() if 0 < group.members.sum() < len(sample.y)}
        return mixed if len(sample.events) <= len(CYCLE) else {}


def _too_few(cohort: Cohort) -> str | None:
    """Why no figure is shown: for one patient, a rule's coverage is their degree and its precision their class."""
    if cohort.size < LEAST_PATIENTS:
        return f"fewer than {LEAST_PATIENTS} patients"
    if any(0 < np.isfinite(labels).sum() < LEAST_PATIENTS for labels in cohort.run.labels.values()):
        return f"fewer than {LEAST_PATIENTS} patients with a label"
    return None


def _without_case(finding: Finding) -> Finding:
    """A case may be a real patient, under their own name."""
    return replace(finding, message="A case fails.") if finding.kind == "failed_case" else finding


_WORDS: dict[str, Any] = {
    "premises": wording.premises,
    "conclusions": wording.conclusions,
    "colour": wording.rule_colour,
    "condition": condition_text,
    "formula": formula_text,
    "shape": shape_text,
    "band": band_text,
    "row_result": row_result_text,
    "window": window_text,
}
