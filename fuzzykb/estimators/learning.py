"""Estimators that learn."""

from collections.abc import Sequence
from dataclasses import field, make_dataclass
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite

from fuzzykb.api.learning import learn
from fuzzykb.errors import CellError
from fuzzykb.estimators.answering import RuleClassifier, RuleRegressor, TableEstimator
from fuzzykb.learners import METHODS, find_method
from fuzzykb.learners.common.options import Spec, specs_of
from fuzzykb.model.names import listed, name_key

TABLE_PARAMETERS = dict.fromkeys(
    ["ignore", "keep", "units", "words", "missing", "zero_missing", "zero_real", "numeric", "categorical"]
)
_SHARED = {
    "select": None,
    "selector_options": None,
    "random_state": 0,
    "unanswered": "mark",
    **TABLE_PARAMETERS,
}


class Learning(TableEstimator):
    """Turns scikit-learn's arguments into a training table."""

    random_state: Any

    def _seed(self) -> int:
        given = self.random_state
        return int(given if isinstance(given, Integral) else check_random_state(given).randint(2**31))

    def _table(self, X: Any, y: Any, kind: str | None) -> tuple[pd.DataFrame, NDArray[Any], dict[str, Any]]:
        """The table with its labels last, the labels, and the table's options. `kind` is the labels'."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        frame, name = self._as_frame(X, reset=True), getattr(y, "name", None)
        labels = column_or_1d(y, warn=True)
        check_consistent_length(frame, labels)
        assert_all_finite(labels, input_name="y")
        if len(frame) < 2:
            raise ValueError(f"Learning needs more than {len(frame)} sample.")
        name = name if isinstance(name, str) and name.strip() else "target"
        while name_key(name) in map(name_key, frame.columns):
            name += "_"
        options = {option: getattr(self, option) for option in TABLE_PARAMETERS} | {"target": name}
        if not hasattr(self, "feature_names_in_"):  # an array's columns are all meant as inputs
            options["keep"] = [column for column in frame.columns if column not in (options["ignore"] or ())]
        if kind:
            given = options[kind] or ()
            options[kind] = [*([given] if isinstance(given, str) else given), name]
        return frame.assign(**{name: labels}), labels, options


class _Learner(Learning):
    _method: ClassVar[str]

    def _learn(self, frame: pd.DataFrame, options: dict[str, Any], sample_weight: ArrayLike | None) -> None:
        weights = (
            None if sample_weight is None else np.asarray(sample_weight)
        )  # by position, as scikit-learn does
        # Only what differs from the default, so that the file is the one that the command would write.
        defaults = _defaults(specs_of(find_method(self._method).Options))
        changed = {name: getattr(self, name) for name in defaults if getattr(self, name) != defaults[name]}
        self.knowledge_base_ = learn(
            frame,
            method=self._method,
            seed=self._seed(),
            select=self.select,
            sample_weight=weights,
            **options,
            **{**changed, **(self.selector_options or {})},
        )


class _Classifier(RuleClassifier, _Learner):
    def _gives_probabilities(self) -> bool:
        return find_method(self._method).GIVES_PROBABILITIES

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        frame, labels, options = self._table(X, y, "categorical")
        check_classification_targets(labels)
        self.classes_, positions = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("Learning needs two classes or more, and y has one class.")
        keys = [name_key(label) for label in self.classes_.tolist()]
        if alike := [
            repr(c) for c, key in zip(self.classes_.tolist(), keys, strict=True) if keys.count(key) > 1
        ]:
            raise CellError(
                f"the labels {listed(alike)} differ only in case or spaces. Spell each class one way."
            )
        self._learn(frame, options, sample_weight)
        sizes = np.bincount(positions, None if sample_weight is None else np.asarray(sample_weight, float))
        self.prior_ = sizes / sizes.sum()
        return self


class _Regressor(RuleRegressor, _Learner):
    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        frame, labels, options = self._table(X, y, "numeric")
        self._learn(frame, options, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        self.prior_ = np.array([np.average(labels.astype(float), weights=weights)])
        return self


def _defaults(specs: dict[str, tuple[Spec, Any]]) -> dict[str, Any]:
    """None where `as_published` has another default, so that any value that is given counts."""
    return {name: default if spec.published is None else None for name, (spec, default) in specs.items()}


def estimator_class(
    name: str,
    base: type,
    module: str,
    options: Any,
    shared: dict[str, Any],
    without: Sequence[str] = (),
    **attributes: Any,
) -> type:
    """A class whose constructor takes an `Options` class's fields by name, as scikit-learn needs."""
    specs = {option: spec for option, spec in specs_of(options).items() if option not in without}
    defaults = _defaults(specs) | shared
    made = make_dataclass(
        name,
        [(option, Any, field(default=default)) for option, default in defaults.items()],
        bases=(base,),
        namespace=attributes,
        repr=False,
        eq=False,
        kw_only=True,
    )
    made.__module__ = module
    made.__doc__ = "\n".join(
        [attributes["__doc__"], "", *(f"{option}: {spec.help}" for option, (spec, _) in specs.items())]
    )
    return made


def make_estimators(module: str) -> dict[str, type]:
    classes = []
    for name in METHODS:
        method = find_method(name)
        for base in (_Classifier, _Regressor) if method.TAKES_NUMBERS else (_Classifier,):
            title, doc = (
                method.TITLE + base.__name__.strip("_"),
                f"Learns rules by `{name}`, as `fuzzykb.learn` does.",
            )
            classes.append(
                estimator_class(title, base, module, method.Options, _SHARED, _method=name, __doc__=doc)
            )
    return {made.__name__: made for made in classes}
