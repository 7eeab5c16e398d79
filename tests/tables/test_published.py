"""Public tables as people download them, against their cleaned copies."""

import numpy as np
import pandas as pd
import pytest

from fuzzykb.model.cells import CellReader, State
from fuzzykb.tables import prepare, read_table


def load(path):
    return prepare(read_table(path).frame)


@pytest.mark.parametrize(
    ("published", "clean"),
    [
        ("chronic_kidney_disease.arff", "ckd.csv"),
        ("kidney_disease.csv", "ckd.csv"),
        ("data.csv", "wdbc.csv"),
        ("wdbc.data", "wdbc.csv"),
        ("wpbc.data", "wpbc.csv"),
        ("diabetes.arff", "pid.csv"),
        ("diabetes.csv", "pid.csv"),
    ],
)
def test_published_files_match_the_clean_ones(data, published, clean):
    found, expected = load(data / "as-published" / published), prepare(pd.read_csv(data / clean))
    np.testing.assert_allclose(found.values, expected.values, rtol=1e-15)
    assert found.y.tolist() == expected.y.tolist()
    assert found.fingerprint == expected.fingerprint


@pytest.mark.parametrize("name", ["pid.csv", "heart.csv", "ckd.csv", "more/stroke.csv"])
def test_pandas_gives_the_same_declarations(data, name):
    ours, theirs = load(data / name), prepare(pd.read_csv(data / name))
    assert (ours.inputs, ours.target, ours.notes) == (theirs.inputs, theirs.target, theirs.notes)


def test_cleveland(data):
    dataset = load(data / "as-published/processed.cleveland.data")
    assert (dataset.values.shape, np.isnan(dataset.values).sum()) == ((13, 303), 6)
    assert np.bincount(dataset.y).tolist() == [164, 55, 36, 35, 13]


def test_zeros(data):
    inputs = load(data / "pid.csv").inputs
    assert [v.name for v in inputs if v.missing] == [
        "Glucose",
        "BloodPressure",
        "SkinThickness",
        "Insulin",
        "BMI",
    ]
    states = [CellReader(inputs[1]).read(cell)[1] for cell in (0, 7.8, 450)]
    assert states == [State.MISSING, State.OUT_OF_RANGE, State.KNOWN]
    for name in ("wdbc.csv", "heart.csv", "more/framingham.csv", "more/support2.csv"):
        assert not any(variable.missing for variable in load(data / name).inputs)


def test_advice(data):
    assert "only 302 of 1,025" in " ".join(load(data / "as-published/heart.csv").notes)
    assert "--keep time" in " ".join(load(data / "wpbc.csv").notes)
