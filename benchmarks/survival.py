"""Time to an event, beside scikit-survival's forest and Cox model: python benchmarks/survival.py [PART...]

The parts are `accuracy`, `scale`, `safety`, `recalibration` and `coverage`. The first needs scikit-survival, which
also measures every figure in it. A number among the arguments is the seed of the folds.
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from anchors import DATA, cpu_seconds, for_peers, print_heading, print_row
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fuzzykb

TABLES = ["colon", "flchain", "gbsg2", "pbc3", "rott2", "veteran", "whas500"]
SEED = next((int(word) for word in sys.argv[1:] if word.isdigit()), 0)


def table(name):
    """With its horizon: the median time of the events, to two digits."""
    frame = pd.read_csv(DATA / "survival" / f"{name}.csv")
    return frame, float(f"{frame['time'][frame['event'] == 1].median():.2g}")


def folds(frame):
    return StratifiedKFold(5, shuffle=True, random_state=SEED).split(frame, frame["event"])


def learn(frame, horizon):
    return fuzzykb.learn(frame, time="time", event="event", horizon=horizon)


def timed(job, *arguments):
    started = time.process_time()
    return job(*arguments), time.process_time() - started


def accuracy():
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.linear_model import CoxPHSurvivalAnalysis
    from sksurv.metrics import brier_score, concordance_index_censored
    from sksurv.util import Surv

    peers = {
        "forest": lambda: RandomSurvivalForest(100, min_samples_leaf=15, random_state=0),
        "Cox": lambda: make_pipeline(StandardScaler(), CoxPHSurvivalAnalysis(alpha=1)),
    }
    names = ["ours", *peers]
    print_heading(
        "table", *(f"{what}, {name}" for what in ("C", "Brier", "seconds") for name in names), "rules"
    )
    learn(*table("veteran"))  # imports
    means = []
    for name in TABLES:
        frame, horizon = table(name)
        y, found = Surv.from_dataframe("event", "time", frame), []
        for train, test in folds(frame):
            knowledge, seconds = timed(learn, frame.iloc[train], horizon)
            risks = knowledge.predict(frame.iloc[test], guess=True)["risk"].astype(float)
            risks = risks.fillna(risks.mean()).to_numpy()
            results = [(risks, 1 - risks, seconds)]
            fills = {
                column: cells.median() for column, cells in frame.iloc[train].select_dtypes("number").items()
            }
            matrix = for_peers(frame.fillna(fills).drop(columns="time"))[0]
            for make in peers.values():
                model, seconds = timed(make().fit, matrix[train], y[train])
                free = [curve(horizon) for curve in model.predict_survival_function(matrix[test])]
                results.append((model.predict(matrix[test]), np.array(free), seconds))
            # scikit-survival weighs only the times that the training fold has seen.
            capped = y[test].copy()
            capped["event"] &= capped["time"] <= horizon
            capped["time"] = np.minimum(capped["time"], 1.01 * horizon)
            found.append([
                *(concordance_index_censored(y["event"][test], y["time"][test], r[0])[0] for r in results),
                *(brier_score(y[train], capped, r[1], horizon)[1][0] for r in results),
                *(r[2] for r in results),
                len(knowledge.rules),
            ])  # fmt: skip
        means.append(np.mean(found, axis=0))
        print_row(name, *means[-1].tolist())
    print_row("mean", *np.mean(means, axis=0).tolist())


def made_up(count, seed=0):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(50, 10, (count, 10)).round(1)
    times = rng.exponential(1000 * np.exp(-(inputs[:, :5] - 50) @ [0.05, 0.04, 0.03, -0.03, 0.02]))
    ends = rng.uniform(0, 3000, count)
    return pd.DataFrame(inputs).add_prefix("x").assign(time=np.minimum(times, ends), event=1 * (times < ends))


def scale():
    print_heading("rows", "seconds to learn", "seconds to evaluate a file")
    learn(made_up(200), 500)
    for count in (10_000, 100_000, 1_000_000):
        frame = made_up(count)
        knowledge, seconds = timed(learn, frame, 500)
        fuzzykb.evaluate(frame[:200], rules=knowledge)
        print_row(
            f"{count:,}",
            seconds,
            cpu_seconds(lambda own, rules=knowledge: fuzzykb.evaluate(own, rules=rules), [frame]),
        )


def safety():
    """Of held-out patients in the top third of risk: those who are answered as under the median after a mishap.

    Then those who keep an answer when a value is extreme on its risky side: of all, and of the complete patients
    whose score is high by the file's own limit.
    """
    titles = ["strongest input blank", "any one input blank", "any one value extreme"]
    print_heading("table", "withheld as they are", *titles, "kept when extreme", "of the complete and high")
    for name in TABLES:
        frame, horizon = table(name)
        found = []
        for train, test in folds(frame):
            knowledge, held = learn(frame.iloc[train], horizon), frame.iloc[test]
            risks = knowledge.predict(held)["risk"].astype(float)
            high, inputs = held[risks >= risks.quantile(2 / 3)], knowledge.model.inputs

            def after(name, cells, knowledge=knowledge, high=high):
                return knowledge.predict(high.assign(**{name: cells}))["risk"].astype(float)

            def turned(name, cells, limit=risks.median(), after=after):  # noqa: B008
                return (after(name, cells) < limit).mean()

            numbers = [v for v in inputs if v.seen]
            strongest = fuzzykb.model.expressions.variables_in(knowledge.rules[1].condition)[0]
            strongest = strongest if strongest in held else numbers[0].name
            kept = [after(v.name, 5 * v.seen[1]).notna() for v in numbers if v.higher_suggests]
            given = knowledge.predict(high)
            is_clear = (given["status"] == "ok") & (given["score"] >= knowledge.model.outputs[0].high_from)
            found.append([
                risks.isna().mean(),
                turned(strongest, np.nan),
                np.mean([turned(v.name, np.nan) for v in inputs]),
                np.mean([turned(v.name, 5 * v.seen[1]) for v in numbers]),
                np.mean([own.mean() for own in kept]) if kept else np.nan,
                np.mean([own[is_clear].mean() for own in kept]) if kept else np.nan,
            ])  # fmt: skip
        print_row(name, *(f"{share:.1%}" for share in np.nanmean(found, axis=0)))


def recalibration():
    development, validation = (table(f"breast_{name}")[0] for name in ("development", "validation"))
    first = learn(development, 1825)
    files = {"as learned": first, "recalibrated": fuzzykb.learn(validation, start=first, recalibrate=True)}
    print_heading("file", "patients", "C", "mean risk", "Kaplan-Meier")
    for name, knowledge in files.items():
        [entry] = fuzzykb.evaluate(validation, rules=knowledge).results
        for view in ("among_answered", "with_guesses"):
            print_row(name, view, *(entry[view][key] for key in ("c_index", "expected", "observed")))


def coverage(studies=400):
    """How often a fixed file's 95% intervals cover its figures in a population of 200,000."""
    knowledge = learn(made_up(300), 500)

    def figures(count, seed):
        return fuzzykb.evaluate(made_up(count, seed), rules=knowledge).results[0]["with_guesses"]

    truth = figures(200_000, 1)
    names = list(truth["intervals"])
    print_heading("patients", *names)
    for count in (100, 500):
        ends = [figures(count, 2 + study)["intervals"] for study in range(studies)]
        shares = (np.mean([own[name][0] <= truth[name] <= own[name][1] for own in ends]) for name in names)
        print_row(count, *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in (accuracy, scale, safety, recalibration, coverage):
        if part.__name__ in sys.argv or not any(word.isalpha() for word in sys.argv[1:]):
            part()
