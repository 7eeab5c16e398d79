import os
import random

import pytest
from random_rules import RandomFile

from fuzzykb import FuzzyKBError, KnowledgeBase
from fuzzykb.language import variable_lines

UNTIDY = """

# Heading
INPUT   x RANGE 0 to 10   # in “units”
   # about low
term low=FALLS(1,2)
# term high = rises(3, 4)


# The answer
output o one of a,"b #1" by first match
LOCKED rule r: if X is LOW  # first
   and x>0 # second
   then o is a because “it's # not a comment”
otherwise o is "b #1" case "c": x=1 expect o is a
# the end"""
TIDY = """# Heading
input x range 0 to 10  # in “units”
  # about low
  term low = falls(1, 2)
# term high = rises(3, 4)

# The answer
output o one of a, "b #1" by first match

rule r locked:
  # first
  if x is low and x > 0  # second
  then o is a
  because "it's # not a comment"

otherwise o is "b #1"

case "c": x = 1
  expect o is a
# the end
"""


def test_the_standard_layout():
    assert KnowledgeBase(UNTIDY).formatted() == TIDY
    assert KnowledgeBase(TIDY).formatted() == TIDY


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZYKB_TEST_SEEDS", 15))))
def test_comments_anywhere_survive_and_a_second_run_changes_nothing(seed):
    rng, words = random.Random(seed), RandomFile(seed, extras=True).text.split()
    gaps = [" "] * 20 + ["\n\n", " # note {}\n", "\n# note {}\n", "\n\n# note {}\n\n"]
    text = "".join(
        word + (" " if word.lstrip("(") == "at" else rng.choice(gaps)).format(at)
        for at, word in enumerate(words)
    )
    tidy = KnowledgeBase(KnowledgeBase(text).formatted())
    assert tidy.model == KnowledgeBase(text).model
    assert tidy.text.count("# note") == text.count("# note")
    assert tidy.formatted() == tidy.text


def test_a_result_that_means_something_else_is_refused(monkeypatch):
    monkeypatch.setattr(variable_lines, "shape_text", lambda term: "falls(1, 3)")
    with pytest.raises(FuzzyKBError, match="left as it is"):
        KnowledgeBase(TIDY).formatted()
