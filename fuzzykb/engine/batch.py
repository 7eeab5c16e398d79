"""Many patients at once: complete ones exactly, the others through bounds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.engine.arithmetic import is_exact, is_open, lower
from fuzzykb.engine.details import PLAIN_TEXTS, Details, plain_codes
from fuzzykb.engine.patients import stacked
from fuzzykb.engine.program import Program
from fuzzykb.engine.reasoner import Bools, Integers, Reasoner, Verdict
from fuzzykb.engine.unfamiliar import Familiarity
from fuzzykb.engine.unknowns import Resolver, status_of
from fuzzykb.model import Label, Output, Reasoning, RuleBase, Status
from fuzzykb.model.cells import Column, Floats, Reading, State

Rows = slice | Integers


@dataclass
class Outcome:
    """One output for every patient.

    `answer`, `rule` and `detail` are positions among the classes, `rule_names` and `texts`. The first two are
    -1 where there is none. `scores` has a row per class, or one for a number, and is NaN where unknown.
    """

    output: Output
    rule_names: list[str]
    scores: Floats
    answer: NDArray[np.int16]
    rule: NDArray[np.int32]
    status: NDArray[np.uint8]
    detail: NDArray[np.int32]
    stand_in_decided: Bools
    texts: Sequence[str] = field(default=PLAIN_TEXTS)

    @classmethod
    def empty(cls, reasoner: Reasoner, count: int) -> "Outcome":
        names = [rule.name for rule in reasoner.rules_and_default]
        columns = (np.empty(count, kind) for kind in (np.int16, np.int32, np.uint8, np.int32))
        decided = np.zeros(count, bool)
        return cls(reasoner.output, names, np.empty((reasoner.width, count)), *columns, decided)  # type: ignore[arg-type,call-arg]

    def put(self, rows: Rows, verdict: Verdict, status: NDArray[np.uint8], detail: Integers) -> None:
        scores, answer, rule = lower(verdict.scores), verdict.answer, verdict.rule
        if not is_exact(verdict.scores):
            scores = np.where(is_open(verdict.scores), np.nan, scores)
        if status.max() >= Status.NO_RULE:
            unanswered = status >= Status.NO_RULE.value
            answer, rule = (np.add(at, 1, dtype=np.int32) * ~unanswered - 1 for at in (answer, rule))
            keeps_scores = self.output.categories and not self.output.gives_probabilities
            scores = np.where(
                status == Status.NOT_APPLICABLE.value if keeps_scores else unanswered, np.nan, scores
            )
        if self.output.reasoning == Reasoning.POINTS:  # a sum that no rule added to
            rule = np.where(rule == len(self.rule_names), np.int32(-1), rule)
        for kept, found in zip(self.scores, scores, strict=True):
            kept[rows] = found
        self.answer[rows], self.rule[rows], self.status[rows], self.detail[rows] = (
            answer,
            rule,
            status,
            detail,
        )

    def result(self, row: int) -> "Result":
        categories, answer, rule = self.output.categories, self.answer[row], self.rule[row]
        scores = [None if score != score else score for score in self.scores[:, row].tolist()]
        return Result(
            value=None if answer < 0 else categories[answer].value if categories else scores[0],
            word=categories[answer].label if categories and answer >= 0 else None,
            scores=scores if categories else [],
            status=Status(self.status[row]),
            rule=self.rule_names[rule] if rule >= 0 else None,
            detail=self.texts[self.detail[row]],
        )


class Result(NamedTuple):
    """One output for one patient. `value` is what `predict` gives, and `word` what rules call that class."""

    value: Label | None
    word: Label | None
    scores: list[float | None]
    status: Status
    rule: str | None
    detail: str


class Engine:
    """Holds nothing of any patient between calls, so threads can share it."""

    def __init__(self, model: RuleBase) -> None:
        self.program = Program(model)
        order = [step.reasoner.output.name for step in self.program.steps]
        self._file_order = [order.index(output.name) for output in model.outputs]
        self._familiarity = Familiarity(self.program)
        self._block_sizes = {sides: self.program.block_size(sides) for sides in (1, 2)}

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self.program)

    @cached_property
    def _guesser(self) -> Resolver:
        return Resolver(self.program, guess=True)

    def run(
        self, columns: Sequence[Column], count: int, ceilings: Floats | None = None, guess: bool = False
    ) -> list[Outcome]:
        """An outcome for each output, in the file's order, from a column for each input.

        `ceilings`, by (input, patient), give censored cells an upper limit too.
        """
        outcomes = [Outcome.empty(step.reasoner, count) for step in self.program.steps]
        unsure = np.zeros(count, dtype=bool)
        gaps = [column.states for column in columns if column.states is not None]
        for states in gaps:
            unsure |= states != 0
        with np.errstate(all="ignore"):
            self._run_exactly(columns, np.flatnonzero(~unsure) if gaps else count, outcomes, unsure)
            if unsure.any():
                self._run_bounded(columns, np.flatnonzero(unsure), outcomes, ceilings)
                if guess:
                    self._guess(columns, outcomes)
            self._familiarity.apply(columns, outcomes, guess)
        return [outcomes[at] for at in self._file_order]

    def run_one(self, readings: Sequence[Reading], guess: bool = False) -> list[Result]:
        """A result for each output, in the file's order, from a reading for each input."""
        values = np.array([value for value, _ in readings]).reshape(-1, 1)
        columns = [
            Column(value, np.array([state], np.uint8) if state else None)
            for value, (_, state) in zip(values, readings, strict=True)
        ]
        return [outcome.result(0) for outcome in self.run(columns, 1, guess=guess)]

    def _blocks(self, rows: Integers | int, sides: int) -> Iterator[tuple[Rows, int]]:
        count, size = rows if isinstance(rows, int) else len(rows), self._block_sizes[sides]
        for start in range(0, count, size):
            block = slice(start, min(start + size, count))
            yield block if isinstance(rows, int) else rows[block], block.stop - start

    def _run_exactly(
        self, columns: Sequence[Column], chosen: Integers | int, outcomes: list[Outcome], unsure: Bools
    ) -> None:
        program, table = self.program, None
        for rows, count in self._blocks(chosen, 1):
            if table is None or table.shape[2] != count:
                table = program.new_table(1, count)
            for slot, column in enumerate(columns):
                table[slot, 0] = column.values[rows]
            verdicts = program.run(table)
            for step, verdict, outcome in zip(program.steps, verdicts, outcomes, strict=True):
                status = status_of(step.reasoner, verdict)
                if program.applies is not None:
                    status[table[program.applies, 0] == 0] = Status.NOT_APPLICABLE
                outcome.put(rows, verdict, status, plain_codes(status, verdict.remarks))
            if (spoiled := program.spoiled(table, verdicts)) is not None:
                unsure[rows] = spoiled

    def _guess(self, columns: Sequence[Column], outcomes: list[Outcome]) -> None:
        """Fill in what is still open from the stand-ins. A censored cell stands at its limit."""
        lacking = [(o.answer < 0) | np.isnan(o.scores).any(axis=0) for o in outcomes]
        for block, count in self._blocks(np.flatnonzero(np.logical_or.reduce(lacking)), 2):
            values, states = stacked(columns, block, count)
            states[states < State.MISSING] = State.KNOWN
            states[(states >= State.OUT_OF_RANGE) & self._guesser.ranges.can_assume] = State.MISSING
            findings = self._guesser.resolve(values, states).findings
            for finding, outcome, wanted in zip(findings, outcomes, lacking, strict=True):
                found = wanted[block] & (finding.status < Status.NO_RULE)
                found &= outcome.status[block] != Status.NOT_APPLICABLE
                rows, scores = np.asarray(block)[found], finding.verdict.scores[..., found].mean(axis=1)
                if outcome.output.gives_probabilities:
                    scores /= scores.sum(axis=0)
                outcome.status[rows[outcome.answer[rows] < 0]] = Status.GUESSED
                outcome.scores[:, rows], outcome.answer[rows] = scores, finding.verdict.answer[found]
                rule = finding.verdict.rule[found]
                outcome.rule[rows] = np.where(rule < len(outcome.rule_names), rule, -1)

    def _run_bounded(
        self, columns: Sequence[Column], chosen: Integers, outcomes: list[Outcome], ceilings: Floats | None
    ) -> None:
        details = [Details(self.program, self._resolver.causes, at) for at in range(len(outcomes))]
        for rows, count in self._blocks(chosen, 2):
            values, states = stacked(columns, rows, count)
            findings = self._resolver.resolve(
                values, states, None if ceilings is None else ceilings[:, rows]
            ).findings
            for finding, detail, outcome in zip(findings, details, outcomes, strict=True):
                outcome.put(rows, finding.verdict, finding.status, detail.codes(finding, states))
                outcome.stand_in_decided[rows] = finding.decided
        for detail, outcome in zip(details, outcomes, strict=True):
            outcome.texts = detail.texts
