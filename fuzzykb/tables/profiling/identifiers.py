"""Recognising columns that say who a row is about."""

from __future__ import annotations

import itertools
import re
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from fuzzykb.tables.columns import name_words
from fuzzykb.tables.image_columns import FILE, feature_kind, source_of
from fuzzykb.tables.profiling.profiles import ColumnProfile, profile_column

if TYPE_CHECKING:
    import pandas as pd

_WHO = r"(patient|pat|pt|subject|subj|participant|person|case|record|sample|specimen|encounter|row)"
_NUMBER = r"(id|#|no|nr|num|number|nbr|code|key)"
_CERTAIN_NAME = re.compile(
    rf"(.* )?(id|identifier|mrn|ssn|uuid|guid)( {_NUMBER}| \d+)?|id .*|unnamed 0( \d+)?|"
    rf"|(.* )?{_WHO}( code)? ?{_NUMBER}|(nhs|hospital|chart|study|serial|accession|sl|sr|s) {_NUMBER}"
    rf"|({_WHO}( s)? ?)?((first|last|full|given|family|middle|sur|fore) ?)?name|initials"
    r"|(u?subj|study|hadm|stay|visit)id|seqn"
)
# These also name measurements and outcomes, so the cells must agree.
_LIKELY_NAME = re.compile(rf"{_WHO}|#|no|nr|number|index|idx|pid|eid|uid|serial")
_COUNT_NAME = re.compile(
    r"\b(platelets?|plt|count|cells|load|copies|costs?|charges?|income|price|wbc|rbc|rna|dna|days|time|age)\b"
)
_NUMBER_NAME = re.compile(r"\b(no|nr|nbr|ref|key)\b(?! of\b)|#|(id|num|number|nummer|numero)$")
_PATIENT_NAME = re.compile(
    r"(?!(doctor|physician|clinician|surgeon|nurse))(.*\b(pat|pt|u?subj|participant|person|client|mrn|ssn|nhs).*"
    r"|id|pid|seqn|(full |sur|last )?name)"
)
_HASH = re.compile(r"(?=.*\d)[\w-]{6,}")
# A name with a title, an e-mail address or a telephone number.
_PERSONAL = re.compile(r"(dr|mr|mrs|ms|miss|prof|herr|frau|mme)\.? .+|\S+@\S+\.\w+|[+(]\d[\d ()-]{8,}")
_NAME_PART = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*[.,]?")
# With fewer, capitalised phrases such as `Heart Failure` are too easily of that form, so none may share a word.
_FEWEST_NAMES = 8
# Were it a measurement, this many pairs of patients would have shared a value.
_EXPECTED_TIES = 12
# How many it would have been is judged from the pairs that are up to this far apart.
_TIE_REACH = 5
_CODE = re.compile(r"[a-z]{0,8}[-_ #/]?\d{2,}[-\w/]*|[0-9a-f-]{16,}")
_BAND = re.compile(r"\d{1,3}(\.\d+)? ?[-–/] ?\d{1,3}(\.\d+)?( |$)")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?(z|[+-]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d{{1,2}}\2\d{{1,4}}|\d{{1,2}}[-/. ]+{_MONTH}[-/ ]\d{{2,4}}"
    rf"|{_MONTH} \d{{1,2}},? \d{{4}})"
    rf"([ t]{_CLOCK})?|\d\d:\d\d:\d\d"
)
_HEAD_ROWS = 1000


def identifier_columns(frame: pd.DataFrame) -> list[Hashable]:
    """The columns that identify patients or count rows, judged from the top of the table."""
    head = frame.head(_HEAD_ROWS)
    images = bool(source_of(head))
    return [
        name
        for at, (name, series) in enumerate(head.items())
        if (images and name == FILE)
        or (not (images and feature_kind(name)) and is_identifier(profile_column(series, at)))
    ]


def has_identifier_name(name: str) -> bool:
    return bool(_CERTAIN_NAME.fullmatch(name_words(name))) and (not name or any(map(str.isalnum, name)))


def names_a_patient(name: str) -> bool:
    """Of an identifier: whether it is called a person's, and not a ward's or a visit's."""
    return bool(_PATIENT_NAME.fullmatch(name_words(name)))


def is_identifier(column: ColumnProfile) -> bool:
    """By the column alone. `patients.find_identifiers` also looks at the rest of the table."""
    if has_identifier_name(column.name):
        return True
    distinct, filled = column.distinct, column.filled
    if not column.whole or not filled:
        return False
    words = name_words(column.name)
    fewest = 3 if names_a_patient(column.name) else min(20, filled / 2)
    if _LIKELY_NAME.fullmatch(words) and (distinct >= fewest or distinct == filled):
        return True
    is_full = filled >= 0.9 * len(column.numbers)
    if column.word_rows > len(column.ordered):
        if is_full and distinct >= 0.95 * filled >= 2.8:
            return all(_CODE.fullmatch(str(key)) and not is_date(key) for key in column.words)
        return _are_numbered(column) or _are_names(column)
    if not is_full or distinct < 0.5 * filled:
        return False
    return _counts_rows(column) or _never_ties(column) or _is_record_number(column)


