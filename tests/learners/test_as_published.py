"""`as_published` runs each paper's own pipeline, and still writes a protected file."""

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.estimators import ACIClassifier, AprioriClassifier
from fuzzykb.learners.anfis import genetic
from fuzzykb.learners.common.options import make_options
from fuzzykb.learners.selectors import swarm
from fuzzykb.model.expressions import tests_in as conditions_of

# Each paper's pipeline, with a shorter search.
PIPELINES = {
    "aci": {"generations": 60},
    "cosine": {},
    "daco": {"select": "dfs", "patience": 10},
    "apriori": {"select": "coa", "iterations": 2},
    "anfis-ga": {"select": "woa", "iterations": 5, "generations": 20, "epochs": 20},
}


def published(frame, method, **options):
    return fuzzykb.learn(frame, method=method, as_published=True, **PIPELINES[method] | options)


@pytest.mark.parametrize("method", PIPELINES)
def test_it_learns_and_the_file_knows_its_limits(method, clinic):
    kb, held_out = published(clinic[:300], method), clinic[300:]
    assert (kb.predict(held_out, guess=True)["ill"] == held_out["ill"]).mean() > 0.65
    assert "as_published true" in kb.text.lower()
    assert not kb.predict(held_out.assign(sugar=600))["ill"].eq(0).any()
    ill = held_out[kb.predict(held_out)["ill"].eq(1).fillna(False)]
    assert not kb.predict(ill.assign(sugar=np.nan))["ill"].eq(0).any()


def test_the_paper_s_settings_replace_only_those_left_out():
    options = make_options(
        genetic.Options, "anfis-ga", {"as_published": True, "epochs": 3, "population": None}
    )
    assert (options.population, options.generations, options.epochs) == (25, 1000, 3)
    assert options.patience > options.generations


def test_aci_has_five_even_plain_terms(clinic):
    clinic["sugar"] = clinic["sugar"].clip(80, 160)
    kb = published(clinic, "aci")
    corners = [term.parameters for term in kb.model.variables["sugar"].terms]
    assert corners == [(80, 100), (80, 100, 120), (100, 120, 140), (120, 140, 160), (140, 160)]
    tests = [(test, rule.conclusions[0].label) for rule in kb.rules for test in conditions_of(rule.condition)]
    assert not any(test.negated for test, _ in tests)
    # Only an input with a trend reaches beyond its term, and only toward its class's end.
    assert {(test.variable, test.reach, label) for test, label in tests if test.reach} <= {
        ("sugar", "at least", 1),
        ("sugar", "at most", 0),
    }


def ward(seed):
    """Illness goes with high, skewed `urea` and `age`, and with low `hb`."""
    rng = np.random.default_rng(seed)
    urea, age, hb = rng.lognormal(2, 0.5, 300), 20 + rng.gamma(2, 8, 300), rng.normal(13, 2, 300)
    risk = 2.5 * np.log(urea / 9) + np.minimum(age - 35, 10) / 8 - (hb - 13) / 2 + rng.logistic(size=300)
    return pd.DataFrame({"urea": urea, "age": age, "hb": hb, "ill": (risk > 0).astype(int)}).round(1)


@pytest.mark.parametrize("method", ["aci", "cosine", "anfis-ga"])
@pytest.mark.parametrize("seed", range(3))
def test_a_worse_value_does_not_make_ill_patients_well(method, seed):
    frame, new = ward(seed), ward(seed + 10)
    kb = published(frame, method)
    ill = new[kb.predict(new)["ill"].eq(1).fillna(False)]
    assert len(ill) > 50
    for name, worst in (frame[["urea", "age"]].max().to_dict() | {"hb": frame["hb"].min()}).items():
        for value in (worst, worst + (worst - frame[name].median()) / 4):
            assert kb.predict(ill.assign(**{name: value}))["ill"].eq(0).sum() <= 0.05 * len(ill), name


