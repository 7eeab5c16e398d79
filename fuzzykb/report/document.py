"""The report on a rule file."""

import re
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fuzzykb.api import reviewing
from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.api.patient_tables import patient_table
from fuzzykb.api.saving import save_text
from fuzzykb.checks.findings import Finding
from fuzzykb.checks.review import review
from fuzzykb.engine import Engine
from fuzzykb.errors import OptionError, option_for
from fuzzykb.evaluation.comparison import compare
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.results import Evaluation
from fuzzykb.evaluation.study import Study
from fuzzykb.explanation.about import about_for_readers
from fuzzykb.files import FilePath
from fuzzykb.language.phrases import (
    band_text,
    condition_text,
    formula_text,
    row_result_text,
    shape_text,
    window_text,
)
from fuzzykb.learners.common.task import Progress
from fuzzykb.model import Label
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.names import name_key, suggest
from fuzzykb.report import wording
from fuzzykb.report.charts import MOST_CHARTS, Charts, Group
from fuzzykb.report.cohort import Cohort
from fuzzykb.report.colours import CYCLE
from fuzzykb.report.curve_figures import Events, calibration_figure, decision_figure, roc_figure
from fuzzykb.report.diagram import diagram
from fuzzykb.report.files import as_files
from fuzzykb.report.floors import LEAST_PATIENTS, patient_count, pooled_scores
from fuzzykb.report.flows import flows
from fuzzykb.report.line_plots import line_plot
from fuzzykb.report.outcomes import follow_up_in, measured, without_rare_guesses
from fuzzykb.report.pages import heading_of, render
from fuzzykb.report.plots import plot_of
from fuzzykb.report.survival_figure import Curve, at_risk_table, risk_groups, survival_figure, survival_table
from fuzzykb.report.term_figure import term_figure
from fuzzykb.tables.profiling.fingerprint import TableFingerprint
from fuzzykb.tables.statements import HistoryOptions

_MOST_BOXES = 100
_OF_HISTORIES = ("patient", "time", "test", "value")


