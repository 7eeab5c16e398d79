import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import fuzzykb
from fuzzykb.estimators import (
    ACIClassifier,
    RuleFileClassifier,
    RuleFileRegressor,
    ScorecardClassifier,
    ScorecardRegressor,
    UnansweredWarning,
)

RULES = fuzzykb.KnowledgeBase("""input sugar range 20 to 800
output ill one of sick = 1, well = 0 by points doubling odds every 10
rule base: always ill is well with 10 points
rule sweet: if sugar > 125 then ill is sick with 30 points""")
PATIENTS = pd.DataFrame({"sugar": [200, 90, 7.8, 100]})


@pytest.mark.parametrize("made", [ScorecardClassifier, ACIClassifier])
def test_text_and_gaps_in_a_pipeline_a_search_and_a_pickle(made, clinic):
    X, y = clinic.drop(columns="ill"), clinic["ill"]
    X.loc[::10, "sugar"] = np.nan
    y = y.map({0: "well", 1: "sick"})
    pipeline = make_pipeline(FunctionTransformer(), made(unanswered="guess"))
    search = GridSearchCV(
        pipeline, {f"{made.__name__.lower()}__max_rules": [2, 5]}, cv=3, scoring="roc_auc"
    ).fit(X, y)
    assert search.best_score_ > 0.85
    copy = pickle.loads(pickle.dumps(search.best_estimator_))
    assert copy.predict(X).tolist() == copy[-1].knowledge_base_.predict(X, guess=True)["ill"].tolist()
    assert copy[-1].predict(X.iloc[:, ::-1]).tolist() == search.predict(X).tolist()


def test_an_estimator_writes_the_file_that_learn_writes(clinic):
    fitted = ScorecardClassifier(max_rules=3).fit(clinic.drop(columns="ill"), clinic["ill"])
    assert fitted.knowledge_base_.text == fuzzykb.learn(clinic, max_rules=3).text
    assert not hasattr(ACIClassifier(), "predict_proba")


def test_a_regressor_cross_validates(clinic):
    y = clinic["sugar"] / 100 + (clinic["smoker"] == "yes")
    assert (
        cross_val_score(ScorecardRegressor(unanswered="guess"), clinic.drop(columns="ill"), y, cv=3).min()
        > 0.97
    )


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([1, 0, 0, 0], [1, 0, -1, 0]),
        (["Sick", "well", "well", "well"], ["Sick", "well", "unanswered", "well"]),
    ],
)
def test_an_unanswered_patient_gets_a_label_that_is_no_class(y, expected):
    fixed = RuleFileClassifier(RULES).fit(PATIENTS, y)
    with pytest.warns(UnansweredWarning, match="outside its range"):
        assert fixed.predict(PATIENTS).tolist() == expected
        assert fixed.score(PATIENTS, y) == 0.75
    sick = fixed.predict_proba(PATIENTS.drop(index=2))[:, fixed.classes_.tolist().index(y[0])]
    np.testing.assert_allclose(sick, [0.8, 1 / 3, 1 / 3])
    with pytest.raises(fuzzykb.FuzzyKBError, match="outside its range"):  # there is no estimate
        fixed.predict_proba(PATIENTS)
    assert fixed.predict_frame(PATIENTS)["status"][2] == "invalid"


def test_a_guess_or_an_error_must_be_asked_for():
    guessing = RuleFileClassifier(RULES, unanswered="prior").fit(PATIENTS, [1, 0, 0, 0])
    assert guessing.predict(PATIENTS)[2] == 0
    assert guessing.predict_proba(PATIENTS)[2].tolist() == [0.75, 0.25]
    with pytest.raises(fuzzykb.FuzzyKBError, match="1 patient"):
        RuleFileClassifier(RULES, unanswered="raise").fit(PATIENTS).predict(PATIENTS)


def test_a_fixed_file_of_numbers(tmp_path):
    (tmp_path / "f").write_text(
        "input sugar range 20 to 800 output mmol by sugeno rule r: always mmol = sugar / 20"
    )
    fixed = RuleFileRegressor(tmp_path / "f").fit(PATIENTS)
    with pytest.warns(UnansweredWarning):
        np.testing.assert_allclose(fixed.predict(PATIENTS), [10, 4.5, np.nan, 5])
    with pytest.raises(fuzzykb.FuzzyKBError, match="no names"):
        fixed.fit(PATIENTS.to_numpy())


@pytest.mark.parametrize("well", ["NA", "None"])
def test_every_label_is_a_class(well):
    X = pd.DataFrame({"x": np.random.default_rng(0).normal(size=100)})
    y = np.where(X["x"] > 0, "yes", well)
    assert ScorecardClassifier(unanswered="guess").fit(X, y).score(X, y) > 0.9


def test_a_fixed_file_takes_the_options_of_predict():
    X = pd.DataFrame({"FPG": [4.5, 14, 999], "age": [50, 60, 70]})
    absent = dict.fromkeys(["A1C", "two_hour_glucose", "random_glucose"])
    model = RuleFileClassifier(
        "ada", columns={"fasting_glucose": "FPG", **absent}, units={"FPG": "mmol/L"}, missing={"FPG": [999]}
    )
    model = clone(model).fit(X)
    assert model.predict(X[:2]).tolist() == ["normal", "needs_confirmation"]
    assert "fasting_glucose was not done" in model.predict_frame(X)["detail"][2]
