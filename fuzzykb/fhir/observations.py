"""An Observation's results, as cells with their times."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from fuzzykb.fhir.binding import (
    INSPIRED_OXYGEN,
    MEAN_PRESSURE,
    OXYGEN_FLOW,
    PRESSURE_PANELS,
    SYSTOLIC_AND_DIASTOLIC,
    Binding,
    Bindings,
    Source,
)
from fuzzykb.fhir.elements import (
    DATE_LENGTH,
    UNDATED,
    Json,
    Time,
    codings,
    first_time,
    quoted,
    reference_to,
    time_of,
)
from fuzzykb.fhir.versions import Version, version_of
from fuzzykb.history.patient import Measurement
from fuzzykb.model import Input
from fuzzykb.model.cells import CellReader, State
from fuzzykb.model.quantities import split_quantity
from fuzzykb.units import Substance, conversion, find_substance, substance_of, unit_of
from fuzzykb.units.parsing import is_known

_WITH_RESULT = ("final", "amended", "corrected", "preliminary")
_NEVER_MEASURED = ("registered", "cancelled", "entered-in-error")
# A chart writes air as 21%, and an analyser may read a little more.
_MOST_OXYGEN_IN_AIR = 21.5


class Result(NamedTuple):
    """`cells` has two for a range, and none for a test that was never done. A cell of None is unknown."""

    time: Time
    cells: tuple[object, ...]
    code: str
    resource: str
    version: Version
    status: str


def parts_for(observation: Json, bindings: Bindings) -> Iterator[tuple[Json, Binding, str]]:
    """The observation itself and each of its components may be the result of some inputs, by one of its codes."""
    if observation.get("focus"):  # it is about someone else, such as a fetus
        return
    for part in (observation, *observation.get("component", ())):
        taken = set()
        for system, code in codings(part.get("code")):
            for binding in bindings.by_loinc.get(code, ()) if system == "loinc" else ():
                if binding.variable.name not in taken:
                    taken.add(binding.variable.name)
                    yield part, binding, code
            if code in PRESSURE_PANELS and system == "loinc" and part is observation:
                lacking = (
                    own for each in _not_obtained(observation) for own in bindings.by_loinc.get(each, ())
                )
                yield from (({}, binding, code) for binding in lacking if code not in binding.loinc)


def _not_obtained(panel: Json) -> set[str]:
    """A blood pressure that can't be taken, or only by palpation, must not leave an earlier and better one standing."""
    held = {code for part in panel.get("component", ()) for _, code in codings(part.get("code"))}
    if not held.isdisjoint(SYSTOLIC_AND_DIASTOLIC):
        return {*SYSTOLIC_AND_DIASTOLIC} - held
    return {*SYSTOLIC_AND_DIASTOLIC, MEAN_PRESSURE} - held if "dataAbsentReason" in panel else set()


def time_taken(observation: Json) -> Time:
    if text := observation.get("effectiveDateTime"):
        return time_of(text)
    period = observation.get("effectivePeriod", {})
    texts = (
        observation.get("effectiveInstant"),
        period.get("end"),
        period.get("start"),
        observation.get("issued"),
    )
    return first_time(*texts) or UNDATED


def measurements_of(results: Sequence[Result]) -> list[Measurement]:
    """A result that has only a date may be the last of that day, so it conflicts with the last that has a time."""
    measurements, results = [], _standing(results)
    starts = sorted(result.time.start for result in results)
    for result in results:
        start, end, when = result.time
        time = start if start == end else starts[bisect_left(starts, end) - 1]
        place = f"{when}, LOINC {result.code}, {result.resource}"
        if result.status != "final":
            place += f", {result.status}"
        measurements += [Measurement(time, cell, place) for cell in result.cells]
    return list(dict.fromkeys(measurements))  # two searches may both find one resource


def _standing(results: Sequence[Result]) -> list[Result]:
    """Without those that a copy withdraws, or a panel's gap that another result of its instant fills."""
    withdrawn = {(own.resource, own.time) for own in results if own.status == "entered-in-error"}
    results = [
        own
        for own in results
        if own.cells and not ("/" in own.resource and (own.resource, own.time) in withdrawn)
    ]
    filled = {own.time.start for own in results if own.code not in PRESSURE_PANELS}
    return [own for own in results if own.code not in PRESSURE_PANELS or own.time.start not in filled]


