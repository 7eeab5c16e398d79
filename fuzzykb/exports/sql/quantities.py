"""Numbers, units and dates, from the parts of a cell's text."""

from fuzzykb.exports.spellings import unit_spellings
from fuzzykb.exports.sql.operations import sql, within
from fuzzykb.exports.sql.ranges import Range
from fuzzykb.exports.sql.sources import Source
from fuzzykb.model import cells
from fuzzykb.model.quantities import split_quantity
from fuzzykb.program import operations as op
from fuzzykb.program.functions import Scalar, Value
from fuzzykb.units import Conversion, conversions, substance_of, unit_of

LARGEST = cells._LARGEST
_DIGITS = "0123456789.,"
_FLAGS = ("h", "l", "hh", "ll", "high", "low", "(h)", "(l)", "*", "**", "!")
# A float this large has no fraction, so adding it rounds a smaller one, with halves going to the even digit.
_ROUNDER = 1.5 * 2.0**52
_DAYS_TO_1970 = 719_469.0
_DATE_DIGITS = (
    "CASE WHEN LENGTH({0}) = 8 THEN {0}"
    " WHEN (LENGTH({0}) = 10 OR {0} LIKE '__________ %:%' OR {0} LIKE '__________t%:%')"
    " AND ({0} LIKE '____-__-%' OR {0} LIKE '____/__/%')"
    " THEN SUBSTR({0}, 1, 4) || SUBSTR({0}, 6, 2) || SUBSTR({0}, 9, 2) END"
)


def is_number(number: Value) -> Value:
    return sql("COALESCE(ABS({0}) < {1}, FALSE)", bool, number, LARGEST)


def number_or_zero(number: Value) -> Scalar:
    """With 0 in place of NULL, so that the program's own operations can take it."""
    return sql(
        "CASE WHEN ABS({0}) < {1} THEN {0} ELSE 0 END",
        float,
        number,
        LARGEST,
        range=Range.between(-LARGEST, LARGEST),
    )


def before(text: Value, ending: Value) -> Value:
    """A text without its ending, or any space before that."""
    return sql("RTRIM(SUBSTR({0}, 1, LENGTH({0}) - LENGTH({1})))", str, text, ending)


def half_of(text: Value, side: int) -> tuple[Scalar, Value]:
    """Whether a text is a pair such as `120/80 mmHg`, and its number on one side, with the unit."""
    rest = sql("LTRIM({0})", str, sql("ltrim", str, text, _DIGITS))
    first, second = before(text, rest), sql("LTRIM(SUBSTR({0}, 2))", str, rest)
    unit = sql("ltrim", str, second, _DIGITS)
    is_pair = sql("{0} <> '' AND {1} LIKE '/%' AND {2} <> {3}", bool, first, rest, second, unit)
    return is_pair, second if side else sql("{0} || {1}", str, first, unit)


def endings(source: Source) -> tuple[list[Conversion], dict[str, int]]:
    """Some conversions, and the place among them of each that may follow a number. The first is a bare number's."""
    variable, bare = source.variable, source.reader.conversion
    unit, substance = unit_of(variable), substance_of(variable)
    assert bare, "a unit that doesn't convert is refused"

    def conversion_of(ending: str) -> Conversion | None:
        quantity = split_quantity(f"1 {ending}")
        way = quantity and quantity.conversion_to(unit, substance)
        return way if way or not quantity or quantity.unit else bare

    units = [spelling for spelling in unit_spellings(variable) if spelling == spelling.lower()]
    usual = [own.lower() for own in filter(None, [unit, *(substance.units if substance else ())])]
    ways, places = [bare], {"": 0}
    for ending in (*units, *_FLAGS, *(f"{own} {flag}" for own in usual for flag in "hl")):
        # Its case is lost by then, so `h` is left out where it may be hours or a flag.
        if (way := conversion_of(ending)) and conversion_of(ending.upper()) in (way, None):
            ways += [] if way in ways else [way]
            spellings = (ending, ending.replace("μ", "µ"), ending.replace("^2", "²"))
            places |= dict.fromkeys(spellings, ways.index(way))
    return ways, places


def converted(number: Scalar, ways: list[Conversion], way: Scalar) -> Scalar:
    """As `Conversion.apply`, by the one of the `ways` at the position `way`."""
    if not any(own.changes for own in ways):
        return number
    changes = op.pick(way, [float(own.changes) for own in ways]) > 0.0
    scale, offset, digits = (op.pick(way, list(map(float, own))) for own in zip(*ways, strict=True))
    most = LARGEST / max(1.0, *(own.scale for own in ways))
    exact = op.clip(number, -most, most) * scale + offset
    size = op.floor(
        sql(
            "log10",
            float,
            op.maximum(op.absolute(exact), op.absolute(offset), 1e-300),
            range=Range.between(-301, 301),
        )
    )
    limit = float(conversions._MOST_DECIMALS)
    decimals = op.select(changes, op.clip(digits - 1.0 - size, -limit, limit), 0.0)
    up, down = (op.power(10.0, op.maximum(own, 0.0)) for own in (decimals, 0.0 - decimals))
    # The two powers never both raise its size, which ranges alone don't show.
    steps = sql("{0} * {1} / {2} + {3} - {3}", float, exact, up, down, _ROUNDER)
    rounded = sql("({0}) * {1} / {2}", float, steps, down, up)
    return within(op.select(changes, rounded, number), Range.between(-2 * LARGEST, 2 * LARGEST))


def day_number(text: Value) -> tuple[Scalar, Scalar]:
    """Whether a text is a date that starts with its year, and its days from 1970, after Hinnant's days_from_civil."""
    digits = sql(_DATE_DIGITS, str, text)
    has_only_digits = sql("{0} = ''", bool, sql("ltrim", str, digits, "0123456789"))
    written = sql(
        "COALESCE(CASE WHEN {0} THEN {1} END, 0)", float, has_only_digits, sql("parse", float, digits)
    )
    written = within(written, Range.between(0.0, 1e8, is_whole=True))
    year, months = op.floor(written / 10_000.0), op.floor(written / 100.0)
    month, day = months - year * 100.0, written - months * 100.0
    start, end = _first_day(year, month), _first_day(year, month + 1.0)
    return op.both(
        year >= 1.0, month >= 1.0, month <= 12.0, day >= 1.0, day <= end - start
    ), start + day - 1.0


def _first_day(year: Scalar, month: Scalar) -> Scalar:
    """Years start in March, so that a leap day comes last. Month 13 is the next January."""
    year, month = op.select(month <= 2.0, year - 1.0, year), op.select(month <= 2.0, month + 9.0, month - 3.0)
    leap_days = op.floor(year / 4.0) - op.floor(year / 100.0) + op.floor(year / 400.0)
    return year * 365.0 + leap_days + op.floor((month * 153.0 + 2.0) / 5.0) + 1.0 - _DAYS_TO_1970
