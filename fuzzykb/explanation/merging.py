"""How a Mamdani output's terms become one number."""

from fuzzykb.engine.patient_trace import Span
from fuzzykb.explanation.facts import MergingFacts, RuleFacts
from fuzzykb.explanation.numbers import degree_text, span_text
from fuzzykb.model import Output, Reasoning

_VERBS = {"minimum": "clipped at", "product": "scaled by"}


def merging_facts(output: Output, rules: list[RuleFacts]) -> MergingFacts | None:
    if output.reasoning != Reasoning.MAMDANI:
        return None
    strengths = {}
    for term in output.terms:
        spans = [c.amount for rule in rules for c in rule.conclusions if c.label == term.name and c.amount]
        if any(span.high for span in spans):
            strengths[term.name] = Span(max(span.low for span in spans), max(span.high for span in spans))
    return MergingFacts(strengths, output.implication, output.operator("aggregation"), output.defuzzifier)


def implication_words(implication: str) -> str:
    verb = _VERBS.get(implication, f"joined by the {implication} operator with")
    return f"Each rule's term is {verb} the rule's strength."


def merging_rows(facts: MergingFacts) -> list[tuple[str, ...]]:
    return [
        *((name, f"strongest rule {span_text(span, degree_text)}") for name, span in facts.strengths.items()),
        (implication_words(facts.implication),),
        (f"The answer is the {facts.defuzzifier} of these, merged by the {facts.aggregation} operator.",),
    ]
