"""Records in which an older or a partial fact could pass for the patient's state."""

import pytest
from resources import NOON, bundle, concept, condition, creatinine, observation, patient, quantity

import fuzzykb
from fuzzykb import FuzzyKBError

MAP, STROKE_RISK = fuzzykb.load("map"), fuzzykb.load("cha2ds2_vasc")
LATEST = fuzzykb.KnowledgeBase('input creatinine unit "mg/dL" range 0 to 30\noutput score = creatinine')
EARLIER = "2024-03-10T07:00:00Z"


def score(knowledge, *resources, person=None, as_of=NOON):
    return knowledge.predict_one(knowledge.record(bundle(person or patient(), *resources), as_of))["score"]


def pressure(systolic=None, diastolic=None, **more):
    values = {"8480-6": systolic, "8462-4": diastolic}
    parts = [{"code": concept(c), "valueQuantity": quantity(v, "mm[Hg]")} for c, v in values.items() if v]
    return observation("85354-9", component=parts or None, **more)


@pytest.mark.parametrize(
    ("latest", "expected"),
    [
        ([pressure(90, 60)], 70),
        ([pressure(dataAbsentReason={"text": "unobtainable"})], None),
        ([pressure(80)], None),
        ([pressure(90), pressure(diastolic=60)], 70),
        ([pressure(80, status="entered-in-error")], 100),
        ([pressure(hasMember=[{"reference": "Observation/elsewhere"}])], 100),
    ],
)
def test_a_pressure_that_was_not_obtained_leaves_no_earlier_one_standing(latest, expected):
    assert score(MAP, pressure(120, 90, at=EARLIER), *latest) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({}, {"status": "entered-in-error"}, 4),
        ({"meta": {"versionId": "9"}}, {"meta": {"versionId": "10"}, "status": "cancelled"}, 4),
        ({"meta": {"versionId": "2"}}, {"meta": {"versionId": "1"}, "status": "entered-in-error"}, 1),
        ({}, {"id": "another", "status": "entered-in-error"}, 1),
    ],
)
def test_a_result_that_a_copy_withdraws(first, second, expected):
    copies = [creatinine(1, id="x") | first, creatinine(1, id="x") | second]
    for order in (copies, copies[::-1]):
        assert score(LATEST, creatinine(4, EARLIER), *order) == expected


@pytest.mark.parametrize(
    ("as_of", "expected"),
    [("2024-03-11T09:00:00+13:00", 4), ("2024-03-10T20:00:00-08:00", 1), ("2024-03-11T04:00:00Z", 4)],
)
def test_a_plain_date_is_in_the_zone_of_the_answer(as_of, expected):
    assert score(LATEST, creatinine(1, "2024-03-01"), creatinine(4, "2024-03-11"), as_of=as_of) == expected
    turns_65 = patient(birthDate="1959-03-11")
    stroke = condition("230690007", onsetDateTime="2024-03-11")
    assert score(STROKE_RISK, stroke, person=turns_65, as_of=as_of) == (3 if expected == 4 else 0)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"code": {"text": "Stroke, left MCA"}}, None),
        ({"code": {"coding": [{"system": "urn:local", "code": "7", "display": "Old TIA"}]}}, None),
        ({"code": {"text": "Stroke"}, "clinicalStatus": concept("resolved")}, None),
        ({"code": {"text": "Stroke"}, "verificationStatus": concept("refuted")}, 0),
        ({"code": {"text": "Sprained ankle"}}, 0),
        ({"code": concept("52072009", "http://snomed.info/sct") | {"text": "Heat stroke"}}, 0),
    ],
)
def test_a_diagnosis_in_words_alone_is_not_taken_for_none(change, expected):
    assert score(STROKE_RISK, condition("10509002"), condition("0") | change) == expected


SUBSETTED = {"tag": [{"code": "SUBSETTED"}]}
WARNING = {"resourceType": "OperationOutcome", "issue": [{"severity": "warning", "code": "processing"}]}


@pytest.mark.parametrize(
    "search",
    [
        bundle(meta=SUBSETTED),
        bundle({"resourceType": "Condition", "subject": {"reference": "Patient/a"}, "meta": SUBSETTED}),
        bundle(WARNING, total=1),
        bundle(entry=[{"fullUrl": "https://example.org/Condition/1"}]),
    ],
)
def test_part_of_a_search_is_not_taken_for_all(search):
    with pytest.raises(FuzzyKBError) as caught:
        score(STROKE_RISK, search)
    assert caught.value.code == "incomplete"


def test_loincs_answers_for_the_coma_scale_and_the_questionnaires():
    answers = {"9267-6": "LA6554-5", "9270-0": "LA6559-4", "9268-4": "LA6564-4"}
    parts = [{"code": concept(code), "valueCodeableConcept": concept(own)} for code, own in answers.items()]
    assert score(fuzzykb.load("gcs"), observation("9269-2", component=parts)) == 2 + 3 + 3
    record = bundle(patient(), observation("44260-8", valueCodeableConcept=concept("LA6569-3")))
    assert fuzzykb.load("phq9").predict(record, as_of=NOON).loc["a", "self_harm_answer"] == "positive"


def test_an_old_normal_test_does_not_outlive_a_later_high_glucose():
    results = observation("4548-4", 5, "%", "2023-06-01"), observation("2345-7", 600, "mg/dL", "2024-02-01")
    found = fuzzykb.load("ada").predict(bundle(patient(), *results), as_of=NOON)
    assert found.loc["a", "diagnosis"] == "inconclusive"


@pytest.mark.parametrize(
    ("ages", "born", "is_other"),
    [
        ("18 and over", "2006-03-11", True),
        ("18 and over", "2006-03-10", False),
        ("18 and over", "2006", False),
        ("18 and over", None, False),
        ("under 1", "2023-03-10", True),
        ("under 1", "2023-03-11", False),
    ],
)
def test_the_ages_that_a_file_is_meant_for(ages, born, is_other):
    knowledge = fuzzykb.KnowledgeBase(f'about ages "{ages}"\n{LATEST.text}')
    records = knowledge.records(bundle(patient(birthDate=born)), NOON)
    assert records.one().is_other_age == is_other
    assert any("meant for ages" in note for note in records.notes) == is_other


def test_ages_must_be_readable_and_a_change_to_them_matters():
    with pytest.raises(FuzzyKBError, match="18 and over"):
        fuzzykb.KnowledgeBase(f'about ages "adults"\n{LATEST.text}')
    changed = fuzzykb.KnowledgeBase(MAP.text.replace('"18 and over"', '"16 and over"'))
    assert "1 change of meaning" in str(MAP.diff(changed))
