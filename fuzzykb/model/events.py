"""What a number is the risk of."""

import math
from dataclasses import dataclass

from fuzzykb.model.names import Label, show

# Each unit that follow-up can be in, with its length in days.
DAYS_IN = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}


@dataclass(frozen=True)
class Event:
    """What an output is the risk of. `column` says whether it happened, by one of the `codes` if there are any.

    With a `horizon`, it is the event by that time. `timed_by` names the follow-up time, or its two dates.
    """

    column: str
    codes: tuple[Label, ...] = ()
    horizon: float | None = None
    unit: str | None = None
    timed_by: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """`death`, `relapse or death`, or for plain codes `status 2`."""
        codes = " or ".join(map(show, self.codes))
        if self.codes and all(isinstance(code, str) and len(code) > 3 for code in self.codes):
            return codes
        return f"{self.column} {codes}".rstrip()

    @property
    def deadline(self) -> str:
        """`within 5 years`, or without a unit `by time 60`."""
        if self.unit is None:
            return f"by time {show(self.horizon)}"
        return (
            f"within {show(self.horizon)} {self.unit.removesuffix('s') if self.horizon == 1 else self.unit}"
        )

    def is_by(self, horizon: float, unit: str | None) -> bool:
        """Whether that is its horizon. Five years are 1,825 days as well as 1,826."""
        if self.horizon is None or not (unit and self.unit) or unit == self.unit:
            return self.horizon == horizon
        return math.isclose(self.horizon * DAYS_IN[self.unit], horizon * DAYS_IN[unit], rel_tol=0.002)

    def __str__(self) -> str:
        return self.name if self.horizon is None else f"{self.name} {self.deadline}"
