"""The arrays against a plain reading of docs/histories.md."""

import itertools

import numpy as np
import pandas as pd
import pytest

from fuzzykb import KnowledgeBase
from fuzzykb.history.series import Keys, Moments

WINDOWS = {
    "a": "lowest x in the last 6 hours",
    "b": "highest x in the last 6 hours",
    "c": "first x in the last 6 hours",
    "d": "lowest x in the 9 hours before",
    "e": "highest x in the 9 hours before",
    "f": "first x in the 9 hours before",
    "g": "previous x in the 9 hours before",
}
RULES = KnowledgeBase(
    "input x range 0 to 9 valid for 2 hours output now = x\n"
    + "".join(
        f"input {n} = {w} output {n}_is = {n} output {n}_big = count of ({n} > 4)\n"
        for n, w in WINDOWS.items()
    )
)
OPTIONS = {"patient": "id", "time": "t", "units": {"t": "hours"}}


def expected(measured, now):
    """`measured` is one patient's (time, value) pairs, with no two at one time."""
    past = sorted((t, x) for t, x in measured if t <= now)
    current = past[-1] if past and now - past[-1][0] <= 2 else None
    last = [x for t, x in past if t >= now - 6]
    before = [x for t, x in past[:-1] if current and t >= current[0] - 9]
    picks = [min, max, lambda xs: xs[0]]
    found = [pick(xs) if xs else None for xs in (last, before) for pick in picks]
    return [current and current[1], *found, before[-1] if before else None]


def table(seed, count=150):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"id": rng.integers(0, 3, count), "t": rng.integers(0, 90, count)}).drop_duplicates()
    return frame.assign(x=np.where(rng.random(len(frame)) < 0.3, np.nan, rng.integers(0, 10, len(frame))))


@pytest.mark.parametrize("seed", range(3))
def test_each_row_is_answered_from_its_own_past(seed):
    frame = table(seed)
    frame = frame.sort_values(["id", "t"]) if seed == 2 else frame
    found = RULES.predict(frame, **OPTIONS)[["now", *(f"{name}_is" for name in WINDOWS)]]
    assert found.index.equals(frame.index)
    for at, (row, answers) in enumerate(
        zip(frame.itertuples(), found.to_numpy(object, na_value=None).tolist(), strict=True)
    ):
        own = frame[frame.id == row.id].dropna()
        assert answers == expected(list(zip(own.t, own.x, strict=True)), row.t)
        if at < 15:
            one = RULES.predict_one(RULES.history(frame, at, **OPTIONS))
            assert [one[name] for name in found] == answers


def test_what_is_unsure_in_a_window_never_gives_a_wrong_answer():
    rng = np.random.default_rng(0)
    stands_for = {
        "?!": (0, 9),
        "<3": (0, 2),
        ">6": (7, 9),
        ">=2": (2, 9),
        "<=7": (0, 7),
        **{x: (x,) for x in (1, 4, 8)},
    }
    cells = np.array(list(stands_for), object)
    frame = pd.DataFrame(
        {"id": np.arange(600) // 3, "t": rng.integers(0, 8, 600), "x": rng.choice(cells, 600)}
    )
    found, answered = RULES.predict(frame, **OPTIONS), 0
    for at in range(0, 600, 2):
        own = frame[frame.id == frame.id[at]]
        # Different results of one instant may have come in any order, which only "before" can tell.
        has_ties = own.t.duplicated().any()
        orders = itertools.permutations((0, 0.1, 0.2)) if has_ties else [(0, 0, 0)]
        names = () if own.duplicated().any() else "defg" if has_ties else WINDOWS
        for values, order in itertools.product(itertools.product(*map(stands_for.get, own.x)), orders):
            times = (own.t + np.array(order)).tolist()
            truths = dict(
                zip(WINDOWS, expected(list(zip(times, values, strict=True)), times[at % 3])[1:], strict=True)
            )
            for name in names:
                if not pd.isna(answer := found[f"{name}_big"][at]):
                    answered += 1
                    assert answer == (truths[name] > 4)
    assert answered > 1000


def test_bounds_still_answer_and_explain_agrees():
    frame = pd.DataFrame({"id": 1, "t": [0, 1, 2, 2, 3], "x": [8, "haemolysed", 5, 7, None]})
    found = RULES.predict(frame, **OPTIONS)
    assert found["now"].tolist()[2:] == [5, 7, pd.NA]
    assert (found["b_big"][4], found["status"][4], found["now.detail"][4]) == (
        1,
        "invalid",
        "x is known only within limits",
    )
    explanation = RULES.explain(RULES.history(frame, -1, **OPTIONS))
    assert (explanation.values[0].bounds.low, explanation.values[0].bounds.high) == (5, 7)
    assert [m.place for m in explanation.history.measurements if m.input == "b"] == ["0, row 1", "1, row 2"]


def test_keys_too_large_for_integers_sort_alike():
    moments = Moments(np.array([0, 0, 2**30, 2**30]), np.array([0, 2**50, 0, 2**50 - 1]))
    keys = Keys([moments]).of(moments)
    assert keys.argsort().tolist() == [0, 1, 2, 3]
