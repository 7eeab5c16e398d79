"""Ant-Miner: an ordered list of crisp rules. docs/methods/daco.md lists where it departs from its paper."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from fuzzykb.errors import LearningError
from fuzzykb.learners.aci.method import class_shares
from fuzzykb.learners.common.assembly import ClassRule, assemble
from fuzzykb.learners.common.candidates import Candidates, Degrees, firings
from fuzzykb.learners.common.cuts import (
    crisp_candidates,
    crisp_condition,
    cuts,
    with_exact_stand_in,
    with_round_limits,
    with_sharp_cut,
)
from fuzzykb.learners.common.floors import FEWEST_PATIENTS, patient_floor, share_words
from fuzzykb.learners.common.screening import Screen
from fuzzykb.learners.common.task import Progress, Task, Trial
from fuzzykb.learners.daco.ant_miner import Options, Uncovered, search
from fuzzykb.learners.daco.decision_lists import ListJudge, decided
from fuzzykb.model import Reasoning, RuleBase
from fuzzykb.model.cells import Bools, Floats, Integers
from fuzzykb.model.landmarks import landmarks
from fuzzykb.model.names import counted

TITLE, TAKES_NUMBERS, GIVES_PROBABILITIES = "DACO", False, False

_MOST_ROWS = 5000
_CUTS = 11
_BLOCKS = 3
# Broad rules suit classes that overlap, and pure ones suit classes that can be parted. Pure ones fit noise more
# easily, so their list must leave under this share of the mistakes.
_STRICTNESSES, _FAR_FEWER = (2.0, 6.0), 0.8
# As published, the list ends when no more patients than this are left, as Ant-Miner's does.
_MOST_UNCOVERED = 10


def make_candidates(task: Task, rows: Integers, weights: Floats) -> Candidates:
    """Limits at even steps, and at any sharp threshold between them."""
    # Every class has an equal say in where the limits lie, or none would set a rare class apart.
    says = class_shares(task.data.y[rows], weights, task.classes).astype(float)
    each = says.sum(axis=1)
    return crisp_candidates(
        task.data.inputs,
        task.data.values[:, rows],
        lambda values: with_sharp_cut(cuts(values, each, _CUTS), values, says),
    )


class ListMiner:
    """A sample of the patients, with their degree in every term."""

    def __init__(self, task: Task, options: Options) -> None:
        self._task, self._options = task, options
        self.most_rules = options.max_rules or max(20 if options.as_published else 8, 2 * task.classes)
        self.strictnesses = (options.strictness,) if options.strictness else _STRICTNESSES
        self.rows, weights = task.sample(_MOST_ROWS)
        self.candidates = make_candidates(task, self.rows, weights)
        y, values = task.data.y[self.rows], task.data.values[:, self.rows]
        degrees = as_run = self.candidates.degrees(values)
        if np.isnan(values).any():
            as_run = self.candidates.degrees(task.filled[:, self.rows])
        cases = class_shares(y, weights, task.classes)
        if not options.balanced:
            cases *= np.bincount(y, weights, task.classes)
        cases *= len(y) / cases.sum()
        screen = Screen.of(task, self.candidates, degrees, self.rows)
        sizes = screen.members.sum(axis=1, dtype=float).clip(1e-9, None)
        fewest = min(patient_floor(len(y)), options.min_cases) / sizes * cases.sum(axis=0) * (1 - 1e-4)
        self.judge = ListJudge(degrees, as_run, cases, screen, fewest)

    def best_rule(
        self, cases: Degrees, strictness: float, only: int | None = None, offered: Bools | bool = True
    ) -> Integers | None:
        judge, options, present = self.judge, self._options, cases.any(axis=1)
        degrees = judge.degrees.compress(present, axis=1)
        left = Uncovered(
            degrees, cases[present], strictness, judge.screen, judge.fewest, only, options.as_published
        )
        return search(left, self.candidates.owners, self._task.rng, options, offered)

    def best_list(
        self, judge: ListJudge, offered: Bools | bool = True, progress: Progress = lambda share: None
    ) -> Integers | None:
        """Of a list for each strictness, the mildest, unless a stricter one makes far fewer mistakes."""
        best, fewest = None, np.inf
        for turn, strictness in enumerate(self.strictnesses):
            found = list(self._covering(judge, strictness, offered))
            if found:
                rules = judge.shortened(np.array(found), self._options.as_published)
                if (mistakes := judge.mistakes(rules)) < _FAR_FEWER * fewest:
                    best, fewest = rules, mistakes
            progress((turn + 1) / len(self.strictnesses))
        return best

    def _covering(self, judge: ListJudge, strictness: float, offered: Bools | bool) -> Iterator[Integers]:
        """Sequential covering: each rule is learned from the judge's patients whom those before it left."""
        remaining = judge.cases.copy()
        for _ in range(self.most_rules):
            if (rule := self.best_rule(remaining, strictness, offered=offered)) is None:
                return
            yield rule
            remaining *= 1 - firings(judge.degrees, rule[None]).T
            totals = remaining.sum(axis=0)
            if totals.sum() - totals.max() < 1 or (
                self._options.as_published and totals.sum() <= _MOST_UNCOVERED
            ):
                return

    def trial(self, inputs: Bools) -> Trial:
        """Cross-validate a list on some inputs."""
        used = np.zeros(len(inputs) + 1, bool)  # the last takes "don't care"
        blocks, cases, right = self._task.blocks(self.rows, _BLOCKS), self.judge.cases, 0.0
        for block in range(_BLOCKS):
            training = replace(self.judge, cases=cases * (blocks != block)[:, None])
            rules = self.best_list(training, inputs[self.candidates.owners[:-1]])
            rules = np.empty((0, 1), np.intp) if rules is None else rules
            used[self.candidates.owners[rules]] = True
            learned = training.decided(rules)
            tested = self.judge.decided(rules) - learned
            right += float(tested[np.arange(len(tested)), learned.argmax(axis=1)].sum())
        return Trial(1 - right / float(cases.sum()), used[:-1])


