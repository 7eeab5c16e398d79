"""Formulas and conditions, lowered over intervals."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import assert_never

from fuzzykb.model import (
    And,
    AtLeast,
    Between,
    Call,
    Choice,
    Compare,
    Condition,
    Formula,
    Input,
    Is,
    IsMissing,
    Let,
    Not,
    Number,
    Or,
    Output,
    Ref,
    RuleBase,
    Term,
    Variable,
)
from fuzzykb.model.expressions import children
from fuzzykb.model.landmarks import corners
from fuzzykb.model.shorthands import Count
from fuzzykb.program import intervals
from fuzzykb.program import operations as op
from fuzzykb.program.calendar import whole_months
from fuzzykb.program.crisp_tests import MIRRORED, stretch_of
from fuzzykb.program.functions import Builder, Scalar, label
from fuzzykb.program.intervals import ANYTHING, Interval, choose, falling, point, rising, slack
from fuzzykb.program.norms import CONJUNCTIONS, DISJUNCTIONS, ranked
from fuzzykb.program.shapes import HEDGES, degree_of

_ONE = point(1.0)


@dataclass
class Scope:
    """What is known of each variable. A category's value is its code, and `absent` holds truths.

    An `exact` scope is for complete patients. It notes in `doubts` where they meet an unknown after all.
    """

    builder: Builder
    model: RuleBase
    values: dict[str, Interval]
    absent: dict[str, Interval]
    exact: bool = False
    usual_first: bool = False
    # For each output with classes, each class's degree.
    classes: dict[str, list[Interval]] = field(default_factory=dict)
    results: dict[Formula, Interval] = field(default_factory=dict)
    doubts: list[Scalar] = field(default_factory=list)
    _done: dict[str, Interval] = field(default_factory=dict)
    _degrees: dict[Hashable, Interval] = field(default_factory=dict)

    def at(self, name: str, value: Scalar) -> Scope:
        """For conditions on one variable alone, with that variable at one value."""
        return replace(self, values={name: point(value)}, results={}, _degrees={})

    def unknown_where(self, truth: Scalar, span: Interval, limits: Interval = ANYTHING) -> Interval:
        if self.exact:
            self.doubts.append(truth)
            return span
        return choose(truth, limits, span)

    def define(self, let: Let) -> None:
        self.values[let.name], self._done[let.name] = self.result(let.formula), self.was_done(let.formula)
        name_ends(self.values[let.name], let.name)

    def result(self, formula: Formula) -> Interval:
        """A whole formula's value. Where that is not finite, it could be anything."""
        if isinstance(formula, Number | Ref):
            return self._formula(formula)[0]
        if formula not in self.results:
            span, undefined = self._formula(formula)
            overflows = False if _is_finite(formula) else intervals.is_infinite(span)
            self.results[formula] = self.unknown_where(op.either(undefined, overflows), span)
        return self.results[formula]

    def _formula(self, formula: Formula) -> tuple[Interval, Scalar]:
        """With where it may be undefined."""
        match formula:
            case Number(value):
                return point(float(value)), False
            case Ref(name):
                return self.values[name], False
            case Choice(condition, when_true, when_false):
                degree = self.degree(condition)
                (yes, bad_yes), (no, bad_no) = self._formula(when_true), self._formula(when_false)
                undefined = op.either(op.both(degree.high > 0.0, bad_yes), op.both(degree.low < 1.0, bad_no))
                return _one_of(degree, yes, no), undefined
            case Call(function, arguments):
                if function in ("+", "*"):
                    numbers = [part.value for part in arguments if isinstance(part, Number)]
                    others = [part for part in arguments if not isinstance(part, Number)]
                    arguments = (*others, Number(sum(numbers) if function == "+" else math.prod(numbers)))
                spans, flags = zip(*map(self._formula, arguments), strict=True)
                span, undefined = _applied(function, spans)
                return span, op.either(*flags, undefined)
        assert_never(formula)

    def degree(self, condition: Condition | None, output: Output | None = None) -> Interval:
        """`output` chooses the operators. Without one the condition is crisp, and they all agree."""
        match condition:
            case None:
                return _ONE
            case Not(part):
                return _complement(self.degree(part, output))
            case And(parts):
                norm = CONJUNCTIONS[output.and_operator if output else "minimum"]
                return reduce(partial(rising, norm), [self.degree(part, output) for part in parts])
            case Or(parts):
                norm = DISJUNCTIONS[output.or_operator if output else "maximum"]
                return reduce(partial(rising, norm), [self.degree(part, output) for part in parts])
            case AtLeast(count, parts):
                return rising(
                    lambda *degrees: ranked(count, degrees), *(self.degree(p, output) for p in parts)
                )
            case IsMissing(name, negated):
                degree = rising(op.number, self.absent[name])
                return _complement(degree) if negated else degree
            case Is() | Compare() | Between():
                if condition not in self._degrees:
                    degree = self._test(condition)
                    if not isinstance(condition, Compare) and condition.negated:
                        degree = _complement(degree)
                    done = self.was_done(condition)
                    self._degrees[condition] = degree if done is _ONE else rising(op.minimum, degree, done)
                return self._degrees[condition]
        assert_never(condition)

    def membership(self, variable: Variable, term: Term) -> Interval:
        def snapped(x: Scalar) -> Scalar:
            for corner in corners(term):
                x = op.select(op.absolute(x - corner) <= slack(corner), float(corner), x)
            return x

        value = self.values[variable.name]
        # A BMI of 25 on paper must not fire `falls(20, 25)` by a rounding error's worth.
        if not isinstance(variable, Input) and term.shape != "gaussian":
            value = rising(snapped, value)
        degree = degree_of(term, value)
        name_ends(degree, f"{variable.name} is {term.name}")
        return degree

    def _test(self, test: Is | Compare | Between) -> Interval:
        if stretch := stretch_of(test, self.model, self.usual_first):
            value = self.result(stretch.subject)
            if self.exact and isinstance(test, Is):
                return point(op.number(op.equal(value.low, stretch.low + 0.5)))
            return rising(op.number, stretch.holds(value))
        match test:
            case Is(name, word, _, hedges, reach):
                variable = self.model.variables[name]
                if variable.categories:
                    degree = self.classes[name][variable.position(word)]
                else:
                    term = variable.term(word).reaching(reach)
                    assert term, "the language refuses a reach that the term lacks"
                    degree = self.membership(variable, term)
                for hedge in reversed(hedges):
                    degree = rising(HEDGES[hedge], degree)
                return degree
            case Between(subject, low, high):
                return rising(op.minimum, self._reaches(subject, low), self._reaches(high, subject))
            case Compare(left, "<" | "<=" as operator, right):
                return self._test(Compare(right, MIRRORED[operator], left))
            case Compare(left, "=", right):
                return self._test(Between(left, right, right))
            case Compare(left, operator, right):
                return (
                    _complement(self._reaches(right, left)) if operator == ">" else self._reaches(left, right)
                )
        assert_never(test)

    def _reaches(self, value: Formula, limit: Formula) -> Interval:
        ends = self.result(limit)
        return rising(
            lambda x, end: op.number(x >= end - slack(end)), self.result(value), Interval(*ends[::-1])
        )

    def was_done(self, expression: Formula | Is | Compare | Between) -> Interval:
        """0 where an expression needs an optional test that was not done."""
        if isinstance(expression, Ref | Is):
            variable = self.model.variables[expression.variable]
            if isinstance(variable, Input) and variable.optional:
                return self.degree(IsMissing(variable.name, True))
            return self._done.get(variable.name, _ONE)
        parts = [self.was_done(part) for part in children(expression) if isinstance(part, Formula)]
        if all(part is _ONE for part in parts):
            return _ONE
        if isinstance(expression, Choice):
            return _one_of(self.degree(expression.condition), *parts)
        return rising(op.minimum, *parts)

    def needs_optional(self, name: str) -> bool:
        return self.was_done(Ref(name)) is not _ONE


