"""What a search looks for. `judge` reads bounds, and `shortfall` says how far off each patient is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fuzzykb.checks.probe import Probe, Run
from fuzzykb.checks.space import lower
from fuzzykb.model import Output, Reasoning
from fuzzykb.model.cells import Bools, Floats
from fuzzykb.reasoning.first_match import MATCH_FROM


class BoxFeasibility(NamedTuple):
    """For each box: whether it may hold such a patient, whether it does, and how much each rule matters.

    The last is computed on request: for every rule of a large file, it would take time by their square.
    """

    possible: Bools
    met: Bools
    rules: Callable[[], Floats]


@dataclass(frozen=True)
class Fires:
    output: Output
    rule: int

    def judge(self, probe: Probe, run: Run) -> BoxFeasibility:
        slots = probe.firings[self.output.name]
        firing = run.table[slots[self.rule]]
        fires = firing >= MATCH_FROM if self.output.reasoning == Reasoning.FIRST_MATCH else firing > 0
        return BoxFeasibility(fires[1], fires[0], lambda: (np.arange(len(slots)) == self.rule)[:, None] * 1.0)

    def shortfall(self, probe: Probe, run: Run) -> Floats:
        return np.asarray((1 - lower(run.table)[probe.parts[self.output.name][self.rule]]).sum(axis=0))


@dataclass(frozen=True)
class Wins:
    output: Output
    rule: int

    def judge(self, probe: Probe, run: Run) -> BoxFeasibility:
        verdict = run.verdicts[self.output.name]
        leads = verdict.rule == self.rule
        # First find where it fires, then who beats it there.
        urgency = np.where(np.arange(len(verdict.live)) == self.rule, 1000.0, 1.0)[:, None]
        return BoxFeasibility(
            leads | verdict.live[self.rule], leads, lambda: np.where(verdict.live, urgency, 0.0)
        )

    def shortfall(self, probe: Probe, run: Run) -> Floats:
        firings = lower(run.table)[probe.firings[self.output.name]]
        if self.output.reasoning == Reasoning.FIRST_MATCH:
            ahead = (firings * (firings >= MATCH_FROM))[: self.rule].sum(axis=0)
            unmatched = firings[self.rule] < MATCH_FROM
        else:
            strengths = firings * probe.weights[self.output.name]
            ahead, unmatched = (
                (strengths - strengths[self.rule]).clip(0).sum(axis=0),
                strengths[self.rule] == 0,
            )
        return np.asarray(ahead + 100 * unmatched * Fires(self.output, self.rule).shortfall(probe, run))


@dataclass(frozen=True)
class Answers:
    """`answer` is a class's position, or -1 for no answer."""

    output: Output
    answer: int

    def judge(self, probe: Probe, run: Run) -> BoxFeasibility:
        verdict = run.verdicts[self.output.name]
        possible = verdict.possible[self.answer]
        return BoxFeasibility(
            possible, possible & (verdict.possible.sum(axis=0) == 1), lambda: verdict.live.astype(float)
        )

    def shortfall(self, probe: Probe, run: Run) -> Floats:
        if self.answer >= 0:
            scores = lower(run.verdicts[self.output.name].scores)
            return np.asarray(scores.max(axis=0) - scores[self.answer])
        return np.asarray(lower(run.table)[probe.firings[self.output.name]].sum(axis=0))


Goal = Fires | Wins | Answers
