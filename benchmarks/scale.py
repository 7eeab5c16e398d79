"""Time and memory at registry scale, and how each feature grows. Needs Linux or macOS.

python benchmarks/scale.py [growth] [streaming] [million] [shapes] [--against CHECKOUT]

`shapes` also runs the version in CHECKOUT, if one is given, and checks that the results are the same.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from anchors import cpu_seconds, print_heading, print_row
from engines import rule_text
from workloads import patients, triangles

import fuzzykb
from fuzzykb.estimators import ScorecardClassifier
from fuzzykb.learners import METHODS, SELECTORS

_MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)"""


def registry(
    rows: int, columns: int, categories: int = 4, blanks: float = 0.0, seed: int = 0
) -> pd.DataFrame:
    """Skewed measurements and one category in five. The first few columns bear on the outcome."""
    rng, table = np.random.default_rng(seed), {}
    risk = rng.logistic(size=rows)
    for at in range(columns):
        draw = rng.normal(size=rows)
        risk += draw * 1.5 / (1 + at) * (at < 8)
        if at % 5 == 4:
            codes = (draw * categories / 5 + categories / 2).clip(0, categories - 1).astype(int)
            column = pd.Series(np.array([f"kind{code}x" for code in range(categories)], object)[codes])
        else:
            column = pd.Series(np.exp(4 + 0.3 * draw).round(1))
        table[f"v{at}"] = column.mask(rng.random(rows) < blanks) if blanks else column
    return pd.DataFrame(table).assign(outcome=(risk > 0.8).astype(int))


def command(*arguments: object, checkout: str | None = None) -> tuple[float, int]:
    """A command's CPU seconds, and its peak memory in MB."""
    # Through a small process, since a child's peak memory starts from its parent's.
    found = subprocess.check_output(
        [sys.executable, "-c", _MEASURE, sys.executable, "-P", "-m", "fuzzykb", *map(str, arguments)],
        env=os.environ | ({"PYTHONPATH": checkout} if checkout else {}),
    )
    seconds, peak = map(float, found.split())
    return seconds, round(peak / (1e6 if sys.platform == "darwin" else 1e3))


def growth(folder: Path) -> None:
    """CPU seconds from Python on a base input, then on inputs that are larger in one way."""
    tables = {
        "2,000 x 10": registry(2000, 10),
        "10x rows": registry(20_000, 10),
        "10x columns": registry(2000, 100),
        "40 categories": registry(2000, 10, categories=40),
        "30% blanks": registry(2000, 10, blanks=0.3),
    }
    learned = {id(frame): fuzzykb.learn(frame) for frame in tables.values()}
    jobs = {f"learn {name}": lambda frame, name=name: fuzzykb.learn(frame, method=name) for name in METHODS}
    jobs |= {
        f"select {name}": lambda frame, name=name: fuzzykb.learn(frame, select=name) for name in SELECTORS
    }
    jobs |= {
        "scikit-learn fit": lambda frame: ScorecardClassifier().fit(frame.iloc[:, :-1], frame["outcome"]),
        "predict": lambda frame: learned[id(frame)].predict(frame),
        "evaluate": lambda frame: fuzzykb.evaluate(frame, jobs=1),
        "check --data": lambda frame: learned[id(frame)].check(frame),
        "diff --data": lambda frame: learned[id(frame)].diff(learned[id(frame)], frame),
        "associations": fuzzykb.associations,
        "report --data": lambda frame: fuzzykb.Report(learned[id(frame)], frame).to_html(),
    }
    _print_growth(jobs, tables)

    texts = {f"{count:,} rules": rule_text(triangles("single winner", count)) for count in (20, 200, 2000)}
    frame = patients(triangles("single winner", 20), 10_000, blanks=0.1)
    loaded = {text: fuzzykb.KnowledgeBase(text) for text in texts.values()}
    exported = {}
    for text, count in zip(loaded, (20, 200, 2000), strict=True):
        exported[text] = folder / f"{count}.fll"
        exported[text].write_text(
            fuzzykb.KnowledgeBase(rule_text(triangles("sugeno", count))).export("fll").text
        )
    _print_growth(
        {
            "import": lambda text: fuzzykb.import_file(exported[text]),
            "report": lambda text: fuzzykb.Report(loaded[text]).to_html(),
            "load": fuzzykb.KnowledgeBase,
            "predict 10,000": lambda text: loaded[text].predict(frame),
            "explain": lambda text: str(loaded[text].explain(frame.iloc[0])),
            "check": lambda text: loaded[text].check(),
            "diff": lambda text: loaded[text].diff(loaded[text]),
            "fmt": lambda text: loaded[text].formatted(),
        },
        texts,
    )

    print_heading("command", "CPU seconds", "MB", "10x rows", "MB")
    small, large, rules = folder / "small.csv", folder / "large.csv", folder / "a.rules"
    for path, table in zip((small, large), tables.values(), strict=False):
        table.to_csv(path, index=False)
    next(iter(learned.values())).save(rules)
    for words in (
        "learn {}",
        "predict RULES {}",
        "explain RULES {} --row 1",
        "evaluate {}",
        "check RULES --data {}",
    ):
        runs = [
            command(*({"{}": path, "RULES": rules}.get(word, word) for word in words.split()))
            for path in (small, large)
        ]
        print_row(
            words.split()[0],
            *(f"{value:.{digits}f}" for run in runs for value, digits in zip(run, (1, 0), strict=True)),
        )


