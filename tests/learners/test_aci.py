"""The paper's equations on a hand-worked table, and the search against chance."""

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.learners.aci import method as aci
from fuzzykb.learners.aci import quality
from fuzzykb.learners.common.candidates import Candidates, firings
from fuzzykb.learners.common.colony import Pheromone, entropy, prune, sensitivity_times_specificity
from fuzzykb.learners.common.partitions import landmarks, partition
from fuzzykb.learners.common.rounding import round_terms
from fuzzykb.model import Input, Is
from fuzzykb.model.expressions import tests_in as conditions_of

# Five patients. "x is large" has degrees 1, 0.5, 0.5, 0, 0 and "y is large" has 1, 1, 0.5, 1, 0.
CANDIDATES = Candidates.of(tuple(Input(name, terms=partition([0, 10])) for name in "xy"))
DEGREES = CANDIDATES.degrees(np.array([[10, 5, 5, 0, 0], [10, 10, 5, 10, 0]], dtype=float))
Y = np.array([0, 0, 1, 1, 1])
RULE = np.array([[CANDIDATES.tests.index(Is(name, "large")) for name in "xy"]])


def test_compatibility_beta_certainty_and_quality():
    fired = firings(DEGREES, RULE)
    assert fired.tolist() == [[1, 0.5, 0.25, 0, 0]]  # equation 4
    betas = fired @ aci.class_shares(Y, np.ones(5), 2)
    assert betas[0] == pytest.approx([3 / 4, 1 / 12])  # equation 5
    assert aci.certainty(betas, np.array([0])) == pytest.approx([0.8])  # equations 6 and 7
    assert aci.certainty(np.array([[0.1, 0.6, 0.3]]), np.array([1])) == pytest.approx([0.4])
    assert sensitivity_times_specificity(betas) == pytest.approx([3 / 4 * 11 / 12])  # equation 11


def test_entropy():  # equation 2
    assert entropy(np.array([[1.5, 0.5], [2, 0], [0, 0]])) == pytest.approx([0.811278, 0, 1])


def test_pheromone():
    trail, appeal = Pheromone.on_terms(4), np.array([1.0, 1, 2, 4])
    assert trail.chances(np.ones(4)).tolist() == [0.25] * 4  # equation 9
    assert trail.chances(appeal).tolist() == [1 / 8, 1 / 8, 1 / 4, 1 / 2]  # equation 10
    trail.reinforce(np.array([[0, 2, 4], [1, 4, 4]]), np.array([0.5, -0.5]))
    assert trail.chances(np.ones(4)) == pytest.approx([0.3, 0.2, 0.3, 0.2])  # equation 12


def test_the_terms_of_an_input_share_pheromone_up_to_a_limit():
    trail = Pheromone.on_inputs(np.array([0, 0, 1, -1]))
    trail.reinforce(np.array([[0, 3]]), np.array([100.0]))
    assert trail.chances(np.ones(3)) == pytest.approx(np.array([20, 20, 1]) / 41)


def test_pruning_drops_a_condition_that_does_not_help():
    sides = aci.class_shares(np.array([0, 0, 0, 1, 1]), np.ones(5), 2)
    pruned = prune(RULE, quality.coverage_quality(DEGREES, sides, 0.01), CANDIDATES.blank)
    assert pruned.tolist() == [[RULE[0, 0], CANDIDATES.blank]]


def test_evidence_is_the_squared_correlation_less_the_risk_inflation(monkeypatch):
    monkeypatch.setattr(quality, "_LEAST_VARIANCE", 0.0)
    y = np.array([0, 0, 1, 1])
    found = quality.evidence_quality(DEGREES[:, :4], aci.class_shares(y, np.ones(4), 2))(RULE)
    assert found == pytest.approx([np.corrcoef([1, 0.5, 0.25, 0], y)[0, 1] ** 2 - 2 * 2 * np.log(4) / 4])


def test_it_finds_two_inputs_that_matter_only_jointly():
    frame = pd.DataFrame(np.random.default_rng(0).uniform(10, 20, (1000, 20))).add_prefix("x")
    frame["y"] = (frame["x0"] > 15) != (frame["x1"] > 15)
    kb = fuzzykb.learn(frame[:500], "y", "aci")
    assert (kb.predict(frame[500:], guess=True)["y"] == frame["y"][500:]).mean() > 0.9


def test_every_class_gets_a_rule_within_the_limits():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(50, 10, (300, 6)), columns=list("abcdef"))
    frame["class"] = pd.cut(frame["a"] + frame["b"], 4, labels=list("wxyz"))
    kb = fuzzykb.learn(frame, method="aci", max_rules=5, max_conditions=2)
    assert {rule.conclusions[0].label for rule in kb.rules} == set("wxyz")
    assert len(kb.rules) <= 5
    assert max(len(conditions_of(rule.condition)) for rule in kb.rules) <= 2


def test_terms_peak_on_round_numbers_and_ties_leave_room_for_the_rest():
    shares = (0.1, 0.3, 0.5, 0.7, 0.9)
    values = np.arange(1, 1000) * 0.1003
    terms = round_terms(partition(landmarks(values, shares)), values)
    assert [term.parameters for term in terms[::2]] == [(10, 30), (30, 50, 70), (70, 90)]
    assert landmarks(np.r_[np.zeros(900), np.arange(1, 101)], shares) == [0, 27, 56, 86]
    assert [term.shape for term in partition([1, 2, 3])] == ["falls", "triangle", "rises"]
