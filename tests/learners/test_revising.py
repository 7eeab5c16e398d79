"""Forced inputs, a table's other columns, and recalibration."""

from pathlib import Path

import numpy as np
import pytest
from cohorts import FOLLOW_UP, cohort, log_hazards
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

import fuzzykb
from fuzzykb.model.expressions import variables_in

EXPERT = fuzzykb.KnowledgeBase("""# The ward's own.
input smoker one of no, yes
output ill one of well = 0, sick = 1 by points doubling odds every 10
rule smoking locked: if smoker is yes then ill is sick with 5 points""")
POINTS = fuzzykb.KnowledgeBase("""input marker term high = rises(40, 70)
input smoker one of no, yes
output total by points
rule m: if marker is high then total gets 2 points
rule s locked: if smoker is yes then total gets 10 points""")


def points_on(knowledge, name):
    return [rule.conclusions[0].weight for rule in knowledge.rules if variables_in(rule.condition) == [name]]


def test_a_forced_input_stays_with_the_points_that_it_earns(clinic):
    frame = clinic.assign(ward=np.resize(list("aabc"), 400))
    assert not points_on(fuzzykb.learn(frame, "ill"), "ward")
    forced = fuzzykb.learn(frame, "ill", force=["Noise", "ward"], max_rules=6)
    found = [*points_on(forced, "noise"), *points_on(forced, "ward")]
    assert len(found) == 3 and max(found) < 10 and len(forced.rules) == 6
    assert points_on(fuzzykb.learn(cohort(), force="noise", **FOLLOW_UP), "noise")
    assert points_on(fuzzykb.learn(frame, "sugar", force="noise"), "noise")
    for options, message in (
        ({"force": "nose"}, "noise"),
        ({"force": "ward", "max_rules": 2}, "Raise --max-rules"),
    ):
        with pytest.raises(fuzzykb.FuzzyKBError, match=message):
            fuzzykb.learn(frame, "ill", **options)


def test_a_forced_treatment_may_help_though_the_sickest_get_it():
    rng = np.random.default_rng(0)
    frame = cohort(3000)
    frame["treated"] = 1 * (log_hazards(frame) + rng.normal(0, 0.3, 3000) > 1.2)
    frame["time"], frame["event"] = (
        rng.exponential(4000 / np.exp(2 * log_hazards(frame) - 0.7 * frame["treated"])),
        1,
    )
    [rule] = (r for r in fuzzykb.learn(frame, force="treated", **FOLLOW_UP).rules if r.name == "treated")
    assert rule.condition.word == 0 and rule.conclusions[0].weight == pytest.approx(10, abs=3)


def test_a_file_gains_the_table_s_other_columns_with_their_limits(clinic):
    frame = clinic.assign(patient_id=range(400), outcome_copy=clinic["ill"])
    learned = fuzzykb.learn(frame, start=EXPERT, units={"sugar": "mg/dL"})
    smoker, sugar = learned.model.inputs
    assert smoker == EXPERT.model.inputs[0] and "# The ward's own." in learned.text
    assert sugar.unit == "mg/dL" and sugar.range == (0, np.inf) and sugar.seen and sugar.usually
    assert learned.predict_one({"smoker": "no"})["status"] == "undetermined"
    assert "other columns: sugar and noise" in " ".join(learned.notes)
    for options in ({"no_new_inputs": True}, {"ignore": ["sugar", "noise"]}):
        assert fuzzykb.learn(frame, start=EXPERT, **options).model.inputs == EXPERT.model.inputs
    with pytest.raises(fuzzykb.FuzzyKBError, match="already says how to read"):
        fuzzykb.learn(frame, start=EXPERT, categorical="smoker")


def test_framingham_keeps_its_age_and_blood_pressure(shared):
    table = shared / "data" / "more" / "framingham.csv"
    found = fuzzykb.evaluate(table, start=shared / "faults" / "force.rules", folds=2, jobs=1)
    assert found.results[0]["with_guesses"]["auc"] > 0.7


