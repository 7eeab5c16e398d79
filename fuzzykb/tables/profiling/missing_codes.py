"""Finding the values that stand for "not known", such as 999 or -9.

A number is taken for a code when it is shaped like one and stands apart from the measurements.
"""

import re

import numpy as np
import pandas as pd

from fuzzykb.errors import ColumnError
from fuzzykb.model import Label
from fuzzykb.model.cells import Floats, identity
from fuzzykb.model.names import counted, listed, show
from fuzzykb.model.positive import says_absent
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.profiling.options import flag
from fuzzykb.tables.profiling.profiles import FEW_VALUES, ColumnProfile, number_label
from fuzzykb.tables.profiling.repeats import first_rows, value_codes

_LONG = re.compile(
    r"-?(9{2,}[5-9]|8{3,}|7{3,}|6{3,}|5{3,}|9{2,}\.9+|8{2,}\.8+)|1{4,}|-(9[7-9]|88|77|10{3,})"
    r"|-?(3276[78]|65535|214748364[78]|4294967295)"
)
_SHORT = re.compile(r"9[7-9]|88|77|9\.99+|[7-9]|-[1-9]")
_HEAPED = (-9999.0, -999.0, -99.0, -9.0, 777.0, 888.0, 998.0, 99.0, 999.0, 9999.0, 99999.0)
# Not `nd`, which a laboratory writes for "not detected".
_WORDS = re.compile(
    r"unknown|unk|missing|refused|pending|unsure|no data|n/?k|don['’]?t know|lost to follow.?up"
    r"|not (done|known|recorded|measured|tested|available|applicable|assessed|reported|stated|performed)"
    r"|unbekannt|k\. ?a\.|keine angabe|inconnue?|desconocid[oa]|sconosciuto|onbekend|неизвестно|不明|不详"
)
# In a target with no class for the healthy, such a dash may be that class.
_DASH = re.compile(r"-{2,}|[–—−]")
# How unlikely the gap before a code must be, had it been the end of the measurements. A measurement
# seldom ends on a long code, and often on a short one, which then needs company or a far wider gap.
_CHANCE_LONG, _CHANCE_SHORT, _CHANCE_LONE = 0.05, 1e-3, 1e-6
_COMPANY = 3
_NEIGHBOURS = 10
# A heap holds this many rows, and this many times those of any value within a quarter of it.
_HEAP_ROWS, _HEAP_RATIO = 8, 4
# Real values can crowd at 99, as saturations do, but hardly at -9. So a large heap there needs less.
_LARGE_HEAP_ROWS, _LARGE_HEAP_RATIO = 40, 2.5
# A heap of any value is a code if it lies this many spans beyond all the others.
_FAR_SPANS = 8


def without_codes(
    column: ColumnProfile,
    patients: Positions | None,
    notes: list[str],
    is_target: bool = False,
    ask: bool = True,
) -> ColumnProfile:
    """The column with the codes that it seems to hold as empty cells. With `ask`, a doubtful one is an error."""
    codes, ceiling = _codes_in(column, is_target)
    if patients is not None and (codes or ceiling):  # a weight that is copied to every visit is no heap
        pairs = patients * (len(patients) + 1) + value_codes(column)
        codes, ceiling = _codes_in(column.take(first_rows(pd.factorize(pairs)[0])), is_target)
    if ceiling and ask:
        rows, choice = (
            counted(int((column.numbers == ceiling).sum()), "row"),
            f"{column.name}={show(ceiling)}",
        )
        raise ColumnError(
            f'"{column.name}" ends on {show(ceiling)} in {rows}, which may be a code for missing or the top of its '
            f"scale. Say which: {flag('missing', choice)}, or {flag('missing', f'{column.name}=none')}.",
            column=column.name,
        )
    if codes:
        notes.append(
            f"Took {listed([show(code) for code in codes])} to mean missing in {column.name}. "
            f"If that is wrong, use {flag('missing', f'{column.name}=none')}."
        )
    return column.without(codes)


def _codes_in(column: ColumnProfile, is_target: bool) -> tuple[tuple[Label, ...], float | None]:
    """The codes, and any heap at the top that may as well be a ceiling."""
    if (
        column.is_feature
        or "no-codes" in column.asked
        or ("categorical" in column.asked and not column.code_words)
    ):
        return (), None
    ceiling = None
    worded = column.word_rows > len(column.ordered) and len(column.levels) <= FEW_VALUES
    # Among other words, `unknown` is a category that can be learned from, but it is no class to predict.
    words = [word.label for key, word in column.words.items() if _WORDS.fullmatch(str(key))]
    dashes = [word.label for key, word in column.words.items() if _DASH.fullmatch(str(key))]
    if dashes and (not is_target or 0 in column.levels or sum(map(says_absent, column.words)) > len(dashes)):
        words += dashes
    levels = column.levels.tolist() if len(column.levels) <= FEW_VALUES else []
    if worded and len(column.strays) > len(words):
        is_coded = all(_LONG.fullmatch(show(level)) or level in (99, -9, -1) for level in levels)
        numbers, words = levels if is_coded else [], words if is_target else []
    else:
        numbers, ceiling = _numeric_codes(column)
    codes = (*map(number_label, sorted(numbers)), *words)
    return tuple(code for code in codes if identity(code) not in map(identity, column.code_words)), ceiling


