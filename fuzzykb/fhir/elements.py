"""FHIR's data types, read from plain JSON. One of the wrong shape raises one of `MALFORMED`."""

import math
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from time import localtime, time
from typing import Any, NamedTuple

from fuzzykb.fhir.errors import RecordError
from fuzzykb.model.dates import FIRST_DAY, LAST_DAY, parse_moment
from fuzzykb.model.timing import SECONDS

Json = dict[str, Any]
MALFORMED = (TypeError, AttributeError, LookupError, ValueError, OverflowError)
DAY, DATE_LENGTH = SECONDS["day"], len("2020-05-12")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LONGEST_QUOTE = 64  # as long as a resource's id may be
_DATE_TIME = re.compile(r"\d{4}(-\d\d(-\d\d([T ].{5,40})?)?)?")
_LONGEST_SYSTEM = 200
_SYSTEMS = {
    "loinc": r"https?://loinc\.org/?|urn:oid:2\.16\.840\.1\.113883\.6\.1",
    "snomed": r"https?://snomed\.info/sct(/.*)?|urn:oid:2\.16\.840\.1\.113883\.6\.96",
    # With its national modifications, but not its codes for procedures.
    "icd10": r".*/icd-?10(?!-?pcs)(-?[a-z]+)?|urn:oid:2\.16\.840\.1\.113883\.6\.(3|90)",
}


class Time(NamedTuple):
    """In seconds from 1970. A date without a time of day lasts from `start` until `end`."""

    start: float
    end: float
    text: str


UNDATED = Time(FIRST_DAY * DAY, math.inf, "no date")


class AsOf(NamedTuple):
    """The time of an answer. Its zone, `offset` seconds east of UTC, is also that of the record's plain dates."""

    seconds: float
    offset: float = 0.0

    @property
    def text(self) -> str:
        return f"{utc(self.seconds):%Y-%m-%dT%H:%M:%SZ}"

    @property
    def day(self) -> date:
        return utc(self.seconds + self.offset).date()

    def local(self, time: Time) -> Time:
        if not self.offset or time.start == time.end:
            return time
        return Time(time.start - self.offset, time.end - self.offset, time.text)

    def has_reached(self, time: Time) -> bool:
        return self.local(time).start <= self.seconds


@lru_cache(maxsize=4096)
def time_of(text: str) -> Time:
    """A dateTime, which may be a year or a month alone. One that names no zone is in UTC."""
    if not _DATE_TIME.fullmatch(text):
        raise RecordError(
            "bad_resource", f'"{quoted(text)}" is no FHIR date, which is written as 2020-05-12.'
        )
    first = datetime.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
    start = first.replace(tzinfo=first.tzinfo or UTC).timestamp()
    if len(text) > DATE_LENGTH:
        return Time(start, start, first.isoformat(" ", "seconds"))
    if len(text) == len("2020"):
        last = first.replace(month=12, day=31)
    elif len(text) == len("2020-05"):
        last = (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    else:
        last = first
    return Time(start, last.replace(tzinfo=UTC).timestamp() + DAY, text)


def first_time(*texts: str | None) -> Time | None:
    """The first of some elements that is present."""
    return next((time_of(text) for text in texts if text is not None), None)


def last_updated(resource: Json) -> float | None:
    text = resource.get("meta", {}).get("lastUpdated")
    return None if text is None else time_of(text).start


def as_of_time(given: object) -> AsOf:
    """By default it is now, in this machine's zone. A date alone means the end of that day."""
    if given is None:
        now = time()
        return AsOf(now, localtime(now).tm_gmtoff)
    moment = parse_moment(str(given))
    if moment is None or not FIRST_DAY <= moment.days <= LAST_DAY:
        raise RecordError("bad_time", f'"{quoted(given)}" is no time. Write it as in 2020-05-12T12:00:00Z.')
    clock, offset = DAY - 0.001 if moment.seconds is None else moment.seconds, moment.offset or 0
    return AsOf(moment.days * DAY + clock - offset, offset)


def utc(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)


def codings(concept: Json | None) -> Iterator[tuple[str | None, str]]:
    """Each code of a CodeableConcept, after the rule language's word for its system, if it has one."""
    for coding in concept.get("coding", ()) if concept else ():
        if "code" in coding:
            yield _system_word(coding.get("system", "")[:_LONGEST_SYSTEM]), str(coding["code"]).strip()


@lru_cache(maxsize=256)
def _system_word(system: str) -> str | None:
    return next((word for word, form in _SYSTEMS.items() if re.fullmatch(form, system.lower())), None)


def quoted(value: object) -> str:
    """A record's own text, on one short line."""
    return " ".join(str(value)[:_LONGEST_QUOTE].split())


def reference_to(resource: Json) -> str:
    kind = str(resource["resourceType"])
    return f"{kind}/{quoted(resource['id'])}" if "id" in resource else kind
