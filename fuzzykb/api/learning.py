"""From a table to a knowledge base."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fuzzykb.api.image_answers import with_images_read
from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.api.saving import with_checksum
from fuzzykb.errors import OptionError, option_for
from fuzzykb.files import FilePath
from fuzzykb.images.reading import read_data
from fuzzykb.learners.common.task import Progress
from fuzzykb.learners.survival.horizons import require_support, with_horizons
from fuzzykb.learners.training import Prepared, Start, Training
from fuzzykb.model import RuleBase
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import listed, name_key
from fuzzykb.model.risks import timed_outputs
from fuzzykb.tables import Dataset, ReadOptions, TableOptions
from fuzzykb.tables.matching.inputs import described
from fuzzykb.tables.profiling.normalising import normalised
from fuzzykb.tables.statements import take_column_options
from fuzzykb.tables.survival.dataset import TimedDataset
from fuzzykb.tables.survival.options import FollowUpOptions
from fuzzykb.tables.survival.reading import FollowUp, read_follow_up

_TABLE_OPTIONS = {field.name for field in fields(TableOptions)}
_START_OPTIONS = ("refit", "recalibrate", "slope", "no_new_inputs")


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

    `start` is a file whose inputs, terms and locked rules are kept. With `refit`, all its rules are, and with
    `recalibrate` only its baseline moves, and its `slope` on request. `no_new_inputs` leaves other columns out.

    `time`, `event` and `horizon` learn the risk of an event by a time.
    """
    frame, weights = require_frame(frame), None
    if sample_weight is not None:
        weights = _checked_weights(sample_weight, frame)
        frame, weights = frame[weights > 0], weights[weights > 0]
    job = TrainingJob.of(
        frame, method, seed, select, {"target": target, "start": start, "refit": refit, **options}
    )
    return job.learn(None if weights is None else weights[job.data.rows])


@dataclass(frozen=True)
class TrainingJob:
    """A table made ready, and how to learn from it. Its notes can be shown before the slow part starts."""

    table: Prepared
    training: Training
    frame: pd.DataFrame

    @classmethod
    def of(
        cls, frame: pd.DataFrame, method: str | None, seed: int, select: str | None, options: dict[str, Any]
    ) -> "TrainingJob":
        options, notes = dict(options), list[str]()
        start = take_start(options)
        follow_up = take_follow_up(frame, options, [start.model] if start else [], notes)
        frame, table_options, method_options = as_stated(
            frame, options, [start.model] if start else [], not start
        )
        training = Training(method, select, seed, method_options, start)
        data, expert = training.prepare(frame, table_options, follow_up and with_horizons(follow_up, notes))
        if isinstance(data, TimedDataset):
            require_support(data.follow_up, data.patients)
        return cls(Prepared(replace(data, notes=(*notes, *data.notes)), expert), training, frame)

    @property
    def data(self) -> Dataset:
        return self.table.data

    def learn(self, weights: Floats | None = None, progress: Progress = lambda share: None) -> KnowledgeBase:
        text, notes = self.training.learn(self.table, weights, progress)
        start = self.training.start
        text = with_checksum(text, derived=start is not None)
        knowledge = KnowledgeBase(replace(start.source, text=text, name="<rules>") if start else text)
        if failed := [f'"{result.name}"' for result in knowledge.test() if not result.passed]:
            notes.append(f"With the learned rules, these of the file's cases fail: {listed(failed)}.")
        knowledge.notes = (*self.data.notes, *notes)
        return knowledge


def take_start(options: dict[str, Any]) -> Start | None:
    """Take `start`, and what may change in it, out of a command's or a call's options."""
    file, given = options.pop("start", None), [name for name in _START_OPTIONS if options.pop(name, False)]
    if file is None:
        if given:
            raise OptionError(f"{option_for(given[0])} needs the file to start from: --from FILE.")
        return None
    knowledge = file if isinstance(file, KnowledgeBase) else load(file)
    return Start(replace(knowledge.source, name="the file"), knowledge.model, **dict.fromkeys(given, True))


def take_follow_up(
    frame: pd.DataFrame, options: dict[str, Any], models: Sequence[RuleBase], notes: list[str]
) -> FollowUp | None:
    """Take `time`, `event` and `horizon` out of the options. What they leave unsaid is as the files say."""
    columns: list[Hashable] = list(frame.columns)
    stated = FollowUpOptions.take(options, columns)
    events = next(filter(None, (timed_outputs(model.outputs) for model in models)), [])
    target = options.get("target")
    if stated is None and not events:
        return None
    stated = stated or FollowUpOptions()
    if stated.event is None:
        stated = replace(stated, event=target)
    elif target is not None and name_key(target) != name_key(stated.event):
        raise OptionError("with a follow-up time, --event names the outcome. Leave out --target.")
    if events:
        stated = stated.over([output.event for output in events if output.event], columns)
    follow_up = read_follow_up(frame, stated, options, notes)
    own = set(map(name_key, follow_up.columns))
    for name in ("units", "missing"):
        if isinstance(options.get(name), Mapping):
            options[name] = {key: value for key, value in options[name].items() if name_key(key) not in own}
    options["target"] = None
    return follow_up


def as_stated(
    frame: pd.DataFrame,
    options: dict[str, Any],
    models: Sequence[RuleBase],
    afresh: bool,
    used: Sequence[Hashable | None] = (),
) -> tuple[pd.DataFrame, TableOptions, dict[str, Any]]:
    """The table as it is to be learned from `afresh`, or else as some files read it. Then `split_options`."""
    options = dict(options)
    if afresh:
        columns = options.pop("columns", None)
        table_options, rest = split_options(options)
        return *normalised(frame, table_options, columns), rest
    stated = take_column_options(options)
    table_options, rest = split_options(options)
    return (
        described(frame, models, [table_options.target, *table_options.ignore, *used], **stated),
        table_options,
        rest,
    )


def require_frame(data: object, model: RuleBase | None = None) -> pd.DataFrame:
    """A DataFrame as it is, or the table in a file or a folder of images."""
    frame = with_images_read(data, model)
    if isinstance(frame, str | PathLike):
        return read_table(frame)
    if not isinstance(frame, pd.DataFrame):
        raise OptionError(f"the table must be a DataFrame or a path, not a {type(frame).__name__}.")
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
            raise OptionError(
                "sample_weight's index doesn't match the table's. Give an array to go by position."
            )
        sample_weight = sample_weight.loc[frame.index]
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape != (count,):
        raise OptionError(f"sample_weight needs one number for each of the {count:,} rows.")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise OptionError("sample_weight must hold finite numbers of 0 or more, and not only zeros.")
    return weights
