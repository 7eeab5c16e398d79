"""The NumPy back end: one call for each operation, on a block of patients.

An operation writes over a value that is no longer needed (linear-scan register allocation), which keeps the work near
the processor. Nothing sums in an order that depends on the block, so a patient gets the same digits in any batch.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from fuzzykb.backends.defuzzifiers import Defuzzifier
from fuzzykb.program.calls import SAMPLE_STRIDE, Split
from fuzzykb.program.functions import Function, Op, without_collection
from fuzzykb.program.operations import UFUNCS

Array = NDArray[Any]

# A block is long enough to make up for the cost of a call, unless its rows would then outgrow the cache.
_SHORTEST_BLOCK, _LONGEST_BLOCK, _CACHE_BYTES = 512, 16384, 24_000_000
_ALIGNMENT = 64
# NumPy takes three times as long over a minimum with a single number, so these get a whole row.
_SLOW_ON_NUMBERS = ("minimum", "maximum", "fmax", "fmin")
_MOST_CONSTANT_ROWS = 16
_compiled: "WeakKeyDictionary[Function, ArrayFunction]" = WeakKeyDictionary()


def on_arrays(function: Function) -> "ArrayFunction":
    if function not in _compiled:
        _compiled[function] = ArrayFunction(function)
    return _compiled[function]


class ArrayFunction:
    """Holds nothing of any patient between calls, so threads can share it."""

    @without_collection()
    def __init__(self, function: Function) -> None:
        ops = function.ops
        # A parameter is copied, since the caller may write over its own.
        self._results = [(at, not ops[at].arguments) for at in function.results]
        self._types = {bool: np.dtype(bool), int: np.dtype(_integer_type(function)), float: np.dtype(float)}
        self._kinds = [ops[at].kind for at in function.results]
        self._start: list[Any] = [
            np.array(o.data, self._types[o.kind]) if o.name == "constant" else None for o in ops
        ]
        self._parameters = [
            (at, o.data, self._types[o.kind]) for at, o in enumerate(ops) if o.name == "parameter"
        ]
        slow = (
            a for o in ops if o.name in _SLOW_ON_NUMBERS for a in o.arguments if ops[a].name == "constant"
        )
        filled = list(dict.fromkeys(slow))[:_MOST_CONSTANT_ROWS]
        self._registers, self._sizes = _allocated(function, filled)
        called = [on_arrays(getattr(o.data, "function", o.data)) for o in ops if o.name in ("call", "split")]
        # For one patient. A call's arguments and results are copied.
        self._bytes: int = sum(size * self._types[kind].itemsize for kind, size in self._sizes.items())
        self._bytes += 8 * (function.parameters + len(function.results)) + max(
            (f._bytes for f in called), default=0
        )
        self.block = min(max(_CACHE_BYTES // self._bytes, _SHORTEST_BLOCK), _LONGEST_BLOCK)
        self._filled = [(at, ops[at].data) for at in filled]
        self._steps: list[tuple[Any, ...]] = [
            (UFUNCS[o.name], *o.arguments, at)
            if len(o.arguments) == 2 and o.name in UFUNCS
            else (self._kernel(o), o.arguments, None, at)
            for at, o in enumerate(ops)
            if o.arguments
        ]

    def __call__(self, arguments: Sequence[Any], count: int) -> list[Array]:
        """An array for each result, from an array or a single number for each parameter."""
        rows = {kind: _rows(size, count, self._types[kind]) for kind, size in self._sizes.items()}
        values = self._start.copy()
        for at, kind, register in self._registers:
            values[at] = rows[kind][register]
        for at, position, dtype in self._parameters:
            given = np.asarray(arguments[position], dtype)
            values[at] = given if given.ndim else np.full(count, given)
        for at, constant in self._filled:
            values[at].fill(constant)
        for kernel, places, second, at in self._steps:
            if second is not None:  # most steps, so they have their two places ready
                kernel(values[places], values[second], out=values[at])
            elif values[at] is None:
                values[at] = kernel(count, *[values[place] for place in places])
            else:
                kernel(*[values[place] for place in places], out=values[at])
        return [np.full(count, values[at]) if is_given else values[at] for at, is_given in self._results]

    def zeros(self, count: int) -> list[Array]:
        return [np.zeros(count, self._types[kind]) for kind in self._kinds]

    def _kernel(self, operation: Op) -> Callable[..., Any]:
        data = operation.data
        match operation.name:
            case "number":
                return lambda truth, out: np.copyto(out, truth)
            case "select":
                return _select_integers if operation.kind is int else _select
            case "first":
                ranks = np.arange(len(operation.arguments), 0, -1)
                return partial(_first, ranks.astype(np.min_scalar_type(ranks[0]))[:, None])
            case "pick":
                table = np.array(data, self._types[operation.kind])
                return lambda position, out: np.copyto(out, table.take(position, mode="clip"))
            case "result":
                return lambda count, results: results[data].astype(self._types[operation.kind], copy=False)
            case "call":
                return partial(_call, on_arrays(data))
            case "split":
                return partial(split, data)
            case "defuzzify":
                return partial(defuzzify, Defuzzifier(data))
            case "defuzzify_bounds":
                return partial(defuzzify_bounds, Defuzzifier(data))
        return UFUNCS[operation.name]  # type: ignore[no-any-return]


def _integer_type(function: Function) -> type:
    """Whole numbers are positions, so none is larger than the largest that is written or counted."""
    largest = 0
    for name, arguments, kind, data in function.ops:
        if name in ("call", "split") and _integer_type(getattr(data, "function", data)) is np.int32:
            return np.int32
        if kind is int and name in ("constant", "pick", "first"):
            largest = max(largest, *(data if name == "pick" else [data or len(arguments)]))
    return np.int16 if largest < 2**14 else np.int32


def _allocated(
    function: Function, constants: list[int]
) -> tuple[list[tuple[int, type, int]], dict[type, int]]:
    """The kind and the number of each operation's register, and how many of each kind there are."""
    ops, uses = function.ops, function.uses()
    registers: dict[int, int] = {}
    free: dict[type, list[int]] = {bool: [], int: [], float: []}
    sizes = dict.fromkeys(free, 0)
    for at in (*constants, *(at for at, o in enumerate(ops) if o.arguments)):
        for argument in ops[at].arguments:
            uses[argument] -= 1
            if not uses[argument] and argument in registers and ops[argument].arguments:
                free[ops[argument].kind].append(registers[argument])
        if ops[at].name in ("call", "split", "result", "defuzzify", "defuzzify_bounds"):
            continue
        kind = ops[at].kind
        if not free[kind]:
            free[kind].append(sizes[kind])
            sizes[kind] += 1
        registers[at] = free[kind].pop()
    return [(at, ops[at].kind, register) for at, register in registers.items()], sizes


