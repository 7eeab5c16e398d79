from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import fuzzykb
from fuzzykb.learners.anfis import evolution, hybrid
from fuzzykb.learners.anfis import genetic as anfis_ga
from fuzzykb.learners.anfis import method as anfis
from fuzzykb.learners.anfis.network import Objective, SugenoNetwork
from fuzzykb.learners.config import LearnerConfig
from fuzzykb.tables import prepare

both_methods = pytest.mark.parametrize("method", ["anfis", "anfis-ga"])


def curved(rows=400, classes=0):
    """A surface that no plane fits, on very different scales, with a category."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "platelets": rng.uniform(1e5, 4e5, rows).round(-3),
            "gravity": rng.uniform(1.0, 1.04, rows).round(4),
            "ward": rng.choice(list("abc"), rows),
        }
    )
    y = 20 * np.sin(frame["platelets"] / 5e4) + 500 * frame["gravity"] + 8 * (frame["ward"] == "b")
    y += rng.normal(size=rows)
    return frame.assign(y=pd.qcut(y, classes, list("pqr")[:classes]).astype(str) if classes else y)


def task_for(frame):
    return LearnerConfig("anfis").start(prepare(frame))


def trained(frame, **options):
    return anfis.trained(task_for(frame), anfis.Options(**options), lambda share: None)


def random_problem(classes):
    rng = np.random.default_rng(0)
    columns, goals = np.vstack([np.ones(50), rng.normal(size=(3, 50))]), rng.choice([-1.0, 1.0], (2, 50))
    objective = Objective(columns[1:3], columns, goals, rng.dirichlet(np.ones(50)), classes, 0.1, 0.02)
    return SugenoNetwork(
        rng.normal(size=(3, 2)), rng.uniform(0.5, 2, (3, 2)), rng.normal(size=(2, 3, 4))
    ), objective


def test_the_five_layers_by_hand():
    network = SugenoNetwork(
        np.array([[0.0], [3.0]]), np.array([[1.0], [1.0]]), np.array([[[1.0, 2.0], [10.0, -1.0]]])
    )
    # At x = 1 the rules fire to exp(-0.5) and exp(-2), and give 3 and 9.
    expected = (0.606531 * 3 + 0.135335 * 9) / (0.606531 + 0.135335)
    assert network.scores(np.ones((1, 1)), np.ones((2, 1))).item() == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize("classes", [False, True])
def test_the_gradient_is_the_slope_of_the_loss(classes):
    network, objective = random_problem(classes)
    genes = anfis_ga.encoded(network)
    steps = 1e-6 * np.eye(len(genes))[:12]
    above, below = (objective.loss(anfis_ga.decoded(genes + sign * steps, network)) for sign in (1, -1))
    assert objective.gradient(network).ravel() == pytest.approx((above - below) / 2e-6, abs=1e-7)


def test_least_squares_minimises_the_loss_and_one_rule_is_ridge_regression():
    network, objective = random_problem(False)
    best = objective.least_squares(network, objective.penalty(3))
    for nudge in np.random.default_rng(0).normal(0, 1e-4, (20, 2, 3, 4)):
        assert objective.loss(replace(best, coefficients=best.coefficients + nudge)) > objective.loss(best)
    single = objective.least_squares(hybrid.clustered(objective, 1, None), objective.penalty(1))
    peer = Ridge(0.1).fit(objective.columns[1:].T, objective.goals.T, objective.shares)
    assert single.coefficients[:, 0] == pytest.approx(np.c_[peer.intercept_, peer.coef_])


def test_clusters_become_rules_and_leave_the_global_generator_alone():
    rng = np.random.default_rng(0)
    premises = np.r_[rng.normal(-2, 0.3, 300), rng.normal(2, 0.3, 300)][None]
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    network = hybrid.clustered(Objective(premises, premises, premises, np.ones(600), False), 2, rng)
    assert np.sort(network.centres.ravel()) == pytest.approx([-2, 2], abs=0.05)
    assert network.sigmas.ravel() == pytest.approx([0.3, 0.3], abs=0.15)
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


def test_it_predicts_the_mackey_glass_series_as_jang_did():
    """x(t + 6) from four earlier values, with 16 rules, 500 rows to learn from and 500 to check."""
    series, step, delay = [0.0] * 1700 + [1.2], 0.01, 1700
    for _ in range(112_400):
        past = series[-1 - delay]
        series.append(series[-1] + step * (0.2 * past / (1 + past**10) - 0.1 * series[-1]))
    x, times = np.array(series[delay::100]), np.arange(118, 1118)
    frame = pd.DataFrame({f"x{lag}": x[times + lag] for lag in (-18, -12, -6, 0, 6)})
    kb = fuzzykb.learn(frame[:500], "x6", "anfis", max_rules=16, max_conditions=4, epochs=500)
    errors = kb.predict(frame[500:])["x6"].to_numpy(float) - frame["x6"][500:]
    assert np.sqrt((errors**2).mean()) / frame["x6"].std() < 0.007


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_file_gives_the_trainers_scores_to_the_rounding(classes):
    frame = curved(classes=classes)
    _, network, objective, _ = trained(frame)
    own, data = network.scores(objective.premises, objective.columns), task_for(frame).data
    found = fuzzykb.learn(frame, "y", "anfis").predict(frame.iloc[data.rows])
    if classes:
        written = found[[f"y:{category.label}" for category in data.target.categories]].to_numpy(float).T
        assert (written if classes > 2 else written[1:] - written[:1]) == pytest.approx(own, abs=0.1)
    else:
        assert found["y"].to_numpy(float) == pytest.approx(
            frame["y"].mean() + frame["y"].std(ddof=0) * own[0], abs=0.2
        )


@both_methods
def test_it_fits_a_curve_within_its_limits(method):
    frame = curved(600)
    kb = fuzzykb.learn(frame[:400], "y", method, max_rules=4, max_conditions=1)
    assert (kb.predict(frame[400:])["y"] - frame["y"][400:]).std() < 1.5
    assert len(kb.rules) <= 4
    assert [variable.name for variable in kb.model.inputs if variable.terms] == ["platelets"]


def test_it_uses_eight_inputs_or_all_that_a_selector_keeps():
    frame = pd.DataFrame(np.random.default_rng(0).normal(20, 2, (300, 40))).add_prefix("x")
    frame["y"] = frame.iloc[:, :15].sum(axis=1)
    counts = [
        len(fuzzykb.learn(frame, "y", "anfis", **options).model.inputs)
        for options in ({}, {"select": "woa"}, {"select": "woa", "max_inputs": 5})
    ]
    assert counts == [8, 15, 5]


@both_methods
def test_categories_alone_give_one_rule_and_a_note(method, clinic):
    kb = fuzzykb.learn(clinic[["smoker", "ill"]], method=method)
    assert len(kb.rules) == 1
    assert any("one rule for everyone" in note for note in kb.notes)
    assert kb.explain({"smoker": "yes"}).answer == 1


def test_genetic_operators_by_hand():
    assert evolution.roulette(np.array([3.0, 4.0])) == pytest.approx([0.880797, 0.119203], 1e-5)
    children = evolution.crossed(np.array([[1.0, 1, 1]]), np.array([[3.0, 3, 3]]), np.array([[0, 0.5, 1]]))
    assert children == pytest.approx(np.array([[4.4, 2, -0.4], [-0.4, 2, 4.4]]))


def test_the_genetic_search_beats_as_many_random_chromosomes():
    found, rng, tried = trained(curved(200)), np.random.default_rng(0), []
    premises = anfis_ga.Premises(found.objective, np.arange(200) % 5, 3, 1)

    def cost(genes):
        tried.append(len(genes))
        return premises.cost(genes)

    best = evolution.evolve(cost, premises.random(25, rng), 0.2, 20, 20, rng)
    assert premises.cost(best[None])[0] < 0.95 * premises.cost(premises.random(sum(tried), rng)).min()


def test_the_genetic_search_finds_a_condition_that_anfis_passes_over():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(10, 20, (900, 3)), columns=list("abc"))
    frame["y"] = 3 * frame["a"] + frame["b"] + 4 * np.sin(frame["c"]) + rng.normal(0, 0.3, 900)
    files = (fuzzykb.learn(frame[:500], "y", method, max_conditions=1) for method in ("anfis", "anfis-ga"))
    plain, genetic = ((kb.predict(frame[500:])["y"] - frame["y"][500:]).std() for kb in files)
    assert genetic < plain / 2


def test_the_genetic_search_finds_conditions_on_inputs_that_the_formulas_leave_out():
    frame = pd.DataFrame(np.random.default_rng(0).uniform(10, 20, (1000, 12))).add_prefix("x")
    agree = (frame["x0"] > 15) == (frame["x1"] > 15)
    frame["y"] = np.where(agree, 1, -1) * (frame["x2"] - 15) + frame["x2"] + frame["x3"]
    files = (fuzzykb.learn(frame[:500], "y", method) for method in ("anfis", "anfis-ga"))
    plain, genetic = ((kb.predict(frame[500:], guess=True)["y"] - frame["y"][500:]).std() for kb in files)
    assert genetic < 0.7 * plain


def test_a_blank_input_without_an_upper_limit_gives_no_huge_score(clinic):
    kb = fuzzykb.learn(clinic, method="anfis")
    for guess in (False, True):
        assert not (kb.predict(clinic.assign(sugar=np.nan), guess=guess)["ill:1"].abs() > 10).any()
