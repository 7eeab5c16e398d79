"""Crisp conditions on a number, at round limits between the values that patients have."""

import math
from dataclasses import replace

import numpy as np

from fuzzykb.learners.common.candidates import Candidates, tests_of
from fuzzykb.model import Compare, Condition, Input, Is, Number, Ref, Term
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.expressions import all_of


def roundest_between(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    middle = low / 2 + high / 2
    coarsest = -math.floor(math.log10(max(abs(low), abs(high))))
    for decimals in range(coarsest - 1, coarsest + 16):
        for limit in (round(middle, decimals), round(low, decimals)):
            if low <= limit < high:
                return limit + 0.0
    return low


def cuts(values: Floats, weights: Floats, count: int) -> list[float]:
    """At most `count` limits that part the known values into groups of about one weight."""
    known = ~np.isnan(values)
    levels, places = np.unique(values[known], return_inverse=True)
    sizes = np.bincount(places, weights[known])
    if len(levels) <= count + 1:
        lows, highs = levels[:-1], levels[1:]
    else:
        # Each limit may lie anywhere in a stretch around its quantile, which leaves room for a round one.
        shares = (np.arange(1, count + 1) + np.array([[-0.3], [0.3]])) / (count + 1)
        first, last = np.searchsorted(sizes.cumsum(), shares * sizes.sum())
        first = first.clip(None, len(levels) - 2)
        lows, highs = levels[first], levels[np.maximum(last, first + 1)]
    return sorted(set(map(roundest_between, lows.tolist(), highs.tolist())))


def crisp_candidates(inputs: tuple[Input, ...], values: Floats, weights: Floats, count: int) -> Candidates:
    """Each category, and each side of each limit. A limit is held as a term with a vertical edge."""
    with_limits, tests = [], []
    owners: list[int] = []
    for at, variable in enumerate(inputs):
        limits = [] if variable.categories else cuts(values[at], weights, count)
        terms = tuple(Term(str(limit), "falls", (limit, limit)) for limit in limits)
        sides = [Is(variable.name, term.name, above) for term in terms for above in (False, True)]
        with_limits.append(replace(variable, terms=terms))
        tests += sides or tests_of(variable)
        owners += [at] * (len(tests) - len(owners))
    return Candidates(tuple(with_limits), tests, np.array([*owners, -1]))


def crisp_condition(candidates: Candidates, rule: Integers) -> Condition:
    """A rule of `crisp_candidates`, with its limits written as comparisons."""
    parts: list[Condition] = []
    for at in rule[rule != candidates.blank]:
        test, variable = candidates.tests[at], candidates.inputs[candidates.owners[at]]
        if variable.categories:
            parts.append(test)
        else:
            limit = Number(variable.term(test.word).parameters[0])
            parts.append(Compare(Ref(variable.name), ">" if test.negated else "<=", limit))
    return all_of(parts)
