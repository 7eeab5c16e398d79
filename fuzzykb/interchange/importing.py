"""A foreign system as a rule file's text."""

import re
from dataclasses import replace
from pathlib import PurePath

from fuzzykb.errors import LimitError, RulesError
from fuzzykb.interchange.assembly import assemble
from fuzzykb.interchange.draft import ForeignModel, Refusal
from fuzzykb.interchange.fcl import read_fcl
from fuzzykb.interchange.fis import read_fis
from fuzzykb.interchange.fll import read_fll
from fuzzykb.language import Problem, RuleFileError, Source, read_model, write_model

# Each format's reader, and a line that only its files have.
IMPORT_FORMATS = {
    "fis": (read_fis, r"\[System\]"),
    "fcl": (read_fcl, r"FUNCTION_BLOCK\b"),
    "fll": (read_fll, r"(?:In|Out)putVariable[ \t]*:"),
}


def import_source(source: Source) -> tuple[str, tuple[str, ...]]:
    """The rule file, and notes on where it behaves differently. The text tells the format, or else the name."""
    marks = {
        form: re.search(rf"(?im)^[ \t]*{mark}", source.text) for form, (_, mark) in IMPORT_FORMATS.items()
    }
    found, suffix = [form for form, mark in marks.items() if mark], PurePath(source.name).suffix[1:].lower()
    form = found[0] if found and suffix not in found else suffix
    if form not in IMPORT_FORMATS or not source.text.strip():
        raise RulesError(f"{source.name} does not hold a .fis, .fcl or .fll system.", file=source.name)
    try:
        return written(IMPORT_FORMATS[form][0](source.text), PurePath(source.name).name)
    except RecursionError:
        raise LimitError(
            f"{source.name} has a rule or a formula that is nested too deeply.", file=source.name
        ) from None
    except Refusal as refusal:
        line = min(max(refusal.line, 1), len(source.lines))
        text = source.lines[line - 1]
        problem = Problem(line, len(text) - len(text.lstrip()) + 1, len(text.strip()), str(refusal))
        raise RuleFileError(source, [problem]) from None


def written(draft: ForeignModel, origin: str) -> tuple[str, tuple[str, ...]]:
    model = assemble(draft)
    notes = tuple(dict.fromkeys(draft.notes))
    text = write_model(replace(model, about=(*model.about, ("source", origin)), comment="\n".join(notes)))
    try:
        read_model(Source(text))
    except RuleFileError as error:
        raise RulesError(f"{origin} can't be written as a rule file. {error.problems[0].message}") from None
    return text, notes
