"""A result's details, in the words that suit a history."""

from fuzzykb.model import RuleBase
from fuzzykb.model.details import Detail


def reworded(details: tuple[Detail, ...], model: RuleBase) -> tuple[Detail, ...]:
    return tuple(detail._replace(words=history_words(detail, model)) for detail in details)


def history_words(detail: Detail, model: RuleBase) -> str:
    """A cell may rest on several measurements or on none, which the engine doesn't know."""
    variable = next((variable for variable in model.inputs if variable.name == detail.subject), None)
    if variable is None:
        return detail.words
    if detail.code in ("at_least", "at_most"):
        return "is known only within limits"
    if detail.code in ("missing", "not_done") and variable.window:
        return f"has no result {variable.window.period}"
    if detail.code in ("missing", "not_done") and variable.valid_for:
        return f"has no result in the last {variable.valid_for}"
    if detail.code == "unreadable":
        return f"{detail.words}, or has results that conflict or are unknown"
    return detail.words
