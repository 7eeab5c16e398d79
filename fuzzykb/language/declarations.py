"""Reading `input` and `output` statements."""

import math
from dataclasses import replace
from typing import Any

from lark import Token

from fuzzykb.language.clauses import check_stray_keyword, read_clauses
from fuzzykb.language.codes import with_codes
from fuzzykb.language.histories import with_timing
from fuzzykb.language.limits import with_usual_values
from fuzzykb.language.risks import read_event
from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.substances import with_substance
from fuzzykb.language.tokens import Branch, label_of
from fuzzykb.model import Input, Number, Output, Reasoning
from fuzzykb.model.cells import CategoryFinder, CellReader, State, describe
from fuzzykb.model.names import RESULT_COLUMNS, Label, listed, name_key, show

_REASONINGS = {reasoning.split()[0]: reasoning for reasoning in Reasoning}
_NOT_FOR_DATES = ("unit", "measures", "one of", "range", "assume", "seen")
_FOR_FORMULAS = (
    "equation",
    "unit",
    "label",
    "rises with",
    "falls with",
    "assumed within",
    "high from",
    "predicts",
)


def read_input(scope: Scope, statement: Branch) -> Input:
    clauses, common = read_clauses(scope, statement)
    variable = Input(**common, optional="optional" in clauses, is_date="date" in clauses)
    for kind in (kind for kind in _NOT_FOR_DATES if kind in clauses and variable.is_date):
        scope.complain(clauses.pop(kind), f'A date takes no "{kind}".')
    variable = with_timing(scope, with_codes(scope, variable, clauses), clauses)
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
            check_stray_keyword(scope, code)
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
    clauses, common = read_clauses(scope, statement)
    name_token, key = parts_of(statement)[1], name_key(common["name"])
    if key in RESULT_COLUMNS:
        scope.complain(name_token, f'Results have a column of their own named "{key}". Rename this output.')
    if "equation" in clauses:
        for kind in [kind for kind in clauses if kind not in _FOR_FORMULAS]:
            scope.complain(clauses.pop(kind), f'An output that is a formula takes no "{kind}".')
        # The formula itself is read once every name is declared.
        return _with_number_clauses(
            scope, Output(**common, reasoning=Reasoning.SUGENO, formula=Number(0.0)), clauses
        )
    way = parts_of(clauses["by"])[1].lower() if "by" in clauses else None
    if way not in _REASONINGS:
        ways = listed([f'"by {reasoning}"' for reasoning in Reasoning], "or")
        if "by" not in scope.doubtful:
            scope.complain(name_token, f'An output needs a way of reasoning. Write {ways}, or "= FORMULA".')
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
    return _with_odds(scope, _with_number_clauses(scope, output, clauses), clauses)


def _with_number_clauses(scope: Scope, output: Output, clauses: dict[str, Branch]) -> Output:
    if clause := clauses.get("assumed within"):
        output = replace(output, tolerance=scope.number(parts_of(clause)[1]))
        if output.categories or (output.tolerance or 0) < 0:
            scope.complain(clause, '"assumed within" takes a distance of 0 or more, on a numeric output.')
    for kind in (kind for kind in ("high from", "predicts") if kind in clauses and output.categories):
        scope.complain(clauses.pop(kind), f'"{kind}" is for a number, and {output.name} has classes.')
    if clause := clauses.get("high from"):
        output = replace(output, high_from=scope.number(parts_of(clause)[1]))
    if clause := clauses.get("predicts"):
        output = replace(output, event=read_event(scope, clause))
    return output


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
    return _with_head_starts(scope, output, clauses["favour"]) if "favour" in clauses else output


def _with_head_starts(scope: Scope, output: Output, clause: Branch) -> Output:
    if not output.gives_probabilities or output.threshold or len(output.categories) < 3:
        scope.complain(
            clause, '"favour" is for three or more classes with probabilities, in place of "choose".'
        )
        return output
    head_starts: dict[Label, float] = {}
    for word, _, number in map(parts_of, parts_of(clause)[1:]):
        if (label := scope.category(output, word)) in head_starts:
            scope.complain(word, f'"{show(label)}" is favoured twice.')
        elif label is not None:
            head_starts[label] = scope.number(number)
    in_order = sorted(head_starts.items(), key=lambda pair: output.position(pair[0]))
    return replace(output, head_starts=tuple(in_order))
