"""Which format a model needs. A file is written in the oldest, so that older versions open all that they can."""

import math

from fuzzykb.model import Call, Input, Output, Reasoning, RuleBase, Status, Variable
from fuzzykb.model.expressions import Expression, walk
from fuzzykb.model.shorthands import Count, OneOf
from fuzzykb.model.variables import MAGNITUDE_DEFUZZIFIERS

NEWEST_FORMAT = 2
# In format 1 these are free for classes, so a class of this name wins over the status.
NEWER_STATUSES = (Status.GUESSED, Status.UNFAMILIAR)


def format_needed(model: RuleBase) -> int:
    expected = (expectation.status for case in model.cases for expectation in case.expectations)
    is_newer = any(map(_is_newer, model.variables.values())) or any(s in NEWER_STATUSES for s in expected)
    statements = model.substances or model.tables or model.conditions or model.uses
    details = (
        any(case.history for case in model.cases)
        or any(field in ("speciality", "ages") for field, _ in model.about)
        or any(_is_newer_expression(node) for root in model.expressions() for node in walk(root))
        or any(_adds_formulas(model, output) for output in model.outputs)
    )
    return 2 if is_newer or statements or details else 1


def _is_newer_expression(node: Expression) -> bool:
    return isinstance(node, OneOf | Count) or (isinstance(node, Call) and node.function == "floor")


def _adds_formulas(model: RuleBase, output: Output) -> bool:
    conclusions = (c for rule in model.rules for c in rule.conclusions_for(output))
    return output.reasoning == Reasoning.POINTS and any(conclusion.formula for conclusion in conclusions)


def _is_newer(variable: Variable) -> bool:
    notes = ((c.other_codes or None, c.display, c.advice, c.urgency) for c in variable.categories)
    if variable.display is not None or any(note is not None for own in notes for note in own):
        return True
    if isinstance(variable, Input):
        if variable.is_date or variable.codes or variable.valid_for or variable.window:
            return True
        is_open = variable.range and math.isinf(variable.range[1])
        return bool(variable.usually or variable.seen or variable.measures or is_open)
    if isinstance(variable, Output):
        if variable.defuzzifier in MAGNITUDE_DEFUZZIFIERS:
            return True
        stated = (variable.positive, variable.tolerance, variable.formula, variable.high_from, variable.event)
        lists = (variable.rises_with, variable.falls_with, variable.head_starts)
        return any(lists) or any(own is not None for own in stated)
    return False
