"""Learning from a table gives the same file however its units are stated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.errors import FuzzyKBError


@pytest.fixture
def table(clinic):
    return clinic.rename(columns={"sugar": "glucose"}).drop(columns="noise")


def mixed(table):
    """A third of the results in mmol/L, and each row's unit."""
    is_molar = table.index % 3 == 0
    return table["glucose"].mask(is_molar, table["glucose"] / 18.016), np.where(is_molar, "mmol/L", "mg/dL")


def joined(table):
    first, second = table[:300], table[300:].assign(glucose=table["glucose"] / 18.016)
    return "".join(
        part.to_csv(index=False).replace("ill\n", f"ill\n{unit},,\n")
        for part, unit in ((first, "mg/dL"), (second, "mmol/L"))
    )


FORMS = {
    "row": lambda t: t.to_csv(index=False).replace("ill\n", "ill\nmg/dL,,\n"),
    "cells": lambda t: t.assign(glucose=[f"{v} {u}" for v, u in zip(*mixed(t), strict=True)]).to_csv(
        index=False
    ),
    "column": lambda t: t.assign(glucose=mixed(t)[0], glucose_unit=mixed(t)[1]).to_csv(index=False),
    "flags": lambda t: t.assign(glucose=[f"{v} mg/dL{' H' * (v > 110)}" for v in t["glucose"]]).to_csv(
        index=False
    ),
    "joined": joined,
}


@pytest.mark.parametrize("form", FORMS)
def test_the_file_keeps_the_unit(read, table, form):
    expected = fuzzykb.learn(table, units={"glucose": "mg/dL"})
    frame = read(FORMS[form](table)).frame
    found = fuzzykb.learn(frame)
    assert 'input glucose unit "mg/dL" measures glucose' in found.text
    assert (found.model.inputs, found.rules) == (expected.model.inputs, expected.rules)
    pd.testing.assert_frame_equal(found.predict(frame), expected.predict(table))


def test_a_unit_in_a_header_converts_from_another(table):
    knowledge = fuzzykb.learn(table.rename(columns={"glucose": "Glucose (mg/dL)"}))
    molar = table.assign(glucose=table["glucose"] / 18.016).rename(columns={"glucose": "Glucose [mmol/l]"})
    given = table.rename(columns={"glucose": "Glucose (mg/dL)"})
    pd.testing.assert_frame_equal(knowledge.predict(molar), knowledge.predict(given))


def test_flags_are_dropped_and_grades_are_kept(table):
    flagged = table.assign(glucose=[f"{v:.0f}{' H' * (v > 110)}" for v in table["glucose"]])
    assert fuzzykb.learn(flagged).rules == fuzzykb.learn(table).rules
    graded = table.assign(ill=table["ill"].map({0: "0 normal", 1: "1 high"}))
    assert [c.label for c in fuzzykb.learn(graded).model.outputs[0].categories] == ["0 normal", "1 high"]


def test_a_blood_pressure_is_two_numbers(table):
    pressures = table.assign(glucose=[f"{v + 30:.0f}/{60 + at % 7}" for at, v in enumerate(table["glucose"])])
    pressures = pressures.rename(columns={"glucose": "BP (mmHg)"})
    knowledge = fuzzykb.learn(pressures)
    assert 'input "BP systolic" unit "mmHg" measures systolic_pressure' in knowledge.text
    assert (knowledge.predict(pressures)["ill"] == table["ill"]).mean() > 0.85
    assert knowledge.predict_one({"BP": "195/80", "smoker": "no"})["ill"] == 1


def test_durations_are_learned_in_a_fitting_unit(table):
    waits = table.assign(glucose=pd.to_timedelta(table["glucose"], "min")).rename(columns={"glucose": "wait"})
    knowledge = fuzzykb.learn(waits)
    assert knowledge.model.variables["wait"].unit == "h"
    assert (knowledge.predict(waits)["ill"] == table["ill"]).mean() > 0.85


def test_the_commands_that_learn_take_the_column_options(run, table):
    table.rename(columns={"glucose": "GLU"}).to_csv("t.csv", index=False)
    table.assign(glucose=table["glucose"] / 18.016).rename(columns={"glucose": "FPG"}).to_csv(
        "si.csv", index=False
    )
    run("learn", "t.csv", "--column", "glucose=GLU", "--unit", "GLU=mg/dL", "-o", "a.rules")
    assert "input glucose unit" in Path("a.rules").read_text()
    own, si = (
        ["t.csv", "--column", "glucose=GLU"],
        ["si.csv", "--column", "glucose=FPG", "--unit", "FPG=mmol/L"],
    )
    scored = [run("evaluate", *data, "--rules", "a.rules").stdout for data in (own, si)]
    assert len({next(line for line in text.splitlines() if line.startswith("AUC")) for text in scored}) == 1
    refitted = [run("learn", *data, "--from", "a.rules", "--refit").stdout for data in (own, si)]
    assert fuzzykb.KnowledgeBase(refitted[0]).rules == fuzzykb.KnowledgeBase(refitted[1]).rules


def mixed_glucose():
    rng = np.random.default_rng(0)
    glucose, is_si = rng.integers(70, 250, 200), np.arange(200) % 3 == 0
    return pd.DataFrame(
        {
            "age": rng.integers(20, 90, 200),
            "glucose": np.where(is_si, (glucose / 18).round(1), glucose),
            "unit": np.where(is_si, "mmol/L", "mg/dL"),
            "ill": (glucose > 140) * 1,
        }
    )


@pytest.mark.parametrize("order", ["unit age glucose ill", "glucose age unit ill", "age glucose ill unit"])
def test_a_column_of_units_finds_its_test_wherever_it_stands(order):
    glucose = fuzzykb.learn(mixed_glucose()[order.split()]).model.variables["glucose"]
    assert glucose.unit == "mg/dL" and glucose.seen[0] > 50


def test_mixed_units_without_an_owner_are_an_error():
    frame = mixed_glucose().rename(columns={"glucose": "x"})[["unit", "age", "x", "ill"]]
    with pytest.raises(FuzzyKBError, match="not clear whose"):
        fuzzykb.learn(frame)


@pytest.mark.parametrize(
    "name", ["Glucose (mg/dL) fasting", "mg/dL glucose", "glucose in mg/dL at admission"]
)
def test_a_concentration_inside_a_name_is_kept(name):
    frame = mixed_glucose().query("unit == 'mg/dL'").drop(columns="unit").rename(columns={"glucose": name})
    assert fuzzykb.learn(frame).model.variables[name].unit == "mg/dL"
