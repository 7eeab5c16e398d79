"""Answers from health records."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from fuzzykb.engine import Engine, Outcome
from fuzzykb.fhir.binding import Bindings
from fuzzykb.fhir.elements import as_of_time
from fuzzykb.fhir.errors import RecordError
from fuzzykb.fhir.files import resources_in
from fuzzykb.fhir.records import Record, Records
from fuzzykb.history.patient import cohort_cells
from fuzzykb.history.wording import reworded
from fuzzykb.model import Status
from fuzzykb.model.details import Detail
from fuzzykb.model.names import listed

_DIED = Detail("deceased", None, "the patient has died")
# Enough to spread NumPy's cost, and few enough that their histories take little memory.
_PATIENTS_AT_ONCE = 10_000


def read_records(bindings: Bindings, source: object, as_of: object) -> Records:
    if not bindings.bound:
        names = listed([variable.name for variable in bindings.unbound])
        advice = 'Give them "measures", "loinc", "snomed" or "icd10".'
        raise RecordError("unbound", f"the rules give no code by which to find {names} in a record. {advice}")
    return Records(bindings, as_of_time(as_of), resources_in(source))


def answer_records(
    engine: Engine, records: Records, guess: bool
) -> Iterator[tuple[list[str], list[Outcome]]]:
    """Some patients' ids at a time, with their outcomes."""
    waiting = iter(records)
    while block := list(islice(waiting, _PATIENTS_AT_ONCE)):
        columns, ceilings = cohort_cells(engine.model.inputs, [record.history for record in block])
        outcomes = engine.run(columns, len(block), ceilings, guess)
        for outcome in outcomes:
            outcome.replace_details([reworded(details, engine.model) for details in outcome.details])
            _withhold_for_the_dead(outcome, block)
        yield [record.patient for record in block], outcomes


def _withhold_for_the_dead(outcome: Outcome, records: Sequence[Record]) -> None:
    rows = np.flatnonzero([bool(record.died) for record in records])
    outcome.answer[rows], outcome.rule[rows], outcome.scores[:, rows] = -1, -1, np.nan
    outcome.status[rows], outcome.detail[rows] = Status.NOT_APPLICABLE, len(outcome.details)
    outcome.details.append((_DIED,))
