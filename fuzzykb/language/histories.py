"""Reading `valid for`, and inputs that are taken from another's history."""

from dataclasses import replace

from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.tokens import Branch, text_of
from fuzzykb.model import Input
from fuzzykb.model.names import name_key
from fuzzykb.model.timing import SECONDS, Duration, Pick, Window
from fuzzykb.units import substance_of

_MOST_DAYS = 100_000
_FOR_WINDOWS = ("window", "label", "optional")


def read_duration(scope: Scope, branch: Branch) -> Duration:
    number, unit = parts_of(branch)
    duration = Duration(scope.number(number), unit.lower().removesuffix("s"))
    if not 1 <= duration.seconds <= _MOST_DAYS * SECONDS["day"]:
        scope.complain(branch, f"A length of time is from a second to {_MOST_DAYS:,} days.")
    return duration


def with_timing(scope: Scope, variable: Input, clauses: dict[str, Branch]) -> Input:
    if "window" not in clauses:
        clause = clauses.get("valid for")
        return replace(variable, valid_for=read_duration(scope, parts_of(clause)[1]) if clause else None)
    pick, source, first, second = parts_of(clauses["window"])
    includes_current = getattr(first, "type", None) == "LAST"
    duration = read_duration(scope, second if includes_current else first)
    if includes_current and pick.lower() == Pick.PREVIOUS:
        scope.complain(first, f'A previous value is an earlier one, so write "in the {duration} before".')
    for kind in [kind for kind in clauses if kind not in _FOR_WINDOWS]:
        scope.complain(
            clauses.pop(kind), f'This input is taken from {text_of(source)}, so it has no "{kind}".'
        )
    return replace(variable, window=Window(text_of(source), Pick(pick.lower()), duration, includes_current))


def resolve_windows(scope: Scope, statements: list[Branch]) -> None:
    """Give each derived input the kind of value that its source has, once all inputs are declared."""
    for keyword, name, *clauses in (parts_of(s) for s in statements if s.data == "input"):
        variable = scope.variables.get(name_key(text_of(name)))
        if not (
            isinstance(variable, Input) and variable.window and variable.line == keyword.line and clauses
        ):
            continue
        source: Input | None = scope.variable(parts_of(clauses[0])[1], Input)
        if source is None:
            continue
        if source.window:
            scope.complain(
                clauses[0], f"{source.name} is itself taken from a history. Name a measured input."
            )
        elif source.categories and variable.window.pick in (Pick.LOWEST, Pick.HIGHEST):
            scope.complain(clauses[0], f"The categories of {source.name} have no order.")
        elif variable.terms and (source.categories or source.is_date):
            scope.complain(name, f"Terms describe numbers, and {source.name} is not one.")
        scope.variables[name_key(variable.name)] = replace(
            variable,
            window=replace(variable.window, source=source.name),
            unit=source.unit,
            categories=source.categories,
            range=source.range,
            missing=source.missing,
            measures=substance_of(source),
            is_date=source.is_date,
        )
