"""From a DataFrame to the engine's arrays, and back."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from fuzzykb.api.columns import result_columns
from fuzzykb.api.histories import run_history
from fuzzykb.api.image_answers import with_images_read
from fuzzykb.engine import Engine, Outcome
from fuzzykb.engine.bounds import bound_columns
from fuzzykb.errors import CellError, OptionError
from fuzzykb.images.answers import UNREADABLE_DETAIL, run_table
from fuzzykb.model import Output, RuleBase, Status
from fuzzykb.model.cells import plain
from fuzzykb.tables.histories.table import HistoryColumns, HistoryTable, without_history
from fuzzykb.tables.image_columns import checked_source, unreadable_rows
from fuzzykb.tables.matching.inputs import described, row_cells, view_of
from fuzzykb.tables.statements import ColumnOptions, HistoryOptions

_STATUSES = tuple(status.word for status in Status)
_MOST_KEPT_TYPES = 64

# Widening gives a long tail of digits. A short number such as 1234567.25 is exact in 32 bits as it stands.
_WIDENED_LENGTH = 14


class ResultFrames:
    def __init__(self, model: RuleBase) -> None:
        self._model, self._inputs = model, model.inputs
        self._columns = pd.Index(result_columns(model))
        self._labels = [_labels(output) for output in model.outputs]
        self._types: dict[tuple[str, ...], pd.CategoricalDtype] = {}

    def table(self, data: object) -> pd.DataFrame:
        frame = with_images_read(data, self._model)
        if not isinstance(frame, pd.DataFrame):
            raise OptionError(
                f"predict takes a pandas DataFrame, whose columns have names, not a {type(frame).__name__}. "
                "For one patient, use predict_one."
            )
        return frame

    def lazily(self, frame: Any, predict: Callable[[pd.DataFrame], pd.DataFrame]) -> Any:
        """For a Dask DataFrame. A lacking column is an error now, and no patient is read until later."""
        from dask.dataframe.utils import clear_known_categories

        empty = pd.DataFrame(columns=frame.columns, index=frame.index._meta)
        # Each partition has its own details.
        return frame.map_partitions(predict, meta=clear_known_categories(predict(empty), index=False))

    def run(self, engine: Engine, frame: pd.DataFrame, guess: bool, options: HistoryOptions) -> list[Outcome]:
        if history := self.history_table(frame, options):
            return run_history(engine, history, guess)[1]
        return run_table(engine, described(frame, [self._model], **without_history(options)), guess)[1]

    def history_table(self, frame: pd.DataFrame, options: HistoryOptions) -> HistoryTable | None:
        columns = HistoryColumns.of(options) if options else None
        return columns and HistoryTable(view_of(frame), self._model, columns, without_history(options))

    def cells_of(self, patient: object, options: ColumnOptions) -> list[object]:
        return row_cells(described(self.one_row(patient), [self._model], **options), self._inputs)

    def one_row(self, patient: object) -> pd.DataFrame:
        frame = with_images_read(patient, self._model)
        if isinstance(patient, pd.Series):
            frame = row = _unwidened(patient).to_frame().T
            row.attrs = patient.attrs
        if not isinstance(frame, pd.DataFrame) or len(frame) != 1:
            raise OptionError("this takes one patient: a dict of values, or one row such as frame.iloc[0].")
        if checked_source(frame, self._model) and unreadable_rows(frame).any():
            raise CellError(f"{UNREADABLE_DETAIL}, so it has no answer: its status is invalid.")
        return frame

    def build(self, outcomes: list[Outcome], index: "pd.Index[Any]") -> pd.DataFrame:
        arrays: list[Any] = []
        for outcome, labels in zip(outcomes, self._labels, strict=True):
            if labels is None:
                arrays.append(pd.arrays.FloatingArray(outcome.scores[0], outcome.answer < 0))
            else:
                arrays += [labels.take(outcome.answer, allow_fill=True), *outcome.scores]
            arrays.append(self._words(outcome.status.view(np.int8), _STATUSES))
            arrays.append(self._words(outcome.rule, tuple(outcome.rule_names)))
            arrays.append(self._words(outcome.detail, tuple(outcome.texts)))
        frame = pd.DataFrame(dict(enumerate(arrays)), index=index, copy=False)
        frame.columns = self._columns
        for name, ends in bound_columns(outcomes).items():
            frame[name] = ends
        return frame

    def joined(self, blocks: Iterable[tuple[list[str], list[Outcome]]]) -> pd.DataFrame:
        """From some patients' ids and outcomes at a time."""
        frames = [self.build(outcomes, pd.Index(patients, name="patient")) for patients, outcomes in blocks]
        return pd.concat(frames).astype(dict.fromkeys(frames[0].select_dtypes("category"), "category"))

    def _words(self, codes: Any, words: tuple[str, ...]) -> pd.Categorical:
        kind = self._types.get(words) or pd.CategoricalDtype(list(words))
        if len(self._types) < _MOST_KEPT_TYPES:
            self._types[words] = kind
        return pd.Categorical.from_codes(codes, dtype=kind, validate=False)


def _labels(output: Output) -> ExtensionArray | None:
    """An output's labels in the nullable type that keeps them as they are."""
    values = [category.value for category in output.categories]
    kinds = set(map(type, values))
    return (
        pd.array(values, dtype=None if len(kinds) == 1 or kinds == {int, float} else object)
        if values
        else None
    )


def _unwidened(row: "pd.Series[Any]") -> "pd.Series[Any]":
    """pandas widens a row of mixed columns, and so turns a 32-bit 6.1 into 6.0999999, which is under a limit of 6.1."""

    def as_stored(cell: object) -> object:
        if not isinstance(cell, float) or not float(cell) % 1 > 0 or len(repr(float(cell))) < _WIDENED_LENGTH:
            return cell
        return plain(np.float32(cell)) if float(np.float32(cell)) == cell else cell

    return pd.Series([as_stored(cell) for cell in row], row.index, row.dtype, row.name)
