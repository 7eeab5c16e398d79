"""Reading `use` statements. What they name joins this file's model, with all that it rests on."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from lark import Token

from fuzzykb.errors import FuzzyKBError, RulesError
from fuzzykb.graph import RuleGraph
from fuzzykb.language.identity import identity_of
from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.tokens import Branch, text_of
from fuzzykb.language.used_files import Chain
from fuzzykb.model import Input, IsMissing, Let, Output, Rule, RuleBase, Variable
from fuzzykb.model.expressions import variables_in, walk
from fuzzykb.model.names import RESULT_COLUMNS, name_key
from fuzzykb.model.rulebase import OTHERWISE, Use
from fuzzykb.model.variables import Origin

# The fields, in any part of a model, that hold variables' names.
_NAME_FIELDS = ("variable", "output", "source", "start", "end", "rises_with", "falls_with")


def read_uses(scope: Scope, statements: list[Branch], chain: Chain, places: dict[str, Token]) -> RuleBase:
    """Put the variables in scope, and give the rest: the statements themselves, and the rules that they bring."""
    found = RuleBase()
    for keyword, *taken, file in (parts_of(statement) for statement in statements if statement.data == "use"):
        pairs = [(names[0], names[-1] or names[0]) for names in map(parts_of, taken)]
        try:
            if not scope.is_first(file, "use", text_of(file), f'A "use" of {text_of(file)}'):
                raise RulesError("List all that this file takes from it in one statement.")
            source, model = chain.open(text_of(file))
        except FuzzyKBError as error:
            scope.complain(file, str(error))
            scope.is_incomplete = True
            continue
        prefix = PurePosixPath(text_of(file)).with_suffix("")
        chosen = _chosen(scope, model, pairs, text_of(file))
        names = _local_names(scope, model, chosen, f"{prefix}.")
        for variable in (variable for variable in model.variables.values() if variable.name in names):
            places.setdefault(names[variable.name], file)
            _declare(scope, _adopted(variable, names, keyword.line), model, variable.name, file)
        applies = _renamed(model.applies, names, keyword.line)
        use = Use(
            text_of(file), tuple(chosen.items()), applies, identity_of(source, model).hash, keyword.line
        )
        rules, defaults = (
            _rules(model, own, names, f"{prefix}.", use.line) for own in (model.rules, model.defaults)
        )
        for rule in rules:
            scope.is_first(file, "rule", rule.name, f'A rule named "{rule.name}"')
        found = RuleBase(
            rules=found.rules + rules, defaults=found.defaults + defaults, uses=(*found.uses, use)
        )
    return found


def _chosen(scope: Scope, model: RuleBase, pairs: list[tuple[Token, Token]], file: str) -> dict[str, str]:
    """The name here for each of the other file's formulas and outputs that is taken."""
    offered = {name_key(variable.name): variable.name for variable in (*model.lets, *model.outputs)}
    chosen = {}
    for theirs, own in pairs:
        name = offered.get(name_key(text_of(theirs)))
        if name is None:
            scope.unknown(
                theirs, f'{file} has no output or formula "{text_of(theirs)}".', offered.values(), "It has"
            )
            scope.is_incomplete = True
        elif name_key(text_of(own)) in ("", *RESULT_COLUMNS):
            scope.complain(own, "Results have a column of their own with this name. Choose another.")
        elif scope.is_first(theirs, ("taken", file), name, name):
            chosen[name] = text_of(own)
    return chosen


def _local_names(scope: Scope, model: RuleBase, chosen: dict[str, str], prefix: str) -> dict[str, str]:
    """An input is shared by its name. A step on the way gets the file's name in front, so that it can't clash."""
    needed = RuleGraph(model).upstream(*chosen, *variables_in(model.applies))
    needed |= {v.window.source for v in model.inputs if v.window and v.name in needed}
    names = {name: prefix + name for name in needed}
    for variable in (variable for variable in model.inputs if variable.name in needed):
        names[variable.name] = scope.variables.get(name_key(variable.name), variable).name
    return names | chosen


