"""Reading how long each patient was followed, and whether that ended in the event."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fuzzykb.errors import CellError, ColumnError, OptionError
from fuzzykb.model import Category, Input
from fuzzykb.model.cells import Bools, CategoryFinder, Floats, State, plain
from fuzzykb.model.events import DAYS_IN, Event
from fuzzykb.model.names import Label, counted, listed, name_key, show, suggest
from fuzzykb.model.positive import says_absent
from fuzzykb.tables import find_column, read_inputs
from fuzzykb.tables.columns import column_name, name_words
from fuzzykb.tables.profiling.follow_up import is_named_follow_up
from fuzzykb.tables.profiling.options import flag
from fuzzykb.tables.profiling.profiles import ColumnProfile, number_label, profile_column
from fuzzykb.tables.statements import Statements, codes_in
from fuzzykb.tables.survival.long_tables import require_unbroken
from fuzzykb.tables.survival.options import FollowUpOptions

# In a column of such a name, a 1 or a yes is the event in some studies, and its absence in others.
_MAY_BE_REVERSED = re.compile(r"cens|cnsr|alive|living|surviv(ed|or|al$)|free")
_NO_EVENT = re.compile(r"(0 ?: ?.*|censor(ed)?|living|survived|none|(event|disease)[ _-]?free)")
_UNIT_WORDS = {"h": "hours", "hrs": "hours", "d": "days", "wk": "weeks", "wks": "weeks", "mo": "months"}
_UNIT_WORDS |= {"mos": "months", "yr": "years", "yrs": "years"}
_UNIT_WORDS |= {word: unit for unit in DAYS_IN for word in (unit, unit[:-1])}
_MOST_CODES, _SECONDS_A_DAY = 30, 86_400
_LEAST_COMPACT_DATE = 1_000_000
# Leaving out a larger share of those with the event, or of the others, would misstate every risk.
_MOST_LEFT_OUT = 0.5


@dataclass(frozen=True, eq=False)
class FollowUp:
    """By row: the `times`, which are NaN where a row can't be used, and whether the event `happened` then.

    `event` describes them, with no horizon. `columns` are the table's own, with the event's first.
    """

    times: Floats
    happened: Bools
    event: Event
    columns: tuple[Hashable, ...]
    horizons: tuple[float, ...] = ()

    def take(self, rows: Any) -> "FollowUp":
        return replace(self, times=self.times[rows], happened=self.happened[rows])

    def by(self, horizon: float) -> Bools:
        """Who is known to have had the event by then."""
        return self.happened & (self.times <= horizon)


def read_follow_up(
    frame: pd.DataFrame, options: FollowUpOptions, stated: Mapping[str, Any], notes: list[str]
) -> FollowUp:
    """`stated` may have `units` and `missing` for the table's columns."""
    if options.event is None:
        raise ColumnError("name the column that says whose follow-up ended in the event: --event COL.")
    column = find_column(frame, options.event)
    timing = tuple(find_column(frame, name) for name in options.time) or _named_time(frame, notes)
    if len({column, *timing}) <= len(timing):
        raise OptionError("--time and --event name the same column twice.")
    known = Statements.of(frame.attrs)
    units = {**known.units, **{name_key(name): unit for name, unit in (stated.get("units") or {}).items()}}
    given = {name_key(name): codes_in(codes) for name, codes in (stated.get("missing") or {}).items()}
    missing = {**known.missing, **given}
    outcomes, codes = _outcomes(
        profile_column(frame[column], 0).without(missing.get(name_key(column), ())), options.codes, notes
    )
    is_dates = bool(timing[1:]) and not all(_counts_time(frame[name], missing) for name in timing)
    readings = [_numbers(frame, name, is_dates, missing.get(name_key(name), ())) for name in timing]
    times = readings[0]
    if readings[1:]:
        require_unbroken(*readings)
        times = (readings[1] - readings[0]).round(9)
    if len(wrong := np.flatnonzero(times < 0)):
        problem = f'"{timing[-1]}" comes before "{timing[0]}"' if timing[1:] else f'"{timing[0]}" is negative'
        advice = "Name the earlier date first." if timing[1:] else "--missing COL=CODE names a missing code."
        raise ColumnError(
            f"{problem} in {counted(len(wrong), 'row')}, such as row {wrong[0] + 1}. {advice}",
            row=int(wrong[0]) + 1,
        )
    is_days = is_dates or frame[timing[0]].dtype.kind == "m"
    unit = "days" if is_days else _unit_of(timing[0], units.get(name_key(timing[0])))
    if unit and options.unit and unit != options.unit:
        notes.append(f"Converted the follow-up from {unit} to {options.unit}, which the rules use.")
        times = (times * (DAYS_IN[unit] / DAYS_IN[options.unit])).round(9)
    event = Event(column_name(column), codes, None, options.unit or unit, tuple(map(column_name, timing)))
    _require_most_rows(times, outcomes, event, notes)
    times = np.where(np.isnan(outcomes), np.nan, times)
    return FollowUp(times, outcomes == 1, event, (column, *timing), options.horizons)


