import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from interval_coverage import Population, coverage
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

import fuzzykb
from fuzzykb.learners import METHODS
from fuzzykb.model import Category, Variable
from fuzzykb.model.positive import positive_class

RULES = fuzzykb.KnowledgeBase("""input x range 0 to 100
output ill one of no, yes by points doubling odds every 10
rule base: always ill is no with 20 points
rule r: if x > 50 then ill is yes with 40 points""")
# Probabilities are 0.8 above 50 and 0.2 below. Three true positives, one missed, one unanswered; four true negatives
# and one false alarm.
TABLE = pd.DataFrame(
    {"x": [60, 70, 80, 10, None, 20, 30, 40, 45, 90], "ill": ["yes"] * 5 + ["no"] * 5, "sex": list("fm" * 5)}
)


def test_a_fixed_file_on_a_hand_worked_table():
    evaluation = fuzzykb.evaluate(TABLE, rules=RULES, by="sex")
    (found,) = evaluation.results
    assert found["confusion_matrix"] == [[4, 1, 0], [1, 3, 1]]
    expected = {
        "answered": 0.9,
        "accuracy": 0.7,
        "balanced_accuracy": 0.7,
        "sensitivity": 0.6,
        "specificity": 0.8,
        "ppv": 0.75,
        "npv": 0.8,
        "f1": 2 / 3,
        "kappa": (0.7 - 0.45) / 0.55,
        "rules": 2,
        "conditions": 1,
        # The unanswered patient counts as a probability of one half, the table's share.
        "auc": (3 * 4.5 + 2 + 4) / 25,
        "brier": (7 * 0.04 + 2 * 0.64 + 0.25) / 10,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["intervals"]["sensitivity"] == pytest.approx(
        list(binomtest(3, 5).proportion_ci(method="exact"))
    )
    assert [(group["group"], group["accuracy"]) for group in found["subgroups"]] == [("f", 0.8), ("m", 0.6)]
    assert "an unanswered patient counts as wrong." in " ".join(str(evaluation).split())
    among = found["among_answered"]
    assert (among["rows"], among["accuracy"], among["sensitivity"]) == pytest.approx((9, 7 / 9, 0.75))
    assert fuzzykb.evaluate(TABLE, rules=RULES, positive="no").results[0]["sensitivity"] == 0.8


def test_a_label_that_the_file_lacks_is_an_error():
    with pytest.raises(fuzzykb.FuzzyKBError, match='"maybe" in row 1'):
        fuzzykb.evaluate(TABLE.replace({"ill": {"yes": "maybe"}}), rules=RULES)


def test_it_knows_the_table_that_a_file_was_learned_from(clinic):
    kb = fuzzykb.learn(clinic[:300], ignore="smoker")
    assert fuzzykb.evaluate(clinic[:300].iloc[::-1, ::-1], rules=kb).on_training_data
    assert not fuzzykb.evaluate(clinic[300:], rules=kb).on_training_data
    gappy = clinic[300:].assign(ill=lambda frame: frame["ill"].mask(frame.index % 9 == 0))
    gappy.loc[gappy.index[:9], "sugar"] = 999
    refitted = fuzzykb.learn(gappy, start=kb, refit=True, missing={"sugar": 999})
    for rules, frame in ((refitted, clinic[:300]), (refitted, gappy), (fuzzykb.learn(gappy), gappy)):
        assert fuzzykb.evaluate(frame, rules=rules).on_training_data


def test_cross_validation_equals_a_plain_loop(clinic):
    found = fuzzykb.evaluate(clinic, folds=4, split_repeats=True)
    assert [entry["method"] for entry in found.results] == [
        "scorecard",
        "majority class",
        "logistic regression",
    ]
    right, aucs = [], []
    for train, test in StratifiedKFold(4, shuffle=True, random_state=0).split(clinic, clinic["ill"]):
        results = fuzzykb.learn(clinic.iloc[train]).predict(clinic.iloc[test], guess=True)
        right += (results["ill"] == clinic["ill"].iloc[test]).tolist()
        aucs.append(roc_auc_score(clinic["ill"].iloc[test], results["ill:1"]))
    assert [found.results[0]["with_guesses"][name] for name in ("accuracy", "auc")] == pytest.approx(
        [np.mean(right), np.mean(aucs)]
    )
    assert 0.7 < found.results[0]["calibration_slope"] < 1.3


def test_worker_processes_change_no_figure(clinic):
    alone, shared = (fuzzykb.evaluate(clinic, folds=3, jobs=jobs).results[0] for jobs in (1, 2))
    assert {**alone, "seconds": 0} == {**shared, "seconds": 0}


@pytest.mark.parametrize("method", METHODS)
def test_with_shuffled_labels_every_method_scores_at_chance(method):
    rng = np.random.default_rng(0)
    frame = (
        pd.DataFrame(rng.normal(50, 10, (300, 15))).add_prefix("x").assign(ill=rng.permutation([0, 1] * 150))
    )
    # Each patient three times over: a split by rows would reward memory.
    found = fuzzykb.evaluate(pd.concat([frame] * 3), method=method, folds=3, jobs=1).results[0]
    assert abs(found["accuracy"] - 0.5) < 0.09
    assert abs(found["auc"] - 0.5) < 0.1
    assert np.diff(found["intervals"]["accuracy"]) > 0.1  # as wide as for 300 patients, not 900


def test_guesses_stand_beside_the_answered(run):
    rules = RULES.text.replace("range 0 to 100", "range 0 to 100 assume 60 usually 20 to 80\ninput z")
    rules += "\nrule z: if z > 9 then ill is yes with 1 points"
    Path("g.rules").write_text(rules)
    TABLE.assign(z=1).to_csv("t.csv", index=False)
    (found,) = json.loads(run("evaluate", "t.csv", "--rules", "g.rules", "--format", "json").stdout)[
        "results"
    ]
    views = (found, found["among_answered"], found["with_guesses"])
    assert [view["sensitivity"] for view in views] == [0.6, 0.75, 0.8]
    assert (found["answered"], found["with_guesses"]["answered"]) == (0.9, 1)
    lines = [
        " ".join(line.split()) for line in run("evaluate", "t.csv", "--rules", "g.rules").stdout.splitlines()
    ]
    assert {"among the answered with guesses", "answered 0.900 1.000"} <= set(lines)
    assert "sensitivity 0.750 (0.19-0.99) 0.800 (0.28-0.99)" in lines
    # A report shows no figure on so few patients, so it gets ten times as many, with the same shares.
    pd.concat([TABLE] * 10).assign(z=np.random.default_rng(0).uniform(0, 9, 100)).to_csv("t.csv", index=False)
    page = re.sub("<[^>]*>", "", run("report", "g.rules", "--data", "t.csv").stdout)
    assert all(
        text in page for text in ("Among the answered", "With guesses", "0.750 (", "0.800 (", "0.600 (")
    )


def test_several_files_and_several_subgroups(run):
    Path("a.rules").write_text(RULES.text)
    Path("b.rules").write_text(RULES.text.replace("no, yes", "yes, no").replace("> 50", "> 65"))
    Path("c.rules").write_text(RULES.text.replace("no, yes", "no, yes, maybe"))
    TABLE.assign(ward=list("aaaaabbbbb"), who=list("ABCDEFGHIJ")).to_csv("t.csv", index=False)
    options = ["--rules", "a.rules", "--rules", "b.rules", "--by", "sex", "--by", "ward"]
    results = json.loads(run("evaluate", "t.csv", *options, "--format", "json").stdout)["results"]
    assert [(entry["method"], entry["sensitivity"]) for entry in results] == [
        ("a.rules", 0.6),
        ("b.rules", 0.4),
    ]
    groups = [(group["by"], group["group"]) for group in results[1]["subgroups"]]
    assert groups == [("sex", "f"), ("sex", "m"), ("ward", "a"), ("ward", "b")]
    assert "ward b: 5 rows" in run("evaluate", "t.csv", *options).stdout
    assert "can't be compared" in run("evaluate", "t.csv", *options, "--rules", "c.rules", code=2).stderr
    assert "would name them all" in run("evaluate", "t.csv", *options, "--by", "who", code=2).stderr


def test_a_code_among_the_labels_is_no_label(clinic):
    kb = fuzzykb.learn(clinic)
    coded = clinic.assign(ill=np.where(np.arange(400) < 20, 9, clinic["ill"]))
    assert fuzzykb.evaluate(coded, rules=kb).rows == fuzzykb.evaluate(coded, folds=2).rows == 380
    coded["ill"] = coded["ill"].replace(9, 2)
    assert fuzzykb.evaluate(coded, rules=kb, missing={"ill": 2}).rows == 380


@pytest.mark.parametrize(
    "population",
    [
        Population(300, (0.97, 0.03), separation=5, missed=0.2),
        Population(100, (0.5, 0.5), "1 in 20 has 40 visits", withheld=0.05),
        Population(60, visits="skewed visits", freedom=5),
    ],
)
def test_intervals_cover_the_truth(population):
    found = coverage(population.studies(100, size=50_000))
    assert min(share for share, _ in found.values()) >= 0.92


def test_an_interval_is_no_wider_than_it_must_be():
    found = coverage(Population(1000, (0.5, 0.5)).studies(5, size=1000))
    # By hand, for an accuracy of 0.84 and Hanley and McNeil's error of an AUC of 0.92.
    assert found["accuracy"][1] == pytest.approx(3.92 * (0.84 * 0.16 / 1000) ** 0.5, rel=0.1)
    assert found["auc"][1] == pytest.approx(3.92 * 0.009, rel=0.15)


def test_rows_that_are_alike_by_chance_are_different_patients():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(400, 3)), columns=["a", "b", "c"])
    frame["ill"] = frame["a"] ^ (rng.random(400) < 0.2)
    assert fuzzykb.evaluate(frame, folds=5).results[0]["accuracy"] == pytest.approx(0.8, abs=0.05)


