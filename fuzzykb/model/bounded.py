"""A reading that is known only to lie between two numbers."""

import math
from typing import Any, Self


class Bounded(float):
    """The lower limit of an `AT_LEAST` reading, where it has an upper limit too."""

    ceiling: float

    def __new__(cls, least: float, ceiling: float) -> Self:
        value = super().__new__(cls, least)
        value.ceiling = ceiling
        return value

    def __getnewargs__(self) -> Any:
        return float(self), self.ceiling


def ceiling_of(value: float) -> float:
    """NaN where it has none."""
    return value.ceiling if isinstance(value, Bounded) else math.nan
