"""The conditions that a search may use, with each patient's degree in them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fuzzykb.learners.common.floors import patient_floor
from fuzzykb.learners.common.partitions import partition
from fuzzykb.model import Condition, Input, Is, Term
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.expressions import all_of
from fuzzykb.program.shapes import membership

Degrees = NDArray[np.float32]


def degrees_of(test: Is, variable: Input, values: Floats) -> Floats:
    """NaN where the value is unknown."""
    if variable.categories:
        degrees = np.where(np.isnan(values), np.nan, values == variable.position(test.word))
    else:
        term = variable.term(test.word).reaching(test.reach)
        assert term, "candidates only reach along an edge that the term has"
        degrees = membership(term, values)
    return 1 - degrees if test.negated else degrees


def with_average_in_gaps(table: Degrees) -> Degrees:
    """Gives each NaN, in place, the average of its row, so that a gap tells nothing."""
    gaps = np.isnan(table)
    if gaps.any():
        np.copyto(table, 0, where=gaps)
        averages = table.sum(axis=1) / np.maximum(table.shape[1] - np.count_nonzero(gaps, axis=1), 1)
        np.copyto(table, averages[:, None], where=gaps)
    return table


def tests_of(variable: Input) -> list[Is]:
    """Each category and its absence; each term, and the stretches from a middle term outward."""
    if variable.categories:
        signs = (False, True) if len(variable.categories) > 2 else (False,)
        return [
            Is(variable.name, category.label, negated)
            for category in variable.categories
            for negated in signs
        ]
    names = [term.name for term in variable.terms]
    tests = [Is(variable.name, name) for name in names]
    if variable.terms != partition(
        _peaks(variable.terms)
    ):  # an expert's terms, which may overlap or leave gaps
        return tests + [replace(test, negated=True) for test in tests]
    if len(names) > 2:
        tests += [Is(variable.name, name, reach="at least") for name in names[1:-1]]
        tests += [Is(variable.name, name, reach="at most") for name in names[1:-1]]
    return tests


def _peaks(terms: tuple[Term, ...]) -> list[float]:
    return [term.parameters[at > 0] for at, term in enumerate(terms[:5])]


@dataclass(frozen=True)
class Candidates:
    """A rule is a row of positions in `tests`. The position after the last, `blank`, is "don't care"."""

    inputs: tuple[Input, ...]
    tests: list[Is]
    owners: Integers

    @classmethod
    def of(cls, inputs: tuple[Input, ...], plain: bool = False) -> "Candidates":
        """With `plain`, a condition is just one term or category."""
        found = [(test, at) for at, variable in enumerate(inputs) for test in tests_of(variable)]
        found = [(test, at) for test, at in found if not (plain and (test.negated or test.reach))]
        return cls(inputs, [test for test, _ in found], np.array([*(at for _, at in found), -1]))

    @property
    def blank(self) -> int:
        return len(self.tests)

    def test_degrees(self, at: int, values: Floats) -> Floats:
        return degrees_of(self.tests[at], self.inputs[self.owners[at]], values[self.owners[at]])

    def known_degrees(self, values: Floats) -> Degrees:
        """By (test, patient), and NaN where the value is unknown."""
        table = np.ones((self.blank + 1, values.shape[1]), np.float32)
        for at in range(self.blank):
            table[at] = self.test_degrees(at, values)
        return table

    def degrees(self, values: Floats) -> Degrees:
        """By (test, patient). An unknown cell gets the test's average, so that a gap tells nothing."""
        table = self.known_degrees(values)
        # A test that singles out a few patients would be their record, so it says nothing. Gaps count for nobody.
        floor, sizes = patient_floor(values.shape[1]) / 2, table.sum(axis=1, where=~np.isnan(table))
        rest = np.count_nonzero(~np.isnan(values), axis=1)[self.owners] - sizes
        with_average_in_gaps(table)
        table[sizes < floor], table[rest < floor] = 0, 1
        return table

    def only(self, rules: Integers) -> tuple[Self, Integers]:
        """The candidates that some rules use, and those rules in terms of them."""
        used = np.union1d(rules, self.blank)
        kept = replace(self, tests=[self.tests[at] for at in used[:-1]], owners=self.owners[used])
        return kept, used.searchsorted(rules)

    def condition(self, rule: Integers) -> Condition:
        return all_of([self.tests[at] for at in rule if at != self.blank])


def firings(degrees: Degrees, rules: Integers) -> Degrees:
    """By (rule, patient): the product of each rule's degrees."""
    result = degrees[rules[:, 0]]
    for column in rules.T[1:]:
        result *= degrees[column]
    return result


def correlations(fired: Degrees, values: Degrees, weights: Degrees) -> Degrees:
    """Pearson's r between each row and `values`, times the spread of `values`."""
    shares = weights / weights.sum()
    spread = np.sqrt((np.square(fired) @ shares - np.square(fired @ shares)).clip(1e-6, None))
    return np.asarray(fired @ (shares * (values - values @ shares)) / spread)
