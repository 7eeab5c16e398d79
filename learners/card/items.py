"""A scorecard's rules as the items of a card: a table for each input, and a line for each other rule."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from fuzzykb.engine.trace import formula_values, rule_firings
from fuzzykb.errors import RulesError
from fuzzykb.learners.card.bands import Banding, bandings, round_cuts
from fuzzykb.learners.card.patients import is_whole
from fuzzykb.model import (
    And,
    Compare,
    Condition,
    Input,
    Is,
    IsMissing,
    Number,
    Output,
    Ref,
    Rule,
    RuleBase,
    Variable,
)
from fuzzykb.model.cells import Column, Floats, Integers
from fuzzykb.model.expressions import all_of, variables_in, walk
from fuzzykb.model.lookup import Row
from fuzzykb.model.risks import RiskScale


class Item(NamedTuple):
    """A variable's bands or categories, or else whether a crisp `rule` holds. `values` is by patient."""

    subject: Variable | None
    rule: Rule | None
    values: Floats
    options: list[Banding]

    def points(self, banding: Banding, unit: float) -> Integers:
        """By patient."""
        return banding.points(unit)[np.searchsorted(banding.cuts, self.values, "right")]

    def rows(self, banding: Banding, unit: float) -> tuple[Row, ...]:
        """Neighbours with the same points become one row."""
        assert self.subject, "only a variable has a table"
        points = banding.points(unit).tolist()
        if categories := self.subject.categories:
            groups = {
                own: [c.label for c, p in zip(categories, points, strict=True) if p == own]
                for own in sorted(points)
            }
            return tuple(Row("is", tuple(labels), Number(float(own))) for own, labels in groups.items())
        runs = [list(run) for _, run in groupby(range(len(points)), points.__getitem__)]
        below = [Row("below", (banding.cuts[run[-1]],), Number(float(points[run[0]]))) for run in runs[:-1]]
        return (*below, Row("from", below[-1].values, Number(float(points[-1]))))


def items_of(model: RuleBase, scale: RiskScale, patients: Floats, weights: Floats) -> list[Item]:
    """`patients` is by (input, patient), and `weights` says how much each matters."""
    count, by_subject, items = patients.shape[1], dict[str, list[Rule]](), []
    values = dict(zip((variable.name for variable in model.inputs), patients, strict=True))
    values |= formula_values(model, list(map(Column, patients)), count)
    for rule in model.rules_for(scale.output):
        names = variables_in(rule.condition)
        if any(own.formula for own in rule.conclusions) or any(
            isinstance(model.variables[n], Output) for n in names
        ):
            raise RulesError(
                f"rule {rule.name} rests on a formula's points or on another output, so it fits no card."
            )
        subject = model.variables[names[0]] if len(names) == 1 else None
        if subject and not _reads_blanks(rule) and (subject.categories or _is_graded(rule.condition, model)):
            by_subject.setdefault(subject.name, []).append(rule)
        elif rule.condition:
            items.append(_line(rule, model, scale, patients, weights))
    tables = [
        _table(variable, by_subject[name], scale, values[name], weights)
        for name, variable in model.variables.items()
        if name in by_subject
    ]
    return [*tables, *items]


def _reads_blanks(rule: Rule) -> bool:
    return any(isinstance(node, IsMissing) for node in walk(rule.condition))


def _is_graded(condition: Condition | None, model: RuleBase) -> bool:
    return any(
        isinstance(node, Is) and not model.variables[node.variable].categories for node in walk(condition)
    )


def _firings(variable: Variable, rules: Sequence[Rule], output: Output, values: Floats) -> Floats:
    """By (rule, value), of rules that read only this variable, even if it is a formula."""
    alone = Input(variable.name, terms=variable.terms, categories=variable.categories)
    own = tuple(replace(rule, conclusions=tuple(rule.conclusions_for(output))) for rule in rules)
    output = replace(output, rises_with=(), falls_with=())
    found = rule_firings(RuleBase(inputs=(alone,), outputs=(output,), rules=own), output, values[None])
    return np.array([firing for _, firing in found.values()])


def _added(variable: Variable, rules: Sequence[Rule], scale: RiskScale, values: Floats) -> Floats:
    return np.asarray(
        np.array(list(map(scale.points, rules))) @ _firings(variable, rules, scale.output, values)
    )


def _table(variable: Variable, rules: list[Rule], scale: RiskScale, values: Floats, weights: Floats) -> Item:
    adds, known = partial(_added, variable, rules, scale), np.isfinite(values)
    if count := len(variable.categories):
        options = [_fixed(adds(np.arange(float(count))), np.bincount(values.astype(np.intp), weights, count))]
    else:
        whole = is_whole(variable)
        options = bandings(round_cuts(variable, whole), values[known], weights[known], adds, whole)
    return Item(variable, None, values, options)


def _fixed(levels: Floats, counts: Floats | Integers) -> Banding:
    """For values that are positions. Even the rarest counts a little, so that its points are rounded fairly."""
    shares = counts / counts.sum() + 0.02
    return Banding(list(range(1, len(levels))), levels, shares / shares.sum(), 0.0)


def _line(rule: Rule, model: RuleBase, scale: RiskScale, patients: Floats, weights: Floats) -> Item:
    """Each graded part holds where its degree is a half or more. The points are then those that fit best."""
    crisp = rule
    if _is_graded(rule.condition, model):
        joined = rule.condition.parts if type(rule.condition) is And else (rule.condition,)
        parts = [own for part in joined if part for own in _crisp(part, rule, model, scale)]
        crisp = replace(rule, condition=all_of(parts))
    both = replace(model, rules=(*model.rules, replace(crisp, name="\0crisp")))
    found = rule_firings(both, scale.output, patients)
    graded, holds = np.nan_to_num(found[rule.name][1]), np.nan_to_num(found["\0crisp"][1]) > 0
    gain = graded[holds].mean() - graded[~holds].mean() if 0 < holds.mean() < 1 else 1.0
    levels = np.array([0.0, gain * scale.points(rule)])
    return Item(None, crisp, holds.astype(float), [_fixed(levels, np.bincount(holds, weights, 2))])


def _crisp(part: Condition, rule: Rule, model: RuleBase, scale: RiskScale) -> list[Condition]:
    if not _is_graded(part, model):
        return [part]
    name, *others = variables_in(part)
    variable = model.variables[name]
    if not others and (cuts := np.array(round_cuts(variable, is_whole(variable)))).size:
        probes = np.r_[cuts[0] - 1, cuts, cuts[-1] + 1]
        holds = _firings(variable, [replace(rule, condition=part)], scale.output, probes)[0] >= 0.5
        changes = np.flatnonzero(np.diff(holds))
        if len(changes) == 1 or (len(changes) == 2 and not holds[0]):
            signs = ("<" if holds[at] else ">=" for at in changes)
            return [
                Compare(Ref(name), sign, Number(float(probes[at + 1])))
                for at, sign in zip(changes, signs, strict=True)
            ]
    raise RulesError(
        f'rule {rule.name} has no plain limits to put on a card. Join its terms with "and" alone.'
    )
