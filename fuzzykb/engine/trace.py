"""One patient's run, with every intermediate result kept for an explanation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzykb.engine.batch import Outcome, Result
from fuzzykb.engine.details import Details
from fuzzykb.engine.program import Program
from fuzzykb.engine.reasoner import Reasoner
from fuzzykb.engine.unfamiliar import Familiarity
from fuzzykb.engine.unknowns import Finding, Resolver, World
from fuzzykb.model import Conclusion, Condition, Formula, Output, Rule, RuleBase, Status, Term, Variable
from fuzzykb.model.cells import Column, Floats, Reading
from fuzzykb.model.expressions import addends, parts_of_condition


@dataclass(frozen=True)
class Span:
    """The least and the greatest that a quantity can be."""

    low: float
    high: float

    @classmethod
    def of(cls, sides: Floats) -> "Span":
        return cls(float(sides[0, 0]) + 0.0, float(sides[-1, 0]) + 0.0)

    @property
    def is_open(self) -> bool:
        return self.low != self.high


@dataclass(frozen=True)
class Trace:
    """How one output was reached. `table` is the run that decided: with `assume` values only if they did."""

    reasoner: Reasoner
    finding: Finding
    result: Result
    table: Floats
    inputs: list[int]
    probes: dict[object, int]
    # For an assumed answer, each score over the usual values.
    usual_scores: list[Span] | None

    def _read(self, key: object) -> Span:
        return Span.of(self.table[self.probes[key]])

    def value(self, variable: Variable) -> Span:
        return self._read(variable.name)

    def membership(self, variable: Variable, term: Term) -> Span:
        return self._read((variable.name, term))

    def degree(self, condition: Condition | None) -> Span:
        return self._read((self.reasoner.output.name, condition)) if condition else Span(1.0, 1.0)

    def weighted(self, rule: Rule, conclusion: Conclusion) -> Span:
        """A Sugeno formula's value; otherwise firing x certainty or points."""
        return self._read(conclusion.formula or (rule.name, conclusion))

    def addend(self, formula: Formula) -> Span:
        """One of the parts that a Sugeno formula adds up."""
        return self._read(formula)

    def applies(self, condition: Condition) -> Span:
        return self._read((None, condition))


class Tracer:
    def __init__(self, model: RuleBase) -> None:
        self._program = Program(model, everything=True)
        # Made before the probes are added, so that it works just as it does for `predict`.
        self._resolver = Resolver(self._program)
        compiler = self._program.compiler
        self._probes: dict[object, int] = dict(compiler.values.items())
        for variable in model.variables.values():
            for term in variable.terms:
                self._probes[variable.name, term] = compiler.membership(variable, term)
        for part in parts_of_condition(model.applies):
            self._probes[None, part] = compiler.condition(part)
        for reasoner in (step.reasoner for step in self._program.steps):
            for rule in reasoner.rules_and_default:
                self._probe_rule(rule, reasoner.output, reasoner.conclusions(rule))
        self._program.extend()

    def _probe_rule(self, rule: Rule, output: Output, conclusions: list[Conclusion]) -> None:
        compiler = self._program.compiler
        for part in parts_of_condition(rule.condition):
            self._probes[output.name, part] = compiler.condition(part, output)
        for conclusion in conclusions:
            formula: Formula | None = conclusion.formula
            self._probes[formula or (rule.name, conclusion)] = (
                compiler.result(formula)
                if formula
                else compiler.weighted(rule.condition, output, conclusion.weight)
            )
            self._probes.update((addend, compiler.result(addend)) for addend in addends(formula))

    def trace(self, readings: Sequence[Reading]) -> list[Trace]:
        """A trace for each output, in the file's order."""
        values = np.array([value for value, _ in readings], dtype=float).reshape(-1, 1)
        states = np.array([state for _, state in readings], dtype=np.uint8).reshape(-1, 1)
        with np.errstate(all="ignore"):
            resolution = self._resolver.resolve(values, states)
        traces, outcomes = {}, []
        for at, (step, finding) in enumerate(zip(self._program.steps, resolution.findings, strict=True)):
            details, outcome = (
                Details(self._program, self._resolver.causes, at),
                Outcome.empty(step.reasoner, 1),
            )
            outcome.put(slice(1), finding.verdict, finding.status, details.codes(finding, states))
            outcome.texts = details.texts
            outcomes.append(outcome)
        Familiarity(self._program).apply(list(map(Column, values, states)), outcomes, False)
        for at, (step, finding) in enumerate(zip(self._program.steps, resolution.findings, strict=True)):
            outcome, usual = outcomes[at], None
            if outcome.status[0] == Status.ASSUMED and resolution.usual not in (None, resolution.assumed):
                usual = list(map(Span.of, resolution.usual.verdicts[at].scores))
            world = resolution.assumed if finding.status[0] == Status.ASSUMED else None
            table = _sharpest(world or resolution.bounded)
            traces[outcome.output.name] = Trace(
                step.reasoner, finding, outcome.result(0), table, step.inputs, self._probes, usual
            )
        return [traces[output.name] for output in self._program.model.outputs]


def _sharpest(world: World) -> Floats:
    if world.pieces is None:
        return world.table
    return np.stack([world.pieces[:, 0].min(axis=1), world.pieces[:, 1].max(axis=1)], axis=1)[..., None]
