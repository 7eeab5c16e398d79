"""Random files with tables, named conditions, counts and formulas for points."""

import numpy as np
import pytest
from random_rules import RandomFile, complete_patients, with_gaps

from fuzzykb import KnowledgeBase, RuleFileError
from fuzzykb.language import write_model


class WithShorthands(RandomFile):
    def __init__(self, seed):
        super().__init__(seed)
        pick, crisp = self.rng.choice, ["a > 5", "grade is one of (mild, severe)", "b + c < 9", "not named"]
        self.text += f"""
            condition named: sex is f or c >= 3
            condition graded: {self.condition(1)}
            output score by points
            table p of {pick(["a", "a + b", "floor(c / 2)"])} adds to score {self._rows(lambda: pick(["-1", "2", "b"]))}
            table q of grade is mild: p is moderate: {pick([0, 3])}
              otherwise: count of ({", ".join(self.rng.sample(crisp, 2))})
            rule worse: if {pick(["graded", "named"])} then score gets max(q, {self.formula(1)}) points
            output band one of u, v, w by first match
            table band of score {self._rows(lambda: pick("uvw"))}
            output last = count of (band is one of (u, v), named)
        """

    def _rows(self, result):
        low, middle, high = sorted(self.rng.sample(range(9), 3))
        rows = [f"below {low}", self.rng.choice([f"up to {middle}", f"above {high}"]), "otherwise"]
        return " ".join(f"{row}: {result()}" for row in rows)


@pytest.mark.parametrize("seed", range(8))
def test_they_read_back_and_an_answer_with_blanks_holds_for_any_filling(seed):
    knowledge, rng = KnowledgeBase(WithShorthands(seed).text), np.random.default_rng(seed)
    assert KnowledgeBase(write_model(knowledge.model)).model == knowledge.model
    assert knowledge.diff(KnowledgeBase(knowledge.formatted())).changes == []
    blanked = with_gaps(rng, complete_patients(rng, 300))
    found = knowledge.predict(blanked)
    assert found["last"].notna().any()
    for _ in range(5):
        filled = knowledge.predict(blanked.fillna(complete_patients(rng, 300)))
        for name in ("score", "band", "last"):
            given = found[name].notna()
            assert filled[name][given].tolist() == pytest.approx(found[name][given].tolist())


def test_a_table_of_a_table_that_needs_an_optional_test_is_refused():
    with pytest.raises(RuleFileError, match="needs t"):
        KnowledgeBase(
            "input x input t optional table p of x below 1: t otherwise: 0\n"
            "table q of p below 1: 0 otherwise: 3 output o = q"
        )