def _rows(number: int, length: int, dtype: np.dtype[Any]) -> list[Array]:
    """Each starts on a cache line, where wide instructions run twice as fast."""
    if length < _ALIGNMENT or not number:
        return list(np.empty((number, length), dtype))
    width = -(-length * dtype.itemsize // _ALIGNMENT) * _ALIGNMENT + _ALIGNMENT
    memory = np.empty(number * width + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return list(memory[start : start + number * width].view(dtype).reshape(number, -1)[:, :length])


def _select(truth: Array, yes: Array, no: Array, out: Array) -> None:
    found = np.count_nonzero(truth)
    np.copyto(out, yes if found == truth.size else np.where(truth, yes, no) if found else no)


def _select_integers(truth: Array, yes: Array, no: Array, out: Array) -> None:
    np.add((yes - no) * truth, no, out=out)  # with no branch to mispredict


def _first(ranks: Array, *truths: Array, out: Array) -> None:
    """A maximum over ranks is ten times quicker than argmax."""
    marks = np.array(truths).view(np.uint8).astype(ranks.dtype, copy=False)
    marks *= ranks
    np.subtract(len(ranks), np.maximum.reduce(marks), out=out, dtype=out.dtype, casting="unsafe")


def _at(rows: Array, arguments: Sequence[Array]) -> list[Array]:
    return [argument.take(rows) if argument.ndim else argument for argument in arguments]


def _call(function: ArrayFunction, count: int, guard: Array, *arguments: Array) -> list[Array]:
    if guard.all():
        return function(arguments, count)
    results, rows = function.zeros(count), np.flatnonzero(guard)
    if len(rows):
        for result, found in zip(results, function(_at(rows, arguments), len(rows)), strict=True):
            result[rows] = found
    return results


def split(data: Split, count: int, *arguments: Array) -> list[Array]:
    function, wanted, arguments = (
        on_arrays(data.function),
        arguments[: len(data.axes)],
        arguments[len(data.axes) :],
    )
    marks = np.array([np.broadcast_to(own, count) for own in wanted])
    results, rows = function.zeros(count), np.flatnonzero(marks.any(axis=0))
    if not len(rows):
        return results
    arguments, bands = tuple(_at(rows, arguments)), []
    for axis, is_wanted in zip(data.axes, marks[:, rows], strict=True):
        if is_wanted.any():
            starts = np.array([-np.inf, *axis.starts, np.inf])
            first, last = (
                starts[1:-1].searchsorted(arguments[end], "right") for end in (axis.low, axis.high)
            )
            bands.append(
                (axis, starts, np.broadcast_to(first, len(rows)), np.where(is_wanted, last - first + 1, 1))
            )
    totals = np.prod([sizes for *_, sizes in bands], axis=0)
    ends = np.minimum(totals, data.most).cumsum()
    for patients in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(ends // function.block)) + 1):
        taken = np.minimum(totals[patients], data.most)
        owners, firsts = patients.repeat(taken), taken.cumsum() - taken
        number = (np.arange(len(owners)) - firsts.repeat(taken)) * SAMPLE_STRIDE % totals[owners]
        pieces = _at(owners, arguments)
        for axis, starts, first, sizes in bands:
            number, band = np.divmod(number, sizes[owners])
            band, is_cut = band + first[owners], sizes[owners] > 1
            top = np.where(band < len(axis.starts), np.nextafter(starts[band + 1], -np.inf), np.inf)
            pieces[axis.low] = np.maximum(pieces[axis.low], np.where(is_cut, starts[band], -np.inf))
            pieces[axis.high] = np.minimum(pieces[axis.high], np.where(is_cut, top, np.inf))
        for result, found, join in zip(results, function(pieces, len(owners)), data.joins, strict=True):
            result[rows[patients]] = UFUNCS[join].reduceat(found, firsts)
    return results


def _levels(count: int, wanted: Array, levels: Sequence[Array]) -> tuple[Array, Array]:
    rows = np.flatnonzero(np.broadcast_to(wanted, count))
    return rows, np.array([np.broadcast_to(level, len(rows)) for level in _at(rows, levels)])


def defuzzify(defuzzifier: Defuzzifier, count: int, wanted: Array, *levels: Array) -> Array:
    values, (rows, stacked) = np.zeros(count), _levels(count, wanted, levels)
    if len(rows):
        values[rows] = defuzzifier.value(stacked)
    return values


def defuzzify_bounds(defuzzifier: Defuzzifier, count: int, wanted: Array, *levels: Array) -> Array:
    bounds, (rows, stacked) = np.zeros((2, count)), _levels(count, wanted, levels)
    if len(rows):
        bounds[:, rows] = defuzzifier.bounds(stacked.reshape(-1, 2, len(rows)))
    return bounds
