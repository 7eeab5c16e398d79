"""Hand-worked answers for complete patients."""

import math

import pytest

from fuzzykb import KnowledgeBase


def answer(text, **patient):
    return KnowledgeBase(text).predict_one(patient)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-2 ^ 2", -4),
        ("2 ^ 3 ^ 2", 512),
        ("2 ^ -1", 0.5),
        ("10 - 4 - 3", 3),
        ("24 / 4 / 2 * 5", 15),
        ("round(2.5) + 10 * round(-0.5)", -7),
        ("round(2.675, 2)", 2.68),
        ("round(1250, -2)", 1300),
        ("round(0.4999999)", 0),
        ("min(3, 1, 2) + max(1, 4) + abs(-5) + sqrt(16) + ln(exp(2))", 16),
        ("if 1 > 2 then 1 / 0 else 7", 7),
    ],
)
def test_formulas_work_as_on_paper(formula, value):
    assert answer(f"output y by sugeno rule r: always y = {formula}")["y"] == value


@pytest.mark.parametrize(
    "formula", ["1 / x", "ln(x)", "sqrt(x - 1)", "exp(1000 + x)", "min(1 / x, 5)", "x ^ -1"]
)
def test_a_result_that_is_not_finite_is_invalid(formula):
    result = answer(f"input x let f = {formula} output y by sugeno rule r: always y = f", x=0)
    assert (result["y"], result["status"], result["detail"]) == (None, "invalid", "f has no finite value")


def test_rounding_errors_cross_no_limit_and_fire_no_term():
    text = """input kg input cm let bmi = kg / (cm / 100) ^ 2 term lean = falls(20, 25)
    output o one of obese, lean, neither by single winner
    rule a: if bmi >= 30 then o is obese  rule b: if bmi is lean then o is lean  otherwise o is neither"""
    assert answer(text, kg=76.8, cm=160)["o"] == "obese"
    assert answer(text, kg=64, cm=160)["o"] == "neither"


WINNER = """input x range 0 to 10 term up = rises(0, 10) term down = falls(0, 10)
output o one of a, b, c by single winner
rule first: if x is up then o is b with certainty 0.6
rule second: if x is down then o is a with certainty 0.4
"""


def test_single_winner_scores_and_gives_a_tie_to_the_earliest_rule():
    assert answer(WINNER, x=5) == {
        "o": "b",
        "o:a": 0.2,
        "o:b": 0.3,
        "o:c": 0,
        "status": "ok",
        "rule": "first",
        "detail": "",
    }
    tied = answer(WINNER, x=4)
    assert tied["o"] == "b"
    assert "tie" in tied["detail"]


def test_otherwise_competes_at_its_certainty():
    text = WINNER + "otherwise o is c with certainty 0.3"
    assert [answer(text, x=x)["status"] for x in (4, 5, 6)] == ["default", "ok", "ok"]


def test_a_weak_winner_is_mentioned_and_no_firing_is_no_rule():
    text = (
        "input x term up = rises(0, 10) output o one of a, b by single winner rule r: if x is up then o is a"
    )
    assert "weaker than 0.1" in answer(text, x=0.5)["detail"]
    assert [answer(text, x=0)[name] for name in ("o", "status", "rule")] == [None, "no_rule", None]


def test_first_match_starts_at_one_half():
    text = """input x term up = rises(0.1, 0.7) output o one of a, b by first match
    rule r: if x is up then o is a  rule s: always o is b"""
    assert [answer(text, x=x)["o"] for x in (0.39, 0.4)] == ["b", "a"]


def test_points_give_probabilities():
    text = """input x term up = rises(0, 10) output o one of a, b, c by points doubling odds every 10
    rule base: always o is a with 10 points
    rule r: if x is up then o is b with 40 points and o is c with -20 points"""
    result = answer(text, x=5)  # odds of 2 : 4 : 1/2
    assert [result[f"o:{word}"] for word in "abc"] == pytest.approx([2 / 6.5, 4 / 6.5, 0.5 / 6.5])
    assert (result["o"], result["rule"]) == ("b", "r")


def test_sugeno_is_right_when_150_gaussians_underflow():
    inputs = "".join(
        f"input x{i} term near = gaussian(4, 1) term far = gaussian(-4, 1)\n" for i in range(150)
    )
    near, far = (" and ".join(f"x{i} is {term}" for i in range(150)) for term in ("near", "far"))
    text = f"{inputs} output y by sugeno rule a: if {near} then y = 1 rule b: if {far} then y = 0"
    # Each weight is about exp(-1200), and their ratio is exp(8 * 0.125).
    patient = {f"x{i}": 0.125 * (i == 0) for i in range(150)}
    assert answer(text, **patient)["y"] == pytest.approx(0.7310585786)


@pytest.mark.parametrize(
    ("condition", "operators", "degree"),
    [
        ("x is up and y is up", "", 0.16),
        ("x is up and y is up", "using minimum for and", 0.25),
        ("x is up or y is up", "", 0.64),
        ("x is up or y is up", "using probabilistic for or", 0.73),
        ("x is up or y is up", "using sum for or", 0.89),
        ("x is very up", "", 0.0625),
        ("y is not somewhat up", "", 0.2),
        ("at least 2 of (x is up, y is up, x between 25 and 30)", "", 0.64),
        ("y is at least mid and x is at most mid", "", 1),
    ],
)
def test_degrees(condition, operators, degree):
    terms = "term up = rises(0, 100) term mid = triangle(0, 50, 100)"
    text = f"input x {terms} input y {terms} output o by points {operators} rule r: if {condition} then o gets 1 point"
    assert answer(text, x=25, y=64)["o"] == pytest.approx(degree)


def test_a_later_rule_reads_a_losing_class_score():
    text = WINNER + "output n by points rule third: if o is a then n gets 10 points"
    assert answer(text, x=5)["n"] == pytest.approx(2)


@pytest.mark.parametrize(
    ("aggregation", "weight"), [("sum", 0.25 + 0.6 * math.exp(-0.5)), ("maximum", 0.6 * math.exp(-0.5))]
)
def test_sugeno_mixes_gaussians_with_straight_terms(aggregation, weight):
    text = f"""input x term near = gaussian(0, 1) term up = rises(0, 4) term high = rises(2, 4)
    output y by sugeno using {aggregation} for aggregation
    rule a: if x is up then y = 1                  rule b: if x is near then y = 1 with weight 0.6
    rule c: if x is not up then y = 0              rule d: if x is high then y = 99"""
    assert answer(text, x=1)["y"] == pytest.approx(weight / (weight + 0.75))


def test_crisp_points_name_the_rule_that_does_most_for_the_answer():
    text = """input x output o one of a, b by points
    rule for_a: if x > 0 then o is a with 2 points  rule for_b: if x > 1 then o is b with 3 points"""
    assert [answer(text, x=x)["rule"] for x in (1, 2)] == ["for_a", "for_b"]


def test_graded_points_name_the_rule_that_adds_most():
    text = """input x term up = rises(0, 10) term down = falls(0, 10) output o by points
    rule rising: if x is up then o gets 3 points  rule falling: if x is down then o gets 2 points"""
    assert [answer(text, x=x)["rule"] for x in (3, 5)] == ["falling", "rising"]
