"""Statuses for incomplete patients: bounds first, and stand-ins only where those leave something open."""

from typing import NamedTuple

from fuzzykb.graph import RuleGraph
from fuzzykb.lowering.bounds import Bounds, BoxResults
from fuzzykb.lowering.causes import Causes, merged, only_where
from fuzzykb.lowering.evaluation import Box, Cell, box_of, stand_in, with_stand_ins
from fuzzykb.model import Input, Status
from fuzzykb.model.cells import State
from fuzzykb.program import operations as op
from fuzzykb.program.calls import selected
from fuzzykb.program.functions import Builder, Scalar
from fuzzykb.program.intervals import ANYTHING, Interval, choose, point, slack
from fuzzykb.reasoning.reasoner import Reasoner, Verdict

# As plain numbers, which a program can hold.
OK, DEFAULT, ASSUMED, GUESSED, NO_RULE, UNFAMILIAR, UNDETERMINED, INVALID, NOT_APPLICABLE = map(int, Status)


class Decision(NamedTuple):
    """One output. `causes` are what the status, or an open probability, is due to.

    `stand_in_decided` says that a stand-in gave the answer, and not only its probability.
    """

    verdict: Verdict
    status: Scalar
    causes: Causes
    stand_in_decided: Scalar = False


def status_of(reasoner: Reasoner, verdict: Verdict) -> Scalar:
    """The status of a settled verdict."""
    if reasoner.default:
        return op.select(op.equal(verdict.rule, len(reasoner.rules)), DEFAULT, OK)
    return op.select(op.equal(verdict.answer, reasoner.width), NO_RULE, OK)


