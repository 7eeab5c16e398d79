"""The whole of learning a time to an event, from a prepared table to the text of a rule file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fuzzykb.engine.trace import firing_bounds, known
from fuzzykb.errors import LearningError
from fuzzykb.graph import RuleGraph
from fuzzykb.language import write_model
from fuzzykb.learners import DEFAULT_METHOD
from fuzzykb.learners.common.base_rules import HEADING, BaseRules
from fuzzykb.learners.common.task import Progress, Task
from fuzzykb.learners.config import LearnerConfig, one_thread
from fuzzykb.learners.finishing.blanks import blank_notes, with_blank_flags, with_missing_tests
from fuzzykb.learners.finishing.steps import finish, tidied, with_limits_around
from fuzzykb.learners.refit.numbers import refit_hazards
from fuzzykb.learners.scorecard.cards import DOUBLING
from fuzzykb.learners.scorecard.method import Options
from fuzzykb.learners.survival.finishing import event_notes, with_comments, with_high_from, with_input_limits
from fuzzykb.learners.survival.horizons import Scale, free_name, scale_of, with_risks
from fuzzykb.learners.survival.proportionality import proportionality_notes
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.learners.survival.search import choose_rules, with_sides
from fuzzykb.model import Category, Conclusion, Output, Reasoning, Rule, RuleBase, Variable
from fuzzykb.model.cells import Column, Floats, State
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.names import name_key
from fuzzykb.model.variables import AND_OPERATORS
from fuzzykb.tables import Dataset
from fuzzykb.tables.survival.dataset import TimedDataset
from fuzzykb.tables.survival.reading import FollowUp


class SurvivalConfig(LearnerConfig):
    """Its tables are `TimedDataset`s."""

    def learn(
        self, data: Dataset, weights: Floats | None = None, progress: Progress = lambda share: None
    ) -> tuple[str, list[str]]:
        options = self.scorecard_options()
        with one_thread():
            task = self.start(data, weights, progress)
            follow_up = follow_up_of(task)
            task = with_sides(task, follow_up.happened)
            score = Output(free_name("score", [v.name for v in data.inputs]), reasoning=Reasoning.POINTS)
            model = tidied(chosen_rules(task, options, score, DOUBLING))
            firings = _firings(model, task)
            scores = _totals(model.rules, score, firings)
            sets = RiskSets(follow_up.times, follow_up.happened, task.weights)
            score = with_high_from(Scale(model.outputs[0], DOUBLING), scores, sets, follow_up.horizons[0])
            model = with_input_limits(replace(model, outputs=(score,)), score, task, follow_up, finish)
            model = with_risks(
                described(model, firings, task), Scale(score, DOUBLING), scores, sets, follow_up
            )
        places = {variable.name: at for at, variable in enumerate(data.inputs)}
        about = self._about(task, f"by {DEFAULT_METHOD}", weights is not None)
        model = replace(
            model,
            inputs=tuple(sorted(model.inputs, key=lambda variable: places[variable.name])),
            about=(("title", f"Risk of {follow_up.event.name}"), *about),
            comment=HEADING,
        )
        return write_model(model), list(dict.fromkeys(task.notes))

    def learn_around(
        self,
        data: Dataset,
        expert: BaseRules,
        weights: Floats | None = None,
        progress: Progress = lambda share: None,
    ) -> tuple[str, list[str]]:
        options, doubling = self.scorecard_options(), scale_of(expert.model).doubling or DOUBLING
        if expert.output.reasoning != Reasoning.POINTS:
            raise LearningError(
                f'{expert.output.name} is not decided "by points". --recalibrate can give it a risk.'
            )
        if expert.output.and_operator != AND_OPERATORS[0]:
            options = replace(options, max_conditions=1)  # the search joins conditions by their product
        with one_thread():
            task = self.start(data, weights, progress, expert)
            follow_up, expert = follow_up_of(task), task.expert or expert
            task = with_sides(task, follow_up.happened)
            sets = RiskSets(follow_up.times, follow_up.happened, task.weights / task.weights.mean())
            if expert.refit:
                model = refit_hazards(task, expert, sets, doubling)
            else:
                model = expert.merged(chosen_rules(task, options, expert.output, doubling))
                model = replace(model, rules=tidied(model).rules)
            score = next(output for output in model.outputs if output.name == expert.output.name)
            rules = model.rules_for(score)
            firings = dict(zip((rule.name for rule in rules), expert.firings(model), strict=True))
            scores = _totals(rules, score, firings)
            placed = with_high_from(Scale(score, doubling), scores, sets, follow_up.horizons[0])
            # An author's own limits stay.
            score = placed if expert.was_learned or score.high_from is None else score
            model = replace(model, outputs=tuple(score if o.name == score.name else o for o in model.outputs))
            names = RuleGraph(model).upstream(score.name)
            limited = partial(with_limits_around, expert=expert, names=names)
            model = described(with_input_limits(model, score, task, follow_up, limited), firings, task)
            model = with_risks(model, Scale(score, doubling), scores, sets, follow_up)
        how = "by refitting" if expert.refit else f"by {DEFAULT_METHOD}"
        return self._spliced(model, task, expert, how, weights is not None)

    def scorecard_options(self) -> Options:
        if name_key(self.method) != DEFAULT_METHOD or self.select:
            name = self.select or self.method
            raise LearningError(
                f"{name} can't learn a time to an event. Only {DEFAULT_METHOD} can, by itself."
            )
        options: Options = self.options_for(Options)
        if (options.positive, options.cost_ratio, options.sensitivity) != (None, None, None):
            raise LearningError(
                "a risk by a horizon is a number, so it has no positive class and no threshold."
            )
        return options


def follow_up_of(task: Task) -> FollowUp:
    assert isinstance(task.data, TimedDataset), "only such a table is given to this learner"
    return task.data.follow_up


def chosen_rules(task: Task, options: Options, score: Output, doubling: float) -> RuleBase:
    follow_up = follow_up_of(task)
    flagged, flags = with_blank_flags(task, options.learn_blanks)
    event = Variable(follow_up.event.name, categories=(Category(0), Category(1)))
    table = replace(task.data, target=event, y=follow_up.happened.astype(np.intp))
    task.notes.extend(blank_notes(table, {variable.name for variable in flags.values()}))
    model = choose_rules(flagged, follow_up, options, score, doubling)
    if not model.rules and not (task.expert and task.expert.locked_conditions):
        task.notes.append("No rule was found, so the file gives everyone the same risk.")
        model = replace(model, rules=(Rule("baseline", None, (Conclusion(score.name, weight=0.0),)),))
    return with_missing_tests(model, flags, bool(task.expert))


def described(model: RuleBase, firings: dict[str, Floats], task: Task) -> RuleBase:
    """With its comments. The task gets the notes on its events and their hazards."""
    follow_up, graph, points = follow_up_of(task), RuleGraph(model), dict[str, Floats]()
    rules = [rule for rule in model.rules if rule.name in firings and rule.condition]
    for rule in rules:
        name = " with ".join(variable.name for variable in graph.inputs_of(*variables_in(rule.condition)))
        points[name] = points.get(name, 0) + rule.conclusions[0].weight * firings[rule.name]
    task.notes.extend(event_notes(task, follow_up, sum(not rule.locked for rule in rules)))
    task.notes.extend(proportionality_notes(task, follow_up, points))
    return with_comments(model, firings, task, follow_up)


def _totals(rules: Sequence[Rule], score: Output, firings: dict[str, Floats]) -> Floats:
    return np.asarray(sum(rule.conclusions_for(score)[0].weight * firings[rule.name] for rule in rules))


def _firings(model: RuleBase, task: Task) -> dict[str, Floats]:
    """By rule name. Gaps are filled as in learning, except where `is missing` must see them."""
    places, columns = {variable.name: at for at, variable in enumerate(task.data.inputs)}, []
    for variable in model.inputs:
        values = task.data.values[places[variable.name]]
        states = (np.isnan(values) * State.MISSING).astype(np.uint8)
        is_read = variable.name in model.blanks_read
        columns.append(Column(values, states) if is_read else Column(task.filled[places[variable.name]]))
    blocks = firing_bounds(model, columns, len(task.weights))
    found = np.hstack([np.nan_to_num(known(own[model.outputs[0].name])) for _, own in blocks])
    return dict(zip((rule.name for rule in model.rules), found, strict=True))
