"""`favour` decides the answer, and leaves the probabilities true."""

import numpy as np
import pandas as pd
import pytest

import fuzzykb

TEXT = """input x range 0 to 10
  term high = rises(0, 10)
output grade one of mild, severe, critical by points doubling odds every 10
  favour severe by 15 points
rule baseline: always grade is mild with 20 points
rule rising: if x is high then grade is severe with 10 points
"""
FAVOURED, PLAIN = (fuzzykb.KnowledgeBase(own) for own in (TEXT, TEXT.replace("favour", "# favour")))


def test_a_head_start_turns_the_answer_and_no_probability():
    # 20, 10 and 0 points are odds of 4 to 2 to 1, and 10 + 15 is more than 20.
    row = FAVOURED.predict_one({"x": 10})
    assert (row["grade"], row["grade:severe"]) == ("severe", pytest.approx(2 / 7))
    assert PLAIN.predict_one({"x": 10})["grade"] == FAVOURED.predict_one({"x": 4})["grade"] == "mild"
    assert FAVOURED.predict_one({})["status"] == "undetermined"
    assert FAVOURED.predict_one({"x": ">6"})["grade"] == "severe"


def test_it_is_explained_written_and_compared():
    text = " ".join(FAVOURED.explain({"x": 10}).to_text().split())
    assert "Points: 10 for severe, against 20 for mild." in text and "severe gets 15" in text
    assert "The margin is 5." in text
    assert "  favour severe by 15 points\n" in FAVOURED.formatted()
    (change,) = PLAIN.diff(FAVOURED).changes
    assert "is now severe by 15 points, was none" in change.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (", critical", "", "three or more classes"),
        ("15 points", "15 points choose severe from probability 0.2", 'in place of "choose"'),
        ("15 points", "15 points, Severe by 2 points", "favoured twice"),
    ],
)
def test_a_head_start_that_makes_no_sense_is_refused(old, new, message):
    with pytest.raises(fuzzykb.RuleFileError, match=message):
        fuzzykb.KnowledgeBase(TEXT.replace(old, new))


def test_a_learned_scorecard_finds_rare_classes_without_overstating_their_risk():
    rng = np.random.default_rng(0)
    y = rng.choice(["healthy", "a", "b"], 3000, p=[0.9, 0.05, 0.05])
    frame = pd.DataFrame(
        {"u": rng.normal((y == "a") * 0.7).round(2), "v": rng.normal((y == "b") * 0.7).round(2)}
    )
    knowledge = fuzzykb.learn(frame.assign(outcome=y))
    results = knowledge.predict(frame, guess=True)
    for rare in "ab":
        assert (results["outcome"][y == rare] == rare).mean() > 0.1
        assert results[f"outcome:{rare}"].mean() == pytest.approx((y == rare).mean(), abs=0.01)
    again = fuzzykb.learn(frame.assign(outcome=y), start=knowledge, refit=True)
    assert again.model.outputs[0].head_starts == knowledge.model.outputs[0].head_starts
