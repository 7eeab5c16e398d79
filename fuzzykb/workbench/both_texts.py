"""The page's text beside the one on disk."""

from difflib import SequenceMatcher
from itertools import zip_longest

from fuzzykb.report.pages import render

_CONTEXT_LINES = 2


def both_texts(mine: str, theirs: str) -> str:
    """Each stretch that differs, as rows of two numbered lines. A side without a line has None."""
    ours, others = mine.split("\n"), theirs.split("\n")
    stretches = [
        [
            (kind != "equal", *pair)
            for kind, start, end, other_start, other_end in group
            for pair in zip_longest(
                enumerate(ours[start:end], start + 1),
                enumerate(others[other_start:other_end], other_start + 1),
            )
        ]
        for group in SequenceMatcher(None, ours, others).get_grouped_opcodes(_CONTEXT_LINES)
    ]
    return render("both_texts.html", __package__, stretches=stretches)
