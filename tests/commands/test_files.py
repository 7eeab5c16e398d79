import os
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

import fuzzykb
from fuzzykb.commands import main

TESTS = Path(__file__).parents[1]
OWN = "input sugar\noutput ill one of 0, 1 by first match\nrule high: if sugar > 130 then ill is 1\n"
WRITERS = [
    ["learn", "c.csv"],
    ["rulebases", "news2"],
    ["import", TESTS / "interchange" / "samples" / "fever.fis"],
    ["associations", "c.csv", "--then", "ill", "--format", "rules"],
]


@pytest.fixture
def folder(run, clinic):
    clinic.to_csv("c.csv", index=False)
    Path("own.rules").write_text(OWN)
    return Path.cwd()


@pytest.mark.parametrize("command", WRITERS, ids=lambda command: command[0])
def test_an_untouched_file_is_replaced_and_an_edited_one_is_not(run, folder, command):
    file = folder / "a.rules"
    run(*command, "-o", file)
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-16"))  # as PowerShell redirects
    run("learn", "c.csv", "--max-rules", 2, "-o", file)
    run(*command, "-o", file)
    assert not list(folder.glob("*.bak"))
    for edited in (file.read_text() + "# agreed on the ward\n", "# agreed\n" + file.read_text()):
        file.write_text(edited)
        assert "wrote or edited" in run(*command, "-o", file, code=2).stderr
        assert file.read_text() == edited


@pytest.mark.parametrize("name", ["mine.rules", "mine.txt"])
@pytest.mark.parametrize("text", [OWN, "to do\n" + OWN.replace("then", "than")])
def test_nothing_replaces_a_file_that_a_person_wrote(run, folder, name, text):
    Path(name).write_text(text)
    run("predict", "own.rules", "c.csv", "-o", name, code=2)
    run("fmt", "news2", "-o", name, code=2)
    with pytest.raises(fuzzykb.FuzzyKBError, match="wrote or edited"):
        fuzzykb.load("news2").save(name)
    assert Path(name).read_text() == text
    fuzzykb.load("news2").save(name, overwrite=True)
    assert Path(name).read_text() == fuzzykb.load("news2").text


def test_results_and_copies_can_be_written_again(run, folder):
    for _ in range(2):
        run("predict", "own.rules", "c.csv", "-o", "out.csv")
        run("diff", "own.rules", "news2", "-o", "changes.txt", code=None)
        run("fmt", "own.rules", "-o", "tidy.rules")
        fuzzykb.load("own.rules").save("copy.rules")
    assert Path("copy.rules").read_text() == OWN
    run("explain", "own.rules", "sugar=1", "-o", "changes.txt")


def test_a_file_that_may_hold_edits_is_replaced_and_kept(run, folder):
    released = (TESTS / "language" / "format_1" / "scorecard.rules").read_text()
    Path("a.rules").write_text(released)
    assert "a.rules.1.bak" in run("learn", "c.csv", "-o", "a.rules").stderr
    assert Path("a.rules.1.bak").read_text() == released
    run("learn", "c.csv", "--from", "a.rules", "--refit", "-o", "b.rules")
    refitted = Path("b.rules").read_text()
    assert refitted.count("# Checksum") == 1
    run("learn", "c.csv", "-o", "b.rules")
    assert Path("b.rules.1.bak").read_text() == refitted


def test_a_read_only_file_stays(run, folder):
    Path("out.csv").write_text("kept")
    for name in ("out.csv", "own.rules"):
        os.chmod(name, 0o444)
    assert "read-only" in run("predict", "own.rules", "c.csv", "-o", "out.csv", code=2).stderr
    assert "read-only" in run("fmt", "own.rules", code=2).stderr
    with pytest.raises(fuzzykb.FuzzyKBError, match="read-only"):
        fuzzykb.load("news2").save("out.csv", overwrite=True)
    assert (Path("out.csv").read_text(), Path("own.rules").read_text()) == ("kept", OWN)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
@pytest.mark.parametrize(("table", "result"), [(0o600, 0o600), (0o440, 0o640), (0o444, 0o644)])
def test_results_are_as_private_as_the_table(run, folder, table, result):
    os.chmod("c.csv", table)
    os.chmod("own.rules", 0o644)
    for command in (["predict", "own.rules", "c.csv"], ["explain", "own.rules", "c.csv", "--row", 1]):
        Path("out").touch()
        os.chmod("out", 0o644)
        run(*command, "-o", "out")
        assert stat.S_IMODE(os.stat("out").st_mode) == result


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(folder, name):
    number = getattr(signal, name)
    with subprocess.Popen(
        [sys.executable, "-m", "fuzzykb", "predict", "own.rules", "-", "-o", "out.csv"],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while not list(folder.glob(".*.part")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        assert process.wait(60) == 128 + number
    assert sorted(path.name for path in folder.iterdir()) == ["c.csv", "own.rules"]


@pytest.mark.parametrize("name", main.list_commands(None))
def test_an_option_with_one_value_is_refused_twice(run, name):
    for option in main.get_command(None, name).params:
        if option.param_type_name == "option" and not (option.multiple or option.is_flag):
            stderr = run(name, option.opts[0], "1", f"{option.opts[-1]}=2", code=2).stderr
            assert f"{option.opts[-1]} is given 2 times" in stderr
