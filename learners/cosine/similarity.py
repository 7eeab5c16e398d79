"""Patients as points with each column scaled, and their likeness to a reference as a formula."""

from dataclasses import dataclass

import numpy as np

from fuzzykb.learners.common.rounding import roundest_near
from fuzzykb.model import Call, Choice, Formula, Input, Is, Number, Ref
from fuzzykb.model.cells import Floats

# An input is left out of a dot product if it moves the score by less than this share of what the first does.
_LEAST_EFFECT = 0.1
_SHORTEST_SQUARED = 1e-6
# A category counts for this many times less, or it would outweigh measurements, which seldom reach their ends.
_CATEGORY_SCALE = 2.5
# The share of itself by which a written factor may be rounded.
_ROUNDING = 0.005


def _rounded(numbers: Floats) -> Floats:
    return np.array([roundest_near(number, _ROUNDING * abs(number)) for number in numbers.tolist()])


def unit_length(points: Floats) -> Floats:
    return np.asarray(points / np.sqrt(np.square(points).sum(axis=1, keepdims=True).clip(_SHORTEST_SQUARED)))


@dataclass(frozen=True)
class ScaledPatients:
    """An axis is a numeric input, or whether a categorical one has one of its categories."""

    inputs: tuple[Input, ...]
    axes: list[tuple[int, int | None]]
    scales: Floats

    @classmethod
    def of(cls, inputs: tuple[Input, ...], values: Floats, by_range: bool = False) -> "ScaledPatients":
        """Numbers are divided by their maximum, or `by_range`, which is the same in Celsius and Fahrenheit."""
        sizes = (
            np.nanmax(values, axis=1) - np.nanmin(values, axis=1)
            if by_range
            else np.nanmax(abs(values), axis=1)
        )
        axes: list[tuple[int, int | None]] = []
        for at, variable in enumerate(inputs):
            count = len(variable.categories)
            axes += [(at, category) for category in range(count == 2, count)] or [(at, None)]
        scales = [sizes[at] or 1.0 if category is None else _CATEGORY_SCALE for at, category in axes]
        return cls(inputs, axes, np.array(scales))

    def points(self, values: Floats) -> Floats:
        """By (patient, axis)."""
        columns = [values[at] if category is None else values[at] == category for at, category in self.axes]
        return np.asarray(np.array(columns).T / self.scales)

    def score(self, direction: Floats, points: Floats, by_length: bool, every_input: bool = False) -> "Score":
        effects = np.abs(direction) * points.std(axis=0)
        kept = effects >= (0 if by_length or every_input else _LEAST_EFFECT * effects.max())
        return Score(self, direction * kept / self.scales, by_length)

    def times(self, axis: int, factor: float) -> Formula:
        at, category = self.axes[axis]
        variable = self.inputs[at]
        if category is None:
            return Call("*", (Number(factor), Ref(variable.name)))
        return Choice(Is(variable.name, variable.categories[category].label), Number(factor), Number(0.0))

    def squared(self, axis: int) -> Formula:
        at, category = self.axes[axis]
        value = Ref(self.inputs[at].name) if category is None else self.times(axis, 1.0)
        scaled = Call("/", (value, Number(float(_rounded(self.scales[[axis]])[0]))))
        return Call("^", (scaled, Number(2.0)))


@dataclass(frozen=True)
class Score:
    """`factors` are in the patient's units. `by_length` makes the dot product a cosine."""

    space: ScaledPatients
    factors: Floats
    by_length: bool

    def values(self, points: Floats) -> Floats:
        return (unit_length(points) if self.by_length else points) @ (self.factors * self.space.scales)

    def drift(self, points: Floats) -> float:
        """How far the written formula's mean lies from that of `values`."""
        scaled = points * self.space.scales
        if self.by_length:
            scaled /= np.linalg.norm(scaled / _rounded(self.space.scales), axis=1, keepdims=True).clip(
                1e-3, None
            )
        return float((scaled @ _rounded(self.factors) - self.values(points)).mean())

    def formula(self) -> Formula:
        axes = np.flatnonzero(self.factors).tolist() or [0]
        factors = _rounded(self.factors)
        product = _sum([self.space.times(axis, float(factors[axis])) for axis in axes])
        if not self.by_length:
            return product
        squares = _sum([self.space.squared(axis) for axis in range(len(self.factors))])
        return Call("/", (product, Call("sqrt", (Call("max", (Number(_SHORTEST_SQUARED), squares)),))))


def _sum(parts: list[Formula]) -> Formula:
    return Call("+", tuple(parts)) if parts[1:] else parts[0]
