"""Stand-ins with usual values, unfamiliar values and guesses, on files small enough to work by hand."""

import pandas as pd
import pytest

from fuzzykb import KnowledgeBase, RuleFileError
from fuzzykb.model.familiarity import far_ends

# The odds of diabetic are 2 ^ ((59 g + 20 b + 10 s - 60) / 10), where g = (Glucose - 100) / 100, b = (BMI - 20) / 20.
TEXT = """format 2

input Glucose unit "mg/dL" range 0 or more assume 120 usually 100 to 180
  seen 60 to 200
  higher suggests diabetic
  term high = rises(100, 200)

input BMI range 0 or more assume 30 usually 20 to 40
  seen 15 to 60, and 15 to 45 in healthy
  higher suggests diabetic
  term high = rises(20, 40)

input smoker one of no, yes assume no usually no

output Outcome one of healthy, diabetic by points doubling odds every 10
  positive diabetic
  rises with Glucose, BMI

rule baseline:
  always Outcome is healthy with 60 points

rule sugar:
  if Glucose is high
  then Outcome is diabetic with 59 points

rule weight:
  if BMI is high
  then Outcome is diabetic with 20 points

rule smoking:
  if smoker is yes
  then Outcome is diabetic with 10 points
"""
KB = KnowledgeBase(TEXT)
PATIENTS = [
    # Glucose, BMI, smoker; then the answer, the status, and the answer with guesses
    (None, 20, "no", "healthy", "assumed", "healthy"),  # 47.2 points at the most
    (None, 40, "no", None, "undetermined", "healthy"),  # 67.2 at a usual 180
    (190, 24, None, "healthy", "assumed", "healthy"),  # smoking would decide, but is not usual
    (200, None, "yes", "diabetic", "assumed", "diabetic"),
    (270, 20, "no", "healthy", "ok", "healthy"),  # half the span beyond 200, and no more
    (271, 20, "no", None, "unfamiliar", "healthy"),
    (">600", 20, "no", None, "unfamiliar", "healthy"),
    (650, 30, "no", "diabetic", "ok", "diabetic"),
    (40, 30, "no", "healthy", "ok", "healthy"),  # two thirds of 60
    (25, 30, "no", None, "unfamiliar", "healthy"),
    (110, 61, "no", None, "unfamiliar", "healthy"),  # far only among the healthy
    (190, 61, "no", "diabetic", "ok", "diabetic"),
    (200, 5, "yes", None, "unfamiliar", "diabetic"),  # a low BMI suggests nothing
    (100, "obese", "no", None, "invalid", "healthy"),  # no BMI makes diabetic, but one could be far out
    (None, None, None, None, "undetermined", None),
]


@pytest.mark.parametrize(("glucose", "bmi", "smoker", "answer", "status", "guessed"), PATIENTS)
def test_a_patient_alone_in_a_batch_and_explained(glucose, bmi, smoker, answer, status, guessed):
    patient = {"Glucose": glucose, "BMI": bmi, "smoker": smoker}
    found, explained = KB.predict_one(patient), KB.explain(patient)
    assert (found["Outcome"], found["status"]) == (explained.answer, explained.status) == (answer, status)
    assert (found["Outcome:diabetic"] is None) == (answer is None)
    batch = KB.predict(pd.DataFrame([patient] * 300)).iloc[-1]
    assert (batch["status"], batch["detail"]) == (status, found["detail"])
    guess = KB.predict_one(patient, guess=True)
    assert (guess["Outcome"], guess["status"]) == (guessed, status if guessed == answer else "guessed")


def test_a_guess_is_the_answer_at_the_assumed_value():
    guess = KB.predict_one({"BMI": 40, "smoker": "no"}, guess=True)
    assert guess["Outcome:diabetic"] == pytest.approx(1 / (1 + 2 ** ((60 - 59 * 0.2 - 20) / 10)))


@pytest.mark.parametrize(
    ("patient", "words"),
    [
        (
            {"Glucose": 110, "BMI": 61},
            "BMI 61 is far above any healthy patient that these rules were learned from",
        ),
        (
            {"Glucose": 650, "BMI": 30},
            "Glucose 650 mg/dL is above the values that these rules were learned from",
        ),
        ({"Glucose": 200, "BMI": 40}, "The risk of diabetic is 78.9%, at or over the threshold of 50%"),
        ({"BMI": 20}, "Over the usual values of Glucose, the risk is 1.5% to 29.2%"),
    ],
)
def test_the_headline_says_why(patient, words):
    assert words in KB.explain({**patient, "smoker": "no"}).outputs[0].sentence


def test_a_number_takes_a_stand_in_only_within_its_tolerance():
    kb = KnowledgeBase("""
        input a range 0 or more assume 5 usually 4 to 7 seen 2 to 10
        input b range 0 or more assume 5 usually 0 to 10
        output y by sugeno assumed within 2
        rule sum: always y = a + b""")
    patients = pd.DataFrame({"a": [None, 3, 15], "b": [1, None, 1]})
    assert kb.predict(patients)["status"].tolist() == ["assumed", "undetermined", "unfamiliar"]
    assert kb.predict(patients, guess=True)["y"].tolist() == [6, 8, 16]