def wrapper(task: Task, options: Options) -> Callable[[Bools], Trial]:
    """How `dfs` judges a subset of the inputs for this method."""
    return ListMiner(replace(task, notes=[]), options).trial


def fit(task: Task, options: Options) -> RuleBase:
    miner = ListMiner(task, options)
    if (rules := miner.best_list(miner.judge, progress=task.progress)) is None:
        raise LearningError(f"no condition covers {options.min_cases} patients. Lower --min-cases.")
    judge = miner.judge
    labels = judge.decided(rules).argmax(axis=1)
    for label in np.setdiff1d(np.arange(task.classes), labels).tolist() if options.cost_ratio is None else []:
        # The class has a rule of its own, even at a cost in accuracy, so that it can be the answer.
        if (rule := miner.best_rule(judge.cases, miner.strictnesses[-1], only=label)) is not None:
            rules, labels = judge.with_rule(rules, labels, rule, label, miner.most_rules)
    return _as_model(task, miner.candidates, rules, labels)


def _as_model(task: Task, candidates: Candidates, rules: Integers, labels: Integers) -> RuleBase:
    used, rules = candidates.only(rules)
    members = np.eye(task.classes, dtype=np.float32)[task.data.y]
    counted_by_rule = decided(firings(used.degrees(task.filled), rules), members)
    used = with_round_limits(used, task.filled)
    conditions = [*(crisp_condition(used, rule) for rule in rules), None]
    drafts = [
        ClassRule(condition, label, comment=_comment(counts, label))
        for condition, label, counts in zip(conditions, labels.tolist(), counted_by_rule, strict=True)
    ]
    model = assemble(task.data.inputs, task.output(Reasoning.FIRST_MATCH), drafts)
    limits = landmarks(model)
    inputs = (
        with_exact_stand_in(variable, values, limits[variable.name])
        if limits.get(variable.name)
        else variable
        for variable, values in zip(model.inputs, task.data.values, strict=True)
    )
    return replace(model, inputs=tuple(inputs))


def _comment(counts: Degrees, label: int) -> str:
    """In a list, a rule's figures leave out the patients whom an earlier rule took."""
    size = round(float(counts.sum()))
    if size < FEWEST_PATIENTS:
        return f"Support under {FEWEST_PATIENTS} patients of those who reach this rule."
    precision = share_words(float(counts[label]), size)
    return f"Support {counted(size, 'patient')} of those who reach this rule, precision {precision}."
