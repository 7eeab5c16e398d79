"""Recognising columns that say who a row is about."""

from __future__ import annotations

import itertools
import re
from collections.abc import Hashable
from typing import TYPE_CHECKING

from fuzzykb.tables.columns import name_words
from fuzzykb.tables.image_columns import FILE, feature_kind, source_of
from fuzzykb.tables.profiling.personal_names import holds_names
from fuzzykb.tables.profiling.profiles import ColumnProfile, profile_column
from fuzzykb.tables.profiling.record_numbers import holds_record_numbers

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
# Nitric oxide and a score have these names too, but they recur, and seldom come first.
_DOUBTFUL_NAMES = ("no", "number", "index")
_PATIENT_NAME = re.compile(
    r"(?!(doctor|physician|clinician|surgeon|nurse))(.*\b(pat|pt|u?subj|participant|person|client|mrn|ssn|nhs).*"
    r"|id|pid|seqn|(full |sur|last )?name)"
)
_HASH = re.compile(r"(?=.*\d)[\w-]{6,}")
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
    if not filled:
        return False
    words, is_patient = name_words(column.name), names_a_patient(column.name)
    fewest = 3 if is_patient else min(20, filled / 2)
    if words in _DOUBTFUL_NAMES and column.position:
        fewest = filled / 2
    is_named = _LIKELY_NAME.fullmatch(words) and (column.whole or is_patient)
    if is_named and (distinct >= fewest or distinct == filled):
        return True
    is_full = filled >= 0.9 * len(column.numbers)
    if column.word_rows > len(column.ordered):
        if is_full and distinct >= 0.95 * filled >= 2.8:
            return all(_CODE.fullmatch(str(key)) and not is_date(key) for key in column.words)
        return _are_numbered(column) or holds_names(column)
    return distinct >= 0.5 * filled and holds_record_numbers(column)


def is_serial(column: ColumnProfile) -> bool:
    """Whether the values count up, with few gaps, from where a count would start."""
    levels = column.levels
    starts = levels[0] in (0, 1) or (levels[0] > 100 and levels[0] % 100 == 1)
    return bool(column.whole and starts and levels[-1] - levels[0] < 1.25 * len(levels))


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
