"""The patients whom models are judged on, and what became of them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuzzykb.evaluation.plan import Plan
from fuzzykb.learners.common.floors import patients_among
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model import RuleBase, Variable
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import name_key
from fuzzykb.tables import Dataset, TableOptions
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.profiling.patients import find_identifiers, find_patients, stated_group
from fuzzykb.tables.profiling.profiles import profile_table
from fuzzykb.tables.survival.dataset import TimedDataset
from fuzzykb.tables.survival.reading import FollowUp


@dataclass(frozen=True, eq=False)
class Study:
    """`rows` are positions in the table, and `column` holds the labels. With a `follow_up`, `y` is its events."""

    target: Variable
    column: Hashable
    rows: Positions
    y: NDArray[Any]
    patients: Positions
    follow_up: FollowUp | None = None

    @classmethod
    def of(cls, data: Dataset) -> "Study":
        patients = np.arange(len(data.rows)) if data.patients is None else data.patients
        if isinstance(data, TimedDataset):
            return cls.timed(data.by_table_row, data.rows, patients)
        return cls(data.target, data.target_column, data.rows, data.y, patients)

    @classmethod
    def timed(cls, follow_up: FollowUp, rows: Positions, patients: Positions) -> "Study":
        own = follow_up.take(rows)
        return cls(
            Variable(own.event.name), own.columns[0], rows, own.happened.astype(np.intp), patients, own
        )

    def take(self, kept: Any) -> "Study":
        patients = pd.factorize(self.patients[kept])[0]
        follow_up = self.follow_up and self.follow_up.take(kept)
        return replace(self, rows=self.rows[kept], y=self.y[kept], patients=patients, follow_up=follow_up)

    def class_sizes(self) -> dict[int, int]:
        """The patients in each class, by its position. With a follow-up there is only the event, which is 1."""
        classes = [1] if self.follow_up else range(len(self.target.categories))
        return {at: patients_among(self.y == at, self.patients) for at in classes}

    def neutral_scores(self) -> Floats:
        """The class shares, the mean, or the risk by each horizon: the scores that say nothing."""
        if self.follow_up:
            sets = RiskSets(self.follow_up.times, self.follow_up.happened)
            return np.array([sets.risk_by(horizon) for horizon in self.follow_up.horizons or [np.inf]])
        if self.target.categories:
            return np.bincount(self.y, minlength=len(self.target.categories)) / len(self.y)
        return np.array([self.y.mean()])


def patients_of(
    frame: pd.DataFrame, column: Hashable, models: Sequence[RuleBase], plan: Plan, notes: list[str]
) -> Positions:
    """Whose each row is, in a table that no learner has prepared."""
    options = TableOptions(group=plan.group, split_repeats=plan.split_repeats)
    read = {name_key(variable.name) for model in models for variable in model.inputs}
    columns = profile_table(frame, options)
    group = stated_group(columns, plan.group)
    labels = next(profile for profile in columns if profile.column == column)
    others = [profile for profile in columns if profile not in (labels, group)]
    identifiers = find_identifiers(others, labels)
    # Every column but an identifier: rows that differ only in what the rules don't read are two patients.
    described = [c for c in others if c not in identifiers.columns or name_key(c.name) in read]
    patients = find_patients(
        identifiers.keys if group is None else [group], described, labels, options, notes
    )
    return np.arange(len(frame)) if patients is None else patients
