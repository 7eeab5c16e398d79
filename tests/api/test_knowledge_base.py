import pickle
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from fuzzykb import FuzzyKBError, KnowledgeBase

KB = KnowledgeBase("""input Glucose unit "mg/dL" range 20 to 800 missing 0
  term small = falls(90, 120)
  term large = rises(100, 200)
input smoker one of yes, no
output load by points
rule smoke: if smoker is yes then load gets 2 points
output Outcome one of healthy = 0, diabetic = 1 by single winner
rule sweet: if Glucose is large and load >= 0 then Outcome is diabetic with certainty 0.9
  because "<b>Sugar</b> matters."
rule lean: if Glucose is small then Outcome is healthy with certainty 0.3
""")
FRAME = pd.DataFrame(
    {" SMOKER ": ["no", "yes", "no"], "extra": 1, "glucose": [180, 80, 0]}, index=list("xyx")
)


def test_predict_matches_columns_by_name_and_keeps_the_index_and_the_codes():
    results = KB.predict(FRAME)
    assert list(results) == [
        *("load", "load.status", "load.rule", "load.detail"),
        *("Outcome", "Outcome:healthy", "Outcome:diabetic", "status", "rule", "detail"),
    ]
    assert results.index.equals(FRAME.index)
    assert results["Outcome"].dtype == "Int64"
    assert results["Outcome"].tolist() == [1, 0, pd.NA]
    assert results["load"].tolist() == [0, 2, 0]


def test_an_empty_frame_gives_an_empty_result():
    assert KB.predict(FRAME[:0]).shape == (0, 10)


def test_a_lacking_column_and_an_unknown_name_are_errors_with_the_nearest_match():
    with pytest.raises(FuzzyKBError, match=r'no column "Glucose" \(the nearest is "glucos"\)'):
        KB.predict(FRAME.rename(columns={"glucose": "glucos"}))
    with pytest.raises(FuzzyKBError, match='Did you mean "Glucose"'):
        KB.explain({"Glucos": 100})


def test_it_can_be_pickled_and_shared_by_threads():
    copy, big = pickle.loads(pickle.dumps(KB)), pd.concat([FRAME] * 3000)
    with ThreadPoolExecutor(4) as pool:
        for results in pool.map(copy.predict, [big] * 8):
            pd.testing.assert_frame_equal(results, KB.predict(big))


def test_an_explanation_gives_the_answer_the_working_and_the_rival():
    explanation = KB.explain({"Glucose": 114})
    text = " ".join(str(explanation).split())
    assert text.startswith("Outcome is diabetic, by rule sweet (status: ok).")
    for part in (
        "Glucose 114 mg/dL small 0.20, large 0.14",
        "Deciding rule: sweet (line 8) if Glucose is large 0.14 and load >= 0 1.00",
        "strength 0.13 = firing 0.14 x 0.9",
        'because "<b>Sugar</b> matters."',
        "Best rule for another class: lean (line 10)",
        "The margin is 0.07.",
        "smoker is missing. No value of it would change the answer.",
    ):
        assert part in text
    facts = explanation.to_dict()
    assert (facts["answer"], facts["outputs"][0]["scores"]) == (1, {"load": [0, 2]})
    assert facts["outputs"][1]["margin"] == pytest.approx(0.066)


def test_an_explanation_of_no_answer_shows_the_bounds_and_the_cause():
    text = " ".join(str(KB.explain({"Glucose": 7.8, "smoker": "no"})).split())
    assert "Outcome has no answer (status: invalid)" in text
    assert "healthy 0.00 to 0.30, diabetic 0.00 to 0.90" in text
    assert "outside its range of 20 to 800 mg/dL. It could change the answer." in text


def test_a_notebook_shows_text_as_text():
    html = KB.explain(FRAME.iloc[0])._repr_html_()
    assert "&lt;b&gt;Sugar&lt;/b&gt;" in html
    assert "<b>Sugar" not in html


def test_a_32_bit_value_on_a_limit_is_the_same_alone_and_in_a_table():
    knowledge = KnowledgeBase(
        """input g input h output o one of sick, well by first match
        rule high: if g >= 6.1 and h = 1234567.25 then o is sick otherwise o is well"""
    )
    frame = pd.DataFrame({"g": pd.Series([6.1], dtype="float32"), "h": 1234567.25})
    for table in (frame, frame.assign(ward="A")):
        row = table.iloc[0]
        answers = (
            knowledge.predict(table)["o"][0],
            knowledge.predict_one(row)["o"],
            knowledge.explain(row).answer,
        )
        assert answers == ("sick",) * 3
