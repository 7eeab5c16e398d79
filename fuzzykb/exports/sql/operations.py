"""The operations that only SQL has, beside those of `program/operations.py`.

| operation | meaning |
|---|---|
| `column` | a column of the step before, named in `data` |
| `text` | the text in `data`, or NULL |
| `sql` | a `Fragment`, on the arguments |
| `lookup` | the constant that `data` pairs with the argument's value, or its default |

These may give NULL, and the program's own operations are never handed one.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from fuzzykb.exports.sql.ranges import Range
from fuzzykb.model import Label
from fuzzykb.program.functions import Builder, Scalar, Value, label


class Column(NamedTuple):
    """`table` is given for one of the user's own."""

    name: str
    range: Range
    table: str | None


class Fragment(NamedTuple):
    """`template` is SQL with `{0}` and so on for its arguments, or the name of one in each dialect's table.

    A window function `stands_alone`, as a column of a step. One that `keeps_type` has that of its first argument.
    """

    template: str
    range: Range
    stands_alone: bool = False
    keeps_type: bool = False


class Lookup(NamedTuple):
    """Each group of keys, with what they give. A `default` of None is NULL."""

    groups: tuple[tuple[tuple[Label, ...], Label], ...]
    default: Label | None


ANY = Range()
Named = TypeVar("Named")


def column(
    builder: Builder, name: str, kind: type = str, range: Range = ANY, table: str | None = None
) -> Value:
    return builder.add("column", (), kind, Column(name, range, table))


def text(builder: Builder, words: Label | None) -> Value:
    return builder.add("text", (), str if words is None else type(words), words)


def sql(template: str, kind: type, *arguments: Scalar, range: Range = ANY, **traits: bool) -> Value:
    """One of the arguments must be a value of the graph."""
    builder = next(argument for argument in arguments if type(argument) is Value).builder
    values = tuple(text(builder, own) if type(own) is str else builder.value(own) for own in arguments)
    return builder.add("sql", values, kind, Fragment(template, range, **traits))


def within(value: Scalar, range: Range) -> Scalar:
    """The same value, with what is known of it for reasons that its operations don't show."""
    return sql("{0}", value.kind, value, range=range, keeps_type=True) if type(value) is Value else value


def lookup(
    value: Value, kind: type, entries: Iterable[tuple[Label, Any]], default: Any = None, grouped: bool = False
) -> Scalar:
    """The first entry for a key stands. Unless it is `grouped`, the value is written once, and tried in order."""
    results: dict[Label, Label] = {}
    for key, result in entries:
        results.setdefault(key, result)
    groups: dict[Label, list[Label]] = {}
    for key in (key for key in results if results[key] != default):
        groups.setdefault(results[key] if grouped else key, []).append(key)
    if not groups:
        return text(value.builder, None) if default is None else default
    data = Lookup(tuple((tuple(keys), results[keys[0]]) for keys in groups.values()), default)
    return value.builder.add("lookup", (value,), kind, data)


def is_among(value: Scalar, keys: Sequence[Label], may_be_null: bool = False) -> Scalar:
    if type(value) is not Value or not keys:
        return bool(keys) and value in keys
    test = "{0} IN (" + ", ".join(f"{{{at + 1}}}" for at in range(len(keys))) + ")"
    return sql(f"COALESCE({test}, FALSE)" if may_be_null else test, bool, value, *keys)


def named(value: Named, words: str) -> Named:
    label(value, words)
    return value
