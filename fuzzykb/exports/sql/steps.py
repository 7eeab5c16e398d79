"""A graph as a chain of named steps, each a SELECT from the last.

A value that is read twice, or that the rule file names, becomes a column. So the text grows only as the graph does.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from sqlglot import exp

from fuzzykb.errors import LimitError
from fuzzykb.exports.sql import trees
from fuzzykb.exports.sql.dialects import Dialect
from fuzzykb.exports.sql.inlining import FIRST_PIECE, JOINS, PIECES
from fuzzykb.exports.sql.printing import Printer
from fuzzykb.exports.sql.simplifying import COMPARISONS, Simplifier
from fuzzykb.exports.sql.trees import Tree
from fuzzykb.program.functions import Value

# SQLite's parser nests about 20 expressions, and its functions take 127 arguments.
_DEEPEST, _LONGEST = 9, 60
# A running maximum or sum over the rules is written out again for this many, so that it takes fewer steps.
_LONGEST_REPEAT = 12
_RUNS = ("and", "or", "minimum", "maximum", "add")
# Steps are filled from this many columns at a time. More would mean fewer steps, but wider ones.
_COLUMNS_AT_ONCE = 600
# PostgreSQL cuts a name at 63 bytes, and some are needed for a number.
_LONGEST_NAME = 56


class Steps:
    """`selects` are the steps, in order. The last gives the `results` by their names, after the `carried` columns."""

    def __init__(self, dialect: Dialect, simplifier: Simplifier, results: Mapping[str, Value]) -> None:
        self._dialect, self._results, self._labels = dialect, results, simplifier.builder.labels
        self._values = _needed(list(results.values()))
        self._printer = Printer(dialect, simplifier, self._values)
        self._uses: dict[Value, set[Value]] = {}
        self._columns = self._chosen_columns()
        self._levels = self._scheduled()

    def _chosen_columns(self) -> list[Value]:
        """Also notes the columns that each value reads, directly or through the values written inside it."""
        reads = Counter(self._results.values())
        for value in self._values:
            for argument, times in zip(value.arguments, self._printer.reads(value), strict=True):
                reads[argument] += times
        columns: dict[Value, None] = {}
        depths, sizes = dict[Value, int](), dict[Value, int]()
        for value in self._values:
            inside = [own for own in value.arguments if own.arguments and own not in columns]
            depth = max((depths[own] + (not _continues(value, own)) for own in inside), default=1)
            size = 1 + sum(sizes[own] for own in inside)
            self._uses[value] = {
                used
                for own in value.arguments
                for used in (self._uses[own] if own in inside else [own])
                if used in columns or used.name == "column"
            }
            depths[value], sizes[value] = depth, size
            if value.arguments and self._needs_column(value, reads[value], depth, size):
                columns[value] = None
        return list(columns)

    def _needs_column(self, value: Value, reads: int, depth: int, size: int) -> bool:
        """`depth` and `size` are those of its expression, in operations."""
        if size == 1 and _template(value) == "{0}":  # only another column's name
            return False
        if value in self._labels or depth >= _DEEPEST or size >= _LONGEST:
            return True
        if value.name == "sql":
            return value.data.stands_alone or reads > 1
        if size == 1 and value.name in (*COMPARISONS, "not"):
            return False
        is_short_run = value.name in _RUNS and depth == 1 and size < _LONGEST_REPEAT
        return reads > 2 or (reads == 2 and not (is_short_run or size == 1))

    def _scheduled(self) -> dict[Value, int]:
        """Each column comes in the first step that can have it (as soon as possible, in batches)."""
        levels: dict[Value, int] = {}
        floor, batch = 0, 0
        for value in self._columns:
            batch += 1
            if batch > _COLUMNS_AT_ONCE and _template(value) not in JOINS.values():
                floor, batch = max(levels.values()), 0
            levels[value] = max([floor, *(levels.get(used, -1) + 1 for used in self._uses[value])])
        return levels

    def selects(self, source: Tree, name: str, kept: Mapping[str, Tree]) -> list[tuple[str, Tree]]:
        """`source` starts a SELECT from the step before. `kept` are columns of it that go through unchanged."""
        dialect, last = self._dialect, max(self._levels.values(), default=-1) + 1
        names = self._names(list(kept))
        needed_until = {
            used: last
            for value in self._results.values()
            for used in (self._uses[value] if value not in self._levels else [value])
        }
        needed_until |= {value: last for value in self._results.values() if value.name == "column"}
        by_level: list[list[Value]] = [[] for _ in range(last + 1)]
        for value, level in self._levels.items():
            by_level[level].append(value)
            for used in self._uses[value]:
                needed_until[used] = max(needed_until.get(used, 0), level)
        known: dict[Value, str] = {}
        self._printer.names = known
        present = [value for value in self._values if value.name == "column"]
        steps: list[tuple[str, Tree]] = []
        for level, new in enumerate(by_level):
            select = (
                source
                if not steps
                else exp.Select().from_(exp.Table(this=self._identifier(steps[-1][0])), copy=False)
            )
            passed = [
                self._aliased(trees.reference(own, dialect.name) if steps else tree.copy(), own)
                for own, tree in kept.items()
            ]
            if level == last:
                made = [self._aliased(self._result(value), own) for own, value in self._results.items()]
                select.set("expressions", [*passed, *made])
                return [*steps, (name, select)]
            alive = [value for value in present if needed_until.get(value, 0) > level]
            made = [self._aliased(self._column(value, select, list(kept)), names[value]) for value in new]
            # Naming the columns that are still needed in every step would make the text grow by the square.
            is_crowded = (
                len(present) > 2 * len(alive) or len(present) + len(new) + len(kept) > dialect.most_columns
            )
            if not steps or is_crowded or select.args.get("joins"):
                present = alive
                passed += [
                    self._printer.tree(own)
                    if own in known
                    else self._aliased(self._printer.tree(own), names[own])
                    for own in alive
                    if names[own] not in kept
                ]
            else:
                passed = [exp.Star()]
            present += new
            if len(present) + len(kept) > dialect.most_columns:
                raise LimitError(
                    f"a step would need more than the {dialect.most_columns:,} columns that {dialect.name} allows. "
                    "Use fewer rules, or another dialect."
                )
            known.update((value, names[value]) for value in present)
            select.set("expressions", [*passed, *made])
            steps.append((f"{name}, step {level + 1}", select))
        raise AssertionError("the last level gives the results")

    def _result(self, value: Value) -> Tree:
        return self._printer.as_float(value) if value.kind is float else self._printer.tree(value)

    def _column(self, value: Value, select: Tree, keys: list[str]) -> Tree:
        tree = self._printer.definition(value)
        if _template(value) in JOINS.values() and self._dialect.carries == "join":
            select.set(
                "group", exp.Group(expressions=[trees.reference(key, self._dialect.name) for key in keys])
            )
        if _template(value) == FIRST_PIECE:
            select.where(tree, copy=False)
            return exp.true()
        if _template(value) == PIECES and self._dialect.carries == "join":
            select.set(
                "joins",
                [exp.Join(this=exp.Table(this=tree, alias=exp.TableAlias(this=exp.to_identifier("pieces"))))],
            )
            return exp.column("key", "pieces")
        return tree

    def _identifier(self, name: str) -> Tree:
        return trees.identifier(name, self._dialect.name)

    def _aliased(self, tree: Tree, name: str) -> Tree:
        return trees.aliased(tree, name, self._dialect.name)

    def _names(self, reserved: Sequence[str]) -> dict[Value, str]:
        """A column without words of its own is named after the nearest one that it serves."""
        words = {value: own for own, value in self._results.items()} | self._labels
        purposes = {value: (0, own) for value, own in words.items()}
        for value in reversed(self._values):
            distance, purpose = purposes[value]
            for argument in value.arguments if _template(value) != "unforeseeable" else ():
                purposes[argument] = min(
                    purposes.get(argument, (distance + 1, purpose)), (distance + 1, purpose)
                )
        inputs = [value for value in self._values if value.name == "column"]
        # Those of the rows that SQLite's pieces come from.
        reserved = [
            *reserved,
            "key",
            "value",
            "type",
            "atom",
            "id",
            "parent",
            "fullkey",
            "path",
            "json",
            "root",
        ]
        names = {value: value.data.name for value in inputs if not value.data.table}
        words = {value: f"given {value.data.name}" for value in inputs if value.data.table}
        for value in self._columns:
            distance, purpose = purposes[value]
            words[value] = f"for {purpose}" if distance else purpose
        return names | dict(
            zip(words, distinct_names(words.values(), [*reserved, *names.values()]), strict=True)
        )


def distinct_names(words: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Names of our own, which need only be like the rule file's. They differ in more than letter case."""
    taken, numbers, names = (
        set(map(str.lower, reserved)),
        defaultdict[str, "count[int]"](lambda: count(2)),
        [],
    )
    for own in words:
        base = name = re.sub(r"[^\w ,]", "_", own).encode()[:_LONGEST_NAME].decode(errors="ignore")
        while name.lower() in taken:
            name = f"{base} #{next(numbers[base.lower()])}"
        taken.add(name.lower())
        names.append(name)
    return names


def _needed(results: list[Value]) -> list[Value]:
    needed, waiting = set(results), list(results)
    while waiting:
        new = set(waiting.pop().arguments) - needed
        needed |= new
        waiting += new
    return sorted(needed, key=lambda value: value.position)


def _template(value: Value) -> str | None:
    return value.data.template if value.name == "sql" else None


def _continues(value: Value, argument: Value) -> bool:
    """Whether an argument is written on at the same depth, as `a + b` is in `a + b + c`."""
    if value.name != argument.name:
        return False
    if value.name == "select":
        return value.arguments[2] is argument
    return value.name in _RUNS and (value.name != "add" or value.arguments[0] is argument)
