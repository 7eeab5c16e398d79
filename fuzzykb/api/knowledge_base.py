"""A rule file, ready to answer."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fuzzykb import rulebases
from fuzzykb.api.columns import result_columns
from fuzzykb.api.saving import save_text
from fuzzykb.checks import CaseResult, run_cases
from fuzzykb.engine import Engine, Outcome
from fuzzykb.engine.patient_trace import PatientTracer
from fuzzykb.errors import OptionError, RulesError
from fuzzykb.explanation import Explanation, explain
from fuzzykb.fhir.files import is_record
from fuzzykb.files import FilePath, write_text
from fuzzykb.history.patient import Measurement, PatientHistory
from fuzzykb.history.wording import reworded
from fuzzykb.language import RuleFileError, Source, read_model
from fuzzykb.language.identity import Identity, identity_of
from fuzzykb.model import Rule
from fuzzykb.model.cells import CellReader, Column, Reading
from fuzzykb.model.details import detail_text
from fuzzykb.model.names import counted, listed, name_key
from fuzzykb.program.merged_set import OutputSet

if TYPE_CHECKING:
    from datetime import date

    import pandas as pd

    from fuzzykb.api.results import ResultFrames
    from fuzzykb.checks.report import CheckReport
    from fuzzykb.diff import DiffReport
    from fuzzykb.exports.sql.sources import SqlOptions
    from fuzzykb.fhir.binding import Bindings
    from fuzzykb.fhir.records import Records
    from fuzzykb.interchange.exporting import Export
    from fuzzykb.tables.histories.table import HistoryTable
    from fuzzykb.tables.statements import ColumnOptions, HistoryOptions

    Patient = Mapping[str, object] | pd.Series[Any] | pd.DataFrame | FilePath | PatientHistory
    FhirSource = FilePath | Mapping[str, Any] | list[Any]
    AsOf = str | date | None


class KnowledgeBase:
    """The text of a rule file and what it means. It never changes, so threads can share it.

    `notes` holds what learning or importing guessed or left out, and is empty for a file that was loaded.
    A plain text can use only the ready files. One that was loaded can also use those in its folder.
    """

    def __init__(self, text: str | Source, name: str = "<rules>", notes: tuple[str, ...] = ()) -> None:
        self.source = text if isinstance(text, Source) else Source(text, name)
        self.model = read_model(self.source)
        self.notes = notes

    @property
    def text(self) -> str:
        return self.source.text

    @property
    def name(self) -> str:
        """What messages call the file."""
        return self.source.name

    @cached_property
    def identity(self) -> Identity:
        """The file's `title`, `version` and content `hash`, which covers the files that it uses."""
        return identity_of(self.source, self.model)

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The rules in the file's order, without any `otherwise`."""
        return self.model.rules

    def save(self, path: FilePath, overwrite: bool = False) -> None:
        """Write the text, comments and all. A failure leaves an earlier file whole.

        A rule file that somebody wrote or edited is replaced only with `overwrite`.
        """
        (write_text if overwrite else save_text)(path, self.text)

    def predict(
        self,
        frame: pd.DataFrame | FhirSource,
        *,
        guess: bool = False,
        bounds: bool = False,
        audit: bool = False,
        as_of: AsOf = None,
        **options: Unpack[HistoryOptions],
    ) -> pd.DataFrame:
        """Each patient's answers, scores and status, on the same index. Columns match by name.

        For a folder of images or one image, the index is each file's name. A Dask DataFrame gives a lazy one.
        With `guess`, an answer that would be withheld is the best estimate, with the status `guessed`.
        With `bounds`, the last columns give the least and the greatest that each number or probability could be.
        With `audit`, every row also has the file's title, version and content hash.
        Here and below, `options` are `columns={INPUT: COL}`, `units={COL: UNIT}` and `missing={COL: CODES}`.
        With `patient=COL` and `time=COL`, each row is answered from that patient's rows up to its time.
        For FHIR, as `records` takes it, the index is each patient's id.
        """
        if bounds:
            return self.with_bounds.predict(frame, guess=guess, audit=audit, as_of=as_of, **options)
        if audit:
            return self.predict(frame, guess=guess, as_of=as_of, **options).assign(**self.identity.columns)
        if is_record(frame):
            if any(options.values()):
                raise OptionError(f"a FHIR record has no columns, so {listed(list(options))} can't apply.")
            return self._frames.joined(self.outcomes_of_records(self.records(frame, as_of), guess))
        if as_of is not None:
            raise OptionError("as_of goes with a FHIR record. For a table, give patient=COL and time=COL.")
        if hasattr(frame, "map_partitions"):
            if options.get("patient") is not None or options.get("time") is not None:
                raise OptionError("a history may span partitions, so it needs a pandas DataFrame.")
            return self._frames.lazily(frame, partial(self.predict, guess=guess, **options))  # type: ignore[no-any-return]
        frame = self._frames.table(frame)
        return self._frames.build(self.outcomes(frame, guess=guess, **options), frame.index)

    def outcomes(
        self, frame: pd.DataFrame, *, guess: bool = False, **options: Unpack[HistoryOptions]
    ) -> list[Outcome]:
        """What `predict` gives, as plain arrays for each output."""
        return self._frames.run(self._engine, self._frames.table(frame), guess, options)

    def outcomes_of(self, readings: Sequence[Column], count: int, guess: bool) -> list[Outcome]:
        """The same, from each input's cells as they were read."""
        return self._engine.run(readings, count, guess=guess)

    def outcomes_over_time(self, table: HistoryTable, guess: bool) -> list[Outcome]:
        from fuzzykb.api.histories import run_history

        return run_history(self._engine, table, guess)[1]

    def history(self, frame: pd.DataFrame, row: int, **options: Unpack[HistoryOptions]) -> PatientHistory:
        """What `explain` takes for the patient at a row's time. `row` is a position, as for `iloc`."""
        table = self._frames.history_table(self._frames.table(frame), options)
        if table is None or not -table.rows <= row < table.rows:
            raise OptionError(
                "history takes the position of one of the table's rows, patient=COL and time=COL."
            )
        return table.patient_at(row % table.rows)

    def records(self, source: object, as_of: AsOf = None) -> Records:
        """The patients in FHIR, as of a time or now. It may be a file, a folder, a Bundle or a list of resources."""
        from fuzzykb.api.records import read_records

        return read_records(self.bindings, source, as_of)

    def record(
        self,
        source: FhirSource,
        as_of: AsOf = None,
        patient: str | None = None,
        given: Mapping[str, object] = {},
    ) -> PatientHistory:
        """What `explain` and `predict_one` take for one patient in FHIR. `given` values overrule the record."""
        return self.with_given(self.records(source, as_of).one(patient).living(), given)

    def with_given(self, history: PatientHistory, given: Mapping[str, object]) -> PatientHistory:
        cells = zip(self._names, self.cells_of(given), strict=True)
        own = {name: Measurement(history.as_of, cell, "given") for name, cell in cells if cell is not None}
        return replace(history, given=own)

    def outcomes_of_records(self, records: Records, guess: bool) -> Iterator[tuple[list[str], list[Outcome]]]:
        from fuzzykb.api.records import answer_records

        return answer_records(self._engine, records, guess)

    @cached_property
    def bindings(self) -> Bindings:
        """Where each input is found in a health record."""
        from fuzzykb.fhir.binding import Bindings

        return Bindings(self.model)

    @cached_property
    def with_bounds(self) -> KnowledgeBase:
        """The same rules, as they answer with `bounds=True`."""
        from fuzzykb.api.bounds import BoundingKnowledgeBase

        return BoundingKnowledgeBase(self.source, notes=self.notes)

    def predict_one(
        self, patient: Patient, *, guess: bool = False, bounds: bool = False, **options: Unpack[ColumnOptions]
    ) -> dict[str, Any]:
        """One row of `predict` as a dict, with None for an empty cell. It takes what `explain` does."""
        if bounds:
            return self.with_bounds.predict_one(patient, guess=guess, **options)
        cells: list[Any] = []
        for value, _, scores, status, rule, details in self._engine.run_one(
            self._read(patient, options)[1], guess
        ):
            if details and isinstance(patient, PatientHistory):
                details = reworded(details, self.model)
            cells += value, *scores, status.word, rule, detail_text(details) if details else ""
        return dict(zip(self._columns, cells, strict=True))

    def explain(self, patient: Patient, **options: Unpack[ColumnOptions]) -> Explanation:
        """Why one patient gets their answer.

        In a mapping, an input left out is missing and an unknown name is an error. A table's row is read
        as `predict` reads it: it needs every input's column and may have others.
        """
        history = patient if isinstance(patient, PatientHistory) else None
        return explain(self._tracer, self._engine, *self._read(patient, options), self.identity, history)

    def output_sets(self, patient: Patient) -> dict[str, OutputSet]:
        """For each Mamdani output that applies to a patient, the merged set that its answer is read from."""
        return {
            trace.reasoner.output.name: found
            for trace in self._tracer.trace(self._read(patient, {})[1])
            if (found := trace.output_set())
        }

    def as_case(self, patient: Patient, name: str | None = None, **options: Unpack[ColumnOptions]) -> str:
        """A patient as a case to paste into the file. It expects the answers that the rules now give."""
        from fuzzykb.checks.exercise import case_text

        return case_text(self.model, self._engine, *self._read(patient, options), name)

    def heat_map(self, patient: pd.Series[Any] | pd.DataFrame | FilePath, folder: FilePath = ".") -> bytes:
        """A PNG of the regions that drove the answer, for an image or a row whose `file` is in `folder`."""
        from fuzzykb.api.image_answers import draw_answer

        row = self._frames.one_row(patient)
        place = Path(patient).parent if isinstance(patient, str | PathLike) else Path(folder)
        return draw_answer(self.model, row, self.outcomes(row)[-1], place)

    def test(self) -> list[CaseResult]:
        """Run the file's cases."""
        return run_cases(self.model, self._engine) if self.model.cases else []

    def unexercised_rules(self) -> list[Rule]:
        """The rules that decide in no case, or where rules add up, that fire in none."""
        from fuzzykb.checks.exercise import unexercised

        return unexercised(self.model, self._engine)

    def check(
        self, frame: pd.DataFrame | None = None, target: str | None = None, **options: Unpack[HistoryOptions]
    ) -> CheckReport:
        """The file's faults. With a table, also each rule's use; `target` names its true classes."""
        from fuzzykb.api.editing import check

        return check(self._engine, self.name, frame, target, options)

    def diff(
        self,
        new: KnowledgeBase,
        frame: pd.DataFrame | None = None,
        target: str | None = None,
        **options: Unpack[HistoryOptions],
    ) -> DiffReport:
        """What `new` changes. With a table, also for which patients."""
        from fuzzykb.api.editing import diff

        return diff(self._engine, new._engine, frame, target, options)

    def formatted(self) -> str:
        """The text in the standard layout, with every comment kept."""
        from fuzzykb.language.formatting import format_source

        return format_source(self.source, self.model)

    def export(self, to: str, **options: Unpack[SqlOptions]) -> Export:
        """The `text` of the rules in another form, with `notes` on what differs there.

        "sql" is a query, for which the `options` are. "js" is an ES module, "dts" its type declarations, and "html"
        a calculator page. "fll" and "fis" are FuzzyLite's and MATLAB's files.
        """
        from fuzzykb.exports.rule_file import RuleFile
        from fuzzykb.interchange.exporting import export

        return export(RuleFile(self.name, self.identity, self._engine, self._columns), to, options)

    def cells_of(self, patient: Patient, **options: Unpack[ColumnOptions]) -> list[object]:
        """A patient's cell for each input. One in another unit carries it, as in `7.8 mmol/L`."""
        if type(patient) is not dict and not isinstance(patient, Mapping):
            if isinstance(patient, PatientHistory):
                return [found.cell for found in patient.inputs(self.model.inputs)]
            _refuse_record(patient)
            return self._frames.cells_of(patient, options)
        if not (options and any(options.values())):
            if patient.keys() <= self._names.keys():
                return list(map(patient.get, self._names))
            by_key = {name_key(name): cell for name, cell in patient.items()}
            if len(by_key) == len(patient) and by_key.keys() <= set(self._names.values()):
                return list(map(by_key.get, self._names.values()))
        from fuzzykb.tables.matching.inputs import patient_cells

        _refuse_record(patient)
        return patient_cells(patient, self.model, self.name, **options)

    def _read(self, patient: Patient, options: ColumnOptions) -> tuple[list[object], list[Reading]]:
        """Each input's cell, and what it means."""
        if type(patient) is PatientHistory:
            found = patient.inputs(self.model.inputs)
            return [own.cell for own in found], [own.reading for own in found]
        cells = self.cells_of(patient, **options)
        return cells, list(map(CellReader.read, self._readers, cells))

    @cached_property
    def _names(self) -> dict[str, str]:
        return {variable.name: name_key(variable.name) for variable in self.model.inputs}

    @cached_property
    def _readers(self) -> list[CellReader]:
        return [CellReader(variable) for variable in self.model.inputs]

    @cached_property
    def _columns(self) -> list[str]:
        return result_columns(self.model)

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.model)

    @cached_property
    def _tracer(self) -> PatientTracer:
        return PatientTracer(self._engine)

    @cached_property
    def _frames(self) -> ResultFrames:
        from fuzzykb.api.results import (
            ResultFrames,
        )  # pandas takes longer to import than a patient to explain

        return ResultFrames(self.model)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (replace(self.source), self.name, self.notes)  # with the texts that it uses

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        outputs = listed([output.name for output in self.model.outputs])
        return f"<KnowledgeBase: {counted(len(self.rules), 'rule')} for {outputs}>"


def _refuse_record(patient: object) -> None:
    if is_record(patient):
        raise OptionError("this is FHIR. Take the patient from it first, with kb.record(source, as_of).")


def load(path: FilePath) -> KnowledgeBase:
    """Read a rule file, or a ready one by its name. `RuleFileError` lists every problem in it."""
    if ready := rulebases.find(path):
        return KnowledgeBase(Source.from_file(ready).text, ready.stem)
    source = Source.from_file(path)
    try:
        return KnowledgeBase(source)
    except RuleFileError:
        if not source.name.lower().endswith((".fis", ".fcl", ".fll")):
            raise
    command = f"fuzzykb import {shlex.quote(source.name)} -o my.rules"
    raise RulesError(
        f"{source.name} is another tool's file. Make a rule file from it: {command}", file=source.name
    )
