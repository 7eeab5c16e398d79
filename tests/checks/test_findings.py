"""Each planted fault is found on its line, and nothing else is."""

from pathlib import Path

import pandas as pd
import pytest

from fuzzykb import FuzzyKBError, KnowledgeBase, load

# Rules start on line 9.
HEAD = """input x range 0 to 100
  term low = falls(20, 40)
  term high = rises(60, 80)
input y range 0 to 100
input sex one of f, m
let ratio = x / (y + 1)
let whole = round(x + y)
output o {}
"""
CLASSES = "one of a, b by "
REST = "\notherwise o is b"


def found(output, rules, level="finding"):
    report = KnowledgeBase(HEAD.format(output) + rules).check()
    assert report.exhaustive
    return [finding for finding in report.findings if finding.level == level]


@pytest.mark.parametrize(
    "condition",
    ["x > 50 and x < 50", "x > 100", "x is low and x is high", "sex is f and sex is m",
     "ratio > 2 and ratio < 1", "x > 50 and y < 4 and ratio < 9",
     "whole > 3 and whole < 4", "x is missing and x is not missing"],
)  # fmt: skip
def test_a_rule_that_can_never_fire(condition):
    faults = found(CLASSES + "single winner", f"rule r: if {condition} then o is a{REST}")
    assert [(f.line, f.kind) for f in faults] == [(9, "never_fires")]


@pytest.mark.parametrize(
    "condition",
    ["x = 33.33 and y = 7", "x is missing", "x is low and x > 39.999", "ratio > 99.9", "whole = 200"],
)
def test_a_rule_that_fires_for_very_few_is_no_fault(condition):
    assert found(CLASSES + "single winner", f"rule r: if {condition} then o is a{REST}") == []


@pytest.mark.parametrize(
    ("way", "first", "second", "kind"),
    [
        ("first match", "x > 10 then o is a", "x > 20 then o is b", "shadowed"),
        ("first match", "x > 10 then o is a", "x > 10 and sex is f then o is b", "shadowed"),
        ("first match", "x > 20 then o is a", "x > 10 then o is b", None),
        (
            "single winner",
            "x is low then o is a",
            "y > 3 and x is low then o is b with certainty 0.5",
            "never_wins",
        ),
        ("single winner", "x > 50 then o is a", "x is high then o is b with certainty 0.9", "never_wins"),
        ("single winner", "x is low then o is a with certainty 0.5", "y > 3 and x is low then o is b", None),
        ("first match", "x > 5 and sex is f then o is a", "SEX is f and 5 < x then o is a", "repeat"),
        ("single winner", "x is low then o is a", "x is low then o is b", "conflict"),
    ],
)
def test_one_rule_against_another(way, first, second, kind):
    faults = found(CLASSES + way, f"rule one: if {first}\nrule two: if {second}{REST}")
    assert [(f.line, f.kind) for f in faults] == [(10, kind)] * bool(kind)
    assert all("rule one (line 9)" in fault.message for fault in faults)


@pytest.mark.parametrize(
    ("below", "above", "has_gap"),
    [
        ("x < 41.7", "x > 41.7", True),
        ("x < 41.7", "x >= 41.7", False),
        ("x is low", "x is high", True),
        ("ratio < 2", "ratio >= 2", False),
        ("ratio < 2", "ratio >= 2.001", True),
        ("whole <= 59", "whole >= 60", False),
        ("sex is f", "sex is m and y > 0", True),
    ],
)
def test_a_gap_comes_with_a_patient_for_whom_no_rule_fires(below, above, has_gap):
    text = (
        HEAD.format(CLASSES + "first match")
        + f"rule p: if {below} then o is a\nrule q: if {above} then o is b"
    )
    knowledge = KnowledgeBase(text)
    report = knowledge.check()
    gaps = [finding.patient for finding in report.findings if finding.kind == "gap"]
    assert report.exhaustive
    assert [knowledge.predict_one(patient)["status"] for patient in gaps] == ["no_rule"] * has_gap


def test_patients_outside_the_population_are_no_gap_and_a_test_not_done_is_one():
    text = "input age\noutput o one of a by first match\nrule r: if age >= 16 then o is a\n"
    assert "gap" not in [f.kind for f in KnowledgeBase("applies when age >= 16\n" + text).check().findings]
    text = """input a optional input b optional output o one of p by first match
        rule r: if a < 5 or a >= 5 then o is p rule s: if b > 1 then o is p"""
    (gap,) = KnowledgeBase(text).check().findings
    assert list(gap.patient) == ["b"]


def test_a_search_that_cannot_finish_says_so():
    text = (
        HEAD.format(CLASSES + "first match") + "rule p: if x < y then o is a\nrule q: if x >= y then o is b"
    )
    report = KnowledgeBase(text).check()
    assert report.passed and not report.exhaustive
    assert "not exhaustive" in report.to_text()


