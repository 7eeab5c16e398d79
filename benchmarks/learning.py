"""Accuracy and fitting time of `scorecard` and `aci`, beside the peers. Needs ex-fuzzy and imodels.

python benchmarks/learning.py [accuracy] [speed] [classes]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from anchors import (
    CORE,
    MORE,
    cpu_seconds,
    figures,
    our_seconds,
    peer_seconds,
    print_heading,
    print_row,
    table,
    training_rows,
)

import fuzzykb


def accuracy() -> None:
    print_heading("scorecard", "accuracy", "AUC", "Brier", "logistic's Brier", "rules")
    rows = {}
    for name in CORE + MORE:
        found = figures(name, "scorecard")
        rows[name] = [
            found["accuracy"],
            found["auc"],
            found["brier"],
            found["baseline"]["brier"],
            found["rules"],
        ]
        print_row(name, *rows[name])
    for title, names in (("core mean", CORE), ("mean of all", CORE + MORE)):
        print_row(title, *(f"{mean:.4f}" for mean in np.mean([rows[name] for name in names], axis=0)))


def speed() -> None:
    from ex_fuzzy import BaseFuzzyRulesClassifier, FuzzyRulesClassifier
    from imodels import RuleFitClassifier

    small, large = [rows for name in CORE for rows in training_rows(name, 2)], [table("cardio")]
    print_heading("method", "tables", "CPU seconds", "peer", "its seconds", "ratio")
    for method, title, frames, peers in (
        ("aci", "core", small, {"ex-fuzzy genetic": BaseFuzzyRulesClassifier}),
        ("scorecard", "core", small, {"ex-fuzzy FARC": FuzzyRulesClassifier, "RuleFit": RuleFitClassifier}),
        (
            "scorecard",
            "70,000 rows",
            large,
            {"ex-fuzzy FARC": FuzzyRulesClassifier, "RuleFit": RuleFitClassifier},
        ),
    ):
        ours = our_seconds(method, frames)
        for peer, make in peers.items():
            theirs = peer_seconds(make, frames)
            print_row(method, title, ours, peer, theirs, f"{theirs / ours:.0f}x")


def classes() -> None:
    """5,000 patients x 20 measurements, scattered around a random centre for each class."""
    counts, rng = (10, 25, 50), np.random.default_rng(0)
    frames = []
    for count in counts:
        kinds = rng.integers(count, size=5000)
        values = 100 + 10 * (rng.normal(size=(count, 20))[kinds] + rng.normal(size=(5000, 20)))
        frames.append(pd.DataFrame(values.round(1)).add_prefix("x").assign(kind=[f"k{k}" for k in kinds]))
    print_heading("CPU seconds", *(f"{count} classes" for count in counts))
    for method in ("scorecard", "aci"):
        learn = partial(fuzzykb.learn, target="kind", method=method)
        print_row(method, *(f"{cpu_seconds(learn, [frame]):.1f}" for frame in frames))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["accuracy", "speed", "classes"]:
        {"accuracy": accuracy, "speed": speed, "classes": classes}[part]()
