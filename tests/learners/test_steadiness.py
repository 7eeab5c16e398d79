"""The order of rows and columns, the units and the classes' names change almost no answer."""

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.learners import METHODS, SELECTORS
from fuzzykb.learners.common.canonical import canonical
from fuzzykb.learners.common.rounding import roundest_near
from fuzzykb.tables import prepare

TRAINING = 240
RECIPES = [*((method, None) for method in METHODS), *(("daco", selector) for selector in SELECTORS)]


def ward(classes):
    """Classes of one size, a category, gaps, ties, and two inputs that say much the same."""
    rng, count = np.random.default_rng(0), TRAINING + 600
    frame = pd.DataFrame(rng.lognormal(4, 0.3, (count, 4)).round(1), columns=list("abcd"))
    frame = frame.assign(
        e=(frame["a"] * rng.lognormal(0, 0.1, count)).round(), f=rng.choice(list("uvw"), count)
    )
    risk = (frame["a"] - frame["b"] + 15 * (frame["f"] == "u") + rng.normal(0, 15, count)).rename("y")
    frame.loc[rng.random(count) < 0.2, "b"] = np.nan
    if not classes:
        return frame.join(risk)
    edges = np.quantile(risk[:TRAINING], np.arange(1, classes) / classes)
    return frame.assign(y=np.array(list("pqr"))[edges.searchsorted(risk)])


def disguised(frame):
    changed = frame.assign(
        a=frame["a"] / 18.016, b=frame["b"] * 88.4, c=frame["c"] * 1000, e=frame["e"] * 2.54
    )
    return changed[[*"fdbeca", "y"]].replace({"y": {"p": "zz", "q": "yy", "r": "xx"}})


def both_answers(frame, **options):
    other = disguised(frame)
    first = fuzzykb.learn(frame[:TRAINING], "y", **options)
    second = fuzzykb.learn(other[:TRAINING].sample(frac=1, random_state=0), "y", **options)
    return first.predict(frame[TRAINING:], guess=True), second.predict(other[TRAINING:], guess=True)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("method", "select"), RECIPES)
def test_at_most_one_answer_in_fifty_changes(method, select, classes):
    first, second = both_answers(ward(classes), method=method, select=select, cost_ratio=1)
    renamed = first["y"].astype(object).map({"p": "zz", "q": "yy", "r": "xx"})
    assert (renamed.fillna("") != second["y"].astype(object).fillna("")).mean() <= 0.02


@pytest.mark.parametrize("method", ["scorecard", "anfis", "anfis-ga"])
def test_a_number_hardly_moves(method):
    first, second = both_answers(ward(0), method=method)
    assert (first["y"] - second["y"]).abs().mean() < 0.02 * first["y"].std()


def test_the_canonical_order_is_the_same_for_a_disguised_table():
    frame = ward(3)[:TRAINING]
    order = np.random.default_rng(0).permutation(TRAINING)
    first, second = (
        canonical(prepare(f), np.ones(TRAINING))[0] for f in (frame, disguised(frame).iloc[order])
    )
    assert [variable.name for variable in first.inputs] == [variable.name for variable in second.inputs]
    assert (first.rows.tolist(), first.y.tolist()) == (order[second.rows].tolist(), second.y.tolist())


def test_the_file_keeps_the_table_s_order_of_inputs_and_classes():
    model = fuzzykb.learn(disguised(ward(3)), "y", "cosine", true_cosine=True).model
    assert [variable.name for variable in model.inputs] == list("fdbeca")
    assert [category.label for category in model.outputs[0].categories] == ["xx", "yy", "zz"]


def test_anfis_holds_out_whole_patients_however_their_visits_are_sorted():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(50, 10, (60, 3)), columns=["a", "b", "y"]).assign(patient_id=range(60))
    people["y"] += people["a"]
    visits = pd.concat([people + np.c_[rng.normal(0, 0.2, (60, 3)), np.zeros(60)] for _ in range(8)])
    new = pd.DataFrame(rng.normal(50, 10, (300, 2)), columns=["a", "b"])
    for frame in (visits, visits.sort_values("patient_id")):
        found = fuzzykb.learn(frame, "y", "anfis").predict(new, guess=True)["y"]
        assert (found - new["a"]).std() < 5  # rules that tell the patients apart stray by over 10


@pytest.mark.parametrize(
    ("value", "reach", "rounded"),
    [
        (117.3, 0.1, 117.3),
        (117.3, 1, 117),
        (117.3, 3, 120),
        (-0.0468, 0.002, -0.045),
        (0.3, 0.5, 0),
        (7, 0, 7),
    ],
)
def test_the_roundest_number_within_reach(value, reach, rounded):
    assert roundest_near(value, reach) == rounded
