"""Answers for incomplete patients: bounds first, `assume` only where those leave something open."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzykb.engine.arithmetic import is_open, upper, widen
from fuzzykb.engine.causes import Causes
from fuzzykb.engine.patients import Patients, Ranges, is_blank, is_invalid
from fuzzykb.engine.program import Program
from fuzzykb.engine.reasoner import Bools, Integers, Reasoner, Verdict
from fuzzykb.engine.splitting import Splitter
from fuzzykb.model import Status
from fuzzykb.model.cells import Floats, State


@dataclass(frozen=True, eq=False)
class World:
    """One run of the program. For each step, `causes` marks what its answer or probability hangs on."""

    table: Floats
    verdicts: list[Verdict]
    causes: list[Bools]
    pieces: Floats | None = None


@dataclass(frozen=True)
class Finding:
    """One output for some patients. `causes` marks what the status, or an open probability, is due to."""

    verdict: Verdict
    status: NDArray[np.uint8]
    causes: Bools
    # Where a stand-in gave the answer, and not only its probability.
    decided: Bools


@dataclass(frozen=True)
class Resolution:
    """`assumed` covers only the patients who needed it."""

    findings: list[Finding]
    bounded: World
    assumed: World | None
    usual: World | None


def status_of(reasoner: Reasoner, verdict: Verdict) -> NDArray[np.uint8]:
    """The status of a settled verdict."""
    if reasoner.default:
        return np.asarray((verdict.rule == len(reasoner.rules)) * np.uint8(Status.DEFAULT))
    return np.asarray((verdict.answer == reasoner.width) * np.uint8(Status.NO_RULE))


class Resolver:
    def __init__(self, program: Program, guess: bool = False) -> None:
        self.program, self._guess = program, guess
        self.ranges = Ranges(program.model.inputs)
        self.causes = Causes(program)
        self._splitter = Splitter(program)
        self._reasoners = [step.reasoner for step in program.steps]

    def resolve(
        self, values: Floats, states: NDArray[np.uint8], ceilings: Floats | None = None
    ) -> Resolution:
        """`values`, `states` and any upper limits in `ceilings` are indexed by (input, patient)."""
        patients = self.ranges.patients(values, states)
        if ceilings is not None:
            np.minimum(upper(patients.bounds), ceilings, out=upper(patients.bounds))
        # With no test done at all, "not done counts as false" would read as a clean bill of health.
        untested = [
            is_blank(states[step.inputs]).all(axis=0)
            & (states[step.inputs] == State.NOT_DONE.value).any(axis=0)
            for step in self.program.steps
        ]
        bounded = self._judge(patients, states != State.KNOWN.value, untested)
        findings = [
            Finding(
                verdict,
                self._status(reasoner, verdict, causes, states),
                causes,
                np.zeros(states.shape[1], bool),
            )
            for reasoner, verdict, causes in zip(
                self._reasoners, bounded.verdicts, bounded.causes, strict=True
            )
        ]
        assumed, usual = self._assume(patients, findings) if self.ranges.can_assume.any() else (None, None)
        if self.program.applies is not None:
            self._apply_limit(bounded.table, states, findings)
        return Resolution(findings, bounded, assumed, usual)

    def _judge(self, patients: Patients, unknown: Bools, withheld: list[Bools]) -> World:
        table = patients.table(self.program)
        verdicts = self.program.run(table, withheld)
        causes = [self.causes.of_output(at, table, unknown, verdicts) for at in range(len(verdicts))]

        def keep_open_causes() -> None:
            for reasoner, verdict, marks in zip(self._reasoners, verdicts, causes, strict=True):
                marks &= ~reasoner.is_complete(verdict)

        keep_open_causes()
        pieces = None
        if self._splitter.inputs:
            pieces = self._splitter.sharpen(patients, withheld, verdicts, np.logical_or.reduce(causes))
            keep_open_causes()
        for step, marks, patients_withheld in zip(self.program.steps, causes, withheld, strict=True):
            marks[step.inputs] |= patients_withheld
        return World(table, verdicts, causes, pieces)

    def _blame(self, causes: Bools, states: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """The status of an open answer."""
        cells, derived = causes[: self.causes.inputs], causes[self.causes.inputs :]
        invalid = (cells & is_invalid(states)).any(axis=0) | derived[self.causes.is_formula].any(axis=0)
        return np.asarray(np.uint8(Status.UNDETERMINED) + invalid)

    def _status(
        self, reasoner: Reasoner, verdict: Verdict, causes: Bools, states: NDArray[np.uint8]
    ) -> NDArray[np.uint8]:
        return np.maximum(
            status_of(reasoner, verdict), self._blame(causes, states) * ~reasoner.is_settled(verdict)
        )

    def _assume(self, patients: Patients, findings: list[Finding]) -> tuple[World | None, World | None]:
        """Revise the findings, in place, where an `assume` value closes what bounds left open."""
        fillable = self.ranges.can_assume & (patients.states == State.MISSING.value)
        blind: list[Any] = [
            (patients.states[step.inputs] >= State.MISSING.value).all(axis=0) for step in self.program.steps
        ]
        needs = [
            (finding.causes[: len(fillable)] & fillable).any(axis=0) & ~no_input
            for finding, no_input in zip(findings, blind, strict=True)
        ]
        rows = np.flatnonzero(np.logical_or.reduce(needs))
        if not len(rows):
            return None, None
        guessed, filled = self.ranges.assuming(patients.take(rows))
        world = self._judge(
            guessed, (guessed.states != State.KNOWN.value) & ~filled, [marks[rows] for marks in blind]
        )
        usual = world
        if not self._guess and (filled & self.ranges.has_usual).any():
            usual = self._judge(
                self.ranges.within_usual(patients.take(rows)),
                (guessed.states != State.KNOWN.value) & ~(filled & ~self.ranges.has_usual),
                [marks[rows] for marks in blind],
            )
        for at, (reasoner, finding) in enumerate(zip(self._reasoners, findings, strict=True)):
            verdict, causes, need = world.verdicts[at], world.causes[at], needs[at][rows]
            status = self._status(reasoner, verdict, causes, guessed.states)
            was_open = finding.status[rows] >= Status.UNDETERMINED.value
            if usual is not world:
                spread = usual.verdicts[at]
                agrees = reasoner.is_settled(spread)
                if reasoner.output.tolerance is not None:
                    near = (abs(spread.scores - verdict.scores) <= reasoner.output.tolerance).all(axis=(0, 1))
                    agrees |= near & ~spread.possible[-1]
                doubtful = was_open & ~agrees
                status = np.where(doubtful, self._blame(usual.causes[at], guessed.states), status)
                causes = np.where(doubtful, usual.causes[at], causes)
            helped = need & (status < Status.NO_RULE.value) & (was_open | reasoner.is_complete(verdict))
            _replace(finding.verdict, rows[helped], verdict, helped)
            finding.status[rows[helped]] = Status.ASSUMED
            finding.decided[rows[helped & was_open]] = True
            finding.causes[: len(filled), rows[helped]] &= filled[:, helped]
            finding.causes[len(filled) :, rows[helped]] = False
            # Where it is still open, the cells to ask for are those that can't be assumed.
            stuck = need & was_open & (status >= Status.UNDETERMINED.value) & causes.any(axis=0)
            finding.status[rows[stuck]] = status[stuck]
            finding.causes[:, rows[stuck]] = causes[:, stuck]
        return world, usual

    def _apply_limit(self, table: Floats, states: NDArray[np.uint8], findings: list[Finding]) -> None:
        applies = table[self.program.applies]
        unsure, outside = is_open(applies), upper(applies) == 0
        causes = self.causes.of_applies(table, states != State.KNOWN.value)
        status = np.where(outside, np.uint8(Status.NOT_APPLICABLE), self._blame(causes, states) * unsure)
        for finding in findings:
            finding.causes[...] &= ~outside & ~(unsure & (finding.status == Status.ASSUMED.value))
            finding.causes[...] |= causes
            np.maximum(finding.status, status, out=finding.status)
            widen(finding.verdict.scores, unsure | outside)


def _replace(verdict: Verdict, rows: Integers, source: Verdict, chosen: Bools) -> None:
    for field in fields(Verdict):
        getattr(verdict, field.name)[..., rows] = getattr(source, field.name)[..., chosen]
