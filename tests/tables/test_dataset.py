import numpy as np
import pandas as pd
import pytest

from fuzzykb.errors import FuzzyKBError
from fuzzykb.model import Category
from fuzzykb.tables import TableOptions, choose_target, prepare, read_inputs

ROWS = 60
LEVELS = [80.0 + 2 * (at * 7 % ROWS) for at in range(ROWS)]  # 80 to 198, shuffled


def cycle(*cells):
    return [cells[at % len(cells)] for at in range(ROWS)]


def learn(columns, y=None, **options):
    frame = pd.DataFrame({**columns, "level": LEVELS, "outcome": cycle(0, 0, 1, 0, 1) if y is None else y})
    return prepare(frame, TableOptions(**options))


def declared(cells, **options):
    return learn({"x": cells}, **options).inputs[0]


def labels(variable):
    return [category.label for category in variable.categories]


def noted(dataset, text):
    return any(text in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("cells", "limits"),
    [
        (LEVELS, (25, 600)),
        ([*LEVELS[:-1], 16000], (25, 600)),
        ([*LEVELS[:-1], -150], (25, 600)),
        ([*LEVELS[:-9], *[-999] * 9], (25, 600)),
        ([*LEVELS[:-2], 1100, 1200], (25, 600)),
        (cycle(0, 1, 2, 3), (0, 10)),
        (cycle(-2, 0, 2), (-6, 6)),
        ([0] * 58 + [0.5, 2], (0, 6)),
    ],
)
def test_ranges(cells, limits):
    assert declared(cells).range == limits


def test_zeros_that_stand_apart_are_guessed_missing():
    cells = [0, 0, *LEVELS[2:]]
    guessed = declared(cells)
    assert (guessed.missing, guessed.range, guessed.assume) == ((0,), (25, 600), 141)
    assert "guess" in guessed.comment
    assert noted(learn({"skin fold": cells}), "--zero-real 'skin fold'")
    real = declared(cells, zero_real=["x"])
    assert (real.missing, real.range, real.assume) == ((), (0, 600), None)


def test_a_count_keeps_its_zeros_unless_told():
    assert declared(cycle(*range(15))).missing == ()
    told = declared(cycle(*range(15)), zero_missing=["X"])
    assert (told.missing, told.comment) == ((0,), "")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (cycle(1.0, 0.0, None), [0, 1]),
        (cycle("1", "0", "?"), [0, 1]),
        (cycle(True, False), [False, True]),
        (cycle("Yes", "Yes", "yes ", "No", "Y"), ["No", "Yes"]),
        (cycle("None", "mild", "severe"), ["mild", "None", "severe"]),
        (cycle("None", "yes", "no"), ["no", "yes"]),
        (cycle("-", "+", "++"), ["+", "++", "-"]),
        (cycle("1", "2", "3a", "3b"), [1, 2, "3a", "3b"]),
        (cycle("01", "02"), ["01", "02"]),
        ([*cycle("a", "b")[2:], "a.", "ask Mrs Kim about this"], ["a", "b"]),
        (pd.Categorical(cycle("high", "low"), ["low", "unused", "high"]), ["low", "high"]),
        ([*LEVELS[1:], "lost"], []),
        ([*cycle(0, 1, 2)[1:], "lost"], []),
    ],
)
def test_categories(cells, expected):
    found = labels(declared(cells))
    assert [(label, type(label)) for label in found] == [(label, type(label)) for label in expected]


def test_values_are_what_prediction_reads():
    frame = pd.DataFrame({"x": ["lost", ">90", 0, 9000, *LEVELS[4:]], "sex": cycle("m", "F", "f", None)})
    dataset = prepare(frame.assign(outcome=cycle("a", "b", "b")))
    for values, column in zip(dataset.values, read_inputs(frame, dataset.inputs), strict=True):
        np.testing.assert_array_equal(values, column.values)
    np.testing.assert_array_equal(dataset.values[:, 0], [np.nan, 1])
    assert dataset.values[0, 1] == pytest.approx(90)
    assert dataset.inputs[1].assume == "f"
    assert noted(dataset, "1 cell as unknown where x is not a number: lost")
    assert noted(dataset, "9000")


def test_columns_left_out():
    columns = {
        "patient_id": cycle(*range(20)),
        "who": [f"Kim {at}x" for at in range(ROWS)],
        "remark": ["fell at home", *[None] * 59],
        "seen": cycle("2024-01-05", "2024-02-05"),
        "ward": "A",
        "blank": np.nan,
    }
    dataset = learn(columns)
    assert [variable.name for variable in dataset.inputs] == ["level"]
    assert all(noted(dataset, f'"{name}"') for name in columns)
    assert learn(columns, keep=["patient_id"], ignore=["level"]).inputs[0].name == "patient_id"


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (cycle(1.0, 0.0), [0, 1]),
        (cycle("1", "0"), ["0", "1"]),
        (cycle("1", "0", "?"), [0, 1]),
        (cycle(True, False), [False, True]),
        (cycle(4, 3, 2, 1, 0), [0, 1, 2, 3, 4]),
        (cycle("well", "ill", "Ill", "ill"), ["ill", "well"]),
        (pd.Categorical(cycle("ill", "well"), ["well", "ill"]), ["well", "ill"]),
        (LEVELS[::-1], []),
    ],
)
def test_classes(y, expected):
    found = labels(learn({}, y).target)
    assert [(label, type(label)) for label in found] == [(label, type(label)) for label in expected]


