"""One patient's run, with every intermediate result kept for an explanation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from fuzzykb.backends.arrays import on_arrays
from fuzzykb.engine.batch import Engine, cell_arguments, columns_of
from fuzzykb.engine.outcomes import Result
from fuzzykb.lowering.entries import tracing_entry
from fuzzykb.lowering.quantities import Quantities
from fuzzykb.model import Conclusion, Condition, Formula, Input, Rule, Status, Term, Variable
from fuzzykb.model.cells import Reading
from fuzzykb.program.calls import mapped
from fuzzykb.program.intervals import Interval, product
from fuzzykb.program.merged_set import OutputSet
from fuzzykb.reasoning.mamdani import Mamdani
from fuzzykb.reasoning.reasoner import Reasoner, Verdict

_SHOWN = ("values", "terms", "conditions", "formulas", "workings")


@dataclass(frozen=True)
class Span:
    """The least and the greatest that a quantity can be."""

    low: float
    high: float

    @classmethod
    def of(cls, ends: Interval) -> "Span":
        return cls(float(ends.low) + 0.0, float(ends.high) + 0.0)

    @property
    def is_open(self) -> bool:
        return self.low != self.high


@dataclass(frozen=True)
class OutputTrace:
    """How one output was reached. Its quantities rest on `assume` values only if its answer does.

    `causes` names the inputs that the status is due to. `usual_scores` hold over the usual values, for an answer that
    was assumed within them.
    """

    reasoner: Reasoner
    result: Result
    verdict: Verdict
    inputs: list[Input]
    causes: set[str]
    usual_scores: list[Span] | None
    _places: Quantities
    _found: list[Any]

    def _read(self, places: Interval) -> Span:
        return Span.of(Interval(self._found[places.low], self._found[places.high]))

    def value(self, variable: Variable) -> Span:
        return self._read(self._places.values[variable.name])

    def membership(self, variable: Variable, term: Term) -> Span:
        return self._read(self._places.terms[variable.name, term])

    def degree(self, condition: Condition | None) -> Span:
        return (
            self._read(self._places.conditions[self.reasoner.output.name, condition])
            if condition
            else Span(1.0, 1.0)
        )

    def weighted(self, rule: Rule, conclusion: Conclusion) -> Span:
        """A Sugeno formula's value; otherwise firing x certainty or points."""
        firing = self.degree(rule.condition)
        if conclusion.formula:
            value = self.addend(conclusion.formula)
            if not self.reasoner.weighs(rule):
                return value
            return Span.of(product(Interval(firing.low, firing.high), Interval(value.low, value.high)))
        return Span.of(Interval(*sorted(end * conclusion.weight for end in (firing.low, firing.high))))

    def addend(self, formula: Formula) -> Span:
        """One of the parts that a Sugeno formula adds up."""
        return self._read(self._places.formulas[formula])

    def crisp_degree(self, condition: Condition) -> Span:
        """For a part of `applies when`, or a row of a table."""
        return self._read(self._places.conditions[None, condition])

    def workings(self, name: str) -> list[Span]:
        """Such as the "totals" of points. It is empty where the reasoning has no such thing."""
        return list(map(self._read, self._places.workings[self.reasoner.output.name].get(name, [])))

    def output_set(self) -> OutputSet | None:
        """A Mamdani output's merged set."""
        if not isinstance(self.reasoner, Mamdani) or self.result.status == Status.NOT_APPLICABLE:
            return None
        levels = np.reshape([(level.low, level.high) for level in self.workings("levels")], (-1, 2))
        return self.reasoner.merged_set.output_set(levels)


class PatientTracer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lowered = cache(partial(tracing_entry, engine.graph, _SHOWN))

    def trace(self, readings: Sequence[Reading]) -> list[OutputTrace]:
        """A trace for each output, in the file's order."""
        engine, traces = self._engine, []
        entry, reasoners = self._lowered(not any(state for _, state in readings))
        columns, ceilings = columns_of(readings)
        arguments = cell_arguments(columns, slice(1), ceilings)
        with np.errstate(all="ignore"):
            found = [own.item() for own in on_arrays(entry.function)(arguments, 1)]
        decisions, usual, bounded, assumed = entry.extra
        for output, result in zip(engine.model.outputs, engine.run_one(readings), strict=True):
            name = output.name
            decision, inputs = mapped(found.__getitem__, decisions[name]), engine.graph.inputs_of(name)
            causes = {cause for cause, holds in decision.causes.items() if holds and isinstance(cause, str)}
            is_assumed = decision.status == Status.ASSUMED
            has_usual = result.status == Status.ASSUMED and any(
                v.usually and v.name in causes for v in inputs
            )
            spans = list(map(Span.of, mapped(found.__getitem__, usual[name]))) if has_usual else None
            places = assumed if is_assumed else bounded
            traces.append(
                OutputTrace(reasoners[name], result, decision.verdict, inputs, causes, spans, places, found)
            )
        return traces