@pytest.mark.parametrize("slope", [False, True])
def test_recalibrating_classes_is_logistic_recalibration(clinic, slope):
    first = fuzzykb.learn(clinic)
    other = clinic.assign(ill=np.where(clinic.index % 3 == 0, 0, clinic["ill"]))
    moved = fuzzykb.learn(other, start=first, recalibrate=True, slope=slope)
    assert moved.rules[1:] == first.rules[1:] and moved.model.inputs == first.model.inputs
    before, after = (logit(own.predict(other, guess=True)["ill:1"].to_numpy()) for own in (first, moved))
    assert (1 / (1 + np.exp(-after))).mean() == pytest.approx(other["ill"].mean(), abs=0.002)
    expected = LogisticRegression(C=1e9).fit(before[:, None], other["ill"]).coef_[0, 0] if slope else 1
    assert np.polyfit(before, after, 1)[0] == pytest.approx(expected, rel=0.01)


def test_recalibrating_adds_a_baseline_where_there_is_none(clinic):
    moved = fuzzykb.learn(clinic, start=EXPERT, recalibrate=True)
    assert moved.rules[0] == EXPERT.rules[0]
    assert moved.predict(clinic)["ill:sick"].mean() == pytest.approx(clinic["ill"].mean(), abs=0.002)
    for options, message in (
        ({"slope": True}, "goes with"),
        ({"recalibrate": True, "max_rules": 4}, "keeps every rule"),
    ):
        with pytest.raises(fuzzykb.FuzzyKBError, match=message):
            fuzzykb.learn(clinic, start=EXPERT, **options)


def test_recalibrating_hazards_moves_only_the_baseline():
    first = fuzzykb.learn(cohort(), **FOLLOW_UP)
    sicker = cohort(1500, 1).assign(time=lambda frame: frame["time"] / 2)
    moved = fuzzykb.learn(sicker, start=first, recalibrate=True)
    assert [change.name for change in first.diff(moved).changes if change.kind != "about"] == [
        "baseline_risk"
    ]
    before, after = fuzzykb.evaluate(sicker, rules=[first, moved]).results
    assert before["calibration_intercept"] == pytest.approx(np.log(2), abs=0.2)
    assert after["expected"] == pytest.approx(after["observed"], abs=0.02)
    later = fuzzykb.learn(sicker, start=moved, recalibrate=True, horizon=[200, 500])
    assert [(o.name, o.event.horizon) for o in later.model.outputs[1:]] == [("risk_500", 500), ("risk", 200)]


def test_a_plain_total_gains_a_risk():
    frame = cohort(3000)
    scaled, refitted, relearned = (
        fuzzykb.learn(frame, start=POINTS, **options, **FOLLOW_UP)
        for options in ({"recalibrate": True}, {"refit": True}, {})
    )
    assert [rule for rule in scaled.rules if rule.condition] == list(POINTS.rules)
    assert points_on(refitted, "marker") == [pytest.approx(1.5 * 10 / np.log(2), abs=3)]
    for knowledge in (scaled, refitted, relearned):
        [entry] = fuzzykb.evaluate(frame, rules=knowledge).results
        assert points_on(knowledge, "smoker") == [10]
        low, high = entry["intervals"]["calibration_slope"]
        # The true risks have a slope of 1.12 in these patients.
        assert low < 1.12 < high and entry["observed_to_expected"] == pytest.approx(1, abs=0.05)


def test_learning_around_an_authors_file_finds_most_patients_or_says_why_not(run, clinic):
    rare = clinic[(clinic["ill"] == 0) | (clinic.index % 6 == 0)]
    rare.assign(sugar=rare["sugar"] + np.resize([-30, 0, 30], len(rare))).to_csv("c.csv", index=False)
    Path("a.rules").write_text(
        "input smoker one of no, yes\noutput ill one of 0, 1 by points doubling odds every 10\n"
    )
    assert "choose 1 from probability" in run("learn", "c.csv", "--from", "a.rules").stdout
    Path("a.rules").write_text(Path("a.rules").read_text() + "case agreed: smoker = no expect ill is 0\n")
    said = run("learn", "c.csv", "--from", "a.rules").stderr
    assert "sensitivity" in said and "misses most patients of class 1" in said


def test_a_card_or_a_bare_total_has_no_risk_to_recalibrate(clinic):
    total = fuzzykb.KnowledgeBase(
        "input sugar output total by points rule a: if sugar > 120 then total gets 2 points"
    )
    for start, message in ((total, "is a yes or no"), (fuzzykb.card(fuzzykb.learn(clinic)), "its scorecard")):
        with pytest.raises(fuzzykb.FuzzyKBError, match=message):
            fuzzykb.learn(clinic, "ill", start=start, recalibrate=True)
