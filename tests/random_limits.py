"""Seeded random rule files with every clause that bears on a status, and their incomplete patients."""

import random

from random_rules import CATEGORIES, NUMBERS, RandomFile, complete_patients

# Far and not so far from `seen 3 to 6`, out of range, unreadable and censored.
_WARTS = (99.0, "oops", ">4", "<=6", ">9", "<2", 0.0, 10.0)


class LimitedFile(RandomFile):
    """With `usually`, `seen`, `suggests`, `assumed within` and `optional`. Most tests of a `crisp` one are crisp."""

    def __init__(self, seed, crisp=False):
        self._crisp, self._limited = crisp, iter([*NUMBERS, *CATEGORIES])
        super().__init__(seed, extras=True)
        if "one of x, y" not in self.text:
            self.text += "output last one of x, y by first match rule last: if a > 5 then last is x\n"

    def _extra(self, assume):
        pick, name = self.rng.choice, next(self._limited)
        usual = {"sex": ["f", "f, m"], "grade": ["mild, severe", "mild, severe", "mild, moderate"]}
        usually = f"{assume} usually {pick(usual.get(name, ['3 to 5', '3.5 to 4.5', '2 to 7']))}"
        clauses = pick(["", assume, usually, usually, usually, "optional"])
        if name in NUMBERS and self.rng.random() < 0.3:
            clauses += " seen 3 to 6" + pick(["", ", and 4 to 5 in x"])
            clauses += pick(["", " higher suggests y", " higher suggests y lower suggests x"])
        return clauses

    def _mamdani_steps(self):
        """Only those that the reference has."""
        return self.rng.choice(["using product for implication", "using sum for aggregation"])

    def _output(self, name):
        heading, *rest = super()._output(name)
        if "mamdani" in heading:  # its bounds come from a grid, which the specification leaves open
            self.numeric.remove(name)
        elif "one of" not in heading and self.rng.random() < 0.6:
            heading += f" assumed within {self.rng.choice([0.5, 2])}"
        return [heading, *rest]

    def condition(self, depth):
        if not self._crisp or self.rng.random() < 0.1:
            return super().condition(depth)
        pick = self.rng.choice
        if depth and self.rng.random() < 0.4:
            return f"({self.condition(depth - 1)} {pick(['and', 'or'])} {self.condition(depth - 1)})"
        number, category = pick(self.numeric), pick(list(self.classes))
        tests = [f"{category} is {pick(['', '', 'not'])} {pick(self.classes[category])}"] * 3
        tests += [f"{number} {pick(['<', '<=', '>', '>='])} {pick([3, 5])}"] * 3
        return pick([*tests, f"{number} {pick(['', 'not'])} between 3 and 5"])


def incomplete_patients(rng, count):
    """As dicts, with None for a blank. Each has a share of blanks of their own."""
    patients = complete_patients(rng, count).to_dict("records")
    for patient in patients:
        share = rng.choice([0.1, 0.3, 0.3, 0.7])
        for name in patient:
            if rng.random() < share:
                patient[name] = None
            elif rng.random() < 0.08:
                patient[name] = _WARTS[rng.integers(len(_WARTS))] if name in NUMBERS else "oops"
    return patients


def many_categories(seed, count):
    """The statements of a file with `count` yes-or-no inputs, which can be settled only by trying their values.

    The answer is `high` either way for the input `key`, and the others can only add noise.
    """
    rng = random.Random(seed)
    names = ["key", *(f"n{at}" for at in range(count - 1))]
    inputs = [f"input {name} one of yes, no" for name in names]
    pairs = [(name, rng.choice(names[1:])) for name in names for _ in range(rng.randint(1, 2))]
    rules = [
        f"if {name} is {word} and ({other} is yes or {other} is no) then y is {label} with {points} points"
        for name, other in pairs
        for word in ("yes", "no")
        for label, points in [("high", 3 * count) if name == "key" else (rng.choice(["low", "high"]), 1)]
    ]
    rules.append(f"always y is low with {count} points")
    return [
        *inputs,
        "output y one of low, high by points",
        *(f"rule r{at}: {r}" for at, r in enumerate(rules)),
    ]
