"""What the page can ask. It sends its whole text each time, so the server keeps no edit that could go stale."""

from collections.abc import Hashable
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.api.patient_tables import identifiers_of
from fuzzykb.checks.review import review
from fuzzykb.engine import Engine
from fuzzykb.errors import FuzzyKBError
from fuzzykb.files import FilePath
from fuzzykb.language import Problem, RuleFileError, Source
from fuzzykb.report.patient import numbers_of
from fuzzykb.tables.profiling.fingerprint import TableFingerprint
from fuzzykb.workbench import changes_pane, saved_file
from fuzzykb.workbench.difference import Difference
from fuzzykb.workbench.draft import Draft
from fuzzykb.workbench.handles import Move, edit_for
from fuzzykb.workbench.patient_pane import PatientPane, ShownPatient
from fuzzykb.workbench.terms_pane import terms_pane

Reply = dict[str, Any]


class Bench:
    """One rule file and one table, which is read once. Only `check` may run beside another call."""

    def __init__(
        self, path: FilePath, frame: pd.DataFrame | None = None, target: Hashable | None = None
    ) -> None:
        self.path, self.frame, self._target = Path(path).absolute(), frame, target
        self._draft = lru_cache(4)(self._load)
        self._difference = lru_cache(1)(lambda old, new: Difference(old, new, self._identifiers))
        self._fingerprint = TableFingerprint(frame)
        saved = self._saved()[0]
        if saved and saved.misfit:
            raise FuzzyKBError(saved.misfit)
        inputs = saved.model.inputs if saved else ()
        self._identifiers = None if frame is None else identifiers_of(frame, inputs)

    def open(self) -> Reply:
        return saved_file.read(self.path)._asdict()

    def save(self, text: str, version: str) -> Reply:
        if not isinstance(self._draft(text), Draft):
            raise FuzzyKBError("the text has errors, and a file with errors gives no answers.")
        return saved_file.save(self.path, text, version)._asdict()

    def view(
        self,
        text: str,
        patient: dict[str, Any] | None = None,
        everyone: bool = False,
        page: int = 0,
        move: dict[str, Any] | None = None,
    ) -> Reply:
        """Every pane for this text, after any `move`, whose `edit` the page then makes too."""
        edit, text = self._moved(text, Move(**move)) if move else (None, text)
        draft, (saved, version) = self._draft(text), self._saved()
        if not isinstance(draft, Draft):
            return {"version": version, "errors": [asdict(problem) for problem in draft]}
        difference = self._difference(saved, draft)
        chosen = PatientPane(draft, saved, self.frame, ShownPatient(**patient or {}))
        learned_here = self._fingerprint.was_used_for(draft.model)
        numbers = numbers_of(draft.model, chosen.explanation) if chosen.explanation else {}
        return {
            "version": version,
            "errors": [],
            "edit": edit,
            "firings": chosen.firings(),
            "charts": terms_pane(draft, saved, numbers, chosen.output_sets()),
            "form": chosen.form(),
            "panes": {
                "summary": changes_pane.summary(saved, draft, difference, bool(learned_here)),
                "list": changes_pane.patient_list(draft, difference, everyone, page),
                "verdict": chosen.verdict(),
                "reasons": chosen.reasons(),
            },
        }

    def check(self, text: str) -> Reply:
        """The findings of `check`. Its search can take a while, so the page asks once the view is shown."""
        draft = self._draft(text)
        if not isinstance(draft, Draft):
            return {"findings": [], "unsettled": []}
        coverage = draft.cohort.coverage() if draft.cohort else None
        report = review(draft.model, Engine(draft.model), self.path.name, coverage)
        return {"findings": [asdict(finding) for finding in report.findings], "unsettled": report.unsettled}

    def _load(self, text: str) -> Draft | list[Problem]:
        try:
            return Draft(
                KnowledgeBase(Source(text, self.path.name, self.path.resolve().parent)),
                self.frame,
                self._target,
            )
        except RuleFileError as error:
            return error.problems
        except FuzzyKBError as error:
            return [Problem(1, 1, 1, str(error).partition(" If `")[0])]

    def _saved(self) -> tuple[Draft | None, str | None]:
        try:
            text, version = saved_file.read(self.path)
        except FuzzyKBError:
            return None, None
        draft = self._draft(text)
        return draft if isinstance(draft, Draft) else None, version

    def _moved(self, text: str, move: Move) -> tuple[Reply | None, str]:
        draft = self._draft(text)
        if not isinstance(draft, Draft) or draft.knowledge.text != text:
            return None, text
        if (edit := edit_for(draft.knowledge, move)) is None:
            return None, text
        start, end, number = edit
        moved = text[:start] + number + text[end:]
        if not isinstance(self._draft(moved), Draft):  # the term would have no width
            return None, text
        # A browser counts in UTF-16, where an emoji takes two places.
        start, end = (len(text[:at].encode("utf-16-le", "surrogatepass")) // 2 for at in (start, end))
        return {"from": start, "to": end, "insert": number}, moved