def test_the_clauses_are_written_back_as_they_stand():
    assert KB.formatted() == TEXT
    assert (
        "format 1" in KnowledgeBase("format 2 output y by points rule r: always y gets 1 point").formatted()
    )


def test_a_class_of_format_1_may_be_spelt_like_a_newer_status():
    kb = KnowledgeBase("""output face one of known, unfamiliar by first match otherwise face is unfamiliar
        case c: expect face is unfamiliar""")
    assert kb.test()[0].passed


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("usually 100 to 180", "usually 130 to 180", "must be one of the usual values"),
        ("usually no", "usually 0 to 1", "a list of its categories"),
        ("45 in healthy", "45 in helthy", 'Did you mean "healthy"'),
        ("seen 60 to 200", "", "add .seen"),
        ("positive diabetic", "", "Say which class's risk rises"),
    ],
)
def test_a_mistake_in_a_limit_is_an_error(old, new, message):
    with pytest.raises(RuleFileError, match=message):
        KnowledgeBase(TEXT.replace(old, new))


def dangers(text):
    return {(finding.kind, finding.level) for finding in KnowledgeBase(text).check().findings}


def test_check_holds_an_edit_to_the_stated_direction():
    assert dangers(TEXT) == set()
    assert ("broken_trend", "finding") in dangers(TEXT.replace("if BMI is high", "if BMI is not high"))


def test_check_shows_a_patient_whom_a_plain_assumption_reassures():
    text = TEXT.replace(" usually 100 to 180", "")
    (finding,) = KnowledgeBase(text).check().findings
    assert KnowledgeBase(text).predict_one(finding.patient)["Outcome"] == "diabetic"
    assert KnowledgeBase(text).predict_one({**finding.patient, "Glucose": None})["Outcome"] == "healthy"


def test_check_finds_a_reassuring_rule_that_outvotes_an_extreme_sign():
    text = """input Glucose range 20 to 800 term high = rises(120, 200)
        input BMI range 10 to 80 term low = falls(22, 30)
        output Outcome one of healthy, diabetic by single winner
        rule sugar: if Glucose is high then Outcome is diabetic with certainty 0.7
        rule lean: if BMI is low then Outcome is healthy with certainty 0.9
        otherwise Outcome is healthy"""
    (finding,) = KnowledgeBase(text).check().findings
    assert (finding.kind, finding.patient["Glucose"]) == ("outvoted_sign", 500)
    assert KnowledgeBase(text).predict_one(finding.patient)["rule"] == "lean"
    assert dangers(text.replace("0.7", "0.95")) == dangers(text.replace("800", "800 seen 50 to 200")) == set()


@pytest.mark.parametrize(
    ("seen", "ends"),
    [
        ((60, 200), (40, 270)),
        ((90, 100), (85, 105)),
        ((0, 10), (-5, 15)),
        ((-8, 0.5), (-12.25, 0.75)),
        ((-8, -2), (-11, 1)),
        ((6, 6), (4, 9)),
        ((0, 0), (0, 0)),
    ],
)
def test_where_far_begins(seen, ends):
    assert far_ends(*seen) == pytest.approx(ends)


def test_a_far_value_withholds_only_an_answer_and_a_guess_takes_the_middle_of_an_open_score():
    kb = KnowledgeBase("""input x seen 1 to 2 input z range 0 to 1 term up = rises(0, 1)
        output y one of a, b by single winner
        rule sure: if x < 5 then y is a   rule open: if z is up then y is b with certainty 0.6""")
    assert kb.predict_one({"x": 9, "z": 0})["status"] == "no_rule"
    assert [kb.predict_one({"x": 1}, guess=guess)["y:b"] for guess in (False, True)] == [None, 0.3]


@pytest.mark.parametrize("span", ["0 or more", "0 to 1e300"])
def test_a_score_that_a_blank_leaves_without_a_limit_is_not_printed(span):
    kb = KnowledgeBase(f"""format 2
        input age range 0 to 110
          term young = gaussian(30, 20)
          term old = gaussian(80, 20)
        input bili range {span} assume 1
        output dies one of no, yes by sugeno
        rule a: if age is young then dies is no with score 0 and dies is yes with score 0.1 + 0.02 * bili
        rule b: if age is old then dies is no with score 0 and dies is yes with score 0.5 + 0.01 * bili""")
    found = kb.predict(pd.DataFrame({"age": [55, 55], "bili": [None, 10]}))
    assert found[["dies", "status"]].to_numpy().tolist() == [["yes", "ok"]] * 2
    assert found["dies:yes"].tolist() == pytest.approx([float("nan"), 0.45], nan_ok=True)
