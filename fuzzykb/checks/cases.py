"""Running the cases that a rule file holds."""

from dataclasses import dataclass

from fuzzykb.engine import Engine, Result
from fuzzykb.history.patient import case_readings
from fuzzykb.model import Expectation, RuleBase
from fuzzykb.model.names import show
from fuzzykb.program.intervals import slack


@dataclass(frozen=True)
class Failure:
    line: int
    output: str
    expected: str
    found: str


@dataclass(frozen=True)
class CaseResult:
    name: str
    line: int
    failures: list[Failure]

    @property
    def passed(self) -> bool:
        return not self.failures


def run_cases(model: RuleBase, engine: Engine) -> list[CaseResult]:
    results = []
    for case, readings in zip(model.cases, case_readings(model.inputs, model.cases), strict=True):
        found = engine.run_one(readings)
        by_output = {output.name: result for output, result in zip(model.outputs, found, strict=True)}
        failures = [
            Failure(expected.line, expected.output, _wanted(expected), _given(by_output[expected.output]))
            for expected in case.expectations
            if not _is_met(expected, by_output[expected.output])
        ]
        results.append(CaseResult(case.name, case.line, failures))
    return results


def _is_met(expected: Expectation, result: Result) -> bool:
    if expected.status is not None:
        return result.status == expected.status
    if expected.number is None or result.value is None:
        return result.word is not None and result.word == expected.label
    return bool(abs(float(result.value) - expected.number) <= (expected.within or 0) + slack(expected.number))


def _wanted(expected: Expectation) -> str:
    if expected.status is not None:
        return f"status {expected.status.word}"
    if expected.number is None:
        return show(expected.label)
    return show(expected.number) + (f" within {show(expected.within)}" if expected.within else "")


def _given(result: Result) -> str:
    answer = (
        "no answer" if result.value is None else show(result.value if result.word is None else result.word)
    )
    notes = [f"status {result.status.word}", result.rule and f"rule {result.rule}", result.detail]
    return f"{answer} ({'; '.join(filter(None, notes))})"
