"""A text's errors, each with the fixes to click: the language's own, and declarations from the table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzykb.errors import FuzzyKBError
from fuzzykb.language import Problem, RuleFileError
from fuzzykb.language.insertions import INPUTS, Insertions
from fuzzykb.language.phrases import shape_text
from fuzzykb.language.source import Fix
from fuzzykb.language.tokens import spelt
from fuzzykb.language.variable_lines import variable_lines
from fuzzykb.model import Category, Input
from fuzzykb.model.names import name_key, nearest, show
from fuzzykb.workbench.declarations import terms_for
from fuzzykb.workbench.edits import changes_for
from fuzzykb.workbench.table import PatientTable

Offer = tuple[str, list[Fix]]

# Later errors get theirs as the first are mended, since each may mean reading a column.
_ERRORS_WITH_FIXES = 10


class QuickFixes:
    """`columns` names the table's columns that no input reads."""

    def __init__(self, error: RuleFileError, table: PatientTable | None, columns: Sequence[str]) -> None:
        self._error, self._table, self._columns = error, table, columns
        self._insertions = Insertions(error.source)

    def errors(self) -> list[dict[str, Any]]:
        return [self._described(p, at < _ERRORS_WITH_FIXES) for at, p in enumerate(self._error.problems)]

    def _described(self, problem: Problem, has_fixes: bool) -> dict[str, Any]:
        message, offers = problem.message, [(_label(fix), [fix]) for fix in problem.fixes]
        if has_fixes and len(problem.undeclared) == 2:
            terms = list(self._terms(*problem.undeclared))
            # "low" is no slip for "high", so the opposite word must not be the first thing to click.
            is_slip = nearest(problem.undeclared[1], [fix.replacement for fix in problem.fixes])
            offers = [*offers, *terms] if is_slip else [*terms, *offers]
        elif has_fixes and problem.undeclared:
            name = problem.undeclared[0]
            from_table = list(self._from_table(problem, name))
            if from_table and name_key(name) in map(name_key, self._columns):
                message, offers = f'"{name}" is a column of the table, and is not declared yet.', from_table
            else:
                offers += [*from_table, *self._new_inputs(name)]
        elif has_fixes:
            offers += self._quoted_columns(problem)
        text = self._error.source.text
        fixes = [{"label": label, "changes": changes_for(text, own)} for label, own in offers if has_fixes]
        place = {"line": problem.line, "column": problem.column, "width": problem.width}
        return {**place, "message": message, "fixes": fixes}

    def _from_table(self, problem: Problem, name: str) -> Iterator[Offer]:
        column = nearest(name, self._columns)
        if column is None or self._table is None:
            return
        try:
            variable = self._table.input_for(column)
        except FuzzyKBError:
            return
        start = self._start_of(problem)
        renaming = Fix("replace", start, start + problem.width, spelt(variable.name))
        yield f"Declare the column “{column}”", [self._declaring(variable), renaming]

    def _start_of(self, problem: Problem) -> int:
        lines = self._error.source.lines[: problem.line - 1]
        return sum(len(line) + 1 for line in lines) + problem.column - 1

    def _quoted_columns(self, problem: Problem) -> Iterator[Offer]:
        """A heading such as alk.phos, typed as the table has it, is not one word without quotation marks."""
        text, at = self._error.source.text, self._start_of(problem)
        for column in map(show, self._table.frame.columns if self._table else ()):
            start = text.find(column, max(0, at - len(column) + 1), at + len(column))
            if start >= 0 and spelt(column) != column and text[start - 1] != '"':
                fix = Fix("replace", start, start + len(column), spelt(column))
                yield _label(fix), [fix]

    def _new_inputs(self, name: str) -> Iterator[Offer]:
        yield "Declare it as a number", [self._declaring(Input(name))]
        answers = (Category("yes"), Category("no"))
        yield "Declare it as yes or no", [self._declaring(Input(name, categories=answers))]

    def _declaring(self, variable: Input) -> Fix:
        return self._insertions.after(INPUTS, variable_lines(variable))

    def _terms(self, owner: str, name: str) -> Iterator[Offer]:
        """The word may mean either end, and only its author knows which."""
        variable = next((v for v in self._error.variables if v.name == owner), None)
        if not isinstance(variable, Input) or variable.origin or variable.is_date:
            return
        values = self._table.known_values(variable) if self._table else None
        if values is None or not len(values):
            span = np.array(variable.seen or variable.range or ())
            values = span if np.isfinite(span).all() else span[:0]
        for term in (term for term in terms_for(values) if term.name != "medium"):
            line = f"  term {spelt(name)} = {shape_text(replace(term, name=name))}"
            yield f"Add “{name}” for {term.name} values", [self._insertions.under(variable.line, [line])]


def _label(fix: Fix) -> str:
    return f"{'Start with' if fix.code == 'name_rule' else 'Write'} “{fix.replacement.strip()}”"
