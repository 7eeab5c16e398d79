"""`fuzzykb.evaluate`"""

from collections.abc import Hashable, Sequence
from dataclasses import fields
from os import PathLike
from typing import Any

import pandas as pd

from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.api.learning import require_frame, split_options
from fuzzykb.errors import FuzzyKBError
from fuzzykb.evaluation import Evaluation, Plan, cross_validate, score_rules
from fuzzykb.evaluation.baselines import BLACK_BOXES, NoOptions
from fuzzykb.files import FilePath
from fuzzykb.learners import DEFAULT_METHOD, find_method, find_selector
from fuzzykb.learners.common.options import specs_of
from fuzzykb.learners.common.task import Progress
from fuzzykb.learners.config import LearnerConfig
from fuzzykb.model import RuleBase
from fuzzykb.model.names import listed, name_key, suggest
from fuzzykb.tables.matching.inputs import described
from fuzzykb.tables.profiling.normalising import normalised
from fuzzykb.tables.statements import take_column_options

Rules = KnowledgeBase | FilePath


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
    """Cross-validate one or more methods beside two baselines, or score one or more fixed `rules`.

    `options` are those of `learn`, and `folds`, `group`, `split_repeats`, `by`, `positive`, `jobs` and `scheduler`.
    """
    given = {name: value for name, value in options.items() if value is not None}
    plan = Plan(**{field.name: given.pop(field.name) for field in fields(Plan) if field.name in given})
    methods = [method] if isinstance(method, str) else list(method)
    if models := _named_models(rules):
        stated = take_column_options(given)
        if methods or select or any(given.values()):
            raise FuzzyKBError(
                "fixed rules are scored as they stand, so no method or option of learning applies."
            )
        frame = require_frame(frame, next(iter(models.values())))
        frame = described(frame, list(models.values()), [target, plan.group, *plan.by], **stated)
        return score_rules(frame, models, target, plan)[0]
    columns = given.pop("columns", None)
    table_options, given = split_options({"target": target, **given})
    takes = {name: _option_names(name, select) for name in map(name_key, methods or [DEFAULT_METHOD])}
    for name in sorted(given.keys() - set().union(*takes.values())):
        advice = suggest(name, sorted(set().union(*takes.values())), "The options are")
        raise FuzzyKBError(f"{name} is not an option of {listed(list(takes), 'or')}. {advice}")
    given["positive"] = plan.positive
    recipes = [
        LearnerConfig(name, select, plan.seed, {k: given[k] for k in given.keys() & own})
        for name, own in takes.items()
    ]
    frame, table_options = normalised(require_frame(frame), table_options, columns)
    return cross_validate(frame, recipes, table_options, plan, progress)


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
