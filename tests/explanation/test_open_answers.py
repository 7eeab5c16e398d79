"""What an explanation says of a patient who has no answer."""

from resources import NOON, bundle, patient

import fuzzykb

NEWS2 = fuzzykb.load("news2")


def words(explanation):
    return " ".join(explanation.to_text().split())


def test_a_grave_answer_does_not_hide_behind_a_missing_age():
    explanation = NEWS2.explain({"respiration": 35, "SpO2": 80, "pulse": 150})
    assert explanation.answer is None
    assert explanation.outputs[-1].sentence.endswith("If the rules apply, it can only be high.")
    assert NEWS2.explain({}).outputs[-1].if_applies is None


def test_every_row_in_play_is_shown():
    text = words(NEWS2.explain({"age": 50, "pregnant": "no"}))
    assert all(f"risk is {label} " in text for label in ("low", "low_medium", "medium", "high"))


def test_values_that_are_stale_alike_are_named_together():
    sentence = NEWS2.explain(NEWS2.record(bundle(patient()), NOON)).outputs[-1].sentence
    assert "respiration, SpO2, breathing and 4 more have no result in the last 12 hours" in sentence


def test_among_many_unknown_values_the_one_that_settles_is_found_with_its_limit():
    known = {"platelets": 15, "bilirubin": 7, "creatinine": 1, "urine_output": 1500}  # 7 points of SOFA
    settlers = {own.input: own for own in fuzzykb.load("sofa").explain(known).what_if.settlers}
    band = settlers["gcs"].bands[0]
    assert (band.low, band.high, band.includes_high, band.answer) == (3, 10, False, "severe")
