"""Withholding answers for patients who are unlike those that a file was learned from."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from fuzzykb.engine.program import Program
from fuzzykb.engine.reasoner import Bools
from fuzzykb.model import Output, Status
from fuzzykb.model.cells import Column, State, describe
from fuzzykb.model.familiarity import limits_of, needs_valid_cell

if TYPE_CHECKING:
    from fuzzykb.engine.batch import Outcome


class Familiarity:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._watched = [(at, v) for at, v in enumerate(program.model.inputs) if v.seen]

    def apply(self, columns: Sequence[Column], outcomes: list["Outcome"], guess: bool) -> None:
        """`outcomes` are in the order of evaluation."""
        if not self._watched:
            return
        unusual = np.zeros(len(outcomes[0].status), bool)
        for at, variable in self._watched:
            values, states = columns[at]
            low = max([variable.seen[0], *(span[1] for span in variable.seen_in)])  # type: ignore[index]
            high = min([variable.seen[1], *(span[2] for span in variable.seen_in)])  # type: ignore[index]
            unusual |= (values < low) | (values > high)
            if states is not None:
                unusual |= states >= State.OUT_OF_RANGE
        rows = np.flatnonzero(unusual)
        earlier: dict[str, Bools] = {}
        for step, outcome in zip(self._program.steps, outcomes, strict=True) if len(rows) else ():
            status, answer = outcome.status[rows], outcome.answer[rows]
            notes = [*self._notes(columns, rows, step.inputs, outcome.output, answer)]
            upstream = self._program.graph.upstream(outcome.output.name)
            notes += [
                (m, Status.UNFAMILIAR, f"{n} has no answer") for n, m in earlier.items() if n in upstream
            ]
            if not notes:
                continue
            marks = np.array([marks & (answer >= 0) for marks, _, _ in notes])
            worst = (marks * np.array([own for _, own, _ in notes], np.uint8)[:, None]).max(axis=0)
            texts = {text: at for at, text in enumerate(outcome.texts)}
            noted = marks.any(axis=0)
            patterns, places = np.unique(
                np.vstack([outcome.detail[rows], worst, marks])[:, noted].T, axis=0, return_inverse=True
            )
            codes = []
            for old, withheld, *own in patterns.tolist():
                parts = [
                    text
                    for mark, (_, s, text) in zip(own, notes, strict=True)
                    if mark and (s or not withheld)
                ]
                kept = [] if withheld and not guess else [outcome.texts[old]]
                codes.append(
                    texts.setdefault("; ".join(dict.fromkeys(filter(None, parts + kept))), len(texts))
                )
            outcome.texts, outcome.detail[rows[noted]] = list(texts), np.array(codes, int)[places.ravel()]
            earlier[outcome.output.name] = worst > 0
            outcome.status[rows] = np.where(worst > 0, Status.GUESSED if guess else worst, status)
            if not guess:
                lost = rows[worst > 0]
                outcome.answer[lost], outcome.rule[lost], outcome.scores[:, lost] = -1, -1, np.nan

    def _notes(self, columns, rows, inputs, output: Output, answer):  # type: ignore[no-untyped-def]
        for at, variable in self._watched:
            if at not in inputs:
                continue
            values, states = columns[at]
            values, states = values[rows], np.zeros(len(rows), np.uint8) if states is None else states[rows]
            named = np.zeros(len(rows), bool)
            for limit in limits_of(variable, output):
                if limit.is_upper:
                    past = (values > limit.value) & (states != State.AT_MOST)
                else:
                    past = (values < limit.value) & (states != State.AT_LEAST)
                past &= ~named & (np.isin(answer, limit.withholds) if limit.withholds else True)
                named |= past
                status = Status.UNFAMILIAR if limit.withholds else Status.OK
                yield past, status, f"{variable.name} {limit.words}"
            needed = np.isin(answer, needs_valid_cell(variable, output))
            for state in (State.OUT_OF_RANGE, State.UNREADABLE):
                yield (
                    needed & (states == state),
                    Status.INVALID,
                    f"{variable.name} {describe(variable, state)}",
                )
