"""What to offer for a word that is wrong or left out."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import chain, count

from fuzzykb.model.names import Label, listed, name_key, nearest, show

# Up to this many choices can be read at a glance, so there is no need to guess among them.
_FEW_CHOICES = 12
# One letter changed, or two swapped, leaves a letter over on each side.
_LETTERS_OF_A_SLIP = 2


def offers_for(word: Label, options: Sequence[Label], what: str) -> tuple[str, list[Label]]:
    """A sentence of advice, and the options that it names."""
    match = nearest(word, options)
    if match and (len(options) > _FEW_CHOICES or _is_slip(name_key(word), name_key(match))):
        return f'Did you mean "{match}"?', [next(option for option in options if show(option) == match)]
    if not options:
        return "", []
    named = list(options) if len(options) <= _FEW_CHOICES else []
    return f"{what} {listed([show(option) for option in options])}.", named


def free_name(stem: str, taken: Collection[str]) -> str:
    """The stem, numbered if its key is among those `taken`."""
    names = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return next(name for name in names if name_key(name) not in taken)


def _is_slip(typed: str, meant: str) -> bool:
    """Opposites look alike too: normal and abnormal, hypothyroid and hyperthyroid, A1 and A3."""
    if typed[:1] != meant[:1] or re.findall(r"\d", typed) != re.findall(r"\d", meant):
        return False
    shared = sum(block.size for block in SequenceMatcher(None, typed, meant).get_matching_blocks())
    is_cut_short = typed.startswith(meant) or meant.startswith(typed)
    return is_cut_short or len(typed) + len(meant) - 2 * shared <= _LETTERS_OF_A_SLIP
