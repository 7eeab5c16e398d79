"""The reference's bounds on a total of points, where the rules that read one variable count as a function of it."""

import math

from reference_conditions import Allowed, Conditions
from reference_intervals import endwise, hull, times

from fuzzykb.model import Between, Call, Choice, Compare, Input, Is, Let, Number, Ref
from fuzzykb.model.expressions import children, tests_in, variables_in
from fuzzykb.model.variables import STRAIGHT_SHAPES


def is_crisp(model, test):
    """Whether it tests an input's category, or compares one variable with written numbers."""
    if isinstance(test, Is):
        variable = model.variables[test.variable]
        return isinstance(variable, Input) and bool(variable.categories)
    kinds = [type(side) for side in children(test)]
    return isinstance(test, Compare | Between) and kinds in (
        [Ref, Number],
        [Number, Ref],
        [Ref, Number, Number],
    )


def total_points(bounds, output, label):
    groups = {}
    for rule in bounds.model.rules_for(output):
        for conclusion in rule.conclusions_for(output):
            if conclusion.label == label and conclusion.weight:
                key = _only_variable(bounds.model, rule.condition) or rule
                groups.setdefault(key, []).append((rule.condition, conclusion.weight))

    def added(conditions, rules):
        return endwise(sum, [times(conditions.degree(own, output), [points]) for own, points in rules])

    return endwise(
        sum,
        [
            hull(added(there, rules) for there in _along(bounds, key, rules))
            if isinstance(key, str) and len(rules) > 1
            else added(bounds, rules)
            for key, rules in groups.items()
        ],
    )


def _only_variable(model, condition):
    names = variables_in(condition)
    if len(names) != 1 or _needs_optional(model, Ref(names[0])):
        return None
    variable = model.variables[names[0]]
    if isinstance(condition, Is) and variable.terms:
        term = variable.term(condition.word)
        corners = term.parameters[:: 2 if term.shape == "points" else 1]
        has_step = len(set(corners)) < len(corners) and not isinstance(variable, Input)
        is_straight = term.shape in STRAIGHT_SHAPES and term.shape != "singleton" and not has_step
        return names[0] if is_straight and not condition.hedges else None
    return names[0] if all(is_crisp(model, test) for test in tests_in(condition)) else None


def _needs_optional(model, formula):
    if isinstance(formula, Ref):
        variable = model.variables[formula.variable]
        if isinstance(variable, Let):
            return _needs_optional(model, variable.formula)
        return getattr(variable, "optional", False)
    parts = children(formula)[isinstance(formula, Choice) :] if isinstance(formula, Call | Choice) else ()
    return any(_needs_optional(model, part) for part in parts)


def _along(bounds, name, rules):
    """The variable at each of its categories, or at its ends and on and beside each number that a rule names."""
    variable = bounds.model.variables[name]
    if variable.categories:
        places = [frozenset([word]) for word in bounds.box[name].values]
    else:
        low, high = bounds.result(Ref(name))
        tests = [test for condition, _ in rules for test in tests_in(condition)]
        named = {side.value for test in tests for side in children(test) if isinstance(side, Number)}
        named |= {x for test in tests if isinstance(test, Is) for x in variable.term(test.word).parameters}
        step = math.ulp if isinstance(variable, Input) else lambda x: 1e-8
        near = {x + side * step(x) for x in named for side in (-1, 0, 1)}
        places = [(x, x) for x in {low, high, *(x for x in near if low < x < high)}]
    return [
        Conditions(bounds.model, {**bounds.box, name: Allowed(place)}, bounds.earlier) for place in places
    ]
