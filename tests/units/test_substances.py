import pytest

import fuzzykb

RULES = """format 2

substance lithium
  where 1 "mmol/L" is 0.694 "mg/dL"
  where 1 "mEq/L" is 1 "mmol/L"
  loinc "14334-7"

substance warmth
  where 0 "Ré" is 32 "°F" and 80 "Ré" is 212 "°F"

input level unit "mmol/L" measures lithium

input bath unit "°C" measures warmth

output y by sugeno

rule r:
  always y = level + bath
"""


def test_a_file_declares_substances_of_its_own():
    knowledge = fuzzykb.KnowledgeBase(RULES)
    assert knowledge.predict_one({"level": "1.388 mg/dL", "bath": "40 Ré"})["y"] == 52
    assert knowledge.predict_one({"level": "0.5 mEq/L", "bath": "50 F"})["y"] == 10.5
    assert knowledge.model.inputs[0].measures.loinc == ("14334-7",)
    assert fuzzykb.KnowledgeBase(RULES.replace("format 2", "format 1")).formatted() == RULES


def test_a_changed_factor_is_a_change_of_meaning():
    report = fuzzykb.KnowledgeBase(RULES).diff(fuzzykb.KnowledgeBase(RULES.replace("0.694", "0.7")))
    assert not report.same_meaning
    assert '0.7 "mg/dL"' in report.changes[0].text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("measures lithium", "measures glucos", 'Did you mean "glucose"'),
        ('level unit "mmol/L"', 'level unit "kg"', 'needs a unit such as "mmol/L"'),
        ('level unit "mmol/L"', "level", "needs a unit"),
        ("14334-7", "14335-7", "last digit"),
        ("0.694", "0", "More in one unit"),
        ('1 "mEq/L"', '1 "g/L"', "convert without this line"),
        ('80 "Ré"', '80 "K"', "second pair"),
        ("substance warmth", "substance Lithium", "already given"),
    ],
)
def test_mistakes(old, new, message):
    with pytest.raises(fuzzykb.RuleFileError, match=message):
        fuzzykb.KnowledgeBase(RULES.replace(old, new))
