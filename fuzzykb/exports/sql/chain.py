"""The common table expressions of one query, in order."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from sqlglot import exp

from fuzzykb.exports.sql import trees
from fuzzykb.exports.sql.dialects import Dialect
from fuzzykb.exports.sql.inlining import Inliner
from fuzzykb.exports.sql.operations import named, sql
from fuzzykb.exports.sql.simplifying import Simplifier
from fuzzykb.exports.sql.steps import Steps
from fuzzykb.exports.sql.trees import Tree
from fuzzykb.program.functions import Builder, Scalar, Value

# The step that reads the table.
CELLS = "cells"
# The most operations that a result may have when all its steps are written out as one expression.
_MOST_EXPANDED = 3000


class Chain:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect, self.steps = dialect, list[tuple[str, Tree]]()
        self.length = 0  # in steps that work something out, with those that lie inside others
        self._headings: dict[str, list[str]] = {}

    def columns(self, names: Sequence[str], table: str | None = None) -> list[Tree]:
        return [trees.reference(name, self.dialect.name, table) for name in names]

    def kept(self, names: Sequence[str], table: str | None = None) -> dict[str, Tree]:
        return dict(zip(names, self.columns(names, table), strict=True))

    def alias(self, name: str) -> Tree:
        columns = [trees.identifier(own, self.dialect.name) for own in self._headings.get(name, ())]
        return exp.TableAlias(this=trees.identifier(name, self.dialect.name), columns=columns)

    def table(self, name: str, alias: str | None = None) -> Tree:
        return exp.Table(this=trees.identifier(name, self.dialect.name), alias=alias and self.alias(alias))

    def select(self, names: Sequence[str], source: str, where: Tree | None = None) -> Tree:
        select = exp.Select(expressions=self.columns(names)).from_(self.table(source), copy=False)
        return select.where(where, copy=False) if where else select

    def add(
        self,
        name: str,
        results: Mapping[str, Scalar],
        builder: Builder,
        source: Tree,
        kept: Mapping[str, Tree],
    ) -> None:
        """The steps that give some results. `source` starts the first, and `kept` are columns of it that go through."""
        simple, function = Builder(), builder.function(list(results.values()))
        found = Inliner(simple).results(function, [])
        values = {own: simple.value(value) for own, value in zip(results, found, strict=True)}
        if "unforeseeable" in self.dialect.templates:
            values = _guarded_from_filters(simple, values)
        steps = Steps(self.dialect, Simplifier(simple), values).selects(source, name, kept)
        self.length += len(steps)
        for count, (own, select) in enumerate(steps, 1):
            if count % self.dialect.steps_nested and count < len(steps):
                steps[count][1].from_(exp.Subquery(this=select, alias=self.alias(own)), copy=False)
            else:
                self.steps.append((own, select))

    def add_values(self, name: str, columns: list[str], rows: list[list[Any]]) -> None:
        values = exp.Values(
            expressions=[exp.Tuple(expressions=list(map(trees.literal, row))) for row in rows]
        )
        values.set("alias", self.alias("given"))
        self._headings[name] = columns
        self.steps.append((name, exp.Select(expressions=[exp.Star()]).from_(values, copy=False)))

    def query(self, select: Tree) -> Tree:
        """With all the steps before it."""
        dialect, found = self.dialect, []
        fence = trees.filled(f"SELECT 1 {dialect.fence}", dialect.name).args if dialect.fence else {}
        for count, (name, step) in enumerate(self.steps, 1):
            for clause in ("limit", "offset") if fence and isinstance(step, exp.Select) else ():
                step.set(clause, deepcopy(fence.get(clause)))
            ends_run = bool(dialect.steps_planned_together) and count % dialect.steps_planned_together == 0
            is_kept = ends_run or (name == CELLS and dialect.shares_cells)
            found.append(exp.CTE(this=step, alias=self.alias(name), materialized=is_kept or None))
        select.set("with_", exp.With(expressions=found))
        return select


def _guarded_from_filters(builder: Builder, results: dict[str, Value]) -> dict[str, Value]:
    """A planner moves a filter on a result back through the steps, and its text can double at each.

    It stops at a value that it can't foresee, so a result that would grow too large is made to depend on one.
    """
    sizes: dict[Value, int] = {}
    for value in builder.values.values():
        sizes[value] = min(1 + sum(sizes[own] for own in value.arguments), _MOST_EXPANDED)
    large = {name: value for name, value in results.items() if sizes[value] == _MOST_EXPANDED}
    if not large:
        return results
    always = named(sql("unforeseeable", bool, *large.values(), stands_alone=True), "keeps filters out")
    typed = {name: sql("as_float", float, own) if own.kind is float else own for name, own in large.items()}
    return results | {
        name: sql("CASE WHEN {0} THEN {1} END", own.kind, always, own) for name, own in typed.items()
    }
