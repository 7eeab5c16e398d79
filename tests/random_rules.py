"""Seeded random rule files and patients, for property tests."""

import random

import numpy as np
import pandas as pd

from fuzzykb.model.variables import AGGREGATIONS, DEFUZZIFIERS, IMPLICATIONS, Reasoning

NUMBERS = ("a", "b", "c")
CATEGORIES = {"sex": ("f", "m"), "grade": ("mild", "moderate", "severe")}
TERMS = ("t0", "t1", "t2")


class RandomFile:
    """Three numbers from 0 to 10, two categories, a formula, and a chain of outputs of every kind."""

    def __init__(self, seed, extras=False):
        """`extras` adds `assume`, `optional`, `is missing` and `applies when`."""
        self.rng, self.extras = random.Random(seed), extras
        self.numeric, self.classes, self.rules = list(NUMBERS), dict(CATEGORIES), 0
        lines = ["applies when a >= 1"] * (extras and self.rng.random() < 0.3)
        for name in NUMBERS:
            lines += [f"input {name} range 0 to 10 {self._extra('assume 4')}", *self._terms()]
        for name, words in CATEGORIES.items():
            lines.append(f"input {name} one of {', '.join(words)} {self._extra('assume ' + words[0])}")
        lines += [f"let f = {self.formula(2)}", *self._terms()]
        self.numeric.append("f")
        for at in range(self.rng.randint(1, 3)):
            lines += self._output(f"out{at}")
        self.text = "\n".join(lines) + "\n"

    def _extra(self, assume):
        return self.rng.choice(["", assume, assume, "optional"]) if self.extras else ""

    def _terms(self):
        return [f"  term {name} = {self._shape()}" for name in TERMS]

    def _shape(self):
        a, b, c, d = sorted(self.rng.sample(range(11), 4))
        return self.rng.choice(
            [
                f"triangle({a}, {c}, {d})",
                f"triangle({a}, {a}, {d})",
                f"trapezoid({a}, {b}, {c}, {d})",
                f"trapezoid({a}, {b}, {d}, {d})",
                f"rises({a}, {c})",
                f"falls({b}, {d})",
                f"gaussian({b}, {d / 4})",
                f"points(({a}, 0.2), ({b}, 1), ({c}, 0), ({d}, 0.6))",
                self._curve(a, b, c, d),
                self._curve(a, b, c, d),
            ]
        )

    def _curve(self, a, b, c, d):
        curves = [f"s_curve({a}, {c})", f"z_curve({b}, {d})", f"pi_curve({a}, {b}, {c}, {d})"]
        curves += [f"bell({b}, {c / 3}, 2.5)", f"cosine({b}, {d})", f"spike({c}, {d})", f"concave({c}, {b})"]
        curves += [f"sigmoid({b}, {self.rng.choice([-2, 1])})", f"two_gaussians({c}, 1, {b}, 2)"]
        curves += [f"sigmoid_product({a}, 2, {c}, -1)", f"sigmoid_difference({a}, 3, {d}, 1)"]
        return self.rng.choice(curves)

    def formula(self, depth):
        if not depth:
            return self.rng.choice([*self.numeric, *self.numeric, "2", "0.5", "(-3)"])
        x, y = self.formula(depth - 1), self.formula(self.rng.randrange(depth))
        forms = [f"({x} + {y})", f"({x} - 2 * {y})", f"({x} * {y})", f"({x} / {y})", f"min({x}, {y})"]
        forms += [
            f"max({x}, {y})",
            f"abs({x} - 5)",
            f"sqrt({x})",
            f"ln({x} + 1)",
            f"exp(-{x})",
            f"round({x})",
        ]
        forms += [f"(({x} - 4) ^ 2)", f"({x} ^ ({y} / 5))", f"(if sex is f or a > 6 then {x} else {y})"]
        return self.rng.choice(forms)

    def condition(self, depth):
        pick = self.rng.choice
        if depth and self.rng.random() < 0.7:
            x, y, z = (self.condition(depth - 1) for _ in range(3))
            return pick(
                [f"({x} and {y})"] * 2 + [f"({x} or {y})", f"not {x}", f"at least 2 of ({x}, {y}, {z})"]
            )
        number, category = pick(self.numeric), pick(list(self.classes))
        tests = [
            f"{number} is {pick(['', '', 'not', 'very', 'not somewhat', 'extremely'])} {pick(TERMS)}"
        ] * 4
        tests += [f"{category} is {pick(['', '', 'not'])} {pick(self.classes[category])}"] * 3
        tests += [f"{number} {pick(['<', '<=', '>', '>=', '='])} {pick([2, 5, 7, pick(self.numeric)])}"] * 2
        tests += [f"{self.formula(1)} between 2 and {pick(['6', 'b'])}"]
        return pick(tests + [f"{pick(NUMBERS)} is missing"] * self.extras)

    def _mamdani_steps(self):
        choices = {
            "implication": IMPLICATIONS,
            "aggregation": AGGREGATIONS[Reasoning.MAMDANI],
            "defuzzification": DEFUZZIFIERS[:2] + DEFUZZIFIERS,
        }
        return " ".join(f"using {self.rng.choice(options)} for {step}" for step, options in choices.items())

    def _output(self, name):
        pick, words = self.rng.choice, ("x", "y", "z")[: self.rng.randint(2, 3)]
        classes, default = f"one of {', '.join(words)}", f"{name} is {pick(words)}"
        chosen = (
            "choose y from probability 0.3" if len(words) == 2 or name == "out1" else "favour y by 4 points"
        )
        odds = pick(["", "doubling odds every 10", f"doubling odds every 10 {chosen}"])
        weights = ["", "", "with weight 0.4"]
        heading, conclusion, default = pick(
            [
                (
                    f"{classes} by single winner",
                    lambda: f"{name} is {pick(words)} with certainty {pick([0.3, 0.5, 1])}",
                    f"{default} with certainty {pick([0, 0.3])}",
                ),
                (f"{classes} by first match", lambda: f"{name} is {pick(words)}", default),
                (
                    f"{classes} by points {odds}",
                    lambda: f"{name} is {pick(words)} with {pick([-5, 10, 20])} points",
                    default,
                ),
                (
                    f"{classes} by sugeno",
                    lambda: " and ".join(
                        f"{name} is {w} with score {self.formula(pick([0, 1]))}" for w in words
                    ),
                    default,
                ),
                ("by points", lambda: f"{name} gets {pick([-1, 2, 3])} points", None),
                (
                    "by sugeno",
                    lambda: f"{name} = {self.formula(pick([0, 1]))}",
                    f"{name} = {self.formula(0)}",
                ),
                (
                    f"by sugeno using {pick(AGGREGATIONS[Reasoning.SUGENO])} for aggregation",
                    lambda: f"{name} = {pick([1, 1, 5, 8])} {pick(weights)}",
                    f"{name} = 1",
                ),
                (
                    f"range 0 to 10 by mamdani {pick(['', self._mamdani_steps()])}",
                    lambda: f"{name} is {pick(TERMS)} {pick(weights)}",
                    f"{name} = {self.formula(0)}",
                ),
            ]
        )
        operators = pick(["", "", "using minimum for and", "using probabilistic for or", "using sum for or"])
        operators = pick(
            [operators] * 3 + ["using bounded for and", "using einstein for and using einstein for or"]
        )
        lines = [f"output {name} {heading} {operators}", *([] if "one of" in heading else self._terms())]
        for _ in range(self.rng.randint(1, 5)):
            self.rules += 1
            premise = "always" if self.rng.random() < 0.1 else f"if {self.condition(2)} then"
            lines.append(f"rule r{self.rules}: {premise} {conclusion()}")
        lines += [f"otherwise {default}"] * bool(default and self.rng.random() < 0.6)
        if "one of" in heading:
            self.classes[name] = words
        else:
            self.numeric.append(name)
        return lines


