"""The ES module in Node, against `predict_one`."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from awkward import ECHO, HOSTILE, HOSTILE_PATIENTS, echo_patients, patients_for
from cohorts import FOLLOW_UP, cohort
from random_limits import LimitedFile, incomplete_patients
from random_rules import RandomFile
from targets import nearly, need, run_node

import fuzzykb


def engine_result(kb, patient, options):
    try:
        return nearly(kb.predict_one(patient, **options))
    except fuzzykb.FuzzyKBError as error:
        return str(error)


def assert_agrees(jobs):
    for (kb, calls), results in zip(jobs, run_node(jobs), strict=True):
        for call, result in zip(calls, results, strict=True):
            assert result == engine_result(kb, *call), (kb.name, call)
            assert isinstance(result, str) or list(result) == list(kb.predict_one(call[0], **call[1]))


def calls_of(patients):
    return [(patient, {"guess": at % 4 == 0}) for at, patient in enumerate(patients)]


def test_ready_and_learned_files_agree(files):
    assert_agrees([(kb, calls_of(patients_for(kb, 30, 0) + patients_for(kb, 30, 0.15))) for kb in files])


def test_random_files_agree(seeds):
    texts = [
        text for seed in seeds for text in (RandomFile(seed, True).text, LimitedFile(seed, seed % 2).text)
    ]
    patients = incomplete_patients(np.random.default_rng(0), 60)
    assert_agrees([(fuzzykb.KnowledgeBase(text, text), calls_of(patients)) for text in texts])


def test_awkward_cells_are_read_as_the_engine_reads_them():
    assert_agrees([(fuzzykb.KnowledgeBase(ECHO), [(patient, {}) for patient in echo_patients(rare=True)])])


def test_options_and_units_in_names_apply():
    calls = [
        ({"glucose": 11.1}, {"units": {"glucose": "mmol/L"}}),
        ({"glucose": ">11.1"}, {"units": {"GLUCOSE": "mmol/l"}}),
        ({"glucose": "150 mg/dL"}, {"units": {"glucose": "mmol/L"}}),
        ({"Glucose (mmol/L)": 11.1, "heat_F": 100.4, " SEX ": "f"}, {}),
        ({"FPG": 11.1}, {"columns": {"glucose": "FPG"}, "units": {"FPG": "mmol/L"}}),
        ({"FPG [mmol/L]": 11.1}, {"columns": {"glucose": "FPG [mmol/L]"}}),
        ({"glucose": 888, "sex": 2}, {"missing": {"glucose": [888], "sex": 2}}),
    ]
    kb = fuzzykb.KnowledgeBase(ECHO)
    assert_agrees([(kb, calls)])
    assert kb.predict_one(calls[0][0], **calls[0][1])["glucose_read"] == 200


def test_one_value_may_give_two_inputs_as_a_blood_pressure_does():
    kb, columns = fuzzykb.load("map"), {"systolic": "BP", "diastolic": "BP"}
    cells = ["120/90", "16/8 kPa", "90/P", "N/A", None, "120/80/70"]
    learned = fuzzykb.KnowledgeBase(
        'input "BP systolic"\ninput "BP diastolic"\noutput gap = "BP systolic" - "BP diastolic"'
    )
    calls = [({"BP": cell}, {"columns": columns}) for cell in (*cells, 80)]
    (*rows, lone), [named] = run_node([(kb, calls), (learned, [({"bp": "120/90"},)])])
    assert rows == [nearly(kb.predict_one({"BP": cell}, columns=columns)) for cell in cells]
    assert (rows[0]["score"], lone["score.status"], named["gap"]) == (100, "invalid", 30)


def test_what_cannot_be_followed_is_an_error():
    calls = {
        '"glucos" is not an input': ({"glucos": 5}, {}),
        "given twice": ({"glucose": 5, "Glucose": 6}, {}),
        "no conversion from kg": ({"glucose": 5}, {"units": {"glucose": "kg"}}),
        "two different units": ({"glucose (mg/dL)": 5}, {"units": {"glucose": "mmol/L"}}),
        '"unit" is not an option': ({"glucose": 5}, {"unit": {"glucose": "mmol/L"}}),
        "takes one patient": ([{"glucose": 5}],),
    }
    (messages,) = run_node([(fuzzykb.KnowledgeBase(ECHO), list(calls.values()))])
    assert [words for words, message in zip(calls, messages, strict=True) if words not in message] == []


def test_text_from_the_file_stays_text():
    kb = fuzzykb.KnowledgeBase(HOSTILE)
    assert_agrees([(kb, calls_of(HOSTILE_PATIENTS))])
    assert not re.search("</script|<!--", kb.export("js").text, re.IGNORECASE)


def test_the_command_writes_a_module_that_names_its_file_and_stands_alone(run):
    need(shutil.which("node"), "Node")
    assert "news2.d.mts" in run("export", "news2", "--to", "js", "-o", "news2.mjs").stderr
    code = 'import * as all from "./news2.mjs"; console.log(JSON.stringify([Object.keys(all), all.identity]))'
    names, identity = json.loads(subprocess.check_output(["node", "--input-type=module", "-e", code]))
    assert (names, identity) == (["identity", "predict"], fuzzykb.load("news2").identity._asdict())
    assert not re.search(r"^import |\brequire\(", Path("news2.mjs").read_text("ascii"), re.MULTILINE)
    assert '"risk": "low" | "low_medium" | "medium" | "high" | null' in Path("news2.d.mts").read_text("ascii")


@pytest.mark.parametrize(("form", "name"), [("js", "a.html"), ("html", "a.mjs"), ("fll", "a.js")])
def test_a_name_that_says_another_format_is_refused(run, form, name):
    assert "another format" in run("export", "news2", "--to", form, "-o", name, code=2).stderr


def test_a_time_to_an_event_and_its_card_agree():
    scorecard = fuzzykb.learn(cohort(), **FOLLOW_UP)
    patients = [
        {"marker": marker, "smoker": smoker} for marker in (None, 3, 45, 70, 900) for smoker in ("yes", None)
    ]
    assert_agrees([(kb, calls_of(patients)) for kb in (scorecard, fuzzykb.card(scorecard))])
