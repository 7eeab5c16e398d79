import numpy as np
import pandas as pd
import pytest

from fuzzykb.errors import FuzzyKBError
from fuzzykb.model import Category, Input
from fuzzykb.model.cells import State
from fuzzykb.tables import find_column, identifier_columns, read_inputs

GLUCOSE = Input("glucose", range=(20, 600), missing=(0,))
# Short tables are read cell by cell and long ones column by column.
both_ways = pytest.mark.parametrize("copies", [1, 20])


def readings(cells, dtype, variable, copies):
    frame = pd.DataFrame({variable.name: pd.Series(cells * copies, dtype=dtype), "other": 1.5})
    values, states = read_inputs(frame, [variable])[0]
    states = [0] * len(values) if states is None else states
    return [State(state) if state else value for value, state in zip(values, states, strict=True)][
        : len(cells)
    ]


@both_ways
@pytest.mark.parametrize(
    "dtype", ["float64", "float32", "Int64", "Float32", "int64[pyarrow]", "category", object, "Sparse[float]"]
)
def test_numeric_dtypes(dtype, copies):
    found = readings([148, 0, None, 7], dtype, GLUCOSE, copies)
    assert found == [148, State.MISSING, State.MISSING, State.OUT_OF_RANGE]


@both_ways
@pytest.mark.parametrize("dtype", [object, "string", "string[pyarrow]", "category"])
def test_text_dtypes(dtype, copies):
    found = readings([" 148", "?", None, "high", ">500"], dtype, GLUCOSE, copies)
    assert found == [148, State.MISSING, State.MISSING, State.UNREADABLE, State.AT_LEAST]


@both_ways
@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]"])
def test_float32_keeps_its_decimals(dtype, copies):
    assert readings([1.02], dtype, Input("sg"), copies) == [1.02]


@both_ways
def test_true_is_not_one(copies):
    assert readings([1, True, 1.0, pd.NA], object, Input("n"), copies) == [
        1,
        State.UNREADABLE,
        1,
        State.MISSING,
    ]


@both_ways
@pytest.mark.parametrize("dtype", [bool, "boolean", "bool[pyarrow]"])
def test_booleans_match_yes_and_no(dtype, copies):
    smoker = Input("smoker", categories=(Category("yes"), Category("no")))
    assert readings([False, True], dtype, smoker, copies) == [1, 0]


@both_ways
def test_cells_that_hold_lists_are_unreadable(copies):
    assert readings([[1], 30], object, GLUCOSE, copies) == [State.UNREADABLE, 30]


def test_floats_are_not_copied():
    frame = pd.DataFrame({"glucose": np.full(100, 90.0)})
    assert np.shares_memory(read_inputs(frame, [GLUCOSE])[0].values, frame["glucose"].to_numpy())


def test_no_rows():
    assert len(read_inputs(pd.DataFrame({"glucose": []}), [GLUCOSE])[0].values) == 0


def test_names_match_loosely_but_never_twice():
    frame = pd.DataFrame([[1, 2, 3, 4]], columns=[" BMI ", "age", "Age", 7])
    assert [c.values[0] for c in read_inputs(frame, [Input("7"), Input("Age"), Input("bmi")])] == [4, 3, 1]
    assert find_column(frame, "bmi") == " BMI "
    with pytest.raises(FuzzyKBError, match='"age" and "Age"'):
        read_inputs(frame, [Input("AGE")])
    with pytest.raises(FuzzyKBError, match=r'Did you mean "[aA]ge"'):
        find_column(frame, "agee")


def test_absent_columns():
    frame = pd.DataFrame({"glucos": [90]})
    with pytest.raises(FuzzyKBError, match=r'"glucose" \(the nearest is "glucos"\) or "bmi"'):
        read_inputs(frame, [GLUCOSE, Input("bmi")])
    _, crp = read_inputs(frame, [Input("glucos"), Input("crp", optional=True)])
    assert crp.states.tolist() == [State.NOT_DONE]


def test_identifier_columns():
    rows = range(12)
    names = ["PatientID", "Patient number", "name", "MRN", "subject#", "Unnamed: 0"]
    frame = pd.DataFrame({name: [at % 4 for at in rows] for name in names})
    frame = frame.assign(counter=rows, ref=[f"P{at:03}" for at in rows], age=range(40, 52), lipid=1.5)
    frame = frame.assign(case=[0, 1] * 6, drug_name="x", seen=[f"2024-01-{at + 10}" for at in rows])
    assert identifier_columns(frame) == [*names, "counter", "ref"]
