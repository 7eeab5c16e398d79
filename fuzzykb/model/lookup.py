"""A table of bands or categories, and the plain formula or rules that it stands for."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from fuzzykb.model.expressions import Choice, Compare, Condition, Formula, Is, Number, Ref
from fuzzykb.model.names import Label, show
from fuzzykb.model.shorthands import one_of

# The words that start a row of a number's table, and the comparison that each makes.
LIMITS = {"below": "<", "up to": "<=", "from": ">=", "above": ">"}


class Cut(NamedTuple):
    """Where one band ends and the next starts: just under a number, or just over it."""

    number: float
    is_over: bool


class Band(NamedTuple):
    low: Cut = Cut(-math.inf, False)
    high: Cut = Cut(math.inf, True)

    def split(self, row: "Row") -> tuple["Band", "Band"]:
        """What a row takes off one end, and what is left."""
        cut = Cut(float(row.values[0]), row.test in ("up to", "above")) if row.values else self.high
        lower, upper = Band(self.low, cut), Band(cut, self.high)
        return (upper, lower) if row.test in ("from", "above") else (lower, upper)

    def words(self) -> list[str]:
        """Its ends, as in `above 90` and `up to 110`."""
        starts = f"{'above' if self.low.is_over else 'from'} {show(self.low.number)}"
        ends = f"{'up to' if self.high.is_over else 'below'} {show(self.high.number)}"
        return [words for words, cut in zip((starts, ends), self, strict=True) if math.isfinite(cut.number)]


@dataclass(frozen=True)
class Row:
    """`test` is one of `LIMITS` with one number in `values`, `is` with categories, or `otherwise` with nothing.

    The row gives a `formula`, or in a table of classes a `label`.
    """

    test: str
    values: tuple[Label, ...]
    formula: Formula | None = None
    label: Label | None = None
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Table:
    """The first row that holds decides, and the last row takes every value that is left.

    `name` is that of the formula which the table defines, or of the output whose class it gives.
    """

    name: str
    subject: Formula
    rows: tuple[Row, ...]
    adds_to: str | None = None
    because: str | None = None
    line: int = field(default=0, compare=False)

    @property
    def gives_classes(self) -> bool:
        return self.rows[0].formula is None

    def condition(self, row: Row) -> Condition | None:
        """What a row asks of the subject, given that no earlier row holds."""
        if row.test in LIMITS:
            return Compare(self.subject, LIMITS[row.test], Number(float(row.values[0])))
        if not row.values:
            return None
        assert isinstance(self.subject, Ref), "only a variable has categories"
        name = self.subject.variable
        return one_of(name, row.values) if row.values[1:] else Is(name, row.values[0])

    def rule_rows(self) -> dict[str, Row | None]:
        """The name of each rule that is made from the table. A class has one for each row, and points one in all."""
        if not self.gives_classes:
            return {self.name: None} if self.adds_to else {}
        named: dict[str, Row | None] = {}
        for row in self.rows:
            name = f"{self.name}_{show(row.label)}"
            named[f"{name}_{len(named) + 1}" if name in named else name] = row
        return named

    def bands(self) -> list[Band]:
        """The numbers that each row takes. It is empty for a table of categories."""
        left, bands = Band(), []
        for row in self.rows if self.rows[0].test != "is" else ():
            taken, left = left.split(row)
            bands.append(taken)
        return bands

    def formula(self) -> Formula:
        """Nested choices, whose bounds take in just the rows that an unknown subject can reach."""
        result = self.rows[-1].formula
        for row in reversed(self.rows[:-1]):
            condition = self.condition(row)
            assert condition and row.formula and result
            result = Choice(condition, row.formula, result)
        assert result
        return result
