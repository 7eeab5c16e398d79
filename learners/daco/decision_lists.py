"""Judging and editing an ordered list of rules as a whole. Its last label is that of the `otherwise`."""

from dataclasses import dataclass

import numpy as np

from fuzzykb.learners.common.candidates import Degrees, firings
from fuzzykb.learners.common.screening import Screen
from fuzzykb.model.cells import Floats, Integers


def decided(fired: Degrees, cases: Degrees) -> Degrees:
    """By (rule, class): the cases that each rule of a list is the first to match, then those left over."""
    counts, reaching = np.empty((len(fired) + 1, cases.shape[1]), np.float32), np.ones(len(cases), np.float32)
    taken = np.empty((len(fired) + 1, len(cases)), np.float32)
    for row, firing in zip(taken, fired, strict=False):
        reaching -= np.multiply(reaching, firing, out=row)
    taken[-1] = reaching
    return np.matmul(taken, cases, out=counts)


@dataclass(frozen=True)
class ListJudge:
    """`cases` is each patient's weight, by (patient, class). A rule must decide `fewest` of its own class.

    That goes both for `degrees`, in which a gap tells nothing, and `as_run`, with `assume` values in the gaps.
    """

    degrees: Degrees
    as_run: Degrees
    cases: Degrees
    screen: Screen
    fewest: Floats

    def decided(self, rules: Integers) -> Degrees:
        return decided(firings(self.degrees, rules), self.cases)

    def _assess(self, rules: Integers, labels: Integers | None = None) -> tuple[int, int, float]:
        """Minus the rules that are not allowed, the classes that can win, and the cases that are put right."""
        counts = self.decided(rules)
        labels = counts.argmax(axis=1) if labels is None else labels
        places = np.arange(len(counts)), labels
        own = surely = counts[places]
        if self.as_run is not self.degrees:
            surely = np.minimum(own, decided(firings(self.as_run, rules), self.cases)[places])
        is_sound = np.r_[self.screen.allows(rules, labels[:-1]), True] & (surely >= self.fewest[labels])
        return -int((~is_sound).sum()), len(set(labels[surely > 0].tolist())), float(own.sum())

    def mistakes(self, rules: Integers) -> float:
        return float(self.cases.sum()) - self._assess(rules)[2]

    def shortened(self, rules: Integers, only_unsound: bool = False) -> Integers:
        """The list without the rules and conditions that are not allowed, or put too few patients right."""
        blank = len(self.degrees) - 1
        # Chance alone moves the number of mistakes by about its square root.
        price = max(1.0, self.mistakes(rules)) ** 0.5 / 2

        def worth(rules: Integers) -> tuple[int, float]:
            soundness, _, right = self._assess(rules)
            return soundness, right - (0 if only_unsound else price * int((rules != blank).sum()))

        while not only_unsound or worth(rules)[0] < 0:
            shorter = [np.delete(rules, at, axis=0) for at in range(len(rules)) if len(rules) > 1]
            shorter += [rules[:at] for at in range(1, len(rules) - 1)]
            used = rules != blank
            for at, slot in np.argwhere(used & (used.sum(axis=1, keepdims=True) > 1)):
                shorter.append(rules.copy())
                shorter[-1][at, slot] = blank
            best = max([*shorter, rules], key=worth)
            if best is rules:
                break
            rules = best
        return rules

    def with_rule(
        self, rules: Integers, labels: Integers, rule: Integers, label: int, most_rules: int
    ) -> tuple[Integers, Integers]:
        """The list with a rule where it costs least, if that lets one more class win. It may replace another."""
        lists = [(rules, labels)]
        for at in range(len(rules) + 1):
            longer = np.insert(rules, at, rule, axis=0), np.insert(labels, at, label)
            if len(rules) < most_rules:
                lists.append(longer)
            if at < len(rules):
                lists.append((np.delete(longer[0], at + 1, axis=0), np.delete(longer[1], at + 1)))
        rules, labels = max(lists, key=lambda pair: self._assess(*pair))
        # A rule that only says what the `otherwise` does adds nothing.
        while len(rules) > 1 and labels[-2] == labels[-1]:
            rules, labels = rules[:-1], labels[:-1]
        return rules, labels
