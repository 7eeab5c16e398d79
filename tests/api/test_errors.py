"""An error says, for programs, what kind it is and where it lies."""

import pickle

import pandas as pd
import pytest

import fuzzykb

KIDNEY = fuzzykb.load("kidney")
PATIENT = {"age": 60, "sex": "female", "creatinine": 1.2, "ACR": 20}


def error_of(call, *arguments, **options):
    with pytest.raises(fuzzykb.FuzzyKBError) as caught:
        call(*arguments, **options)
    error, copy = caught.value, pickle.loads(pickle.dumps(caught.value))
    assert (str(copy), copy.code, copy.place) == (str(error), error.code, error.place)
    return error


def test_a_file_that_is_not_there(tmp_path):
    error = error_of(fuzzykb.read_table, tmp_path / "absent.csv")
    assert (error.code, error.place.file) == ("bad_file", str(tmp_path / "absent.csv"))


def test_a_line_of_a_table(tmp_path):
    (path := tmp_path / "long.csv").write_text("a,b\n" + "1,2\n" * 5 + '3,"4\n' + "1,2\n" * 5)
    error = error_of(fuzzykb.read_table, path)
    assert (error.code, error.place.file, error.place.line) == ("bad_table", str(path), 7)


def test_a_line_of_a_rule_file():
    error = error_of(fuzzykb.KnowledgeBase, "input x\noutput y = x\nlet z = w")
    assert (error.code, error.place.line) == ("bad_rules", 3)


def test_a_patients_value_under_a_wrong_name():
    error = error_of(KIDNEY.predict_one, {"creatinin": 1.2})
    assert (error.code, error.place.column) == ("unknown_input", "creatinin")


def test_a_column_in_a_unit_that_does_not_convert():
    error = error_of(KIDNEY.predict, pd.DataFrame([PATIENT]), units={"creatinine": "kg"})
    assert (error.code, error.place.column) == ("bad_unit", "creatinine")


def test_a_cell_of_a_history():
    frame = pd.DataFrame({"id": 1, "taken": ["2024-03-01", "soon"], "creatinine": 1.0})
    error = error_of(fuzzykb.load("aki").predict, frame, patient="id", time="taken")
    assert (error.code, error.place.row, error.place.column) == ("bad_value", 2, "taken")


def test_a_traceback_spells_options_as_python_does():
    frame = pd.DataFrame({"a": [1, 2] * 10, "b": [0, 1] * 10})
    error = error_of(fuzzykb.learn, frame, "b", refit=True)
    assert (error.code, error.__notes__) == ("bad_option", ["In Python: --refit is refit=, --from is start="])


def test_a_column_that_the_rules_need():
    error = error_of(KIDNEY.predict, pd.DataFrame([PATIENT]).drop(columns="ACR"))
    assert (error.code, error.place.column) == ("bad_column", "ACR")


def test_labels_in_place_of_a_columns_name():
    frame = pd.DataFrame({"a": range(20)})
    assert error_of(fuzzykb.learn, frame, frame["a"] > 9).code == "bad_option"
