"""What a numeric column's values say about its range, its zeros and its usual value."""

import math

import numpy as np

from fuzzykb.model.cells import Floats
from fuzzykb.tables.profiling.profiles import ColumnProfile
from fuzzykb.tables.rounding import round_down, round_step, round_to, round_up

_LARGEST = 1e300
# A value this many times beyond the 1st or 99th percentile of a narrow column is a slip.
_SLIP = 4.5


def missing_zeros(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """The numeric columns whose zeros probably mean "not measured", where the user hasn't said."""
    zeroed = [column for column in columns if 0 in column.levels and "zero-missing" not in column.asked]
    apart = [c for c in zeroed if "zero-real" not in c.asked and _zeros_stand_apart(c.ordered, c.levels)]
    if not apart:
        return []
    # Zeros in just the rows where another measurement is truly zero are as true as those.
    real = {_zero_rows(c) for c in zeroed if c not in apart and "zero-real" not in c.asked}
    return [c for c in apart if np.count_nonzero(c.numbers == 0) < 3 or _zero_rows(c) not in real]


def _zero_rows(column: ColumnProfile) -> bytes:
    return np.packbits(column.numbers == 0).tobytes()


def _zeros_stand_apart(ordered: Floats, levels: Floats) -> bool:
    """Whether zeros lie far below a many-valued positive measurement, as a code for missing does."""
    start, end = np.searchsorted(ordered, 0, "left"), np.searchsorted(ordered, 0, "right")
    if start == end or start > len(ordered) // 100:
        return False
    positive = levels[levels > 0]
    if len(positive) < 10:
        return False
    # A measurement thins out towards its least value, where a score piles up.
    if np.searchsorted(ordered, positive[0], "right") - end > max(3, (len(ordered) - end) / 10):
        return False
    median = ordered[(end + len(ordered)) // 2]
    # A count's first value is one step from zero, however small its median.
    return bool(positive[0] > median / 10 and positive[0] > 2 * np.median(np.diff(positive)))


def generous_range(ordered: Floats, zero_missing: bool) -> tuple[float, float]:
    """Round limits far outside the usual values, which a few wild entries don't stretch."""
    usual = ordered[ordered != 0]
    has_zero = len(usual) < len(ordered) and not zero_missing
    if not len(usual):
        return 0.0, 1.0
    usual = usual.clip(-_LARGEST, _LARGEST)
    tail = _tail(usual, 100)
    low, high = float(usual[tail]), float(usual[-1 - tail])
    if low > 0:
        positive = usual[np.searchsorted(usual, 0) :]
        # Entries in another unit, or with a digit too many, can be more than one in a hundred.
        least, greatest = _unbroken(positive, 3)
        low, high = max(low, least), min(high, greatest)
        # A few negative values are real where the column runs down to zero, and wild where it doesn't.
        if not (-high / 3 <= usual[0] < 0 and low < high / 10):
            # The sickest patients trail off from the rest, where a wild entry leaps.
            least, greatest = _unbroken(positive, 1.51)
            # A value only just past a limit is a patient, not a slip of unit or digit. So is one far past it,
            # where the column spreads by ratios: a TSH can be a hundred times the usual, and a sodium can't.
            middle = float(positive[len(positive) // 2])
            floor = low / max(_SLIP, min(middle / low, 1e6) ** 2)
            spread = min(float(positive[-1 - _tail(positive, 20)]), high) / middle
            ceiling = high * max(_SLIP, min(spread, 1e2) ** 4)
            floor = floor if floor > middle / 20 else 0.0
            least = min(least, float(positive[np.searchsorted(positive, floor)]))
            greatest = max(greatest, float(positive[np.searchsorted(positive, ceiling, "right") - 1]))
            reaches_zero = has_zero or (min(low, least) < high / 100 and not zero_missing)
            return 0.0 if reaches_zero else _down(min(low / 3, least)), _up(max(3 * high, greatest))
    span = max(high, 0) - low
    return _down(min(3 * low, low - span)), _up(max(3 * high, high + span, 0))


def rounded_median(values: Floats, whole: bool) -> float:
    low, median, high = np.percentile(values, [25, 50, 75]).tolist()
    step = round_step((high - low or abs(median)) / 10)
    step = float(f"1e{math.floor(math.log10(step))}")
    return round_to(median, max(step, 1) if whole else step)


def _tail(ordered: Floats, one_in: int) -> int:
    """How many values to set aside at each end. A short column has none to spare."""
    return math.ceil(len(ordered) / one_in) if len(ordered) >= 20 else 0


def _unbroken(positive: Floats, leap: float) -> tuple[float, float]:
    """How far values run on from the middle nine tenths before one is `leap` times its neighbour."""
    tail = _tail(positive, 20)
    bottom, top = positive[: tail + 1], positive[-1 - tail :]
    below, above = bottom[1:][bottom[1:] > leap * bottom[:-1]], top[:-1][top[1:] > leap * top[:-1]]
    return float(below[-1] if len(below) else bottom[0]), float(above[0] if len(above) else top[-1])


def _down(value: float) -> float:
    return round_down(value, round_step(abs(value) / 4))


def _up(value: float) -> float:
    return round_up(value, round_step(abs(value) / 4))
