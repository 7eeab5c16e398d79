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
