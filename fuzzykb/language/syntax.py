"""Text to statements. A damaged statement is reported, and the ones after it are still read."""

import difflib
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import cast

from lark import Tree, UnexpectedInput, UnexpectedToken
from lark.utils import TextSlice

from fuzzykb.grammar import parser
from fuzzykb.language.source import Problem, Source
from fuzzykb.language.syntax_errors import STATEMENTS, explain_failure
from fuzzykb.language.tokens import Branch
from fuzzykb.model.names import name_key

MOST_SYNTAX_ERRORS = 200

_QUOTED = r'["“„”](?:[^"“”\\\n]|\\.)*["“”]'
_NAME = rf"(?:\w+|{_QUOTED})"
# Keywords double as names, so in mid-line only an unmistakable opening starts a statement.
_START = re.compile(
    rf"{_QUOTED}|#.*|^[^\S\n]*(?:locked\s+(?=rule\b))?(?P<first_word>\w+)"
    rf"|(?P<opening>\b(?:(?:locked\s+)?rule|case)\s+{_NAME}(?:\s+locked)?\s*:|\b(?:term|let)\s+{_NAME}\s*=)",
    re.IGNORECASE | re.MULTILINE,
)
_WORD = re.compile(rf"#.*|({_QUOTED}|[\w.]+)")


@dataclass
class Syntax:
    """`doubtful` holds the words of damaged declarations: a use of one is no further error."""

    statements: list[Branch] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    doubtful: set[str] = field(default_factory=set)


def parse(source: Source) -> Syntax:
    whole = _attempt(source.text, 0, len(source.text))
    return Syntax(whole) if isinstance(whole, list) else _parse_by_statement(source)


def _attempt(text: str, start: int, end: int) -> list[Branch] | UnexpectedInput:
    try:
        return cast(list[Branch], parser("rules").parse(TextSlice(text, start, end)).children)
    except UnexpectedInput as failure:
        return failure


def _stopped_at(failure: UnexpectedInput) -> int | None:
    """Where reading stopped, or None when the text ran out."""
    if isinstance(failure, UnexpectedToken) and failure.token.type == "$END":
        return None
    return failure.pos_in_stream


@lru_cache(maxsize=1000)
def _near_keyword(word: str | None) -> bool:
    return bool(word and difflib.get_close_matches(word.lower(), STATEMENTS, n=1, cutoff=0.78))


def _parse_by_statement(source: Source) -> Syntax:
    text, syntax = source.text, Syntax()
    starts = [m.start() for m in _START.finditer(text) if m["opening"] or _near_keyword(m["first_word"])]
    ends = [len(text), *reversed(starts)]
    start = 0
    while ends:
        end = ends.pop()
        result = _attempt(text, start, end)
        if isinstance(result, UnexpectedInput) and _stopped_at(result) is None and ends:
            # The next line may begin with a name that only looks like a keyword.
            joined = _attempt(text, start, ends[-1])
            if isinstance(joined, list):
                result, end = joined, ends.pop()
        if isinstance(result, list):
            syntax.statements += result
        else:
            _report(source, syntax, result, start, end)
        if len(syntax.problems) >= MOST_SYNTAX_ERRORS and ends:
            message = f"Reading stopped here, after {MOST_SYNTAX_ERRORS} errors. Is this a rule file?"
            return Syntax(problems=[*syntax.problems, source.problem_at(end, 1, message)])
        start = end
    return syntax


def _report(source: Source, syntax: Syntax, failure: UnexpectedInput, start: int, end: int) -> None:
    text, stop = source.text, _stopped_at(failure)
    syntax.problems.append(explain_failure(source, failure, start, end, stop))
    # A line with a misspelt keyword doesn't spoil the whole statement above it.
    opens_line = stop is not None and not text[text.rfind("\n", 0, stop) + 1 : stop].strip()
    before = _attempt(text, start, stop) if stop and opens_line else None
    # A table without its damaged row would only seem to have a gap.
    if stop and isinstance(before, list) and not (before and before[-1].data == "table"):
        syntax.statements += before
        start = stop
    words = [name_key(word.strip('"“„”')) for word in _WORD.findall(text, start, end) if word]
    kind = words[0] if words else ""
    if kind not in ("rule", "locked", "case", "otherwise", "about", "applies"):
        syntax.doubtful.update(words)
    if kind != "term":
        syntax.statements.append(Tree("damaged", []))
