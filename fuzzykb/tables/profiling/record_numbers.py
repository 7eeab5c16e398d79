"""Telling numbers that were handed out from numbers that were measured."""

import re
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from fuzzykb.model.cells import Floats
from fuzzykb.tables.columns import name_words
from fuzzykb.tables.profiling.profiles import ColumnProfile

_COUNT_NAME = re.compile(
    r"\b(platelets?|plt|count|cells|load|copies|costs?|charges?|income|price|wbc|rbc|rna|dna|days|time|age)\b"
)
_NUMBER_NAME = re.compile(
    r"\b(no|nr|nbr|ref|key)\b(?! of\b)|#|(id|num|number|nummer|numero)(?<!acid)(?<!lipid)(?<!fluid)(?<!oid)$"
)
# Were it a measurement, this many pairs of patients would have shared a value.
_EXPECTED_TIES = 12
# How many it would have been is judged from the pairs that are up to this far apart.
_TIE_REACH = 5
# The shape of fewer values says too little, and that of more says nothing new.
_FEWEST_FOR_SHAPE, _MOST_FOR_SHAPE = 50, 400
# Critical values at 1%, times the root of the count: Kolmogorov and Smirnov's, and Lilliefors's.
_EVEN, _BELL = 1.6, 1.03
_MOST_DECIMALS = 6
# A measurement's decimals run up to .99, where a count after a point stops wherever it has got to.
# By chance, one measurement in 17,000 stops as short in this many values.
_LAST_FRACTION, _FEWEST_DOTTED = 0.85, 60
YEARS = (1900, 2099)


def holds_record_numbers(column: ColumnProfile) -> bool:
    """Of a column in which most values differ."""
    if column.filled < 0.9 * len(column.numbers):
        return column.whole and 2 * column.filled >= len(column.numbers) and _are_large(column)
    if column.whole:
        return _counts_rows(column) or _never_ties(column) or _are_large(column)
    if column.levels[0] >= 10_000 and _are_large(wholes := replace(column, numbers=np.floor(column.numbers))):
        return wholes.distinct >= 0.5 * column.filled and len(np.unique((column.levels % 1).round(6))) < 10
    return is_dotted(column) and _has_no_ties(column)


def is_rounded(column: ColumnProfile) -> bool:
    """As doses and cell counts are, and numbers that only name something are not."""
    return bool(len(column.levels) and (column.levels % 5 == 0).mean() > 0.7)


def is_dotted(column: ColumnProfile) -> bool:
    """Whether the numbers are two joined by a point, as a year or a site and a count are in `2019.0042`."""
    levels = column.levels
    if len(levels) < 20 or not 1 <= levels[0] < levels[-1] < 1e9 or column.unit or not _decimals(column):
        return False
    if YEARS[0] <= levels[0] and levels[-1] < YEARS[1] and _decimals(column) > 1:
        return True
    # Halves and quarters stop short too, but are few.
    fractions = np.unique((levels % 1).round(_MOST_DECIMALS))
    is_varied = len(levels) >= _FEWEST_DOTTED and len(fractions) >= 10 and levels[-1] >= levels[0] // 1 + 2
    return bool(is_varied and fractions[-1] < _LAST_FRACTION)


def _decimals(column: ColumnProfile) -> int:
    """How many the numbers have, or 0 where they have none or too many to have been typed."""
    top = column.levels[:_MOST_FOR_SHAPE]
    return next((n for n in range(_MOST_DECIMALS + 1) if np.abs(top.round(n) - top).max() < 1e-9), 0)


def _has_no_ties(column: ColumnProfile) -> bool:
    return len(column.levels) >= 0.95 * len(column.ordered)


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


def _are_large(column: ColumnProfile) -> bool:
    """Large whole numbers, too far apart for ties to tell anything."""
    levels, words = column.levels, name_words(column.name)
    if len(levels) < 10 or levels[0] < 0 or is_rounded(column) or _COUNT_NAME.search(words):
        return False
    middle = levels[len(levels) // 2]
    if _NUMBER_NAME.search(words) and middle >= 1000:
        return True
    sample = levels[:: len(levels) // _MOST_FOR_SHAPE + 1]
    has_shape = len(levels) >= _FEWEST_FOR_SHAPE
    is_first = column.position == 0 and middle >= 20_000 and not column.unit
    is_long = levels[0] >= 1e6 and len(f"{levels[0]:.0f}") == len(f"{levels[-1]:.0f}")
    is_even = (
        has_shape
        and levels[-1] - levels[0] >= 50_000
        and (_is_even([sample]) or (middle >= 10_000 and _is_even(_series(sample))))
    )
    return bool((is_first or is_long or is_even) and not (has_shape and _is_bell(sample)))


def _series(levels: Floats) -> list[Floats]:
    """Record numbers come in series, which differ in length or have wide gaps between them."""
    digits, steps = np.floor(np.log10(levels + 0.5)), np.diff(levels)
    return np.split(levels, np.flatnonzero((np.diff(digits) > 0) | (steps > levels[:-1] / 2)) + 1)


def _is_even(series: list[Floats]) -> bool:
    """Kolmogorov and Smirnov's test that each series is uniform between its own ends."""
    places = [(own - own[0]) / (own[-1] - own[0]) for own in series if len(own) >= 15]
    if sum(map(len, places)) < 0.85 * sum(map(len, series)):
        return False
    pooled = np.sort(np.concatenate(places))
    return bool(_distance(pooled) < _EVEN / len(pooled) ** 0.5)


def _is_bell(levels: Floats) -> bool:
    """Whether a normal or log-normal curve passes Lilliefors's test, and is likelier than a flat one."""
    flat = np.log(levels[-1] - levels[0])
    for values, stretch in ((levels, 0.0), (logs := np.log(levels + 1), logs.mean())):
        curve = NormalDist(values.mean(), values.std())
        entropy = np.log(curve.stdev) + stretch + np.log(2 * np.pi * np.e) / 2
        shares = np.array(list(map(curve.cdf, values.tolist())))
        if entropy < flat and _distance(shares) < _BELL / len(values) ** 0.5:
            return True
    return False


def _distance(shares: Floats) -> float:
    return float(np.abs(shares - np.linspace(0, 1, len(shares))).max())
