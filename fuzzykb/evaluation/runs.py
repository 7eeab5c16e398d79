"""Cross-validating methods, and scoring a fixed file."""

import time
import warnings
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from fuzzykb.engine.reasoner import Integers
from fuzzykb.errors import FuzzyKBError
from fuzzykb.evaluation.baselines import BASELINES, FOR_CLASSES, FOR_NUMBERS, Baseline, NoOptions
from fuzzykb.evaluation.folds import fold_numbers, patient_numbers
from fuzzykb.evaluation.metrics import Sample
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.predictions import Predictions, run_rules
from fuzzykb.evaluation.report import Evaluation, entry_for
from fuzzykb.evaluation.subgroups import subgroups
from fuzzykb.language import Source, read_model
from fuzzykb.learners.recipe import Recipe, one_thread
from fuzzykb.learners.task import Progress
from fuzzykb.model import RuleBase, Variable
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import listed, name_key, show
from fuzzykb.model.positive import positive_class
from fuzzykb.spreading import Job, run_jobs
from fuzzykb.tables import TableOptions, find_column, identifier_columns, prepare
from fuzzykb.tables.fingerprint import TableFingerprint
from fuzzykb.tables.image_columns import feature_kind
from fuzzykb.tables.labels import read_labels

# Worker processes take about this long to start, so a quicker job is done sooner without them.
_WORKER_START_SECONDS = 3


def cross_validate(
    frame: pd.DataFrame, recipes: Sequence[Recipe], options: TableOptions, plan: Plan, progress: Progress
) -> Evaluation:
    """Every recipe and the baselines on the same folds. All that learns from the data is redone in each."""
    if plan.group is not None:
        options = replace(options, ignore=[*options.ignore, plan.group])
    data = prepare(frame, options)
    frame, target, notes = (
        frame.iloc[data.rows],
        data.target,
        [note for note in data.notes if "--drop-repeats" not in note],
    )
    inputs = [find_column(frame, variable.name) for variable in data.inputs]
    # Two patients can share their measurements, but a repeated image is one patient even under two labels.
    alike = [column for column in inputs if feature_kind(column)] if data.image_source else []
    patients = patient_numbers(frame, [*(alike or [*inputs, data.target_column])], plan, notes)
    folds = fold_numbers(patients, data.y if target.categories else None, plan)
    events = _events(target, data.y, plan)
    sizes = np.bincount(data.y).tolist() if events else []
    if few := [show(c.label) for c, size in zip(target.categories, sizes, strict=True) if size < plan.folds]:
        notes.append(
            f"Class {listed(few)} has fewer rows than there are folds, so its figures say very little."
        )
    groups = {} if plan.by is None else subgroups(frame, plan.by)
    # A fold may use no column that the whole table showed to be an identifier, and keeps the target's kind.
    kind = "categorical" if target.categories else "numeric"
    in_fold = replace(
        options,
        target=data.target_column,
        ignore=[column for column in frame.columns if column not in (*inputs, data.target_column)],
        keep=[column for column in options.keep if find_column(frame, column) in inputs],
        drop_repeats=False,
        advise=False,
        **{kind: [*getattr(options, kind), data.target_column]},  # type: ignore[arg-type]
    )
    recipes = [*recipes, *(Recipe(name, seed=plan.seed) for name in (FOR_CLASSES if events else FOR_NUMBERS))]
    jobs = (
        (_run_fold, (frame, folds == fold, recipes, in_fold, target, _neutral(target, data.y[folds != fold])))
        for fold in range(plan.folds)
    )
    by_fold = []
    for predictions in _run_all(jobs, plan):
        by_fold.append(predictions)
        progress(len(by_fold) / plan.folds)
    order, results = np.argsort(np.argsort(folds, kind="stable")), []
    for recipe, found in zip(recipes, zip(*by_fold, strict=True), strict=True):
        answer, scores = (
            np.concatenate([getattr(p, name) for p in found])[order] for name in ("answer", "scores")
        )
        sample = Sample(data.y, answer, scores, patients, folds, events, found[0].gives_probabilities)
        facts = {name: float(np.mean([p.facts[name] for p in found])) for name in found[0].facts}
        results.append(
            entry_for(" + ".join(filter(None, [recipe.method, recipe.select])), sample, facts, groups)
        )
    return _evaluation(target, sample, plan, plan.folds, results, notes)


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
    held_out: Any,
    recipes: list[Recipe],
    options: TableOptions,
    target: Variable,
    neutral: Floats,
) -> list[Predictions]:
    started = time.perf_counter()
    try:
        data = prepare(frame[~held_out], options)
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


def score_rules(
    frame: pd.DataFrame, model: RuleBase, name: str, column: Hashable | None, plan: Plan
) -> Evaluation:
    """A fixed file's figures on a labelled table."""
    return scored_sample(frame, model, name, column, plan)[0]


def scored_sample(
    frame: pd.DataFrame, model: RuleBase, name: str, column: Hashable | None, plan: Plan
) -> tuple[Evaluation, Sample]:
    """Those figures, and the labels and predictions behind them."""
    notes: list[str] = []
    at, column, rows, y = read_labels(frame, model, column, notes)
    frame, target = frame.iloc[rows], model.outputs[at]
    wanted = {name_key(variable.name) for variable in model.inputs}
    predictions = run_rules(model, frame, target, _neutral(target, y), at)
    # Every column but an identifier: rows that differ only in what the rules don't read are two patients.
    patients = patient_numbers(frame, _described_by(frame, wanted), plan, notes)
    folds, events = np.zeros(len(y), np.intp), _events(target, y, plan)
    sample = Sample(
        y, predictions.answer, predictions.scores, patients, folds, events, predictions.gives_probabilities
    )
    entry = entry_for(name, sample, predictions.facts, {} if plan.by is None else subgroups(frame, plan.by))
    evaluation = _evaluation(target, sample, plan, None, [entry], notes)
    return replace(evaluation, on_training_data=TableFingerprint(frame).was_used_for(model)), sample


def _described_by(frame: pd.DataFrame, wanted: set[str]) -> list[object]:
    identifiers = identifier_columns(frame)
    return [column for column in frame.columns if column not in identifiers or name_key(column) in wanted]


def _neutral(target: Variable, y: Any) -> Floats:
    return (
        np.bincount(y, minlength=len(target.categories)) / len(y)
        if target.categories
        else np.array([y.mean()])
    )


def _events(target: Variable, y: Integers, plan: Plan) -> tuple[int, ...]:
    classes = len(target.categories)
    if classes == 2 or plan.positive is not None:
        return (
            positive_class(
                target, np.bincount(y, minlength=classes).tolist() if classes else [], plan.positive
            ),
        )
    return tuple(range(classes))


def _evaluation(
    target: Variable, sample: Sample, plan: Plan, folds: int | None, results: Any, notes: list[str]
) -> Evaluation:
    labels = [category.label for category in target.categories]
    positive = labels[sample.events[0]] if len(sample.events) == 1 else None
    by = None if plan.by is None else show(plan.by)
    return Evaluation(
        target.name,
        labels,
        positive,
        len(sample.y),
        int(sample.patients.max()) + 1,
        folds,
        by,
        results,
        notes=notes,
    )