def test_a_row_counter_in_a_sorted_table_stays_out_of_every_fold():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"k": range(60), "x": rng.normal(50, 9, 60), "ill": [0] * 30 + [1] * 30})
    assert fuzzykb.evaluate(frame, folds=3).results[0]["accuracy"] < 0.7


def test_kaggles_heart_table_scores_as_its_distinct_rows_do(data):
    frame = pd.read_csv(data / "as-published" / "heart.csv")
    repeated, distinct = (
        fuzzykb.evaluate(table).results[0]["accuracy"] for table in (frame, frame.drop_duplicates())
    )
    assert repeated == pytest.approx(distinct, abs=0.04)


def test_the_command_gives_json_for_classes_and_a_table_for_numbers(run, clinic):
    clinic.to_csv("c.csv", index=False)
    arguments = ["evaluate", "c.csv", "--folds", 3]
    results = json.loads(run(*arguments, "--method", "aci", "--ants", 20, "--format", "json").stdout)[
        "results"
    ]
    for entry in results:
        assert {"method", "accuracy", "balanced_accuracy", "auc", "answered", "rules"} <= set(entry)
    assert (results[0]["brier"], results[1]["auc"]) == (None, 0.5)
    text = run(*arguments, "--target", "sugar").stdout
    assert all(word in text for word in ("RMSE", "MAE", "R-squared", "ridge regression"))
    assert "not an option of scorecard" in run(*arguments, "--ants", 5, code=2).stderr


