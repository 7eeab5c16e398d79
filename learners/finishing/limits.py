"""What a learned file says of its own limits: the span that it has seen, and when a stand-in may answer."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzykb.engine import Engine, Outcome
from fuzzykb.learners.common.floors import FEWEST_PATIENTS, patients_among
from fuzzykb.learners.common.task import Task
from fuzzykb.model import Input, Label, Output, RuleBase
from fuzzykb.model.cells import Bools, Column, Floats
from fuzzykb.model.familiarity import far_ends
from fuzzykb.model.names import name_key
from fuzzykb.model.positive import positive_class, reassuring_class
from fuzzykb.tables.profiling.kinds import grade_in
from fuzzykb.tables.profiling.ranges import rounded_median
from fuzzykb.tables.rounding import round_down, round_step, round_to, round_up

# The usual values leave out this share of each class at either end.
_UNUSUAL_SHARE = 0.1
# They are widened until a blank could turn at most this share of the answers that are not reassuring.
_TURNED_SHARE = 0.01
# At most this share of the patients at each end can be set aside as wild entries.
_WILD_SHARE = 0.005
# A class with fewer measured patients has no span of its own: it would be unreliable, and close to their records.
_FEWEST_FOR_A_SPAN = 10
# In standard errors: how clearly a class must gather at one end for that end to suggest it.
_CLEAR_EXCESS = 2.0
# The rules are probed on about this many made-up patients, and on the known cells of this many real ones.
_PROBES, _MOST_ROWS = 8_000, 2_000
_MILD = re.compile(r"(mild|minimal|minor|low|good)(?![a-z])")


def with_limits(model: RuleBase, task: Task, values: Floats, names: set[str], stand_ins: bool) -> RuleBase:
    """Give the named inputs whichever of the clauses they lack. `values` is by (input, patient).

    Without `stand_ins`, each `assume` is an author's own decision, and stays as it is.
    """
    target = _Target(model, task, values)
    measured = [at for at, v in enumerate(model.inputs) if v.name in names and not np.isnan(values[at]).all()]
    inputs = list(model.inputs)
    numeric = [
        at for at in measured if not (inputs[at].categories or inputs[at].is_date or inputs[at].window)
    ]
    numeric = [at for at in numeric if not inputs[at].seen]
    for at in numeric:
        inputs[at] = _with_seen(inputs[at], values[at], target)
    for at, (lower, higher) in zip(numeric, target.suggested(numeric, inputs), strict=True):
        inputs[at] = replace(inputs[at], lower_suggests=lower, higher_suggests=higher)
    # Nothing is assumed for a patient with no input at all, so a lone input's `assume` would mislead.
    if not stand_ins or len(inputs) < 2:
        return replace(model, inputs=tuple(inputs))
    # Where a rule speaks of the blank itself, the stand-in was learned with it, and hides no unknown value.
    learned = model.blanks_read
    for at in (
        at for at in measured if not (inputs[at].usually or inputs[at].optional or inputs[at].name in learned)
    ):
        inputs[at] = _with_usual(inputs[at], at, target)
    return replace(model, inputs=tuple(inputs), outputs=target.outputs_with_tolerance())


def with_positive(model: RuleBase, task: Task) -> RuleBase:
    """Say which of two classes is the one that it is worse to miss."""
    output = model.outputs[-1]
    if len(output.categories) != 2:
        return model
    at = positive_class(output, np.bincount(task.data.y, task.weights, 2).tolist())
    return replace(
        model, outputs=(*model.outputs[:-1], replace(output, positive=output.categories[at].label))
    )


class _Target:
    """The learned output, and how it answers the training patients with their gaps filled."""

    def __init__(self, model: RuleBase, task: Task, values: Floats) -> None:
        self._model, self.values, self.y, self._patients = model, values, task.data.y, task.data.patients
        self._at = [output.name for output in model.outputs].index(task.data.target.name)
        self.output = model.outputs[self._at]
        self.reassuring = reassuring_class(self.output)
        self._engine = Engine(replace(model, inputs=tuple(replace(v, seen=None) for v in model.inputs)))
        self._rows = np.random.default_rng(0).permutation(len(self.y))[:_MOST_ROWS]
        self.middles = [_middle(variable, row) for variable, row in zip(model.inputs, values, strict=True)]
        known = values[:, self._rows]
        self._filled = np.where(np.isnan(known), np.array(self.middles)[:, None], known)
        self._outcomes = self._engine.run(list(map(Column, self._filled)), len(self._rows))

    def groups(self, column: Floats) -> list[Floats]:
        """The known values of all patients, then of each class, or of each third of a numeric target."""
        groups = (
            self.y if self.output.categories else np.quantile(self.y, [1 / 3, 2 / 3]).searchsorted(self.y)
        )
        known = ~np.isnan(column)
        found = (known & (groups == group) for group in np.unique(groups))
        return [column[known], *(column[rows] for rows in found if self.are_enough(rows))]

    def are_enough(self, rows: Bools, fewest: int = _FEWEST_FOR_A_SPAN) -> bool:
        return patients_among(rows, self._patients) >= fewest

    def _run(self, patients: Floats) -> Outcome:
        return self._engine.run(list(map(Column, patients)), patients.shape[1])[self._at]

    def suggested(self, positions: list[int], inputs: list[Input]) -> list[list[tuple[Label, ...]]]:
        """For each input and end, the classes that the rules or the data favour there."""
        if not self.output.categories or not positions:
            return [[(), ()] for _ in positions]
        count = min(len(self._rows), max(20, _PROBES // (2 * len(positions))))
        probes = np.tile(self._filled[:, None, None, :count], (1, len(positions), 2, 1))
        ends = [far_ends(*inputs[at].seen or ()) for at in positions]
        probes[positions, range(len(positions))] = np.array(ends)[..., None]
        before = _leads(self._outcomes[self._at].scores[:, :count])
        after = _leads(self._run(probes.reshape(len(probes), -1)).scores)
        gains = np.nan_to_num(after.reshape(len(after), -1, 2, count) - before[:, None, None]).mean(axis=-1)
        return [
            [
                self._favoured(gains[:, place, end], self.values[at] * (1 if end else -1))
                if inputs[at].bounds[0] < ends[place][end] < inputs[at].bounds[1]
                else ()
                for end in (0, 1)
            ]
            for place, at in enumerate(positions)
        ]

    def _favoured(self, gains: Floats, column: Floats) -> tuple[Label, ...]:
        known = ~np.isnan(column)
        y, column = self.y[known], column[known]
        top = column >= np.quantile(column, 1 - _UNUSUAL_SHARE, method="higher")
        expected = np.bincount(y, minlength=len(gains)) / len(y) * top.sum()
        errors = np.sqrt(expected * (1 - expected / top.sum()) * (1 - top.mean()))
        gathers = np.bincount(y[top], minlength=len(gains)) - expected > _CLEAR_EXCESS * errors + 1e-9
        favoured = np.flatnonzero((gains > 1e-9) | gathers)
        if self.reassuring is None and _mildest(self.output) in favoured.tolist():
            return ()  # this is the safe end of a scale, where a wild value would lower a patient's grade
        return tuple(self.output.categories[at].label for at in favoured if at != self.reassuring)

    def deciding_values(self, at: int, nearest_usual: Any) -> tuple[Floats, int]:
        """The unusual values that patients owe a worrying answer to, and how many of those may be missed."""
        answers = self._outcomes[self._at].answer
        worrying = (answers >= 0) & (answers != self.reassuring) & bool(self.output.categories)
        own = self._filled[at]
        rows = np.flatnonzero(worrying & (nearest_usual(own) != own))
        patients = self._filled[:, rows]
        patients[at] = nearest_usual(patients[at])
        turned = self._run(patients).answer != answers[rows]
        return np.sort(own[rows[turned]]), int(_TURNED_SHARE * worrying.sum())

    def outputs_with_tolerance(self) -> tuple[Output, ...]:
        """A stand-in may move a number by half of the rules' own error. An earlier total has the same share."""
        found = self._outcomes[self._at].scores[0]
        if self.output.categories or not np.isfinite(found).any() or not np.nanstd(found):
            return self._model.outputs
        share = math.sqrt(np.nanmean((found - self.y[self._rows]) ** 2)) / 2 / np.nanstd(found)
        outputs = []
        for output, outcome in zip(self._model.outputs, self._outcomes, strict=True):
            if output.tolerance is None and not output.categories:
                distance = float(share * np.nanstd(outcome.scores[0]))
                output = replace(output, tolerance=round_to(distance, round_step(distance / 10)))
            outputs.append(output)
        return tuple(outputs)


