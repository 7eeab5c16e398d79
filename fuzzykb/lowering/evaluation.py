"""Every output of a model, decided once over a box of patients."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from fuzzykb.graph import RuleGraph
from fuzzykb.model import Input, Let, Output
from fuzzykb.model.cells import State
from fuzzykb.program import operations as op
from fuzzykb.program.crisp_tests import category_codes
from fuzzykb.program.expressions import Scope, name_ends
from fuzzykb.program.functions import Builder, Scalar, label
from fuzzykb.program.intervals import ANYTHING, Interval, choose, point, rising
from fuzzykb.reasoning import reasoner_for
from fuzzykb.reasoning.reasoner import Reasoner, Verdict


class Box(NamedTuple):
    """For each input, the values that it may have, and whether it surely or possibly is blank."""

    values: list[Interval]
    absent: list[Interval]

    @classmethod
    def of_points(cls, builder: Builder, count: int) -> "Box":
        """Complete patients, with a parameter for each value."""
        return cls([point(builder.parameter(float)) for _ in range(count)], [point(False)] * count)

    @classmethod
    def of_parameters(cls, builder: Builder, count: int) -> "Box":
        return cls(
            *([Interval(*map(builder.parameter, (k, k))) for _ in range(count)] for k in (float, bool))
        )


class Cell(NamedTuple):
    """A `State`, and the least and greatest that the cell says the value is. Either is empty where it doesn't say."""

    state: Scalar
    least: Scalar
    greatest: Scalar

    @classmethod
    def parameters(cls, builder: Builder, count: int) -> list["Cell"]:
        return [cls(*map(builder.parameter, (int, float, float))) for _ in range(count)]

    def is_in(self, state: State) -> Scalar:
        return op.equal(self.state, int(state))

    @property
    def is_invalid(self) -> Scalar:
        return self.state >= int(State.OUT_OF_RANGE)

    @property
    def says_nothing(self) -> Scalar:
        return self.state >= int(State.MISSING)

    @property
    def is_blank(self) -> Scalar:
        return op.both(self.says_nothing, op.not_(self.is_invalid))


def box_of(inputs: Sequence[Input], cells: Sequence[Cell], usual_first: bool = False) -> Box:
    """A missing value lies in its range. An invalid one may be true, as an age of 10 is, or may have been blank."""
    values = []
    for variable, cell in zip(inputs, cells, strict=True):
        low, high = choose(cell.is_invalid, ANYTHING, Interval(*map(float, variable.bounds)))
        span = Interval(op.fmax(cell.least, low), op.fmin(cell.greatest, high))
        if variable.usually and (codes := category_codes(variable, usual_first)) != sorted(codes):
            span = choose(cell.says_nothing, span, rising(partial(_coded, codes), span))
        name_ends(span, variable.name)
        values.append(span)
    return Box(values, [Interval(cell.is_blank, cell.says_nothing) for cell in cells])


def _coded(codes: list[int], position: Scalar) -> Scalar:
    return op.pick(op.first([position <= float(at) for at in range(len(codes) - 1)]), list(map(float, codes)))


def stand_in(variable: Input, usual_first: bool = False, usual: bool = False) -> Interval:
    """An input's `assume` value, or with `usual` any usual values that it has, as a box holds them."""
    labels = variable.usually if usual and variable.usually else (variable.assume,)
    if variable.categories:
        codes = category_codes(variable, usual_first)
        labels = tuple(codes[variable.position(label)] for label in labels)
    numbers = [float(label) for label in labels if label is not None]
    return Interval(min(numbers), max(numbers))


def with_stand_ins(
    inputs: Sequence[Input], box: Box, cells: Sequence[Cell], usual_first: bool = False, usual: bool = False
) -> Box:
    """`is missing` is judged before `assume`, so only the values change."""
    values = [
        span if v.assume is None else choose(cell.is_in(State.MISSING), stand_in(v, usual_first, usual), span)
        for v, cell, span in zip(inputs, cells, box.values, strict=True)
    ]
    return Box(values, box.absent)


class BoxEvaluation:
    """`withheld` says, for some outputs, where they must get no answer.

    `tight` asks for the narrowest bounds on every number, and not only on those that something depends on.
    """

    def __init__(
        self,
        builder: Builder,
        graph: RuleGraph,
        box: Box,
        *,
        exact: bool = False,
        usual_first: bool = False,
        withheld: dict[str, Scalar] | None = None,
        tight: bool = False,
    ) -> None:
        model = graph.model
        names = [variable.name for variable in model.inputs]
        values, absent = (dict(zip(names, spans, strict=True)) for spans in box)
        self.graph, self.scope = graph, Scope(builder, model, values, absent, exact, usual_first)
        self.reasoners: dict[str, Reasoner] = {}
        self.verdicts: dict[str, Verdict] = {}
        for variable in graph.evaluation_order():
            if isinstance(variable, Let):
                self.scope.define(variable)
            else:
                is_tight = tight or graph.is_read(variable.name) or bool(variable.tolerance)
                self._decide(variable, is_tight, (withheld or {}).get(variable.name, False))
        self.applies = rising(lambda degree: degree > 0.0, self.scope.degree(model.applies))
        label(self.applies.low, "the rules apply")
        label(self.applies.high, "the rules may apply")

    def _decide(self, output: Output, tight: bool, withheld: Scalar) -> None:
        scope = self.scope
        reasoner = self.reasoners[output.name] = reasoner_for(output)(scope.model, output, tight)
        verdict = reasoner.decide(scope)
        verdict = self.verdicts[output.name] = verdict._replace(
            possible=[op.either(may, withheld) for may in verdict.possible],
            scores=[choose(withheld, ANYTHING, score) for score in verdict.scores],
        )
        label(verdict.answer, f"answer for {output.name}")
        label(verdict.rule, f"rule for {output.name}")
        for category, may in zip(() if scope.exact else output.categories, verdict.possible, strict=False):
            label(may, f"{output.name} may be {category.label}")
        if scope.exact and not self.graph.is_read(output.name):
            return
        # An output with no answer is unknown to later rules.
        unanswered = op.equal(verdict.answer, reasoner.width) if scope.exact else verdict.possible[-1]
        limits = Interval(0.0, 1.0) if output.categories else ANYTHING
        degrees = [scope.unknown_where(unanswered, own, limits) for own in reasoner.degrees(scope, verdict)]
        if output.categories:
            scope.classes[output.name] = degrees
        else:
            scope.values[output.name] = degrees[0]
            name_ends(degrees[0], output.name)
