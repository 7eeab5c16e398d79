"""What each input adds to a Sugeno score, and a short view of rules whose formulas are long."""

from fuzzykb.engine.patient_trace import OutputTrace, Span
from fuzzykb.explanation.facts import OutputFacts, RuleFacts
from fuzzykb.explanation.numbers import degree_text, percent_text, span_text
from fuzzykb.language.phrases import condition_text, formula_text
from fuzzykb.model import Reasoning
from fuzzykb.model.expressions import addends, variables_in
from fuzzykb.model.names import counted, listed, show
from fuzzykb.model.shorthands import Count, Elapsed

_MOST_SHOWN = 10
_LONG_CONCLUSION = 60
# Stands for the parts of a formula that read no input. No input has an empty name.
_CONSTANT = ""


def additions(trace: OutputTrace, rules: list[RuleFacts]) -> dict[str, dict[str, Span]]:
    """For each score, the weighted average over the rules of each input's part. They add up to the score."""
    found: dict[str, dict[str, Span]] = {}
    for rule, facts in zip(trace.reasoner.rules, rules, strict=False):
        if not facts.share or trace.reasoner.output.formula:
            continue
        for conclusion in rule.conclusions_for(trace.reasoner.output):
            parts = found.setdefault(
                conclusion.output if conclusion.label is None else show(conclusion.label), {}
            )
            for addend in addends(conclusion.formula):
                names = variables_in(addend)
                name, value = listed(names) if names else _CONSTANT, trace.addend(addend)
                before = parts.get(name, Span(0.0, 0.0))
                parts[name] = Span(
                    before.low + facts.share * value.low, before.high + facts.share * value.high
                )
    return {score: parts for score, parts in found.items() if parts.keys() - {_CONSTANT}}


def formula_parts(trace: OutputTrace) -> dict[str, Span]:
    """What an output that is simply a formula adds up, if it is a sum or a count."""
    formula = trace.reasoner.output.formula
    if isinstance(formula, Count):
        texts = list(map(condition_text, formula.criteria))
    elif formula and not isinstance(formula, Elapsed) and addends(formula)[1:]:
        texts = list(map(formula_text, addends(formula)))
    else:
        return {}
    return dict(zip(texts, map(trace.addend, addends(formula)), strict=True))


def has_long_formulas(output: OutputFacts) -> bool:
    texts = (conclusion.text for rule in output.rules for conclusion in rule.conclusions)
    return output.reasoning == Reasoning.SUGENO and any(len(text) > _LONG_CONCLUSION for text in texts)


def weight_rows(output: OutputFacts, rules: list[RuleFacts]) -> list[tuple[str, ...]]:
    """A line for each rule, heaviest first, with its own values for the leading scores."""
    names, ranked = _leading(output, list(output.scores)), sorted(rules, key=lambda rule: -(rule.share or 0))
    rows: list[tuple[str, ...]] = [("", "firing" if ranked[0].share is None else "weight", *names)]
    for rule in ranked[:_MOST_SHOWN]:
        values = {output.name if c.label is None else show(c.label): c.amount for c in rule.conclusions}
        weight = span_text(rule.firing, degree_text) if rule.share is None else percent_text(rule.share)
        rows.append((f"{rule.name} (line {rule.line})", weight, *(_text(values.get(name)) for name in names)))
    if ranked[0].share and ranked[0].condition:
        rows.append((f"{ranked[0].name}: if {ranked[0].condition.text}.",))
    return [*rows, ("--all shows every rule in full.",)]


def addition_rows(output: OutputFacts) -> list[tuple[str, ...]]:
    """A line for each input, largest first, and a column for each of the leading scores."""
    scores = _leading(output, list(output.additions))
    columns = [output.additions[score] for score in scores]
    ranked = _ranked(output)
    groups = [(name, [name]) for name in ranked[:_MOST_SHOWN]]
    if rest := ranked[_MOST_SHOWN:]:
        groups.append((counted(len(rest), "other"), rest))
    rows: list[tuple[str, ...]] = [("", *scores)] if output.score_kind == "average" else []
    for title, names in [*groups, ("(the rules' constants)", [_CONSTANT])]:
        parts = [[column[name] for name in names if name in column] for column in columns]
        totals = (Span(sum(p.low for p in spans), sum(p.high for p in spans)) for spans in parts)
        rows.append((title, *map(_text, totals)))
    return rows


def minor_inputs(outputs: list[OutputFacts]) -> set[str]:
    """Those that `addition_rows` sums up as "others" wherever they add to a score."""
    rankings = [_ranked(output) for output in outputs]
    named = {name for ranked in rankings for name in ranked[:_MOST_SHOWN]}
    return {name for ranked in rankings for name in ranked} - named


def _ranked(output: OutputFacts) -> list[str]:
    sizes: dict[str, float] = {}
    for score in _leading(output, list(output.additions)):
        for name, part in output.additions[score].items():
            sizes[name] = max(sizes.get(name, 0), abs(part.low), abs(part.high))
    return sorted((name for name in sizes if name != _CONSTANT), key=lambda name: -sizes[name])


def _leading(output: OutputFacts, names: list[str]) -> list[str]:
    return sorted(names, key=lambda name: -output.scores[name].high)[:2]


def _text(span: Span | None) -> str:
    return "" if span is None else span_text(span, lambda n: f"{n:+.3g}" if abs(n) < 100 else f"{n:+.0f}")
