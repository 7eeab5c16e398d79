"""What holds all through a box of patients: interval evaluation, sharpened by splitting where that leaves doubt."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

from fuzzykb.graph import RuleGraph
from fuzzykb.lowering.causes import CauseFinder, Causes, merged, only_where
from fuzzykb.lowering.evaluation import Box, BoxEvaluation
from fuzzykb.lowering.quantities import Quantities, quantities
from fuzzykb.lowering.splitting import MOST_PIECES, SAMPLED_PIECES, Bands, Splitting
from fuzzykb.program import operations as op
from fuzzykb.program.calls import Axis, Subprogram, mapped, selected
from fuzzykb.program.functions import Builder, Scalar, label
from fuzzykb.program.intervals import TOLERANCE, Interval, point
from fuzzykb.reasoning.reasoner import Verdict

# Whether an output's verdict is good enough for some purpose, by the output's name.
Goal = Callable[[str, Verdict], Scalar]


class BoxResults(NamedTuple):
    """By each output's name. `causes` are what its answer or probability hangs on."""

    verdicts: dict[str, Verdict]
    causes: dict[str, Causes]
    limiting: Causes
    shown: Quantities


class _Hull(NamedTuple):
    """What is joined over the pieces of a box, for one output."""

    possible: list[Scalar]
    scores: list[Interval]
    rules: Interval
    tie: Scalar
    weak: Scalar


