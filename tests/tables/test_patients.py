"""Identifiers, copies and follow-up times."""

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.errors import FuzzyKBError
from fuzzykb.tables import TableOptions, prepare

GIVEN, FAMILY = ("Ana", "Bo", "Cy", "Di", "Ed"), ("Ash", "Elm", "Fir", "Oak", "Yew", "Ivy")
NAMES = [f"{given} {family}" for given in GIVEN for family in FAMILY]


def visits(who, each=6, noise=0.05, at=0):
    """Random labels, and three tests that stay near each patient's own level."""
    rng, count = np.random.default_rng(0), len(who)
    tests = np.repeat(rng.normal(50, 5, (count, 3)), each, axis=0) + rng.normal(
        0, 5 * noise, (count * each, 3)
    )
    frame = pd.DataFrame(tests.round(2), columns=["a", "b", "c"])
    frame["ill"] = np.repeat(rng.permutation(np.arange(count) % 2), each)
    frame.insert(at, "k", np.repeat(who, each))
    return frame


def inputs(frame, **options):
    return [variable.name for variable in prepare(frame, TableOptions(**options)).inputs]


NUMBERS = np.random.default_rng(0).choice(5000, 40, replace=False)


@pytest.mark.parametrize("noise", [0.05, 3])
@pytest.mark.parametrize(
    "who",
    [
        NUMBERS,
        np.arange(1, 41),
        np.argsort(NUMBERS) * 6,
        np.arange(1010, 1410, 10),
        NAMES,
        [name.lower().replace(" ", "") for name in NAMES],
        [f"Z{n}" for n in NUMBERS],
    ],
    ids=["numbers", "serial", "small", "tens", "names", "words", "codes"],
)
def test_an_identifier_is_known_by_what_its_rows_share(who, noise):
    frame = visits(who, noise=noise, at=2).sample(frac=1, random_state=0)
    dataset = prepare(frame)
    assert [variable.name for variable in dataset.inputs] == ["a", "b", "c"]
    assert dataset.patients.tolist() == np.repeat(range(len(who)), 6).tolist()
    assert (frame["k"].iloc[dataset.rows].groupby(dataset.patients).nunique() == 1).all()


def test_measurements_that_stay_with_a_patient_are_still_inputs():
    frame = visits(NUMBERS)
    rng = np.random.default_rng(0)
    frame.insert(1, "height", np.repeat(rng.permutation(np.arange(150, 190)), 6))
    frame.insert(1, "platelets", np.repeat(rng.integers(150, 450, 40), 6))
    assert inputs(frame) == ["platelets", "height", "a", "b", "c"]
    # Without the identifier, they still show whose a row is.
    alone = prepare(frame.drop(columns=["k", "platelets"]))
    assert (alone.inputs[0].name, alone.patients.max() + 1) == ("height", 40)


def test_a_measurement_that_others_follow_is_no_identifier():
    rng = np.random.default_rng(0)
    days = rng.integers(300, 360, 600)
    frame = pd.DataFrame({"k": days, "twice": 2 * days, "a": days + rng.normal(size=600), "ill": days > 330})
    assert (inputs(frame), prepare(frame).patients) == (["k", "twice", "a"], None)


@pytest.mark.parametrize(
    ("make", "is_identifier"),
    [
        (lambda rng: rng.integers(1000, 900_000, 300), True),
        (lambda rng: rng.choice(2000, 300, replace=False), True),
        (lambda rng: rng.choice(["Dr Ash", "Dr Elm", "Dr Fir"], 300), True),
        (lambda rng: rng.choice(NAMES[:12], 300), True),
        (lambda rng: rng.choice(["a@b.org", "c@d.org", "e@f.org"], 300), True),
        (lambda rng: rng.choice([f"{n:08x}" for n in rng.integers(2**32, size=30)], 300), True),
        (lambda rng: np.repeat(rng.integers(90_000, size=30), 10), True),
        (lambda rng: np.sort(rng.integers(0, 60, 300)), False),
        (lambda rng: rng.integers(0, 2000, 300), False),
        (lambda rng: rng.lognormal(10, 2, 300).round(), False),
        (lambda rng: rng.normal(20_000, 3000, 300).round(), False),
        (lambda rng: rng.choice(["Heart Failure", "Sepsis", "Lung Cancer"], 300), False),
    ],
)
def test_an_identifier_is_known_by_its_own_values(make, is_identifier):
    frame = visits(range(300), each=1, at=1).assign(k=make(np.random.default_rng(1)))
    assert ("k" not in inputs(frame)) == is_identifier


def test_no_name_reaches_a_file_or_a_report(run):
    visits(NAMES).to_csv("t.csv", index=False)
    run("learn", "t.csv", "-o", "t.rules")
    page = run("report", "t.rules", "--data", "t.csv").stdout
    shown = page + fuzzykb.load("t.rules").text + run("associations", "t.csv", "--min-support", 0.01).stdout
    assert not any(name in shown for name in NAMES)


@pytest.mark.parametrize("folds", [2, 10, 12])
def test_a_few_patients_stay_together_at_any_number_of_folds(folds):
    found = fuzzykb.evaluate(visits(NUMBERS[:12], each=10), folds=folds)
    assert found.patients == 12
    assert found.results[-1]["accuracy"] < 0.8


