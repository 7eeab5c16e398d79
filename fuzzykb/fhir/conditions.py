"""Whether a patient had a condition at some time."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from fuzzykb.fhir.binding import Binding
from fuzzykb.fhir.elements import AsOf, Json, codings, first_time, last_updated, quoted, reference_to
from fuzzykb.fhir.versions import Version, version_of
from fuzzykb.history.patient import Measurement

_SYSTEM_NAMES = {"snomed": "SNOMED CT", "icd10": "ICD-10"}
_ONGOING = {"active", "recurrence", "relapse"}
_OVER = {"inactive", "remission", "resolved"}
_NEVER_HAD = {"refuted", "entered-in-error"}
# This many letters make "pregnant" and "pregnancy" one word.
_STEM = re.compile(r"\b([a-z]{3,6})[a-z]*")
_VAGUE_STEMS = {"diseas", "previo", "chroni", "severe", "abnorm", "functi", "histor", "and", "has"}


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
    version: Version


def diagnosis_in(condition: Json, binding: Binding, as_of: AsOf) -> Diagnosis | None:
    """None for a condition that is not this input's."""
    code = _matching_code(condition, binding)
    wording = None if code else _suggestive_wording(condition.get("code") or {}, binding)
    if code is None and wording is None:
        return None
    recorded = first_time(condition.get("recordedDate"))
    onset = first_time(condition.get("onsetDateTime"), condition.get("onsetPeriod", {}).get("start"))
    onset = onset or recorded
    is_later = onset and not as_of.has_reached(onset)
    course, words = (Course.NEVER_HAD, "later") if is_later else _course(condition, as_of)
    still_counts = course == Course.RESOLVED and binding.variable.resolved == binding.category("yes")
    if wording and (course == Course.PRESENT or still_counts):
        course, words = Course.UNCERTAIN, "with no code that the rules can read"
    time = max(
        (as_of.local(own).start for own in (onset, recorded) if own and as_of.has_reached(own)), default=None
    )
    resource = reference_to(condition)
    place = ", ".join(
        filter(None, [onset and f"since {onset.text}", code or f'"{wording}"', resource, words])
    )
    return Diagnosis(course, time, place, resource, version_of(condition))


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


def _suggestive_wording(concept: Json, binding: Binding) -> str | None:
    """The text of a condition that has no code in the input's systems, if it shares a word with the input's name.

    Words can't prove a diagnosis, but "Stroke" in free text must not pass for no stroke.
    """
    systems = {system for system, _ in binding.condition_codes}
    if any(system in systems for system, _ in codings(concept)):
        return None
    wanted = _stems(binding.variable.name) - _VAGUE_STEMS
    texts = (concept.get("text"), *(coding.get("display") for coding in concept.get("coding", ())))
    return next((quoted(text) for text in texts if text and wanted & _stems(text)), None)


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(text.lower().replace("_", " ")))


def _is_under(code: str, parent: str) -> bool:
    """Billing systems leave the dot out."""
    return code.upper().replace(".", "").startswith(parent.replace(".", ""))


def _course(condition: Json, as_of: AsOf) -> tuple[Course, str]:
    verification, clinical = (_status(condition.get(key)) for key in ("verificationStatus", "clinicalStatus"))
    if verification & _NEVER_HAD:
        return Course.NEVER_HAD, ""
    if (verification and "confirmed" not in verification) or "modifierExtension" in condition:
        return Course.UNCERTAIN, "not confirmed"
    if clinical & _ONGOING:
        return Course.PRESENT, ""
    period = condition.get("abatementPeriod", {})
    if end := first_time(condition.get("abatementDateTime"), period.get("end"), period.get("start")):
        return (Course.RESOLVED, f"resolved {end.text}") if as_of.has_reached(end) else (Course.PRESENT, "")
    if clinical & _OVER or any(key.startswith("abatement") for key in condition):
        if (last_updated(condition) or as_of.seconds) > as_of.seconds:
            return Course.UNCERTAIN, "resolved, but perhaps later"
        return Course.RESOLVED, "resolved"
    return (Course.UNCERTAIN, "status unknown") if clinical else (Course.PRESENT, "")


def _status(concept: Json | None) -> set[str]:
    words = [code for _, code in codings(concept)] or [(concept or {}).get("text", "")]
    return {word.lower() for word in words if word}
