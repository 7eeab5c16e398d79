"""Which values are too unlike the training patients for an answer to be trusted."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fuzzykb.model.names import Label, show
from fuzzykb.model.positive import event_name, is_plain_code
from fuzzykb.model.variables import Category, Input, Output

_LEARNED_FROM = "that these rules were learned from"
# What a number with `high from` counts as, for the limits.
LOW, HIGH = "low", "high"


class Limit(NamedTuple):
    """A value past `value` withholds the answers at the positions `withholds`. With none, it is only named."""

    value: float
    is_upper: bool
    withholds: tuple[int, ...]
    words: str


def far_ends(low: float, high: float) -> tuple[float, float]:
    """Half the span beyond each end. A positive value is also far at 2/3 of the least, or 3/2 of the greatest."""
    margin = (high - low) / 2 or math.inf
    below = low - min(margin, low / 3) if low > 0 else low - (margin if high > low else 0)
    above = high + min(margin, high / 2) if high > 0 else high + (margin if high > low else 0)
    return below, above


def with_sides(output: Output) -> Output:
    """An output as the limits see it: a number with `high from` has the two classes `low` and `high`."""
    if output.high_from is None:
        return output
    return replace(output, categories=(Category(LOW), Category(HIGH)), positive=HIGH)


def limits_of(variable: Input, output: Output) -> Iterator[Limit]:
    """For each side, the most telling limit comes first."""
    if variable.seen is None:
        return
    labels = [category.label for category in output.categories]
    for end, suggested in enumerate((variable.lower_suggests, variable.higher_suggests)):
        side = "above" if end else "below"
        others = tuple(at for at, label in enumerate(labels or [""]) if label not in suggested)
        if others:
            yield Limit(far_ends(*variable.seen)[end], bool(end), others, _far(side, "patient"))
        for label, low, high in variable.seen_in:
            if label in labels:
                words = _far(side, _patient(output, label))
                yield Limit(far_ends(low, high)[end], bool(end), (labels.index(label),), words)
        yield Limit(variable.seen[end], bool(end), (), f"is {side} the values {_LEARNED_FROM}")


def needs_valid_cell(variable: Input, output: Output) -> tuple[int, ...]:
    """The answers that an invalid cell withholds, since it may stand for a value that is far out."""
    if variable.seen is None:
        return ()
    suggested = (*variable.lower_suggests, *variable.higher_suggests)
    guarded = [label for label, _, _ in variable.seen_in]
    labels = [category.label for category in output.categories] or [""]
    return tuple(at for at, label in enumerate(labels) if label in guarded or label not in suggested)


def _far(side: str, whom: str) -> str:
    return f"is far {side} any {whom} {_LEARNED_FROM}"


def _patient(output: Output, label: Label) -> str:
    if output.high_from is not None:
        return f"{label}-risk patient"
    is_other = len(output.categories) == 2 and output.positive != label and is_plain_code(label)
    if is_other and output.positive is not None and event_name(output, output.positive) == output.name:
        return f"patient without {output.name}"
    return f"patient with {output.name} {show(label)}" if is_plain_code(label) else f"{label} patient"
