"""A function as a graph of scalar operations, and the values that it is built from."""

from __future__ import annotations

import gc
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

# A `Value`, or a plain number or truth. Shapes and logic also take NumPy arrays.
Scalar = Any


class Op(NamedTuple):
    """`arguments` are the positions of earlier operations. `kind` is bool, int or float, or tuple for a call."""

    name: str
    arguments: tuple[int, ...]
    kind: type
    data: Any = None


@dataclass(frozen=True, eq=False)
class Function:
    """`operations.py` lists the operations. `labels` give some of them a name in the rule file's words."""

    ops: tuple[Op, ...]
    results: tuple[int, ...]
    parameters: int
    labels: dict[int, str]

    def uses(self) -> list[int]:
        """How often each operation's value is read."""
        counts = [0] * len(self.ops)
        for at in (*(at for op in self.ops for at in op.arguments), *self.results):
            counts[at] += 1
        return counts


class Value:
    """The result of an operation. `operations.py` gives it Python's arithmetic and comparisons."""

    __slots__ = ("arguments", "builder", "data", "kind", "name", "position")
    __array_ufunc__ = None  # so that a NumPy number on the left leaves the operator to us

    def __init__(
        self, builder: Builder, name: str, arguments: tuple[Value, ...], kind: type, data: Any
    ) -> None:
        self.builder, self.name, self.arguments, self.kind, self.data = builder, name, arguments, kind, data
        self.position = len(builder.values)

    def __bool__(self) -> bool:
        raise TypeError("A value is not known while a program is built. Use `select`.")


class Builder:
    """An operation that is asked for twice is made once (hash-consing)."""

    def __init__(self) -> None:
        self.values: dict[Hashable, Value] = {}
        self.labels: dict[Value, str] = {}
        self._parameters = 0

    def add(self, name: str, arguments: tuple[Value, ...], kind: type, data: Hashable = None) -> Value:
        key = name, arguments, kind, data
        found = self.values.get(key)
        if found is None:
            found = self.values[key] = Value(self, name, arguments, kind, data)
        return found

    def parameter(self, kind: type) -> Value:
        self._parameters += 1
        return self.add("parameter", (), kind, self._parameters - 1)

    def value(self, scalar: Scalar, kind: type | None = None) -> Value:
        if type(scalar) is Value:
            return scalar
        kind = kind or kind_of(scalar)
        return self.add("constant", (), kind, kind(scalar))

    def function(self, results: Sequence[Scalar]) -> Function:
        """With only the operations that the results need."""
        outputs = [self.value(result) for result in results]
        needed = set(outputs)
        for value in reversed(self.values.values()):
            if value in needed:
                needed.update(value.arguments)
        places = {value: at for at, value in enumerate(v for v in self.values.values() if v in needed)}
        ops = tuple(Op(v.name, tuple([places[a] for a in v.arguments]), v.kind, v.data) for v in places)
        labels = {places[value]: label for value, label in self.labels.items() if value in places}
        return Function(ops, tuple(places[output] for output in outputs), self._parameters, labels)


@contextmanager
def without_collection() -> Iterator[None]:
    """A graph is many small objects and no garbage. Searching the whole heap for some would double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def kind_of(scalar: Scalar) -> type:
    if type(scalar) is Value:
        return scalar.kind
    kind = type(scalar)
    return kind if kind in (bool, int, float) else type(scalar.item())


def label(scalar: Scalar, words: str) -> None:
    """The first words given for a value stand."""
    if type(scalar) is Value and scalar.name != "parameter":
        scalar.builder.labels.setdefault(scalar, words)
