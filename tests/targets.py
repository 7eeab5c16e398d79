"""Exports run where they are meant to: in Node, and in real databases."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import pytest

from fuzzykb.model.names import show

# CI sets it, and runs these tests by themselves.
IS_THOROUGH = bool(os.environ.get("FUZZYKB_TEST_EXPORTS"))
# A quick run takes SQLite, which needs no server and the least time.
DIALECTS = ["duckdb", "sqlite", "postgres"] if IS_THOROUGH else ["sqlite"]
if os.environ.get("FUZZYKB_TEST_SPARK"):
    DIALECTS = ["spark"]
_RUNNER = """
import { readFileSync } from "node:fs";
const infinite = (_, value) => (Math.abs(value) === Infinity && typeof value === "number" ? String(value) : value);
const results = [];
for (const [at, calls] of JSON.parse(readFileSync("calls.json", "utf8")).entries()) {
  const { predict } = await import(`./${at}.mjs`);
  results.push(calls.map((call) => { try { return predict(...call); } catch (error) { return error.message; } }));
}
console.log(JSON.stringify(results, infinite));
"""


def need(found, what):
    if not found:
        (pytest.fail if IS_THOROUGH else pytest.skip)(f"{what} is not available")


def run_node(jobs):
    """Each job is a knowledge base and the arguments of some calls. A call that throws gives its message."""
    need(shutil.which("node"), "Node")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for at, (kb, _) in enumerate(jobs):
            (folder / f"{at}.mjs").write_text(kb.export("js").text, "ascii")
        (folder / "calls.json").write_text(json.dumps([calls for _, calls in jobs], allow_nan=False), "ascii")
        (folder / "run.mjs").write_text(_RUNNER, "ascii")
        done = subprocess.run(["node", "run.mjs"], cwd=folder, capture_output=True, encoding="utf-8")
    assert not done.returncode, done.stderr
    return json.loads(done.stdout)


def in_node(kb, patients, guess=False):
    return run_node([(kb, [(patient, {"guess": guess}) for patient in patients])])[0]


def nearly(row):
    """Numbers agree to 1e-9, and all else exactly."""
    return {
        key: pytest.approx(own, rel=1e-9, abs=1e-9) if type(own) is float else own for key, own in row.items()
    }


_TYPES = {
    "duckdb": {float: "DOUBLE", str: "VARCHAR"},
    "postgres": {float: "DOUBLE PRECISION", str: "TEXT"},
    "sqlite": {float: "REAL", str: "TEXT"},
    "spark": {float: "DOUBLE", str: "STRING"},
}


@cache
def _connection(dialect):
    need(find_spec("sqlglot"), "The extra `export`")
    if dialect == "sqlite":
        return sqlite3.connect(":memory:")
    if dialect == "duckdb":
        need(find_spec("duckdb"), "DuckDB")
        return import_module("duckdb").connect(config={"threads": 1})
    if dialect == "spark":
        builder = import_module("pyspark.sql").SparkSession.builder.master("local[1]")
        settings = {
            "driver.host": "127.0.0.1",
            "ui.enabled": "false",
            "ui.showConsoleProgress": "false",
            "sql.shuffle.partitions": "2",
            "sql.analyzer.maxIterations": "1000",
        }
        return builder.config(map={f"spark.{name}": own for name, own in settings.items()}).getOrCreate()
    address = os.environ.get("FUZZYKB_TEST_POSTGRES")
    need(address and find_spec("psycopg"), "A PostgreSQL server in FUZZYKB_TEST_POSTGRES, with psycopg,")
    return import_module("psycopg").connect(address, autocommit=True)


def execute(dialect, text):
    return _connection(dialect).execute(text)


def query(dialect, text):
    """The names of a query's columns, and its rows."""
    if dialect == "spark":
        frame = _connection(dialect).sql(text)
        return frame.columns, list(map(tuple, frame.collect()))
    cursor = execute(dialect, text)
    return [column[0] for column in cursor.description], cursor.fetchall()


def make_table(dialect, rows, types=None):
    """A temporary table `patients`, numbered in `n`. A column holds numbers if it can, and otherwise text."""
    connection, quote = _connection(dialect), "`" if dialect == "spark" else '"'
    columns, names = {"n": list(range(len(rows)))}, {"n": "INTEGER"}
    for name in rows[0]:
        cells = [row[name] for row in rows]
        kind = float if {type(cell) for cell in cells} <= {int, float, type(None)} else str
        spell = float if kind is float else show
        columns[name] = (
            cells if name in (types or {}) else [None if cell is None else spell(cell) for cell in cells]
        )
        names[name] = (types or {}).get(name) or _TYPES[dialect][kind]
    schema = ", ".join(
        f"{quote}{name.replace(quote, quote * 2)}{quote} {kind}" for name, kind in names.items()
    )
    cells = list(zip(*columns.values(), strict=True))
    if dialect == "spark":
        connection.createDataFrame(cells, schema).createOrReplaceTempView("patients")
        return
    connection.execute("DROP TABLE IF EXISTS patients")
    connection.execute(f"CREATE TEMPORARY TABLE patients ({schema})")
    marks = "(" + ", ".join(["%s" if dialect == "postgres" else "?"] * len(names)) + ")"
    for some in (cells[at : at + 100] for at in range(0, len(cells), 100)):
        connection.execute(f"INSERT INTO patients VALUES {', '.join([marks] * len(some))}", [*chain(*some)])


def in_sql(dialect, kb, patients, types=None, **options):
    """The added columns of each patient's row."""
    make_table(dialect, patients, types)
    names, rows = query(dialect, kb.export("sql", dialect=dialect, **options).text)
    own = 1 + len(patients[0])
    if dialect == "sqlite":  # the table's own columns come last
        names, *rows = ([*row[-own:], *row[:-own]] for row in (names, *rows))
    assert names[:own] == ["n", *patients[0]]
    assert sorted(row[0] for row in rows) == list(range(len(patients)))
    return [dict(zip(names[own:], row[own:], strict=True)) for row in sorted(rows, key=lambda row: row[0])]


def without_details(row):
    return {name: own for name, own in row.items() if name != "detail" and not name.endswith(".detail")}
