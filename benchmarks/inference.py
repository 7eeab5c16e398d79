"""Inference speed beside the peers, in CPU time, with every result checked equal to the peer's.

    python benchmarks/inference.py --pyfuzzylite PYTHON

PYTHON is the interpreter of an environment with pyfuzzylite and pandas, which needs NumPy 1.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from engines import ENGINES, rule_text
from workloads import WORKLOADS, patients

ROOT = Path(__file__).parents[1]
ROWS = 100_000
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def best_time(
    job: Callable[[], object], budget: float = 1.5, clock: Callable[[], float] = time.process_time
) -> float:
    """The least time of at least five runs."""
    times: list[float] = []
    while len(times) < 5 or sum(times) < budget:
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def measure(engine: str, name: str, path: str) -> None:
    """Runs in a process of its own, so that no engine warms or crowds memory for another."""
    workload = WORKLOADS[name]
    runner, frame = ENGINES[engine](workload), patients(workload, ROWS)
    row, patient = frame.iloc[:1].copy(), frame.iloc[0].to_dict()
    times = {
        "batch": best_time(lambda: runner.batch(frame)),
        "row": best_time(lambda: runner.batch(row), 0.3),
        "one": best_time(lambda: runner.one(patient), 0.3),
    }
    if engine == "fuzzykb":
        gapped = patients(workload, ROWS, blanks=0.1)
        times["blanks"] = best_time(lambda: runner.batch(gapped))
    np.savez(path, y=runner.batch(frame)["y"].to_numpy(float, na_value=np.nan), **times)


def run(*command: str) -> None:
    subprocess.run(command, check=True, env=os.environ | ONE_THREAD, stdout=subprocess.DEVNULL)


def compare(pyfuzzylite: str, folder: Path) -> None:
    print("| job | peer | rows/s | peer's | ratio | 10% blanks cost | one patient | as a DataFrame |")
    print("|---|---|---|---|---|---|---|---|")
    for name, workload in WORKLOADS.items():
        peer, python = (
            ("ex-fuzzy", sys.executable) if workload.kind == "single winner" else ("pyfuzzylite", pyfuzzylite)
        )
        run(sys.executable, __file__, "--measure", "fuzzykb", name, str(folder / "ours.npz"))
        run(python, __file__, "--measure", peer, name, str(folder / "theirs.npz"))
        ours, theirs = dict(np.load(folder / "ours.npz")), dict(np.load(folder / "theirs.npz"))
        np.testing.assert_allclose(ours["y"], theirs["y"], rtol=1e-9, atol=1e-12)
        rates = [f"{ROWS / found['batch'] / 1e6:.2f}M" for found in (ours, theirs)]
        ratios = [f"{theirs['batch'] / ours['batch']:.1f}x", f"{ours['blanks'] / ours['batch']:.1f}x"]
        singles = [f"{ours[way] * 1e6:.0f} µs, {theirs[way] / ours[way]:.1f}x" for way in ("one", "row")]
        print("|", " | ".join([name, peer, *rates, *ratios, *singles]), "|", flush=True)

    # As pip does on installing, and as it has done for the peer.
    run(sys.executable, "-m", "compileall", "-q", *(str(ROOT / name) for name in ("fuzzykb", "grammar")))
    rules = folder / "twenty.rules"
    rules.write_text(rule_text(WORKLOADS["single winner, 20 rules"]))
    explain = best_time(
        lambda: run(sys.executable, "-m", "fuzzykb", "explain", str(rules), "x0=0.3", "x1=0.6"),
        5,
        time.perf_counter,
    )
    importing = best_time(lambda: run(sys.executable, "-c", "import skfuzzy.control"), 5, time.perf_counter)
    ratio = f"{explain / importing:.2f} of `import skfuzzy.control` ({importing:.2f} s)"
    print(f"\n`fuzzykb explain`: {explain:.2f} s, {ratio}")


def main(
    description: str | None, peer: str, measure: Callable[..., None], compare: Callable[[str, Path], None]
) -> None:
    """Compare with a peer that has its own Python; or, as that comparison's child process, measure one engine."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(f"--{peer}", dest="python", metavar="PYTHON")
    parser.add_argument("--measure", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure(*arguments.measure)
    elif arguments.python:
        with tempfile.TemporaryDirectory() as scratch:
            compare(arguments.python, Path(scratch))
    else:
        parser.error(f"--{peer} is needed")


if __name__ == "__main__":
    main(__doc__, "pyfuzzylite", measure, compare)
