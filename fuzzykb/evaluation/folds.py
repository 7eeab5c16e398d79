"""Folds that keep each patient on one side."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from fuzzykb.errors import OptionError
from fuzzykb.evaluation.plan import Plan
from fuzzykb.model.cells import Integers


class Folds(NamedTuple):
    """`numbers` is by row, and -1 for one that is only learned from. A split has `names` for its folds, and `words`."""

    numbers: Integers
    names: tuple[str, ...] = ()
    words: str | None = None

    @property
    def total(self) -> int:
        return int(self.numbers.max()) + 1


def fold_numbers(patients: Integers, classes: Integers | None, plan: Plan) -> Integers:
    """scikit-learn's shuffled folds over the patients, stratified by the class of each one's first row."""
    firsts = np.unique(patients, return_index=True)[1]
    if not 2 <= plan.folds <= len(firsts):
        message = f"--folds must be from 2 to the number of patients, which is {len(firsts):,}."
        if len(firsts) < len(patients):
            message += (
                " Each patient's rows stay in one fold, unless --split-repeats says that all are different."
            )
        raise OptionError(message)
    strata = None if classes is None or np.bincount(classes[firsts]).max() < plan.folds else classes[firsts]
    splitter = (KFold if strata is None else StratifiedKFold)(
        plan.folds, shuffle=True, random_state=plan.seed
    )
    folds = np.empty(len(firsts), np.intp)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of a class smaller than the folds
        for fold, (_, held_out) in enumerate(splitter.split(firsts, strata)):
            folds[held_out] = fold
    return folds[patients]
