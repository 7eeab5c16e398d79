"""Whose record is whose, the files that hold records, and the commands on them."""

import gzip
import json

import pytest
from resources import NOON, bundle, condition, creatinine, patient

import fuzzykb

# CKD-EPI 2021 for a man of 50: 142 * (creatinine / 0.9) ^ -1.2 * 0.9938 ^ 50.
AT_1, AT_2 = pytest.approx(91.69, abs=0.01), pytest.approx(39.91, abs=0.01)


@pytest.fixture(scope="module")
def egfr():
    return fuzzykb.load("ckd_epi")


def scores(egfr, source):
    return egfr.predict(source, as_of=NOON)["score"].dropna().to_dict()


def at(url, resource):
    return {"fullUrl": url, "resource": resource}


@pytest.mark.parametrize(
    "reference",
    [
        "Patient/b",
        "urn:uuid:1234",
        "https://ehr.example.org/fhir/Patient/b",
        "Patient/b/_history/2",
        "Patient?identifier=urn:mrn|7",
    ],
)
def test_each_form_of_reference_finds_its_own_patient(egfr, reference):
    other = at("urn:uuid:1234", patient("b", identifier=[{"system": "urn:mrn", "value": "7"}]))
    record = bundle(creatinine(2, NOON, of=reference), patient(), creatinine(1), other)
    assert scores(egfr, record) == {"a": AT_1, "b": AT_2}


@pytest.mark.parametrize("subject", [{"reference": "Group/a"}, {"reference": "Patient/A"}, {"display": "a"}])
def test_a_result_that_is_not_the_patients_is_never_used(egfr, subject):
    assert scores(egfr, bundle(patient(), creatinine(1), creatinine(2, NOON, subject=subject))) == {"a": AT_1}


def test_a_diagnosis_that_could_be_anyones_clears_nobody():
    record = bundle(patient(), condition("230690007", subject={"display": "Mr A"}))
    with pytest.raises(fuzzykb.FuzzyKBError, match="/entry/1/resource: this Condition names no patient"):
        fuzzykb.load("cha2ds2_vasc").predict(record)


def test_two_servers_may_use_one_id(egfr):
    entries = [
        at(f"https://{server}.example.org/{resource['resourceType']}/a", resource)
        for server, result in (("x", 1), ("y", 2))
        for resource in (patient(), creatinine(result))
    ]
    assert scores(egfr, bundle(*entries)) == {
        "https://x.example.org/Patient/a": AT_1,
        "https://y.example.org/Patient/a": AT_2,
    }
    with pytest.raises(fuzzykb.FuzzyKBError, match="more than one patient"):
        scores(egfr, bundle(*entries, creatinine(3)))


@pytest.mark.parametrize(
    ("record", "code"),
    [
        (bundle(patient(), patient(gender="female")), "ambiguous_patient"),
        (bundle(patient(), patient("b")), "several_patients"),
        (bundle(), "no_patient"),
        (bundle(patient(deceasedDateTime="2024-03-09")), "deceased"),
        (bundle(patient(deceasedBoolean=True)), "deceased"),
        (bundle(patient(), link=[{"relation": "next", "url": "page-2"}]), "incomplete"),
        (bundle(patient(), link=[{"relation": "previous", "url": "page-1"}]), "incomplete"),
        (bundle(patient(), total=2), "incomplete"),
        (
            bundle(patient(), {"resourceType": "OperationOutcome", "issue": [{"severity": "error"}]}),
            "incomplete",
        ),
        (bundle(patient(), creatinine(1, "last week")), "bad_resource"),
        (bundle(patient(), {**creatinine(1), "code": {"coding": {"code": "2160-0"}}}), "bad_resource"),
        (bundle(patient(), creatinine(1, resourceType="observation")), "bad_resource"),
        (bundle(patient(), {"resource": 7}), "bad_resource"),
    ],
)
def test_a_record_that_cannot_be_answered_from(egfr, record, code):
    with pytest.raises(fuzzykb.FuzzyKBError) as caught:
        egfr.record(record, NOON)
    assert caught.value.code == code


def test_all_the_pages_of_a_search_will_do(egfr):
    first = bundle(patient(), total=2, link=[{"relation": "next", "url": "2"}])
    links = [{"relation": "self", "url": "2"}, {"relation": "previous", "url": "1"}]
    assert scores(egfr, [first, bundle(creatinine(1), total=2, link=links)]) == {"a": AT_1}


def test_a_patient_is_answered_for_until_they_die(egfr):
    record = bundle(patient(deceasedDateTime="2024-03-10T13:00:00Z"), creatinine(1))
    assert scores(egfr, record) == {"a": AT_1}
    after = egfr.predict(record, as_of="2024-03-10")
    assert after["score"].isna().all()
    assert after.loc["a", ["status", "detail"]].tolist() == ["not_applicable", "the patient has died"]


RESOURCES = [patient(name=[{"family": "Müller"}]), creatinine(1, id="c1")]
LINES = "\n".join(json.dumps(own, ensure_ascii=False) for own in RESOURCES)
PRETTY = json.dumps(bundle(*RESOURCES), indent=2, sort_keys=True, ensure_ascii=False)


