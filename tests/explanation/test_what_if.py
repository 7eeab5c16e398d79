import pickle
from itertools import pairwise

import numpy as np
import pytest
from random_rules import RandomFile, complete_patients, with_every_wart

from fuzzykb import KnowledgeBase, load

SCREEN = KnowledgeBase(
    """input Glucose unit "mg/dL" range 20 to 80000 term large = rises(120, 160)
    input weight unit "kg" range 20 to 400
    input smoker one of yes, no
    output risk one of low, high by first match
    rule sugar: if Glucose is large then risk is high
    rule habits: if weight > 100 and smoker is yes then risk is high
    otherwise risk is low"""
)


def test_the_nearest_change_of_each_input_with_the_smallest_first():
    explanation = SCREEN.explain({"Glucose": 138, "weight": 80, "smoker": "yes"})
    assert [(f.input, f.to, f.answer) for f in explanation.what_if.flips] == [
        ("Glucose", 140, "high"),
        ("weight", 101, "high"),
    ]
    assert "With Glucose at 140 mg/dL instead of 138, risk would be high." in explanation.to_text()
    assert pickle.loads(pickle.dumps(explanation)).to_dict() == explanation.to_dict()


def test_no_change_is_offered_where_one_is_not_enough():
    assert SCREEN.explain({"Glucose": 200, "weight": 120, "smoker": "yes"}).what_if.flips == []


def test_the_test_that_would_settle_it():
    (settler,) = SCREEN.explain({"weight": 80}).what_if.settlers
    assert (settler.input, settler.always) == ("Glucose", True)
    assert [(b.low, b.high, b.answer) for b in settler.bands] == [(20, 140, "low"), (140, 80000, "high")]


def test_a_test_that_settles_it_only_one_way_and_a_censored_result():
    found = {s.input: s for s in SCREEN.explain({"Glucose": ">130", "weight": 120}).what_if.settlers}
    assert [(b.low, b.answer) for b in found["smoker"].bands] == [("yes", "high"), ("no", None)]
    assert [(b.low, b.status) for b in found["Glucose"].bands] == [(130, "undetermined"), (140, "ok")]
    assert not found["smoker"].always


def test_two_results_needed():
    text = "input a input b output o one of p, q by first match rule r: if a > b then o is p otherwise o is q"
    assert (
        "No single result that was tried settles o. It waits for a and b."
        in KnowledgeBase(text).explain({}).to_text()
    )


@pytest.mark.parametrize("seed", range(10))
def test_every_claim_holds_when_the_patient_is_run_again(seed):
    rng, knowledge = np.random.default_rng(seed), KnowledgeBase(RandomFile(seed, extras=True).text)
    output = knowledge.model.outputs[-1]
    for patient in with_every_wart(rng, complete_patients(rng, 4)).to_dict("records"):
        found = knowledge.explain(patient).what_if
        claims = [(flip.input, flip.to, flip.answer) for flip in found.flips or ()]
        for settler in found.settlers or ():
            for b in settler.bands[:4]:
                values = [b.low] * b.includes_low + [b.high] * b.includes_high
                if settler.is_number and b.proved:
                    values += rng.uniform(b.low, b.high, 5).tolist()
                claims += [(settler.input, value, b.answer) for value in values]
        for name, value, answer in claims if output.categories else ():
            assert knowledge.predict_one({**patient, name: value})[output.name] == answer


@pytest.mark.parametrize(
    "patient",
    [{"Glucose": 150.5}, {}, {"Glucose": ">=170", "smoker": "maybe"}, {"Glucose": "lots"}, {"Glucose": 7}],
)
def test_a_patient_as_a_case_can_be_pasted_twice(patient):
    knowledge = SCREEN
    for _ in range(2):
        knowledge = KnowledgeBase(f"{knowledge.text}\n{knowledge.as_case(patient)}")
    assert [result.passed for result in knowledge.test()] == [True, True]


