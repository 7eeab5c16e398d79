"""Scoring rule files as they stand."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from fuzzykb.errors import RulesError
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.predictions import class_positions, risk_of
from fuzzykb.evaluation.study import Study, patients_of
from fuzzykb.model import Output, RuleBase, Variable
from fuzzykb.model.cells import CategoryFinder, Integers
from fuzzykb.model.names import name_key
from fuzzykb.model.risks import main_number, timed_outputs
from fuzzykb.tables import find_column
from fuzzykb.tables.columns import position_of
from fuzzykb.tables.matching.labels import read_labels
from fuzzykb.tables.profiling.missing_codes import without_codes
from fuzzykb.tables.profiling.profiles import ColumnProfile, profile_column
from fuzzykb.tables.profiling.target import read_target
from fuzzykb.tables.statements import Statements
from fuzzykb.tables.survival.reading import FollowUp


def study_for(
    frame: pd.DataFrame,
    models: Sequence[RuleBase],
    column: Hashable | None,
    follow_up: FollowUp | None,
    plan: Plan,
    notes: list[str],
) -> Study:
    """With the labels in the terms of the first file that has any."""
    rows: Integers
    if follow_up:
        rows = np.flatnonzero(~np.isnan(follow_up.times))
        return Study.timed(
            follow_up, rows, patients_of(frame.iloc[rows], follow_up.columns[0], models, plan, notes)
        )
    column = predicted_column(frame, models) if column is None else find_column(frame, column)
    labels = None if column is None else _yes_or_no(frame, column)
    target: Variable
    if model := next((own for own in models if not (labels and _only_ranks(own, labels))), None):
        at, column, rows, y = read_labels(frame, model, column, notes)
        target = model.outputs[at]
    else:
        assert labels, "only against such labels does a file only rank"
        target, known = read_target(labels, [], notes)
        rows = np.flatnonzero(~np.isnan(known))
        y = known[rows].astype(np.intp)
    return Study(
        target, column, rows.astype(np.intp), y, patients_of(frame.iloc[rows], column, models, plan, notes)
    )


def predicted_column(frame: pd.DataFrame, models: Sequence[RuleBase]) -> Hashable | None:
    """The first that a file `predicts` with no horizon."""
    events = (output.event for model in models for output in model.outputs)
    places = (position_of(list(frame.columns), own.column) for own in events if own and not own.horizon)
    return next((frame.columns[at] for at in places if at is not None), None)


def _yes_or_no(frame: pd.DataFrame, column: Hashable) -> ColumnProfile | None:
    labels = profile_column(frame[column], 0).without(
        Statements.of(frame.attrs).missing.get(name_key(column), ())
    )
    labels = without_codes(labels, None, [], is_target=True, ask=False)
    return labels if labels.distinct == 2 else None


def _only_ranks(model: RuleBase, labels: ColumnProfile) -> bool:
    """Whether a file has a number, and no answer in the terms of two labels."""
    finder = CategoryFinder(_answering(model, labels.column).categories)
    values = [*labels.levels.tolist(), *(word.label for word in labels.words.values())]
    return main_number(model.outputs) is not None and any(finder.find(value) is None for value in values)


def _answering(model: RuleBase, column: Hashable) -> Output:
    names = (name_key(column), f"predicted_{name_key(column)}")
    return next((output for output in model.outputs if name_key(output.name) in names), model.outputs[-1])


def judged_output(model: RuleBase, study: Study, name: str) -> Output:
    """The output that stands for a file."""
    output, target, number = _answering(model, study.column), study.target, main_number(model.outputs)
    if study.follow_up:
        has_risk = output.gives_probabilities and len(output.categories) == 2
        if found := next(iter(timed_outputs(model.outputs)), output if has_risk else number):
            return found
        raise RulesError(f"{name} gives neither a number nor a probability, so it can't rank patients.")
    is_same = bool(output.categories) == bool(target.categories)
    if is_same and None not in class_positions(output, target).tolist():
        return output
    if number and len(target.categories) == 2:
        return risk_of(model, study.column) or number
    raise RulesError(f"{name} can't be compared with the first file: their answers differ.")
