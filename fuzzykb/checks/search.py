"""Finding a patient who meets a goal, or proving that there is none, without a full grid.

Seeded samples meet most goals. For the rest, the nearest sample is changed a value at a time. Failing that,
boxes of patients are halved until the engine's bounds rule each one out, a box's centre meets the goal,
or the allowance of work is spent.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from fuzzykb.checks.goals import Answers, BoxFeasibility, Goal
from fuzzykb.checks.probe import Probe, Run
from fuzzykb.checks.relaxation import relaxed
from fuzzykb.checks.space import is_open, lower, upper
from fuzzykb.model import Output, RuleBase
from fuzzykb.model.cells import Floats, Integers

_BOXES_PER_ROUND = 96
_LEAST_ROUNDS, _ROUNDS_PER_GOAL = 8, 80
# Work is counted in operations, not seconds, so that a file gets the same report on every machine.
_WORK_PER_ROUND, _ALL_WORK, _SAMPLE_WORK = 500, 2_000_000, 16_000_000
_MOST_TRIED = 8

Accepts = Callable[[Floats], bool]


@dataclass(frozen=True)
class Searched:
    """`patient` has a value for each axis. Without one, `impossible` says whether that was proved."""

    patient: Floats | None = None
    impossible: bool = False


class Search:
    def __init__(self, model: RuleBase, pause: Callable[[], object] = lambda: None) -> None:
        self.probe, self._pause = Probe(model), pause
        self._work_left = _ALL_WORK
        self._looser = cache(lambda output: relaxed(self.probe, output))
        self._wishes = cache(_SplitHeuristic)
        self._samples = _samples(self.probe)
        self._sampled = self.probe.run(self._samples[:, None])

    def find(self, goal: Goal, accepts: Accepts = lambda patient: True) -> Searched:
        """`accepts` has the last word on a patient who seems to meet the goal."""
        self._pause()
        patient = _first_met(goal.judge(self.probe, self._sampled), self._sampled, self._samples, accepts)
        if patient is None:
            patient = self._climb(goal, accepts)
        if patient is not None:
            return Searched(patient)
        looser = self._looser(goal.output)
        if looser and self._narrow(looser, goal, lambda patient: True).impossible:
            return Searched(impossible=True)
        return self._narrow(self.probe, goal, accepts)

    def winner(self, output: Output, patient: Floats) -> int:
        """The position of the rule that decides for a patient, or the number of rules."""
        return int(self.probe.run(patient[:, None, None]).verdicts[output.name].rule[0])

    def _spend(self, probe: Probe) -> bool:
        """Whether there is work left for one more round."""
        self._pause()
        self._work_left -= _WORK_PER_ROUND + probe.size
        return self._work_left >= 0

    def _climb(self, goal: Goal, accepts: Accepts) -> Floats | None:
        rng, run, patients, least = np.random.default_rng(0), self._sampled, self._samples, np.inf
        while self._work_left > 0:
            shortfall = np.nan_to_num(goal.shortfall(self.probe, run)) + 1e6 * (lower(run.applies) == 0)
            if shortfall.min() >= 0.98 * least or not self._spend(self.probe):
                return None
            least, nearest = shortfall.min(), patients[:, [shortfall.argmin()]]
            donors = self._samples[:, rng.integers(0, self._samples.shape[1], 2 * _BOXES_PER_ROUND)]
            patients = np.where(rng.random(donors.shape) * len(donors) < 2, donors, nearest)
            run = self.probe.run(patients[:, None])
            if (patient := _first_met(goal.judge(self.probe, run), run, patients, accepts)) is not None:
                return patient
        return None

    def _narrow(self, probe: Probe, goal: Goal, accepts: Accepts) -> Searched:
        space, proved = probe.space, True
        # One stubborn goal must leave most of the allowance to those after it.
        floor = self._work_left * (0.6 if isinstance(goal, Answers) else 0.95)
        pending, cuts = space.whole, np.zeros((len(space.names), 1))
        for rounds in range(_ROUNDS_PER_GOAL):
            if not self._spend(probe) or (self._work_left < floor and rounds > _LEAST_ROUNDS):
                break
            boxes, pending = pending[..., -_BOXES_PER_ROUND:], pending[..., :-_BOXES_PER_ROUND]
            depths, cuts = cuts[:, -_BOXES_PER_ROUND:], cuts[:, :-_BOXES_PER_ROUND]
            count, centres = boxes.shape[2], space.centres(boxes)
            both = np.concatenate([centres[:, None].repeat(2, axis=1), boxes], axis=2)
            run = probe.run(both)
            prospect = goal.judge(probe, run)
            if (patient := _first_met(prospect, run, centres, accepts)) is not None:
                return Searched(patient)
            alive = np.flatnonzero((prospect.possible & (upper(run.applies) > 0))[count:])
            wishes = self._wishes(probe, goal.output).of(run, prospect, count + alive)
            halves, owners, axes = space.cut(boxes[..., alive], wishes / (1 + depths[:, alive]) ** 2)
            proved &= len(set(owners.tolist())) == len(alive)
            depths = depths[:, alive][:, owners]
            depths[axes, np.arange(len(axes))] += 1
            pending, cuts = np.concatenate([pending, halves], axis=2), np.concatenate([cuts, depths], axis=1)
            if not pending.shape[2]:
                return Searched(impossible=proved)
        return Searched()


def _first_met(prospect: BoxFeasibility, run: Run, patients: Floats, accepts: Accepts) -> Floats | None:
    met = np.flatnonzero((prospect.met & (lower(run.applies) > 0))[: patients.shape[1]])
    return next((patients[:, at] for at in met[:_MOST_TRIED] if accepts(patients[:, at])), None)


class _SplitHeuristic:
    """What a cut on each axis is worth: most where it helps a rule that is nearly settled."""

    def __init__(self, probe: Probe, output: Output) -> None:
        self._probe, parts = probe, probe.parts[output.name]
        self._slots = np.array([slot for own in parts for slot in own], dtype=int)
        self._sizes = np.array([len(own) for own in parts], dtype=int)
        reads = np.reshape(
            [probe.reads[slot] for slot in self._slots], (len(self._slots), len(probe.space.names))
        )
        self._readers = [np.flatnonzero(axis) for axis in reads.T]

    def of(self, run: Run, prospect: BoxFeasibility, boxes: Integers) -> Floats:
        """By (axis, box), for some of a run's boxes."""
        opened, ends = is_open(run.table)[:, boxes][self._slots], self._sizes.cumsum()
        counted = np.pad(opened.cumsum(axis=0, dtype=np.int32), ((1, 0), (0, 0)))
        rules = np.broadcast_to(prospect.rules(), (len(ends), len(prospect.met)))[:, boxes]
        worth = opened * (rules / (1.0 + counted[ends] - counted[ends - self._sizes]) ** 3).repeat(
            self._sizes, axis=0
        )
        wishes = np.reshape(
            [worth[parts].sum(axis=0) for parts in self._readers], (len(self._readers), len(boxes))
        )
        if (applies := self._probe.applies) is not None:
            wishes += 1e-3 * self._probe.reads[applies][:, None] * is_open(run.applies)[boxes]
        return wishes


def _samples(probe: Probe) -> Floats:
    """Random patients, then some for each rule, pieced together from those who meet its parts best."""
    rng, rules = np.random.default_rng(0), [own for parts in probe.parts.values() for own in parts]
    room = _SAMPLE_WORK // max(1, probe.size)
    count, each = int(np.clip(room // 2, 200, 2000)), int(np.clip(room // (2 * len(rules) + 1), 1, 64))
    patients = probe.space.sample(rng, count)
    degrees = lower(probe.run(patients[:, None]).table)
    limits = [] if probe.applies is None else [probe.applies]
    best = cache(lambda slot: np.flatnonzero(~(degrees[slot] < 0.9 * degrees[slot].max())))
    made = [patients]
    for slots in rules:
        made.append(patients[:, rng.integers(0, count, each)])
        for slot in [*limits, *slots]:
            donors = best(slot)[rng.integers(0, len(best(slot)), each)]
            made[-1][probe.reads[slot]] = patients[:, donors][probe.reads[slot]]
    return np.concatenate(made, axis=1)
