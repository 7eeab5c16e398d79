"""The names that the editor completes, and that the form for a new rule offers."""

from collections.abc import Iterable, Sequence
from typing import Any

from fuzzykb.language.tokens import spelt
from fuzzykb.model import Input, Label, Output, Reasoning, Variable
from fuzzykb.model.names import show
from fuzzykb.model.shorthands import Named
from fuzzykb.workbench.new_rule import amount_for


def vocabulary(
    variables: Iterable[Variable], conditions: Iterable[Named], columns: Sequence[str]
) -> dict[str, Any]:
    return {
        "variables": [entry_for(variable) for variable in variables],
        "conditions": [_word(named.name, named.display) for named in conditions],
        "columns": [_word(name) for name in columns],
    }


def entry_for(variable: Variable) -> dict[str, Any]:
    """`words` are its categories or its terms. `conclusion` is there for an output that a rule may add to."""
    words = [_word(c.label, c.display) for c in variable.categories] or [
        _word(t.name) for t in variable.terms
    ]
    is_date = isinstance(variable, Input) and variable.is_date
    entry: dict[str, Any] = {
        **_word(variable.name, variable.display),
        "kind": "input"
        if isinstance(variable, Input)
        else "output"
        if isinstance(variable, Output)
        else "formula",
        "unit": variable.unit,
        "isNumber": not variable.categories and not is_date,
        "words": words,
    }
    if isinstance(variable, Output) and not (variable.formula or variable.origin):
        entry["conclusion"] = {
            "takesWord": bool(variable.categories) or variable.reasoning == Reasoning.MAMDANI,
            "amount": amount_for(variable),
            "isOrdered": variable.reasoning == Reasoning.FIRST_MATCH,
        }
    return entry


def _word(label: Label, display: str | None = None) -> dict[str, str | None]:
    return {"name": show(label), "spelt": spelt(label), "label": display}
