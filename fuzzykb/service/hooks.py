"""A rule file as a CDS Hooks 2.0 service for `patient-view`. All its data comes by prefetch."""

import re
from collections.abc import Iterator
from typing import Any

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.fhir.binding import MEAN_PRESSURE, PRESSURE_PANELS, SYSTOLIC_AND_DIASTOLIC
from fuzzykb.fhir.bundles import is_resource
from fuzzykb.fhir.elements import Json, as_of_time, quoted
from fuzzykb.fhir.records import Records
from fuzzykb.model import Status
from fuzzykb.model.names import listed
from fuzzykb.service.cards import card
from fuzzykb.service.errors import Refusal
from fuzzykb.service.requests import Call

HOOK = "patient-view"

_PATIENT = "{{context.patientId}}"
# Only a whole search will do, and a server's usual page holds twenty.
_PAGE = "_count=1000"
_OXIMETRY = ("59408-5", "2708-6")
# A search by `code` finds a component only under its panel's code.
_PANELS = {
    **dict.fromkeys((*SYSTOLIC_AND_DIASTOLIC, MEAN_PRESSURE), PRESSURE_PANELS),
    **dict.fromkeys(("3151-8", "3150-0"), _OXIMETRY),
    **dict.fromkeys(("9267-6", "9270-0", "9268-4"), ("9269-2", "35088-4")),
}


class Hook:
    def __init__(self, name: str, knowledge: KnowledgeBase, as_of: str | None) -> None:
        self._name, self._knowledge, self._as_of = name, knowledge, as_of
        self.prefetch = dict(_templates(knowledge))

    def description(self) -> Json:
        knowledge, about = self._knowledge, dict(self._knowledge.model.about)
        service = {
            "hook": HOOK,
            "id": self._name,
            "title": knowledge.identity.title or self._name,
            "description": ". ".join(filter(None, [str(knowledge.identity), about.get("source")])),
            "prefetch": self.prefetch,
            "usageRequirements": "Every prefetch template must be satisfied in full.",
        }
        if unbound := [variable.display or variable.name for variable in knowledge.bindings.unbound]:
            service["usageRequirements"] += f" A record can't give these inputs: {listed(unbound)}."  # type: ignore[operator]
        return service

    def cards(self, call: Call) -> Json:
        request, options = call.json(), call.options(["as_of"])
        if not isinstance(request, dict):
            raise Refusal("bad_request", "a hook's request is an object.")
        if _text(request, "hook") != HOOK:
            raise Refusal("bad_request", f"this service is for the hook {HOOK}.", "/hook")
        call.audit["hook_instance"] = quoted(_text(request, "hookInstance"))
        patient = _text(request.get("context"), "patientId", "/context").removeprefix("Patient/")
        if isinstance(user := request["context"].get("userId"), str):
            call.audit["user"] = user[:200]
        as_of = as_of_time(options.get("as_of", self._as_of))
        records = Records(self._knowledge.bindings, as_of, self._prefetched(request.get("prefetch")))
        if records.patients != [patient] or records.without_patient:
            raise Refusal("other_patient", "the data is not all of the patient in the context.", "/prefetch")
        record = records.one()
        is_excluded = record.died or record.is_other_age
        explanation = None if is_excluded else self._knowledge.explain(record.history)
        call.audit["status"] = explanation.status if explanation else Status.NOT_APPLICABLE.word
        if explanation is None or explanation.status == Status.NOT_APPLICABLE.word:
            return {"cards": []}
        return {"cards": [card(self._name, self._knowledge, explanation)]}

    def _prefetched(self, prefetch: Any) -> Iterator[tuple[Json, str]]:
        """A key that is left out was not fetched. Null says that the search found nothing."""
        given = prefetch if isinstance(prefetch, dict) else {}
        if absent := [key for key in self.prefetch if key not in given]:
            message = f"the prefetch lacks {listed(absent)}, and this service fetches nothing itself."
            raise Refusal("not_fetched", message, f"/prefetch/{absent[0]}")
        for key in self.prefetch:
            value, kind = given[key], "Patient" if key == "patient" else "Bundle"
            if is_resource(value) and value["resourceType"] == kind:
                yield value, f"/prefetch/{key}"
            elif value is not None or key == "patient":
                raise Refusal(
                    "not_fetched", f"{key} is not the {kind} that was asked for.", f"/prefetch/{key}"
                )


def _text(parent: Any, key: str, place: str = "") -> str:
    value = parent.get(key) if isinstance(parent, dict) else None
    if not (value and isinstance(value, str)):
        raise Refusal("bad_request", f"{key} is required, as text.", f"{place}/{key}")
    return value


def _templates(knowledge: KnowledgeBase) -> Iterator[tuple[str, str]]:
    """A search for each input, so that a frequent measurement can't crowd out a rare one."""
    yield "patient", f"Patient/{_PATIENT}"
    if knowledge.bindings.conditions:  # no search finds a code's subdivisions on every server
        yield "conditions", f"Condition?patient={_PATIENT}&{_PAGE}"
    keys = {"patient", "conditions"}
    for binding in (binding for binding in knowledge.bindings.bound if binding.loinc):
        key = re.sub(r"\W+", "_", binding.variable.name, flags=re.ASCII)
        while key in keys:
            key += "_"
        keys.add(key)
        codes = dict.fromkeys(
            [*binding.loinc, *(panel for own in binding.loinc for panel in _PANELS.get(own, ()))]
        )
        tokens = ",".join(f"http://loinc.org|{code}" for code in codes)
        yield key, f"Observation?patient={_PATIENT}&code={tokens}&{_PAGE}"
