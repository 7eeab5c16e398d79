"""A rule file as one offline page: a form, the JavaScript module, and a script that joins them."""

import base64
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, StrictUndefined

from fuzzykb.backends.javascript import Script, literal
from fuzzykb.explanation.about import about_for_readers
from fuzzykb.exports.javascript import module_text
from fuzzykb.exports.rule_file import RuleFile
from fuzzykb.exports.workings import label_of, workings
from fuzzykb.language.phrases import condition_text
from fuzzykb.model import Input
from fuzzykb.model.cells import State, describe
from fuzzykb.model.names import printable, show
from fuzzykb.units import Conversion, accepted_units, substance_of, unit_of
from fuzzykb.units.conversions import units_for

# More categories than this take less room in a list that drops down.
_MOST_BUTTONS = 6
# Without a substance to name the usual units, only those of a like size are offered.
_MOST_UNIT_RATIO = 1000


class Field(NamedTuple):
    label: str
    kind: str
    choices: list[str]
    units: list[str]
    hint: str
    is_signed: bool


def page_text(rules: RuleFile) -> str:
    model, script = rules.model, Script()
    tables = {"WORKINGS": workings(rules, script), "FIELDS": list(map(_field_table, model.inputs))}
    code = "\n".join(
        [
            module_text(rules, script),
            *(f"const {name} = {literal(table)};\n" for name, table in tables.items()),
            *map(_part, ("wording.js", "results.js", "form.js")),
        ]
    )
    style = _part("page.css")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string(_part("page.html")).render(
        title=rules.identity.title or ("Calculator" if rules.name.startswith("<") else Path(rules.name).stem),
        identity=rules.identity,
        about=[
            (name, text) for name, text in about_for_readers(model) if name in ("source", "note", "learned")
        ],
        applies=condition_text(model.applies) if model.applies else None,
        fields=list(map(_field, model.inputs)),
        code=code,
        style=style,
        code_hash=_digest(code),
        style_hash=_digest(style),
    )
    return printable(page) + "\n"


def _part(name: str) -> str:
    return files("fuzzykb.exports").joinpath("page", name).read_text("ascii")


def _digest(text: str) -> str:
    """The page's policy lets only its own script and style run."""
    return base64.b64encode(sha256(text.encode()).digest()).decode()


def _field(variable: Input) -> Field:
    if variable.categories:
        kind = "buttons" if len(variable.categories) <= _MOST_BUTTONS else "list"
    else:
        kind = "date" if variable.is_date else "number"
    hint = "Leave it blank if it was not done." if variable.optional and not variable.categories else ""
    choices = [category.display or show(category.label).replace("_", " ") for category in variable.categories]
    return Field(
        label_of(variable), kind, choices, list(_offered_units(variable)), hint, variable.bounds[0] < 0
    )


def _field_table(variable: Input) -> dict[str, Any]:
    return {
        "label": label_of(variable),
        "cells": [category.label for category in variable.categories] or None,
        "units": list(_offered_units(variable)),
        "conversions": list(_offered_units(variable).values()),
        "problems": [describe(variable, state) if state.invalid else None for state in State],
        "assumed": None if variable.assume is None else _assumed_words(variable),
    }


def _assumed_words(variable: Input) -> str:
    assert variable.assume is not None
    if variable.categories:
        return variable.class_words(variable.assume)
    return f"{show(variable.assume)} {variable.unit or ''}".strip()


def _offered_units(variable: Input) -> dict[str, Conversion]:
    """The input's own unit first, and one spelling of each other."""
    substance, offered = substance_of(variable), dict[Conversion, str]()
    for unit, way in ({} if variable.categories else accepted_units(variable)).items():
        if substance:
            is_usual = unit in units_for(substance)
        else:
            is_usual = unit not in ("1", "L/L") and 1 / _MOST_UNIT_RATIO <= way.scale <= _MOST_UNIT_RATIO
        if is_usual or unit == unit_of(variable):
            offered.setdefault(way, unit)
    return {unit: way for way, unit in offered.items()}
