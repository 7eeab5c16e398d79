"""A ridge model on every input, which steadies the choice of a few on a small table (distillation)."""

import copy
from typing import Any, NamedTuple

import numpy as np

from fuzzykb.learners.common.additive import Additive
from fuzzykb.learners.common.candidates import Degrees
from fuzzykb.model.cells import Floats

_MOST_COEFFICIENTS = 240
_ROUNDS = 4
# For each group of rows: the penalty to start from, and the most that it may become.
_FIRST_RIDGES, _MOST_RIDGES = (1.0, 30.0, 0.1), (30.0, 600.0, 30.0)
_LEAST_RIDGE = 0.02
# A few chosen inputs carry larger effects than all of them together do, so they take less of a penalty. With
# several totals, more of it is kept: it spreads the points over more signs, which measured better.
_RIDGE_SHARE, _RIDGE_SHARE_OF_SEVERAL = 0.15, 0.4


class Teacher(NamedTuple):
    """`ridge` is the penalty that the evidence favours. `noise` is a number's unexplained variance, else 1."""

    expected: Floats
    ridge: float
    noise: float

    def blended(self, plain: Additive, trust: float) -> Additive:
        """A model for a few rules, whose targets are the labels moved a share of the way to the teacher's view."""
        targets = plain.targets + trust * (self.expected - plain.targets)
        ridge = self.ridge * (_RIDGE_SHARE if plain.width == 1 else _RIDGE_SHARE_OF_SEVERAL)
        return altered(plain, targets=targets, weights=plain.weights / self.noise, ridge=ridge)


def altered(model: Additive, **changes: Any) -> Additive:
    """A model of the same kind, with other targets, weights or penalties."""
    found = copy.copy(model)
    vars(found).update(changes)
    return found


def fit_teacher(model: Additive, *groups: Degrees) -> Teacher:
    """The groups are slopes, bends, and any sharp ramps. Each has its own penalty, by MacKay's evidence rule:
    its coefficients' degrees of freedom over their sum of squares.
    """
    width, count = model.width, len(model.weights)
    rows, kinds = np.concatenate(groups), np.repeat(np.arange(len(groups)), list(map(len, groups)))
    strengths = np.abs(model.association(rows)).max(axis=0) / (rows.std(axis=1) + 1e-6)
    # Where there is no room for all, the bends go first.
    kept = np.sort(np.lexsort((-strengths, kinds == 1))[: max(1, _MOST_COEFFICIENTS // width)])
    design = np.concatenate([np.ones((width, count)), np.tile(rows[kept], (width, 1))])
    classes = np.concatenate([np.arange(width), np.repeat(np.arange(width), len(kept))])
    kinds = np.tile(kinds[kept], width)
    coefficients, ridges, noise = np.zeros(len(design)), np.array(_FIRST_RIDGES), 1.0
    for turn in range(_ROUNDS):
        penalised = altered(model, weights=model.weights / noise, ridge=ridges[kinds])
        fit = penalised.fit(design, classes, coefficients)
        coefficients = fit.coefficients
        freedoms = np.bincount(kinds, 1 - ridges[kinds] * fit.covariance.diagonal()[width:], len(ridges))
        if turn < _ROUNDS - 1:
            squares = np.bincount(kinds, coefficients[width:] ** 2, len(ridges))
            ridges = (freedoms / squares.clip(1e-9, None)).clip(_LEAST_RIDGE, _MOST_RIDGES)
        if model.is_number:
            errors = (model.targets - fit.expected)[0] ** 2 @ model.weights
            noise = max(float(errors) / max(count - freedoms.sum() - 1, 1), 1e-3)
    return Teacher(fit.expected, float(ridges[0]), noise)
