"""The workbench's answers, without a server."""

import re

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort
from ward import MAMDANI, RULES, changed, points, words

import fuzzykb
from fuzzykb.model.variables import SHAPES
from fuzzykb.workbench.bench import Bench
from fuzzykb.workbench.table import PatientTable

RISK = """input marker term high = rises(40, 70)
output score by points
output risk = 0.1 + score / 100 predicts event within 500 timed by time
rule raised: if marker is high then score gets 50 points
"""


@pytest.mark.parametrize(
    ("before", "index", "how", "after"),
    [
        ("rises(100, 140)", 0, {"position": 111.26}, "rises(111.3, 140)"),
        ("rises(100, 140)", 0, {"position": 300}, "rises(139.9, 140)"),
        ("rises(0.25, 140)", 0, {"steps": -3}, "rises(-0.05, 140)"),
        ("triangle( − 5 , # 1\n 1e2,140)", 0, {"steps": 1}, "triangle( -4.9 , # 1\n 1e2,140)"),
        ("triangle(100, 120, 140)", 1, {"position": 300}, "triangle(100, 140, 140)"),
        ("triangle(100, 100, 140)", 2, {"position": 0}, "triangle(100, 100, 140)"),
        ("gaussian(100, 10)", 1, {"position": 125}, "gaussian(100, 25)"),
        ("gaussian(100, 10)", 1, {"position": 50}, "gaussian(100, 0.1)"),
        ("points((100, 0), (120, 1), (140, 0))", 2, {"steps": 5}, "points((100, 0), (120.5, 1), (140, 0))"),
    ],
)
def test_a_move_changes_one_number_and_keeps_the_term_valid(file, before, index, how, after):
    namesake = "input other term high = rises(100, 140)\n"
    text, wanted = (namesake + RULES.replace("rises(100, 140)", shape) for shape in (before, after))
    move = {"variable": "sugar", "term": "high", "index": index, "step": 0.1, **how}
    assert changed(text, Bench(file).view(text, move=move)) == wanted


@pytest.mark.parametrize("declaration", ["input noyse", "input noyse optional", "input noyse date"])
def test_an_input_that_the_table_lacks_is_blank_and_stops_nothing(file, clinic, declaration):
    text = RULES + declaration
    file.write_text(text, "utf-8")
    view = Bench(file, PatientTable(clinic)).view(text, {"row": 1, "typed": {"smoker": "no"}})
    for pane in ("summary", "verdict"):
        assert "no column for noyse" in view["panes"][pane] and "noyse=noise" in view["panes"][pane]
    assert "Sensitivity" in view["panes"]["summary"] and "The risk of sick" in view["panes"]["verdict"]
    assert f'value="{clinic["sugar"][0]:g}"' in view["form"][0]["html"]


def test_a_unit_that_does_not_suit_its_column_gives_no_old_figures(file, clinic):
    bench = Bench(file, PatientTable(clinic, units={"sugar": "g/L"}))
    panes = bench.view(RULES.replace("mg/dL", "kg"), {"row": 1})["panes"]
    assert "no conversion" in panes["summary"] and "no conversion" in panes["verdict"]
    assert "Sensitivity" not in panes["summary"] and not panes["list"]


def test_a_column_option_outlives_its_input(file, clinic):
    bench = Bench(file, PatientTable(clinic.rename(columns={"sugar": "FPG"}), columns={"sugar": "FPG"}))
    assert "no column" not in bench.view(RULES)["panes"]["summary"]
    assert "no column for glucose" in bench.view(RULES.replace("sugar", "glucose"))["panes"]["summary"]


@pytest.mark.parametrize("is_long", [False, True])
def test_a_history_is_shown_and_may_lack_an_input(file, is_long):
    file.write_text(text := fuzzykb.load("aki").text + "input potassium\n", "utf-8")
    results = {"test": "creatinine", "value": [0.9, 3.4]} if is_long else {"creatinine": [0.9, 3.4]}
    labs = pd.DataFrame({"mrn": 7, "taken": ["2024-03-01 08:00", "2024-03-02 08:00"], **results})
    bench = Bench(file, PatientTable(labs, patient="mrn", time="taken"))
    panes = bench.view(text, {"row": 2})["panes"]
    assert "stage is 3" in panes["verdict"] and "2024-03-01 08:00" in panes["reasons"]
    assert re.findall(r"no column for (\w+)", panes["summary"]) == ["potassium"]
    assert all(
        case.passed for case in fuzzykb.KnowledgeBase(changed(text, bench.add_case(text, {"row": 2}))).test()
    )


@pytest.mark.parametrize(
    ("typed", "reading"),
    [("130", ""), ("1.3 g/L", "read as 130"), ("", "assumed 110"), ("7", "read as invalid")],
)
def test_the_form_says_how_a_value_was_taken(file, typed, reading):
    view = Bench(file).view(
        RULES.replace("to 400", "to 400 assume 110"), {"typed": {"sugar": typed, "smoker": "no"}}
    )
    assert view["form"][0]["reading"] == reading
    assert ("110 assumed" in view["charts"][1]) == (not typed)


def test_statuses_are_counted_and_listed(file, clinic):
    text, far = RULES.replace("to 400", "to 400 seen 100 to 140"), (clinic["sugar"] - 120).abs() > 40
    panes = Bench(file, PatientTable(clinic)).view(text, among="unfamiliar")["panes"]
    assert f"{far.sum()} unfamiliar <b>(was 0)" in panes["summary"]
    assert re.findall(r'data-row="(\d+)"', panes["list"]) == list(map(str, clinic.index[far] + 1))[:50]


