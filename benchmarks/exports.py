"""The speed of an exported NEWS2, and how many of the engine's answers a query gives.

    python benchmarks/exports.py speed --cql FOLDER [--shared FOLDER]
    python benchmarks/exports.py answers [--dialect NAME] [RULES...]

The first FOLDER is where npm installed cql-execution and @cqframework/cql. Times are the least CPU time of several
rounds, on one thread. The peers give the total alone, on the first SpO2 scale.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow

import fuzzykb

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from awkward import patients_for  # noqa: E402
from targets import in_sql  # noqa: E402

ROWS, ROWS_WITH_BLANKS, ONE_AT_A_TIME, ROUNDS = 5_000_000, 500_000, 2000, 4
PATIENTS_A_FILE, BLANKS = 1000, 0.1

_NODE = """
import cql from "cql-execution";
import { SystemModelInfoProvider } from "@cqframework/cql/cql";
import { CqlTranslator, LibraryManager, ModelManager } from "@cqframework/cql/cql-to-elm";
import { readFileSync } from "node:fs";
const { module, text, ours, blank, theirs } = JSON.parse(readFileSync(0, "utf8"));
const { predict } = await import(module);
const models = new ModelManager();
models.modelInfoLoader.registerModelInfoProvider(new SystemModelInfoProvider());
const library = new cql.Library(JSON.parse(CqlTranslator.fromText(text, new LibraryManager(models)).toJson()));
const jobs = {
  "cql-execution": async () => {
    const totals = [];
    for (const own of theirs) {
      totals.push(await library.expressions.total.execute(new cql.UnfilteredContext(library, null, null, own)));
    }
    return totals;
  },
  "the module": () => ours.map((own) => predict(own).total),
  "the module, with 10% blanks": () => blank.map((own) => predict(own).total),
};
const seconds = {}, totals = {};
for (let round = 0; round < 30; round++) {
  for (const [name, job] of Object.entries(jobs)) {
    const start = process.cpuUsage();
    totals[name] = await job();
    const { user, system } = process.cpuUsage(start);
    seconds[name] = Math.min(seconds[name] ?? Infinity, (user + system) / 1e6);
  }
}
if (String(totals["the module"]) !== String(totals["cql-execution"])) throw new Error("The totals differ.");
console.log(JSON.stringify(seconds));
"""


def ward(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)

    def sign(mean: int, spread: int, low: int, high: int) -> np.ndarray:
        return rng.normal(mean, spread, rows).round().clip(low, high).astype(int)

    return pd.DataFrame(
        {
            "age": rng.integers(16, 100, rows),
            "pregnant": "no",
            "respiration": sign(18, 5, 4, 60),
            "SpO2": sign(95, 3, 60, 100),
            "scale": 1,
            "breathing": rng.choice(["air", "oxygen"], rows, p=[0.8, 0.2]),
            "systolic": sign(125, 25, 50, 260),
            "pulse": sign(85, 20, 25, 220),
            "consciousness": rng.choice(["alert", "confusion", "voice"], rows, p=[0.9, 0.06, 0.04]),
            "temperature": sign(370, 8, 300, 430) / 10,
        }
    )


def for_peers(frame: pd.DataFrame) -> pd.DataFrame:
    names = {"respiration": "rr", "SpO2": "spo2", "systolic": "sbp", "pulse": "hr", "temperature": "temp"}
    flags = {"o2": (frame["breathing"] != "air") * 1, "cvpu": (frame["consciousness"] != "alert") * 1}
    return frame[list(names)].rename(columns=names).assign(**flags)


def with_blanks(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.mask(np.random.default_rng(1).random(frame.shape) < BLANKS)


def timed(jobs: dict[str, Callable[[], object]]) -> dict[str, float]:
    seconds = dict.fromkeys(jobs, np.inf)
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            start = time.process_time()
            job()
            seconds[name] = min(seconds[name], time.process_time() - start)
    return seconds


def in_node(kb: fuzzykb.KnowledgeBase, peers: Path, cql: str, folder: Path) -> None:
    frame, module = ward(ONE_AT_A_TIME), folder / "news2.mjs"
    module.write_text(kb.export("js").text)
    tables = {"ours": frame, "blank": with_blanks(frame), "theirs": for_peers(frame)}
    job = {name: json.loads(own.to_json(orient="records")) for name, own in tables.items()}
    job |= {"module": module.as_uri(), "text": (peers / "news.cql").read_text()}
    command = ["node", "--input-type=module", "-e", _NODE]
    output = subprocess.check_output(command, cwd=cql, input=json.dumps(job), text=True)
    print("| in Node | µs a patient |\n|---|---|")
    for name, seconds in json.loads(output.splitlines()[-1]).items():
        print(f"| {name} | {seconds / ONE_AT_A_TIME * 1e6:.2f} |")


def in_duckdb(kb: fuzzykb.KnowledgeBase, peers: Path, folder: Path) -> None:
    """Each side reads Parquet and works out the results. A query's time includes its planning."""
    frame, database = ward(ROWS), duckdb.connect(config={"threads": 1})
    pyarrow.set_cpu_count(1)
    tables = {"p": for_peers(frame), "complete": frame, "blanks": with_blanks(frame[:ROWS_WITH_BLANKS])}
    for name, table in tables.items():
        table.to_parquet(folder / f"{name}.parquet")
        database.read_parquet(str(folder / f"{name}.parquet")).create_view(name)

    def query(text: str, columns: str = "total|red|risk|status|rule") -> Callable[[], object]:
        summary = f"SELECT SUM(total), COUNT(COLUMNS('{columns}')) FROM ({text})"
        return lambda: database.execute(summary).fetchall()[0][0]

    jobs = {"news.sql, complete": query((peers / "news.sql").read_text())}
    for name in ("complete", "blanks"):
        text = kb.export("sql", dialect="duckdb", table=name).text
        jobs[f"the query's answers and statuses, {name}"] = query(text, "^(total|red_scores|risk)$|status")
        jobs[f"the query, {name}"] = query(text)
        jobs[f"predict, {name}"] = lambda name=name: kb.predict(pd.read_parquet(folder / f"{name}.parquet"))
    assert jobs["news.sql, complete"]() == jobs["the query, complete"]()
    print("\n| from Parquet | million rows a second |\n|---|---|")
    for name, seconds in timed(jobs).items():
        print(f"| {name} | {(ROWS_WITH_BLANKS if 'blanks' in name else ROWS) / seconds / 1e6:.2f} |")


