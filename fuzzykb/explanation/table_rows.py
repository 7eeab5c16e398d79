"""Which rows of a table a patient is in."""

from fuzzykb.engine.patient_trace import OutputTrace
from fuzzykb.language.phrases import band_text
from fuzzykb.model import Input, IsMissing, Ref, RuleBase
from fuzzykb.model.lookup import Row, Table
from fuzzykb.model.names import listed


def possible_rows(table: Table, trace: OutputTrace) -> list[Row]:
    rows = []
    for row in table.rows[:-1]:
        condition = table.condition(row)
        assert condition, "only the last row can be without one"
        if (degree := trace.crisp_degree(condition)).high:
            rows.append(row)
        if degree.low:
            return rows
    return [*rows, table.rows[-1]]


def row_words(table: Table, trace: OutputTrace, model: RuleBase) -> str:
    """`pulse above 90, up to 110`, or that the row is not known."""
    rows = possible_rows(table, trace)
    subject = model.variables[table.subject.variable] if isinstance(table.subject, Ref) else None
    if isinstance(subject, Input) and subject.optional and trace.crisp_degree(IsMissing(subject.name)).low:
        return f"{subject.name} was not done"
    if rows[1:]:
        return f"any of {len(rows)} rows"
    if subject and subject.categories and rows[0].values:
        return f"{subject.name} is {listed(list(map(subject.class_words, rows[0].values)), 'or')}"
    return band_text(table, rows[0])
