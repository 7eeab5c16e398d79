"""The floors on patients at their very edges, and the figures that a learned file prints."""

import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.learners.common.candidates import Candidates
from fuzzykb.learners.common.floors import has_support, inner_span, patient_floor, share_words, support_words
from fuzzykb.learners.cosine.method import references
from fuzzykb.learners.finishing.steps import _comment
from fuzzykb.learners.scorecard.ramps import Ramp, Ramps
from fuzzykb.model.variables import Category, Input


def test_the_floor_is_five_or_a_sixth_of_a_tiny_table():
    assert [patient_floor(rows) for rows in (0, 11, 12, 29, 30, 10_000)] == [1, 1, 2, 4, 5, 5]


@pytest.mark.parametrize(
    ("holders", "gaps", "is_used"), [(2, 0, False), (3, 0, True), (2, 40, False), (3, 40, True)]
)
def test_a_test_that_singles_out_a_few_patients_says_nothing(holders, gaps, is_used):
    values = np.array([[0.0] * (60 - holders - gaps) + [1.0] * holders + [np.nan] * gaps])
    common, rare, anyone = Candidates.of((Input("x", categories=(Category("a"), Category("b"))),)).degrees(
        values
    )
    known = 60 - gaps
    assert rare[:known].tolist() == (values[0, :known] * is_used).tolist()
    assert common[:known].tolist() == (1 - rare[:known]).tolist()
    assert rare[known:] == pytest.approx([is_used * holders / known] * gaps)
    assert anyone.all()


def test_a_rule_needs_five_in_all_and_five_or_half_of_its_class():
    covered = np.array([[5, 4.9, 2, 1.9, 2.1], [0, 0.1, 3, 3, 2.9]])
    assert has_support(covered, np.array([94, 6])).tolist() == [[1, 0, 0, 0, 0], [0, 0, 1, 0, 0]]


@pytest.mark.parametrize(
    ("part", "whole", "words"),
    [
        (4.4, 50, "under 10%"),
        (4.5, 50, "9%"),
        (45.5, 50, "91%"),
        (45.6, 50, "over 90%"),
        (1, 30, "under 17%"),
        (9, 2000, "under 1%"),
        (12, 2000, "1%"),
        (4.7, 9.4, "50% or less"),
        (4.8, 9.4, "over 50%"),
        (4.75, 9.5, "50%"),
    ],
)
def test_a_share_is_printed_only_with_five_on_each_side(part, whole, words):
    assert share_words(part, whole) == words


def test_a_support_is_printed_only_with_five_on_each_side():
    found = [support_words(support, 50) for support in (4.4, 4.6, 45, 46, 49, 50)]
    assert found[:3] == ["under 5 patients", "5 patients (9%)", "45 patients (90%)"]
    assert found[3:] == ["nearly all patients"] * 2 + ["50 patients (over 90%)"]


def test_a_reference_of_a_tiny_class_is_made_up_to_ten_with_the_average_patient():
    points = np.array([[0.0]] * 46 + [[10.0]] * 4)
    _, own = references(points, points[:, 0] > 0, extremes=10)
    assert own == pytest.approx([(4 * 10 + 6 * 0.8) / 10])


# Of 80 smokers, 60 are ill. Of 120 others, 12 are.
WARD = pd.DataFrame(
    {"smoker": ["yes"] * 80 + ["no"] * 120, "ill": np.repeat(["yes", "no"] * 2, [60, 20, 12, 108])}
)


@pytest.mark.parametrize("method", ["scorecard", "aci", "daco", "apriori"])
def test_a_rules_printed_support_and_precision_are_its_own(method):
    text = fuzzykb.learn(WARD, method=method).text
    printed = re.findall(r"Support (\d+) patients.*precision (\d+)%.*\nrule .*\s+if smoker is (\w+)", text)
    assert printed
    assert set(printed) <= {("80", "75", "yes"), ("120", "90", "no")}


def test_a_numeric_rule_prints_its_patients_mean():
    days = np.where(WARD["smoker"] == "yes", 12.0, 2.0) + np.linspace(-1, 1, 20).tolist() * 10
    text = fuzzykb.learn(WARD[["smoker"]].assign(days=days), target="days").text
    printed = re.findall(r"Their mean is (\d+), against 6 overall.\nrule .*\s+if smoker is (\w+)", text)
    assert printed in ([("12", "yes")], [("2", "no")])