def is_serial(column: ColumnProfile) -> bool:
    """Whether the values count up, with few gaps, from where a count would start."""
    levels = column.levels
    starts = levels[0] in (0, 1) or (levels[0] > 100 and levels[0] % 100 == 1)
    return bool(column.whole and starts and levels[-1] - levels[0] < 1.25 * len(levels))


def is_rounded(column: ColumnProfile) -> bool:
    """As doses and cell counts are, and numbers that only name something are not."""
    return bool(len(column.levels) and (column.levels % 5 == 0).mean() > 0.7)


def is_date(key: object) -> bool:
    return bool(_DATE.fullmatch(str(key)))


def _are_numbered(column: ColumnProfile) -> bool:
    """Many codes with one stem, as in `P001` and `P002`, or long ones of one length, as hashes are."""
    keys = [str(key) for key in itertools.islice(column.words, _HEAD_ROWS)]
    if len(keys) < 20 or is_date(keys[0]) or holds_bands(column) or "icd" in name_words(column.name):
        return False
    if len({re.sub(r"\d+", "0", key) for key in keys}) == 1:
        return bool(_CODE.fullmatch(max(keys, key=len)))
    return len(set(map(len, keys))) == 1 and sum(bool(_HASH.fullmatch(key)) for key in keys) > 0.9 * len(keys)


def holds_bands(column: ColumnProfile) -> bool:
    """Whether the words are measurements, such as `120/80` or `20-29`."""
    return 2 * sum(bool(_BAND.match(str(key))) for key in column.words) > len(column.words)


def _are_names(column: ColumnProfile) -> bool:
    """Whether most values are plainly personal, or nearly all are two to four capitalised words."""
    labels = [str(word.label) for word in itertools.islice(column.words.values(), _HEAD_ROWS)]
    if sum(bool(_PERSONAL.fullmatch(label.lower())) for label in labels) >= max(2, 0.5 * len(labels)):
        return True
    parts = [label.split() for label in labels]
    names = [
        own
        for own in parts
        if 2 <= len(own) <= 4
        and own[0][0].isupper()
        and own[-1][0].isupper()
        and all(map(_NAME_PART.fullmatch, own))
    ]
    if len(labels) >= _FEWEST_NAMES:
        return len(names) >= 0.9 * len(labels)
    words = [word for own in names for word in own]
    return len(names) == len(labels) >= _FEWEST_NAMES / 2 and len(set(words)) == len(words)


def _counts_rows(column: ColumnProfile) -> bool:
    levels = column.levels
    if len(levels) < max(10, len(column.ordered)):
        return False
    return bool((levels[0] in (0, 1) or levels[0] >= 1000) and (np.diff(column.ordered) == 1).all())


def _never_ties(column: ColumnProfile) -> bool:
    """Numbers that are handed out never repeat, where a measurement is as often equal to another as one apart."""
    levels = column.levels
    if len(levels) < (50 if column.position == 0 else 100):
        return False
    close = np.searchsorted(levels, levels + _TIE_REACH, "right") - np.arange(len(levels)) - 1
    expected, ties = close.sum() / _TIE_REACH, len(column.ordered) - len(levels)
    if expected < _EXPECTED_TIES or ties > expected / 20:
        return False
    return not np.median(np.diff(levels)) == np.diff(levels).min() > 1  # the even steps of a made-up table


def _is_record_number(column: ColumnProfile) -> bool:
    """Large whole numbers, too far apart for ties to tell anything."""
    levels, words = column.levels, name_words(column.name)
    if len(levels) < 10 or levels[0] < 0 or is_rounded(column) or _COUNT_NAME.search(words):
        return False
    middle, span = levels[len(levels) // 2], levels[-1] - levels[0]
    if _NUMBER_NAME.search(words) and middle >= 1000:
        return True
    if column.position == 0 and middle >= 20_000 and not column.unit:
        return True
    is_even = (
        np.abs((levels - levels[0]) / span - np.linspace(0, 1, len(levels))).max() < 1.6 / len(levels) ** 0.5
    )
    if is_even and len(levels) >= 50 and span >= 50_000:  # Kolmogorov and Smirnov's test, at 1%
        return True
    return bool(levels[0] >= 1e6 and len(f"{levels[0]:.0f}") == len(f"{levels[-1]:.0f}"))
