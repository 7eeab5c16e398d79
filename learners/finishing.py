"""What every learned model gets before it is written: unused inputs dropped, names, and comments."""

import math
import textwrap
from collections import Counter
from dataclasses import replace

import numpy as np

from fuzzykb.engine.trace import rule_firings
from fuzzykb.graph import RuleGraph
from fuzzykb.learners.expert import Expert
from fuzzykb.learners.limits import with_limits, with_positive
from fuzzykb.learners.task import Task
from fuzzykb.model import Input, Output, Rule, RuleBase
from fuzzykb.model.cells import Floats
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.names import counted, name_key, show
from fuzzykb.model.rulebase import OTHERWISE
from fuzzykb.tables.columns import name_words

_NAME_WIDTH = 24


def tidied(model: RuleBase) -> RuleBase:
    """With a name for each rule, and only the inputs that the rules use."""
    model = replace(model, rules=_named(model.rules))
    used = RuleGraph(model).inputs_of(*(output.name for output in model.outputs))
    # Nothing is assumed for a patient with no input at all, so a lone input's `assume` would mislead.
    return replace(model, inputs=tuple(used) if used[1:] else tuple(replace(v, assume=None) for v in used))


def finish(model: RuleBase, task: Task) -> RuleBase:
    model = tidied(model)
    names = [variable.name for variable in task.data.inputs]
    used = [names.index(variable.name) for variable in model.inputs]
    values = task.filled[used]
    comments = {
        name: _comment(rule, output, firing, task)
        for output in model.outputs
        for name, (rule, firing) in rule_firings(model, output, values).items()
    }
    model = with_positive(replace(model, inputs=tuple(map(_with_possible_range, model.inputs))), task)
    has_gaps = not task.data.image_source  # an image has all of its features or none
    return _commented(with_limits(model, task, task.data.values[used], set(names), has_gaps), comments)


def _with_possible_range(variable: Input) -> Input:
    """A table shows at most that a value is never negative. Any upper limit would reject the sickest patient."""
    return replace(variable, range=(0.0, math.inf) if variable.range and variable.range[0] >= 0 else None)


def finish_around(model: RuleBase, task: Task, expert: Expert) -> RuleBase:
    """For an expert's file with learned or refitted rules in it. Its locked rules stay as they are."""
    model = replace(model, rules=_named(model.rules))
    measured = zip(model.rules_for(expert.output), expert.firings(model), strict=True)
    comments = {r.name: _comment(r, expert.output, firing, task) for r, firing in measured if not r.locked}
    # A span would also withhold the answers of an output that this table has taught nothing.
    graph, name = RuleGraph(model), expert.output.name
    related = {o.name for o in model.outputs if name in graph.upstream(o.name)} | graph.upstream(name)
    own = graph.upstream(name) - graph.upstream(*(o.name for o in model.outputs if o.name not in related))
    values = np.array([column.values for column in expert.columns]).reshape(-1, expert.count)
    return _commented(with_limits(model, task, values, own, expert.was_learned), comments)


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
    firing = np.nan_to_num(firing)
    support, y = float(firing.sum()), task.data.y
    if rule.condition is None or not support:
        return ""
    text = f"Support {counted(round(support), 'patient')} ({support / len(y):.0%})"
    if not output.categories:
        return f"{text}. Their mean is {firing @ y / support:.4g}, against {y.mean():.4g} overall."
    main = max((c for c in rule.conclusions if c.output == output.name), key=lambda c: c.weight)
    members = y == output.position(main.label)
    overall = f"{members.mean():.0%} of all are {show(main.label)}"
    return f"{text}, precision {firing @ members / support:.0%} ({overall})."
