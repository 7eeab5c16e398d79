"""Declaring an input from the column that it is learned from."""

from dataclasses import replace

import numpy as np

from fuzzykb.errors import FuzzyKBError
from fuzzykb.model import Input
from fuzzykb.model.cells import Column, Floats, State, describe, plain
from fuzzykb.model.names import counted, listed, printable, show, tidy
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.categories import categories_of
from fuzzykb.tables.kinds import Kind
from fuzzykb.tables.options import flag
from fuzzykb.tables.profiles import ColumnProfile
from fuzzykb.tables.ranges import generous_range, missing_nines, rounded_median

ZERO_GUESS = "0 as missing is a guess: zeros lie far below every other value"


def declare(
    column: ColumnProfile, kind: Kind, zero_guessed: bool, notes: list[str]
) -> tuple[Input, Floats] | None:
    """An input without terms, and its values. None where fewer than two values are left."""
    variable = _numeric(column, zero_guessed) if kind == Kind.NUMERIC else _categorical(column)
    if variable is None:
        return None
    reading = column.read(variable)
    if reading.states is None:
        return variable, reading.values
    values = reading.values  # a result such as >90 stands at its limit
    known = values[reading.states == State.KNOWN]
    if not len(known):
        return None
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


def _categorical(column: ColumnProfile) -> Input | None:
    categories = categories_of(column)
    missing = (0,) if "zero-missing" in column.asked else ()
    categories = tuple(category for category in categories if category.value not in missing)
    return Input(column.name, column.unit, categories=categories, missing=missing) if categories[1:] else None


def _numeric(column: ColumnProfile, guessed: bool) -> Input:
    if not len(column.levels):
        raise FuzzyKBError(
            f'"{column.name}" holds no numbers, so {flag("numeric", column.name)} can\'t apply'
        )
    zero_missing = guessed or "zero-missing" in column.asked
    low, high = generous_range(column.ordered, zero_missing)
    nines = missing_nines(column.levels, low, high)
    return Input(
        column.name,
        column.unit,
        range=(min(low, 0.0) if "zero-real" in column.asked else low, high),
        missing=(0,) * zero_missing + nines,
        comment=ZERO_GUESS if guessed else "",
    )


def _unknown_notes(column: ColumnProfile, variable: Input, reading: Column, counts: Positions) -> list[str]:
    nines = [show(code) for code in variable.missing if code != 0]
    notes = [f"Took {listed(nines)} to mean missing in {variable.name}."] if nines else []
    for state in (State.UNREADABLE, State.OUT_OF_RANGE, State.AT_LEAST, State.AT_MOST):
        if counts[state]:
            cells = examples(column, np.flatnonzero(reading.states == state))
            treatment = "unknown" if state.invalid else "their limit"
            notes.append(
                f"Treated {counted(int(counts[state]), 'cell')} as {treatment} where {variable.name} "
                f"{describe(variable, state)}: {cells}."
            )
    return notes
