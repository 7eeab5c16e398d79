import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort
from sklearn.metrics import roc_auc_score

import fuzzykb

BY_HAND = """applies when age >= 18
input age label "<b>Age</b>" unit "years" range 0 to 120 term old = rises(50, 80)
input a range 1 to 100 input b range 1 to 100
input pain one of none, mild, severe
input lactate range 0 to 30 term high = rises(2, 6)
let ratio = a / b term high = rises(1, 3)
output fate one of ill, well by points doubling odds every 10 positive ill choose ill from probability 0.2
  class ill advice "Call."
rule base: always fate is well with 50 points
rule age: if age is very old then fate is ill with 30 points
rule ratio: if ratio is high then fate is ill with 20 points
rule pain: if pain is none then fate is well with 10 points
rule both: if age is old and lactate is high then fate is ill with 20 points
rule young: if age < 30 then fate is well with 10 points"""


def test_a_card_is_a_rule_file_close_to_its_scorecard(clinic):
    scorecard = fuzzykb.learn(clinic)
    for card in (fuzzykb.card(scorecard), fuzzykb.card(scorecard, clinic)):
        exact, found = (
            scorecard.predict(clinic, guess=True),
            card.predict(clinic, guess=True).astype({"risk": float}),
        )
        auc = roc_auc_score(clinic["ill"], found["risk"])
        assert auc > roc_auc_score(clinic["ill"], exact["ill:1"]) - 0.01
        assert (found["score"] % 1 == 0).all() and found["score"].max() <= 20
        assert (
            abs(found["risk"] - exact["ill:1"]).mean() < 0.05 and (found["ill"] == exact["ill"]).mean() > 0.9
        )
        assert not card.check().findings and card.formatted() == card.text
    [entry] = fuzzykb.evaluate(clinic, rules=card).results
    assert entry["with_guesses"]["brier"] == pytest.approx(((found["risk"] - clinic["ill"]) ** 2).mean())
    assert f"the card's AUC is {auc:.3f}" in card.notes[1] and entry["on_training_data"]


def test_a_card_keeps_the_limits(clinic):
    card = fuzzykb.card(fuzzykb.learn(clinic))
    statuses = [card.predict_one({"sugar": sugar, "smoker": "no"}) for sugar in (900, 7.2, None)]
    assert [(own["status"], own["ill"]) for own in statuses] == [
        ("ok", 1),
        ("unfamiliar", None),
        ("undetermined", None),
    ]
    assert statuses[0]["risk"] > 0.9 and statuses[1]["risk"] is None


def test_formulas_pairs_and_crisp_rules_of_an_author():
    scorecard, rng = fuzzykb.KnowledgeBase(BY_HAND), np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.uniform([18, 20, 10, 0], [95, 60, 40, 8], (500, 4)), columns=["age", "a", "b", "lactate"]
    )
    frame["pain"] = rng.choice(["none", "mild", "severe"], 500)
    card = fuzzykb.card(scorecard, frame)
    exact, found = scorecard.predict(frame), card.predict(frame)
    assert (
        abs(found["risk"] - exact["fate:ill"]).mean() < 0.04
        and (found["fate"] == exact["fate"]).mean() > 0.93
    )
    assert "if age >= 66 and lactate >= 4" in card.text and "term" not in card.text
    assert card.predict_one({"age": 9})["status"] == "not_applicable"
    sheet = fuzzykb.card_sheet(card)
    assert "<b>Age" not in sheet and all(words in sheet for words in ("a / b", "Call.", "Only for patients"))


def test_the_sheet_adds_up_as_the_file_does(run):
    frame = cohort()
    fuzzykb.learn(frame, time="time", event="event", horizon=[500, 900]).save("s.rules")
    frame.to_csv("c.csv", index=False)
    assert (
        "Harrell's C" in run("card", "s.rules", "--data", "c.csv", "-o", "c.rules", "--page", "c.html").stderr
    )
    page, patient = html.unescape(Path("c.html").read_text()), {"marker": 30, "smoker": "yes"}
    found = fuzzykb.load("c.rules").predict_one(patient)
    assert re.search(r"<div><[\d.]+<b>0 pt</b>", page) and f"<div>yes<b>{found['score']:.0f} pt</b>" in page
    totals, first, second = (
        re.findall(r"<td[^>]*>(?:<b>)?([^<]+)", row) for row in page.split('"risks"')[1].split("</tr>")[:3]
    )
    at = totals.index(f"{found['score']:.0f}")
    assert (first[at], second[at]) == (f"{found['risk']:.0%}", f"{found['risk_900']:.0%}")
    run("card", "c.rules", "--page", "again.html")
    assert Path("again.html").read_text().replace("c.rules · ", "") == Path("c.html").read_text()


def test_what_is_no_scorecard_is_refused(run):
    assert "made from a scorecard" in run("card", "news2", code=2).stderr
    assert "--page" in run("card", "pima", "-o", "card.html", code=2).stderr
