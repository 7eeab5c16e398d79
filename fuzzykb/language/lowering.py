"""Statements to a model, with every check that keeps a typo from changing the meaning."""

import re
from dataclasses import replace

from lark import Token

from fuzzykb.errors import RulesError
from fuzzykb.graph import RuleGraph
from fuzzykb.language.assembly import assemble
from fuzzykb.language.clauses import read_clauses
from fuzzykb.language.declarations import read_input, read_output
from fuzzykb.language.histories import resolve_windows
from fuzzykb.language.lookup import check_subjects
from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.source import RuleFileError, Source
from fuzzykb.language.substances import read_substance
from fuzzykb.language.syntax import parse
from fuzzykb.language.terms import read_term
from fuzzykb.language.tokens import Branch, text_of
from fuzzykb.language.used_files import Chain
from fuzzykb.language.using import read_uses
from fuzzykb.language.versions import NEWEST_FORMAT
from fuzzykb.model import Condition, Input, Let, Number, RuleBase, Variable
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.names import RESULT_COLUMNS, name_key
from fuzzykb.model.variables import Origin

_FORMAT_LINE = re.compile(r"^[^\S\n]*format\s+(\d{1,9})\b", re.IGNORECASE | re.MULTILINE)


def read_model(source: Source, chain: Chain | None = None) -> RuleBase:
    """The model that a text describes, or a `RuleFileError` with every problem in it.

    `chain` leads to a file that another uses.
    """
    # A newer file would give a flood of syntax errors that hide the one cause.
    if (stated := _FORMAT_LINE.search(source.text)) and int(stated[1]) > NEWEST_FORMAT:
        message = (
            f"This file is in format {stated[1]}, and the newest known is {NEWEST_FORMAT}. Upgrade fuzzykb."
        )
        raise RuleFileError(source, [source.problem_at(stated.start(1), len(stated[1]), message)])
    syntax = parse(source)
    if not syntax.statements and not syntax.problems:
        raise RulesError(
            f"{source.name} holds no rules. If `fuzzykb learn ... > FILE` made it, that command failed.",
            file=source.name,
        )
    scope = Scope(syntax, source.text)
    places = _declare(scope, syntax.statements)
    borrowed = read_uses(scope, syntax.statements, chain or Chain((source,), read_model), places)
    resolve_windows(scope, syntax.statements)
    model = assemble(scope, syntax.statements, borrowed)
    _check_whole(scope, model, places, syntax.statements)
    if not model.outputs and not scope.problems:
        message = (
            'This file has no output. Declare one, as in "output risk one of low, high by single winner".'
        )
        scope.problems.append(source.problem_at(len(source.text.rstrip()) - 1, 1, message))
    if scope.problems:
        raise RuleFileError(source, scope.problems, scope.variables.values())
    return model


def _declare(scope: Scope, statements: list[Branch]) -> dict[str, Token]:
    """Put every variable in scope first, so that statements may come in any order. Gives their places."""
    places = {}
    owner: Variable | None = None
    after_failure = False
    for statement in statements:
        if statement.data == "substance":
            read_substance(scope, statement)
    outputs = {name_key(text_of(parts_of(s)[1])) for s in statements if s.data == "output"}
    for statement in statements:
        parts = parts_of(statement)
        if statement.data == "term":
            owner = _with_term(scope, owner, statement, after_failure)
        elif statement.data == "table" and name_key(text_of(parts[1])) in outputs:
            owner, after_failure = None, False
        elif statement.data in ("input", "let", "output", "table", "definition"):
            name = text_of(parts[1])
            owner = _read_variable(scope, statement)
            if not name_key(name):
                scope.complain(parts[1], "A name can't be empty.")
            if not scope.is_first(parts[1], "variable", name, f'The name "{name}", in any letter case,'):
                owner = None
            elif statement.data == "definition":
                scope.conditions[name_key(name)] = statement
            places[name] = parts[1]
            after_failure = owner is None and statement.data != "definition"
            if after_failure:
                scope.doubtful.add(name_key(name))
        else:
            owner, after_failure = None, statement.data == "damaged"
        if owner:
            scope.variables[name_key(owner.name)] = owner
    return places


def _read_variable(scope: Scope, statement: Branch) -> Variable | None:
    """A formula is read later, once every name is declared."""
    if statement.data in ("input", "output"):
        return (read_input if statement.data == "input" else read_output)(scope, statement)
    if statement.data == "definition":
        return None
    origin = Origin.TABLE if statement.data == "table" else None
    return Let(**read_clauses(scope, statement)[1], formula=Number(0.0), origin=origin)


def _with_term(
    scope: Scope, owner: Variable | None, statement: Branch, after_failure: bool
) -> Variable | None:
    term, place = read_term(scope, statement), parts_of(statement)[1]
    if owner is None or owner.origin:
        scope.doubtful.add(name_key(term.name))
        if not after_failure:
            scope.complain(
                place, "A term goes directly under the input, formula or output that it describes."
            )
    elif owner.categories:
        scope.complain(place, f"Terms describe numbers, and {owner.name} holds categories.")
    elif isinstance(owner, Input) and owner.is_date:
        scope.complain(place, f"Terms describe numbers, and {owner.name} is a date.")
    elif not name_key(term.name):
        scope.complain(place, "A name can't be empty.")
    elif scope.is_first(place, ("term", owner.name), term.name, f'The term "{term.name}" of {owner.name}'):
        return replace(owner, terms=(*owner.terms, term))
    return owner


def _check_whole(scope: Scope, model: RuleBase, places: dict[str, Token], statements: list[Branch]) -> None:
    graph = RuleGraph(model)
    for cycle in graph.cycles():
        first = next(at for at, node in enumerate(cycle) if node.kind == "variable")
        loop = cycle[first:] + cycle[: first + 1]
        path = " -> ".join(f"rule {node.name}" if node.kind == "rule" else node.name for node in loop)
        scope.complain(places[loop[0].name], f"{loop[0].name} depends on itself: {path}.")
    check_subjects(scope, graph, statements)
    if _rests_on_output(graph, model.applies):
        place = next(
            statement for kind in ("applies", "use") for statement in statements if statement.data == kind
        )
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
