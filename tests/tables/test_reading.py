import gzip
import io
import sys

import openpyxl
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.errors import FuzzyKBError
from fuzzykb.tables import read_table
from fuzzykb.tables.readers import reading

CLEAN = "age,bmi,sex\n50,33.6,f\n31,26.5,m\n32,23.25,f\n"
CELLS = {"age": [50, 31, 32], "bmi": [33.6, 26.5, 23.25], "sex": ["f", "m", "f"]}
SEMICOLONS = CLEAN.replace(",", ";")


def cells(table):
    return {
        name: [None if pd.isna(cell) else cell for cell in column] for name, column in table.frame.items()
    }


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


FORMS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": 'age,bmi,sex\n50,"33,6",f\n31,"26,5",m\n32,"23,25",f\n',
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces around quotes": CLEAN.replace(",f", ', "f" '),
    "single quotes": CLEAN.replace(",f", ",'f'").replace(",m", ",'m'"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title": "Clinic export\n\n" + CLEAN,
    "title with a comma": "Clinic export, 2024\n" + SEMICOLONS,
    "metadata": "Exported by,Kim,\nRows,3,\n,,\n" + CLEAN,
    "group names": "who,body,body\n" + CLEAN,
    "units": CLEAN.replace("sex\n", "sex\nyears,kg/m2,\n"),
    "blank rows": CLEAN.replace("m\n", "m\n\n,,\n  \n") + ",,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": CLEAN.replace("sex", "sex,"),
    "trailing separator in one row": CLEAN.replace("m\n", "m,\n"),
    "joined files": CLEAN.replace("m\n", "m\nage,bmi,sex\n"),
    "total": CLEAN + "Total,83.35,\n",
    "comments": "# by Kim, Lee, Ito\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "arff": "% note\n@relation r\n@attribute 'age' real\n@attribute bmi real\n@attribute sex {f,m}\n@data\n"
    "50,33.6,'f'\n% note\n31,26.5,,m\n32,\t23.25,f,\n",
    "parquet": pd.DataFrame(CELLS, index=[7, 3, 5]).to_parquet(),
    "excel": workbook(data=[["Title"], [], list(CELLS), *zip(*CELLS.values(), strict=True)]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("expected", [(), ("bmi",), ("AGE", "bmi")])
def test_every_form_gives_the_same_cells(read, form, expected):
    table = read(FORMS[form], expected)
    assert cells(table) == CELLS
    assert table.frame.index.equals(pd.RangeIndex(3))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["âge", "Größe", "temp °C", "créatinine µmol", "año"])
def test_accents(read, name, encoding):
    assert list(read((f"{name};b\n" + "1;2\n" * 300).encode(encoding)).frame) == [name, "b"]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    table = read_table("-")
    assert (table.name, cells(table), table.notes) == ("standard input", CELLS, ())


@pytest.mark.parametrize(
    ("form", "note"),
    [
        ("title", "Skipped line 1, above the table."),
        ("excel", "Skipped row 1, above the table."),
        ("units", "Skipped line 2, which gives units."),
        ("blank rows", "Skipped 1 empty row: line 5."),
        ("arff", "Read a doubled comma as one on line 9."),
        ("decimal commas", "Read commas as decimal marks in bmi."),
    ],
)
def test_what_is_skipped_or_guessed_is_noted(read, form, note):
    assert note in read(FORMS[form]).notes


@pytest.mark.parametrize("rows_before", [2, 300])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,2,5,f", "4 fields"),
        ("1,f", "2 fields"),
        ('1,2,"f', "quote"),
        ('1,2,"f\n3,4,m\n5,6,f"', "quote"),
        ('1,"2,f\n3,4,"m"', "quote"),
    ],
)
def test_a_row_that_would_shift_or_vanish_is_an_error(read, rows_before, row, message):
    with pytest.raises(FuzzyKBError, match=f"line {rows_before + 2}: .*{message}"):
        read("a,b,c\n" + "1,2,m\n" * rows_before + row + "\n7,8,m\n7,9,m\n")


