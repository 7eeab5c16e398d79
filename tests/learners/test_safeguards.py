"""What keeps a learned file fit to sign: every class can win, no rule rests on a few, and none runs backwards."""

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb import KnowledgeBase
from fuzzykb.learners import METHODS
from fuzzykb.learners.common.floors import has_support, share_words, support_words
from fuzzykb.learners.common.trends import Trends
from fuzzykb.model import Input
from fuzzykb.model.expressions import tests_in as conditions_of

every_method = pytest.mark.parametrize("method", METHODS)


def drawn(frame, log_odds):
    chances = 1 / (1 + np.exp(-log_odds))
    return frame.assign(ill=(np.random.default_rng(1).random(len(frame)) < chances).astype(int))


def measurements(count, names="abc"):
    values = np.random.default_rng(0).uniform(10, 20, (count, len(names)))
    return pd.DataFrame(values.round(2), columns=list(names))


def answers(kb, frame):
    return kb.predict(frame, guess=True).iloc[:, 0]


@every_method
def test_an_uncommon_outcome_is_found_unless_the_likeliest_class_is_asked_for(method):
    frame = measurements(1000)
    frame = drawn(frame, 0.25 * (frame.a - 15) - 2)  # nobody's risk reaches a third
    cases = frame[frame.ill == 1]
    kb = fuzzykb.learn(frame, method=method)
    assert answers(kb, cases).mean() > 0.4
    assert "--cost-ratio 1" in kb.text
    assert answers(fuzzykb.learn(frame, method=method, cost_ratio=1), cases).mean() < 0.2


def test_a_cost_ratio_weighs_the_positives_of_a_method_without_probabilities():
    frame = measurements(1000)
    frame = drawn(frame, 0.6 * (frame.a - 15))
    flagged = [answers(fuzzykb.learn(frame, method="daco", cost_ratio=r), frame).mean() for r in (0.2, 5)]
    assert flagged[0] < 0.4 < 0.6 < flagged[1]


@pytest.mark.parametrize("names", [(0, 1, 2), ("C", "CL", "D")])
def test_a_rare_class_takes_no_patient_from_a_far_likelier_worrying_one(names):
    frame, rng = measurements(900), np.random.default_rng(2)
    first, second = (frame.iloc[:, :2] - 15).to_numpy().T
    leanings = np.c_[np.zeros(900), 0.4 * first + 0.3 * second - 2.2, 0.6 * first - 0.4]
    frame["status_at_end"] = np.array(names)[(leanings + rng.gumbel(size=leanings.shape)).argmax(axis=1)]
    plain = fuzzykb.learn(frame, cost_ratio=1).predict(frame)
    rare, dead = (plain[f"status_at_end:{name}"] for name in names[1:])
    given = np.asarray(answers(fuzzykb.learn(frame), frame)) == names[1]
    assert given.sum() > (plain["status_at_end"] == names[1]).sum()
    assert (dead[given] <= 2.001 * rare[given]).all()


@every_method
def test_each_of_several_rare_classes_can_win(method):
    frame, rng = measurements(900), np.random.default_rng(2)
    leanings = np.c_[np.full(900, 2.5), 0.2 * (frame - 15)]
    frame["kind"] = np.array(list("wxyz"))[(leanings + rng.gumbel(size=leanings.shape)).argmax(axis=1)]
    assert set(answers(fuzzykb.learn(frame, method=method), frame)) == set("wxyz")


@every_method
@pytest.mark.parametrize("size", [4, 5])
def test_a_class_of_under_five_is_named_and_gets_no_rule(method, size):
    frame = measurements(300).assign(kind=lambda t: np.where(t.a > 15, "high", "low"))
    frame.loc[: size - 1, ["b", "kind"]] = 30.0, "odd"
    kb = fuzzykb.learn(frame, method=method)
    assert ("class odd has under 5 patients" in kb.text) == (size == 4)
    assert ("odd" in set(answers(kb, frame))) == (size == 5)
    assert [category.label for category in kb.model.outputs[0].categories] == ["high", "low", "odd"]


def test_a_class_without_rules_is_never_likely():
    frame = measurements(300).assign(kind=lambda t: pd.cut(t.a, 3, labels=list("xyz")).astype(str))
    frame.loc[:1, "kind"] = "odd"
    assert fuzzykb.learn(frame).predict(frame, guess=True)["kind:odd"].max() <= 1 / 300


