"""Learning from an expert's file: in its own inputs and terms, and around its locked rules."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fuzzykb.engine import Engine
from fuzzykb.engine.trace import firing_bounds, formula_values, known
from fuzzykb.errors import RulesError
from fuzzykb.graph import RuleGraph
from fuzzykb.language import Source
from fuzzykb.model import Condition, Input, Let, Output, Reasoning, Rule, RuleBase, Status, Variable
from fuzzykb.model.cells import Column, Floats, Integers, State
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.names import counted, listed, name_key
from fuzzykb.tables import Dataset, TableOptions, find_column, read_inputs
from fuzzykb.tables.image_columns import checked_source
from fuzzykb.tables.matching.labels import read_labels
from fuzzykb.tables.profiling.fingerprint import fingerprint
from fuzzykb.tables.profiling.image_training import readable
from fuzzykb.tables.profiling.profiles import profile_column

HEADING = "Support and precision were measured when the rules were learned. An edit doesn't update them."


@dataclass(frozen=True, eq=False)
class BaseRules:
    """A file, and its reading of the training rows. With `refit`, its rules stay and only their numbers change.

    `added` names the inputs of `model` that come from the table's other columns, and are not yet in the text.
    """

    source: Source
    model: RuleBase
    output: Output
    columns: list[Column]
    count: int
    refit: bool
    added: frozenset[str] = frozenset()

    @property
    def rules(self) -> list[Rule]:
        return self.model.rules_for(self.output)

    @property
    def was_learned(self) -> bool:
        """Whether a learner wrote the file from nothing, so that its stand-ins are no author's decision."""
        return f"# {HEADING}" in self.source.text.splitlines()

    @property
    def locked_conditions(self) -> list[Condition | None]:
        """A learned rule with one of these would undo the lock."""
        return [rule.condition for rule in self.rules if rule.locked]

    def reordered(self, rows: Integers) -> "BaseRules":
        columns = [Column(c.values[rows], None if c.states is None else c.states[rows]) for c in self.columns]
        return replace(self, columns=columns)

    def firings(self, model: RuleBase | None = None) -> Floats:
        """By (rule, patient), for this file or a changed one. Where a firing is unknown, it is the rule's mean.

        Points that are a formula are multiplied in, so that a firing times its weight is always what a rule adds.
        """
        model = model or self.model
        blocks = firing_bounds(model, self.columns, self.count)
        found = np.concatenate([known(firings[self.output.name]) for _, firings in blocks], axis=1)
        for at, rule in enumerate(
            model.rules_for(self.output) if self.output.reasoning == Reasoning.POINTS else ()
        ):
            if formula := rule.conclusions_for(self.output)[0].formula:
                named = replace(
                    model, lets=(*model.lets, Let("\0", formula=formula))
                )  # no file has this name
                found[at] *= formula_values(named, self.columns, self.count)["\0"]
        means = np.nansum(found, axis=1) / np.maximum((~np.isnan(found)).sum(axis=1), 1)
        return np.where(np.isnan(found), means[:, None], found)

    def locked_amounts(self) -> Floats:
        """By (rule, class, patient): each locked rule's firing x its certainty or points."""
        weights = np.zeros((len(self.rules), max(1, len(self.output.categories)), 1))
        for row, rule in zip(weights, self.rules, strict=True):
            for c in (c for c in rule.conclusions if c.output == self.output.name):
                row[self.output.position(c.label) if self.output.categories else 0] = c.weight
        locked = np.array([rule.locked for rule in self.rules], bool)
        return np.asarray(weights[locked] * self.firings()[locked, None])

    def merged(self, learned: RuleBase) -> RuleBase:
        """The file with learned rules in place of those that aren't locked, and any terms that they need."""
        unlocked = [rule for rule in self.rules if not rule.locked]
        if shared := [r.name for r in unlocked if any(c.output != self.output.name for c in r.conclusions)]:
            raise RulesError(
                f"rule {listed(shared)} has other outputs too, so it can't be replaced. Lock or split it."
            )
        used = {name for rule in learned.rules for name in variables_in(rule.condition)}
        terms = {variable.name: variable.terms for variable in learned.inputs if variable.name in used}
        return replace(
            self.model,
            inputs=tuple(replace(v, terms=v.terms or terms.get(v.name, ())) for v in self.model.inputs),
            lets=tuple(replace(v, terms=v.terms or terms.get(v.name, ())) for v in self.model.lets),
            outputs=tuple(learned.outputs[0] if v == self.output else v for v in self.model.outputs),
            rules=(*(rule for rule in self.model.rules if rule not in unlocked), *learned.rules),
            defaults=self.model.defaults + (() if self.model.default_for(self.output) else learned.defaults),
        )


