"""Facts about each rule."""

from collections.abc import Callable

from fuzzykb.engine.patient_trace import OutputTrace, Span
from fuzzykb.explanation.facts import ConclusionFacts, ConditionFacts, RuleFacts
from fuzzykb.explanation.table_rows import row_words
from fuzzykb.language.phrases import band_text, conclusion_text, condition_text
from fuzzykb.model import And, AtLeast, Conclusion, Condition, Or, Rule, RuleBase
from fuzzykb.model.shorthands import Named, OneOf


def rule_facts(trace: OutputTrace, model: RuleBase) -> list[RuleFacts]:
    """The output's rules in the file's order, then its `otherwise`."""
    reasoner = trace.reasoner
    shares = _shares(trace)
    return [
        RuleFacts(
            rule.name,
            rule.line,
            rule.because,
            condition_facts(rule.condition, trace.degree) if rule.condition else None,
            trace.degree(rule.condition),
            [_conclusion(trace, rule, conclusion) for conclusion in rule.conclusions_for(reasoner.output)],
            shares[at] if at < len(shares) else None,
            *_row_and_label(rule, trace, model),
        )
        for at, rule in enumerate(reasoner.rules_and_default)
    ]


def _row_and_label(rule: Rule, trace: OutputTrace, model: RuleBase) -> tuple[str | None, str | None]:
    table, row = model.table_rules.get(rule.name, (None, None))
    if table is None:
        return None, None
    if row:
        return band_text(table, row), None
    return row_words(table, trace, model), model.variables[table.name].display


def condition_facts(condition: Condition, degree: Callable[[Condition], Span]) -> ConditionFacts:
    text = condition_text(condition)
    if isinstance(condition, OneOf) or not isinstance(condition, And | Or | AtLeast):
        return ConditionFacts(text, degree(condition))
    if isinstance(condition, Named):
        joiner = f"{condition.display or text}, which means"
    elif isinstance(condition, AtLeast):
        joiner = f"at least {condition.count} of"
    else:
        joiner = "and" if isinstance(condition, And) else "or"
    return ConditionFacts(
        text, degree(condition), joiner, [condition_facts(part, degree) for part in condition.parts]
    )


def _conclusion(trace: OutputTrace, rule: Rule, conclusion: Conclusion) -> ConclusionFacts:
    output, default = trace.reasoner.output, rule is trace.reasoner.default
    weighs = trace.reasoner.weighs(rule)
    amount = trace.weighted(rule, conclusion) if weighs or conclusion.formula else None
    weight = conclusion.weight if weighs and not conclusion.formula else None
    text = conclusion_text(conclusion, output, default)
    return ConclusionFacts(text, conclusion.label, weight, amount)


def _shares(trace: OutputTrace) -> list[float]:
    weights = trace.workings("weights")
    whole = sum(weight.low for weight in weights)
    return [] if not whole or any(weight.is_open for weight in weights) else [w.low / whole for w in weights]
