"""Sentences that a clinician could misread."""

import pytest

import fuzzykb

PIMA = fuzzykb.load("pima")
STAGES = fuzzykb.KnowledgeBase("""format 2
input bili range 0 to 50 term high = rises(1, 3)
output stage one of 1, 2, 3 by points doubling odds every 10
  favour 1 by 15 points
rule base: always stage is 3 with 10 points
rule bili: if bili is high then stage is 3 with 20 points
""")


def test_an_answer_that_is_not_the_likeliest_class_says_so():
    # The odds are 1 : 1 : 2, and then 1 : 1 : 8.
    favoured, plain = (STAGES.explain({"bili": value}) for value in (1, 3))
    assert (
        "stage is 1, with probability 25.0%, though 3 is likelier, at 50.0%" in favoured.outputs[0].sentence
    )
    assert plain.outputs[0].sentence == "stage is 3, with probability 80.0% (status: ok)."
    assert "Probabilities: 10.0% for 1, 10.0% for 2, 80.0% for 3." in plain.to_text()


def test_a_file_that_learned_nothing_reassures_nobody(clinic):
    table = clinic.assign(ill=1 * (clinic.index < 3))
    assert "it rules nothing out" in fuzzykb.learn(table, "ill").explain(table.iloc[0]).outputs[0].sentence


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        (">400", "400 mg/dL or more is above"),
        ("<20", "20 mg/dL or less is far"),
        ("0.5 mmol/L", "9.008 mg/dL is far"),
    ],
)
def test_an_extreme_value_is_named_as_it_was_meant(cell, words):
    patient = {"Glucose": cell, "BMI": 35, "Age": 50, "Pregnancies": 2, "DiabetesPedigreeFunction": 0.4}
    assert f"Glucose {words}" in PIMA.explain(patient).outputs[0].sentence


def test_a_formula_of_a_blank_does_not_pass_for_a_result():
    text = fuzzykb.load("curb65").explain({"age": 80}).to_text()
    assert next(line for line in text.splitlines() if line.startswith("  Urea")).split()[1] == "unknown"


def test_a_test_is_not_promised_to_settle_what_an_unfamiliar_result_would_not():
    text = PIMA.explain({"BMI": 31, "Age": 40, "Pregnancies": 2, "DiabetesPedigreeFunction": 0.4}).to_text()
    assert "settles Outcome, unless it is unfamiliar" in text


@pytest.mark.parametrize(("name", "patient"), [("news2", {"age": 50, "pregnant": "no"}), ("wdbc", {})])
def test_only_the_terminal_speaks_of_an_option(name, patient):
    page = fuzzykb.PatientReport(fuzzykb.load(name), patient)
    assert "--all" in page.explanation.to_text()
    assert "--all" not in page.to_html() + page.explanation.to_html()
