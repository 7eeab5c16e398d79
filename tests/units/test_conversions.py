import csv
from pathlib import Path

import numpy as np
import pytest

import fuzzykb
from fuzzykb.model import Input
from fuzzykb.model.cells import CellReader, State
from fuzzykb.units import accepted_units, catalogue, conversion, find_substance
from fuzzykb.units.catalogue import has_check_digit, letters_of
from fuzzykb.units.conversions import header_unit, units_for
from fuzzykb.units.parsing import is_known

SCORES = Path(__file__).parents[3] / "shared" / "scores"


def read(cell, unit, measures=None, **clauses):
    variable = Input("x", unit, measures=measures and find_substance(measures), **clauses)
    value, state = CellReader(variable).read(cell)
    return value if state == State.KNOWN else state


@pytest.mark.parametrize(
    ("cell", "unit", "measures", "value"),
    [
        ("100 lb", "kg", None, 45.359237),
        ("3200g", "kg", None, 3.2),
        ("70 [in_i]", "cm", None, 177.8),
        ("1,78 m", "cm", None, 178),
        ("100.4 °F", "C", None, 38),
        ("96.8 deg F", "Cel", None, 36),
        ("32 F", "°C", None, 0),
        ("40 ℃", "[degF]", None, 104),
        ("120 mm[Hg]", "mmHg", None, 120),
        ("72 bpm", "/min", None, 72),
        ("18 {breaths}/min", "/min", None, 18),
        ("150 10^3/µL", "10^9/L", None, 150),
        ("150 ×10⁹/l", "10*3/uL", None, 150),
        ("7500 /mm^3", "10^9/L", None, 7.5),
        ("150 000 cells/µL", "K/uL", None, 150),
        ("250 G/L", "10^9/L", None, 250),
        ("135 G/L", "g/dL", None, 13.5),
        ("9 µIU/mL", "mIU/L", None, 9),
        ("0.5 µkat/L", "U/L", None, 30),
        ("1.5 h", "min", None, 90),
        ("20 mL/h", "mL/24 h", None, 480),
        ("1.2 L", "mL", None, 1200),
        ("6 months", "years", None, 0.5),
        ("0.42 L/L", "%", None, 42),
        ("0.1 mcg/kg/min", "µg/kg/min", None, 0.1),
        ("60 ml/min/1,73 m²", "mL/min/{1.73_m2}", None, 60),
        ("30 pack years", "pack-years", None, 30),
        ("176.8 umol/L", "mg/dL", "creatinine", 2),
        ("8.84 mmol/L", "mg/dL", "urine_creatinine", 100),
        ("34.2 µmol/l", "mg/dL", "bilirubin", 2),
        ("11.1 mmol/L", "mg/dL", "glucose", 200),
        ("5.5 mM", "mg/dL", "glucose", 99.09),
        ("1.26 g/L", "mg/dL", "glucose", 126),
        ("140 mEq/L", "mmol/L", "sodium", 140),
        ("5 mEq/L", "mmol/L", "calcium", 2.5),
        ("5 mEq/L", "mg/dL", "calcium", 10.02),
        ("19.607 mg/dL", "mmol/L", "urea_nitrogen", 7),
        ("7 mmol/L", "mg/dL", "urea_nitrogen", 19.607),
        ("60 µmol/L", "mg/dL", "creatinine", 0.678733031674),
        ("60.06 mg/dL", "mmol/L", "urea", 10),
        ("25 mg/mmol", "mg/g", "ACR", 221),
        # NGSP's table pairs 6.5% with 48 mmol/mol, and 10% with 86.
        ("48 mmol/mol", "%", "HbA1c", 6.542),
        ("10 %", "mmol/mol", "HbA1c", 85.79),
    ],
)
def test_cells_convert(cell, unit, measures, value):
    assert read(cell, unit, measures) == value


@pytest.mark.parametrize(
    ("cell", "unit", "measures"),
    [
        ("5 mmol/L", "mg/dL", None),
        ("5 mEq/L", "mmol/L", None),
        ("48 mmol/mol", "%", None),
        ("30 mg/g", "%", None),
        ("5 kg", "mg/dL", "glucose"),
        ("5 furlongs", "m", None),
        ("120/80", "%", None),
        ("500 ng/mL", "ng/mL FEU", "D_dimer"),
        ("5 ft 11 in", "cm", None),
        ("5 mg/dL", None, None),
        ("3A", None, None),
    ],
)
def test_a_unit_that_does_not_convert_is_refused(cell, unit, measures):
    assert read(cell, unit, measures) is State.UNREADABLE