def _adopted(variable: Variable, names: Mapping[str, str], line: int) -> Variable:
    """An output that is a formula needs no rule, so it comes as a `let`, with no columns of its own."""
    if isinstance(variable, Output) and variable.formula:
        variable = Let(
            variable.name, variable.unit, variable.terms, formula=variable.formula, display=variable.display
        )
    adopted: Variable = _renamed(variable, names, line)
    # A name that was chosen here says more than the other file's label.
    is_renamed = name_key(names[variable.name].rpartition(".")[2]) != name_key(variable.name)
    return replace(
        adopted,
        name=names[variable.name],
        origin=Origin.USE,
        display=None if is_renamed else variable.display,
    )


def _declare(scope: Scope, variable: Variable, model: RuleBase, their_name: str, file: Token) -> None:
    key = name_key(variable.name)
    own = scope.variables.get(key)
    if own is None or not isinstance(variable, Input):
        if scope.is_first(
            file, "variable", variable.name, f'The name "{variable.name}", which this file brings,'
        ):
            scope.variables[key] = variable
    elif problem := _mismatch(own, variable, model, their_name):
        scope.complain(
            file, f"{own.name} on line {own.line} can't serve as this file's {their_name}: {problem}"
        )
    elif borrowed := [term for term in variable.terms if term.name not in {t.name for t in own.terms}]:
        scope.variables[key] = replace(own, terms=(*own.terms, *borrowed))


def _mismatch(own: Variable, theirs: Input, model: RuleBase, their_name: str) -> str | None:
    """Why a variable of the using file can't stand for an input of the used one."""
    if own.unit != theirs.unit:
        return f'there it is in "{theirs.unit}".' if theirs.unit else "there it has no unit."
    if {c.label for c in own.categories} != {c.label for c in theirs.categories}:
        return "their categories differ."
    if any(term.name == other.name and term != other for term in own.terms for other in theirs.terms):
        return "they have different terms of one name."
    if isinstance(own, Input):
        if (own.is_date, own.optional) != (theirs.is_date, theirs.optional):
            return "only one of them is a date, or optional."
        if own.origin and (own.bounds, own.assume, own.valid_for, own.window, own.missing) != (
            theirs.bounds,
            theirs.assume,
            theirs.valid_for,
            theirs.window,
            theirs.missing,
        ):
            return "the two used files declare it differently. Declare it in this one, to say which holds."
        return None
    tests = (node for root in model.expressions() for node in walk(root) if isinstance(node, IsMissing))
    sources = {variable.window.source for variable in model.inputs if variable.window}
    needs_input = theirs.is_date or theirs.optional or their_name in sources.union(t.variable for t in tests)
    return "there it must be an input." if needs_input or not isinstance(own, Let) else None


def _rules(
    model: RuleBase, rules: tuple[Rule, ...], names: Mapping[str, str], prefix: str, line: int
) -> tuple[Rule, ...]:
    outputs = {output.name for output in model.outputs if output.name in names and not output.formula}
    kept = (replace(r, conclusions=tuple(c for c in r.conclusions if c.output in outputs)) for r in rules)
    return tuple(
        replace(
            _renamed(rule, names, line),
            name=rule.name if rule.name == OTHERWISE else prefix + rule.name,
            locked=True,
            origin=Origin.USE,
        )
        for rule in kept
        if rule.conclusions
    )


def _renamed(part: Any, names: Mapping[str, str], line: int) -> Any:
    """Any part of a model in this file's names, standing at the line of the `use`."""
    if isinstance(part, tuple):
        return tuple(_renamed(item, names, line) for item in part)
    if not is_dataclass(part) or isinstance(part, type):
        return part
    changes: dict[str, Any] = {}
    for name, value in ((field.name, getattr(part, field.name)) for field in fields(part)):
        if name in _NAME_FIELDS:
            changes[name] = (
                names[value] if isinstance(value, str) else tuple(names[n] for n in value if n in names)
            )
        else:
            changes[name] = (
                {"line": line, "spans": ()}[name]
                if name in ("line", "spans")
                else _renamed(value, names, line)
            )
    return replace(part, **changes)
