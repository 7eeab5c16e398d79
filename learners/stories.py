"""What keeps a scorecard readable: few rules, and one story for each input."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fuzzykb.learners.candidates import Degrees
from fuzzykb.learners.ramps import Part, Ramps
from fuzzykb.model.cells import Integers

Premise = tuple[Part, ...]


class Entry(NamedTuple):
    """A premise that adds to one class's total, or with a `sign` of -1 takes from it."""

    premise: Premise
    label: int
    sign: int

    def direction(self, part: Part) -> int:
        """Whether the total rises or falls with a part's input."""
        return -self.sign if part.flipped else self.sign


def premise_degrees(table: Degrees, premises: list[Premise]) -> Degrees:
    rows = np.ones((len(premises), table.shape[1]), np.float32)
    for row, premise in zip(rows, premises, strict=True):
        for test, flipped in premise:
            row *= 1 - table[test] if flipped else table[test]
    return rows


@dataclass(frozen=True)
class Story:
    """`directions` is 1 or -1 for an input that the risk may only rise, or only fall, with.

    `locked` premises have their points already.
    """

    ramps: Ramps
    most_premises: int
    most_parts: int
    directions: Integers
    locked: frozenset[Premise] = frozenset()

    def admits(self, entries: list[Entry], joining: Entry) -> bool:
        if joining.premise in self.locked:
            return False
        if len({entry.premise for entry in (*entries, joining)}) > self.most_premises:
            return False
        for part in joining.premise:
            owner = self.ramps.owners[part.test]
            has_order = self.ramps.spans[part.test] or self.ramps.candidates.inputs[owner].categories
            if self.directions[owner] and (
                not has_order or self.directions[owner] != joining.direction(part)
            ):
                return False
        own = [entry for entry in entries if entry.label == joining.label]
        if any(entry.premise == joining.premise for entry in own):
            return False
        return all(self._is_one_story([*own, joining], self.ramps.owners[p.test]) for p in joining.premise)

    def _is_one_story(self, entries: list[Entry], owner: int) -> bool:
        """Whether a class's total turns at most once along an input, with no stretch pulled both ways."""
        parts = [
            (p.test, e.direction(p)) for e in entries for p in e.premise if self.ramps.owners[p.test] == owner
        ]
        ups, downs = ({test for test, direction in parts if direction == way} for way in (1, -1))
        if not (ups and downs and all(self.ramps.spans[test] for test, _ in parts)):
            return not ups & downs
        rising, falling = (
            [end for test in tests for end in self.ramps.spans[test]] for tests in (ups, downs)
        )
        return max(rising) <= min(falling) or max(falling) <= min(rising)
