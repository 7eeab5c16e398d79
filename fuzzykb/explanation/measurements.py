"""Which of a patient's timed measurements an answer rests on."""

from fuzzykb.explanation.facts import HistoryFacts, MeasurementFacts
from fuzzykb.explanation.layout import Row, Section
from fuzzykb.history.patient import Measurement, PatientHistory
from fuzzykb.model import Input, RuleBase
from fuzzykb.model.cells import identity, plain
from fuzzykb.model.names import counted, show

_MOST_SHOWN = 30


def history_facts(model: RuleBase, history: PatientHistory) -> HistoryFacts:
    facts = []
    for variable, found in zip(model.inputs, history.inputs(model.inputs), strict=True):
        facts += [_facts(variable, measurement) for measurement in found.used]
        if found.stale:
            facts.append(_facts(variable, found.stale, is_stale=True))
    return HistoryFacts(history.when, facts)


def _facts(variable: Input, measurement: Measurement, is_stale: bool = False) -> MeasurementFacts:
    cell = plain(measurement.cell)
    value = "no result" if cell is None else show(cell).strip()
    if cell is not None and variable.unit and isinstance(identity(cell), float):
        value += f" {variable.unit}"
    return MeasurementFacts(variable.display or variable.name, value, measurement.place, is_stale)


def history_section(facts: HistoryFacts, everything: bool) -> Section:
    shown = facts.measurements[: None if everything else _MOST_SHOWN]
    rows: list[Row] = [(m.input, m.value, m.place, "too old to use" if m.is_stale else "") for m in shown]
    if hidden := len(facts.measurements) - len(shown):
        rows.append((f"Not shown: {counted(hidden, 'more measurement')}. --all shows every one.",))
    return Section(f"Measurements used, as of {facts.as_of}", rows or [("There are none.",)])
