"""Ant-Miner's equations on a hand-worked table, and the search against chance."""

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.language.phrases import condition_text
from fuzzykb.learners.common.colony import Pheromone
from fuzzykb.learners.common.cuts import crisp_candidates, crisp_condition, roundest_between
from fuzzykb.learners.daco import method as daco
from fuzzykb.model import Input


def uncovered(values, y, count, strictness=1.0):
    inputs = tuple(Input(f"x{at}") for at in range(len(values)))
    candidates = crisp_candidates(inputs, values, np.ones(len(y)), count)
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
    assert left.heuristic()[[1, 3]] == pytest.approx([(1 - entropy) * 3 / 4, 1 * 2 / 4], abs=2e-4)


def test_no_ant_uses_an_input_twice_or_leaves_too_few_cases():
    rng = np.random.default_rng(0)
    candidates, left = uncovered(rng.uniform(size=(4, 200)), rng.integers(2, size=200), 3)
    options = daco.Options(ants=300, min_cases=30)
    rules = daco.construct(left, candidates.owners, Pheromone(np.ones(candidates.blank)), rng, options)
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


@pytest.mark.parametrize(
    ("low", "high", "limit"),
    [(1.2, 1.3, 1.2), (96, 113, 100), (-3, 4, 0), (0.0123, 0.0131, 0.013), (0, 1, 0)],
)
def test_limits_are_round_and_part_their_neighbours(low, high, limit):
    assert roundest_between(low, high) == limit
