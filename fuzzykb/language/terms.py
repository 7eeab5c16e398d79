"""Reading `term` statements."""

from itertools import pairwise

from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.tokens import Branch, text_of, tokens_in
from fuzzykb.model import Term
from fuzzykb.model.names import counted, listed, show
from fuzzykb.model.variables import SHAPES


def read_term(scope: Scope, statement: Branch) -> Term:
    keyword, name, shape_token, *arguments = parts_of(statement)
    shape = shape_token.lower()
    paired = arguments[0].data == "point"
    numbers = [number for point in arguments for number in parts_of(point)] if paired else arguments
    spans = tuple((tokens[0].start_pos or 0, tokens[-1].end_pos or 0) for tokens in map(tokens_in, numbers))
    term = Term(text_of(name), shape, tuple(map(scope.number, numbers)), keyword.line, spans)
    scope.check_commas(arguments)
    if shape not in SHAPES:
        scope.unknown(shape_token, f'"{shape_token}" is not a shape.', SHAPES, "The shapes are")
    elif problem := shape_problem(term, paired):
        scope.complain(shape_token, problem)
    return term


def shape_problem(term: Term, paired: bool) -> str | None:
    """What is wrong with a term's numbers. `paired` says whether they were written as points."""
    values, names = term.parameters, SHAPES[term.shape]
    if term.shape == "points":
        if not paired or len(values) < 4:
            return "points takes two or more pairs of a value and a degree: points((90, 0), (120, 1))."
        if any(left >= right for left, right in pairwise(values[::2])):
            return "The values of a point list must go from smallest to largest, each once."
        return None if all(0 <= degree <= 1 for degree in values[1::2]) else "A degree is between 0 and 1."
    if paired or len(values) != len(names):
        return f"{term.shape} takes {counted(len(names), 'number')}: {listed(names)}."
    for name, value in zip(names, values, strict=True):
        if name.endswith(("sigma", "width", "steepness")) and value <= 0:
            return f"A {term.shape}'s {name} must be more than 0."
        if name.endswith("slope") and value == 0:
            return f"A {term.shape}'s {name} can't be 0."
    if names[0].endswith(("centre", "value")) or (term.shape == "concave" and values[0] != values[1]):
        return None
    if list(values) != sorted(values):
        ordered = ", ".join(map(show, sorted(values)))
        return f"These numbers are out of order. Did you mean {term.shape}({ordered})?"
    if values[0] == values[-1]:
        return f'This term has no width. For a sharp limit, compare in the rule: "x >= {show(values[0])}".'
    return None