class Report:
    """A rule file in words and matplotlib figures, measured on a table if one is given.

    `options` are those of `predict`, or `time`, `event` and `horizon` for a follow-up. `review` adds what a
    reviewer asks. It takes `resamples`, `jobs`, and any options of `learn` that the file doesn't record.
    """

    def __init__(
        self,
        knowledge: KnowledgeBase,
        frame: pd.DataFrame | None = None,
        target: Hashable | None = None,
        positive: Label | None = None,
        *,
        review: bool = False,
        progress: Progress = lambda share: None,
        **options: Any,
    ) -> None:
        self._knowledge, self._model, self._positive = knowledge, knowledge.model, positive
        self._frame: pd.DataFrame | None = None
        self._fingerprint = TableFingerprint(None)
        self._study: Study | None = None
        self._cohort: Cohort | None = None
        self._too_few: str | None = None
        self._notes: list[str] = []
        options = {name: value for name, value in options.items() if value is not None} | {"target": target}
        if frame is not None:
            self._read(frame, options)
        has_labels = self._study or self._notes or self._too_few or (self._cohort and self._cohort.labels)
        if (positive is not None or review) and not has_labels:
            raise OptionError(f"{'a review' if review else 'a positive class'} needs a table with labels.")
        learning = {name: value for name, value in options.items() if name not in ("target", *_OF_HISTORIES)}
        if not review and (unused := learning.keys() - {"columns", "units", "missing"}):
            raise OptionError(f"{option_for(min(unused))} goes with --review.")
        self.review = None
        if review and self._study and self._frame is not None:
            self.review = reviewing.review(self._model, self._frame, self._study, learning, progress)
        self._charts = Charts(self._model, self._cohort)

    def _read(self, frame: pd.DataFrame, options: dict[str, Any]) -> None:
        model = self._model
        follow_up = follow_up_in(patient_table(frame, [], None, {}), model, options, self._notes)
        stated: Any = {name: options[name] for name in options.keys() & HistoryOptions.__optional_keys__}
        frame = patient_table(frame, [model], options["target"], stated)
        found, self._cohort = measured(frame, model, options["target"], follow_up, self._notes)
        self._notes, self._too_few = found.notes, found.too_few
        if self._cohort:
            self._frame, self._study = found.frame, found.study
            self._fingerprint = TableFingerprint(frame)  # with the labels that are left out

    def terms(self, name: str) -> Figure:
        """One variable's terms and limits, over the patients of each class."""
        found = next((own for own in self._charts.names if name_key(own) == name_key(name)), None)
        if found is None:
            raise OptionError(f'there is nothing to draw for "{name}". {suggest(name, self._charts.names)}')
        return term_figure(self._charts.chart(found))

    def curves(self) -> dict[str, Figure]:
        """Those of `survival`, `roc`, `calibration` and `decision` that the file and the labels allow."""
        if self._evaluation is None:
            return {}
        sample, events, figures = self._evaluation.samples["rules"], self._events(), {}
        pooled = replace(sample, scores=pooled_scores(sample.scores, sample.patients))
        if self._risk_groups:
            figures["survival"] = survival_figure(sample, self._risk_groups)
        if events:
            figures["roc"] = roc_figure(pooled, events)
        has_risks = sample.gives_probabilities and bool(events or self._risk_groups)
        if has_risks or not (sample.events or sample.follow_up):
            figures["calibration"] = calibration_figure(sample, events)
        if self._evaluation.decision_curve and (events or self._risk_groups):
            figures["decision"] = decision_figure(pooled)
        return figures

    def tables(self) -> dict[str, pd.DataFrame]:
        """Those of the evaluation, the Kaplan-Meier curves and the review that there are."""
        found = self._evaluation.tables() if self._evaluation else {}
        found.pop("decision_curve", None)  # with guesses, so not the one that is drawn here
        if self._risk_groups:
            found["survival"] = survival_table(self._risk_groups)
        return found | (self.review.tables() if self.review else {})

    def files(self) -> dict[str, str]:
        """The text of each table as CSV and of each figure as SVG, by a name for its file."""
        names = enumerate(self._charts.names[:MOST_CHARTS], 1)
        terms = {
            f"terms_{at}_{re.sub(r'[^A-Za-z0-9]+', '_', name)[:40]}": self.terms(name) for at, name in names
        }
        return as_files(self.tables(), self.curves() | terms)

    def to_html(self) -> str:
        model, cohort = self._model, self._cohort
        coverage = cohort.coverage() if cohort else None
        charts = [self._charts.chart(name) for name in self._charts.names[:MOST_CHARTS]]
        graph = diagram(model) if len(model.rules) + len(model.variables) <= _MOST_BOXES else None
        check = review(model, Engine(model), self._knowledge.name, coverage)
        return render(
            "report.html",
            **heading_of(self._knowledge),
            digest=self._knowledge.identity.hash[:12],
            model=model,
            about=about_for_readers(model),
            is_learned="learned" in dict(model.about),
            patients=cohort and cohort.patients_among(np.ones(cohort.size, bool)),
            floor=cohort and cohort.floor,
            words=_WORDS,
            coverage=coverage,
            uses={(use.output, use.rule): use for use in coverage.rules} if coverage else {},
            learned_here=self._fingerprint.was_used_for(model),
            charts=[(chart, None if chart.categories else plot_of(chart)) for chart in charts],
            groups={bars.name: bars for chart in charts for bars in chart.bars}.values(),
            undrawn=len(self._charts.names) - len(charts),
            flows=graph and flows(graph),
            flow_key=graph and graph.key,
            check=replace(check, findings=list(map(_without_case, check.findings))),
            too_few=self._too_few,
            cases=self._knowledge.test(),
            evaluation=self._evaluation,
            notes=self._notes,
            review=self.review,
            at_risk=self._risk_groups and at_risk_table(self._risk_groups),
            curves={name: line_plot(figure) for name, figure in self.curves().items()},
        )

    def save(self, path: FilePath) -> None:
        save_text(path, self.to_html())

    @cached_property
    def _evaluation(self) -> Evaluation | None:
        if self._frame is None or self._study is None:
            return None
        plan = Plan(positive=self._positive)
        return without_rare_guesses(
            compare(self._frame, self._study, {"rules": self._model}, plan, self._notes)
        )

    @cached_property
    def _risk_groups(self) -> list[Curve]:
        sample = self._evaluation and self._evaluation.samples["rules"]
        return risk_groups(sample) if sample and sample.follow_up else []

    def _events(self) -> Events:
        """The positive classes that enough patients have, and enough lack."""
        assert self._evaluation and self._study
        sample, output = self._evaluation.samples["rules"], self._study.target
        groups = {at: Group.of_class(output, at, sample.y) for at in sample.events}
        mixed = {
            at: group
            for at, group in groups.items()
            if all(
                patient_count(sample.patients[side]) >= LEAST_PATIENTS
                for side in (group.members, ~group.members)
            )
        }
        return mixed if len(sample.events) <= len(CYCLE) else {}


def _without_case(finding: Finding) -> Finding:
    """A case may be a real patient, under their own name."""
    return replace(finding, message="A case fails.") if finding.kind == "failed_case" else finding


_WORDS: dict[str, Any] = {
    "premises": wording.premises,
    "conclusions": wording.conclusions,
    "reasoning": wording.reasoning_words,
    "colour": wording.rule_colour,
    "condition": condition_text,
    "formula": formula_text,
    "shape": shape_text,
    "band": band_text,
    "row_result": row_result_text,
    "window": window_text,
    "variables": variables_in,
}
