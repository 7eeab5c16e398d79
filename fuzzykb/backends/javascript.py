"""The JavaScript back end. `exports/runtime/` holds the drivers that its source calls."""

import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from fuzzykb.backends import defuzzifiers
from fuzzykb.backends.exact_centroid import ExactCentroid
from fuzzykb.backends.source import statements
from fuzzykb.program.calls import SAMPLE_STRIDE, Split
from fuzzykb.program.functions import Builder, Function, Op, Scalar
from fuzzykb.program.intervals import TOLERANCE, Interval, point
from fuzzykb.program.merged_set import MergedSet
from fuzzykb.program.norms import AGGREGATORS, CONJUNCTIONS
from fuzzykb.program.shapes import degree_of

_TEMPLATES = {
    "add": "({0} + {1})",
    "subtract": "({0} - {1})",
    "multiply": "({0} * {1})",
    "divide": "({0} / {1})",
    "minimum": "Math.min({0}, {1})",
    "maximum": "Math.max({0}, {1})",
    "fmax": "({0} >= {1} ? {0} : {1} === {1} ? {1} : {0})",
    "fmin": "({0} <= {1} ? {0} : {1} === {1} ? {1} : {0})",
    "less": "({0} < {1})",
    "less_equal": "({0} <= {1})",
    "equal": "({0} === {1})",
    "not_equal": "({0} !== {1})",
    "and": "({0} && {1})",
    "or": "({0} || {1})",
    "not": "(!{0})",
    "number": "({0} ? 1 : 0)",
    "select": "({0} ? {1} : {2})",
    "exp2": "(2 ** {0})",
    # JavaScript alone gives 1 to an infinite power no value.
    "power": "(Math.abs({0}) === 1 && Math.abs({1}) === Infinity ? 1 : {0} ** {1})",
    **{name: f"Math.{name}({{0}})" for name in ("abs", "sqrt", "exp", "log", "cos", "floor")},
}
# A chain of conditional expressions stops at the first that holds, but is parsed by recursion.
_LONGEST_CHAIN = 64
# What could end a script or a comment, or make a page's parser look for either.
_MARKUP = re.compile(r"[<>&]|(?<=\*)/")


class Code(str):
    """Source that `literal` leaves as it is."""


def literal(value: Any) -> str:
    """Plain data as source. Its text is ASCII, and is safe inside a script element or a comment."""
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        return _MARKUP.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value))
    if isinstance(value, float) and math.isfinite(value):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, Mapping):  # keys are our own names. A user's text goes in a list of pairs
        return "{" + ", ".join(f"{key}: {literal(own)}" for key, own in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    return json.dumps(value)


class Script:
    """Collects definitions, each made once. `drivers` names the files of the runtime that they call."""

    def __init__(self) -> None:
        self.drivers: set[str] = set()
        self._names: dict[str, Code] = {}
        self._made: dict[object, Code] = {}

    @property
    def text(self) -> str:
        return "".join(f"const {name} = {source};\n" for source, name in self._names.items())

    def function(self, function: Function) -> Code:
        """The name of one that takes an array of the parameters, and gives an array of the results."""
        if function not in self._made:
            results: list[str] = []
            lines = [
                f"const {name} = {text};" for name, text in statements(function, self._template, results)
            ]
            body = "\n  ".join([*lines, "return [\n    " + ",\n    ".join(results) + ",\n  ];"])
            self._made[function] = self._define("f", f"(p) => {{\n  {body}\n}}")
        return self._made[function]

    def _define(self, prefix: str, source: str) -> Code:
        return self._names.setdefault(source, Code(f"{prefix}{len(self._names)}"))

    def data(self, value: object) -> Code:
        """The name of a constant."""
        return self._define("k", literal(value))

    def _template(self, operation: Op) -> str:
        name, data = operation.name, operation.data
        fields = [f"{{{at}}}" for at in range(len(operation.arguments))]
        match name:
            case "parameter":
                return f"p[{data}]"
            case "constant":
                return f"({literal(data)})" if data < 0 else literal(data)
            case "first" if len(fields) <= _LONGEST_CHAIN:
                return f"({''.join(f'{field} ? {at} : ' for at, field in enumerate(fields))}{len(fields)})"
            case "first":
                return f"[{', '.join(fields)}, true].indexOf(true)"
            case "pick":
                return self.data(data) + "[{0}]"
            case "result":
                return f"{{0}}[{data}]"
            case "call":
                return f"({{0}} ? {self.function(data)}([{', '.join(fields[1:])}]) : {self._zeros(data)})"
            case "split":
                wanted, box = fields[: len(data.axes)], fields[len(data.axes) :]
                run = f"split({self._split(data)}, [{', '.join(wanted)}], [{', '.join(box)}])"
                return f"({' || '.join(wanted)} ? {run} : {self._zeros(data.function)})"
            case "defuzzify":
                return f"({{0}} ? defuzzify({self._merged_set(data)}, [{', '.join(fields[1:])}]) : 0)"
            case "defuzzify_bounds":
                return (
                    f"({{0}} ? defuzzifyBounds({self._merged_set(data)}, [{', '.join(fields[1:])}]) : [0, 0])"
                )
        return _TEMPLATES[name]

    def _zeros(self, function: Function) -> Code:
        return self.data([function.ops[at].kind() for at in function.results])

    def _split(self, data: Split) -> Code:
        self.drivers.add("split")
        axes = [
            {**axis._asdict(), "tops": [math.nextafter(start, -math.inf) for start in axis.starts]}
            for axis in data.axes
        ]
        return self.data(
            {
                "run": self.function(data.function),
                "axes": self.data(axes),
                "takesLeast": self.data([join == "minimum" for join in data.joins]),
                "most": data.most,
                "stride": SAMPLE_STRIDE,
            }
        )

    def _merged_set(self, merged: MergedSet) -> Code:
        if merged not in self._made:
            self.drivers.add("defuzzify")
            output, terms = merged.output, merged.terms
            imply, aggregate = CONJUNCTIONS[output.implication], AGGREGATORS[output.operator("aggregation")]
            is_exact = merged.has_straight_centroid("minimum", "maximum")
            tables = {
                "method": output.defuzzifier,
                "range": merged.range,
                "tolerance": TOLERANCE,
                "halvings": defuzzifiers._HALVINGS,
                "pointWidth": defuzzifiers._POINT_WIDTH,
                "exact": _slabs(ExactCentroid(merged)) if is_exact else None,
                "edges": None if is_exact else self.data(merged.edges.tolist()),
                "coarse": self.data(merged.coarse.tolist()),
                "degrees": self._traced(1, lambda x: [degree_of(term, point(x)).low for term in terms]),
                "degreeBounds": self._traced(
                    2, lambda *ends: [end for term in terms for end in degree_of(term, Interval(*ends))]
                ),
                "withLayer": self._traced(3, lambda below, *layer: [aggregate(below, imply(*layer))]),
            }
            self._made[merged] = self.data(tables)
        return self._made[merged]

    def _traced(self, count: int, compute: Callable[..., list[Scalar]]) -> Code:
        builder = Builder()
        return self.function(builder.function(compute(*(builder.parameter(float) for _ in range(count)))))


def _slabs(exact: ExactCentroid) -> list[tuple[list[int], list[float]]]:
    """Each slab's layers, and the numbers of its polynomials."""
    return list(zip(exact._groups.T[exact._regions].tolist(), exact._numbers[..., 0].T.tolist(), strict=True))