def test_the_patient_is_not_the_ward_or_the_stay():
    frame = visits(NUMBERS).assign(stay_id=np.arange(240) // 2, ward_id=np.arange(240) % 3)
    assert prepare(frame, TableOptions(target="ill")).patients.max() + 1 == 40


def test_the_order_of_visits_changes_nothing():
    frame = visits(NUMBERS)
    by_visit = frame.iloc[np.argsort(np.arange(240) % 6, kind="stable")]
    assert len({fuzzykb.learn(table, "a", "anfis").text for table in (frame, by_visit)}) == 1


def test_sites_are_not_joined_by_a_row_that_is_alike_and_copied_patients_are():
    frame = visits(range(120), each=1).assign(k=np.arange(120) % 4)
    frame.iloc[1, 1:] = frame.iloc[0, 1:]
    assert prepare(frame, TableOptions(group="k")).patients.max() + 1 == 4
    twice = pd.concat([visits(range(40)), visits(range(40, 80))])
    assert prepare(twice, TableOptions(group="k")).patients.max() + 1 == 40


def test_only_true_copies_get_the_advice_to_drop_them():
    rng = np.random.default_rng(0)
    tested = rng.random(1000) < 0.3
    frame = pd.DataFrame({"age": rng.integers(20, 90, 1000), "lactate": rng.normal(3, 1, 1000).round(1)})
    frame = frame.assign(lactate=frame["lactate"].where(tested), died=rng.random(1000) < 0.04 + tested / 2)
    assert "repeat" not in "".join(prepare(frame).notes)
    assert "--drop-repeats" in "".join(prepare(pd.concat([visits(range(80), each=1).iloc[:, 1:]] * 2)).notes)


def cohort(name):
    rng = np.random.default_rng(0)
    age = rng.normal(60, 10, 500).round()
    death, end = rng.exponential(3000 * np.exp((60 - age) / 20)), rng.uniform(1000, 3000, 500)
    return pd.DataFrame({"age": age, name: np.ceil(np.minimum(death, end)), "died": (death < end) * 1})


@pytest.mark.parametrize(
    "name", ["time", "rfstime", "Survival Months", "days_observed", "OS", "t2", "column2"]
)
def test_a_follow_up_time_is_not_learned_from_unless_kept(name):
    assert inputs(cohort(name)) == ["age"]
    assert inputs(cohort(name), keep=name) == ["age", name]


def test_what_only_behaves_like_one_is_asked_about():
    with pytest.raises(FuzzyKBError, match=r"--ignore obs.*--keep obs"):
        prepare(cohort("obs"))
    assert inputs(cohort("CD4")) == ["age", "CD4"]


def test_other_times_are_inputs():
    frame = cohort("time").drop(columns="time")
    rng, died = np.random.default_rng(1), frame.pop("died")
    frame["prothrombin_time"] = rng.normal(13 - died, 1).round(1)
    frame["exercise_time"] = rng.normal(9 - 2 * died, 1.5).round(1)
    frame["years_smoking"] = rng.uniform(0.1, 20 + 20 * died).round(1)
    assert inputs(frame.assign(died=died)) == list(frame.columns)


def test_another_outcome_and_a_copy_of_the_target_are_left_out():
    frame = cohort("dtime")
    rng = np.random.default_rng(1)
    relapsed = rng.random(500) < np.where(frame["died"], 0.85, 0.2)
    frame.insert(1, "rtime", np.ceil(frame["dtime"] * np.where(relapsed, rng.random(500), 1)))
    frame.insert(2, "relapse", relapsed * 1)
    frame.insert(0, "state", frame["died"].map({0: "home", 1: "gone"}))
    assert inputs(frame) == ["age"]


@pytest.mark.parametrize(
    ("file", "target", "unused"),
    [
        ("messy/Breast_Cancer.csv", "Status", ["Survival Months"]),
        ("messy/PCOS_data_without_infertility.xlsx", "PCOS (Y/N)", ["Sl. No", "Patient File No."]),
        (
            "messy/Sleep_health_and_lifestyle_dataset.csv",
            "sleep_disorder_binary",
            ["person_id", "sleep_disorder"],
        ),
        ("messy/cirrhosis.csv", "event", ["Unnamed: 0", "id", "time"]),
        ("messy/gbsg.csv", "status", ["pid", "rfstime"]),
        ("messy/rotterdam.csv", "death", ["pid", "rtime", "recur", "dtime"]),
        ("wpbc.csv", "outcome", ["time"]),
        ("as-published/wpbc.data", "column2", ["column1", "column3"]),
        ("ckd.csv", "class", []),
        ("more/support2.csv", "hospdead", []),
    ],
)
def test_published_tables(data, file, target, unused):
    frame = fuzzykb.read_table(data / file)
    dataset = prepare(frame)
    used = {variable.name for variable in dataset.inputs} | {target, "column45", "blood_pressure"}
    assert (dataset.target_column, [name for name in frame.columns if name not in used]) == (target, unused)
    assert all(variable.missing in ((), (0,)) for variable in dataset.inputs)
