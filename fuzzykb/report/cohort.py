"""A table's patients as one rule file sees them."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np
import pandas as pd

from fuzzykb.api.patient_tables import label_column, run_on_table
from fuzzykb.checks.coverage import Coverage, measure
from fuzzykb.engine import Engine
from fuzzykb.engine.trace import formula_values
from fuzzykb.errors import FuzzyKBError
from fuzzykb.model import Output, RuleBase
from fuzzykb.model.cells import Bools, Floats, Integers, State
from fuzzykb.model.names import show
from fuzzykb.report.charts import Group
from fuzzykb.report.colours import CYCLE, MUTED, class_colours
from fuzzykb.tables.matching.labels import read_labels


class Cohort:
    """`labels` is the column of true answers, and `judged` the output that they are for. Both may be None.

    `patients` says whose each row is, where that is known.
    """

    def __init__(
        self,
        model: RuleBase,
        frame: pd.DataFrame,
        target: Hashable | None = None,
        patients: Integers | None = None,
    ) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise FuzzyKBError(f"the data must be a pandas DataFrame, not a {type(frame).__name__}.")
        self.labels = label_column(frame, model) if target is None else target
        self.judged: Output | None = None
        if self.labels is not None:
            self.judged = model.outputs[read_labels(frame, model, self.labels, [])[0]]
        has_classes = self.judged is not None and self.judged.categories
        self.run = run_on_table(Engine(model), frame, self.labels if has_classes else None)
        self.size, self._patients = len(frame), patients

    def patients_among(self, rows: Bools) -> int:
        return int(np.count_nonzero(rows if self._patients is None else np.bincount(self._patients, rows)))

    def coverage(self) -> Coverage:
        return measure(self.run.model, self.run.columns, self.run.outcomes, self.run.labels)

    @cached_property
    def groups(self) -> list[Group]:
        """The patients by their true class, or all as one where there are more classes than colours."""
        if self.judged is None or not 0 < len(self.judged.categories) <= len(CYCLE):
            return [Group("all patients", MUTED, np.ones(self.size, bool))]
        labels = self.run.labels[self.judged.name]
        classes = enumerate(zip(self.judged.categories, class_colours(self.judged), strict=True))
        groups = [Group(show(category.label), colour, labels == at) for at, (category, colour) in classes]
        return [g for g in (*groups, Group("no label", MUTED, np.isnan(labels))) if g.members.any()]

    @cached_property
    def values(self) -> dict[str, Floats]:
        """Each variable's value for each patient: NaN unless it is known, and never an assumed one."""
        model, found = self.run.model, {}
        for variable, (values, states) in zip(model.inputs, self.run.columns, strict=True):
            found[variable.name] = (
                values if states is None else np.where(states == State.KNOWN, values, np.nan)
            )
        if model.lets:
            found |= formula_values(model, self.run.columns, self.size, assuming=False)
        return found | {o.output.name: o.scores[0] for o in self.run.outcomes if not o.output.categories}
