"""Ant-Miner's equations on a hand-worked table, and the search against chance."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.language.phrases import condition_text
from fuzzykb.learners.common.cuts import (
    crisp_candidates,
    crisp_condition,
    cuts,
    roundest_between,
    with_exact_stand_in,
)
from fuzzykb.learners.daco import ant_miner as daco
from fuzzykb.model import Input


def uncovered(values, y, count, strictness=1.0):
    inputs = tuple(Input(f"x{at}") for at in range(len(values)))
    candidates = crisp_candidates(inputs, values, lambda row: cuts(row, np.ones(len(y)), count))
    return candidates, daco.Uncovered(candidates.degrees(values), np.eye(2, dtype=np.float32)[y], strictness)


# x0 > 0 holds for 3 of the 4 ill and 1 of the 4 healthy, and x1 > 0 for 2 of the ill alone.
VALUES = np.array([[1.0, 1, 1, 0, 1, 0, 0, 0], [1, 1, 0, 0, 0, 0, 0, 0]])
Y = np.repeat([1, 0], 4)


def test_quality_and_heuristic():
    candidates, left = uncovered(VALUES, Y, 1)
    rules = np.array([[1, 4], [1, 3]])
    assert condition_text(crisp_condition(candidates, rules[1])) == "x0 > 0 and x1 > 0"
    assert left.quality(rules) == pytest.approx([3 / 4 * 3 / 4 - 0.01, 2 / 4 * 1 - 0.02])  # equation 5
    assert uncovered(VALUES, Y, 1, 2.0)[1].quality(rules[:1]) == pytest.approx([27 / 64 - 0.01])
    entropy = 0.811278  # equation 4, for 3 to 1
    assert replace(left, as_published=True).heuristic()[[1, 3]] == pytest.approx([1 - entropy, 1], abs=2e-4)
    blind = 0.05 * np.array([1 / 2 * 1 / 2, 1 / 4 * 3 / 4])
    assert left.heuristic()[[1, 3]] - blind == pytest.approx([(1 - entropy) * 3 / 4, 1 * 2 / 4], abs=2e-4)


def test_no_ant_uses_an_input_twice_or_leaves_too_few_cases():
    rng = np.random.default_rng(0)
    candidates, left = uncovered(rng.uniform(size=(4, 200)), rng.integers(2, size=200), 3)
    options = daco.Options(ants=300, min_cases=30)
    rules = daco.construct(left, candidates.owners, partial(rng.integers, 0, candidates.blank), rng, options)
    assert left.counts(rules).sum(axis=1).min() >= 30
    inputs = [owners[owners >= 0].tolist() for owners in candidates.owners[rules]]
    assert all(len(set(own)) == len(own) for own in inputs)
    assert max(map(len, inputs)) > 1


def test_the_colony_beats_random_rules_at_equal_evaluations(monkeypatch):
    spent, quality, found, guessed = [], daco.Uncovered.quality, [], []
    monkeypatch.setattr(daco.Uncovered, "quality", lambda s, r: spent.append(len(r)) or quality(s, r))
    for seed in range(5):
        rng = np.random.default_rng(seed)
        values = rng.uniform(0, 12, (40, 600))
        candidates, left = uncovered(values, 1 * ((values[0] > 4) & (values[1] < 8)), 11)
        spent.clear()
        found += [*quality(left, daco.search(left, candidates.owners, rng, daco.Options())[None])]
        guesses = rng.integers(candidates.blank, size=(sum(spent), 3))
        guesses[np.arange(3) > rng.integers(3, size=(len(guesses), 1))] = candidates.blank
        guessed.append(quality(left, guesses).max())
    assert np.mean(found) > np.mean(guessed) + 0.15


def test_it_finds_an_ordered_list_and_counts_only_those_who_reach_a_rule():
    frame = pd.DataFrame([(a, b) for a in range(1, 11) for b in "xyz"] * 5, columns=["level", "kind"])
    frame["grade"] = np.select([frame["level"] > 7, frame["kind"] == "x"], ["high", "odd"], "low")
    kb = fuzzykb.learn(frame, method="daco", numeric="level")
    assert kb.predict(frame)["grade"].tolist() == frame["grade"].tolist()
    assert len(kb.rules) == 2
    assert sorted(int(line.split()[2]) for line in kb.text.splitlines() if "reach" in line) == [35, 45, 70]


def test_it_finds_a_sharp_threshold_between_its_even_steps():
    frame = pd.DataFrame({"level": np.arange(1000) % 500 + 20})
    assert "level > 212\n" in fuzzykb.learn(
        frame.assign(ill=frame["level"] > 212), method="daco", keep="level"
    ).text.replace("<=", ">")


def test_a_stand_in_stays_on_its_own_side_of_a_limit():
    variable, values = Input("x", assume=1.3), np.array([1.1, 1.26, 1.9])
    assert [with_exact_stand_in(variable, values, [limit]).assume for limit in (1.27, 1.5)] == [1.26, 1.3]


def test_the_rule_lists_keep_inputs_for_dfs_that_no_density_shows():
    frame = pd.DataFrame(np.random.default_rng(0).uniform(10, 20, (400, 12))).add_prefix("x")
    kb = fuzzykb.learn(frame.assign(y=(frame["x0"] > 15) != (frame["x1"] > 15)), method="daco", select="dfs")
    assert [variable.name for variable in kb.model.inputs] == ["x0", "x1"]
    assert not any("12 of 12" in note for note in kb.notes)


@pytest.mark.parametrize(
    ("low", "high", "limit"),
    [(1.2, 1.3, 1.2), (96, 113, 100), (-3, 4, 0), (0.0123, 0.0131, 0.013), (0, 1, 0)],
)
def test_limits_are_round_and_part_their_neighbours(low, high, limit):
    assert roundest_between(low, high) == limit
