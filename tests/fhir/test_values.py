"""Which value a record gives each input."""

from functools import cache

import pytest
from resources import (
    ICD10,
    NOON,
    bundle,
    concept,
    condition,
    creatinine,
    observation,
    patient,
    quantity,
    vital_signs,
)

import fuzzykb
from fuzzykb import rulebases

EARLIER = creatinine(1, "2024-03-09T08:00:00Z")
CREATININE = 'input creatinine unit "mg/dL" range 0.1 to 30'
STROKE = 'input stroke one of yes, no snomed "230690007" icd10 "I63"'


@cache
def rules(*declarations):
    return fuzzykb.KnowledgeBase("\n".join([*declarations, "output one = 1"]))


def value(declaration, *resources, person=None, as_of=NOON):
    """The last input's value, its two bounds, or why it has neither."""
    knowledge = rules(declaration)
    history = knowledge.record(bundle(person or patient(), *resources), as_of)
    number, state = history.inputs(knowledge.model.inputs)[-1].reading
    if state.name == "KNOWN":
        return knowledge.model.inputs[-1].label_at(number)
    if state.name == "AT_LEAST":
        return pytest.approx(number), getattr(number, "ceiling", None)
    return (
        (None, pytest.approx(number))
        if state.name == "AT_MOST"
        else "invalid"
        if state.invalid
        else "missing"
    )


@pytest.mark.parametrize(
    ("latest", "expected"),
    [
        (creatinine(2), 2),
        (creatinine(2, NOON), 2),
        (creatinine(2, "2024-03-10T12:00:01Z"), 1),
        (creatinine(2, "2024-03-10T13:00:00+02:00"), 2),
        (creatinine(2, "2024-03-10T11:00:00-02:00"), 1),
        (creatinine(2, "2024-03-10"), 2),
        (creatinine(2, "2024-03-11"), 1),
        (creatinine(2, "2024-03-09"), (1, 2)),
        (creatinine(2, "2024-03"), (1, 2)),
        (creatinine(2, "2024-02"), 1),
        (creatinine(2, None), (1, 2)),
        (creatinine(2, None, issued=NOON), 2),
        (creatinine(2, None, effectiveInstant=NOON), 2),
        (
            creatinine(
                2, None, effectivePeriod={"start": "2024-03-10T11:00:00Z", "end": "2024-03-10T13:00:00Z"}
            ),
            1,
        ),
        (creatinine(2, "2024-03-09T09:00:00+01:00"), (1, 2)),
        (creatinine(2, status="preliminary"), 2),
        (creatinine(2, status="corrected"), 2),
        (creatinine(2, "2025-01-01", status="amended"), 1),
        (creatinine(2, status="entered-in-error"), 1),
        (creatinine(2, status="cancelled"), 1),
        (creatinine(None, status="registered"), 1),
        (creatinine(2, status="unknown"), "invalid"),
        (creatinine(2, status=None), "invalid"),
        (creatinine(2, modifierExtension=[{"url": "urn:negated"}]), "invalid"),
        (creatinine(2, focus=[{"reference": "Patient/fetus"}]), 1),
        (creatinine(None, dataAbsentReason=concept("error")), "missing"),
        (creatinine(None), "missing"),
        (creatinine(200), "invalid"),
        (creatinine(True), "invalid"),
        (observation("38483-4", 20, "mg/L"), 2),
        (observation("14682-9", 176.8, "umol/L"), pytest.approx(2)),
        (observation("2160-0", 2, "kg"), "invalid"),
        (observation("2160-0", 2, "H"), "invalid"),
        (observation("2161-8", 2, "mg/dL"), 1),
        ({**creatinine(2), "code": concept("2160-0", "http://lab.example.org")}, 1),
        (creatinine(None, valueQuantity={"value": 2}), "invalid"),
        (creatinine(None, valueQuantity={"value": 2, "unit": "mg/dl"}), 2),
        (creatinine(None, valueQuantity=quantity(2, "mg/dL") | {"unit": "mg/L"}), "invalid"),
        (creatinine(None, valueQuantity=quantity(2, "258797006") | {"unit": "mg/dL"}), 2),
        (creatinine(None, valueQuantity=quantity(5, "mg/dL", comparator=">=")), (5, None)),
        (creatinine(None, valueQuantity=quantity(2, "mg/L", comparator="<")), (None, 0.2)),
        (creatinine(None, valueRange={"low": quantity(2, "mg/dL"), "high": quantity(3, "mg/dL")}), (2, 3)),
        (creatinine(None, valueRange={"high": quantity(3, "mg/dL")}), (None, 3)),
        (creatinine(None, valueString="<0.2 mg/dL"), (None, 0.2)),
        (creatinine(None, valueString="2"), "invalid"),
        (creatinine(None, valueCodeableConcept={"text": "2"}), "invalid"),
        (creatinine(None, valueRatio={}), "invalid"),
        ({"resourceType": "DiagnosticReport", "contained": [creatinine(2)]}, 2),
    ],
)
def test_the_latest_valid_result_stands_in_either_order(latest, expected):
    assert value(CREATININE, EARLIER, latest) == value(CREATININE, latest, EARLIER) == expected


