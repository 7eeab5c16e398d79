"""The edits that errors offer, and where new statements go."""

import pytest

from fuzzykb import KnowledgeBase
from fuzzykb.language import RuleFileError, Source
from fuzzykb.language.insertions import INPUTS, RULES, Insertions

BASE = """\
input Glucose
  term high = rises(100, 140)  # its own
input smoker one of no, yes

# The answer.
output Outcome one of normal = 0, hyperthyroid = 1 by points
rule Glucose_high: always Outcome is normal with 5 points
"""
THEN = "then Outcome is 1 with 10 points"


def problem_in(line):
    with pytest.raises(RuleFileError) as caught:
        KnowledgeBase(BASE + line)
    (problem,) = caught.value.problems
    return problem


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (f"rule r: if Glucos is high {THEN}", f"rule r: if Glucose is high {THEN}"),
        (f"rule r: if Glucose is hihg {THEN}", f"rule r: if Glucose is high {THEN}"),
        ("rule r: if Glucose > 3 thn Outcome is 1 with 10 points", f"rule r: if Glucose > 3 {THEN}"),
        ("rule r: if Glucose > 3 then Outcome is 1", f"rule r: if Glucose > 3 {THEN}"),
        (f"if Glucose is high {THEN}", f"rule Glucose_high_2: if Glucose is high {THEN}"),
        (f"if (Glucose > 3) {THEN}", f"rule Glucose: if (Glucose > 3) {THEN}"),
        (f"rule: if smoker is yes {THEN}", f"rule smoker_yes: if smoker is yes {THEN}"),
        (f"rule if 3 < Glucose {THEN}", f"rule new_rule: if 3 < Glucose {THEN}"),
        (f"rule mine if smoker is yes {THEN}", f"rule mine: if smoker is yes {THEN}"),
        ("always Outcome is 1 with 2 points", "rule new_rule: always Outcome is 1 with 2 points"),
    ],
)
def test_the_one_fix_makes_the_file_load(wrong, right):
    (fix,) = problem_in(wrong).fixes
    assert fix.applied_to(BASE + wrong) == BASE + right
    KnowledgeBase(BASE + right)


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("rule r: always Outcome is 1", "Outcome is 1 with 10 points"),
        ("rule r: always Outcome = 1", "Outcome is 1 with 10 points"),
        ("rule r: always Outcome is hyperthyroid with certainty 1", "is hyperthyroid with 10 points"),
        ("rule r: always Outcome gets 3 points", "Outcome is CLASS with 10 points"),
        ("case c: expect Outcome = 1", "expect Outcome is 1"),
        ("rule r: always Outcome is abnormal with 1 point", "The choices are normal and hyperthyroid."),
        ("rule r: always Outcome is hypothyroid with 1 point", "The choices are normal and hyperthyroid."),
        (f"rule r: if smoker {THEN}", "smoker is no, or: smoker is yes"),
    ],
)
def test_no_hint_proposes_the_opposite(line, ending):
    assert problem_in(line).message.endswith(ending)


def test_a_problem_names_what_is_undeclared():
    assert problem_in(f"rule r: if age > 3 {THEN}").undeclared == ("age",)
    assert problem_in(f"rule r: if glucose is low {THEN}").undeclared == ("Glucose", "low")
    assert problem_in("rule r: always Result is 1").undeclared == ()


def test_a_statement_goes_with_its_kind_and_leaves_comments_with_theirs():
    text = BASE + "rule broken: if\n"
    insertions = Insertions(Source(text))
    for fix, before, after in (
        (insertions.after(INPUTS, ["input age"]), "no, yes\n", "no, yes\n\ninput age\n"),
        (insertions.under(1, ["  term low"]), "# its own\n", "# its own\n  term low\n"),
        (insertions.before(6, ["let x = 1"]), "no, yes\n", "no, yes\n\nlet x = 1\n"),
        (insertions.after(RULES, ["rule r"]), "broken: if\n", "broken: if\n\nrule r\n"),
        (insertions.after((), ["about"]), "input Glucose", "about\n\ninput Glucose"),
    ):
        assert fix.applied_to(text) == text.replace(before, after)
