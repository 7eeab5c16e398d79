"""The published scores: public cases, each file's own, the printed charts, units and missing inputs."""

import csv
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb import rulebases

load = cache(fuzzykb.load)
SCORES = [name for name, path in rulebases.paths().items() if "\noutput score " in path.read_text("utf-8")]
# For each of a file's units: another unit, and the line that leads into it.
OTHER_UNITS = {
    "weight": ("lb", 1 / 0.45359237, 0),
    "height": ("in", 1 / 2.54, 0),
    "temperature": ("°F", 1.8, 32),
    "duration": ("h", 1 / 60, 0),
    "fio2": ("fraction", 0.01, 0),
    "calcium": ("mmol/L", 1 / 4.008, 0),
    "glucose": ("mmol/L", 1 / 18.016, 0),
    "urea_nitrogen": ("mmol/L", 1 / 2.801, 0),
    "triglycerides": ("mmol/L", 1 / 88.57, 0),
    "bilirubin": ("µmol/L", 17.1, 0),
    "insulin": ("mIU/L", 1, 0),
    **dict.fromkeys(["creatinine", "urine_creatinine"], ("µmol/L", 88.4, 0)),
    **dict.fromkeys(["cholesterol", "hdl"], ("mmol/L", 1 / 38.67, 0)),
    **dict.fromkeys(["pao2", "paco2", "aa_gradient"], ("kPa", 0.133322387415, 0)),
    **dict.fromkeys(["sodium", "potassium", "chloride", "bicarbonate", "urine_sodium"], ("mEq/L", 1, 0)),
    **dict.fromkeys(["albumin", "hemoglobin"], ("g/L", 10, 0)),
    **dict.fromkeys(["platelets", "white_cells"], ("/µL", 1000, 0)),
}


def scores(name, patients):
    knowledge = load(name)
    frame = pd.DataFrame(patients, columns=[variable.name for variable in knowledge.model.inputs])
    return knowledge.predict(frame)["score"].astype(float).to_numpy()


def own_patients(name):
    return [dict(case.cells) for case in load(name).model.cases]


def in_other_unit(name, cell):
    if name not in OTHER_UNITS or isinstance(cell, str):
        return cell
    unit, scale, offset = OTHER_UNITS[name]
    return f"{cell * scale + offset:.15g} {unit}"


def test_every_public_table_has_a_file(shared):
    assert {path.stem for path in (shared / "scores").glob("*.csv")} <= set(SCORES)


@pytest.mark.parametrize("name", SCORES)
def test_public_cases(name, shared, run):
    path = shared / "scores" / f"{name}.csv"
    cases = pd.read_csv(path)
    found = [float(row["score"]) for row in csv.DictReader(run("predict", name, path).stdout.splitlines())]
    assert (abs(cases["expected"] - found) <= cases["tolerance"]).all()


@pytest.mark.parametrize("name", SCORES)
def test_own_cases_pass_and_check_finds_nothing(name):
    knowledge = load(name)
    results = knowledge.test()
    assert len(results) >= 3
    assert [result for result in results if result.failures] == []
    assert knowledge.check().findings == []
    assert {"title", "speciality", "version", "source", "note"} <= dict(knowledge.model.about).keys()


@pytest.mark.parametrize("name", SCORES)
def test_measurements_go_stale_and_nothing_is_assumed(name):
    knowledge = load(name)
    measured = [v for v in knowledge.model.inputs if not v.categories and v.name != "age"]
    assert [v.name for v in measured if v.valid_for is None] == []
    assert not re.search(r"\b(assume|optional)\b", knowledge.text)
    assert np.isnan(scores(name, [{}])).all()


@pytest.mark.parametrize("name", SCORES)
def test_other_units_give_the_same_score(name):
    patients = own_patients(name)
    converted = [{key: in_other_unit(key, cell) for key, cell in patient.items()} for patient in patients]
    np.testing.assert_allclose(scores(name, converted), scores(name, patients), rtol=1e-3)


