"""What a cell means, in a column of any type. A spelling that isn't read here is invalid, and never misread."""

from collections.abc import Iterable
from functools import cached_property

from fuzzykb.exports.spellings import category_keys, category_spellings
from fuzzykb.exports.sql.dialects import Dialect
from fuzzykb.exports.sql.operations import is_among, lookup, named, sql, within
from fuzzykb.exports.sql.own_columns import small_letters
from fuzzykb.exports.sql.quantities import (
    LARGEST,
    before,
    converted,
    day_number,
    endings,
    half_of,
    is_number,
    number_or_zero,
)
from fuzzykb.exports.sql.ranges import Range
from fuzzykb.exports.sql.sources import Source
from fuzzykb.lowering.evaluation import Cell
from fuzzykb.model import Input
from fuzzykb.model.cells import MARKERS, State, identity
from fuzzykb.program import operations as op
from fuzzykb.program.functions import Scalar, Value

KNOWN, AT_LEAST, AT_MOST, MISSING, NOT_DONE, OUT_OF_RANGE, UNREADABLE = map(int, State)
STATES = Range.between(KNOWN, UNREADABLE, is_whole=True)

# Positive for a lower limit, and 2 where the limit itself is left out.
_SIGNS = {"": 0, ">=": 1, "≥": 1, ">": 2, "<=": -1, "≤": -1, "<": -2}
_NO_SIGN = 3
# Adding this share of a float's size gives the next one (Rump et al., 2009).
_TO_NEXT_FLOAT = 2.0**-53 * (1 + 2.0**-52)
# `33,6` is a number, but `1,234` could be either of two.
_WITH_POINT = "CASE WHEN {0} NOT LIKE '%,___' OR {0} LIKE '0,%' THEN REPLACE({0}, ',', '.') END"


def valid_range(variable: Input) -> Range:
    low, high = max(variable.bounds[0], -LARGEST), min(variable.bounds[1], LARGEST)
    return Range.between(low, high, is_whole=bool(variable.categories) or variable.is_date)


def cell_ranges(variable: Input) -> tuple[Range, Range, Range]:
    """Of a `Cell`'s parts. An end of which a cell says nothing is infinite."""
    valid = valid_range(variable)
    return STATES, valid._replace(low=-op.INF), valid._replace(high=op.INF)


def blank_cell(source: Source) -> Cell:
    return Cell(int(source.reader.empty), -op.INF, op.INF)


def cell_of(variable: Input, state: Scalar, least: Scalar, greatest: Scalar) -> Cell:
    parts = map(within, (named(state, f"state of {variable.name}"), least, greatest), cell_ranges(variable))
    return Cell(*parts)


