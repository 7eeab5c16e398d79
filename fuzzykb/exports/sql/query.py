"""The whole statement, with a heading that names its rule file."""

import re
import shlex

import sqlglot
from sqlglot import exp

from fuzzykb.errors import OptionError, RulesError
from fuzzykb.exports.rule_file import RuleFile
from fuzzykb.exports.sql import trees
from fuzzykb.exports.sql.answering import ANSWERS, add_answers
from fuzzykb.exports.sql.cases import add_case_cells, failing_cases
from fuzzykb.exports.sql.chain import CELLS, Chain
from fuzzykb.exports.sql.dialects import DIALECTS, UNTESTED, Dialect
from fuzzykb.exports.sql.own_columns import small_letters, with_names_apart
from fuzzykb.exports.sql.sources import Source, SqlOptions, sources_of
from fuzzykb.exports.sql.tables import TableReader
from fuzzykb.exports.sql.trees import Tree
from fuzzykb.exports.sql.trial import entry_for_sql
from fuzzykb.model import Reasoning
from fuzzykb.model.names import listed, suggest
from fuzzykb.program.functions import without_collection
from fuzzykb.tables.matching.pairs import split_half_name

_DEFAULT_TABLE = "patients"
_LONGEST_POSTGRES_NAME = 63
_WIDTH = 110
# Spark resolves names in at most 100 passes by default, and takes up to three for a step.
_SPARK_PASSES, _SPARK_PASSES_A_STEP = 100, 3
_GUIDE = """
The step "cells" reads the table. Rows whose cells are all known go through "complete patients". The rest go through
"other patients", where each quantity has a least and a greatest, and an answer is given only if they settle it.
A cell's state is 0 if known, 1 or 2 for a lower or an upper limit, 3 or 4 if blank, and 5 or 6 if invalid.
"""


@without_collection()
def query_text(rules: RuleFile, options: SqlOptions) -> tuple[str, list[str]]:
    """With notes for whoever runs it."""
    if wrong := options.keys() - SqlOptions.__optional_keys__:
        raise OptionError(
            f'"{min(wrong)}" is not an option. {suggest(min(wrong), SqlOptions.__optional_keys__)}'
        )
    dialect = _dialect(options.get("dialect"))
    for output in (own for own in rules.model.outputs if own.reasoning == Reasoning.MAMDANI):
        raise RulesError(f"Line {output.line}: {output.name} is by mamdani, which only JavaScript can run.")
    if not rules.model.cases and (options.get("cases") or dialect.untested):
        purpose = f", by which to check the untested dialect {dialect.untested}" if dialect.untested else ""
        raise RulesError(f"It has no cases{purpose}.")
    chain, general = Chain(dialect), entry_for_sql(rules.engine, dialect)
    if options.get("cases"):
        add_answers(chain, rules, general, add_case_cells(chain, rules.model))
        select = failing_cases(chain, rules)
        notes = ["The query reads no table. It gives no row if every case passes."]
    else:
        sources, timeline = sources_of(rules.model, options)
        table = _table(options.get("table") or _DEFAULT_TABLE, dialect.untested or dialect.name)
        reader = TableReader(chain, table, sources, timeline)
        results = add_answers(chain, rules, general, reader.add_cells())
        names = {name: (options.get("prefix") or "") + name for name in results}
        select = with_names_apart(reader.final_select(names), dialect.untested or dialect.name)
        notes = _notes(dialect, sources, bool(timeline), list(names.values()))
    text = select.sql(
        dialect.untested or dialect.name,
        copy=False,
        pretty=True,
        max_text_width=_WIDTH,
        unsupported_level=sqlglot.ErrorLevel.RAISE,
    )
    text = re.sub(r"\n +THEN ", " THEN ", text)  # no name or text holds a line break
    warnings = _warnings(chain)
    return f"{_heading(rules, dialect, warnings)}{text}\n", [*warnings, *notes]


def _dialect(name: str | None) -> Dialect:
    key = (name or "").lower().replace("postgresql", "postgres")
    if key not in DIALECTS | UNTESTED:
        problem = f'"{name}" is not a dialect that it can write' if name else "It needs a --dialect"
        raise OptionError(
            f"{problem}. The tested ones are {listed(list(DIALECTS))}, and the untested {listed(sorted(UNTESTED))}."
        )
    return (DIALECTS | UNTESTED)[key]


def _warnings(chain: Chain) -> list[str]:
    """What must be known before the query is run, and so stands in its heading too."""
    found = []
    if chain.dialect.untested:
        found.append(
            f"UNTESTED on {chain.dialect.untested}. "
            "Rely on it only if the query from --cases gives no row on your own server."
        )
    if chain.dialect.name == "spark" and (passes := _SPARK_PASSES_A_STEP * chain.length) > _SPARK_PASSES:
        found.append(f"It has many steps, so first run: SET spark.sql.analyzer.maxIterations = {passes}")
    return found


def _table(name: str, dialect: str) -> Tree:
    table = _parsed_table(name, dialect)
    if dialect in ("postgres", "sqlite"):  # sqlglot doesn't know their reserved words, such as `order`
        for part in (own for own in table.parts if not own.quoted):
            part.replace(trees.identifier(small_letters(part.name), dialect))
    if dialect == "sqlite" and not table.db and table.name.lower() in (CELLS, ANSWERS):
        table.set("db", exp.to_identifier("main"))  # or the step of that name would read itself
    return table


def _parsed_table(name: str, dialect: str) -> Tree:
    """As it is written in SQL, such as `ward.observations`. Any other text is the whole of one name."""
    try:
        table = sqlglot.parse_one(name, read=dialect, into=exp.Table)
        if all(isinstance(part, exp.Table | exp.Identifier) and not part.comments for part in table.walk()):
            return table
    except sqlglot.errors.SqlglotError:
        pass
    return exp.Table(this=trees.identifier(name, dialect))


def _heading(rules: RuleFile, dialect: Dialect, warnings: list[str]) -> str:
    # Spark would put a variable's value in place of `${name}`, even here.
    facts = [fact.replace("${", "$ {") for fact in rules.facts]
    lines = [
        f"Made by `fuzzykb export` for {dialect.untested or dialect.name}. Change the rule file, and not this query.",
        *facts,
        *warnings,
        *_GUIDE.splitlines(),
    ]
    return "".join(f"-- {line}".rstrip() + "\n" for line in lines)


def _notes(dialect: Dialect, sources: list[Source], has_times: bool, added: list[str]) -> list[str]:
    notes = []
    if not has_times and (derived := [s.variable.name for s in sources if s.variable.window and s.column]):
        notes.append(f"Without --patient and --time, the table needs a column for {listed(derived)}.")
    if has_times and (derived := [s.variable.name for s in sources if s.variable.window and not s.column]):
        notes.append(
            f"The history gives {listed(derived)}. A column overrules it only if --column names that column."
        )
    halves = [s.variable.name for s in sources if s.column == s.variable.name and split_half_name(s.column)]
    for name in halves[:1]:
        option = shlex.quote(f"{name}=COL")
        notes.append(f"If {name} is in a column of pairs such as 120/80, name it with --column {option}.")
    if dialect.untested == "snowflake":
        notes.append("Snowflake keeps most names in capitals, so add options such as --column age=AGE.")
    if dialect.name != "postgres":
        return notes
    if long := [name for name in added if len(name.encode()) > _LONGEST_POSTGRES_NAME]:
        notes.append(f"PostgreSQL will shorten the names {listed(long, most=4)}.")
    return notes