@pytest.mark.parametrize(
    "cell", ["1.2 H", "1.2L", "1.2 (HH)", "1.2*", "1.2 ↑", "H 1.2", "1.2 high", "1.2 mg/dL H", "12 L mg/L"]
)
def test_a_laboratorys_flag_is_dropped(cell):
    assert read(cell, "mg/dL") == 1.2


def test_a_flag_is_not_taken_for_hours_or_litres():
    assert (read("15 H", "s"), read("75 L", "fL")) == (15, 75)


def test_limits_and_missing_codes_go_by_the_given_number():
    assert CellReader(Input("x", "1")).read("<31")[0] == pytest.approx(31)
    assert CellReader(Input("glucose", "mg/dL")).read("≥11.1 mmol/L") == (200, State.AT_LEAST)
    assert read("999 g", "kg", missing=(999,)) is State.MISSING
    assert read("999000 g", "kg", missing=(999,)) == 999


def test_one_number_converts_as_many_do():
    reader = CellReader(Input("glucose", "mg/dL", range=(20, 600), missing=(9,)), "mmol/L")
    numbers = np.array([*np.random.default_rng(0).uniform(0, 40, 200).round(1), 9, np.nan, np.inf])
    np.testing.assert_array_equal(
        np.transpose([reader.read(n) for n in numbers.tolist()]), reader.read_numbers(numbers)
    )


def test_accepted_units_are_plain_data():
    units = accepted_units(Input("temperature", "°C"))
    assert next(iter(units)) == "°C"
    assert units["Cel"][:2] == (1, 0)
    assert units["[degF]"][:2] == pytest.approx((5 / 9, -160 / 9))
    assert accepted_units(Input("A1C", "%"))["mmol/mol"] == pytest.approx((1 / 10.929, 2.15, 4))
    assert "mmol/L" not in accepted_units(Input("marker", "mg/dL"))
    assert accepted_units(Input("glucose")) == {}


def test_the_catalogue_is_consistent():
    names = [letters_of(name) for entry in catalogue() for name in (entry.name, *entry.other_names)]
    codes = [code for entry in catalogue() for code in entry.loinc]
    assert (len(set(names)), len(set(codes))) == (len(names), len(codes))
    assert all(map(has_check_digit, codes))
    for entry in catalogue():
        assert all(map(is_known, units_for(entry)))
        assert entry.name == "D_dimer" or all(conversion(unit, entry.units[0], entry) for unit in entry.units)


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("Creatinine [µmol/l]", "µmol/l"),
        ("Hb(g/dl)", "g/dl"),
        ("glucose, mg/dL", "mg/dL"),
        ("glucose_mg_dl", "mg/dl"),
        ("Weight in kg", "kg"),
        ("Temp (F)", "F"),
        ("Follicle No. (L)", None),
        ("glucose_min", None),
        ("pain_6_months", None),
        ("vitamin_d", None),
        ("Pregnant(Y/N)", None),
        ("FSH/LH", None),
    ],
)
def test_units_in_headers(header, unit):
    assert header_unit(header) == unit


@pytest.mark.skipif(not SCORES.exists(), reason="needs the shared score cases")
@pytest.mark.parametrize(
    ("score", "units", "formula"),
    [
        ("bmi", {"weight": "kg", "height": "m"}, "weight / height ^ 2"),
        ("corrected_calcium", {"calcium": "mg/dL", "albumin": "g/dL"}, "calcium + 0.8 * (4 - albumin)"),
        ("homa_ir", {"glucose": "mmol/L", "insulin": "µIU/mL"}, "glucose * insulin / 22.5"),
        (
            "fib4",
            {"age": "a", "ast": "U/L", "alt": "U/L", "platelets": "10^9/L"},
            "age * ast / platelets / sqrt(alt)",
        ),
        (
            "osmolality",
            {"sodium": "mmol/L", "glucose": "mg/dL", "urea_nitrogen": "mg/dL"},
            "2 * sodium + glucose / 18 + urea_nitrogen / 2.8",
        ),
    ],
)
def test_published_cases_in_mixed_units(score, units, formula):
    inputs = "\n".join(f'input {name} unit "{unit}" measures {name}' for name, unit in units.items())
    knowledge = fuzzykb.KnowledgeBase(f"{inputs}\noutput y by sugeno\nrule r: always y = {formula}")
    with (SCORES / f"{score}.csv").open(encoding="utf-8") as file:
        for case in csv.DictReader(file):
            found = knowledge.predict_one({name: case[name] for name in units})["y"]
            assert found == pytest.approx(float(case["expected"]), abs=float(case["tolerance"]))
