"""Staging kidney injury from histories, beside akiFlagger: pip install akiFlagger; python benchmarks/histories.py"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from akiFlagger import AKIFlagger

import fuzzykb
from fuzzykb.model.names import aligned

RESULTS_PER_PATIENT = 10


def results(count: int) -> pd.DataFrame:
    """Made-up patients in order, each with results about a day apart."""
    rng, shape = np.random.default_rng(0), (count // RESULTS_PER_PATIENT, RESULTS_PER_PATIENT)
    minutes = rng.integers(0, 500_000, (shape[0], 1)) + rng.integers(60, 3000, shape).cumsum(axis=1)
    levels = rng.normal(0, 0.3, (shape[0], 1)) + rng.normal(0, 0.15, shape).cumsum(axis=1)
    return pd.DataFrame(
        {
            "patient_id": np.arange(count) // RESULTS_PER_PATIENT,
            "time": pd.Timestamp("2024-01-01") + pd.to_timedelta(minutes.ravel(), "min"),
            "creatinine": np.exp(levels.ravel()).clip(0.2, 3.9).round(2),
            "inpatient": True,
        }
    )


def timed(job, repeats: int = 3):
    """The least CPU time, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return min(times), result


def ours(frame: pd.DataFrame):
    aki = fuzzykb.load("aki")
    return timed(lambda: aki.predict(frame, patient="patient_id", time="time"))


def beside_the_peer(count: int) -> list[tuple[str, ...]]:
    rows, frame = [("rows", "seconds", "akiFlagger's", "ratio", "same stage")], results(count)
    for name, own in (("sorted", frame), ("unsorted", frame.sample(frac=1, random_state=0))):
        seconds, found = ours(own)
        flagger = AKIFlagger(padding="0hours", sort_values=name == "unsorted")
        theirs, staged = timed(lambda flagger=flagger, own=own: flagger.returnAKIpatients(own.copy()), 2)
        # It gives 0 where there is no baseline.
        same = (
            found["stage"].sort_index().fillna(0).to_numpy() == staged["aki"].sort_index().to_numpy()
        ).mean()
        rows.append(
            (
                f"{count:,} {name}",
                f"{seconds:.3f}",
                f"{theirs:.2f}",
                f"{theirs / seconds:.0f}x",
                f"{same:.2%}",
            )
        )
    return rows


def command_seconds(frame: pd.DataFrame) -> float:
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "results.csv"), index=False)
        words = [
            "predict",
            "aki",
            path,
            "--patient",
            "patient_id",
            "--time",
            "time",
            "-o",
            Path(folder, "out.csv"),
        ]
        before = os.times()
        subprocess.run([sys.executable, "-m", "fuzzykb", *words], check=True, capture_output=True)
        return sum(os.times()[2:4]) - sum(before[2:4])


def growth() -> list[tuple[str, ...]]:
    rows = [("unsorted rows", "seconds", "long form", "one patient", "the command, CSV to CSV")]
    for count in (10_000, 100_000, 1_000_000):
        frame = results(count).sample(frac=1, random_state=0)
        long = frame.rename(columns={"creatinine": "value"}).assign(test="Creatinine", unit="mg/dL")
        seconds = [ours(own)[0] for own in (frame, long, frame.assign(patient_id=1))]
        rows.append((f"{count:,}", *(f"{own:.3f}" for own in seconds), f"{command_seconds(frame):.1f}"))
    return rows


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(*aligned(beside_the_peer(100_000)), "", *aligned(growth()), sep="\n")
