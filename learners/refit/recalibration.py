"""Moving a file's baseline, and on request its slope, to suit another population. Every rule keeps its points."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fuzzykb.engine import Engine
from fuzzykb.errors import LearningError, RulesError
from fuzzykb.learners.common.additive import Additive
from fuzzykb.learners.common.base_rules import BaseRules
from fuzzykb.learners.common.task import Progress, Task
from fuzzykb.learners.config import LearnerConfig, one_thread
from fuzzykb.learners.survival.config import follow_up_of
from fuzzykb.learners.survival.cox import fit_cox
from fuzzykb.learners.survival.horizons import Scale, scale_of, with_risks
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model import Conclusion, Label, Output, Reasoning, Rule, RuleBase, Status
from fuzzykb.model.cells import Bools, Floats
from fuzzykb.model.names import counted, name_key, show
from fuzzykb.tables import Dataset
from fuzzykb.tables.survival.dataset import TimedDataset

_LEAST_PROBABILITY = 1e-15
# In standard errors: how clearly more points must mean more risk for a slope to be written.
_CLEAR_SLOPE = 2.0


@dataclass(frozen=True)
class RecalibrationConfig(LearnerConfig):
    slope: bool = False

    def learn_around(
        self,
        data: Dataset,
        expert: BaseRules,
        weights: Floats | None = None,
        progress: Progress = lambda share: None,
    ) -> tuple[str, list[str]]:
        with one_thread():
            task = self.start(data, weights, progress, expert)
            expert = task.expert or expert
            scores, answered = _best_scores(expert, task)
            fit = _for_hazards if isinstance(data, TimedDataset) else _for_points
            model = fit(task, expert, scores, answered, self.slope)
        how = "by recalibrating the baseline" + (" and the slope" if self.slope else "")
        return self._spliced(model, task, expert, how, weights is not None)


def _best_scores(expert: BaseRules, task: Task) -> tuple[Floats, Bools]:
    """The scores, with guesses, of the rows that have any; and which rows those are."""
    model, output = expert.model, expert.output
    if (
        output.doubling
    ):  # with the baseline that it will have, a patient for whom no rule fires gets a probability
        model = _with_shifts(model, output, [0.0] * len(output.categories))
    at = model.outputs.index(output)
    outcome = Engine(model).run(expert.columns, expert.count, guess=True)[at]
    answered = (outcome.answer >= 0) & ~np.isnan(outcome.scores).any(axis=0)
    if 2 * answered.sum() < len(answered):
        detail = outcome.result(int(answered.argmin())).detail
        raise LearningError(f"the rules can't score most of this table's rows, even with guesses: {detail}.")
    if guessed := int((outcome.status == Status.GUESSED).sum()):
        task.notes.append(f"Used a guess for {counted(guessed, 'row')} that the rules don't answer.")
    if not answered.all():
        task.notes.append(f"Left out {counted(int((~answered).sum()), 'row')} that the rules can't score.")
    return outcome.scores[:, answered], answered


def _for_hazards(task: Task, expert: BaseRules, scores: Floats, answered: Bools, slope: bool) -> RuleBase:
    """A plain total of points has no slope yet, so it always gets one."""
    follow_up, (score, doubling) = follow_up_of(task).take(answered), scale_of(expert.model)
    sets = RiskSets(follow_up.times, follow_up.happened, task.weights[answered] / task.weights.mean())
    if slope or doubling is None:
        fit = fit_cox(sets, scores)
        doubling = _doubling(task, math.log(2), fit.coefficients[0], fit.information[0, 0] ** -0.5, "hazard")
    return with_risks(expert.model, Scale(score, doubling), scores[0], sets, follow_up)


def _doubling(task: Task, at_slope_one: float, slope: float, error: float, what: str) -> float:
    if not slope > _CLEAR_SLOPE * error:
        raise LearningError(
            "in this table, more points don't clearly mean more risk, so no slope can be fitted."
        )
    doubling = float(f"{at_slope_one / slope:.3g}")
    task.notes.append(f"In this table, every {show(doubling)} points double the {what}.")
    return doubling


def _for_points(task: Task, expert: BaseRules, scores: Floats, answered: Bools, slope: bool) -> RuleBase:
    output, y, weights = expert.output, task.data.y[answered], task.weights[answered] / task.weights.mean()
    if output.reasoning != Reasoning.POINTS and any(own.event for own in expert.model.outputs):
        raise RulesError(
            "a card has no baseline to move. Recalibrate its scorecard, and make the card again."
        )
    if not output.categories and len(np.unique(y)) == 2:
        raise RulesError(
            f"{output.name} is a total of points, but the outcome is a yes or no, so there is no risk to move. Give "
            'the output the two classes "by points doubling odds every 1", and recalibrate with --slope.'
        )
    if output.reasoning != Reasoning.POINTS or (output.categories and not output.doubling):
        raise LearningError(
            f'only points have a baseline to move, and classes need "doubling odds every 10" too. {output.name} '
            "lacks them. --refit estimates every rule's number again."
        )
    if slope and task.classes != 2:
        raise LearningError("a slope is fitted only for two classes, or for a time to an event.")
    if not output.doubling:
        shift = float(f"{np.average(y - scores[0], weights=weights):.3g}")
        return _with_shifts(expert.model, output, [shift])
    logs = np.log(scores.clip(_LEAST_PROBABILITY, None))
    width = 1 if task.classes == 2 else task.classes
    given = logs[1:] - logs[:1] if width == 1 else logs
    targets = 1.0 * (y == np.arange(task.classes)[-width:, None])
    rows = np.vstack([np.ones((width, len(y))), *([given] if slope else [])])
    fit = Additive(targets, weights, False, 1e-4, given).fit(
        rows, np.arange(len(rows)) % width, np.zeros(len(rows))
    )
    if slope:
        error = math.sqrt(fit.covariance[1, 1])
        output = replace(
            output, doubling=_doubling(task, output.doubling, 1 + fit.coefficients[1], error, "odds")
        )
    shifts = np.r_[[0.0] * (width == 1), fit.coefficients[:width]] * (output.doubling or 0) / math.log(2)
    outputs = tuple(output if own is expert.output else own for own in expert.model.outputs)
    return _with_shifts(replace(expert.model, outputs=outputs), output, shifts.tolist())


def _with_shifts(model: RuleBase, output: Output, shifts: list[float]) -> RuleBase:
    """With these points more for each class, in the file's own baseline if it has one that may change."""
    baselines = (
        rule
        for rule in model.rules_for(output)
        if not (rule.condition or rule.locked or rule.origin)
        and all(own.output == output.name and not own.formula for own in rule.conclusions)
    )
    name, taken = "baseline", {name_key(rule.name) for rule in model.rules}
    while name in taken:
        name = f"new_{name}"
    baseline, points = next(baselines, Rule(name, None, ())), np.array(shifts)
    for conclusion in baseline.conclusions:
        points[output.position(conclusion.label) if output.categories else 0] += conclusion.weight
    if output.doubling:
        # To a hundredth of a doubling or finer, which moves no probability by more than 0.001.
        points = (points - points.min()).round(max(0, math.ceil(2 - math.log10(output.doubling))))
    labels: list[Label | None] = [*(category.label for category in output.categories)] or [None]
    found = [
        Conclusion(output.name, label, float(f"{own:.9g}")) for label, own in zip(labels, points, strict=True)
    ]
    moved = replace(baseline, conclusions=tuple(c for c in found if c.weight) or (found[0],))
    rules = tuple(moved if rule is baseline else rule for rule in model.rules)
    return replace(model, rules=rules if baseline.conclusions else (*rules, moved))