def test_the_inner_span_counts_each_patient_once():
    values, patients = np.r_[0:40, np.full(9, 0), np.full(9, 39), np.nan], np.r_[0:40, [0] * 9, [39] * 9, 40]
    assert inner_span(values, patients) == (4, 35)
    assert inner_span(values, None) == (0, 39)
    assert inner_span(np.r_[1:9, np.full(50, np.nan)], None) == (2, 6)


def test_no_finer_ramp_ends_among_the_four_most_extreme_patients():
    values = np.r_[0:4, np.full(20, 4), 5:26, np.full(20, 26), 27:31].astype(float)
    for extra, ends in (([], (4, 26)), ([3, 27], (3, 27))):
        ramps = Ramps((Input("x"),), np.array([[*values, *extra]]))
        ramps.tests += [Ramp(0, (-1.0, 5.0)), Ramp(0, (25.0, 31.0))]
        count = len(ramps.tests)
        marks = {
            x for test in (count - 2, count - 1) for at in ramps.finer(test) for x in ramps.tests[at].span
        }
        assert all(ends[0] <= mark <= ends[1] for mark in marks - {-1, 31})
        assert marks >= {4, 26}


@pytest.mark.parametrize(("count", "is_refused"), [(4, True), (5, False), (195, False), (196, True)])
def test_blanks_are_learned_from_only_with_five_on_each_side(count, is_refused):
    frame = WARD.assign(test=np.where(np.arange(200) < count, np.nan, np.arange(200) % 7 + 0.5))
    notes = fuzzykb.learn(frame, "ill", learn_blanks="test").notes
    assert any("too few blank or filled" in note for note in notes) == is_refused


@pytest.mark.parametrize(("count", "is_named"), [(9, False), (10, True), (190, True), (191, False)])
def test_a_note_on_blanks_needs_ten_on_each_side(count, is_named):
    is_blank = np.arange(200) < count
    frame = pd.DataFrame(
        {"age": np.arange(200) % 31, "test": np.where(is_blank, np.nan, np.arange(200) % 7 + 0.5)}
    )
    notes = fuzzykb.learn(frame.assign(ill=is_blank), "ill").notes
    assert any("test is blank" in note for note in notes) == is_named


@pytest.mark.parametrize("count", [9, 10])
def test_a_class_gets_spans_of_its_own_from_ten_patients(count):
    sugar = np.r_[np.linspace(60, 70, count), np.linspace(150, 250, 200 - count)].round()
    frame = pd.DataFrame({"sugar": sugar, "state": ["healthy"] * count + ["ill"] * (200 - count)})
    assert bool(fuzzykb.learn(frame, positive="ill").model.inputs[0].seen_in) == (count == 10)


def test_a_reference_of_under_ten_patients_gets_a_warning(clinic):
    notes = [fuzzykb.learn(clinic, method="cosine", extremes=count).notes for count in (9, 10)]
    assert ["give away a patient's record" in str(own) for own in notes] == [True, False]


@pytest.mark.parametrize(("count", "has_mean"), [(4, False), (5, True), (195, True), (196, False)])
def test_a_mean_is_printed_only_with_five_on_each_side(count, has_mean):
    model = fuzzykb.KnowledgeBase("input x output y by points rule r: if x > 0 then y gets 1 point").model
    firing = np.arange(200) < count
    task = SimpleNamespace(heads=np.ones(200), data=SimpleNamespace(y=np.linspace(1, 9, 200)))
    assert ("Their mean" in _comment(model.rules[-1], model.outputs[0], 1.0 * firing, task)) == has_mean


@pytest.mark.parametrize("count", [4, 5])
def test_a_decision_list_gives_a_rule_to_five_patients_and_not_to_four(count):
    frame = pd.DataFrame({"sign": np.repeat(["rare", "a", "b"], [count, 60, 140 - count])})
    frame["ill"] = frame["sign"] != "b"
    frame["other"] = np.where(frame["sign"] == "a", "yes", "no")
    kb = fuzzykb.learn(frame.assign(sign=frame["sign"] == "rare"), "ill", "daco")
    assert ("sign" in kb.model.variables) == (count == 5)
