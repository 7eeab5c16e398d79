"""What rounding a scorecard to a card costs, on held-out patients: python benchmarks/cards.py [SEED] [TABLE...]

FasterRisk stands beside it. Install it with --no-deps, beside a NumPy older than 2.3.
"""

import sys

import numpy as np
from anchors import CORE, for_peers, print_heading, print_row, table
from fasterrisk.fasterrisk import RiskScoreOptimizer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

import fuzzykb

SEED = next((int(word) for word in sys.argv[1:] if word.isdigit()), 0)


def faster_risk(frame, train, test):
    """Its AUC and accuracy with 8 splits, from among the deciles of the training fold."""
    fills = {name: cells.median() for name, cells in frame.iloc[train].select_dtypes("number").items()}
    matrix, y = for_peers(frame.fillna(fills))
    cuts = [np.unique(np.quantile(own, np.arange(1, 10) / 10, method="lower")) for own in matrix[train].T]
    splits = 1.0 * np.hstack([own[:, None] <= at for own, at in zip(matrix.T, cuts, strict=True)])
    splits = splits[:, splits[train].std(axis=0) > 0]
    search = RiskScoreOptimizer(splits[train], 2.0 * y[train] - 1, k=8)
    search.optimize()
    _, intercept, points = search.get_models(0)
    totals = intercept + splits[test] @ points
    return roc_auc_score(y[test], totals), np.mean((totals > 0) == y[test])


def figures(name):
    frame, found = table(name), []
    for train, test in StratifiedKFold(10, shuffle=True, random_state=SEED).split(frame, frame.iloc[:, -1]):
        held = frame.iloc[test]
        scorecard = fuzzykb.learn(frame.iloc[train], frame.columns[-1], cost_ratio=1)
        output = scorecard.model.outputs[-1]
        positive = output.categories[output.position(output.positive)]
        cards = fuzzykb.card(scorecard), fuzzykb.card(scorecard, frame.iloc[train, :-1])
        results = [knowledge.predict(held, guess=True) for knowledge in (scorecard, *cards)]
        risks = [
            results[0][output.score_column(positive)],
            *(own["risk"].astype(float) for own in results[1:]),
        ]
        tables = [own for own in cards[0].model.tables if own.adds_to]
        found.append([
            *(roc_auc_score(held.iloc[:, -1] == positive.value, own.fillna(own.mean())) for own in risks),
            *((own[output.name] == held.iloc[:, -1]).fillna(False).mean() for own in results[:2]),
            *faster_risk(frame, train, test),
            len(cards[0].model.rules_for(cards[0].model.outputs[0])),
            sum(len(own.rows) for own in tables),
            max(row.formula.value for own in tables for row in own.rows),
        ])  # fmt: skip
    return np.mean(found, axis=0)


if __name__ == "__main__":
    aucs = ["AUC, scorecard", "card", "card with --data"]
    print_heading(
        "table",
        *aucs,
        "accuracy, scorecard",
        "card",
        "AUC, FasterRisk",
        "accuracy",
        "items",
        "bands",
        "most points",
    )
    means = []
    for name in [word for word in sys.argv[1:] if not word.isdigit()] or CORE:
        means.append(figures(name))
        print_row(name, *means[-1].tolist())
    print_row("mean", *np.mean(means, axis=0).tolist())
