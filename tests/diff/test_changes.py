import pandas as pd
import pytest

from fuzzykb import KnowledgeBase

OLD = """input Glucose unit "mg/dL" range 20 to 800
  term large = rises(120, 160)
input smoker one of yes, no
let double = 2 * Glucose
output Outcome one of healthy = 0, diabetic = 1 by first match
rule sugar: if Glucose is large then Outcome is diabetic
rule spared: if smoker is no and double < 400 then Outcome is healthy
otherwise Outcome is healthy
"""
SUGAR = "rule sugar: if Glucose is large then Outcome is diabetic\n"


def diff(*edit, frame=None, old=OLD):
    assert edit[0] in old
    return KnowledgeBase(old).diff(KnowledgeBase(old.replace(*edit)), frame)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("120, 160", "126, 160", '"Glucose is large" now starts at 126, was 120.'),
        (
            "rises(120, 160)",
            "gaussian(160, 9)",
            '"Glucose is large" is now gaussian(160, 9), was rises(120, 160).',
        ),
        ("to 800", "to 900", "The range of Glucose is now 20 to 900, was 20 to 800."),
        ("to 800", "to 800 optional", "Glucose is now optional."),
        ("to 800", "to 800 assume 99", "The assumed value of Glucose is now 99, was none."),
        ("2 * G", "3 * G", 'The formula of double is now "3 * Glucose", was "2 * Glucose".'),
        ("< 400", "<= 400", 'Rule spared now tests "double <= 400", was "double < 400".'),
        ("smoker is no and", "", 'Rule spared no longer needs "smoker is no".'),
        (SUGAR, "", 'Rule sugar is gone: "if Glucose is large then Outcome is diabetic".'),
        (
            "otherwise Outcome is healthy",
            "otherwise Outcome is 1",
            '"otherwise" now concludes "Outcome is diabetic"',
        ),
        ("healthy = 0", 'healthy = "0"', 'is now (healthy = "0", diabetic = 1)'),
        ("let ", "applies when smoker is no let ", 'The file now applies when "smoker is no"'),
    ],
)
def test_a_change_of_meaning_in_words(old, new, words):
    report = diff(old, new)
    assert not report.same_meaning
    assert [words in change.text for change in report.changes] == [True]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "  # a remark\n\n"),
        ("Glucose", "glucose"),
        ("120", "120.0"),
        ("smoker is no and double < 400", "400 > double and (smoker is no)"),
        ("yes, no", "no, yes"),
        ("rule sugar:", "rule sweet locked:"),
        ("otherwise Outcome is healthy", 'otherwise Outcome is healthy because "Most are."'),
    ],
)
def test_other_words_for_the_same(old, new):
    assert diff(old, new).same_meaning


def test_order_counts_where_rules_disagree():
    moved = KnowledgeBase(OLD.replace(SUGAR, "") + SUGAR)
    report = KnowledgeBase(OLD).diff(moved, pd.DataFrame({"Glucose": [150], "smoker": ["no"]}))
    assert [change.text for change in report.changes] == ["Rule spared now comes before sugar."]
    assert [patient.responsible for patient in report.moved] == [["spared"]]


def test_patients_and_detection():
    # The rule matches from the ramp's midpoint, which moves from 140 to 145.
    frame = pd.DataFrame({"Glucose": [100, 141, 144, 150, None], "smoker": "yes", "Outcome": [0, 0, 1, 1, 1]})
    report = diff("120, 160", "130, 160", frame=frame)
    assert [(p.row, p.old.answer, p.new.answer, p.responsible) for p in report.moved] == [
        (2, "diabetic", "healthy", ["sugar"]),
        (3, "diabetic", "healthy", ["sugar"]),
    ]
    diabetic = report.detection[1]
    assert (diabetic.sensitivity, diabetic.specificity) == ((2 / 3, 1 / 3), (1 / 2, 1))


def test_the_edited_rule_is_responsible_even_where_another_decides():
    old = """input a input b output total by points
        rule big: if a > 1 then total gets 5 points
        rule small: if b > 1 then total gets 1 point
        output risk one of low, high by first match
        rule cut: if total >= 7 then risk is high otherwise risk is low"""
    report = diff("1 point", "2 points", old=old, frame=pd.DataFrame({"a": [2, 2], "b": [0, 2]}))
    assert [(p.row, p.output, p.new.answer, p.responsible) for p in report.moved] == [
        (2, "total", 7, ["small"]),
        (2, "risk", "high", ["small"]),
    ]


def test_a_changed_condition_is_said_once():
    old = """input age range 0 to 120
    condition old: age >= 80
    output criteria = count of (old, age < 5)
    table extra of count of (old, age < 9)
      below 1:   if old then 1 else 0
      otherwise: 2"""
    text = str(diff("age >= 80", "age > 80", old=old))
    assert "1 change of meaning" in text and 'The condition old is now "age > 80"' in text
