"""A class's scores as a fuzzy set, and the cut that such sets get."""

import numpy as np

from fuzzykb.learners.common.rounding import roundest_near
from fuzzykb.model import Term
from fuzzykb.model.cells import Bools, Floats, Integers

_CUTS = np.arange(0, 0.96, 0.05).round(2)
# A bin's centre is rounded by at most this share of the way to its neighbour.
_ROUNDING = 0.01


def _bins(scores: Floats) -> int:
    return int(np.clip(round(len(scores) ** (1 / 3) * 0.8), 2, 9))


def _distinct(marks: Floats) -> Floats:
    """At least two, none of which differ by float noise alone."""
    marks = marks[np.r_[True, np.diff(marks) > 1e-9 * abs(marks).max()]]
    return marks if len(marks) > 1 else np.r_[marks, marks + 1]


def _counts(scores: Floats, centres: Floats, weights: Floats) -> Floats:
    """By (bin, patient). A patient between two centres counts toward both."""
    return np.array([np.interp(scores, centres, peak) for peak in np.eye(len(centres))]) * weights


def histogram_shares(scores: Floats, members: Bools, weights: Floats) -> tuple[Floats, Floats]:
    """The centres of a histogram's bins, and the class's share of each bin."""
    # The class and the others have an equal say in where the bins lie, or a rare class would have none.
    says, bins = np.where(members, 1 / members.sum(), 1 / (~members).sum()), _bins(scores)
    marks = np.quantile(scores, (np.arange(bins) + 0.5) / bins, weights=says, method="inverted_cdf")
    centres = _distinct(marks if marks[0] < marks[-1] else np.array([scores.min(), scores.max()]))
    counts = _counts(scores, centres, weights)
    # Each bin starts with one average patient.
    shares = (counts @ members + weights @ members / weights.sum()) / (counts.sum(axis=1) + 1)
    return centres, shares.round(2)


def own_histogram(scores: Floats, members: Bools, weights: Floats) -> tuple[Floats, Floats]:
    """Even bins, and the class's count in each as a share of its greatest.

    The set stays level beyond its peak, away from the other classes, or the sickest patients would fall off it.
    """
    low, high = np.quantile(scores, [0.02, 0.98]).tolist()
    centres = _distinct(np.linspace(low, high, _bins(scores) + 2))
    counts = _counts(scores, centres, weights) @ members
    way = 1 if scores[members].mean() > scores[~members].mean() else -1
    return centres, (np.maximum.accumulate(counts[::way])[::way] / counts.max()).round(2)


def best_cut(
    degrees: Floats, y: Integers, weights: Floats, default: int, given: float | None = None
) -> tuple[float, float]:
    """The `given` lambda, or else the lowest that gets the most patients right, and how many that is.

    A patient whose degrees are all below it gets the default class.
    """
    winners, strongest = degrees.argmax(axis=0), degrees.max(axis=0)
    cuts = _CUTS.tolist() if given is None else [given]
    right = np.round([weights @ (np.where(strongest >= c - 1e-9, winners, default) == y) for c in cuts], 6)
    return cuts[right.argmax()], float(right.max())


def as_term(name: str, centres: Floats, heights: Floats) -> Term:
    reach = _ROUNDING * float(np.diff(centres).min())
    rounded = [roundest_near(centre, reach) for centre in centres.tolist()]
    return Term(name, "points", tuple(np.c_[rounded, heights].ravel().tolist()))