@pytest.mark.parametrize(
    ("name", "measurement", "limits", "points"),
    [
        ("apache2", "age", [45, 55, 65, 75], [0, 2, 3, 5, 6]),
        ("apache2", "temperature", [30, 32, 34, 36, 38.5, 39, 41], [4, 3, 2, 1, 0, 1, 3, 4]),
        ("apache2", "mean_arterial_pressure", [50, 70, 110, 130, 160], [4, 2, 0, 2, 3, 4]),
        ("apache2", "pulse", [40, 55, 70, 110, 140, 180], [4, 3, 2, 0, 2, 3, 4]),
        ("apache2", "respiration", [6, 10, 12, 25, 35, 50], [4, 2, 1, 0, 1, 3, 4]),
        ("apache2", "pao2", [55, 60.01, 70.01], [4, 3, 1, 0]),
        ("apache2", "ph", [7.15, 7.25, 7.33, 7.5, 7.6, 7.7], [4, 3, 2, 0, 1, 3, 4]),
        ("apache2", "sodium", [111, 120, 130, 150, 155, 160, 180], [4, 3, 2, 0, 1, 2, 3, 4]),
        ("apache2", "potassium", [2.5, 3, 3.5, 5.5, 6, 7], [4, 2, 1, 0, 1, 3, 4]),
        ("apache2", "creatinine", [0.6, 1.5, 2, 3.5], [2, 0, 2, 3, 4]),
        ("apache2", "hematocrit", [20, 30, 46, 50, 60], [4, 2, 0, 1, 2, 4]),
        ("apache2", "white_cells", [1, 3, 15, 20, 40], [4, 2, 0, 1, 2, 4]),
        ("sofa", "pao2", [21, 42, 63, 84], [2, 2, 2, 1, 0]),  # on air, with no support
        ("sofa", "platelets", [20, 50, 100, 150], [4, 3, 2, 1, 0]),
        ("sofa", "bilirubin", [1.2, 2, 6, 12], [0, 1, 2, 3, 4]),
        ("sofa", "dopamine", [0.01, 5.01, 15.01], [0, 2, 3, 4]),
        ("sofa", "epinephrine", [0.01, 0.11], [0, 3, 4]),
        ("sofa", "norepinephrine", [0.01, 0.11], [0, 3, 4]),
        ("sofa", "creatinine", [1.2, 2, 3.5, 5], [0, 1, 2, 3, 4]),
        ("sofa", "urine_output", [200, 500], [4, 3, 0]),
        ("blatchford", "urea_nitrogen", [18.2065, 22.408, 28.01, 70.025], [0, 2, 3, 4, 6]),
        ("blatchford", "hemoglobin", [10, 12, 13], [6, 3, 1, 0]),
        ("blatchford", "systolic", [90, 100, 110], [3, 2, 1, 0]),
        ("charlson", "age", [50, 60, 70, 80], [0, 1, 2, 3, 4]),
    ],
)
def test_long_charts_at_each_limit_and_just_under_it(name, measurement, limits, points):
    """A file's first case scores 0. Each limit is the lower end of the next band."""
    values = [*(round(limit - 0.01, 6) for limit in limits), *limits]
    cells = [*values, *(in_other_unit(measurement, value) for value in values)]
    found = scores(name, [own_patients(name)[0] | {measurement: cell} for cell in cells])
    assert found.tolist() == [*points[:-1], *points[1:]] * 2


@pytest.mark.parametrize(
    ("name", "patient", "bounds"),
    [
        ("curb65", {"age": 80, "confusion": "yes", "respiration": 32}, "3 to 5"),
        ("gcs", {"eye": "none", "motor": "extension"}, "4 to 8"),
        ("sofa", {"norepinephrine": 0.5, "gcs": 3, "urine_output": 100}, "12 to 24"),
        ("meld_na", {"creatinine": 2, "bilirubin": 4, "inr": 2, "dialysis": "no"}, "26 to 32"),
    ],
)
def test_a_missing_input_gives_bounds(name, patient, bounds):
    assert f"can only be {bounds}" in " ".join(load(name).explain(patient).to_text().split())


def test_a_rise_of_just_half_in_micromoles_is_kidney_injury():
    patient = {"creatinine": "90 µmol/L", "baseline": "60 µmol/L"}
    assert load("aki").predict_one(patient)["stage"] == 1