@pytest.mark.parametrize(
    "data",
    [
        PRETTY.encode("utf-8-sig"),
        PRETTY.encode("utf-16"),
        PRETTY.encode("cp1252"),
        json.dumps(RESOURCES).encode(),
        ("\n" + LINES.replace("\n", "\r\n\r\n")).encode(),
        gzip.compress(LINES.encode(), mtime=0),
    ],
    ids=["bom", "utf-16", "cp1252", "list", "blank lines", "gzip"],
)
def test_files_as_people_save_them(egfr, tmp_path, data):
    (tmp_path / "record").write_bytes(data)
    assert scores(egfr, tmp_path / "record") == {"a": AT_1}


@pytest.fixture
def export(tmp_path):
    folder = tmp_path / "export"
    folder.mkdir()
    files = {
        "Observation.ndjson": [
            creatinine(2, of="Patient/=b"),
            creatinine(1, id="c1"),
            creatinine(3, of="Patient/c"),
        ],
        "Patient.ndjson": [patient(), patient("=b"), patient("c", birthDate="2020-01-01")],
        "manifest.json": [{"transactionTime": NOON, "output": []}],
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder


def test_a_bulk_export(egfr, export):
    assert scores(egfr, export) == {"a": AT_1, "=b": AT_2}
    with (export / "Observation.ndjson").open("a") as file:
        file.write(json.dumps(creatinine(9))[:-9])
    with pytest.raises(fuzzykb.FuzzyKBError, match=r"Observation.ndjson:4: this is not valid JSON"):
        scores(egfr, export)


def test_predict_gives_a_row_for_each_patient(run, export):
    rows = [
        line.split(",") for line in run("predict", "ckd_epi", export, "--as-of", NOON).stdout.splitlines()
    ]
    assert [(row[1], row[2][:4], row[3]) for row in rows] == [
        ("patient", "scor", "score.status"),
        ("'=b", "39.9", "ok"),
        ("a", "91.6", "ok"),
        ("c", "", "not_applicable"),
    ]
    assert "--time goes with a table" in run("predict", "ckd_epi", export, "--time", "taken", code=2).stderr


def test_explain_shows_each_values_time_code_and_resource(run, export):
    text = run("explain", "ckd_epi", export, "--id", "a", "--as-of", NOON).stdout
    assert "eGFR is 91.69" in text
    assert "2024-03-10 08:00:00+00:00, LOINC 2160-0, Observation/c1" in text
    assert "too old to use" in run("explain", "ckd_epi", export, "--id", "a", "--as-of", "2026-01-01").stdout
    assert (
        "eGFR is 39.9"
        in run("explain", "ckd_epi", export, "creatinine=2", "--id", "a", "--as-of", NOON).stdout
    )
    assert "eGFR is 91.69" in run("explain", "ckd_epi", "-", "--as-of", NOON, input=LINES).stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["export"], "3 patients"),
        (["export", "--id", "z"], 'no patient with the id "z"'),
        (["export", "--row", "1"], "--row goes with a table"),
        (["export", "--unit", "creatinine=mg/L"], "--unit goes with a table"),
        (["export", "--as-of", "noon"], "is no time"),
        (["export", "-o", "export/Patient.ndjson"], "is an input"),
        (["creatinine=1", "--as-of", NOON], "--as-of goes with a FHIR record"),
    ],
)
def test_nothing_that_is_stated_is_ignored(run, export, arguments, words):
    assert words in run("explain", "ckd_epi", *arguments, code=2).stderr


@pytest.mark.parametrize(
    ("rules", "file", "as_of", "name", "expected"),
    [
        ("ckd_epi", "same_time_values", "2020-05-13", "creatinine", [1.06, 3.42]),
        ("news2", "vitals_labs", "2020-02-29T10:00Z", "pulse", [64, 199.95]),
        ("news2", "vitals_labs", "2020-02-29T10:00Z", "temperature", 40.123),
        ("news2", "covid_inpatient", "2021-01-27T12:00Z", "SpO2", None),
        ("news2", "covid_inpatient", "2020-03-05T12:00Z", "SpO2", 75.73),
        ("news2", "uscore_oxygen_saturation", "1999-07-02T09:00Z", "SpO2", 99),
        ("news2", "uscore_temperature", "1999-07-02T09:00Z", "temperature", 36.556),
        ("map", "uscore_bp_data_absent", "1999-07-02T09:00Z", "systolic", 109),
        ("map", "uscore_bp_data_absent", "1999-07-02T09:00Z", "diastolic", None),
        ("cha2ds2_vasc", "deceased_heart_failure", "2016-04-04", "heart_failure", "yes"),
        ("ckd_epi", "child", "2021-01-01", "age", 1),
    ],
)
def test_published_records(shared, rules, file, as_of, name, expected):
    knowledge = fuzzykb.load(rules)
    values = knowledge.explain(knowledge.record(shared / "fhir" / f"{file}.json", as_of)).to_dict()["values"]
    found = next(own for own in values if own["name"] == name)
    assert (found["bounds"] or found["value"]) == pytest.approx(expected, abs=0.01)
