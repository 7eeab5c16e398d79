"""The help with writing a rule: fixes, declarations, the form for a new rule, and cases."""

import numpy as np
import pytest
from ward import MAMDANI, RULES, changed

from fuzzykb import FuzzyKBError, KnowledgeBase, load
from fuzzykb.workbench.bench import Bench
from fuzzykb.workbench.table import PatientTable

THEN = "then ill is sick with 5 points\n"
SMOKER = {"subject": "smoker", "test": "is", "value": "yes"}


@pytest.fixture
def bench(file, clinic):
    extra = {
        "Age (years)": np.arange(400) % 81 + 10,
        "visits": np.arange(400) % 25 == 0,
        "ward": ["A", "B"] * 200,
    }
    extra |= {"visits": extra["visits"] * (np.arange(400) % 7 + 1), "patient_id": np.arange(400) + 7000}
    return Bench(file, PatientTable(clinic.assign(**extra)))


def after_fix(bench, text, label):
    (error,) = bench.view(text)["errors"]
    return changed(text, next(fix for fix in error["fixes"] if label in fix["label"]))


@pytest.mark.parametrize(
    ("test", "declaration"),
    [
        (
            "age is high",
            'input "Age (years)" unit "years" range 0 or more\n  term low    = falls(20, 50)\n'
            "  term medium = triangle(20, 50, 80)\n  term high   = rises(50, 80)",
        ),
        (
            "visits is high",
            "input visits range 0 or more\n  term low  = falls(0, 5)\n  term high = rises(0, 5)",
        ),
        ("Ward is A", "input ward one of A, B"),
    ],
)
def test_a_column_is_declared_with_terms_that_suit_it(bench, test, declaration):
    text = after_fix(bench, f"{RULES}rule new: if {test} {THEN}", "Declare the column")
    assert f"input smoker one of yes, no\n\n{declaration}\n\noutput" in text
    view = bench.view(text)
    assert view["errors"] == [] and "no column" not in view["panes"]["summary"]


def test_neither_the_labels_nor_an_identifier_can_become_an_input(bench):
    assert "ill" not in [column["name"] for column in bench.view(RULES)["names"]["columns"]]
    with pytest.raises(FuzzyKBError, match="by hand"):
        bench.declare(RULES, "patient_id")


def test_a_category_of_one_patient_is_not_declared_however_often_they_came(file, clinic):
    people = clinic.assign(patient_id=[f"P{max(at, 30)}" for at in clinic.index])
    people["job"] = ["astronaut"] * 31 + ["clerk", "farmer", "nurse"] * 123
    bench = Bench(file, PatientTable(people))
    assert "input job one of clerk, farmer, nurse\n" in changed(RULES, bench.declare(RULES, "job"))


def test_a_new_word_can_be_either_end_of_its_input(bench, clinic):
    text = f"{RULES}rule new: if sugar is scant {THEN}"
    low, middle, high = (round(clinic["sugar"].quantile(share) / 5) * 5 for share in (0.1, 0.5, 0.9))
    assert f"tests\n  term scant = falls({low}, {middle})\ninput" in after_fix(bench, text, "for low values")
    assert f"term scant = rises({middle}, {high})" in after_fix(bench, text, "for high values")


@pytest.mark.parametrize(("word", "first"), [("low", "Add “low” for low values"), ("hihg", "Write “high”")])
def test_the_opposite_term_is_not_the_first_fix(bench, word, first):
    (error,) = bench.view(f"{RULES}rule new: if sugar is {word} {THEN}")["errors"]
    assert error["fixes"][0]["label"] == first


@pytest.mark.parametrize("column", ["alk.phos", "white cells"])
def test_a_heading_that_is_not_one_word_gets_its_quotation_marks(file, clinic, column):
    bench = Bench(file, PatientTable(clinic.assign(**{column: np.arange(400) % 37 + 0.5})))
    text = after_fix(bench, f"{RULES}rule new: if {column} > 20 {THEN}", column)
    assert f'if "{column}" > 20' in text
    assert bench.view(after_fix(bench, text, "Declare the column"))["errors"] == []