def _counts_time(cells: pd.Series, missing: Mapping[str, Any]) -> bool:
    """Whether a start or an end is a plain number, such as a day's or an age, and no date such as 20150131."""
    profile = profile_column(cells, 0).without(missing.get(name_key(cells.name), ()))
    is_numbers = cells.dtype.kind != "M" and len(profile.ordered) > profile.word_rows
    return is_numbers and bool(np.median(profile.ordered) < _LEAST_COMPACT_DATE)


def _named_time(frame: pd.DataFrame, notes: list[str]) -> tuple[Hashable]:
    found = [name for name, series in frame.items() if is_named_follow_up(profile_column(series, 0))]
    if len(found) != 1:
        raise ColumnError("name the follow-up time with --time COL, or its two dates with --time START,END.")
    notes.append(f'Took "{found[0]}" as the follow-up time. --time COL chooses another.')
    return (found[0],)


def _unit_of(column: Hashable, stated: str | None) -> str | None:
    if stated and name_key(stated) not in _UNIT_WORDS:
        raise ColumnError(f'the follow-up can be in {listed(list(DAYS_IN), "or")}, not in "{stated}".')
    if stated:
        return _UNIT_WORDS[name_key(stated)]
    words = name_words(column_name(column)).split()
    # A lone letter is a unit only in brackets: `d.time` is a time to death.
    named = {_UNIT_WORDS.get(word) for word in words if word[1:] or f"({word})" in name_key(column)} - {None}
    return named.pop() if len(named) == 1 else None


def _numbers(frame: pd.DataFrame, column: Hashable, is_date: bool, missing: Any) -> Floats:
    variable = Input(show(column), missing=tuple(missing), is_date=is_date)
    alone = frame[[column]]
    alone.attrs = {}
    if alone[column].dtype.kind == "m":
        return np.asarray(pd.to_timedelta(alone[column]).dt.total_seconds() / _SECONDS_A_DAY, float)
    values, states = read_inputs(alone, [variable])[0]
    if states is not None and len(
        wrong := np.flatnonzero((states != State.KNOWN) & (states != State.MISSING))
    ):
        cell = show(plain(alone[column].iloc[wrong[0]]))
        advice = "" if is_date else " Two dates go together, as in --time START,END."
        raise CellError(
            f'"{cell}" in row {wrong[0] + 1} of "{column}" is not a {"date" if is_date else "number"}. '
            f"If it means unknown, use {flag('missing', f'{column}={cell}')}.{advice}",
            column=column,
            row=int(wrong[0]) + 1,
        )
    return values


