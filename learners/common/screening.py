"""Which conditions may speak for which class, in the methods whose rules each conclude one."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fuzzykb.learners.common.candidates import Candidates, Degrees, degrees_of, firings
from fuzzykb.learners.common.directions import NO_WAY, stated_directions
from fuzzykb.learners.common.floors import has_support
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.common.trends import CLEAR, Trends, z_scores_of
from fuzzykb.model import Reasoning
from fuzzykb.model.cells import Floats, Integers

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Screen:
    """`permitted` is by (class, test), and `negative` marks the tests that are worded with "not".

    Both have a last place for "don't care". `members` is by (class, patient).
    """

    permitted: Flags
    negative: Flags
    members: Degrees

    @classmethod
    def of(
        cls, task: Task, candidates: Candidates, degrees: Degrees, rows: Integers, plain: bool = False
    ) -> "Screen":
        """`degrees` are the candidates', for the patients at `rows`.

        `plain` terms are mostly middle ones, so they are judged by their own patients, and not at the ends.
        Rules of such terms need `reaching_outward`.
        """
        inputs, owners, members = candidates.inputs, candidates.owners[:-1], task.members(rows)
        trends = Trends.of(inputs, task.data.values, task.data.y, task.classes)
        shapes = candidates.known_degrees(trends.marks)[:-1].astype(float)
        shown = z_scores_of(
            (members @ degrees[:-1].T).astype(float), members.sum(axis=1, dtype=float)[:, None]
        )
        permitted = ~trends.contradicted(owners, shapes)
        # A middle term fades beyond its peak, which is safe only where the class is clearly rarer at both ends.
        has_words = np.array([bool(v.categories or v.terms) for v in task.data.inputs])[owners]
        is_middle = ~has_words & ~shapes[:, [0, -1]].any(axis=1)
        permitted &= ~is_middle | trends.humps[:, owners]
        permitted = (permitted | (is_middle & plain)) & (shown > -CLEAR)
        output = task.output(Reasoning.SINGLE_WINNER)
        for at, direction in enumerate(stated_directions(output, task).tolist()):
            if direction:
                ways = np.where(
                    np.arange(task.classes) == output.position(output.positive), direction, -direction
                )
                permitted[:, owners == at] = _runs_so(candidates, at, task.data.values[at], ways) & (
                    direction != NO_WAY
                )
        negative = has_words & [test.negated for test in candidates.tests]
        return cls(np.c_[permitted, np.ones(task.classes, bool)], np.r_[negative, False], members)

    def allows(self, rules: Integers, labels: Integers | int) -> Flags:
        """Whether each rule's conditions may all speak for its class, with one "not" at most."""
        permitted = self.permitted[np.reshape(labels, (-1, 1)), rules].all(axis=1)
        return np.asarray(permitted & (self.negative[rules].sum(axis=1) <= 1))

    def passed(self, rules: Integers, label: int, known: Degrees, as_run: Degrees) -> Integers:
        """The rules that are allowed and rest on enough patients of a class, however the gaps are filled."""
        rules, sizes = rules[self.allows(rules, label)], self.members.sum(axis=1, dtype=float)
        for degrees in (known,) if as_run is known else (known, as_run):
            rules = rules[has_support((self.members @ firings(degrees, rules).T).astype(float), sizes)[label]]
        return rules


def reaching_outward(
    task: Task, plain: Candidates, rules: Integers, labels: Integers
) -> tuple[Candidates, Integers]:
    """Rules of plain terms, with each middle term kept level toward the end where its class is clearly commoner.

    Otherwise `Glucose is medium_large` would fade out for the patients with the highest glucose of all.
    """
    full = Candidates.of(plain.inputs)
    places = {test: at for at, test in enumerate(full.tests)}
    ends = Trends.of(plain.inputs, task.data.values, task.data.y, task.classes).marked_ends > 0
    moved = np.full_like(rules, full.blank)
    for rule, place in np.argwhere(rules != plain.blank).tolist():
        at = rules[rule, place]
        test, (low, high) = plain.tests[at], ends[labels[rule], plain.owners[at]]
        reaching = replace(test, reach="at most" if low else "at least") if low or high else test
        moved[rule, place] = places.get(reaching, places[test])
    return full, moved


def _runs_so(candidates: Candidates, at: int, column: Floats, ways: Integers) -> Flags:
    """By (class, test of one input): whether the test's degree only ever moves that class's way."""
    variable = candidates.inputs[at]
    marks = np.unique(
        [*column[~np.isnan(column)], *(mark for term in variable.terms for mark in term.parameters)]
    )
    tests = [test for test, owner in zip(candidates.tests, candidates.owners, strict=False) if owner == at]
    steps = np.array([np.diff(degrees_of(test, variable, marks)) for test in tests])
    return np.asarray((ways[:, None, None] * steps >= 0).all(axis=-1))
