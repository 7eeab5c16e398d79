"""Each paper's claim beside our measurement and the peers'. `speed` needs wittgenstein, ex-fuzzy and mlxtend.

python benchmarks/claims.py [claims] [images] [published] [methods] [leak] [speed]
"""

import sys
import tracemalloc
from functools import cache, partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from anchors import (
    CORE,
    DATA,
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
from fuzzykb.learners.cosine import method as cosine
from fuzzykb.learners.cosine.histograms import histogram_shares


class Claim(NamedTuple):
    paper: str
    table: str
    claimed: str
    method: str
    select: str | None = None
    published: dict[str, int] | None = None


CLAIMS = [
    Claim(
        "cosine amplitude, classifier 1", "pid", "0.965", "cosine", published={"classifier": 1, "extremes": 1}
    ),
    Claim(
        "cosine amplitude, classifier 2", "pid", "0.954", "cosine", published={"classifier": 2, "extremes": 1}
    ),
    Claim("ACI", "pid", "0.854", "aci"),
    Claim("ACI", "wdbc", "0.997", "aci"),
    Claim("ACI", "wpbc", "0.959", "aci"),
    Claim("ACI", "heart", "0.996", "aci"),
    Claim("D-ACO", "ckd", "0.950", "daco", "dfs"),
    Claim("D-ACO's plain ACO", "ckd", "0.875", "daco"),
    Claim("chimp + MLP", "ckd", "0.983 to 0.998", "mlp", "coa"),
]
# Five folds, on smaller sets than the paper's. They need the extra `images`.
IMAGE_CLAIMS = {"chest-xray": "R-squared 0.926", "brain-mri": "R-squared 0.937"}
BASELINES = ["majority", "logistic regression"]
PIPELINES = [("aci", None), ("cosine", None), ("daco", "dfs"), ("apriori", "coa"), ("anfis-ga", "woa")]


@cache
def measured(name: str, method: str, select: str | None) -> dict[str, Any]:
    return figures(name, method, select=select)


def command(method: str, select: str | None) -> str:
    return f"`{method} --select {select}`" if select else f"`{method}`"


def claims() -> None:
    print_heading("paper", "table", "method", "the paper's", "ours as published", "our default", *BASELINES)
    for paper, name, claimed, method, select, options in CLAIMS:
        published = figures(name, method, select=select, as_published=True, **(options or {}))
        ours = published["accuracy"], measured(name, method, select)["accuracy"]
        baselines = (
            table(name).iloc[:, -1].value_counts(normalize=True).max(),
            published["baseline"]["accuracy"],
        )
        print_row(paper, name, command(method, select), claimed, *ours, *baselines)


def images() -> None:
    """The paper's features are the network's 1,000 outputs, and ours its 1,920 pooled ones."""
    for name, claimed in IMAGE_CLAIMS.items() if find_spec("torch") else ():
        found = []
        for features, options in (("outputs", {"as_published": True}), ("pooled", {})):
            frame = fuzzykb.read_table(DATA / "images" / name, features=features)
            ours, majority, logistic = fuzzykb.evaluate(
                frame, method="anfis-ga", select="woa", folds=5, jobs=1, cost_ratio=1, **options
            ).results
            found.append(ours["with_guesses"]["accuracy"])
        how = command("anfis-ga", "woa")
        print_row("ANFIS-GA", name, how, claimed, *found, majority["accuracy"], logistic["accuracy"])


def published() -> None:
    print_heading("CPU seconds as published", *CORE)
    for method, select in PIPELINES:
        learn = partial(fuzzykb.learn, method=method, select=select, as_published=True)
        print_row(command(method, select), *(f"{cpu_seconds(learn, [table(name)]):.1f}" for name in CORE))


def methods() -> None:
    print_heading("method", *CORE, "mean", "rules", "most rules", "conditions")
    for method, select in (
        ("aci", None),
        ("cosine", None),
        ("daco", None),
        ("daco", "dfs"),
        ("apriori", None),
    ):
        found = pd.DataFrame([measured(name, method, select) for name in CORE])
        sizes = (f"{size:.1f}" for size in (found.rules.mean(), found.rules.max(), found.conditions.mean()))
        print_row(command(method, select), *found.accuracy, f"{found.accuracy.mean():.4f}", *sizes)


def leak() -> None:
    """The cosine paper's split and second classifier, with and without its division by the class's sum."""
    frame = table("pid")
    points, real = (frame.iloc[:, :-1] / frame.iloc[:, :-1].max()).to_numpy(), frame["Outcome"].to_numpy()
    print_heading("Pima's labels", "with equations 12 and 13", "without", "`cosine`, 10 folds", "majority")
    for title, y in (("real", real), ("shuffled", np.random.default_rng(0).permutation(real))):
        training = pd.Series(y).groupby(y).cumcount().to_numpy() < np.where(y, 150, 250)
        scores = points @ cosine.references(points[training], y[training] == 1, 1)[1]
        groups, accuracies = 2 * training + y, []
        for used in (scores / np.bincount(groups, scores)[groups], scores):
            shares = histogram_shares(used[training], y[training] == 1, np.ones(400))
            accuracies.append(np.mean((np.interp(used, *shares) > 0.5)[~training] == y[~training]))
        ours = fuzzykb.evaluate(frame.assign(Outcome=y), "Outcome", "cosine", jobs=1, cost_ratio=1).results[0]
        print_row(title, *accuracies, ours["with_guesses"]["accuracy"], np.mean(y == 0))


def speed() -> None:
    from ex_fuzzy import FuzzyRulesClassifier
    from mlxtend.frequent_patterns import apriori, fpgrowth
    from wittgenstein import RIPPER

    def compare(job: str, ours: float, peer: str, theirs: float) -> None:
        print_row(job, ours, peer, theirs, f"{theirs / ours:.1f}x")

    frames, large = [rows for name in CORE for rows in training_rows(name, 2)], table("cardio")
    print_heading("job", "CPU seconds", "peer", "its seconds", "ratio")
    for method, peer, make in (("daco", "RIPPER", RIPPER), ("apriori", "FARC", FuzzyRulesClassifier)):
        compare(f"`{method}`, core tables", our_seconds(method, frames), peer, peer_seconds(make, frames))
    bands = large.apply(lambda c: c if c.nunique() < 4 else pd.qcut(c, 4, labels=False, duplicates="drop"))
    bands = bands.astype("category")
    baskets = pd.get_dummies(bands)
    for support, size in ((0.1, 3), (0.05, 4)):
        mine = partial(fuzzykb.associations, min_support=support, max_conditions=size - 1)
        theirs = {
            f"mlxtend's {miner.__name__}": cpu_seconds(
                partial(miner, min_support=support, max_len=size), [baskets]
            )
            for miner in (apriori, fpgrowth)
        }
        job = f"`associations`, 70,000 rows, support {support}, {size} items"
        compare(job, cpu_seconds(mine, [bands] * 3), *min(theirs.items(), key=lambda entry: entry[1]))
    seconds = our_seconds("cosine", [large])
    tracemalloc.start()
    fuzzykb.learn(large, method="cosine")
    print(f"\n`cosine` on 70,000 rows: {seconds:.2f} s, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB.")
    tracemalloc.stop()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (claims, images, published, methods, leak, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
