"""Whether a column is a measurement, a set of categories, or no use to a learner."""

import re
from enum import StrEnum

from fuzzykb.tables.columns import name_words
from fuzzykb.tables.identifiers import is_date
from fuzzykb.tables.profiles import ColumnProfile

# More distinct words than this are free text, unless the user says otherwise.
USUAL_CATEGORIES = 50
FEW_VALUES = 10
_LONGEST_CATEGORY = 80
_TEXT_NAME = re.compile(r"(.* )?(notes?|comments?|remarks?|free text|narrative)")
_PERSONAL_NAME = re.compile(
    r"(.* )?(e ?mail|(tele)?phone( number| no)?|address|post(al)? ?code|zip( ?code)?)"
    r"|dob|date of birth|birth ?date|(doctor|physician|clinician|surgeon|nurse|mother|father)( s)? name"
)


class Kind(StrEnum):
    """The last five read as a reason for leaving a column out."""

    NUMERIC = "numeric"
    CATEGORICAL = "categorical"
    IDENTIFIER = "an identifier"
    TEXT = "free text or personal details"
    DATE = "dates"
    CONSTANT = "the same in every row"
    EMPTY = "empty"

    @property
    def usable(self) -> bool:
        return self in (Kind.NUMERIC, Kind.CATEGORICAL)


def holds_numbers(column: ColumnProfile) -> bool:
    """Whether any words in the column are strays among numbers."""
    levels, words = len(column.levels), column.words
    if not levels or not words:
        return bool(levels)
    if levels > FEW_VALUES:
        return len(column.ordered) >= column.word_rows or levels > 2 * len(words) or _all_limits(column)
    # Grades such as 1, 2, 3a and 3b are categories, but `unknown` beside 1, 2 and 3 is a stray.
    if len(words) == 1 and not re.search(r"\d", str(next(iter(words)))):
        return levels > 1
    return column.word_rows <= max(1, 0.05 * len(column.ordered))


def kind_of(column: ColumnProfile) -> Kind:
    """What a column that is not an identifier holds. The user's word overrules all but no variety."""
    distinct = len(column.levels) + len(column.words)
    if not distinct:
        return Kind.EMPTY
    if "categorical" in column.asked:
        return Kind.CATEGORICAL
    if "numeric" in column.asked:
        return Kind.NUMERIC
    kept = "keep" in column.asked
    if not kept and distinct > 2 and _PERSONAL_NAME.fullmatch(name_words(column.name)):
        return Kind.TEXT
    if holds_numbers(column):
        if len(column.levels) == 1:
            return Kind.CONSTANT
        coded = len(column.levels) == 2 and column.whole and "zero-missing" not in column.asked
        listed = column.ordered_categories and len(column.levels) <= USUAL_CATEGORIES
        return Kind.CATEGORICAL if coded or listed else Kind.NUMERIC
    if kept:
        return Kind.CATEGORICAL
    if 2 * sum(word.rows for key, word in column.words.items() if is_date(key)) > column.word_rows:
        return Kind.DATE
    return Kind.TEXT if _is_free_text(column, distinct) else Kind.CATEGORICAL


def _all_limits(column: ColumnProfile) -> bool:
    return all(str(key)[0] in "<>≤≥" for key in column.words)


def _is_free_text(column: ColumnProfile, distinct: int) -> bool:
    filled = len(column.ordered) + column.word_rows
    long_rows = sum(word.rows for key, word in column.words.items() if len(str(key)) > _LONGEST_CATEGORY)
    return (
        distinct > USUAL_CATEGORIES
        or (distinct == filled and len(column.numbers) > 2)
        or (distinct > 5 and 2 * distinct > filled)
        or 2 * long_rows > filled
        or bool(_TEXT_NAME.fullmatch(name_words(column.name)))
    )
