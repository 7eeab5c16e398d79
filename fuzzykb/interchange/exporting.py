"""A rule file as code, or in another tool's format."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from fuzzykb.errors import FuzzyKBError, OptionError, RulesError, SetupError
from fuzzykb.exports.javascript import declarations_text, module_text
from fuzzykb.exports.rule_file import RuleFile
from fuzzykb.interchange import fis_writer, fll_writer
from fuzzykb.interchange.draft import Refusal
from fuzzykb.interchange.flattening import Flat
from fuzzykb.model.names import listed

if TYPE_CHECKING:
    from fuzzykb.exports.sql.sources import SqlOptions

EXPORT_FORMATS = ("sql", "js", "dts", "html", "fll", "fis")
_TOOLS = {
    "fll": (fll_writer.legal_name, fll_writer.write_fll, "#"),
    "fis": (fis_writer.legal_name, fis_writer.write_fis, "%"),
}


class Export(NamedTuple):
    """`notes` say what the target does differently, and what was renamed for it."""

    text: str
    notes: tuple[str, ...]


def export(rules: RuleFile, form: str, options: "SqlOptions") -> Export:
    if form not in EXPORT_FORMATS:
        raise OptionError(f'"{form}" is not a format to export to. The choices are {listed(EXPORT_FORMATS)}.')
    if form == "sql":
        return _as_sql(rules, options)
    if given := [name for name, value in options.items() if value]:
        raise RulesError(f"only an export to SQL takes {listed(given, 'or')}.")
    if form in _TOOLS:
        return _for_tool(rules, form)
    if form == "html":
        from fuzzykb.exports.calculator import page_text

        return Export(page_text(rules), ())
    return Export(module_text(rules) if form == "js" else declarations_text(rules), ())


def _as_sql(rules: RuleFile, options: "SqlOptions") -> Export:
    if not find_spec("sqlglot"):
        raise SetupError("exporting to SQL needs the extra `export`: pip install 'fuzzykb[export]'")
    from fuzzykb.exports.sql.query import query_text

    try:
        text, notes = query_text(rules, options)
    except FuzzyKBError as error:
        raise type(error)(f"{rules.name} can't be exported to SQL. {error}") from None
    return Export(text, tuple(notes))


def _for_tool(rules: RuleFile, form: str) -> Export:
    model, (legal_name, write, comment) = rules.model, _TOOLS[form]
    try:
        if not model.rules or not model.inputs:
            raise Refusal(model.outputs[0].line, "The target needs an input and a rule.")
        flat = Flat(model, legal_name)
        heading = "".join(f"{comment} {fact}\n" for fact in rules.facts)
        return Export(heading + write(flat), tuple(flat.notes))
    except Refusal as refusal:
        place = f"Line {refusal.line}: " if refusal.line else ""
        raise RulesError(f"{rules.name} can't be exported to .{form}. {place}{refusal}") from None
