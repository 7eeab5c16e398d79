"""What keeps a scorecard readable: few rules, each with enough patients, and one simple shape for each input."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.learners.common.candidates import Degrees
from fuzzykb.learners.common.floors import has_support
from fuzzykb.learners.common.trends import CLEAR, Trends, z_scores_of
from fuzzykb.learners.scorecard.ramps import Part, Premise, Ramps
from fuzzykb.model.cells import Floats, Integers

Flags = NDArray[np.bool_]


class CardEntry(NamedTuple):
    """A premise that adds to one class's total, or with a `sign` of -1 takes from it."""

    premise: Premise
    label: int
    sign: int

    def direction(self, part: Part) -> int:
        """Whether the total rises or falls with a part's input."""
        return -self.sign if part.flipped else self.sign


@dataclass(frozen=True)
class ShapeConstraints:
    """`members` is by (class, patient). Of two classes, the one with a total comes first. `compared` is the same,
    unless patients were followed for different times.

    `directions` is 1 or -1 for an input that the risk may only rise, or only fall, with. `locked` premises have
    their points already, and `forced` ones stay in whatever their points.
    """

    ramps: Ramps
    members: Degrees
    compared: Degrees
    trends: Trends
    most_premises: int
    most_parts: int
    directions: Integers
    locked: frozenset[Premise] = frozenset()
    forced: tuple[Premise, ...] = ()

    def barred(self, premises: list[Premise], rows: Degrees) -> dict[int, Flags]:
        """For each sign, by (total, premise): what too few patients bear out, or what was ruled out.

        `rows` are the premises' degrees, with NaN in the gaps, which count for nobody.
        """
        covered, known, sizes = _counts(self.members, rows)
        inside, outside = has_support(covered, sizes), has_support(known - covered, sizes)
        # Points for a class on one side of a premise are points for the others on its other side.
        others = [side[::-1] if len(sizes) == 2 else side.any(axis=0) for side in (inside, outside)]
        barred = {1: ~(inside & others[1]), -1: ~(outside & others[0])}
        # A category has no ends for `trends` to speak of, so it is held to what it shows against the rest.
        first = [self.ramps.tests[premise[0].test] for premise in premises]
        is_single = np.array([len(premise) == 1 for premise in premises])
        stated = self.directions[[test.owner for test in first]] * is_single
        if self.compared is not self.members:
            covered, known, _ = _counts(self.compared, rows)
        shown = z_scores_of(covered, known) * (is_single & (stated == 0) & [not test.span for test in first])
        locked = np.array([premise in self.locked for premise in premises])
        return {
            sign: (flags | (sign * shown <= -CLEAR) | ((stated != 0) & (stated != sign)) | locked)[
                : len(self.trends.signs)
            ]
            for sign, flags in barred.items()
        }

    def has_patients(self, rows: Degrees) -> Flags:
        """Whether enough patients stand on each side of each premise, whatever their classes."""
        covered, known, sizes = _counts(self.members.max(axis=0, keepdims=True), rows)
        return np.asarray((has_support(covered, sizes) & has_support(known - covered, sizes))[0])

    def contrary_alone(self, premises: list[Premise]) -> dict[int, Flags]:
        """For each sign, by (total, premise): what would contradict a trend, with no other rule on its input."""
        found = {sign: np.zeros((len(self.trends.signs), len(premises)), bool) for sign in (1, -1)}
        for parts in zip(*premises, strict=True):
            owners = np.array([self.ramps.tests[part.test].owner for part in parts])
            shapes = self.ramps.premise_degrees([(part,) for part in parts], self.trends.marks).astype(float)
            for sign, flags in found.items():
                flags |= self.trends.contradicted(owners, sign * shapes)
        return found

    def contrary(self, entries: list[CardEntry], coefficients: Floats) -> set[CardEntry]:
        """The entries that make a total, along one of their inputs, contradict what that input shows alone."""
        parts = [
            (entry, part, size)
            for entry, size in zip(entries, coefficients, strict=True)
            for part in entry.premise
        ]
        if not parts:
            return set()
        shapes = self.ramps.premise_degrees([(part,) for _, part, _ in parts], self.trends.marks)
        shapes = shapes * np.array([[size] for *_, size in parts])
        labels, owners = np.array([(e.label, self.ramps.tests[part.test].owner) for e, part, _ in parts]).T
        totals = ((labels[:, None] == labels) & (owners[:, None] == owners)) @ shapes
        alone, together = (
            self.trends.contradicted(owners, shape)[labels, np.arange(len(parts))]
            for shape in (shapes, totals)
        )
        return {entry for (entry, *_), is_cause in zip(parts, alone & together, strict=True) if is_cause}

    def admits(self, entries: list[CardEntry], joining: CardEntry) -> bool:
        if len({entry.premise for entry in (*entries, joining)}) > self.most_premises:
            return False
        for part in joining.premise:
            test = self.ramps.tests[part.test]
            has_order = test.span or self.ramps.inputs[test.owner].categories
            stated = self.directions[test.owner]
            if stated and (not has_order or stated != joining.direction(part)):
                return False
        own = [entry for entry in entries if entry.label == joining.label]
        if any(entry.premise == joining.premise for entry in own):
            return False
        owners = [self.ramps.tests[part.test].owner for part in joining.premise]
        return all(self._turns_once([*own, joining], owner) for owner in owners)

    def _turns_once(self, entries: list[CardEntry], owner: int) -> bool:
        """Whether a class's total turns at most once along an input, with no stretch pulled both ways."""
        tests = self.ramps.tests
        parts = [(p.test, e.direction(p)) for e in entries for p in e.premise if tests[p.test].owner == owner]
        ups, downs = ({test for test, direction in parts if direction == way} for way in (1, -1))
        if not (ups and downs and all(tests[test].span for test, _ in parts)):
            return not ups & downs
        rising, falling = ([end for test in own for end in tests[test].span] for own in (ups, downs))
        return max(rising) <= min(falling) or max(falling) <= min(rising)


def _counts(members: Degrees, rows: Degrees) -> tuple[Floats, Floats, Floats]:
    """By (class, premise): those whom it covers, and those for whom it is known. Then each class's size."""
    gaps, sizes = np.isnan(rows), members.sum(axis=1, dtype=float)
    known = sizes[:, None] + np.zeros(len(rows))
    if gaps.any():
        rows, known = np.where(gaps, 0, rows), known - members @ gaps.T.astype(np.float32)
    return (members @ rows.T).astype(float), known, sizes
