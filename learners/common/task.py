"""What a method is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.errors import LearningError
from fuzzykb.learners.common.base_rules import BaseRules
from fuzzykb.learners.common.design import Design
from fuzzykb.learners.common.floors import heads_of
from fuzzykb.model import Input, Label, Output, Reasoning
from fuzzykb.model.cells import Bools, Floats, Integers
from fuzzykb.tables import Dataset

Progress = Callable[[float], object]


class Trial(NamedTuple):
    """A method's share of held-out patients wrong on some inputs, and which of them its rules used."""

    error: float
    used: Bools


@dataclass(frozen=True, eq=False)
class Task:
    """`progress` takes the share of the work that is done. `notes` go into the file.

    `selected` says that a selector chose the inputs, and `dropped` names the others.
    `expert` is the file to learn from, if any, and `positive` the class that the user named so.
    `data` is in canonical order, and `declared` has the classes in the table's.
    `wrapper` gives a selector the method's own error on a subset of the inputs, where the method offers that.
    """

    data: Dataset
    weights: Floats
    rng: np.random.Generator
    progress: Progress
    notes: list[str] = field(default_factory=list)
    selected: bool = False
    expert: BaseRules | None = None
    dropped: tuple[str, ...] = ()
    positive: Label | None = None
    declared: tuple[Label, ...] = ()
    wrapper: "Callable[[Task], Callable[[Bools], Trial]] | None" = None

    @property
    def classes(self) -> int:
        return len(self.data.target.categories)

    @cached_property
    def filled(self) -> Floats:
        """The values as the written file will see them, with each input's `assume` value in its gaps.

        A number that no author chose is the median before rounding, which is the same in any unit. An invalid
        cell of an input without one takes the middle value, so that no gap is left.
        """
        assumed = [v.assumed_value if self.expert or v.categories else np.nan for v in self.data.inputs]
        filled = np.where(np.isnan(self.data.values), np.array(assumed)[:, None], self.data.values)
        for row in filled:
            if (gaps := np.isnan(row)).any() and not gaps.all():
                row[gaps] = np.quantile(row[~gaps], 0.5, method="lower" if self.expert else "linear")
        return filled

    @cached_property
    def heads(self) -> Floats:
        return heads_of(self.data)

    def balanced_weights(self) -> Floats:
        """With every class counted alike."""
        return np.asarray(self.weights / np.bincount(self.data.y, self.weights)[self.data.y])

    def members(self, rows: Integers | slice = slice(None)) -> NDArray[np.float32]:
        """By (class, row): the patients that each row counts as, whatever its weight. A number has one class."""
        own = self.data.y[rows] == np.arange(self.classes)[:, None] if self.classes else np.ones((1, 1))
        return np.asarray(own * self.heads[rows], np.float32)

    def blocks(self, rows: Integers, count: int) -> Integers:
        """Each row's block, for holding out. Patients are dealt out by their target, with all their visits."""
        patients = rows if self.data.patients is None else self.data.patients[rows]
        _, firsts, places = np.unique(patients, return_index=True, return_inverse=True)
        return np.asarray(np.argsort(self.data.y[rows][firsts], kind="stable").argsort()[places] % count)

    def with_inputs(
        self, inputs: tuple[Input, ...], values: Sequence[Floats], filled: Sequence[Floats]
    ) -> "Task":
        """With more inputs, derived from the others."""
        data = replace(
            self.data, inputs=self.data.inputs + inputs, values=np.vstack([self.data.values, *values])
        )
        task = replace(self, data=data)
        vars(task)["filled"] = np.vstack([self.filled, *filled])
        return task

    def require_rule_for_each_class(self, most_rules: int) -> None:
        if most_rules < self.classes:
            name = self.data.target.name
            raise LearningError(f'"{name}" has {self.classes} classes, so --max-rules must be at least that.')

    def rules_left(self, most_rules: int, least: int) -> int:
        """How many rules may be learned beside the locked ones."""
        locked = sum(rule.locked for rule in self.expert.rules) if self.expert else 0
        if locked and most_rules - locked < least:
            raise LearningError(f"beside the {locked} locked, --max-rules must be at least {locked + least}.")
        return most_rules - locked

    def output(self, reasoning: Reasoning) -> Output:
        target = self.data.target
        output = Output(target.name, target.unit, categories=target.categories, reasoning=reasoning)
        output = self.expert.output if self.expert else output
        return output if self.positive is None else replace(output, positive=self.positive)

    def screen_features(self, rows: Integers, most: int) -> Integers:
        """The positions of all the inputs, or of the `most` that go best with the target in some rows."""
        inputs, y = self.data.inputs, self.data.y[rows]
        if len(inputs) <= most:
            return np.arange(len(inputs))
        values = self.data.values[:, rows]
        design = Design(inputs, values)
        goals = (y[:, None] == np.arange(self.classes)) * 1.0 if self.classes else y[:, None]
        goals = (goals - goals.mean(axis=0)) / (goals.std(axis=0) + 1e-300)
        strengths = np.zeros(len(inputs))
        np.maximum.at(
            strengths, design.owners, np.abs(design.matrix(values).clip(-3, 3).T @ goals).max(axis=1)
        )
        self.notes.append(
            f"The search used the {most} of the {len(inputs):,} inputs that tell most by themselves."
        )
        return np.sort(np.argsort(-strengths, kind="stable")[:most])

    def sample(self, most: int, quietly: bool = False) -> tuple[Integers, Floats]:
        """At most about `most` rows, with weights that stand for all. Rare classes are kept whole."""
        count = len(self.weights)
        if count <= most:
            return np.arange(count), self.weights
        groups = self.data.y if self.classes else np.zeros(count, np.intp)
        sizes = np.bincount(groups)
        quotas = np.minimum(sizes, np.maximum(sizes * most // count, most // (2 * len(sizes))))
        chosen = [
            self.rng.choice(np.flatnonzero(groups == at), quota, replace=False)
            for at, quota in enumerate(quotas)
        ]
        rows = np.sort(np.concatenate(chosen))
        if not quietly:
            self.notes.append(
                f"The search used a random {len(rows):,} of the rows. Its figures come from all of them."
            )
        return rows, self.weights[rows] * (sizes / np.maximum(quotas, 1))[groups[rows]]
