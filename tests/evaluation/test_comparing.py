import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import t
from sklearn.metrics import roc_auc_score

import fuzzykb

SUGAR = fuzzykb.KnowledgeBase("""input sugar term high = rises(60, 200)
output ill one of 0, 1 by points doubling odds every 10
rule base: always ill is 0 with 100 points
rule r: if sugar is high then ill is 1 with 160 points""")
POINTS = fuzzykb.KnowledgeBase("""input sugar input smoker one of no, yes
output score by points
rule a: if sugar > 120 then score gets 2 points
rule b: if smoker is yes then score gets 1 points
output concern one of low, high by first match table concern of score below 2: low from 2: high""")


def test_the_intercept_and_the_ratio_of_observed_to_expected(clinic):
    [entry], chances = fuzzykb.evaluate(clinic, rules=SUGAR).results, SUGAR.predict(clinic)["ill:1"]
    assert entry["observed_to_expected"] == pytest.approx(clinic["ill"].sum() / chances.sum())
    assert expit(logit(chances) + entry["calibration_intercept"]).mean() == pytest.approx(
        clinic["ill"].mean()
    )
    assert (
        entry["intervals"]["calibration_intercept"][0] > 0 < entry["intervals"]["observed_to_expected"][0] - 1
    )


@pytest.mark.parametrize("labels", [{0: 0, 1: 1}, {0: "alive", 1: "dead"}])
def test_a_total_of_points_is_judged_by_its_auc(clinic, labels):
    frame = clinic.assign(ill=clinic["ill"].map(labels))
    [entry] = fuzzykb.evaluate(frame, "ill", rules=POINTS).results
    assert entry["auc"] == pytest.approx(roc_auc_score(clinic["ill"], POINTS.predict(clinic)["score"]))
    assert (entry["r_squared"], entry["accuracy"], entry["brier"]) == (None, None, None)
    assert list(fuzzykb.Report(POINTS, frame, "ill").curves()) == ["roc"]


def test_a_difference_in_auc_has_delongs_interval(clinic):
    [gap], ill = fuzzykb.evaluate(clinic, "ill", rules=[POINTS, SUGAR]).differences, clinic["ill"] == 1
    scores = POINTS.predict(clinic)["score"].to_numpy(float), SUGAR.predict(clinic)["ill:1"].to_numpy()
    first, second = ((np.sign(own[ill][:, None] - own[~ill]) + 1) / 2 for own in scores)
    wins = first - second
    error = np.sqrt(sum(wins.mean(axis=axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1)))
    reach = t.ppf(0.975, min(wins.shape) - 1) * error
    assert gap["intervals"]["auc"] == pytest.approx([wins.mean() - reach, wins.mean() + reach], abs=1e-4)


def test_files_and_methods_stand_side_by_side_and_share_a_decision_curve(run, clinic):
    clinic.to_csv("c.csv", index=False)
    Path("=a.rules").write_text(SUGAR.text)
    words = "evaluate", "c.csv", "--rules", "=a.rules", "--method", "scorecard", "--folds", 3
    found = json.loads(run(*words, "--format", "json", "--files", "out").stdout)
    assert [gap["less"] for gap in found["differences"]] == ["scorecard", "logistic regression"]
    assert found["results"][0]["auc"] == fuzzykb.evaluate(clinic, rules=SUGAR).results[0]["auc"]
    aucs = [entry["with_guesses"]["auc"] for entry in found["results"]]
    assert found["differences"][0]["auc"] == pytest.approx(aucs[0] - aucs[1])
    curve = pd.read_csv("out/decision_curve.csv")
    assert list(curve) == ["threshold", "everyone", "'=a.rules", "scorecard", "logistic regression"]
    assert "scorecard" in Path("out/decision_curve.svg").read_text()
    figures = pd.read_csv("out/figures.csv").set_index(["method", "figure"])
    assert figures.loc[("logistic regression", "auc"), "value"] == pytest.approx(found["results"][-1]["auc"])
    assert "net benefit" in run(*words).stdout


@pytest.mark.parametrize("split", ["site=c", "year=2002..", "seen=2002-01-01", "seen"])
def test_a_split_equals_learning_on_the_rest(clinic, split):
    frame = clinic[:399].assign(year=np.resize([2000, 2001, 2002], 399))
    frame = frame.assign(
        site=frame["year"].map({2000: "a", 2001: "b", 2002: "c"}), seen=frame["year"].map("{}-06-01".format)
    )
    others = [name for name in ("site", "year", "seen") if not split.startswith(name)]
    found = fuzzykb.evaluate(frame, "ill", split=split, ignore=others)
    held = frame["year"] == 2002
    [expected] = fuzzykb.evaluate(frame[held], rules=fuzzykb.learn(clinic[:399][~held])).results
    assert (found.rows, found.results[0]["brier"]) == (133, pytest.approx(expected["brier"]))


def test_each_site_is_held_out_in_turn_and_teaches_nothing(clinic):
    frame = clinic.assign(
        site=np.where(clinic["ill"] == 1, np.resize(list("aaab"), 400), np.resize(list("abbb"), 400))
    )
    found = fuzzykb.evaluate(frame, "ill", split="site")
    groups = found.results[0]["subgroups"]
    assert [group["group"] for group in groups] == ["a", "b"] and found.results[-1]["inputs"] == 3
    events = pd.crosstab(frame["site"], frame["ill"]).min(axis=1)
    aucs = [group["auc"] for group in groups]
    assert found.results[0]["auc"] == pytest.approx(np.average(aucs, weights=events))
    for options, message in (
        ({"split": "site=z"}, 'no row has "z"'),
        ({"split": "site", "folds": 3}, "either"),
    ):
        with pytest.raises(fuzzykb.FuzzyKBError, match=message):
            fuzzykb.evaluate(frame, "ill", **options)


def test_learning_from_a_file_is_cross_validated(clinic):
    fixed, moved = fuzzykb.evaluate(clinic, rules=SUGAR, start=SUGAR, recalibrate=True, folds=4).results[:2]
    assert moved["method"] == "recalibrating" and moved["brier"] < fixed["brier"]
    assert moved["observed_to_expected"] == pytest.approx(1, abs=0.03)
    around = fuzzykb.evaluate(clinic, start=SUGAR, folds=2).results[0]
    assert around["inputs"] >= 2 and around["auc"] > fixed["auc"]


@pytest.mark.parametrize("split", ["site", "site=b", "seen", "year=2001.."])
def test_a_row_without_a_site_or_a_date_is_only_learned_from(clinic, split):
    years = pd.Series(np.resize([2000, 2001], 400)).mask(clinic.index < 4)
    frame = clinic.assign(
        site=years.map({2000: "a", 2001: "b"}),
        seen=years.map({2000: "2000-06-01", 2001: "2001-06-01"}),
        year=years,
    )
    others = [name for name in ("site", "year", "seen") if not split.startswith(name)]
    found = fuzzykb.evaluate(frame, "ill", split=split, ignore=others)
    assert found.rows == (396 if split == "site" else 198) and "blank in 4 rows" in " ".join(found.notes)


def test_it_says_why_a_file_answers_few_patients(clinic):
    frame = clinic.assign(smoker=clinic["smoker"].mask(clinic.index < 50, "former"))
    [note] = fuzzykb.evaluate(frame, "ill", rules=POINTS).notes
    assert "no answer for 50 rows. The commonest reason: smoker is not one of" in note
