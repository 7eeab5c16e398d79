"""Cases and the rules: which rules no case tries, and a patient as a new case."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzykb.checks.cases import run_cases
from fuzzykb.checks.coverage import rule_uses
from fuzzykb.engine import Engine, Result
from fuzzykb.errors import CellError
from fuzzykb.history.patient import case_readings
from fuzzykb.language.writer import case_lines, fitted
from fuzzykb.model import Case, Expectation, Input, Label, Output, Rule, RuleBase, Status
from fuzzykb.model.cells import Column, Reading, State, plain
from fuzzykb.model.names import name_key, show
from fuzzykb.model.variables import Origin


def unexercised(model: RuleBase, engine: Engine) -> list[Rule]:
    """The rules that decide in no case, or where rules add up, that fire in none."""
    if not model.cases:
        return [rule for rule in model.rules if rule.origin != Origin.USE]
    columns = []
    for readings in zip(*case_readings(model.inputs, model.cases), strict=True):
        values, states = zip(*readings, strict=True)
        columns.append(Column(np.array(values), np.array(states, np.uint8)))
    uses = rule_uses(model, columns, engine.run(columns, len(model.cases)), {})
    used = {use.rule for use in uses if not use.is_idle}
    return [rule for rule in model.rules if rule.name not in used and rule.origin != Origin.USE]


def case_text(
    model: RuleBase, engine: Engine, cells: Sequence[object], readings: Sequence[Reading], name: str | None
) -> str:
    """A case that expects what the rules now say of a patient."""
    results = engine.run_one(readings)
    # A case may hold an unreadable word only if it expects `invalid`.
    keeps_unreadable = any(result.status == Status.INVALID for result in results)
    given = [
        (variable.name, _cell(variable, cell, reading))
        for variable, cell, reading in zip(model.inputs, cells, readings, strict=True)
        if reading[1] not in (State.MISSING, State.NOT_DONE)
        and (keeps_unreadable or reading[1] != State.UNREADABLE)
    ]
    taken = {name_key(case.name) for case in model.cases}
    name = name or next(free for n in itertools.count(1) if (free := f"patient {n}") not in taken)
    case = Case(name, tuple(given), tuple(map(_expectation, model.outputs, results)))
    if not run_cases(replace(model, cases=(case,)), engine)[0].passed:
        raise CellError(
            "this patient has a value that can't be read, and so makes no case. Correct it first."
        )
    return "\n".join(fitted(case_lines(case))) + "\n"


def _cell(variable: Input, cell: object, reading: Reading) -> Label:
    value, state = reading
    return variable.label_at(value) if state == State.KNOWN else show(plain(cell)).strip()


def _expectation(output: Output, result: Result) -> Expectation:
    if result.value is None or result.word is not None:
        return Expectation(output.name, result.word, status=result.status if result.word is None else None)
    rounded = float(f"{float(result.value):.6g}")
    within = None if rounded == result.value else float(f"{abs(rounded) * 2e-5:.0e}")
    return Expectation(output.name, number=rounded, within=within)
