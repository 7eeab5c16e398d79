"""An explanation's facts arranged as titled sections, for the terminal and the notebook alike."""

from dataclasses import dataclass, field

from fuzzykb.explanation.additions import addition_rows, has_long_formulas, minor_inputs, weight_rows
from fuzzykb.explanation.facts import ConclusionFacts, ConditionFacts, OutputFacts, RuleFacts, ValueFacts
from fuzzykb.explanation.merging import merging_rows
from fuzzykb.explanation.numbers import degree_text, number_text, percent_text, points_text, span_text
from fuzzykb.model import Reasoning
from fuzzykb.model.names import counted, show
from fuzzykb.model.rulebase import OTHERWISE

Row = tuple[str, ...]

_BLENDING = (Reasoning.SUGENO, Reasoning.MAMDANI)

_MOST_VALUES = 20


@dataclass(frozen=True)
class Section:
    """Rows line up as columns, except a row of one cell, which is a sentence. A page shows their `headings`."""

    title: str
    rows: list[Row] = field(default_factory=list)
    headings: Row = ()


def arrange(
    values: list[ValueFacts], applies: ConditionFacts | None, outputs: list[OutputFacts], every_rule: bool
) -> list[Section]:
    leading = leading_outputs(outputs)
    sections = [Section(output.sentence, _advice_rows(output)) for output in leading]
    values = [value for value in values if value.kind != "points"]
    sections.append(Section("Patient", _patient_rows(values, set() if every_rule else minor_inputs(outputs))))
    if applies and (applies.degree.low < 1 or every_rule):
        sections.append(Section("These rules apply", _condition_rows(applies, "when")))
    earlier = [output for output in outputs if not output.is_final]
    # With the rules of several earlier steps, it would not fit a screen. A sum keeps its points.
    brief = [
        o
        for o in earlier
        if earlier[1:] and not every_rule and (o.reasoning != Reasoning.POINTS or o.answer == 0)
    ]
    for output in sorted((o for o in outputs if o not in brief), key=lambda output: not output.is_final):
        if output not in leading:
            sections.append(Section(f"Earlier step: {output.sentence}"))
        sections += _output_sections(
            output, every_rule, f" for {output.label or output.name}" * (len(outputs) > 1)
        )
    if brief := [output for output in brief if output not in leading]:
        sections.append(Section("Earlier steps (--all shows their rules)", [(o.sentence,) for o in brief]))
    for output in (output for output in outputs if output.is_final and output.unknowns):
        rows: list[Row] = [
            (f"{fact.label or fact.name} {fact.problem}. {fact.effect}",) for fact in output.unknowns
        ]
        sections.append(
            Section("Unknown values" + f" for {output.label or output.name}" * (len(outputs) > 1), rows)
        )
    return sections


def leading_outputs(outputs: list[OutputFacts]) -> list[OutputFacts]:
    """A class is often a band of a score, and the score is what people ask for first."""
    classes = [o for o in outputs if o.is_final and o.score_kind != "value"]
    numbers = [o for o in outputs if o.score_kind == "value"]
    # An open step must not bury a plain answer.
    is_plain = all(o.answer is not None and not o.advice for o in classes)
    first = [o for o in numbers[:1] if classes and (o.answer is not None or not is_plain)]
    score = [o for o in numbers if o.name == "score"] or first
    if not classes and any(o.event for o in numbers):  # its points mean little beside the risk itself
        score = []
    return [o for o in outputs if o.is_final or o.advice or o in score]


def _advice_rows(output: OutputFacts) -> list[Row]:
    urgency = f" ({output.urgency})" if output.urgency not in (None, "info") else ""
    return [(f"Advice{urgency}: {output.advice}",)] if output.advice else []


def _patient_rows(values: list[ValueFacts], minor: set[str]) -> list[Row]:
    """A value that is unknown or assumed, or that has terms, is never left out."""
    shown = [v for v in values if v.name not in minor or v.terms or v.note or v.value is None]
    if len(shown) == len(values) or len(values) <= _MOST_VALUES:
        return [value_row(value) for value in values]
    rest = counted(len(values) - len(shown), "smaller input")
    return [*map(value_row, shown), (f"Not shown: {rest}. --all shows every value.",)]


