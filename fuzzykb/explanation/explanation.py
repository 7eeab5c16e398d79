"""The explanation that callers get."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

from fuzzykb.engine import Engine
from fuzzykb.engine.patient_trace import PatientTracer, Span
from fuzzykb.explanation.facts import ConditionFacts, HistoryFacts, OutputFacts, ValueFacts
from fuzzykb.explanation.layout import Section, arrange, leading_outputs
from fuzzykb.explanation.measurements import history_facts, history_section
from fuzzykb.explanation.outputs import output_facts
from fuzzykb.explanation.rules import condition_facts
from fuzzykb.explanation.values import beyond_training, unknown_facts, value_facts
from fuzzykb.explanation.views import as_html, as_text
from fuzzykb.explanation.what_if import WhatIf, reachable, what_if
from fuzzykb.explanation.what_if_layout import what_if_sections
from fuzzykb.history.patient import PatientHistory
from fuzzykb.history.wording import reworded
from fuzzykb.language.identity import Identity
from fuzzykb.model import Label
from fuzzykb.model.cells import Reading
from fuzzykb.program.intervals import NO_LIMIT


@dataclass(frozen=True, repr=False)
class Explanation:
    """Prints as text and renders in a notebook. `answer` and the like are the last output's."""

    values: list[ValueFacts]
    applies: ConditionFacts | None
    outputs: list[OutputFacts]
    file: Identity
    history: HistoryFacts | None = None
    _ask: Callable[[], WhatIf] = field(default=WhatIf, compare=False)

    @cached_property
    def what_if(self) -> WhatIf:
        """Worked out on first use, since it runs the patient again with thousands of values."""
        return self._ask()

    @property
    def answer(self) -> Label | None:
        return self.outputs[-1].answer

    @property
    def status(self) -> str:
        return self.outputs[-1].status

    @property
    def rule(self) -> str | None:
        return self.outputs[-1].rule

    @property
    def detail(self) -> str:
        return self.outputs[-1].detail

    @property
    def advice(self) -> str | None:
        return self.outputs[-1].advice

    @property
    def leading(self) -> list[OutputFacts]:
        """The outputs that are said first. Each has one of the first sections."""
        return leading_outputs(self.outputs)

    def to_text(self, every_rule: bool = False, emphasise: Callable[[str], str] = str) -> str:
        return as_text(self.sections(every_rule), emphasise)

    def to_html(self, every_rule: bool = False) -> str:
        return as_html(self.sections(every_rule))

    def sections(self, every_rule: bool) -> list[Section]:
        sections = arrange(self.values, self.applies, self.outputs, every_rule)
        sections[len(self.leading) - 1].rows.append((f"File: {self.file}",))
        if self.history:
            at = next(at for at, section in enumerate(sections) if section.title == "Patient")
            sections.insert(at + 1, history_section(self.history, every_rule))
        closing = what_if_sections(self.what_if, self.outputs[-1].name, every_rule)
        if self.what_if.flips and not sections[-1].title:  # it reads on from the margin, and saves a line
            sections[-1].rows.extend(
                [(closing[0].title + ":",), *((f"  {row[0]}",) for row in closing[0].rows)]
            )
            closing = []
        return sections + closing

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. A quantity that unknown cells leave open is a pair: its least and its greatest."""
        headline = {name: getattr(self, name) for name in ("answer", "status", "rule", "detail", "advice")}
        return {
            "output": self.outputs[-1].name,
            **headline,
            **_as_data(self),
            "file": self.file._asdict(),
            "what_if": _as_data(self.what_if),
        }

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "what_if": self.what_if, "_ask": WhatIf}  # a pickle needs no engine

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()


def explain(
    tracer: PatientTracer,
    engine: Engine,
    cells: Sequence[object],
    readings: Sequence[Reading],
    file: Identity,
    history: PatientHistory | None = None,
) -> Explanation:
    """`cells` are the patient's values as given, one per input, and `readings` what they mean."""
    graph = engine.graph
    model, traces = graph.model, tracer.trace(readings)
    if history:
        traces = [
            replace(t, result=t.result._replace(details=reworded(t.result.details, model))) for t in traces
        ]
    outputs = [
        output_facts(
            model,
            trace,
            unknown_facts(model, readings, trace, bool(history)),
            beyond_training(model, readings, trace),
            trace is traces[-1] or not graph.is_read(output.name),
        )
        for output, trace in zip(model.outputs, traces, strict=True)
    ]
    applies = condition_facts(model.applies, traces[-1].crisp_degree) if model.applies else None
    ask = cache(partial(what_if, engine, readings, outputs[-1]))
    # Bounds may keep a class that no value gives, so the bands have the last word.
    if outputs[-1].answer is None and (reached := reachable(ask(), engine, readings)):
        outputs[-1] = output_facts(model, traces[-1], outputs[-1].unknowns, [], True, reached)
    return Explanation(
        value_facts(model, cells, readings, traces[-1]),
        applies,
        outputs,
        file,
        history_facts(model, history) if history else None,
        ask,
    )


def _as_data(value: Any) -> Any:
    if isinstance(value, Span):
        ends = [end if abs(end) < NO_LIMIT else None for end in (value.low, value.high)]
        return ends if value.is_open else ends[0]
    if is_dataclass(value):
        return {f.name: _as_data(getattr(value, f.name)) for f in fields(value) if not f.name.startswith("_")}
    if isinstance(value, dict):
        return {key: _as_data(item) for key, item in value.items()}
    return [_as_data(item) for item in value] if isinstance(value, list) else value
