"""Choosing a scorecard's rules by stepwise selection: add, swap or drop while an information criterion falls.

Rao's score tests rank every possible step at once, and only the best few are fitted.
"""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from fuzzykb.learners.common.additive import Additive, Fit
from fuzzykb.learners.common.candidates import Degrees, with_average_in_gaps
from fuzzykb.learners.common.task import Progress
from fuzzykb.learners.scorecard.constraints import CardEntry, Flags, ShapeConstraints
from fuzzykb.learners.scorecard.ramps import Part, Premise
from fuzzykb.model.cells import Floats, Integers

# In units of deviance. A narrow ramp or a pair is one of many, so it needs more evidence than a wide ramp.
_RULE_PRICE, _NARROW_PRICE, _PAIR_PRICE = 3.5, 3.0, 10.0
# A rule that goes against what its input shows alone is usually just cancelling a similar input.
_CONTRARY_PRICE = 12.0
# What a step must gain, and what it must gain to leave the knots for one of very many finer ramps.
_LEAST_GAIN, _FINER_GAIN = 0.1, 5.0
_LOOKS_PER_STEP, _FITS_PER_STEP = 40, 3
# Bounds on the work, which only tables with many classes reach.
_MOST_ENTRIES, _MOST_TESTS_VARIED, _MOST_STEPS, _MOST_ZOOMS = 300, 20, 240, 6
# With more classes than this, each takes a step at once, on approximate score tests.
_FEW_CLASSES = 10
# The most ramps that go one way along one input, and the most that two of them may correlate.
_MOST_ALIKE, _MOST_LIKENESS = 3, 0.9


class _Move(NamedTuple):
    gain: float
    label: int
    leaving: CardEntry | None
    joining: CardEntry | None


class Shelf(NamedTuple):
    """Premises on offer, with their degrees and inputs. The rest is for each sign, by (class, premise)."""

    premises: list[Premise]
    rows: Degrees
    squares: Degrees
    owners: Integers
    prices: dict[int, Floats]
    contrary_alone: dict[int, Flags]


