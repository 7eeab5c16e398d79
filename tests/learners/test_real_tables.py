"""Each learner and the main job on scikit-learn's own real tables, which need no other folder."""

from functools import cache

import pandas as pd
import pytest
from sklearn import datasets
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, roc_auc_score

import fuzzykb
from fuzzykb.learners import METHODS, SELECTORS


@cache
def parted(name):
    """Two thirds to learn from, and a third that is held out. Classes have their names."""
    found = getattr(datasets, f"load_{name}")(
        as_frame=True, **({"scaled": False} if name == "diabetes" else {})
    )
    frame = found.frame.sample(frac=1, random_state=0)
    if name != "diabetes":
        frame["target"] = found.target_names[frame["target"]]
    return frame[len(frame) // 3 :], frame[: len(frame) // 3]


def accuracy(kb, held_out):
    """An unanswered patient counts as wrong."""
    return (kb.predict(held_out)["target"] == held_out["target"]).fillna(False).mean()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("table", "least"), [("breast_cancer", 0.88), ("wine", 0.8)])
def test_a_method_does_far_better_than_the_commonest_class(method, table, least):
    """That class has 63% of the tumours and 40% of the wines."""
    training, held_out = parted(table)
    assert accuracy(fuzzykb.learn(training, method=method), held_out) >= least


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_selector_drops_inputs_and_keeps_the_accuracy(selector):
    training, held_out = parted("breast_cancer")
    kb = fuzzykb.learn(training, select=selector)
    assert len(kb.model.inputs) <= 15
    assert accuracy(kb, held_out) >= 0.9


@pytest.mark.parametrize("method", ["scorecard", "anfis", "anfis-ga"])
def test_a_number_is_learned_nearly_as_well_as_by_least_squares(method):
    training, held_out = parted("diabetes")
    found = fuzzykb.learn(training, method=method).predict(held_out, guess=True)["target"]
    line = LinearRegression().fit(training.iloc[:, :-1], training["target"])
    assert r2_score(held_out["target"], found) >= line.score(held_out.iloc[:, :-1], held_out["target"]) - 0.08


def test_learn_check_predict_and_explain_from_the_command_line(run, tmp_path):
    training, held_out = parted("breast_cancer")
    training.to_csv("training.csv", index=False)
    held_out.drop(columns="target").to_csv("new.csv", index=False)
    run("learn", "training.csv", "-o", "tumours.rules")
    run("check", "tumours.rules")
    run("predict", "tumours.rules", "new.csv", "-o", "answers.csv")
    answers, kb = pd.read_csv("answers.csv").fillna({"target:malignant": 0.5}), fuzzykb.load("tumours.rules")
    assert len(kb.rules) <= 12
    assert (answers["target"] == held_out["target"].to_numpy()).mean() >= 0.93
    assert roc_auc_score(held_out["target"] == "malignant", answers["target:malignant"]) >= 0.98
    sickest = answers["target:malignant"].idxmax()
    typed = [f"{variable.name}={held_out[variable.name].iloc[sickest]}" for variable in kb.model.inputs]
    explained = run("explain", "tumours.rules", *typed).stdout
    assert "malignant" in explained.splitlines()[0]
    assert answers["rule"][sickest] in explained