def result_of(observation: Json, part: Json, binding: Binding, code: str, time: Time) -> Result:
    status = observation.get("status")
    cells: tuple[object, ...] = (None,)
    if status in _NEVER_MEASURED:
        cells = ()
    elif status not in _WITH_RESULT:
        cells, status = ("unusable",), "status unknown"
    elif "modifierExtension" in observation or "modifierExtension" in part:
        cells, status = ("unusable",), "with a modifier extension"  # which FHIR forbids a reader to ignore
    elif "dataAbsentReason" not in part:
        cells = _cells(part, binding, code)
    return Result(time, cells, code, reference_to(observation), version_of(observation), status)


def _cells(part: Json, binding: Binding, code: str) -> tuple[object, ...]:
    variable = binding.variable
    if "valueQuantity" in part:
        if binding.source == Source.OXYGEN_THERAPY:
            return (_air_or_oxygen(part["valueQuantity"], code),)
        return (_quantity(part["valueQuantity"], variable),)
    if "valueRange" in part:
        ends = [(part["valueRange"].get(end), sign) for end, sign in (("low", ">="), ("high", "<="))]
        if all(end for end, _ in ends):
            return tuple(_quantity(end, variable) for end, _ in ends)
        return tuple(_quantity({**end, "comparator": sign}, variable) for end, sign in ends if end) or (None,)
    if "valueCodeableConcept" in part:
        return (_concept(part["valueCodeableConcept"], binding),)
    if "valueInteger" in part:
        return (_quantity({"value": part["valueInteger"]}, variable),)
    if "valueString" in part:
        return (_text(quoted(part["valueString"]), binding),)
    if "valueBoolean" in part:
        return (quoted(part["valueBoolean"]).lower(),)
    if "valueDateTime" in part and variable.is_date:
        return (time_of(part["valueDateTime"]).text[:DATE_LENGTH],)
    kind = next((key for key in part if key.startswith("value")), None)
    return (kind and f"a {quoted(kind)}",)


def _quantity(quantity: Json, variable: Input) -> str | None:
    """A cell with its unit. Where that can't be trusted, the words that say why make it invalid."""
    if quantity.get("value") is None:
        return None
    number = quoted(f"{quantity.get('comparator', '')}{quantity['value']}")
    code, unit = quoted(quantity.get("code") or ""), quoted(quantity.get("unit") or "")
    return number + _ending(code, unit, unit_of(variable), substance_of(variable))


@lru_cache(maxsize=1024)
def _ending(code: str, unit: str, wanted: str | None, substance: Substance | None) -> str:
    units = [own for own in (code, unit) if own]
    if wanted is None:
        is_pure = not units or units[0] == "1" or not is_known(units[0]) or units[0].startswith("{")
        return "" if is_pure or (substance and not substance.units) else f" (in {units[0]})"
    if not units:
        return " (no unit)"
    # The code is for programs and the unit for people, so a spelling that is not known gives way to the other.
    units = [own for own in units if is_known(own)] or units
    ways = [conversion(own, wanted, substance) for own in units]
    if ways[0] is None:
        return f" (in {units[0]})"
    if ways[-1] is not None and ways[-1][:2] != ways[0][:2]:
        return f" (in both {units[0]} and {units[-1]})"
    return f" {units[0] if ways[0].changes else wanted}"


def _text(text: str, binding: Binding) -> object:
    if binding.variable.categories:
        return _concept({"text": text}, binding)
    quantity = split_quantity(text)
    lacks_unit = quantity and not quantity.unit and unit_of(binding.variable)
    return f"{text} (no unit)" if lacks_unit else text


def _concept(concept: Json, binding: Binding) -> object:
    """A category is known by a code, a code's display or the text, as long as they don't disagree."""
    texts = [coding.get(key) for coding in concept.get("coding", ()) for key in ("display", "code")]
    words = [quoted(text) for text in (concept.get("text"), *texts) if text]
    category = binding.category(*words, *(word.replace(" ", "_") for word in words))
    if category is None and words:
        return f"{words[0]} (as coded)"
    return category


def _air_or_oxygen(quantity: Json, code: str) -> str | None:
    flow = _reader(OXYGEN_FLOW)
    is_flow = flow.variable.measures and code in flow.variable.measures.loinc
    reader, most = (flow, 0.0) if is_flow else (_reader(INSPIRED_OXYGEN), _MOST_OXYGEN_IN_AIR)
    cell = _quantity(quantity, reader.variable)
    value, state = reader.read(cell)
    if value > most and state in (State.KNOWN, State.AT_LEAST):
        return "oxygen"
    return "air" if state == State.KNOWN else cell


@cache
def _reader(name: str) -> CellReader:
    substance = find_substance(name)
    assert substance
    # Less oxygen than air has is a fraction that was labelled as a percentage.
    span = (0.0, 200.0) if name == OXYGEN_FLOW else (20.0, 100.0)
    return CellReader(Input(name, substance.units[0], measures=substance, range=span))
