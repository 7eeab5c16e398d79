import io
from pathlib import Path

import pandas as pd
import pytest

import fuzzykb
from fuzzykb import FuzzyKBError
from fuzzykb.workbench.bench import Bench
from fuzzykb.workbench.table import PatientTable

AKI = fuzzykb.load("aki")
OVER_TIME = ("--patient", "mrn", "--time", "taken")
LONG = """mrn,taken,test,value,unit
7,2024-03-02 08:00,Creatinine,301,µmol/L
007,2024-03-01 09:00,creatinine,0.5,mg/dL
7,2024-03-01 08:00,2160-0,0.9,mg/dL
7,2024-03-02 11:00,Sodium,131,mmol/L
7,2024-03-04 11:00,Sodium,135,mmol/L
8,2024-03-01 08:00,Serum creatinine,1.0,mg/dL
8,2024-03-01 20:00,creat,,
8,2024-03-02 08:00,creatinine (mg/dL),1.0,
"""


def answers(run, *words):
    return pd.read_csv(io.StringIO(run("predict", *words).stdout), dtype={"mrn": str})


def test_the_shared_cases(run, shared):
    path = shared / "scores" / "history" / "creatinine.csv"
    found = answers(run, "aki", path, "--patient", "patient", "--time", "time")
    assert found["stage"].equals(pd.read_csv(path)["expected"])
    cases = pd.read_csv(shared / "scores" / "ckd_epi.csv")
    assert ((fuzzykb.load("ckd_epi").predict(cases)["score"] - cases.expected).abs() <= cases.tolerance).all()


def test_a_long_form_with_other_names_and_units(run):
    Path("t.csv").write_text(LONG, "utf-8")
    found = answers(run, "aki", "t.csv", *OVER_TIME)
    assert found["mrn"].tolist()[:2] == ["7", "007"]
    assert found["stage"].fillna(-1).tolist() == [3, -1, -1, 3, -1, -1, -1, -1]
    assert "creatinine has no result in the last 24 hours" in found["detail"][4]
    assert "baseline is known only within limits" in found["detail"][7]
    text = " ".join(run("explain", "aki", "t.csv", *OVER_TIME, "--row", "4").stdout.split())
    assert "301 µmol/L 2024-03-02 08:00, row 1" in text and "0.9 mg/dL 2024-03-01 08:00, row 3" in text
    assert "too old to use" in run("explain", "aki", "t.csv", *OVER_TIME, "--id", "7").stdout
    case = run("explain", "aki", "t.csv", *OVER_TIME, "--row", "1", "--as-case").stdout
    assert fuzzykb.KnowledgeBase(AKI.text + case).test()[-1].passed
    assert (
        "Measurements used"
        in run("explain", "aki", "t.csv", *OVER_TIME, "--id", "8", "--format", "html").stdout
    )


def test_a_long_form_of_local_codes_beside_ordinary_columns():
    frame = pd.DataFrame(
        {"id": "a", "day": [1, 2], "item": [50912, 7], "n": [88.4, 9], "low": 1, "age": 50, "sex": "M"}
    )
    options = {"patient": "id", "time": "day", "test": "item", "columns": {"creatinine": "50912"}}
    ckd_epi = fuzzykb.load("ckd_epi")
    with pytest.raises(FuzzyKBError, match="--value"):
        ckd_epi.predict(frame, **options, units={"day": "days"})
    for units in ({"n": "µmol/L"}, {"creatinine": "µmol/L"}):
        found = ckd_epi.predict(frame, **options, value="n", units={"day": "days", **units})
        assert found["score"].tolist() == pytest.approx([91.69] * 2, abs=0.01)


@pytest.mark.parametrize(
    "times",
    [
        ["2024-03-12T08:00:00", "2024-03-14T08:00:00", "2024-03-14T08:01:00"],
        ["2024-03-12T08:00Z", "2024-03-14T10:00+02:00", "2024-03-14T03:01-05:00"],
        ["12/03/2024 08:00", "14/03/2024 8:00", "14/03/2024 08:01"],
        ["3/12/2024 8:00 AM", "3/14/2024 8:00 AM", "3/14/2024 8:01 AM"],
        ["12 Mar 2024 08:00", "March 14, 2024 8:00", "20240314080100"],
        pd.to_datetime(["2024-03-12 08:00", "2024-03-14 08:00", "2024-03-14 08:01"]),
        pd.to_datetime(["2024-03-12 08:00", "2024-03-14 08:00", "2024-03-14 08:01"]).tz_localize(
            "Asia/Tokyo"
        ),
        pd.to_timedelta([0, 2880, 2881], "min"),
    ],
    ids=lambda times: str(times[0]),
)
def test_times_as_people_store_them(times):
    frame = pd.DataFrame({"id": 2**60 + 1, "t": times, "creatinine": [0.9, 1.2, 1.2]})
    frame.loc[3] = frame.loc[0]
    frame = frame.assign(id=[2**60 + 1] * 3 + [2**60], creatinine=[0.9, 1.2, 1.2, 0.2])
    assert AKI.predict(frame, patient="id", time="t")["stage"].tolist() == [pd.NA, 1, 0, pd.NA]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,2024-03-01,1\na,,2", 'row 2 has no "taken"'),
        ("a,2024-03-01,1\n,2024-03-02,2", 'row 2 has no "mrn"'),
        ("a,2024-03-01,1\na,later,2", "not a time"),
        ("a,01/03/2024 08:00,1\na,02/03/2024 08:00,2", "could be 2024-03-01 or 2024-01-03"),
        ("a,2024-03-01 08:00Z,1\na,2024-03-02 08:00,2", "zone"),
        ("a,1,1\na,30,2", "--unit taken=hours"),
    ],
)
def test_a_row_that_cannot_be_placed_is_an_error(run, rows, words):
    Path("t.csv").write_text(f"mrn,taken,creatinine\n{rows}\n")
    assert words in run("predict", "aki", "t.csv", *OVER_TIME, code=2).stderr


def test_other_commands_take_histories_and_none_guesses_them(run):
    Path("t.csv").write_text(LONG, "utf-8")
    Path("new.rules").write_text(AKI.text.replace("valid for 24 hours", "valid for 4 days"), "utf-8")
    assert "for 1 of 8" in run("diff", "aki", "new.rules", "--data", "t.csv", *OVER_TIME, code=1).stdout
    assert "2 ok" in run("check", "aki", "--data", "t.csv", *OVER_TIME).stdout
    assert "fewer than 10" in run("report", "aki", "--data", "t.csv", *OVER_TIME).stdout
    assert "--patient COL --time COL" in run("predict", "aki", "t.csv", code=2).stderr
    assert "both" in run("predict", "aki", "t.csv", "--patient", "mrn", code=2).stderr
    assert "--patient goes with" in run("check", "aki", *OVER_TIME, code=2).stderr


def test_the_workbench_follows_an_edited_window_and_a_used_file(tmp_path):
    (tmp_path / "base.rules").write_text(AKI.text, "utf-8")
    text = 'use stage from "base.rules"\ninput peak = highest creatinine in the last 1 hour\noutput o = stage + peak\n'
    (path := tmp_path / "top.rules").write_text(text)
    frame = pd.DataFrame({"id": 1, "t": ["2024-03-01", "2024-03-02"], "creatinine": [2.0, 1.0]})
    bench = Bench(path, PatientTable(frame, patient="id", time="t"))
    for edited, answer in ((text, "o is 1 "), (text.replace("1 hour", "1 day"), "o is 2 ")):
        assert answer in str(bench.view(edited, patient={"row": 2}))
