"""Statements to a model, with every check that keeps a typo from changing the meaning."""

import re
from dataclasses import replace

from lark import Token

from fuzzykb.errors import FuzzyKBError
from fuzzykb.graph import RuleGraph
from fuzzykb.language.cases import read_case
from fuzzykb.language.declarations import read_input, read_output, read_term
from fuzzykb.language.expressions import read_crisp_condition, read_formula
from fuzzykb.language.limits import with_limits
from fuzzykb.language.rules import read_otherwise, read_rule
from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.source import RuleFileError, Source
from fuzzykb.language.substances import read_substance
from fuzzykb.language.syntax import parse
from fuzzykb.language.tokens import Branch, text_of
from fuzzykb.language.versions import NEWEST_FORMAT
from fuzzykb.model import Condition, Input, Let, Number, Output, RuleBase, Variable
from fuzzykb.model.expressions import all_of, variables_in
from fuzzykb.model.names import RESULT_COLUMNS, name_key
from fuzzykb.model.rulebase import Statement

_FORMAT_LINE = re.compile(r"^[^\S\n]*format\s+(\d{1,9})\b", re.IGNORECASE | re.MULTILINE)


def read_model(source: Source) -> RuleBase:
    """The model that a text describes, or a `RuleFileError` with every problem in it."""
    # A newer file would give a flood of syntax errors that hide the one cause.
    if (stated := _FORMAT_LINE.search(source.text)) and int(stated[1]) > NEWEST_FORMAT:
        message = (
            f"This file is in format {stated[1]}, and the newest known is {NEWEST_FORMAT}. Upgrade fuzzykb."
        )
        raise RuleFileError(source, [source.problem_at(stated.start(1), len(stated[1]), message)])
    syntax = parse(source)
    if not syntax.statements and not syntax.problems:
        raise FuzzyKBError(
            f"{source.name} holds no rules. If `fuzzykb learn ... > FILE` made it, that command failed."
        )
    scope = Scope(syntax, source.text)
    places = _declare(scope, syntax.statements)
    model = _read_uses(scope, syntax.statements)
    _check_whole(scope, model, places, syntax.statements)
    if not model.outputs and not scope.problems:
        message = (
            'This file has no output. Declare one, as in "output risk one of low, high by single winner".'
        )
        scope.problems.append(source.problem_at(len(source.text.rstrip()) - 1, 1, message))
    if scope.problems:
        raise RuleFileError(source, scope.problems)
    return model


def _declare(scope: Scope, statements: list[Branch]) -> dict[str, Token]:
    """Put every variable in scope first, so that statements may come in any order. Gives their places."""
    places = {}
    owner: Variable | None = None
    after_failure = False
    for statement in statements:
        if statement.data == "substance":
            read_substance(scope, statement)
    for statement in statements:
        parts = parts_of(statement)
        if statement.data == "term":
            owner = _with_term(scope, owner, statement, after_failure)
        elif statement.data in ("input", "let", "output"):
            name = text_of(parts[1])
            owner = _read_variable(scope, statement)
            if not name_key(name):
                scope.complain(parts[1], "A name can't be empty.")
            if not scope.is_first(parts[1], "variable", name, f'The name "{name}", in any letter case,'):
                owner = None
            places[name] = parts[1]
            after_failure = owner is None
            if after_failure:
                scope.doubtful.add(name_key(name))
        else:
            owner, after_failure = None, statement.data == "damaged"
        if owner:
            scope.variables[name_key(owner.name)] = owner
    return places


def _read_variable(scope: Scope, statement: Branch) -> Variable | None:
    if statement.data != "let":
        return (read_input if statement.data == "input" else read_output)(scope, statement)
    keyword, name, _, unit = parts_of(statement)
    return Let(text_of(name), unit and text_of(parts_of(unit)[1]), line=keyword.line, formula=Number(0.0))


