"""The Gregorian calendar as arithmetic on a date's number of days from 1970, after Hinnant's civil_from_days."""

from fuzzykb.program import operations as op
from fuzzykb.program.functions import Scalar
from fuzzykb.program.intervals import Interval, difference, rising

_DAYS_FROM_MARCH_OF_YEAR_0 = 719_468.0
# More than any month has, so that a difference in days never makes up a month.
_DAYS_PER_MONTH = 32.0
# An invalid date has no limits, and infinity less infinity has no value.
_MOST_DAYS = 1e7


def whole_months(start: Interval, end: Interval) -> tuple[Interval, Scalar]:
    """With where it is undefined, since the end may come before the start."""
    gap = difference(rising(_place_in_calendar, end), rising(_place_in_calendar, start))
    return rising(lambda days: op.floor(days / _DAYS_PER_MONTH), gap), gap.low < 0.0


def _place_in_calendar(days: Scalar) -> Scalar:
    """A count of days in which every month is as long. Years start in March, so that a leap day comes last."""
    days = op.floor(op.clip(days, -_MOST_DAYS, _MOST_DAYS)) + _DAYS_FROM_MARCH_OF_YEAR_0
    century = op.floor((days * 4.0 + 3.0) / 146_097.0)
    days = days - op.floor(century * 146_097.0 / 4.0)
    year = op.floor((days * 4.0 + 3.0) / 1461.0)
    days = days - op.floor(year * 1461.0 / 4.0)
    month = op.floor((days * 5.0 + 2.0) / 153.0)
    days = days - op.floor((month * 153.0 + 2.0) / 5.0)
    return ((century * 100.0 + year) * 12.0 + month) * _DAYS_PER_MONTH + days
