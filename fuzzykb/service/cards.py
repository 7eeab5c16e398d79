"""An explanation as a CDS Hooks card."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.explanation import Explanation
from fuzzykb.explanation.facts import OutputFacts
from fuzzykb.explanation.layout import value_row
from fuzzykb.explanation.numbers import span_text
from fuzzykb.explanation.result_bands import Band
from fuzzykb.explanation.views import for_page
from fuzzykb.explanation.what_if import WhatIf
from fuzzykb.explanation.what_if_layout import what_if_sections
from fuzzykb.fhir.elements import Json
from fuzzykb.model import RuleBase, Status, Variable
from fuzzykb.model.names import counted, listed
from fuzzykb.model.variables import URGENCIES
from fuzzykb.program.intervals import NO_LIMIT
from fuzzykb.service.markdown import escaped

_LONGEST_SUMMARY = 139
_MOST_MEASUREMENTS = 5
_INFO, _WARNING = URGENCIES.index("info"), URGENCIES.index("warning")


def card(name: str, knowledge: KnowledgeBase, explanation: Explanation) -> Json:
    return {
        "summary": _summary(knowledge.model, explanation),
        "indicator": URGENCIES[
            max(_urgency(knowledge, explanation, output) for output in explanation.outputs)
        ],
        "detail": "\n\n".join(_paragraphs(knowledge.model, explanation)),
        "source": {"label": str(explanation.file._replace(title=explanation.file.title or name))},
    }


def _urgency(knowledge: KnowledgeBase, explanation: Explanation, output: OutputFacts) -> int:
    """An open answer is as urgent as the mildest class that it could be, and a warning if it could be worse."""
    if output.answer is not None:
        return URGENCIES.index(output.urgency or "info")
    classes = knowledge.model.variables[output.name].categories
    ranks = [
        URGENCIES.index(c.urgency or "info") for c in classes if c.label in (output.possible or [c.label])
    ]
    # With no current observation at all, every chart that is opened would give the warning.
    observed = {b.variable.name for b in knowledge.bindings.bound if b.loinc}
    has_evidence = any(
        v.name in observed and v.note not in ("missing", "not done", "assumed") for v in explanation.values
    )
    least, most = min(ranks, default=_INFO), max(ranks, default=_INFO)
    if explanation.applies and explanation.applies.degree.low < 1:
        least = min(least, _WARNING)
    return max(least, min(most, _WARNING) if has_evidence else _INFO)


def _summary(model: RuleBase, explanation: Explanation) -> str:
    """The answers, and then as much of the advice or of what is needed as fits."""
    text = "; ".join(_brief(model.variables[output.name], output) for output in explanation.leading)
    if any(output.if_applies for output in explanation.leading):
        text = f"If the rules apply, {text}"
    endings = [f". {explanation.advice}"] if explanation.advice else []
    if explanation.status == Status.ASSUMED.word:
        text += ", on an assumed value"
    elif needed := _needed(model, explanation):
        endings = [f". Needs {listed(needed, most=most)}" for most in (4, 3, 2)]
        endings.append(f". Needs {counted(len(needed), 'more value')}")
    text += next((ending for ending in endings if len(text + ending) <= _LONGEST_SUMMARY), "")
    return textwrap.shorten(text, _LONGEST_SUMMARY, placeholder="…")


def _brief(variable: Variable, output: OutputFacts) -> str:
    name, unit = output.label or output.name, f" {variable.unit}" if variable.unit else ""
    if output.if_applies:
        return f"{name}: {output.if_applies}"
    if variable.categories:
        if output.answer is not None:
            chosen = next(category for category in variable.categories if category.value == output.answer)
            return f"{name}: {variable.class_words(chosen.label)}"
        if 1 < len(output.possible) < len(variable.categories):
            return f"{name}: {listed(list(map(variable.class_words, output.possible)), 'or')}"
    elif span := output.scores.get(output.name):
        has_bounds = span.is_open and max(-span.low, span.high) < NO_LIMIT
        if output.answer is not None or has_bounds:
            return f"{name}: {span_text(span)}{unit}"
    return f"{name}: no answer"


def _needed(model: RuleBase, explanation: Explanation) -> list[str]:
    """The inputs that an open answer waits for, with those that could settle it alone first."""
    if explanation.answer is not None:
        return []
    settlers = [settler.input for settler in explanation.what_if.settlers or ()]
    names = dict.fromkeys([*settlers, *explanation.what_if.unknown])
    assumable = {variable.name for variable in model.inputs if variable.assume is not None} - set(settlers)
    return [model.variables[name].display or name for name in sorted(names, key=assumable.__contains__)]


def _paragraphs(model: RuleBase, explanation: Explanation) -> Iterator[str]:
    for output in explanation.leading:
        # The sentence would name every unknown value again for each output, and the list below has them.
        is_open = output.status in (Status.UNDETERMINED.word, Status.INVALID.word) and output.unknowns
        brief = _brief(model.variables[output.name], output)
        caveat = "if the rules apply" if output.if_applies else "not settled"
        yield escaped(f"{brief} ({caveat})." if is_open else output.sentence)
        if output.advice:
            yield f"**Advice:** {escaped(output.advice)}"
    if explanation.answer is None:
        last = model.outputs[-1]
        found = _with_labels(model, explanation.what_if)
        for section in map(for_page, what_if_sections(found, last.display or last.name, everything=False)):
            yield f"**{escaped(section.title)}**"
            if section.rows:
                yield "\n".join(f"- {escaped(': '.join(row))}" for row in section.rows)
    assert explanation.history
    yield f"**Values, as of {escaped(explanation.history.as_of)}**"
    yield "\n".join(_value_lines(explanation))
    yield from (escaped(text) for field, text in model.about if field == "note")
    yield escaped(f"Rules: {explanation.file}")


def _with_labels(model: RuleBase, found: WhatIf) -> WhatIf:
    """The reader of a card has never seen the file's names."""
    labels, output = {v.name: v.display or v.name for v in model.inputs}, model.outputs[-1]

    def labelled(band: Band) -> Band:
        return band if band.answer is None else replace(band, answer=output.class_words(band.answer))

    settlers = found.settlers and [
        replace(own, input=labels[own.input], bands=list(map(labelled, own.bands))) for own in found.settlers
    ]
    return replace(found, settlers=settlers, unknown=[labels[name] for name in found.unknown])


def _value_lines(explanation: Explanation) -> Iterator[str]:
    assert explanation.history
    for value in (value for value in explanation.values if value.kind == "input"):
        label, text, _ = value_row(value)
        own = [measurement for measurement in explanation.history.measurements if measurement.input == label]
        if len(own) == 1 and not own[0].is_stale:
            yield f"- {escaped(label)}: **{escaped(text)}**, {escaped(own[0].place)}"
            continue
        yield f"- {escaped(label)}: **{escaped(text)}**"
        for measurement in own[-_MOST_MEASUREMENTS:]:
            lead = "Too old to use: " if measurement.is_stale else ""
            yield f"    - {escaped(f'{lead}{measurement.value}, {measurement.place}')}"
        if len(own) > _MOST_MEASUREMENTS:
            yield f"    - Not shown: {counted(len(own) - _MOST_MEASUREMENTS, 'more result')}."
