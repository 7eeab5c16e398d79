"""A model as a rule file."""

import textwrap
from collections.abc import Sequence
from typing import cast

from fuzzykb.language.phrases import conclusion_text, condition_text, formula_text, shape_text, summands
from fuzzykb.language.tokens import quoted, spelt
from fuzzykb.language.versions import format_needed
from fuzzykb.language.wrapping import wrap
from fuzzykb.model import (
    And,
    Case,
    Category,
    Condition,
    Expectation,
    Formula,
    Input,
    Label,
    Let,
    Output,
    Rule,
    RuleBase,
    Status,
    Variable,
)
from fuzzykb.model.names import printable, show, span_words
from fuzzykb.model.rulebase import OTHERWISE
from fuzzykb.units import Substance

WIDTH = 100


def write_model(model: RuleBase) -> str:
    heading = [*_comment(model.comment), f"format {format_needed(model)}"]
    if model.about:
        heading += about_lines(model.about)
    blocks = [heading]
    if model.applies:
        blocks.append(applies_lines(model.applies))
    blocks += map(substance_lines, model.substances)
    blocks += [variable_lines(variable) for variable in model.variables.values()]
    blocks += [rule_lines(rule, model) for rule in (*model.rules, *model.defaults)]
    blocks += [case_lines(case) for case in model.cases]
    return "\n\n".join("\n".join(fitted(block)) for block in blocks) + "\n"


def fitted(lines: list[str]) -> list[str]:
    """A statement's lines, with the long ones broken."""
    return [part for line in "\n".join(lines).split("\n") for part in wrap(line, WIDTH)]


def about_lines(fields: Sequence[tuple[str, str]]) -> list[str]:
    return ["about", *(f"  {field} {quoted(text)}" for field, text in fields)]


def applies_lines(condition: Condition) -> list[str]:
    return [f"applies when {condition_text(condition)}"]


def _comment(text: str) -> list[str]:
    lines = [line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, WIDTH - 2)]
    return [f"# {printable(line)}" for line in lines]


def substance_lines(substance: Substance) -> list[str]:
    lines = [f"substance {spelt(substance.name)}"]
    for equivalence in substance.equivalences:
        left, right = map(quoted, equivalence.units)
        pairs = (f"{show(x)} {left} is {show(y)} {right}" for x, y in equivalence.pairs)
        lines.append(f"  where {' and '.join(pairs)}")
    if substance.loinc:
        lines.append(f"  loinc {', '.join(map(quoted, substance.loinc))}")
    return lines


def variable_lines(variable: Variable) -> list[str]:
    name = spelt(variable.name)
    if isinstance(variable, Let):
        words = [f"let {name} = {_folded(variable.formula)}"]
    else:
        words = [f"{'input' if isinstance(variable, Input) else 'output'} {name}"]
    if variable.unit is not None:
        words.append(f"unit {quoted(variable.unit)}")
    if isinstance(variable, Input) and variable.measures:
        words.append(f"measures {spelt(variable.measures.name)}")
    if variable.categories:
        words.append(f"one of {', '.join(map(_category, variable.categories))}")
    if isinstance(variable, Input | Output) and variable.range:
        words.append(f"range {span_words(variable.range)}")
    if isinstance(variable, Input):
        words += _input_clauses(variable)
    elif isinstance(variable, Output):
        words += _output_clauses(variable)
    width = max((len(spelt(term.name)) for term in variable.terms), default=0)
    terms = [f"  term {spelt(term.name):<{width}} = {shape_text(term)}" for term in variable.terms]
    limits = _limit_lines(variable) if isinstance(variable, Input) else []
    return [*_comment(variable.comment), " ".join(words), *limits, *terms]


def _folded(formula: Formula) -> str:
    """A long sum gets a line for each of its parts."""
    text = formula_text(formula)
    return "\n    ".join(summands(formula)) if len(text) > WIDTH else text


def _category(category: Category) -> str:
    return spelt(category.label) + ("" if category.code is None else f" = {spelt(category.code)}")


