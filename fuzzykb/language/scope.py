"""The names that a file declares, and the complaints made while reading it."""

import math
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from lark import Token

from fuzzykb.language.source import Fix, Problem
from fuzzykb.language.spelling import offers_for
from fuzzykb.language.syntax import Syntax
from fuzzykb.language.tokens import Branch, Part, label_of, spelt, text_of, tokens_in
from fuzzykb.model import Input, Label, Variable
from fuzzykb.model.cells import CategoryFinder
from fuzzykb.model.names import name_key, show
from fuzzykb.model.shorthands import Named
from fuzzykb.units import Substance


def parts_of(branch: Branch) -> list[Any]:
    """A branch's children. The grammar fixes their kinds, which a type checker can't see."""
    return branch.children


def replacing(part: Part, text: str) -> Fix:
    tokens = tokens_in(part)
    return Fix("replace", tokens[0].start_pos or 0, tokens[-1].end_pos or 0, text)


class Scope:
    """A lookup that fails complains and gives None, so that reading goes on to find every error."""

    def __init__(self, syntax: Syntax, text: str) -> None:
        self._text = text
        self.problems = list(syntax.problems)
        self.variables: dict[str, Variable] = {}
        self.substances: dict[str, Substance] = {}
        # Each named condition: its statement until it is first needed, and None while it is being read.
        self.conditions: dict[str, Named | Branch | None] = {}
        self.doubtful = set(syntax.doubtful)
        # A file that this one uses could not be read, so any name may have been declared there.
        self.is_incomplete = False
        self._first_lines: dict[tuple[object, str], int | None] = {}
        self._finders: dict[str, CategoryFinder] = {}

    def complain(
        self, part: Part, message: str, fixes: Iterable[Fix] = (), undeclared: tuple[str, ...] = ()
    ) -> None:
        first, *rest = tokens_in(part)
        last = next((token for token in reversed(rest) if token.line == first.line), first)
        width = (last.end_pos or 0) - (first.start_pos or 0)
        self.problems.append(
            Problem(first.line or 1, first.column or 1, width, message.strip(), tuple(fixes), undeclared)
        )

    def unknown(
        self,
        part: Part,
        message: str,
        options: Iterable[Label],
        what: str = "The choices are",
        undeclared: tuple[str, ...] = (),
    ) -> None:
        """Complain of an undeclared word, unless a damaged statement may have declared it."""
        word = label_of(part)
        if name_key(word) not in self.doubtful and not self.is_incomplete:
            # A flood of errors needs no slow search for each one's nearest name.
            advice, offers = offers_for(word, list(options) if len(self.problems) < 200 else [], what)
            fixes = [replacing(part, spelt(offer)) for offer in offers]
            self.complain(part, f"{message} {advice}", fixes, undeclared)

    def is_first(self, part: Part, family: object, name: Label, what: str) -> bool:
        """Whether a name is new to its family; a second use is a complaint."""
        key = (family, name_key(name))
        if key in self._first_lines:
            self.complain(part, f"{what} is already given on line {self._first_lines[key]}.")
            return False
        self._first_lines[key] = tokens_in(part)[0].line
        return True

    @staticmethod
    def line_of(part: Part) -> int:
        return tokens_in(part)[0].line or 1

    def number(self, part: Part) -> float:
        value = float(part if isinstance(part, Token) else label_of(part))
        if math.isinf(value):
            self.complain(part, "This number is too large.")
            return 1.0
        return value

    def check_commas(self, items: list[Part], only_thousands: bool = False) -> None:
        """In a list that has spaces elsewhere, `1,5` is more likely one number than two."""
        ends = [(tokens[0], tokens[-1]) for tokens in map(tokens_in, items)]
        is_spaced = " " in self._text[ends[0][0].start_pos : ends[-1][1].end_pos]
        for (_, left), (right, _) in pairwise(ends):
            written = self._text[left.start_pos : right.end_pos]
            if re.fullmatch(r"[1-9]\d{0,2},\d{3}" if only_thousands else r"\d+,\d+", written) and (
                is_spaced or only_thousands
            ):
                advice = "If it is one, write it with a decimal point and no separators; if two, add a space."
                self.complain(left, f'"{written}" could be one number or two. {advice}')

    def variable(self, token: Token, kind: type[Variable] = Variable) -> Any:
        """The declared variable of this kind, or None."""
        name = text_of(token)
        found = self.variables.get(name_key(name))
        if isinstance(found, kind):
            return found
        noun = kind.__name__.lower()
        options = (variable.name for variable in self.variables.values() if isinstance(variable, kind))
        problem = "is not declared" if kind is Variable else f"is not an {noun}"
        if name_key(name) in self.conditions:
            self.complain(token, f'"{name}" is a condition. Use it alone, as in "if {name} then".')
            return None
        could_be_input = found is None and issubclass(Input, kind)
        self.unknown(
            token, f'"{name}" {problem}.', options, f"The {noun}s are", (name,) if could_be_input else ()
        )
        return None

    def find_category(self, variable: Variable, word: Label) -> Label | None:
        if variable.name not in self._finders:
            self._finders[variable.name] = CategoryFinder(variable.categories)
        position = self._finders[variable.name].find(word)
        return None if position is None else variable.categories[position].label

    def category(self, variable: Variable, part: Part) -> Label | None:
        """The declared word for a category that is given by its word or its code."""
        word = label_of(part)
        label = self.find_category(variable, word)
        if label is None:
            options = [category.label for category in variable.categories]
            self.unknown(part, f'{variable.name} can\'t be "{show(word)}".', options)
        return label
