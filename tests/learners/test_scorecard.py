import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

import fuzzykb
from fuzzykb.learners.common.additive import Additive
from fuzzykb.model.expressions import variables_in


def cohort(log_odds, count=4000):
    """Six measurements from 10 to 20, with the true probability beside the label drawn from it."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(10, 20, (count, 6)).round(2), columns=list("abcdef"))
    truth = 1 / (1 + np.exp(-log_odds(frame)))
    return frame.assign(ill=(rng.random(count) < truth).astype(int)), truth


def test_the_fit_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    rows, weights = np.r_[np.ones((1, 200)), rng.random((3, 200))], rng.uniform(0.5, 2, 200)
    y = rows[1] - 2 * rows[2] + rng.normal(size=200)
    for is_number, goal, peer in (
        (True, y, Ridge(2)),
        (False, 1.0 * (y > 0), LogisticRegression(C=0.5, tol=1e-9)),
    ):
        fit = Additive(goal[None], weights, is_number, 2).fit(rows, np.zeros(4, int), np.zeros(4))
        peer.fit(rows[1:].T, goal, sample_weight=weights)
        assert fit.coefficients == pytest.approx(np.r_[peer.intercept_, peer.coef_.ravel()], abs=0.02)


@pytest.mark.parametrize(
    ("log_odds", "inputs"),
    [
        (lambda t: 0.5 * (t.a - 15) - 0.3 * (t.b - 15), {"a", "b"}),
        (lambda t: (t.a - 15).abs() - 2.5, {"a"}),
        (lambda t: 2 - (t.a - 14).abs(), {"a"}),
        (lambda t: 4 * ((t.a - 13).clip(0, 4) / 4) * ((t.b - 13).clip(0, 4) / 4) - 2, {"a", "b"}),
    ],
    ids=["slopes", "valley", "hump", "interaction"],
)
def test_it_recovers_true_probabilities_with_whole_points_and_no_noise(log_odds, inputs):
    frame, truth = cohort(log_odds)
    kb = fuzzykb.learn(frame)
    assert (kb.predict(frame)["ill:1"] - truth).abs().mean() < 0.04
    assert {variable.name for variable in kb.model.inputs} == inputs
    assert all(c.weight > 0 and c.weight.is_integer() for rule in kb.rules[1:] for c in rule.conclusions)


def test_limits_on_rules_and_conditions():
    frame, _ = cohort(lambda t: (t.a - 12) * (t.b - 12) / 8 + t.c + t.d - 31)
    kb = fuzzykb.learn(frame, max_rules=4, max_conditions=1)
    assert [len(variables_in(rule.condition)) for rule in kb.rules] == [0, 1, 1, 1]


def test_risk_can_be_told_to_only_rise():
    frame, _ = cohort(lambda t: (t.a - 14).abs() - 2.5)
    sweep = frame[:50].assign(a=np.linspace(10, 20, 50), **dict.fromkeys("bcdef", 15))
    steps = np.diff(fuzzykb.learn(frame, rises_with="a").predict(sweep)["ill:1"])
    assert steps.min() >= 0 < steps.max()


def test_weights_shift_the_probabilities():
    frame, _ = cohort(lambda t: 0.2 * (t.a - 15))
    kb = fuzzykb.learn(frame, sample_weight=np.where(frame["ill"] == 1, 4, 1))
    assert kb.predict(frame)["ill:1"].mean() == pytest.approx(0.79, abs=0.03)


def test_a_rare_outcome_gets_a_threshold_and_one_can_be_asked_for():
    frame, _ = cohort(lambda t: 0.4 * (t.a - 15) - 3.5)

    def sensitivity(kb):
        return kb.predict(frame[frame["ill"] == 1])["ill"].mean()

    kb = fuzzykb.learn(frame)
    assert sensitivity(kb) > 0.6
    assert any("the likeliest class would find" in note for note in kb.notes)
    assert 0.9 <= sensitivity(fuzzykb.learn(frame, sensitivity=0.9)) < 0.93
    assert fuzzykb.learn(frame, cost_ratio=9).model.outputs[0].threshold == (1, 0.1)


def test_the_summary_names_a_class_that_is_never_predicted(run):
    cohort(lambda t: 0.4 * (t.a - 15) - 3.5)[0].to_csv("rare.csv", index=False)
    assert "Class 1 is never predicted" in run("learn", "rare.csv", "--cost-ratio", 1).stderr


def test_three_classes_have_probabilities_that_add_up():
    frame, _ = cohort(lambda t: t.a * 0)
    frame["ill"] = pd.cut(frame["a"], [0, 13, 17, 99], labels=["low", "middle", "high"])
    results = fuzzykb.learn(frame).predict(frame)
    assert (results["ill"] == frame["ill"].astype(str)).mean() > 0.93
    assert results.filter(like="ill:").sum(axis=1).to_numpy() == pytest.approx(1)


@pytest.mark.parametrize("scale", [0.001, 1, 500])
def test_a_numeric_target_on_any_scale_has_whole_points(scale):
    frame, _ = cohort(lambda t: t.a * 0, 500)
    frame["ill"] = scale * (3 * frame["a"] - 2 * frame["b"])
    kb = fuzzykb.learn(frame, "ill")
    assert (kb.predict(frame)["ill"] - frame["ill"]).abs().mean() < 0.05 * frame["ill"].std()
    assert all(c.weight.is_integer() for rule in kb.rules for c in rule.conclusions)


def test_a_series_of_weights_goes_by_its_index(clinic):
    weights, shuffled = 1 + 3.0 * clinic["ill"], clinic.sample(frac=1, random_state=0)
    by_index = fuzzykb.learn(shuffled, sample_weight=weights)
    assert by_index.text == fuzzykb.learn(shuffled, sample_weight=weights[shuffled.index].to_numpy()).text


def test_a_sharp_threshold_off_the_quantiles_is_found():
    frame, _ = cohort(lambda t: t.a * 0, 600)
    frame["ill"] = 1 * (frame["a"] > 16.2)
    kb = fuzzykb.learn(frame[:300])
    assert (kb.predict(frame[300:])["ill"] == frame["ill"][300:]).mean() > 0.98
    assert len(kb.rules) <= 4


def test_two_related_measurements_become_a_ratio():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        np.exp(rng.normal(3, 0.6, (600, 1)) + rng.normal(0, 0.3, (600, 2))), columns=["AST", "ALT"]
    )
    frame["ill"] = 1 * (frame["AST"] > 1.2 * frame["ALT"])
    kb = fuzzykb.learn(frame[:300])
    assert "let AST_to_ALT = AST / ALT" in kb.text
    assert (kb.predict(frame[300:], guess=True)["ill"] == frame["ill"][300:]).mean() > 0.97


def test_many_classes_are_told_apart():
    rng = np.random.default_rng(0)
    kinds = rng.integers(14, size=1200)
    frame = pd.DataFrame(rng.normal(50, 6, (14, 6))[kinds] + rng.normal(0, 2, (1200, 6))).add_prefix("x")
    frame["kind"] = [f"k{kind}" for kind in kinds]
    kb = fuzzykb.learn(frame[:800])
    assert (kb.predict(frame[800:], guess=True)["kind"] == frame["kind"][800:]).mean() > 0.85
