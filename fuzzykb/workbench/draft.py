"""One text that loads, and what it says of the table."""

from collections.abc import Callable
from functools import cached_property

import pandas as pd

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.api.patient_tables import histories_in
from fuzzykb.checks import CaseResult
from fuzzykb.checks.report import CheckReport
from fuzzykb.checks.review import review
from fuzzykb.errors import FuzzyKBError, OptionError
from fuzzykb.history.patient import PatientHistory
from fuzzykb.language import Source
from fuzzykb.model.risks import timed_outputs
from fuzzykb.report.charts import Charts
from fuzzykb.report.cohort import Cohort
from fuzzykb.tables.histories.table import HistoryTable
from fuzzykb.workbench.risk_figures import RiskFigures, risk_figures
from fuzzykb.workbench.table import Fitted, PatientTable


class Draft(KnowledgeBase):
    """`misfit` says why the rules can't run on the table, as when an input's unit doesn't suit its column."""

    def __init__(self, source: Source, table: PatientTable | None) -> None:
        super().__init__(source)
        self.fitted: Fitted | None = None
        self.cohort: Cohort | None = None
        self.misfit: str | None = None
        self._table = table
        try:
            if table:
                self.fitted = table.fitted(self.model)
                self.cohort = Cohort(self._engine, self.fitted.frame, table.target)
        except FuzzyKBError as error:
            self.misfit = str(error)

    @cached_property
    def cases(self) -> list[CaseResult]:
        return self.test()

    @cached_property
    def charts(self) -> Charts:
        return Charts(self.model, self.cohort)

    @cached_property
    def risk_figures(self) -> RiskFigures | None:
        main = next(iter(timed_outputs(self.model.outputs)), None)
        if not (main and self._table and self.cohort):
            return None
        outcome, follow_up = (
            self.cohort.run.outcomes[self.model.outputs.index(main)],
            self._table.follow_up(main),
        )
        return risk_figures(outcome, follow_up) if follow_up else None

    @property
    def absent(self) -> dict[str, str | None]:
        return self.fitted.absent if self.fitted else {}

    def findings(self, pause: Callable[[], object]) -> CheckReport:
        pause()
        coverage = self.cohort.coverage() if self.cohort else None
        pause()
        return review(self.model, self._engine, self.name, coverage, pause)

    def patient_at(self, row: int) -> pd.DataFrame | PatientHistory:
        """The table's patient on a row, from 1."""
        if self.fitted is None:
            raise OptionError(self.misfit or "there is no table.")
        frame = self.fitted.frame
        if not 1 <= row <= len(frame):
            raise OptionError(f"the table's patients are rows 1 to {len(frame):,}.")
        return self._histories.patient_at(row - 1) if self._histories else frame.iloc[[row - 1]]

    @cached_property
    def _histories(self) -> HistoryTable | None:
        return histories_in(self.fitted.frame, self.model) if self.fitted else None

    def truth(self, row: int) -> tuple[str, object] | None:
        """The judged output's name and a patient's true class, where the table has one."""
        if self.cohort is None or self.cohort.judged is None or not self.cohort.judged.categories:
            return None
        output = self.cohort.judged
        at = self.cohort.run.labels[output.name][row - 1]
        return (output.name, output.categories[int(at)].label) if at == at else None
