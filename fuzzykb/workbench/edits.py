"""Edits to the text, in the form that the page's editor takes."""

from collections.abc import Sequence
from typing import Any

from fuzzykb.language.source import Fix


def changes_for(text: str, fixes: Sequence[Fix]) -> list[dict[str, Any]]:
    """A browser counts in UTF-16, where an emoji takes two places."""

    def place(at: int) -> int:
        return len(text[:at].encode("utf-16-le", "surrogatepass")) // 2

    return [{"from": place(fix.start), "to": place(fix.end), "insert": fix.replacement} for fix in fixes]


def applied(text: str, fixes: Sequence[Fix]) -> str:
    """Each fix's place is in the text as it was. Those at one place keep their order."""
    for fix in sorted(fixes, key=lambda fix: fix.start)[::-1]:
        text = fix.applied_to(text)
    return text
