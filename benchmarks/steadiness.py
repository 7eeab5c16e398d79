"""The percentage of held-out answers that change when a table is only dressed differently.

python benchmarks/steadiness.py [--as-published] [METHOD[+SELECTOR]...]
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from anchors import CORE, print_heading, print_row, table
from sklearn.model_selection import StratifiedKFold

import fuzzykb
from fuzzykb.learners import METHODS

TABLES = [*CORE, "new_thyroid", "dermatology"]
RECIPES = [*METHODS, "daco+dfs", "scorecard+dfs", "apriori+coa", "anfis+woa"]
# Creatinine, glucose, inches, litres and pounds.
FACTORS = (88.4, 1 / 18.016, 2.54, 1000, 0.4536)


def changes(frame: pd.DataFrame, **options: Any) -> np.ndarray:
    """For another order of rows and columns, other names for the classes, and other units, over three folds."""
    rng, (*inputs, target) = np.random.default_rng(0), frame.columns
    labels = sorted(frame[target].unique())
    names = {label: f"class{len(labels) - at}" for at, label in enumerate(labels)}
    measured = [name for name in inputs if frame[name].dtype.kind in "if" and frame[name].nunique() > 10]
    converted = frame.assign(**{name: frame[name] * rng.choice(FACTORS) for name in measured})

    def answers(training: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
        found = fuzzykb.learn(training, target, cost_ratio=1, **options).predict(test[inputs], guess=True)
        return np.array([names.get(label, label) for label in found[target].astype(object).fillna("")])

    changed = np.zeros(3)
    for a, b in StratifiedKFold(3, shuffle=True, random_state=0).split(frame, frame[target]):
        training, test = frame.iloc[a], frame.iloc[b]
        others = (
            answers(training.sample(frac=1, random_state=0)[[*rng.permutation(inputs), target]], test),
            answers(training.assign(**{target: training[target].map(names)}), test),
            answers(converted.iloc[a], converted.iloc[b]),
        )
        changed += (others != answers(training, test)).sum(axis=1)
    return 100 * changed / len(frame)


if __name__ == "__main__":
    recipes = [word for word in sys.argv[1:] if word != "--as-published"] or RECIPES
    published = {"as_published": True} if "--as-published" in sys.argv else {}
    print_heading("the worst table", "order of rows and columns", "names of classes", "units")
    for recipe in recipes:
        method, _, select = recipe.partition("+")
        found = [changes(table(name), method=method, select=select or None, **published) for name in TABLES]
        print_row(
            f"`{recipe.replace('+', ' --select ')}`", *(f"{worst:.1f}%" for worst in np.max(found, axis=0))
        )
