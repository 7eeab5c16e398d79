"""An output's answer, or the lack of one, in a sentence."""

from fuzzykb.engine.patient_trace import OutputTrace, Span
from fuzzykb.explanation.facts import UnknownFacts
from fuzzykb.explanation.numbers import (
    number_text,
    percent_text,
    points_text,
    span_text,
)
from fuzzykb.lowering.results import RULE_OPEN
from fuzzykb.model import Label, Output, Status
from fuzzykb.model.details import Detail
from fuzzykb.model.names import listed, show
from fuzzykb.model.positive import event_name, reassuring_class
from fuzzykb.model.rulebase import OTHERWISE
from fuzzykb.model.variables import Origin

_MOST_NAMED = 3


def sentence(
    trace: OutputTrace,
    scores: dict[str, Span],
    possible: list[Label],
    unknowns: list[UnknownFacts],
    beyond: list[str],
    exact: bool,
    if_applies: str | None,
) -> str:
    output, result = trace.reasoner.output, trace.result
    status, name = f"(status: {result.status.word})", output.display or output.name
    if output.event and not output.display:
        name = f"The risk of {output.event}"
    if result.status == Status.NOT_APPLICABLE:
        return f"{name} has no answer {status}: these rules don't apply to this patient."
    if result.status == Status.NO_RULE:
        return f'{output.name} has no answer {status}: no rule fires, and there is no "otherwise".'
    unit = f" {output.unit}" if output.unit else ""
    if result.status == Status.UNFAMILIAR:
        return f"{name} has no answer {status}: {'; '.join(beyond) or result.detail}."
    if not result.status.answered:
        options = listed([output.class_words(label) for label in possible], "or") if possible[1:] else ""
        if not output.categories and (extent := _value_text(output, scores[output.name])) != "unknown":
            options = extent + unit if scores[output.name].is_open else ""
        lead = "It could be" if exact else "It can only be"
        if if_applies:
            options, lead = if_applies, "If the rules apply, it can only be"
        elif not (output.categories or options) and (extent := span_text(trace.value(output))) != "unknown":
            options = extent + unit
        if any(fact.not_done for fact in unknowns):
            lead = f"Without further tests, {lead.lower()}"
        # Bounds that rule out no class say nothing.
        says = options and (exact or not output.categories or len(possible) < len(output.categories))
        return f"{name} has no answer {status}: {_causes(result.details)}." + f" {lead} {options}." * bool(
            says
        )
    if result.word is None:
        answer = f"{name} is {_value_text(output, scores[output.name])}{unit}"
    elif output.gives_probabilities and (well := reassuring_class(output)) is not None and len(scores) == 2:
        answer = f"{_risk_words(output, 1 - well, scores, result.word)}, so {name} is {output.class_words(result.word)}"
    elif output.gives_probabilities:
        chance = span_text(scores[show(result.word)], percent_text)
        answer = f"{name} is {output.class_words(result.word)}, with probability {chance}"
        answer += _likelier_words(output, scores, result.word)
    else:
        answer = f"{name} is {output.class_words(result.word)}"
    if result.status == Status.ASSUMED:
        assumed = listed([fact.name for fact in unknowns if fact.mattered])
        return f"{answer}, on the value assumed for {assumed} {status}.{_usual_words(trace, assumed)}"
    if is_noted(trace, RULE_OPEN):
        return f"{answer} whatever the unknown values are, though not always by the same rule {status}."
    if result.rule == OTHERWISE:
        return f'{answer}, by "otherwise", as no rule was strong enough {status}.'
    is_row = any(rule.name == result.rule and rule.origin == Origin.TABLE for rule in trace.reasoner.rules)
    if trace.reasoner.one_rule_decides and not is_row:
        return f"{answer}, by rule {result.rule} {status}."
    return f"{answer} {status}."


def words_if_applies(trace: OutputTrace, possible: list[Label]) -> str | None:
    """For a patient who may be outside the population. A grave answer must not hide behind a missing age."""
    output = trace.reasoner.output
    if output.categories:
        rules_some_out = 0 < len(possible) < len(output.categories) and not trace.verdict.possible[-1]
        return listed(list(map(output.class_words, possible)), "or") if rules_some_out else None
    extent = _value_text(output, trace.value(output))
    return None if extent == "unknown" else f"{extent} {output.unit or ''}".rstrip()


def _causes(details: tuple[Detail, ...]) -> str:
    """Many inputs that lack a value for one reason are named together."""
    groups: dict[str, list[str]] = {}
    for detail in (detail for detail in details if detail.code == "missing"):
        groups.setdefault(detail.words, []).append(str(detail.subject))
    groups = {words: names for words, names in groups.items() if len(names) > _MOST_NAMED}
    together = []
    for words, names in groups.items():
        verb, rest = words.split(" ", 1)
        together.append(f"{listed(names, most=_MOST_NAMED + 1)} {'are' if verb == 'is' else 'have'} {rest}")
    return "; ".join([*together, *(str(detail) for detail in details if detail.words not in groups)])


def _value_text(output: Output, span: Span) -> str:
    if output.event:
        return span_text(span, percent_text)
    return span_text(span, number_text if output.high_from is None else points_text)


def is_noted(trace: OutputTrace, detail: Detail) -> bool:
    return detail in trace.result.details


def head_start_words(output: Output) -> str:
    starts = listed([f"{show(label)} gets {show(points)}" for label, points in output.head_starts], most=10)
    return f"In choosing the answer, {starts} extra points, which change no probability."


def _risk_words(output: Output, positive: int, scores: dict[str, Span], answer: Label) -> str:
    label = output.categories[positive].label
    chosen, limit = output.threshold or (label, 0.5)
    limit = limit if chosen == label else 1 - limit
    side = "at or over" if answer == label else "under"
    risk = span_text(scores[show(label)], percent_text)
    return f"The risk of {event_name(output, label)} is {risk}, {side} the threshold of {number_text(limit * 100)}%"


def _likelier_words(output: Output, scores: dict[str, Span], answer: Label) -> str:
    """A head start or a threshold can make a milder class the answer, though a graver one is more probable."""
    likeliest = max((c.label for c in output.categories), key=lambda label: scores[show(label)].low)
    chance = scores[show(likeliest)]
    if chance.low <= scores[show(answer)].high:
        return ""
    return f", though {output.class_words(likeliest)} is likelier, at {span_text(chance, percent_text)}"


def _usual_words(trace: OutputTrace, assumed: str) -> str:
    """How far the result moves over the usual values of what was assumed."""
    output, spans = trace.reasoner.output, trace.usual_scores
    if spans is None or (output.categories and not output.gives_probabilities):
        return ""
    if not output.categories:
        return f" Over the usual values of {assumed}, it runs from {_value_text(output, spans[0])}."
    well = reassuring_class(output) if len(spans) == 2 else None
    span = spans[output.position(trace.result.word) if well is None else 1 - well]
    noun = "probability" if well is None else "risk"
    return f" Over the usual values of {assumed}, the {noun} is {span_text(span, percent_text)}."
