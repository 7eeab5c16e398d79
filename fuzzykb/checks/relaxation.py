"""A model in which formulas and earlier outputs are free inputs.

Bounds on weight and height never show that `bmi < 25` and `bmi >= 25` cover everyone, but cutting `bmi`
itself does. Whatever no patient of the looser model can do, no real patient can.
"""

from dataclasses import replace

from fuzzykb.checks.probe import Probe
from fuzzykb.language.word_tests import is_graded
from fuzzykb.model import (
    Call,
    Choice,
    Formula,
    Input,
    Is,
    Let,
    Number,
    Output,
    Reasoning,
    Ref,
    RuleBase,
    Variable,
)
from fuzzykb.model.expressions import tests_in, walk
from fuzzykb.model.shorthands import Count, Elapsed
from fuzzykb.model.variables import Origin


def free_input(probe: Probe, variable: Variable) -> Input:
    """A variable as an input that takes every value which it could have."""
    if isinstance(variable, Input):
        return variable
    free = Input(variable.name, variable.unit, variable.terms, variable.categories)
    if not variable.categories:
        low, high = probe.extents[variable.name]
        # A little wider, since a computed value may miss a limit by rounding and still count as on it.
        free = replace(
            free, range=(float(low) - abs(float(low)) * 1e-9, float(high) + abs(float(high)) * 1e-9)
        )
    sources = probe.graph.inputs_of(variable.name)
    return replace(free, optional=isinstance(variable, Let) and any(source.optional for source in sources))


def decimals_of(model: RuleBase, variable: Variable) -> int | None:
    """The decimals of a variable that takes only rounded values."""
    match variable:
        case Let(formula=Call("round", (_, *digits))):
            return int(digits[0].value) if digits and isinstance(digits[0], Number) else 0
        case Output(formula=Call("round", (_,))) | Let(formula=Call("floor") | Count() | Elapsed()):
            return 0
        case Output(formula=Call("floor") | Count() | Elapsed()):
            return 0
        case Output(reasoning=Reasoning.POINTS, categories=()):
            rules = model.rules_for(variable)
            if not all(_is_whole(model, c.formula) for r in rules for c in r.conclusions_for(variable)):
                return None
            tests = [test for rule in rules for test in tests_in(rule.condition)]
            graded = any(isinstance(test, Is) and is_graded(model.variables[test.variable]) for test in tests)
            points = [c.weight for rule in rules for c in rule.conclusions_for(variable)]
            return None if graded or any(weight % 1 for weight in points) else 0
    return None


def _is_whole(model: RuleBase, formula: Formula | None) -> bool:
    """Only looks as far as a table's rows, or the sums and choices between them."""
    match formula:
        case Ref(name) if (
            isinstance(variable := model.variables[name], Let) and variable.origin == Origin.TABLE
        ):
            values = (part for part in walk(variable.formula) if isinstance(part, Choice))
            rows = [row for part in values for row in (part.when_true, part.when_false)]
            return all(
                isinstance(row, Choice) or (isinstance(row, Number) and not row.value % 1) for row in rows
            )
        case Choice(_, when_true, when_false):
            return _is_whole(model, when_true) and _is_whole(model, when_false)
        case Call("+" | "*" | "neg" | "min" | "max", parts):
            return all(_is_whole(model, part) for part in parts)
        case Number(value):
            return not value % 1
    return formula is None


def relaxed(probe: Probe, output: Output) -> Probe | None:
    """The looser model for one output, or None where nothing can be set free."""
    model, needed = probe.model, probe.graph.upstream(output.name)
    # A class that can be partly true has no counterpart among inputs, so its rules stay.
    kept = [o for o in model.outputs if o is output or (o.categories and is_graded(o))]
    freed = [variable for variable in (*model.lets, *model.outputs) if variable not in kept]
    if not any(variable.name in needed for variable in freed):
        return None
    names = {o.name for o in kept}
    rules = [
        replace(r, conclusions=tuple(c for c in r.conclusions if c.output in names)) for r in model.rules
    ]
    looser = replace(
        model,
        inputs=(*model.inputs, *(free_input(probe, variable) for variable in freed)),
        lets=(),
        tables=(),
        outputs=tuple(kept),
        rules=tuple(rule for rule in rules if rule.conclusions),
        defaults=tuple(rule for rule in model.defaults if rule.conclusions[0].output in names),
    )
    decimals = {v.name: places for v in freed if (places := decimals_of(model, v)) is not None}
    return Probe(looser, decimals)
