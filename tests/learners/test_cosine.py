"""The paper's equations on a hand-worked table, and what must not leak into the score."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import fuzzykb
from fuzzykb.learners.config import LearnerConfig
from fuzzykb.learners.cosine import histograms
from fuzzykb.learners.cosine import method as cosine
from fuzzykb.learners.cosine.farthest import farthest_pair
from fuzzykb.learners.cosine.similarity import ScaledPatients
from fuzzykb.model import Input
from fuzzykb.tables import prepare

VALUES = np.array([[2.0, 4, 8, 10], [20, 10, 40, 50]])
ILL = np.array([False, False, True, True])
SPACE = ScaledPatients.of((Input("a"), Input("b")), VALUES)
POINTS = SPACE.points(VALUES)


def test_scaling_extremes_and_both_kinds_of_score():
    assert POINTS.tolist() == [[0.2, 0.4], [0.4, 0.2], [0.8, 0.8], [1, 1]]  # equation 1
    healthy, ill = cosine.references(POINTS * [1, 0.5], ILL, 1)  # equations 2 and 3
    assert (healthy.tolist(), ill.tolist()) == ([0.2, 0.2], [1, 0.5])
    dot = SPACE.score(POINTS[0], POINTS, by_length=False)
    assert dot.factors == pytest.approx([0.02, 0.008])  # in the patient's units
    assert dot.values(POINTS) == pytest.approx([0.2, 0.16, 0.48, 0.6])  # equations 4 and 5
    angle = SPACE.score(np.array([0.6, 0.8]), POINTS, by_length=True)
    assert angle.values(np.array([[0.3, 0.4], [1, 0]])) == pytest.approx([1, 0.6])


def test_histograms_and_the_cut():
    members = np.array([0, 0, 0, 1, 1, 1, 1, 0], bool)
    centres, shares = histograms.histogram_shares(np.repeat([1.0, 3.0], 4), members, np.ones(8))
    assert (centres.tolist(), shares.tolist()) == ([1, 3], [0.3, 0.7])  # (1 + 0.5) / 5 and (3 + 0.5) / 5
    degrees = np.array([[0.9, 0.42, 0.2], [0.1, 0.58, 0.8]])
    assert histograms.best_cut(degrees, np.array([0, 0, 1]), np.ones(3), default=0) == (0.6, 3)


@pytest.mark.parametrize("width", [1, 3, 40])
def test_the_farthest_pair_is_that_of_the_full_matrix(width):
    rng = np.random.default_rng(width)
    first, second = rng.uniform(size=(2500, width)), rng.uniform(size=(2000, width))
    distances = cdist(first, second)
    assert distances[farthest_pair(first, second)] == pytest.approx(distances.max())


def test_the_farthest_pair_of_many_patients_needs_little_memory():
    first, second = np.random.default_rng(0).normal(size=(2, 35_000, 10))
    tracemalloc.start()
    farthest_pair(first, second)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


@pytest.mark.parametrize("true_cosine", [False, True])
def test_the_written_formula_gives_the_scores_that_were_learned_from(true_cosine, clinic, monkeypatch):
    seen, shares = [], cosine.histogram_shares
    monkeypatch.setattr(cosine, "histogram_shares", lambda *given: seen.append(given[0]) or shares(*given))
    kb = fuzzykb.learn(clinic, method="cosine", true_cosine=true_cosine)
    clinic = clinic.iloc[LearnerConfig("cosine").start(prepare(clinic)).data.rows]
    for row in range(3):
        values = {value["name"]: value["value"] for value in kb.explain(clinic.iloc[row]).to_dict()["values"]}
        assert values["score"] == pytest.approx(seen[0][row], abs=0.03 * seen[0].std())


def test_a_class_s_own_histogram_stays_level_beyond_its_peak():
    scores, members = np.repeat([0.0, 1, 2, 3, 4], 5), np.repeat([0, 0, 1, 1, 0], 5) > 0
    members[5:7] = True
    centres, heights = histograms.own_histogram(scores * 0.75, members, np.ones(25))
    # The class's scores are 0.75 twice, and 1.5 and 2.25 five times each.
    assert (centres.tolist(), heights.tolist()) == ([0, 1, 2, 3], [0.08, 0.64, 1, 1])


def test_every_cut_moves_the_answers(clinic):
    rarer = clinic["ill"].value_counts().idxmin()
    files = (fuzzykb.learn(clinic, method="cosine", cut=cut) for cut in (0.15, 0.3, 0.5, 0.8))
    counts = [(kb.predict(clinic)["ill"] == rarer).sum() for kb in files]
    assert (np.diff(counts) < 0).all()


def test_a_patient_beyond_the_sickest_is_still_ill(clinic):
    kb = fuzzykb.learn(clinic, method="cosine")
    assert kb.predict(clinic.assign(sugar=400))["ill"].eq(1).all()


def test_shuffled_labels_do_no_better_than_the_commonest_class(data):
    frame = pd.read_csv(data / "pid.csv")
    frame["Outcome"] = np.random.default_rng(0).permutation(frame["Outcome"])
    result = fuzzykb.evaluate(frame, "Outcome", "cosine", folds=5, jobs=1).results[0]
    assert result["accuracy"] < 500 / 768 + 0.005


def test_one_reference_patient_is_announced_and_one_classifier_needs_two_classes(clinic):
    assert "patient's record" in fuzzykb.learn(clinic, method="cosine", classifier=2, extremes=1).text
    with pytest.raises(fuzzykb.FuzzyKBError, match="two classes"):
        fuzzykb.learn(clinic.assign(ill=clinic.index % 3), method="cosine", classifier=1)
