"""The other columns of a laboratory's long form, and other ways to name its tests."""

import io

import pandas as pd
import pytest

import fuzzykb

AKI, OPTIONS = fuzzykb.load("aki"), {"patient": "mrn", "time": "taken"}


def table(column, *rows, header="test,value,unit"):
    lines = [f"7,2024-03-01 0{hour}:00,{row}" for hour, row in enumerate(rows)]
    return pd.read_csv(io.StringIO("\n".join([f"mrn,taken,{header},{column}", *lines])))


def stages(frame):
    return AKI.predict(frame, **OPTIONS)["stage"].fillna(-1).tolist()


@pytest.mark.parametrize("word", ["Cancelled", "entered-in-error", "Entered in error"])
def test_a_withdrawn_result_is_no_measurement(word):
    rows = "creatinine,1,mg/dL,final", "creatinine,3,mg/dL,", f"creatinine,1,mg/dL,{word}"
    assert stages(table("result_status", *rows)) == [-1, 3, 3]


def test_a_result_in_another_fluid_is_not_that_of_blood():
    rows = "Creatinine,1,mg/dL,Blood", "Creatinine,12,mg/dL,Urine", "Creatinine,9,mg/dL,Drain fluid"
    assert stages(table("Specimen type", *rows, "Creatinine,2,mg/dL,")) == [-1, -1, -1, 2]
    rows = "Sodium,140,mmol/L,Serum", "Sodium,14,mmol/L,Urine", "Creatinine,1,mg/dL,Serum"
    found = fuzzykb.load("fena").predict(table("fluid", *rows, "Creatinine,20,mg/dL,Urine"), **OPTIONS)
    assert found["score"].iloc[-1] == pytest.approx(100 * 14 * 1 / (140 * 20))


def test_a_sign_in_a_column_of_its_own_makes_a_limit():
    frame = table("operator", "creatinine,0.5,mg/dL,<", "creatinine,0.6,mg/dL,=", "creatinine,1.5,mg/dL,")
    assert stages(frame) == [-1, -1, 3]
    assert "Lowest in the 7 days before <0.5 mg/dL" in " ".join(
        AKI.explain(AKI.history(frame, 2, **OPTIONS)).to_text().split()
    )


@pytest.mark.parametrize(
    ("name", "stage"),
    [
        ('"Creatinine, serum"', 3),
        ("Creatinine (POC)", 3),
        ("P-Creatinine", 3),
        ("Creatinine level", 3),
        ('"Creatinine, urine"', -1),
        ("U-Creatinine", -1),
    ],
)
def test_words_for_blood_in_a_tests_name(name, stage):
    assert stages(table("ward", "creatinine,1,mg/dL,A", f"{name},3,mg/dL,A")) == [-1, stage]


def test_where_no_test_is_known_the_error_lists_them():
    frame = table("ward", "Kreatinin,1,mg/dL,A", "Kreatinin,3,mg/dL,A")
    with pytest.raises(fuzzykb.FuzzyKBError, match="Kreatinin"):
        stages(frame)
    assert AKI.predict(frame, **OPTIONS, columns={"creatinine": "Kreatinin"})["stage"][1] == 3
