"""The rule graph with words and colours, ready for any format."""

import textwrap
from dataclasses import dataclass, replace
from typing import Any

from fuzzykb.explanation import Explanation
from fuzzykb.explanation.layout import value_row
from fuzzykb.explanation.numbers import degree_text, span_text
from fuzzykb.graph import Node, RuleGraph
from fuzzykb.language.phrases import condition_text, formula_text, row_result_text, row_test_text, window_text
from fuzzykb.model import Input, Let, Output, Reasoning, Rule, RuleBase, Variable
from fuzzykb.model.names import listed, printable, show
from fuzzykb.model.variables import Origin
from fuzzykb.report.colours import FAINT, INK, MUTED, tint
from fuzzykb.report.wording import conclusions, premises, rule_colour
from fuzzykb.report.wrapping import readable

_WIDTH, _MOST_LINES = 56, 5


@dataclass(frozen=True)
class Box:
    """`kind` is `input`, `formula`, `rule` or `output`. `firing` is the least and greatest that it can be.

    `order` is a rule's place among those that are tried in turn.
    """

    kind: str
    name: str
    lines: list[str]
    colour: str
    fill: str
    note: str = ""
    firing: tuple[float, float] | None = None
    order: int | None = None

    @property
    def title(self) -> str:
        return self.name if self.order is None else f"{self.order}. {self.name}"

    @property
    def is_silent(self) -> bool:
        return self.firing is not None and not self.firing[1]


@dataclass(frozen=True)
class Arrow:
    start: str
    end: str
    colour: str
    width: float


@dataclass(frozen=True)
class Diagram:
    """Boxes have made-up keys, so that no name needs escaping as an identifier. `key` names each colour."""

    caption: str
    boxes: dict[str, Box]
    arrows: list[Arrow]
    key: dict[str, str]


def diagram(model: RuleBase, explanation: Explanation | None = None) -> Diagram:
    boxes = {
        Node("variable", variable.name): _variable_box(variable, model)
        for variable in model.variables.values()
    }
    # A table or a formula is one box, so the rules that were made from it get none.
    implied = {rule.name: rule for rule in model.rules if rule.origin in (Origin.TABLE, Origin.FORMULA)}
    boxes |= {
        Node("rule", rule.name): _rule_box(rule, model) for rule in model.rules if rule.name not in implied
    }
    merged = {
        Node("rule", name): Node("variable", rule.conclusions[0].output) for name, rule in implied.items()
    }
    edges = [
        (merged.get(start, start), merged.get(end, end)) for start, end in RuleGraph(model).network.edges
    ]
    edges += [(Node("variable", v.window.source), Node("variable", v.name)) for v in model.inputs if v.window]
    if explanation:
        _show_patient(boxes, explanation)
    keys = {node: f"n{at}" for at, node in enumerate(boxes)}
    arrows = [
        Arrow(keys[start], keys[end], *_stroke(boxes[start], boxes[end]))
        for start, end in dict.fromkeys(edges)
        if start != end
    ]
    places = {key: at for at, key in enumerate(keys.values())}
    arrows.sort(key=lambda arrow: (places[arrow.end], places[arrow.start]))
    return Diagram(
        _one_line(f"Applies when {condition_text(model.applies)}") if model.applies else "",
        {keys[node]: replace(b, name=_one_line(b.name), note=_one_line(b.note)) for node, b in boxes.items()},
        arrows,
        _key(model),
    )


def _key(model: RuleBase) -> dict[str, str]:
    classes: dict[str, dict[str, None]] = {}
    for rule in (rule for rule in model.rules if rule.origin != Origin.TABLE):
        if (colour := rule_colour(rule, model)) != MUTED:
            conclusion = rule.conclusions[0]
            classes.setdefault(colour, {})[f"{conclusion.output} is {show(conclusion.label)}"] = None
    return {
        colour: _one_line(f"rules for {listed(list(names), 'or', most=6)}")
        for colour, names in classes.items()
    }


def _variable_box(variable: Variable, model: RuleBase) -> Box:
    table = next((table for table in model.tables if table.name == variable.name), None)
    rows = [f"{row_test_text(row)}: {row_result_text(row, table)}" for row in table.rows] if table else []
    if isinstance(variable, Output):
        default = model.default_for(variable)
        lines = [f"by {variable.reasoning}", *map(" ".join, conclusions(default, model) if default else [])]
        if variable.formula or table:
            lines = [f"= {formula_text(variable.formula)}"] if variable.formula else [*rows, *lines[1:]]
        return Box("output", variable.name, _wrapped(*lines, width=32), INK, tint(INK, 0.08))
    if isinstance(variable, Let):
        lines = _wrapped(*rows, width=48) or _wrapped(f"= {formula_text(variable.formula)}", width=32)
        return Box("formula", variable.name, lines, MUTED, "#ffffff")
    window = window_text(variable.window) if isinstance(variable, Input) and variable.window else ""
    return Box("input", variable.name, _wrapped(variable.unit or "", window), MUTED, "#ffffff")


def _rule_box(rule: Rule, model: RuleBase) -> Box:
    sentences = (" ".join(map(" ".join, part)) for part in (premises(rule, model), conclusions(rule, model)))
    colour = rule_colour(rule, model)
    outputs = (output for output in model.outputs if output.reasoning == Reasoning.FIRST_MATCH)
    order = next((model.rules_for(o).index(rule) + 1 for o in outputs if rule.conclusions_for(o)), None)
    return Box("rule", rule.name, _wrapped(*sentences), colour, tint(colour, 0.07), order=order)


def _show_patient(boxes: dict[Node, Box], explanation: Explanation) -> None:
    def change(kind: str, name: str, **fields: Any) -> None:
        boxes[Node(kind, name)] = replace(boxes[Node(kind, name)], **fields)

    for value in explanation.values:
        change("variable", value.name, lines=_wrapped(value_row(value)[1], value.row or ""))
    # Outside `applies when` the rules are not run, however well their conditions fit.
    applies = explanation.applies is None or explanation.applies.degree.high > 0
    for output in explanation.outputs:
        change("variable", output.name, lines=_wrapped(output.sentence, width=32, most=None))
        for rule in (rule for rule in output.rules if Node("rule", rule.name) in boxes):
            low, high = (rule.firing.low, rule.firing.high) if applies else (0.0, 0.0)
            colour = boxes[Node("rule", rule.name)].colour if high else FAINT
            note = f"fires {span_text(rule.firing, degree_text)}" if high else "does not fire"
            fill = tint(colour, 0.3 * low)
            change("rule", rule.name, note=note, firing=(low, high), colour=colour, fill=fill)


def _stroke(start: Box, end: Box) -> tuple[str, float]:
    if start.is_silent or end.is_silent:
        return FAINT, 0.6
    firing = start.firing or end.firing
    return start.colour if start.kind == "rule" else MUTED, round(1 + 1.6 * firing[0], 1) if firing else 1


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _wrapped(*texts: str, width: int = _WIDTH, most: int | None = _MOST_LINES) -> list[str]:
    return [
        line
        for t in texts
        for line in textwrap.wrap(_one_line(readable(t)), width, max_lines=most, placeholder=" …")
    ]