def test_a_risk_is_a_percentage_and_is_measured_against_the_follow_up(file):
    frame = cohort(200).assign(event=1)  # with nobody censored, the figures can be counted by hand
    file.write_text(RISK, "utf-8")
    bench, edited = Bench(file, PatientTable(frame)), RISK.replace("(40, 70)", "(50, 70)")
    view = bench.view(edited)
    old, new = (
        0.1 + 0.5 * ((frame["marker"] - start) / (70 - start)).clip(0, 1).to_numpy() for start in (40, 50)
    )
    is_earlier = np.less.outer(frame["time"].to_numpy(), frame["time"].to_numpy())
    was, now = ((1 + np.sign(np.subtract.outer(own, own))[is_earlier].mean()) / 2 for own in (old, new))
    summary = words(view["panes"]["summary"])
    assert f"Harrell's C {now:.3f} from {was:.3f} Mean risk {new.mean():.1%} from {old.mean():.1%}" in summary
    assert f"observed risk is {(frame['time'] <= 500).mean():.1%}" in summary
    assert f"Row 1 {100 * old[0]:.3g}% {100 * new[0]:.3g}%" in words(view["panes"]["list"])
    assert [column["name"] for column in view["names"]["columns"]] == ["smoker", "noise"]
    assert "Harrell" not in Bench(file, PatientTable(frame[["marker"]])).view(edited)["panes"]["summary"]


def test_a_value_typed_over_a_row_drops_its_label(file, clinic):
    bench = Bench(file, PatientTable(clinic))
    assert "In the table" in bench.view(RULES, {"row": 1})["panes"]["verdict"]
    verdict = bench.view(RULES, {"row": 1, "typed": {"sugar": "50"}})["panes"]["verdict"]
    assert "ill is well" in verdict and "In the table" not in verdict
    assert "rows 1 to 400" in bench.view(RULES, {"row": 0})["panes"]["verdict"]


def test_a_broken_or_empty_file_can_be_mended(file, clinic):
    file.write_text("rule", "utf-8")
    bench = Bench(file, PatientTable(clinic))
    assert bench.view("rule")["errors"] and bench.view("")["errors"]
    assert "nothing to compare" in bench.view(RULES)["panes"]["summary"]
    bench.save(RULES, bench.open()["version"])
    assert file.read_text("utf-8") == RULES


def test_an_output_term_of_a_mamdani_file_moves(file, clinic):
    file.write_text(MAMDANI, "utf-8")
    move = {"variable": "dose", "term": "large", "index": 1, "step": 0.1, "position": 18.5}
    reply = Bench(file, PatientTable(clinic)).view(MAMDANI, {"row": 1}, move=move)
    assert (
        MAMDANI[: reply["changes"][0]["from"]].endswith("bell(14, ")
        and reply["changes"][0]["insert"] == "4.5"
    )
    assert "much" in reply["panes"]["list"] and "Saved file" in reply["panes"]["verdict"]


@pytest.mark.parametrize("shape", [shape for shape, names in SHAPES.items() if names])
def test_every_shape_is_drawn_and_each_of_its_points_moves(file, shape):
    numbers = [100, 110, 120, 130][: len(SHAPES[shape])]
    text = RULES.replace("rises(100, 140)", f"{shape}({', '.join(map(str, numbers))})")
    bench = Bench(file)
    indices = re.findall(r"index&#34;: (\d)", bench.view(text)["charts"][1])
    assert indices
    for index in map(int, indices):
        move = {"variable": "sugar", "term": "high", "index": index, "step": 1, "steps": 1}
        assert abs(int(bench.view(text, move=move)["changes"][0]["insert"]) - numbers[index]) == 1


def test_the_pages_of_the_list_hold_each_flipped_patient_once(file, clinic):
    bench, text = Bench(file, PatientTable(clinic)), RULES.replace("140", "300")
    flipped = clinic.index[(points(clinic) > 0) != (points(clinic, full=300) > 0)] + 1
    pages = [bench.view(text, page=page)["panes"]["list"] for page in range(-(-len(flipped) // 50))]
    assert pages[1:] and re.findall(r'data-row="(\d+)"', "".join(pages)) == list(map(str, flipped))


def test_a_renamed_output_is_not_passed_off_as_unchanged(file, clinic):
    summary = Bench(file, PatientTable(clinic)).view(re.sub(r"\bill\b", "state", RULES))["panes"]["summary"]
    assert "not compared" in summary
    assert 'id="flipped">–<' in summary and "of 400" not in summary


def test_swapped_class_codes_quote_the_saved_figures(file, clinic):
    bench = Bench(file, PatientTable(clinic))
    saved = re.findall(r"<b>([\d.]+%)", bench.view(RULES)["panes"]["summary"])
    swapped = bench.view(RULES.replace("well = 0, sick = 1", "well = 1, sick = 0"))["panes"]["summary"]
    assert "detecting sick" in swapped and re.findall(r"from ([\d.]+%)", swapped) == saved


def test_the_merged_set_follows_the_patient(file, clinic):
    file.write_text(MAMDANI, "utf-8")
    bench = Bench(file, PatientTable(clinic))
    patients = {"row": 1}, {"typed": {"sugar": "110"}}, {"typed": {"sugar": "130"}}
    drawn = {bench.view(MAMDANI, patient)["charts"][2].partition("</svg>")[0] for patient in patients}
    assert len(drawn) == 3