def answers(dialect: str, paths: list[Path]) -> None:
    shares, total, lost = {}, 0, 0
    for path in paths:
        kb = fuzzykb.load(path)
        patients = patients_for(kb, PATIENTS_A_FILE, BLANKS, seed=1)
        wanted, found = kb.predict(pd.DataFrame(patients)), pd.DataFrame(in_sql(dialect, kb, patients))
        for output in kb.model.outputs:
            own, given = wanted[output.name], found[output.name].notna()
            pairs = zip(own[given], found[output.name][given], strict=True)
            assert all(a == b or abs(a - b) <= 1e-9 * max(1, abs(a)) for a, b in pairs), path
            total, lost = total + own.count(), lost + own.count() - given.sum()
            shares[f"{path.stem}, {output.name}"] = given.sum() / own.count() if own.count() else 1.0
    worst = min(shares, key=shares.__getitem__)
    print(f"{len(paths)} files, {total:,} answers, none different, {lost:,} left open.")
    print(f"The least share is {shares[worst]:.2%} ({worst}).")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["speed", "answers"])
    parser.add_argument("rules", nargs="*", type=Path)
    parser.add_argument("--cql", metavar="FOLDER")
    parser.add_argument("--shared", metavar="FOLDER", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--dialect", default="sqlite")
    given = parser.parse_intermixed_args()
    if given.job == "answers":
        files = [*ROOT.glob("rulebases/*/*.rules"), *ROOT.glob("tests/language/format_1/*.rules")]
        answers(given.dialect, given.rules or sorted(files))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            news2 = fuzzykb.load("news2")
            if given.cql:
                in_node(news2, given.shared / "peers", given.cql, Path(scratch))
            in_duckdb(news2, given.shared / "peers", Path(scratch))