def _input_clauses(variable: Input) -> list[str]:
    clauses = []
    if variable.missing:
        clauses.append(f"missing {', '.join(map(_cell, variable.missing))}")
    if variable.assume is not None:
        clauses.append(f"assume {spelt(variable.assume) if variable.categories else show(variable.assume)}")
    if variable.usually:
        clauses.append(f"usually {usual_words(variable)}")
    if variable.optional:
        clauses.append("optional")
    return clauses


def usual_words(variable: Input) -> str:
    return _labels(variable.usually) if variable.categories else " to ".join(map(show, variable.usually))


def _labels(labels: Sequence[Label]) -> str:
    return ", ".join(map(spelt, labels))


def _limit_lines(variable: Input) -> list[str]:
    if not variable.seen:
        return []
    classes = [f", and {span_words((low, high))} in {spelt(label)}" for label, low, high in variable.seen_in]
    sides = {"lower": variable.lower_suggests, "higher": variable.higher_suggests}
    return [
        f"  seen {span_words(variable.seen)}{''.join(classes)}",
        *(f"  {side} suggests {_labels(labels)}" for side, labels in sides.items() if labels),
    ]


def _output_clauses(output: Output) -> list[str]:
    clauses = [f"by {output.reasoning}"]
    if output.doubling:
        clauses.append(f"doubling odds every {show(output.doubling)}")
    if output.tolerance is not None:
        clauses.append(f"assumed within {show(output.tolerance)}")
    if output.positive is not None:
        clauses.append(f"\n  positive {spelt(output.positive)}")
    for way, names in (("rises", output.rises_with), ("falls", output.falls_with)):
        if names:
            clauses.append(f"\n  {way} with {_labels(names)}")
    if output.threshold:
        clauses.append(
            f"\n  choose {spelt(output.threshold[0])} from probability {show(output.threshold[1])}"
        )
    for step, options in output.choices.items():
        if output.operator(step) != options[0]:
            start = "" if step in ("and", "or") else "\n  "
            clauses.append(f"{start}using {output.operator(step)} for {step}")
    return [" ".join(clauses).replace(" \n", "\n")]


def rule_lines(rule: Rule, model: RuleBase) -> list[str]:
    default = rule.name == OTHERWISE
    conclusions = "\n    and ".join(
        conclusion_text(conclusion, cast(Output, model.variables[conclusion.output]), default)
        for conclusion in rule.conclusions
    )
    heading = f"rule {spelt(rule.name)}{' locked' * rule.locked}:"
    if default:
        lines = [f"{OTHERWISE} {conclusions}"]
    elif rule.condition is None:
        lines = [heading, f"  always {conclusions}"]
    else:
        premise = condition_text(rule.condition)
        if len(premise) > WIDTH - 5 and isinstance(rule.condition, And):
            premise = "\n    and ".join(condition_text(part, True) for part in rule.condition.parts)
        lines = [heading, f"  if {premise}", f"  then {conclusions}"]
    because = [] if rule.because is None else [f"  because {quoted(rule.because)}"]
    return [*_comment(rule.comment), *lines, *because]


def case_lines(case: Case) -> list[str]:
    cells = ", ".join(f"{spelt(name)} = {_cell(cell)}" for name, cell in case.cells)
    return [f"case {quoted(case.name)}: {cells}".rstrip(), *map(_expectation, case.expectations)]


def _cell(cell: Label | None) -> str:
    return "missing" if cell is None else show(cell) if isinstance(cell, float) else spelt(cell)


def _expectation(expectation: Expectation) -> str:
    if expectation.status is not None:
        ending = f"is {expectation.status.word}"
    elif expectation.label is not None:
        label = expectation.label
        like_status = isinstance(label, str) and label.lower() in (status.word for status in Status)
        ending = f"is {quoted(show(label)) if like_status else spelt(label)}"
    else:
        ending = f"= {show(expectation.number)}"
        ending += "" if expectation.within is None else f" within {show(expectation.within)}"
    return f"  expect {spelt(expectation.output)} {ending}"
