"""Mamdani speed and precision beside ferrifuzz, in CPU time on one thread.

    python benchmarks/mamdani.py --ferrifuzz PYTHON

PYTHON is the interpreter of an environment with ferrifuzz and pandas. An error is the distance from
ferrifuzz's own answer on a grid of 200,000 steps, over the first 300 patients.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import engines
import numpy as np
from inference import ROWS, best_time, main, run
from workloads import patients, triangles


def measure(engine: str, implication: str, path: str) -> None:
    workload = replace(triangles("mamdani", 20), implication=implication)
    runner, frame = getattr(engines, engine)(workload), patients(workload, ROWS)
    found = {"seconds": best_time(lambda: runner.batch(frame))}
    if engine == "ferrifuzz":
        found["finest"] = engines.ferrifuzz(workload, 200_000).batch(frame[:300])["y"]
    np.savez(path, y=runner.batch(frame)["y"].to_numpy(float, na_value=np.nan), **found)


def compare(ferrifuzz: str, folder: Path) -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"
    print("| implication | engine | rows per CPU second | ratio | largest error |\n|---|---|---|---|---|")
    for implication in ("minimum", "product"):
        found = {}
        for engine, python in (("fuzzykb", sys.executable), ("ferrifuzz", ferrifuzz)):
            run(python, __file__, "--measure", engine, implication, str(folder / f"{engine}.npz"))
            found[engine] = dict(np.load(folder / f"{engine}.npz"))
        peer = found["ferrifuzz"]
        np.testing.assert_allclose(found["fuzzykb"]["y"], peer["y"], atol=0.01)
        for engine, own in found.items():
            error = np.nanmax(np.abs(own["y"][:300] - peer["finest"]))
            rate, ratio = ROWS / own["seconds"] / 1e6, peer["seconds"] / own["seconds"]
            print(f"| {implication} | {engine} | {rate:.2f}M | {ratio:.1f}x | {error:.1e} |")


if __name__ == "__main__":
    main(__doc__, "ferrifuzz", measure, compare)
