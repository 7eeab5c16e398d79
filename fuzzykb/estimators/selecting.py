"""Estimators that select inputs."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fuzzykb.api.learning import split_options
from fuzzykb.estimators.learning import TABLE_PARAMETERS, Learning, estimator_class
from fuzzykb.learners import DEFAULT_METHOD, SELECTORS, find_selector
from fuzzykb.learners.common.options import specs_of
from fuzzykb.learners.config import LearnerConfig, one_thread
from fuzzykb.tables import find_column, prepare


class _Selector(SelectorMixin, Learning):  # type: ignore[misc]
    """After `fit`, `support_` marks the columns to keep."""

    _selector: ClassVar[str]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """`y` holds classes or numbers, told apart as `fuzzykb.learn` does."""
        frame, _, table_options = self._table(X, y, None)
        data = prepare(frame, split_options(table_options)[0])
        options = {name: getattr(self, name) for name in specs_of(find_selector(self._selector).Options)}
        with one_thread():
            task = LearnerConfig(DEFAULT_METHOD, self._selector, self._seed(), options).start(data)
        kept = [find_column(frame, variable.name) for variable in task.data.inputs]
        self.support_: NDArray[np.bool_] = frame.columns[:-1].isin(kept)
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_


def make_selectors(module: str) -> dict[str, type]:
    shared, made = {"random_state": 0, **TABLE_PARAMETERS}, {}
    for name in SELECTORS:
        selector, doc = find_selector(name), f"Keeps the inputs that `--select {name}` keeps."
        title = f"{selector.TITLE}Selector"
        made[title] = estimator_class(
            title, _Selector, module, selector.Options, shared, _selector=name, __doc__=doc
        )
    return made
