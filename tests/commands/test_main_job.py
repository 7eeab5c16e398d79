import io
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import fuzzykb

RULES = """input sugar range 20 to 800
output ill one of no, "=HYPERLINK(1)" by first match
rule sweet: if sugar > 125 then ill is "=HYPERLINK(1)"
otherwise ill is no
case low: sugar = 90 expect ill is no
"""


@pytest.fixture
def files(run, clinic):
    clinic.to_csv("clinic.csv", index=False)
    Path("a.rules").write_text(RULES)
    Path("fever.fis").write_text("[System]\n")
    Path("few.csv").write_text("patient_id,sugar\n007,130\n@8,90\n7,\n")


def test_learn_then_predict_and_explain_agree_with_python(run, files, clinic):
    learned = run(
        "learn", "clinic.csv", "--method", "aci", "--words", "ill:0=well,1=sick", "--unit", "sugar=mg/dL"
    )
    assert 'Took "ill" as the target' in learned.stderr
    kb = fuzzykb.learn(clinic, method="aci", words={"ill": {0: "well", 1: "sick"}}, units={"sugar": "mg/dL"})
    assert learned.stdout == kb.text
    assert "then ill is sick" in kb.text
    kb.save("b.rules")
    results = pd.read_csv(io.StringIO(run("predict", "b.rules", "clinic.csv").stdout))
    assert results["ill"].fillna(-1).tolist() == kb.predict(clinic)["ill"].fillna(-1).tolist()
    facts = json.loads(run("explain", "b.rules", "clinic.csv", "--row", 3, "--format", "json").stdout)
    assert (facts["answer"], facts["rule"]) == (results["ill"][2], results["rule"][2])


def test_another_form_of_a_table_gives_the_same_file(run, files, clinic):
    other = "Clinic export\n\n" + clinic.to_csv(index=False, sep=";", decimal=",")
    assert run("learn", "-", input=other.encode("utf-16")).stdout == run("learn", "clinic.csv").stdout


def test_predict_writes_identifiers_and_keeps_formulas_as_text(run, files):
    result = run("predict", "a.rules", "few.csv")
    assert result.stdout.splitlines() == [
        "row,patient_id,ill,ill:no,ill:=HYPERLINK(1),status,rule,detail",
        "1,007,'=HYPERLINK(1),0,1,ok,sweet,",
        "2,'@8,no,1,0,default,otherwise,",
        "3,7,,,,undetermined,,sugar is missing",
    ]
    assert result.stderr == "ill, 3 patients: 1 ok, 1 default, 1 undetermined\n"


@pytest.mark.parametrize(
    ("patient", "status"),
    [
        (["few.csv", "--id", "007"], "ok"),
        (["few.csv", "--id", "7"], "undetermined"),
        (["SUGAR=90"], "default"),
        (["sugar=>=200"], "ok"),
        ([], "undetermined"),
    ],
)
def test_explain_picks_the_patient(run, files, patient, status):
    text = run("explain", "a.rules", *patient).stdout
    assert f"(status: {status})" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("explain a.rules suger=90", 'Did you mean "sugar"?'),
        ("explain a.rules sugar=90 Sugar=91", "given twice"),
        ("explain a.rules sugar = 90", "is not NAME=VALUE"),
        ("explain a.rules few.csv", "Pick one with --row N"),
        ("explain a.rules few.csv --row 0", "rows 1 to 3"),
        ("explain a.rules few.csv --id 99", "no patient has"),
        ("predict absent.rules few.csv", "cannot read absent.rules"),
        ("explain fever.fis", "fuzzykb import fever.fis -o my.rules"),
        ("export a.rules --to fis -o a.fll", "another format"),
        ("predict a.rules few.csv -o out.xlsx", "not workbooks"),
        ("predict few.csv a.rules", "few.csv:1:1"),
        ("predict a.rules few.csv -o few.csv", "is an input of this command"),
        ("predict a.rules few.csv -o no/where.csv", "a folder that exists"),
        ("learn clinic.csv --target il", 'Did you mean "ill"?'),
        ("learn clinic.csv --words ill", "Outcome:0=healthy"),
        ("learn clinic.csv --method aci --max-rules 1", "must be at least"),
        ("learn clinic.csv --method aci --ants 0", "1 to 10000"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_no_result(run, files, arguments, message):
    result = run(*arguments.split(), code=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_failed_case_exits_1(run, files):
    assert "1 case passed, 0 failed" in run("test", "a.rules").stdout
    Path("a.rules").write_text(RULES.replace("sugar = 90", "sugar = 9"))
    assert (
        "a.rules:5: ill: expected no, but got no answer (status invalid"
        in run("test", "a.rules", code=1).stdout
    )


def test_the_demo_leaves_its_files_in_a_new_folder_each_time(run):
    assert "$ fuzzykb explain" in run("demo").stdout
    assert "diagnosis is malignant" in run("demo").stdout
    for folder in ("fuzzykb-demo", "fuzzykb-demo-2"):
        assert sorted(path.suffix for path in Path(folder).iterdir()) == [".csv", ".rules"]


def test_explaining_typed_values_imports_no_heavy_library(files):
    code = """import sys; from fuzzykb.commands import main
main(["explain", "a.rules", "sugar=90"], standalone_mode=False)
print(sorted({"pandas", "sklearn", "scipy"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("[]\n")


def test_pima_glucose_of_0_is_missing_7_8_is_unfamiliar_and_450_is_large(run, data):
    run("learn", data / "pid.csv", "--method", "aci", "-o", "pid.rules")

    def glucose(value):
        facts = json.loads(run("explain", "pid.rules", f"Glucose={value}", "--format", "json").stdout)
        return next(entry for entry in facts["values"] if entry["name"] == "Glucose")

    assert glucose(0)["note"] == "missing"
    lean = pd.read_csv(data / "pid.csv").iloc[[3]].assign(Glucose=7.8)
    assert fuzzykb.load("pid.rules").predict_one(lean)["status"] == "unfamiliar"
    assert glucose(450)["terms"]["large"] == 1
