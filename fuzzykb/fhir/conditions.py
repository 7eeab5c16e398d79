"""Whether a patient had a condition at some time."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from fuzzykb.fhir.binding import Binding
from fuzzykb.fhir.elements import Json, codings, first_time, last_updated, quoted, reference_to
from fuzzykb.history.patient import Measurement

_SYSTEM_NAMES = {"snomed": "SNOMED CT", "icd10": "ICD-10"}
_ONGOING = {"active", "recurrence", "relapse"}
_OVER = {"inactive", "remission", "resolved"}
_NEVER_HAD = {"refuted", "entered-in-error"}


class Course(IntEnum):
    NEVER_HAD = 0
    RESOLVED = 1
    UNCERTAIN = 2
    PRESENT = 3


class Diagnosis(NamedTuple):
    """`time` is when it was last known to hold, if that is stated."""

    course: Course
    time: float | None
    place: str
    resource: str
    updated: float | None


def diagnosis_in(condition: Json, binding: Binding, as_of: float) -> Diagnosis | None:
    """None for a condition that is not this input's."""
    code = _matching_code(condition, binding)
    if code is None:
        return None
    recorded = first_time(condition.get("recordedDate"))
    onset = first_time(condition.get("onsetDateTime"), condition.get("onsetPeriod", {}).get("start"))
    onset = onset or recorded
    course, words = (
        (Course.NEVER_HAD, "later") if onset and onset.start > as_of else _course(condition, as_of)
    )
    time = max((own.start for own in (onset, recorded) if own and own.start <= as_of), default=None)
    resource = reference_to(condition)
    place = ", ".join(filter(None, [onset and f"since {onset.text}", code, resource, words]))
    return Diagnosis(course, time, place, resource, last_updated(condition))


def verdict(
    diagnoses: Sequence[Diagnosis], binding: Binding, systems: set[str | None], as_of: float
) -> Measurement | None:
    """From a patient's diagnoses for one input. `systems` are those that any of their conditions are coded in."""
    variable, yes = binding.variable, binding.category("yes")
    unknown = "unclear" if variable.optional else None  # a blank would pass for a test that was not done
    resolved = unknown if variable.resolved is None else variable.resolved
    cells = {Course.RESOLVED: resolved, Course.UNCERTAIN: unknown, Course.PRESENT: yes}
    found = []
    for diagnosis in (diagnosis for diagnosis in diagnoses if diagnosis.course != Course.NEVER_HAD):
        cell, place = cells[diagnosis.course], diagnosis.place
        if diagnosis.course == Course.RESOLVED and variable.resolved is None:
            place += ', and the file has no "resolved means"'
        # A diagnosis stands until it is resolved, unless the file says for how long.
        is_timed = variable.valid_for and cell == yes and diagnosis.time is not None
        found.append(Measurement(diagnosis.time or 0.0 if is_timed else as_of, cell, place))
    if found:
        return max(found, key=lambda own: (own.cell == yes, own.cell == unknown, own.time))
    if variable.unrecorded is None:
        return None
    if systems and not systems & {system for system, _ in binding.condition_codes}:
        return Measurement(as_of, unknown, "the record codes its conditions in another system")
    return Measurement(as_of, variable.unrecorded, "not among the recorded conditions")


def _matching_code(condition: Json, binding: Binding) -> str | None:
    for system, code in codings(condition.get("code")):
        for wanted_system, wanted in binding.condition_codes:
            if system == wanted_system and (
                code == wanted or (system == "icd10" and _is_under(code, wanted))
            ):
                return f"{_SYSTEM_NAMES[wanted_system]} {quoted(code)}"
    return None


def _is_under(code: str, parent: str) -> bool:
    """Billing systems leave the dot out."""
    return code.upper().replace(".", "").startswith(parent.replace(".", ""))


def _course(condition: Json, as_of: float) -> tuple[Course, str]:
    verification, clinical = (_status(condition.get(key)) for key in ("verificationStatus", "clinicalStatus"))
    if verification & _NEVER_HAD:
        return Course.NEVER_HAD, ""
    if (verification and "confirmed" not in verification) or "modifierExtension" in condition:
        return Course.UNCERTAIN, "not confirmed"
    if clinical & _ONGOING:
        return Course.PRESENT, ""
    period = condition.get("abatementPeriod", {})
    if end := first_time(condition.get("abatementDateTime"), period.get("end"), period.get("start")):
        return (Course.RESOLVED, f"resolved {end.text}") if end.start <= as_of else (Course.PRESENT, "")
    if clinical & _OVER or any(key.startswith("abatement") for key in condition):
        if (last_updated(condition) or as_of) > as_of:
            return Course.UNCERTAIN, "resolved, but perhaps later"
        return Course.RESOLVED, "resolved"
    return (Course.UNCERTAIN, "status unknown") if clinical else (Course.PRESENT, "")


def _status(concept: Json | None) -> set[str]:
    words = [code for _, code in codings(concept)] or [(concept or {}).get("text", "")]
    return {word.lower() for word in words if word}
