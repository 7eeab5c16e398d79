"""A rule in words, a clause at a time."""

from typing import cast

from fuzzykb.explanation.merging import implication_words
from fuzzykb.explanation.sentences import head_start_words
from fuzzykb.language.phrases import band_text, conclusion_text, condition_text
from fuzzykb.model import And, Or, Output, Reasoning, Rule, RuleBase
from fuzzykb.model.names import show, span_words
from fuzzykb.model.rulebase import OTHERWISE
from fuzzykb.model.shorthands import Named, OneOf
from fuzzykb.report.colours import MUTED, class_colours

Clause = tuple[str, str]

_WAYS = {
    Reasoning.SINGLE_WINNER: "The rule with the largest firing × certainty decides.",
    Reasoning.FIRST_MATCH: "The rules are tried in this order, and the first that fires to 0.5 or more decides.",
    Reasoning.POINTS: "Each rule adds its points, scaled by how far it fires.",
    Reasoning.SUGENO: "The rules' values are averaged, each weighted by how far its rule fires.",
}
_READINGS = {"centroid": ", which is its balance point", "bisector": ", which halves its area"}


def reasoning_words(output: Output) -> str:
    """How an output's rules give its answer."""
    if output.reasoning == Reasoning.MAMDANI:
        span = f" from {span_words(output.range)}" if output.range else ""
        return (
            f"A rule's strength is its firing × any weight. {implication_words(output.implication)} "
            f"These shapes are merged into one{span}, by the {output.operator('aggregation')} operator. "
            f"The answer is the {output.defuzzifier} of that shape{_READINGS.get(output.defuzzifier, '')}."
        )
    sentences = [_WAYS[output.reasoning]]
    if output.doubling:
        sentences.append(f"Every {show(output.doubling)} points of lead double the odds.")
    if output.threshold:
        label, probability = map(show, output.threshold)
        sentences.append(f"The answer is {label} from a probability of {probability}.")
    if output.head_starts:
        sentences.append(head_start_words(output))
    return " ".join(sentences)


def premises(rule: Rule, model: RuleBase) -> list[Clause]:
    """Each part of the condition, after the word that leads to it."""
    table, row = model.table_rules.get(rule.name, (None, None))
    if table and row:
        return [("if", band_text(table, row))]
    if isinstance(rule.condition, Named | OneOf) or not isinstance(rule.condition, And | Or):
        return [] if rule.condition is None else [("if", condition_text(rule.condition))]
    joiner = "and" if isinstance(rule.condition, And) else "or"
    return [(joiner if at else "if", condition_text(p, True)) for at, p in enumerate(rule.condition.parts)]


def conclusions(rule: Rule, model: RuleBase) -> list[Clause]:
    default = rule.name == OTHERWISE
    lead = OTHERWISE if default else "then" if premises(rule, model) else "always"
    return [
        ("and" if at else lead, conclusion_text(c, cast(Output, model.variables[c.output]), default))
        for at, c in enumerate(rule.conclusions)
    ]


def rule_colour(rule: Rule, model: RuleBase) -> str:
    """The colour of the one class that a rule speaks for, or grey."""
    conclusion = rule.conclusions[0]
    output = model.variables[conclusion.output]
    if rule.conclusions[1:] or not output.categories or conclusion.weight < 0:
        return MUTED
    return class_colours(output)[output.position(conclusion.label)]
