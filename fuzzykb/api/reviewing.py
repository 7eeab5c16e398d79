"""What a reviewer asks of a model: who the patients were, how sure each rule is, and whether there were enough."""

import math
import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fuzzykb.api.learning import TrainingJob
from fuzzykb.errors import OptionError
from fuzzykb.evaluation.cohort_table import cohort_table
from fuzzykb.evaluation.effects import log_ratios
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.stability import Stability, bootstrap
from fuzzykb.evaluation.study import Study
from fuzzykb.language.phrases import condition_text
from fuzzykb.learners import METHODS, find_method, find_selector
from fuzzykb.learners.common.floors import FEWEST_PATIENTS
from fuzzykb.learners.common.options import specs_of
from fuzzykb.learners.common.task import Progress
from fuzzykb.learners.survival.finishing import EVENTS_PER_PARAMETER
from fuzzykb.model import RuleBase
from fuzzykb.model.names import counted, name_key
from fuzzykb.model.risks import risk_scale
from fuzzykb.tables import read_inputs
from fuzzykb.tables.profiling.fingerprint import TableFingerprint
from fuzzykb.tables.statements import Statements

DEFAULT_RESAMPLES = 200
# With fewer, the ends of a 95% interval would be the extremes themselves.
_FEWEST_RESAMPLES = 20
# The usual least for validating a model (Vergouwe and others, 2005).
_EVENTS_TO_VALIDATE = 100


@dataclass(frozen=True)
class Review:
    """`ratios` is None without odds or hazards, and `stability` where learning could not be repeated."""

    cohort: pd.DataFrame
    ratios: pd.DataFrame | None
    stability: Stability | None
    notices: list[str]

    def tables(self) -> dict[str, pd.DataFrame]:
        found = {"cohort": self.cohort} | ({} if self.ratios is None else {"ratios": self.ratios})
        if self.stability:
            found["inputs_chosen"] = pd.DataFrame(self.stability.chosen.items(), columns=["input", "share"])
        return found


def review(
    model: RuleBase, frame: pd.DataFrame, study: Study, options: dict[str, Any], progress: Progress
) -> Review:
    """`options` are `resamples`, `jobs`, and those of `learn` that the file doesn't record."""
    options = dict(options)
    resamples, plan = options.pop("resamples", DEFAULT_RESAMPLES), Plan(jobs=options.pop("jobs", None))
    if not isinstance(resamples, int) or resamples < _FEWEST_RESAMPLES:
        raise OptionError(f"--resamples takes a whole number, {_FEWEST_RESAMPLES} or more.")
    job = _job(model, frame, study, options) if TableFingerprint(frame).was_used_for(model) else None
    stability = job and bootstrap(model, job.frame, job.table, job.training, resamples, plan, progress)
    if job and stability:
        data = job.data
        cohort = (
            _file_cohort(model, frame, study)
            if job.table.expert
            else cohort_table(Study.of(data), data.inputs, data.values)
        )
        parameters = sum(max(1, len(variable.categories) - 1) for variable in data.inputs)
        return Review(cohort, _ratios(model, stability), stability, _too_few_to_learn(study, parameters))
    reason = "this is not the table that the rules were learned from"
    if job:
        reason = (
            "learning from this table gives other rules than the file's. If the file is unedited, repeat the "
            "--ignore, --keep, --from and like options that it was learned with"
        )
    notices = [f"There is no bootstrap, since {reason}.", *([] if job else _too_few_to_validate(study))]
    if job:
        notices += _too_few_to_learn(study, len(job.data.inputs))
    return Review(_file_cohort(model, frame, study), _ratios(model, None), None, notices)


