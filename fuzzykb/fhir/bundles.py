"""The resources in Bundles, and whether those are all that there are."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from fuzzykb.fhir.elements import MALFORMED, Json, quoted
from fuzzykb.fhir.errors import RecordError

# An outcome with one of these codes says that results were left out, however mild its severity.
_LEFT_OUT = ("incomplete", "too-costly", "timeout", "throttled", "suppressed")
_MOST_LEVELS = 16
_TYPE = re.compile("[A-Z][a-z][A-Za-z]*")


class Entry(NamedTuple):
    """`url` is the entry's `fullUrl`."""

    resource: Json
    url: str
    place: str


def is_resource(value: object) -> bool:
    return isinstance(value, dict) and "resourceType" in value


def _is_subsetted(resource: Json) -> bool:
    """A search with `_summary` or `_elements` is tagged so."""
    return any(tag.get("code") == "SUBSETTED" for tag in resource["meta"].get("tag", ()))


def malformed(place: str) -> RecordError:
    return RecordError("bad_resource", "this is not valid FHIR R4: an element has the wrong form.", place)


class Unpacker:
    """Part of a search must not pass for all of it, since what is left out would count as never recorded."""

    def __init__(self) -> None:
        self._pages: set[str] = set()
        self._next_pages: dict[str, str] = {}
        self._later_page: str | None = None

    def entries(self, resource: Any, place: str, url: str = "", level: int = 0) -> Iterator[Entry]:
        """A resource, or those in a Bundle, with any that they contain."""
        if level > _MOST_LEVELS:
            raise RecordError("too_deep", f"resources are nested more than {_MOST_LEVELS} deep.", place)
        try:
            inner = self._inner(resource, place, url)
        except RecordError:
            raise
        except MALFORMED:
            raise malformed(place) from None
        yield Entry(resource, url, place)
        for own in inner:
            yield from self.entries(own.resource, own.place, own.url, level + 1)

    def require_every_page(self) -> None:
        for url, place in self._next_pages.items():
            if url not in self._pages:
                raise RecordError("incomplete", "this search has a next page, which is not here.", place)
        if self._later_page is not None and not self._next_pages:
            raise RecordError(
                "incomplete", "this search has earlier pages, which are not here.", self._later_page
            )

    def _inner(self, resource: Json, place: str, url: str) -> list[Entry]:
        kind = resource["resourceType"]
        if not _TYPE.fullmatch(kind):  # or a misspelt Observation would be passed over
            raise RecordError("bad_resource", f'"{quoted(kind)}" is no type of resource.', place)
        if "meta" in resource and kind in ("Bundle", "Observation", "Condition") and _is_subsetted(resource):
            raise RecordError("incomplete", "the server has left out some of its elements.", f"{place}/meta")
        if kind == "Bundle":
            return self._bundled(resource, place)
        if kind == "OperationOutcome":
            for issue in resource["issue"]:
                if issue.get("severity") in ("error", "fatal") or issue.get("code") in _LEFT_OUT:
                    raise RecordError("incomplete", "the server reports that it left data out.", place)
        # The id of a contained resource means nothing outside, so a Patient there is nobody's subject.
        return [
            Entry(own, url, f"{place}/contained/{at}")
            for at, own in enumerate(resource.get("contained", ()))
            if own["resourceType"] == "Observation"
        ]

    def _bundled(self, bundle: Json, place: str) -> list[Entry]:
        entries, matches = [], 0
        for at, entry in enumerate(bundle.get("entry", ())):
            if str(entry.get("response", {}).get("status", "")).startswith(("4", "5")):
                raise RecordError("incomplete", "this request of the batch failed.", f"{place}/entry/{at}")
            if "resource" in entry:
                url = str(entry.get("fullUrl", ""))
                entries.append(Entry(entry["resource"], url, f"{place}/entry/{at}/resource"))
                mode = "outcome" if entry["resource"]["resourceType"] == "OperationOutcome" else "match"
                matches += entry.get("search", {}).get("mode", mode) == "match"
            elif bundle.get("type") == "searchset":
                raise RecordError("incomplete", "this result holds no resource.", f"{place}/entry/{at}")
        links = {link["relation"]: link.get("url", "") for link in bundle.get("link", ())}
        if "next" in links:
            # A page that names itself as the next is no proof that the next is here.
            self._next_pages["" if links["next"] == links.get("self") else links["next"]] = f"{place}/link"
        if links.get("self"):
            self._pages.add(links["self"])
        if links.keys() & {"previous", "prev"}:
            self._later_page = f"{place}/link"
        elif "next" not in links and bundle.get("total", 0) > matches:
            raise RecordError("incomplete", "this search found more than it holds.", f"{place}/total")
        return entries
