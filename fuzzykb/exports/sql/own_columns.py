"""The table's own columns, whose names the export can't see: how to find them, and how to keep them apart from ours."""

from collections.abc import Sequence

from sqlglot import exp

from fuzzykb.exports.sql import trees
from fuzzykb.exports.sql.trees import Tree

TABLE, INPUT_COLUMNS = "the table", "its columns"
# A name is looked for in its own SELECT's table first, and then in each SELECT around that.
_EITHER_CASE = f"""
SELECT "found".* FROM (SELECT 1) AS "if absent" CROSS JOIN LATERAL (
  SELECT "found".* FROM (SELECT 1 FROM (SELECT "{TABLE}".*) AS "row") AS "in small letters"
  CROSS JOIN LATERAL (SELECT 1 FROM (SELECT "{TABLE}".*) AS "row") AS "found"
) AS "found"
"""
# It stops the query with these words, but only if it is read.
_ABSENT = "CAST(CONCAT({0}) AS INT)"


def small_letters(name: str) -> str:
    """What PostgreSQL makes of a name that is written without quotes."""
    return name.encode().lower().decode()


def in_either_case(names: Sequence[str]) -> Tree:
    """For PostgreSQL: each column by its exact name, or else by that name in small letters."""
    select = trees.filled(_EITHER_CASE, "postgres")
    parts = {part.alias: part.this for part in select.find_all(exp.Subquery)}
    found = parts["in small letters"].parent_select.args["joins"][0].find(exp.Select)
    cased = {name: small_letters(name) for name in names if name != small_letters(name)}
    errors = {
        small: trees.filled(_ABSENT, "postgres", trees.literal(f"The table has no column {name} or {small}"))
        for name, small in cased.items()
    }
    others = {name: trees.reference(small, "postgres") for name, small in cased.items()}
    wanted = {name: trees.reference(name, "postgres", None if name in cased else "row") for name in names}
    for part, columns in (parts["if absent"], errors), (parts["in small letters"], others), (found, wanted):
        part.set("expressions", [trees.aliased(tree, name, "postgres") for name, tree in columns.items()])
    return exp.Subquery(this=select, alias=exp.TableAlias(this=trees.identifier(INPUT_COLUMNS, "postgres")))


def with_names_apart(select: Tree, dialect: str) -> Tree:
    """`select` gives the table's own columns and then the added ones. An added one's name must never mean the table's.

    DuckDB and SQLite take the first of two columns with one name, and rename the second in a subquery. Elsewhere such a
    name is an error.
    """
    if dialect not in ("duckdb", "sqlite"):
        return select
    own, *added = select.expressions
    select.set("expressions", [*added, own])
    names = [tree.alias_or_name for tree in added]
    columns: list[Tree] = [exp.Star()]
    if dialect == "duckdb":  # it alone can put them back in order
        left_out = [trees.reference(name, dialect) for name in names]
        columns = [exp.Star(except_=left_out), *(tree.copy() for tree in left_out)]
    outer = exp.Select(expressions=columns).from_(exp.Subquery(this=select), copy=False)
    outer.set("with_", select.args.pop("with_", None))
    return outer
