"""`check` and `diff`. Only a table brings in pandas."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fuzzykb.checks.coverage import measure
from fuzzykb.checks.report import CheckReport
from fuzzykb.checks.review import review
from fuzzykb.diff import DiffReport, compare
from fuzzykb.engine import Engine
from fuzzykb.errors import OptionError

if TYPE_CHECKING:
    import pandas as pd

    from fuzzykb.tables.statements import HistoryOptions


def check(
    engine: Engine, name: str, frame: pd.DataFrame | None, target: str | None, options: HistoryOptions
) -> CheckReport:
    model = engine.model
    if frame is None:
        _refuse_options(options)
        return review(model, engine, name)
    from fuzzykb.api.patient_tables import patient_table, run_on_table

    run = run_on_table(engine, patient_table(frame, [model], target, options), target)
    return review(model, engine, name, measure(model, run.columns, run.outcomes, run.labels))


def diff(
    old: Engine, new: Engine, frame: pd.DataFrame | None, target: str | None, options: HistoryOptions
) -> DiffReport:
    report = compare(old.model, new.model)
    if frame is None:
        _refuse_options(options)
        return report
    from fuzzykb.api.patient_tables import identifiers_of, patient_table, run_on_table

    frame = patient_table(frame, [old.model, new.model], target, options)
    before, after = (run_on_table(engine, frame, target) for engine in (old, new))
    return report.on_table(before, after, identifiers_of(frame, after.model.inputs))


def _refuse_options(options: HistoryOptions) -> None:
    for name in options:
        raise OptionError(f"{name} goes with a table.")