@pytest.mark.parametrize(
    "text", ["a,b,c\n1,2,3,4\n5,6,7,8\n", "a,b,c\n1,2\n5,6\n", "a,b,\n1,2,\n3,4,5\n6,7,\n"]
)
def test_rows_must_fit_the_header(read, text):
    with pytest.raises(FuzzyKBError, match=r"line [23]"):
        read(text)


def test_long_files_read_alike_with_and_without_quotes(read):
    text = "a,b,c\n" + "".join(f"{at}, {at / 4},x\n" + "\n" * (at == 150) for at in range(300))
    assert cells(read(text)) == cells(read(text.replace("x", '"x"')))
    assert read(text).frame["b"].tolist() == [at / 4 for at in range(300)]


def test_quoted_separators_and_line_breaks(read):
    assert cells(read('a,b,c\n1,"x, ""y""\nz",2\n3,w,4\n'))["b"] == ['x, "y"\nz', "w"]


@pytest.mark.parametrize(
    ("text", "decimal", "values"),
    [
        ("a;b\n1,234;1\n0,5;2\n", None, [1.234, 0.5]),
        ("a;b\n1,234;1,5\n2;2\n", None, [1.234, 2]),
        ("a;b\n1,234;1.5\n2;2\n", None, [1234, 2]),
        ("a;b\n1.234;1,5\n2;2\n", None, [1234, 2]),
        ("a;b\n1.234,5;1\n1\u00a0000;2\n", None, [1234.5, 1000]),
        ("a,b\n1.234,1\n2,2\n", None, [1.234, 2]),
        ("a;b\n1,234;1\n2;2\n", ",", [1.234, 2]),
        ("a;b\n1,234;1\n2;2\n", ".", [1234, 2]),
        ("a;b\n1.250 g;1,5\n2,5 g;2\n", None, ["1250 g", "2,5 g"]),
        ("a;b\n>1.000;1\n2,5;2\n", None, [">1000", "2.5"]),
        ("a;b\n1,234;1\n2,5;2\nlost;3\n", None, ["1.234", "2.5", "lost"]),
    ],
)
def test_decimal_marks(read, text, decimal, values):
    assert cells(read(text, decimal=decimal))["a"] == values


def test_an_ambiguous_number_is_an_error(read):
    with pytest.raises(FuzzyKBError, match=r'line 3: 1,234 in "a" could be 1234 or 1.234.*--decimal'):
        read("a;b\n2;1\n1,234;2\n")
    with pytest.raises(FuzzyKBError, match=r"line 2: 1\.020"):
        read('bmi,sg\n"33,6",1.020\n25,1.015\n')
    with pytest.raises(FuzzyKBError, match=r'line 3: 1\.490 in "days" could be 1.49 or 1490'):
        read("days;event\n350;1\n1.490;0\n")


def test_stored_numbers_in_a_workbook_are_never_reread(read):
    assert cells(read(workbook(s=[["a", "b"], [1.234, "1,5"], [2, "2,5"]]))) == {
        "a": [1.234, 2],
        "b": [1.5, 2.5],
    }
    with pytest.raises(FuzzyKBError, match="row 3: 1,234"):
        read(workbook(s=[["a"], [0.5], ["1,234"]]))


def test_codes_and_markers_survive(read):
    table = read(
        "id,code,icd,pain,n\n1e3,007,1.10,None,1\n2,12,V20,mild,?\n3,12345678901234567,250.00,NA,3\n"
    )
    assert cells(table) == {
        "id": ["1e3", "2", "3"],
        "code": ["007", "12", "12345678901234567"],
        "icd": ["1.10", "V20", "250.00"],
        "pain": ["None", "mild", "NA"],
        "n": [1, None, 3],
    }


