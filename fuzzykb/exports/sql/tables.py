"""The two ends of a query: the step that reads a table's cells, and the SELECT that gives its columns back."""

from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from fuzzykb.errors import OptionError
from fuzzykb.exports.sql import trees
from fuzzykb.exports.sql.answering import ANSWERS, IS_COMPLETE, Stage
from fuzzykb.exports.sql.chain import CELLS, Chain
from fuzzykb.exports.sql.histories import History, Measured, is_filled
from fuzzykb.exports.sql.operations import column, sql
from fuzzykb.exports.sql.own_columns import INPUT_COLUMNS, TABLE, in_either_case, small_letters
from fuzzykb.exports.sql.reading import KNOWN, ColumnReader, blank_cell, cell_ranges
from fuzzykb.exports.sql.sources import Source, Timeline
from fuzzykb.exports.sql.steps import distinct_names
from fuzzykb.exports.sql.times import moment_of
from fuzzykb.exports.sql.trees import Tree
from fuzzykb.lowering.evaluation import Cell
from fuzzykb.model import Input
from fuzzykb.program import operations as op
from fuzzykb.program.functions import Builder, Scalar, Value

_ROW = "the row"
# SQLite keeps a truth as 1 or 0, so only a column's declared type tells it from a code.
_DECLARED_BOOLEAN = (
    "EXISTS (SELECT 1 FROM PRAGMA_TABLE_INFO({0}) AS c WHERE c.name LIKE {1} AND c.type LIKE 'bool%')"
)


