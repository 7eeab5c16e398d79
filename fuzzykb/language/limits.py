"""Reading the clauses that say how far a file can be trusted: `usually`, `seen`, `suggests`, `rises with`."""

from dataclasses import replace
from typing import Any

from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.tokens import Branch, label_of
from fuzzykb.model import Input, Label, Output, Variable
from fuzzykb.model.familiarity import with_sides
from fuzzykb.model.names import show


def read_span(scope: Scope, span: Branch) -> tuple[float, float] | None:
    low, high = map(scope.number, parts_of(span))
    if low > high:
        scope.complain(span, "A span goes from its smaller number to its larger one.")
        return None
    return low, high


def with_usual_values(scope: Scope, variable: Input, clause: Branch) -> Input:
    """The `usually` after an input's `assume`."""
    _, *parts = parts_of(clause)
    is_span = getattr(parts[0], "data", None) == "span"
    if is_span == bool(variable.categories):
        example = "a list of its categories" if variable.categories else 'a span, as in "usually 85 to 180"'
        scope.complain(clause, f"The usual values of {variable.name} are {example}.")
        return variable
    usual: tuple[Any, ...]
    if is_span:
        usual = read_span(scope, parts[0]) or ()
        covers = (
            not usual or not isinstance(variable.assume, float) or usual[0] <= variable.assume <= usual[1]
        )
    else:
        labels = [scope.category(variable, part) for part in parts]
        usual = tuple(category.label for category in variable.categories if category.label in labels)
        covers = variable.assume in (*usual, None) or None in labels
    if not covers:
        scope.complain(
            clause, f"The assumed value, {show(variable.assume)}, must be one of the usual values."
        )
    return replace(variable, usually=usual)


def with_limits(scope: Scope, variable: Variable, statement: Branch) -> Variable:
    """The clauses that name other variables or their classes, once all of those are declared."""
    for clause in parts_of(statement)[2:]:
        if isinstance(variable, Input) and clause.data == "seen":
            variable = _with_seen(scope, variable, clause)
        elif isinstance(variable, Input) and clause.data == "suggests":
            variable = _with_suggested(scope, variable, clause, statement)
        elif isinstance(variable, Output) and clause.data == "trend":
            variable = _with_trend(scope, variable, clause)
    return variable


def _with_seen(scope: Scope, variable: Input, clause: Branch) -> Input:
    _, span, *groups = parts_of(clause)
    if variable.categories:
        scope.complain(clause, f'"seen" describes numbers, and {variable.name} holds categories.')
        return variable
    seen_in = []
    for group in groups:
        own, word = parts_of(group)[-2:]
        if (label := _class(scope, word)) is not None and (ends := read_span(scope, own)):
            scope.is_first(word, ("seen", variable.name), label, f'The span in "{show(label)}"')
            seen_in.append((label, *ends))
    return replace(variable, seen=read_span(scope, span), seen_in=tuple(seen_in))


def _with_suggested(scope: Scope, variable: Input, clause: Branch, statement: Branch) -> Input:
    side, *words = parts_of(clause)
    if not any(other.data == "seen" for other in parts_of(statement)[2:]):
        scope.complain(clause, f'"{side} suggests" is about values beyond a span: add "seen 40 to 200".')
    labels = tuple(label for word in words if (label := _class(scope, word)) is not None)
    if side.type == "HIGHER":
        return replace(variable, higher_suggests=labels)
    return replace(variable, lower_suggests=labels)


def _class(scope: Scope, word: Any) -> Label | None:
    outputs = [with_sides(variable) for variable in scope.variables.values() if isinstance(variable, Output)]
    for output in reversed(outputs):
        if (label := scope.find_category(output, label_of(word))) is not None:
            return label
    classes = [category.label for output in outputs for category in output.categories]
    scope.unknown(word, f'No output has the class "{show(label_of(word))}".', classes, "The classes are")
    return None


def _with_trend(scope: Scope, output: Output, clause: Branch) -> Output:
    way, *words = parts_of(clause)
    if output.categories and output.positive is None:
        example = '" or "'.join(f"positive {show(category.label)}" for category in output.categories[:-3:-1])
        scope.complain(clause, f'Say which class\'s risk {way.lower()}, as in "{example}".')
    names = []
    for word in words:
        variable = scope.variable(word, Input)
        if variable and len(variable.categories) > 2:
            scope.complain(word, f"The categories of {variable.name} have no order to rise or fall with.")
        elif variable and scope.is_first(word, ("trend", output.name), variable.name, variable.name):
            names.append(variable.name)
    if way.type == "RISES":
        return replace(output, rises_with=tuple(names))
    return replace(output, falls_with=tuple(names))
