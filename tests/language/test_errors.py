import re

import pytest

from fuzzykb import FuzzyKBError, KnowledgeBase, RuleFileError

HEAD = """input Glucose range 20 to 800
  term large = rises(120, 160)
input smoker one of yes, no
output Outcome one of healthy, diabetic by single winner
"""


def problems(text):
    with pytest.raises(RuleFileError) as caught:
        KnowledgeBase(text, "my.rules")
    return caught.value.problems


@pytest.mark.parametrize(
    ("line", "at", "message"),
    [
        ("rule r: if Glucos is large then Outcome is healthy", "Glucos", 'Did you mean "Glucose"?'),
        ("rule r: if Glucose is larg then Outcome is healthy", "larg", 'Did you mean "large"?'),
        ("rule r: if smoker is yse then Outcome is healthy", "yse", 'Did you mean "yes"?'),
        ("rule r: always Outcome is helthy", "helthy", 'Did you mean "healthy"?'),
        ("rule r: always smoker is yes", "smoker", "is not an output"),
        ("rule r: if Glucose is large thn Outcome is healthy", "thn", 'Did you mean "then"?'),
        ("rul r: always Outcome is healthy", "rul", 'Did you mean "rule"?'),
        ("rule r: if smoker is yes and smoker is no or Glucose > 1 then Outcome is healthy", "or", "parenth"),
        ("rule r: if smoker = yes then Outcome is healthy", "smoker", "smoker is yes"),
        ("rule r: if Glucose is 120 then Outcome is healthy", "120", "Glucose >= 120"),
        ("rule r: if Glucose > 12,5 then Outcome is healthy", ",", "decimal point"),
        ("rule r: if Glucose between 9 and 3 then Outcome is healthy", "9", "smaller number first"),
        ("rule r: if at least 3 of (smoker is yes, Glucose > 1) then Outcome is healthy", "3", "from 1 to 2"),
        ("rule r: if Glucose is at most large then Outcome is healthy", "at most", "falling edge"),
        ("rule r: always Outcome is healthy with certainty 90", "certainty", "between 0 and 1"),
        ("rule r: always Outcome is healthy with 5 points", "Outcome", "with certainty 0.8"),
        ("rule r: always Outcome is healthy and Outcome is diabetic", "Outcome is d", "already given"),
        ('rule r: always Outcome is healthy because "oops', '"', "not closed"),
        ("rule r: if Glucose is large then", "then", "not finished"),
        ("input GLUCOSE", "GLUCOSE", "already given on line 1"),
        ("input x range 5 to 1", "range", "smaller number"),
        ("input x range 1 to 5 range 2 to 6", "range 2", "already given"),
        ("input x range 1 to 5 assume 9", "9", "outside its range"),
        ("input x one of a, b, A", "A", "listed twice"),
        ("input x one of a = 1, b = 01", "01", "listed twice"),
        ("input x term t = triangle(3, 1, 2)", "triangle", "triangle(1, 2, 3)"),
        ("input x term t = triangle(1, 2)", "triangle", "takes 3 numbers"),
        ("input x term t = gaussian(1, 0)", "gaussian", "more than 0"),
        ("input x term t = rises(1, 1)", "rises", "no width"),
        ("input x term t = points((1, 0), (2, 5))", "points", "between 0 and 1"),
        ("input x term t = rizes(1, 2)", "rizes", 'Did you mean "rises"?'),
        ("input x term t = triangle(1,5, 7)", "1,5", "one number or two"),
        ("input x missing 9,999", "9,999", "one number or two"),
        ("input x missing 0, optional", "optional", "Leave out the comma"),
        ("input x missing O", "O", "the number 0"),
        ("rule r: always Outcome is healthy with certainty 0,9", "9", "decimal point"),
        ("rule r: if Glucose > 126 mg/dL then Outcome is healthy", "mg", "without its unit"),
        ("rule r: if smoker is yes or no then Outcome is healthy", "no", "each time"),
        ("input between", "between", "reserved word"),
        ("let x = x + 1", "x", "x depends on itself"),
        ("let x = log(Glucose)", "log", "ln(x)"),
        ("let x = 1e999", "1e999", "too large"),
        ("let x = if Glucose is large then 1 else 2", "Glucose", "partly true"),
        ("output Status one of a, b by first match", "Status", "Rename this output"),
        ("output o by mamdani", "o by", "with a range"),
        ("output o range 0 to 1 by sugeno", "range", "has a range"),
        ("output o by sugeno using bisector for defuzzification", "defuzzification", "to choose"),
        ("output o one of a, b by first match doubling odds every 5", "doubling", "has odds"),
        ("output o one of a, b by sugeno rule r: always o is a with score 1", "r:", "score to b too"),
        ("case c: smoker = yse expect Outcome is healthy", "yse", 'Did you mean "yes"?'),
        ("case c: expect Outcome is undetermind", "undetermind", 'Did you mean "undetermined"?'),
        ("format 3", "3", "Upgrade fuzzykb"),
    ],
)
def test_a_mistake_is_one_error_at_its_place(line, at, message):
    (problem,) = problems(HEAD + line)
    assert message in problem.message
    assert (problem.line, problem.column) == (5, line.index(at) + 1)
    assert not re.search(r"\b(NAME|STRING|NUMBER|LPAR|COLON|_[A-Z]+)\b|\$END", problem.message)


def test_one_run_reports_every_error_and_no_echoes():
    text = (
        "inptu age range 0 to 120\n  term old = rises(60, 80)\n"
        + HEAD
        + "rule a: if age is old thn Outcome is healthy\n"
        + "rule b: if age is old and Glucos is large then Outcome is diabetc\n"
        + "rule b: always Outcome is healthy\n"
        + "otherwse Outcome is healthy\n"
    )
    assert [problem.line for problem in problems(text)] == [1, 7, 8, 8, 9, 10]


def test_an_error_shows_the_file_the_line_and_the_place():
    with pytest.raises(RuleFileError) as caught:
        KnowledgeBase(HEAD + "otherwise Outcome is wel\x1b", "my.rules")
    assert "my.rules:5:25: " in str(caught.value)
    assert f"\n    otherwise Outcome is wel\ufffd\n    {' ' * 24}^" in str(caught.value)


def test_a_cycle_through_rules_names_its_path():
    text = HEAD + "output o one of a, b by first match\n"
    text += "rule r: if o is a then Outcome is healthy\nrule s: if Outcome is healthy then o is a"
    assert "rule r" in problems(text)[0].message


@pytest.mark.parametrize("body", ["not " * 5000 + "smoker is yes", "abs(" * 5000 + "1" + ")" * 5000 + " > 1"])
def test_deep_nesting_is_refused(body):
    assert "limit of 60 levels" in problems(f"{HEAD}rule r: if {body} then Outcome is healthy")[0].message


def test_an_empty_file_says_what_probably_happened():
    with pytest.raises(FuzzyKBError, match="that command failed"):
        KnowledgeBase("\n")
