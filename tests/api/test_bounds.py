"""The bounds that `predict` adds on request."""

import io
import pickle
from pathlib import Path

import pandas as pd
import pytest
from resources import NOON, bundle, creatinine, patient

import fuzzykb

CURB65 = fuzzykb.load("curb65")
TABLE = """age,confusion,urea_nitrogen,respiration,systolic,diastolic
80,yes,,32,,
50,no,7 mmol/L,20,120,80
50,no,haemolysed,20,120,80
,yes,30,32,80,40
12,yes,30,32,80,40
"""
EXPECTED = [[3, 5], [0, 0], [0, 1], [4, 5], [-1, -1]]


def ends(frame, name="score"):
    return frame[[f"{name}.low", f"{name}.high"]].astype(float).fillna(-1).to_numpy().tolist()


def test_the_command_a_table_and_one_patient_agree(run):
    Path("t.csv").write_text(TABLE)
    plain, bounded = run("predict", "curb65", "t.csv"), run("predict", "curb65", "t.csv", "--bounds")
    assert "--bounds gives" in plain.stderr and "--bounds gives" not in bounded.stderr
    printed, table = pd.read_csv(io.StringIO(bounded.stdout)), pd.read_csv("t.csv")
    assert ends(printed) == EXPECTED
    assert printed.iloc[:, :-2].equals(pd.read_csv(io.StringIO(plain.stdout)))
    assert ends(CURB65.predict(pd.concat([table] * 3), bounds=True)) == EXPECTED * 3
    rows = [CURB65.predict_one(row, bounds=True) for _, row in table.iterrows()]
    assert ends(pd.DataFrame(rows)) == EXPECTED
    assert ends(pickle.loads(pickle.dumps(CURB65.with_bounds)).predict(table)) == EXPECTED


def test_results_that_conflict_in_a_record_and_a_patient_who_has_died():
    doubled = fuzzykb.KnowledgeBase(
        'input creatinine unit "mg/dL" range 0 to 30\noutput score = 2 * creatinine'
    )
    record = bundle(patient(), creatinine(1), creatinine(3), patient("b", deceasedBoolean=True))
    assert ends(doubled.predict(record, as_of=NOON, bounds=True)) == [[2, 6], [-1, -1]]
    assert doubled.predict_one(doubled.record(record, NOON, "a"), bounds=True)["score.high"] == 6


@pytest.mark.parametrize("guess", [False, True])
def test_bounds_rest_on_no_stand_in_and_are_empty_without_a_limit(guess):
    rules = fuzzykb.KnowledgeBase("input x range 1 or more assume 3\noutput y = 2 * x")
    row = rules.predict_one({}, bounds=True, guess=guess)
    assert (row["y.low"], row["y.high"]) == (2, None)


def test_a_probability_has_bounds():
    rules = fuzzykb.KnowledgeBase(
        """input smoker one of yes, no
        output stroke one of no, yes by points doubling odds every 10
        rule baseline: always stroke is no with 20 points
        rule smoking: if smoker is yes then stroke is yes with 20 points"""
    )
    row = rules.predict_one({}, bounds=True)
    assert (row["stroke:yes.low"], row["stroke:yes.high"]) == pytest.approx((0.2, 0.5))
