"""Reading `table` statements."""

from typing import Any

from lark import Token

from fuzzykb.graph import RuleGraph
from fuzzykb.language.expressions import read_formula
from fuzzykb.language.rules import is_open_to_rules, read_because
from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.tokens import Branch, text_of
from fuzzykb.language.word_tests import is_graded
from fuzzykb.model import (
    Choice,
    Conclusion,
    Formula,
    Input,
    IsMissing,
    Label,
    Let,
    Number,
    Output,
    Reasoning,
    Ref,
    Rule,
    RuleBase,
    Variable,
)
from fuzzykb.model.expressions import children
from fuzzykb.model.lookup import LIMITS, Band, Row, Table
from fuzzykb.model.names import listed, name_key, show
from fuzzykb.model.variables import Origin

MOST_ROWS = 100

_TESTS = {"up_to": "up to", "listed": "is", "rest": "otherwise"}


def read_table(scope: Scope, statement: Branch) -> Table | None:
    keyword, name, subject_part, *rest = parts_of(statement)
    before, owner = len(scope.problems), scope.variables.get(name_key(text_of(name)))
    branches = [part for part in rest if part.data == "row"]
    clauses = {str(part.data): part for part in rest if part.data != "row"}
    if len(branches) < 2:
        scope.complain(name, "A table needs two rows or more.")
    if branches[MOST_ROWS:]:
        scope.complain(name, f"This is over the limit of {MOST_ROWS} rows.")
    if owner is None or branches[MOST_ROWS:]:
        return None
    if isinstance(owner, Output) and not _takes_classes(scope, owner, name, clauses):
        return None
    named = scope.variables.get(name_key(text_of(subject_part))) if _is_name(subject_part) else None
    by_category = named if named and named.categories else None
    if by_category and is_graded(by_category):
        scope.complain(
            subject_part, f"A class of {by_category.name} can be partly true, so it can't choose a row."
        )
    subject = Ref(by_category.name) if by_category else read_formula(scope, subject_part)
    if len(scope.problems) > before:
        return None
    rows = [_read_row(scope, branch, by_category, owner) for branch in branches]
    if len(scope.problems) == before:
        if by_category:
            _check_categories(scope, by_category, rows, branches)
        else:
            _check_bands(scope, rows, branches)
    target = _read_target(scope, clauses["adds"]) if "adds" in clauses else None
    if len(scope.problems) > before or any(row.formula is None and row.label is None for row in rows):
        return None
    return Table(owner.name, subject, tuple(rows), target, read_because(clauses.get("because")), keyword.line)


def _is_name(part: Any) -> bool:
    return isinstance(part, Token) and part.type != "NUMBER"


def _takes_classes(scope: Scope, output: Output, name: Token, clauses: dict[str, Branch]) -> bool:
    if output.reasoning != Reasoning.FIRST_MATCH:
        advice = 'For points, give the table a name of its own and write "adds to".'
        scope.complain(name, f'A table can decide only an output with classes, "by first match". {advice}')
        return False
    for kind in clauses.keys() - {"because"}:
        scope.complain(
            clauses[kind], f"This table gives a class of {output.name}, so it can't have this clause."
        )
    return scope.is_first(name, "table", output.name, f"A table for {output.name}")


def _read_target(scope: Scope, clause: Branch) -> str | None:
    output: Output | None = scope.variable(parts_of(clause)[1], Output)
    if output is None or not is_open_to_rules(scope, output, clause):
        return None
    if output.reasoning != Reasoning.POINTS or output.categories:
        scope.complain(clause, 'A table adds only to a numeric output "by points".')
    return output.name


def _read_row(scope: Scope, branch: Branch, by_category: Variable | None, owner: Variable) -> Row:
    head, result = parts_of(branch)
    test = _TESTS.get(head.data, str(head.data))
    values: list[Label | None] = []
    if test == "is" and by_category:
        values = [scope.category(by_category, word) for word in parts_of(head)]
    elif test in LIMITS and not by_category:
        values = [scope.number(parts_of(head)[0])]
    elif test != "otherwise":
        example = (
            '"is yes:", since it is for categories' if by_category else '"below 9:", since it is for a number'
        )
        scope.complain(head, f"A row of this table starts as in {example}.")
    known, line = tuple(value for value in values if value is not None), scope.line_of(branch)
    if not isinstance(owner, Output):
        return Row(test, known, read_formula(scope, result), line=line)
    if not isinstance(result, Token):
        scope.complain(result, f"A row of this table gives a class of {owner.name}.")
        return Row(test, known)
    if result.type == "NUMBER":
        return Row(test, known, label=scope.category(owner, Branch("number", [result])), line=line)
    return Row(test, known, label=scope.category(owner, result), line=line)


