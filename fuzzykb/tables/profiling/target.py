"""Choosing the column to predict, and reading it."""

import re
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from fuzzykb.errors import ColumnError
from fuzzykb.model import Category, Input, Variable
from fuzzykb.model.cells import Floats, State
from fuzzykb.model.names import RESULT_COLUMNS, counted, listed, name_key, show
from fuzzykb.tables.columns import name_words, require_position
from fuzzykb.tables.profiling.categories import categories_of, may_mean_na
from fuzzykb.tables.profiling.declarations import examples
from fuzzykb.tables.profiling.follow_up import is_named_follow_up
from fuzzykb.tables.profiling.identifiers import is_identifier
from fuzzykb.tables.profiling.kinds import USUAL_CATEGORIES, Kind, holds_codes, holds_numbers, kind_of
from fuzzykb.tables.profiling.options import NO_TABLE_OPTIONS, TableOptions, flag
from fuzzykb.tables.profiling.profiles import FEW_VALUES, ColumnProfile, profile_table

_CERTAIN_NAME = re.compile(r"target|outcome")
_LIKELY_NAME = re.compile(
    r"(.* )?(target|outcome|class|classification|label|diagnosis)|result|status|response|y|dx"
    r"|(.* )?(died|death|dead|mortality|survived|event|recurrence|readmitted)"
)
_SEX_NAME = re.compile(r"(.* )?(sex|gender|male|female)( .*)?")
_STRAY_SHARE = 0.02
_SEXES = ({"m", "f"}, {"male", "female"}, {"man", "woman"})


class TargetChoice(NamedTuple):
    column: ColumnProfile
    note: str | None = None


def choose_target(frame: pd.DataFrame, options: TableOptions = NO_TABLE_OPTIONS) -> Hashable:
    """The frame's own name for the column that `prepare` would predict."""
    return choose(profile_table(frame, options), options).column.column


def choose(columns: list[ColumnProfile], options: TableOptions) -> TargetChoice:
    if not columns or not len(columns[0].numbers):
        raise ColumnError("the table has no rows to learn from")
    if options.target is None:
        column, reason = _guess([column for column in columns if "ignore" not in column.asked])
        return TargetChoice(
            column, f'Took "{column.name}" as the target: {reason}. --target COL chooses another.'
        )
    column = columns[require_position([column.column for column in columns], options.target)]
    if "ignore" in column.asked:
        raise ColumnError(
            f'"{column.name}" is the target, so {flag("ignore", column.name)} can\'t apply',
            column=column.name,
        )
    return TargetChoice(column)


def require_plain_na(column: ColumnProfile, others: list[ColumnProfile]) -> None:
    """In a table with no other gap, `NA` beside `AD` and `MCI` may as well be the healthy class."""
    if column.asked & {"keep", "categorical"} or not may_mean_na(column):
        return
    if all(other.filled == len(other.numbers) for other in others):
        raise ColumnError(
            f'{column.texts["na"].rows:,} rows have "NA" for "{column.name}". If that is a class, use '
            f"{flag('keep', column.name)}. If those rows have no label, use {flag('missing', f'{column.name}=NA')}.",
            column=column.name,
        )


def read_target(column: ColumnProfile, others: list[str], notes: list[str]) -> tuple[Variable, Floats]:
    """The target, and each row's class position or value: NaN for a row without a label."""
    if kind_of(column) == Kind.EMPTY or ("numeric" in column.asked and not len(column.levels)):
        raise ColumnError(
            f'the target "{column.name}" has no {"numbers" if column.words else "values"}', column=column.name
        )
    numeric = _is_numeric(column)
    distinct = column.distinct
    if not numeric and not column.asked & {"categorical", "keep"} and _too_varied(column, distinct):
        raise ColumnError(
            f'the target "{column.name}" has {distinct:,} different values, too many to be classes. '
            f"Choose another with --target COL, or insist with {flag('categorical', column.name)}.",
            column=column.name,
        )
    categories = () if numeric else categories_of(column, target=True)
    missing = (0,) if "zero-missing" in column.asked else ()
    categories = tuple(category for category in categories if category.value not in missing)
    if len(column.levels if numeric else categories) < 2:
        only = [show(category.label) for category in categories] or [show(n) for n in column.levels.tolist()]
        raise ColumnError(
            f'the target "{column.name}" has only one value{"".join(f", {v}" for v in only[:1])}. '
            "Learning needs at least two classes or values; --target COL chooses another column."
            + _marker_advice(column, categories),
            column=column.name,
        )
    values, states = column.read(Input(column.name, column.unit, categories=categories, missing=missing))
    if states is not None and states.any():
        values = np.where(states, np.nan, values)
        unread = np.flatnonzero((states != State.KNOWN) & (states != State.MISSING))
        among = f", {len(unread):,} of them unreadable: {examples(column, unread)}" if len(unread) else ""
        rows = counted(int(np.count_nonzero(states)), "row")
        notes.append(f'Left out {rows} without a label in "{column.name}"{among}.')
        notes[-1] += _marker_advice(column, categories)
    if categories and len(values) >= 20:
        sizes = np.bincount(values[~np.isnan(values)].astype(np.intp))
        if lone := [show(categories[at].label) for at in np.flatnonzero(sizes == 1)]:
            notes.append(f'Only one row has "{column.name}" {listed(lone, "or")}. Check that it is no slip.')
    return Variable(output_name(column.name, others, notes), column.unit, categories=categories), values


