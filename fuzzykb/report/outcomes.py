"""What became of a report's patients, as far as that can be shown without giving one away."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fuzzykb.api.learning import take_follow_up
from fuzzykb.api.patient_tables import has_histories, histories_in
from fuzzykb.engine import Engine
from fuzzykb.evaluation.fixed import judged_output, predicted_column, study_for
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.results import Evaluation
from fuzzykb.evaluation.study import Study
from fuzzykb.learners.common.floors import FEWEST_PATIENTS
from fuzzykb.learners.survival.horizons import require_support
from fuzzykb.model import Output, RuleBase
from fuzzykb.model.cells import Bools, Integers
from fuzzykb.model.names import listed, show
from fuzzykb.model.risks import timed_outputs
from fuzzykb.report.cohort import Cohort
from fuzzykb.report.floors import LEAST_PATIENTS, patient_count
from fuzzykb.tables.columns import position_of
from fuzzykb.tables.matching.labels import label_column
from fuzzykb.tables.profiling.identifiers import names_a_patient
from fuzzykb.tables.profiling.options import NO_TABLE_OPTIONS
from fuzzykb.tables.profiling.patients import find_identifiers, find_patients
from fuzzykb.tables.profiling.profiles import profile_table
from fuzzykb.tables.survival.reading import FollowUp


class Outcomes(NamedTuple):
    """`frame` lacks the labels that are too rare to show. `patients` is by its rows. `notes` say what was left out."""

    frame: pd.DataFrame
    study: Study | None
    patients: Integers
    notes: list[str]
    too_few: str | None = None


def follow_up_in(
    frame: pd.DataFrame, model: RuleBase, options: dict[str, Any], notes: list[str]
) -> FollowUp | None:
    """Takes its options out. Beside `patient`, `time` is when a row was measured, and stays."""
    timed = timed_outputs(model.outputs)
    has_column = any(
        own.event and position_of(list(frame.columns), own.event.column) is not None for own in timed
    )
    is_asked = any(options.get(name) for name in ("event", "horizon")) or bool(
        timed and options.get("target")
    )
    if options.get("patient") is not None or not (has_column or is_asked or (timed and options.get("time"))):
        return None
    return take_follow_up(frame, options, [model], notes)


def _whose_rows(frame: pd.DataFrame, model: RuleBase) -> Integers:
    """For a table that is not labelled throughout."""
    if histories := histories_in(frame, model):
        return np.asarray(pd.factorize(frame.iloc[:, histories.places[0]].astype(str).str.strip())[0])
    columns = profile_table(frame, NO_TABLE_OPTIONS)
    identifiers = find_identifiers(columns, None)
    described = [column for column in columns if column not in identifiers.columns]
    patients = find_patients(identifiers.keys, described, None, NO_TABLE_OPTIONS, [])
    return np.arange(len(frame)) if patients is None else patients


def _outcomes_of(
    frame: pd.DataFrame,
    model: RuleBase,
    target: Hashable | None,
    follow_up: FollowUp | None,
    notes: list[str],
) -> Outcomes:
    """Every floor counts patients, and not their rows."""
    study = None
    column = next(
        (own for own in (target, label_column(frame, model)) if own is not None),
        predicted_column(frame, [model]),
    )
    # A patient's rows over time are not independent, as the intervals take them to be.
    if (follow_up or column is not None) and not has_histories(frame):
        study = study_for(frame, [model], column, follow_up, Plan(), notes)
    patients = study.patients if study and len(study.rows) == len(frame) else _whose_rows(frame, model)
    # Elsewhere a column with one value groups nothing, but here it may be one patient's many visits.
    for name, cells in frame.items():
        if names_a_patient(show(name)) and cells.nunique(dropna=False) == cells.nunique() == 1:
            return Outcomes(frame, None, patients, notes, f'only one patient, to judge by "{show(name)}"')
    if patient_count(patients) < LEAST_PATIENTS:
        return Outcomes(frame, None, patients, notes, f"fewer than {LEAST_PATIENTS} patients")
    if study is None:
        return Outcomes(frame, None, patients, notes)
    if study.patients.max() + 1 < LEAST_PATIENTS:
        return Outcomes(frame, None, patients, notes, f"fewer than {LEAST_PATIENTS} patients with a label")
    sizes = study.class_sizes()
    rare = [at for at, size in sizes.items() if size < FEWEST_PATIENTS and (size or study.follow_up)]
    if study.follow_up and not rare:
        require_support(study.follow_up, study.patients)
    if not rare:
        return Outcomes(frame, study, patients, notes)
    is_shown = ~np.isin(study.y, rare) & (sum(size >= FEWEST_PATIENTS for size in sizes.values()) > 1)
    whose = (
        "the event"
        if study.follow_up
        else listed([show(study.target.categories[at].label) for at in rare], "or")
    )
    which = "Their labels are" if is_shown.any() else "So every label is"
    notes = [
        *notes,
        f"Fewer than {FEWEST_PATIENTS} patients have {whose}. {which} left out, lest they be recognised.",
    ]
    frame = _with_labels_of(is_shown, frame, study)
    return Outcomes(frame, study.take(is_shown) if is_shown.any() else None, patients, notes)


def _with_labels_of(kept: Bools, frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    frame[study.column] = frame[study.column].where(np.isin(np.arange(len(frame)), study.rows[kept]))
    return frame


def measured(
    frame: pd.DataFrame,
    model: RuleBase,
    target: Hashable | None,
    follow_up: FollowUp | None,
    notes: list[str],
) -> tuple[Outcomes, Cohort | None]:
    """With the rules run on the table, unless it has `too_few` patients."""
    found = _outcomes_of(frame, model, target, follow_up, notes)
    frame, study, patients = found.frame, found.study, found.patients
    if found.too_few:
        return found, None
    # The rules' own figures need labels that are an output's classes or values.
    is_judged = study is not None and study.target in model.outputs
    labels = study.column if study and is_judged else None if study or found.notes else target
    cohort = Cohort(Engine(model), frame, labels, patients)
    labelled = (patients[np.isfinite(own)] for own in cohort.run.labels.values())
    if any(0 < patient_count(own) < LEAST_PATIENTS for own in labelled):
        return found._replace(too_few=f"fewer than {LEAST_PATIENTS} patients with a label"), None
    if study is None:
        return found, cohort
    # The rules say who gets each answer or none, so the figures of a few would tell what became of those patients.
    output = judged_output(model, study, "rules")
    answers = cohort.run.outcomes[model.outputs.index(output)].answer[study.rows].clip(-1)
    given = np.unique(answers).tolist()
    rare = [at for at in given if patient_count(study.patients[answers == at]) < FEWEST_PATIENTS]
    if not rare:
        return found, cohort
    note = (
        f"Fewer than {FEWEST_PATIENTS} patients get {listed([_answer_words(output, at) for at in rare], 'or')}. "
        "Their labels are left out of every figure, lest they be recognised."
    )
    is_kept = ~np.isin(answers, rare)
    if patient_count(study.patients[is_kept]) < LEAST_PATIENTS:
        return found._replace(too_few=f"fewer than {LEAST_PATIENTS} patients whose labels can be shown"), None
    if follow_up:
        is_followed = np.isin(np.arange(len(frame)), study.rows[is_kept])
        follow_up = replace(follow_up, times=np.where(is_followed, follow_up.times, np.nan))
    reread: list[str] = []  # these would call the hidden labels missing
    frame, target = _with_labels_of(is_kept, frame, study), target if follow_up else study.column
    again, rest = measured(frame, model, target, follow_up, reread)
    return again._replace(notes=[*found.notes, note, *(n for n in again.notes if n not in reread)]), rest


def without_rare_guesses(evaluation: Evaluation) -> Evaluation:
    """Less the figures of the answered, those with guesses would tell what became of a few who get one guess."""
    given, guessing = evaluation.samples["rules"], evaluation.guessing_samples["rules"]
    withheld = given.answer < 0
    guesses, patients = guessing.answer[withheld], given.patients[withheld]
    if all(patient_count(patients[guesses == at]) >= FEWEST_PATIENTS for at in np.unique(guesses)):
        return evaluation
    return evaluation.without_guesses(
        f"Fewer than {FEWEST_PATIENTS} of the patients with no answer get one of the guesses, or get none. "
        "So the figures with guesses are left out, lest those patients be recognised."
    )


def _answer_words(output: Output, at: int) -> str:
    if at < 0:
        return "no answer"
    return f"the answer {show(output.categories[at].label)}" if output.categories else "an answer"