class Stepwise:
    """`table` has the degrees of the ramps between knots, with NaN in the gaps."""

    def __init__(self, constraints: ShapeConstraints, table: Degrees, model: Additive) -> None:
        self._constraints, self.ramps, self.model = constraints, constraints.ramps, model
        self._singles = self._shelf([(Part(at),) for at in range(len(table))], table)
        self._strictness = 1.0
        self._prices: dict[CardEntry, float] = {}
        self._rows: dict[Premise, Degrees] = {}
        self.entries: list[CardEntry] = []
        self.fit = model.fit(
            np.ones((model.width, table.shape[1])), np.arange(model.width), np.zeros(model.width)
        )
        self.forced = constraints.forced
        if self.forced:
            self._rows = {premise: self._singles.rows[premise[0].test] for premise in self.forced}
            forced = [CardEntry(premise, label, 1) for premise in self.forced for label in range(model.width)]
            self._prices = {entry._replace(sign=sign): 0.0 for entry in forced for sign in (1, -1)}
            self.entries, self.fit = self._refit(forced)

    def aim_at(self, model: Additive, strictness: float) -> None:
        """Go on from the same entries, toward other targets. `strictness` scales every price."""
        self.model, self._strictness = model, strictness
        self.entries, self.fit = self._refit(self.entries)

    def search(self, progress: Progress) -> None:
        steps = min(4 * self._constraints.most_premises * min(self.model.width, 3), _MOST_STEPS)
        if self.model.width > _FEW_CLASSES:
            steps = max(8, 2 * steps // self.model.width)
        for step in range(steps):
            if not (self._step(self._singles) or ((pairs := self._pairs()) and self._step(pairs))):
                break
            progress(min(1.0, 2 * step / steps))

    def sharpen(self, model: Additive) -> list[Premise]:
        """Move the ends of the ramps in use to finer marks, zooming in, wherever that suits `model` much better.

        Gives the new premises. If there are none, nothing has changed.
        """
        if self.model.width > _FEW_CLASSES:
            return []
        before, tests = (self.model, self._strictness, self.entries, self.fit), self._strongest_tests()
        self.aim_at(model, 1.0)
        for _ in range(_MOST_ZOOMS):
            premises: list[Premise] = [(Part(at),) for test in tests for at in self.ramps.finer(test)]
            if not premises:
                break
            shelf, known = self._shelf(list(dict.fromkeys(premises))), self._strongest_tests()
            for _ in self.entries:
                if not self._step(shelf, _FINER_GAIN, only_swaps=True):
                    break
            tests = [test for test in self._strongest_tests() if test not in known]
        sharper = list(dict.fromkeys(entry.premise for entry in self.entries if entry not in before[2]))
        if not sharper:
            self.model, self._strictness, self.entries, self.fit = before
        return sharper

    def least_points(self) -> Floats:
        """For each entry. One that the search chose earns a point, and a forced one may deserve none."""
        return np.array([entry.premise not in self.forced for entry in self.entries], float)

    def settle(self, model: Additive, values: Floats) -> None:
        """Fit the entries to other patients, whose values have no gaps."""
        premises = list(dict.fromkeys(entry.premise for entry in self.entries))
        self._rows = dict(zip(premises, self.ramps.premise_degrees(premises, values), strict=True))
        self.aim_at(model, self._strictness)

    def _shelf(self, premises: list[Premise], rows: Degrees | None = None) -> Shelf:
        if rows is None:
            rows = self.ramps.premise_degrees(premises, self.ramps.values)
        barred, rows = self._constraints.barred(premises, rows), with_average_in_gaps(rows)
        tests = [[self.ramps.tests[part.test] for part in premise] for premise in premises]
        narrowness = np.array([[test.narrowness for test in own] for own in tests]).mean(axis=1)
        base = _RULE_PRICE + _PAIR_PRICE * (len(premises[0]) - 1) + _NARROW_PRICE * narrowness
        alone = self.model.association(rows)
        prices = {
            sign: np.where(barred[sign], np.inf, base + _CONTRARY_PRICE * (alone * sign < 0))
            for sign in barred
        }
        owners = np.array([[test.owner for test in own] for own in tests])
        return Shelf(premises, rows, rows * rows, owners, prices, self._constraints.contrary_alone(premises))

    def _strongest_tests(self) -> list[int]:
        ranked = np.argsort(-self._losses(), kind="stable")
        tests = dict.fromkeys(part.test for at in ranked for part in self.entries[at].premise)
        return sorted(list(tests)[:_MOST_TESTS_VARIED])

    def _pairs(self) -> Shelf | None:
        """Two of the conditions in use, each whichever way round needs no "not"."""
        if self._constraints.most_parts < 2:
            return None
        ramps = self.ramps
        parts = [Part(test, flipped) for test, flipped in product(self._strongest_tests(), (False, True))]
        pairs: list[Premise] = [
            (a, b)
            for a, b in combinations([part for part in parts if not ramps.is_negative(part)], 2)
            if ramps.tests[a.test].owner != ramps.tests[b.test].owner
        ]
        return self._shelf(pairs) if pairs else None

    def _losses(self) -> Floats:
        """The rise in deviance that each entry's leaving would bring, by Wald's test."""
        width = self.model.width
        return np.asarray(self.fit.coefficients[width:] ** 2 / self.fit.covariance.diagonal()[width:])

    def _cost(self, entries: list[CardEntry], fit: Fit) -> float:
        prices = self._strictness * sum(self._prices[entry] for entry in entries)
        # A class with no rule could never be told from the rest, so any first rule for it is an improvement.
        bare = self.model.width - len({entry.label for entry in entries})
        return fit.deviance + prices + 1e6 * max(0, bare - (self.model.width > 1))

    def _step(self, shelf: Shelf, least_gain: float = _LEAST_GAIN, only_swaps: bool = False) -> bool:
        enough = self._cost(self.entries, self.fit) - least_gain
        moves = sorted(self._moves(shelf, least_gain, only_swaps), key=lambda move: -move.gain)
        for _, trial in zip(range(_FITS_PER_STEP), self._trials(moves), strict=False):
            entries, fit = self._refit(trial)
            if self._cost(entries, fit) < enough:
                self.entries, self.fit = entries, fit
                return True
        return False

    def _trials(self, moves: list[_Move]) -> Iterator[list[CardEntry]]:
        """The entries after each move that is allowed. Many classes first try each one's best move together."""
        if self.model.width > _FEW_CLASSES:
            entries, moved = self.entries, set()
            for move in moves:
                if move.label not in moved and (after := self._after(entries, move)) is not None:
                    entries = after
                    moved.add(move.label)
            if len(moved) > 1:
                yield entries
        yield from (after for move in moves if (after := self._after(self.entries, move)) is not None)

    def _after(self, entries: list[CardEntry], move: _Move) -> list[CardEntry] | None:
        if move.leaving and move.leaving.premise in self.forced:
            return None
        staying = [entry for entry in entries if entry != move.leaving]
        if move.joining is None:
            return staying
        is_allowed = move.joining != move.leaving and self._constraints.admits(staying, move.joining)
        if not is_allowed or len(staying) >= _MOST_ENTRIES or self._repeats(staying, move.joining):
            return None
        return [*staying, move.joining]

    def _repeats(self, entries: list[CardEntry], joining: CardEntry) -> bool:
        """Whether a ramp says much the same as others on its input. A ridge penalty rewards such copies."""
        first, *others = (
            [self.ramps.tests[part.test].owner for part in entry.premise] for entry in (joining, *entries)
        )
        alike = [
            self._rows[entry.premise]
            for entry, owners in zip(entries, others, strict=True)
            if owners == first and (entry.label, entry.sign) == (joining.label, joining.sign)
        ]
        if not alike or not self.ramps.tests[joining.premise[0].test].span:
            return False
        likeness = np.corrcoef(self._rows[joining.premise], alike)[0, 1:]
        return len(alike) >= _MOST_ALIKE or bool(likeness.max() > _MOST_LIKENESS)

    def _refit(self, entries: list[CardEntry]) -> tuple[list[CardEntry], Fit]:
        """Without any entry that the others push to the wrong sign, or that contradicts its input's trend.

        A forced entry takes whichever sign it is pushed to.
        """
        width = self.model.width
        known = dict(zip(self.entries, self.fit.coefficients[width:].tolist(), strict=True))
        start = np.array([*self.fit.coefficients[:width], *(known.get(entry, 0.0) for entry in entries)])
        rows = np.ones((len(start), len(self.model.weights)))
        for row, entry in zip(rows[width:], entries, strict=True):
            row[:] = self._rows[entry.premise]
        fit = self.model.fit(rows, np.array([*range(width), *(entry.label for entry in entries)]), start)
        sizes = fit.coefficients[width:]
        entries = [
            entry._replace(sign=1 if size > 0 else -1) if entry.premise in self.forced else entry
            for entry, size in zip(entries, sizes, strict=True)
        ]
        wrong = {entry for entry, size in zip(entries, sizes, strict=True) if size * entry.sign <= 0}
        wrong = wrong or self._constraints.contrary(entries, sizes)
        wrong = {entry for entry in wrong if entry.premise not in self.forced}
        return self._refit([entry for entry in entries if entry not in wrong]) if wrong else (entries, fit)

    def _moves(self, shelf: Shelf, least_gain: float, only_swaps: bool) -> Iterator[_Move]:
        """The promising steps, each with the fall in cost that it is expected to bring."""
        width, strictness = self.model.width, self._strictness
        saved = strictness * np.array([self._prices[entry] for entry in self.entries]) - self._losses()
        if not only_swaps:
            yield from (
                _Move(g, e.label, e, None) for g, e in zip(saved, self.entries, strict=True) if g > -1
            )
        in_use = {entry.premise for entry in self.entries}
        is_full = len(in_use) >= self._constraints.most_premises
        unused = [premise not in in_use for premise in shelf.premises] if is_full else []
        labels = np.array([entry.label for entry in self.entries], int)
        owners = [[self.ramps.tests[part.test].owner for part in entry.premise] for entry in self.entries]
        for label in range(width):
            own = np.flatnonzero(labels == label).tolist()
            # With many classes, a test allows only for its own class's entries, which is far quicker.
            rivals = own if width > _FEW_CLASSES else list(range(len(labels)))
            slope, information = self.model.score_tests(self.fit, label, rivals, shelf.rows, shelf.squares)
            is_new = ~np.isin(shelf.owners, [owner for at in own for owner in owners[at]]).any(axis=1)
            adding, taking = (
                np.where(is_new & shelf.contrary_alone[sign][label], np.inf, shelf.prices[sign][label])[
                    :, None
                ]
                for sign in (1, -1)
            )
            prices = np.where(slope > 0, adding, taking)
            gains = slope**2 / information - strictness * prices + np.r_[0, saved[rivals]]
            gains[unused, 0] = -np.inf
            if only_swaps:
                same = shelf.owners == np.array([-1, *(owners[at][0] for at in rivals)])
                gains[~same] = -np.inf
            gains[:, [False, *(self.entries[at].premise in self.forced for at in rivals)]] = -np.inf
            leaving = [None, *(self.entries[at] for at in rivals)]
            looks = np.argpartition(-gains, min(_LOOKS_PER_STEP, gains.size) - 1, axis=None)[:_LOOKS_PER_STEP]
            for at, place in zip(*np.unravel_index(np.sort(looks), gains.shape), strict=True):
                if gains[at, place] > (least_gain / 2 if own or place else -np.inf):
                    joining = CardEntry(shelf.premises[at], label, 1 if slope[at, place] > 0 else -1)
                    self._prices.setdefault(joining, float(prices[at, place]))
                    if joining.premise not in self._rows:
                        self._rows[joining.premise] = shelf.rows[at].copy()
                    yield _Move(gains[at, place], label, leaving[place], joining)
