"""Record numbers and names, beside the measurements and categories that look like them."""

import numpy as np
import pandas as pd
import pytest

from fuzzykb.tables import TableOptions, prepare

ROWS = 400
SURNAMES = ["Asch", "Birke", "Eiche", "Erle", "Linde", "Tanne"]


def table(name, values, rows=ROWS):
    rng = np.random.default_rng(0)
    columns = {"age": rng.integers(20, 90, rows), name: values, "crp": rng.lognormal(2, 1, rows).round(1)}
    return pd.DataFrame(columns).assign(died=rng.integers(2, size=rows))


def inputs(frame):
    return [variable.name for variable in prepare(frame, TableOptions(target="died")).inputs]


NUMBERS = {
    "year and count": lambda rng: rng.integers(2018, 2023, ROWS) + rng.permutation(9999)[:ROWS] / 10_000,
    "site and count": lambda rng: rng.integers(1, 6, ROWS) + np.arange(1, ROWS + 1) / 1000,
    "record and visit": lambda rng: rng.integers(10**6, 10**7, ROWS) + rng.integers(1, 4, ROWS) / 10,
    "two series": lambda rng: np.r_[rng.integers(10**3, 10**5, 200), rng.integers(2 * 10**6, 3 * 10**6, 200)],
    "partly blank": lambda rng: np.where(rng.random(ROWS) < 0.3, np.nan, rng.integers(10**6, 10**7, ROWS)),
}
MEASUREMENTS = {
    "ICV": lambda rng: rng.normal(1.5e6, 1.2e5, ROWS).round(),
    "VL": lambda rng: (10 ** rng.normal(4.5, 1.1, ROWS)).round(),
    "Kosten": lambda rng: rng.exponential(30_000, ROWS).round(),
    "uric acid": lambda rng: rng.normal(3300, 500, ROWS).round(),
    "NO": lambda rng: rng.integers(5, 90, ROWS),
    "steps": lambda rng: rng.permutation(1000)[:ROWS] / 100 + 1,
    "halves": lambda rng: rng.permutation(ROWS) / 2 + 1,
    "weeks.days": lambda rng: rng.integers(24, 43, ROWS) + rng.integers(7, size=ROWS) / 10,
}


@pytest.mark.parametrize("kind", NUMBERS)
def test_a_record_number_is_left_out(kind):
    assert inputs(table("Akte", NUMBERS[kind](np.random.default_rng(1)))) == ["age", "crp"]


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_a_measurement_stays(name):
    for seed in range(1, 6):
        assert name in inputs(table(name, MEASUREMENTS[name](np.random.default_rng(seed))))


def test_visits_under_a_decimal_number_are_one_patient():
    visits = table("K", 2019 + np.arange(1, 61) / 1000, 60).loc[np.repeat(range(60), 6)]
    dataset = prepare(
        visits.assign(crp=visits["crp"] + np.arange(360) % 6 / 10).sample(frac=1, random_state=0)
    )
    assert ([variable.name for variable in dataset.inputs], dataset.patients.max() + 1) == (
        ["age", "crp"],
        60,
    )


@pytest.mark.parametrize(
    ("name", "words", "is_used"),
    [
        ("Nachname", SURNAMES, False),
        ("attending", SURNAMES, False),
        ("姓名", ["甲乙", "丙丁", "戊己"], False),
        ("k", [f"{name.upper()}^JO" for name in SURNAMES], False),
        ("k", [f"{name} J.R." for name in SURNAMES], False),
        ("k", [f"{name},{name}a" for name in SURNAMES], False),
        ("surgeon", ["A", "B", "C"], True),
        ("surgeon", ["resident", "consultant", "senior registrar"], True),
        ("k", ["Heart Failure", "Septic Shock", "Acute Stroke", "Lung Cancer"], True),
        ("ethnicity", ["White Irish", "Black Caribbean", "Pacific Islander", "Alaska Native"], True),
    ],
)
def test_names_are_told_from_categories(name, words, is_used):
    assert (name in inputs(table(name, np.random.default_rng(1).choice(words, ROWS)))) == is_used


def test_a_time_to_relapse_is_no_patient_number():
    rng = np.random.default_rng(1)
    days = np.where(rng.random(150) < 0.3, 182, rng.geometric(0.05, 150).clip(max=170))
    dataset = prepare(table("ttr", days, 150).assign(died=(days < 182) * 1))
    assert ([variable.name for variable in dataset.inputs], dataset.patients) == (["age", "crp"], None)


def test_a_time_that_never_passes_the_follow_up_is_left_out():
    rng = np.random.default_rng(1)
    frame = table("futime", rng.integers(30, 2000, ROWS))
    frame.insert(0, "rl", (frame["futime"] * rng.uniform(0.2, 1, ROWS)).round())
    frame.insert(0, "protime", rng.normal(12, 1, ROWS).round(1))
    assert inputs(frame) == ["protime", "age", "crp"]


def test_a_time_named_after_the_event_is_left_out():
    rng = np.random.default_rng(1)
    events = rng.random(ROWS) < 0.2
    days = np.where(events, rng.exponential(300, ROWS), rng.gamma(2, 1000, ROWS)).round() + 1
    frame = table("x", rng.normal(size=ROWS)).drop(columns="died").assign(edrel=days, rel=events * 1)
    assert "edrel" not in [variable.name for variable in prepare(frame).inputs]


def test_related_coarse_columns_get_no_advice_to_drop_repeats():
    rng = np.random.default_rng(1)
    severity = rng.normal(size=200)
    scores = {f"s{at}": (1.2 * severity + rng.normal(0, 0.4, 200)).round() for at in range(7)}
    assert "--drop-repeats" not in " ".join(
        prepare(pd.DataFrame(scores).assign(died=rng.integers(2, size=200))).notes
    )
