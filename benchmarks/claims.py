"""Each paper's claim beside our measurement and the peers'. `speed` needs wittgenstein, ex-fuzzy and mlxtend.

python benchmarks/claims.py [claims] [methods] [leak] [speed] [search]
"""

import sys
import time
import tracemalloc
from functools import cache, partial
from importlib.util import find_spec
from typing import Any, NamedTuple
from unittest import mock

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
from fuzzykb.learners.config import LearnerConfig
from fuzzykb.learners.cosine import method as cosine
from fuzzykb.learners.daco import method as daco
from fuzzykb.tables import prepare


class Claim(NamedTuple):
    paper: str
    table: str
    claimed: str
    method: str
    select: str | None = None
    cause: str = ""


CLAIMS = [
    Claim("cosine amplitude", "pid", "0.9647", "cosine", cause="its score uses the true class"),
    Claim("ACI", "pid", "0.8542", "aci", cause="unknown"),
    Claim("ACI", "wdbc", "0.9965", "aci", cause="unknown"),
    Claim("ACI", "wpbc", "0.9591", "aci", cause="unknown"),
    Claim("ACI", "heart", "0.9961", "aci", cause="probably repeated rows"),
    Claim("D-ACO", "ckd", "0.950", "daco", "dfs"),
    Claim("D-ACO's plain ACO", "ckd", "0.875", "daco"),
    Claim("chimp + MLP", "ckd", "0.9825 to 0.9975", "mlp", "coa"),
]
# Five folds, on smaller sets than the paper's. They need the extra `images`.
IMAGE_CLAIMS = {"chest-xray": "0.926", "brain-mri": "0.937"}
PEERS = ["majority", "logistic regression", "random forest 300", "wittgenstein RIPPER", "ex-fuzzy FARC"]


@cache
def measured(name: str, method: str, select: str | None) -> dict[str, Any]:
    started = time.process_time()
    return {**figures(name, method, select=select), "ten_folds": time.process_time() - started}


def command(method: str, select: str | None) -> str:
    return f"`{method} --select {select}`" if select else f"`{method}`"


def claims() -> None:
    peers = pd.read_csv(DATA.parent / "anchors.csv").set_index(["table", "peer"])["accuracy"]
    print_heading("paper", "table", "claim", "ours", "by", *PEERS, "cause of a shortfall")
    for claim in CLAIMS:
        ours = measured(claim.table, claim.method, claim.select)["accuracy"]
        how = command(claim.method, claim.select)
        print_row(claim.paper, claim.table, claim.claimed, ours, how, *peers[claim.table][PEERS], claim.cause)
    for name, claimed in IMAGE_CLAIMS.items() if find_spec("torch") else ():
        ours, majority, logistic = fuzzykb.evaluate(
            DATA / "images" / name, method="anfis-ga", select="woa", folds=5
        ).results
        found = ours["accuracy"], command("anfis-ga", "woa"), majority["accuracy"], logistic["accuracy"]
        print_row("ANFIS-GA", name, claimed, *found, "", "", "", "the claim is R-squared on class codes")
    network = measured("ckd", "mlp", "coa")
    print(f"\nThe MLP keeps {network['inputs']:.1f} inputs; ten folds take {network['ten_folds']:.0f} CPU s.")


def methods() -> None:
    print_heading("method", *CORE, "mean", "rules", "most rules", "conditions")
    for method, select in (("cosine", None), ("daco", None), ("daco", "dfs"), ("apriori", None)):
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
            shares = cosine.histogram_shares(used[training], y[training] == 1, np.ones(400))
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


def search() -> None:
    """The best first rule that a `daco` colony finds, against random rules with as many evaluations."""
    print_heading("table", "evaluations", "colony", "random", "colony ahead", "random ahead")
    options, quality = daco.Options(), daco.Uncovered.quality
    for name in CORE:
        task, runs = LearnerConfig("daco").start(prepare(table(name))), []
        terms, cases = daco.make_candidates(task), np.eye(2, dtype=np.float32)[task.data.y]
        left = daco.Uncovered(terms.degrees(task.data.values), cases, options.strictness)
        for _ in range(20):
            with mock.patch.object(daco.Uncovered, "quality", autospec=True, side_effect=quality) as calls:
                best = daco.search(left, terms.owners, task.rng, options)
            spent, width = sum(len(call.args[1]) for call in calls.mock_calls), options.max_conditions
            guesses = task.rng.integers(terms.blank, size=(spent, width))
            guesses[np.arange(width) > task.rng.integers(width, size=(spent, 1))] = terms.blank
            runs.append((spent, left.quality(best[None])[0], left.quality(guesses).max()))
        spent, ants, chance = np.array(runs).T
        ahead = sum(ants > chance + 1e-6), sum(chance > ants + 1e-6)
        print_row(name, round(spent.mean()), ants.mean(), chance.mean(), *ahead)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (claims, methods, leak, speed, search)}
    for name in sys.argv[1:] or parts:
        parts[name]()
