"""A file's cases as a table, and a SELECT of the expectations that its answers don't meet."""

import math
from decimal import Decimal

from sqlglot import exp

from fuzzykb.checks.cases import _wanted as wanted
from fuzzykb.exports.rule_file import OutputColumns, RuleFile
from fuzzykb.exports.sql import trees
from fuzzykb.exports.sql.answering import ANSWERS, Stage, class_values
from fuzzykb.exports.sql.chain import Chain
from fuzzykb.exports.sql.histories import History, Measured
from fuzzykb.exports.sql.operations import column, sql
from fuzzykb.exports.sql.own_columns import TABLE
from fuzzykb.exports.sql.reading import ColumnReader
from fuzzykb.exports.sql.sources import Source
from fuzzykb.exports.sql.steps import distinct_names
from fuzzykb.exports.sql.tables import add_read_cells
from fuzzykb.exports.sql.times import Moment
from fuzzykb.exports.sql.trees import Tree, literal
from fuzzykb.model import Expectation, Input, Label, Output, RuleBase
from fuzzykb.model.cells import CellReader, State
from fuzzykb.model.names import show
from fuzzykb.program.calls import selected
from fuzzykb.program.functions import Builder
from fuzzykb.program.intervals import slack

_CASES, _NUMBER, _TIME, _HAS_HISTORY = "the cases", "case number", "case time", "case has history"
_EXPECTED = "the expectations"


def add_case_cells(chain: Chain, model: RuleBase) -> Stage:
    """A row for each case, and one more for each line of its history. A cell that it doesn't give is NULL."""
    names, rows = distinct_names(f"cell {variable.name}" for variable in model.inputs), []
    for number, case in enumerate(model.cases):
        for seconds, stated in [
            (0.0, case.cells),
            *((duration.seconds, own) for duration, own in case.history),
        ]:
            given = dict(stated)
            texts = [_cell_text(v, given[v.name]) if v.name in given else None for v in model.inputs]
            rows.append([number, -round(seconds * 1000), bool(case.history), *texts])
    chain.add_values(_CASES, [_NUMBER, _TIME, _HAS_HISTORY, *names], rows)
    builder, measured = Builder(), {}
    for variable, name in zip(model.inputs, names, strict=True):
        raw = column(builder, name, table=TABLE)
        cell = ColumnReader(chain.dialect, Source(variable, name, CellReader(variable)), raw, False).cell()
        measured[variable.name] = Measured(cell, sql("{0} IS NOT NULL", bool, raw))
    cells = [own.cell for own in measured.values()]
    if any(case.history for case in model.cases):
        patient, time = (column(builder, name, int, table=TABLE) for name in (_NUMBER, _TIME))
        history = History(Moment(patient, time, is_placed=True, has_zone=False))
        cells = selected(
            column(builder, _HAS_HISTORY, bool, table=TABLE),
            history.cells(model.inputs, measured),
            cells,
        )
    source = exp.Select().from_(chain.table(_CASES, TABLE), copy=False)
    keys = chain.kept([_NUMBER, _TIME], TABLE)
    return add_read_cells(chain, builder, model.inputs, cells, source, keys)


def _cell_text(variable: Input, cell: Label | None) -> str:
    """In a spelling that SQL reads, whichever the case has."""
    value, state = CellReader(variable).read(cell)
    if math.isnan(value):
        return "(invalid)" if state.invalid else ""
    sign = {State.AT_LEAST: ">=", State.AT_MOST: "<="}.get(state, "")
    return sign + (format(Decimal(show(value)), "f") if sign else show(variable.label_at(value)))


def failing_cases(chain: Chain, rules: RuleFile) -> Tree:
    """Its columns are the case, the line, the output, what was expected, and the answer and status that were found."""
    dialect, outputs = chain.dialect.name, {output.name: (output, own) for output, own in rules.outputs}
    expectations = [(at, case, own) for at, case in enumerate(rules.model.cases) for own in case.expectations]
    rows = [
        [place, at, case.name, own.line, own.output, wanted(own)]
        for place, (at, case, own) in enumerate(expectations)
    ]
    chain.add_values(_EXPECTED, ["place", "of case", "case", "line", "output", "expected"], rows)
    place, of_case, output = chain.columns(["place", "of case", "output"], _EXPECTED)
    tests = [
        (literal(at), _is_met(dialect, own, *outputs[own.output]))
        for at, (_, _, own) in enumerate(expectations)
    ]
    as_text = chain.dialect.templates["as_text"]
    found = [
        trees.case(
            [
                (literal(name), trees.filled(as_text, dialect, _answer(getattr(own, part), dialect)))
                for name, (_, own) in outputs.items()
            ],
            None,
            output.copy(),
        )
        for part in ("answer", "status")
    ]
    select = exp.Select(
        expressions=[
            *chain.columns(["case", "line", "output", "expected"], _EXPECTED),
            *(
                trees.aliased(own, name, dialect)
                for own, name in zip(found, ("found", "status"), strict=True)
            ),
        ]
    ).from_(chain.table(_EXPECTED), copy=False)
    # A case that got no row at all fails too.
    is_own = trees.filled(
        "{0} = {1} AND {2} = 0", dialect, of_case, *chain.columns([_NUMBER, _TIME], ANSWERS)
    )
    select.set("joins", [exp.Join(this=chain.table(ANSWERS), side="LEFT", on=is_own)])
    select.where(
        trees.filled("NOT COALESCE({0}, FALSE)", dialect, trees.case(tests, None, place.copy())), copy=False
    )
    return chain.query(select.order_by(chain.columns(["place"], _EXPECTED)[0], copy=False))


def _answer(name: str, dialect: str) -> Tree:
    return trees.reference(name, dialect, ANSWERS)


def _is_met(dialect: str, expected: Expectation, output: Output, columns: OutputColumns) -> Tree:
    if expected.status is not None:
        return trees.filled(
            "{0} = {1}", dialect, _answer(columns.status, dialect), literal(expected.status.word)
        )
    answer = _answer(columns.answer, dialect)
    if expected.number is None:
        return trees.filled(
            "{0} = {1}", dialect, answer, literal(class_values(output)[output.position(expected.label)])
        )
    within = (expected.within or 0) + slack(expected.number)
    return trees.filled("ABS({0} - {1}) <= {2}", dialect, answer, literal(expected.number), literal(within))
