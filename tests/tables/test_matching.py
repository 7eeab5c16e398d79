"""A unit or a column that is stated anywhere counts, alone and in a table."""

from pathlib import Path

import pandas as pd
import pytest

import fuzzykb
from fuzzykb.errors import FuzzyKBError

ECHO = """input creatinine unit "mg/dL" missing 0
input ACR unit "mg/g"
output y by sugeno rule r: always y = 1000 * creatinine + ACR"""
FORMS = {
    "cells": "id,creatinine,ACR\n1,88.4 µmol/L,25 mg/mmol\n",
    "header": "id,Creatinine [µmol/l],ACR (mg/mmol)\n1,88.4,25\n",
    "suffix": "id,creatinine_umol_l,ACR mg/mmol\n1,88.4,25\n",
    "row of units": "id,creatinine,ACR\n,umol/L,(mg/mmol)\n1,88.4,25\n",
    "row over the header": ",umol/L,mg/mmol\nid,creatinine,ACR\n1,88.4,25\n",
    "row over flagged results": "id,creatinine,ACR\nUnit,umol/L,mg/mmol\nP1,88.4 L,25 H\n",
    "named unit columns": "ACR_unit,creatinine,ACR,unit of creatinine\nmg/mmol,88.4,25,umol/L\n",
    "a unit after each": "creatinine,unit,ACR,unit\n1,mg/dL,221,mg/g\n88.4,umol/L,25,mg/mmol\n",
    "one column of units": "id,ACR,creatinine,Einheit\n1,25,1,mg/mmol\n",
    "joined": "id,creatinine,ACR\n,mg/dL,mg/g\n1,1,221\nID,Creatinine,ACR\n,umol/L,mg/mmol\n2,88.4,25\n",
    "joined, at first bare": "id,creatinine,ACR\n1,1,221\n2,1,221\n,umol/L,mg/mmol\n3,88.4,25\n",
    "joined headers": "id,creatinine (umol/L),ACR\n1,88.4,221\nid,creatinine (mg/dL),ACR\n2,1,221\n",
    "title": "Units: creatinine umol/L; ACR in mg/mmol\nid,creatinine,ACR\n1,88.4,25\n",
    "sentences": "Serum creatinine is given in umol/L\n# ACR unit = mg/mmol\nid,creatinine,ACR\n1,88.4,25\n",
    "a title for all it suits": "All values in umol/L\nid,creatinine,ACR\n1,88.4,221\n",
    "a title with a quantity": "Creatinine over 50 umol/L\nid,creatinine,ACR\n1,1,221\n",
    "footnote": "id,creatinine,ACR\n1,88.4,25\n\nUnits: creatinine umol/L; ACR in mg/mmol\n(1 row affected)\n",
    "a sheet's footnote": "id,creatinine,ACR\n1,88.4,221\nCreatinine is in umol/L.,,\n",
    "descriptions": "id,creatinine,ACR\nStudy number,Serum creatinine (umol/L),Urine ratio [mg/mmol]\n1,88.4,25\n",
    "FHIR's quantity": '{"creatinine": {"value": 88.4, "units": "umol/L", "code": "umol/L"}, "ACR": 221}\n',
    "slash": "id,creatinine/umol/L,ACR {mg/mmol}\n1,88.4,25\n",
    "json": '{"creatinine": {"value": 88.4, "unit": "umol/L"}, "ACR": "25 mg/mmol"}\n',
}


@pytest.fixture(scope="module")
def echo():
    return fuzzykb.KnowledgeBase(ECHO)


@pytest.mark.parametrize("form", FORMS)
def test_every_way_to_state_a_unit(read, echo, form):
    frame = read(FORMS[form], ["creatinine", "ACR"]).frame
    assert echo.predict(frame)["y"].tolist() == [1221] * len(frame)
    assert set(echo.predict(frame.iloc[[-1] * 20])["y"]) == {1221}
    assert echo.predict_one(frame.iloc[-1])["y"] == 1221


@pytest.mark.parametrize(
    "text",
    [
        "ACR,creatinine\n1,8 мкмоль/л\n",
        "ACR,creatinine,unit\n1,8,мкмоль/л\n",
        "id,ACR,creatinine\n,,mg/dL\n1,1,1\nid,ACR,creatinine\n,,мкмоль/л\n2,1,8\n",
        "id,ACR,creatinine\n1,1,1\nid,ACR,creatinine\n,,umol/L\n2,1,88\nid,ACR,creatinine\n3,1,8\n",
    ],
)
def test_a_unit_that_is_unknown_is_not_ignored(read, echo, text):
    assert echo.predict(read(text).frame)["status"].iloc[-1] == "invalid"


@pytest.mark.parametrize("cell", ["1 mg/dL", "88.4umol/L", "1000 µg/dL"])
def test_a_result_with_its_unit_is_no_row_of_units(read, echo, cell):
    frame = read(f"id,creatinine,ACR\nA,{cell},221 mg/g\nB,1,221\nC,{cell},25mg/mmol\nD,1,221\n").frame
    assert echo.predict(frame)["y"].tolist() == [1221] * 4


