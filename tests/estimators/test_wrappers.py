"""Inside other estimators, where a NaN probability would pass for class 0."""

import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.model_selection import FixedThresholdClassifier, cross_val_score
from sklearn.multiclass import OneVsRestClassifier

import fuzzykb
from fuzzykb.estimators import ACIClassifier, RuleFileClassifier, ScorecardClassifier

WRAPPERS = {
    "calibrated": lambda: CalibratedClassifierCV(ScorecardClassifier(), cv=2),
    "calibrated strengths": lambda: CalibratedClassifierCV(ACIClassifier(), cv=2),
    "threshold": lambda: FixedThresholdClassifier(ScorecardClassifier(), threshold=0.5),
    "bagging": lambda: BaggingClassifier(ScorecardClassifier(), 3, random_state=0),
    "one against the rest": lambda: OneVsRestClassifier(ScorecardClassifier()),
    "voting": lambda: VotingClassifier([("a", ScorecardClassifier())], voting="soft"),
}


@pytest.fixture
def table(clinic):
    return clinic.drop(columns="ill").assign(smoker=1.0 * (clinic["smoker"] == "yes")), clinic["ill"]


@pytest.mark.parametrize("name", WRAPPERS)
def test_a_sick_patient_with_a_blank_or_an_extreme_value_stays_sick(name, table):
    X, y = table
    patients = X[:3].assign(sugar=[180, 900, 150], smoker=[np.nan, 0, np.nan])
    assert WRAPPERS[name]().fit(X, y).predict(patients).tolist() == [1, 1, 1]


def test_auc_is_scored_with_gaps(table):
    X, y = table
    X = X.mask(np.random.default_rng(0).random(X.shape) < [0.2, 0.2, 0])
    assert (
        cross_val_score(ScorecardClassifier(), X, y, cv=3, scoring="roc_auc", error_score="raise").min() > 0.8
    )


def test_a_patient_of_whom_nothing_is_known_has_no_estimate(table):
    X, y = table
    with pytest.raises(fuzzykb.FuzzyKBError, match="1 patient"):
        ScorecardClassifier().fit(X, y).predict_proba(X[:1] * np.nan)


def test_raising_does_not_pass_over_a_stand_in_that_decided():
    rules = fuzzykb.KnowledgeBase("""input a range 0 to 9 assume 1 input b range 0 to 9
        output y one of 0, 1 by points doubling odds every 10
        rule base: always y is 0 with 5 points
        rule a: if a > 5 then y is 1 with 10 points rule b: if b > 5 then y is 1 with 10 points""")
    patients = pd.DataFrame({"a": [np.nan, np.nan], "b": [9, 1]})
    strict = RuleFileClassifier(rules, unanswered="raise").fit(patients)
    assert strict.predict(patients[:1]).tolist() == [1]
    with pytest.raises(fuzzykb.FuzzyKBError, match="a is missing, assumed 1"):
        strict.predict(patients)


def test_arrays_after_the_feature_names_are_erased_as_shap_does(clinic):
    X = clinic.drop(columns="ill")
    fitted = ScorecardClassifier().fit(X, clinic["ill"])
    erased = copy.deepcopy(fitted)
    erased.feature_names_in_ = None
    np.testing.assert_array_equal(erased.predict_proba(X.to_numpy()), fitted.predict_proba(X))
