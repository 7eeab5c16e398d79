"""What a network's blend of rules does when one input of its training patients is moved to an extreme.

Each formula may be sound while the blend is not: far from the centres, the rule with the widest terms takes over.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fuzzykb.learners.anfis.network import Objective, SugenoNetwork
from fuzzykb.model.cells import Floats, Integers

_MOST_PATIENTS = 500
_TAIL = 0.02
# A learned file answers for values up to this share of their span beyond it.
_REACH = 0.5
_BEYOND = _REACH * np.array([0, 0.25, 0.5, 1])


class Probes:
    """`tested` has the column of each of the objective's premises."""

    def __init__(self, objective: Objective, tested: Integers) -> None:
        count = len(objective.shares)
        self._all, self._tested = objective, tested
        self._some = objective.take(np.linspace(0, count - 1, min(count, _MOST_PATIENTS)).astype(np.intp))

    def _moved(self, network: SugenoNetwork, column: int, values: Floats) -> Iterator[Floats]:
        """The scores with every patient at each of some values of one column."""
        premises, columns = self._some.premises.copy(), self._some.columns.copy()
        for value in values:
            premises[self._tested == column] = columns[column] = value
            yield network.scores(premises, columns)

    def _tails(self, column: int) -> Floats:
        return np.quantile(self._all.columns[column], [_TAIL, 1 - _TAIL])

    def _span(self, column: int) -> Floats:
        return np.quantile(self._all.columns[column], [0, 1])

    def reverses_a_trend(self, network: SugenoNetwork) -> bool:
        """Whether a class's mean score is lower at the end of an input where that class is commoner."""
        if (signs := self._all.signs) is None:
            return False
        for column in self._tested[signs[:, 0, self._tested].any(axis=0)].tolist():
            low, high = (scores.mean(axis=1) for scores in self._moved(network, column, self._tails(column)))
            if ((high - low) * signs[:, 0, column] < 0).any():
                return True
        return False

    def lost_answers(self, network: SugenoNetwork, marked: NDArray[np.int8], guarded: Integers) -> Floats:
        """By premise: the share of a `guarded` class's answers that go, at its own end, to a class that is rare there.

        `marked`, by (class, premise, end), is 1 where the class is clearly common, -1 where it is rare, and else 0.
        """
        before = _answers(network.scores(self._some.premises, self._some.columns))
        is_guarded, lost = np.isin(before, guarded), np.zeros(len(self._tested))
        for place, column in enumerate(self._tested.tolist()):
            span = self._span(column)
            beyond = span[:, None] + np.outer(span - span[::-1], _BEYOND)
            for values, signs in zip(np.c_[self._tails(column), beyond], marked[:, place].T, strict=True):
                if (at_stake := is_guarded & (signs[before] > 0)).any():
                    for scores in self._moved(network, column, values):
                        lost[place] = max(lost[place], (signs[_answers(scores)[at_stake]] < 0).mean())
        return lost

    def strays(self, network: SugenoNetwork) -> bool:
        """Whether a numeric result can lie far outside the training patients' values."""
        low, high = self._all.goals.min(), self._all.goals.max()
        return any(
            abs(scores - (low + high) / 2).max() > (0.5 + _REACH) * (high - low)
            for column in range(1, len(self._all.columns))
            for scores in self._moved(network, column, self._span(column))
        )


def _answers(scores: Floats) -> Integers:
    """Of two classes, only the second has a score."""
    return np.asarray(scores.argmax(axis=0) if len(scores) > 1 else scores[0] > 0, np.intp)
