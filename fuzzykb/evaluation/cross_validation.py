"""Cross-validating methods."""

import time
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from fuzzykb.errors import FuzzyKBError, LearningError
from fuzzykb.evaluation.baselines import (
    BASELINES,
    BLACK_BOXES,
    FOR_CLASSES,
    FOR_NUMBERS,
    FOR_TIMES,
    Baseline,
    NoOptions,
)
from fuzzykb.evaluation.fixed import judged_output
from fuzzykb.evaluation.folds import Folds, fold_numbers
from fuzzykb.evaluation.parallel import run_all
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.predictions import Predictions, run_rules
from fuzzykb.evaluation.splits import split_folds
from fuzzykb.evaluation.study import Study
from fuzzykb.learners.common.task import Progress
from fuzzykb.learners.config import LearnerConfig, one_thread
from fuzzykb.learners.training import Prepared, Training
from fuzzykb.model.names import listed, show
from fuzzykb.tables import Dataset, TableOptions, find_column
from fuzzykb.tables.arrays import Positions


class _Fold(NamedTuple):
    """`study` has the rows to learn from, as positions in the table."""

    study: Study
    held_out: Positions
    events: tuple[int, ...]


def folds_for(frame: pd.DataFrame, study: Study, plan: Plan, notes: list[str]) -> Folds:
    if plan.split is not None:
        return split_folds(frame.iloc[study.rows], plan.split, notes)
    target = study.target
    folds = fold_numbers(study.patients, study.y if target.categories or study.follow_up else None, plan)
    sizes = study.class_sizes()
    if few := [show(c.label) for at, c in enumerate(target.categories) if sizes[at] < plan.folds]:
        notes.append(
            f"Class {listed(few)} has fewer patients than there are folds, so its figures say very little."
        )
    return Folds(folds)


def cross_validate(
    frame: pd.DataFrame,
    study: Study,
    trainings: Sequence[Training],
    options: TableOptions,
    folds: Folds,
    plan: Plan,
    progress: Progress,
) -> dict[str, Predictions]:
    """Every way to learn, and the baselines, on the same folds. All that learns from the data is redone in each."""
    events = () if study.follow_up else plan.events(study.target, study.y)
    baselines = FOR_TIMES if study.follow_up else FOR_CLASSES if events else FOR_NUMBERS
    if study.follow_up and (boxes := [own.method for own in trainings if own.method in BLACK_BOXES]):
        raise LearningError(f"{boxes[0]} can't learn a time to an event.")

    def fold_of(number: int) -> _Fold:
        held_out = folds.numbers == number
        # A patient who is at two sites, or on both sides of a date, is not learned from either.
        return _Fold(
            study.take(~np.isin(study.patients, study.patients[held_out])), study.rows[held_out], events
        )

    trainings = [*trainings, *(Training(name, seed=plan.seed) for name in baselines)]
    jobs = ((_run_fold, (frame, trainings, options, fold_of(number))) for number in range(folds.total))
    by_fold = run_all(jobs, folds.total, plan, progress)
    order = np.argsort(np.argsort(folds.numbers[folds.numbers >= 0], kind="stable"))
    return {name: Predictions.joined([own[name] for own in by_fold], order) for name in by_fold[0]}


def fold_options(frame: pd.DataFrame, data: Dataset, options: TableOptions) -> TableOptions:
    """A fold may use no column that the whole table left out, and takes the labels as the whole table did."""
    inputs = [find_column(frame, variable.name) for variable in data.inputs]
    kind = "categorical" if data.target.categories else "numeric"
    return replace(
        options,
        target=data.target_column,
        ignore=[column for column in frame.columns if column not in (*inputs, data.target_column)],
        keep=[
            *(column for column in options.keep if find_column(frame, column) in inputs),
            data.target_column,
        ],
        missing={**options.missing, data.target_column: []},
        group=None,
        drop_repeats=False,
        advise=False,
        **{kind: [*getattr(options, kind), data.target_column]},  # type: ignore[arg-type]
    )


def _run_fold(
    frame: pd.DataFrame, trainings: list[Training], options: TableOptions, fold: _Fold
) -> dict[str, Predictions]:
    started, study, held_out = time.perf_counter(), fold.study, frame.iloc[fold.held_out]
    try:
        table = trainings[0].prepare(frame.iloc[study.rows], options, study.follow_up, study.patients)
    except FuzzyKBError as error:
        raise LearningError(f"a fold can't be learned from, since in its training rows {error}") from None
    preparing, found = time.perf_counter() - started, {}
    for training in trainings:
        started, name = time.perf_counter(), " + ".join(filter(None, [training.name(table), training.select]))
        if training.method in (*BASELINES, *FOR_TIMES):
            config = LearnerConfig(name.partition(" + ")[0], training.select, training.seed, training.options)
            config.options_for(NoOptions)
            with one_thread(), warnings.catch_warnings(action="ignore"):
                baseline = Baseline(config.method, config.start(_without_formulas(table)))
            seconds = time.perf_counter() - started
            found[name] = baseline.predict(held_out, study.target)
        else:
            model = training.learned_model(table)
            seconds = time.perf_counter() - started
            output = judged_output(model, study, name) if training.start else model.outputs[-1]
            found[name] = run_rules(model, held_out, study, study.neutral_scores(), fold.events, output)
        found[name].facts["seconds"] = preparing + seconds
    return found


def _without_formulas(table: Prepared) -> Dataset:
    """A baseline reads columns, so it can't use an expert's `let`."""
    data, expert = table
    if expert is None:
        return data
    inputs = expert.model.inputs
    return replace(data, inputs=inputs, values=np.array([column.values for column in expert.columns]))
