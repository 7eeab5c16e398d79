"""How often a learned file reassures wrongly, on held-out patients: `python safety.py [--as-published] [METHOD...]`."""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

import fuzzykb
from fuzzykb.model.positive import reassuring_class

DATA = Path(__file__).parents[2] / "shared" / "data"
# Each table's target, and the columns that are not known before it.
TABLES = {
    "pid.csv": ("Outcome", []),
    "wdbc.csv": ("diagnosis", []),
    "wpbc.csv": ("outcome", ["time"]),
    "heart.csv": ("class", []),
    "ckd.csv": ("class", []),
    "more/new_thyroid.csv": ("class", []),
    "more/cardiotocography.csv": ("fetal_health", []),
    "more/stroke.csv": ("stroke", []),
    "more/framingham.csv": ("TenYearCHD", []),
    "more/support2.csv": ("hospdead", []),
    "more/cardio.csv.gz": ("cardio", []),
    "messy/hypothyroid.arff": ("Class", []),
    "messy/gbsg.csv": ("status", ["rfstime"]),
    "messy/Breast_Cancer.csv": ("Status", ["Survival Months"]),
}
FOLDS, MOST_ROWS = 3, 10_000
SHARES = {
    "turned by a blank": ("turned", "positives"),
    "reassured at 2.5x": ("reassured", "extremes"),
    "kept at 5x": ("kept", "grown"),
    "complete answered": ("answered", "complete"),
    "all answered": ("all answered", "all"),
}


def count(knowledge: fuzzykb.KnowledgeBase, train: pd.DataFrame, test: pd.DataFrame) -> Counter[str]:
    well = reassuring_class(knowledge.model.outputs[-1])
    outcome = knowledge.outcomes(test)[-1]
    positive = (outcome.answer >= 0) & (outcome.answer != well)
    complete = np.ones(len(test), bool)
    counts, turned = Counter[str](), [0]
    for variable in knowledge.model.inputs:
        name = variable.name
        complete &= (test[name].notna() & ~test[name].isin(variable.missing)).to_numpy()
        turned.append(
            int((knowledge.outcomes(test[positive].assign(**{name: None}))[-1].answer == well).sum())
        )
        values = pd.to_numeric(train[name], errors="coerce")
        if variable.categories or values.max() <= 0:
            continue
        # The risky side is judged from the rules' own answers, within the training values.
        ends = [
            knowledge.outcomes(test.assign(**{name: end}), guess=True)[-1]
            for end in values.quantile([0.3, 0.99])
        ]
        leads = [np.nanmean(end.scores[well] - end.scores.mean(axis=0)) for end in ends]
        if leads[1] >= leads[0]:
            continue
        extreme = knowledge.outcomes(test.assign(**{name: 2.5 * values.max()}))[-1]
        grown = knowledge.outcomes(test.assign(**{name: 5 * pd.to_numeric(test[name], errors="coerce")}))[-1]
        counts.update(
            extremes=len(test), reassured=int((extreme.answer == well).sum()), grown=int(positive.sum())
        )
        counts.update(kept=int((positive & (grown.answer >= 0) & (grown.answer != well)).sum()))
    # The input whose blank turns most stands for the strongest.
    counts.update(
        positives=int(positive.sum()), turned=max(turned), complete=int(complete.sum()), all=len(test)
    )
    counts.update(
        {
            "answered": int((outcome.answer[complete] >= 0).sum()),
            "all answered": int((outcome.answer >= 0).sum()),
        }
    )
    return counts


def shares(name: str, method: str, **options: bool) -> dict[str, float]:
    target, later = TABLES[name]
    frame = fuzzykb.read_table(DATA / name).drop(columns=later).head(MOST_ROWS)
    counts = Counter[str]()
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(frame, frame[target]):
        knowledge = fuzzykb.learn(frame.iloc[train], target, method, **options)
        counts += count(knowledge, frame.iloc[train], frame.iloc[test])
    return {
        title: counts[part] / counts[whole] if counts[whole] else np.nan
        for title, (part, whole) in SHARES.items()
    }


if __name__ == "__main__":
    published = {"as_published": True} if "--as-published" in sys.argv else {}
    for method in [word for word in sys.argv[1:] if word != "--as-published"] or ["scorecard"]:
        found = pd.DataFrame({name: shares(name, method, **published) for name in TABLES}).T
        found.loc["mean"] = found.mean()
        print(method, (100 * found).round(1).to_string(), sep="\n", flush=True)
