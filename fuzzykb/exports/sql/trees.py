"""sqlglot's trees, from templates and from plain values. A user's text only ever becomes a literal or a quoted name."""

import re
from functools import cache
from typing import Any

import sqlglot
from sqlglot import exp

from fuzzykb.errors import ColumnError
from fuzzykb.model import Label

Tree = Any

FIELD = re.compile(r"(?<![\]])\{(\d+)\}")
_HOLE = re.compile(r"argument_(\d+)")
# From the loosest to the tightest.
_PRECEDENCE = [
    (exp.Or,),
    (exp.And,),
    (exp.Not,),
    (exp.Predicate, exp.RegexpLike),
    (exp.Add, exp.Sub),
    (exp.Mul, exp.Div),
]
_COMPARISON = 3
# A server's settings decide what a backslash means, and Spark puts a variable's value in place of `${name}`.
_UNSAFE_IN_TEXT = re.compile(r"([\\\x00-\x1f\x7f]|\$(?=\{))")
_UNSAFE_IN_NAME = re.compile(r"[\x00-\x1f\x7f]")


@cache
def _parsed(template: str, dialect: str) -> Tree:
    return sqlglot.parse_one(FIELD.sub(r"argument_\1", template), read=dialect)


def filled(template: str, dialect: str, *arguments: Tree) -> Tree:
    """The template with a tree in place of each of `{0}`, `{1}` and so on."""
    tree, used = _parsed(template, dialect).copy(), set[int]()
    for node in list(tree.find_all(exp.Column)):
        if hole := _HOLE.fullmatch(node.name):
            at = int(hole[1])
            argument = arguments[at].copy() if at in used else arguments[at]
            used.add(at)
            if node is tree:
                return argument
            node.replace(_bracketed(argument, type(node.parent), is_left=node.arg_key == "this"))
    return tree


def chained(operator: type[exp.Binary], parts: list[Tree]) -> Tree:
    """Joined from the left."""
    tree = _bracketed(parts[0], operator, is_left=True)
    for part in parts[1:]:
        tree = operator(this=tree, expression=_bracketed(part, operator, is_left=False))
    return tree


def _precedence(kind: type) -> int | None:
    return next((at for at, kinds in enumerate(_PRECEDENCE) if issubclass(kind, kinds)), None)


def _bracketed(tree: Tree, parent: type, is_left: bool) -> Tree:
    inner, outer = _precedence(type(tree)), _precedence(parent)
    if inner is None or outer is None or inner > outer or (inner == outer != _COMPARISON and is_left):
        return tree
    return exp.Paren(this=tree)


def literal(value: Label | None) -> Tree:
    """A number must be finite."""
    if value is None:
        return exp.Null()
    if isinstance(value, bool):
        return exp.Boolean(this=value)
    if isinstance(value, str):
        parts = [
            exp.Chr(expressions=[literal(ord(part))]) if at % 2 else exp.Literal.string(part)
            for at, part in enumerate(_UNSAFE_IN_TEXT.split(value))
            if part or not value
        ]
        return exp.Paren(this=chained(exp.DPipe, parts)) if parts[1:] else parts[0]
    digits = repr(value + 0).removesuffix(".0") if value else "0"
    # A longer decimal may not become the nearest float, so it is written as a float.
    return exp.Literal(
        this=digits + "e0" if len(digits) > 15 and "e" not in digits else digits, is_string=False
    )


def identifier(name: str, dialect: str) -> Tree:
    if _UNSAFE_IN_NAME.search(name) or (dialect == "spark" and "${" in name):
        raise ColumnError(f"{name!a} can't be the name of a column in {dialect}. Rename it.")
    return exp.Identifier(this=name, quoted=True)


def reference(name: str, dialect: str, table: str | None = None) -> Tree:
    return exp.Column(this=identifier(name, dialect), table=table and identifier(table, dialect))


def aliased(tree: Tree, name: str, dialect: str) -> Tree:
    if isinstance(tree, exp.Column) and tree.name == name:
        return tree
    return exp.Alias(this=tree, alias=identifier(name, dialect))


def case(branches: list[tuple[Tree, Tree]], default: Tree | None, subject: Tree | None = None) -> Tree:
    if not branches:
        return default or exp.Null()
    default = None if isinstance(default, exp.Null) else default
    return exp.Case(
        this=subject, ifs=[exp.If(this=test, true=result) for test, result in branches], default=default
    )
