"""The columns of a table that an expert's file doesn't read, as inputs that new rules may use."""

from collections.abc import Hashable
from dataclasses import replace

import pandas as pd

from fuzzykb.errors import LearningError, option_for
from fuzzykb.model import Input, RuleBase
from fuzzykb.model.names import listed, name_key
from fuzzykb.tables import TableOptions, find_column, prepare
from fuzzykb.tables.image_columns import checked_source
from fuzzykb.tables.matching.inputs import matches_of, view_of
from fuzzykb.tables.profiling.dataset import NoInputs
from fuzzykb.tables.profiling.leaks import is_copy
from fuzzykb.tables.profiling.normalising import normalised
from fuzzykb.tables.profiling.profiles import profile_column
from fuzzykb.tables.statements import UNITS, Statements, without_options
from fuzzykb.tables.survival.dataset import prepare_timed
from fuzzykb.tables.survival.reading import FollowUp

_READING_OPTIONS = ("keep", "words", "zero_missing", "zero_real", "numeric", "categorical")


def other_columns(frame: pd.DataFrame, model: RuleBase, outcome: tuple[Hashable, ...]) -> list[Hashable]:
    """Those that are no part of the outcome, and that the file neither reads nor works out."""
    if checked_source(frame, model):
        return []
    matches = filter(None, matches_of(view_of(frame), model.inputs))
    read = {at for match in matches for at in (match.at, match.unit_at)}
    named = {name_key(name) for name in (*model.variables, *(own.name for own in model.conditions), *outcome)}
    return [name for at, name in enumerate(frame.columns) if at not in read and name_key(name) not in named]


def require_other_columns(frame: pd.DataFrame, options: TableOptions, others: list[Hashable]) -> None:
    """The file says how its own columns are read."""
    given = [
        name
        for name in _READING_OPTIONS
        if any(find_column(frame, column) not in others for column in getattr(options, name))
    ]
    if flags := [option_for(name) for name in (*given, *["drop_repeats"] * options.drop_repeats)]:
        raise LearningError(f"the file already says how to read the table, so {listed(flags)} can't apply.")


def declared(
    frame: pd.DataFrame, others: list[Hashable], outcome: Hashable | FollowUp, options: TableOptions
) -> tuple[tuple[Input, ...], tuple[str, ...]]:
    """The columns as `learn` would declare them, less any identifiers and leaks, with its notes."""
    ignored = {find_column(frame, name) for name in options.ignore}
    others = [name for name in others if name not in ignored]
    if not others:
        return (), ()
    stated, keys = Statements.of(frame.attrs), {name_key(name): name for name in others}
    own = frame[[*others, *(outcome.columns if isinstance(outcome, FollowUp) else [outcome])]]
    own.attrs = without_options(frame.attrs) | {
        UNITS: {k: unit for k, unit in stated.units.items() if k in keys}
    }
    missing = {keys[key]: codes for key, codes in stated.missing.items() if key in keys}
    # Rows that agree in these columns alone are no repeats.
    own, options = normalised(
        own, replace(options, target=None, ignore=(), missing=missing, split_repeats=True)
    )
    try:
        if isinstance(outcome, FollowUp):
            data = prepare_timed(own, options, outcome)
            return data.inputs, data.notes
        found = prepare(own, replace(options, target=outcome))
    except NoInputs as error:
        return (), error.reasons
    # `prepare` lets a copy of the target through where it has nothing else to learn from.
    only = own[find_column(own, found.inputs[0].name)].iloc[found.rows]
    if (
        found.target.categories
        and not (found.inputs[1:] or options.keep)
        and is_copy(profile_column(only, 0), found.y)
    ):
        return (), (f'Left out "{only.name}" as a copy of the target.',)
    return found.inputs, found.notes