class TableReader:
    def __init__(self, chain: Chain, table: Tree, sources: list[Source], timeline: Timeline | None) -> None:
        self._chain, self._table, self._sources, self._timeline = chain, table, sources, timeline
        carries = chain.dialect.carries
        self._carries = "struct" if timeline and carries == "lateral" else carries
        columns = list(
            dict.fromkeys(filter(None, [*(source.column for source in sources), *(timeline or ())[:2]]))
        )
        self._raw = dict(zip(columns, distinct_names(f"cell {name}" for name in columns), strict=True))

    def add_cells(self) -> Stage:
        chain, builder = self._chain, Builder()
        source, holder = self._source()
        raw = {own: trees.reference(name, chain.dialect.name, holder) for name, own in self._raw.items()}
        keys = {"struct": {_ROW: self._whole_row()}, "join": raw, "lateral": {}}[self._carries]
        own = [column(builder, s.column, table=holder) if s.column else None for s in self._sources]
        if self._timeline:
            if chain.dialect.untested and chain.dialect.name != "spark":
                raise OptionError("A history needs one of the tested dialects.")
            patient, time = (column(builder, name, table=holder) for name in self._timeline[:2])
            history = History(moment_of(chain.dialect, self._timeline, patient, time))
            cells = self._cells(own)
            measured = {
                s.variable.name: Measured(cell, is_filled(cell))
                for s, cell in zip(self._sources, cells, strict=True)
            }
            inputs = [source.variable for source in self._sources]
            return add_read_cells(chain, builder, inputs, history.cells(inputs, measured), source, keys)
        results: dict[str, Scalar] = {}
        if is_whole := None not in own:
            plain = [
                self._reader(s, value).plain_value()
                for s, value in zip(self._sources, own, strict=True)
                if value is not None
            ]
            names = distinct_names(f"value of {source.variable.name}" for source in self._sources)
            results = dict(zip(names, (value for value, _ in plain), strict=True))
            is_plain = op.all_of(truth for _, truth in plain)
            results[IS_COMPLETE] = (
                sql("COALESCE({0}, FALSE)", bool, is_plain) if type(is_plain) is Value else is_plain
            )
        chain.add(CELLS, results or {IS_COMPLETE: False}, builder, source, keys | raw)
        return Stage(list(keys), list(results)[:-1] if is_whole else None, list(raw), self._read_again)

    def _source(self) -> tuple[Tree, str]:
        """The start of the first step, and what in it holds the inputs' columns."""
        select = exp.Select()
        if self._carries != "lateral":
            select.from_(self._aliased_table(), copy=False)
        if self._chain.dialect.name != "postgres" or all(name == small_letters(name) for name in self._raw):
            return select, TABLE
        columns = in_either_case(list(self._raw))
        if self._carries == "lateral":
            return select.from_(columns, copy=False), INPUT_COLUMNS
        select.set("joins", [exp.Join(this=exp.Lateral(this=columns), kind="CROSS")])
        return select, INPUT_COLUMNS

    def _read_again(self, builder: Builder) -> list[Cell]:
        return self._cells(
            [column(builder, self._raw[s.column]) if s.column else None for s in self._sources]
        )

    def _cells(self, columns: Sequence[Value | None]) -> list[Cell]:
        pairs = zip(self._sources, columns, strict=True)
        return [
            blank_cell(source) if own is None else self._reader(source, own).cell() for source, own in pairs
        ]

    def _reader(self, source: Source, raw: Value) -> ColumnReader:
        dialect = self._chain.dialect
        if "is_boolean" in dialect.templates:
            return ColumnReader(dialect, source, raw)
        return ColumnReader(
            dialect, source, raw, sql(_DECLARED_BOOLEAN, bool, self._table.name, source.column, raw)
        )

    def _aliased_table(self) -> Tree:
        table = self._table.copy()
        table.set("alias", exp.TableAlias(this=trees.identifier(TABLE, self._chain.dialect.name)))
        return table

    def _whole_row(self) -> Tree:
        dialect = self._chain.dialect.name
        return (
            exp.Anonymous(this="STRUCT", expressions=[_all_of(TABLE, dialect)])
            if dialect == "spark"
            else trees.reference(TABLE, dialect)
        )

    def final_select(self, results: dict[str, str]) -> Tree:
        """`results` gives the name that each column of the answers is to have."""
        chain, dialect = self._chain, self._chain.dialect.name
        added = [
            trees.aliased(trees.reference(own, dialect, ANSWERS), name, dialect)
            for own, name in results.items()
        ]
        if self._carries == "struct":
            row = trees.reference(_ROW, dialect)
            own = (
                exp.Dot(this=exp.Paren(this=row), expression=exp.Star())
                if dialect == "postgres"
                else _all_of(_ROW, dialect)
            )
            return chain.query(exp.Select(expressions=[own, *added]).from_(chain.table(ANSWERS), copy=False))
        select = exp.Select(expressions=[_all_of(TABLE, dialect), *added]).from_(
            self._aliased_table(), copy=False
        )
        alias = exp.TableAlias(this=trees.identifier(ANSWERS, dialect))
        cells = list(self._raw.values()) if self._carries == "join" else []
        answers = chain.query(chain.select([*cells, *results], ANSWERS))
        if self._carries == "lateral":
            select.set(
                "joins",
                [exp.Join(this=exp.Lateral(this=exp.Subquery(this=answers), alias=alias), kind="CROSS")],
            )
            return select
        # Rows with the same cells have the same answers. SQLite alone lets the rest of a group's row be chosen.
        is_same = exp.Is if dialect == "sqlite" else exp.NullSafeEQ
        same = [
            is_same(
                this=trees.reference(own, dialect, ANSWERS), expression=trees.reference(name, dialect, TABLE)
            )
            for name, own in self._raw.items()
        ]
        grouped = [*self._raw.values(), *(() if dialect == "sqlite" else results)]
        answers.set("group", exp.Group(expressions=chain.columns(grouped) or [exp.Null()]))
        select.set(
            "joins",
            [
                exp.Join(
                    this=exp.Subquery(this=answers, alias=alias),
                    side="LEFT",
                    on=trees.chained(exp.And, same or [exp.true()]),
                )
            ],
        )
        return select


def add_read_cells(
    chain: Chain,
    builder: Builder,
    inputs: Sequence[Input],
    cells: list[Cell],
    source: Tree,
    keys: dict[str, Tree],
) -> Stage:
    """For cells that are read in full for every row, as those of a history are."""
    names = distinct_names(f"{words} {v.name}" for v in inputs for words in ("state of", "least", "greatest"))
    results = dict(zip(names, (part for cell in cells for part in cell), strict=True))
    results[IS_COMPLETE] = op.all_of(op.equal(cell.state, KNOWN) for cell in cells)
    chain.add(CELLS, results, builder, source, keys)
    return Stage(list(keys), names[1::3], names, partial(_cells_by_name, inputs, names))


def _cells_by_name(inputs: Sequence[Input], names: list[str], builder: Builder) -> list[Cell]:
    return [
        Cell(
            *map(
                partial(column, builder),
                names[3 * at : 3 * at + 3],
                (int, float, float),
                cell_ranges(variable),
            )
        )
        for at, variable in enumerate(inputs)
    ]


def _all_of(table: str, dialect: str) -> Tree:
    return exp.Column(this=exp.Star(), table=trees.identifier(table, dialect))