def _file_cohort(model: RuleBase, frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    columns = read_inputs(frame.iloc[study.rows], model.inputs)
    return cohort_table(
        study, model.inputs, np.reshape([own.values for own in columns], (-1, len(study.rows)))
    )


def _job(model: RuleBase, frame: pd.DataFrame, study: Study, options: dict[str, Any]) -> TrainingJob:
    """As the file's `learned` line says, with the missing codes and the positive class that it declares."""
    learned = dict(model.about).get("learned", "")
    how, *settings = re.split(r", (?=[a-z_]+ )", learned)
    words = dict(setting.split(" ", 1) for setting in settings)
    method = next((name for name in METHODS if how.startswith(f"by {name} ")), None)
    select, stated = words.get("select"), dict[str, Any]()
    specs = specs_of(find_method(method).Options) if method else {}
    specs |= specs_of(find_selector(select).Options) if select else {}
    for name in specs.keys() & words.keys():
        stated[name] = _setting(words[name], specs[name][0].kind, list(frame.columns))
    if options.get("start"):
        stated |= {
            "refit": "refitting" in how,
            "recalibrate": "recalibrating" in how,
            "slope": "slope" in how,
        }
    else:
        columns = set(map(name_key, frame.columns))
        missing = {name_key(v.name): list(v.missing) for v in model.inputs if set(v.missing) - {0}}
        missing = {name: codes for name, codes in missing.items() if name in columns}
        options["missing"] = missing | dict(Statements.of(frame.attrs).missing)
    if follow_up := study.follow_up:
        event, *time = follow_up.columns
        codes = follow_up.event.codes
        stated |= {"time": time, "event": {event: codes} if codes else event, "horizon": follow_up.horizons}
    else:
        stated["target"] = study.column
    if "positive" in stated and model.outputs[-1].categories:
        output = model.outputs[-1]
        stated["positive"] = (
            output.categories[output.position(output.positive)].value
            if output.positive
            else stated["positive"]
        )
    return TrainingJob.of(frame, method, int(words.get("seed", 0)), select, {**stated, **options})


def _setting(text: str, kind: type, columns: list[Hashable]) -> object:
    if kind is tuple:
        return [
            name
            for name in columns
            if re.search(rf"(^|, | and ){re.escape(name_key(name))}($|, | and )", name_key(text))
        ]
    return text == "true" if kind is bool else kind(text)


def _ratios(model: RuleBase, stability: Stability | None) -> pd.DataFrame | None:
    scale = risk_scale(model)
    if scale is None or not (logs := log_ratios(model, scale)):
        return None
    conditions = {rule.name: condition_text(rule.condition) for rule in model.rules if rule.condition}
    ends = stability.intervals if stability else dict.fromkeys(logs, (np.nan, np.nan))
    return pd.DataFrame(
        [
            (name, conditions[name], *(float(f"{own:.4g}") for own in (math.exp(min(log, 700)), *ends[name])))
            for name, log in logs.items()
        ],
        columns=[
            "rule",
            "condition",
            "odds_ratio" if scale.output.categories else "hazard_ratio",
            "low",
            "high",
        ],
    )


def _events(study: Study) -> int | None:
    """The patients with the event, or in the rarest class."""
    return min(study.class_sizes().values(), default=None)


def _events_words(study: Study, events: int) -> str:
    count = f"under {FEWEST_PATIENTS} patients" if events < FEWEST_PATIENTS else counted(events, "patient")
    return f"{count} {'with the event' if study.follow_up else 'in the rarest class'}"


def _too_few_to_learn(study: Study, parameters: int) -> list[str]:
    events = _events(study)
    if events is None or events >= EVENTS_PER_PARAMETER * parameters:
        return []
    return [
        f"There are too few events for this model: {_events_words(study, events)}, for "
        f"{counted(parameters, 'candidate predictor')}. At the usual least of {EVENTS_PER_PARAMETER} for each, it "
        f"needs {EVENTS_PER_PARAMETER * parameters:,}. Offer fewer predictors, or find more patients."
    ]


def _too_few_to_validate(study: Study) -> list[str]:
    events = _events(study)
    if events is None or events >= _EVENTS_TO_VALIDATE:
        return []
    return [
        f"There are too few events to validate a model: {_events_words(study, events)}, where "
        f"{_EVENTS_TO_VALIDATE} is the usual least."
    ]
