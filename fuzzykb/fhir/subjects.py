"""Which patient a reference means."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from fuzzykb.fhir.elements import Json
from fuzzykb.fhir.errors import RecordError

_PATIENT = re.compile(r"(?P<base>.*/)?Patient/(?P<id>[^/?]+)(/_history/[^/]+)?")
_RESOURCE = re.compile(r"(?P<base>https?://.*/)[A-Z][A-Za-z]+/[^/]+")
_CONDITIONAL = "Patient?identifier="
_LONGEST = 2000


class Subject(NamedTuple):
    """An id is a patient's only on one server, whose address is `base` where that is known."""

    id: str
    base: str = ""


def subject_of(resource: Json, url: str) -> Subject | None:
    """None where a resource names no patient. A relative reference is to the server that its own `url` is on."""
    subject = resource.get("subject", {})
    if "reference" in subject:
        found = _referred_to(subject["reference"])
        own = _RESOURCE.fullmatch(url) if url.startswith("http") and len(url) < _LONGEST else None
        return Subject(found.id, own["base"]) if found and own and not found.base else found
    if "identifier" in subject and subject.get("type", "Patient") == "Patient":
        return Subject(_identifier_text(subject["identifier"]))
    return None


@lru_cache(maxsize=4096)
def _referred_to(reference: str) -> Subject | None:
    if len(reference) > _LONGEST:
        raise ValueError
    if reference.startswith("urn:"):
        return Subject(reference)
    if reference.startswith(_CONDITIONAL):
        return Subject(unquote(reference.removeprefix(_CONDITIONAL)))
    match = _PATIENT.fullmatch(reference)
    return Subject(match["id"], match["base"] or "") if match else None


def _identifier_text(identifier: Json) -> str:
    return f"{identifier.get('system', '')}|{identifier.get('value', '')}"


class Directory:
    """The patients met so far, and the other names that each goes by."""

    def __init__(self) -> None:
        self._aliases: dict[str, set[Subject]] = {}
        self._unnamed = 0

    def register(self, patient: Json, url: str) -> Subject:
        address = _referred_to(url)
        if "id" in patient:
            subject = Subject(str(patient["id"]), address.base if address else "")
        elif address:
            subject = Subject(address.id.removeprefix("urn:uuid:"), address.base)
        else:
            self._unnamed += 1
            subject = Subject(f"(patient {self._unnamed} without an id)")
        aliases = [_identifier_text(own) for own in patient.get("identifier", ()) if "value" in own]
        for alias in [url, *aliases] if url.startswith("urn:") else aliases:
            self._aliases.setdefault(alias, set()).add(subject)
        return subject

    def names(self, subjects: Iterable[Subject]) -> dict[Subject, str]:
        """A name for each patient, which is their id unless two servers both use it."""
        resolved = {subject: self._resolved(subject) for subject in subjects}
        bases: dict[str, set[str]] = {}
        for own in resolved.values():
            if own.base:
                bases.setdefault(own.id, set()).add(own.base)
        names = {}
        for subject, own in resolved.items():
            is_shared = len(bases.get(own.id, ())) > 1
            if is_shared and not own.base:
                raise _ambiguous(own)
            names[subject] = f"{own.base}Patient/{own.id}" if is_shared else own.id
        return names

    def _resolved(self, subject: Subject) -> Subject:
        first, *others = self._aliases.get(subject.id) or [
            Subject(subject.id.removeprefix("urn:uuid:"), subject.base)
        ]
        if others:
            raise _ambiguous(subject)
        return first


def _ambiguous(subject: Subject) -> RecordError:
    return RecordError("ambiguous_patient", f'the reference to "{subject.id}" fits more than one patient.')
