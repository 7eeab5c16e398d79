"""The file on disk: nothing in it is lost, and no line changes that wasn't edited."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from ward import RULES

from fuzzykb import FuzzyKBError
from fuzzykb.workbench.bench import Bench

ACCENTED = RULES.replace("Made up", "Hôpital Général, à côté")


@pytest.mark.parametrize(
    "as_saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n", 3).encode(),
        lambda text: text.replace("\n", "\r").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: ("\ufeff" + text).encode("utf-16-be"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_a_save_changes_only_the_edited_bytes(file, as_saved):
    file.write_bytes(as_saved(ACCENTED))
    bench = Bench(file)
    opened = bench.open()
    saved = bench.save(opened["text"].replace("20.2", "30"), opened["version"])
    assert file.read_bytes() == as_saved(ACCENTED.replace("20.2", "30"))
    assert bench.view(saved["text"])["version"] == saved["version"]


def test_a_letter_outside_the_code_page_is_kept(file):
    file.write_bytes(ACCENTED.encode("cp1252"))
    bench = Bench(file)
    bench.save(ACCENTED + "# 漢字\n", bench.open()["version"])
    assert file.read_text("utf-8") == ACCENTED + "# 漢字\n"


def test_a_second_tab_cannot_save_over_the_first_and_a_deleted_file_stays_so(file):
    bench = Bench(file)
    version = bench.open()["version"]
    newer = bench.save(RULES + "# first\n", version)["version"]
    for stale in (version, None):
        with pytest.raises(FuzzyKBError, match="changed on disk"):
            bench.save(RULES + "# second\n", stale, keep_copy=True)
    file.unlink()
    with pytest.raises(FuzzyKBError, match="no longer on disk"):
        bench.save(RULES, newer)
    assert bench.view(RULES)["version"] is None and not any(file.parent.iterdir())


@pytest.mark.parametrize("name", ["ward", "ward.rules", "../up", "sub/x", "sub\\x", ".hidden", "", "c:x"])
def test_save_as_replaces_nothing_and_stays_in_the_folder(file, name):
    with pytest.raises(FuzzyKBError):
        Bench(file).save_as("# mine", name)
    assert list(file.parent.iterdir()) == [file] and file.read_text("utf-8") == RULES


@pytest.mark.skipif(sys.platform == "win32", reason="it has no owners and modes")
def test_a_file_that_its_user_may_not_write_is_refused_and_can_be_saved_under_another_name():
    """The folder is open to all, so only the check stands between the save and the file."""
    script = """if True:
        import os, sys
        from fuzzykb import FuzzyKBError
        from fuzzykb.workbench.bench import Bench
        from fuzzykb.workbench.saved_file import encoded_like
        bench = Bench(sys.argv[1])
        text, version, _ = bench.open().values()
        encoded_like(b"plain", text)
        if os.getuid() == 0:  # after the imports and codecs, since only root may be able to read this Python
            os.setgroups([]), os.setgid(65534), os.setuid(65534)
        for keep_copy in (False, True):
            try:
                bench.save(text + "# mine", version, keep_copy)
            except FuzzyKBError as error:
                print(error)
        print(bench.save_as(text + "# mine", "mine")["file"], os.getuid() != 0)
    """
    folder = Path(tempfile.mkdtemp())
    try:
        folder.chmod(0o777)
        (file := folder / "ward.rules").write_text(RULES, "utf-8")
        file.chmod(0o644 if os.getuid() == 0 else 0o444)
        done = subprocess.run([sys.executable, "-c", script, file], capture_output=True, text=True)
        assert done.stdout.splitlines() == [f"{file} is read-only."] * 2 + ["mine.rules True"], done.stderr
        assert {path.name: path.read_text("utf-8") for path in folder.iterdir()} == {
            "ward.rules": RULES,
            "mine.rules": RULES + "# mine",
        }
    finally:
        shutil.rmtree(folder)
