"""Scoring rule files as they stand."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from fuzzykb.errors import FuzzyKBError
from fuzzykb.evaluation.metrics import Sample
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.predictions import class_positions, neutral_scores, run_rules
from fuzzykb.evaluation.results import Evaluation, entry_for, evaluation_of
from fuzzykb.evaluation.subgroups import subgroups
from fuzzykb.model import RuleBase, Variable
from fuzzykb.model.names import name_key
from fuzzykb.tables import TableOptions
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.matching.labels import read_labels
from fuzzykb.tables.profiling.fingerprint import TableFingerprint
from fuzzykb.tables.profiling.patients import find_identifiers, find_patients, stated_group
from fuzzykb.tables.profiling.profiles import profile_table


def score_rules(
    frame: pd.DataFrame, models: Mapping[str, RuleBase], column: Hashable | None, plan: Plan
) -> tuple[Evaluation, Sample]:
    """Each named file's figures on a labelled table, and the first one's labels and predictions."""
    notes: list[str] = []
    first = next(iter(models.values()))
    at, column, rows, y = read_labels(frame, first, column, notes)
    fingerprint, frame, target = TableFingerprint(frame), frame.iloc[rows], first.outputs[at]
    read = {name_key(variable.name) for model in models.values() for variable in model.inputs}
    patients = _patients(frame, column, read, plan, notes)
    events, groups = plan.events(target, y), subgroups(frame, plan.by, patients)
    samples, entries = [], []
    for name, model in models.items():
        at = read_labels(frame, model, column, [])[0]
        _require_same_classes(model.outputs[at], target, name)
        predictions = run_rules(model, frame, target, neutral_scores(target, y), at)
        given, guessing = predictions.samples(y, patients, np.zeros(len(y), np.intp), events)
        samples.append(given)
        entry = entry_for(name, given, guessing, predictions.facts, groups)
        entries.append(entry | {"on_training_data": fingerprint.was_used_for(model)})
    evaluation = evaluation_of(target, samples[0], plan, None, entries, notes)
    return replace(evaluation, on_training_data=any(entry["on_training_data"] for entry in entries)), samples[
        0
    ]


def _require_same_classes(output: Variable, target: Variable, name: str) -> None:
    if bool(output.categories) != bool(target.categories) or None in class_positions(output, target).tolist():
        raise FuzzyKBError(f"{name} can't be compared with the first file: their answers differ.")


def _patients(
    frame: pd.DataFrame, column: Hashable, read: set[str], plan: Plan, notes: list[str]
) -> Positions:
    options = TableOptions(group=plan.group, split_repeats=plan.split_repeats)
    columns = profile_table(frame, options)
    group = stated_group(columns, plan.group)
    labels = next(profile for profile in columns if profile.column == column)
    others = [profile for profile in columns if profile not in (labels, group)]
    identifiers = find_identifiers(others, labels)
    # Every column but an identifier: rows that differ only in what the rules don't read are two patients.
    described = [c for c in others if c not in identifiers.columns or name_key(c.name) in read]
    patients = find_patients(
        identifiers.keys if group is None else [group], described, labels, options, notes
    )
    return np.arange(len(frame)) if patients is None else patients
