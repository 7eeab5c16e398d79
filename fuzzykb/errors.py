"""The errors for anything that the user can put right."""

import re
from typing import NamedTuple

# Messages name an option as the command spells it. Python's keyword has underscores, or is listed here.
_OPTION = re.compile(r"(?<![\w\"'-])--[a-z]+(?:-[a-z]+)*")
_KEYWORDS = {"--column": "columns", "--unit": "units", "--from": "start"}


class Place(NamedTuple):
    """Where a fault lies, as far as that is known. Lines and rows count from 1.

    `column` is a table's column, or the name under which one patient's value was given. `pointer` leads to an
    element of a health record.
    """

    file: str | None = None
    line: int | None = None
    row: int | None = None
    column: str | None = None
    pointer: str | None = None


class FuzzyKBError(ValueError):
    """Bad input or usage. The message is for the person who gave it; `code` and `place` are for programs."""

    code = "bad_input"

    def __init__(
        self,
        message: str,
        *,
        file: object = None,
        line: int | None = None,
        row: int | None = None,
        column: object = None,
        pointer: str | None = None,
    ) -> None:
        super().__init__(message)
        self.place = Place(_name(file), line, row, _name(column), pointer)
        # Only a traceback shows a note, so only a caller in Python sees this one.
        if options := dict.fromkeys(_OPTION.findall(message)):
            self.add_note(f"In Python: {', '.join(f'{own} is {_keyword(own)}=' for own in options)}")


def _name(thing: object) -> str | None:
    return None if thing is None else str(thing)


def option_for(keyword: str) -> str:
    """A keyword of Python's, as the command spells it."""
    options = {own: option for option, own in _KEYWORDS.items()}
    return options.get(keyword) or f"--{keyword.replace('_', '-')}"


def _keyword(option: str) -> str:
    return _KEYWORDS.get(option) or option.removeprefix("--").replace("-", "_")


class OptionError(FuzzyKBError):
    """An option or argument has a bad value, or contradicts another."""

    code = "bad_option"


class FileError(FuzzyKBError):
    """A file or folder can't be read or written, or is not to be replaced."""

    code = "bad_file"


class TableError(FuzzyKBError):
    """A file can't be read as a table of patients."""

    code = "bad_table"


class ColumnError(FuzzyKBError):
    """A column is absent, or it is not clear which one is meant or what it holds."""

    code = "bad_column"


class UnknownInputError(ColumnError):
    """One patient has a value under a name that is no input's."""

    code = "unknown_input"


class RepeatedInputError(ColumnError):
    """One patient has two values for an input."""

    code = "repeated_input"


class UnitError(FuzzyKBError):
    """A stated unit can't be converted, or two statements disagree."""

    code = "bad_unit"


class CellError(FuzzyKBError):
    """A label, time or other cell that the job can't do without is blank or can't be read."""

    code = "bad_value"


class RulesError(FuzzyKBError):
    """A rule file can't be loaded, or doesn't suit the job."""

    code = "bad_rules"


class LearningError(FuzzyKBError):
    """The table holds too little to learn or measure what was asked."""

    code = "cannot_learn"


class LimitError(FuzzyKBError):
    """The input is past a stated limit of size or nesting."""

    code = "too_large"


class SetupError(FuzzyKBError):
    """An extra, a program, a port or a cluster is not to be had."""

    code = "unavailable"
