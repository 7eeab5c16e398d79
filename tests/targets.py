"""Exports run where they are meant to: in Node, and in real databases."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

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
        (pytest.fail if os.environ.get("FUZZYKB_TEST_EXPORTS") else pytest.skip)(f"{what} is not available")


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
