"""From a decision to what `predict` gives: the limits of what the file has seen, and the details."""

from collections.abc import Iterator
from typing import NamedTuple

from fuzzykb.graph import RuleGraph
from fuzzykb.lowering import statuses
from fuzzykb.lowering.evaluation import Box, Cell
from fuzzykb.lowering.statuses import Decision
from fuzzykb.model import Input, Output
from fuzzykb.model.cells import State, describe
from fuzzykb.model.details import Detail
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.familiarity import limits_of, needs_valid_cell, with_sides
from fuzzykb.model.names import show
from fuzzykb.program import operations as op
from fuzzykb.program.functions import Scalar, label
from fuzzykb.program.intervals import slack
from fuzzykb.reasoning.reasoner import Reasoner
from fuzzykb.reasoning.single_winner import WEAK_BELOW

TIE = Detail("tie", None, "a tie, which goes to the earliest")
WEAK = Detail("weak", None, f"the winning rule is weaker than {WEAK_BELOW}")
RULE_OPEN = Detail("rule_open", None, "unknown cells leave open which rule gives this answer")
NO_RULE = Detail("no_rule", None, "no rule fires")
NOT_APPLICABLE = Detail("not_applicable", None, 'the file\'s "applies when" is false')


class Note(NamedTuple):
    """`code` is 0 where there is nothing to say, and otherwise counts from 1 among `details`."""

    code: Scalar
    details: tuple[Detail, ...]


class OutputResults(NamedTuple):
    """`answer` and `rule` are positions, or -1 for none. A score is empty where it is not known."""

    answer: Scalar
    status: Scalar
    rule: Scalar
    stand_in_decided: Scalar
    scores: list[Scalar]
    notes: list[Scalar]


