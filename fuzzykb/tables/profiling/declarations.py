"""Declaring an input from the column that it is learned from."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fuzzykb.errors import ColumnError
from fuzzykb.model import Input, Label
from fuzzykb.model.cells import Column, Floats, State, describe, plain
from fuzzykb.model.names import counted, listed, printable, show, tidy
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.profiling.categories import categories_of, is_commonplace, may_mean_na
from fuzzykb.tables.profiling.kinds import Kind
from fuzzykb.tables.profiling.options import flag
from fuzzykb.tables.profiling.profiles import ColumnProfile
from fuzzykb.tables.profiling.ranges import generous_range, rounded_median
from fuzzykb.units import implied_substance

ZERO_GUESS = "0 as missing is a guess: zeros lie far below every other value"


# A category that fewer patients have, as the usual rule for small cells goes, could point to one of them.
_FEWEST_PATIENTS = 5
# One of a short list of findings says less about who has it than one of many jobs or diagnoses.
_SHORT_LIST, _FEWEST_ON_SHORT_LIST = 4, 3
# A small table has few of everything, so a category must also be under this share of its patients.
_RARE_SHARE = 0.05
# A column is no use if the rules would have to withhold their answer for more of the patients than this.
_MOST_UNDECLARED = 0.1


def declare(
    column: ColumnProfile, kind: Kind, zero_guessed: bool, patients: Positions | None, notes: list[str]
) -> tuple[Input, Floats] | Kind:
    """An input without terms, and its values; or the reason for leaving the column out."""
    variable = _numeric(column, zero_guessed) if kind == Kind.NUMERIC else _categorical(column, kind)
    if variable is None:
        return Kind.CONSTANT
    if "keep" not in column.asked and may_mean_na(column):
        notes.append(
            f"Took NA to mean missing in {column.name}. If it is a value, use {flag('keep', column.name)}."
        )
    if "keep" not in column.asked and not all(map(is_commonplace, variable.categories)):
        values = column.read(variable).values
        rare = _rare_categories(variable, values, patients)
        common = tuple(category for at, category in enumerate(variable.categories) if at not in rare)
        undeclared = np.isin(values, rare)
        if len(common) < 2 or (undeclared.mean() > _MOST_UNDECLARED and "categorical" not in column.asked):
            return Kind.SCATTERED
        if rare:
            notes.append(
                f"Treated {counted(int(undeclared.sum()), 'cell')} of {variable.name} as unknown: a value that so "
                f"few patients share could point to them. {flag('keep', variable.name)} would declare it."
            )
            variable, column = replace(variable, categories=common), column.emptied(undeclared)
    reading = column.read(variable)
    if reading.states is None:
        return variable, reading.values
    values = reading.values  # a result such as >90 stands at its limit
    known = values[reading.states == State.KNOWN]
    if not len(known):
        return Kind.CONSTANT
    counts = np.bincount(reading.states, minlength=len(State))
    notes += _unknown_notes(column, variable, reading, counts)
    if not counts[State.MISSING]:
        return variable, values
    if variable.categories:
        mode = variable.categories[int(np.bincount(known.astype(np.intp)).argmax())]
        return replace(variable, assume=mode.label), values
    low, high = variable.bounds
    return replace(variable, assume=min(max(rounded_median(known, column.whole), low), high)), values


def examples(column: ColumnProfile, rows: Positions) -> str:
    """A few of the cells in these rows, to show in a note."""
    cells = column.numbers[rows[:100]].tolist()
    if column.codes is not None:
        cells = [plain(column.cells[code]) for code in column.codes[rows[:100]]]
    distinct = list(dict.fromkeys(printable(tidy(show(cell)))[:30] for cell in cells))
    return ", ".join(distinct[:3]) + (" and others" if len(distinct) > 3 else "")


def zero_guess_note(inputs: list[Input]) -> list[str]:
    names = [variable.name for variable in inputs if variable.comment == ZERO_GUESS]
    if not names:
        return []
    return [
        f"Guessed that 0 means missing in {listed(names, most=len(names))}. "
        f"Where 0 is a real value, say so, as in {flag('zero-real', names[0])}."
    ]


def _categorical(column: ColumnProfile, kind: Kind) -> Input | None:
    categories = categories_of(
        replace(column, asked=column.asked | {"categorical"}) if kind == Kind.CODES else column
    )
    missing = (0,) if "zero-missing" in column.asked else ()
    categories = tuple(category for category in categories if category.value not in missing)
    if len(categories) < 2:
        return None
    return Input(column.name, column.unit, categories=categories, missing=_with_codes(missing, column))


def _rare_categories(variable: Input, values: Floats, patients: Positions | None) -> list[int]:
    known, count = ~np.isnan(values), len(variable.categories)
    held = values[known].astype(np.intp)
    if patients is not None:
        held = pd.unique(patients[known] * count + held) % count
    sizes = np.bincount(held, minlength=count)
    fewest = _FEWEST_PATIENTS if count > _SHORT_LIST else _FEWEST_ON_SHORT_LIST
    few = (sizes < fewest) & (sizes <= _RARE_SHARE * len(held))
    return [at for at in np.flatnonzero(few).tolist() if not is_commonplace(variable.categories[at])]


def _with_codes(missing: tuple[Label, ...], column: ColumnProfile) -> tuple[Label, ...]:
    return tuple(dict.fromkeys((*missing, *column.missing)))


def _numeric(column: ColumnProfile, guessed: bool) -> Input:
    if not len(column.levels):
        raise ColumnError(
            f'"{column.name}" holds no numbers, so {flag("numeric", column.name)} can\'t apply',
            column=column.name,
        )
    zero_missing = guessed or "zero-missing" in column.asked
    low, high = generous_range(column.ordered, zero_missing or 0 in column.missing)
    # A laboratory's limits are real, however far from the results that it could measure.
    if (least := min(column.limits.values(), default=low)) < low:
        low = 0.0 if least >= 0 else generous_range(np.array([least, high]), False)[0]
    if (greatest := max(column.limits.values(), default=high)) > high:
        high = generous_range(np.array([greatest]), False)[1]
    return Input(
        column.name,
        column.unit,
        range=(min(low, 0.0) if "zero-real" in column.asked else low, high),
        missing=_with_codes((0,) if zero_missing else (), column),
        measures=implied_substance(column.name, column.unit),
        comment=ZERO_GUESS if guessed else "",
    )


def _unknown_notes(column: ColumnProfile, variable: Input, reading: Column, counts: Positions) -> list[str]:
    notes = []
    for state in (State.UNREADABLE, State.OUT_OF_RANGE, State.AT_LEAST, State.AT_MOST):
        if counts[state]:
            cells = examples(column, np.flatnonzero(reading.states == state))
            treatment = "unknown" if state.invalid else "their limit"
            # The range that finds slips is not the one that the file declares, so it is not quoted.
            fault = (
                "is far from all its other values"
                if state == State.OUT_OF_RANGE
                else describe(variable, state)
            )
            notes.append(
                f"Treated {counted(int(counts[state]), 'cell')} as {treatment} where {variable.name} "
                f"{fault}: {cells}."
            )
    return notes
