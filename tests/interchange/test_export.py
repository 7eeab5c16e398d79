import numpy as np
import pandas as pd
import pytest
from public_models import answers

import fuzzykb

SUGENO = """
input "if 'x'\\n#" range 0 to 10 missing 99 assume 2
  term low = falls(2, 8)
  term mid = triangle(1, 5, 9)
input smoker one of yes, no
output risk one of ill, well by sugeno
rule base: always risk is ill with score 0.1 and risk is well with score 0
rule smokes: if smoker is yes and "if 'x'\\n#" is at least mid
  then risk is ill with score 2 * ("if 'x'\\n#" - 1) / 4 + (if smoker is no then 5 else 1) and risk is well with score 3
"""
PLAIN = "input x range 0 to 9 term low = falls(2, 8)\noutput y by sugeno\nrule r: if x is low then y = 1\n"


@pytest.mark.parametrize("target", ["fll", "fis"])
@pytest.mark.parametrize("form", ["fis", "fll"])
def test_import_export_and_import_again_change_no_result(form, target, edited, there_and_back):
    kb = fuzzykb.import_file(edited(form))
    patients = pd.DataFrame(np.random.default_rng(0).uniform((34, -1), (43, 11), (200, 2)))
    np.testing.assert_array_equal(answers(there_and_back(kb, target), patients), answers(kb, patients))


def test_the_text_is_matlabs_own(edited):
    kb = fuzzykb.import_file(edited("fis"))
    heading = f'% title: "fever dose"\n% hash: "{kb.identity.hash}"\n'
    assert kb.export("fis").text == heading + edited("fis").read_text("utf-8")


@pytest.mark.parametrize("target", ["fll", "fis"])
def test_categories_and_classes_become_variables_of_their_own(target, there_and_back):
    kb = fuzzykb.KnowledgeBase(SUGENO)
    found = answers(there_and_back(kb, target), pd.DataFrame([[3, 1, 0], [3, 0, 1]]))
    np.testing.assert_allclose(found, [[(0.1 + 0.5 * 2) / 1.5, 0.5 * 3 / 1.5], [0.1, 0]])
    notes = " ".join(kb.export(target).notes)
    for fact in ("missing value", "outside an input's range", "99", "assume 2", "smoker_yes", "risk_well"):
        assert fact in notes


@pytest.mark.parametrize(
    ("target", "more", "message"),
    [
        ("fll", "rule s: if x > 3 then y = 2", 'Line 4: "x > 3" in rule s'),
        ("fll", "rule s: if x is low then y = x * x", "Line 4: .* not linear"),
        ("fll", "applies when x > 1", '"applies when x > 1"'),
        ("fll", "input z optional", "Line 4: The optional input z"),
        ("fll", "output c one of a, b by first match", "Line 4: .*first match"),
        (
            "fll",
            "output m range 0 to 1 by mamdani using mean of maxima for defuzzification",
            "Line 4: .*maxima",
        ),
        ("fis", "otherwise y = 0", 'Line 4: "otherwise"'),
        ("fis", "rule s: if x is very low then y = 2", "Line 4: Rule s"),
        ("fis", "input z range 0 to 1 term t = spike(0, 1)", "Line 4: The shape spike"),
    ],
)
def test_a_refusal_names_the_statement(target, more, message):
    with pytest.raises(fuzzykb.FuzzyKBError, match=message):
        fuzzykb.KnowledgeBase(PLAIN + more).export(target)


def test_the_command(run):
    result = run("export", "-", "--to", "fll", input=PLAIN)
    assert "rule: if x is low then y is r\n" in result.stdout
    assert "missing value" in result.stderr
    assert not run("export", "news2", "--to", "fis", code=2).stdout
