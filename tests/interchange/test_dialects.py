"""Where a format's own definition differs from ours. The values are worked out by hand."""

import pytest

import fuzzykb

FIS = """[System]
Type='{kind}'
AndMethod='min'
OrMethod='max'
ImpMethod='prod'
AggMethod='max'
DefuzzMethod='{method}'
[Input1]
Name='x'
Range=[0 1]
MF1='lo':'trimf',[-1 0 1]
MF2='hi':'trimf',[0 1 2]
"""
FCL = """FUNCTION_BLOCK t
VAR_INPUT a : REAL; b : REAL; c : REAL; END_VAR
VAR_OUTPUT y : REAL; END_VAR
FUZZIFY a TERM hi := (0, 0) (1, 1); END_FUZZIFY
FUZZIFY b TERM hi := (0, 0) (1, 1); END_FUZZIFY
FUZZIFY c TERM hi := (0, 0) (1, 1); END_FUZZIFY
DEFUZZIFY y TERM up := 10; TERM down := 0; METHOD : COGS; END_DEFUZZIFY
RULEBLOCK r
AND : PROD; OR : MAX; ACCU : MAX;
RULE 1 : IF a IS hi OR b IS hi AND c IS hi THEN y IS up;
RULE 2 : IF b IS hi THEN y IS down;
END_RULEBLOCK
END_FUNCTION_BLOCK
"""


@pytest.fixture
def imported(tmp_path):
    def import_text(text):
        (tmp_path / "system").write_text(text)
        return fuzzykb.import_file(tmp_path / "system")

    return import_text


def plateau(method, span, start, end):
    output = f"[Output1]\nName='y'\nRange=[{span}]\nMF1='a':'trapmf',[{start - 1} {start} {end} {end + 1}]\n"
    return FIS.format(kind="mamdani", method=method) + output + "[Rules]\n1, 1 (1) : 1\n"


@pytest.mark.parametrize(
    ("span", "start", "end", "som", "lom"),
    [
        ("0 10", 2, 8, 2, 8),
        ("-10 0", -8, -2, -2, -8),
        ("-10 10", -8, -2, -2, -8),
        ("-10 10", -3, 5, 0, 5),
    ],
)
def test_matlabs_maxima_go_by_absolute_value(imported, there_and_back, span, start, end, som, lom):
    for method, expected in (("som", som), ("lom", lom)):
        kb = imported(plateau(method, span, start, end))
        assert f"DefuzzMethod='{method}'" in kb.export("fis").text
        for rules in (kb, there_and_back(kb, "fis")):
            assert rules.predict_one({"x": 0.5})["y"] == pytest.approx(expected, abs=1e-6)


def test_fuzzylites_maxima_keep_their_sign_and_matlab_has_no_such(imported):
    kb = imported("#Code automatically generated with fuzzylite 6.0.\n" + plateau("som", "-10 10", -8, -2))
    assert kb.predict_one({"x": 0.5})["y"] == pytest.approx(-8)
    with pytest.raises(fuzzykb.FuzzyKBError, match="absolute value"):
        kb.export("fis")


def test_a_sugeno_rule_without_a_conclusion_counts_as_zero_in_matlab(imported, there_and_back):
    outputs = "[Output1]\nName='y'\nMF1='a':'constant',[10]\n[Output2]\nName='z'\nMF1='b':'constant',[4]\n"
    text = (
        FIS.format(kind="sugeno", method="wtaver") + outputs + "[Rules]\n1, 1 0 (1) : 1\n2, 0 1 (0.25) : 1\n"
    )
    kb, other = imported(text), imported("#Code automatically generated with fuzzylite 6.0.\n" + text)
    for rules, expected in ((kb, [8, 0.8]), (there_and_back(kb, "fis"), [8, 0.8]), (other, [10, 4])):
        assert [rules.predict_one({"x": 0.5})[name] for name in "yz"] == pytest.approx(expected)
    with pytest.raises(fuzzykb.FuzzyKBError, match="MATLAB would take it to say that y is 0"):
        other.export("fis")


@pytest.mark.parametrize("comment", ["", "// a remark\n", "(* a remark *)\n"])
def test_the_standards_operators_hold_whatever_the_comments(imported, comment):
    found = imported(comment + FCL).predict_one({"a": 0.3, "b": 0.5, "c": 0.4})["y"]
    assert found == pytest.approx(10 * 0.3 / (0.3 + 0.5))  # max(0.3, 0.5 x 0.4)
