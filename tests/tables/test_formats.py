import datetime
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import fuzzykb
from fuzzykb.errors import FuzzyKBError
from fuzzykb.tables import read_table
from fuzzykb.tables.readers import delimited, grid, spellings
from fuzzykb.tables.views import Cells
from fuzzykb.tables.writers import writing

TABLE = pd.DataFrame({"age": [50, 31, 32], "bmi": [33.6, None, 1.234], "sex": ["f", "m", None]})


def cells(frame):
    return {name: [None if pd.isna(cell) else cell for cell in column] for name, column in frame.items()}


@pytest.mark.parametrize("kind", ["sav", "dta", "xport", "por"])
def test_statistical_files_read_as_csv_does(tmp_path, kind):
    getattr(pyreadstat, f"write_{kind}")(TABLE, str(tmp_path / "t"))
    assert cells(read_table(tmp_path / "t").frame.rename(columns=str.lower)) == cells(TABLE)
    (tmp_path / "t").write_bytes((tmp_path / "t").read_bytes()[:250])
    with pytest.raises(FuzzyKBError, match="damaged"):
        read_table(tmp_path / "t")


def test_value_labels_missing_codes_and_units(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"sex": [1, 2, 9], "glucose": [5, 77, 999], "pain": [0, 5, 10]}, dtype=float),
        str(tmp_path / "t"),
        column_labels={"glucose": "Fasting glucose (mmol/L)"},
        variable_value_labels={
            "sex": {1: "male", 2: "female"},
            "glucose": {999: "lost"},
            "pain": {10: "worst"},
        },
        missing_ranges={"sex": [9], "glucose": [77]},
    )
    frame = read_table(tmp_path / "t").frame
    assert cells(frame) == {"sex": ["male", "female", None], "glucose": [5, None, None], "pain": [0, 5, 10]}
    for sexes, male in (("male, female", "male"), ("1, 2", "1")):
        knowledge = fuzzykb.KnowledgeBase(
            f'input sex one of {sexes} input glucose unit "mg/dL" output y by sugeno '
            f"rule r: if sex is {male} then y = glucose"
        )
        assert knowledge.predict(frame)["y"][0] == knowledge.predict_one(frame.iloc[0])["y"] == 90.08


def test_statas_short_numbers_keep_their_decimals(tmp_path):
    pd.DataFrame({"x": np.float32([6.4, 1.02])}).to_stata(tmp_path / "t", write_index=False, version=114)
    assert cells(read_table(tmp_path / "t").frame) == {"x": [6.4, 1.02]}


def test_json(read):
    for lines in (True, False):
        assert cells(read(TABLE.to_json(orient="records", lines=lines)).frame) == cells(TABLE)
    assert cells(read('```json\n// two\n{"a": 1}\n{"a": 2}\n```').frame) == {"a": [1, 2]}
    ragged = [{"id": "007", "labs": {"k": 4.1}}, {"id": "008", "ill": True}]
    assert cells(read("\n\n".join(map(json.dumps, ragged))).frame) == {
        "id": ["007", "008"],
        "labs.k": [4.1, None],
        "ill": [None, True],
    }
    with pytest.raises(FuzzyKBError, match="line 2: this is not valid JSON"):
        read('{"a": 1}\n{"a": 2\n')
    with pytest.raises(FuzzyKBError, match="too deeply"):
        read('{"a":' * 100_000)


@pytest.mark.parametrize("cell", ["≥3000", "µ", "é", "→", "±1"])
def test_valid_utf_8_is_always_utf_8(read, cell):
    assert cells(read(f"age,ACR\n60,20\n60,{cell}\n").frame)["ACR"][1] == cell


@pytest.mark.parametrize(("word", "encoding"), [("болен", "cp1251"), ("υγιής", "cp1253"), ("陽性", "euc_jp")])
def test_another_encoding_must_be_named(read, word, encoding):
    data = ("a,b\n" + "1,2\n" * 500 + f"3,{word}\n").encode(encoding)
    with pytest.raises(FuzzyKBError, match="--encoding"):
        read(data)
    assert read(data, encoding=encoding).frame["b"].iloc[-1] == word
    with pytest.raises(FuzzyKBError, match="not an encoding"):
        read(data, encoding="base64")


def test_a_workbooks_errors_and_bare_formulas_are_no_gaps(read):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (
        ["id", "A1C", "fasting_glucose"],
        [1, 5, "#DIV/0!"],
        [2, 5, "=9*18"],
        [3, 5, None],
        [4, 5, 130],
    ):
        book.active.append([None, *row])
    book.save(saved)
    found = fuzzykb.load("ada").predict(read(saved.getvalue()).frame)
    assert found["status"].tolist() == ["invalid", "invalid", "ok", "ok"]