def test_a_number_stays_plausible_where_a_rule_has_met_no_such_patient():
    rng = np.random.default_rng(0)
    age = np.r_[rng.normal(30, 3, 100), rng.normal(55, 3, 100), rng.normal(80, 3, 100)].round()
    fluid = np.where((age > 75) & (rng.random(300) < 0.3), "yes", "no")
    albumin = (4.5 - age / 100 - 0.5 * (fluid == "yes") + rng.normal(0, 0.3, 300)).round(1)
    frame = pd.DataFrame({"age": age, "fluid": fluid, "albumin": albumin})
    kb = fuzzykb.learn(frame, "albumin", "anfis", as_published=True)
    assert kb.predict(frame.assign(fluid="yes"), guess=True)["albumin"].between(1, 6).all()


def test_cosine_writes_a_patient_s_record_only_when_told_to(clinic):
    frame = clinic[["sugar", "noise", "ill"]]
    scaled = (frame / frame.max()).iloc[:, :2].to_numpy()
    distances = np.linalg.norm(scaled[frame["ill"] == 0][:, None] - scaled[frame["ill"] == 1], axis=2)
    healthy = scaled[frame["ill"] == 0][distances.max(axis=1).argmax()]

    def score(kb):
        values = kb.explain(frame.iloc[0]).to_dict()["values"]
        return next(value["value"] for value in values if value["name"] == "score_1")

    single, averaged = (published(frame, "cosine", extremes=count, classifier=1) for count in (1, None))
    assert score(single) == pytest.approx(scaled[0] @ healthy, rel=0.005)  # equation 5
    assert score(averaged) != pytest.approx(scaled[0] @ healthy, rel=0.02)
    assert "--extremes 1" in averaged.notes[-1]
    assert [rule.conclusions[0].label for rule in single.rules] == [1]


def test_anfis_has_a_rule_for_each_class_over_every_input(clinic):
    frame = clinic.assign(sugar=clinic["sugar"].to_numpy()[::-1])  # with no trend, no condition can be unsafe
    kb = fuzzykb.learn(frame, method="anfis-ga", as_published=True, generations=5)
    assert [len(conditions_of(rule.condition)) for rule in kb.rules] == [2, 2]
    assert len(kb.model.inputs) == 3


def test_an_agent_takes_every_move_and_the_best_subset_is_remembered():
    seen = []

    def move(leaders, positions, done, rng):
        seen.append(positions.copy())
        return np.ones(positions.shape)

    start, options = np.tile([0.9, 0.1], (4, 1)), swarm.SwarmOptions(iterations=2, as_published=True)
    best = swarm.search(move, lambda masks: masks.mean(axis=1), start, options, np.random.default_rng(0))
    assert (best.tolist(), seen[1].min()) == ([True, False], 1)


def test_the_command_evaluate_and_an_estimator_take_it(clinic, run):
    clinic.to_csv("clinic.csv", index=False)
    text = run("learn", "clinic.csv", "--method", "aci", "--as-published", "--generations", 60).stdout
    model = ACIClassifier(as_published=True, generations=60).fit(clinic.iloc[:, :-1], clinic["ill"])
    assert model.knowledge_base_.rules == fuzzykb.KnowledgeBase(text).rules
    found = fuzzykb.evaluate(clinic, method=["cosine", "mlp"], as_published=True, folds=2, jobs=1)
    assert found.results[0]["rules"] == 1
    assert "no option as_published" in run("learn", "clinic.csv", "--as-published", code=None).output


def test_an_estimator_keeps_a_given_value_that_is_also_the_ordinary_default(clinic):
    model = ACIClassifier(as_published=True, generations=15).fit(clinic.iloc[:, :-1], clinic["ill"])
    assert model.knowledge_base_.text == published(clinic, "aci", generations=15).text


def test_an_estimator_takes_its_selector_s_options(clinic):
    model = AprioriClassifier(
        as_published=True, select="coa", selector_options={"iterations": 2, "max_inputs": 2}
    )
    model.fit(clinic.iloc[:, :-1], clinic["ill"])
    assert model.knowledge_base_.text == published(clinic, "apriori", max_inputs=2).text
