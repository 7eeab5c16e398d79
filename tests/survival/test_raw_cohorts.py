"""Tables as studies keep them: with later events among the columns, or with several rows for a patient."""

import numpy as np
import pandas as pd
import pytest
from cohorts import FOLLOW_UP, cohort

import fuzzykb

TABLE = cohort()


def inputs_of(frame, **options):
    return [variable.name for variable in fuzzykb.learn(frame, **FOLLOW_UP, **options).model.inputs]


def test_what_is_known_only_later_is_no_input():
    rng = np.random.default_rng(1)
    relapsed = rng.random(400) < np.where(TABLE["event"], 0.7, 0.2)
    when = (TABLE["time"] * rng.uniform(0.05, 0.95, 400)).round()
    causes = pd.Series(rng.choice(["heart", "cancer", "other"], 400))
    for later in (
        {"cause": causes.where(TABLE["event"] == 1)},
        {"second_line": when.where(relapsed)},
        {"relapsed": 1 * relapsed, "ptime": when.where(relapsed, TABLE["time"])},
    ):
        knowledge = fuzzykb.learn(pd.DataFrame(later).join(TABLE), **FOLLOW_UP)
        assert [variable.name for variable in knowledge.model.inputs] == ["marker", "smoker"]
        assert "as known only during" in " ".join(knowledge.notes)
    assert "relapsed" in inputs_of(pd.DataFrame(later).join(TABLE), keep=["relapsed"])


def test_visits_and_periods_are_refused():
    patients = TABLE.assign(id=TABLE.index + 1)
    visits = patients.loc[patients.index.repeat(patients["time"] // 400 + 1)].reset_index(drop=True)
    start = visits.groupby("id").cumcount() * 400
    visits["noise"] += start / 100
    stop = np.minimum(start + 400, visits["time"])
    periods = visits.assign(
        start=start, time=stop, event=visits["event"] * ~visits.duplicated("id", keep="last")
    )
    for frame, time, kind in (
        (visits, "time", "visits"),
        (periods, "time", "periods"),
        (periods.drop(columns="id"), "start,time", "periods"),
    ):
        with pytest.raises(fuzzykb.FuzzyKBError, match=f"are {kind}"):
            fuzzykb.learn(frame, **{**FOLLOW_UP, "time": time})


def test_two_eyes_and_identical_rows_are_whole_follow_ups():
    assert inputs_of(TABLE.assign(id=TABLE.index // 2 + 1)) == ["marker", "smoker"]
    # A study that ends for everyone at once leaves many identical rows with the longest time.
    ended = cohort(1500).assign(
        event=lambda f: f["event"] * (f["time"] < 600), time=lambda f: f["time"].clip(0, 600)
    )
    assert "smoker" in inputs_of(ended.assign(marker=ended["marker"].round(), noise=ended["noise"] // 10))


def test_a_yes_or_no_beside_a_follow_up_time_points_to_the_time_to_the_event():
    assert "--time time --event event" in " ".join(fuzzykb.learn(TABLE).notes)


def test_it_says_why_a_risk_is_not_judged():
    knowledge = fuzzykb.learn(TABLE, **FOLLOW_UP)
    found = fuzzykb.evaluate(TABLE, rules=knowledge, horizon=900)
    assert found.results[0]["brier"] is None and "gives no risk by time 900" in found.notes[0]
    recent = TABLE.assign(era=np.where(TABLE["time"] < 300, np.resize(["old", "new"], 400), "old"))
    found = fuzzykb.evaluate(recent, **FOLLOW_UP, split="era=new")
    assert found.results[0]["brier"] is None and "was followed to 500" in " ".join(found.notes)


def test_a_tiny_site_counts_only_by_its_events():
    frame = TABLE.assign(site=np.where(TABLE.index < 6, "tiny", np.resize(["a", "b"], 400)))
    entry = fuzzykb.evaluate(frame, **FOLLOW_UP, split="site").results[0]
    sites, events = [own["c_index"] for own in entry["subgroups"]], frame.groupby("site")["event"].sum()
    assert entry["c_index"] == pytest.approx(np.average(sites, weights=events))