def _marker_advice(column: ColumnProfile, categories: tuple[Category, ...]) -> str:
    declared = [name_key(category.label) for category in categories]
    markers = ("-", "na", "none") if column.words else ("-",)
    left_out = [column.texts[key].label for key in markers if key in column.texts and key not in declared]
    return (
        f' If "{left_out[0]}" is a class, use {flag("keep", column.name)}.' if categories and left_out else ""
    )


def output_name(name: str, others: list[str], notes: list[str]) -> str:
    if name and name_key(name) not in RESULT_COLUMNS:
        return name
    taken = {name_key(other) for other in others}
    renamed = f"predicted_{name}"
    while name_key(renamed) in taken:
        renamed += "_"
    notes.append(f'The output is called "{renamed}", since predictions have a "{name}" column of their own.')
    return renamed


def _is_numeric(column: ColumnProfile) -> bool:
    if "numeric" in column.asked:
        return True
    if "categorical" in column.asked or column.ordered_categories or not holds_numbers(column):
        return False
    levels, rows = len(column.levels), len(column.ordered)
    if levels <= USUAL_CATEGORIES and holds_codes(column, rows) and column.is_padded:
        return False
    if column.whole:
        return levels > FEW_VALUES or (levels > 5 and 2 * levels > rows)
    return levels > FEW_VALUES or (levels > 2 and 5 * levels > rows)


def _too_varied(column: ColumnProfile, distinct: int) -> bool:
    if holds_numbers(column):
        return False
    return distinct > USUAL_CATEGORIES or (distinct > FEW_VALUES and 2 * distinct > len(column.numbers))


def _guess(columns: list[ColumnProfile]) -> tuple[ColumnProfile, str]:
    columns = [column for column in columns if column.words or len(column.levels) or _named(column)]
    if not columns:
        raise ColumnError("the table has no column left to predict")
    # A few stray cells beside a table are no column to predict.
    columns = [c for c in columns if c.filled > _STRAY_SHARE * len(c.numbers) or _named(c)] or columns
    last = columns[-1]
    if _named(last) and not is_identifier(last):
        return last, "it is the last column"
    usable = [c for c in columns if not is_identifier(c) and kind_of(c).usable and not _is_sex(c)]
    named = [column for column in usable if _named(column)]
    certain = [column for column in named if _CERTAIN_NAME.fullmatch(name_words(column.name))]
    classes = [column for column in usable if not _is_numeric(column)]
    times = {column.position for column in columns if is_named_follow_up(column)}
    events = [column for column in named if times & {column.position - 1, column.position + 1}]
    if len(events) == 1 and not certain:
        return events[0], "its name suggests it, and it stands beside a follow-up time"
    if last in classes and not certain:
        rival = f', though "{named[0].name}" is named like one' if named else ""
        return last, f"it is the last column{rival}"
    if len(certain or named) == 1:
        return (certain or named)[0], "its name suggests it"
    if usable and not named and kind_of(last) != Kind.CONSTANT:
        if last not in usable and not _is_sex(last) and usable[-1] in classes:
            return usable[-1], "it is the last column that holds classes"
        if usable[0] in classes:
            return usable[0], "it is the first column that holds classes, and the last holds none"
        if last in usable and not classes:
            return last, "it is the last column"
    likely = list(dict.fromkeys([*named, *([last] if last in usable else []), *reversed(classes)]))[:4]
    choices = listed([flag("target", column.name) for column in likely], "or") or "--target COL"
    raise ColumnError(f"it is not clear which column to predict. Name it, as in {choices}.")


def _named(column: ColumnProfile) -> bool:
    return bool(_LIKELY_NAME.fullmatch(name_words(column.name)))


def _is_sex(column: ColumnProfile) -> bool:
    return bool(_SEX_NAME.fullmatch(name_words(column.name))) or set(column.words) in _SEXES