def value_row(facts: ValueFacts) -> Row:
    unit = f" {facts.unit}" if facts.unit else ""
    if facts.converted and (facts.bounds or facts.value is not None) and facts.note != "assumed":
        used = span_text(facts.bounds) if facts.bounds else number_text(float(facts.value or 0))
        text = f"{used}{unit} (given as {facts.given})"
    elif facts.value is not None:
        computed = facts.kind != "input" and isinstance(facts.value, float)
        text = (
            number_text(float(facts.value)) if computed else facts.value_label or show(facts.value)
        ) + unit
        text += f" ({facts.note})" if facts.note else ""
    elif facts.bounds:
        text = facts.given or span_text(facts.bounds)
        if text[-1:].isdigit() or (not facts.given and text != "unknown"):
            text += unit
        if facts.kind != "input" and text != "unknown":  # or it would pass for a measured range
            text = f"unknown ({text})"
    else:
        text = f"{facts.given[:30]} ({facts.note})" if facts.given else str(facts.note)
    # Of a long partition, the terms that don't hold at all are only noise.
    terms = {
        name: span for name, span in facts.terms.items() if span.high or len(facts.terms) < 3
    } or facts.terms
    if len(terms) > 4:  # gaussians never reach 0
        terms = dict(sorted(terms.items(), key=lambda item: -item[1].high)[:3])
    return (
        facts.label or facts.name,
        text,
        facts.row or ", ".join(f"{name} {span_text(span, degree_text)}" for name, span in terms.items()),
    )


def _output_sections(output: OutputFacts, every_rule: bool, suffix: str) -> list[Section]:
    by_name = {rule.name: rule for rule in output.rules}
    shown = [by_name[name] for name in dict.fromkeys([*output.key_rules, *(by_name if every_rule else ())])]
    if output.formula:
        parts: list[Row] = [(f"  {text}", span_text(span)) for text, span in output.parts.items()]
        sections = [Section(f"Formula{suffix}", [(f"{output.name} = {output.formula}",), *parts])]
    elif output.reasoning == Reasoning.POINTS and shown:
        points = [row for rule in shown for row in _points_rows(rule)]
        sections = [Section(f"Points{suffix}", points, ("Rule", "Condition", "Holds", "Points"))]
    elif has_long_formulas(output) and output.scores and output.rule != OTHERWISE and not every_rule:
        shown = [rule for rule in output.rules if rule.name != OTHERWISE]
        sections = [Section(f"Rules and their scores{suffix}", weight_rows(output, shown))]
    else:
        sections = [Section(_rule_title(rule, output), _rule_rows(rule)) for rule in shown if not rule.row]
        if rows := sorted((rule for rule in shown if rule.row), key=lambda rule: rule.line):
            lines: list[Row] = [(f"{r.row}", r.conclusions[0].text, f"(line {r.line})") for r in rows]
            sections.append(Section(f"Table{suffix}", [*lines, *_because(rows[0], "")]))
    if output.merging and output.merging.strengths:
        sections.append(Section(f"Terms merged{suffix}", merging_rows(output.merging)))
    if output.additions:
        sections.append(Section(f"What each input adds{suffix or ' to the score'}", addition_rows(output)))
    closing = [output.comparison] if output.comparison and output.is_final else []
    if output.score_kind == "probability" and output.scores:
        # A class such as "2" would run into the figure after it.
        form = "{1} for {0}" if any(name[-1:].isdigit() for name in output.scores) else "{0} {1}"
        chances = (form.format(name, span_text(span, percent_text)) for name, span in output.scores.items())
        closing.append(f"Probabilities: {', '.join(chances)}.")
    elif output.answer is None and output.score_kind in ("strength", "points", "average") and output.scores:
        spell = degree_text if output.score_kind == "strength" else number_text
        closing.append(
            f"Scores: {', '.join(f'{name} {span_text(s, spell)}' for name, s in output.scores.items())}."
        )
    active = [rule for rule in output.rules if rule.firing.high and rule.condition and rule not in shown]
    if active and output.key_rules and output.reasoning in (Reasoning.POINTS, *_BLENDING):
        closing.append(f"Not shown: {counted(len(active), 'smaller rule')}. --all shows every rule.")
    return [*sections, *([Section("", [(sentence,) for sentence in closing])] if closing else [])]


