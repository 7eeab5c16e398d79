"""Harrell's C, with each patient's part in it, in n log n."""

import numpy as np

from fuzzykb.model.cells import Bools, Floats, Integers


def harrells_c(times: Floats, happened: Bools, scores: Floats) -> float | None:
    """None if no pair is comparable."""
    right, pairs = concordant_pairs(times, happened, scores)
    return float(right.sum() / pairs.sum()) if pairs.any() else None


def concordant_pairs(times: Floats, happened: Bools, scores: Floats) -> tuple[Floats, Floats]:
    """By patient: their pairs that are ranked rightly, with a tie as half, and all their comparable pairs.

    A pair is comparable if one had the event while the other was still followed, or censored at that very time.
    """
    ranks = np.unique(scores, return_inverse=True)[1]
    places = 2 * np.unique(times, return_inverse=True)[1] + ~happened
    right, pairs = np.zeros(len(times)), np.zeros(len(times))
    right[happened], pairs[happened] = _later_and_lower(places[happened], ranks[happened], places, ranks)
    top = ranks.max(initial=0)
    as_later = _later_and_lower(-places, top - ranks, -places[happened], top - ranks[happened])
    return right + as_later[0], pairs + as_later[1]


def _later_and_lower(
    places: Integers, ranks: Integers, their_places: Integers, their_ranks: Integers
) -> Floats:
    """For each patient, of the others with a later place: those ranked lower, with a tie as half; and all.

    This is a radix sort from the highest bit, which counts as it parts each group.
    """
    count = len(places)
    order = np.argsort(-np.r_[places, their_places], kind="stable")
    keys, is_other = np.r_[ranks, their_ranks][order], order >= count
    found, lower = np.zeros((2, len(order))), np.zeros(len(order))
    found[1, order] = is_other.cumsum()
    for bit in reversed(range(int(keys.max(initial=0)).bit_length())):
        is_set = (keys >> bit & 1).astype(bool)
        lower += is_set * _counts_in_group(keys >> bit + 1, is_other & ~is_set)
        parted = np.argsort(is_set, kind="stable")
        keys, is_other, lower, order = keys[parted], is_other[parted], lower[parted], order[parted]
    found[0, order] = lower + _counts_in_group(keys, is_other) / 2
    return found[:, :count]


def _counts_in_group(groups: Integers, counted: Bools) -> Integers:
    """How many are counted before each, among its run of equal `groups`."""
    before = counted.cumsum() - counted
    starts = np.r_[True, groups[1:] != groups[:-1]]
    return np.asarray(before - np.maximum.accumulate(before * starts))
