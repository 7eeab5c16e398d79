"""When each row of a history was measured.

Times are read from their text, since each database's own cast differs. DuckDB's drops a zone and a `PM`, and takes
`04-04-24` for a day in the year 4, and PostgreSQL's stops the query at one bad date.
"""

from typing import NamedTuple

from fuzzykb.exports.sql.dialects import Dialect
from fuzzykb.exports.sql.operations import is_among, named, sql
from fuzzykb.exports.sql.quantities import before, day_number, is_number, number_or_zero
from fuzzykb.exports.sql.sources import Timeline
from fuzzykb.model import Input
from fuzzykb.model.cells import MARKERS
from fuzzykb.program import operations as op
from fuzzykb.program.functions import Scalar, Value

_FIRST_DAY, _LAST_DAY = Input("time", is_date=True).bounds
# As HHMMSS, with any fraction of a second. A date alone means midnight.
_CLOCK_DIGITS = (
    "CASE WHEN {0} = '' THEN '0' WHEN {0} LIKE '%:__:__' OR {0} LIKE '%:__:__.%' THEN REPLACE({0}, ':', '')"
    " WHEN {0} LIKE '__:__' OR {0} LIKE '_:__' THEN REPLACE({0}, ':', '') || '00' END"
)
# As HHMM, after its sign.
_ZONE_DIGITS = (
    "CASE WHEN {0} IN ('', 'z', 'utc', 'gmt') THEN '0' WHEN SUBSTR({0}, 1, 1) NOT IN ('+', '-') THEN NULL"
    " WHEN LENGTH({0}) = 3 THEN {0} || '00' WHEN LENGTH(REPLACE({0}, ':', '')) = 5 THEN REPLACE({0}, ':', '') END"
)


class Moment(NamedTuple):
    """`time` is in whole milliseconds. A row `is_placed` if it has both a patient and a time."""

    patient: Value
    time: Value
    is_placed: Scalar
    has_zone: Scalar


def moment_of(dialect: Dialect, timeline: Timeline, patient: Value, time: Value) -> Moment:
    key = named(sql("TRIM({0})", str, sql("as_text", str, patient)), "patient")
    text = named(sql("COALESCE({0}, '')", str, sql("tidy", str, time)), "time as text")
    if timeline.milliseconds is None:
        is_read, milliseconds, has_zone = _written_time(text)
        if "instant" in dialect.templates:
            milliseconds = sql("COALESCE({0}, {1})", float, sql("instant", float, time), milliseconds)
    else:
        number, has_zone = sql("parse", float, text), False
        is_read = sql("COALESCE(ABS({0}) < 1e15, FALSE)", bool, number)
        milliseconds = number_or_zero(number) * timeline.milliseconds
    is_nobody = is_among(sql("LOWER(COALESCE({0}, ''))", str, key), sorted(MARKERS))
    whole = sql("CAST(ROUND({0}) AS BIGINT)", int, op.select(is_read, milliseconds, 0.0))
    return Moment(key, named(whole, "time in milliseconds"), op.both(is_read, op.not_(is_nobody)), has_zone)


def _written_time(text: Value) -> tuple[Scalar, Scalar, Scalar]:
    """Whether a text is a time in ISO 8601, its milliseconds from 1970, and whether it has a zone."""
    is_date, day = day_number(text)
    rest = sql("SUBSTR({0}, 12)", str, text)
    zone = named(sql("LTRIM({0})", str, sql("ltrim", str, rest, "0123456789:.")), "time zone")
    clock = sql("parse", float, sql(_CLOCK_DIGITS, str, before(rest, zone)))
    offset = sql("parse", float, sql(_ZONE_DIGITS, str, zone))
    digits, zone_digits = named(number_or_zero(clock), "time of day"), number_or_zero(offset)
    hours, with_minutes = op.floor(digits / 10_000.0), op.floor(digits / 100.0)
    minutes, seconds = with_minutes - hours * 100.0, digits - with_minutes * 100.0
    # An hour counts 100 in HHMM, which is 40 too many.
    size = op.absolute(zone_digits) - op.floor(op.absolute(zone_digits) / 100.0) * 40.0
    ahead = op.select(zone_digits < 0.0, 0.0 - size, size)
    is_day = op.both(is_date, day >= _FIRST_DAY, day <= _LAST_DAY)
    is_clock = op.both(is_number(clock), is_number(offset), hours < 24.0, minutes < 60.0, seconds < 61.0)
    milliseconds = (((day * 24.0 + hours) * 60.0 + minutes - ahead) * 60.0 + seconds) * 1000.0
    return op.both(is_day, is_clock), milliseconds, sql("{0} <> ''", bool, zone)
