"""The peers' accuracy and AUC, on our learners' folds. Needs catboost, imodels and interpret-core.

python benchmarks/peers.py
"""

import warnings

import numpy as np
from anchors import CORE, MORE, print_heading, print_row, table
from catboost import CatBoostClassifier
from imodels import RuleFitClassifier
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

PEERS = {
    "logistic regression": lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)),
    "gradient boosting": lambda: HistGradientBoostingClassifier(random_state=0),
    "random forest": lambda: RandomForestClassifier(300, random_state=0),
    "CatBoost": lambda: CatBoostClassifier(300, thread_count=1, verbose=0, allow_writing_files=False),
}
# These take too long on the larger tables.
CORE_PEERS = {
    "RuleFit": lambda: RuleFitClassifier(random_state=0),
    "EBM": lambda: ExplainableBoostingClassifier(outer_bags=4, max_rounds=1500, n_jobs=1),
}


def accuracy_and_auc(name: str, make) -> np.ndarray:
    """Means over the folds. Gaps take the training fold's median or commonest value."""
    frame = table(name)
    inputs, y = frame.iloc[:, :-1], np.unique(frame.iloc[:, -1], return_inverse=True)[1]
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    words = make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot)
    encoder = make_column_transformer(
        (SimpleImputer(strategy="median"), make_column_selector(dtype_include="number")), remainder=words
    )
    found = []
    for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(inputs, y):
        model = make().fit(encoder.fit_transform(inputs.iloc[train]), y[train])
        chances = model.predict_proba(encoder.transform(inputs.iloc[test]))
        auc = roc_auc_score(y[test], chances[:, 1] if y.max() == 1 else chances, multi_class="ovr")
        found.append([np.mean(chances.argmax(axis=1) == y[test]), auc])
    return np.mean(found, axis=0)


def main() -> None:
    found: dict[str, dict[str, np.ndarray]] = {}
    print_heading("table", "best peer", "its AUC")
    for name in CORE + MORE:
        peers = PEERS | CORE_PEERS if name in CORE else PEERS
        own = found[name] = {peer: accuracy_and_auc(name, make) for peer, make in peers.items()}
        best = max(own, key=lambda peer: own[peer][1])
        print_row(name, best, own[best][1])
        if name == CORE[-1]:
            print_heading("on the core tables", "accuracy", "AUC")
            for peer in peers:
                print_row(peer, *np.mean([found[core][peer] for core in CORE], axis=0))
            print_heading("table", "best peer", "its AUC")


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
