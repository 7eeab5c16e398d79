"""A rule file as one ES module, with its type declarations."""

from importlib.resources import files
from typing import Any

from fuzzykb.backends.javascript import Code, Script, literal
from fuzzykb.exports.cell_tables import cell_syntax, date_syntax, input_table
from fuzzykb.exports.rule_file import OutputColumns, RuleFile
from fuzzykb.lowering.entries import Entry
from fuzzykb.model import Input, Output, Status

_OPTIONS = (
    "{guess?: boolean, columns?: Record<string, string | null>, units?: Record<string, string>, "
    "missing?: Record<string, Cell | Cell[]>}"
)
# Any other name is likely to be misspelt.
_NAMES_WITH_UNITS = "{[withUnit: `${string}]` | `${string})`]: Cell}"


def module_text(rules: RuleFile, script: Script | None = None) -> str:
    """`script` may hold further functions, for a page that is built on the module."""
    engine, model, script = rules.engine, rules.model, script or Script()
    entries = [[_entry(engine.entry(c, guess), script) for c in (True, False)] for guess in (False, True)]
    has_dates = any(variable.is_date for variable in model.inputs)
    tables = {
        "SYNTAX": cell_syntax(),
        **({"DATES": date_syntax()} if has_dates else {}),
        "STATUSES": [status.word for status in Status],
        "INPUTS": _lines([input_table(variable) for variable in model.inputs]),
        "OUTPUTS": _lines([_output(rules, output, columns) for output, columns in rules.outputs]),
        "ENTRIES": _lines([{"complete": complete, "general": general} for complete, general in entries]),
    }
    runtime = ["cells", *(["dates"] if has_dates else []), *sorted(script.drivers), "patients", "predict"]
    parts = [
        _heading(rules) + f"export const identity = Object.freeze({literal(rules.identity._asdict())});\n",
        "".join(f"/** @typedef {{{own}}} {name} */\n" for name, own in _types(rules).items()),
        script.text,
        "".join(f"const {name} = {literal(table)};\n" for name, table in tables.items()),
        *(files("fuzzykb.exports").joinpath("runtime", f"{name}.js").read_text("ascii") for name in runtime),
    ]
    return "\n".join(parts)


def declarations_text(rules: RuleFile) -> str:
    """The module's comments hold the same types, which TypeScript reads only where it checks JavaScript."""
    return (
        _heading(rules)
        + "".join(f"export type {name} = {own};\n" for name, own in _types(rules).items())
        + "export const identity: Readonly<{title: string | null, version: string | null, hash: string}>;\n"
        + "export function predict(patient: Patient, options?: Options): Result;\n"
        + "export function predict(patient: Record<string, Cell>, "
        + 'options: Options & Required<Pick<Options, "columns">>): Result;\n'
    )


def _heading(rules: RuleFile) -> str:
    facts = (f"// {fact}\n" for fact in rules.facts)
    return "// Made by `fuzzykb export`. Change the rule file, and not this one.\n" + "".join(facts) + "\n"


def _lines(rows: list[Any]) -> Code:
    return Code("[\n" + "".join(f"  {literal(row)},\n" for row in rows) + "]")


def _entry(entry: Entry, script: Script) -> dict[str, Any]:
    outputs = [
        {**places._asdict(), "details": script.data(details)}
        for places, details in zip(entry.outputs, entry.details, strict=True)
    ]
    doubt = entry.extra if isinstance(entry.extra, int) else None
    return {"run": script.function(entry.function), "outputs": outputs, "doubt": doubt}


def _output(rules: RuleFile, output: Output, columns: OutputColumns) -> dict[str, Any]:
    return {
        "columns": columns._asdict(),
        "classes": [category.value for category in output.categories] or None,
        "rules": rules.rule_names(output),
    }


def _types(rules: RuleFile) -> dict[str, str]:
    results: dict[str, str] = {}
    for output, (answer, scores, status, rule, detail) in rules.outputs:
        results[answer] = (" | ".join(literal(c.value) for c in output.categories) or "number") + " | null"
        results |= dict.fromkeys(scores, "number | null")
        results |= {status: "Status", rule: "string | null", detail: "string"}
    inputs = {variable.name: _cell_type(variable) for variable in rules.model.inputs}
    return {
        "Cell": "number | string | boolean | Date | null | undefined",
        "Status": " | ".join(literal(status.word) for status in Status),
        "Patient": _object_type(inputs, "?") + " & " + _NAMES_WITH_UNITS,
        "Options": _OPTIONS,
        "Result": _object_type(results),
    }


def _cell_type(variable: Input) -> str:
    """An editor offers the categories, and any other spelling is still allowed."""
    if variable.categories:
        words = " | ".join(literal(category.label) for category in variable.categories)
        return f"{words} | (string & {{}}) | number | boolean | null"
    return "Date | string | null" if variable.is_date else "number | string | null"


def _object_type(fields: dict[str, str], mark: str = "") -> str:
    return "{\n" + "".join(f"  {literal(name)}{mark}: {own},\n" for name, own in fields.items()) + "}"
