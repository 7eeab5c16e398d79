"""How a colony judges one class's rules and terms."""

import math

import numpy as np

from fuzzykb.learners.common.candidates import Degrees, firings
from fuzzykb.learners.common.colony import Quality, entropy, sensitivity_times_specificity
from fuzzykb.model.cells import Floats, Integers

# Added to a rule's variance, so that one that fires for a handful can't correlate well.
_LEAST_VARIANCE = 0.04
# A term that tells nothing alone keeps up to this much appeal, since it may tell much beside another.
_BLIND_APPEAL = 0.05


def coverage_quality(degrees: Degrees, sides: Degrees, cost: float) -> Quality:
    """Equation 11, less a `cost` for each condition. `sides` is `class_shares` for a class, then for the others."""

    def quality(rules: Integers) -> Floats:
        lengths: Integers = (rules != len(degrees) - 1).sum(axis=1)
        return sensitivity_times_specificity((firings(degrees, rules) @ sides).astype(float)) - cost * lengths

    return quality


def evidence_quality(degrees: Degrees, sides: Degrees) -> Quality:
    """A rule's signed, squared correlation with its class, less what chance gives the best of so many terms.

    That is the risk inflation criterion: 2 ln(terms) / patients for each condition.
    """
    blank, both = len(degrees) - 1, sides.sum(axis=1)
    cost = 2 * math.log(blank) * float(both @ both) / 4

    def quality(rules: Integers) -> Floats:
        fired = firings(degrees, rules)
        own, others = (fired @ sides).astype(float).T
        variance = 2 * np.square(fired, out=fired) @ both - (own + others) ** 2 + _LEAST_VARIANCE
        return np.asarray((own - others) * abs(own - others) / variance - cost * (rules != blank).sum(axis=1))

    return quality


def heuristic(degrees: Degrees, sides: Degrees) -> Floats:
    """Each term's information. One that is pure in the other classes, or that almost nobody has, is no guide."""
    covered = (degrees[:-1] @ sides).astype(float)
    information = (1 - entropy(covered)) * (covered[:, 0] > covered[:, 1])
    blind = _BLIND_APPEAL * covered.sum(axis=1) * (2 - covered.sum(axis=1)).clip(0, None)
    return np.asarray(np.sqrt(information.clip(0, None) * np.sqrt(covered[:, 0])) + blind + 1e-3)
