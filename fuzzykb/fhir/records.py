"""From a stream of resources to each patient's history at one time. Only what the rules can read is kept."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fuzzykb.fhir.binding import VALID_BY_DEFAULT, Binding, Bindings
from fuzzykb.fhir.bundles import Entry, Unpacker, malformed
from fuzzykb.fhir.conditions import Diagnosis, diagnosis_in, verdict
from fuzzykb.fhir.demographics import Person, ages_of, demographic, person_in
from fuzzykb.fhir.elements import MALFORMED, AsOf, Json, codings, last_updated, quoted
from fuzzykb.fhir.errors import RecordError
from fuzzykb.fhir.observations import Result, measurements_of, parts_for, result_of, time_taken
from fuzzykb.fhir.subjects import Directory, Subject, subject_of
from fuzzykb.fhir.versions import current
from fuzzykb.history.patient import Measurement, PatientHistory
from fuzzykb.model.ages import ages_in
from fuzzykb.model.names import counted, listed


class Record(NamedTuple):
    """`died` says when, for a patient who had died by the time of the history.

    `is_other_age` says that the patient is surely not of the `ages` that the file is about.
    """

    patient: str
    history: PatientHistory
    died: str | None
    is_other_age: bool

    def living(self) -> PatientHistory:
        if self.died:
            raise RecordError("deceased", f"the patient has died ({self.died}). Ask as of an earlier time.")
        return self.history


@dataclass(slots=True)
class _Chart:
    """What is kept of one patient, by the name of each input. Of results out of reach, that is only the latest."""

    people: list[tuple[float, Person]] = field(default_factory=list)
    results: dict[str, list[Result]] = field(default_factory=dict)
    stale: dict[str, Result] = field(default_factory=dict)
    diagnoses: dict[str, list[Diagnosis]] = field(default_factory=dict)
    condition_systems: set[str | None] = field(default_factory=set)


class Records:
    """`sources` pairs each resource or Bundle with its place. Patients come in the order of their first mention."""

    def __init__(self, bindings: Bindings, as_of: AsOf, sources: Iterable[tuple[object, str]]) -> None:
        self.bindings, self.as_of = bindings, as_of
        self._directory, self._has_conditions = Directory(), False
        self.without_patient, self._ages = 0, ages_in(dict(bindings.model.about).get("ages", ""))
        self._charts: dict[Subject, _Chart] = {}
        unpacker = Unpacker()
        for source, place in sources:
            for entry in unpacker.entries(source, place):
                try:
                    self._add(entry)
                except RecordError as error:
                    raise RecordError(error.code, error.message, entry.place) from None
                except MALFORMED:
                    raise malformed(entry.place) from None
        unpacker.require_every_page()
        self._patients: dict[str, list[_Chart]] = {}
        for subject, name in self._directory.names(self._charts).items():
            self._patients.setdefault(name, []).append(self._charts[subject])
        if not self._patients:
            raise RecordError("no_patient", "the record holds no Patient, and nothing that names one.")

    @property
    def patients(self) -> list[str]:
        return list(self._patients)

    def __iter__(self) -> Iterator[Record]:
        return map(self._record, self._patients)

    def one(self, patient: str | None = None) -> Record:
        """The patient with this id, or else the only one."""
        if patient is None and len(self._patients) > 1:
            count, names = counted(len(self._patients), "patient"), listed(self.patients, most=4)
            raise RecordError("several_patients", f"the record has {count}: {names}. Pick one by its id.")
        name = self.patients[0] if patient is None else patient.removeprefix("Patient/")
        if name not in self._patients:
            raise RecordError("no_patient", f'the record has no patient with the id "{quoted(name)}".')
        return self._record(name)

    @property
    def notes(self) -> list[str]:
        notes = []
        if unbound := [variable.name for variable in self.bindings.unbound]:
            notes.append(f"The rules give no code by which to find {listed(unbound)} in a record.")
        if count := self.without_patient:
            notes.append(f"Not used, for naming no patient: {counted(count, 'resource')}.")
        people = (_person(charts, name) for name, charts in self._patients.items()) if self._ages else ()
        if count := sum(map(self._is_other_age, people)):
            ages = dict(self.bindings.model.about)["ages"]
            notes.append(
                f"The rules are meant for ages {ages}, and so not for {counted(count, 'patient')} here."
            )
        unrecorded = [b.variable.name for b in self.bindings.conditions if b.variable.unrecorded is not None]
        if unrecorded and not self._has_conditions:
            notes.append(
                f"There is no Condition at all, which the rules take to settle {listed(unrecorded)}."
            )
        return notes

    def _add(self, entry: Entry) -> None:
        resource, kind = entry.resource, entry.resource["resourceType"]
        if kind == "Patient":
            chart = self._chart(self._directory.register(resource, entry.url))
            chart.people.append((last_updated(resource) or 0.0, person_in(resource)))
        elif kind in ("Observation", "Condition"):
            self._has_conditions |= kind == "Condition"
            if (subject := subject_of(resource, entry.url)) is None:
                self.without_patient += 1
                if kind == "Condition" and any(
                    diagnosis_in(resource, b, self.as_of) for b in self.bindings.conditions
                ):
                    raise RecordError(
                        "bad_resource", "this Condition names no patient, so nobody is known not to have it."
                    )
            elif kind == "Observation":
                self._add_observation(resource, self._chart(subject))
            elif self.bindings.conditions:
                self._add_condition(resource, self._chart(subject))

    def _chart(self, subject: Subject) -> _Chart:
        return self._charts.get(subject) or self._charts.setdefault(subject, _Chart())

    def _add_observation(self, observation: Json, chart: _Chart) -> None:
        now = self.as_of.seconds
        for part, binding, code in parts_for(observation, self.bindings):
            name, time = binding.variable.name, self.as_of.local(time_taken(observation))
            # One that is not final may be a later version, which withdraws or moves one that is in reach.
            if observation.get("status") != "final" or (
                time.start <= now and now - binding.reach <= time.end
            ):
                chart.results.setdefault(name, []).append(result_of(observation, part, binding, code, time))
            elif time.start <= now and (name not in chart.stale or time >= chart.stale[name].time):
                chart.stale[name] = result_of(observation, part, binding, code, time)

    def _add_condition(self, condition: Json, chart: _Chart) -> None:
        chart.condition_systems |= {system for system, _ in codings(condition.get("code"))} or {None}
        for binding in self.bindings.conditions:
            if diagnosis := diagnosis_in(condition, binding, self.as_of):
                chart.diagnoses.setdefault(binding.variable.name, []).append(diagnosis)

    def _record(self, name: str) -> Record:
        charts, now = self._patients[name], self.as_of.seconds
        person, resource = _person(charts, name), f"Patient/{quoted(name)}"
        measurements = {
            binding.variable.name: demographic(person, binding, resource, self.as_of)
            or self._found(charts, binding)
            for binding in self.bindings.bound
        }
        history = PatientHistory(
            measurements, now, f"{self.as_of.text}, for {resource}", valid_for=VALID_BY_DEFAULT
        )
        died = person.died.text if person.died and self.as_of.has_reached(person.died) else None
        return Record(name, history, died, self._is_other_age(person))

    def _is_other_age(self, person: Person) -> bool:
        ages = ages_of(person, self.as_of) if self._ages else []
        return bool(ages) and not any(age in (self._ages or ()) for age in ages)

    def _found(self, charts: list[_Chart], binding: Binding) -> list[Measurement]:
        name, now = binding.variable.name, self.as_of.seconds
        results = [chart.stale[name] for chart in charts if name in chart.stale]
        results += [result for chart in charts for result in chart.results.get(name, ())]
        measurements = measurements_of([own for own in current(results) if own.time.start <= now])
        if not binding.condition_codes:
            return measurements
        diagnoses = current([own for chart in charts for own in chart.diagnoses.get(name, ())])
        found = verdict(diagnoses, binding, set().union(*(chart.condition_systems for chart in charts)), now)
        # An input may have both kinds of code. Its observations then speak where no diagnosis does.
        if found is None or (measurements and found.cell == binding.category("no")):
            return measurements
        return [found]


def _person(charts: list[_Chart], name: str) -> Person:
    versions = [version for chart in charts for version in chart.people]
    newest = max((updated for updated, _ in versions), default=0.0)
    first, *others = {person for updated, person in versions if updated == newest} or [Person()]
    if others or len({person.born for _, person in versions}) > 1:
        raise RecordError("ambiguous_patient", f'two Patients that differ have the id "{quoted(name)}".')
    return first