class Bounds:
    """The model as a function of a box, for a program to call. `shown` names the quantities that it should give.

    With `points`, every box must be one complete patient, which takes far less to lower.
    """

    def __init__(
        self,
        graph: RuleGraph,
        shown: Collection[str] = (),
        points: bool = False,
        splitting: Splitting = Splitting.SAMPLE_FIRST,
    ) -> None:
        model, builder = graph.model, Builder()
        self._graph, self._explains, self._bands = graph, bool(shown), Bands(model)
        self._splits = bool(self._bands.starts) and splitting != Splitting.NONE
        self._samples = not shown and splitting == Splitting.SAMPLE_FIRST
        self._box = (Box.of_points if points else Box.of_parameters)(builder, len(model.inputs))
        withholds = any(variable.optional or variable.assume is not None for variable in model.inputs)
        withheld = {output.name: builder.parameter(bool) if withholds else False for output in model.outputs}
        evaluation = BoxEvaluation(
            builder, graph, self._box, usual_first=True, withheld=withheld, tight=bool(shown)
        )
        self.reasoners, finder = evaluation.reasoners, CauseFinder(evaluation)
        verdicts = {name: v if shown else v._replace(live=[]) for name, v in evaluation.verdicts.items()}
        causes = {output.name: finder.of_output(output) for output in model.outputs}
        for name, own in causes.items():
            for cause in (cause for cause in own if isinstance(cause, str)):
                label(own[cause], f"{name} hangs on {cause}")
        results = BoxResults(verdicts, causes, finder.of_applies(), quantities(evaluation, shown))
        self._whole = Subprogram(builder, (self._box, withheld), results)
        if self._splits:
            hulls = {
                n: _Hull(v.possible, v.scores, point(v.rule), v.tie, v.weak) for n, v in verdicts.items()
            }
            self._piece = Subprogram(builder, (self._box, withheld), (hulls, results.shown))
            self._joins = _joins((hulls, results.shown))

    def over(
        self,
        builder: Builder,
        box: Box,
        withheld: dict[str, Scalar],
        guard: Scalar = True,
        goal: Goal | None = None,
    ) -> BoxResults:
        """Only where `guard` holds do the results mean anything. Splitting may also serve to reach a `goal`."""
        found: BoxResults = self._whole.call(builder, guard, (box, withheld))
        if self._splits:
            found = self._sharpened(builder, (box, withheld), self._open_causes(found), guard, goal)
        causes = self._open_causes(found).causes
        for name, truth in withheld.items():
            causes[name] = merged([causes[name], {v.name: truth for v in self._graph.inputs_of(name)}])
        return found._replace(causes=causes)

    def _open_causes(self, found: BoxResults) -> BoxResults:
        doubts = {name: op.not_(self.reasoners[name].is_complete(v)) for name, v in found.verdicts.items()}
        return found._replace(
            causes={name: only_where(doubts[name], own) for name, own in found.causes.items()}
        )

    def _sharpened(
        self, builder: Builder, arguments: Any, found: BoxResults, guard: Scalar, goal: Goal | None
    ) -> BoxResults:
        causes = merged([*found.causes.values(), found.limiting])
        wanted = self._bands.affordable({n: op.both(guard, causes.get(n, False)) for n in self._bands.starts})
        is_split = op.any_of(wanted.values())
        if is_split is False:
            return found

        def split(where: Scalar, most: int) -> Any:
            spans = dict(
                zip((variable.name for variable in self._graph.model.inputs), self._box.values, strict=True)
            )
            axes = {
                Axis(spans[name].low.data, spans[name].high.data, self._bands.starts[name]): op.both(
                    truth, where
                )
                for name, truth in wanted.items()
            }
            return self._piece.split(builder, axes, arguments, self._joins, most)

        if not self._samples:
            promising = True
        else:
            hulls, shown = split(True, SAMPLED_PIECES)
            gains = (
                self._gains(name, v, _narrowed(v, hulls[name]), goal) for name, v in found.verdicts.items()
            )
            promising = op.either(
                *gains, op.both(found.shown.applies.is_open, op.not_(shown.applies.is_open))
            )
        # No combination of pieces is too many here: an invalid cell only adds the bands beyond its range.
        hulls, shown = split(promising, MOST_PIECES**2)
        is_split, verdicts = op.both(is_split, promising), {}
        for name, verdict in found.verdicts.items():
            narrow = _narrowed(verdict, hulls[name])
            # An explanation shows narrower bounds even where they settle nothing.
            is_open = op.not_(self.reasoners[name].is_complete(verdict))
            helps = is_open if self._explains else self._gains(name, verdict, narrow, goal)
            verdicts[name] = selected(op.both(is_split, helps), narrow, verdict)
        return found._replace(verdicts=verdicts, shown=selected(is_split, shown, found.shown))

    def _gains(self, name: str, before: Verdict, after: Verdict, goal: Goal | None) -> Scalar:
        tests: list[Callable[[Verdict], Scalar]] = [
            self.reasoners[name].is_settled,
            self.reasoners[name].is_complete,
        ]
        if goal:
            tests.append(partial(goal, name))
        return op.any_of(op.both(test(after), op.not_(test(before))) for test in tests)


def _joins(tree: Any) -> Any:
    """An interval's ends go outward. An answer is possible if any piece allows it, and a remark holds if all agree."""
    if isinstance(tree, Interval):
        return Interval("minimum", "maximum")
    if isinstance(tree, _Hull):
        return _Hull(
            mapped(lambda _: "maximum", tree.possible),
            _joins(tree.scores),
            _joins(tree.rules),
            "minimum",
            "minimum",
        )
    if isinstance(tree, dict):
        return {key: _joins(own) for key, own in tree.items()}
    return list(map(_joins, tree))


def _narrowed(verdict: Verdict, hull: _Hull) -> Verdict:
    """With only what some piece allows."""
    possible, scores = list(map(op.both, verdict.possible, hull.possible)), []
    for whole, pieces in zip(verdict.scores, hull.scores, strict=True):
        low, high = op.maximum(whole.low, pieces.low), op.minimum(whole.high, pieces.high)
        # Pieces that agree on paper may differ in the last digit.
        agree = high <= low + TOLERANCE * op.minimum(op.absolute(low), 1e300)
        scores.append(Interval(low, op.select(agree, low, high)))
    answer = op.first(possible[:-1])
    return Verdict(
        scores, answer, hull.rules.high, possible, verdict.live, hull.tie, hull.weak, hull.rules.is_open
    )