def _numeric_codes(column: ColumnProfile) -> tuple[list[float], float | None]:
    values, levels = column.ordered, column.levels
    low = _below(values, levels)
    if low:
        values, levels = values[values > max(low)], levels[levels > max(low)]
    high = _above(values, levels)
    if high:
        values, levels = values[values < min(high)], levels[levels < min(high)]
    heaps = [code for code in _HEAPED if _is_heap(values, levels, code)]
    far = _far_heaps(values, levels)
    heaps = [code for code in heaps if code not in far]
    ceiling = max(heaps) if heaps and max(heaps) == levels[-1] else None
    return low + high + far + [code for code in heaps if code != ceiling], ceiling


def _far_heaps(values: Floats, levels: Floats) -> list[float]:
    """Such as a device's 255 among weights. Zeros have a test of their own."""
    if len(levels) <= 2 * FEW_VALUES:
        return []
    least, second, last_but_one, greatest = levels[[0, 1, -2, -1]].tolist()
    ends = [
        (least, second - least > _FAR_SPANS * (last_but_one - second) and least < 0),
        (greatest, greatest - last_but_one > _FAR_SPANS * (last_but_one - second) and greatest > 0),
    ]
    return [end for end, is_far in ends if is_far and np.count_nonzero(values == end) >= _HEAP_ROWS]


def _shaped_ends(ends: Floats) -> list[list[float]]:
    """Each run of code-shaped values from the start of `ends`, the longest first."""
    run: list[float] = []
    for value in ends[: min(len(ends) - 2, FEW_VALUES)].tolist() if len(ends) > 2 else ():
        if not (_LONG.fullmatch(show(value)) or _SHORT.fullmatch(show(value))):
            break
        run.append(value)
    return [run[:length] for length in range(len(run), 0, -1)]


def _above(values: Floats, levels: Floats) -> list[float]:
    for codes in _shaped_ends(levels[::-1]):
        rest = levels[: -len(codes)]
        if codes[-1] < 9.5:
            # A single digit is a code only beside a short scale that starts at 0 or 1.
            is_scale = rest[0] in (0, 1) and rest[-1] <= 5 and (np.diff(rest) == 1).all()
            if not is_scale or (codes[0] < 9 and rest.tolist() != [1, 2]):
                continue
        # Laboratory values spread by ratios, so a wide gap high up is no surprise.
        if codes[-1] > 0 and _stands_apart(values, rest, codes, by_ratio=len(rest) > FEW_VALUES):
            return codes
    return []


def _below(values: Floats, levels: Floats) -> list[float]:
    for codes in _shaped_ends(levels):
        rest = levels[len(codes) :]
        if codes[-1] >= 0:
            continue
        # A base excess of -9 has other negative values beside it.
        is_heaped = codes[0] == -9 and np.count_nonzero(values == -9) >= _HEAP_ROWS and codes[-1] <= -7
        if codes[-1] > -10 and rest[0] < 0 and not is_heaped:
            continue
        if _stands_apart(-values[::-1], -rest[::-1], [-code for code in codes], by_ratio=False):
            return codes
        # No gap can show between -1 and a count's 0, but a true scale would hardly stop just there.
        is_count = len(rest) > FEW_VALUES and rest[0] >= 0 and codes[-1] == -1 and -2 not in codes
        if is_count and np.count_nonzero(values == -1) >= _COMPANY and rest[0] == np.floor(rest[0]):
            return codes
    return []


def _stands_apart(values: Floats, rest: Floats, codes: list[float], by_ratio: bool) -> bool:
    """A spacings test on the upper end: would the nearest values, spread evenly up to the code, leave this gap?"""
    code, end = codes[-1], int(np.searchsorted(values, codes[-1]))
    rows = len(values) - end
    count = min(max(_NEIGHBOURS, rows), end)
    # A rounded value stands for a whole step, so the next step up is no gap.
    step = float(np.median(np.diff(rest[-_NEIGHBOURS:])))
    nearest, farthest = float(rest[-1]) + step, float(values[end - count])
    if nearest >= code:
        return False
    if by_ratio and farthest > 0:
        code, nearest, farthest = np.log([code, nearest, farthest]).tolist()
    chance = ((nearest - farthest) / (code - farthest)) ** count
    if _LONG.fullmatch(show(codes[-1])):
        return bool(chance < _CHANCE_LONG)
    return bool(chance < (_CHANCE_SHORT if rows >= _COMPANY else _CHANCE_LONE))


def _is_heap(values: Floats, levels: Floats, code: float) -> bool:
    """Whether far more patients have this value than any near it, as no measurement would."""
    rows = np.searchsorted(values, code, "right") - np.searchsorted(values, code)
    if rows < _HEAP_ROWS or len(levels) <= (FEW_VALUES if code < 0 else 2 * FEW_VALUES):
        return False
    start, end = np.searchsorted(values, sorted([0.75 * code, 1.25 * code]))
    near = values[start:end]
    counts = np.unique(near[near != code], return_counts=True)[1]
    ratio = _LARGE_HEAP_RATIO if code < 0 and rows >= _LARGE_HEAP_ROWS else _HEAP_RATIO
    return bool(rows >= ratio * counts.max(initial=0))
