"""A page says what the rules do, in the order and the colours that a reader expects."""

import re

import numpy as np
import pandas as pd
from ward import MAMDANI, RULES, words

import fuzzykb
from fuzzykb.report.colours import BLUE, VERMILION, class_colours

TRIAGE = """input pulse
output level one of calm, watch, urgent by first match
rule zeta: if pulse > 130 then level is urgent
rule alpha: if pulse > 100 then level is watch
rule mu: if pulse < 40 then level is urgent
otherwise level is calm
"""


def rare_outcome(count=2000):
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 90, count).round()
    return pd.DataFrame({"age": age, "stroke": 1 * (rng.random(count) < 0.15 * ((age - 20) / 70) ** 3)})


def test_the_rules_of_a_first_match_are_numbered_in_their_order():
    knowledge = fuzzykb.KnowledgeBase(TRIAGE)
    table, graph = words(fuzzykb.Report(knowledge).to_html()).split("What is computed from what")
    for part in (table, graph):
        assert re.findall(r"\d\. (?:zeta|alpha|mu)", part) == ["1. zeta", "2. alpha", "3. mu"]
    drawn = re.findall(r'<text[^>]* y="([-\d.]+)"[^>]*>\d\.\s(zeta|alpha|mu)', fuzzykb.rule_graph(knowledge))
    assert [name for _, name in sorted(drawn, key=lambda text: float(text[0]))] == ["zeta", "alpha", "mu"]


def test_colours_grow_warmer_with_the_risk_and_none_is_green():
    low, *_, very_high = colours = class_colours(fuzzykb.load("kidney").model.variables["risk"])
    assert (low, very_high) == (BLUE, VERMILION) and len(set(colours)) == 4
    assert all(green < max(red, blue) for red, green, blue in (bytes.fromhex(own[1:]) for own in colours))


def test_the_heading_quotes_no_option_and_no_threshold_that_was_edited():
    learned = fuzzykb.learn(rare_outcome(), "stroke")
    threshold = f"probability of {learned.model.outputs[0].threshold[1]}"
    assert "--sensitivity" in learned.text
    text = words(fuzzykb.Report(learned).to_html())
    assert "--" not in text and f"{threshold}, since" in text
    edited = fuzzykb.KnowledgeBase(re.sub(r"from probability \S+", "from probability 0.2", learned.text))
    text = words(fuzzykb.Report(edited).to_html())
    assert "from a probability of 0.2." in text and threshold not in text


def test_each_table_that_a_refitted_file_saw_is_its_training_data(clinic, tmp_path):
    fuzzykb.learn(clinic[:150], "ill").save(tmp_path / "first.rules")
    refitted = fuzzykb.learn(clinic[150:300], start=tmp_path / "first.rules", refit=True)
    pages = (fuzzykb.Report(refitted, clinic[at : at + 150]).to_html() for at in (0, 150, 300))
    assert ["come from the training data" in page for page in pages] == [True, True, False]


def test_an_assumed_value_is_not_drawn_as_measured():
    knowledge = fuzzykb.KnowledgeBase(RULES.replace("20 to 400", "20 to 400 assume 105"))
    assumed, measured = (
        fuzzykb.PatientReport(knowledge, {"smoker": "no", **sugar}).to_html().split("<figure")[1]
        for sugar in ({}, {"sugar": 105})
    )
    assert "105 assumed" in assumed and "patient-mark assumed" in assumed
    assert "assumed" not in measured.split("</figure>")[0]


def test_the_calibration_of_a_rare_outcome_fills_its_figure():
    axes = (
        fuzzykb.Report(fuzzykb.learn(rare_outcome(), "stroke"), rare_outcome())
        .curves()["calibration"]
        .axes[0]
    )
    greatest = axes.lines[0].get_xydata().max()
    assert axes.get_xlim() == axes.get_ylim() and greatest < axes.get_xlim()[1] < 2 * greatest < 0.5


def test_a_mamdani_report_says_how_its_number_is_computed():
    text = words(fuzzykb.Report(fuzzykb.KnowledgeBase(MAMDANI)).to_html())
    assert all(step in text for step in ("clipped at", "merged into one from 0 to 20", "the centroid"))


def test_a_score_leads_its_patient_s_page():
    signs = {"respiration": 22, "SpO2": 97, "systolic": 120, "pulse": 95, "temperature": 37, "scale": 1}
    patient = {"age": 50, "pregnant": "no", "breathing": "air", "consciousness": "alert", **signs}
    page = fuzzykb.PatientReport(fuzzykb.load("news2"), patient).to_html()
    assert words(page.split('<div class="verdict">')[1]).startswith("NEWS2 is 3 ")