class ColumnReader:
    """`is_boolean` says whether the column holds truths, where a value's own type can't."""

    def __init__(
        self, dialect: Dialect, source: Source, raw: Value, is_boolean: Scalar | None = None
    ) -> None:
        self._templates, self._source, self._raw, self._variable = (
            dialect.templates,
            source,
            raw,
            source.variable,
        )
        self._is_boolean = sql("is_boolean", bool, raw) if is_boolean is None else is_boolean
        self._codes = sorted(code for code in source.reader.missing_codes if isinstance(code, float))

    def plain_value(self) -> tuple[Value, Scalar]:
        """The value of a number in range or of a usual spelling, and where the cell is one, which may be NULL."""
        raw, way, valid = self._raw, self._source.reader.conversion, valid_range(self._variable)
        if self._variable.categories:
            position = self._plain_position()
            return position, sql("{0} IS NOT NULL", bool, position)
        if self._variable.is_date:
            is_date, value = day_number(self._text)
            return value, op.both(is_date, value >= valid.low, value <= valid.high, op.not_(self._is_blank))
        assert way, "a unit that doesn't convert is refused"
        # As one expression, so that a column of numbers is never made into text.
        parse = self._templates["parse"].replace("{0}", self._templates["as_text"])
        template = (
            f"CASE WHEN {self._templates['is_numeric']} THEN {self._templates['as_number']} ELSE {parse} END"
        )
        value = given = sql(template, float, raw)
        is_plain = op.not_(is_among(given, self._codes, may_be_null=True))
        is_plain = op.both(is_plain, not self._source.has_only_pairs)
        if way.changes:
            value, is_plain = converted(number_or_zero(given), [way], 0), op.both(is_number(given), is_plain)
        return value, op.both(sql("{0} BETWEEN {1} AND {2}", bool, value, valid.low, valid.high), is_plain)

    def cell(self) -> Cell:
        if not self._variable.categories and not self._variable.is_date:
            return self._quantity()
        if self._variable.categories:
            position = named(self._position(), f"category of {self._variable.name}")
            is_read = sql("{0} IS NOT NULL", bool, position)
            value = sql("COALESCE({0}, 0)", float, position, range=valid_range(self._variable))
            state = op.select(
                is_read, KNOWN, op.select(self._is_blank, int(self._source.reader.empty), UNREADABLE)
            )
        else:
            is_read, value = day_number(self._text)
            state = self._state(self._is_blank, is_read, value, 0)
        is_known = op.equal(state, KNOWN)
        return cell_of(
            self._variable, state, op.select(is_known, value, -op.INF), op.select(is_known, value, op.INF)
        )

    @cached_property
    def _text(self) -> Value:
        """In lower case, and empty for NULL. A number is left out where its digits don't matter."""
        text = sql("tidy", str, self._raw)
        if not self._variable.categories and not self._variable.is_date:
            text = sql("CASE WHEN NOT {0} THEN {1} END", str, sql("is_numeric", bool, self._raw), text)
        return named(sql("COALESCE({0}, '')", str, text), f"{self._variable.name} as text")

    @cached_property
    def _number(self) -> Value:
        """NULL unless the whole cell is a number."""
        parts = (
            sql("is_numeric", bool, self._raw),
            sql("as_number", float, self._raw),
            sql("parse", float, self._text),
        )
        return named(
            sql("CASE WHEN {0} THEN {1} ELSE {2} END", float, *parts), f"{self._variable.name} as a number"
        )

    @cached_property
    def _is_blank(self) -> Scalar:
        words = sorted(
            {*MARKERS, *(code for code in self._source.reader.missing_codes if isinstance(code, str))}
        )
        is_marker = is_among(self._text, _foldings(words))
        if self._variable.categories or self._variable.is_date:
            return op.either(is_marker, is_among(self._number, self._codes, may_be_null=True))
        is_nan = f"COALESCE({{0}} = {self._templates['nan']}, {{0}} IS NULL AND {{1}})"
        return sql(is_nan, bool, self._number, is_marker)

    @cached_property
    def _keys(self) -> dict[str | float, int]:
        keys = category_keys(self._variable).items()
        return {key: at for key, at in keys if identity(key) not in self._source.stated_codes}

    def _words(self) -> list[tuple[str, int]]:
        declared = category_spellings(self._variable).items()
        kept = [(name, at) for name, at in declared if identity(name) not in self._source.stated_codes]
        words = [*((key, at) for key, at in self._keys.items() if isinstance(key, str)), *kept]
        return [(folded, at) for word, at in words for folded in _foldings([word])]

    def _numbers(self) -> list[tuple[float, int]]:
        return [(key, at) for key, at in self._keys.items() if isinstance(key, float) and abs(key) < LARGEST]

    def _plain_position(self) -> Value:
        raw, reader = self._raw, self._source.reader
        labels = (own.label for own in self._variable.categories)
        words = [
            own for own in (*labels, *category_spellings(self._variable), *self._keys) if isinstance(own, str)
        ]
        # The likeliest first, since each is tried in turn.
        spellings = [spell(word) for spell in (str, str.capitalize, str.upper) for word in words]
        readings = [(word, *reader.read(word)) for word in spellings]
        position: Value = lookup(
            sql("as_text", str, raw), int, [(word, int(at)) for word, at, state in readings if not state]
        )
        if not self._numbers():
            return position
        by_number = lookup(sql("as_number", float, raw), int, self._numbers())
        return sql(
            "CASE WHEN {0} THEN {1} ELSE {2} END", int, sql("is_numeric", bool, raw), by_number, position
        )

    def _position(self) -> Value:
        words = self._words()
        # A full stop after a word is a habit of typing.
        found = [
            lookup(self._text, int, [*words, *((f"{word}.", at) for word, at in words if word.isalpha())])
        ]
        if self._numbers():
            found.append(lookup(self._number, int, self._numbers()))
        truths = [
            (word, self._keys.get(word, self._keys.get(number)))
            for word, number in (("true", 1.0), ("false", 0.0))
        ]
        if truths := [(word, at) for word, at in truths if at is not None]:
            spelt = [*truths, *(("1" if word == "true" else "0", at) for word, at in truths)]
            found.append(
                sql(
                    "CASE WHEN {0} THEN {1} END",
                    int,
                    self._is_boolean,
                    lookup(self._text, int, spelt),
                    self._raw,
                )
            )
        return _first_of(*found)

    def _quantity(self) -> Cell:
        """A number, or a result as a laboratory prints it, such as `>11.1 mmol/L H`."""
        text, whole, valid, name = self._text, self._number, valid_range(self._variable), self._variable.name
        may_be_read: Scalar = True
        if self._source.side is not None:
            is_pair, half = half_of(text, self._source.side)
            text = named(
                sql("CASE WHEN {0} THEN {1} ELSE {2} END", str, is_pair, half, text), f"{name} alone"
            )
            may_be_read = op.either(is_pair, not self._source.has_only_pairs)
        body = named(sql("ltrim", str, text, "<>=≤≥ "), f"{name} after its sign")
        ending = named(sql("LTRIM({0})", str, sql("ltrim", str, body, "0123456789.,+-")), f"unit of {name}")
        digits = named(before(body, ending), f"digits of {name}")
        given = sql("COALESCE({0}, {1})", float, whole, sql("parse", float, sql(_WITH_POINT, str, digits)))
        sign = lookup(before(text, body), int, _SIGNS.items(), _NO_SIGN)
        ways, places = endings(self._source)
        way = lookup(ending, int, places.items(), -1, grouped=True)
        way = named(op.select(sql("{0} IS NULL", bool, whole), way, 0), f"conversion of {name}")
        value = converted(number_or_zero(named(given, f"{name} as given")), ways, way)
        direction = lookup(named(sign, f"sign of {name}"), float, [(2, 1.0), (-2, -1.0)], 0.0)
        value = value + direction * op.maximum(op.absolute(value) * _TO_NEXT_FLOAT, 1e-300)
        is_code = op.both(op.equal(sign, 0), is_among(given, self._codes, may_be_null=True))
        is_read = op.both(may_be_read, is_number(given), way >= 0, sign < _NO_SIGN)
        state = self._state(
            op.either(self._is_blank, is_code), is_read, named(value, f"{name} as read"), sign
        )
        least = op.select(state <= AT_LEAST, op.maximum(value, valid.low), -op.INF)
        greatest = op.select(is_among(state, (KNOWN, AT_MOST)), op.minimum(value, valid.high), op.INF)
        return cell_of(self._variable, state, least, greatest)

    def _state(self, is_blank: Scalar, is_read: Scalar, value: Scalar, sign: Scalar) -> Scalar:
        low, high = self._variable.bounds
        is_outside = op.either(op.both(value < low, sign <= 0), op.both(value > high, sign >= 0))
        tests = [is_blank, op.not_(is_read), is_outside, sign > 0, sign < 0]
        states = [int(self._source.reader.empty), UNREADABLE, OUT_OF_RANGE, AT_LEAST, AT_MOST, KNOWN]
        return op.pick(op.first(tests), states)


def _first_of(*values: Value) -> Value:
    """The first that is not NULL."""
    found = [value for value in values if value.name != "text"] or [values[0]]
    fields = ", ".join(f"{{{at}}}" for at in range(len(found)))
    return sql(f"COALESCE({fields})", int, *found) if found[1:] else found[0]


def _foldings(words: Iterable[str]) -> list[str]:
    """What LOWER may make of each word. Some databases change only the letters from A to Z."""
    cases = (own for word in words for own in (word, word.capitalize(), word.upper()))
    return list(dict.fromkeys(low for own in cases for low in (own.lower(), small_letters(own))))
