"""The SQL back end: a table from each operation to a tree."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from sqlglot import exp

from fuzzykb.exports.sql import trees
from fuzzykb.exports.sql.dialects import OVERFLOWS, UNDERFLOWS, Dialect
from fuzzykb.exports.sql.simplifying import COMPARISONS, Simplifier
from fuzzykb.exports.sql.trees import FIELD, Tree, case, chained, literal
from fuzzykb.program.functions import Value

_CHAINS: dict[str, type[exp.Binary]] = {"and": exp.And, "or": exp.Or}
_MIRRORED = {"less": "greater", "less_equal": "greater_equal", "equal": "equal", "not_equal": "not_equal"}
# These give a whole number of whole numbers, so they can do without floats.
_EXACT_ON_INTEGERS = ("add", "subtract", "multiply", "minimum", "maximum", "abs", "select", "pick", "lookup")
_LARGEST_INTEGER = 2**30


class Printer:
    """`values` is a graph, in order. Small whole numbers are integers, and all other arithmetic is in 64-bit floats."""

    def __init__(self, dialect: Dialect, simplifier: Simplifier, values: list[Value]) -> None:
        self._dialect, self._range = dialect, simplifier.range
        self.names: Mapping[Value, str] = {}
        self._integers: set[Value] = set()
        for value in values:
            if self._is_integer(value):
                self._integers.add(value)

    def _is_integer(self, value: Value) -> bool:
        if value.kind is not float:
            return value.kind is int
        own = self._range(value)
        if not own.is_whole or max(-own.low, own.high) > _LARGEST_INTEGER:
            return False
        if value.name in _EXACT_ON_INTEGERS:
            return value.name in ("pick", "lookup") or all(map(self._integers.__contains__, _numbers(value)))
        return value.name in ("constant", "number") or (
            value.name == "sql" and value.data.keeps_type and value.arguments[0] in self._integers
        )

    def reads(self, value: Value) -> list[int]:
        """How often each argument is written out."""
        template = self._template(value)
        if template is None:
            repeats = value.name == "lookup" and any(keys[1:] for keys, _ in value.data.groups)
            return [len(value.data.groups) if repeats else 1] * len(value.arguments)
        fields = Counter(FIELD.findall(template))
        return [fields[str(at)] for at in range(len(value.arguments))]

    def _template(self, value: Value) -> str | None:
        templates = self._dialect.templates
        if value.name == "sql":
            return templates.get(value.data.template, value.data.template)
        if value.name in COMPARISONS:
            return self._comparison(value)
        template = templates.get(value.name)
        if value.name in OVERFLOWS and self._dialect.raises_on_overflow:
            own = self._range(value)
            guards = [OVERFLOWS[value.name] if own.may_overflow else ""]
            if own.may_underflow and UNDERFLOWS[value.name] not in guards[0]:
                guards.append(UNDERFLOWS[value.name])
            return f"CASE {' '.join(guards)} ELSE {template} END" if any(guards) else template
        return template

    def _comparison(self, value: Value) -> str:
        templates, (left, right) = self._dialect.templates, value.arguments
        name = value.name
        unordered = [self._range(own).may_be_nan for own in value.arguments]
        needs_care = (
            any(unordered)
            if templates["nan"] == "NULL"
            else unordered[1] and (unordered[0] or "less" in name)
        )
        if needs_care:
            test = templates["ordered"].replace("{0}", templates["equal" if name == "not_equal" else name])
            return f"NOT ({test})" if name == "not_equal" else test
        if left.name == "constant" and right.name != "constant":
            return templates[_MIRRORED[name]].format("{1}", "{0}")
        return templates[name]

    def tree(self, value: Value) -> Tree:
        """By its name, if an earlier step has given it one."""
        if value in self.names:
            return trees.reference(self.names[value], self._dialect.name)
        return self.definition(value)

    def as_float(self, value: Value) -> Tree:
        tree = self.tree(value)
        return tree if self._is_float(value) else self._filled("double", tree)

    def definition(self, value: Value) -> Tree:
        arguments = value.arguments
        match value.name:
            case "column":
                return trees.reference(value.data.name, self._dialect.name, value.data.table)
            case "constant" | "text":
                return self._constant(value.data)
            case "and" | "or":
                return chained(_CHAINS[value.name], list(map(self.tree, self._operands(value))))
            case "minimum" | "maximum":
                function = self._dialect.extremes[value.name == "maximum"]
                return exp.Anonymous(this=function, expressions=self._typed(value, self._operands(value)))
            case "number":
                return case([(self.tree(arguments[0]), literal(1))], literal(0))
            case "select":
                return self._choice(value)
            case "first":
                return self._first(value, list(map(literal, range(len(arguments) + 1))))
            case "pick":
                return self._picked(value)
            case "lookup":
                return self._looked_up(value)
            case "sql" if value.data.template == "as_float":
                return self.as_float(arguments[0])
        template = self._template(value)
        assert template, f"SQL has no operation {value.name}"
        if value.name == "sql" or value.kind is bool:
            written = zip(arguments, self.reads(value), strict=True)
            return self._filled(template, *(self.tree(own) if count else None for own, count in written))
        return self._filled(template, *self._typed(value, list(arguments)))

    def _filled(self, template: str, *arguments: Tree) -> Tree:
        return trees.filled(self._dialect.templates.get(template, template), self._dialect.name, *arguments)

    def _constant(self, data: Any) -> Tree:
        if isinstance(data, float) and not math.isfinite(data):
            return self._filled("nan" if math.isnan(data) else "infinity" if data > 0 else "minus_infinity")
        return literal(data)

    def _is_float(self, value: Value) -> bool:
        """A constant such as 0.1 is a decimal, until it meets a float."""
        return value not in self._integers and not (
            value.name in ("constant", "text") and math.isfinite(value.data)
        )

    def _typed(self, value: Value, operands: list[Value]) -> list[Tree]:
        """With at least one float among them, if the result is to be one."""
        if value in self._integers or any(map(self._is_float, operands)):
            return list(map(self.tree, operands))
        return [self.as_float(operands[0]), *map(self.tree, operands[1:])]

    def _constants(self, value: Value, constants: list[Any]) -> list[Tree]:
        found = list(map(self._constant, constants))
        if (
            value.kind is float
            and value not in self._integers
            and all(own is None or math.isfinite(own) for own in constants)
        ):
            found[0] = self._filled("double", found[0])
        return found

    def _operands(self, value: Value) -> list[Value]:
        """Those of a whole run of one associative operation."""
        found, waiting = [], list(value.arguments[::-1])
        while waiting:
            own = waiting.pop()
            if own.name == value.name and own not in self.names:
                waiting += own.arguments[::-1]
            else:
                found.append(own)
        return found

    def _choice(self, value: Value) -> Tree:
        tests, results, rest = [], [], value
        while rest is value or (rest.name == "select" and rest not in self.names):
            tests.append(self.tree(rest.arguments[0]))
            results.append(rest.arguments[1])
            rest = rest.arguments[2]
        *chosen, default = self._typed(value, [*results, rest])
        return case(list(zip(tests, chosen, strict=True)), default)

    def _first(self, value: Value, results: list[Tree]) -> Tree:
        return case(list(zip(map(self.tree, value.arguments), results, strict=False)), results[-1])

    def _picked(self, value: Value) -> Tree:
        (position,), results = value.arguments, self._constants(value, list(value.data))
        if position.name == "first" and position not in self.names:
            return self._first(position, results)
        branches = [
            (literal(at), own)
            for at, own in enumerate(results[:-1])
            if not at or value.data[at] != value.data[-1]
        ]
        return case(branches, results[-1], self.tree(position))

    def _looked_up(self, value: Value) -> Tree:
        (subject,), (groups, default) = value.arguments, value.data
        *results, otherwise = self._constants(value, [*(result for _, result in groups), default])
        if subject.name == "first" and subject not in self.names:
            found = {key: result for keys, result in groups for key in keys}
            constants = [found.get(at, default) for at in range(len(subject.arguments) + 1)]
            return self._first(subject, self._constants(value, constants))
        if not any(keys[1:] for keys, _ in groups):
            branches = [(literal(keys[0]), own) for (keys, _), own in zip(groups, results, strict=True)]
            return case(branches, otherwise, self.tree(subject))
        tests = [exp.In(this=self.tree(subject), expressions=list(map(literal, keys))) for keys, _ in groups]
        return case(list(zip(tests, results, strict=True)), otherwise)


def _numbers(value: Value) -> tuple[Value, ...]:
    return value.arguments[1:] if value.name == "select" else value.arguments
