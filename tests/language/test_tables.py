import itertools
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fuzzykb import KnowledgeBase, RuleFileError, load
from fuzzykb.language import write_model

HEAD = "input x range 0 to 100 input c one of a, b, d input t range 0 to 9 optional output score by points\n"


def only_problem(text):
    with pytest.raises(RuleFileError) as caught:
        KnowledgeBase(text)
    (problem,) = caught.value.problems
    return problem.message


@pytest.mark.parametrize(
    "rows",
    [
        "below 10: 3 up to 20: 0 below 30: 1 from 30: 2",
        "from 30: 2 above 20: 1 from 10: 0 otherwise: 3",
        "below 10: 3 from 30: 2 above 20: 1 otherwise: 0",
    ],
)
def test_each_way_to_write_the_same_bands(rows):
    knowledge = KnowledgeBase(f"{HEAD}table p of x adds to score {rows}")
    values = [0, 9.999, 10, 20, 20.001, 29.999, 30, 100]
    frame = pd.DataFrame({"x": values, "c": "a", "t": 1})
    assert knowledge.predict(frame)["score"].tolist() == [3, 3, 0, 0, 1, 1, 2, 2]
    first = KnowledgeBase(f"{HEAD}table p of x adds to score below 10: 3 up to 20: 0 below 30: 1 from 30: 2")
    assert first.diff(knowledge).same_meaning


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("of x below 10: 1 above 10: 2", "exactly 10"),
        ("of x below 10: 1 up to 20: 2", "above 20"),
        ("of x up to 10: 1 from 10: 2", "overlaps"),
        ("of x below 20: 1 below 10: 2 otherwise: 0", "overlaps"),
        ("of x below 10: 1 from 10: 2 otherwise: 0", "never reached"),
        ("of x\n below 10: 1\n from 10 to 20: 2", "one limit"),
        ("of x\n below 10: 1 point\n 10-20: 2 points", "one limit"),
        ("of c is a: 1 is b: 2", 'No row takes "d"'),
        ("of c is a, b: 1 is b, d: 2", "already has a row"),
        ("of c below 3: 1 otherwise: 0", "categories"),
        ("of x + t below 3: 1 otherwise: 0", "optional"),
        ("of score adds to score below 3: 1 otherwise: 0", "depends on itself"),
    ],
)
def test_a_gap_or_an_overlap_cannot_be_written(table, words):
    assert words in only_problem(f"{HEAD}\ntable p {table}")


def test_bounds_are_exactly_the_rows_that_can_be_reached():
    rng = random.Random(0)
    for _ in range(10):
        limits, points = sorted(rng.sample(range(10, 90), 4)), [rng.randint(-3, 5) for _ in range(5)]
        rows = " ".join(f"below {limit}: {p}" for limit, p in zip(limits, points, strict=False))
        knowledge = KnowledgeBase(f"{HEAD}table p of x adds to score {rows} otherwise: {points[-1]}")
        for at, limit in enumerate(limits, 1):
            for cell, reached in ((f">={limit}", points[at:]), (f"<{limit}", points[:at])):
                span = knowledge.explain({"x": cell}).outputs[0].scores["score"]
                assert (span.low, span.high) == (min(reached), max(reached))


def test_a_test_that_was_not_done_meets_no_row():
    knowledge = KnowledgeBase(
        f"{HEAD}table p of t adds to score below 2: 1 from 2: 3 rule r: if x > 5 then score gets 10 points\n"
        "output level one of low, high by first match table level of t below 2: low from 2: high\n"
        "rule other: if x > 50 then level is high"
    )
    found = knowledge.predict_one({"x": 6})
    assert (found["score"], found["status"]) == (10, "no_rule")
    assert "t was not done" in knowledge.explain({"x": 6}).to_text()


def test_points_from_a_formula_count_as_far_as_the_rule_fires():
    knowledge = KnowledgeBase(
        "input x range 0 to 100 term high = rises(0, 100) input y range 1 to 5 output score by points\n"
        "rule r: if x is high then score gets 2 * y points rule s: always score gets 1 point"
    )
    assert knowledge.predict_one({"x": 25, "y": 4})["score"] == 3
    assert knowledge.predict_one({"x": 0})["score"] == 1
    assert knowledge.predict_one({"x": 25})["detail"] == "y is missing"
    assert knowledge.formatted().startswith("input") and write_model(knowledge.model).startswith("format 2")


def test_news2_answers_as_its_39_rules_did_with_any_blanks():
    old, new = load(Path(__file__).with_name("format_1") / "news2.rules"), load("news2")
    rng, count = np.random.default_rng(0), 3000
    spans = {"respiration": (6, 27), "SpO2": (82, 100), "systolic": (85, 225), "pulse": (38, 135)}
    frame = pd.DataFrame({name: rng.integers(2 * a, 2 * b, count) / 2 for name, (a, b) in spans.items()})
    frame["temperature"] = rng.integers(345, 395, count) / 10
    choices = {"scale": [1, 2], "breathing": ["air", "oxygen"], "consciousness": list("AAAAACV")}
    frame = frame.assign(**{name: rng.choice(options, count) for name, options in choices.items()})
    frame = frame.mask(rng.random(frame.shape) < 0.08).assign(age=50, pregnant="no")
    was, now = old.predict(frame), new.predict(frame)
    for column in ("total", "red_scores", "risk"):
        answered = was[column].notna()
        assert answered.mean() > 0.5
        assert now[column][answered].tolist() == was[column][answered].tolist()


