"""A learned file knows its limits, whatever the method."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine

import fuzzykb
from fuzzykb.learners import METHODS


@pytest.fixture(scope="module")
def tumours():
    frame = load_breast_cancer(as_frame=True).frame
    frame = frame[["worst area", "worst concave points", "worst texture", "target"]]
    return frame.assign(target=frame["target"].map({0: "malignant", 1: "benign"}))


@pytest.mark.parametrize("method", METHODS)
def test_no_blank_or_extreme_value_reassures(method, tumours):
    train, test = tumours[::2], tumours[1::2]
    kb = fuzzykb.learn(train, method=method)

    def answers(frame):
        return kb.predict(frame)["target"].fillna("")

    assert (answers(test) != "").mean() > 0.98
    assert (answers(test) == test["target"]).mean() > 0.88
    positives = test[answers(test) == "malignant"]
    for name in (variable.name for variable in kb.model.inputs):
        assert (answers(positives.assign(**{name: np.nan})) == "benign").mean() < 0.02
        assert "benign" not in set(answers(test.assign(**{name: 2.5 * train[name].max()})))
    assert (
        answers(positives.assign(**{"worst area": 5 * positives["worst area"]})) == "malignant"
    ).mean() > 0.95


def test_the_protection_holds_when_the_reassuring_class_is_coded_1(tumours):
    kb = fuzzykb.learn(tumours.assign(target=1 * (tumours["target"] == "benign")))
    assert 1 not in set(kb.predict(tumours.assign(**{"worst texture": 125}))["target"].dropna())


def test_many_classes_keep_only_the_answer_that_an_extreme_suggests():
    frame = load_wine(as_frame=True).frame[["proline", "flavanoids", "color_intensity", "target"]]
    frame = frame.assign(target=frame["target"].map(dict(enumerate("abc"))))
    found = fuzzykb.learn(frame).predict(frame.assign(proline=5000))
    assert set(found["target"].dropna()) == {"a"}
    assert (found["target"][frame["target"] == "a"] == "a").all()


def test_a_number_is_withheld_far_from_the_training_values():
    frame = load_diabetes(as_frame=True, scaled=False).frame
    kb = fuzzykb.learn(frame)
    assert set(kb.predict(frame.assign(bmi=100))["status"]) == {"unfamiliar"}
    assert set(kb.predict(frame.assign(bmi=np.nan))["status"]) == {"undetermined"}
    assert set(kb.predict(frame.assign(bmi=np.nan), guess=True)["status"]) == {"guessed"}


def test_a_wild_entry_does_not_stretch_the_span_and_no_extreme_shows(clinic):
    clinic.loc[clinic["sugar"].idxmax(), "sugar"] = 213.7
    clinic.loc[clinic["sugar"].idxmin(), ["sugar", "ill"]] = 480, 0
    sugar = fuzzykb.learn(clinic).model.variables["sugar"]
    assert sugar.seen[1] == 220
    assert sugar.range == (0, np.inf)


def test_refitting_gives_a_learned_file_of_format_1_its_limits(shared):
    frame = pd.read_csv(shared / "data" / "pid.csv")
    kb = fuzzykb.learn(frame, start=shared / "faults" / "pid.rules", refit=True)
    assert "\nformat 2\n" in kb.text
    assert kb.predict_one({"Glucose": 25, "BMI": 33.6, "Pregnancies": 6})["status"] == "unfamiliar"
    assert kb.predict_one({"BMI": 33.6, "Pregnancies": 6})["status"] == "undetermined"


def test_the_ready_files_on_their_sickest_patients():
    lean = {"Pregnancies": 0, "BMI": 21, "DiabetesPedigreeFunction": 0.2, "Age": 22, "Insulin": 80}
    pima, ckd = fuzzykb.load("pima"), fuzzykb.load("ckd")
    lean = {name: value for name, value in lean.items() if name in pima.model.variables}
    assert pima.explain({**lean, "Glucose": 590}).answer != 0
    assert pima.explain({**lean, "Glucose": 650, "BMI": 35}).answer == 1
    well = {v.name: v.assume for v in ckd.model.inputs} | {"sg": 1.025, "hemo": 15, "sc": 0.9}
    assert ckd.explain(well).answer == "notckd"
    assert ckd.explain({**well, "sc": 12}).answer != "notckd"
    assert ckd.explain({"sc": 0.9}).answer is None


@pytest.mark.parametrize("stages", [[1, 2, 3], ["I", "II", "III"], ["mild", "moderate", "severe"]])
def test_a_wild_value_never_lowers_a_stage(stages):
    rng = np.random.default_rng(0)
    grade = rng.integers(3, size=450)
    albumin, bilirubin = rng.normal(4.2 - 0.6 * grade, 0.3), rng.lognormal(0.5 * grade, 0.4)
    frame = pd.DataFrame({"protein": albumin.round(1), "pigment": bilirubin.round(1)})
    knowledge = fuzzykb.learn(frame.assign(stage=np.array(stages)[grade]), "stage")
    assert knowledge.predict_one({"protein": 2.8, "pigment": 3})["stage"] == stages[2]
    assert knowledge.predict_one({"protein": 28, "pigment": 3})["status"] == "unfamiliar"
    assert knowledge.predict_one({"protein": 2.8, "pigment": 60})["stage"] == stages[2]


@pytest.mark.parametrize(("oldest", "is_told"), [(1, False), (4, False), (5, True)])
def test_a_span_never_tells_the_outcome_of_a_few_extreme_patients(oldest, is_told):
    rng = np.random.default_rng(0)
    age = np.r_[rng.integers(25, 71, 150), 90 + np.arange(oldest)]
    ill = np.where((age + rng.normal(0, 8, len(age)) > 60) | (age > 70), "yes", "no")
    age[np.flatnonzero(ill == "no")[0]] = 70
    knowledge = fuzzykb.learn(pd.DataFrame({"age": age, "ill": ill}))
    (variable,) = knowledge.model.inputs
    assert (variable.seen[1] >= 90, bool(variable.seen_in)) == (is_told, is_told)
    assert knowledge.predict_one({"age": 90})["ill"] == "yes"
