"""What every learned model gets before it is written: unused inputs dropped, names, and comments."""

import math
import textwrap
from collections import Counter
from dataclasses import replace

import numpy as np

from fuzzykb.engine.trace import firing_bounds, known
from fuzzykb.graph import RuleGraph
from fuzzykb.learners.common.base_rules import BaseRules
from fuzzykb.learners.common.floors import FEWEST_PATIENTS, share_words, support_words
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.finishing.limits import with_limits, with_positive
from fuzzykb.model import Input, Output, Rule, RuleBase
from fuzzykb.model.cells import Column, Floats, State
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.names import name_key, show
from fuzzykb.model.rulebase import OTHERWISE
from fuzzykb.tables.columns import name_words

_NAME_WIDTH = 24


def tidied(model: RuleBase) -> RuleBase:
    """With a name for each rule, and only the inputs that the rules use."""
    model = replace(model, rules=_named(model.rules))
    read = RuleGraph(model).inputs_of(*(output.name for output in model.outputs))
    directed = {name for output in model.outputs for name in (*output.rises_with, *output.falls_with)}
    used = [variable for variable in model.inputs if variable in read]
    unused = directed - {variable.name for variable in used}
    outputs = tuple(
        replace(
            output,
            rises_with=tuple(name for name in output.rises_with if name not in unused),
            falls_with=tuple(name for name in output.falls_with if name not in unused),
        )
        for output in model.outputs
    )
    model = replace(model, outputs=outputs)
    # Nothing is assumed for a patient with no input at all, so a lone input's `assume` would mislead.
    return replace(model, inputs=tuple(used) if used[1:] else tuple(replace(v, assume=None) for v in used))


def finish(model: RuleBase, task: Task) -> RuleBase:
    model = tidied(model)
    names = [variable.name for variable in task.data.inputs]
    used = [names.index(variable.name) for variable in model.inputs]
    comments = _comments(model, task, used)
    model = with_positive(replace(model, inputs=tuple(map(_with_possible_range, model.inputs))), task)
    has_gaps = not task.data.image_source  # an image has all of its features or none
    return _commented(with_limits(model, task, task.data.values[used], set(names), has_gaps), comments)


def _comments(model: RuleBase, task: Task, used: list[int]) -> dict[str, str]:
    """By rule name. Gaps are filled as in learning, except where `is missing` must see them."""
    columns = [
        Column(task.data.values[at], (np.isnan(task.data.values[at]) * State.MISSING).astype(np.uint8))
        if variable.name in model.blanks_read
        else Column(task.filled[at])
        for variable, at in zip(model.inputs, used, strict=True)
    ]
    blocks = [found for _, found in firing_bounds(model, columns, len(task.weights))]
    return {
        rule.name: _comment(rule, output, firing, task)
        for output in model.outputs
        for rule, firing in zip(
            model.rules_for(output), np.hstack([known(block[output.name]) for block in blocks]), strict=True
        )
    }


def _with_possible_range(variable: Input) -> Input:
    """A table shows at most that a value is never negative. Any upper limit would reject the sickest patient."""
    return replace(variable, range=(0.0, math.inf) if variable.range and variable.range[0] >= 0 else None)


def finish_around(model: RuleBase, task: Task, expert: BaseRules) -> RuleBase:
    """For an expert's file with learned or refitted rules in it. Its locked rules stay as they are."""
    model = replace(model, rules=_named(model.rules))
    measured = zip(model.rules_for(expert.output), expert.firings(model), strict=True)
    comments = {r.name: _comment(r, expert.output, firing, task) for r, firing in measured if not r.locked}
    # A span would also withhold the answers of an output that this table has taught nothing.
    graph, name = RuleGraph(model), expert.output.name
    related = {o.name for o in model.outputs if name in graph.upstream(o.name)} | graph.upstream(name)
    own = graph.upstream(name) - graph.upstream(*(o.name for o in model.outputs if o.name not in related))
    return _commented(with_limits_around(model, task, expert, own), comments)


def with_limits_around(model: RuleBase, task: Task, expert: BaseRules, names: set[str]) -> RuleBase:
    """An input that was added from the table gets all that a learned file's does. An author's keeps its stand-in."""
    values = np.array([column.values for column in expert.columns]).reshape(-1, expert.count)
    if added := names & expert.added:
        inputs = (_with_possible_range(v) if v.name in added else v for v in model.inputs)
        model = with_limits(replace(model, inputs=tuple(inputs)), task, values, added, True)
    return with_limits(model, task, values, names - added, expert.was_learned)


def _commented(model: RuleBase, comments: dict[str, str]) -> RuleBase:
    rules = (replace(rule, comment=rule.comment or comments.get(rule.name, "")) for rule in model.rules)
    return replace(model, rules=tuple(rules))


def _named(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """A rule without a name is called after its inputs: in a column of results, a number says nothing."""
    taken, named = Counter([OTHERWISE]), []
    for rule in rules:
        words = " ".join(map(name_words, variables_in(rule.condition)[:2])).replace("#", "")
        stem = rule.name or "_".join(textwrap.shorten(words, _NAME_WIDTH, placeholder="").split()) or "rule"
        name = stem
        while taken[name_key(name)]:
            taken[name_key(stem)] += 1
            name = f"{stem}_{taken[name_key(stem)]}"
        taken[name_key(name)] += 1
        named.append(replace(rule, name=name))
    return tuple(named)


def _comment(rule: Rule, output: Output, firing: Floats, task: Task) -> str:
    """Support and precision, with each patient counted by how far the rule fires for them."""
    firing, y = np.nan_to_num(firing) * task.heads, task.data.y
    support, everyone = float(firing.sum()), round(task.heads.sum())
    if rule.condition is None or not support:
        return ""
    text = f"Support {support_words(support, everyone)}"
    if not output.categories:
        means = f" Their mean is {firing @ y / support:.4g}, against {task.heads @ y / everyone:.4g} overall."
        return f"{text}.{means if FEWEST_PATIENTS <= support <= everyone - FEWEST_PATIENTS else ''}"
    main = max((c for c in rule.conclusions if c.output == output.name), key=lambda c: c.weight)
    members, label = y == output.position(main.label), show(main.label)
    own, overall = share_words(firing @ members, support), share_words(task.heads @ members, everyone)
    if main.weight < 0:
        return f"{text}, of whom {own} are {label} ({overall} of all are)."
    return f"{text}, precision {own} ({overall} of all are {label})."
