"""The reference's box, and bounds on formulas and conditions: step 1 of docs/statuses.md, and half of step 2."""

import math
import re
from typing import NamedTuple

from reference import COMPARE, hedged, joined, on_paper
from reference_intervals import ANYTHING, Undefined, applied, endwise, hull, is_open, term_bounds

from fuzzykb.model import (
    And,
    AtLeast,
    Between,
    Call,
    Choice,
    Compare,
    Input,
    Is,
    IsMissing,
    Let,
    Not,
    Number,
    Or,
    Ref,
)

TRUE, FALSE, OPEN = (1, 1), (0, 0), (0, 1)


class Allowed(NamedTuple):
    """What a box allows an input: a span or a set of categories, with None for none, and bounds on `is missing`."""

    values: tuple | frozenset
    blank: tuple = FALSE

    @property
    def is_open(self):
        return is_open(self.blank) or len(set(self.values)) > 1


def read_cell(variable, cell):
    """Step 1: a cell's code, and what it allows."""
    words = frozenset(category.label for category in variable.categories)
    low, high = variable.bounds
    if cell is None:
        return "not_done" if variable.optional else "missing", Allowed(words or (low, high), TRUE)
    if words:
        return (
            ("known", Allowed(frozenset([cell])))
            if cell in words
            else ("unreadable", Allowed(words | {None}, OPEN))
        )
    code, span = "known", (cell, cell)
    if isinstance(cell, str):
        if not (limit := re.fullmatch(r"([<>])(=?)([-\d.]+)", cell)):
            return "unreadable", Allowed(ANYTHING, OPEN)
        far = math.inf if limit[1] == ">" else -math.inf
        near = float(limit[3]) if limit[2] else math.nextafter(float(limit[3]), far)
        code, span = "at_least" if far > 0 else "at_most", sorted((near, far))
    span = max(span[0], low), min(span[1], high)
    return (code, Allowed(span)) if span[0] <= span[1] else ("out_of_range", Allowed(ANYTHING, OPEN))


def opposite(degree):
    return 1 - degree[1], 1 - degree[0]


class Conditions:
    """`earlier` gives what later rules read of an output: a span, or a span for each class."""

    def __init__(self, model, box, earlier):
        self.model, self.box, self.earlier = model, box, earlier
        self._results = {}

    def result(self, formula):
        """A whole formula, which could be anything where it may have no finite value."""
        if formula not in self._results:
            try:
                low, high = self._span(formula)
                self._results[formula] = (low, high) if low < math.inf and high > -math.inf else ANYTHING
            except Undefined:
                self._results[formula] = ANYTHING
        return self._results[formula]

    def _span(self, formula):
        match formula:
            case Number(value):
                return value, value
            case Ref(name) if name in self.box:
                return self.box[name].values
            case Ref(name):
                variable = self.model.variables[name]
                return self.result(variable.formula) if isinstance(variable, Let) else self.earlier(variable)
            case Choice():
                return hull(map(self._span, self._branches(formula)))
        return applied(formula.function, [self._span(argument) for argument in formula.arguments])

    def _branches(self, choice):
        truths = set(self.degree(choice.condition, self.model.outputs[0]))
        return [choice.when_true if truth else choice.when_false for truth in truths]

    def degree(self, condition, output):
        match condition:
            case None:
                return TRUE
            case Not(part):
                return opposite(self.degree(part, output))
            case And(parts) | Or(parts):
                return endwise(
                    lambda d: joined(condition, output, d), [self.degree(p, output) for p in parts]
                )
            case AtLeast(count, parts):
                return endwise(lambda d: sorted(d)[-count], [self.degree(p, output) for p in parts])
            case IsMissing(name, negated):
                return opposite(self.box[name].blank) if negated else self.box[name].blank
            case Compare(left, sign, right):
                degree, needed = self._compared(left, sign, right), [left, right]
            case Between(value, low, high):
                degree = endwise(min, [self._compared(value, ">=", low), self._compared(value, "<=", high)])
                needed = [value, low, high]
            case Is(name, _, _, hedges):
                degree, needed = tuple(hedged(end, hedges) for end in self._is(condition)), [Ref(name)]
        degree = opposite(degree) if getattr(condition, "negated", False) else degree
        return endwise(min, [degree, *map(self.was_done, needed)])

    def _is(self, test):
        variable = self.model.variables[test.variable]
        if not variable.categories:
            span = self.result(Ref(test.variable))
            term = variable.term(test.word).reaching(test.reach)
            if not isinstance(variable, Input):
                span = [on_paper(x) if on_paper(x) in term.parameters else x for x in span]
            return term_bounds(term, span)
        if isinstance(variable, Input):
            words = self.box[test.variable].values
            return int(words == {test.word}), int(test.word in words)
        return self.earlier(variable)[test.word]

    def _compared(self, left, sign, right):
        if sign == "=":
            return endwise(min, [self._compared(left, own, right) for own in ("<=", ">=")])
        a, b = self.result(left), self.result(right)
        # Only a cell against a written number is compared to the last digit.
        if {type(self.model.variables[s.variable] if isinstance(s, Ref) else s) for s in (left, right)} != {
            Input,
            Number,
        }:
            a, b = map(on_paper, a), list(map(on_paper, b))
        truths = [COMPARE[sign](x, y) for x in a for y in b]
        return int(all(truths)), int(any(truths))

    def was_done(self, formula):
        """Whether every optional test that a formula needs was done."""
        match formula:
            case Ref(name) if isinstance(variable := self.model.variables[name], Let):
                return self.was_done(variable.formula)
            case Ref(name) if name in self.box and self.model.variables[name].optional:
                return opposite(self.box[name].blank)
            case Choice():
                return hull(map(self.was_done, self._branches(formula)))
            case Call(_, arguments):
                return endwise(min, list(map(self.was_done, arguments)))
        return TRUE
