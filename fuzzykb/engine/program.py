"""A model compiled: its outputs in order, each with the stage that feeds it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fuzzykb.engine.arithmetic import UNBOUNDED, is_exact, widen
from fuzzykb.engine.circuit import Stage
from fuzzykb.engine.compiler import Compiler
from fuzzykb.engine.first_match import FirstMatch
from fuzzykb.engine.mamdani import Mamdani
from fuzzykb.engine.points import Points
from fuzzykb.engine.reasoner import Bools, Reasoner, Verdict
from fuzzykb.engine.single_winner import SingleWinner
from fuzzykb.engine.sugeno import Sugeno
from fuzzykb.graph import RuleGraph
from fuzzykb.model import Let, Output, Reasoning, RuleBase
from fuzzykb.model.cells import Floats

_REASONERS: dict[Reasoning, Callable[[Compiler, Output], Reasoner]] = {
    Reasoning.SINGLE_WINNER: SingleWinner,
    Reasoning.FIRST_MATCH: FirstMatch,
    Reasoning.POINTS: Points,
}


@dataclass(frozen=True)
class Step:
    """`exports` are the slots that later rules read the output from. `inputs` are positions in the model."""

    stage: Stage
    reasoner: Reasoner
    exports: slice | None
    inputs: list[int]


class Program:
    """`everything` keeps the formulas and results that no rule reads, for an explanation to show."""

    def __init__(self, model: RuleBase, everything: bool = False) -> None:
        self.model = model
        self.graph = RuleGraph(model)
        self.compiler = compiler = Compiler(model)
        self.positions = dict(compiler.values)
        self.steps: list[Step] = []
        for variable in self.graph.evaluation_order():
            if isinstance(variable, Let):
                compiler.define(variable)
            else:
                self.steps.append(self._compile(variable, everything or self.graph.is_read(variable.name)))
        self.applies = compiler.condition(model.applies) if model.applies else None
        self._last = [compiler.circuit.cut()]
        self._results = list(compiler.results.values())

    def _compile(self, output: Output, is_read: bool) -> Step:
        compiler = self.compiler
        reasoner: Reasoner
        if output.reasoning == Reasoning.SUGENO:
            reasoner = Sugeno(compiler, output, tight=is_read or bool(output.tolerance))
        elif output.reasoning == Reasoning.MAMDANI:
            reasoner = Mamdani(compiler, output, tight=is_read)
        else:
            reasoner = _REASONERS[output.reasoning](compiler, output)
        exports = compiler.circuit.reserve(reasoner.width) if is_read else None
        if exports:
            (compiler.degrees if output.categories else compiler.values)[output.name] = exports.start
        inputs = [self.positions[variable.name] for variable in self.graph.inputs_of(output.name)]
        return Step(compiler.circuit.cut(), reasoner, exports, inputs)

    def extend(self) -> None:
        """Also run whatever has been added to the compiler since."""
        self._last.append(self.compiler.circuit.cut())

    def block_size(self, sides: int) -> int:
        """How many patients at a time keep the table near the processor."""
        return int(np.clip(2_000_000 // (sides * max(1, self.compiler.circuit.size)), 256, 8192 // sides))

    def new_table(self, sides: int, patients: int) -> Floats:
        """A table in which nothing is missing, ready for the inputs' values."""
        table = np.empty((self.compiler.circuit.size, sides, patients))
        for slot in self.compiler.absences.values():
            table[slot] = 0
        return table

    def run(self, table: Floats, withheld: Sequence[Bools] = ()) -> list[Verdict]:
        """Decide every output, given a table whose input and absence slots are filled.

        `withheld` marks, for each step, the patients who must get no answer from it.
        """
        verdicts = []
        for at, step in enumerate(self.steps):
            step.stage.run(table)
            verdict = step.reasoner.decide(table)
            if withheld and withheld[at].any():
                verdict.possible |= withheld[at]
                widen(verdict.scores, withheld[at])
            if step.exports:
                exports = table[step.exports]
                exports[...] = step.reasoner.degrees(verdict)
                if not is_exact(table):
                    limits = (0, 1) if step.reasoner.output.categories else (-UNBOUNDED, UNBOUNDED)
                    widen(exports, verdict.possible[-1], *limits)
            verdicts.append(verdict)
        for stage in self._last:
            stage.run(table)
        return verdicts

    def spoiled(self, table: Floats, verdicts: list[Verdict]) -> Bools | None:
        """The complete patients who met an unknown on the way, and so need bounds after all."""
        marks = [~np.isfinite(table[self._results, 0]).all(axis=0)] if self._results else []
        for step, verdict in zip(self.steps, verdicts, strict=True):
            if step.exports:
                marks.append(verdict.answer == step.reasoner.width)
        return np.logical_or.reduce(marks) if marks else None
