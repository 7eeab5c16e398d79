"""One way to learn from a table: afresh or from a file, for classes, a number, or a time to an event."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fuzzykb.errors import OptionError
from fuzzykb.language import Source, read_model
from fuzzykb.learners import DEFAULT_METHOD
from fuzzykb.learners.common.base_rules import BaseRules, consult
from fuzzykb.learners.common.task import Progress
from fuzzykb.learners.config import LearnerConfig, method_for
from fuzzykb.learners.refit.other_columns import declared, other_columns, require_other_columns
from fuzzykb.learners.refit.recalibration import RecalibrationConfig
from fuzzykb.learners.survival.config import SurvivalConfig
from fuzzykb.learners.survival.horizons import scale_of
from fuzzykb.model import RuleBase
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import listed
from fuzzykb.tables import Dataset, TableOptions, prepare
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.matching.labels import read_labels
from fuzzykb.tables.survival.dataset import TimedDataset, prepare_timed
from fuzzykb.tables.survival.long_tables import require_whole_follow_ups
from fuzzykb.tables.survival.reading import FollowUp


@dataclass(frozen=True)
class Start:
    """A file to learn from, and what may change in it. By default, that is every rule that isn't locked."""

    source: Source
    model: RuleBase
    refit: bool = False
    recalibrate: bool = False
    slope: bool = False
    no_new_inputs: bool = False

    def __post_init__(self) -> None:
        if self.refit and self.recalibrate:
            raise OptionError(
                "give either --refit, for every rule's number, or --recalibrate, for the baseline."
            )
        if self.slope and not self.recalibrate:
            raise OptionError("--slope goes with --recalibrate.")

    @property
    def keeps_rules(self) -> bool:
        return self.refit or self.recalibrate


class Prepared(NamedTuple):
    data: Dataset
    expert: BaseRules | None = None


@dataclass(frozen=True)
class Training:
    """Without a `method`, it is the default, or the one that suits the `start`."""

    method: str | None = None
    select: str | None = None
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    start: Start | None = None

    def __post_init__(self) -> None:
        has_options = self.select or any(value is not None for value in self.options.values())
        if (
            self.start
            and self.start.keeps_rules
            and (has_options or (self.method and self.start.recalibrate))
        ):
            option = "--refit" if self.start.refit else "--recalibrate"
            raise OptionError(f"{option} keeps every rule, so no option of a method applies.")

    def prepare(
        self,
        frame: pd.DataFrame,
        options: TableOptions,
        follow_up: FollowUp | None,
        patients: Positions | None = None,
    ) -> Prepared:
        if self.start:
            table = _consulted(self.start, frame, options, follow_up)
        elif follow_up:
            table = Prepared(prepare_timed(frame, options, follow_up, patients))
        else:
            table = Prepared(prepare(frame, options, patients))
        data = table.data
        if isinstance(data, TimedDataset) and data.patients is not None and patients is None:
            own = data.follow_up
            require_whole_follow_ups(own.times, own.happened, data.patients, data.values)
        return table

    def name(self, table: Prepared) -> str:
        if self.start and self.start.keeps_rules:
            return "refitting" if self.start.refit else "recalibrating"
        return self.method or (table.expert and method_for(table.expert.output)) or DEFAULT_METHOD

    def learn(
        self, table: Prepared, weights: Floats | None = None, progress: Progress = lambda share: None
    ) -> tuple[str, list[str]]:
        """The rule file's text, and the notes that it carries."""
        method = DEFAULT_METHOD if self.start and self.start.keeps_rules else self.name(table)
        kind = SurvivalConfig if isinstance(table.data, TimedDataset) else LearnerConfig
        config = kind(method, self.select, self.seed, self.options)
        if self.start and self.start.recalibrate:
            config = RecalibrationConfig(method, None, self.seed, {}, self.start.slope)
        if table.expert is None:
            return config.learn(table.data, weights, progress)
        return config.learn_around(table.data, table.expert, weights, progress)

    def learned_model(self, table: Prepared) -> RuleBase:
        """As its text reads back. That may use the files that the `start` does."""
        text = self.learn(table)[0]
        return read_model(replace(self.start.source, text=text) if self.start else Source(text))


def _consulted(
    start: Start, frame: pd.DataFrame, options: TableOptions, follow_up: FollowUp | None
) -> Prepared:
    model = start.model
    labels: Hashable = None if follow_up else read_labels(frame, model, options.target, [])[1]
    others = other_columns(frame, model, follow_up.columns if follow_up else (labels,))
    if start.keeps_rules or start.no_new_inputs:
        others = []
    require_other_columns(frame, options, others)
    added, notes = declared(frame, others, follow_up or labels, options)
    model = replace(model, inputs=(*model.inputs, *added))
    if follow_up:
        # The score has no labels, so it is given numbers that differ wherever the follow-up does.
        score, times = scale_of(model).score.name, follow_up.times
        frame, options = frame.copy(deep=False), replace(options, target=score)
        frame[score] = follow_up.happened + times / (2 * np.nanmax(times))
    data, expert = consult(frame, start.source, model, options, start.keeps_rules)
    if follow_up:  # its own notes have counted the rows without one
        kept = tuple(note for note in data.notes if "without a label" not in note)
        data = TimedDataset.of(replace(data, notes=kept), follow_up)
    if added:
        names = listed([variable.name for variable in added])
        notes += (
            f"New rules may also use the table's other columns: {names}. --no-new-inputs leaves them out.",
        )
    data = replace(data, notes=tuple(dict.fromkeys((*notes, *data.notes))))
    return Prepared(data, replace(expert, added=frozenset(variable.name for variable in added)))