def name_ends(span: Interval, words: str) -> None:
    if span.is_point:
        label(span.low, words)
    else:
        label(span.low, f"least {words}")
        label(span.high, f"greatest {words}")


def _is_finite(formula: Formula) -> bool:
    """For a table of plain numbers or a count, which needs no test of its result."""
    if isinstance(formula, Choice):
        return _is_finite(formula.when_true) and _is_finite(formula.when_false)
    return isinstance(formula, Number | Count)


def _complement(degree: Interval) -> Interval:
    return falling(lambda d: 1.0 - d, degree)


def _one_of(condition: Interval, yes: Interval, no: Interval) -> Interval:
    """Either branch, where the condition is open."""
    hull = Interval(op.minimum(yes.low, no.low), op.maximum(yes.high, no.high))
    return choose(
        condition.low > 0.0, yes, no if condition.is_point else choose(condition.high > 0.0, hull, no)
    )


def _applied(function: str, spans: tuple[Interval, ...]) -> tuple[Interval, Scalar]:
    """A function's value, and where it may be undefined. A sum or a product ends with its constant part."""
    x = spans[0]
    match function:
        case "+":
            total = intervals.summed(spans)
            return total, intervals.has_nan(total)
        case "*":
            return intervals.scaled(reduce(intervals.product, spans[:-1] or [_ONE]), spans[-1].low), False
        case "neg":
            return intervals.scaled(x, -1.0), False
        case "/":
            return intervals.quotient(*spans)
        case "^" if type(spans[1].low) is float and spans[1].is_point and spans[1].low == 2:
            return rising(lambda size: size * size, intervals.size(x)), False  # ten times as quick
        case "^":
            return intervals.raised(*spans)
        case "min" | "max":
            # Back ends differ in what they make of a NaN here.
            joined = rising(op.minimum if function == "min" else op.maximum, *spans)
            return joined, op.any_of(map(intervals.has_nan, spans))
        case "abs":
            return intervals.size(x), False
        case "sqrt":
            return rising(lambda end: op.sqrt(op.maximum(end, 0.0)), x), op.not_(x.low >= 0.0)
        case "exp":
            return rising(op.exp, x), False
        case "ln":
            return rising(lambda end: op.log(op.select(end > 0.0, end, 1.0)), x), op.not_(x.low > 0.0)
        case "round":
            return intervals.rounded(x, spans[1].low if spans[1:] else 0), False
        case "floor":
            # As on paper, where 0.3 / 0.1 is 3 and not just under it.
            return rising(lambda end: op.floor(end + op.minimum(slack(end), 1e-6)), x), False
        case "months":
            return whole_months(*spans)
    raise ValueError(f"{function} is not a function")