@pytest.mark.parametrize(
    ("clause", "at", "expected"),
    [
        ("valid for 4 hours", "2024-03-10T08:00:00Z", 2),
        ("valid for 4 hours", "2024-03-10T07:59:59Z", "missing"),
        ("", "2023-03-11T12:00:00Z", 2),
        ("", "2023-03-11T11:00:00Z", "missing"),
        ("", None, "missing"),
        ("valid for 1000 days", "2022-03-11", 2),
        ("\ninput low = lowest creatinine in the last 1000 days", "2022-03-11", 2),
    ],
)
def test_a_result_goes_stale_by_the_file_or_after_a_year(clause, at, expected):
    assert value(f"{CREATININE} {clause}", creatinine(2, at)) == expected


def test_a_later_version_replaces_a_resource():
    first = creatinine(2, id="x", meta={"lastUpdated": "2024-03-10T09:00:00Z"})
    later = {**first, "meta": {"lastUpdated": "2024-03-10T10:00:00Z"}}
    assert value(CREATININE, EARLIER, later | {"status": "entered-in-error"}, first) == 1
    assert value(CREATININE, first, later | {"valueQuantity": quantity(3, "mg/dL")}) == 3


def test_two_inputs_never_share_the_catalogues_codes():
    before = 'input before unit "mg/dL" measures creatinine'
    assert value(f"{before}\n{CREATININE}", creatinine(2)) == 2
    assert value(f"{CREATININE}\n{before}", creatinine(2)) == "missing"
    assert value(f'{CREATININE} loinc "38483-4"', creatinine(2)) == "missing"


@pytest.mark.parametrize(
    ("declaration", "found", "expected"),
    [
        ("input inr measures INR", observation("6301-6", 1.2, "{INR}"), 1.2),
        ("input ph measures pH", observation("2744-1", 7.3, "[pH]"), 7.3),
        ("input gcs measures GCS", observation("9269-2", valueInteger=9), 9),
        ('input FiO2 unit "%"', observation("3150-0", 0.4, "1"), 40),
        ('input platelets unit "10^9/L"', observation("777-3", 150, "10*3/uL"), 150),
        ('input x loinc "2160-0"', creatinine(2), "invalid"),
        ('input x one of a = 1, b = 2 loinc "9267-6"', observation("9267-6", 2, "{score}"), "b"),
        ('input x one of yes, no loinc "9267-6"', observation("9267-6", valueBoolean=False), "no"),
        (
            'input x one of a_b, c loinc "9267-6"',
            observation("9267-6", valueCodeableConcept={"text": "A b"}),
            "a_b",
        ),
        (
            'input x one of a, b loinc "9267-6"',
            observation("9267-6", valueCodeableConcept=concept("a") | {"text": "b"}),
            "invalid",
        ),
        ('input x date loinc "8665-2"', observation("8665-2", valueDateTime="2024-01-05"), "2024-01-05"),
        ("input x one of air, oxygen", observation("3151-8", 2, "L/min"), "oxygen"),
        ("input x one of air, oxygen", observation("3150-0", 21, "%"), "air"),
        ("input x one of air, oxygen", observation("3150-0", 0.4, "%"), "invalid"),
    ],
)
def test_other_kinds_of_value(declaration, found, expected):
    assert value(declaration, found) == expected


BORN_FEMALE = [{"url": "http://hl7.org/fhir/us/core/StructureDefinition/us-core-birthsex", "valueCode": "F"}]


