"""Cross-validating methods."""

import time
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from fuzzykb.dask_jobs import Job, run_jobs
from fuzzykb.errors import FuzzyKBError
from fuzzykb.evaluation.baselines import BASELINES, FOR_CLASSES, FOR_NUMBERS, Baseline, NoOptions
from fuzzykb.evaluation.folds import fold_numbers
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.predictions import Predictions, neutral_scores, run_rules
from fuzzykb.evaluation.results import Evaluation, entry_for, evaluation_of
from fuzzykb.evaluation.subgroups import subgroups
from fuzzykb.language import Source, read_model
from fuzzykb.learners.common.task import Progress
from fuzzykb.learners.config import LearnerConfig, one_thread
from fuzzykb.model import Variable
from fuzzykb.model.cells import Bools, Floats
from fuzzykb.model.names import listed, show
from fuzzykb.tables import Dataset, TableOptions, find_column, prepare
from fuzzykb.tables.arrays import Positions

# Worker processes take about this long to start, so a quicker job is done sooner without them.
_WORKER_START_SECONDS = 3


def cross_validate(
    frame: pd.DataFrame,
    recipes: Sequence[LearnerConfig],
    options: TableOptions,
    plan: Plan,
    progress: Progress,
) -> Evaluation:
    """Every recipe and the baselines on the same folds. All that learns from the data is redone in each."""
    options = replace(options, group=plan.group, split_repeats=plan.split_repeats)
    data = prepare(frame, options)
    frame, target, notes = frame.iloc[data.rows], data.target, list(data.notes)
    patients = np.arange(len(frame)) if data.patients is None else data.patients
    folds = fold_numbers(patients, data.y if target.categories else None, plan)
    events = plan.events(target, data.y)
    sizes = [len(np.unique(patients[data.y == at])) for at in range(len(target.categories))]
    if few := [show(c.label) for c, size in zip(target.categories, sizes, strict=True) if size < plan.folds]:
        notes.append(
            f"Class {listed(few)} has fewer patients than there are folds, so its figures say very little."
        )
    groups = subgroups(frame, plan.by, patients)
    recipes = [
        *recipes,
        *(LearnerConfig(name, seed=plan.seed) for name in (FOR_CLASSES if events else FOR_NUMBERS)),
    ]
    shared = frame, data.patients, recipes, _fold_options(frame, data, options), target
    jobs = (
        (_run_fold, (*shared, folds == fold, neutral_scores(target, data.y[folds != fold])))
        for fold in range(plan.folds)
    )
    by_fold = []
    for predictions in _run_all(jobs, plan):
        by_fold.append(predictions)
        progress(len(by_fold) / plan.folds)
    order, results = np.argsort(np.argsort(folds, kind="stable")), []
    for recipe, parts in zip(recipes, zip(*by_fold, strict=True), strict=True):
        joined = Predictions.joined(parts, order)
        given, guessing = joined.samples(data.y, patients, folds, events)
        name = " + ".join(filter(None, [recipe.method, recipe.select]))
        results.append(entry_for(name, given, guessing, joined.facts, groups))
    return evaluation_of(target, given, plan, plan.folds, results, notes)


def _fold_options(frame: pd.DataFrame, data: Dataset, options: TableOptions) -> TableOptions:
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


def _run_all(jobs: Iterator[Job[list[Predictions]]], plan: Plan) -> Iterator[list[Predictions]]:
    if plan.scheduler is not None:
        yield from run_jobs(jobs, plan.scheduler)
        return
    started = time.perf_counter()
    yield next(run_jobs(jobs, None))
    is_slow = (time.perf_counter() - started) * (plan.folds - 1) > 2 * _WORKER_START_SECONDS
    parallel = Parallel(plan.jobs or (-1 if is_slow else 1), return_as="generator")
    yield from parallel(delayed(function)(*arguments) for function, arguments in jobs)


def _run_fold(
    frame: pd.DataFrame,
    patients: Positions | None,
    recipes: list[LearnerConfig],
    options: TableOptions,
    target: Variable,
    held_out: Bools,
    neutral: Floats,
) -> list[Predictions]:
    started = time.perf_counter()
    try:
        data = prepare(frame[~held_out], options, None if patients is None else patients[~held_out])
    except FuzzyKBError as error:
        raise FuzzyKBError(f"a fold can't be learned from, since in its training rows {error}") from None
    preparing, found = time.perf_counter() - started, []
    for recipe in recipes:
        started = time.perf_counter()
        if recipe.method in BASELINES:
            recipe.options_for(NoOptions)
            with one_thread(), warnings.catch_warnings(action="ignore"):
                baseline = Baseline(recipe.method, recipe.start(data))
            seconds = time.perf_counter() - started
            predictions = baseline.predict(frame[held_out], target)
        else:
            model = read_model(Source(recipe.learn(data)[0]))
            seconds = time.perf_counter() - started
            predictions = run_rules(model, frame[held_out], target, neutral)
        predictions.facts["seconds"] = preparing + seconds
        found.append(predictions)
    return found
