"""Every possible patient, as a box that can be cut into smaller ones."""

import sys
from collections.abc import Mapping

import numpy as np

from fuzzykb.model import IsMissing, RuleBase
from fuzzykb.model.cells import Bools, Floats, Integers
from fuzzykb.model.expressions import walk
from fuzzykb.model.landmarks import landmarks

# A cut at a landmark settles a test, and any other only narrows a degree.
_LANDMARK_PREFERENCE = 1e6
# Stands for "no limit" at a box's end, where a cut must give a number.
UNBOUNDED = sys.float_info.max


def lower(sides: Floats) -> Floats:
    return sides[..., 0, :]


def upper(sides: Floats) -> Floats:
    return sides[..., -1, :]


def is_open(sides: Floats) -> Bools:
    return np.asarray(lower(sides) != upper(sides))


def middle(low: Floats, high: Floats) -> Floats:
    """Halfway, or a modest step from the finite end where the other has no limit."""
    no_low, no_high = low <= -UNBOUNDED, high >= UNBOUNDED
    with np.errstate(over="ignore"):
        above, below = low + np.abs(low).clip(1), high - np.abs(high).clip(1)
    return np.select([no_low & no_high, no_high, no_low], [1.0, above, below], low / 2 + high / 2).clip(
        low, high
    )


class Space:
    """Boxes are indexed by (axis, side, box). The axes are the inputs, then whether some are blank.

    `decimals` names the inputs that take only rounded values.
    """

    def __init__(self, model: RuleBase, decimals: Mapping[str, int]) -> None:
        inputs, marks = model.inputs, landmarks(model)
        asked = {
            node.variable
            for root in model.expressions()
            for node in walk(root)
            if isinstance(node, IsMissing)
        }
        self._blanks = blanks = [at for at, v in enumerate(inputs) if v.optional or v.name in asked]
        self.names = [*(variable.name for variable in inputs), *(inputs[at].name for at in blanks)]
        scales = [1.0 if v.categories or v.is_date else 10.0 ** decimals.get(v.name, np.nan) for v in inputs]
        self._scales = np.array(scales + [1.0] * len(blanks)).reshape(-1, 1)
        limits = [variable.bounds for variable in inputs] + [(0.0, 1.0)] * len(blanks)
        self.whole = self._on_grid(np.reshape(limits, (-1, 2, 1)).clip(-UNBOUNDED, UNBOUNDED))
        self._marks = [np.arange(len(v.categories) or 0.0) for v in inputs] + [np.arange(2.0)] * len(blanks)
        for at, variable in enumerate(inputs):
            self._marks[at] = np.append(self._marks[at], marks[variable.name])
        # A landmark is a band of its own, since a test may hold on it and on neither side.
        self._starts = [np.unique([values, np.nextafter(values, np.inf)]) for values in self._marks]

    def parted(self, boxes: Floats) -> tuple[Floats, Floats]:
        """The inputs' values, and whether each is blank."""
        values = boxes[: len(boxes) - len(self._blanks)]
        absent = np.zeros(values.shape)
        absent[self._blanks] = boxes[len(values) :]
        return values, absent

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """Patients by (axis, patient): on landmarks, between them, and at the ends of ranges."""
        points = np.empty((len(self.names), count))
        for at, (low, high) in enumerate(self.whole[:, :, 0]):
            stops = np.unique(np.append(self._marks[at], [low, high]).clip(low, high))
            stops[0], stops[-1] = self._reachable(stops)
            starts = rng.integers(0, len(stops), count)
            shares = rng.random(count) * (rng.random(count) < 0.6)
            points[at] = np.interp(starts + shares, np.arange(len(stops)), stops)
        return self._nearest(points).clip(lower(self.whole), upper(self.whole))

    @staticmethod
    def _reachable(stops: Floats) -> tuple[float, float]:
        """The first and last stop, with a lifelike number in place of no limit."""
        finite = stops[np.abs(stops) < UNBOUNDED]
        least, most = (finite[0], finite[-1]) if len(finite) else (0.0, 100.0)
        low = stops[0] if stops[0] > -UNBOUNDED else least - (abs(least) / 2 or 1)
        return low, stops[-1] if stops[-1] < UNBOUNDED else most + (abs(most) or 1)

    def centres(self, boxes: Floats) -> Floats:
        return self._nearest(middle(lower(boxes), upper(boxes))).clip(lower(boxes), upper(boxes))

    def cut(self, boxes: Floats, wishes: Floats) -> tuple[Floats, Integers, Integers]:
        """Halve each box on the axis that it wishes for most. Also gives each half's box and axis.

        A box with nothing left to cut gives no halves.
        """
        low, high = lower(boxes), upper(boxes)
        cuts = middle(low, high)
        cuts = np.where(cuts > low, cuts, high)
        wishes = wishes * (low < high)
        for at in np.flatnonzero(wishes.any(axis=1)):
            first, last = np.searchsorted(self._starts[at], boxes[at], side="right")
            inside = first < last
            cuts[at, inside] = self._starts[at][((first + last) // 2)[inside]]
            wishes[at, inside] *= _LANDMARK_PREFERENCE
        owners = np.flatnonzero(wishes.any(axis=0)).repeat(2)
        if not len(owners):
            return boxes[..., :0], owners, owners
        axes, halves, places = wishes.argmax(axis=0)[owners], boxes[..., owners], np.arange(len(owners))
        at_cut = cuts[axes, owners]
        halves[axes[::2], 1, places[::2]] = np.nextafter(at_cut[::2], -np.inf)
        halves[axes[1::2], 0, places[1::2]] = at_cut[1::2]
        halves = self._on_grid(halves)
        kept = (lower(halves) <= upper(halves)).all(axis=0)
        return halves[..., kept], owners[kept], axes[kept]

    def _nearest(self, values: Floats, shift: int = 0) -> Floats:
        with np.errstate(over="ignore"):
            rounded = (np.round(values * self._scales) + shift) / self._scales
        return np.where(np.isfinite(rounded), rounded, values)

    def _on_grid(self, boxes: Floats) -> Floats:
        """Boxes shrunk to the rounded values in them."""
        low, high = lower(boxes), upper(boxes)
        low = np.where(self._nearest(low) < low, self._nearest(low, 1), self._nearest(low))
        high = np.where(self._nearest(high) > high, self._nearest(high, -1), self._nearest(high))
        return np.stack([low, high], axis=1)