def _outcomes(
    column: ColumnProfile, given: tuple[Label, ...], notes: list[str]
) -> tuple[Floats, tuple[Label, ...]]:
    """By row 1, 0 or NaN; and the codes of the event, unless those of a plain yes or no."""
    if not 0 < column.distinct <= _MOST_CODES:
        raise ColumnError(
            f'"{column.name}" has {counted(column.distinct, "value")}, so it is no event.', column=column.name
        )
    words = [word for key, word in column.texts.items() if key in column.words or key == "none"]
    labels = [*map(number_label, column.levels.tolist()), *(word.label for word in words)]
    categories = tuple(map(Category, labels))
    positions = column.read(Input(column.name, categories=categories)).values
    if given:
        found = [CategoryFinder(categories).find(code) for code in given]
        if None in found:
            code = given[found.index(None)]
            advice = suggest(code, labels, "Its codes are")
            raise ColumnError(f'no row has "{show(code)}" for "{column.name}". {advice}', column=column.name)
        chosen = sorted({at for at in found if at is not None})
    else:
        chosen = _plain_event(column.name, labels, positions)
    others = [show(label) for at, label in enumerate(labels) if at not in chosen]
    if others[1:]:
        notes.append(
            f"{column.name} {listed(others, 'or')} counts as censored. If that can rule the event out, as a death "
            "from another cause does, the risks are overstated."
        )
    codes = tuple(labels[at] for at in chosen)
    is_plain = not given and name_key(codes[0]) in ("1", "true", "yes", "y")
    return np.where(np.isnan(positions), np.nan, np.isin(positions, chosen)), () if is_plain else codes


def _plain_event(name: str, labels: list[Label], positions: Floats) -> list[int]:
    """The position of the one code that is the event, where only one reading is possible."""
    chosen = [
        at for at, own in enumerate(labels) if not (says_absent(own) or _NO_EVENT.fullmatch(name_key(own)))
    ]
    sizes = [counted(int((positions == at).sum()), "row") for at in range(len(labels))]
    codes = listed([f"{show(label)} ({size})" for label, size in zip(labels, sizes, strict=True)])
    is_bare = all(name_key(label) in ("0", "1", "true", "false", "yes", "no", "y", "n") for label in labels)
    if is_bare and _MAY_BE_REVERSED.search(name.lower()):
        problem = f'"{name}" has {codes}, and by its name either could be the event'
    elif not chosen:
        raise ColumnError(f'no row of "{name}" has the event: it has only {codes}.')
    elif len(chosen) == 1 and len(labels) <= 2:
        return chosen
    else:
        problem = f'"{name}" has the codes {codes}'
    # No code is given as an example, since one who copied the wrong one would learn the reverse of the risk.
    raise ColumnError(
        f"{problem}. Say which are the event, with {flag('event', f'{name}=CODE')}. The others then count as "
        "censored, unless --missing names them as unknown."
    )


def _require_most_rows(times: Floats, outcomes: Floats, event: Event, notes: list[str]) -> None:
    timing, has_time = listed([f'"{name}"' for name in event.timed_by], "or"), ~np.isnan(times)
    for own, whose in ((outcomes == 1, "with the event"), (outcomes == 0, "without the event")):
        if own.any() and has_time[own].mean() <= _MOST_LEFT_OUT:
            raise CellError(
                f"{timing} is blank for {np.count_nonzero(~has_time[own]):,} of the {counted(int(own.sum()), 'row')} "
                f"{whose}. Every patient needs the time of the event, or of when they were last seen."
            )
    blanks = int((np.isnan(outcomes) & has_time).sum())
    if blanks > np.count_nonzero(outcomes == 0):
        raise CellError(
            f'"{event.column}" is blank in {counted(blanks, "row")}, which may be the censored patients. Give them '
            "a code of their own, or take those rows out.",
            column=event.column,
        )
    if left_out := int((np.isnan(outcomes) | ~has_time).sum()):
        notes.append(f'Left out {counted(left_out, "row")} with a blank in {timing} or "{event.column}".')
