"""Facts about each output: its scores, and the rules that a reader should see first."""

from collections import defaultdict
from functools import partial

from fuzzykb.engine.patient_trace import OutputTrace, Span
from fuzzykb.explanation.additions import additions, formula_parts
from fuzzykb.explanation.facts import OutputFacts, RuleFacts, UnknownFacts
from fuzzykb.explanation.merging import merging_facts
from fuzzykb.explanation.numbers import (
    degree_text,
    number_text,
    points_text,
    score_text,
    span_text,
)
from fuzzykb.explanation.rules import rule_facts
from fuzzykb.explanation.sentences import head_start_words, is_noted, sentence, words_if_applies
from fuzzykb.language.phrases import formula_text
from fuzzykb.lowering.results import RULE_OPEN, TIE, WEAK
from fuzzykb.model import Category, Label, Output, Reasoning, RuleBase, Status
from fuzzykb.model.names import show
from fuzzykb.model.risks import hazard_parts
from fuzzykb.model.rulebase import OTHERWISE
from fuzzykb.program.intervals import NO_LIMIT
from fuzzykb.reasoning.first_match import MATCH_FROM


def output_facts(
    model: RuleBase,
    trace: OutputTrace,
    unknowns: list[UnknownFacts],
    beyond: list[str],
    is_final: bool,
    reached: list[Label] | None = None,
) -> OutputFacts:
    """`reached` are the classes that some value of the unknown cells gives, where that is known."""
    output, result, verdict = trace.reasoner.output, trace.result, trace.verdict
    rules = rule_facts(trace, model)
    names = [show(category.label) for category in output.categories] or [output.name]
    scores = dict(zip(names, map(Span.of, verdict.scores), strict=True))
    totals = dict(zip(names, trace.workings("totals"), strict=False)) if output.categories else {}
    if result.status in (Status.NOT_APPLICABLE, Status.NO_RULE, Status.UNFAMILIAR):
        scores, totals = {}, {}
    possible = [c.label for c, may in zip(output.categories, verdict.possible, strict=False) if may]
    possible = [label for label in possible if reached is None or label in reached]
    rival = _rival(output, rules, result.word) if result.word is not None else None
    if rival and rival.row and result.rule in model.table_rules:
        rival = None  # rows of a table never compete
    answer = Category("") if result.word is None else output.categories[output.position(result.word)]
    margin, comparison = _compare(trace, totals or scores, rival) if result.word is not None else (None, None)
    hazard = hazard_parts(output.formula)
    if hazard:
        baseline, doubling = formula_text(hazard[0]), show(hazard[2])
        comparison = f"With no points the risk is {baseline}. Every {doubling} points double the hazard."
    named = [f"{words}." for words in beyond] if result.status.answered else []
    if result.status.answered and not model.inputs:
        named.append(
            "These rules read nothing about the patient. Everyone gets this answer, so it rules nothing out."
        )
    may_not_apply = model.applies and trace.crisp_degree(model.applies).is_open
    if_applies = words_if_applies(trace, possible) if may_not_apply and scores else None
    said = sentence(trace, scores, possible, unknowns, beyond, reached is not None, if_applies)
    return OutputFacts(
        name=output.name,
        reasoning=str(output.reasoning),
        sentence=" ".join([said, *named]),
        answer=result.value,
        status=result.status.word,
        detail=result.detail,
        possible=possible if scores else [],
        score_kind=_score_kind(trace),
        scores=scores,
        totals=totals,
        additions=additions(trace, rules) if scores else {},
        merging=merging_facts(output, rules) if scores else None,
        rule=result.rule,
        rival=rival.name if rival else None,
        margin=margin,
        comparison=comparison,
        key_rules=_key_rules(trace, rules, rival if is_final else None),
        rules=rules,
        unknowns=unknowns,
        is_final=is_final,
        label=output.display,
        answer_label=answer.display,
        advice=answer.advice,
        urgency=answer.urgency,
        formula=formula_text(output.formula) if output.formula else None,
        parts=formula_parts(trace) if scores and not hazard else {},
        event=str(output.event) if output.event else None,
        if_applies=if_applies,
    )


def _score_kind(trace: OutputTrace) -> str:
    output = trace.reasoner.output
    if not output.categories:
        return "value"
    return "probability" if output.gives_probabilities else trace.reasoner.score_kind