def _mildest(output: Output) -> int | None:
    """The lowest class of a scale that has no healthy one, such as stages 1 to 4."""
    names = [name_key(category.label) for category in output.categories]
    grades = [grade for grade in map(grade_in, names) if grade is not None]
    if len(set(grades)) == len(names):
        return grades.index(min(grades))
    return next((at for at, name in enumerate(names) if _MILD.match(name)), None)


def _leads(scores: Floats) -> Floats:
    """By (class, patient): each score less its best rival's."""
    second, best = np.sort(scores, axis=0)[-2:]
    return np.asarray(scores - np.where(scores >= best, second, best))


def _middle(variable: Input, column: Floats) -> float:
    """The value to assume: the file's own, else the commonest category or a rounded median."""
    known = column[~np.isnan(column)]
    if variable.assume is not None:
        return variable.assumed_value
    if not len(known):
        return max(variable.bounds[0], 0.0)
    if variable.categories:
        return float(np.bincount(known.astype(np.intp)).argmax())
    middle = min(max(rounded_median(known, bool((known == known.round()).all())), known.min()), known.max())
    return float(np.quantile(known, 0.5, method="lower") if middle in variable.missing else middle)


def _with_seen(variable: Input, column: Floats, target: _Target) -> Input:
    known = ~np.isnan(column)
    low, high = _seen_span(column[known])
    reassured = known & (target.y == target.reassuring)
    if target.reassuring is None or not target.are_enough(reassured):
        return replace(variable, seen=(low, high))
    least, most = np.clip(_seen_span(column[reassured]), low, high).tolist()
    # Two ends that differ would tell the outcome of the few patients between them. The narrower one guards more.
    low = low if target.are_enough(column < least, FEWEST_PATIENTS) else least
    high = high if target.are_enough(column > most, FEWEST_PATIENTS) else most
    label = target.output.categories[target.reassuring].label
    is_narrower = (least, most) != (low, high)
    return replace(variable, seen=(low, high), seen_in=((label, least, most),) if is_narrower else ())


