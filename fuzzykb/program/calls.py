"""One function used inside another, on nested tuples, lists and dicts of values.

`call` runs the function in `data` where its first argument is true, on the arguments that follow. `split` runs
it on pieces of its arguments and joins the results, as `Split` says. `result` reads one of either's results.
Where the function doesn't run, they are all 0 or false.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from fuzzykb.program.functions import Builder, Function, Scalar, Value
from fuzzykb.program.operations import select

Tree = TypeVar("Tree")

# A sample takes every so-manieth piece. A prime has no factor in common with their number.
SAMPLE_STRIDE = 1_000_003


class Axis(NamedTuple):
    """The parameters that hold a value's least and greatest, and the values at which a new band starts."""

    low: int
    high: int
    starts: tuple[float, ...]


class Split(NamedTuple):
    """A piece is one band of each axis that is wanted. The arguments start with a truth for each axis.

    The function runs on every piece, or where there are more than `most`, on a sample. Each result is then the
    "minimum" or the "maximum" over the pieces, as `joins` says, with false below true.
    """

    function: Function
    axes: tuple[Axis, ...]
    joins: tuple[str, ...]
    most: int


def mapped(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """A tree of the same shape, from the leaves that stand in one place in each."""
    if isinstance(tree, dict):
        return {key: mapped(function, own, *(other[key] for other in others)) for key, own in tree.items()}
    if not isinstance(tree, tuple | list):
        return function(tree, *others)
    parts = [mapped(function, *branches) for branches in zip(tree, *others, strict=True)]
    return type(tree)(*parts) if hasattr(tree, "_fields") else type(tree)(parts)


def leaves(tree: Any) -> list[Any]:
    found: list[Any] = []
    mapped(found.append, tree)
    return found


def selected(truth: Scalar, yes: Tree, no: Tree) -> Tree:
    return mapped(lambda a, b: select(truth, a, b), yes, no)  # type: ignore[no-any-return]


class Subprogram:
    """`parameters` and `results` are trees of a builder's values. A constant result needs no call."""

    def __init__(self, builder: Builder, parameters: Any, results: Any) -> None:
        self._parameters, self._results = parameters, results
        self._returned = [leaf for leaf in leaves(results) if type(leaf) is Value]
        self.function = builder.function(self._returned)
        self._used = {op.data for op in self.function.ops if op.name == "parameter"}

    def call(self, builder: Builder, guard: Scalar, arguments: Any) -> Any:
        return self._invoke(builder, "call", self.function, [guard], arguments)

    def split(self, builder: Builder, axes: dict[Axis, Scalar], arguments: Any, joins: Any, most: int) -> Any:
        """`axes` says where each is wanted, and `joins` has the shape of the results."""
        pairs = zip(leaves(self._results), leaves(joins), strict=True)
        data = Split(
            self.function, tuple(axes), tuple(join for leaf, join in pairs if type(leaf) is Value), most
        )
        ends = (end for axis in axes for end in (axis.low, axis.high))
        return self._invoke(builder, "split", data, list(axes.values()), arguments, ends)

    def _invoke(
        self,
        builder: Builder,
        name: str,
        data: Any,
        guards: Sequence[Scalar],
        arguments: Any,
        needed: Iterable[int] = (),
    ) -> Any:
        given = [builder.value(False)] * self.function.parameters
        used = self._used.union(needed)
        for parameter, argument in zip(leaves(self._parameters), leaves(arguments), strict=True):
            if type(parameter) is Value and parameter.data in used:
                given[parameter.data] = builder.value(argument, parameter.kind)
        call = builder.add(name, (*map(builder.value, guards), *given), tuple, data)
        results = (builder.add("result", (call,), leaf.kind, at) for at, leaf in enumerate(self._returned))
        return mapped(lambda leaf: next(results) if type(leaf) is Value else leaf, self._results)
