"""Figures, 95% intervals and curves, against textbook methods and values worked by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

from fuzzykb.evaluation import curves
from fuzzykb.evaluation.intervals import intervals
from fuzzykb.evaluation.metrics import Sample, calibration_line, fold_auc, measure


def sample_of(y, answer, scores, events=(1,)):
    scores, count = np.array(scores, float), len(y)
    scores = np.column_stack([1 - scores, scores]) if events == (1,) else scores.reshape(count, -1)
    return Sample(
        np.array(y), np.array(answer), scores, np.arange(count), np.zeros(count, int), events, bool(events)
    )


def ends(sample):
    return intervals(sample, measure(sample))


def risks(count, seed=0):
    rng = np.random.default_rng(seed)
    chances = expit(rng.normal(-0.7, 1.5, count))
    return sample_of((rng.random(count) < chances).astype(int), (chances > 0.5).astype(int), chances)


# 20 true and 10 false positives, 60 true and 5 false negatives, and no answer for 2 who are ill and 3 who are well.
COUNTED = sample_of(
    *np.repeat([[1, 0, 0, 1, 1, 0], [1, 1, 0, 0, -1, -1]], [20, 10, 60, 5, 2, 3], axis=1), [0.5] * 100
)
SHARES = {
    "answered": (95, 100),
    "accuracy": (80, 100),
    "sensitivity": (20, 27),
    "specificity": (60, 73),
    "ppv": (20, 30),
    "npv": (60, 65),
}


def clopper_pearson(part, whole):
    return np.array(stats.binomtest(part, whole).proportion_ci(0.95))


@pytest.mark.parametrize("name", SHARES)
def test_a_share_of_patients_has_clopper_and_pearsons_interval(name):
    part, whole = SHARES[name]
    assert measure(COUNTED)[name] == pytest.approx(part / whole)
    assert ends(COUNTED)[name] == pytest.approx(clopper_pearson(part, whole))


def test_figures_that_are_built_from_shares():
    jaccard, recalls = clopper_pearson(20, 37), np.array([20 / 27, 60 / 73])
    assert ends(COUNTED)["f1"] == pytest.approx(2 * jaccard / (1 + jaccard))
    reach = np.hypot(clopper_pearson(20, 27) - recalls[0], clopper_pearson(60, 73) - recalls[1]) / 2
    assert ends(COUNTED)["balanced_accuracy"] == pytest.approx(recalls.mean() + reach * [-1, 1])


def test_all_right_or_all_wrong_still_has_an_interval_and_one_patient_has_none():
    perfect = sample_of([0, 1] * 5, [0, 1] * 5, [0, 1] * 5)
    assert ends(perfect)["accuracy"] == pytest.approx(clopper_pearson(10, 10))
    assert ends(perfect)["kappa"][1] == ends(perfect)["auc"][1] == 1
    assert ends(replace(perfect, answer=1 - perfect.answer))["accuracy"] == pytest.approx(
        clopper_pearson(0, 10)
    )
    assert ends(replace(perfect, patients=np.zeros(10, int))) == {}


def test_repeating_each_patients_row_narrows_no_interval():
    once = risks(150)
    for name, own in ends(once.take(np.arange(150).repeat(4))).items():
        assert own == pytest.approx(ends(once)[name], abs=1e-3), name


def test_cross_validation_widens_the_intervals():
    plain = risks(200)
    folded = ends(replace(plain, folds=np.arange(200) % 2))
    for name, factor in (("accuracy", 1.25), ("calibration_slope", 1.6)):
        assert np.ptp(folded[name]) == pytest.approx(factor * np.ptp(ends(plain)[name]))


def test_the_slopes_interval_is_students_with_the_jackknifes_variance():
    """The risks are too extreme, so that the jackknife's variance exceeds the model's own."""
    sample = risks(120, seed=1)
    chances = sample.scores[:, 1].copy()
    chances[np.flatnonzero(sample.y == 0)[:2]] = 0.995
    sample = sample_of(sample.y, sample.answer, chances)
    slope = calibration_line(sample, 1)[2]
    steps = np.array([calibration_line(sample.take(np.arange(120) != at), 1)[2] - slope for at in range(120)])
    reach = stats.t.ppf(0.975, sample.y.sum() - 1) * np.sqrt(steps @ steps)
    assert np.array(ends(sample)["calibration_slope"]) - slope == pytest.approx([-reach, reach], rel=0.1)


def test_in_a_large_sample_the_slope_has_walds_interval():
    sample = risks(4000)
    log_odds, intercept, slope = calibration_line(sample, 1)
    design, chances = np.column_stack([np.ones(4000), log_odds]), expit(intercept + slope * log_odds)
    assert log_odds == pytest.approx(logit(sample.scores[:, 1]))
    assert design.T @ (sample.y - chances) == pytest.approx([0, 0], abs=0.5)
    error = np.linalg.inv(design.T * chances * (1 - chances) @ design)[1, 1] ** 0.5
    assert ends(sample)["calibration_slope"] == pytest.approx(
        slope + np.array([-1.96, 1.96]) * error, abs=0.05 * error
    )


def test_there_is_no_slope_for_one_risk_or_for_classes_that_never_overlap():
    for chances in ([0.3] * 4, [0.1, 0.4, 0.4, 0.9], [0.9, 0.4, 0.4, 0.1]):
        assert calibration_line(sample_of([0, 0, 1, 1], [0] * 4, chances), 1) is None


def bootstrap_widths(figures, count):
    draws = np.random.default_rng(0).integers(count, size=(600, count))
    return {name: 3.92 * np.std([figure(rows) for rows in draws]) for name, figure in figures.items()}


def test_in_a_large_sample_intervals_are_as_wide_as_the_bootstraps():
    sample = risks(2000)
    y, said, chances = sample.y, sample.answer, sample.scores[:, 1]
    figures = {
        "auc": lambda r: (
            (stats.rankdata(chances[r])[y[r] == 1].mean() - (y[r].sum() + 1) / 2) / (y[r] == 0).sum()
        ),
        "brier": lambda r: np.mean((chances[r] - y[r]) ** 2),
        "kappa": lambda r: (
            1 - np.mean(y[r] != said[r]) / np.mean(y[r] + said[r] - 2 * y[r].mean() * said[r].mean())
        ),
    }
    truth = np.random.default_rng(1).normal(50, 10, 2000)
    errors = np.random.default_rng(2).uniform(-9, 9, 2000)
    of_numbers = {
        "mae": lambda r: np.abs(errors[r]).mean(),
        "rmse": lambda r: np.sqrt(np.mean(errors[r] ** 2)),
        "r_squared": lambda r: 1 - np.mean(errors[r] ** 2) / truth[r].var(),
    }
    for own, wanted in ((sample, figures), (sample_of(truth, [0] * 2000, truth + errors, ()), of_numbers)):
        found, values = ends(own), measure(own)
        for name, width in bootstrap_widths(wanted, 2000).items():
            assert values[name] == pytest.approx(wanted[name](np.arange(2000))), name
            assert found[name] == pytest.approx(
                values[name] + np.array([-0.5, 0.5]) * width, abs=0.08 * width
            ), name


def test_three_classes_add_up_their_brier_scores_and_average_the_rest():
    scores = np.eye(3)[[0, 0, 1, 2, 2, 2]] * 0.7 + 0.1
    figures = measure(sample_of([0, 0, 1, 1, 2, 2], [0, 0, 1, 2, 2, 2], scores, (0, 1, 2)))
    expected = {"sensitivity": 5 / 6, "specificity": 11 / 12, "ppv": 8 / 9, "npv": 14 / 15, "kappa": 0.75}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert figures["brier"] == pytest.approx((5 * 0.06 + 1.46) / 6)


def test_an_auc_is_averaged_over_folds_and_pooled_where_no_fold_has_both_classes():
    sample = sample_of([0, 1, 0, 1], [0] * 4, [0.1, 0.2, 0.8, 0.9])
    assert [fold_auc(replace(sample, folds=np.array(own))) for own in ([0, 0, 1, 1], [0, 1, 0, 1])] == [
        1,
        0.75,
    ]


def test_curves_count_no_answer_as_a_miss_or_a_false_alarm():
    assert curves.operating_point(COUNTED, 1) == pytest.approx((13 / 73, 20 / 27))
    benefits = curves.net_benefits(COUNTED, np.array([0.2, 0.5, 0.6]))
    assert benefits["everyone"] == pytest.approx([0.27 - 0.73 / 4, -0.46, 0.27 - 0.73 * 1.5])
    assert benefits["answer"] == pytest.approx([0.2 - 0.13 / 4, 0.07, 0.2 - 0.13 * 1.5])
    assert benefits["probability"] == pytest.approx([*benefits["everyone"][:2], 0])
    false, true = curves.roc(sample_of([0, 1, 0, 1], [0] * 4, [0.1, 0.2, 0.8, 0.9]), 1)
    assert (false.tolist(), true.tolist()) == ([0, 0, 0.5, 0.5, 1], [0, 0.5, 0.5, 1, 1])


@pytest.mark.parametrize(
    ("predicted", "sizes"),
    [
        (range(19), [19]),
        (range(20), [10, 10]),
        (range(205), [20] * 9 + [25]),
        ([0] * 15 + [1] * 10, [15, 10]),
        ([0] * 15 + [1] * 9, [24]),
    ],
)
def test_a_calibration_point_stands_for_ten_patients_or_more_and_ties_stay_together(predicted, sizes):
    values = np.array(predicted, float)
    means, observed, found = curves.calibration(values[::-1], 2 * values[::-1])
    assert found.tolist() == sizes
    assert (means[0], observed[-1]) == pytest.approx(
        (values[: sizes[0]].mean(), 2 * values[-sizes[-1] :].mean())
    )


def test_the_slopes_variance_is_at_least_the_models_own():
    """Risks that are wrong only in the middle give the jackknife little to vary."""
    chances = np.linspace(0.02, 0.9, 40)
    y = (np.arange(40) >= 24) ^ np.isin(np.arange(40), [19, 21, 23, 24, 26, 28])
    sample = sample_of(y.astype(int), [0] * 40, chances)
    log_odds, intercept, slope = calibration_line(sample, 1)
    design, fitted = np.column_stack([np.ones(40), log_odds]), expit(intercept + slope * log_odds)
    reach = (
        stats.t.ppf(0.975, y.sum() - 1)
        * np.linalg.inv(design.T * fitted * (1 - fitted) @ design)[1, 1] ** 0.5
    )
    assert ends(sample)["calibration_slope"] == pytest.approx((slope - reach, slope + reach))


def test_perfect_answers_leave_only_the_doubt_of_a_small_sample():
    """Each fold ranks its own patients rightly, on a scale of its own. The last has one class, so it ranks nobody."""
    y, folds = [0, 1] * 10 + [0] * 3, np.repeat([0, 1, 2], [10, 10, 3])
    sample = replace(sample_of(y, y, [0.1, 0.2] * 5 + [0.8, 0.9] * 5 + [0.99] * 3), folds=folds)
    doubt = 1 - clopper_pearson(10, 10)[0]
    assert intervals(sample, {"auc": 1.0})["auc"] == pytest.approx((1 - 1.25 * 2**0.5 * doubt, 1))
    assert ends(sample.take(slice(10)))["kappa"] == pytest.approx((1 - doubt / (1 - doubt), 1))


def test_three_classes_that_are_all_right_or_all_wrong():
    y, doubt = np.arange(30) % 3, 1 - clopper_pearson(10, 10)[0]
    right, wrong = (ends(sample_of(y, said, np.eye(3)[said], (0, 1, 2))) for said in (y, (y + 1) % 3))
    assert right["sensitivity"] == pytest.approx((1 - doubt / 3**0.5, 1))
    assert right["f1"] == pytest.approx((1 - doubt / (2 - doubt) * (2 / 3) ** 0.5, 1))
    assert right["brier"] == pytest.approx(2 * clopper_pearson(0, 30))
    assert wrong["brier"] == pytest.approx(2 * clopper_pearson(30, 30))


def test_the_errors_of_a_number_count_as_shares_of_one_and_a_half_times_the_worst():
    errors, truth = np.array([0, 0.02, 0.01, 0.005] * 5), np.arange(20.0)
    found = ends(sample_of(truth, [0] * 20, truth + errors, ()))
    for name, power in (("mae", 1), ("rmse", 2)):
        as_brier = ends(sample_of([0] * 20, [0] * 20, (errors / 0.03) ** (power / 2)))["brier"]
        assert found[name] == pytest.approx(0.03 * np.array(as_brier) ** (1 / power))
    assert "mae" not in ends(sample_of(truth, [0] * 20, truth, ()))
