"""Dates and times as people write them. A date's value is its number of days from 1 January 1970."""

import calendar
import re
from collections.abc import Iterable
from datetime import date, timedelta
from enum import Enum
from typing import NamedTuple

from fuzzykb.errors import CellError

_EPOCH = date(1970, 1, 1)
# Outside these years a date is a typing error, or a database's mark for "none".
FIRST_DAY, LAST_DAY = (float((day - _EPOCH).days) for day in (date(1850, 1, 1), date(2299, 12, 31)))

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: at for at, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, None)}
_WEEKDAY = re.compile(r"\A(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_CLOCK = re.compile(
    r"(?:t|,? (?:at )?|(?<=\d{4}):)(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?|(?= ?[ap]))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|gmt|(?:utc|gmt)?(?P<hours>[+-]\d\d):?(?P<minutes>\d\d)?)?\Z"
)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)?(z|[+-]\d{4})?)?")
_FIELDS = re.compile(r"(\d{1,4}|[a-z]+)[-/., ]*(\d{1,2}|[a-z]+)[-/., ]*(\d{1,4})\.?")
_LONGEST = 60


class Order(Enum):
    DAY_FIRST = "day"
    MONTH_FIRST = "month"


class Moment(NamedTuple):
    """`seconds` is the time of day on the clock, and `offset` how many seconds that clock is ahead of UTC."""

    days: int
    seconds: float | None = None
    offset: int | None = None


def date_text(days: float) -> str:
    return (_EPOCH + timedelta(days=round(min(max(days, FIRST_DAY), LAST_DAY)))).isoformat()


def parse_moment(text: str, order: Order | None = None) -> Moment | None:
    """None for what is no date. One that can be read two ways, and that `order` doesn't settle, is an error."""
    readings = _readings(text)
    if None in readings or not readings:
        return readings.get(None)
    if order is not None:
        return readings.get(order)
    if len(set(readings.values())) > 1:
        ways = " or ".join(date_text(moment.days) for moment in readings.values())
        raise CellError(f'the date "{text.strip()}" could be {ways}. Write dates in one of those forms.')
    return next(iter(readings.values()))


def order_of(texts: Iterable[str]) -> Order | None:
    """Whether a column's dates start with the day or the month, where some can be read only one way."""
    examples: dict[Order | None, str] = {}
    for text in texts:
        if len(readings := _readings(text)) == 1:
            examples.setdefault(next(iter(readings)), text.strip())
    examples.pop(None, None)
    if len(examples) > 1:
        raise CellError(
            f'"{examples[Order.DAY_FIRST]}" starts with the day, and "{examples[Order.MONTH_FIRST]}" in the same '
            "column with the month. Write every date as in 2024-03-31."
        )
    return next(iter(examples), None)


def _readings(text: str) -> dict[Order | None, Moment]:
    """By the order that each takes, which is None where the spelling shows it."""
    key = " ".join(text.lower().split())
    if len(key) > _LONGEST:
        return {}
    if compact := _COMPACT.fullmatch(key):
        year, month, day, hour, minute, second, zone = compact.groups("")
        key = f"{year}-{month}-{day}" + (f" {hour}:{minute}:{second or '00'}{zone}" if hour else "")
    clock = _CLOCK.search(key)
    time = _time_of_day(clock) if clock else (None, None)
    words = _WEEKDAY.sub("", key[: clock.start()] if clock else key)
    fields = _FIELDS.fullmatch(re.sub(r"(?<=\d)(st|nd|rd|th)\b( of)?", "", words))
    if time is None or fields is None or words.isdigit():
        return {}
    first, middle, last = fields.groups()
    if not re.search(r"\d{4}", words):
        if _days("2000", middle, first) or _days("2000", first, middle) or _days("2000", middle, last):
            raise CellError(f'the date "{text.strip()}" has no century. Write the year with four digits.')
        return {}
    options: dict[Order | None, int | None]
    if len(first) == 4 and first.isdigit():
        options = {None: _days(first, middle, last)}
    elif first.isalpha() or middle.isalpha():
        options = {None: _days(last, first, middle) if first.isalpha() else _days(last, middle, first)}
    else:
        options = {Order.DAY_FIRST: _days(last, middle, first), Order.MONTH_FIRST: _days(last, first, middle)}
    return {order: Moment(days, *time) for order, days in options.items() if days is not None}


def _days(year: str, month: str, day: str) -> int | None:
    number = int(month) if month.isdigit() else _MONTHS.get(month, 0)
    if len(year) != 4 or not day.isdigit() or not int(year) or not 1 <= number <= 12:
        return None
    if not 1 <= int(day) <= calendar.monthrange(int(year), number)[1]:
        return None
    return (date(int(year), number, int(day)) - _EPOCH).days


def _time_of_day(clock: re.Match[str]) -> tuple[float, int | None] | None:
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    second = float((clock["second"] or "0").replace(",", "."))
    if clock["half"] and hour > 12:
        return None
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    seconds = hour * 3600 + minute * 60 + second
    if seconds > 86_400 or minute > 59 or second >= 61:
        return None
    if not clock["hours"]:
        return seconds, 0 if clock["zone"] else None
    sign = -1 if clock["hours"].startswith("-") else 1
    return seconds, int(clock["hours"]) * 3600 + sign * int(clock["minutes"] or 0) * 60
