"""Whether a column is a measurement, a set of categories, or no use to a learner."""

import re
from enum import StrEnum

import numpy as np

from fuzzykb.tables.columns import name_words
from fuzzykb.tables.profiling.identifiers import is_date
from fuzzykb.tables.profiling.profiles import FEW_VALUES, ColumnProfile
from fuzzykb.tables.profiling.record_numbers import is_rounded

# More distinct words than this are free text, unless the user says otherwise.
USUAL_CATEGORIES = 50
_LONGEST_CATEGORY = 80
# A measurement with three digits or more hardly repeats, where a diagnosis code has this many patients.
_PATIENTS_A_CODE = 8
_TEXT_NAME = re.compile(r"(.* )?(notes?|comments?|remarks?|free text|narrative)")
_PERSONAL_NAME = re.compile(
    r"(.* )?(e ?mail|(tele)?phone( number| no)?|address|post(al)? ?code|zip( ?code)?)"
    r"|dob|date of birth|birth ?date|(doctor|physician|clinician|surgeon|nurse|mother|father)( s)? name"
)
_CODE_NAME = re.compile(r"\b(icd\w*|drg|cpt|snomed|loinc|(diagnosis|diag|dx|procedure) code)\b")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi")
_GRADE = re.compile(rf"(?<![\w.,])(?:[a-z]?(\d)|({'|'.join(_ROMAN)}))(?!\w|[.,]\d)")


class Kind(StrEnum):
    """All but the first three read as a reason for leaving a column out."""

    NUMERIC = "numeric"
    CATEGORICAL = "categorical"
    CODES = "codes"
    IDENTIFIER = "an identifier"
    TEXT = "free text or personal details"
    FOLLOW_UP = "a follow-up time, which gives the outcome away"
    OUTCOME = "another outcome of the follow-up"
    COPY = "a copy of the target"
    SCATTERED = "categories that too few patients share"
    DATE = "dates"
    CONSTANT = "the same in every row"
    EMPTY = "empty"

    @property
    def usable(self) -> bool:
        return self in (Kind.NUMERIC, Kind.CATEGORICAL, Kind.CODES)


def holds_numbers(column: ColumnProfile) -> bool:
    """Whether any words in the column are strays among numbers, or results such as `<0.01`."""
    levels, strays = len(column.levels), column.strays
    if not levels or not strays:
        return bool(levels)
    stray_rows = sum(word.rows for word in strays.values())
    if levels > FEW_VALUES or not column.whole:
        return 2 * stray_rows <= column.filled or levels > 2 * len(strays)
    # Grades such as 1, 2, 3a and 3b are categories, and so is the worst of a scale when it is written in words.
    if levels > 1 and any(grade_in(key) == column.levels[-1] + 1 for key in strays):
        return False
    if levels > 2 and any(word.rows > 1 for word in strays.values()):
        return False
    if len(strays) == 1 and not re.search(r"\d", str(next(iter(strays)))):
        return levels > 1
    return stray_rows <= max(1, 0.05 * len(column.ordered))


def grade_in(key: object) -> int | None:
    """The 4 in `4 (anaplastic)` or `Grade IV`."""
    found = {int(digit) if digit else _ROMAN.index(roman) + 1 for digit, roman in _GRADE.findall(str(key))}
    return found.pop() if len(found) == 1 else None


def holds_codes(column: ColumnProfile, patients: int) -> bool:
    """Whether the numbers are names, as those of diagnoses are: the same few recur, at no regular steps."""
    levels = column.levels
    if len(levels) < 3 or levels[0] < 0 or len(column.limits):
        return False
    if _CODE_NAME.search(name_words(column.name)):
        return True
    patients = min(patients, column.filled)
    if patients < 3 * len(levels) or levels[-1] > 1e18:
        return False
    steps = (levels - levels[0]) / np.diff(levels).min()
    is_regular = bool(np.abs(steps - steps.round()).max() < 0.1)
    if column.is_padded:  # or they would be times of day, months and the like
        return not (is_regular and steps[-1] <= 3 * len(levels))
    if patients < _PATIENTS_A_CODE * len(levels) or np.median(levels) < 100 or is_rounded(column):
        return False
    is_short = len(levels) <= USUAL_CATEGORIES and np.allclose(levels * 100, (levels * 100).round(), rtol=0)
    is_dense = len(levels) > 5 and np.median(np.diff(steps)) < 2.5
    is_even = is_dense or steps[-1] <= (20 if is_regular else 3) * len(levels)
    is_doubling = np.allclose(np.log2(levels[1:] / levels[-1]) % 1, 0)  # titres
    return bool(is_short and not is_even and not is_doubling)


def kind_of(column: ColumnProfile, patients: int | None = None) -> Kind:
    """What a column that is not an identifier holds. The user's word overrules all but no variety."""
    if not column.distinct:
        return Kind.EMPTY
    if "categorical" in column.asked:
        return Kind.CATEGORICAL
    if "numeric" in column.asked:
        return Kind.NUMERIC
    kept = "keep" in column.asked
    if not kept and column.distinct > 2 and _PERSONAL_NAME.fullmatch(name_words(column.name)):
        return Kind.TEXT
    if not kept and not column.is_feature and holds_codes(column, patients or column.filled):
        return Kind.CODES if column.distinct <= 4 * USUAL_CATEGORIES else Kind.SCATTERED
    if holds_numbers(column):
        values = len(column.levels) + len(column.limits)
        if values == 1:
            return Kind.CONSTANT
        coded = values == len(column.levels) == 2 and column.whole and "zero-missing" not in column.asked
        listed = column.ordered_categories and len(column.levels) <= USUAL_CATEGORIES
        return Kind.CATEGORICAL if coded or listed else Kind.NUMERIC
    if kept:
        return Kind.CATEGORICAL
    if 2 * sum(word.rows for key, word in column.words.items() if is_date(key)) > column.word_rows:
        return Kind.DATE
    return Kind.TEXT if _is_free_text(column) else Kind.CATEGORICAL


def _is_free_text(column: ColumnProfile) -> bool:
    distinct, filled = column.distinct, column.filled
    long_rows = sum(word.rows for key, word in column.words.items() if len(str(key)) > _LONGEST_CATEGORY)
    return (
        distinct > USUAL_CATEGORIES
        or (distinct == filled and len(column.numbers) > 2)
        or (distinct > 5 and 2 * distinct > filled)
        or 2 * long_rows > filled
        or bool(_TEXT_NAME.fullmatch(name_words(column.name)))
    )
