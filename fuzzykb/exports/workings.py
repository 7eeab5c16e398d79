"""What the calculator shows behind a result: words from the rule file, and places among a trace's results."""

import re
from typing import Any

from fuzzykb.backends.javascript import Script
from fuzzykb.exports.rule_file import RuleFile
from fuzzykb.language.phrases import band_text, conclusion_text, condition_text, formula_text
from fuzzykb.lowering.entries import tracing_entry
from fuzzykb.lowering.quantities import Quantities
from fuzzykb.model import Input, Number, Output, Reasoning, Ref, Rule, RuleBase, Variable
from fuzzykb.model.expressions import addends
from fuzzykb.model.lookup import Table
from fuzzykb.model.names import show
from fuzzykb.model.positive import event_name, reassuring_class
from fuzzykb.model.shorthands import Count
from fuzzykb.program.intervals import NO_LIMIT, Interval
from fuzzykb.reasoning.first_match import MATCH_FROM

_SHOWN = ("values", "firings", "points", "conditions", "formulas", "workings")


def label_of(variable: Variable) -> str:
    """A name gets spaces between its words. One such as eGFR keeps its case."""
    words = re.sub(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", variable.name)
    return variable.display or (words[0].upper() + words[1:] if words.partition(" ")[0].islower() else words)


def workings(rules: RuleFile, script: Script) -> dict[str, Any]:
    """A pair of places holds a quantity's least and greatest. An `assumed` answer has its own set of them."""
    model = rules.model
    entry, _ = tracing_entry(rules.engine.graph, _SHOWN, False)
    decisions, _, bounded, assumed = entry.extra
    outputs = [
        {
            "name": output.name,
            "label": label_of(output),
            "unit": output.unit,
            "event": output.event and (output.display or f"The risk of {output.event}"),
            "isFinal": not rules.engine.graph.is_read(output.name),
            "isSum": output.reasoning == Reasoning.POINTS or output.formula is not None,
            "matchesFrom": MATCH_FROM if output.reasoning == Reasoning.FIRST_MATCH else None,
            "classes": [
                {"label": _class_words(output, at), "advice": c.advice, "urgency": c.urgency}
                for at, c in enumerate(output.categories)
            ],
            "givesProbabilities": output.gives_probabilities,
            "risk": _risk(output),
            "possible": decisions[output.name].verdict.possible,
            "scores": decisions[output.name].verdict.scores,
            "value": bounded.values.get(output.name),
            "rows": [_rows(model, output, places) for places in (bounded, assumed)],
            "totals": [places.workings[output.name].get("totals", []) for places in (bounded, assumed)],
        }
        for output in model.outputs
    ]
    tables = {table.name for table in model.tables}
    formulas = [
        {"label": label_of(let), "unit": let.unit, "value": bounded.values[let.name]}
        for let in model.lets
        if let.display or (let.name not in tables and let.origin is None)
    ]
    added = {label_of(model.variables[table.name]) for table in model.tables if table.adds_to}
    return {
        "run": script.function(entry.function),
        "noLimit": NO_LIMIT,
        "applies": bounded.applies,
        "outputs": outputs,
        "formulas": [formula for formula in formulas if formula["label"] not in added],
    }


def _class_words(output: Output, position: int) -> str:
    category = output.categories[position]
    return category.display or show(category.label).replace("_", " ")


def _risk(output: Output) -> dict[str, Any] | None:
    """Of two classes, people ask for the chance of the worse one."""
    well = reassuring_class(output) if output.gives_probabilities and len(output.categories) == 2 else None
    if well is None:
        return None
    worse = output.categories[1 - well]
    return {"position": 1 - well, "name": worse.display or event_name(output, worse.label).replace("_", " ")}


def _rows(model: RuleBase, output: Output, places: Quantities) -> list[dict[str, Any]]:
    """A row has a `label`, perhaps `bands` or a `note`, and `amounts`, each with the words that follow it."""
    if output.event:  # a risk's formula is no sum of points
        return []
    if output.formula:
        parts = addends(output.formula)
        texts = list(map(formula_text, parts))
        if isinstance(output.formula, Count):
            texts = list(map(condition_text, output.formula.criteria))
        rows = zip(texts, parts, strict=True) if parts[1:] else ()
        return [{"label": text, "amounts": [(places.formulas[part], "")]} for text, part in rows]
    rules, firings = model.rules_for(output), places.firings[output.name]
    if output.name not in places.points:
        return [_firing_row(model, output, rule, own) for rule, own in zip(rules, firings, strict=True)]
    found = zip(rules, places.points[output.name], strict=True)
    return [_points_row(model, output, rule, points, places) for rule, points in found]


def _firing_row(model: RuleBase, output: Output, rule: Rule, firing: Interval) -> dict[str, Any]:
    table, row = model.table_rules.get(rule.name, (None, None))
    conclusions = " and ".join(conclusion_text(own, output) for own in rule.conclusions_for(output))
    return {
        "label": band_text(table, row) if table and row else _condition_words(rule),
        "note": "; ".join(filter(None, [f"then {conclusions}", rule.because])),
        "rule": rule.name,
        "amounts": [(firing, "")],
    }


def _points_row(
    model: RuleBase, output: Output, rule: Rule, points: list[Interval], places: Quantities
) -> dict[str, Any]:
    classes = [
        "" if own.label is None else f" for {_class_words(output, output.position(own.label))}"
        for own in rule.conclusions_for(output)
    ]
    row: dict[str, Any] = {"amounts": list(zip(points, classes, strict=True)), "note": rule.because}
    if rule.name in model.table_rules:
        return row | _table_words(model, model.table_rules[rule.name][0], places)
    if rule.condition is None and (formula := rule.conclusions_for(output)[0].formula):
        return row | {"label": formula_text(formula)}
    return row | {"label": _condition_words(rule)}


def _table_words(model: RuleBase, table: Table, places: Quantities) -> dict[str, Any]:
    """`bands` holds each row's words, and the degree of its test. The last row has no test."""
    own = model.variables[table.name]
    subject = model.variables[table.subject.variable] if isinstance(table.subject, Ref) else None
    is_plain = (
        subject
        and own.display in (None, subject.name, subject.display)
        and all(isinstance(row.formula, Number) for row in table.rows)
    )
    tests = [table.condition(row) for row in table.rows[:-1]]
    degrees = [places.conditions[None, test] for test in tests if test]
    texts = [band_text(table, row) for row in table.rows]
    if subject and is_plain:
        texts = [text.removeprefix(formula_text(table.subject)).strip() for text in texts]
    source = model.inputs.index(subject) if isinstance(subject, Input) else None
    return {
        "label": label_of(subject if subject and is_plain else own),
        "bands": list(zip(texts, [*degrees, None], strict=True)),
        "unknown": f"{label_of(subject)}: not known" if subject and not is_plain else "not known",
        "input": source,
    }


def _condition_words(rule: Rule) -> str:
    if rule.condition is None:
        return "always"
    return getattr(rule.condition, "display", None) or condition_text(rule.condition)
