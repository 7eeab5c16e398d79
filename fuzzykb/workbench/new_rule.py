"""A rule from the parts that were chosen in the page's form."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fuzzykb.errors import OptionError
from fuzzykb.language import Source
from fuzzykb.language.insertions import INPUTS, RULES, Insertions
from fuzzykb.language.source import Fix
from fuzzykb.language.spelling import free_name
from fuzzykb.language.variable_lines import variable_lines
from fuzzykb.language.writer import rule_lines
from fuzzykb.model import (
    And,
    Compare,
    Conclusion,
    Condition,
    Input,
    Is,
    IsMissing,
    Label,
    Number,
    Or,
    Output,
    Reasoning,
    Ref,
    Rule,
    RuleBase,
    Variable,
)
from fuzzykb.model.expressions import Not
from fuzzykb.model.names import name_key, show
from fuzzykb.model.variables import Origin

_SIGNS = ("<", "<=", "=", ">=", ">")
_AMOUNTS = {
    Reasoning.POINTS: "points",
    Reasoning.SINGLE_WINNER: "certainty",
    Reasoning.MAMDANI: "weight",
    Reasoning.SUGENO: "value",
}


@dataclass(frozen=True)
class Clause:
    """`test` is "is" or "is not" before a word, a sign before a number, or "missing", "known", "holds" or "fails"."""

    subject: str
    test: str
    value: str = ""


@dataclass(frozen=True)
class RuleParts:
    """As they were chosen or typed. With `first`, the rule goes before the output's others."""

    clauses: Sequence[Clause]
    output: str
    word: str = ""
    amount: str = ""
    joiner: str = "and"
    name: str = ""
    because: str = ""
    first: bool = False


def amount_for(output: Output) -> str | None:
    """What the number in a conclusion is called."""
    if output.reasoning == Reasoning.SUGENO and output.categories:
        return "score"
    return _AMOUNTS.get(output.reasoning)


def new_rule(source: Source, model: RuleBase, parts: RuleParts, declare: Callable[[str], Input]) -> list[Fix]:
    """The edits that add the rule, after those that `declare` any column that it reads."""
    named = {condition.name: condition for condition in model.conditions}
    subjects = dict.fromkeys(clause.subject for clause in parts.clauses)
    added = {name: declare(name) for name in subjects if name not in model.variables and name not in named}
    tests = [_condition(clause, {**model.variables, **added}, named) for clause in parts.clauses]
    condition = (And if parts.joiner == "and" else Or)(tuple(tests)) if tests[1:] else next(iter(tests), None)
    output = model.variables.get(parts.output)
    if not isinstance(output, Output):
        raise OptionError("choose the output that the rule is for.")
    taken = {name_key(rule.name) for rule in model.rules}
    name = parts.name.strip() or free_name(_name_for(parts.clauses), taken)
    rule = Rule(name, condition, _conclusions(output, parts), parts.because.strip() or None)

    insertions, lines = Insertions(source), rule_lines(rule, model)
    others = [other.line for other in model.rules_for(output) if other.origin != Origin.USE]
    place = insertions.before(others[0], lines) if parts.first and others else insertions.after(RULES, lines)
    return [*(insertions.after(INPUTS, variable_lines(variable)) for variable in added.values()), place]


def _condition(
    clause: Clause, variables: Mapping[str, Variable], named: Mapping[str, Condition]
) -> Condition:
    if clause.subject in named:
        return named[clause.subject] if clause.test == "holds" else Not(named[clause.subject])
    variable = variables[clause.subject]
    if clause.test in _SIGNS:
        return Compare(
            Ref(variable.name), clause.test, Number(_number(clause.value, f"limit for {variable.name}"))
        )
    if clause.test in ("missing", "known"):
        return IsMissing(variable.name, negated=clause.test == "known")
    return Is(variable.name, _word(variable, clause.value), negated=clause.test == "is not")


def _conclusions(output: Output, parts: RuleParts) -> tuple[Conclusion, ...]:
    label = _word(output, parts.word) if output.categories or output.reasoning == Reasoning.MAMDANI else None
    amount = _number(parts.amount, noun) if (noun := amount_for(output)) else 1.0
    if output.reasoning != Reasoning.SUGENO:
        return (Conclusion(output.name, label, amount),)
    # A Sugeno rule must give every class a score.
    labels: list[Label | None] = [category.label for category in output.categories] or [None]
    return tuple(
        Conclusion(output.name, own, formula=Number(amount if own == label else 0.0)) for own in labels
    )


def _word(variable: Variable, chosen: str) -> Label:
    words = [category.label for category in variable.categories] or [term.name for term in variable.terms]
    for word in words:
        if show(word) == chosen:
            return word
    raise OptionError(f"choose what {variable.name} is.")


def _number(text: str, what: str) -> float:
    try:
        number = float(text.replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise OptionError(f"give the {what} as a number, such as 2.5.")
    return number


def _name_for(clauses: Sequence[Clause]) -> str:
    """Such as `glucose_high_age`."""
    words = [
        word
        for clause in clauses[:2]
        for word in (
            clause.subject,
            *{"is": [clause.value], "is not": ["not", clause.value]}.get(clause.test, []),
        )
    ]
    return "_".join(re.findall(r"\w+", " ".join(words))) or "baseline"
