"""Methods and rule files, side by side on the same patients."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from fuzzykb.evaluation.baselines import NULL_MODELS
from fuzzykb.evaluation.curves import THRESHOLDS, net_benefits
from fuzzykb.evaluation.differences import difference
from fuzzykb.evaluation.entries import entry_for
from fuzzykb.evaluation.fixed import judged_output
from fuzzykb.evaluation.folds import Folds
from fuzzykb.evaluation.metrics import Sample
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.predictions import Predictions, run_rules
from fuzzykb.evaluation.results import Evaluation
from fuzzykb.evaluation.study import Study
from fuzzykb.evaluation.subgroups import Subgroup, subgroups
from fuzzykb.model import Output, RuleBase
from fuzzykb.model.names import counted, show
from fuzzykb.tables.profiling.fingerprint import TableFingerprint

# From this share on, withheld answers usually mean that the table differs from the one that a file expects.
_MANY_WITHHELD = 0.05


def compare(
    frame: pd.DataFrame,
    study: Study,
    models: Mapping[str, RuleBase],
    plan: Plan,
    notes: list[str],
    folds: Folds | None = None,
    learned: Mapping[str, Predictions] | None = None,
) -> Evaluation:
    """`learned` has each method's predictions for the patients whom `folds` hold out. The files come first."""
    events = () if study.follow_up else plan.events(study.target, study.y)
    numbers = np.zeros(len(study.y), np.intp) if folds is None else folds.numbers
    study, numbers = study.take(numbers >= 0), numbers[numbers >= 0]
    fingerprint, frame = TableFingerprint(frame), frame.iloc[study.rows]
    groups = subgroups(frame, plan.by, study.patients)
    if folds and folds.names[1:]:
        groups += [Subgroup(show(plan.split), name, numbers == at) for at, name in enumerate(folds.names)]
    # Patients are ranked within a site, so a file's must be too. Random folds mean nothing to a file.
    own_numbers = numbers if folds and folds.names else np.zeros_like(numbers)
    entries, samples, as_given = [], {}, {}
    entrants: dict[str, RuleBase | Predictions] = {**models, **(learned or {})}
    for name, found in entrants.items():
        if isinstance(found, RuleBase):
            output = judged_output(found, study, name)
            predictions = run_rules(found, frame, study, study.neutral_scores(), events, output)
            notes += _file_notes(name, output, predictions, study)
        else:
            predictions = found
        as_given[name], samples[name] = predictions.samples(
            study, own_numbers if name in models else numbers, events, bool(folds and folds.names)
        )
        entries.append(entry_for(name, as_given[name], samples[name], predictions.facts, groups))
        if isinstance(found, RuleBase):
            entries[-1]["on_training_data"] = fingerprint.was_used_for(found)
    notes += _unreached_notes(study)
    first, *others = (name for name in samples if name not in NULL_MODELS)
    labels, follow_up = [category.label for category in study.target.categories], study.follow_up
    return Evaluation(
        study.target.name,
        labels,
        labels[events[0]] if len(events) == 1 else None,
        len(study.y),
        int(study.patients.max()) + 1,
        folds and folds.total,
        ", ".join(map(show, plan.by)) or None,
        entries,
        any(entry.get("on_training_data") for entry in entries),
        notes,
        split=folds and folds.words,
        events=int(follow_up.happened.sum()) if follow_up else None,
        horizon=follow_up.horizons[0] if follow_up and follow_up.horizons else None,
        unit=follow_up.event.unit if follow_up else None,
        differences=[
            {"method": first, "less": name, **difference(samples[first], samples[name])} for name in others
        ],
        decision_curve=_decision_curve({name: samples[name] for name in (first, *others)}),
        samples=as_given,
        guessing_samples=samples,
    )


def _file_notes(name: str, output: Output, predictions: Predictions, study: Study) -> Iterator[str]:
    """Why a file has fewer figures, or figures for fewer patients, than its user may expect."""
    withheld = int((predictions.answer < 0).sum())
    if withheld >= _MANY_WITHHELD * len(study.y) and predictions.withheld_for:
        reason = predictions.withheld_for
        yield f"{name} gives no answer for {counted(withheld, 'row')}. The commonest reason: {reason}."
    if not (study.follow_up and study.follow_up.horizons):
        return
    deadline = replace(study.follow_up.event, horizon=study.follow_up.horizons[0]).deadline
    if output.categories:
        yield f"{name} names no horizon, so its probability is taken to be the risk {deadline}."
    elif output.event and not predictions.gives_probabilities:
        yield (
            f"{name} gives no risk {deadline}, so it only ranks the patients. learn --from with --recalibrate "
            "and --horizon would give it one."
        )


def _unreached_notes(study: Study) -> Iterator[str]:
    """The latest patients, whom a split by date holds out, have had the least time."""
    for horizon in study.follow_up.horizons if study.follow_up else ():
        if study.follow_up and study.follow_up.times.max() < horizon:
            yield (
                f"No patient who was held out was followed to {show(horizon)}, so the risks by then can't be "
                "judged. Choose an earlier horizon."
            )


def _decision_curve(samples: Mapping[str, Sample]) -> dict[str, object] | None:
    """Each one's net benefit by its probabilities, or else by its answers."""
    found, everyone = {}, None
    for name, sample in samples.items():
        if ways := net_benefits(sample, THRESHOLDS):
            found[name], everyone = ways.get("probability", ways.get("answer")), ways["everyone"]
    if everyone is None:
        return None
    benefits = {name: np.asarray(own).tolist() for name, own in found.items()}
    return {"thresholds": THRESHOLDS.tolist(), "everyone": everyone.tolist(), "net_benefit": benefits}
