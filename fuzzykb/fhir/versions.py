"""Which copy of a resource stands, where exports that were put together hold several."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeVar

from fuzzykb.fhir.elements import Json, last_updated


class Version(NamedTuple):
    """FHIR doesn't promise that a `versionId` counts up, but one that is a number does on every common server."""

    updated: float | None = None
    number: int | None = None


class Versioned(Protocol):
    @property
    def resource(self) -> str: ...

    @property
    def version(self) -> Version: ...


Copy = TypeVar("Copy", bound=Versioned)
_UNKNOWN = Version()


def version_of(resource: Json) -> Version:
    if "meta" not in resource or "id" not in resource:
        return _UNKNOWN
    number = str(resource["meta"].get("versionId", ""))
    return Version(last_updated(resource), int(number) if number.isdecimal() else None)


def current(copies: Sequence[Copy]) -> Sequence[Copy]:
    """Without those that a later version replaces. The time of an update counts first, and then its number."""
    for field in range(len(Version._fields)):
        newest: dict[str, float] = {}
        for own in copies:
            if (mark := own.version[field]) is not None:
                newest[own.resource] = max(mark, newest.get(own.resource, mark))
        if newest:
            copies = [own for own in copies if own.version[field] in (None, newest.get(own.resource))]
    return copies
