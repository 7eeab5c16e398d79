import numpy as np
import pandas as pd
import pytest

import fuzzykb


@pytest.mark.parametrize("name", ["Survive", "survived", "alive_30d", "improved"])
def test_a_target_named_for_the_good_outcome_guards_against_the_bad_one(name):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"pressure": rng.normal(120, 20, 300).round()})
    frame[name] = (frame["pressure"] + rng.normal(0, 15, 300) > 105) * 1
    kb = fuzzykb.learn(frame, target=name)
    assert kb.model.outputs[-1].positive == 0
    assert kb.predict_one({"pressure": 600})["status"] == "unfamiliar"
    assert kb.predict_one({"pressure": 25})[name] == 0
