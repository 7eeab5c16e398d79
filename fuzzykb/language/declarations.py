"""Reading `input`, `output` and `term` statements."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

from lark import Token

from fuzzykb.language.limits import with_usual_values
from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.substances import with_substance
from fuzzykb.language.tokens import Branch, label_of, text_of, tokens_in
from fuzzykb.model import Category, Input, Output, Reasoning, Term
from fuzzykb.model.cells import CategoryFinder, CellReader, State, describe
from fuzzykb.model.names import RESULT_COLUMNS, counted, listed, name_key, show
from fuzzykb.model.variables import SHAPES

MOST_CATEGORIES = 10_000

_REASONINGS = {reasoning.split()[0]: reasoning for reasoning in Reasoning}
_SPELLINGS = {"categories": "one of", "reasoning": "by", "threshold": "choose", "tolerance": "assumed within"}


def read_input(scope: Scope, statement: Branch) -> Input:
    clauses, common = _read_clauses(scope, statement)
    variable = Input(**common, optional="optional" in clauses)
    if clause := clauses.get("measures"):
        variable = with_substance(scope, variable, clause)
    if clause := clauses.get("range"):
        if variable.categories:
            scope.complain(clause, "An input has either a range or categories, not both.")
        else:
            variable = replace(variable, range=_read_range(scope, clause))
    if clause := clauses.get("missing"):
        codes = parts_of(clause)[1:]
        variable = replace(variable, missing=tuple(map(label_of, codes)))
        scope.check_commas(codes, only_thousands=True)
        for code in codes:
            _check_stray_keyword(scope, code)
            if code in ("O", "o"):
                scope.complain(code, "This is the letter O. Did you mean the number 0?")
            if CategoryFinder(variable.categories).find(label_of(code)) is not None:
                scope.complain(
                    code, f'"{show(label_of(code))}" can\'t be both a category and a missing code.'
                )
    if clause := clauses.get("assume"):
        _, value, usual = parts_of(clause)
        variable = _with_assumption(scope, variable, value)
        if usual:
            variable = with_usual_values(scope, variable, usual)
    return variable


def _read_range(scope: Scope, clause: Branch) -> tuple[float, float] | None:
    _, start, end = parts_of(clause)
    low, high = scope.number(start), math.inf if isinstance(end, Token) else scope.number(end)
    if low >= high:
        scope.complain(clause, "A range goes from its smaller number to its larger one.")
        return None
    return low, high


def _with_assumption(scope: Scope, variable: Input, part: Any) -> Input:
    if variable.optional:
        scope.complain(
            part, "An optional input that is blank was not done, so nothing can be assumed for it."
        )
    if variable.categories:
        return replace(variable, assume=scope.category(variable, part))
    value, state = CellReader(variable).read(label_of(part))
    if state != State.KNOWN and not variable.optional:
        problem = "is a missing code" if state == State.MISSING else describe(variable, state)
        scope.complain(part, f"The value assumed for {variable.name} {problem}.")
    return replace(variable, assume=value)


def read_output(scope: Scope, statement: Branch) -> Output | None:
    clauses, common = _read_clauses(scope, statement)
    name_token, key = parts_of(statement)[1], name_key(common["name"])
    if key in RESULT_COLUMNS:
        scope.complain(name_token, f'Results have a column of their own named "{key}". Rename this output.')
    way = parts_of(clauses["by"])[1].lower() if "by" in clauses else None
    if way not in _REASONINGS:
        ways = listed([f'"by {reasoning}"' for reasoning in Reasoning], "or")
        if "by" not in scope.doubtful:
            scope.complain(name_token, f"An output needs a way of reasoning. Write {ways}.")
        return None
    output = Output(**common, reasoning=_REASONINGS[way])
    if not output.categories and output.reasoning in (Reasoning.SINGLE_WINNER, Reasoning.FIRST_MATCH):
        scope.complain(
            name_token, f'{output.reasoning.capitalize()} needs classes, as in "one of low, high".'
        )
        return None
    if output.reasoning == Reasoning.MAMDANI:
        if output.categories or "range" not in clauses:
            scope.complain(name_token, 'A Mamdani output is a number with a range, as in "range 0 to 100".')
            return None
        output = replace(output, range=_read_range(scope, clauses["range"]))
        if output.range and max(map(abs, output.range)) > 1e100:
            scope.complain(clauses["range"], "A Mamdani output's range must lie within the limit of 1e100.")
    elif "range" in clauses:
        scope.complain(clauses["range"], 'Only an input, or an output "by mamdani", has a range.')
    for operator in (clause for clause in clauses.values() if clause.data == "operator"):
        output = _with_operator(scope, output, operator)
    if clause := clauses.get("positive"):
        if output.categories:
            output = replace(output, positive=scope.category(output, parts_of(clause)[1]))
        else:
            scope.complain(clause, f"{output.name} is a number, so it has no positive class.")
    if clause := clauses.get("assumed within"):
        output = replace(output, tolerance=scope.number(parts_of(clause)[1]))
        if output.categories or (output.tolerance or 0) < 0:
            scope.complain(clause, '"assumed within" takes a distance of 0 or more, on a numeric output.')
    return _with_odds(scope, output, clauses)


def _with_operator(scope: Scope, output: Output, clause: Branch) -> Output:
    _, *words, step_token = parts_of(clause)
    step, choice = step_token.lower(), " ".join(words).lower()
    if step not in output.choices:
        scope.unknown(step_token, f'{output.name} has no "{step}" to choose.', output.choices)
    elif choice not in output.choices[step]:
        scope.unknown(
            words[0], f'"{" ".join(words)}" is not a way to compute "{step}".', output.choices[step]
        )
    else:
        return output.using(step, choice)
    return output


def _with_odds(scope: Scope, output: Output, clauses: dict[str, Branch]) -> Output:
    if clause := clauses.get("doubling"):
        doubling = scope.number(parts_of(clause)[1])
        if output.reasoning != Reasoning.POINTS or not output.categories:
            scope.complain(clause, 'Only an output with classes, "by points", has odds.')
        elif doubling <= 0:
            scope.complain(clause, "The points that double the odds must be more than 0.")
        output = replace(output, doubling=doubling)
    if clause := clauses.get("choose"):
        _, word, number = parts_of(clause)
        if not output.gives_probabilities:
            scope.complain(clause, 'A threshold needs probabilities: "by points doubling odds every 10".')
        elif not 0 < scope.number(number) < 1:
            scope.complain(number, "A threshold is a probability above 0 and below 1.")
        elif (label := scope.category(output, word)) is not None:
            output = replace(output, threshold=(label, scope.number(number)))
    return output


def _read_clauses(scope: Scope, statement: Branch) -> tuple[dict[str, Branch], dict[str, Any]]:
    """A declaration's clauses by their keyword, and the fields that every variable has."""
    keyword, name, *rest = parts_of(statement)
    clauses = {}
    for clause in rest:
        kind = _clause_name(clause)
        if scope.is_first(clause, keyword.start_pos, kind, f'"{kind}"'):
            clauses[kind] = clause
    common = {"name": text_of(name), "line": keyword.line}
    if "unit" in clauses:
        common["unit"] = text_of(parts_of(clauses["unit"])[1])
    if "one of" in clauses:
        common["categories"] = _read_categories(scope, clauses["one of"])
    return clauses, common


