"""The combinations of categories under which different rules are in force."""

import math
from dataclasses import replace

import numpy as np

from fuzzykb.checks.probe import Probe
from fuzzykb.checks.relaxation import free_input
from fuzzykb.engine.trace import rule_firings
from fuzzykb.model import Condition, Is, Output, Rule, RuleBase
from fuzzykb.model.expressions import all_of, tests_in, variables_in
from fuzzykb.model.names import listed, show
from fuzzykb.model.sameness import conjuncts

_MOST_COMBINATIONS = 4096


def category_parts(model: RuleBase, rules: list[Rule]) -> set[Condition]:
    """The `and` parts that only test categories, or none where they combine in too many ways."""
    parts = {part for rule in rules for part in conjuncts(rule.condition) if _tests_categories(model, part)}
    names = {name for part in parts for name in variables_in(part)}
    count = math.prod(len(model.variables[name].categories) for name in names)
    return parts if count <= _MOST_COMBINATIONS else set()


def _tests_categories(model: RuleBase, part: Condition) -> bool:
    return all(isinstance(test, Is) and model.variables[test.variable].categories for test in tests_in(part))


def in_force(
    probe: Probe, output: Output, rules: list[Rule], parts: set[Condition]
) -> dict[tuple[bool, ...], str]:
    """Each choice of the rules whose `parts` can hold together, with an example: ` where sex is f`."""
    model = probe.model
    if not parts:
        return {(True,) * len(rules): ""}
    names = {name for part in parts for name in variables_in(part)}
    inputs = tuple(free_input(probe, v) for name, v in model.variables.items() if name in names)
    limits = [
        p for p in conjuncts(model.applies) if _tests_categories(model, p) and names >= {*variables_in(p)}
    ]
    reduced = tuple(
        replace(
            rule,
            condition=all_of(own) if own else None,
            conclusions=tuple(replace(c, formula=None) for c in rule.conclusions_for(output)),
        )
        for rule in rules
        for own in [[*limits, *(part for part in conjuncts(rule.condition) if part in parts)]]
    )
    grid = np.indices([len(v.categories) for v in inputs]).reshape(len(inputs), -1)
    firings = rule_firings(
        RuleBase(inputs=inputs, outputs=(output,), rules=reduced), output, grid.astype(float)
    )
    found: dict[tuple[bool, ...], str] = {}
    for at, places in enumerate(grid.T):
        words = [f"{v.name} is {show(v.categories[p].label)}" for v, p in zip(inputs, places, strict=True)]
        found.setdefault(tuple(bool(firings[r.name][1][at] > 0) for r in rules), f" where {listed(words)}")
    return found
