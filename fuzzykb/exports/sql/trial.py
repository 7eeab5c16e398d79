"""Whether a file's query needs case splitting, which makes it several times longer and slower.

Without it an answer may stay open, but is never another. So it is left out where it does next to nothing for the
file's cases and for made-up patients near its limits.
"""

import numpy as np

from fuzzykb.backends.arrays import on_arrays
from fuzzykb.engine import Engine
from fuzzykb.engine.batch import blocks, cell_arguments
from fuzzykb.errors import RulesError
from fuzzykb.exports.sql.dialects import Dialect
from fuzzykb.history.patient import case_readings
from fuzzykb.lowering.entries import Entry, general_entry
from fuzzykb.lowering.splitting import Bands, Splitting
from fuzzykb.model import Input, Status
from fuzzykb.model.bounded import ceiling_of
from fuzzykb.model.cells import CellReader, Column, Floats, Integers
from fuzzykb.model.landmarks import corners

_PATIENTS, _BLANKS = 10_000, 0.15
# A twentieth of what may be lost, since real patients are not spread as these are.
_NEGLIGIBLE = 0.0005


def entry_for_sql(engine: Engine, dialect: Dialect) -> Entry:
    model, unsplit = engine.model, general_entry(engine.graph, splitting=Splitting.NONE)
    starts = Bands(model).starts
    if not starts:
        return unsplit
    rng, cases = np.random.default_rng(0), list(case_readings(model.inputs, model.cases))
    columns, ceilings = [], np.full((len(model.inputs), len(cases) + _PATIENTS), np.nan)
    for at, variable in enumerate(model.inputs):
        known = [case[at][0] for case in cases if not case[at][1]]
        is_blank = rng.random(_PATIENTS) < _BLANKS
        values = np.where(is_blank, np.nan, _values(rng, variable, [*starts.get(variable.name, ()), *known]))
        states = np.append([case[at][1] for case in cases], is_blank * CellReader(variable).empty)
        columns.append(Column(np.append([case[at][0] for case in cases], values), states.astype(np.uint8)))
        ceilings[at, : len(cases)] = [ceiling_of(case[at][0]) for case in cases]
    full, without = (_statuses(entry, columns, ceilings) for entry in (engine.entry(complete=False), unsplit))
    is_lost = full != without
    matters = is_lost.sum(axis=1) > _NEGLIGIBLE * (full < Status.NO_RULE).sum(axis=1)
    if not (matters.any() or is_lost[:, : len(cases)].any()):
        return unsplit
    if "pieces" not in dialect.templates:
        raise RulesError(
            "It tries each band of an unknown value in turn, which needs one of the tested dialects."
        )
    return general_entry(engine.graph, splitting=Splitting.WHOLE)


def _values(rng: np.random.Generator, variable: Input, limits: list[float]) -> Floats:
    """Each stretch between two marks is as likely as any other, however short."""
    if variable.categories:
        return rng.integers(len(variable.categories), size=_PATIENTS).astype(float)
    marks = [*limits, *(x for term in variable.terms for x in corners(term)), *(variable.seen or ())]
    marks = [mark for mark in (*marks, *variable.bounds) if abs(mark) < 1e100] or [0.0]
    margin = (max(marks) - min(marks)) / 4 or 100.0
    stops = np.unique(np.clip([min(marks) - margin, *marks, max(marks) + margin], *variable.bounds))
    return np.asarray(np.interp(rng.uniform(0, len(stops) - 1, _PATIENTS), range(len(stops)), stops))


def _statuses(entry: Entry, columns: list[Column], ceilings: Floats) -> Integers:
    """By (output, patient)."""
    found = np.empty((len(entry.outputs), ceilings.shape[1]), int)
    with np.errstate(all="ignore"):
        for rows, size in blocks(ceilings.shape[1], entry.function):
            results = on_arrays(entry.function)(cell_arguments(columns, rows, ceilings), size)
            found[:, rows] = [results[places.status] for places in entry.outputs]
    return found
