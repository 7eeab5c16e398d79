import hashlib
import pickle
from pathlib import Path

import pandas as pd
import pytest

import fuzzykb
from fuzzykb import KnowledgeBase, RuleFileError, load
from fuzzykb.language import write_model

BASE = """applies when x >= 1
input x unit "kg" range 0 to 10 term big = rises(2, 6)
input unused
let twice = 2 * x
output total by points
table p of twice adds to total below 8: 1 from 8: 2
rule r: if x is big then total gets 4 points
"""
TOP = 'use total as base from "parts/base.rules"\ninput y range 0 to 9\noutput z = base + y\n'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "own" / "parts").mkdir(parents=True)
    (tmp_path / "own" / "parts" / "base.rules").write_text(BASE)
    (tmp_path / "own" / "top.rules").write_text(TOP)
    (tmp_path / "secret.rules").write_text(BASE)
    return tmp_path / "own"


def test_what_is_used_comes_with_all_that_it_rests_on(folder):
    top = load(folder / "top.rules")
    assert [variable.name for variable in top.model.inputs] == ["x", "y"]
    found = top.predict_one({"x": 4, "y": 1})
    assert (found["base"], found["z"]) == (2 + 2, 5)
    assert top.predict_one({"x": 0, "y": 1})["status"] == "not_applicable"
    assert write_model(top.model).split() == ["format", "2", *TOP.split()]
    assert top.formatted().split() == TOP.split()
    assert top.check().passed


def test_the_hash_covers_what_is_used_and_a_pickle_carries_it(folder):
    top = load(folder / "top.rules")
    inner = hashlib.sha256(BASE.encode()).hexdigest()
    assert top.identity.hash == hashlib.sha256((TOP + inner).encode()).hexdigest()
    assert top.explain({}).to_dict()["file"] == {"title": None, "version": None, "hash": top.identity.hash}
    (folder / "parts" / "base.rules").write_text(BASE.replace("from 8: 2", "from 8: 3"))
    edited = load(folder / "top.rules")
    assert edited.identity.hash != top.identity.hash == pickle.loads(pickle.dumps(top)).identity.hash
    assert not top.diff(edited).same_meaning


@pytest.mark.parametrize(
    "name", ["../secret.rules", "parts/../../secret.rules", "link.rules", "out/secret.rules", None]
)
def test_nothing_outside_the_folder_is_read(folder, name):
    (folder / "link.rules").symlink_to(folder.parent / "secret.rules")
    (folder / "out").symlink_to(folder.parent)
    (folder / "top.rules").write_text(
        TOP.replace("parts/base.rules", name or str(folder.parent / "secret.rules"))
    )
    with pytest.raises(RuleFileError, match=r"1 error(.|\n)*in its own folder"):
        load(folder / "top.rules")


def test_text_without_a_folder_uses_only_ready_files(folder, monkeypatch):
    monkeypatch.chdir(folder)
    with pytest.raises(RuleFileError, match="only the ready files"):
        KnowledgeBase(TOP)
    Path("ckd_epi").write_text(BASE)
    assert KnowledgeBase(load("kidney").text).model == load("kidney").model


def test_cycles_and_long_chains_are_refused(folder):
    for at in range(12):
        (folder / f"f{at}.rules").write_text(f'use o as p from "f{at + 1}.rules" output o = p + 1')
    with pytest.raises(RuleFileError, match="levels deep"):
        load(folder / "f0.rules")
    (folder / "f12.rules").write_text('use o as p from "f11.rules" output o = p')
    with pytest.raises(RuleFileError, match="use itself"):
        load(folder / "f11.rules")
    (folder / "f12.rules").write_text("input x output o = x")
    assert load(folder / "f8.rules").predict_one({"x": 1})["o"] == 5


def test_an_input_may_be_declared_again_or_worked_out():
    top = "use score from ckd_epi output o = score\n"
    knowledge = KnowledgeBase(top + 'input months let age = months / 12 unit "years"')
    patient = {"months": 600, "sex": "male", "creatinine": 1}
    assert knowledge.predict_one(patient)["o"] == pytest.approx(91.69, abs=0.01)
    narrow = KnowledgeBase(top + 'input creatinine unit "mg/dL" range 2 to 3')
    assert narrow.predict_one({"age": 50, "sex": "male", "creatinine": 1})["status"] == "invalid"
    for clash, words in (
        ('input creatinine unit "µmol/L"', "mg/dL"),
        ("input sex one of f, m", "categories"),
    ):
        with pytest.raises(RuleFileError, match=words):
            KnowledgeBase(top + clash)


def test_learning_from_a_file_that_uses_another(folder):
    (folder / "start.rules").write_text(
        'use twice from "parts/base.rules"\noutput ill one of no, yes by points doubling odds every 10\n'
    )
    frame = pd.DataFrame({"x": [1 + at % 90 / 10 for at in range(270)]})
    learned = fuzzykb.learn(
        frame.assign(ill=(frame.x > 5).map({True: "yes", False: "no"})), start=folder / "start.rules"
    )
    assert 'use twice from "parts/base.rules"' in learned.text
    assert [learned.predict_one({"x": x})["ill"] for x in (2, 9)] == ["no", "yes"]


def test_many_files_at_once(run):
    Path("good.rules").write_text(load("aki").text)
    Path("wrong.rules").write_text(load("aki").text.replace("expect stage = 2", "expect  stage = 1"))
    Path("broken.rules").write_text("input")
    for command in (["test"], ["check"], ["fmt", "--check"]):
        assert "2 files passed, 0 failed." in run(*command, "good.rules", "ada").stdout
        assert "1 failed: wrong.rules" in run(*command, "wrong.rules", "good.rules", code=1).stdout
    assert "1 file passed, 1 failed" in run("test", "broken.rules", "good.rules", code=2).stdout
    assert "expect  stage" in Path("wrong.rules").read_text()
    listing = run("rulebases", "--search", "Kidney injury").stdout
    assert listing.startswith("Nephrology\n  aki") and "news2" not in listing


@pytest.mark.parametrize("refit", [False, True])
def test_learning_allows_for_a_table_a_date_and_a_window(refit):
    start = KnowledgeBase(
        "input x range 0 to 10\ninput z range 0 to 1 term on = rises(0, 1)\ninput day date\n"
        "input low = lowest x in the last 2 days\noutput y by points\n"
        "table p of x adds to y below 5: 0 from 5: 100\nrule r: if z is on then y gets 1 point\n"
    )
    frame = pd.DataFrame({"x": [at % 10 for at in range(300)], "z": [at // 10 % 2 for at in range(300)]})
    frame = frame.assign(
        low=frame.x / 2, day=pd.date_range("2020-01-01", periods=300), y=100.0 * (frame.x >= 5) + 8 * frame.z
    )
    learned = fuzzykb.learn(frame, start=start, refit=refit)
    assert learned.model.tables == start.model.tables
    assert (learned.predict(frame)["y"] - frame.y).abs().max() < 1
