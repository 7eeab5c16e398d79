"""What the page can ask. It sends its whole text each time, so the server keeps no edit that could go stale."""

import threading
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.api.patient_tables import identifiers_of
from fuzzykb.errors import FuzzyKBError, OptionError
from fuzzykb.files import FilePath
from fuzzykb.language import Problem, RuleFileError, Source
from fuzzykb.language.insertions import INPUTS, Insertions
from fuzzykb.language.source import Fix
from fuzzykb.language.variable_lines import variable_lines
from fuzzykb.model import Input
from fuzzykb.workbench import changes_pane
from fuzzykb.workbench.both_texts import both_texts
from fuzzykb.workbench.difference import Difference
from fuzzykb.workbench.downloads import page_for
from fuzzykb.workbench.draft import Draft
from fuzzykb.workbench.edits import applied, changes_for
from fuzzykb.workbench.handles import Move, edit_for
from fuzzykb.workbench.new_rule import Clause, RuleParts, new_rule
from fuzzykb.workbench.patient_pane import PatientPane, ShownPatient
from fuzzykb.workbench.quick_fixes import QuickFixes
from fuzzykb.workbench.saved_file import SavedFile
from fuzzykb.workbench.table import PatientTable
from fuzzykb.workbench.terms_pane import terms_pane
from fuzzykb.workbench.vocabulary import entry_for, vocabulary

Reply = dict[str, Any]


class Bench:
    """One rule file and one table. Only `check` and `download` may run beside another call.

    A call that edits the text gives its `changes`, which the page then makes.
    """

    def __init__(self, path: FilePath, table: PatientTable | None = None) -> None:
        self.file, self.table = SavedFile(Path(path).absolute()), table
        self._draft = lru_cache(8)(self._load)
        self._is_idle = threading.Event()
        self._is_idle.set()
        saved = self._saved()
        identifiers = identifiers_of(table.frame, saved.model.inputs if saved else ()) if table else None
        self._difference = lru_cache(1)(lambda old, new: Difference(old, new, identifiers))

    def open(self) -> Reply:
        return {**self.file.read()._asdict(), "file": self.file.path.name}

    def save(self, text: str, version: str | None, keep_copy: bool = False) -> Reply:
        self._loaded(text)
        copy = self.file.save(text, version, keep_copy)
        return {**self.open(), "copy": copy and copy.name}

    def save_as(self, text: str, name: str) -> Reply:
        """A text with errors is taken too, since no file that worked is replaced."""
        self.file.save_as(text, name.strip())
        self._draft.cache_clear()
        return self.open()

    def compare(self, text: str) -> Reply:
        theirs, version = self.file.read()
        return {"html": both_texts(text, theirs), "version": version}

    def view(
        self,
        text: str,
        patient: dict[str, Any] | None = None,
        among: str = "changed",
        page: int = 0,
        move: dict[str, Any] | None = None,
    ) -> Reply:
        """Every pane for this text, after any `move`. A check that is running waits, or the two would share a core."""
        self._is_idle.clear()
        try:
            return self._view(
                text, ShownPatient(**patient or {}), among, page, Move(**move) if move else None
            )
        finally:
            self._is_idle.set()

    def _view(self, text: str, patient: ShownPatient, among: str, page: int, move: Move | None) -> Reply:
        fixes = self._moving(text, move) if move else []
        draft, saved = self._draft(applied(text, fixes)), self._saved()
        reply = {"version": self.file.version(), "changes": changes_for(text, fixes)}
        if isinstance(draft, RuleFileError):
            columns = self.table.spare_beside(draft.variables) if self.table else []
            names = vocabulary(draft.variables, saved.model.conditions if saved else (), columns)
            return {**reply, "errors": QuickFixes(draft, self.table, columns).errors(), "names": names}
        model, difference = draft.model, self._difference(saved, draft)
        chosen = PatientPane(draft, saved, patient)
        learned_here = bool(self.table and self.table.fingerprint.was_used_for(model))
        return {
            **reply,
            "errors": [],
            "names": vocabulary(
                model.variables.values(), model.conditions, draft.fitted.spare if draft.fitted else []
            ),
            "firings": chosen.firings(),
            "charts": terms_pane(draft, saved, chosen.marks(), chosen.output_sets()),
            "form": chosen.form(),
            "panes": {
                "summary": changes_pane.summary(saved, draft, difference, learned_here),
                "list": changes_pane.patient_list(draft, difference, among, page),
                "verdict": chosen.verdict(),
                "reasons": chosen.reasons(),
            },
        }

    def check(self, text: str) -> Reply:
        """The findings of `check`. Its search can take a while, so the page asks once the view is shown."""
        draft = self._draft(text)
        if not isinstance(draft, Draft):
            return {"findings": [], "unsettled": []}
        report = draft.findings(self._is_idle.wait)
        return {"findings": [asdict(finding) for finding in report.findings], "unsettled": report.unsettled}

    def describe(self, column: str) -> Reply:
        """A column's entry in the vocabulary, as it would be once declared."""
        return entry_for(self._input_for(column))

    def declare(self, text: str, column: str) -> Reply:
        fix = Insertions(self._source(text)).after(INPUTS, variable_lines(self._input_for(column)))
        return {"changes": changes_for(text, [fix])}

    def add_rule(self, text: str, clauses: list[dict[str, str]], **parts: Any) -> Reply:
        draft, chosen = self._loaded(text), RuleParts([Clause(**clause) for clause in clauses], **parts)
        fixes = new_rule(draft.source, draft.model, chosen, self._input_for)
        try:
            KnowledgeBase(self._source(applied(text, fixes)))
        except RuleFileError as error:
            raise OptionError(error.problems[0].message) from None
        return {"changes": changes_for(text, fixes)}

    def add_case(self, text: str, patient: dict[str, Any]) -> Reply:
        draft = self._loaded(text)
        case = PatientPane(draft, None, ShownPatient(**patient)).as_case()
        return {"changes": changes_for(text, [Insertions(draft.source).at_end(case.splitlines())])}

    def download(self, text: str, kind: str) -> Reply:
        page = page_for(kind, self._loaded(text), self.table.target if self.table else None)
        return {"name": f"{self.file.path.stem}-{kind}.html", "text": page}

    def _source(self, text: str) -> Source:
        return Source(text, self.file.path.name, self.file.path.resolve().parent)

    def _load(self, text: str) -> Draft | RuleFileError:
        source = self._source(text)
        try:
            return Draft(source, self.table)
        except RuleFileError as error:
            return error
        except FuzzyKBError as error:
            return RuleFileError(source, [Problem(1, 1, 1, str(error).partition(" If `")[0])])

    def _loaded(self, text: str) -> Draft:
        draft = self._draft(text)
        if isinstance(draft, RuleFileError):
            first = draft.problems[0]
            raise OptionError(f"line {first.line} has an error. {first.message}")
        return draft

    def _saved(self) -> Draft | None:
        try:
            draft = self._draft(self.file.read().text)
        except FuzzyKBError:
            return None
        return draft if isinstance(draft, Draft) else None

    def _input_for(self, column: str) -> Input:
        if self.table is None:
            raise OptionError(f'"{column}" is not declared, and there is no table.')
        return self.table.input_for(column)

    def _moving(self, text: str, move: Move) -> list[Fix]:
        draft = self._draft(text)
        fix = edit_for(draft.model, move) if isinstance(draft, Draft) and draft.text == text else None
        # A move may leave the term with no width.
        return [fix] if fix and isinstance(self._draft(fix.applied_to(text)), Draft) else []
