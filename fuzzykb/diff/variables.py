"""Changes to inputs, formulas, outputs and their terms."""

from collections.abc import Hashable, Iterator
from dataclasses import fields, replace
from typing import Any

from fuzzykb.diff.change import Change, paired
from fuzzykb.language.phrases import formula_text, shape_text, window_text
from fuzzykb.language.risks import event_text
from fuzzykb.language.tokens import spelt
from fuzzykb.language.variable_lines import category_text, head_starts_text, usual_words, variable_lines
from fuzzykb.language.writer import substance_lines
from fuzzykb.model import Input, Let, Output, Reasoning, RuleBase, Term, Variable
from fuzzykb.model.cells import identity
from fuzzykb.model.names import listed, name_key, show, span_words
from fuzzykb.model.sameness import canonical_form
from fuzzykb.model.variables import Origin

_FIELDS = {
    "formula": "formula",
    "categories": "list of categories",
    "missing": "missing code",
    "measures": "substance",
    "assume": "assumed value",
    "usually": "usual value",
    "seen": "span seen",
    "seen_in": "span seen in a class",
    "higher_suggests": "class suggested by higher values",
    "lower_suggests": "class suggested by lower values",
    "positive": "positive class",
    "rises_with": '"rises with" list',
    "falls_with": '"falls with" list',
    "tolerance": '"assumed within" distance',
    "high_from": '"high from" limit',
    "head_starts": '"favour" clause',
    "event": "predicted event",
    "codes": "list of codes in a health record",
    "unrecorded": "meaning of no record",
    "resolved": "meaning of a resolved condition",
    "valid_for": "time of validity",
    "window": "source",
    "reasoning": "way of reasoning",
    "doubling": "number of points that doubles the odds",
    "and_operator": 'operator for "and"',
    "or_operator": 'operator for "or"',
}
_FLAGS = {"optional": "optional", "is_date": "a date"}
_CORNERS = {
    "rises": ("starts at", "holds fully from"),
    "falls": ("holds fully up to", "ends at"),
    "triangle": ("starts at", "peaks at", "ends at"),
    "trapezoid": ("starts at", "holds fully from", "holds fully up to", "ends at"),
    "gaussian": ("is centred on", "has a sigma of"),
}


def variable_changes(old: RuleBase, new: RuleBase) -> Iterator[Change]:
    for before, after in paired(old.variables.values(), new.variables.values()):
        if before and after and type(before) is type(after):
            for text in _clause_changes(before, after):
                yield Change(_kind(after), after.name, text, before.line, after.line)
            yield from _term_changes(before, after)
            continue
        if before and before.origin != Origin.TABLE:
            yield Change(
                _kind(before), before.name, f"The {_kind(before)} {before.name} is gone.", before.line
            )
        if after and after.origin != Origin.TABLE:
            heading = " ".join(line.strip() for line in variable_lines(replace(after, terms=())))
            yield Change(
                _kind(after), after.name, f"There is a new {_kind(after)}: {heading}", None, after.line
            )
    last, was_last = new.outputs[-1], old.outputs[-1]
    if name_key(last.name) != name_key(was_last.name):
        text = f"The last output, which status and rule describe, is now {last.name}, was {was_last.name}."
        yield Change("order", last.name, text, was_last.line, last.line)


def _kind(variable: Variable) -> str:
    return "input" if isinstance(variable, Input) else "formula" if isinstance(variable, Let) else "output"


def _clause_changes(old: Variable, new: Variable) -> Iterator[str]:
    # Every field is compared, so that a clause added to the language can't go unreported.
    elsewhere = {"name", "terms", "display", "origin"}
    if old.origin == new.origin == Origin.TABLE:
        elsewhere.add("formula")
    for name in (field.name for field in fields(new) if field.compare and field.name not in elsewhere):
        if _sense(old, name) == _sense(new, name):
            continue
        if name in _FLAGS:
            yield f"{new.name} is {'now' if getattr(new, name) else 'no longer'} {_FLAGS[name]}."
        else:
            now, was = (_words(name, _stated(variable, name)) for variable in (new, old))
            if name == "formula" and now == was:
                continue  # a named condition in it has changed, and that is said once
            yield f"The {_FIELDS.get(name, name.replace('_', ' '))} of {new.name} is now {now}, was {was}."