def _print_growth(jobs: dict, inputs: dict) -> None:
    print_heading("job", *inputs)
    for name, job in jobs.items():
        job(next(iter(inputs.values())))  # imports
        print_row(name, *(cpu_seconds(job, [given]) for given in inputs.values()))


def streaming(folder: Path) -> None:
    table, rules, results = folder / "large.csv", folder / "a.rules", folder / "results.csv"
    forms = {
        "one decimal": lambda frame: frame,
        "17 digits": lambda frame: frame.apply(
            lambda c: c + frame.index / 1e7 / 3 if c.dtype == float else c
        ),
        "quoted, with identifiers": lambda frame: frame.assign(mrn=[f"P, {at:07}" for at in frame.index]),
    }
    print_heading(
        "3,000,000 rows x 9, CSV to CSV", "CPU seconds", "MB", "pandas, only reading and writing", "ratio"
    )
    for name, form in forms.items():
        for piece in range(30):
            frame = registry(100_000, 8, blanks=0.02, seed=piece)
            form(frame.set_axis(frame.index + piece * len(frame))).to_csv(
                table, index=False, header=not piece, mode="a" if piece else "w"
            )
        fuzzykb.learn(frame).save(rules)
        ours, memory = command("predict", rules, table, "-o", results)
        started = time.process_time()
        pd.read_csv(table)
        seconds = time.process_time() - started
        for piece in pd.read_csv(results, chunksize=1_000_000):
            started = time.process_time()
            piece.to_csv(os.devnull, index=False)
            seconds += time.process_time() - started
        print_row(name, ours, memory, seconds, seconds / ours)


def shapes(folder: Path, against: str | None) -> None:
    """The whole `predict` process on a small table and on wide ones: the least of several runs."""
    table, rules = folder / "table.csv", folder / "a.rules"
    rules.write_text(
        "input v0 input v1 input v4 one of kind0x, kind1x, kind2x, kind3x output y by sugeno "
        "rule a: if v4 is kind1x then y = v0 / v1 otherwise y = v0"
    )
    print_heading("predict", "CPU seconds", "MB", *(["before", "ratio"] if against else []))
    for rows, columns, runs in ((100, 8, 9), (200, 5000, 3), (200, 20_000, 1)):
        registry(rows, columns).to_csv(table, index=False)
        results = {checkout: folder / f"{at}.csv" for at, checkout in enumerate({None: 0, against: 0})}
        found = [
            [command("predict", rules, table, "-o", r, checkout=c) for c, r in results.items()]
            for _ in range(runs)
        ]
        (ours, memory), *others = map(min, zip(*found, strict=True))
        assert len({path.read_bytes() for path in results.values()}) == 1
        print_row(f"{rows} x {columns:,}", ours, memory, *(n for was, _ in others for n in (was, was / ours)))


def million(folder: Path) -> None:
    table = folder / "million.parquet"
    registry(1_000_000, 30, blanks=0.02).to_parquet(table)
    print_heading("learn, 1,000,000 rows x 30", "CPU seconds", "MB")
    for method in METHODS:
        print_row(method, *command("learn", table, "--method", method))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--against")
    given = parser.parse_args()
    parts = {
        "million": million,
        "streaming": streaming,
        "growth": growth,
        "shapes": lambda f: shapes(f, given.against),
    }
    for part in given.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
