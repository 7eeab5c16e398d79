"""Facts about the patient's values."""

from collections.abc import Sequence

from fuzzykb.engine.trace import Span, Trace
from fuzzykb.explanation.facts import UnknownFacts, ValueFacts
from fuzzykb.model import Input, Let, RuleBase, Status, Variable
from fuzzykb.model.cells import CellReader, Reading, State, describe, plain
from fuzzykb.model.familiarity import limits_of
from fuzzykb.model.names import show

_NOTES = {State.MISSING: "missing", State.NOT_DONE: "not done"}


def value_facts(
    model: RuleBase, cells: Sequence[object], readings: Sequence[Reading], trace: Trace
) -> list[ValueFacts]:
    inputs = zip(model.inputs, cells, readings, strict=True)
    return [*(_input(*entry, trace) for entry in inputs), *(_formula(let, trace) for let in model.lets)]


def _input(variable: Input, cell: object, reading: Reading, trace: Trace) -> ValueFacts:
    (number, state), span, given = reading, trace.value(variable), plain(cell)
    value = note = None
    if state == State.KNOWN:
        value = variable.categories[int(number)].label if variable.categories else number
    elif state == State.MISSING and variable.assume is not None and not span.is_open:
        value, note = variable.assume, "assumed"
    else:
        note = "invalid" if state.invalid else _NOTES.get(state, "a limit")
    censored = state in (State.AT_LEAST, State.AT_MOST)
    terms = _terms(variable, trace) if value is not None or censored else {}
    text = None if given is None else show(given).strip()
    bounds, converted = span if censored else None, CellReader(variable).is_converted(given)
    return ValueFacts(variable.name, "input", value, variable.unit, text, note, bounds, terms, converted)


def _formula(let: Let, trace: Trace) -> ValueFacts:
    span = trace.value(let)
    value, bounds = (None, span) if span.is_open else (span.low, None)
    return ValueFacts(let.name, "formula", value, let.unit, None, None, bounds, _terms(let, trace))


def _terms(variable: Variable, trace: Trace) -> dict[str, Span]:
    return {term.name: trace.membership(variable, term) for term in variable.terms}


def beyond_training(model: RuleBase, readings: Sequence[Reading], trace: Trace) -> list[str]:
    """The detail's words on each value beyond the training data, with the value put in."""
    return [
        f"{variable.name} {show(value)} {variable.unit or ''}".rstrip() + f" {words}"
        for variable, (value, _) in zip(model.inputs, readings, strict=True)
        for words in dict.fromkeys(limit.words for limit in limits_of(variable, trace.reasoner.output))
        if f"; {variable.name} {words}" in f"; {trace.result.detail}"
    ]


def unknown_facts(model: RuleBase, readings: Sequence[Reading], trace: Trace) -> list[UnknownFacts]:
    """Each cell of this output that is not known, and what came of that."""
    status, facts = trace.result.status, []
    for at, (variable, (_, state)) in enumerate(zip(model.inputs, readings, strict=True)):
        mattered = bool(trace.finding.causes[at, 0])
        if state == State.KNOWN or not (mattered or at in trace.inputs) or status == Status.NOT_APPLICABLE:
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
        facts.append(
            UnknownFacts(variable.name, describe(variable, state), mattered, effect, state == State.NOT_DONE)
        )
    return sorted(facts, key=lambda fact: not fact.mattered)