class WithShorthands(RandomFile):
    """With tables, named conditions, counts and formulas for points too."""

    def __init__(self, seed):
        super().__init__(seed)
        pick, crisp = self.rng.choice, ["a > 5", "grade is one of (mild, severe)", "b + c < 9", "not named"]
        self.text += f"""
            condition named: sex is f or c >= 3
            condition graded: {self.condition(1)}
            output score by points
            table p of {pick(["a", "a + b", "floor(c / 2)"])} adds to score {self._rows(lambda: pick(["-1", "2", "b"]))}
            table q of grade is mild: p is moderate: {pick([0, 3])}
              otherwise: count of ({", ".join(self.rng.sample(crisp, 2))})
            rule worse: if {pick(["graded", "named"])} then score gets max(q, {self.formula(1)}) points
            output band one of u, v, w by first match
            table band of score {self._rows(lambda: pick("uvw"))}
            output last = count of (band is one of (u, v), named)
        """

    def _rows(self, result):
        low, middle, high = sorted(self.rng.sample(range(9), 3))
        rows = [f"below {low}", self.rng.choice([f"up to {middle}", f"above {high}"]), "otherwise"]
        return " ".join(f"{row}: {result()}" for row in rows)


def complete_patients(rng, count):
    """Half the numbers are whole, so that they land on thresholds and on the corners of terms."""
    numbers = {
        n: np.where(rng.random(count) < 0.5, rng.integers(0, 11, count), rng.uniform(0, 10, count))
        for n in NUMBERS
    }
    return pd.DataFrame({**numbers, **{name: rng.choice(words, count) for name, words in CATEGORIES.items()}})


def with_gaps(rng, frame, share=0.25):
    return frame.mask(rng.random(frame.shape) < share)


def with_every_wart(rng, frame):
    """Gaps, values out of range, stray words and censored results."""
    frame = with_gaps(rng, frame, 0.15).astype(object)
    for wart in (99.0, "oops", ">4", "<=6"):
        frame = frame.mask(rng.random(frame.shape) < 0.02, wart)
    return frame
