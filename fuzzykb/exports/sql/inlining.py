"""A function with its calls inlined, and each split turned into rows that are made and then joined again."""

import math
from collections.abc import Sequence
from itertools import pairwise

from fuzzykb.errors import RulesError
from fuzzykb.exports.sql.operations import named, sql, within
from fuzzykb.exports.sql.ranges import Range
from fuzzykb.exports.sql.simplifying import Simplifier
from fuzzykb.program import operations as op
from fuzzykb.program.calls import Axis, Split
from fuzzykb.program.functions import Builder, Function, Scalar, Value, kind_of, label

# The fragments that `steps.py` must know. They make a row for each piece, join them, and keep one.
PIECES, FIRST_PIECE = "pieces", "first_piece"
JOINS = {"minimum": "least_of_pieces", "maximum": "greatest_of_pieces"}
_COUNT = Range.between(0.0, 1e9, is_whole=True)


class Inliner:
    """Copies functions into one builder, and simplifies them on the way."""

    def __init__(self, builder: Builder) -> None:
        self._simplifier, self._builder, self._last_split = Simplifier(builder), builder, builder.value(True)
        self._calls = 0

    def results(self, function: Function, arguments: Sequence[Scalar], suffix: str = "") -> list[Scalar]:
        values: list[Scalar] = []
        for at, (name, places, kind, data) in enumerate(function.ops):
            given = [values[place] for place in places]
            match name:
                case "parameter":
                    found = arguments[data]
                case "call":  # a program reads the results only where the guard holds
                    found = self.results(data, given[1:], self._suffix())
                case "split":
                    found = self._split(data, given[: len(data.axes)], given[len(data.axes) :])
                case "first" if contenders := _running_maximum(function, places):
                    found = self._last_lead([values[place] for place in contenders])
                case "result":
                    found = given[0][data]
                case "defuzzify" | "defuzzify_bounds":
                    raise RulesError(f"SQL has no operation {name}.")
                case _:
                    found = self._simplifier.apply(name, given, kind, data)
            if at in function.labels:
                label(found, function.labels[at] + suffix)
            values.append(found)
        return [values[at] for at in function.results]

    def _last_lead(self, contenders: list[Scalar]) -> Scalar:
        """The last to beat all before it is the first to equal the greatest, which takes no step for each."""
        apply, greatest = self._simplifier.apply, contenders[0]
        for own in contenders[1:]:
            greatest = apply("maximum", (greatest, own), float, None)
        place = op.first([apply("equal", (own, greatest), bool, None) for own in contenders[:-1]])
        return op.pick(place, range(len(contenders))[::-1])

    def _suffix(self) -> str:
        """The first pass is over all that the cells allow, and later ones over pieces of that or over stand-ins."""
        self._calls += 1
        return f", pass {self._calls}" if self._calls > 1 else ""

    def _split(self, data: Split, wanted: list[Scalar], box: list[Scalar]) -> list[Scalar]:
        cuts = [
            (axis, *self._bands(axis, box[axis.low], box[axis.high], is_wanted))
            for axis, is_wanted in zip(data.axes, wanted, strict=True)
            if is_wanted is not False
        ]
        # Each split waits for the last, or their rows would multiply.
        patient = named(sql("row_id", int, self._last_split, stands_alone=True), "patient")
        pieces = math.prod((count for *_, count in cuts), start=1.0)
        piece = named(sql(PIECES, float, pieces, patient, range=_COUNT, stands_alone=True), "piece")
        stride: Scalar = 1.0
        for axis, first, count in cuts:
            turn = op.floor(piece / stride)
            band = within(first + turn - op.floor(turn / count) * count, _COUNT)
            box[axis.low], box[axis.high] = self._ends(axis, band, count > 1.0, box[axis.low], box[axis.high])
            stride = stride * count
        found = self.results(data.function, box, self._suffix())
        values = [own for own in found if type(own) is Value]
        joined = [
            self._joined(own, join, patient, values) for own, join in zip(found, data.joins, strict=True)
        ]
        self._last_split = sql(
            FIRST_PIECE, bool, piece, *(own for own in joined if type(own) is Value), stands_alone=True
        )
        return [self._after_split(own, kind_of(before)) for own, before in zip(joined, found, strict=True)]

    def _bands(self, axis: Axis, low: Scalar, high: Scalar, is_wanted: Scalar) -> tuple[Scalar, Scalar]:
        """The first band that a span touches, and how many of them to try."""
        first, last = (op.total(op.number(end >= start) for start in axis.starts) for end in (low, high))
        count = op.select(is_wanted, last - first + 1.0, 1.0)
        return first, within(count, Range.between(1.0, len(axis.starts) + 1.0, is_whole=True))

    def _ends(
        self, axis: Axis, band: Scalar, is_cut: Scalar, low: Scalar, high: Scalar
    ) -> tuple[Scalar, Scalar]:
        tops = [math.nextafter(start, -op.INF) for start in axis.starts]
        start, top = op.pick(band, [-op.INF, *axis.starts]), op.pick(band, [*tops, op.INF])
        return op.select(is_cut, op.maximum(low, start), low), op.select(is_cut, op.minimum(high, top), high)

    def _joined(self, value: Scalar, join: str, patient: Value, others: list[Value]) -> Scalar:
        """It waits for the `others`, so that all are joined in one pass over the rows."""
        if type(value) is not Value:
            return value
        number = op.number(value) if value.kind is bool else value
        own = self._simplifier.range(number).as_argument()
        return sql(
            JOINS[join], number.kind, number, patient, *others, range=own, stands_alone=True, keeps_type=True
        )

    def _after_split(self, joined: Scalar, kind: type) -> Scalar:
        """What reads it runs on one row for each patient again."""
        if type(joined) is not Value:
            return joined
        found: Scalar = sql(
            "{0}",
            joined.kind,
            joined,
            self._last_split,
            range=self._simplifier.range(joined),
            keeps_type=True,
        )
        return found > 0.0 if kind is bool else found


def _running_maximum(function: Function, truths: Sequence[int]) -> list[int] | None:
    """Some values in order, if the truths say of each, from the last back, that it beats all before it."""
    leads = [function.ops[at] for at in reversed(truths)]
    if len(leads) < 2 or any(lead.name != "less" for lead in leads):
        return None
    for earlier, later in pairwise(leads):
        greatest = function.ops[later.arguments[0]]
        if greatest.name != "maximum" or set(greatest.arguments) != set(earlier.arguments):
            return None
    return [leads[0].arguments[0], *(lead.arguments[1] for lead in leads)]
