"""How an input's cell is derived from a patient's timed measurements, as plain data.

docs/histories.md specifies it. The program that a model is lowered to sees only the resulting cells.
"""

from dataclasses import dataclass
from enum import StrEnum

from fuzzykb.model.names import show

SECONDS = {"minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}


@dataclass(frozen=True)
class Duration:
    """`unit` is one of `SECONDS`."""

    amount: float
    unit: str

    @property
    def seconds(self) -> float:
        return self.amount * SECONDS[self.unit]

    def __str__(self) -> str:
        return f"{show(self.amount)} {self.unit}{'' if self.amount == 1 else 's'}"


class Pick(StrEnum):
    LOWEST = "lowest"
    HIGHEST = "highest"
    FIRST = "first"
    PREVIOUS = "previous"


@dataclass(frozen=True)
class Window:
    """One of the measurements of the input `source`. Both ends of the `duration` count.

    With `includes_current`, the window ends at the time of the answer. Without, it ends at the source's current
    measurement, and leaves that out.
    """

    source: str
    pick: Pick
    duration: Duration
    includes_current: bool

    @property
    def period(self) -> str:
        return f"in the last {self.duration}" if self.includes_current else f"in the {self.duration} before"