def test_two_classes_need_five_patients_each_however_many_their_visits():
    frame = measurements(300).assign(patient_id=np.arange(300) // 3 + 1000, ill=np.arange(300) < 12)
    kb = fuzzykb.learn(frame)
    assert "class true has under 5 patients" in kb.text
    assert [rule.name for rule in kb.rules] == ["baseline"]
    assert kb.predict(frame)["ill:true"].to_numpy(float) == pytest.approx(0.04, abs=0.002)


@pytest.mark.parametrize("method", ["scorecard", "aci", "apriori", "daco"])
def test_no_rule_rests_on_a_few_patients_however_heavy(method):
    frame = measurements(200).assign(sign=np.where(np.arange(200) < 30, "yes", "no"), ill=0)
    frame.loc[:2, "ill"] = 1
    frame.loc[30:, "ill"] = 1 * (frame.a[30:] > 18)
    kb = fuzzykb.learn(frame, method=method, sample_weight=np.where(np.arange(200) < 3, 100, 1))
    for rule in kb.rules:
        if ("sign", "yes") in [
            (c.variable, c.word) for c in conditions_of(rule.condition) if hasattr(c, "word")
        ]:
            assert rule.conclusions[0].label == 0


@pytest.mark.parametrize("method", ["anfis", "anfis-ga"])
def test_no_cluster_is_a_few_outliers(method):
    frame = measurements(60).assign(size=lambda t: (t.a - 15) ** 2 * t.b)
    frame.loc[:1, ["a", "size"]] = 40, 0
    assert "under 5 patients" not in fuzzykb.learn(frame, "size", method).text


def test_support_counts_the_rules_own_class():
    covered, sizes = np.array([[4.9, 5, 3, 0], [40, 0, 2, 3]]), np.array([50.0, 6])
    assert has_support(covered, sizes).tolist() == [[False, True, False, False], [True, False, False, False]]


@pytest.mark.parametrize(
    ("part", "whole", "words"),
    [(2, 163, "under 4%"), (46, 47, "over 89%"), (47, 47, "over 89%"), (5, 10, "50%"), (6, 7, "over 50%")],
)
def test_a_printed_share_gives_away_no_small_count(part, whole, words):
    assert share_words(part, whole) == words


def test_a_printed_support_gives_away_no_small_count():
    found = [support_words(support, 100) for support in (3, 5, 98)]
    assert found == ["under 5 patients", "5 patients (5%)", "nearly all patients"]


def test_a_trend_forbids_the_shapes_that_contradict_it():
    values = np.arange(200.0)[None]
    trends = Trends.of((Input("urea"),), values, 1 * (values[0] >= 170), 2)
    rising, low_only, hump, valley = [0, 0, 0, 1, 1], [1, 0, 0, 0, 0], [0, 0, 1, 1, 0.5], [1, 0, 0, 1, 2]
    found = trends.contradicted(np.zeros(4, int), np.array([rising, low_only, hump, valley]))
    assert found[1].tolist() == [False, True, True, False]
    assert trends.directions.tolist() == [[-1], [1]]


@every_method
def test_the_dangerous_end_of_an_input_never_looks_safer(method):
    frame = measurements(1500, "ab")
    frame["b"] = (frame.a + 0.3 * frame.b).round(
        2
    )  # alone it goes with the illness, and beside `a` against it
    frame = drawn(frame, 1.6 * (frame.a - 15) - 0.9 * (frame.b - 19.5))
    kb = fuzzykb.learn(frame, method=method)
    leads = [kb.predict(frame.assign(b=b), guess=True).eval("`ill:1` - `ill:0`").mean() for b in (14, 25)]
    assert leads[1] >= leads[0] - 1e-9


@pytest.mark.parametrize("method", ["aci", "apriori"])
def test_no_middle_term_stands_for_a_risk_that_goes_on_rising(method, clinic):
    kb = fuzzykb.learn(clinic, method=method)
    tests = [test for rule in kb.rules for test in conditions_of(rule.condition) if test.variable == "sugar"]
    assert tests
    assert all(test.reach or test.word in ("small", "large") for test in tests)
    assert not any(test.negated for test in tests)


def test_a_protective_category_or_value_counts_for_the_other_class():
    frame = measurements(3000, "a").assign(ward=np.resize(list("pqrst"), 3000))
    kb = fuzzykb.learn(drawn(frame, 1 - 3 * (frame.ward == "q") - (12 - frame.a).clip(0) * 2))
    assert "if ward is q\n  then ill is 0" in kb.text
    assert "if a is low\n  then ill is 0" in kb.text
    assert " is not " not in kb.text


@pytest.fixture
def tested():
    """A fifth of the untested die, and four fifths of the tested."""
    frame = measurements(500, ["age", "troponin"]).assign(ill=1 * (np.arange(500) % 5 == 0))
    frame.loc[:199, "ill"] = 1 - frame.ill[:200]
    frame.loc[200:, "troponin"] = np.nan
    return frame


def test_blanks_that_predict_are_reported_and_others_are_not(tested):
    kb = fuzzykb.learn(tested)
    assert "1 in 20% of the 300 rows where troponin is blank, against 80% of the rest" in kb.text
    assert "--learn-blanks troponin" in kb.text
    assert "is missing" not in kb.text
    assert "blank" not in fuzzykb.learn(tested.assign(ill=np.arange(500) % 2)).text


@every_method
def test_blanks_are_learned_from_on_request(method, tested):
    kb = fuzzykb.learn(tested, method=method, learn_blanks="troponin")
    assert "troponin is missing" in kb.text or "troponin is not missing" in kb.text
    assert "--learn-blanks" not in kb.text
    assert (kb.predict(tested)["ill"] == tested.ill).fillna(False).mean() > 0.72  # else 0.56


def test_a_selector_keeps_the_column_whose_blanks_are_wanted(tested):
    assert (
        "troponin is missing"
        in fuzzykb.learn(tested, select="dfs", max_inputs=1, learn_blanks="troponin").text
    )


def test_a_rule_on_a_blank_is_measured_on_the_blanks(tested, run):
    tested.to_csv("tested.csv", index=False)
    text = run("learn", "tested.csv", "--learn-blanks", "troponin").stdout
    assert "Support 300 patients (60%), precision 80%" in text
    assert "if troponin is missing\n  then ill is 0" in text


@pytest.fixture
def reversed_risk():
    frame = measurements(800, "ab")
    return drawn(frame, -0.5 * (frame.a - 15) + 0.5 * (frame.b - 15))


def risks(kb):
    sweep = kb.predict(pd.DataFrame({"a": np.linspace(10, 20, 41), "b": 15}), guess=True)
    return sweep["ill:1"] - sweep["ill:0"]


BANDS = """
input a
  term low = falls(12, 14)  term middle = triangle(12, 14, 18)  term high = rises(14, 18)
input b
  term high = rises(10, 20)
output ill one of 0, 1 by {} positive 1 rises with a
rule well: always ill is 0 {}
rule middle: if a is middle then ill is 1 {}
rule high: if a is high then ill is 1 {}
rule other: if b is high then ill is 1 {}
"""


@pytest.mark.parametrize("refit", [False, True])
def test_the_files_direction_is_kept_and_obeyed_on_a_table_that_disagrees(refit, reversed_risk):
    text = BANDS.format("points doubling odds every 10", *(f"with {n} points" for n in (20, 10, 20, 5)))
    kb = fuzzykb.learn(reversed_risk, start=KnowledgeBase(text), refit=refit)
    assert kb.model.outputs[0].rises_with == ("a",)
    assert np.diff(risks(kb)).min() >= -1e-9
    assert kb.predict(reversed_risk, guess=True)["ill:1"].corr(reversed_risk.b) > 0.9
    assert kb.predict(reversed_risk, guess=True)["ill:1"].mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("refit", [False, True])
def test_a_single_winner_obeys_it_too(refit, reversed_risk):
    text = BANDS.format("single winner", *(f"with certainty {n}" for n in (0.3, 0.9, 0.1, 0.5)))
    text = text.replace("rule middle: if a is middle", "rule middle: if a is at least middle")
    kb = fuzzykb.learn(reversed_risk, start=KnowledgeBase(text), refit=refit)
    assert np.diff(risks(kb)).min() >= -1e-9


def test_a_refitted_formula_obeys_it(reversed_risk):
    text = "input a input b output ill by sugeno rises with a  rule line: always ill = 1 + 0.1 * a + 0.1 * b"
    kb = fuzzykb.learn(reversed_risk, start=KnowledgeBase(text), refit=True)
    found = kb.predict(pd.DataFrame({"a": [10, 20, 20], "b": [10, 10, 20]}))["ill"]
    assert found[0] == pytest.approx(found[1])
    assert found[2] > found[1] + 0.5


def test_stated_directions_go_into_the_file(reversed_risk):
    output = fuzzykb.learn(reversed_risk, rises_with="B", falls_with="a").model.outputs[0]
    assert (output.positive, output.rises_with, output.falls_with) == (1, ("b",), ("a",))