class Resolution:
    """`bounded` holds over all that the cells allow, `usual` over the usual values, and `assumed` at the stand-ins."""

    def __init__(self, builder: Builder, graph: RuleGraph, cells: list[Cell], bounds: Bounds) -> None:
        model = graph.model
        self._builder, self._inputs, self._bounds = builder, model.inputs, bounds
        self.reasoners = self._bounds.reasoners
        self.cells = {variable.name: cell for variable, cell in zip(model.inputs, cells, strict=True)}
        self.box = box_of(model.inputs, cells, usual_first=True)
        own = {output.name: graph.inputs_of(output.name) for output in model.outputs}
        self._blind = {name: op.all_of(self.cells[v.name].says_nothing for v in own[name]) for name in own}
        self._blind |= {name: False for name in own if not own[name]}
        self.bounded = self._bounds.over(builder, self.box, {name: self._untested(own[name]) for name in own})
        self.usual = self.assumed = self.bounded
        self.decisions = {name: self._decision(self.bounded, name) for name in own}
        if any(variable.assume is not None for variable in model.inputs):
            self._assume(graph)
        if model.applies:
            self._limit()

    def _untested(self, inputs: list[Input]) -> Scalar:
        """With no test done at all, "not done counts as false" would read as a clean bill of health."""
        if not any(variable.optional for variable in inputs):
            return False
        return op.all_of(self.cells[variable.name].is_blank for variable in inputs)

    def _decision(self, found: BoxResults, name: str) -> Decision:
        reasoner, verdict, causes = self.reasoners[name], found.verdicts[name], found.causes[name]
        status = op.select(reasoner.is_settled(verdict), status_of(reasoner, verdict), self._blame(causes))
        return Decision(verdict, status, causes)

    def _blame(self, causes: Causes) -> Scalar:
        """The status of an open answer."""
        invalid = (
            op.both(
                holds, self.cells[cause].is_invalid if isinstance(cause, str) else cause.code == "undefined"
            )
            for cause, holds in causes.items()
        )
        return op.select(op.any_of(invalid), INVALID, UNDETERMINED)

    def _assume(self, graph: RuleGraph) -> None:
        filled: Causes = {
            v.name: self.cells[v.name].is_in(State.MISSING) for v in self._inputs if v.assume is not None
        }
        needs = {
            name: op.both(
                op.any_of(op.both(decision.causes.get(own, False), filled[own]) for own in filled),
                op.not_(self._blind[name]),
            )
            for name, decision in self.decisions.items()
        }
        self.usual = self.assumed = self._with_stand_ins(op.any_of(needs.values()), usual=False)
        if any(variable.usually for variable in self._inputs):
            self.usual = self._with_stand_ins(op.any_of(needs.values()), usual=True)
        for name, bounded in self.decisions.items():
            assumed, usual = self._decision(self.assumed, name), self._decision(self.usual, name)
            was_open = bounded.status >= UNDETERMINED
            # The same points move a high risk furthest, so a distance in risk would fail the sickest patients.
            output = self.reasoners[name].output
            judged = (output.tolerance is None and graph.score_behind(output)) or name
            agrees = op.either(
                usual.status < UNDETERMINED, self._is_near(judged, self.usual.verdicts[judged])
            )
            closes = op.select(was_open, agrees, self.reasoners[name].is_complete(assumed.verdict))
            helped = op.both(needs[name], assumed.status < NO_RULE, closes)
            rested_on = {
                cause: op.both(holds, filled.get(cause, False)) for cause, holds in bounded.causes.items()
            }
            # Where it is still open, the cells to ask for are those that no stand-in settles.
            stuck = op.both(
                needs[name], was_open, usual.status >= UNDETERMINED, op.any_of(usual.causes.values())
            )
            unhelped = selected(stuck, bounded._replace(status=usual.status, causes=usual.causes), bounded)
            self.decisions[name] = selected(
                helped, Decision(assumed.verdict, ASSUMED, rested_on, was_open), unhelped
            )

    def _with_stand_ins(self, guard: Scalar, usual: bool) -> BoxResults:
        box = with_stand_ins(self._inputs, self.box, list(self.cells.values()), usual_first=True, usual=usual)
        return self._bounds.over(self._builder, box, self._blind, guard, self._is_near if usual else None)

    def _is_near(self, name: str, usual: Verdict) -> Scalar:
        tolerance = self.reasoners[name].output.tolerance
        if tolerance is None:
            return False
        value, span = self.assumed.verdicts[name].scores[0].low, usual.scores[0]
        tolerance += slack(tolerance)
        return op.both(
            span.low >= value - tolerance, span.high <= value + tolerance, op.not_(usual.possible[-1])
        )

    def _limit(self) -> None:
        applies = self.bounded.shown.applies
        limiting, outside = only_where(applies.is_open, self.bounded.limiting), op.not_(applies.high)
        least = op.select(outside, NOT_APPLICABLE, op.select(applies.is_open, self._blame(limiting), OK))
        for name, (verdict, status, causes, decided) in self.decisions.items():
            kept = op.both(applies.high, op.either(applies.low, op.differ(status, ASSUMED)))
            scores = [choose(applies.low, score, ANYTHING) for score in verdict.scores]
            causes = merged([only_where(kept, causes), limiting])
            self.decisions[name] = Decision(
                verdict._replace(scores=scores), op.maximum(status, least), causes, decided
            )

    def guess(self) -> None:
        """Fill in what is still open: stand-ins for blank and invalid cells, and its limit for a censored one."""
        lacking = {
            name: op.both(
                self.bounded.shown.applies.low,
                op.either(
                    status >= UNDETERMINED,
                    op.both(status < NO_RULE, op.any_of(s.is_open for s in verdict.scores)),
                ),
            )
            for name, (verdict, status, _, _) in self.decisions.items()
        }
        values, absent = [], []
        for variable, cell, span, blank in zip(self._inputs, self.cells.values(), *self.box, strict=True):
            if not variable.categories:
                ends = op.fmin(cell.least, cell.greatest), op.fmax(cell.greatest, cell.least)
                span = choose(
                    cell.says_nothing,
                    span,
                    point(op.select(span.is_open, (ends[0] + ends[1]) / 2.0, span.low)),
                )
            if variable.assume is not None:
                span, blank = (
                    choose(cell.says_nothing, stand_in(variable, True), span),
                    point(cell.says_nothing),
                )
            values.append(span)
            absent.append(blank)
        found = self._bounds.over(
            self._builder, Box(values, absent), self._blind, op.any_of(lacking.values())
        )
        for name, decision in self.decisions.items():
            verdict, status, _, _ = self._decision(found, name)
            verdict = verdict._replace(
                scores=self._middles(name, verdict.scores), tie=False, weak=False, rule_open=False
            )
            guessed = decision._replace(
                verdict=verdict, status=op.select(decision.status < NO_RULE, decision.status, GUESSED)
            )
            self.decisions[name] = selected(op.both(lacking[name], status < NO_RULE), guessed, decision)

    def _middles(self, name: str, scores: list[Interval]) -> list[Interval]:
        """The best estimate of a score that an input with no stand-in leaves open."""
        if not self.reasoners[name].output.gives_probabilities:
            is_finite = [op.both(score.low > -op.INF, score.high < op.INF) for score in scores]
            return [
                choose(ok, point((s.low + s.high) / 2.0), s) for ok, s in zip(is_finite, scores, strict=True)
            ]
        middles = [(score.low + score.high) / 2.0 for score in scores]
        whole = op.select(
            op.any_of(score.is_open for score in scores), op.maximum(op.total(middles), 1e-300), 1.0
        )
        return [point(middle / whole) for middle in middles]