def _rule_title(rule: RuleFacts, output: OutputFacts) -> str:
    if rule.name == output.rule and output.reasoning not in _BLENDING and rule.firing.low:
        role = "Deciding rule"
    elif rule.name == output.rival:
        role = "Best rule for another class"
    elif rule.name in output.key_rules and (output.answer is None or rule.firing.is_open):
        role = "Nearest rule" if output.status == "no_rule" else "Rule in play"
    else:
        role = "Rule"
    return f"{role}: {rule.name} (line {rule.line})"


def _condition_rows(condition: ConditionFacts, lead: str, indent: str = "", inner: bool = False) -> list[Row]:
    if not condition.parts:
        return [(indent + f"{lead} {condition.text}".lstrip(), span_text(condition.degree, degree_text))]
    rows: list[Row] = []
    counts = condition.joiner not in ("and", "or")
    if counts or inner:
        group = condition.joiner if counts else "all of" if condition.joiner == "and" else "any of"
        rows.append((indent + f"{lead} {group}".lstrip(), span_text(condition.degree, degree_text)))
        leads, indent = [""] * len(condition.parts), indent + "    "
    else:
        leads = [lead, *[str(condition.joiner)] * (len(condition.parts) - 1)]
    for part, word in zip(condition.parts, leads, strict=True):
        rows += _condition_rows(part, word, indent, True)
    return rows


def _rule_rows(rule: RuleFacts) -> list[Row]:
    rows = _condition_rows(rule.condition, "if") if rule.condition else []
    for at, conclusion in enumerate(rule.conclusions):
        lead = (
            "and" if at else "then" if rule.condition else OTHERWISE if rule.name == OTHERWISE else "always"
        )
        rows.append((f"{lead} {conclusion.text}", _working(rule, conclusion)))
    if rule.share is not None:
        share = percent_text(rule.share) if 0 < rule.share < 1 else f"{rule.share:.0%}"
        rows.append((f"It carries {share} of the weight.",))
    return rows + _because(rule, "")


def _working(rule: RuleFacts, conclusion: ConclusionFacts) -> str:
    firing = span_text(rule.firing, degree_text)
    if conclusion.amount is None:
        return f"firing {firing}" if rule.condition else ""
    if conclusion.weight is None:
        return span_text(conclusion.amount)
    strength = f"strength {span_text(conclusion.amount, degree_text)}"
    return f"{strength} = firing {firing} x {show(conclusion.weight)}" if rule.condition else strength


def _points_rows(rule: RuleFacts) -> list[Row]:
    is_partial = rule.firing.low < 1 and (rule.firing.low, rule.firing.high) != (0, 1)
    gains = ", ".join(
        f"{span_text(c.amount, points_text)}"
        + (f" of {show(c.weight)}" if is_partial and c.weight is not None else "")
        + (f" for {show(c.label)}" if c.label is not None else "")
        if c.amount
        else c.text
        for c in rule.conclusions
    )
    always = OTHERWISE if rule.name == OTHERWISE else "always"
    if rule.conclusions[0].weight is None and rule.conclusions[0].label is None:  # its points are a formula
        always = rule.conclusions[0].text
    first, *rest = _condition_rows(rule.condition, "if") if rule.condition else [(rule.row or always, "")]
    return [
        (f"{rule.label or rule.name} (line {rule.line})", *first, gains),
        *(("", *row, "") for row in rest),
        *_because(rule, "  "),
    ]


def _because(rule: RuleFacts, indent: str) -> list[Row]:
    return [(f'{indent}because "{rule.because}"',)] if rule.because else []