def _weight_of(rule: RuleFacts, adds_up: bool = False) -> tuple[float, float]:
    """How much a rule does; among idle rules, how nearly it fires."""
    amounts = [c.amount for c in rule.conclusions if c.amount and (c.weight is not None or adds_up)]
    amounts = amounts or [rule.firing]
    size = max(max(abs(amount.low), abs(amount.high)) for amount in amounts)
    parts = (rule.condition.parts or [rule.condition]) if rule.condition else []
    return rule.share or size, sum(part.degree.high for part in parts) / max(1, len(parts))


def _rival(output: Output, rules: list[RuleFacts], answer: Label) -> RuleFacts | None:
    """The rule that does most for another class."""
    if output.reasoning == Reasoning.SUGENO:
        return None
    against = [
        rule
        for rule in rules
        if any((c.label != answer) == ((c.weight or 0) >= 0) for c in rule.conclusions)
        and (rule.name != OTHERWISE or rule.conclusions[0].weight)
    ]
    return max(against, key=_weight_of, default=None)


def _compare(
    trace: OutputTrace, scores: dict[str, Span], rival: RuleFacts | None
) -> tuple[float | None, str | None]:
    """By how much the answer leads the best other class, at the least, and that in words."""
    output, answer = trace.reasoner.output, show(trace.result.word)
    others = [name for name in scores if name != answer]
    if output.reasoning == Reasoning.FIRST_MATCH:
        if rival is None:
            return None, None
        if rival.firing.high >= MATCH_FROM:
            verb = "may match" if rival.firing.is_open else "matches"
            return None, f"Rule {rival.name} {verb} too, but comes later."
        return None, f"Rule {rival.name} fires to {span_text(rival.firing, degree_text)}, short of 0.5."
    if not others:
        return None, None
    extra = defaultdict(float, {show(label): points for label, points in output.head_starts})
    runner_up = max(others, key=lambda name: scores[name].high + extra[name])
    own, other = scores[answer], scores[runner_up]
    margin = own.low + extra[answer] - other.high - extra[runner_up]
    noun = trace.reasoner.score_noun
    spell = {"strength": degree_text, "points": points_text}.get(trace.reasoner.score_kind, score_text)
    text = f"{noun}: {span_text(own, spell)} for {answer}, against {span_text(other, spell)} for {runner_up}."
    if output.head_starts:
        text += f" {head_start_words(output)}"
    if is_noted(trace, TIE):
        text += " That is a tie, which goes to the earliest."
    elif margin > 0:
        text += f" The margin is {'at least ' * (own.is_open or other.is_open)}{spell(margin)}."
    if is_noted(trace, WEAK):
        text += " The winning rule is weak."
    if output.doubling:
        text += f" The odds double every {show(output.doubling)} points."
    if output.threshold:
        label, limit = output.threshold
        text += f" The answer is {show(label)} from a probability of {number_text(limit * 100)}%."
    return margin if abs(margin) < NO_LIMIT else None, text


def _key_rules(trace: OutputTrace, rules: list[RuleFacts], rival: RuleFacts | None) -> list[str]:
    result, reasoner = trace.result, trace.reasoner
    if result.status in (Status.NOT_APPLICABLE, Status.UNFAMILIAR):
        return []
    weight_of = partial(_weight_of, adds_up=reasoner.output.reasoning == Reasoning.POINTS)
    ranked = sorted((rule for rule in rules if rule.name != OTHERWISE), key=weight_of, reverse=True)
    if result.status == Status.NO_RULE:
        return [rule.name for rule in ranked[:2]]
    if not reasoner.one_rule_decides and result.rule != OTHERWISE:
        # A chart is read as a whole, with its rows of 0 points.
        active = [rule.name for rule in ranked if weight_of(rule)[0] or rule.row]
        return active if any(rule.row for rule in rules) else active[: reasoner.rules_shown]
    verdict = trace.verdict
    if result.rule and not is_noted(trace, RULE_OPEN):
        return [result.rule, *([rival.name] if rival else [])]
    in_play = {
        rule.name for at, rule in enumerate(trace.reasoner.rules) if verdict.live[at] or at == verdict.rule
    }
    names = list(dict.fromkeys(filter(None, [result.rule, *(r.name for r in ranked if r.name in in_play)])))
    # A table that lacked one of its rows in play would seem to rule that class out.
    return list(dict.fromkeys([*names[:3], *(r.name for r in ranked if r.row and r.name in in_play)]))
