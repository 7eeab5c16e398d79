"""Exported files run in pyfuzzylite and compared: the public models, and learned ANFIS files.

    python benchmarks/interchange.py --pyfuzzylite PYTHON [--shared FOLDER]

PYTHON is the interpreter of an environment with pyfuzzylite. A misfit is the largest difference as a share of
its tolerance: 1e-3 of a Mamdani output's range, and otherwise 1e-6 of the value or of 1.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

import fuzzykb

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from public_models import answers, misfit, rows_of  # noqa: E402

PEER = """
import sys, pathlib, numpy as np, fuzzylite as fl
for path in pathlib.Path(sys.argv[1]).glob("*.fll"):
    engine = fl.FllImporter().from_file(path)
    engine.input_values = np.load(path.with_suffix(".in.npy"))
    engine.process()
    np.save(path.with_suffix(".out.npy"), engine.output_values)
"""


def public(shared: Path):
    for path in sorted((shared / "interchange").glob("*/*.f[icl][sl]")):
        with suppress(fuzzykb.FuzzyKBError):
            kb = fuzzykb.import_file(path)
            frame, _ = rows_of(kb, path)
            ties = any(output.defuzzifier == "middle of first maximum" for output in kb.model.outputs)
            kind = "public, first of equal peaks" if ties else "public"
            yield kind, path.stem, kb, frame.to_numpy(), answers(kb, frame)


def learned(shared: Path):
    for table in ("pid", "wdbc", "heart", "ckd"):
        frame = fuzzykb.read_table(shared / "data" / f"{table}.csv")
        kb = fuzzykb.learn(frame, method="anfis")
        results, (output,) = kb.predict(frame), kb.model.outputs
        columns = []
        for variable in kb.model.inputs:
            cells = frame[variable.name]
            columns += [cells.astype(str) == str(c.value) for c in variable.categories] or [cells]
        values = pd.concat(columns, axis=1).apply(pd.to_numeric, errors="coerce").to_numpy(float)
        scores = results[[output.score_column(c) for c in output.categories]].to_numpy(float, na_value=np.nan)
        complete = (results["status"] == "ok").to_numpy() & np.isfinite(np.c_[values, scores]).all(axis=1)
        yield "learned by ANFIS", table, kb, values[complete], scores[complete]


def compare(pyfuzzylite: str, shared: Path, folder: Path) -> None:
    jobs = [*public(shared), *learned(shared)]
    for _, name, kb, values, _ in jobs:
        (folder / f"{name}.fll").write_text(kb.export("fll").text, "utf-8")
        np.save(folder / f"{name}.in.npy", values)
    subprocess.run([pyfuzzylite, "-W", "ignore", "-c", PEER, folder], check=True)
    misfits = defaultdict(list)
    for kind, name, _, _, ours in jobs:
        again, theirs = fuzzykb.import_file(folder / f"{name}.fll"), np.load(folder / f"{name}.out.npy")
        misfits[kind].append((misfit(again, theirs, ours), name, len(ours)))
        print(name, f"{misfits[kind][-1][0]:.2g}", file=sys.stderr)
    print("| files | count | rows | within tolerance | largest misfit |\n|---|---|---|---|---|")
    for kind, found in misfits.items():
        rows, within, (worst, name, _) = sum(f[2] for f in found), sum(f[0] <= 1 for f in found), max(found)
        print(f"| {kind} | {len(found)} | {rows:,} | {within} | {worst:.2g} ({name}) |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pyfuzzylite", metavar="PYTHON", required=True)
    parser.add_argument("--shared", metavar="FOLDER", type=Path, default=ROOT.parent / "shared")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(arguments.pyfuzzylite, arguments.shared, Path(scratch))
