"""Crisp conditions on a number, at round limits between the values that patients have."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzykb.learners.common.candidates import Candidates, Degrees, tests_of
from fuzzykb.model import Compare, Condition, Input, Is, Number, Ref
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.expressions import all_of

# A limit off the even steps must leave under this share of their least impurity, which chance seldom gives.
_SHARP = 0.9


def roundest_between(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    middle = low / 2 + high / 2
    coarsest = -math.floor(math.log10(max(abs(low), abs(high))))
    for decimals in range(coarsest - 1, coarsest + 16):
        for limit in (round(middle, decimals), round(low, decimals)):
            if low <= limit < high:
                return limit + 0.0
    return low


def cuts(values: Floats, weights: Floats, count: int, leeway: float = 0.0) -> list[float]:
    """At most `count` limits that part the known values into groups of about one weight.

    Each is a patient's value, or with `leeway` a round number within that share of a group from it.
    """
    known = ~np.isnan(values)
    levels, places = np.unique(values[known], return_inverse=True)
    sizes = np.bincount(places, weights[known])
    if len(levels) <= count + 1:
        lows, highs = levels[:-1], levels[1:]
    else:
        shares = (np.arange(1, count + 1) + np.array([[-leeway], [leeway]])) / (count + 1)
        first, last = np.searchsorted(sizes.cumsum(), shares * sizes.sum())
        first = first.clip(None, len(levels) - 2)
        lows, highs = levels[first], levels[np.maximum(last, first + 1)]
    return sorted(set(map(roundest_between, lows.tolist(), highs.tolist()) if leeway else lows.tolist()))


def with_sharp_cut(limits: list[float], values: Floats, cases: Floats) -> list[float]:
    """With the value that parts the classes best, if it clearly beats them all. `cases` is by (patient, class)."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    ends = np.flatnonzero(np.diff(values[order]))
    if not limits:
        return limits
    below, levels = cases[order].cumsum(axis=0), values[order[ends]]
    sides = below[ends], below[-1] - below[ends]
    purity = sum(np.square(side).sum(axis=1) / side.sum(axis=1).clip(1e-300, None) for side in sides)
    gini = np.round(below[-1].sum() - purity, 6)
    is_sharp = gini.min() < _SHARP * gini[levels.searchsorted(limits)].min()
    return sorted([*limits, float(levels[gini.argmin()])]) if is_sharp else limits


class CrispCandidates(Candidates):
    """A test of a number is "at most", or with `negated` "over", the limit that its word spells."""

    def test_degrees(self, at: int, values: Floats) -> Floats:
        return np.asarray(self.only(np.array([at]))[0].known_degrees(values)[0], float)

    def known_degrees(self, values: Floats) -> Degrees:
        table, owners = np.ones((self.blank + 1, values.shape[1]), np.float32), self.owners[:-1]
        for owner in np.unique(owners).tolist():
            variable, rows = self.inputs[owner], np.flatnonzero(owners == owner)
            tests = [self.tests[at] for at in rows]
            if variable.categories:
                holds = values[owner] == np.array([[variable.position(test.word)] for test in tests])
            else:
                holds = values[owner] <= np.array([[float(test.word)] for test in tests])
            table[rows] = holds != np.array([[test.negated] for test in tests])
            table[rows[:, None], np.flatnonzero(np.isnan(values[owner]))] = np.nan
        return table


def crisp_candidates(
    inputs: tuple[Input, ...], values: Floats, limits_of: Callable[[Floats], list[float]]
) -> Candidates:
    """Each category, and each side of each limit."""
    tests: list[Is] = []
    owners: list[int] = []
    for at, variable in enumerate(inputs):
        limits = [] if variable.categories else limits_of(values[at])
        sides = [Is(variable.name, limit, above) for limit in limits for above in (False, True)]
        tests += tests_of(variable) if variable.categories else sides
        owners += [at] * (len(tests) - len(owners))
    return CrispCandidates(inputs, tests, np.array([*owners, -1]))


def with_round_limits(candidates: Candidates, filled: Floats) -> Candidates:
    """With the roundest limits that part the `filled` values in just the same way."""
    tests = []
    for test, owner in zip(candidates.tests, candidates.owners, strict=False):
        if not candidates.inputs[owner].categories:
            low, values = float(test.word), filled[owner]
            test = replace(test, word=roundest_between(low, float(values[values > low].min())))
        tests.append(test)
    return replace(candidates, tests=tests)


def crisp_condition(candidates: Candidates, rule: Integers) -> Condition:
    """A rule of `crisp_candidates`, with its limits written as comparisons."""
    parts: list[Condition] = []
    for at in rule[rule != candidates.blank]:
        test = candidates.tests[at]
        if candidates.inputs[candidates.owners[at]].categories:
            parts.append(test)
        else:
            parts.append(Compare(Ref(test.variable), ">" if test.negated else "<=", Number(float(test.word))))
    return all_of(parts)


def with_exact_stand_in(variable: Input, values: Floats, limits: list[float]) -> Input:
    """The input with its median as it is, if rounding that has moved it across a limit."""
    median = float(np.nanmedian(values))
    is_moved = any((variable.assumed_value <= limit) != (median <= limit) for limit in limits)
    return replace(variable, assume=float(f"{median:.15g}")) if is_moved else variable