def _stated(variable: Variable, field: str) -> Any:
    if isinstance(variable, Output) and field == "aggregation":
        return variable.operator(field) or None
    if isinstance(variable, Input) and field == "usually":
        return usual_words(variable) or None
    return getattr(variable, field)


def _sense(variable: Variable, field: str) -> Hashable:
    value: Any = getattr(variable, field)
    match field:
        case "formula":
            return canonical_form(value)
        case "missing" | "usually" | "higher_suggests" | "lower_suggests" | "rises_with" | "falls_with":
            return frozenset(map(identity, value))
        case "measures" if value:
            return name_key(value.name), frozenset(value.equivalences), frozenset(value.loinc)
        case "codes":
            return frozenset(value)
        case "valid_for" if value:
            return float(value.seconds)
        case "window" if value:
            return name_key(value.source), value.pick, value.duration.seconds, value.includes_current
        case "assume":
            return None if value is None else name_key(value)
        case "categories" if isinstance(variable, Output):
            # `predict` gives these back as they are spelt, and where totals tie, the earliest wins.
            classes = tuple((name_key(c.label), spelt(c.value), frozenset(c.other_codes)) for c in value)
            by_totals = variable.reasoning in (Reasoning.POINTS, Reasoning.SUGENO)
            return classes if by_totals else frozenset(classes)
        case "categories":
            return frozenset(
                (name_key(c.label), frozenset(map(name_key, c.spellings)), isinstance(c.value, bool))
                for c in value
            )
    return repr(value)


def _words(field: str, value: Any) -> str:
    if value is None or value == ():
        return "none"
    match field:
        case "formula":
            return f'"{formula_text(value)}"'
        case "range" | "seen":
            return span_words(value)
        case "seen_in":
            return listed([f"{span_words((low, high))} in {show(label)}" for label, low, high in value])
        case "measures":
            heading, *own = substance_lines(value)
            return " ".join([heading.removeprefix("substance "), *map(str.strip, own if value.line else [])])
        case "event":
            return event_text(value)
        case "head_starts":
            return head_starts_text(value)
        case "threshold":
            return f"{show(value[0])} from probability {show(value[1])}"
        case "categories":
            return f"({', '.join(map(category_text, value))})"
        case "codes":
            return listed([f"{system} {code}" for system, code in value], most=len(value))
        case "window":
            return f'"{window_text(value)}"'
    return listed(list(map(show, value)), most=len(value)) if isinstance(value, tuple) else show(value)


def _term_changes(old: Variable, new: Variable) -> Iterator[Change]:
    for before, after in paired(old.terms, new.terms):
        if text := _term_text(new, before, after):
            yield Change(
                "term", new.name, text, before.line if before else None, after.line if after else None
            )


def _term_text(variable: Variable, old: Term | None, new: Term | None) -> str | None:
    if new is None:
        return f'{variable.name} no longer has the term "{old.name}".' if old else None
    if old is None:
        return f'{variable.name} has a new term "{new.name}", {shape_text(new)}.'
    if (old.shape, old.parameters) == (new.shape, new.parameters):
        return None
    subject = f'"{variable.name} is {new.name}"'
    if old.shape != new.shape or new.shape not in _CORNERS:
        return f"{subject} is now {shape_text(new)}, was {shape_text(old)}."
    corners = zip(_CORNERS[new.shape], old.parameters, new.parameters, strict=True)
    moves = [f"now {verb} {show(now)}, was {show(was)}" for verb, was, now in corners if was != now]
    return f"{subject} {'; '.join(moves)}."