def test_rows_without_a_label():
    dataset = learn({}, [None, "?", "unsure", *cycle(0, 1)[3:]])
    assert (dataset.rows[:2].tolist(), dataset.y[:2].tolist(), dataset.y.dtype) == ([3, 4], [1, 0], np.intp)
    assert dataset.values[0, 0] == LEVELS[3]
    assert noted(dataset, "3 rows without a label")


def test_words_units_and_forced_kinds():
    words = {"outcome": {"0": "healthy", "1": "diabetic"}, "x": {1: "low", "4": "top"}}
    dataset = learn({"x": cycle(1, 2, 3)}, words=words, units={"LEVEL": "mg/dL"})
    assert dataset.target.categories == (Category("healthy", 0), Category("diabetic", 1))
    assert dataset.inputs[0].categories == (Category("low", 1), Category(2), Category(3), Category("top", 4))
    assert dataset.inputs[1].unit == "mg/dL"
    assert labels(declared(cycle(1, 2, 3), categorical=["x"])) == [1, 2, 3]
    assert declared(cycle(0, 1), numeric=["x"]).range == (0, 3)
    assert learn({}, numeric=["outcome"]).y.dtype == np.float64
    assert declared([f"{level} mg" for level in LEVELS], units={"x": "mg"}).range == (25, 600)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ignore": ["levl"]}, 'Did you mean "level"'),
        ({"target": "outcom"}, 'Did you mean "outcome"'),
        ({"units": {"levl": "mg"}}, "Did you mean"),
        ({"ignore": ["level"]}, "no column is left"),
        ({"target": "level", "ignore": ["level"]}, "is the target"),
        ({"zero_real": ["level"], "zero_missing": ["level"]}, "contradict"),
        ({"words": {"outcome": {"7": "x"}}}, "names no value"),
        ({"words": {"outcome": {0: "x", 1: "X"}}}, "a word of its own"),
        ({"y": cycle("ill")}, "only one value, ill"),
        ({"y": cycle(None)}, "no values"),
    ],
)
def test_errors(options, message):
    with pytest.raises(FuzzyKBError, match=message):
        learn({}, **options)


@pytest.mark.parametrize(
    ("names", "target"),
    [
        ("level ill", "ill"),
        ("level ill id", "ill"),
        ("id ill level", "ill"),
        ("sex level", "level"),
        ("level diagnosis ill sex", "diagnosis"),
        ("outcome level ill", "outcome"),
        ("level ill weight", None),
        ("level sex", None),
    ],
)
def test_choosing_the_target(names, target):
    cells = {"level": LEVELS, "weight": LEVELS, "id": range(ROWS)}
    frame = pd.DataFrame({name: cells.get(name, cycle(0, 1)) for name in names.split()})
    if target:
        assert choose_target(frame) == target
    else:
        with pytest.raises(FuzzyKBError, match="--target"):
            choose_target(frame)


def test_a_target_named_like_a_result_column():
    dataset = prepare(pd.DataFrame({0: LEVELS, "Status": cycle("a", "b")}))
    assert (dataset.target.name, dataset.target_column) == ("predicted_Status", "Status")
    assert dataset.inputs[0].name == "0"


def test_leaks():
    y = cycle(0, 0, 1, 0, 1)
    columns = {"copy": ["ab"[c] for c in y], "cost": np.add(LEVELS, np.multiply(y, 200))}
    assert all(noted(learn(columns), f"--ignore {name}") for name in columns)
    assert not noted(learn(columns), "--ignore level")
    assert not noted(learn(columns, advise=False), "--ignore")
    assert noted(learn({}, np.multiply(LEVELS, 2)), "--ignore level")


def test_repeats():
    frame = pd.DataFrame({"x": ["1", "1.0", "2", None, "?"], "y": ["Yes", "yes", "no", "no", "no"]})
    assert prepare(frame, TableOptions(drop_repeats=True)).rows.tolist() == [0, 2, 3]


def test_the_fingerprint_follows_values_and_not_their_form():
    plain = learn({"x": cycle(1, 2, 3)}).fingerprint
    assert learn({"X": cycle("1", " 2", "3.0")}).fingerprint == plain
    assert learn({"x": cycle(1, 2, 4)}).fingerprint != plain


def test_a_unit_in_the_cells_and_a_code_of_nines_are_understood():
    assert declared([f"{level} mg/dL" for level in LEVELS]).unit == "mg/dL"
    assert declared([-999, -999, 0, *LEVELS[3:]]).missing == (0, -999)


def test_a_word_for_a_class_that_never_occurs_is_an_error_if_another_is_left_without():
    frame = pd.DataFrame({"x": LEVELS, "outcome": cycle(0, 1)})
    with pytest.raises(FuzzyKBError, match="names 2, which is no value"):
        prepare(frame, TableOptions(words={"outcome": {0: "well", 2: "ill"}}))
