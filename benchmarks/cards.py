"""What rounding a scorecard to a card costs, on held-out patients: python benchmarks/cards.py [SEED] [TABLE...]"""

import sys

import numpy as np
from anchors import CORE, print_heading, print_row, table
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

import fuzzykb

SEED = next((int(word) for word in sys.argv[1:] if word.isdigit()), 0)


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
            len(cards[0].model.rules_for(cards[0].model.outputs[0])),
            sum(len(own.rows) for own in tables),
            max(row.formula.value for own in tables for row in own.rows),
        ])  # fmt: skip
    return np.mean(found, axis=0)


if __name__ == "__main__":
    aucs = ["AUC, scorecard", "card", "card with --data"]
    print_heading("table", *aucs, "accuracy, scorecard", "card", "items", "bands", "most points")
    means = []
    for name in [word for word in sys.argv[1:] if not word.isdigit()] or CORE:
        means.append(figures(name))
        print_row(name, *means[-1].tolist())
    print_row("mean", *np.mean(means, axis=0).tolist())
