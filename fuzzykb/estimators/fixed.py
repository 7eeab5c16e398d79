"""Estimators that wrap a rule file. `fit` changes no rule: it notes the columns and the caller's labels."""

from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.errors import CellError, ColumnError, OptionError
from fuzzykb.estimators.answering import RuleClassifier, RuleEstimator, RuleRegressor
from fuzzykb.files import FilePath
from fuzzykb.model.cells import CategoryFinder, plain
from fuzzykb.model.names import listed, show
from fuzzykb.tables.statements import ColumnOptions


class _Fixed(RuleEstimator):
    _learns = False

    def __init__(
        self,
        rules: KnowledgeBase | FilePath,
        *,
        unanswered: str = "mark",
        columns: Mapping[str, Hashable | None] | None = None,
        units: Mapping[Any, str] | None = None,
        missing: Mapping[Any, Any] | None = None,
    ) -> None:
        self.rules = rules
        self.unanswered = unanswered
        self.columns = columns
        self.units = units
        self.missing = missing

    def _column_options(self) -> ColumnOptions:
        return {"columns": self.columns, "units": self.units, "missing": self.missing}

    def _knowledge(self) -> KnowledgeBase:
        return self.rules if isinstance(self.rules, KnowledgeBase) else load(self.rules)

    def _start(self, X: Any, has_classes: bool) -> None:
        self.knowledge_base_ = self._knowledge()
        output = self.knowledge_base_.model.outputs[-1]
        if bool(output.categories) != has_classes:
            raise OptionError(f"{output.name} needs RuleFile{'Regressor' if has_classes else 'Classifier'}.")
        # A lacking column fails here.
        self.knowledge_base_.outcomes(self._as_frame(X, reset=True)[:0], **self._column_options())

    def _column_names(self) -> list[str]:
        names = super()._column_names()
        inputs = [variable.name for variable in self.knowledge_base_.model.inputs]
        if self._fitted_names or self.columns or set(inputs) <= set(names):
            return names
        raise ColumnError(f"an array's columns have no names. Give a DataFrame with {listed(inputs)}.")


class RuleFileClassifier(RuleClassifier, _Fixed):
    """Answers with the last output of `rules`, which is a path or a knowledge base."""

    def _gives_probabilities(self) -> bool:
        return (
            (getattr(self, "knowledge_base_", None) or self._knowledge())
            .model.outputs[-1]
            .gives_probabilities
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        self._start(X, has_classes=True)
        output = self.knowledge_base_.model.outputs[-1]
        labels, sizes = [category.value for category in output.categories], np.zeros(len(output.categories))
        seen = pd.Series([] if y is None else column_or_1d(y), dtype=object).value_counts()
        finder = CategoryFinder(output.categories)
        places = [finder.find(plain(label) or label) for label in seen.index]
        if any(isinstance(label, str) for label in seen.index) and not isinstance(labels[0], str):
            labels = [show(category.label) for category in output.categories]  # the caller uses the words
        for label, size, at in zip(seen.index, seen, places, strict=True):
            if at is None:
                raise CellError(f'y holds "{show(label)}", which is not a class of {output.name}.')
            labels[at], sizes[at] = label, sizes[at] + size
        order = np.argsort(np.array(labels))
        self.classes_ = np.array(labels)[order]
        self.prior_ = (sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes)))[order]
        return self


class RuleFileRegressor(RuleRegressor, _Fixed):
    """Answers with the last output of `rules`, which is a path or a knowledge base."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self._start(X, has_classes=False)
        self.prior_ = np.array([np.nan if y is None else np.mean(column_or_1d(y))])
        return self
