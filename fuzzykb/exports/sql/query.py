"""The whole statement, with a heading that names its rule file."""

import json
import re

import sqlglot
from sqlglot import exp

from fuzzykb.errors import FuzzyKBError
from fuzzykb.exports.rule_file import RuleFile
from fuzzykb.exports.sql import trees
from fuzzykb.exports.sql.answering import add_answers
from fuzzykb.exports.sql.cases import add_case_cells, failing_cases
from fuzzykb.exports.sql.chain import Chain
from fuzzykb.exports.sql.dialects import DIALECTS, Dialect
from fuzzykb.exports.sql.sources import Source, SqlOptions, sources_of
from fuzzykb.exports.sql.tables import TableReader
from fuzzykb.exports.sql.trees import Tree
from fuzzykb.exports.sql.trial import entry_for_sql
from fuzzykb.model import Reasoning
from fuzzykb.model.names import listed, suggest
from fuzzykb.program.functions import without_collection

_DEFAULT_TABLE = "patients"
_LONGEST_POSTGRES_NAME = 63
_WIDTH = 110
_GUIDE = """
The step "cells" reads the table. Rows whose cells are all known go through "complete patients". The rest go through
"other patients", where each quantity has a least and a greatest, and an answer is given only if they settle it.
A cell's state is 0 if known, 1 or 2 for a lower or an upper limit, 3 or 4 if blank, and 5 or 6 if invalid.
"""


@without_collection()
def query_text(rules: RuleFile, options: SqlOptions) -> tuple[str, list[str]]:
    """With notes for whoever runs it."""
    if wrong := options.keys() - SqlOptions.__optional_keys__:
        raise FuzzyKBError(
            f'"{min(wrong)}" is not an option. {suggest(min(wrong), SqlOptions.__optional_keys__)}'
        )
    dialect = _dialect(options.get("dialect"))
    for output in (own for own in rules.model.outputs if own.reasoning == Reasoning.MAMDANI):
        raise FuzzyKBError(f"Line {output.line}: {output.name} is by mamdani, which only JavaScript can run.")
    chain = Chain(dialect)
    if options.get("cases"):
        if not rules.model.cases:
            raise FuzzyKBError("It has no cases.")
        add_answers(chain, rules, entry_for_sql(rules.engine), add_case_cells(chain, rules.model))
        select, notes = (
            failing_cases(chain, rules),
            ["The query reads no table. It gives no row if every case passes."],
        )
    else:
        sources, timeline = sources_of(rules.model, options)
        reader = TableReader(
            chain, _table(options.get("table") or _DEFAULT_TABLE, dialect.name), sources, timeline
        )
        results = add_answers(chain, rules, entry_for_sql(rules.engine), reader.add_cells())
        names = {name: (options.get("prefix") or "") + name for name in results}
        select, notes = (
            reader.final_select(names),
            _notes(dialect, sources, bool(timeline), list(names.values())),
        )
    text = select.sql(
        dialect.name,
        copy=False,
        pretty=True,
        max_text_width=_WIDTH,
        unsupported_level=sqlglot.ErrorLevel.RAISE,
    )
    text = re.sub(r"\n +THEN ", " THEN ", text)  # no name or text holds a line break
    return f"{_heading(rules, dialect)}{text}\n", notes


def _dialect(name: str | None) -> Dialect:
    key = (name or "").lower().replace("postgresql", "postgres")
    if key not in DIALECTS:
        problem = f'"{name}" is not a dialect that is tested' if name else "It needs a --dialect"
        raise FuzzyKBError(f"{problem}. The choices are {listed(list(DIALECTS))}.")
    return DIALECTS[key]


def _table(name: str, dialect: str) -> Tree:
    """As it is written in SQL, such as `ward.observations`. Any other text is the whole of one name."""
    try:
        table = sqlglot.parse_one(name, read=dialect, into=exp.Table)
        if all(isinstance(part, exp.Table | exp.Identifier) and not part.comments for part in table.walk()):
            return table
    except sqlglot.errors.SqlglotError:
        pass
    return exp.Table(this=trees.identifier(name, dialect))


def _heading(rules: RuleFile, dialect: Dialect) -> str:
    # As JSON, a text has no line break. Spark would put a variable's value in place of `${name}`, even here.
    facts = [
        f"{name}: {json.dumps(own)}".replace("${", "$ {")
        for name, own in rules.identity._asdict().items()
        if own
    ]
    lines = [
        f"Made by `fuzzykb export` for {dialect.name}. Change the rule file, and not this query.",
        *facts,
        *_GUIDE.splitlines(),
    ]
    return "".join(f"-- {line}".rstrip() + "\n" for line in lines)


def _notes(dialect: Dialect, sources: list[Source], has_times: bool, added: list[str]) -> list[str]:
    notes = []
    if not has_times and (derived := [s.variable.name for s in sources if s.variable.window and s.column]):
        notes.append(f"Without --patient and --time, the table needs a column for {listed(derived)}.")
    if dialect.name != "postgres":
        return notes
    if cased := [
        source.column for source in sources if source.column and source.column != source.column.lower()
    ]:
        notes.append(
            f"PostgreSQL minds the letter case of {listed(cased, most=4)}. "
            f"If the table has small letters, add options such as --column {cased[0]}={cased[0].lower()}."
        )
    if long := [name for name in added if len(name.encode()) > _LONGEST_POSTGRES_NAME]:
        notes.append(f"PostgreSQL will shorten the names {listed(long, most=4)}.")
    return notes