def test_named_conditions_lists_counts_and_floor():
    knowledge = KnowledgeBase(
        "input x range 0 to 100 term high = rises(0, 100) input c one of a, b, d\n"
        "condition both: (partly) and not (listed) condition partly: x is high\n"
        "condition listed: c is not one of (a, b)\n"
        "output n = count of (listed, x >= 50) + floor(x / 0.1 / 3)\n"
        "output o one of y, z by single winner rule r: if both then o is y"
    )
    for x, c in itertools.product((0.3, 60), "ad"):
        found = knowledge.predict_one({"x": x, "c": c})
        assert found["n"] == (c == "d") + (x >= 50) + {0.3: 1, 60: 200}[x]
        assert found["o:y"] == pytest.approx(x / 100 * (c == "a"))
    assert KnowledgeBase(write_model(knowledge.model)).model == knowledge.model


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("condition p: q condition q: not p", "depends on itself"),
        ("rule r: if c then score gets 1 point", "c is a"),
        ("condition p: x > 1 rule r: if p is yes then score gets 1 point", "is a condition"),
        ("output f = x rule r: always f = 2", "its formula"),
        ("condition c0: x > 1 " + " ".join(f"condition c{n + 1}: c{n} and c{n}" for n in range(9)), "limit"),
        ('input e one of yes, no class yes advice "Rest"', "Only a class of an output"),
        ('input e snomed "44054006"', "one of yes, no"),
        ("input e one of yes, no unrecorded means no", "which condition"),
        ("input e one of yes, no resolved means no", "which condition"),
        ("input e = lowest c in the last 2 hours", "no order"),
        ("input e = previous x in the last 2 hours", "2 hours before"),
    ],
)
def test_a_mistake_in_a_newer_clause_is_one_error(text, words):
    assert words in only_problem(HEAD + text)


NEW_WORDS = """table condition use label class category advice urgency date valid below above up from adds count days
years months lowest highest previous last before earlier the hours as snomed unrecorded means info warning critical one
of floor speciality resolved high predicts timed favour""".split()  # noqa: SIM905


def test_format_1_may_use_every_newer_keyword_as_a_name():
    for word in NEW_WORDS:
        knowledge = KnowledgeBase(
            f"input {word} term {word} = rises(0, 2) input k one of {word}, x\nlet f = {word}\n"
            f"output o one of {word}, x by points doubling odds every 10 choose {word} from probability 0.5\n"
            f"rule {word}: if {word} is {word} and k is {word} and {word} > 0 then o is {word} with 5 points\n"
            f"case {word}: {word} = 2, k = {word} expect o is {word}"
        )
        assert knowledge.test()[0].passed
        assert write_model(knowledge.model).startswith("format 1")


ADVISED = """input x label "The X" range 0 to 9 output o one of low, high = H or 2 by first match
class high label "Too high" urgency warning advice "Call" "now." table o of x below 5: low from 5: high"""


def test_explain_leads_with_advice_and_diff_counts_it():
    knowledge = KnowledgeBase(ADVISED)
    explanation = knowledge.explain({"x": 5})
    assert explanation.to_text().startswith("o is Too high (status: ok).\n  Advice (warning): Call now.")
    assert (explanation.answer, explanation.to_dict()["advice"]) == ("H", "Call now.")
    for old, new, same in (("now.", "soon.", False), ("warning", "info", False), ("The X", "X", True)):
        report = knowledge.diff(KnowledgeBase(ADVISED.replace(old, new)))
        assert (report.same_meaning, len(report.changes)) == (same, 1)
    (change,) = knowledge.diff(KnowledgeBase(ADVISED.replace("5", "6"))).changes
    assert '"x below 6: low" and "x from 6: high", was "x below 5: low"' in change.text


def test_check_finds_a_row_beyond_the_range_and_counts_each_patient_in_one_row():
    knowledge = KnowledgeBase(
        "input x range 1 to 9 output score by points table p of x adds to score below 1: 2 up to 9: 0 above 9: 1\n"
        "condition spare: x > 2 output o one of a, b by first match table o of x from 5: a below 5: b"
    )
    report = knowledge.check(pd.DataFrame({"x": [1, 5, 6, None]}))
    assert [finding.kind for finding in report.findings] == ["never_fires", "never_fires", "unused_condition"]
    assert [use.coverage for use in report.data.rules if use.output == "o"] == [0.5, 0.25]


def test_explain_gives_a_score_s_bounds_even_where_the_population_is_open():
    text = " ".join(load("news2").explain({"pulse": 135, "consciousness": "C", "scale": 1}).to_text().split())
    assert (
        "age, pregnant, respiration and 4 more are missing. If the rules apply, it can only be 6 to 20."
        in text
    )
    assert "Consciousness New confusion" in text
