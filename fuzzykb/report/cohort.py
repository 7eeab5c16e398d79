"""A table's patients as one rule file sees them."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np
import pandas as pd

from fuzzykb.api.patient_tables import run_on_table
from fuzzykb.checks.coverage import Coverage, measure
from fuzzykb.engine import Engine
from fuzzykb.engine.trace import formula_values
from fuzzykb.errors import OptionError
from fuzzykb.learners.common.floors import FEWEST_PATIENTS, patients_among
from fuzzykb.model import Output
from fuzzykb.model.cells import Bools, Floats, Integers, State
from fuzzykb.report.charts import Group
from fuzzykb.report.colours import CYCLE, MUTED
from fuzzykb.report.floors import RowFloor
from fuzzykb.tables.matching.labels import label_column, read_labels


class Cohort:
    """`labels` is the column of true answers, and `judged` the output that they are for. Both may be None.

    `patients` says whose each row is. With it, whatever is drawn from the cohort keeps to the floors for privacy.
    """

    def __init__(
        self,
        engine: Engine,
        frame: pd.DataFrame,
        target: Hashable | None = None,
        patients: Integers | None = None,
    ) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise OptionError(f"the data must be a pandas DataFrame, not a {type(frame).__name__}.")
        model = engine.model
        self.labels = label_column(frame, model) if target is None else target
        self.judged: Output | None = None
        if self.labels is not None:
            self.judged = model.outputs[read_labels(frame, model, self.labels, [])[0]]
        has_classes = self.judged is not None and self.judged.categories
        self.run = run_on_table(engine, frame, self.labels if has_classes else None)
        self.size, self.patients = len(frame), patients
        self.floor = None if patients is None else RowFloor(patients)

    def patients_among(self, rows: Bools) -> int:
        return patients_among(rows, self.patients)

    def count_words(self, rows: Bools) -> str:
        is_few = self.floor and self.patients_among(rows) < FEWEST_PATIENTS
        return "a few" if is_few else f"{int(rows.sum()):,}"

    def coverage(self) -> Coverage:
        return measure(self.run.model, self.run.columns, self.run.outcomes, self.run.labels)

    @cached_property
    def groups(self) -> list[Group]:
        """The patients by their true class, or all as one where there are more classes than colours."""
        if self.judged is None or not 0 < len(self.judged.categories) <= len(CYCLE):
            return [Group("all patients", MUTED, np.ones(self.size, bool))]
        labels = self.run.labels[self.judged.name]
        groups = [Group.of_class(self.judged, at, labels) for at in range(len(self.judged.categories))]
        return [g for g in (*groups, Group("no label", MUTED, np.isnan(labels))) if g.members.any()]

    def values(self, name: str) -> Floats:
        """A variable's value for each patient: NaN unless it is known, and never an assumed one."""
        return self._plain_values[name] if name in self._plain_values else self._formula_values[name]

    @cached_property
    def _plain_values(self) -> dict[str, Floats]:
        found = {o.output.name: o.scores[0] for o in self.run.outcomes if not o.output.categories}
        for variable, (values, states) in zip(self.run.model.inputs, self.run.columns, strict=True):
            found[variable.name] = (
                values if states is None else np.where(states == State.KNOWN, values, np.nan)
            )
        return found

    @cached_property
    def _formula_values(self) -> dict[str, Floats]:
        """Apart, since it takes another run, and many files draw no formula."""
        return formula_values(self.run.model, self.run.columns, self.size, assuming=False)
