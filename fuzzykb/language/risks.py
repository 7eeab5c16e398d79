"""Reading and writing `predicts`, which says what event an output is the risk of."""

from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.tokens import Branch, label_of, spelt, text_of
from fuzzykb.model.events import Event
from fuzzykb.model.names import show


def read_event(scope: Scope, clause: Branch) -> Event:
    _, column, codes, horizon = parts_of(clause)
    words = [part for part in parts_of(codes) if getattr(part, "type", None) != "OR"] if codes else []
    labels = tuple(map(label_of, words))
    if horizon is None:
        return Event(text_of(column), labels)
    number, unit, timing = parts_of(horizon)
    if scope.number(number) <= 0:
        scope.complain(number, "A horizon is a time of more than 0.")
    return Event(
        text_of(column),
        labels,
        scope.number(number),
        unit and unit.lower().removesuffix("s") + "s",
        tuple(text_of(part) for part in parts_of(timing) if part.type != "BY") if timing else (),
    )


def event_text(event: Event) -> str:
    words = [spelt(event.column)]
    if event.codes:
        words.append(f"= {' or '.join(map(spelt, event.codes))}")
    if event.horizon is not None:
        words += filter(None, [f"within {show(event.horizon)}", event.unit])
    if event.timed_by:
        words.append(
            f"timed {'from' if event.timed_by[1:] else 'by'} {' to '.join(map(spelt, event.timed_by))}"
        )
    return " ".join(words)
