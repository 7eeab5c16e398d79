"""The public tables, the folds, and the way that every learner and peer is measured on them."""

import time
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

import fuzzykb

DATA = Path(__file__).parents[2] / "shared" / "data"
CORE = ["pid", "wdbc", "wpbc", "heart", "ckd"]
MORE = ["new_thyroid", "dermatology", "cardiotocography", "stroke", "framingham", "support2", "cardio"]
NUMERIC = [
    ("pid", "BMI"),
    ("heart", "thalach"),
    ("ckd", "hemo"),
    ("wdbc", "concavity_worst"),
    ("new_thyroid", "thyroxine"),
    ("cardiotocography", "abnormal_short_term_variability"),
    ("framingham", "sysBP"),
    ("stroke", "bmi"),
    ("support2", "ph"),
]


def table(name: str) -> pd.DataFrame:
    """A table with its target last. WPBC's follow-up time gives its outcome away, and is left out."""
    path = next(path for folder in (DATA, DATA / "more") for path in folder.glob(f"{name}.csv*"))
    return pd.read_csv(path).drop(columns="time", errors="ignore")


def numeric_tables() -> dict[str, pd.DataFrame]:
    """Real tables with a measurement as their target, which comes last. Each has at most 2,000 rows."""
    from sklearn.datasets import load_diabetes

    found = {"diabetes progression": load_diabetes(as_frame=True, scaled=False).frame}
    for name, target in NUMERIC:
        frame = table(name).iloc[:, :-1].dropna(subset=target)
        frame = frame[frame[target] > 0].sample(frac=1, random_state=0).head(2000)
        found[f"{name}: {target}"] = frame.drop(columns=target).assign(**{target: frame[target]})
    return found


def figures(name: str, method: str, **options: Any) -> dict[str, Any]:
    """One method's entry from `fuzzykb.evaluate`, on plain stratified folds, with logistic regression's beside it.

    Like the peers, it guesses where there are gaps and takes the likeliest class, unless `cost_ratio` is given.
    """
    frame = table(name)
    options = options if method == "mlp" else {"cost_ratio": 1, **options}
    results = fuzzykb.evaluate(
        frame, frame.columns[-1], method, split_repeats=True, jobs=1, **options
    ).results
    return {**results[0], **results[0]["with_guesses"], "baseline": results[-1]}


def for_peers(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The median or commonest value in each gap, and a column for each category."""
    inputs = frame.iloc[:, :-1]
    fills = {name: c.median() if c.dtype.kind in "if" else c.mode()[0] for name, c in inputs.items()}
    return pd.get_dummies(inputs.fillna(fills)).to_numpy(float), np.unique(
        frame.iloc[:, -1], return_inverse=True
    )[1]


def training_rows(name: str, folds: int = 3) -> list[pd.DataFrame]:
    frame = table(name)
    splits = StratifiedKFold(10, shuffle=True, random_state=0).split(frame, frame.iloc[:, -1])
    return [frame.iloc[rows] for rows, _ in list(splits)[:folds]]


def cpu_seconds(job: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    """The mean time of a job on one thread."""
    times = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for given in inputs:
            started = time.process_time()
            job(given)
            times.append(time.process_time() - started)
    return float(np.mean(times))


def our_seconds(method: str, frames: list[pd.DataFrame], **options: Any) -> float:
    """From a DataFrame to a loaded rule file."""
    fuzzykb.learn(frames[0].iloc[:: len(frames[0]) // 150], method=method, **options)  # imports
    return cpu_seconds(lambda frame: fuzzykb.learn(frame, frame.columns[-1], method, **options), frames)


def peer_seconds(make: Callable[[], Any], frames: list[pd.DataFrame]) -> float:
    """The fit alone: filling and encoding are not counted."""
    return cpu_seconds(lambda pair: make().fit(*pair), map(for_peers, frames))


def print_row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def print_heading(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")
