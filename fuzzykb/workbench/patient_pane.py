"""The chosen patient: a form with their values, and the live explanation."""

import re
from dataclasses import dataclass, field, replace

from fuzzykb.errors import FuzzyKBError, OptionError
from fuzzykb.explanation import Explanation
from fuzzykb.explanation.facts import ValueFacts
from fuzzykb.explanation.layout import Section
from fuzzykb.explanation.numbers import degree_text, number_text, span_text
from fuzzykb.explanation.views import for_page
from fuzzykb.model import Input
from fuzzykb.model.cells import CellReader, State, plain
from fuzzykb.model.names import show
from fuzzykb.program.merged_set import OutputSet
from fuzzykb.report.pages import render
from fuzzykb.report.plots import Mark, marks_of
from fuzzykb.workbench.draft import Draft


@dataclass(frozen=True)
class ShownPatient:
    """A row of the table, from 1, with any values typed over it; or typed values alone."""

    row: int | None = None
    typed: dict[str, str] = field(default_factory=dict)
    every_rule: bool = False


class PatientPane:
    """Without an `explanation`, `problem` says why there is none."""

    def __init__(self, draft: Draft, saved: Draft | None, choice: ShownPatient) -> None:
        self._draft, self._saved, self._choice = draft, saved, choice
        self._cells: dict[str, object] = dict(choice.typed)
        self.explanation: Explanation | None = None
        self.problem = ""
        try:
            self._cells, self.explanation = self._explain(draft)
        except FuzzyKBError as error:
            self.problem = str(error)

    def _explain(self, draft: Draft) -> tuple[dict[str, object], Explanation]:
        names, row, typed = [v.name for v in draft.model.inputs], self._choice.row, self._choice.typed
        cells: dict[str, object] = {}
        if row is not None:
            patient = draft.patient_at(row)
            cells = dict(zip(names, draft.cells_of(patient), strict=True))
            if not typed:
                return cells, draft.explain(patient)
        cells |= {name: typed[name] for name in names if name in typed}
        return cells, draft.explain(cells)

    def as_case(self) -> str:
        if self.explanation is None:
            raise OptionError(self.problem)
        return self._draft.as_case(self._cells)

    def marks(self) -> dict[str, Mark]:
        return marks_of(self._draft.model, self.explanation) if self.explanation else {}

    def output_sets(self) -> dict[str, OutputSet]:
        has_sets = any(output.reasoning == "mamdani" for output in self._draft.model.outputs)
        return self._draft.output_sets(self._cells) if has_sets and self.explanation else {}

    def form(self) -> list[dict[str, str]]:
        """Each input's field, and its `reading` where the rules took something else than it shows."""
        facts = {value.name: value for value in self.explanation.values} if self.explanation else {}
        return [
            {
                "html": render(
                    "field.html", __package__, variable=v, text=_field_text(v, self._cells.get(v.name))
                ),
                "reading": _reading(facts[v.name]) if facts else "",
            }
            for v in self._draft.model.inputs
        ]

    def verdict(self) -> str:
        is_row = self._choice.row is not None and not self._choice.typed and self.explanation
        return render(
            "verdict.html",
            __package__,
            model=self._draft.model,
            explanation=self.explanation,
            problem=self.problem,
            absent=self._draft.absent if self._choice.row is not None else {},
            before=self._before(),
            truth=self._draft.truth(self._choice.row or 0) if is_row else None,
            is_altered=self._choice.row is not None and bool(self._choice.typed),
        )

    def reasons(self) -> str:
        if self.explanation is None:
            return ""
        sections = map(_for_page, self.explanation.sections(self._choice.every_rule))
        # The form shows the values already, so their degrees can wait.
        ordered = sorted(sections, key=lambda section: section.title == "Patient")
        return render("reasons.html", __package__, explanation=self.explanation, sections=ordered)

    def firings(self) -> list[dict[str, object]]:
        """For the line of each rule that fires, how far."""
        explanation = self.explanation
        if explanation is None or (explanation.applies and not explanation.applies.degree.high):
            return []
        spans = {
            r.line: r.firing for o in explanation.outputs for r in o.rules if r.condition and r.firing.low
        }
        return [{"line": line, "message": f"fires {span_text(s, degree_text)}"} for line, s in spans.items()]

    def _before(self) -> list[str]:
        """What the saved file says of this patient, where it differs."""
        if self.explanation is None or self._saved is None or self._saved is self._draft:
            return []
        try:
            outputs = self._explain(self._saved)[1].outputs
        except FuzzyKBError:
            return []
        now = {output.sentence for output in self.explanation.outputs}
        return [output.sentence for output in outputs if output.is_final and output.sentence not in now]


def _field_text(variable: Input, cell: object) -> str:
    value, state = CellReader(variable).read(cell)
    if variable.categories and state == State.KNOWN:
        return show(variable.categories[int(value)].label)
    return "" if plain(cell) is None else show(plain(cell))


def _reading(facts: ValueFacts) -> str:
    if facts.note == "assumed":
        return f"assumed {facts.value_label or show(facts.value)}"
    if facts.converted and (facts.bounds or facts.value is not None):
        return f"read as {span_text(facts.bounds) if facts.bounds else number_text(float(facts.value or 0))}"
    return f"read as {facts.note}" if facts.given and facts.note and not facts.bounds else ""


def _for_page(section: Section) -> Section:
    """The page has a tick box in place of the command's option, and marks the lines of rules in the text."""
    section = for_page(section, "“Show all”")
    if not section.title.startswith("Points"):
        return section
    return replace(section, rows=[(re.sub(r" \(line \d+\)$", "", row[0]), *row[1:]) for row in section.rows])
