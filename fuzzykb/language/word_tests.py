"""Reading a test of a variable against its words: its terms or its categories."""

from typing import Any

from lark import Token

from fuzzykb.language.scope import Scope
from fuzzykb.language.tokens import Part, label_of, spelt
from fuzzykb.model import (
    Compare,
    Condition,
    Is,
    Not,
    Number,
    Output,
    Reasoning,
    Variable,
)
from fuzzykb.model.names import name_key, show
from fuzzykb.model.shorthands import one_of

DEEPEST = 60
# This stands in for what could not be read, so that reading can go on. No model holds it.
NO_CONDITION = Compare(Number(0.0), "=", Number(0.0))


def read_is(scope: Scope, parts: list[Any]) -> Condition:
    name, negation, *hedges, reach_token, word = parts
    variable: Variable | None = scope.variable(name)
    if variable is None or too_deep(scope, name, len(hedges)):
        return NO_CONDITION
    reach = " ".join(reach_token.lower().split()) if reach_token else None
    if variable.categories:
        label = scope.category(variable, word)
        if reach:
            scope.complain(
                reach_token, f'Categories have no order. Join them with "or" in place of "{reach}".'
            )
    else:
        label = read_term_name(scope, variable, word)
        if label is not None and variable.term(label).reaching(reach) is None:
            edge = "rising" if reach == "at least" else "falling"
            scope.complain(reach_token, f'"{reach}" needs a term with a straight {edge} edge.')
    if label is None:
        return NO_CONDITION
    return Is(variable.name, label, negation is not None, tuple(hedge.lower() for hedge in hedges), reach)


def read_one_of(scope: Scope, parts: list[Any]) -> Condition:
    name, negation, *words = parts
    variable: Variable | None = scope.variable(name)
    if variable is None:
        return NO_CONDITION
    labels = []
    for word in words:
        label = (
            scope.category(variable, word) if variable.categories else read_term_name(scope, variable, word)
        )
        if label is not None and scope.is_first(word, name.start_pos, label, f'"{show(label)}"'):
            labels.append(label)
    if not labels:
        return NO_CONDITION
    test = one_of(variable.name, tuple(labels))
    return Not(test) if negation else test


def read_term_name(scope: Scope, variable: Variable, word: Part) -> str | None:
    label = label_of(word)
    names = [term.name for term in variable.terms]
    if found := next((name for name in names if name_key(name) == name_key(label)), None):
        return found
    if not isinstance(word, Token):
        example = f"{spelt(variable.name)} >= {show(label)}"
        scope.complain(word, f"{variable.name} is a number, so compare it with a sign, as in: {example}")
    else:
        example = f"term {spelt(label)} = rises(10, 20) for large values, or falls(10, 20) for small ones"
        advice = "" if names else f" Declare one under it, as in: {example}"
        message = f'{variable.name} has no term "{show(label)}".{advice}'
        scope.unknown(word, message, names, "Its terms are", (variable.name, show(label)))
    return None


def has_word(scope: Scope, variable: Variable, word: str) -> bool:
    is_term = any(name_key(term.name) == name_key(word) for term in variable.terms)
    return is_term or scope.find_category(variable, word) is not None


def is_graded(variable: Variable) -> bool:
    """Whether `variable is ...` can be partly true."""
    if isinstance(variable, Output) and variable.categories:
        return variable.reasoning == Reasoning.SINGLE_WINNER or variable.gives_probabilities
    return not variable.categories


def too_deep(scope: Scope, part: Part, depth: int) -> bool:
    if depth > DEEPEST:
        scope.complain(part, f'This is nested over the limit of {DEEPEST} levels. Name a part with "let".')
    return depth > DEEPEST