def _clause_name(clause: Branch) -> str:
    match clause.data:
        case "operator":
            return f"using ... for {parts_of(clause)[-1].lower()}"
        case "suggests":
            return f"{parts_of(clause)[0].lower()} suggests"
        case "trend":
            return f"{parts_of(clause)[0].lower()} with"
    return _SPELLINGS.get(clause.data, str(clause.data))


def _read_categories(scope: Scope, clause: Branch) -> tuple[Category, ...]:
    keyword, *entries = parts_of(clause)
    if len(entries) > MOST_CATEGORIES:
        scope.complain(keyword, f"This is over the limit of {MOST_CATEGORIES:,} categories.")
    categories = []
    owners: dict[object, Branch] = {}
    for entry in entries[:MOST_CATEGORIES]:
        parts = [part for part in parts_of(entry) if part is not None]
        for part in parts:
            label = label_of(part)
            _check_stray_keyword(scope, part)
            if not name_key(label):
                scope.complain(part, "A category can't be empty: an empty cell is a missing value.")
            elif any(owners.setdefault(key, entry) is not entry for key in (label, (name_key(label),))):
                scope.complain(part, f'"{show(label)}" is listed twice. Letter case makes no difference.')
        categories.append(Category(*map(label_of, parts)))
    return tuple(categories)


def _check_stray_keyword(scope: Scope, part: Any) -> None:
    if isinstance(part, Token) and part.lower() == "optional":
        scope.complain(part, 'Leave out the comma before "optional". If it is a value, put it in quotes.')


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
