"""The plain Python back end, for one patient at a time. It gives the same digits as the NumPy one."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fuzzykb.backends import arrays
from fuzzykb.backends.defuzzifiers import Defuzzifier
from fuzzykb.backends.source import statements
from fuzzykb.program.calls import SAMPLE_STRIDE, Split
from fuzzykb.program.functions import Function, Op, without_collection

_TEMPLATES = {
    "add": "({0} + {1})",
    "subtract": "({0} - {1})",
    "multiply": "({0} * {1})",
    "divide": "({0} / {1})",
    "minimum": "({0} if {0} < {1} else {1})",
    "maximum": "({0} if {0} > {1} else {1})",
    "fmax": "({1} if {0} != {0} or {1} > {0} else {0})",
    "fmin": "({1} if {0} != {0} or {1} < {0} else {0})",
    "less": "({0} < {1})",
    "less_equal": "({0} <= {1})",
    "equal": "({0} == {1})",
    "not_equal": "({0} != {1})",
    "and": "({0} and {1})",
    "or": "({0} or {1})",
    "not": "(not {0})",
    "number": "(1.0 if {0} else 0.0)",
    "select": "({1} if {0} else {2})",
    "power": "power({0}, {1})",
    **{name: name + "({0})" for name in ("abs", "sqrt", "exp", "exp2", "log", "cos", "floor")},
}
_LARGEST_EXPONENT = 709.782712893384
# A chain of conditional expressions stops at the first that holds, but Python compiles it by recursion.
_LONGEST_CHAIN = 64
# More pieces than this are a batch, which NumPy runs quicker.
_FEW_PIECES = 32


def _power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        with np.errstate(all="ignore"):
            return float(np.float_power(base, exponent))


# NumPy's own functions where the C library's may differ in the last digit.
_NAMES = {
    "inf": math.inf,
    "nan": math.nan,
    "sqrt": math.sqrt,
    "power": _power,
    "exp": lambda x: math.inf if x > _LARGEST_EXPONENT else float(np.exp(x)),
    "floor": lambda x: float(math.floor(x)) if -1e18 < x < 1e18 else x,
    "exp2": lambda x: float(np.exp2(x)),
    "log": lambda x: float(np.log(x)),
    "cos": lambda x: float(np.cos(x)),
}


@without_collection()
def in_python(function: Function) -> Callable[..., tuple[Any, ...]]:
    """Takes a plain number or truth for each parameter, and gives a tuple of the results."""
    return _Module().compiled(function)


class _Module:
    def __init__(self) -> None:
        self._names: dict[str, Any] = dict(_NAMES)
        self._functions: dict[Function, Callable[..., tuple[Any, ...]]] = {}

    def compiled(self, function: Function) -> Callable[..., tuple[Any, ...]]:
        if function not in self._functions:
            results: list[str] = []
            lines = [f"{name} = {text}" for name, text in statements(function, self._template, results)]
            parameters = ", ".join(f"p{at}" for at in range(function.parameters))
            source = "\n    ".join(
                [f"def run({parameters}):", *lines, f"return ({''.join(r + ', ' for r in results)})"]
            )
            exec(compile(source, "<rules>", "exec"), self._names)
            self._functions[function] = self._names.pop("run")
        return self._functions[function]

    def _named(self, value: object) -> str:
        self._names[name := f"k{len(self._names)}"] = value
        return name

    def _template(self, operation: Op) -> str:
        name, data = operation.name, operation.data
        fields = [f"{{{at}}}" for at in range(len(operation.arguments))]
        match name:
            case "parameter":
                return f"p{data}"
            case "constant":
                return f"({data!r})"
            case "first" if len(fields) <= _LONGEST_CHAIN:
                return (
                    f"({''.join(f'{at} if {field} else ' for at, field in enumerate(fields))}{len(fields)})"
                )
            case "first":
                return f"({', '.join(fields)}, True).index(True)"
            case "pick":
                return self._named(data) + "[{0}]"
            case "result":
                return f"{{0}}[{data}]"
            case "call":
                run, zeros = self._named(self.compiled(data)), self._named(_zeros(data))
                return f"({run}({', '.join(fields[1:])}) if {{0}} else {zeros})"
            case "split":
                wanted, zeros = " or ".join(fields[: len(data.axes)]), self._named(_zeros(data.function))
                run = self._named(partial(_split, data, self.compiled(data.function)))
                return f"({run}({', '.join(fields)}) if {wanted} else {zeros})"
            case "defuzzify" | "defuzzify_bounds":
                kernel = partial(getattr(arrays, name), Defuzzifier(data))
                return f"{self._named(partial(_on_one, kernel))}({', '.join(fields)})"
        return _TEMPLATES[name]


def _zeros(function: Function) -> tuple[Any, ...]:
    return tuple(function.ops[at].kind() for at in function.results)


def _split(data: Split, run: Callable[..., tuple[Any, ...]], *arguments: Any) -> list[Any]:
    box = list(arguments[len(data.axes) :])
    axes = [axis for axis, is_wanted in zip(data.axes, arguments, strict=False) if is_wanted]
    bands = [_bands(axis.starts, box[axis.low], box[axis.high]) for axis in axes]
    total, pieces = math.prod(map(len, bands)), []
    if min(total, data.most) > _FEW_PIECES:
        with np.errstate(all="ignore"):
            return [result.item() for result in arrays.split(data, 1, *(np.array([a]) for a in arguments))]
    for at in range(min(total, data.most)):
        number = at * SAMPLE_STRIDE % total
        for axis, own in zip(axes, bands, strict=True):
            number, band = divmod(number, len(own))
            box[axis.low], box[axis.high] = own[band]
        pieces.append(run(*box))
    by_result = zip(data.joins, zip(*pieces, strict=True), strict=True)
    return [min(found) if join == "minimum" else max(found) for join, found in by_result]


def _bands(starts: tuple[float, ...], low: float, high: float) -> list[tuple[float, float]]:
    inner = [start for start in starts if low < start <= high]
    return list(
        zip([low, *inner], [*(math.nextafter(start, -math.inf) for start in inner), high], strict=True)
    )


def _on_one(kernel: Callable[..., Any], *arguments: object) -> Any:
    with np.errstate(all="ignore"):
        return kernel(1, *map(np.array, arguments))[..., 0].tolist()
