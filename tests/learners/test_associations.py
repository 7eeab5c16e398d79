"""Itemsets and measures against hand-worked values, brute force and mlxtend, and the classifier from them."""

import io
import itertools
import json
import re

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.learners.apriori import itemsets
from fuzzykb.learners.apriori.itemsets import Miner, Tally

EVERYTHING = {"min_confidence": 0, "min_lift": 0, "keep_redundant": True}


def by_rule(found):
    return {(frozenset(r.pop("if").split(" and ")), r.pop("then")): r for r in found.table.to_dict("records")}


def measures(found, premise, conclusion):
    return by_rule(found)[frozenset([premise]), conclusion]


@pytest.fixture
def signs():
    rng = np.random.default_rng(0)
    cause = rng.integers(3, size=500)
    words = np.array(["lo", "mid", "hi"])
    return pd.DataFrame(
        {name: words[np.where(rng.random(500) < 0.6, cause, rng.integers(3, size=500))] for name in "abcde"}
    )


def test_the_five_measures():  # equations 10 to 14
    frame = pd.DataFrame({"cough": list("yyyynnnnnn"), "flu": list("yyynyynnnn")})
    rule = measures(fuzzykb.associations(frame), "cough is y", "flu is y")
    assert rule == pytest.approx(
        {"support": 0.3, "confidence": 0.75, "lift": 1.5, "leverage": 0.1, "conviction": 2, "known_rows": 10}
    )


def test_fuzzy_itemsets_are_those_of_brute_force():
    rng = np.random.default_rng(0)
    degrees, weights, owners = rng.uniform(size=(10, 50)), rng.uniform(size=50), np.arange(10) // 2
    expected = {
        items: degrees[list(items)].prod(axis=0) @ weights
        for size in range(1, 5)
        for items in itertools.combinations(range(10), size)
        if len(set(owners[list(items)])) == size
    }
    levels = Miner(Tally(degrees, weights), owners, 4, 10).mine(0.06)
    found = {
        tuple(s): n for level in levels for s, n in zip(level.itemsets.tolist(), level.counts, strict=True)
    }
    assert len(levels[3].counts)
    assert found == pytest.approx({items: n for items, n in expected.items() if n >= 0.06 * weights.sum()})


