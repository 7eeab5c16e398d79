"""Recognising columns that say who a row is about."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from fuzzykb.tables.columns import name_words
from fuzzykb.tables.image_columns import FILE, feature_kind, source_of
from fuzzykb.tables.profiles import ColumnProfile, profile_column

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
_COUNT_NAME = re.compile(r"\b(platelets?|plt|count|cells|load|copies|cost|charges?|income|wbc|rbc)\b")
_CODE = re.compile(r"[a-z]{0,8}[-_ #/]?\d{2,}[-\w/]*|[0-9a-f-]{16,}")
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


def is_identifier(column: ColumnProfile) -> bool:
    if has_identifier_name(column.name):
        return True
    distinct, filled = len(column.levels) + len(column.words), len(column.ordered) + column.word_rows
    if not column.whole or not filled:
        return False
    if _LIKELY_NAME.fullmatch(name_words(column.name)) and (distinct > 2 or distinct == filled):
        return True
    if distinct < 0.95 * filled or filled < 0.9 * len(column.numbers):
        return False
    if column.word_rows > len(column.ordered):
        return filled >= 3 and all(_CODE.fullmatch(str(key)) and not is_date(key) for key in column.words)
    return _counts_rows(column) or _is_record_number(column)


def is_date(key: object) -> bool:
    return bool(_DATE.fullmatch(str(key)))


def _counts_rows(column: ColumnProfile) -> bool:
    levels = column.levels
    if len(levels) < max(10, len(column.ordered)):
        return False
    # No measurement gives a hundred patients a different value each within so narrow a span.
    if len(levels) >= 100 and levels[-1] <= levels[0] + 2 * len(levels):
        return True
    return bool((levels[0] in (0, 1) or levels[0] >= 1000) and (np.diff(column.ordered) == 1).all())


def _is_record_number(column: ColumnProfile) -> bool:
    levels = column.levels
    if len(levels) < 10 or levels[0] < 0 or (levels % 10 == 0).mean() > 0.5:  # cell counts are rounded
        return False
    if _COUNT_NAME.search(name_words(column.name)):
        return False
    if column.position == 0:
        return bool(levels[len(levels) // 2] >= 50_000)
    return bool(levels[0] >= 1e6 and len(f"{levels[0]:.0f}") == len(f"{levels[-1]:.0f}"))