@pytest.mark.parametrize(
    "row", ["5.2\t'a b'\tno", '5.2 "a b" no % seen', "5.2,'a b',no,{2}", "5.2,a b,no %, x"]
)
def test_arff_rows(read, row):
    header = "@relation r\n@attribute x real\n@attribute y string\n@attribute z {no}\n@data\n"
    assert cells(read(header + row).frame) == {"x": [5.2], "y": ["a b"], "z": ["no"]}


@pytest.mark.parametrize(
    ("ending", "rows"),
    [
        ("Mean,2.7,133\nSD,0.6,41.6\n", 3),
        ("\nN,3,3\nMin,2,100\nMax,3,180\nMedian,3,120\n", 3),
        ("Total,8,400\nAverage,2.67,133.33\n", 3),
        ("Mittelwert,2.67,133.3\n", 3),
        ("extra,3,150\n", 4),
    ],
)
def test_closing_summaries_are_no_patients(read, ending, rows):
    assert len(read("id,a,b\n1,2,100\n2,3,180\n3,3,120\n" + ending).frame) == rows


def test_a_patient_called_max_stays(read):
    assert len(read("name,a,b\nKim,2,100\nLee,3,180\nIto,3,120\nMax,3,180\n").frame) == 4


@pytest.mark.parametrize("stray", [",18", "18,", "ask Kim,"])
def test_a_jotting_beside_the_table_is_left_out(read, stray):
    table = read("age,ill,,\n" + "30,0,,\n31,1,,\n" * 5 + f"34,0,{stray}\n")
    assert (list(table.frame), len(table.frame)) == (["age", "ill"], 11)
    assert table.notes == ("Left out what stands under no column name on line 12.",)


def test_durations_are_numbers_with_a_unit(read):
    knowledge = fuzzykb.KnowledgeBase('input stay unit "h" output y by sugeno rule r: always y = stay')
    frame = read(pd.DataFrame({"stay": pd.to_timedelta([90, 2880], "min")}).to_parquet()).frame
    assert knowledge.predict(frame)["y"].tolist() == [1.5, 48]
    assert knowledge.predict_one({"stay": datetime.timedelta(minutes=30)})["y"] == 0.5


def random_column(rng, rows):
    pools = [
        ["1", "2", "30", "-4", ""],
        ["1.5", "0.25", "?", "1e-05", "12.345"],
        ["1.020", "1.015"],
        ["007", "12", "0"],
        ["NA", "1", "2"],
        ["NA", *map(str, range(200))],
        ['"2,5"', '"1,25"', "3", '">1,5"'],
        ["yes", '"no, ""never"""', " None", "-"],
        ["true", "FALSE", ""],
        ["2024-01-05", "3f2a", "1e3", "1234567890123456789", "5-", "1.2 H", "."],
    ]
    return rng.choice(pools[rng.integers(len(pools))], rows)


@pytest.mark.parametrize("seed", range(25))
def test_arrows_shortcuts_give_what_python_does(read, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    rows = np.transpose([np.arange(150), *(random_column(rng, 150) for _ in range(3))])
    text = "id,a,b,c\n" + "".join(",".join(row) + "\n" for row in rows)

    def result():
        try:
            table = read(text)
        except FuzzyKBError as error:
            return str(error)
        return cells(table.frame), table.frame.dtypes.tolist(), table.notes

    slow = result()
    monkeypatch.setattr(delimited if seed % 3 else grid, "FEW_CELLS", 0)
    monkeypatch.setattr(spellings, "_MANY_TEXTS", 0)
    assert result() == slow


def test_many_rows_are_spelt_as_few_are(monkeypatch):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=20_000) * 10.0 ** rng.integers(-8, 14, 20_000)
    numbers[:8] = [np.nan, -0.0, np.inf, 0.9999999999996, 1e-4, 0.1 + 0.2, 1000, 0.1234567890125]
    words = Cells(np.array([None, "a,b", "=1+1", "-x", "é", 7], object), rng.integers(6, size=20_000))
    shares = np.concatenate([numbers[:8], [0, 1], rng.random(19_990) ** 2])
    columns = [Cells(numbers), Cells(shares), Cells(np.rint(rng.normal(size=20_000))), words]
    quick = writing.csv_bytes(None, columns, 20_000)
    monkeypatch.setattr(writing, "FEW_CELLS", 10**9)
    assert quick == writing.csv_bytes(None, columns, 20_000)
