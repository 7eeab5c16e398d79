"""A table read in pieces gives what it gives whole, and a failure leaves nothing that looks complete."""

import gzip
import io
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import fuzzykb
from fuzzykb.commands import predict
from fuzzykb.tables.readers import parquet, reading

FORMS = {
    "plain": lambda table: table.to_csv(index=False).encode(),
    "gzip": lambda table: gzip.compress(table.to_csv(index=False).encode()),
    "European": lambda t: (
        "Export é\r\n\r\n" + t.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    ).encode("cp1252"),
    "old Mac": lambda table: table.to_csv(index=False, lineterminator="\r").encode(),
    "UTF-16": lambda table: table.to_csv(index=False).encode("utf-16"),
    "quoted lines": lambda table: table.assign(notes='a "b"\nc').to_csv(index=False).encode(),
    "total": lambda table: (table.to_csv(index=False) + "\nTotal,99999999,,,\n\n").encode(),
    "joined": lambda table: (
        table[:900].to_csv(index=False)
        + table[900:]
        .assign(sugar=table["sugar"] / 100)
        .to_csv(index=False)
        .replace("ill\n", "ill\n,g/L,,,\n")
    ).encode(),
    "parquet": lambda table: table.to_parquet(),
    "counted parquet": lambda table: (
        table.iloc[:, 1:].set_axis(pd.RangeIndex(5, 2005, name="id")).to_parquet()
    ),
}


@pytest.fixture
def table(run, clinic):
    fuzzykb.learn(clinic, units={"sugar": "mg/dL"}).save("c.rules")
    table = pd.concat([clinic] * 5, ignore_index=True)
    table["sugar"] = (table["sugar"] + 0.5).mask(table.index == 1500, 7.8).mask(table.index == 1900)
    table.insert(0, "patient_id", [f"{number:04}" for number in table.index])
    return table


@pytest.fixture
def in_pieces(monkeypatch):
    def shrink():
        monkeypatch.setattr(reading, "PIECE_BYTES", 5000)
        monkeypatch.setattr(parquet, "PIECE_CELLS", 1000)

    return shrink


@pytest.mark.parametrize("form", FORMS)
def test_pieces_give_what_the_whole_gives(run, table, in_pieces, form):
    Path("t").write_bytes(FORMS[form](table))
    whole = run("predict", "c.rules", "t")
    in_pieces()
    assert form == "UTF-16" or len(list(reading.read_pieces("t"))) > 5
    pieces = run("predict", "c.rules", "t")
    assert (pieces.stdout, pieces.stderr.splitlines()[-1]) == (whole.stdout, whole.stderr.splitlines()[-1])
    assert run("predict", "c.rules", "-", input=Path("t").read_bytes()).stdout == whole.stdout
    assert whole.stdout.count("\n") == 2001
    assert (
        whole.stdout == run("predict", "c.rules", "-", input=table.to_csv(index=False)).stdout
        or "counted" in form
    )


def test_parquet_out_holds_what_csv_does(run, table, in_pieces):
    table.to_csv("t.csv", index=False)
    in_pieces()
    run("predict", "c.rules", "t.csv", "-o", "out.parquet")
    expected = pd.read_csv(io.StringIO(run("predict", "c.rules", "t.csv").stdout), dtype={"patient_id": str})
    found = pd.read_parquet("out.parquet")
    pd.testing.assert_frame_equal(found, expected.fillna({"detail": ""}), check_dtype=False)


def test_a_decimal_mark_that_shows_only_later_is_never_guessed(run, table, in_pieces):
    Path("t").write_text("sugar;smoker;noise\n" + "100.500;no;15\n" * 900 + "99,5;no;15\n" * 900)
    Path("tabs").write_text(Path("t").read_text().replace(";", "\t"))
    in_pieces()
    assert "could be 100.5 or 100500" in run("predict", "c.rules", "t", code=2).stderr
    assert "another decimal mark" in run("predict", "c.rules", "tabs", code=2).stderr


def test_a_bad_row_far_down_names_its_line_and_leaves_no_result(run, table, in_pieces):
    Path("t").write_text(table.to_csv(index=False) + "1,2,3,4,5,6,7\n")
    Path("out.csv").write_text("earlier")
    in_pieces()
    result = run("predict", "c.rules", "t", code=2)
    assert ("line 2002" in result.stderr, result.stdout) == (True, "")
    run("predict", "c.rules", "t", "-o", "out.csv", code=2)
    assert (Path("out.csv").read_text(), sorted(os.listdir())) == ("earlier", ["c.rules", "out.csv", "t"])


def test_ctrl_c_leaves_the_earlier_file(run, table, monkeypatch):
    table.to_csv("t", index=False)
    Path("out.csv").write_text("earlier")
    jobs = predict._jobs

    def interrupted(*arguments):
        yield from jobs(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(predict, "_jobs", interrupted)
    run("predict", "c.rules", "t", "-o", "out.csv", code=130)
    assert (Path("out.csv").read_text(), sorted(os.listdir())) == ("earlier", ["c.rules", "out.csv", "t"])


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a shell")
def test_a_full_disk_is_an_error_and_a_closed_pipe_is_quiet(run, table):
    pd.concat([table] * 5).to_csv("t", index=False)
    Path("out.csv").write_text("earlier")
    command = f"'{sys.executable}' -m fuzzykb predict c.rules t"

    def shell(line):
        return subprocess.run(line, shell=True, capture_output=True, text=True, check=False)

    for line in (f"{command} > /dev/full", f"ulimit -f 200; {command} -o out.csv"):
        result = shell(line)
        assert (result.returncode, result.stderr.startswith("Error: cannot write")) == (2, True)
    assert Path("out.csv").read_text() == "earlier"
    for line in (f"{command} >> t", f"{command.removesuffix('t')}- -o t < t"):
        assert "t is an input of this command" in shell(line).stderr
    assert shell(f"{command} | head -1").stderr == ""
