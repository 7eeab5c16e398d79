"""Where a new statement goes in a text, which may have errors."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

from fuzzykb.language.source import Fix, Source
from fuzzykb.language.syntax import parse
from fuzzykb.language.tokens import tokens_in
from fuzzykb.language.writer import fitted

_COMMENT_OR_BLANK = re.compile(r"\s*(#.*)?")
HEADING = ("format", "about", "use", "applies", "substance")
INPUTS = (*HEADING, "input")
DECLARATIONS = (*INPUTS, "let", "definition", "output")
RULES = (*DECLARATIONS, "table", "rule")


class Insertions:
    """Each method gives the one edit that adds some lines."""

    def __init__(self, source: Source) -> None:
        self._source, self._text = source, source.text

    def after(self, kinds: Collection[str], lines: Sequence[str]) -> Fix:
        """After the last statement of some kinds, or at the top."""
        last = max((at for at, (kind, _) in enumerate(self._starts) if kind in kinds), default=-1)
        return self._statement(self._following(last), lines)

    def before(self, line: int, lines: Sequence[str]) -> Fix:
        """Before the statement that a line belongs to."""
        return self._statement(self._following(self._index_at(line) - 1), lines)

    def at_end(self, lines: Sequence[str]) -> Fix:
        return self._statement(len(self._text.rstrip()), lines)

    def under(self, line: int, lines: Sequence[str]) -> Fix:
        """As further lines of the declaration on a line."""
        place = self._following(self._index_at(line))
        closing = "" if self._text[place : place + 1] in ("", "\n") else "\n"
        return Fix("add", place, place, "\n" + "\n".join(lines) + closing)

    @cached_property
    def _starts(self) -> list[tuple[str, int]]:
        """A term is part of the statement above it."""
        statements = (s for s in parse(self._source).statements if s.data not in ("term", "damaged"))
        return [(str(s.data), tokens_in(s)[0].start_pos or 0) for s in statements]

    def _index_at(self, line: int) -> int:
        end = sum(len(text) + 1 for text in self._source.lines[:line])
        return sum(start < end for _, start in self._starts) - 1

    def _following(self, index: int) -> int:
        """The end of a statement. The comments that come next belong to the next one."""
        start = self._starts[index + 1][1] if self._starts[index + 1 :] else len(self._text)
        lines = self._text[:start].split("\n")
        while lines and _COMMENT_OR_BLANK.fullmatch(lines[-1]):
            lines.pop()
        return len("\n".join(lines)) if lines else start

    def _statement(self, place: int, lines: Sequence[str]) -> Fix:
        rest = self._text[place:]
        opening = "\n\n" if place and self._text[place - 1] != "\n" else ""
        closing = (
            "" if rest.startswith("\n\n") or rest == "\n" else "\n" if rest[:1] in ("", "\n") else "\n\n"
        )
        return Fix("add", place, place, opening + "\n".join(fitted(list(lines))) + closing)
