"""A patient for whom no rule fires."""

import math
from collections.abc import Iterator

from fuzzykb.checks.findings import Finding
from fuzzykb.checks.goals import Answers
from fuzzykb.checks.search import Search
from fuzzykb.engine import Engine
from fuzzykb.language.tokens import spelt
from fuzzykb.model import Input, Label, Output, Status
from fuzzykb.model.cells import CellReader, Floats
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.landmarks import landmarks

Patient = dict[str, Label]


def gaps(search: Search, engine: Engine, output: Output, unsure: list[str]) -> Iterator[Finding]:
    model = search.probe.model
    if model.default_for(output):
        return
    readers = [CellReader(variable) for variable in model.inputs]

    def falls_through(patient: Patient) -> bool:
        results = engine.run_one([reader.read(patient.get(reader.variable.name)) for reader in readers])
        return results[model.outputs.index(output)].status == Status.NO_RULE

    result = search.find(Answers(output, -1), lambda point: falls_through(_patient(search, output, point)))
    if result.patient is None:
        if not result.impossible:
            unsure.append(f"whether some patient gets no answer for {output.name}")
        return
    patient = _patient(search, output, result.patient)
    marks = landmarks(model)
    for variable in model.inputs:
        if isinstance(value := patient.get(variable.name), float) and not variable.categories:
            options = _lifelike(variable, marks[variable.name], value)
            patient[variable.name] = next(
                (x for x in options if falls_through({**patient, variable.name: x})), value
            )
    answer = "is CLASS" if output.categories else "= NUMBER"
    yield Finding(
        output.line,
        "gap",
        f"Some patients get no answer for {output.name}, because no rule fires for them.",
        f'Widen a rule or add one, or give a default: "otherwise {spelt(output.name)} {answer}".',
        patient=patient,
    )


def _lifelike(variable: Input, marks: list[float], value: float) -> Iterator[float]:
    """Values to try in place of one that the search came on: usual ones first, then rounder ones."""
    low, high = variable.bounds if math.isfinite(variable.bounds[1]) else (value, value)
    usual = (
        marks[len(marks) // 2]
        if marks
        else math.sqrt(low) * math.sqrt(high)
        if low > 0
        else low / 2 + high / 2
    )
    yield usual if marks else float(f"{usual:.2g}")
    yield float(f"{usual / 2 + value / 2:.2g}")
    yield from (float(f"{value:.{digits}g}") for digits in range(2, 17))


def _patient(search: Search, output: Output, point: Floats) -> Patient:
    """The cells that the output rests on. A blank one is left out."""
    model, space = search.probe.model, search.probe.space
    needed = search.probe.graph.upstream(output.name, *variables_in(model.applies))
    count = len(model.inputs)
    blank = {name for name, value in zip(space.names[count:], point[count:], strict=True) if value}
    return {
        variable.name: variable.label_at(value)
        for variable, value in zip(model.inputs, point.tolist(), strict=False)
        if variable.name in needed - blank
    }
