"""Learning from an expert's file."""

import re

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb import FuzzyKBError, KnowledgeBase

HEAD = """# The clinic's own file.
about title "Sugar clinic"

input sugar unit "mg/dL" range 20 to 600  # as the lab reports it
  term normal = falls(90, 130)
  term raised = rises(110, 170)
input smoker one of yes, no
input noise range 0 to 99
"""
LOCKED = """# From the guideline.
rule   tobacco locked: if smoker is yes then ill is sick {}  # not negotiable
"""
TAIL = """
# A first guess.
rule guess: if noise > 15 then ill is sick {}

case "a smoker with high sugar": sugar = 200, smoker = yes, noise = 15
  expect ill is sick
"""
KINDS = {
    "scorecard": ("points doubling odds every 20", "with 70 points"),
    "aci": ("single winner", "with certainty 0.5"),
}


def expert_file(method):
    way, weight = KINDS[method]
    return (
        f"{HEAD}output ill one of well = 0, sick = 1 by {way}\n\n{LOCKED.format(weight)}{TAIL.format(weight)}"
    )


@pytest.mark.parametrize("method", KINDS)
def test_locked_rules_terms_comments_and_cases_stay_and_the_rest_is_learned(method, clinic):
    old = KnowledgeBase(expert_file(method))
    new = fuzzykb.learn(clinic, start=old)
    assert f"by {method}" in new.text
    assert LOCKED.format(KINDS[method][1]) in new.text
    limits = re.compile(r"  (seen|higher suggests|lower suggests) .*\n")
    assert HEAD[HEAD.index("input") : HEAD.index("input noise")] in limits.sub("", new.text)
    assert "# The clinic's own file." in new.text
    assert "guess" not in new.text
    assert (new.model.cases, new.model.outputs) == (old.model.cases, old.model.outputs)
    assert (new.predict(clinic)["ill"] == clinic["ill"]).mean() > 0.82


def test_learned_points_allow_for_the_locked_ones(clinic):
    # Smoking is worth 2.5 in log-odds, which is 72 points here: the locked rule leaves nothing to add.
    new = fuzzykb.learn(clinic, start=KnowledgeBase(expert_file("scorecard")))
    assert "smoker" not in new.text.split("not negotiable")[1].split("case")[0]
    assert new.predict(clinic)["ill:sick"].mean() == pytest.approx(clinic["ill"].mean(), abs=0.02)


def test_a_formula_without_terms_is_given_some(clinic):
    text = "input sugar let mmol = sugar / 18 input smoker optional one of yes, no\n"
    text += "output ill one of 0, 1 by points doubling odds every 10"
    frame = clinic.assign(ill=1 * (clinic["sugar"] > 130))
    new = fuzzykb.learn(frame, start=KnowledgeBase(text))
    assert (new.predict(frame)["ill"] == frame["ill"]).mean() > 0.97
    assert "smoker is" not in new.text


def test_refit_recovers_points_and_changes_nothing_else():
    rng = np.random.default_rng(0)
    x, z = rng.random((2, 20_000))
    frame = pd.DataFrame({"x": x, "z": z, "ill": 1 * (rng.random(len(x)) < 1 / (1 + 2 ** (3 - 4 * x - z)))})
    text = """input x term up = rises(0, 1)
input z term up = rises(0, 1)
output ill one of 0, 1 by points doubling odds every 10
rule base: always ill is 0 with 5 points
# Our own reasoning.
rule a: if x is up then ill is 1 with 5 points because "It matters."  # to check
rule b locked: if z is up then ill is 1 with 10 points
"""
    new = fuzzykb.learn(frame, start=KnowledgeBase(text), refit=True)
    assert [rule.conclusions[0].weight for rule in new.rules] == [
        pytest.approx(30, abs=2),
        pytest.approx(40, abs=2),
        10,
    ]
    assert all(part in new.text for part in ("# Our own reasoning.", '"It matters."', "# to check"))
    assert fuzzykb.learn(frame, start=new, refit=True).text.count("# Support") == 1


def test_refit_gives_certainties_by_the_rule_s_share_of_each_class():
    frame = pd.DataFrame({"x": [9, 9, 9, 1, 9, 1, 1, 1], "ill": list("aaaabbbb")})
    text = "input x output ill one of a, b by single winner rule r: if x > 5 then ill is a"
    assert fuzzykb.learn(frame, start=KnowledgeBase(text), refit=True).rules[0].conclusions[0].weight == 0.5


def test_refit_recovers_sugeno_coefficients():
    text = """input x term low = gaussian(2, 2) term high = gaussian(8, 2) output y by sugeno
    rule a: if x is low then y = {} + {} * x  rule b: if x is high then y = {} * x - sqrt(x)"""
    frame = pd.DataFrame({"x": np.linspace(0, 10, 2000)})
    frame["y"] = KnowledgeBase(text.format(3, -2, 0.5)).predict(frame)["y"]
    new = fuzzykb.learn(frame, start=KnowledgeBase(text.format(1, 1, 1)), refit=True)
    assert (new.predict(frame)["y"] - frame["y"]).abs().max() < 0.02


@pytest.mark.parametrize("method", ["scorecard", "aci", "anfis"])
def test_a_learned_file_can_be_refitted_on_other_patients(method, clinic):
    old = fuzzykb.learn(clinic[:150], method=method)
    new = fuzzykb.learn(clinic[150:], start=old, refit=True)
    assert [rule.condition for rule in new.rules] == [rule.condition for rule in old.rules]
    assert (new.predict(clinic)["ill"] == clinic["ill"]).mean() > 0.78
    assert fuzzykb.evaluate(clinic[150:], rules=new).on_training_data


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "scorecard"}, "its rules work another way. Use --method aci"),
        ({"method": "anfis"}, "places terms of its own"),
        ({"numeric": "noise"}, "already says how to read"),
        ({"max_rules": 2}, "at least 3"),
    ],
)
def test_a_method_that_cannot_honour_the_file_says_why(options, message, clinic):
    with pytest.raises(FuzzyKBError, match=message):
        fuzzykb.learn(clinic, start=KnowledgeBase(expert_file("aci")), **options)


def test_a_locked_weight_is_not_topped_up_and_a_reversal_is_named(clinic):
    old = KnowledgeBase(expert_file("scorecard").replace("70 points", "5 points"))
    new = fuzzykb.learn(clinic, start=old)
    assert not [finding for finding in new.check().findings if finding.kind in ("repeat", "conflict")]
    assert 'Replacing the rules that are not marked "locked": guess.' in new.notes
    reversed_ = fuzzykb.learn(clinic.assign(ill=1 - clinic["ill"]), start=new, refit=True)
    assert any("Rule sugar now counts the other way" in note for note in reversed_.notes)
