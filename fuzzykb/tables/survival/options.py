"""What the user can say about a table's follow-up."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from fuzzykb.errors import OptionError
from fuzzykb.model.events import Event
from fuzzykb.model.names import Label, name_key, show
from fuzzykb.tables.columns import position_of
from fuzzykb.tables.statements import codes_in


@dataclass(frozen=True)
class FollowUpOptions:
    """`time` is one column, or those of two dates. `codes` are those of the `event` column that are the event.

    The `horizons` are in `unit` if there is one, and otherwise in the table's own.
    """

    time: tuple[Hashable, ...] = ()
    event: Hashable | None = None
    codes: tuple[Label, ...] = ()
    horizons: tuple[float, ...] = ()
    unit: str | None = None

    @classmethod
    def take(cls, options: dict[str, Any], columns: Sequence[Hashable]) -> "FollowUpOptions | None":
        """Take `time`, `event` and `horizon` out of a command's or a call's options. None if there are none."""
        time, event, horizon = (options.pop(name, None) for name in ("time", "event", "horizon"))
        found = cls(_time_columns(time, columns), *_event_codes(event, columns), _horizons(horizon))
        return None if found == cls() else found

    def over(self, events: Sequence[Event], columns: Sequence[Hashable]) -> "FollowUpOptions":
        """With what a rule file `predicts` in place of all that was left unsaid. The first event leads."""
        first = events[0]
        has_columns = all(position_of(columns, name) is not None for name in first.timed_by)
        is_same = self.event is None or name_key(self.event) == name_key(first.column)
        return replace(
            self,
            time=self.time or (first.timed_by if has_columns else ()),
            event=first.column if self.event is None else self.event,
            codes=self.codes or (first.codes if is_same else ()),
            horizons=self.horizons or tuple(event.horizon for event in events if event.horizon),
            unit=first.unit,
        )


def _listed(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, list | tuple) or np.ndim(given) else (given,)


def _time_columns(given: Any, columns: Sequence[Hashable]) -> tuple[Hashable, ...]:
    names = _listed(given)
    if len(names) == 1 and isinstance(names[0], str) and position_of(columns, names[0]) is None:
        names = tuple(name.strip() for name in names[0].split(","))
    if len(names) > 2:
        raise OptionError("--time takes the follow-up time, or two dates, as in --time diagnosed,last_seen.")
    return names


def _event_codes(given: Any, columns: Sequence[Hashable]) -> tuple[Hashable | None, tuple[Label, ...]]:
    if isinstance(given, Mapping) and len(given) == 1:
        [(column, codes)] = given.items()
        return column, tuple(codes_in(codes))
    if not isinstance(given, Hashable):
        raise OptionError('event is one column, perhaps with its codes, as in {"status": [1, 2]}.')
    if isinstance(given, str) and "=" in given and position_of(columns, given) is None:
        column, _, codes = given.rpartition("=")
        return column.strip(), tuple(codes_in([code.strip() for code in codes.split(",")]))
    return given, ()


def _horizons(given: Any) -> tuple[float, ...]:
    for horizon in _listed(given):
        if isinstance(horizon, bool) or not (isinstance(horizon, Real) and 0 < float(horizon) < math.inf):
            raise OptionError(f"a horizon is a time of more than 0, not {show(horizon)}.")
    return tuple(dict.fromkeys(map(float, _listed(given))))
