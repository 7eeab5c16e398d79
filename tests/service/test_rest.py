import pytest
from resources import NOON, bundle, creatinine, patient

import fuzzykb

MAN = {"age": 50, "sex": "male", "creatinine": "88.4 µmol/L"}
PREDICT, EXPLAIN = "/rules/ckd_epi/predict", "/rules/ckd_epi/explain"
EGFR = pytest.approx(91.69, abs=0.01)


def test_one_patient_is_answered_as_predict_one_does_and_the_file_is_named(ask):
    knowledge, reply = fuzzykb.load("ckd_epi"), ask(PREDICT, MAN)
    assert reply.body == {**knowledge.predict_one(MAN), "file": knowledge.identity._asdict()}
    assert reply.body["score"] == EGFR
    assert ask(EXPLAIN, MAN).body == knowledge.explain(MAN).to_dict()
    for own in (reply, ask(PREDICT, b"{"), ask("/rules/ckd_epi")):
        assert (own.headers["X-Rules-Version"], own.headers["X-Rules-Hash"]) == ("1", knowledge.identity.hash)


def test_a_list_keeps_its_order(ask):
    patients = [{"AGE": 12}, MAN, {}, MAN | {"creatinine": "12:30"}]
    for path in (PREDICT, EXPLAIN):
        assert [own["status"] for own in ask(path, patients).body] == [
            "not_applicable",
            "ok",
            "undetermined",
            "invalid",
        ]


def test_a_unit_may_stand_where_predict_one_takes_it(ask):
    for cells in ({"creatinine (umol/L)": 88.4}, {"creatinine": 88.4, "creatinine_unit": "umol/L"}):
        assert ask(PREDICT, {"age": 50, "sex": "M", **cells}).body["score"] == EGFR


def test_a_guess_is_given_only_on_request(ask):
    assert ask(PREDICT, MAN | {"creatinine": ">1"}).body["score"] is None
    assert ask(f"{PREDICT}?guess=true", MAN | {"creatinine": ">1"}).body["status"] == "guessed"


def test_a_bundle(ask):
    record = bundle(patient(), creatinine(1), patient("b"), creatinine(5, of="Patient/b"))
    reply = ask(f"{PREDICT}?as_of=2024-03-10T14:00:00+02:00&patient=a", record).body
    assert (reply["score"], reply["record"]) == (EGFR, {"patient": "a", "as_of": NOON, "notes": []})
    used = ask(f"{EXPLAIN}?as_of={NOON}&patient=a", record).body["history"]["measurements"]
    assert "LOINC 2160-0" in used[-1]["place"]
    assert ask(PREDICT, record).error == (422, "several_patients", "")


@pytest.mark.parametrize(
    ("path", "body", "error"),
    [
        (PREDICT, {"creatinin": 1}, (422, "unknown_input", "/creatinin")),
        (PREDICT, {"a/b": None}, (422, "unknown_input", "/a~1b")),
        (EXPLAIN, [MAN, {"weight": 1}], (422, "unknown_input", "/1/weight")),
        (PREDICT, {"age": 50, "Age": 5}, (422, "repeated_input", "/Age")),
        (PREDICT, b'{"age": 50, "age": 5}', (422, "repeated_input", "/age")),
        (PREDICT, b'[{}, {"age": 50, "age": 5}]', (422, "repeated_input", "/1/age")),
        (PREDICT, {"age": [50]}, (422, "bad_value", "/age")),
        (PREDICT, {"age": "5" * 1001}, (422, "bad_value", "/age")),
        (PREDICT, [7], (422, "bad_value", "/0")),
        ("/rules/gestational_age/predict", {"date": "03/04/2024"}, (422, "bad_value", "/date")),
        (PREDICT, b"", (400, "bad_json", "")),
        (PREDICT, b'{"age": NaN}', (400, "bad_json", "")),
        (PREDICT, b'{"sex": "\xff"}', (400, "bad_json", "")),
        (PREDICT, b"[" * 5000 + b"]" * 5000, (400, "too_deep", "")),
        (PREDICT, b"[" + b"[]," * 500_000 + b"[]]", (413, "too_large", "")),
        (PREDICT, [{}] * 10_001, (413, "too_large", "")),
        (f"{PREDICT}?gues=true", MAN, (400, "bad_query", "?gues")),
        (f"{PREDICT}?as_of={NOON}", MAN, (400, "bad_query", "?as_of")),
        (f"{PREDICT}?as_of=noon", bundle(patient()), (400, "bad_time", "?as_of")),
        (PREDICT, bundle(patient(birthDate=7)), (422, "bad_resource", "/entry/0/resource")),
        (PREDICT, bundle(patient(), total=9), (412, "incomplete", "/total")),
        ("/rules/wpbc/predict", bundle(patient()), (422, "unbound", "")),
        ("/rules/other/predict", MAN, (404, "not_found", "")),
        (PREDICT, None, (405, "wrong_method", "")),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_bad_input_gets_a_code_and_a_place(ask, path, body, error):
    assert ask(path, body).error == error


def test_what_is_served(ask):
    assert ask("/health").body == {"status": "ok"}
    listed = {own["name"]: own for own in ask("/rules").body["rules"]}
    assert listed["ckd_epi"]["hash"] == fuzzykb.load("ckd_epi").identity.hash
    assert (listed["news2"]["not_in_records"], listed["wpbc"]["cds_service"]) == (["scale"], False)
    assert ask("/rules/ckd_epi").body == fuzzykb.load("ckd_epi").export("html").text


def test_requests_and_replies_fit_the_openapi_schema(ask):
    jsonschema, document = pytest.importorskip("jsonschema"), ask("/openapi.json").body

    def fits(value, part):
        schema = {**part["content"]["application/json"]["schema"], "components": document["components"]}
        return jsonschema.Draft202012Validator(schema).is_valid(value)

    for path in (PREDICT, EXPLAIN, "/rules/news2/predict"):
        operation = document["paths"][path]["post"]
        for body, status in (
            ({"age": 50}, "200"),
            ([{}], "200"),
            (bundle(patient()), "200"),
            ({"x": 1}, "4XX"),
        ):
            assert fits(body, operation["requestBody"]) == (status == "200")
            assert fits(ask(path, body).body, operation["responses"][status])


def test_bounds_are_given_on_request(ask):
    patient = {"age": 50, "pregnant": "no", "respiration": 30, "pulse": 140}
    assert "total.low" not in ask("/rules/news2/predict", patient).body
    answer = ask("/rules/news2/predict?bounds=true", [patient]).body[0]
    assert (answer["total"], answer["total.low"], answer["total.high"]) == (None, 6, 20)
