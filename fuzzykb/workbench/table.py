"""The table of patients, which is read once and then fitted to each draft's inputs."""

from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, Unpack

import pandas as pd

from fuzzykb.api.learning import take_follow_up
from fuzzykb.api.patient_tables import patient_table
from fuzzykb.errors import FuzzyKBError
from fuzzykb.model import Input, Output, RuleBase, Variable
from fuzzykb.model.cells import Floats, Integers, State
from fuzzykb.model.names import name_key, nearest, show
from fuzzykb.tables import find_column, read_inputs
from fuzzykb.tables.columns import require_position
from fuzzykb.tables.histories.long_form import with_tests_as_columns
from fuzzykb.tables.histories.table import HistoryColumns, without_history
from fuzzykb.tables.matching.inputs import described, view_of, with_plain_dates
from fuzzykb.tables.matching.sources import match_columns
from fuzzykb.tables.profiling.fingerprint import TableFingerprint
from fuzzykb.tables.profiling.options import NO_TABLE_OPTIONS
from fuzzykb.tables.profiling.patients import find_identifiers, linked
from fuzzykb.tables.profiling.profiles import profile_table
from fuzzykb.tables.statements import HistoryOptions, Statements, stated_attrs
from fuzzykb.tables.survival.reading import FollowUp
from fuzzykb.workbench.declarations import declared_from


class Fitted(NamedTuple):
    """`absent` has the inputs that no column gives, each with any unused column of a like name.

    `spare` names the columns that a new input could read.
    """

    frame: pd.DataFrame
    absent: dict[str, str | None]
    spare: list[str]


class PatientTable:
    def __init__(
        self, frame: pd.DataFrame, target: Hashable | None = None, **options: Unpack[HistoryOptions]
    ) -> None:
        self.frame, self._options = patient_table(frame, [], None, {}), options
        self.target = None if target is None else find_column(frame, target)
        self.fingerprint = TableFingerprint(frame)
        self.input_for = lru_cache(256)(self._input_for)
        self._keys = set(map(name_key, frame.columns))  # a long form's tests are no columns of it
        self._history = HistoryColumns.of(options)
        named = self._history[:2] if self._history else ()
        self._history_places = [require_position(list(frame.columns), name) for name in named]

    def require_options_fit(self, model: RuleBase) -> None:
        """A slip on the command line can't be mended in the page. A long form's options name its tests."""
        if not self._history:
            stated_attrs(
                list(self.frame.columns), self.frame.attrs, [model], **without_history(self._options)
            )

    def fitted(self, model: RuleBase) -> Fitted:
        """An input that the table lacks is blank for everyone, since the rules may be ahead of the data."""
        options = self._options_for(model)
        view, stated = view_of(self.frame), without_history(options)
        if self._history:
            view, stated = with_tests_as_columns(
                view, model, self._history_places, self._history[2:], stated, []
            )
        attrs = stated_attrs(view.names, self.frame.attrs, [model], [self.target], **stated)
        _, absent, unused = match_columns(view, model.inputs, Statements.of(attrs))
        events = [output.event for output in model.outputs if output.event]
        outcomes = [name for event in events for name in (event.column, *event.timed_by)]
        serving = {*Statements.of(attrs).used, *map(name_key, (*(self._history or ()), *outcomes))}
        spare = [name for at in unused if name_key(name := show(view.names[at])) not in serving]
        lacking = {v.name: nearest(v.name, spare) for v in absent if not (self._history and v.window)}
        options["columns"] = {**(options["columns"] or {}), **dict.fromkeys(lacking)}
        frame = patient_table(self.frame, [model], self.target, options)
        frame = frame if self._history else with_plain_dates(frame, model.inputs)
        return Fitted(frame, lacking, [name for name in spare if name_key(name) in self._keys])

    def follow_up(self, output: Output) -> FollowUp | None:
        """Where the table has one for the event that this output is the risk of."""
        if self._history:
            return None
        try:
            options = {"target": self.target, "missing": self._options.get("missing")}
            return take_follow_up(self.frame, options, [RuleBase(outputs=(output,))], [])
        except FuzzyKBError:
            return None

    def spare_beside(self, variables: Sequence[Variable]) -> list[str]:
        """For a text with errors, of which only some variables are known."""
        inputs = tuple(variable for variable in variables if isinstance(variable, Input))
        outputs = tuple(variable for variable in variables if isinstance(variable, Output))
        try:
            return self.fitted(RuleBase(inputs=inputs, outputs=outputs)).spare
        except FuzzyKBError:
            return []

    def known_values(self, variable: Input) -> Floats | None:
        """What the table holds for an input, in the input's unit."""
        model = RuleBase(inputs=(variable,))
        try:
            frame = described(self.frame, [model], **without_history(self._options_for(model)))
            values, states = read_inputs(frame, [variable])[0]
        except FuzzyKBError:
            return None
        return values if states is None else values[states == State.KNOWN]

    def _input_for(self, column: str) -> Input:
        return declared_from(self.frame[[find_column(self.frame, column)]], self._options, self._patients)

    @cached_property
    def _patients(self) -> Integers | None:
        columns = profile_table(self.frame, NO_TABLE_OPTIONS)
        stated = [columns[at] for at in self._history_places[:1]]
        return linked(stated or find_identifiers(columns, None).keys)

    def _options_for(self, model: RuleBase) -> HistoryOptions:
        """An edit may have removed the input that a --column is for."""
        inputs = {name_key(variable.name) for variable in model.inputs}
        given = self._options.get("columns") or {}
        return {
            **self._options,
            "columns": {n: column for n, column in given.items() if name_key(n) in inputs},
        }