def _check_categories(scope: Scope, subject: Variable, rows: list[Row], branches: list[Branch]) -> None:
    left = dict.fromkeys(category.label for category in subject.categories)
    for row, branch in zip(rows, branches, strict=True):
        if not left:
            scope.complain(branch, "The rows above take every category, so this one is never reached.")
            return
        for word in row.values or list(left):
            if left.pop(word, "taken"):
                scope.complain(branch, f'"{show(word)}" already has a row.')
    if left:
        names = listed([f'"{show(word)}"' for word in left], "or")
        scope.complain(branches[-1], f'No row takes {names}. Add one, or end with "otherwise:".')


def _check_bands(scope: Scope, rows: list[Row], branches: list[Branch]) -> None:
    left = Band()
    for row, branch in zip(rows, branches, strict=True):
        if left.low == left.high:
            scope.complain(branch, "The rows above take every value, so this one is never reached.")
            return
        taken, left = left.split(row)
        if taken.low >= taken.high or left.low > left.high:
            way = '"below" and "up to" go from the smallest limit up, and "from" and "above" from the largest down'
            scope.complain(branch, f"This row overlaps an earlier one. Rows with {way}.")
            return
    if left.low != left.high:
        ends = left.words()
        values = (
            f"of exactly {show(left.low.number)}"
            if left.low.number == left.high.number
            else " and ".join(ends)
        )
        advice = (
            'Move a limit, or end with "otherwise:".'
            if ends[1:]
            else f'End with "{ends[0]}:" or "otherwise:".'
        )
        scope.complain(branches[-1], f"No row takes a value {values}. {advice}")


def _optional_subject(scope: Scope, table: Table) -> str | None:
    subject = scope.variables[name_key(table.subject.variable)] if isinstance(table.subject, Ref) else None
    return subject.name if isinstance(subject, Input) and subject.optional else None


def formula_of(scope: Scope, table: Table) -> Formula:
    """A test that was not done meets no row, and so gives 0."""
    name = _optional_subject(scope, table)
    return Choice(IsMissing(name), Number(0.0), table.formula()) if name else table.formula()


def rules_of(scope: Scope, table: Table) -> list[Rule]:
    rules, optional = [], _optional_subject(scope, table)
    for name, row in table.rule_rows().items():
        condition = table.condition(row) if row else None
        if row is table.rows[-1]:
            condition = IsMissing(optional, True) if optional else None
        if row:
            conclusion = Conclusion(table.name, row.label)
        else:
            conclusion = Conclusion(str(table.adds_to), formula=Ref(table.name))
        line = (row or table).line
        rules.append(
            Rule(name, condition, (conclusion,), table.because, line, locked=True, origin=Origin.TABLE)
        )
    return rules


def check_subjects(scope: Scope, graph: RuleGraph, statements: list[Branch]) -> None:
    """Every comparison on a formula that lacks a test is false, which would silently choose the last row."""
    places = {name_key(text_of(parts_of(s)[1])): parts_of(s)[2] for s in statements if s.data == "table"}
    for table in (table for table in graph.model.tables if not _optional_subject(scope, table)):
        if name := _optional_test_in(graph.model, table.subject):
            message = f"This formula needs {name}, which is optional. Use rules in place of a table."
            scope.complain(places[name_key(table.name)], message)


def _optional_test_in(model: RuleBase, formula: Formula) -> str | None:
    """One whose value the formula needs. A condition on it is simply false, and so does no harm."""
    pending, seen = [formula], set[str]()
    while pending:
        part = pending.pop()
        if not isinstance(part, Ref):
            pending += [child for child in children(part) if isinstance(child, Formula)]
        elif isinstance(variable := model.variables[part.variable], Input) and variable.optional:
            return variable.name
        elif isinstance(variable, Let) and variable.name not in seen:
            seen.add(variable.name)
            pending.append(variable.formula)
    return None
