"""Reading what every declaration may have: a unit, a label, and categories with their meanings."""

from dataclasses import replace
from typing import Any

from lark import Token

from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.tokens import Branch, label_of, text_of
from fuzzykb.model import Category
from fuzzykb.model.cells import CategoryFinder
from fuzzykb.model.names import name_key, show

MOST_CATEGORIES = 10_000

_SPELLINGS = {
    "categories": "one of",
    "reasoning": "by",
    "threshold": "choose",
    "tolerance": "assumed within",
    "high": "high from",
    "validity": "valid for",
    "adds": "adds to",
}
# What follows these statements' names is a formula, and no clause.
_STARTS_WITH_FORMULA = ("let", "table")


def read_clauses(scope: Scope, statement: Branch) -> tuple[dict[str, Branch], dict[str, Any]]:
    """A declaration's clauses by their keyword, and the fields that every variable has."""
    keyword, name, *rest = parts_of(statement)
    clauses = {}
    for clause in rest[statement.data in _STARTS_WITH_FORMULA :]:
        if clause.data in ("meaning", "row"):
            continue
        kind = _clause_name(clause)
        if scope.is_first(clause, keyword.start_pos, kind, f'"{kind}"'):
            clauses[kind] = clause
    common = {"name": text_of(name), "line": keyword.line}
    if "unit" in clauses:
        common["unit"] = text_of(parts_of(clauses["unit"])[1])
    if "label" in clauses:
        common["display"] = text_of(parts_of(clauses["label"])[1])
    categories = _read_categories(scope, clauses["one of"]) if "one of" in clauses else ()
    common["categories"] = _with_meanings(scope, statement, categories)
    return clauses, common


def _clause_name(clause: Branch) -> str:
    match clause.data:
        case "operator":
            return f"using ... for {parts_of(clause)[-1].lower()}"
        case "coding":
            return str(parts_of(clause)[0].lower())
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
        parts = [part for part in parts_of(entry) if getattr(part, "type", None) != "OR"]
        for part in parts:
            label = label_of(part)
            check_stray_keyword(scope, part)
            if not name_key(label):
                scope.complain(part, "A category can't be empty: an empty cell is a missing value.")
            elif any(owners.setdefault(key, entry) is not entry for key in (label, (name_key(label),))):
                scope.complain(part, f'"{show(label)}" is listed twice. Letter case makes no difference.')
        word, *codes = map(label_of, parts)
        categories.append(Category(word, codes[0] if codes else None, tuple(codes[1:])))
    return tuple(categories)


def check_stray_keyword(scope: Scope, part: Any) -> None:
    if isinstance(part, Token) and part.lower() == "optional":
        scope.complain(part, 'Leave out the comma before "optional". If it is a value, put it in quotes.')


def _with_meanings(scope: Scope, statement: Branch, categories: tuple[Category, ...]) -> tuple[Category, ...]:
    """The `class` or `category` lines under a declaration."""
    keyword, name, *rest = parts_of(statement)
    found, finder = list(categories), CategoryFinder(categories)
    for _, word, *clauses in (parts_of(part) for part in rest if getattr(part, "data", None) == "meaning"):
        at = finder.find(label_of(word))
        if at is None:
            options = [category.label for category in categories]
            scope.unknown(word, f'{text_of(name)} can\'t be "{show(label_of(word))}".', options)
            continue
        for clause in clauses:
            kind, text = str(clause.data), " ".join(map(text_of, parts_of(clause)[1:]))
            scope.is_first(clause, (keyword.start_pos, at), kind, f'The {kind} of "{show(found[at].label)}"')
            if kind != "label" and statement.data != "output":
                scope.complain(clause, f"Only a class of an output has {kind}.")
            field: dict[str, Any] = {
                "display" if kind == "label" else kind: text.lower() if kind == "urgency" else text
            }
            found[at] = replace(found[at], **field)
    return tuple(found)