def test_a_chain_of_outputs_fits_a_screen_and_keeps_its_parentheses():
    text = load("kidney").explain({"age": 60, "sex": "male", "creatinine": 1.2, "ACR": 20}).to_text()
    assert len(text.splitlines()) <= 40
    assert "if stage is one of (G1, G2)" in text
    assert "and any of" in load("ada").explain({"fasting_glucose": 400, "symptoms": "yes"}).to_text()


def ratio_rules(condition):
    return KnowledgeBase(
        f"""input x range 0 to 100 input z let r = x / z output y one of a, b by first match
        rule near: if {condition} then y is a otherwise y is b"""
    )


def rows(explanation):
    return [" ".join(line.split()) for line in explanation.to_text().splitlines()]


@pytest.mark.parametrize(("low", "high"), [(2.1, 2.2), (2.10001, 2.10002)])
def test_a_narrow_band_behind_a_formula_is_found_and_edges_meet(low, high):
    knowledge, start, end = ratio_rules(f"r between {low} and {high}"), 2 * low, 2 * high
    bands = [f"0 to under {start} b", f"{start} to {end} a", f"above {end} to 100 b"]
    assert rows(knowledge.explain({"z": 2}))[-3:] == bands
    flips = knowledge.explain({"x": 50, "z": 2}).what_if.flips
    assert next(flip.to for flip in flips if flip.input == "x") == end


def test_what_bounds_cannot_prove_is_not_claimed():
    explanation = ratio_rules("r - r > 0.000001").explain({"z": 2})
    assert rows(explanation)[-2:] == ["Each result tried for x settles y", "0 to 100 b, at the values tried"]
    knowledge = ratio_rules("r - r > 0.000001 or x > 90")
    assert "Smallest change found" in knowledge.explain({"x": 50, "z": 2}).to_text()


def test_a_turn_at_no_round_number_is_placed_closely():
    patient = {"age": 60, "sex": "female", "ACR": 20}
    (settler,) = load("kidney").explain(patient).what_if.settlers
    assert settler.proved
    assert all(0 < b.low - a.high < 0.0011 for a, b in pairwise(settler.bands))


def test_a_strict_limit_is_the_smallest_change():
    explanation = SCREEN.explain({"Glucose": 30, "weight": 80, "smoker": "yes"})
    assert "With weight just above 100 kg instead of 80" in explanation.to_text()


def test_a_class_that_no_value_gives_is_not_called_possible():
    explanation = load("kidney").explain({"sex": "female", "creatinine": 1.2, "ACR": 20})
    assert explanation.outputs[-1].possible == ["low", "moderate", "high"]
    assert "It could be low, moderate or high." in explanation.outputs[-1].sentence


def test_the_possible_answers_leave_out_tests_that_were_not_done_and_say_so():
    (output,) = load("ada").explain({"A1C": ">6"}).outputs
    assert "Without further tests, it could be prediabetes or needs_confirmation." in output.sentence
    assert [fact.name for fact in output.unknowns if "could change" in fact.effect] == ["A1C"]


def test_a_result_that_puts_the_patient_outside_the_rules_settles_nothing():
    signs = {"respiration": 16, "SpO2": 97, "scale": 1, "breathing": "air", "systolic": 120, "pulse": 70}
    patient = {"age": 30, "consciousness": "alert", "temperature": 37, **signs}
    assert "A result for pregnant may settle risk" in load("news2").explain(patient).to_text()


@pytest.mark.parametrize(
    ("clauses", "value", "place"),
    [
        ("seen 0 to 3", 0, "at 1 instead"),
        ("seen 0 to 3", 3, "at 0 instead"),
        ("seen 0 to 3", 0.1, "just above 0.505"),
        ('unit "mg/dL" seen 0 to 3', 0, "just above 0.505"),
        ("seen 0 to 3.5", 0, "just above 0.505"),
    ],
)
def test_a_count_is_changed_by_whole_numbers(clauses, value, place):
    text = f"""input vessels {clauses} term many = rises(0, 2)
        output out one of well, ill by points
        rule base: always out is well with 10.1 points
        rule more: if vessels is many then out is ill with 40 points"""
    said = KnowledgeBase(text).explain({"vessels": value}).to_text()
    assert f"With vessels {place}" in said and ("Smallest whole change" in said) == place.startswith("at")
