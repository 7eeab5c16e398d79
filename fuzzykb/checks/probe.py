"""The trace of a model over the boxes that a search looks into."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzykb.checks.space import Space
from fuzzykb.engine.trace import Tracer
from fuzzykb.model import Condition, RuleBase
from fuzzykb.model.cells import Bools, Floats, Integers
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.sameness import conjuncts
from fuzzykb.program.intervals import Interval


@dataclass(frozen=True)
class BoxVerdict:
    """An output's `Verdict`, with the boxes as each array's last axis."""

    scores: Floats
    rule: Integers
    possible: Bools
    live: Bools


@dataclass(frozen=True)
class Run:
    """`table` is by (slot, side, box), `applies` by (side, box), and `verdicts` by the output's name."""

    table: Floats
    verdicts: dict[str, BoxVerdict]
    applies: Floats


class Probe:
    """For each output's name, `firings` holds a slot per rule, and `parts` the slots of its `and` parts."""

    def __init__(self, model: RuleBase, decimals: Mapping[str, int] | None = None) -> None:
        self.model, self.space = model, Space(model, decimals or {})
        self._tracer = Tracer(model, "firings", "conditions", "verdicts")
        self.graph, (function, places) = self._tracer.graph, self._tracer.lowered()
        self.rules = {output.name: model.rules_for(output) for output in model.outputs}
        self._places: list[Interval] = []
        self._slots: dict[object, int] = {}
        self._conditions: dict[int, Condition] = {}

        def slot(ends: Interval, condition: Condition | None = None) -> int:
            at = self._slots.setdefault(ends, len(self._places))
            self._places[at : at + 1] = [ends]
            if condition:
                self._conditions[at] = condition
            return at

        self.firings = {name: [slot(ends) for ends in own] for name, own in places.firings.items()}
        self.parts = {
            name: [
                [slot(places.conditions[name, part], part) for part in conjuncts(r.condition)] for r in rules
            ]
            for name, rules in self.rules.items()
        }
        self.applies = slot(places.applies, model.applies) if model.applies else None
        self._rows = np.array(self._places, np.intp).reshape(-1, 2)
        # A measure of the work in one run.
        self.size = len(function.ops) // 2

    @cached_property
    def weights(self) -> dict[str, Floats]:
        """For each output's name, a column of its rules' certainties."""
        return {
            output.name: np.array(
                [rule.conclusions_for(output)[0].weight for rule in self.rules[output.name]]
            )[:, None]
            for output in self.model.outputs
        }

    @cached_property
    def reads(self) -> dict[int, Bools]:
        """For the slot of each part, and of `applies when`, the axes that it rests on."""
        below = {name: self.graph.upstream(name) for name in self.model.variables}
        found = {}
        for slot, part in self._conditions.items():
            sources = set().union(*(below[name] for name in variables_in(part)))
            found[slot] = np.array([name in sources for name in self.space.names], dtype=bool)
        return found

    @cached_property
    def extents(self) -> dict[str, list[float]]:
        """The least and the greatest that each number can be for any patient."""
        trace = Tracer(self.model, "values").of_boxes(*self.space.parted(self.space.whole))
        return {name: trace[ends][:, 0].tolist() for name, ends in trace.places.values.items()}

    def run(self, boxes: Floats) -> Run:
        """Boxes are indexed by (axis, side, box). With one side they are single patients."""
        trace, verdicts = self._tracer.of_boxes(*self.space.parted(boxes)), {}
        for name, at in trace.places.verdicts.items():
            possible, live = (trace.table[np.array(own, np.intp)] > 0 for own in (at.possible, at.live))
            verdicts[name] = BoxVerdict(
                trace[at.scores], trace.table[at.rule].astype(np.intp), possible, live
            )
        return Run(trace.table[self._rows], verdicts, trace[trace.places.applies])
