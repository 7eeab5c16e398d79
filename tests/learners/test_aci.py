"""The paper's equations on a hand-worked table, and the search against chance."""

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.learners.aci import method as aci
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
    trail = Pheromone(np.array([1.0, 1, 2, 4]))
    assert trail.levels.tolist() == [0.25] * 4  # equation 9
    assert trail.chances().tolist() == [1 / 8, 1 / 8, 1 / 4, 1 / 2]  # equation 10
    trail.reinforce(np.array([[0, 2, 4]]), np.array([0.5]))
    assert trail.levels == pytest.approx([0.3, 0.2, 0.3, 0.2])  # equation 12, scaled back to a sum of 1


def test_pruning_drops_a_condition_that_does_not_help():
    quality, _ = aci.appraise(DEGREES, aci.class_shares(np.array([0, 0, 0, 1, 1]), np.ones(5), 2))
    assert prune(RULE, quality, CANDIDATES.blank).tolist() == [[RULE[0, 0], CANDIDATES.blank]]


def test_the_colony_beats_random_rules_at_equal_evaluations():
    rng = np.random.default_rng(0)
    values = rng.uniform(0, 10, (40, 600))
    others = 1 * ~((values[0] > 4) & (values[1] < 6) & (values[2] > 4))
    candidates = Candidates.of(tuple(Input(f"x{i}", terms=partition([1, 3, 5, 7, 9])) for i in range(40)))
    quality, heuristic = aci.appraise(candidates.degrees(values), aci.class_shares(others, np.ones(600), 2))
    options = aci.Options()
    rules, qualities = aci.make_colony(candidates, rng, options).search(quality, heuristic)
    guesses = rng.integers(candidates.blank, size=(options.ants * options.generations, 3))
    assert {candidates.owners[term] for term in rules[0]} - {-1} == {0, 1, 2}
    assert qualities[0] > quality(guesses).max() + 0.1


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