class Reporter:
    """Takes the outputs in their order of evaluation. `cells` is None for complete patients."""

    def __init__(self, graph: RuleGraph, box: Box, cells: dict[str, Cell] | None, guess: bool) -> None:
        self._graph, self._cells, self._guess = graph, cells, guess
        self._spans = dict(zip((variable.name for variable in graph.model.inputs), box.values, strict=True))
        self._unfamiliar: dict[str, Scalar] = {}
        # For each output so far that has `high from`: 1 where it is surely high, else 0.
        self._sides: dict[Output, Scalar] = {}

    def results(
        self, reasoner: Reasoner, decision: Decision
    ) -> tuple[OutputResults, list[tuple[Detail, ...]]]:
        """With the details that each of its notes chooses from."""
        output, (verdict, status, _, decided) = reasoner.output, decision
        answer = op.select(status < statuses.NO_RULE, verdict.answer, reasoner.width)
        if output.high_from is not None:
            is_high = verdict.scores[0].low >= output.high_from - slack(output.high_from)
            self._sides[with_sides(output)] = op.select(is_high, 1, 0)
        limit_notes, withheld = self._limits(output, answer, status)
        self._unfamiliar[output.name] = is_withheld = withheld > statuses.OK
        kept = True if self._guess else op.not_(is_withheld)
        notes = [*limit_notes, *self._cell_notes(output, decision, kept), *_remarks(decision, kept)]
        notes = [note for note in notes if type(note.code) is not int or note.code]
        status = op.select(is_withheld, statuses.GUESSED if self._guess else withheld, status)
        label(status, f"status of {output.name}")
        is_answered = status < statuses.NO_RULE
        # A class's strength or total may be known though the answer isn't.
        keeps_scores = bool(output.categories) and not output.gives_probabilities
        has_scores = op.both(kept, status < statuses.NOT_APPLICABLE) if keeps_scores else is_answered
        has_rule = op.both(is_answered, verdict.rule < len(reasoner.rules_and_default))
        found = OutputResults(
            op.select(is_answered, verdict.answer, -1),
            status,
            op.select(has_rule, verdict.rule, -1),
            op.both(is_answered, decided),
            [op.select(op.both(has_scores, op.not_(s.is_open)), s.low, op.NAN) for s in verdict.scores],
            [note.code for note in notes],
        )
        return found, [note.details for note in notes]

    def _limits(self, output: Output, answer: Scalar, status: Scalar) -> tuple[list[Note], Scalar]:
        """What is to be said of values beyond the training data, and the status with which any withholds the answer."""
        width = max(1, len(output.categories))
        upstream = self._graph.upstream(output.name)
        # An input of a score with `high from` is judged by that score's side, in every output that rests on it.
        judges = {
            variable.name: (score, op.select(answer < width, side, len(score.categories)))
            for score, side in self._sides.items()
            if score.name in upstream
            for variable in self._graph.inputs_of(score.name)
        }
        found: list[tuple[list[Scalar], list[Detail]]] = []
        far, invalid = [], []
        for variable in self._graph.inputs_of(output.name):
            span, truths, details = self._spans[variable.name], [], []
            judge = judges.get(variable.name, (output, answer))
            for limit in limits_of(variable, judge[0]):
                is_past = span.low > limit.value if limit.is_upper else span.high < limit.value
                truths.append(
                    op.both(is_past, _is_one_of(*judge, limit.withholds) if limit.withholds else True)
                )
                details.append(
                    Detail("unfamiliar" if limit.withholds else "beyond_seen", variable.name, limit.words)
                )
                far.append(truths[-1] if limit.withholds else False)
            if self._cells and variable.seen:
                needed = _is_one_of(*judge, needs_valid_cell(variable, judge[0]))
                invalid.append(op.both(self._cells[variable.name].is_invalid, needed))
            found.append((truths, details))
        for name in (name for name in self._unfamiliar if name in upstream):
            far.append(op.both(self._unfamiliar[name], answer < width, op.not_(op.any_of([*far, *invalid]))))
            found.append((far[-1:], [Detail("unfamiliar", name, "rests on an unfamiliar value")]))
        applies = status < statuses.NOT_APPLICABLE
        notes = [_note([op.both(truth, applies) for truth in truths], details) for truths, details in found]
        withheld = op.select(op.any_of(far), statuses.UNFAMILIAR, statuses.OK)
        return notes, op.select(op.any_of(invalid), statuses.INVALID, withheld)

    def _cell_notes(self, output: Output, decision: Decision, kept: Scalar) -> Iterator[Note]:
        if self._cells is None:
            return
        is_assumed = op.equal(decision.status, statuses.ASSUMED)
        for variable in self._graph.inputs_of(output.name, *variables_in(self._graph.model.applies)):
            cell, is_cause = (
                self._cells[variable.name],
                op.both(decision.causes.get(variable.name, False), kept),
            )
            # Invalid cells and tests not done are named even where they change nothing.
            is_named = op.either(is_cause, cell.is_invalid, variable.optional and cell.is_in(State.NOT_DONE))
            code = op.select(is_named, cell.state, 0)
            if variable.assume is not None:
                code = op.select(op.both(is_cause, is_assumed), len(State), code)
            yield Note(code, _cell_details(variable))
        for cause, holds in decision.causes.items():
            if isinstance(cause, Detail):
                yield _note([op.both(holds, kept)], [cause])


def _is_one_of(output: Output, answer: Scalar, answers: tuple[int, ...]) -> Scalar:
    width = max(1, len(output.categories))
    return answer < width if len(answers) == width else op.any_of(op.equal(answer, at) for at in answers)


def _note(truths: list[Scalar], details: list[Detail]) -> Note:
    """The first of the details that holds."""
    if len(truths) == 1:
        return Note(op.select(truths[0], 1, 0), tuple(details))
    return Note(op.pick(op.first(truths), [*range(1, len(truths) + 1), 0]), tuple(details))


def _cell_details(variable: Input) -> tuple[Detail, ...]:
    states = [
        Detail(state.name.lower(), variable.name, describe(variable, state)) for state in State if state
    ]
    return *states, Detail("assumed", variable.name, f"is missing, assumed {show(variable.assume)}")


def _remarks(decision: Decision, kept: Scalar) -> Iterator[Note]:
    verdict, status = decision.verdict, decision.status
    for truth, detail in ((verdict.tie, TIE), (verdict.weak, WEAK), (verdict.rule_open, RULE_OPEN)):
        yield _note([op.both(truth, status < statuses.NO_RULE, kept)], [detail])
    for own, detail in ((statuses.NO_RULE, NO_RULE), (statuses.NOT_APPLICABLE, NOT_APPLICABLE)):
        yield _note([op.equal(status, own)], [detail])