def test_crisp_itemsets_and_measures_equal_mlxtends(signs):
    peer = pytest.importorskip("mlxtend.frequent_patterns")
    baskets = pd.get_dummies(signs, prefix_sep=" is ")
    theirs = peer.apriori(baskets, min_support=0.02, use_colnames=True)
    levels = Miner(Tally(baskets.to_numpy().T), np.arange(15) // 3, 5, 15).mine(0.02)
    ours = {
        frozenset(baskets.columns[items]): count / 500
        for level in levels
        for items, count in zip(level.itemsets, level.counts, strict=True)
    }
    assert ours == pytest.approx(dict(zip(theirs["itemsets"], theirs["support"], strict=True)))
    rules = peer.association_rules(theirs, min_threshold=0)
    found = by_rule(fuzzykb.associations(signs, min_support=0.02, max_conditions=4, **EVERYTHING))
    single = [rule for rule in rules.to_dict("records") if len(rule["consequents"]) == 1]
    assert len(found) == len(single) > 500
    for rule in single:
        expected = {name: rule[name] for name in ("support", "confidence", "lift", "leverage", "conviction")}
        assert found[rule["antecedents"], *rule["consequents"]] == pytest.approx(
            {**expected, "known_rows": 500}
        )


def test_a_rule_is_dropped_unless_it_beats_every_shorter_one(signs):
    options = {"min_support": 0.02, "max_conditions": 3, **EVERYTHING}
    every = by_rule(fuzzykb.associations(signs, **options))

    def rivals(premise, then, rule):
        shorter = (
            frozenset(s) for size in range(1, len(premise)) for s in itertools.combinations(premise, size)
        )
        return [rule["confidence"] / rule["lift"], *(every[part, then]["confidence"] for part in shorter)]

    expected = {key for key, rule in every.items() if rule["confidence"] > max(rivals(*key, rule)) + 0.009999}
    assert set(by_rule(fuzzykb.associations(signs, **options | {"keep_redundant": False}))) == expected
    chosen = fuzzykb.associations(signs, **options | {"keep_redundant": False, "then": "C=hi"})
    assert set(by_rule(chosen)) == {key for key in expected if key[1] == "c is hi"}


@pytest.mark.parametrize("measured", [False, True])
def test_tests_that_are_left_out_together_do_not_seem_to_go_together(measured):
    frame = pd.DataFrame([*itertools.product("yn", "yn"), *[(None, None)] * 4] * 10, columns=["a", "b"])
    frame = frame.assign(age=np.arange(80) + 20.5) if measured else frame.assign(sex=["f", "m"] * 40)
    rule = measures(fuzzykb.associations(frame, **EVERYTHING), "a is y", "b is y")
    assert [rule[name] for name in ("support", "confidence", "lift", "known_rows")] == [0.125, 0.5, 1, 40]


def test_too_low_a_support_is_refused_with_one_that_works(signs, monkeypatch):
    monkeypatch.setattr(itemsets, "_MOST_CANDIDATES", 500)
    with pytest.raises(fuzzykb.FuzzyKBError, match="too many itemsets") as refusal:
        fuzzykb.associations(signs, min_support=0.001, max_conditions=4)
    advised = float(re.search(r"--min-support ([\d.]+)", str(refusal.value))[1])
    fuzzykb.associations(signs, min_support=advised, max_conditions=4)


@pytest.mark.parametrize("crisp", [[], ["--crisp"]])
def test_every_form_holds_the_same_rules(run, clinic, crisp):
    frame = clinic.rename(columns={"sugar": '=blood "sugar" 血糖', "ill": "status"})
    frame.to_csv("clinic.csv", index=False)
    command = ["associations", "clinic.csv", "--then", "status", *crisp]
    rules = json.loads(run(*command, "--format", "json").stdout)["rules"]
    table = pd.read_csv(io.StringIO(run(*command, "--format", "csv").stdout))
    assert table["if"].tolist() == [rule["if"] for rule in rules]
    assert all(rule["if"] in run(*command).stdout for rule in rules[:2])
    run(*command, "-o", "found.rules")
    kb = fuzzykb.load("found.rules")
    assert [rule.conclusions[0].weight for rule in kb.rules] == table["confidence"].round(2).tolist()
    assert (kb.predict(frame)["predicted_status"] == frame["status"]).mean() > 0.75


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--then", "suger"], 'Did you mean "sugar"'),
        (["--then", "smoker=often"], "no value"),
        (["--format", "rules"], "--then COL"),
        (["--min-support", "10"], "min_support must be"),
        (["--ignore", "sugar", "--ignore", "smoker", "--ignore", "noise"], "two usable columns"),
    ],
)
def test_bad_usage_is_explained(run, clinic, arguments, message):
    clinic.to_csv("clinic.csv", index=False)
    assert message in run("associations", "clinic.csv", *arguments, code=2).stderr


@pytest.mark.parametrize("form", ["text", "csv", "json"])
def test_finding_nothing_is_no_error(run, clinic, form):
    clinic.to_csv("clinic.csv", index=False)
    assert "Found 0 rules" in run("associations", "clinic.csv", "--min-support", 1, "--format", form).stderr


def test_the_classifier_finds_a_planted_pair_among_noise_and_serves_a_rare_class():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(["p", "q", "r", "s"], (1000, 30))).add_prefix("x")
    frame["ill"] = (frame["x3"] == "p") & (frame["x8"] == "q")
    kb = fuzzykb.learn(frame, method="apriori", max_rules=4, max_conditions=2)
    assert "if x3 is p and x8 is q\n  then ill is true" in kb.text
    assert len(kb.rules) <= 4
    assert kb.predict(frame)["ill"].tolist() == frame["ill"].tolist()


def test_a_sparse_table_gives_the_items_that_go_together():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((2000, 300)) < 0.02).astype(int).add_prefix("d")
    frame.loc[(frame["d3"] == 1) & (rng.random(2000) < 0.9), "d7"] = 1
    found = fuzzykb.associations(frame).table
    assert found.loc[0, ["if", "then"]].tolist() == ["d3 is 1", "d7 is 1"]
    assert not (found["if"] + found["then"]).str.contains("is 0").any()
    few = fuzzykb.associations(frame.iloc[:, :10], absences=True).table
    assert few.loc[0, ["if", "then"]].tolist() == ["d7 is 0", "d3 is 0"]