def test_one_uncovered_corner_among_thirty_inputs():
    lines = [f"input x{n} range 0 to 10 rule r{n}: if x{n} > 1 then o is a" for n in range(30)]
    report = KnowledgeBase("output o one of a by first match\n" + "\n".join(lines)).check()
    (gap,) = report.findings
    assert len(gap.patient) == 30 and max(gap.patient.values()) <= 1
    assert report.exhaustive


@pytest.mark.parametrize(
    ("bands", "words"),
    [
        (["x <= 10", "x between 10 and 20"], "x = 10 gets the points of both"),
        (["x < 15", "x >= 10"], "x from 10 and below 15 gets the points of both"),
        (["x <= 8", "x >= 9"], "No band covers x above 8 and below 9"),
        (["x < 8", "x > 8"], "No band covers x = 8"),
        (["x between 1 and 5", "x between 12 and 20"], "No band covers x above 5 and below 12"),
        (["x < 9", "x >= 9"], None),
        (["whole <= 8", "whole >= 9"], None),
        (["sex is f and x < 20", "sex is m and x < 30"], None),
        (["x < 36", "x > 48"], None),  # the normal band, left out
    ],
)
def test_bands_of_points(bands, words):
    faults = found(
        "by points", "\n".join(f"rule r{n}: if {band} then o gets 2 points" for n, band in enumerate(bands))
    )
    assert [(fault.line, words in fault.message) for fault in faults] == [(10, True)] * bool(words)


def test_declarations():
    report = KnowledgeBase(
        """input sugar range 20 to 800
          term low = triangle(150, 200, 250)
          term high = triangle(60, 80, 100)
          term molar = falls(4, 7)
        input spare
        output o one of a, b, c by single winner
        rule r: if sugar is low or sugar is high then o is a
        otherwise o is b
        case "wrong": sugar = 80 expect o is b"""
    ).check()
    assert [(f.line, f.kind, f.level) for f in report.findings] == [
        (3, "term_order", "finding"),
        (4, "term_outside_range", "finding"),
        (6, "unconcluded_class", "finding"),
        (9, "failed_case", "finding"),
        (4, "unused_term", "hint"),
        (5, "unused_input", "hint"),
    ]


@pytest.mark.parametrize(("points", "loser"), [(-5, "a"), (5, "b")])
def test_a_class_without_points_wins_where_the_others_are_negative(points, loser):
    (fault,) = found(CLASSES + "points", f"rule base: always o is a with {points} points")
    assert fault.kind == "unconcluded_class"
    assert f'"o is {loser}"' in fault.message


def test_rules_measured_on_a_table():
    knowledge = KnowledgeBase(
        """input x range 0 to 100 term high = rises(60, 80)
        output o one of well = 0, ill = 1 by single winner
        rule up: if x is high then o is ill
        rule down: if x between 10 and 60 then o is well
        rule rare: if x < 10 then o is ill"""
    )
    frame = pd.DataFrame({"x": [70, 90, 80, 30, 500, None, 20, 20], "o": [0, 1, 1, 0, 1, 1, 1, None]})
    report = knowledge.check(frame)
    assert [(u.fires, u.coverage, u.precision, u.decides) for u in report.data.rules] == [
        (3, 2.5 / 8, 2 / 2.5, 3),
        (3, 3 / 8, 1 / 2, 3),
        (0, 0, None, 0),
    ]
    assert (report.data.unanswered, report.data.out_of_range) == ({"o": 2}, {"x": 1})
    assert [(f.line, f.kind) for f in report.findings] == [(5, "decides_for_nobody")]
    assert report.passed
    assert knowledge.check(frame.assign(o=None)).data.labelled == 0
    with pytest.raises(FuzzyKBError, match="row 1"):
        knowledge.check(frame.assign(o="maybe"))


def test_bands_with_an_extra_category_are_judged_with_those_without():
    rules = """rule p: if x <= 50 then o gets 3 points
    rule q: if sex is f and x > 40 then o gets 1 point
    rule r: if sex is m and x > 60 then o gets 2 points
    rule bonus: if sex is m and x <= 50 then o gets 1 point"""
    overlap, hole = found("by points", rules)
    assert "x above 40 and up to 50 gets the points of both where sex is f" in overlap.message
    assert "x above 50 and up to 60 where sex is m" in hole.message


def test_a_widened_band_of_the_second_oxygen_scale():
    report = KnowledgeBase(
        load(Path(__file__).parents[1] / "language/format_1/news2.rules").text.replace(
            "between 88 and 92", "between 88 and 94"
        )
    ).check()
    assert [finding.kind for finding in report.findings] == ["band_overlap"] * 2


@pytest.mark.parametrize(("odds", "level"), [("", "finding"), (" doubling odds every 20", "hint")])
def test_a_class_whose_points_are_never_enough(odds, level):
    rules = "rule p: always o is a with 100 points\nrule q: if x is high then o is b with 10 points"
    (finding,) = [f for f in found(CLASSES + "points" + odds, rules, level) if f.kind == "unconcluded_class"]
    assert '"o is b"' in finding.message
    assert ("threshold" in finding.fix) == bool(odds)
