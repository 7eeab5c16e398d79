from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from cohorts import FOLLOW_UP, cohort
from ward import RULES

import fuzzykb


def test_ratios_are_bootstrapped_with_the_selection(run):
    cohort().assign(later=lambda frame: frame["event"] + frame["noise"] / 50).to_csv("c.csv", index=False)
    words = "--time", "time", "--event", "event", "--horizon", 500, "--max-rules", 4, "--force", "noise"
    run("learn", "c.csv", *words, "--ignore", "later", "-o", "c.rules")
    report = "report", "c.rules", "--data", "c.csv", "--review", "--resamples", 20, "--jobs", 1
    page = run(*report, "--ignore", "later", "--files", "out").stdout
    ratios = pd.read_csv("out/ratios.csv").set_index("rule")
    points = {
        rule.name: rule.conclusions[0].weight for rule in fuzzykb.load("c.rules").rules if rule.condition
    }
    assert ratios["hazard_ratio"].to_dict() == pytest.approx(
        {n: 2 ** (own / 10) for n, own in points.items()}, 1e-3
    )
    assert 1 < ratios["low"]["smoker"] < np.exp(0.7) < ratios["high"]["smoker"]
    assert ratios["low"]["noise"] < 1 < ratios["high"]["noise"]
    assert pd.read_csv("out/inputs_chosen.csv").set_index("input")["share"].to_dict() == dict.fromkeys(
        points, 1
    )
    assert "Kaplan-Meier curves" in page and "too few events" not in page
    assert (
        ElementTree.parse("out/survival.svg").getroot().tag.endswith("svg")
        and Path("out/cohort.csv").exists()
    )
    # With a column that the file never saw, the resamples would describe another model.
    assert "gives other rules than the file" in run(*report).stdout
    assert "goes with --review" in run(*report[:4], "--ignore", "later", code=2).stderr


def test_an_input_that_a_resample_drops_has_a_ratio_of_one(clinic):
    frame = clinic[:60]
    knowledge = fuzzykb.learn(frame, words={"ill": {0: "well", 1: "sick"}})
    review = fuzzykb.Report(knowledge, frame, review=True, resamples=20, jobs=1).review
    assert (
        review.stability.chosen["sugar"] == 1 > review.stability.chosen["noise"] and review.stability.sets > 1
    )
    assert review.ratios.set_index("rule")["low"]["smoker"] >= 1
    assert "too few events for this model" in review.notices[0]


def test_the_cohort_counts_patients_and_hides_small_counts(clinic):
    frame = clinic[:100].assign(patient_id=range(100))
    frame.loc[:1, ["smoker", "sugar"]] = None, 60  # so that they get an answer, and are counted
    visits = pd.concat([frame, frame.assign(sugar=frame["sugar"] + 1)], ignore_index=True)
    review = fuzzykb.Report(fuzzykb.KnowledgeBase(RULES), visits, review=True).review
    table = review.cohort.set_index(["characteristic", "measure"])
    assert table.iloc[0].tolist() == ["100", *map(str, np.bincount(frame["ill"]))]
    assert table["all"]["smoker", "unknown"] == "under 5" and table["all"]["smoker", "yes"].startswith(
        "about"
    )
    assert table["all"].iloc[1].startswith(f"{frame['sugar'].median():.3g} (")
    assert "too few events to validate" in review.notices[1] and review.stability is None


def test_the_curves_are_kaplan_meier_s_at_round_times():
    frame = cohort(step=1e-3).assign(event=1)
    knowledge = fuzzykb.learn(frame, **FOLLOW_UP)
    report, risks = fuzzykb.Report(knowledge, frame), knowledge.predict(frame)["risk"].astype(float)
    high = report.tables()["survival"].query("risk_group == 'high'")
    times = frame["time"][(risks.rank() - 0.5) / risks.count() >= 2 / 3]
    assert high["event_free"].tolist() == pytest.approx([(times > time).mean() for time in high["time"]])
    assert (high["time"] % 5 == 0).all() and (times >= high["time"].max()).sum() >= 5
    assert list(report.curves()) == ["survival", "calibration", "decision"]
    assert not fuzzykb.Report(knowledge, frame.iloc[:, :3]).curves()
