"""The reference's interval arithmetic: bounds on formulas and on terms. A span is a pair, least and greatest."""

import math
from functools import reduce
from itertools import product

from reference import FUNCTIONS, shape

from fuzzykb.model import Term

ANYTHING = (-math.inf, math.inf)


class Undefined(ArithmeticError):
    """A formula may have no finite value."""


class Unspecified(Exception):
    """The specification leaves this patient's result to a grid, or to the last digits of a float."""


def is_open(span):
    return span[0] != span[1]


def hull(spans):
    lows, highs = zip(*spans, strict=True)
    return min(lows), max(highs)


def endwise(function, spans):
    """For a function of a list of numbers that never falls as one of them rises."""
    return tuple(function([span[end] for span in spans]) for end in (0, 1))


def _over(function, *candidates):
    found = [function(*numbers) for numbers in product(*candidates)]
    return min(found), max(found)


def times(a, b):
    return _over(lambda x, y: x and y and x * y, a, b)


def _power(x, y):
    try:
        return math.pow(x, y)
    except OverflowError:
        return math.copysign(math.inf, x) if y % 2 == 1 else math.inf


def applied(function, spans):
    (low, high), last = spans[0], spans[-1]
    with_zero = [low, high, *[0.0] * (low <= 0 <= high)]
    is_whole = not is_open(last) and last[0] % 1 == 0
    if {
        "/": last[0] <= 0 <= last[1],
        "^": (low <= 0 <= high and last[0] < 0) or (low < 0 and not is_whole),
        "sqrt": low < 0,
        "ln": low <= 0,
    }.get(function):
        raise Undefined
    match function:
        case "*":
            return reduce(times, spans)
        case "/":
            return _over(lambda x, y: 0.0 if math.isinf(y) else x / y, *spans)
        case "^":
            return _over(_power, with_zero, last)
        case "neg" | "abs":
            return _over(FUNCTIONS[function], with_zero)
        case "exp":
            return _over(lambda x: math.exp(x) if x < 709.78 else math.inf, spans[0])
        case "round":
            return _over(
                lambda x: FUNCTIONS["round"](x, *last[: len(spans) - 1]) if abs(x) < 1e15 else x, spans[0]
            )
    return endwise(lambda numbers: FUNCTIONS[function](*numbers), spans)


def _degree(term, x):
    return float(shape(term, x)) if abs(x) < 1e30 else round(shape(term, math.copysign(1e30, x)), 20)


def term_bounds(term, span):
    """A shape turns only at one of its parameters, unless it is made of two others."""
    first, second = term.parameters[:2], term.parameters[2:]
    if term.shape == "two_gaussians":
        sides = [(first, [min(x, first[0]) for x in span]), (second, [max(x, second[0]) for x in span])]
        return times(*(term_bounds(Term("", "gaussian", own), side) for own, side in sides))
    if term.shape in ("sigmoid_product", "sigmoid_difference"):
        a, b = (term_bounds(Term("", "sigmoid", own), span) for own in (first, second))
        return (
            times(a, b) if term.shape == "sigmoid_product" else applied("abs", [(a[0] - b[1], a[1] - b[0])])
        )
    return _over(lambda x: _degree(term, x), [*span, *(x for x in term.parameters if span[0] < x < span[1])])
