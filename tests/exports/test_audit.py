"""`predict` can say in every row which rule file answered."""

import io
import json
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pytest

import fuzzykb

RULES = 'about title "Twice, at most" version "1.10"\ninput x\noutput y = 2 * x\n'
NAMED = {
    "file.title": "Twice, at most",
    "file.version": "1.10",
    "file.hash": sha256(RULES.encode()).hexdigest(),
}


def audited(frame):
    return frame.iloc[:, -3:].to_dict("records")


@pytest.mark.parametrize("options", [[], ["--patient", "mrn", "--time", "taken"]])
def test_the_command_adds_three_columns_and_changes_no_other(run, options):
    Path("a.rules").write_text(RULES)
    Path("a.csv").write_text("mrn,taken,x\np1,2024-03-01,4\np2,2024-03-02,\n")
    command = ["predict", "a.rules", "a.csv", *options]
    plain, frame = (
        pd.read_csv(io.StringIO(run(*command, *more).stdout), dtype=str) for more in ([], ["--audit"])
    )
    assert audited(frame) == [NAMED] * 2
    assert frame.iloc[:, :-3].equals(plain)
    run(*command, "--audit", "-o", "a.parquet")
    assert audited(pd.read_parquet("a.parquet")) == [NAMED] * 2


def test_a_health_record_is_audited_too(run):
    patient = {"resource": {"resourceType": "Patient", "id": "p1"}}
    Path("a.json").write_text(
        json.dumps({"resourceType": "Bundle", "type": "collection", "entry": [patient]})
    )
    frame = pd.read_csv(io.StringIO(run("predict", "news2", "a.json", "--audit").stdout), dtype=str)
    assert frame["file.hash"].tolist() == [fuzzykb.load("news2").identity.hash]


def test_python_adds_them_and_leaves_empty_what_a_file_does_not_state():
    patients = pd.DataFrame({"x": [4, None]})
    assert audited(fuzzykb.KnowledgeBase(RULES).predict(patients, audit=True)) == [NAMED] * 2
    bare = fuzzykb.KnowledgeBase("input x\noutput y = x").predict(patients, audit=True)
    assert bare.iloc[:, -3:].notna().all().tolist() == [False, False, True]


@pytest.mark.parametrize("form", ["js", "dts", "html", "fll", "fis"])
def test_every_export_names_its_file(form):
    kb = fuzzykb.KnowledgeBase("""
        about title "Tips" version "1.10"
        input x range 0 to 9
          term good = triangle(0, 5, 9)
        output tip by mamdani range 0 to 9
          term high = triangle(1, 5, 8)
        rule r: if x is good then tip is high
    """)
    assert [words for words in kb.identity if words not in kb.export(form).text] == []
