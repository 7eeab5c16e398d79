"""Age, sex and death, from the Patient."""

from datetime import date
from typing import NamedTuple

from fuzzykb.fhir.binding import Binding, Source
from fuzzykb.fhir.elements import DATE_LENGTH, UNDATED, AsOf, Json, Time, first_time, quoted, time_of, utc
from fuzzykb.history.patient import Measurement
from fuzzykb.units import Conversion, conversion, unit_of

_BIRTH_SEX = "http://hl7.org/fhir/us/core/StructureDefinition/us-core-birthsex"
_SEXES = {"female": ("female", "f", "woman"), "male": ("male", "m", "man")}


class Person(NamedTuple):
    born: Time | None = None
    gender: str | None = None
    birth_sex: str | None = None
    died: Time | None = None


def person_in(patient: Json) -> Person:
    codes = [own.get("valueCode") for own in patient.get("extension", ()) if own.get("url") == _BIRTH_SEX]
    born, died = patient.get("birthDate"), first_time(patient.get("deceasedDateTime"))
    return Person(
        None if born is None else time_of(born[:DATE_LENGTH]),  # a zone must not move a birthday
        quoted(patient.get("gender", "")).lower() or None,
        {"F": "female", "M": "male"}.get(codes[0]) if codes else None,
        died or (UNDATED if patient.get("deceasedBoolean") else None),
    )


def demographic(person: Person, binding: Binding, resource: str, as_of: AsOf) -> list[Measurement]:
    """A birth date that is only a year or a month gives two values, and so bounds."""
    now = as_of.seconds
    if binding.source == Source.TODAY:
        return [Measurement(now, str(as_of.day), "the day of the answer")]
    if binding.source == Source.SEX and person.gender:
        cell, place = binding.category(*_SEXES.get(person.gender, ())), f"gender {person.gender}"
        if cell is not None and person.birth_sex not in (None, person.gender):
            cell, place = None, f"{place}, but {person.birth_sex} at birth"
        return [Measurement(now, cell, f"{place}, {resource}")]
    if binding.source not in (Source.AGE, Source.BIRTH_DATE) or person.born is None:
        return []
    unit = unit_of(binding.variable) or "years"
    days = _birthdays(person.born, as_of)
    cells = [_age(day, as_of.day, unit) if binding.source == Source.AGE else str(day) for day in days]
    return [Measurement(now, cell, f"born {person.born.text}, {resource}") for cell in dict.fromkeys(cells)]


def ages_of(person: Person, as_of: AsOf) -> list[int]:
    """The greatest and the least age in whole years, where the birth date is known."""
    return [_months(day, as_of.day) // 12 for day in _birthdays(person.born, as_of)] if person.born else []


def _birthdays(born: Time, as_of: AsOf) -> list[date]:
    """The first and the last day that it could be."""
    first = utc(born.start).date()
    return [first, max(first, min(utc(born.end - 1).date(), as_of.day))]


def _months(born: date, today: date) -> int:
    return (today.year - born.year) * 12 + today.month - born.month - (today.day < born.day)


def _age(born: date, today: date, unit: str) -> object:
    """In whole years, months, weeks or days, as people state an age."""
    if today < born:
        return "not yet born"
    months, days = _months(born, today), (today - born).days
    whole = {"years": months // 12, "months": months, "weeks": days // 7}
    found = (count for name, count in whole.items() if conversion(name, unit) == Conversion())
    return next(found, f"{days} days")
