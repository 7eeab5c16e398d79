"""Text that stays text in GitHub Flavored Markdown."""

import re

from fuzzykb.model.names import printable

_MARKS = re.compile(r"[\\`*_\[\]<>|~&#$]")
# These become links even with their signs escaped. Only a code span stops that.
_BARE_LINK = re.compile(r"://|www\.|@", re.IGNORECASE)
_LIST_START = re.compile(r"\A(\d*)((?<!\d)[-+]|(?<=\d)[.)](?= |\Z))")


def escaped(text: str) -> str:
    """On one line, and safe at the start of a paragraph."""
    return _LIST_START.sub(r"\1\\\2", " ".join(map(_word, printable(text).split())))


def _word(word: str) -> str:
    if _BARE_LINK.search(word):
        return "`" + word.replace("`", "'") + "`"
    return _MARKS.sub(r"\\\g<0>", word)
