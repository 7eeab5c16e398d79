"""`fuzzykb.evaluate`"""

from collections.abc import Hashable, Sequence
from dataclasses import fields, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.api.learning import as_stated, require_frame, take_follow_up, take_start
from fuzzykb.errors import OptionError
from fuzzykb.evaluation.baselines import BLACK_BOXES, NoOptions
from fuzzykb.evaluation.comparison import compare
from fuzzykb.evaluation.cross_validation import cross_validate, fold_options, folds_for
from fuzzykb.evaluation.fixed import study_for
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.results import Evaluation
from fuzzykb.evaluation.splits import split_column
from fuzzykb.evaluation.study import Study
from fuzzykb.files import FilePath
from fuzzykb.learners import DEFAULT_METHOD, find_method, find_selector
from fuzzykb.learners.common.options import specs_of
from fuzzykb.learners.common.task import Progress
from fuzzykb.learners.survival.horizons import require_support, with_horizons
from fuzzykb.learners.training import Start, Training
from fuzzykb.model import RuleBase
from fuzzykb.model.names import listed, name_key, suggest
from fuzzykb.tables import TableOptions

Rules = KnowledgeBase | FilePath
_OF_LEARNING = {field.name for field in fields(TableOptions)} - {"target", "units", "missing", "advise"}


def evaluate(
    frame: pd.DataFrame | FilePath,
    target: Hashable | None = None,
    method: str | Sequence[str] = (),
    *,
    rules: Rules | Sequence[Rules] | None = None,
    select: str | None = None,
    progress: Progress = lambda share: None,
    **options: Any,
) -> Evaluation:
    """Cross-validate methods beside two baselines, score fixed `rules`, or both side by side.

    `options` are those of `learn`, and `folds`, `split`, `group`, `split_repeats`, `by`, `positive`, `jobs` and
    `scheduler`.
    """
    given = {name: value for name, value in options.items() if value is not None}
    given["target"] = target
    if "split" in given and "folds" in given:
        raise OptionError("give either --split or --folds, since each says who is held out.")
    plan = Plan(**{field.name: given.pop(field.name) for field in fields(Plan) if field.name in given})
    methods = [name_key(name) for name in ([method] if isinstance(method, str) else method)]
    models, start, notes = _named_models(rules), take_start(given), list[str]()
    files = [*([start.model] if start else []), *models.values()]
    frame = require_frame(frame, files[0] if files else None)
    follow_up = take_follow_up(frame, given, files, notes)
    if follow_up and plan.positive is not None:
        raise OptionError("--event names the event, so there is no positive class to choose.")
    split = None if plan.split is None else split_column(frame, plan.split)[0]
    used = [plan.group, split, *plan.by, *(follow_up.columns if follow_up else ())]
    read, table_options, own = as_stated(frame, given, files, False, used) if files else (frame, None, {})
    if table_options and not (methods or start):
        if select or split is not None or any(own.values()) or any(map(given.get, _OF_LEARNING)):
            raise OptionError(
                "fixed rules are scored as they stand, so no option of learning applies. --method adds a method."
            )
        study = study_for(read, files, table_options.target, follow_up, plan, notes)
        _require_horizons(study)
        return compare(read, study, models, plan, notes)
    learned_from, table_options, own = (
        (read, table_options, own) if start and table_options else as_stated(frame, given, [], True)
    )
    unused = [name for name in (split, plan.group if start else None) if name is not None]
    table_options = replace(table_options, ignore=[*table_options.ignore, *unused])
    trainings = _trainings(methods, select, own, plan, start)
    follow_up = follow_up and with_horizons(follow_up, notes)
    if start:
        data = trainings[0].prepare(read, table_options, follow_up).data
        study = study_for(read, files[:1], table_options.target, follow_up, plan, notes)
        study = study.take(np.isin(study.rows, data.rows))
    else:
        table_options = replace(table_options, group=plan.group, split_repeats=plan.split_repeats)
        data = trainings[0].prepare(learned_from, table_options, follow_up).data
        study, table_options = Study.of(data), fold_options(learned_from, data, table_options)
    notes = list(dict.fromkeys([*notes, *data.notes]))
    _require_horizons(study)
    folds = folds_for(frame, study, plan, notes)
    learned = cross_validate(learned_from, study, trainings, table_options, folds, plan, progress)
    return compare(read if files else learned_from, study, models, plan, notes, folds, learned)


def _require_horizons(study: Study) -> None:
    if study.follow_up:
        require_support(study.follow_up, study.patients)


def _trainings(
    methods: list[str], select: str | None, given: dict[str, Any], plan: Plan, start: Start | None
) -> list[Training]:
    """Each method gets those of the options that it has."""
    if start and not methods:
        positive = None if start.keeps_rules else plan.positive
        return [Training(None, select, plan.seed, {**given, "positive": positive}, start)]
    takes = {name: _option_names(name, select) for name in methods or [DEFAULT_METHOD]}
    for name in sorted(given.keys() - set().union(*takes.values())):
        advice = suggest(name, sorted(set().union(*takes.values())), "The options are")
        raise OptionError(f"{name} is not an option of {listed(list(takes), 'or')}. {advice}")
    given = {**given, "positive": plan.positive}
    return [
        Training(name, select, plan.seed, {key: given[key] for key in given.keys() & own}, start)
        for name, own in takes.items()
    ]


def _named_models(rules: Rules | Sequence[Rules] | None) -> dict[str, RuleBase]:
    if rules is None:
        return {}
    files = [rules] if isinstance(rules, KnowledgeBase | str | PathLike) else list(rules)
    models = {}
    for number, file in enumerate(files, 1):
        if isinstance(file, KnowledgeBase):
            models[f"rules {number}" if files[1:] else "rules"] = file.model
        else:
            models[str(file)] = load(file).model
    return models


def _option_names(method: str, select: str | None) -> set[str]:
    own = specs_of(NoOptions if method in BLACK_BOXES else find_method(method).Options)
    return {*own, *(specs_of(find_selector(select).Options) if select else ())}
