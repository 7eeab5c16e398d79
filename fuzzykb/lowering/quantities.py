"""The intermediate results of an evaluation that a trace can show."""

from collections.abc import Collection
from typing import Any, NamedTuple

from fuzzykb.lowering.evaluation import BoxEvaluation
from fuzzykb.model import Condition, Formula, IsMissing, Output, Rule, Term
from fuzzykb.model.expressions import addends, parts_of_condition
from fuzzykb.program.expressions import Scope
from fuzzykb.program.intervals import Interval, product, scaled
from fuzzykb.reasoning.points import Points
from fuzzykb.reasoning.reasoner import Verdict


class Quantities(NamedTuple):
    """Each field is empty unless it was asked for. A key that is text is a variable's name.

    `conditions` holds every part of every rule by its output, and of `applies when` and tables under None.
    `formulas` holds each Sugeno formula and the parts that it adds up.
    `points` holds what each rule of an output by points adds, for each of its conclusions.
    `workings` are a reasoner's own, such as its "totals".
    """

    applies: Interval
    values: dict[str, Interval]
    terms: dict[tuple[str, Term], Interval]
    firings: dict[str, list[Interval]]
    conditions: dict[tuple[str | None, Condition], Interval]
    formulas: dict[Formula, Interval]
    points: dict[str, list[list[Interval]]]
    workings: dict[str, dict[str, list[Interval]]]
    verdicts: dict[str, Verdict]


def quantities(evaluation: BoxEvaluation, wanted: Collection[str]) -> Quantities:
    scope, model = evaluation.scope, evaluation.scope.model
    reasoners = list(evaluation.reasoners.values())
    rules = [(own.output, rule) for own in reasoners for rule in own.rules_and_default]
    formulas = [c.formula for output, rule in rules for c in rule.conclusions_for(output) if c.formula]
    makers: dict[str, Any] = {
        "values": lambda: dict(scope.values),
        "terms": lambda: {
            (name, term): scope.membership(variable, term)
            for name, variable in model.variables.items()
            for term in variable.terms
        },
        "firings": lambda: {
            r.output.name: [scope.degree(x.condition, r.output) for x in r.rules] for r in reasoners
        },
        "conditions": lambda: {
            (output and output.name, part): scope.degree(part, output)
            for output, condition in [
                (None, model.applies),
                *((None, table.condition(row)) for table in model.tables for row in table.rows),
                *((None, IsMissing(v.name)) for v in model.inputs if v.optional and model.tables),
                *((output, rule.condition) for output, rule in rules),
            ]
            for part in parts_of_condition(condition)
        },
        "formulas": lambda: {
            part: scope.result(part) for whole in formulas for part in (whole, *addends(whole))
        },
        "points": lambda: {
            own.output.name: [_points(scope, rule, own.output) for rule in own.rules]
            for own in reasoners
            if isinstance(own, Points)
        },
        "workings": lambda: {own.output.name: own.workings for own in reasoners},
        "verdicts": lambda: evaluation.verdicts,
    }
    return Quantities(
        evaluation.applies, **{name: make() if name in wanted else {} for name, make in makers.items()}
    )


def _points(scope: Scope, rule: Rule, output: Output) -> list[Interval]:
    firing = scope.degree(rule.condition, output)
    return [
        product(firing, scope.result(own.formula)) if own.formula else scaled(firing, own.weight)
        for own in rule.conclusions_for(output)
    ]
