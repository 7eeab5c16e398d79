import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import FOLLOW_UP, cohort, true_risks
from sklearn.model_selection import cross_val_score

import fuzzykb
from fuzzykb.estimators import ScorecardSurvival

TABLE = cohort(1500)


@pytest.fixture(scope="module")
def learned():
    return fuzzykb.learn(TABLE, time="time", event="event", horizon=[500, 1000])


def risks(knowledge, frame=TABLE, name="risk"):
    return knowledge.predict(frame, guess=True)[name].to_numpy(float)


def rules_of(frame, **options):
    model = fuzzykb.learn(frame, **{**FOLLOW_UP, **options}).model
    return model.rules[1:], model.lets


def test_it_finds_the_true_risks_at_each_horizon(learned):
    assert [variable.name for variable in learned.model.inputs] == ["marker", "smoker"]
    assert abs(risks(learned) - true_risks(TABLE)).mean() < 0.03
    assert abs(risks(learned, name="risk_1000") - true_risks(TABLE, 1000)).mean() < 0.03
    assert list(learned.predict(TABLE))[-4:] == ["risk", "status", "rule", "detail"]
    assert "format 2" in learned.text and not learned.notes and not learned.check().findings
    text = learned.explain({"marker": 60, "smoker": "no"}).to_text()
    assert (
        f"The risk of event by time 500 is {learned.predict_one({'marker': 60, 'smoker': 'no'})['risk']:.1%}"
        in text
    )


def test_a_low_risk_is_withheld_where_a_high_one_stands(learned):
    def answer(**patient):
        found = learned.predict_one(patient)
        assert found["status"] == found["risk_1000.status"]
        return found["status"], found["risk"]

    assert answer(marker=900, smoker="yes") == ("ok", pytest.approx(risks(learned).max()))
    assert answer(marker=5.5, smoker="yes") == ("unfamiliar", None)
    assert answer(smoker="yes") == ("undetermined", None)
    assert answer(marker=-1, smoker="no") == ("invalid", None)


def test_longer_follow_up_in_one_group_is_no_risk_factor():
    """The treated are followed far longer, so more of them have the event, though their hazard is halved."""
    rng = np.random.default_rng(0)
    treated = rng.random(2000) < 0.5
    times, ends = rng.exponential(1000 * (1 + treated)), rng.uniform(0, np.where(treated, 6000, 600))
    frame = pd.DataFrame(
        {"treated": 1 * treated, "time": np.minimum(times, ends), "event": 1 * (times < ends)}
    )
    assert frame["event"][treated].mean() > 2 * frame["event"][~treated].mean()
    found = risks(fuzzykb.learn(frame, **FOLLOW_UP), pd.DataFrame({"treated": [0, 1]}))
    assert found == pytest.approx(1 - np.exp([-0.5, -0.25]), abs=0.03)


def test_it_says_when_an_effect_reverses():
    rng = np.random.default_rng(0)
    frame = cohort(800).assign(surgery=rng.integers(2, size=800), event=1)
    frame["time"] = 700 * rng.weibull(np.where(frame["surgery"], 0.6, 2))
    assert "not proportional: the effect of surgery" in " ".join(fuzzykb.learn(frame, **FOLLOW_UP).notes)


def test_the_same_follow_up_in_other_forms_gives_the_same_rules():
    frame = cohort()
    expected, start = rules_of(frame), pd.Timestamp("2001-03-04") + pd.to_timedelta(frame.index, "D")
    dated = frame.assign(
        start=start, end=(start + pd.to_timedelta(frame["time"], "D")).dt.strftime("%d/%m/%Y")
    )
    assert rules_of(dated.drop(columns="time"), time="start,end") == expected
    numbered = frame.assign(start=frame.index + 15_000.5, end=frame.index + 15_000.5 + frame["time"])
    assert rules_of(numbered.drop(columns="time"), time="start,end") == expected
    compact = {
        name: pd.to_datetime(dated[name], dayfirst=True).dt.strftime("%Y%m%d") for name in ("start", "end")
    }
    assert (
        rules_of(pd.DataFrame(compact).astype(int).join(frame.drop(columns="time")), time="start,end")
        == expected
    )
    assert rules_of(frame.assign(time=pd.to_timedelta(frame["time"], "D"))) == expected
    assert rules_of(frame.assign(event=frame["event"].map({0: "Censored", 1: "relapse"}))) == expected
    assert rules_of(frame.assign(event=frame["event"] + 1), event="event=2") == expected
    assert (
        rules_of(frame.assign(event=frame["event"] * (1 + frame.index % 2)), event={"event": [1, 2]})
        == expected
    )
    assert rules_of(frame.assign(x=frame["time"] / 30.4).iloc[::-1]) == expected


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"horizon": 2500}, "beyond the follow-up"),
        ({}, {"horizon": [500, 5]}, "under 5 patients have the event by a horizon of 5,"),
        ({}, {"horizon": -1}, "more than 0"),
        (
            {"event": lambda f: f["event"] * (1 + f.index % 2)},
            {},
            r"codes 0 \(\d+ rows\), 1 .* and 2 .* Say which",
        ),
        ({"event": lambda f: f["event"] + 1}, {}, "--event event=CODE"),
        ({"censored": lambda f: f["event"]}, {"event": "censored"}, "either could be the event"),
        ({"event": 0}, {}, "no row of"),
        ({"event": lambda f: f["event"].replace(0, None)}, {}, "may be the censored patients"),
        ({"time": lambda f: f["time"].where(f["event"] == 1)}, {}, "when they were last seen"),
        ({"time": lambda f: f["time"] - 20}, {}, '"time" is negative'),
        ({"time": lambda f: f["time"].astype(str).mask(f.index == 6, "12+")}, {}, "row 7"),
        ({}, {"event": "event=3"}, 'no row has "3"'),
        ({}, {"event": None}, "--event COL"),
        ({}, {"target": "smoker"}, "Leave out --target"),
        ({}, {"method": "aci"}, "can't learn a time"),
        ({}, {"sensitivity": 0.9}, "no threshold"),
    ],
)
def test_what_is_unclear_or_unsupported_is_refused(change, options, message):
    with pytest.raises(fuzzykb.FuzzyKBError, match=message):
        fuzzykb.learn(cohort().assign(**change), **{**FOLLOW_UP, **options})