def test_a_file_without_a_header(read):
    rows = CLEAN.partition("\n")[2]
    assert list(cells(read(rows)).values()) == list(CELLS.values())
    assert list(read(rows).frame) == ["column1", "column2", "column3"]
    assert cells(read(rows, columns=("age", "bmi", "sex"))) == CELLS
    assert len(read("?,?,f\n" + rows).frame) == 4
    assert len(read("50,,\n" + rows).frame) == 4
    assert len(read("y,n,ill\nn,n,well\ny,y,ill\n").frame) == 3
    assert cells(read("1,5;2,5\n3,5;4,5\n")) == {"column1": [1.5, 3.5], "column2": [2.5, 4.5]}
    with pytest.raises(FuzzyKBError, match=r"2 names.*3 columns"):
        read(rows, columns=("a", "b"))


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("Na,K\n140,4.1\n", ["Na", "K"], 1),
        ("cough,fever\nyes,no\n", ["cough", "fever"], 1),
        ("cough,fever\ncough,no\nnone,no\n", ["cough", "fever"], 2),
        (",a,b\n0,5,6\n1,7,8\n", ["Unnamed: 0", "a", "b"], 2),
        (",a,b\nP1,high,low\nP2,7,8\nP3,7,9\n", ["Unnamed: 0", "a", "b"], 3),
        ("0,1,2,3\n5,6,7,8\n", ["0", "1", "2", "3"], 1),
        ("a,b,c\n,,f\n1,2,m\n3,4,m\n", ["a", "b", "c"], 3),
        ("a,b,c\npending,pending,f\n1,2,m\n3,4,m\n", ["a", "b", "c"], 3),
        ("sex,glucose\nf,H\nm,140\nm,90\n", ["sex", "glucose"], 3),
        ("a,b\nx;y,1\nz;y,2\n", ["a", "b"], 2),
        ("body mass\n33.6\n20\n", ["body mass"], 2),
    ],
)
def test_awkward_headers(read, text, names, rows):
    frame = read(text).frame
    assert (list(frame), len(frame)) == (names, rows)


def test_one_column_with_decimal_commas(read):
    assert cells(read("BMI\n33,6\n20,5\n", ["bmi"])) == {"BMI": [33.6, 20.5]}


def test_sheets(read):
    book = workbook(first=[["a", "b"], [1, 2]], second=[["c", "d"], [3, 4]])
    assert list(read(book).frame) == ["a", "b"]
    assert "--sheet" in read(book).notes[0]
    assert list(read(book, sheet="Second").frame) == list(read(book, ["c"]).frame) == ["c", "d"]
    with pytest.raises(FuzzyKBError, match='Did you mean "second"'):
        read(book, sheet="secnd")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n,,\n", "is empty"),
        ("age,bmi\n", "no rows"),
        ("age,AGE \n1,2\n", "columns 1 and 2 .* both called"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (FORMS["parquet"][:-9], "damaged"),
        (FORMS["excel"][:-99], "can't be opened"),
        ("<html><table>", "is not a table"),
        (bytes(range(256)) * 4, "is not"),
        ("@relation r\n@attribute a real\n@data\n{0 1}\n", "line 4: sparse"),
    ],
    ids=range(10),
)
def test_files_that_hold_no_table(read, content, message):
    with pytest.raises(FuzzyKBError, match=message):
        read(content)


def test_unpacking_has_a_limit(read, monkeypatch):
    monkeypatch.setattr(reading, "MOST_HELD_BYTES", 10)
    with pytest.raises(FuzzyKBError, match="more than 10 bytes"):
        read(FORMS["gzip"])


def test_a_last_patient_called_total_stays_and_a_lone_empty_cell_is_reported(read):
    assert len(read("gastrectomy,x\npartial,6\nnone,3\ntotal,1\n").frame) == 3
    assert read("x\n6\n\n3\n").notes == ("Skipped 1 empty row: line 3.",)


def test_a_row_of_units_that_contradicts_the_rules_is_an_error(read):
    kb = fuzzykb.KnowledgeBase('input x unit "mg/dL" output o by sugeno rule r: always o = x')
    assert kb.predict(read("id,x\n,(MG/DL)\n1,25\n2,30\n").frame)["o"].tolist() == [25, 30]
    with pytest.raises(FuzzyKBError, match="gives x in mmol/L, but the rules need mg/dL"):
        kb.predict(read("id,x\n,mmol/L\n1,25\n2,30\n").frame)


def test_a_header_repeated_in_another_order_is_an_error(read):
    with pytest.raises(FuzzyKBError, match="line 4: the column names come again"):
        read("id,age,bmi\n1,50,30\n2,60,25\nid,BMI,age\n3,22,70\n")