def test_a_blank_or_strange_unit_refuses_its_cell(echo):
    units = ["umol/L", None, "kg", "furlongs", "umol/L"]
    frame = pd.DataFrame({"creatinine": [88.4] * 4 + [0], "creatinine unit": units, "ACR": 0})
    expected = ["ok", "invalid", "invalid", "invalid", "undetermined"]
    assert echo.predict(frame)["status"].tolist() == expected
    assert [echo.predict_one(frame.iloc[row])["status"] for row in range(5)] == expected
    assert echo.predict(frame, units={"creatinine": "umol/L"})["y"][1] == 1000


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"creatinine (kg)": 1}, {}, "in kg, but the rules need mg/dL"),
        ({"creatinine (mg/dL)": 1, "creatinine (umol/L)": 88}, {}, "Choose with --column"),
        ({"creatinine (mg/dL)": 1}, {"units": {"creatinine (mg/dL)": "umol/L"}}, "Correct one"),
        ({"creatinine": 1, "limit": 2.5, "unit": "umol/L"}, {}, 'as in "creatinine unit"'),
        ({"Креатинин (мкмоль/л)": 8}, {"columns": {"creatinine": "Креатинин (мкмоль/л)"}}, "rare spelling"),
        ({"crea": 1}, {}, "--column creatinine=crea"),
        ({"crea": 1}, {"columns": {"crea": "creatinine"}}, '"crea" is not an input'),
        ({"creatinine": 1}, {"units": {"creatinin": "umol/L"}}, 'Did you mean "creatinine"'),
    ],
)
def test_two_readings_are_an_error(echo, columns, options, message):
    with pytest.raises(FuzzyKBError, match=message):
        echo.predict(pd.DataFrame({"ACR": [1], **columns}), **options)


def test_columns_that_only_look_like_units_change_nothing(echo):
    frame = pd.DataFrame(
        {"creatinine": [1], "sex": "F", "ACR": 2, "unit": "ICU", "sodium": 140, "uom": "mmol/L"}
    )
    assert echo.predict(frame)["y"].tolist() == [1002]


def test_a_unit_for_an_input_without_one_is_refused():
    knowledge = fuzzykb.KnowledgeBase("input x output y by sugeno rule r: always y = x")
    with pytest.raises(FuzzyKBError, match="no unit for x"):
        knowledge.predict(pd.DataFrame({"x": [1]}), units={"x": "g"})
    with pytest.raises(FuzzyKBError, match="in g and kg"):
        knowledge.predict(pd.DataFrame({"x": [1, 2], "x_unit": ["g", "kg"]}))


def test_urea_is_not_read_from_its_nitrogen():
    knowledge = fuzzykb.KnowledgeBase('input urea unit "mmol/L" output y by sugeno rule r: always y = urea')
    with pytest.raises(FuzzyKBError, match="urea_nitrogen"):
        knowledge.predict(pd.DataFrame({"BUN (mg/dL)": [20]}), columns={"urea": "BUN (mg/dL)"})


@pytest.mark.parametrize(
    "spare", [{"FPG": 250}, {"Nüchternzucker": "13,9 mmol/l"}, {"FPG": "#VALUE!"}, {"glucose fasting": "HI"}]
)
def test_an_absent_test_beside_an_unused_column_is_an_error(spare):
    with pytest.raises(FuzzyKBError, match="--column fasting_glucose="):
        fuzzykb.load("ada").predict(pd.DataFrame({"mrn": [7], "A1C": 5.2, **spare}))


def test_ways_to_go_on_without_a_test():
    ada = fuzzykb.load("ada")
    frame = pd.DataFrame(
        {"mrn": [7], "A1C": 5.2, "sex": "F", "seen": "2024-01-05", "diagnosis": 1, "x": None}
    )
    assert ada.predict(frame)["diagnosis"][0] == "normal"
    frame["FPG"] = 250
    assert ada.predict(frame, columns={"fasting_glucose": "FPG"})["diagnosis"][0] == "needs_confirmation"
    lacking = dict.fromkeys(["fasting_glucose", "two_hour_glucose", "random_glucose"])
    assert ada.predict(frame, columns=lacking)["diagnosis"][0] == "normal"


def test_a_pressure_is_read_from_either_side_of_a_slash():
    knowledge = fuzzykb.KnowledgeBase(
        'input sbp unit "mmHg" input dbp unit "mmHg" output y by sugeno rule r: always y = sbp - dbp'
    )
    frame = pd.DataFrame({"BP": ["120/80", "150 / 95 mmHg", "90/P", "120"]})
    found = knowledge.predict(frame, columns={"sbp": "BP", "dbp": "BP"})
    assert found["y"][:2].tolist() == [40, 55]
    assert found["status"][2:].tolist() == ["undetermined", "invalid"]


