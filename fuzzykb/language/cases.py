"""Reading `case` statements."""

from typing import Any

from lark import Token

from fuzzykb.errors import FuzzyKBError
from fuzzykb.language.histories import read_duration
from fuzzykb.language.rules import meant_word
from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.tokens import Branch, label_of, spelt, text_of
from fuzzykb.language.versions import NEWER_STATUSES
from fuzzykb.model import Case, Expectation, Input, Label, Output, Status
from fuzzykb.model.cells import CellReader, State
from fuzzykb.model.names import name_key, show
from fuzzykb.model.rulebase import Cells

_STATUSES = {status.word: status for status in Status}


def read_case(scope: Scope, statement: Branch) -> Case:
    keyword, name, *rest = parts_of(statement)
    scope.is_first(name, "case", text_of(name), f'A case named "{text_of(name)}"')
    read = [_read_expectation(scope, branch) for branch in rest if branch.data.startswith("expect")]
    expectations = tuple(filter(None, read))
    tests_bad_cells = any(expectation.status == Status.INVALID for expectation in expectations)
    history = []
    for duration, *own in (parts_of(branch) for branch in rest if branch.data == "earlier"):
        history.append((read_duration(scope, duration), _read_cells(scope, own, tests_bad_cells)))
        for derived, _ in history[-1][1]:
            if getattr(scope.variables[name_key(derived)], "window", None):
                scope.complain(
                    duration, f"{derived} is worked out from a history, so it can't be part of one."
                )
    cells = _read_cells(scope, [branch for branch in rest if branch.data == "cell"], tests_bad_cells)
    return Case(text_of(name), cells, expectations, keyword.line, tuple(history))


def _read_cells(scope: Scope, branches: list[Branch], tests_bad_cells: bool) -> Cells:
    cells = []
    for name, value in map(parts_of, branches):
        variable = scope.variable(name, Input)
        if variable and scope.is_first(
            name, parts_of(branches[0])[0].start_pos, variable.name, variable.name
        ):
            cell = _read_cell(value)
            try:
                # An unreadable word is far more often a typo than the point of the case.
                if CellReader(variable).read(cell)[1] == State.UNREADABLE and not tests_bad_cells:
                    _complain_of_cell(scope, variable, value, cell)
            except FuzzyKBError as error:
                scope.complain(value, f"In this case, {error}")
            cells.append((variable.name, cell))
    return tuple(cells)


def _read_cell(value: Any) -> Label | None:
    if isinstance(value, Token):
        return None if value.type == "MISSING" else label_of(value)
    if value.data == "censored":
        sign, number = parts_of(value)
        return f"{sign}{show(label_of(number))}"
    return label_of(value)


def _complain_of_cell(scope: Scope, variable: Input, value: Any, cell: Label | None) -> None:
    if variable.categories and getattr(value, "data", None) != "censored":
        scope.category(variable, value)
    elif show(cell).casefold() not in scope.doubtful:
        scope.complain(value, f'{variable.name} can\'t be "{show(cell)}".')


def _read_expectation(scope: Scope, branch: Branch) -> Expectation | None:
    keyword, name, value, *rest = parts_of(branch)
    output: Output | None = scope.variable(name, Output)
    if output is None:
        return None
    wants_class = branch.data == "expect_class"
    if wants_class and isinstance(value, Token) and value.type == "NAME" and value.lower() in _STATUSES:
        status = _STATUSES[value.lower()]
        if status not in NEWER_STATUSES or scope.find_category(output, str(value)) is None:
            return Expectation(output.name, status=status, line=keyword.line)
    if wants_class and output.categories:
        label = scope.find_category(output, label_of(value))
        if label is None:
            options = [*(category.label for category in output.categories), *_STATUSES]
            scope.unknown(value, f'{output.name} can\'t be "{show(label_of(value))}".', options)
        return Expectation(output.name, label, line=keyword.line)
    if wants_class or output.categories:
        ending = f"is {meant_word(scope, output, value)}" if output.categories else "= 0.5 within 0.01"
        scope.complain(value, f"Expect a status, or write as in: expect {spelt(output.name)} {ending}")
        return None
    within = scope.number(rest[0]) if rest and rest[0] else None
    if within is not None and within < 0:
        scope.complain(rest[0], "A tolerance can't be negative.")
    return Expectation(output.name, number=scope.number(value), within=within, line=keyword.line)
