"""One patient's NEWS2 at a time, beside two engines for hand-written scores, in CPU time.

    python benchmarks/one_patient.py --zen PYTHON --cql FOLDER [--released CHECKOUT]

PYTHON has zen-engine. FOLDER is where npm installed cql-execution and @cqframework/cql. CHECKOUT is another version
of fuzzykb. The peers give the total alone, on the first SpO2 scale; `news2` gives three outputs with their statuses.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Each sign's bands, as the greatest value in one and its points.
BANDS = {
    "respiration": [(8, 3), (11, 1), (20, 0), (24, 2), (40, 3)],
    "SpO2": [(91, 3), (93, 2), (95, 1), (100, 0)],
    "systolic": [(90, 3), (100, 2), (110, 1), (219, 0), (240, 3)],
    "pulse": [(40, 3), (50, 1), (90, 0), (110, 1), (130, 2), (160, 3)],
    "temperature": [(35, 3), (36, 1), (38, 0), (39, 1), (41, 2)],
    "oxygen": [(0, 0), (1, 2)],
    "confused": [(0, 0), (1, 3)],
}
PATIENTS, ROUNDS = 1000, 15

_NODE = """
import cql from "cql-execution";
import { SystemModelInfoProvider } from "@cqframework/cql/cql";
import { CqlTranslator, LibraryManager, ModelManager } from "@cqframework/cql/cql-to-elm";
import { readFileSync } from "node:fs";
const { text, patients, rounds } = JSON.parse(readFileSync(0, "utf8"));
const models = new ModelManager();
models.modelInfoLoader.registerModelInfoProvider(new SystemModelInfoProvider());
const library = new cql.Library(JSON.parse(CqlTranslator.fromText(text, new LibraryManager(models)).toJson()));
let seconds = Infinity, totals;
for (let round = 0; round < rounds; round++) {
  const start = process.cpuUsage();
  totals = [];
  for (const patient of patients) {
    totals.push(await library.expressions.total.execute(new cql.UnfilteredContext(library, null, null, patient)));
  }
  const { user, system } = process.cpuUsage(start);
  seconds = Math.min(seconds, (user + system) / 1e6);
}
console.log(JSON.stringify({ seconds, totals }));
"""


def signs() -> list[dict[str, int]]:
    rng = random.Random(0)
    spans = {name: (max(0, bands[0][0] - 3), bands[-1][0]) for name, bands in BANDS.items()}
    return [{name: rng.randint(*span) for name, span in spans.items()} for _ in range(PATIENTS)]


def fuzzykb() -> tuple[Callable[[Any], float], list[Any]]:
    from fuzzykb import load

    knowledge, patients = load("news2"), []
    for own in signs():
        breathing, consciousness = ("air", "oxygen")[own.pop("oxygen")], "AC"[own.pop("confused")]
        patients.append(
            dict(own, age=50, pregnant="no", scale=1, breathing=breathing, consciousness=consciousness)
        )
    return lambda patient: knowledge.predict_one(patient)["total"], patients


def zen() -> tuple[Callable[[Any], float], list[Any]]:
    """A decision whose one node is an expression, which is quicker than a table for each sign."""
    from zen import ZenEngine

    scores = (
        " ".join(f"{name} <= {top} ? {p} :" for top, p in bands[:-1]) + f" {bands[-1][1]}"
        for name, bands in BANDS.items()
    )
    total = {"id": "total", "key": "total", "value": " + ".join(f"({score})" for score in scores)}
    nodes = [{"id": kind, "name": kind, "type": f"{kind}Node"} for kind in ("input", "expression", "output")]
    nodes[1]["content"] = {"expressions": [total]}
    edges = [
        {"id": a, "sourceId": a, "targetId": b}
        for a, b in (("input", "expression"), ("expression", "output"))
    ]
    decision = ZenEngine().create_decision(json.dumps({"nodes": nodes, "edges": edges}))
    return lambda patient: decision.evaluate(patient)["result"]["total"], signs()


def cql_job() -> str:
    scores = (
        "case "
        + " ".join(f"when {name} <= {top} then {p}" for top, p in bands[:-1])
        + f" else {bands[-1][1]} end"
        for name, bands in BANDS.items()
    )
    lines = [
        "library News",
        *(f"parameter {name} Integer" for name in BANDS),
        "define total: " + " + ".join(scores),
    ]
    return json.dumps({"text": "\n".join(lines), "patients": signs(), "rounds": ROUNDS})


def measure(engine: str) -> None:
    (total, patients), seconds = {"fuzzykb": fuzzykb, "zen": zen}[engine](), []
    for _ in range(ROUNDS):
        start = time.process_time()
        totals = list(map(total, patients))
        seconds.append(time.process_time() - start)
    print(json.dumps({"seconds": min(seconds), "totals": totals}))


def measured(*command: str, **options: Any) -> Any:
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout
    return json.loads(output.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, value in (("--zen", "PYTHON"), ("--cql", "FOLDER"), ("--released", "CHECKOUT")):
        parser.add_argument(option, metavar=value)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.measure:
        measure(given.measure)
        return
    found = {}
    for name, checkout in (("fuzzykb", Path(__file__).parents[1]), ("the other version", given.released)):
        if checkout:
            environment = os.environ | {"PYTHONPATH": str(checkout)}
            found[name] = measured(sys.executable, __file__, "--measure", "fuzzykb", env=environment)
    if given.zen:
        found["zen-engine"] = measured(given.zen, __file__, "--measure", "zen")
    if given.cql:
        found["cql-execution"] = measured(
            "node", "--input-type=module", "-e", _NODE, cwd=given.cql, input=cql_job()
        )
    print("| engine | µs a patient | ratio |\n|---|---|---|")
    for name, own in found.items():
        assert own["totals"] == found["fuzzykb"]["totals"], name
        ratio = own["seconds"] / found["fuzzykb"]["seconds"]
        print(f"| {name} | {own['seconds'] / PATIENTS * 1e6:.1f} | {ratio:.1f}x |")


if __name__ == "__main__":
    main()
