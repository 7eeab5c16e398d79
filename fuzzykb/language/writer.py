"""A model as a rule file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar, cast

from fuzzykb.language.phrases import (
    conclusion_text,
    condition_text,
    row_result_text,
    row_test_text,
    table_text,
)
from fuzzykb.language.tokens import quoted, spelt
from fuzzykb.language.variable_lines import WIDTH, cell_text, comment_lines, variable_lines
from fuzzykb.language.versions import format_needed
from fuzzykb.language.wrapping import wrap
from fuzzykb.model import (
    And,
    Case,
    Condition,
    Expectation,
    Output,
    Rule,
    RuleBase,
    Status,
    Variable,
)
from fuzzykb.model.lookup import Table
from fuzzykb.model.names import show
from fuzzykb.model.rulebase import OTHERWISE, Cells, Use
from fuzzykb.model.shorthands import Named
from fuzzykb.model.variables import Origin
from fuzzykb.units import Substance

Declared = TypeVar("Declared", bound=Variable | Rule)


def write_model(model: RuleBase) -> str:
    heading = [*comment_lines(model.comment), f"format {format_needed(model)}"]
    if model.about:
        heading += about_lines(model.about)
    blocks = [heading]
    blocks += map(use_lines, model.uses)
    if applies := model.own_applies:
        blocks.append(applies_lines(applies))
    blocks += map(substance_lines, model.substances)
    blocks += map(variable_lines, written(model.variables.values()))
    blocks += map(condition_lines, model.conditions)
    blocks += _tables_and_rules(model)
    blocks += [rule_lines(rule, model) for rule in written(model.defaults)]
    blocks += [case_lines(case) for case in model.cases]
    return "\n\n".join("\n".join(fitted(block)) for block in blocks) + "\n"


def written(parts: Iterable[Declared]) -> Iterator[Declared]:
    """Those that have a statement of their own."""
    return (part for part in parts if part.origin is None)


def _tables_and_rules(model: RuleBase) -> Iterator[list[str]]:
    """A table stands where the rules that are made from it do."""
    places = {table.name: at for at, table in enumerate(model.tables)}
    done = 0
    for rule in model.rules:
        if rule.origin is None:
            yield rule_lines(rule, model)
        elif rule.origin == Origin.TABLE:
            end = places[model.table_rules[rule.name][0].name] + 1
            yield from (table_lines(table, model) for table in model.tables[done:end])
            done = end
    yield from (table_lines(table, model) for table in model.tables[done:])


def table_lines(table: Table, model: RuleBase) -> list[str]:
    heading, variable = f"table {table_text(table)}", model.variables[table.name]
    if variable.display is not None and not table.gives_classes:
        heading += f" label {quoted(variable.display)}"
    if variable.unit is not None and not table.gives_classes:
        heading += f" unit {quoted(variable.unit)}"
    because = [] if table.because is None else [f"  because {quoted(table.because)}"]
    tests = [f"{row_test_text(row)}:" for row in table.rows]
    width = max((len(test) for test in tests if len(test) < WIDTH // 2), default=0)
    rows = (
        f"  {test:<{width}} {row_result_text(row, table)}"
        for test, row in zip(tests, table.rows, strict=True)
    )
    return [heading, *because, *rows]


def condition_lines(named: Named) -> list[str]:
    label = "" if named.display is None else f" label {quoted(named.display)}"
    heading, text = f"condition {spelt(named.name)}{label}:", condition_text(named.parts[0])
    return [f"{heading} {text}"] if len(heading) + len(text) < WIDTH else [heading, f"  {text}"]


def use_lines(use: Use) -> list[str]:
    names = (spelt(own) if own == theirs else f"{spelt(theirs)} as {spelt(own)}" for theirs, own in use.names)
    return [f"use {', '.join(names)} from {spelt(use.file)}"]


def fitted(lines: list[str]) -> list[str]:
    """A statement's lines, with the long ones broken."""
    return [part for line in "\n".join(lines).split("\n") for part in wrap(line, WIDTH)]


def about_lines(fields: Sequence[tuple[str, str]]) -> list[str]:
    return ["about", *(f"  {field} {quoted(text)}" for field, text in fields)]


def applies_lines(condition: Condition) -> list[str]:
    return [f"applies when {condition_text(condition)}"]


def substance_lines(substance: Substance) -> list[str]:
    lines = [f"substance {spelt(substance.name)}"]
    for equivalence in substance.equivalences:
        left, right = map(quoted, equivalence.units)
        pairs = (f"{show(x)} {left} is {show(y)} {right}" for x, y in equivalence.pairs)
        lines.append(f"  where {' and '.join(pairs)}")
    if substance.loinc:
        lines.append(f"  loinc {', '.join(map(quoted, substance.loinc))}")
    return lines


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
        if len(premise) > WIDTH - 5 and type(rule.condition) is And:
            premise = "\n    and ".join(condition_text(part, True) for part in rule.condition.parts)
        lines = [heading, f"  if {premise}", f"  then {conclusions}"]
    because = [] if rule.because is None else [f"  because {quoted(rule.because)}"]
    return [*comment_lines(rule.comment), *lines, *because]


def case_lines(case: Case) -> list[str]:
    return [
        f"case {quoted(case.name)}: {_cells_text(case.cells)}".rstrip(),
        *(f"  {duration} earlier: {_cells_text(cells)}" for duration, cells in case.history),
        *map(_expectation, case.expectations),
    ]


def _cells_text(cells: Cells) -> str:
    return ", ".join(f"{spelt(name)} = {cell_text(cell)}" for name, cell in cells)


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
