"""The figures that stand here as numbers are those of scikit-survival 0.28 and lifelines 0.30 on the same cohorts."""

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, true_risks

import fuzzykb
from fuzzykb.evaluation.concordance import concordant_pairs
from fuzzykb.evaluation.differences import difference, timed_interval
from fuzzykb.evaluation.metrics import Sample
from fuzzykb.evaluation.survival import timed_influences
from fuzzykb.learners.survival.cox import PartialLikelihood, baseline_risks, fit_cox
from fuzzykb.learners.survival.proportionality import drifts
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model.events import Event
from fuzzykb.tables.survival.reading import FollowUp

RULES = fuzzykb.KnowledgeBase("""input marker input smoker one of no, yes
output risk = round(marker / 200 + (if smoker is yes then 0.1 else 0), 9) predicts event within 505 timed by time""")


def parts(frame):
    rows = np.array([frame["marker"], frame["smoker"] == "yes", frame["noise"]], float)
    return RiskSets(frame["time"].to_numpy(), frame["event"].to_numpy() == 1), rows


def sample_of(frame, risks, patients=None):
    follow_up = FollowUp(frame["time"].to_numpy(), frame["event"].to_numpy() == 1, Event("event"), (), (505,))
    zeros, patients = np.zeros(len(frame), int), np.arange(len(frame)) if patients is None else patients
    return Sample(frame["event"].to_numpy(), zeros, np.c_[risks], patients, zeros, (), True, True, follow_up)


def test_the_figures_of_a_file():
    [tied], [untied] = (fuzzykb.evaluate(cohort(step=step), rules=RULES).results for step in (10, 1e-6))
    expected = {
        "c_index": 0.65326897,
        "observed": 0.33689676,
        "calibration_slope": 2.09375549,
        "calibration_intercept": 0.05159737,
    }
    assert {name: tied[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    assert tied["observed_to_expected"] == pytest.approx(0.33689676 / RULES.predict(cohort())["risk"].mean())
    assert untied["brier"] == pytest.approx(0.2081872546566958, abs=1e-9)
    # Where an event and a censoring tie, scikit-survival weighs the event as if it came second.
    assert tied["brier"] == pytest.approx(0.20866565, abs=0.001)


def test_the_errors_are_greenwoods_and_the_sandwich():
    for step, name, error in ((10, "observed", 0.02534294), (1e-6, "calibration_slope", 0.39586550)):
        frame = cohort(step=step)
        found = timed_influences(sample_of(frame, RULES.predict(frame)["risk"].to_numpy(float)))
        assert np.linalg.norm(found[name].by_row) == pytest.approx(error, rel=1e-4)


def test_cox_and_breslow():
    sets, rows = parts(cohort())
    coefficients = fit_cox(sets, rows).coefficients
    assert coefficients == pytest.approx([0.04473482, 0.74156141, 0.00027572], abs=1e-5)
    totals = coefficients @ rows
    assert baseline_risks(sets, totals - totals[0], 505) == pytest.approx(0.23763244, abs=1e-5)
    searching = PartialLikelihood(sets)
    searching.ridge = 0.0
    quick = searching.fit(np.vstack([np.ones(400), rows]), np.zeros(4, int), np.zeros(4)).coefficients[1:]
    assert quick == pytest.approx(coefficients, rel=0.01, abs=1e-4)


def test_the_test_of_proportional_hazards():
    assert drifts(*parts(cohort(step=1e-6)))[2] == pytest.approx([0.127915, 0.576786, 0.494886], abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_concordance_equals_a_count_of_every_pair(seed):
    rng = np.random.default_rng(seed)
    times, scores, happened = rng.integers(8, size=60), rng.integers(3**seed, size=60), rng.random(60) < 0.6
    pairs = happened[:, None] & ((times[:, None] < times) | ((times[:, None] == times) & ~happened))
    right = pairs * (np.sign(scores[:, None] - scores) + 1) / 2
    expected = [own.sum(axis=0) + own.sum(axis=1) for own in (right, pairs)]
    assert np.array(concordant_pairs(times, happened, scores)) == pytest.approx(np.array(expected))


def test_intervals_cover_the_truth_even_with_repeated_rows():
    def figures(frame, patients=None):
        first = sample_of(frame, true_risks(frame, 600), patients)
        found, gaps = (
            timed_influences(first),
            difference(first, sample_of(frame, frame["marker"] / 150, patients)),
        )
        values = {name: own.value for name, own in found.items()} | {
            f"gap {n}": gaps[n] for n in gaps["intervals"]
        }
        ends = {name: timed_interval(first, name, own) for name, own in found.items()}
        return values, ends | {f"gap {name}": own for name, own in gaps["intervals"].items()}

    truth, covered = figures(cohort(40_000, 1000))[0], []
    for seed in range(100):
        ends = figures(pd.concat([cohort(200, seed)] * 2), np.tile(np.arange(200), 2))[1]
        covered.append({name: own[0] <= truth[name] <= own[1] for name, own in ends.items() if own})
    shares = pd.DataFrame(covered).mean()
    assert shares.min() >= 0.92 and shares.mean() < 0.98


def test_net_benefit_without_censoring_is_the_plain_count():
    frame = cohort().assign(event=1)
    risks, ill = RULES.predict(frame)["risk"].astype(float), frame["time"] <= 505
    curve = fuzzykb.evaluate(frame, rules=RULES).decision_curve
    expected = [((risks >= p) * (ill - ~ill * p / (1 - p))).mean() for p in curve["thresholds"]]
    assert curve["net_benefit"]["rules"] == pytest.approx(expected)
