"""What differs between databases, as a table of SQL templates for each."""

from typing import Literal, NamedTuple

_NUMBER = "'^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[+-]?[0-9]{1,3})?$'"

_COMMON = {
    "add": "{0} + {1}",
    "subtract": "{0} - {1}",
    "multiply": "{0} * {1}",
    "divide": "{0} / {1}",
    "less": "{0} < {1}",
    "less_equal": "{0} <= {1}",
    "greater": "{0} > {1}",
    "greater_equal": "{0} >= {1}",
    "equal": "{0} = {1}",
    "not_equal": "{0} <> {1}",
    "not": "NOT {0}",
    "abs": "ABS({0})",
    "sqrt": "SQRT({0})",
    "exp": "EXP({0})",
    "exp2": "POWER(2, {0})",
    "log": "LN({0})",
    "log10": "LOG10({0})",
    "cos": "COS({0})",
    "floor": "FLOOR({0})",
    "power": "POWER({0}, {1})",
    "as_float": "{0}",
    "double": "CAST({0} AS DOUBLE)",
    "infinity": "CAST('Infinity' AS DOUBLE)",
    "minus_infinity": "CAST('-Infinity' AS DOUBLE)",
    "nan": "CAST('NaN' AS DOUBLE)",
    # NaN counts as the greatest number, where IEEE 754 makes every comparison with it false.
    "ordered": "{0} AND {1} <> CAST('NaN' AS DOUBLE)",
    "ltrim": "LTRIM({0}, {1})",
    "row_id": "ROW_NUMBER() OVER ()",
    "least_of_pieces": "MIN({0}) OVER (PARTITION BY {1})",
    "greatest_of_pieces": "MAX({0}) OVER (PARTITION BY {1})",
    "first_piece": "{0} = 0",
}


class Dialect(NamedTuple):
    """`carries` says how a table's own columns, whose names we don't know, get past the steps.

    They go through as one "struct", or wait outside a "lateral" subquery, or "join" the results by the inputs' cells.
    A `fence` stops the planner from merging steps, which would copy each shared expression to wherever it is read.
    Where it `shares_cells`, the planner must be told to read them once for both kinds of patient. Where
    planning takes time by the square of the `steps_planned_together`, so many are kept apart from the next.
    Where the planner goes over all the named steps again for each one, so many are `steps_nested` as subqueries.
    An `untested` dialect is one that sqlglot translates to, from the templates of `name`.
    """

    name: str
    templates: dict[str, str]
    carries: Literal["struct", "lateral", "join"]
    most_columns: int
    fence: str | None = None
    extremes: tuple[str, str] = ("LEAST", "GREATEST")
    raises_on_overflow: bool = False
    shares_cells: bool = False
    steps_planned_together: int = 0
    steps_nested: int = 1
    untested: str | None = None


_DUCKDB = {
    "as_text": "CAST({0} AS VARCHAR)",
    "tidy": "LOWER(TRIM(CAST({0} AS VARCHAR), e' \\t\\r\\n'))",
    # Trimming by a set of characters is slow here, and a column of numbers gives only empty text.
    "ltrim": "CASE WHEN {0} = '' THEN '' ELSE LTRIM({0}, {1}) END",
    "parse": "CASE WHEN REGEXP_MATCHES({0}, " + _NUMBER + ") THEN TRY_CAST({0} AS DOUBLE) END",
    # A 32-bit number goes through text, so that 36.1 stays 36.1.
    "is_numeric": "TYPEOF({0}) NOT IN ('VARCHAR', 'FLOAT', 'BOOLEAN')",
    "as_number": "TRY_CAST({0} AS DOUBLE)",
    "is_boolean": "TYPEOF({0}) = 'BOOLEAN'",
    "unforeseeable": "RANDOM() < 2",
    "pieces": "CAST(UNNEST(RANGE(CAST({0} AS BIGINT))) AS DOUBLE)",
}
_SPARK = {
    "as_text": "CAST({0} AS STRING)",
    "tidy": "LOWER(TRIM(BOTH ' \\t\\r\\n' FROM CAST({0} AS STRING)))",
    "parse": "CASE WHEN {0} RLIKE " + _NUMBER + " THEN TRY_CAST({0} AS DOUBLE) END",
    "is_numeric": "TYPEOF({0}) NOT IN ('string', 'float', 'boolean')",
    "as_number": "TRY_CAST({0} AS DOUBLE)",
    "is_boolean": "TYPEOF({0}) = 'boolean'",
    "ltrim": "TRIM(LEADING {1} FROM {0})",
    "floor": "CASE WHEN ABS({0}) < 1e18 THEN CAST(FLOOR({0}) AS DOUBLE) ELSE {0} END",
    # The text of a timestamp is in the session's zone, and doesn't say so.
    "instant": "CASE WHEN TYPEOF({0}) = 'timestamp' THEN UNIX_MILLIS(TRY_CAST({0} AS TIMESTAMP)) END",
    "unforeseeable": "SPARK_PARTITION_ID() >= 0",
    "row_id": "MONOTONICALLY_INCREASING_ID()",
    "pieces": "EXPLODE(TRANSFORM(SEQUENCE(0, CAST({0} AS INT) - 1), n -> CAST(n AS DOUBLE)))",
}
_POSTGRES = {
    "as_text": "CAST({0} AS TEXT)",
    "tidy": "LOWER(BTRIM(CAST({0} AS TEXT), e' \\t\\r\\n'))",
    "parse": "CASE WHEN {0} !~ " + _NUMBER + " THEN NULL WHEN ABS(CAST({0} AS NUMERIC)) < 1e-320 THEN 0"
    " WHEN ABS(CAST({0} AS NUMERIC)) < 1e308 THEN CAST({0} AS DOUBLE PRECISION) END",
    # Only text can be made of a column of any type.
    "is_numeric": "CAST(PG_TYPEOF({0}) AS OID) IN (20, 21, 23, 700, 701, 1700)",
    "as_number": "CAST(CAST({0} AS TEXT) AS DOUBLE PRECISION)",
    "is_boolean": "PG_TYPEOF({0}) = PG_TYPEOF(TRUE)",
    "log10": "LOG({0})",
    # The planner expects a thousand rows of GENERATE_SERIES, and would spend seconds compiling the query for them.
    "pieces": "CAST(UNNEST(ARRAY_POSITIONS(ARRAY_FILL(1, ARRAY[CAST({0} AS INT)]), 1)) - 1 AS DOUBLE PRECISION)",
}
_SQLITE = {
    "infinity": "9e999",
    "minus_infinity": "-9e999",
    # NaN is NULL here.
    "nan": "NULL",
    "ordered": "COALESCE({0}, FALSE)",
    "divide": "CAST({0} AS REAL) / {1}",
    "as_text": "CAST({0} AS TEXT)",
    "tidy": "LOWER(TRIM({0}, CHAR(32, 9, 13, 10)))",
    # Compared with a number, text turns into one only if all of it is one.
    "parse": "CASE WHEN {0} = CAST({0} AS REAL) THEN CAST({0} AS REAL) END",
    "is_numeric": "TYPEOF({0}) IN ('integer', 'real')",
    "as_number": "CAST({0} AS REAL)",
    # Pieces are grouped by their cells, since SQLite can't plan a window function under many steps.
    "row_id": "0",
    "least_of_pieces": "MIN({0})",
    "greatest_of_pieces": "MAX({0})",
    "first_piece": "TRUE",
    # A source of rows, whose keys count from 0.
    "pieces": "JSON_EACH('[0' || REPLACE(HEX(ZEROBLOB({0} - 1)), '00', ',0') || ']')",
}
# What any database with truths and IEEE 754 numbers should run. Every cell is read as text.
_PORTABLE = {
    "as_text": "CAST({0} AS VARCHAR)",
    "tidy": "LOWER(TRIM(CAST({0} AS VARCHAR)))",
    "parse": "CASE WHEN REGEXP_MATCHES(LOWER({0}), " + _NUMBER + ") THEN TRY_CAST({0} AS DOUBLE) END",
    "is_numeric": "FALSE",
    "as_number": "CAST(NULL AS DOUBLE)",
    "is_boolean": "FALSE",
}

DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("duckdb", _COMMON | _DUCKDB, "struct", 20_000, shares_cells=True),
        Dialect(
            "postgres",
            _COMMON | _POSTGRES,
            "lateral",
            1600,
            "OFFSET 0",
            raises_on_overflow=True,
            steps_planned_together=8,
        ),
        Dialect("sqlite", _COMMON | _SQLITE, "join", 2000, "LIMIT -1 OFFSET 0", ("MIN", "MAX")),
        Dialect("spark", _COMMON | _SPARK, "struct", 20_000, steps_nested=12),
    )
}
UNTESTED = {"databricks": DIALECTS["spark"]._replace(untested="databricks")} | {
    name: Dialect("duckdb", _COMMON | _PORTABLE, "join", 2000, untested=name)
    for name in ("athena", "snowflake", "trino")
}

_INFINITY, _LEAST, _MOST = "CAST('Infinity' AS DOUBLE)", "5e-324", "1.797e308"
_LOGARITHM = "CAST({1} AS NUMERIC) * CAST(LN(ABS({0})) AS NUMERIC)"
_SIGNED_INFINITY = "SIGN({0}) * SIGN({1}) * " + _INFINITY
# For a database that raises an error where IEEE 754 gives 0 or infinity: how to see each coming, and what to give.
UNDERFLOWS = {
    "multiply": "WHEN {0} <> 0 AND ABS({0}) < "
    + _LEAST
    + " / LEAST(GREATEST(ABS({1}), "
    + _LEAST
    + "), 1) THEN 0",
    "divide": "WHEN ABS({0}) < " + _LEAST + " * GREATEST(ABS({1}), 1) AND {1} <= " + _INFINITY + " THEN 0",
    "exp": "WHEN {0} < -745.13 THEN 0",
    "exp2": "WHEN {0} < -1074 THEN 0",
    "power": "WHEN {0} = 0 OR ABS({0}) >= "
    + _INFINITY
    + " OR ABS({1}) >= "
    + _INFINITY
    + " THEN POWER({0}, {1})"
    " WHEN " + _LOGARITHM + " < -745 THEN 0",
}
OVERFLOWS = {
    "add": "WHEN ABS({1}) > " + _MOST + " - ABS({0}) AND SIGN({0}) = SIGN({1}) THEN SIGN({0}) * " + _INFINITY,
    "subtract": "WHEN ABS({1}) > "
    + _MOST
    + " - ABS({0}) AND SIGN({0}) = -SIGN({1}) THEN SIGN({0}) * "
    + _INFINITY,
    "multiply": "WHEN ABS({0}) > " + _MOST + " / GREATEST(ABS({1}), 1) THEN " + _SIGNED_INFINITY,
    "divide": "WHEN ABS({0}) > " + _MOST + " * LEAST(ABS({1}), 1) THEN " + _SIGNED_INFINITY,
    "exp": "WHEN {0} > 709.7827 THEN {0} + " + _INFINITY,
    "exp2": "WHEN {0} >= 1024 THEN {0} + " + _INFINITY,
    "power": UNDERFLOWS["power"]
    + " WHEN "
    + _LOGARITHM
    + " > 709.7827 THEN POWER(SIGN({0}), {1}) * "
    + _INFINITY,
}
