"""A draft beside the saved file. Only the patients on view are described, since thousands may have moved."""

from collections.abc import Sequence

import numpy as np

from fuzzykb.diff import compare
from fuzzykb.diff.patients import Moved, Shift, answer_at, described, detections, shifts
from fuzzykb.model.cells import Integers
from fuzzykb.workbench.draft import Draft


class Difference:
    """Without a saved file that runs, the draft stands beside itself, which still gives its figures."""

    def __init__(self, saved: Draft | None, draft: Draft, identifiers: Sequence[str | None] | None) -> None:
        old, self._identifiers = saved or draft, identifiers
        self.changes = compare(old.model, draft.model).changes
        self._runs = ((old.cohort or draft.cohort).run, draft.cohort.run) if draft.cohort else None
        self.detections = detections(*self._runs) if self._runs else []
        self._shifts = list(shifts(*self._runs))[::-1] if self._runs else []
        self.is_compared = bool(self._shifts)
        self.flipped = int(np.any([shift.flipped for shift in self._shifts], axis=0).sum())
        self.moved = int(np.any([shift.moved for shift in self._shifts], axis=0).sum())
        self.entries = sum(int(shift.moved.sum()) for shift in self._shifts)
        # An output that was renamed or added has nothing to stand beside.
        paired = [shift.after.output for shift in self._shifts]
        self.unpaired = [output.name for output in draft.model.outputs if self._runs and output not in paired]

    def changed(self, start: int, stop: int) -> list[Moved]:
        """Some of the `entries`. The last output comes first, and another answer before another status."""
        found: list[Moved] = []
        for shift in self._shifts:
            rows = np.concatenate(
                [np.flatnonzero(shift.flipped), np.flatnonzero(shift.moved & ~shift.flipped)]
            )
            found += self._described(shift, rows[max(0, start) : max(0, stop)])
            start, stop = start - len(rows), stop - len(rows)
        return found

    def answers(self, rows: Integers) -> list[Moved]:
        """Some rows of the table, with their answers for the last output."""
        assert self._runs
        last, found = self._runs[1].outcomes[-1], {}
        for at in rows.tolist():
            answer, identifier = answer_at(last, at), self._identifiers[at] if self._identifiers else None
            found[at + 1] = Moved(at + 1, identifier, last.output.name, answer, answer, [])
        for shift in (shift for shift in self._shifts if shift.after is last):
            found |= {moved.row: moved for moved in self._described(shift, rows[shift.moved[rows]])}
        return list(found.values())

    def _described(self, shift: Shift, rows: Integers) -> list[Moved]:
        assert self._runs
        return list(described(*self._runs, self.changes, self._identifiers, shift, rows))
