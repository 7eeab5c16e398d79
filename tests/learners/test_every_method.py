"""What every learner promises."""

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.learners import METHODS

pytestmark = pytest.mark.parametrize("method", METHODS)


def accuracy(kb, frame):
    return (kb.predict(frame).iloc[:, 0] == frame.iloc[:, -1]).fillna(False).mean()


def test_it_learns_a_planted_signal(method, clinic):
    # The clinic's own 100 other rows are too few: on them, luck moves an accuracy by 0.04.
    rng = np.random.default_rng(1)
    sugar, smokes = rng.normal(120, 25, 2000).round(), rng.random(2000) < 0.5
    ill = (sugar - 130) / 6 + 2.5 * smokes + rng.logistic(size=2000) > 0
    others = pd.DataFrame(
        {"sugar": sugar, "smoker": np.where(smokes, "yes", "no"), "noise": 15.0, "ill": 1 * ill}
    )
    assert accuracy(fuzzykb.learn(clinic[:300], method=method), others) > 0.8


def test_the_same_seed_gives_the_same_bytes(method, clinic):
    assert (
        fuzzykb.learn(clinic, method=method, seed=3).text == fuzzykb.learn(clinic, method=method, seed=3).text
    )


def test_the_file_holds_no_identifier_and_no_plain_assumption(method, clinic):
    clinic.insert(0, "patient_id", [f"P{number:05}" for number in range(len(clinic))])
    kb = fuzzykb.learn(clinic.assign(sugar=clinic["sugar"].mask(clinic.index < 20)), method=method)
    assert "P00" not in kb.text
    assert [
        variable.name for variable in kb.model.inputs if variable.assume is not None and not variable.usually
    ] == []


@pytest.mark.parametrize("labels", [[False, True], ["0", "x y"], [3, 7], ["ok", "invalid"]])
def test_labels_come_back_as_they_were_given(method, clinic, labels):
    frame = clinic.assign(ill=[labels[code] for code in clinic["ill"]])
    found = fuzzykb.learn(frame, method=method).predict(frame)["ill"].dropna().tolist()
    assert set(map(repr, found)) == set(map(repr, labels))


def test_awkward_columns_and_a_class_of_two(method, clinic):
    frame = clinic.rename(columns={"sugar": 'blood "sugar" 血糖', "smoker": "if", "ill": "status"})
    frame.insert(0, "constant", 1)
    frame.insert(0, "blank", np.nan)
    frame.loc[[5, 9], "status"] = 2
    kb = fuzzykb.learn(frame, target="status", method=method)
    assert accuracy(kb, frame) > 0.75
    assert any("predicted_status" in note for note in kb.notes)


def test_more_columns_than_rows(method):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(20, 2, (40, 120))).add_prefix("gene").assign(kind=["a", "b"] * 20)
    frame["gene7"] += 12 * (frame["kind"] == "b")
    assert accuracy(fuzzykb.learn(frame, method=method), frame) > 0.85


def test_gaps_teach_nothing(method):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(100, 10, (3000, 3)), columns=list("abc")).assign(
        ill=rng.integers(2, size=3000)
    )
    frame.loc[(frame["ill"] == 1) & (rng.random(3000) < 0.8), "a"] = np.nan
    # Reading the gaps would score 0.9.
    assert accuracy(fuzzykb.learn(frame[:1000], method=method), frame[1000:]) < 0.6


def test_a_column_that_is_blank_for_a_whole_class_teaches_nothing(method):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(100, 10, (3000, 2)), columns=list("ab"))
    frame = frame.assign(c=rng.choice(list("uvw"), 3000), ill=rng.integers(2, size=3000))
    frame.loc[frame["ill"] == 1, "a"] = np.nan
    frame.loc[(frame["ill"] == 1) & (rng.random(3000) < 0.9), "c"] = None
    assert accuracy(fuzzykb.learn(frame[:500], method=method), frame[500:]) < 0.62
