"""From a table to a knowledge base."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fuzzykb import tables
from fuzzykb.api.image_answers import with_images_read
from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.api.saving import with_checksum
from fuzzykb.errors import FuzzyKBError
from fuzzykb.files import FilePath
from fuzzykb.images.reading import read_data
from fuzzykb.learners import DEFAULT_METHOD
from fuzzykb.learners.common.base_rules import BaseRules, consult
from fuzzykb.learners.common.task import Progress
from fuzzykb.learners.config import LearnerConfig, method_for
from fuzzykb.model import RuleBase
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import listed
from fuzzykb.tables import Dataset, ReadOptions, TableOptions
from fuzzykb.tables.matching.inputs import described
from fuzzykb.tables.profiling.normalising import normalised
from fuzzykb.tables.statements import take_column_options

_TABLE_OPTIONS = {field.name for field in fields(TableOptions)}


def read_table(
    path: FilePath,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    columns: Sequence[str] = (),
    features: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A table read just as the commands read it. `attrs["notes"]` says what was skipped or guessed.

    Images give a table of their `features`: "pooled", the default, or "outputs".
    """
    table = read_data(path, ReadOptions(sheet, decimal, columns, encoding), kind=features)
    table.frame.attrs["notes"] = table.notes
    return table.frame


def learn(
    frame: pd.DataFrame | FilePath,
    target: Hashable | None = None,
    method: str | None = None,
    seed: int = 0,
    *,
    select: str | None = None,
    sample_weight: ArrayLike | None = None,
    start: KnowledgeBase | FilePath | None = None,
    refit: bool = False,
    **options: Any,
) -> KnowledgeBase:
    """Learn rules for `target`, which is the last column unless that is implausible.

    `options` are the method's and the selector's own, such as `max_rules`, and the table's: `ignore`, `keep`,
    `drop_repeats`, `units`, `words`, `missing`, `zero_missing`, `zero_real`, `numeric` and `categorical`.

    `start` is a file whose inputs, terms and locked rules are kept. With `refit`, all its rules are.
    """
    frame, weights = require_frame(frame), None
    if sample_weight is not None:
        weights = _checked_weights(sample_weight, frame)
        frame, weights = frame[weights > 0], weights[weights > 0]
    lesson = TrainingJob.of(frame, method, seed, select, start, refit, {"target": target, **options})
    return lesson.learn(None if weights is None else weights[lesson.data.rows])


@dataclass(frozen=True)
class TrainingJob:
    """A table made ready, and how to learn from it. Its notes can be shown before the slow part starts."""

    data: Dataset
    recipe: LearnerConfig
    frame: pd.DataFrame
    expert: BaseRules | None = None

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        method: str | None,
        seed: int,
        select: str | None,
        start: KnowledgeBase | FilePath | None,
        refit: bool,
        options: dict[str, Any],
    ) -> "TrainingJob":
        options = dict(options)
        if start is None:
            columns = options.pop("columns", None)
            table_options, method_options = split_options(options)
            frame, table_options = normalised(frame, table_options, columns)
            if refit:
                raise FuzzyKBError("--refit needs the file to refit: --from FILE.")
            return cls(
                tables.prepare(frame, table_options),
                LearnerConfig(method or DEFAULT_METHOD, select, seed, method_options),
                frame,
            )
        stated = take_column_options(options)
        table_options, method_options = split_options(options)
        if given := sorted(name for name in _TABLE_OPTIONS - {"target", "ignore"} if options.get(name)):
            flags = [f"--{name.replace('_', '-')}" for name in given]
            raise FuzzyKBError(
                f"the file already says how to read the table, so {listed(flags)} can't apply."
            )
        knowledge = start if isinstance(start, KnowledgeBase) else load(start)
        frame = described(frame, [knowledge.model], [table_options.target, *table_options.ignore], **stated)
        data, expert = consult(
            frame, replace(knowledge.source, name="the file"), knowledge.model, table_options, refit
        )
        method = method or method_for(expert.output) or DEFAULT_METHOD
        return cls(data, LearnerConfig(method, select, seed, method_options), frame, expert)

    def learn(self, weights: Floats | None = None, progress: Progress = lambda share: None) -> KnowledgeBase:
        if self.expert is None:
            text, notes = self.recipe.learn(self.data, weights, progress)
        else:
            text, notes = self.recipe.learn_around(self.data, self.expert, weights, progress)
        text = with_checksum(text, derived=self.expert is not None)
        knowledge = KnowledgeBase(
            replace(self.expert.source, text=text, name="<rules>") if self.expert else text
        )
        if failed := [f'"{result.name}"' for result in knowledge.test() if not result.passed]:
            notes.append(f"With the learned rules, these of the file's cases fail: {listed(failed)}.")
        knowledge.notes = (*self.data.notes, *notes)
        return knowledge


def require_frame(data: object, model: RuleBase | None = None) -> pd.DataFrame:
    """A DataFrame as it is, or the table in a file or a folder of images."""
    frame = with_images_read(data, model)
    if isinstance(frame, str | PathLike):
        return read_table(frame)
    if not isinstance(frame, pd.DataFrame):
        raise FuzzyKBError(f"the table must be a DataFrame or a path, not a {type(frame).__name__}.")
    return frame


def split_options(options: dict[str, Any]) -> tuple[TableOptions, dict[str, Any]]:
    """The table's options, and the rest, which are the method's."""
    own = {name: value for name, value in options.items() if name in _TABLE_OPTIONS and value is not None}
    return TableOptions(**own), {name: value for name, value in options.items() if name not in _TABLE_OPTIONS}


def _checked_weights(sample_weight: ArrayLike, frame: pd.DataFrame) -> Floats:
    """A Series goes by its index, and anything else by position."""
    count = len(frame)
    if isinstance(sample_weight, pd.Series) and not sample_weight.index.equals(frame.index):
        if not (sample_weight.index.is_unique and frame.index.isin(sample_weight.index).all()):
            raise FuzzyKBError(
                "sample_weight's index doesn't match the table's. Give an array to go by position."
            )
        sample_weight = sample_weight.loc[frame.index]
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape != (count,):
        raise FuzzyKBError(f"sample_weight needs one number for each of the {count:,} rows.")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise FuzzyKBError("sample_weight must hold finite numbers of 0 or more, and not only zeros.")
    return weights
