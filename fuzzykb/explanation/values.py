"""Facts about the patient's values."""

from collections.abc import Sequence

from fuzzykb.engine.patient_trace import OutputTrace, Span
from fuzzykb.explanation.facts import UnknownFacts, ValueFacts
from fuzzykb.explanation.numbers import number_text
from fuzzykb.explanation.table_rows import row_words
from fuzzykb.history.wording import history_words
from fuzzykb.model import Input, Let, RuleBase, Status, Variable
from fuzzykb.model.bounded import Bounded
from fuzzykb.model.cells import CellReader, Reading, State, describe, plain
from fuzzykb.model.details import Detail
from fuzzykb.model.lookup import Table
from fuzzykb.model.names import show

_NOTES = {State.MISSING: "missing", State.NOT_DONE: "not done"}
_LIMIT_WORDS = {State.AT_LEAST: "or more", State.AT_MOST: "or less"}


def value_facts(
    model: RuleBase, cells: Sequence[object], readings: Sequence[Reading], trace: OutputTrace
) -> list[ValueFacts]:
    inputs = zip(model.inputs, cells, readings, strict=True)
    tables = {table.name: table for table in model.tables}
    formulas = (_formula(let, tables.get(let.name), model, trace) for let in model.lets)
    return [*(_input(*entry, trace) for entry in inputs), *formulas]


def _input(variable: Input, cell: object, reading: Reading, trace: OutputTrace) -> ValueFacts:
    (number, state), span, given = reading, trace.value(variable), plain(cell)
    value = note = None
    if state == State.KNOWN:
        value = variable.label_at(number)
    elif state == State.MISSING and variable.assume is not None and not span.is_open:
        value, note = variable.assume, "assumed"
    else:
        note = "invalid" if state.invalid else _NOTES.get(state, "a limit")
    censored = state in (State.AT_LEAST, State.AT_MOST)
    terms = _terms(variable, trace) if value is not None or censored else {}
    text = None if given is None else show(given).strip()
    if isinstance(number, Bounded):
        text = None  # no cell can say both limits
    if variable.is_date and censored:
        text = f"{variable.label_at(span.low)} to {variable.label_at(span.high)}"
    bounds, converted = span if censored else None, CellReader(variable).is_converted(given)
    return ValueFacts(
        variable.name,
        "input",
        value,
        variable.unit,
        text,
        note,
        bounds,
        terms,
        converted,
        variable.display,
        value_label=variable.class_words(value) if variable.categories and value is not None else None,
    )


def _formula(let: Let, table: Table | None, model: RuleBase, trace: OutputTrace) -> ValueFacts:
    span = trace.value(let)
    value, bounds = (None, span) if span.is_open else (span.low, None)
    kind = "points" if table and table.adds_to else "formula"
    row = row_words(table, trace, model) if table else None
    return ValueFacts(
        let.name, kind, value, let.unit, None, None, bounds, _terms(let, trace), label=let.display, row=row
    )


def _terms(variable: Variable, trace: OutputTrace) -> dict[str, Span]:
    return {term.name: trace.membership(variable, term) for term in variable.terms}


def beyond_training(model: RuleBase, readings: Sequence[Reading], trace: OutputTrace) -> list[str]:
    """The detail's words on each value beyond the training data, with the value put in."""
    values = {
        v.name: " ".join(filter(None, [number_text(value), v.unit, _LIMIT_WORDS.get(state)]))
        for v, (value, state) in zip(model.inputs, readings, strict=True)
    }
    return [
        f"{detail.subject} {values[detail.subject]} {detail.words}"
        for detail in trace.result.details
        if detail.code in ("unfamiliar", "beyond_seen") and detail.subject in values
    ]


def unknown_facts(
    model: RuleBase, readings: Sequence[Reading], trace: OutputTrace, has_times: bool
) -> list[UnknownFacts]:
    """Each cell of this output that is not known, and what came of that."""
    status, facts = trace.result.status, []
    own = {variable.name for variable in trace.inputs}
    for variable, (_, state) in zip(model.inputs, readings, strict=True):
        mattered = variable.name in trace.causes
        if state == State.KNOWN or not (mattered or variable.name in own) or status == Status.NOT_APPLICABLE:
            continue
        if mattered and status == Status.ASSUMED:
            effect = (
                f"The result rests on assuming {show(variable.assume)} {variable.unit or ''}".rstrip() + "."
            )
        elif mattered and state == State.NOT_DONE:
            effect = "Conditions on it count as false until it has a result."
        elif mattered and status.answered:
            effect = "It leaves the probability open, but no value of it would change the answer."
        elif mattered:
            effect = "It could change the answer."
        elif state == State.NOT_DONE:
            effect = "Conditions on it count as false."
        elif status == Status.UNFAMILIAR:
            continue
        elif status.answered:
            effect = f"No value of it would change {'the' if status < Status.ASSUMED else 'that'} answer."
        else:
            effect = "Knowing it would not settle the answer."
        detail = Detail(state.name.lower(), variable.name, describe(variable, state))
        problem = history_words(detail, model) if has_times else detail.words
        facts.append(
            UnknownFacts(variable.name, problem, mattered, effect, state == State.NOT_DONE, variable.display)
        )
    return sorted(facts, key=lambda fact: not fact.mattered)
