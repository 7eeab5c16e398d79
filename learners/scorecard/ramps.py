"""The conditions that a scorecard chooses from: ramps between quantiles, and categories."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fuzzykb.learners.common.candidates import Degrees, degrees_of
from fuzzykb.learners.common.floors import inner_span
from fuzzykb.learners.common.partitions import landmarks
from fuzzykb.learners.common.rounding import round_terms
from fuzzykb.learners.finishing.blanks import BLANK_OR_NOT
from fuzzykb.model import Input, Is, Term
from fuzzykb.model.cells import Floats, Integers

_KNOTS = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)
# The ramps near one in use lie on a grid with this many steps along it, and one more beyond each end.
_FINER_STEPS = 5
_RISING = {1: ("high",), 2: ("high", "very_high"), 3: ("raised", "high", "very_high")}
_FALLING = {1: ("low",), 2: ("low", "very_low"), 3: ("lowish", "low", "very_low")}

Span = tuple[float, ...]


class Ramp(NamedTuple):
    """A degree that rises over `span` of the input at `owner`, or else the degree of a `declared` word.

    `narrowness` is 0 for a word or an input's widest ramp, nears 1 for the narrowest, and is 1 off the knots.
    """

    owner: int
    span: Span
    narrowness: float = 0.0
    declared: Is | None = None


class Part(NamedTuple):
    """A position among the ramps, or with `flipped` its opposite."""

    test: int
    flipped: bool = False


Premise = tuple[Part, ...]


class Ramps:
    """`tests` starts with the ramps between each input's quantiles, and grows as `finer` is asked."""

    def __init__(self, inputs: tuple[Input, ...], values: Floats, patients: Integers | None = None) -> None:
        self.inputs, self.values, self._patients = inputs, values, patients
        self._inner_spans: dict[int, tuple[float, float]] = {}
        self.tests: list[Ramp] = []
        self._ordered = [np.sort(column[~np.isnan(column)]) for column in values]
        for at, (variable, column) in enumerate(zip(inputs, values, strict=True)):
            # An expert's falling term is on offer as its opposite, so that every span rises.
            for term in variable.terms:
                span = term.parameters if term.shape in ("rises", "falls") else ()
                self.tests.append(Ramp(at, span, 0.0, Is(variable.name, term.name, term.shape == "falls")))
            # The first of two categories is just the opposite of the second.
            for category in variable.categories[len(variable.categories) == 2 :]:
                self.tests.append(Ramp(at, (), 0.0, Is(variable.name, category.label)))
            knots = [] if variable.categories or variable.terms else landmarks(column, _KNOTS, patients)
            for a, b in combinations(range(len(knots)), 2):
                self.tests.append(Ramp(at, (knots[a], knots[b]), 1 - (b - a) / (len(knots) - 1)))
        self._places = {(test.owner, test.span): at for at, test in enumerate(self.tests)}

    def degrees(self, tests: list[int], values: Floats) -> Degrees:
        """By (test, patient), and NaN where the value is unknown."""
        table = np.empty((len(tests), values.shape[1]), np.float32)
        ramps, rows_of = [self.tests[at] for at in tests], dict[int, list[int]]()
        for row, ramp in enumerate(ramps):
            if ramp.declared:
                table[row] = degrees_of(ramp.declared, self.inputs[ramp.owner], values[ramp.owner])
            else:
                rows_of.setdefault(ramp.owner, []).append(row)
        for owner, rows in rows_of.items():
            starts, ends = np.array([ramps[row].span for row in rows]).T[:, :, None]
            table[rows] = ((values[owner] - starts) / (ends - starts)).clip(0, 1)
        return table

    def premise_degrees(self, premises: list[Premise], values: Floats) -> Degrees:
        """By (premise, patient), and NaN where a value is unknown."""
        tests = list(dict.fromkeys(part.test for premise in premises for part in premise))
        table = self.degrees(tests, values)
        if premises == [(Part(test),) for test in tests]:
            return table
        by_test, rows = dict(zip(tests, table, strict=True)), np.ones((len(premises), table.shape[1]), "f4")
        for row, premise in zip(rows, premises, strict=True):
            for test, flipped in premise:
                row *= 1 - by_test[test] if flipped else by_test[test]
        return rows

    def smooth_basis(self, table: Degrees) -> tuple[Degrees, Degrees]:
        """From the degrees of the first tests: the slopes, and then the bends.

        A slope is a word, or roughly a number's rank. Its bends turn it at the middle, or toward its own scale.
        """
        slopes, bends, steps, widest = [], [], dict[int, list[int]](), {}
        for at, ramp in enumerate(self.tests[: len(table)]):
            own = steps.setdefault(ramp.owner, [])
            if ramp.declared:
                slopes.append(table[at])
            elif not own or self.tests[own[-1]].span[1] == ramp.span[0]:
                own.append(at)
            if not ramp.narrowness:
                widest[ramp.owner] = table[at]
        for owner, own in steps.items():
            if own:
                slopes.append(table[own].mean(axis=0))
            if len(own) > 2:
                lower, upper = np.array_split(table[own], 2)
                bends += [lower.mean(axis=0) - upper.mean(axis=0), widest[owner] - slopes[-1]]
        return np.array(slopes), np.array(bends, np.float32).reshape(-1, table.shape[1])

    def finer(self, test: int) -> list[int]:
        """The ramps on a finer grid of values around one. None ends among the few most extreme patients."""
        owner, span, _, declared = self.tests[test]
        if declared:
            return []
        if owner not in self._inner_spans:
            self._inner_spans[owner] = inner_span(self.values[owner], self._patients)
        ordered, (low, high) = self._ordered[owner], self._inner_spans[owner]
        # Each mark is a patient's value. The nudge keeps float noise from choosing between two.
        places = span[0] + (span[1] - span[0]) * (np.arange(-1, _FINER_STEPS + 2) / _FINER_STEPS - 1e-7)
        above = ordered.searchsorted(places).clip(1, len(ordered) - 1)
        grid = ordered[above - (places - ordered[above - 1] < ordered[above] - places)].tolist()
        found = []
        for other in combinations(sorted({*span, *(mark for mark in grid if low <= mark <= high)}), 2):
            found.append(self._places.setdefault((owner, other), len(self.tests)))
            if found[-1] == len(self.tests):
                self.tests.append(Ramp(owner, other, 1.0))
        return found

    def is_negative(self, part: Part) -> bool:
        """Whether a part can only be worded with "not". A ramp below the typical patient is never "high"."""
        owner, span, _, declared = self.tests[part.test]
        if declared:
            categories = self.inputs[owner].categories
            return declared.negated != part.flipped and (len(categories) != 2 or categories == BLANK_OR_NOT)
        middle = float(self._ordered[owner][len(self._ordered[owner]) // 2])
        return span[0] >= middle if part.flipped else span[1] <= middle and span[0] < middle

    def worded(self, parts: list[Part]) -> tuple[tuple[Input, ...], dict[Part, Is]]:
        """The inputs with just the terms that some parts need, honestly named, and each part as a condition."""
        inputs: list[Input] = []
        words: dict[Part, Is] = {}
        for at, variable in enumerate(self.inputs):
            own = [part for part in parts if self.tests[part.test].owner == at]
            if variable.categories or variable.terms:
                words |= {part: self._as_declared(variable, part) for part in own}
                inputs.append(variable)
                continue
            shapes = {
                part: (
                    "falls" if part.flipped != self.is_negative(part) else "rises",
                    self.tests[part.test].span,
                )
                for part in own
            }
            terms = _named(set(shapes.values()))
            words |= {
                p: Is(variable.name, terms[shape].name, self.is_negative(p)) for p, shape in shapes.items()
            }
            inputs.append(replace(variable, terms=round_terms(tuple(terms.values()), self.values[at])))
        return tuple(inputs), words

    def _as_declared(self, variable: Input, part: Part) -> Is:
        test = self.tests[part.test].declared
        assert test, "an input with words of its own has no other ramps"
        if part.flipped and len(variable.categories) == 2:
            return replace(test, word=variable.categories[0].label)
        return replace(test, negated=test.negated != part.flipped)


def _named(shapes: set[tuple[str, Span]]) -> dict[tuple[str, Span], Term]:
    """From the lowest term to the highest."""
    terms = {}
    for kind, names in (("falls", _FALLING), ("rises", _RISING)):
        spans = sorted((span for shape, span in shapes if shape == kind), key=lambda span: (sum(span), span))
        milder_first = names.get(len(spans)) or [f"{names[1][0]}_{at + 1}" for at in range(len(spans))]
        for span, name in zip(spans, milder_first[:: -1 if kind == "falls" else 1], strict=True):
            terms[kind, span] = Term(name, kind, span)
    return terms
