import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

GAPPY = """input "blood sugar" range 0 to 500
output o one of low, high by first match
rule under: if "blood sugar" < 100 then o is low
rule over: if "blood sugar" > 100 then o is high
case "low": "blood sugar" = 50 expect o is high
"""


@pytest.fixture
def gappy(run):
    Path("my file.rules").write_text(GAPPY)
    return "my file.rules"


def test_the_patient_of_a_gap_can_be_pasted(run, gappy):
    pasted = re.search("See one: fuzzykb (.*)", run("check", gappy, code=1).stdout)[1]
    assert "status: no_rule" in run(*shlex.split(pasted)).stdout


def test_check_gives_1_for_a_faulty_file_and_2_for_bad_usage(run):
    report = json.loads(run("check", "-", "--format", "json", input="input x\nrule:", code=1).stdout)
    assert [(f["line"], f["level"]) for f in report["findings"]] == [(2, "error")]
    run("check", "absent.rules", code=2)
    run("check", "ada", "--target", "y", code=2)


def test_a_failed_case_is_traced_and_idle_rules_are_named(run, gappy):
    text = run("test", gappy, code=1).stdout
    assert "Deciding rule: under" in text and "No case exercises 1 rule: over." in text
    report = json.loads(run("test", gappy, "--format", "json", code=1).stdout)
    assert (report["cases"][0]["trace"]["rule"], report["unexercised"]) == ("under", ["over"])


def test_fmt_writes_only_when_asked(run, gappy):
    run("fmt", gappy, "--check", code=1)
    run("fmt", gappy, "-o", "tidy.rules")
    assert Path(gappy).read_text() == GAPPY
    assert json.loads(run("fmt", gappy, "--format", "json").stdout)["written"]
    assert Path(gappy).read_text() == Path("tidy.rules").read_text() == run("fmt", "-", input=GAPPY).stdout
    run("fmt", gappy, "--check")
    run("diff", gappy, "-", input=GAPPY)


def test_reports_on_a_table_as_json(run, gappy):
    Path("ward.csv").write_text("patient_id,blood sugar,truth\nA1,100,high\nA2,90,low\nA3,120,high\n")
    Path("new.rules").write_text(GAPPY.replace("> 100", ">= 100"))
    options = ("--data", "ward.csv", "--target", "truth", "--format", "json")
    (moved,) = json.loads(run("diff", gappy, "new.rules", *options, code=1).stdout)["moved"]
    assert (moved["identifier"], moved["old"]["status"], moved["responsible"]) == ("A1", "no_rule", ["over"])
    assert json.loads(run("check", gappy, *options, code=1).stdout)["data"]["unanswered"] == {"o": 1}


def test_commands_without_a_table_need_no_pandas(tmp_path):
    code = """import sys
from fuzzykb.commands import main
for words in ("explain ada A1C=6", "explain ada", "check ada", "diff ada ada", "test ada"):
    main.main(words.split(), standalone_mode=False)
assert "pandas" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
