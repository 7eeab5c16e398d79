import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import fuzzykb
from fuzzykb.estimators import SELECTOR_CLASSES
from fuzzykb.learners import SELECTORS
from fuzzykb.learners.config import LearnerConfig
from fuzzykb.learners.selectors import coa, dfs, fitness, swarm, woa
from fuzzykb.learners.selectors.perceptron import Perceptrons, PerceptronWrapper
from fuzzykb.tables import prepare

every_selector = pytest.mark.parametrize("name", SELECTORS)
PLANTED = {"x3", "x17", "x40"}


def planted(rows=300, columns=80, numeric=False):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(20, 2, (rows, columns))).add_prefix("x")
    score = frame["x3"] + frame["x17"] - frame["x40"] + rng.normal(size=rows)
    return frame.assign(y=score if numeric else np.where(score > 20, "ill", "well"))


def task_for(frame, select=None, **options):
    return LearnerConfig("aci", select, 0, options).start(prepare(frame))


def kept(frame, select, **options):
    return {variable.name for variable in task_for(frame, select, **options).data.inputs}


@every_selector
@pytest.mark.parametrize("numeric", [False, True])
def test_it_finds_planted_inputs_among_noise(name, numeric):
    frame = planted(numeric=numeric)
    found = kept(frame, name)
    assert found >= PLANTED
    assert len(found) < 20
    assert kept(frame, name, max_inputs=3) == PLANTED


@every_selector
def test_it_finds_a_category_and_an_input_that_is_bad_at_both_ends(name):
    frame = planted(600, 41).iloc[:, :12]
    frame["ward"] = np.random.default_rng(0).choice(list("abc"), 600)
    frame["y"] = (abs(frame["x5"] - 20) > 2) | (frame["ward"] == "b")
    assert kept(frame, name, max_inputs=2) == {"x5", "ward"}


@every_selector
def test_gaps_are_no_reason_to_keep_an_input(name):
    frame = planted(900, 41)
    frame.loc[(frame["y"] == "ill") & (frame.index % 20 > 0), "x0"] = np.nan
    assert kept(frame, name, max_inputs=3) == PLANTED


@pytest.mark.parametrize("stored", [0, 3000])
def test_fitness_is_a_ridge_models_error_and_the_share_kept(stored, monkeypatch):
    monkeypatch.setattr(fitness, "_MOST_STORED_COLUMNS", stored)
    frame = planted(100, 50, numeric=True)
    masks = np.array([np.isin(np.arange(50), subset) for subset in ([3], [3, 17, 20], [])])
    options = fitness.SelectorOptions(alpha=0.8)
    judge, expected = fitness.RidgeWrapper(task_for(frame), options), []
    frame = frame[[*(variable.name for variable in task_for(frame).data.inputs), "y"]]
    scaled = (frame - frame.mean()) / frame.std(ddof=0)
    for mask in masks[:2]:
        columns = scaled.iloc[:, :50].loc[:, mask]
        model = Ridge(100 * judge.ridge).fit(columns, scaled["y"])
        loss = 1 - model.score(columns, scaled["y"]) + judge.ridge * (model.coef_**2).sum()
        error = loss / (1 - (1 + mask.sum() / (1 + judge.ridge)) / 100) ** 2
        expected.append(0.8 * error + 0.2 * mask.mean())
    assert options.fitness(judge.errors, masks) == pytest.approx([*expected, np.inf])


def test_overlap_by_hand():
    densities = np.array([[0.5, 0.5, 0], [0.2, 0.2, 0.6], [0, 0.1, 0.9]])
    assert dfs.overlap(densities) == pytest.approx((0.4 + 1.0 + 0.7) / 3)


def test_overlap_of_two_normal_curves():
    y = np.arange(20_000) % 2
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(20 + 2 * y), "y": y})
    assert dfs.overlaps(task_for(frame)) == pytest.approx([2 * norm.cdf(-1)], abs=0.03)


def test_chimp_equations_by_hand():
    leaders = np.array([[1.0], [0.8], [0.6], [0.2]])
    # The distances are 0.8, 0.6, 0.4 and 0, so the four proposals are 0.6, 0.5, 0.4 and 0.2.
    assert coa.follow(leaders, np.array([[0.4]]), 0.5, 1.0, 0.5).item() == pytest.approx(0.425)
    assert [coa.boldness(done) for done in (0, 0.5, 1)] == [2.5, 1.875, 0]