def _with_term(
    scope: Scope, owner: Variable | None, statement: Branch, after_failure: bool
) -> Variable | None:
    term, place = read_term(scope, statement), parts_of(statement)[1]
    if owner is None:
        scope.doubtful.add(name_key(term.name))
        if not after_failure:
            scope.complain(
                place, "A term goes directly under the input, formula or output that it describes."
            )
    elif owner.categories:
        scope.complain(place, f"Terms describe numbers, and {owner.name} holds categories.")
    elif not name_key(term.name):
        scope.complain(place, "A name can't be empty.")
    elif scope.is_first(place, ("term", owner.name), term.name, f'The term "{term.name}" of {owner.name}'):
        return replace(owner, terms=(*owner.terms, term))
    return owner


def _read_uses(scope: Scope, statements: list[Branch]) -> RuleBase:
    def each(kind: str) -> list[Branch]:
        return [statement for statement in statements if statement.data == kind]

    for keyword, number in map(parts_of, each("format")):
        if scope.is_first(keyword, "format", "", "The format") and float(number) not in range(
            1, NEWEST_FORMAT + 1
        ):
            scope.complain(number, f"This fuzzykb reads formats 1 to {NEWEST_FORMAT}.")
    for statement in (*each("input"), *each("output")):
        keyword, name = parts_of(statement)[:2]
        if (found := scope.variables.get(name_key(text_of(name)))) and found.line == keyword.line:
            scope.variables[name_key(found.name)] = with_limits(scope, found, statement)
    lets = []
    for keyword, name, formula, _ in map(parts_of, each("let")):
        let, read = scope.variables.get(name_key(text_of(name))), read_formula(scope, formula)
        if isinstance(let, Let) and let.line == keyword.line:
            lets.append(replace(let, formula=read))
    limits = [read_crisp_condition(scope, parts_of(s)[1], '"applies when"') for s in each("applies")]
    fields = [part for statement in each("about") for part in parts_of(statement)[1:]]
    return RuleBase(
        inputs=tuple(variable for variable in scope.variables.values() if isinstance(variable, Input)),
        lets=tuple(lets),
        substances=tuple(scope.substances.values()),
        outputs=tuple(variable for variable in scope.variables.values() if isinstance(variable, Output)),
        rules=tuple(read_rule(scope, statement) for statement in each("rule")),
        defaults=tuple(filter(None, (read_otherwise(scope, statement) for statement in each("otherwise")))),
        applies=all_of(limits) if limits else None,
        cases=tuple(read_case(scope, statement) for statement in each("case")),
        about=tuple(
            (name.lower(), text_of(text)) for name, text in zip(fields[::2], fields[1::2], strict=True)
        ),
        statements=tuple(_place_of(s) for s in statements if s.data not in ("term", "damaged")),
    )


def _place_of(statement: Branch) -> Statement:
    keyword = next(part for part in parts_of(statement) if part is not None)
    fields = len(statement.children) // 2 if statement.data == "about" else 0
    return Statement(str(statement.data), keyword.start_pos, fields)


def _check_whole(scope: Scope, model: RuleBase, places: dict[str, Token], statements: list[Branch]) -> None:
    graph = RuleGraph(model)
    for cycle in graph.cycles():
        first = next(at for at, node in enumerate(cycle) if node.kind == "variable")
        loop = cycle[first:] + cycle[: first + 1]
        path = " -> ".join(f"rule {node.name}" if node.kind == "rule" else node.name for node in loop)
        scope.complain(places[loop[0].name], f"{loop[0].name} depends on itself: {path}.")
    if _rests_on_output(graph, model.applies):
        place = next(statement for statement in statements if statement.data == "applies")
        scope.complain(place, '"applies when" is judged before any rule, so it can\'t use an output.')
    taken = {
        name_key(column)
        for output in model.outputs
        for column in (
            *(f"{output.name}.{suffix}" for suffix in RESULT_COLUMNS),
            *(output.score_column(category) for category in output.categories),
        )
    }
    for output in model.outputs:
        if name_key(output.name) in taken:
            scope.complain(
                places[output.name], "Results have another column of this name. Rename this output."
            )


def _rests_on_output(graph: RuleGraph, condition: Condition | None) -> bool:
    reached = graph.upstream(*variables_in(condition))
    return any(output.name in reached for output in graph.model.outputs)
