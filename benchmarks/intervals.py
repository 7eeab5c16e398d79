"""How often each 95% interval covers the truth: python benchmarks/intervals.py [STUDIES]"""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from fuzzykb.evaluation.folds import fold_numbers
from fuzzykb.evaluation.metrics import Sample, measure
from fuzzykb.evaluation.plan import Plan
from fuzzykb.model.names import aligned

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from interval_coverage import VISITS, Population, coverage

TARGET = 0.92
POPULATIONS = {
    "even classes": {"patients": 200, "shares": (0.5, 0.5), "withheld": 0.05},
    "30 patients": {"patients": 30, "shares": (0.6, 0.4)},
    "no signal": {"patients": 150, "shares": (0.8, 0.2), "separation": 0.05},
    "3% ill": {"patients": 300, "shares": (0.97, 0.03)},
    "3% ill, some missed outright": {"patients": 300, "shares": (0.97, 0.03), "separation": 5, "missed": 0.2},
    "three classes, one of 3%": {"patients": 300, "shares": (0.8, 0.17, 0.03), "separation": 3},
    "six classes": {"patients": 300, "shares": (0.3, 0.2, 0.2, 0.15, 0.1, 0.05)},
    "a number": {"patients": 200},
    "a number, heavy tails": {"patients": 60, "freedom": 5},
}

LEARNED = {"a third ill": (300, 0.33, 1.5), "5% ill": (400, 0.05, 1.5), "no signal": (200, 0.4, 0)}


def cross_validated(count, patients, prevalence, separation):
    """Logistic regression on five inputs. The truth is how the model of the whole study does on new patients."""
    rng = np.random.default_rng(0)

    def draw(size):
        y = (rng.random(size) < prevalence).astype(int)
        return rng.normal(size=(size, 5)) + separation / 5**0.5 * y[:, None], y

    def sample(y, scores, folds):
        return Sample(
            y, (scores[:, 1] > prevalence).astype(int), scores, np.arange(len(y)), folds, (1,), True
        )

    new, labels = draw(20_000)
    for _ in range(count):
        x, y = draw(patients)
        folds, scores = fold_numbers(np.arange(patients), y, Plan()), np.empty((patients, 2))
        for held in (folds == fold for fold in range(10)):
            scores[held] = LogisticRegression().fit(x[~held], y[~held]).predict_proba(x[held])
        whole = LogisticRegression().fit(x, y).predict_proba(new)
        yield sample(y, scores, folds), measure(sample(labels, whole, 0 * labels))


def show(title, results):
    """Print each figure's coverage, and say whether all reach the target."""
    print(f"{title}\n")
    rows = [["figure", "mean", "least", "in"]]
    for figure in dict.fromkeys(name for result in results.values() for name in result):
        shares = {name: result[figure][0] for name, result in results.items() if figure in result}
        worst = min(shares, key=shares.get)
        rows.append([figure, f"{sum(shares.values()) / len(shares):.3f}", f"{shares[worst]:.3f}", worst])
    print("\n".join(aligned(rows)), end="\n\n")
    return all(float(row[2]) >= TARGET for row in rows[1:])


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 1000
    fixed = {
        f"{name}, {visits}": coverage(Population(**settings, visits=visits).studies(studies))
        for name, settings in POPULATIONS.items()
        for visits in VISITS
    }
    learned = {name: coverage(cross_validated(studies, *settings)) for name, settings in LEARNED.items()}
    sys.exit(not all([show("Fixed rules", fixed), show("Cross-validation", learned)]))