def test_whale_equations_by_hand():
    best, other, own = np.array([0.8, 0.8]), np.array([0.3, 0.3]), np.array([0.2, 0.2])
    assert woa.encircle(best, other, own, np.array([0.5, -1.5]), 1.5) == pytest.approx([0.3, 0.675])
    assert woa.spiral(best, own, np.array([0, 0.5])) == pytest.approx([1.4, 0.8 - 0.6 * 1.648721])


@pytest.mark.parametrize("move", [coa.move, woa.move])
def test_the_moves_beat_as_many_random_ones(move):
    options = swarm.SwarmOptions(iterations=40)
    judge = fitness.RidgeWrapper(task_for(planted()), options)
    for seed in range(2):
        rng = np.random.default_rng(seed)
        start = rng.random((20, 80))
        moves = move, lambda leaders, positions, done, rng: rng.random(positions.shape)
        found = np.array([swarm.search(own, judge.errors, start, options, rng) for own in moves])
        assert np.diff(options.fitness(judge.errors, found)) > 0.02


@pytest.mark.parametrize("name", ["coa", "woa"])
def test_a_swarm_finds_two_inputs_that_matter_only_together(name):
    frame = planted(400, 41)
    assert kept(frame.assign(y=(frame["x1"] > 20) != (frame["x2"] > 20)), name, max_inputs=2) == {"x1", "x2"}


def test_the_perceptron_s_gradient_is_scikit_learn_s():
    rng = np.random.default_rng(0)
    matrix, y = rng.normal(size=(32, 4)), np.arange(32) % 3
    ours = Perceptrons(np.ones((1, 4), bool), 3, True, 0)
    peer = MLPClassifier((10, 10), "logistic", solver="sgd", alpha=0, momentum=0, learning_rate_init=1.0)
    peer.partial_fit(matrix, y, classes=[0, 1, 2])
    peer.coefs_, peer.intercepts_ = (
        [a[0].astype(float) for a in part] for part in (ours.weights, ours.biases)
    )
    peer.intercepts_ = [biases[0] for biases in peer.intercepts_]
    assert ours.layers(matrix)[-1][0] == pytest.approx(peer.predict_proba(matrix), abs=1e-6)
    peer.partial_fit(matrix, y)
    gradients = ours.gradients(matrix, np.eye(3)[y])
    for before, gradient, after in zip(ours.weights, gradients, peer.coefs_, strict=False):
        assert (before - gradient)[0] == pytest.approx(after, abs=1e-6)


def test_each_perceptron_of_a_group_sees_only_its_own_inputs():
    task = task_for(planted(300, 41))
    is_planted = np.array([variable.name in PLANTED for variable in task.data.inputs])
    errors = PerceptronWrapper(task).errors(np.array([is_planted, ~is_planted]))
    assert errors[0] < 0.2 < 0.35 < errors[1]


@every_selector
def test_awkward_tables_and_the_same_bytes(name, clinic):
    frame = clinic.rename(columns={"sugar": 'blood "sugar" 血糖'}).assign(constant=1, blank=np.nan)
    frame.loc[[5, 9], "ill"] = 2
    first, second = (fuzzykb.learn(frame, "ill", "aci", select=name) for _ in range(2))
    assert first.text == second.text
    assert f"{name} kept" in first.text
    assert "血糖" in first.model.inputs[0].name
    assert len(kept(planted(12, 120), name)) < 12
    assert kept(clinic[["sugar", "ill"]], name) == {"sugar"}


@every_selector
def test_the_estimator_keeps_what_the_option_keeps(name, clinic):
    made = SELECTOR_CLASSES[f"{name.upper()}Selector"](max_inputs=2).set_output(transform="pandas")
    inputs = clinic.drop(columns="ill")
    inputs.insert(0, "constant", 1)
    assert made.fit_transform(inputs, clinic["ill"]).equals(clinic[["sugar", "smoker"]])


@parametrize_with_checks(
    [
        made(**({"iterations": 2} if hasattr(made, "iterations") else {}))
        for made in SELECTOR_CLASSES.values()
    ],
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("numeric", [False, True])
def test_the_perceptron_is_evaluated_on_selected_inputs(numeric):
    found = fuzzykb.evaluate(
        planted(numeric=numeric), "y", "mlp", select="coa", max_inputs=3, folds=2, jobs=1
    )
    entry = found.results[0]
    assert (entry["method"], entry["inputs"]) == ("mlp + coa", 3)
    assert entry["r_squared" if numeric else "accuracy"] > 0.85