OPTIONS = ["--column", "fasting_glucose=FPG", "--unit", "FPG=mmol/L", "--missing", "FPG=77,88"]


def test_the_options_on_each_command(run):
    Path("t.csv").write_text("mrn,FPG,diagnosis\nA,7.0,needs_confirmation\nB,5,normal\nC,88,inconclusive\n")
    answers = [
        line.split(",")[2] for line in run("predict", "ada", "t.csv", *OPTIONS).stdout.splitlines()[1:]
    ]
    assert answers == ["needs_confirmation", "normal", ""]
    for patient in (["t.csv", "--row", "1"], ["FPG=7"]):
        assert "126.1 mg/dL (given as 7 mmol/L)" in run("explain", "ada", *patient, *OPTIONS).stdout
    Path("b.rules").write_text(fuzzykb.load("ada").text.replace(">= 126", ">= 127"))
    assert "1 of 3 patients" in run("diff", "ada", "b.rules", "--data", "t.csv", *OPTIONS, code=1).stdout
    assert "--column goes with --data" in run("check", "ada", *OPTIONS, code=2).stderr
    assert "given as" in run("predict", "ada", "t.csv", *OPTIONS, "--unit", "fpg=mg/dL", code=2).stderr


def test_the_ready_files_take_si_units():
    kidney = {"age": 60, "sex": "F", "creatinine": "106 µmol/L", "ACR": "25 mg/mmol"}
    found = fuzzykb.load("kidney").predict_one(kidney)
    assert (found["stage"], found["albuminuria"]) == ("G3a", "A2")  # 1.2 mg/dL and 221 mg/g
    news2 = fuzzykb.load("news2")
    calm = dict(news2.model.cases[0].cells) | {"temperature": 37}
    base = news2.predict_one(calm)["total"]
    scores = [
        news2.predict_one(calm | {"temperature": f"{f} °F"})["total"] - base
        for f in (95, 100.4, 102.2, 102.3)
    ]
    assert scores == [3, 0, 1, 2]


def test_a_row_of_units_below_the_last_patient_is_not_passed_over(read):
    with pytest.raises(FuzzyKBError, match=r"line 4: this gives a unit \(umol/L\) below the last patient"):
        read("creatinine,ACR\n88,25\n90,30\numol/L,\n")


def test_a_remark_among_the_patients_is_no_footnote(read):
    with pytest.raises(FuzzyKBError, match="line 4: this row has 1 field"):
        read("id,creatinine\n1,1\n\nSite B uses umol/L\n2,88\n")
    assert len(read("name,creatinine\nAl,1\nBo,2\nMary Ann Ash,\n").frame) == 3


def test_a_unit_in_a_title_that_names_no_column_is_reported(read):
    assert "Found mmol/L on line 1" in read("Lipid audit in mmol/L\nid,x,y\n1,2,3\n").notes[-1]


@pytest.mark.parametrize("unit", ["umoll", "umol", "umol_l", "µmol\\l", "umol/Ltr", "微摩尔/升", "SI"])
def test_a_misspelt_unit_is_never_passed_over(read, echo, unit):
    beside = read(f"ACR,creatinine,unit\n221,88.4,{unit}\n").frame
    assert echo.predict(beside)["status"].tolist() == ["invalid"]
    with pytest.raises(FuzzyKBError, match="not a known unit"):
        echo.predict(read(f"Einheit,ACR,creatinine\n{unit},221,88.4\n").frame)


@pytest.mark.parametrize("name", ["Crea (umoll)", "crea_umol", "CreaUmolL"])
def test_a_mapped_column_keeps_its_misspelt_unit(echo, name):
    frame, columns = pd.DataFrame({name: [88.4], "ACR": [221]}), {"creatinine": name}
    with pytest.raises(FuzzyKBError, match="no conversion is known"):
        echo.predict(frame, columns=columns)
    assert echo.predict(frame, columns=columns, units={name: "umol/L"})["y"].tolist() == [1221]


def test_a_ward_is_no_unit(read, echo):
    frame = read("ACR,creatinine,unit\n221,1,ICU\n221,1,Med/Surg\n221,1,PICU\n").frame
    assert echo.predict(frame)["y"].tolist() == [1221] * 3


def test_a_mapped_column_keeps_a_unit_inside_its_name(echo):
    frame = pd.DataFrame({"Crea (umol/L) day 1": [88.4], "ACR": [221]})
    assert echo.predict(frame, columns={"creatinine": frame.columns[0]})["y"].tolist() == [1221]


def test_a_lone_number_is_never_taken_for_both_pressures():
    knowledge, columns = fuzzykb.load("map"), {"systolic": "BP", "diastolic": "BP"}
    assert knowledge.predict_one({"BP": 120}, columns=columns)["status"] == "invalid"
    assert knowledge.predict(pd.DataFrame({"BP": [120, 90]}), columns=columns)["score"].isna().all()
    assert knowledge.predict_one({"BP": "120/60"}, columns=columns)["score"] == 80
