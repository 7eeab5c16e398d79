"""From a scorecard's coefficients to rules with whole points."""

import math
from dataclasses import replace

import numpy as np

from fuzzykb.learners.scorecard.ramps import Part, Premise, Ramps
from fuzzykb.learners.scorecard.stepwise import Stepwise
from fuzzykb.model import Call, Conclusion, Input, Number, Output, Reasoning, Ref, Rule, RuleBase
from fuzzykb.model.cells import Floats
from fuzzykb.model.expressions import all_of
from fuzzykb.model.names import name_key

DOUBLING = 10
# A tie goes to the class that is declared first, so the baseline moves a point if a larger share of patients tie.
_MOST_TIES = 0.01

# The points that each premise gives to each of the model's classes. The empty premise is the baseline.
Card = dict[Premise, Floats]


def round_card(search: Stepwise, unit: float, origin: float) -> tuple[Card, Floats]:
    """The card, and what it expects of each patient. A total is `origin` + `unit` points for each 1 of the model's."""
    model, fit, entries, ramps = search.model, search.fit, search.entries, search.ramps
    width = model.width
    signs = np.array([entry.sign for entry in entries])
    points = signs * (signs * fit.coefficients[width:] * unit).round().clip(search.least_points(), np.inf)
    # The baseline is fitted again, to take up what rounding has moved.
    offset = ((fit.classes[width:] == np.arange(width)[:, None]) * points / unit) @ fit.rows[width:]
    constants = model.fit(
        fit.rows[:width], fit.classes[:width], fit.coefficients[:width], offset
    ).coefficients
    exact = constants * unit + origin
    baseline = exact.round()
    if width == 1 and not model.is_number and np.mean(abs(offset * unit + baseline) < 1e-6) > _MOST_TIES:
        baseline += np.sign(exact - baseline)
    expected = model.expected(offset + (baseline[:, None] - origin) / unit)
    card: Card = {}
    for entry, amount in zip(entries, points, strict=True):
        card.setdefault(entry.premise, np.zeros(width))[entry.label] = amount
    for premise, amounts in list(card.items()):
        part, opposite = premise[0], Part(premise[0].test, not premise[0].flipped)
        # A sign that is there reads better than one that is absent, and "low adds" than "high takes away".
        is_better = ramps.is_negative(part) or (amounts.sum() < 0 and not ramps.is_negative(opposite))
        if len(premise) == 1 and is_better:
            baseline += card.pop(premise)
            card[(opposite,)] = -amounts
    forced = {premise[0].test for premise in search.forced}
    kept = (premise for premise in card if card[premise].any() or premise[0].test in forced)
    ranked = sorted(kept, key=lambda premise: -np.abs(card[premise]).max())
    return {(): baseline, **{premise: card[premise] for premise in ranked}}, expected


def class_rules(card: Card, ramps: Ramps, output: Output, positive: int) -> RuleBase:
    """With two classes, points that the positive one would lose go to the other."""

    def conclusions(premise: Premise) -> tuple[Conclusion, ...]:
        amounts = card[premise] * (np.arange(2) == positive) if len(card[premise]) == 1 else card[premise]
        if len(amounts) == 2 or not premise:
            amounts = amounts - amounts.min()
        places = np.flatnonzero(amounts) if amounts.any() else [positive]
        return tuple(
            Conclusion(output.name, output.categories[at].label, float(amounts[at])) for at in places
        )

    inputs, rules = _rules(card, ramps, [conclusions(premise) for premise in card])
    return RuleBase(inputs=inputs, outputs=(output,), rules=rules)


def points_per_unit(spread: float) -> float:
    """The power of ten that makes whole points fine enough for a target with this standard deviation."""
    return float(10 ** max(0, math.ceil(math.log10(10 / spread))))


def number_rules(card: Card, ramps: Ramps, output: Output, per_unit: float) -> RuleBase:
    """A target on a small scale is a total of whole points, divided by `per_unit`."""
    name = output.name if per_unit == 1 else f"{output.name}_points"
    while name_key(name) in (name_key(variable.name) for variable in ramps.inputs):
        name += "_"
    inputs, rules = _rules(
        card, ramps, [(Conclusion(name, weight=float(amounts[0])),) for amounts in card.values()]
    )
    if per_unit == 1:
        return RuleBase(inputs=inputs, outputs=(output,), rules=rules)
    scaled = Conclusion(output.name, formula=Call("/", (Ref(name), Number(per_unit))))
    outputs = replace(output, name=name, unit=None), replace(output, reasoning=Reasoning.SUGENO)
    return RuleBase(inputs=inputs, outputs=outputs, rules=(*rules, Rule("scale", None, (scaled,))))


def _rules(
    card: Card, ramps: Ramps, conclusions: list[tuple[Conclusion, ...]]
) -> tuple[tuple[Input, ...], tuple[Rule, ...]]:
    inputs, words = ramps.worded([part for premise in card for part in premise])
    return inputs, tuple(
        Rule("", all_of([words[part] for part in premise]), own) if premise else Rule("baseline", None, own)
        for premise, own in zip(card, conclusions, strict=True)
    )