def test_an_input_can_be_declared_without_a_table(file):
    text = after_fix(Bench(file), f"{RULES}rule new: if fever is yes {THEN}", "yes or no")
    assert KnowledgeBase(text).predict_one({"sugar": 120, "smoker": "no", "fever": "yes"})["ill"] == 1


@pytest.mark.parametrize(
    ("way", "parts", "conclusion"),
    [
        ("one of a, b by points", {"word": "b", "amount": "-2.5"}, "out is b with -2.5 points"),
        ("one of 0, 1 by single winner", {"word": "1", "amount": "0.8"}, "out is 1 with certainty 0.8"),
        ("one of a, b by first match", {"word": "b"}, "out is b"),
        (
            "one of a, b by sugeno",
            {"word": "b", "amount": "2"},
            "out is a with score 0\n    and out is b with score 2",
        ),
        ("by points", {"amount": "3"}, "out gets 3 points"),
        ("by sugeno", {"amount": "3"}, "out = 3"),
        ("range 0 to 9 by mamdani term big = rises(1, 9)", {"word": "big", "amount": "1"}, "out is big"),
    ],
)
def test_a_rule_is_written_for_each_way_of_reasoning(file, way, parts, conclusion):
    text = f"input smoker one of yes, no\noutput out {way}\n"
    added = changed(text, Bench(file).add_rule(text, [SMOKER], output="out", **parts))
    assert added == f"{text}\nrule smoker_yes:\n  if smoker is yes\n  then {conclusion}\n"


def test_a_rule_joins_its_tests_and_declares_its_columns(bench):
    text = RULES + "condition thin: sugar < 80\n"
    clauses = [
        {"subject": "ward", "test": "is not", "value": "B"},
        {"subject": "sugar", "test": ">=", "value": "126"},
        {"subject": "smoker", "test": "missing"},
        {"subject": "thin", "test": "fails"},
    ]
    parts = {
        "output": "ill",
        "word": "sick",
        "amount": "5",
        "joiner": "or",
        "name": "my rule",
        "because": 'a "b"',
    }
    added = changed(text, bench.add_rule(text, clauses, **parts))
    assert "input ward one of A, B" in added and KnowledgeBase(added).rules[-1].because == 'a "b"'
    assert 'rule "my rule":\n  if ward is not B or sugar >= 126 or smoker is missing or not thin\n' in added


def test_a_rule_can_go_before_a_table_that_would_hide_it(file):
    text, patient = load("news2").text, {"age": 50, "pregnant": "no"}
    clauses = [{"subject": "age", "test": ">", "value": "40"}]
    added = changed(text, Bench(file).add_rule(text, clauses, output="risk", word="high", first=True))
    assert KnowledgeBase(added).predict_one(patient)["risk"] == "high"


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"word": ""}, "choose what ill is"),
        ({"amount": "2,5"}, "as a number"),
        ({"amount": "inf"}, "as a number"),
        ({"name": "sweet"}, "already given"),
    ],
)
def test_a_rule_that_would_not_load_is_refused(bench, parts, message):
    with pytest.raises(FuzzyKBError, match=message):
        bench.add_rule(RULES, [SMOKER], **{"output": "ill", "word": "sick", "amount": "5", **parts})


def test_a_case_holds_what_is_on_view_and_no_identifier(bench, clinic):
    added = changed(RULES, bench.add_case(RULES, {"row": 3, "typed": {"sugar": "200"}}))
    assert (
        added
        == f'{RULES}\ncase "patient 1": sugar = 200, smoker = {clinic["smoker"][2]}\n  expect ill is sick\n'
    )
    text = MAMDANI
    for row in (1, 2):
        text = changed(text, bench.add_case(text, {"row": row}))
    assert [case.passed for case in KnowledgeBase(text).test()] == [True, True]


def test_downloads_are_of_the_text_on_the_page(bench):
    text = RULES.replace("Ward screen", "Edited title") + "input absent\n"
    for kind in ("report", "card", "calculator"):
        reply = bench.download(text, kind)
        assert reply["name"] == f"ward-{kind}.html" and "<title>Edited title" in reply["text"]