def _seen_span(known: Floats) -> tuple[float, float]:
    """From the least value to the greatest, less any few that would themselves be far from all the others."""
    ordered, spare = np.sort(known), int(_WILD_SHARE * len(known))
    low, high = float(ordered[spare]), float(ordered[-1 - spare])
    for value in ordered[len(ordered) - spare :].tolist():
        high = value if value <= far_ends(low, high)[1] else high
    for value in reversed(ordered[:spare].tolist()):
        low = value if value >= far_ends(low, high)[0] else low
    return _rounded_outward(low, high, ordered)


def _rounded_outward(low: float, high: float, known: Floats) -> tuple[float, float]:
    """So that no patient's own value shows."""
    step = round_step((high - low) / 10 or abs(high) / 10)
    # A value in a larger unit is caught only by a lower end that stays clear of zero.
    is_clear = low > float(np.median(known)) / 10 > 0
    steps = min(step, round_step(low / 4)) if is_clear else step, min(step, round_step(abs(high) / 4))
    if (known == known.round()).all():
        steps = max(steps[0], 1), max(steps[1], 1)
    return round_down(low, steps[0]), round_up(high, steps[1])


def _with_usual(variable: Input, at: int, target: _Target) -> Input:
    groups, middle = target.groups(target.values[at]), target.middles[at]
    if variable.categories:
        count = len(variable.categories)
        shares = [np.bincount(own.astype(np.intp), minlength=count) / len(own) for own in groups]
        usual = (np.max(shares, axis=0) >= _UNUSUAL_SHARE) | (np.arange(count) == middle)
        deciding, spare = target.deciding_values(
            at, lambda own: np.where(usual[own.astype(int)], own, middle)
        )
        if len(deciding) > spare:
            usual[deciding.astype(np.intp)] = True
        labels = tuple(variable.categories[place].label for place in np.flatnonzero(usual))
        return replace(variable, assume=variable.categories[int(middle)].label, usually=labels)
    low = min(middle, *(float(np.quantile(own, _UNUSUAL_SHARE, method="lower")) for own in groups))
    high = max(middle, *(float(np.quantile(own, 1 - _UNUSUAL_SHARE, method="higher")) for own in groups))
    deciding, spare = target.deciding_values(at, lambda own: own.clip(low, high))
    if len(deciding) > spare:
        # Under a hundred such answers, the next patient too often lies beyond them all.
        least, most = deciding[[spare, -1 - spare]].tolist() if spare else variable.seen or (low, high)
        low = min(low, least) if deciding[spare] < low else low
        high = max(high, most) if deciding[-1 - spare] > high else high
    low, high = np.clip(_rounded_outward(low, high, groups[0]), *variable.bounds).tolist()
    return replace(variable, assume=middle, usually=(low, high))