def test_no_censoring_no_horizon_and_clashing_names():
    frame = cohort().assign(event=1).rename(columns={"marker": "score", "smoker": "risk"})
    knowledge = fuzzykb.learn(frame, time="time", event="event")
    horizon = knowledge.model.outputs[-1].event.horizon
    assert horizon == pytest.approx(frame["time"].median(), rel=0.05) and "--horizon" in knowledge.notes[0]
    assert risks(knowledge, frame, "predicted_risk").mean() == pytest.approx(
        (frame["time"] <= horizon).mean(), abs=0.02
    )


def test_a_file_finds_its_follow_up_in_another_unit(run):
    cohort().rename(columns={"time": "days_followed"}).to_csv("a.csv", index=False)
    run("learn", "a.csv", "--time", "days_followed", "--event", "event", "--horizon", 505, "-o", "a.rules")
    assert "predicts event within 505 days timed by days_followed" in Path("a.rules").read_text()
    cohort().assign(weeks=lambda f: f["time"] / 7).drop(columns="time").to_csv("b.csv", index=False)
    same, other = (
        json.loads(run("evaluate", *words, "--rules", "a.rules", "--format", "json").stdout)["results"][0]
        for words in (["a.csv"], ["b.csv", "--time", "weeks"])
    )
    assert (other["brier"], other["observed"]) == pytest.approx((same["brier"], 0.33689676))
    assert "The risk of event within 505 days is" in run("explain", "a.rules", "a.csv", "--row", 1).stdout


def test_cross_validation_stands_beside_cox():
    found = fuzzykb.evaluate(cohort(), time="time", event="event", horizon=[500, 900], folds=3)
    ours, nothing, cox = found.results
    assert [entry["method"] for entry in found.results] == ["scorecard", "Kaplan-Meier", "Cox"]
    assert nothing["c_index"] == 0.5 and ours["c_index"] == pytest.approx(cox["c_index"], abs=0.03)
    assert max(ours["brier"], cox["brier"]) < nothing["brier"]
    assert ours["other_horizons"][0]["expected"] == pytest.approx(true_risks(cohort(), 900).mean(), abs=0.05)
    assert "by time 900" in str(found) and json.dumps(found.to_dict(), allow_nan=False)


def test_the_estimator_follows_scikit_survival():
    frame = cohort()
    X, y = frame.iloc[:, :3], np.rec.fromarrays([frame["event"] == 1, frame["time"]], names=["died", "days"])
    model = pickle.loads(pickle.dumps(ScorecardSurvival(horizon=500, max_rules=5).fit(X, y)))
    curves = model.predict_survival_function(X[:20])
    assert [1 - curve(500) for curve in curves] == pytest.approx(
        model.predict_frame(X[:20])["risk"], abs=0.002
    )
    hazards = model.predict_cumulative_hazard_function(X[:2], return_array=True)
    assert hazards.shape == (2, len(model.unique_times_)) and curves[0](0) == 1
    assert np.log(hazards[0, -1] / hazards[1, -1]) == pytest.approx(-np.diff(model.predict(X[:2]))[0])
    [entry] = fuzzykb.evaluate(frame, rules=model.knowledge_base_, time="time", event="event").results
    assert model.score(X, y) == pytest.approx(entry["with_guesses"]["c_index"])
    assert cross_val_score(ScorecardSurvival(), X[["marker", "noise"]].to_numpy(), y, cv=2).mean() > 0.55
    gaps = X[:2].assign(marker=[np.nan, 60])
    assert np.isfinite(model.predict(gaps)).all()
    with pytest.warns(UserWarning, match="best estimate"):
        assert np.isnan(model.set_params(unanswered="mark").predict(gaps)).tolist() == [True, False]
    with pytest.raises(ValueError, match="structured array"):
        model.fit(X, frame["time"])


def test_the_breast_cancer_pair(data):
    development, validation = (
        pd.read_csv(data / "survival" / f"breast_{n}.csv") for n in ("development", "validation")
    )
    first = fuzzykb.learn(development, time="time", event="event", horizon=1825)
    [entry] = fuzzykb.evaluate(
        validation, rules=fuzzykb.learn(validation, start=first, recalibrate=True)
    ).results
    for view in (entry["among_answered"], entry["with_guesses"]):
        assert view["expected"] == pytest.approx(view["observed"], abs=0.02) and view["c_index"] > 0.65