@pytest.mark.parametrize(
    ("declaration", "elements", "expected"),
    [
        ('input age unit "years"', {"birthDate": "1959-03-10"}, 65),
        ("input Age", {"birthDate": "1959-03-11T00:00:00+02:00"}, 64),
        ("input Age", {"birthDate": "1959-03-11"}, 64),
        ('input age unit "years"', {"birthDate": "1959"}, (64, 65)),
        ('input age unit "years"', {"birthDate": "1959-02"}, 65),
        ('input age unit "years"', {"birthDate": "2024-03-11"}, "invalid"),
        ('input age unit "years"', {"birthDate": None}, "missing"),
        ('input age unit "months"', {"birthDate": "2023-01-11"}, 13),
        ('input age unit "days"', {"birthDate": "2024-02-28"}, 11),
        ("input born date", {}, "1974-01-01"),
        ("input today date", {}, "2024-03-10"),
        ("input sex one of F, M", {}, "M"),
        ("input sex one of female, male", {"gender": "other"}, "missing"),
        ("input sex one of female, male", {"extension": BORN_FEMALE}, "missing"),
        ("input sex one of female, male", {"extension": BORN_FEMALE, "gender": "female"}, "female"),
    ],
)
def test_age_and_sex_come_from_the_patient(declaration, elements, expected):
    assert value(declaration, person=patient(**elements)) == expected


OVER = condition("230690007", clinical="resolved", abatementDateTime="2021-01-01")


@pytest.mark.parametrize(
    ("clauses", "conditions", "expected"),
    [
        ("", [], "missing"),
        ("", [condition("230690007")], "yes"),
        ("", [condition("I63.9", ICD10)], "yes"),
        ("", [condition("I639", ICD10)], "yes"),
        ("", [condition("2306900071")], "missing"),
        ("", [OVER, condition("230690007", clinical="recurrence")], "yes"),
        ("", [OVER | {"abatementDateTime": "2024-04-01"}], "yes"),
        ("unrecorded means no", [], "no"),
        ("unrecorded means no", [condition("I64", ICD10)], "no"),
        ("unrecorded means no", [condition("434.91", "http://hl7.org/fhir/sid/icd-9-cm")], "missing"),
        ("unrecorded means no", [condition("230690007", onsetDateTime="2024-03-11")], "no"),
        ("unrecorded means no", [condition("230690007", verification="refuted")], "no"),
        ("unrecorded means no", [condition("230690007", verification="entered-in-error")], "no"),
        ("unrecorded means no", [condition("230690007", verification="provisional")], "missing"),
        ("optional", [condition("230690007", verification="provisional")], "invalid"),
        ("unrecorded means no", [OVER], "missing"),
        ("resolved means no", [OVER], "no"),
        ("resolved means yes", [OVER], "yes"),
        ("resolved means no", [OVER, condition("230690007", verification="differential")], "missing"),
        ("resolved means no", [condition("230690007", clinical="inactive")], "no"),
        ("unrecorded means no valid for 30 days", [condition("230690007")], "missing"),
    ],
)
def test_conditions(clauses, conditions, expected):
    assert value(f"{STROKE} {clauses}", *conditions) == expected


def test_news2_needs_no_mapping():
    news2 = fuzzykb.load("news2")
    record = bundle(patient(), *vital_signs(pulse=115, respiration=25))
    assert news2.predict_one(news2.record(record, NOON))["total"] == 2 + 3
    assert news2.predict_one(news2.record(record, NOON, given={"consciousness": "V"}))["total"] == 2 + 3 + 3


def test_a_window_reads_the_earlier_results():
    aki = fuzzykb.load("aki")
    results = [
        creatinine(2.1),
        creatinine(1, "2024-03-03T08:00:00Z"),
        creatinine(0.5, "2024-03-03T07:00:00Z"),
    ]
    assert aki.predict_one(aki.record(bundle(*results), NOON))["stage"] == 2


def test_every_test_and_vital_sign_of_a_ready_file_has_a_code():
    for name in rulebases.paths():
        bindings = fuzzykb.load(name).bindings
        lacking = [v.measures.name for v in bindings.unbound if v.measures]
        assert [own for own in lacking if not own.endswith("_dose")] == [], name
