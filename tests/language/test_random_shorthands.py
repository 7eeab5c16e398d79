"""Random files with tables, named conditions, counts and formulas for points."""

import numpy as np
import pytest
from random_rules import WithShorthands, complete_patients, with_gaps

from fuzzykb import KnowledgeBase, RuleFileError
from fuzzykb.language import write_model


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
