"""Holding patients out by their site or their date."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from fuzzykb.errors import CellError, OptionError
from fuzzykb.evaluation.folds import Folds
from fuzzykb.evaluation.subgroups import MOST_SUBGROUPS
from fuzzykb.model import Category, Input
from fuzzykb.model.cells import CategoryFinder, CellReader, Floats, State
from fuzzykb.model.names import counted, listed, show, suggest
from fuzzykb.tables import find_column, read_inputs
from fuzzykb.tables.columns import position_of
from fuzzykb.tables.profiling.profiles import ColumnProfile, number_label, profile_column

_ONWARD = ".."
# Unless a date is given, this share of the patients is the latest, and held out.
_LATEST_SHARE = 1 / 3


def split_column(frame: pd.DataFrame, split: Hashable) -> tuple[Hashable, str | None]:
    """Of `COL` or `COL=VALUE`."""
    if isinstance(split, str) and "=" in split and position_of(list(frame.columns), split) is None:
        name, _, value = split.partition("=")
        return find_column(frame, name.strip()), value.strip()
    return find_column(frame, split), None


def split_folds(frame: pd.DataFrame, split: Hashable, notes: list[str]) -> Folds:
    column, value = split_column(frame, split)
    profile = profile_column(frame[column], 0)
    if not profile.filled:
        raise CellError(f'"{column}" is blank in every row, so it can\'t split the patients.')
    if blanks := len(frame) - profile.filled:
        notes.append(
            f'"{column}" is blank in {counted(blanks, "row")}. Those are learned from, and never held out.'
        )
    dates = Input(show(column), is_date=True)
    days = None if len(profile.levels) else read_inputs(frame[[column]], [dates])[0].values
    if days is not None and np.count_nonzero(~np.isnan(days)) == profile.filled:
        folds = _latest(dates, days, value)
    elif not profile.words and (profile.distinct > MOST_SUBGROUPS or (value or "").endswith(_ONWARD)):
        folds = _latest(Input(show(column)), profile.numbers, value)
    else:
        folds = _sites(profile, value)
    if len(np.unique(folds.numbers)) < 2:
        raise OptionError(f"--split {split} must leave some patients to learn from, and some to judge on.")
    return folds


def _latest(variable: Input, values: Floats, given: str | None) -> Folds:
    start = float(np.nanquantile(values, 1 - _LATEST_SHARE, method="higher"))
    if given is not None:
        start, state = CellReader(variable).read(given.removesuffix(_ONWARD))
        if state != State.KNOWN:
            example = "a date such as 2015-01-01" if variable.is_date else "a number"
            raise OptionError(f'--split {variable.name}= takes {example}, not "{given}".')
    words = f"{variable.name} from {show(variable.label_at(start))}"
    return Folds(np.where(values >= start, 0, -1), (words,), f"{words} held out")


def _sites(profile: ColumnProfile, given: str | None) -> Folds:
    labels = [
        *map(number_label, profile.levels.tolist()),
        *sorted((w.label for w in profile.words.values()), key=show),
    ]
    categories = tuple(map(Category, labels))
    places = np.nan_to_num(profile.read(Input(profile.name, categories=categories)).values, nan=-1).astype(
        np.intp
    )
    if given is None:
        if len(labels) > MOST_SUBGROUPS:
            raise OptionError(
                f'"{profile.name}" has over {MOST_SUBGROUPS} values. Name those to hold out, as in --split '
                f"{profile.name}=A,B, or keep each one's rows in one fold with --group."
            )
        return Folds(places, tuple(map(show, labels)), f"each {profile.name} held out in turn")
    finder, names = CategoryFinder(categories), [name.strip() for name in given.split(",")]
    names = names if finder.find(given) is None else [given]
    for name in (name for name in names if finder.find(name) is None):
        raise OptionError(f'no row has "{name}" for "{profile.name}". {suggest(name, labels)}')
    is_held = np.isin(places, [finder.find(name) or 0 for name in names])
    words = f"{profile.name} {listed(names)}"
    return Folds(np.where(is_held, 0, -1), (words,), f"{words} held out")
