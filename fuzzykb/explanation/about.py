"""What a file says about itself, for a reader who has no command line."""

import re

from fuzzykb.model import RuleBase
from fuzzykb.model.names import show

_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z-])")
_OPTION = re.compile(r"(?<!\S)--[a-z]")
_THRESHOLD = re.compile(r"(.+ is .+ from a probability of [\d.e-]*\d)[,.]")


def about_for_readers(model: RuleBase) -> list[tuple[str, str]]:
    """The `about` fields. A learner's notes lose their advice on options, and any threshold that was edited since."""
    is_learned = any(field == "learned" for field, _ in model.about)
    fields = [
        (field, _as_it_stands(text, model) if is_learned and field == "note" else text)
        for field, text in model.about
    ]
    return [(field, text) for field, text in fields if text]


def _as_it_stands(note: str, model: RuleBase) -> str:
    current = tuple(
        f"{output.name} is {show(output.threshold[0])} from a probability of {show(output.threshold[1])}"
        for output in model.outputs
        if output.threshold
    )
    if (stated := _THRESHOLD.match(note)) and not stated[1].endswith(current):
        return ""
    return " ".join(sentence for sentence in _SENTENCE_END.split(note) if not _OPTION.search(sentence))
