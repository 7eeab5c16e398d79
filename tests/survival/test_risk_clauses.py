import pytest

import fuzzykb

TEXT = """input nodes range 0 or more
  seen 1 to 50, and 1 to 30 in low
  higher suggests high

input age
  seen 20 to 80

output score by points
  high from 10

output risk = score / 100
  predicts status = 2 or dead within 5 years timed from start to "last seen"

rule n:
  always score gets min(nodes, 8) points

rule a:
  if age > 60
  then score gets 2 points
"""
RULES = fuzzykb.KnowledgeBase(TEXT)


@pytest.mark.parametrize(
    ("nodes", "age", "status"),
    [
        (40, 50, "ok"),
        (60, 50, "unfamiliar"),
        (60, 70, "ok"),
        (500, 70, "ok"),
        (9, 500, "unfamiliar"),
        (0, 70, "unfamiliar"),
    ],
)
def test_only_a_high_score_stands_on_the_risky_side(nodes, age, status):
    found = RULES.predict_one({"nodes": nodes, "age": age})
    assert (found["score.status"], found["status"]) == (status, status)
    assert (found["risk"] is None) == (status != "ok") and found["detail"] == found["score.detail"]


def test_the_clauses_are_written_back_and_compared():
    assert RULES.formatted() == TEXT
    changed = fuzzykb.KnowledgeBase(TEXT.replace("5 years", "1 year").replace("from 10", "from 9"))
    assert len(RULES.diff(changed).changes) == 2
    assert str(changed.explain({"nodes": 4, "age": 30})).startswith(
        "The risk of status 2 or dead within 1 year is 4.0%"
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("within 5", "within 0", "more than 0"),
        ("  high from 10\n", "", 'No output has the class "low"'),
        ("score by points", "score one of a, b by points", "is for a number"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises(fuzzykb.RuleFileError, match=message):
        fuzzykb.KnowledgeBase(TEXT.replace(old, new))


def test_a_blank_withholds_a_high_risk_no_sooner_than_a_low_one():
    knowledge = fuzzykb.KnowledgeBase(
        """input nodes range 0 to 20 input size range 0 to 100 assume 20 usually 10 to 30
        let baseline = 0.1
        output score by points assumed within 5
        output risk = 1 - (1 - baseline) ^ 2 ^ (score / 10) predicts relapse within 5 years
        rule by_nodes: always score gets nodes * 2 points
        rule by_size: always score gets size / 2 points"""
    )
    # The usual sizes move the score by 5 either way, and 30 points are eight times the hazard.
    for nodes, risk in ((0, 1 - 0.9**2), (10, 1 - 0.9**8)):
        row = knowledge.predict_one({"nodes": nodes})
        assert (row["status"], row["risk"]) == ("assumed", pytest.approx(risk))
    assert "it runs from 44.9% to 69.6%" in " ".join(knowledge.explain({"nodes": 10}).to_text().split())
    stricter = fuzzykb.KnowledgeBase(knowledge.text.replace("assumed within 5", "assumed within 4"))
    assert stricter.predict_one({"nodes": 0})["status"] == "undetermined"