def consult(
    frame: pd.DataFrame, source: Source, model: RuleBase, options: TableOptions, refit: bool
) -> tuple[Dataset, BaseRules]:
    """The training table as a file reads it. Its formulas can be learned from, as if they were inputs."""
    notes: list[str] = []
    at, column, rows, y = read_labels(frame, model, options.target, notes)
    if checked_source(frame, model):
        kept = readable(frame, rows, y, notes)
        rows, y = rows[kept], y[kept]
    output = model.outputs[at]
    if output.origin:
        raise RulesError(f"{output.name} is decided in a file that this one uses. Learn from that file.")
    statuses = Engine(model).run(read_inputs(frame.iloc[rows], model.inputs), len(rows))[at].status
    if outside := int((statuses == Status.NOT_APPLICABLE).sum()):
        notes.append(f'Left out {counted(outside, "row")} for which "applies when" is false.')
        rows, y = rows[statuses != Status.NOT_APPLICABLE], y[statuses != Status.NOT_APPLICABLE]
    if len(np.unique(y)) < max(2, len(output.categories)):
        raise RulesError(
            f"the table must hold {'every class' if output.categories else 'two values'} of {output.name}."
        )
    columns = read_inputs(frame.iloc[rows], model.inputs)
    expert = BaseRules(source, model, output, columns, len(rows), refit)
    if (replaced := [rule.name for rule in expert.rules if not rule.locked]) and not refit:
        notes.append(f'Replacing the rules that are not marked "locked": {listed(replaced)}.')
    offered = _offered(expert, [column, *(find_column(frame, name) for name in options.ignore)], notes)
    if not offered and not refit:
        raise RulesError(f"{source.name} has no input that varies in this table.", file=source.name)
    values = np.array([values for _, values in offered]).reshape(-1, len(rows))
    read = {name_key(variable.name) for variable in model.inputs} | {name_key(column)}
    prints = fingerprint(
        profile_column(series.iloc[rows], 0) for name, series in frame.items() if name_key(name) in read
    )
    inputs = tuple(variable for variable, _ in offered)
    return Dataset(inputs, values, output, column, y, rows.astype(np.intp), prints, tuple(notes)), expert


def _can_take_terms(variable: Variable) -> bool:
    """A date can't, and a table or another file's formula has no place in this file to write them."""
    if isinstance(variable, Input):
        return not variable.is_date
    return variable.origin is None or bool(variable.terms)


def _offered(expert: BaseRules, unwanted: list[Hashable], notes: list[str]) -> list[tuple[Input, Floats]]:
    """The inputs and formulas that a new rule may test."""
    model = expert.model
    graph, formulas = RuleGraph(model), formula_values(model, expert.columns, expert.count)
    offered = [
        (variable, column.values) for variable, column in zip(model.inputs, expert.columns, strict=True)
    ]
    offered += [
        (Input(let.name, let.unit, let.terms), row)
        for let, row in zip(model.lets, formulas.values(), strict=True)
    ]
    for variable, column in zip(model.inputs, expert.columns, strict=True):
        if column.states is not None and (invalid := int((column.states >= State.OUT_OF_RANGE).sum())):
            notes.append(f"Treated {counted(invalid, 'invalid cell')} of {variable.name} as unknown.")
    optional = {variable.name for variable in model.inputs if variable.optional}
    if optional and not expert.refit:
        notes.append(
            f"New rules don't use {listed(sorted(optional))}: whether a test was ordered is not learned from."
        )
    keys = set(map(name_key, unwanted))
    barred = {*optional, expert.output.name, *(v.name for v in model.inputs if name_key(v.name) in keys)}
    return [
        (variable, values)
        for variable, values in offered
        if _can_take_terms(model.variables[variable.name])
        and not graph.upstream(variable.name) & barred
        and len(np.unique(values[~np.isnan(values)])) > 1
    ]
