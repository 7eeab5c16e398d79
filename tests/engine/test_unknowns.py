"""Hand-worked statuses for incomplete patients."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb import KnowledgeBase
from fuzzykb.language import write_model

SCREEN = KnowledgeBase("""
input sugar range 20 to 800 missing 0
input bmi range 10 to 90 assume 25
input smoker one of yes, no, None
output risk one of high, low by first match
rule sweet: if sugar > 125 then risk is high
rule heavy: if bmi >= 30 and smoker is yes then risk is high
otherwise risk is low
""")


@pytest.mark.parametrize(
    ("sugar", "bmi", "smoker", "risk", "status", "detail"),
    [
        (200, None, None, "high", "ok", ""),
        (90, 22, "?", "low", "default", ""),
        (90, 35, "None", "low", "default", ""),
        (90, None, "yes", "low", "assumed", "bmi is missing, assumed 25"),
        (90, 35, "NA", None, "undetermined", "smoker is missing"),
        (0, 22, None, None, "undetermined", "sugar is missing"),
        (None, None, "yes", None, "undetermined", "sugar is missing"),
        (90, 35, "Yes.", "high", "ok", ""),
        (None, 35, " YES ", "high", "ok", ""),
        (7.8, 22, "no", None, "invalid", "sugar is outside its range of 20 to 800"),
        (90, "tall", "yes", None, "invalid", "bmi is not a number"),
        (90, 35, "maybe", None, "invalid", "smoker is not one of yes, no or None"),
        (200, 500, "no", "high", "ok", "bmi is outside its range of 10 to 90"),
        (">125", 22, "no", "high", "ok", ""),
        (">=125", 22, "no", None, "undetermined", "sugar has only a lower limit"),
        ("<100", 22, "no", "low", "default", ""),
    ],
)
def test_statuses(sugar, bmi, smoker, risk, status, detail):
    result = SCREEN.predict_one({"sugar": sugar, "bmi": bmi, "smoker": smoker})
    assert (result["risk"], result["status"], result["detail"]) == (risk, status, detail)


def statuses(text, *patients):
    kb = KnowledgeBase(text)
    return [kb.predict_one(patient)["status"] for patient in patients]


def test_nothing_is_assumed_for_a_patient_with_no_input():
    text = """input x assume 1 input y assume 1 output o one of a, b by first match
    rule r: if x > 5 or y > 5 then o is a otherwise o is b"""
    assert statuses(text, {}, {"x": 1}) == ["undetermined", "assumed"]


def test_assumed_carries_downstream_only_where_it_matters():
    text = """input x assume 1 input y input z output o one of a, b by first match
    rule r: if x > 5 or y > 5 then o is a otherwise o is b
    output p one of c, d by first match rule s: if z > 5 or o is a then p is c otherwise p is d"""
    assert statuses(text, {"y": 1, "z": 1}, {"y": 1, "z": 9}, {"z": 1}) == ["assumed", "ok", "undetermined"]


def test_an_open_probability_takes_the_assumed_value_or_stays_empty():
    text = """input x {} input y output o one of a, b by points doubling odds every 10
    rule r: if y > 0 then o is a with 30 points rule s: if x > 0 then o is b with 10 points"""
    assumed, bare = (KnowledgeBase(text.format(clause)).predict_one({"y": 1}) for clause in ("assume 1", ""))
    assert (assumed["o"], assumed["o:a"], assumed["status"]) == ("a", pytest.approx(0.8), "assumed")
    assert (bare["o"], bare["o:a"], bare["status"]) == ("a", None, "ok")
    assert bare["detail"] == "x is missing"


def test_is_missing_is_judged_before_assume_and_is_unknown_for_an_invalid_cell():
    text = """input x range 0 to 9 assume 1 output o one of ask, go by first match
    rule r: if x is missing then o is ask otherwise o is go"""
    assert statuses(text, {}, {"x": 3}, {"x": 99}) == ["ok", "default", "invalid"]


def test_applies_when_never_rests_on_a_range_or_an_assumption():
    text = """applies when age >= 16 input age range 10 to 120 assume 50
    output o one of a, b by first match rule r: always o is a"""
    found = statuses(text, {"age": 16}, {"age": 12}, {}, {"age": 5})
    assert found == ["ok", "not_applicable", "undetermined", "invalid"]
    assert statuses(text.replace("10 to", "18 to"), {"age": 5}) == ["invalid"]


def test_an_optional_column_may_be_absent():
    kb = KnowledgeBase("""input a optional input b optional let twice = 2 * b output o one of yes, no by first match
    rule r: if a > 5 or twice < 99 then o is yes otherwise o is no""")
    results = kb.predict(pd.DataFrame({"a": [9, 1, None]}))
    assert results["status"].tolist() == ["ok", "default", "undetermined"]
    assert results["detail"][1] == "b was not done"


def test_no_rule_is_unknown_to_later_rules():
    text = """input x input y output o one of a, b by first match rule r: if x > 5 then o is a
    output p one of c, d by first match rule s: if y > 5 or o is a then p is c otherwise p is d"""
    assert statuses(text, {"x": 1, "y": 1}, {"x": 1, "y": 9}) == ["undetermined", "ok"]


def test_an_unknown_input_lies_in_one_band_at_a_time():
    text = """input t range 30 to 45 input dm one of yes, no output total by points
    rule cold: if t <= 35 then total gets 3 points rule hot: if t > 39 then total gets 2 points
    output o one of low, high by first match
    rule r: if total <= 3 and dm is yes then o is low  rule s: if total <= 3 and dm is no then o is low"""
    assert statuses(text, {}) == ["ok"]
    explained = " ".join(KnowledgeBase(text).explain({}).to_text().split())
    assert "not always by the same rule" in explained
    assert "if total <= 3 1.00 and dm is yes 0.00 to 1.00" in explained


def test_an_open_sugeno_value_passes_on_its_bounds():
    text = """input x range 0 to 1 term up = rises(0, 1) output y by sugeno
    rule a: always y = 0 rule b: if x is up then y = 10
    output o one of low, high by first match rule r: if y <= 5 then o is low otherwise o is high"""
    result = KnowledgeBase(text).predict_one({})
    assert (result["y"], result["y.status"], result["o"]) == (None, "undetermined", "low")


@pytest.mark.parametrize("method", ["aci", "scorecard"])
@pytest.mark.parametrize("table", ["pid", "wdbc", "wpbc", "heart", "ckd"])
def test_one_blank_input_seldom_withholds_an_answer_that_its_range_agrees_on(data, table, method):
    frame = pd.read_csv(data / f"{table}.csv").drop(columns="time", errors="ignore")
    # Without `assume`, so that only bounds can answer.
    model = fuzzykb.learn(frame, method=method).model
    bare = {
        "assume": None,
        "usually": (),
        "seen": None,
        "seen_in": (),
        "higher_suggests": (),
        "lower_suggests": (),
    }
    inputs = tuple(replace(variable, range=variable.seen, **bare) for variable in model.inputs)
    kb = KnowledgeBase(write_model(replace(model, inputs=inputs)))
    agreed = answered = 0
    for variable in kb.model.inputs:
        corners = [
            x for term in variable.terms for x in np.linspace(term.parameters[0], term.parameters[-1], 7)
        ]
        values = [c.value for c in variable.categories] or sorted(
            {*np.clip(corners, *variable.range), *variable.range} - {*variable.missing}
        )
        swept = pd.concat([frame.assign(**{variable.name: value}) for value in values])
        answers = kb.outcomes(swept)[0].answer.reshape(len(values), -1)
        same = (answers == answers[0]).all(axis=0) & (answers[0] >= 0)
        blank = kb.outcomes(frame.assign(**{variable.name: np.nan}))[0].answer
        assert ((blank < 0) | (same & (blank == answers[0]))).all()
        agreed, answered = agreed + same.sum(), answered + (blank >= 0).sum()
    assert answered >= 0.95 * agreed