@pytest.mark.parametrize(
    ("labels", "sizes", "positive"),
    [
        ((0, 1), (1, 9), 1),
        (("ckd", "notckd"), (9, 1), "ckd"),
        (("disease", "no_disease"), (9, 1), "disease"),
        (("benign", "malignant"), (1, 9), "malignant"),
        ((1, 2), (9, 1), 2),
        (("a", "b"), (1, 9), "a"),
    ],
)
def test_the_positive_class(labels, sizes, positive):
    assert labels[positive_class(Variable("t", categories=tuple(map(Category, labels))), sizes)] == positive


def test_a_patient_s_visits_stay_together_unasked():
    rng = np.random.default_rng(0)
    people = (
        pd.DataFrame(rng.normal(50, 10, (60, 30)))
        .add_prefix("x")
        .assign(patient_id=range(60), ill=[0, 1] * 30)
    )
    visits = pd.concat([people] * 4, ignore_index=True)
    visits.iloc[:, :30] += rng.normal(0, 0.1, (240, 30))
    grouped, split = (fuzzykb.evaluate(visits, folds=3, split_repeats=way) for way in (False, True))
    assert grouped.patients == 60
    assert grouped.results[0]["auc"] < 0.7 < split.results[0]["auc"]


def test_the_majority_class_has_an_auc_of_one_half_with_a_class_of_two(clinic):
    found = fuzzykb.evaluate(clinic.assign(ill=[1, 1] + [0] * 398))
    assert found.results[1]["auc"] == 0.5
    assert found.results[0]["accuracy"] > 0.98
