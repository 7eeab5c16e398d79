"""A table of patients, made ready for `check` and `diff`."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from fuzzykb.api.histories import run_history
from fuzzykb.diff.patients import Version
from fuzzykb.engine import Engine
from fuzzykb.errors import OptionError
from fuzzykb.images.answers import run_table
from fuzzykb.model import Input, RuleBase
from fuzzykb.model.cells import Floats, plain
from fuzzykb.model.names import show
from fuzzykb.tables import identifier_columns
from fuzzykb.tables.columns import position_of
from fuzzykb.tables.histories.table import HistoryColumns, HistoryTable, without_history
from fuzzykb.tables.matching.inputs import described, view_of
from fuzzykb.tables.matching.labels import label_column, read_labels
from fuzzykb.tables.statements import HistoryOptions

# The key of `attrs` under which a table of histories carries its options, for every later run on it.
_HISTORY = "history_options"


def patient_table(
    frame: pd.DataFrame, models: list[RuleBase], target: Hashable | None, options: HistoryOptions
) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame) or not len(frame):
        raise OptionError("the data must be a DataFrame with at least one patient.")
    if HistoryColumns.of(options):
        frame = frame.copy(deep=False)
        frame.attrs = {**frame.attrs, _HISTORY: dict(options)}
    return frame if has_histories(frame) else described(frame, models, [target], **without_history(options))


def has_histories(frame: pd.DataFrame) -> bool:
    return _HISTORY in frame.attrs


def histories_in(frame: pd.DataFrame, model: RuleBase) -> HistoryTable | None:
    """For a table from `patient_table`."""
    options = frame.attrs.get(_HISTORY, {})
    columns = HistoryColumns.of(options)
    return columns and HistoryTable(view_of(frame), model, columns, without_history(options))


def run_on_table(engine: Engine, frame: pd.DataFrame, target: Hashable | None) -> Version:
    model = engine.model
    frame = patient_table(frame, [model], target, {})
    histories = histories_in(frame, model)
    run = run_history(engine, histories) if histories else run_table(engine, frame)
    return Version(model, *run, _labels(frame, model, target))


def _labels(frame: pd.DataFrame, model: RuleBase, target: Hashable | None) -> dict[str, Floats]:
    """The true classes under their output's name, from `target` or else a column named like an output."""
    column = label_column(frame, model) if target is None else target
    if column is None:
        return {}
    at, _, rows, classes = read_labels(frame, model, column, [])
    output, labels = model.outputs[at], np.full(len(frame), np.nan)
    if target is not None and not output.categories:
        raise OptionError(f"{output.name} is a number, and only classes can be compared with a target.")
    labels[rows] = classes
    return {output.name: labels} if output.categories else {}


def identifiers_of(frame: pd.DataFrame, inputs: tuple[Input, ...]) -> list[str | None] | None:
    names = [variable.name for variable in inputs]
    column = next((name for name in identifier_columns(frame) if position_of(names, name) is None), None)
    return None if column is None else [None if c is None else show(c) for c in map(plain, frame[column])]
