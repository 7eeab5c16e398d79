"""Keeping every rule, and estimating its certainty, points or coefficients again."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fuzzykb.engine.trace import Tracer
from fuzzykb.errors import RulesError
from fuzzykb.learners.aci.method import certainty, class_shares
from fuzzykb.learners.common.additive import Additive
from fuzzykb.learners.common.base_rules import BaseRules
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.refit.monotonicity import NOISE, Sweep, nearest_allowed
from fuzzykb.learners.scorecard.ridge_teacher import altered
from fuzzykb.learners.survival.cox import PartialLikelihood
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model import Call, Choice, Conclusion, Formula, Let, Number, Reasoning, RuleBase
from fuzzykb.model.cells import Floats

# How firmly a number is held to its old value: about as much as one patient can pull.
_RIDGE = 0.25

# A rule's position among its output's, and one of its conclusions.
Place = tuple[int, Conclusion]
# From every place and the free ones, the free ones' new conclusions.
Way = Callable[[Task, BaseRules, list[Place], list[Place]], Iterator[Conclusion]]


def refit(task: Task, expert: BaseRules) -> RuleBase:
    output = expert.output
    ways = {Reasoning.SINGLE_WINNER: _certainties, Reasoning.POINTS: _points, Reasoning.SUGENO: _coefficients}
    if output.reasoning not in ways:
        raise RulesError(f'{output.name} is decided "by {output.reasoning}", which has no numbers to refit.')
    return _refitted(task, expert, ways[output.reasoning])


def refit_hazards(task: Task, expert: BaseRules, sets: RiskSets, doubling: float) -> RuleBase:
    """Points of which every `doubling` double the hazard."""

    def likelihood(totals: Floats) -> Additive:
        return altered(PartialLikelihood(sets, totals), ridge=_RIDGE)

    return _refitted(task, expert, partial(_fitted_points, likelihood, doubling / math.log(2)))


def _refitted(task: Task, expert: BaseRules, way: Way) -> RuleBase:
    output, rules = expert.output, expert.rules
    every = [(at, c) for at, rule in enumerate(rules) for c in rule.conclusions if c.output == output.name]
    free = [place for place in every if not rules[place[0]].locked]
    if output.reasoning == Reasoning.POINTS:  # a formula's worth of points has no number to change
        free = [place for place in free if not place[1].formula]
    if not free:
        raise RulesError(f"{output.name} has no rule that isn't locked, so there is nothing to refit.")
    found = dict(zip(free, way(task, expert, every, free), strict=True))
    changed = {
        rule.name: replace(rule, conclusions=tuple(found.get((at, c), c) for c in rule.conclusions))
        for at, rule in enumerate(rules)
    }
    return replace(expert.model, rules=tuple(changed.get(rule.name, rule) for rule in expert.model.rules))


def _classes(expert: BaseRules, places: list[Place]) -> list[int]:
    return [expert.output.position(c.label) if expert.output.categories else 0 for _, c in places]


def _certainties(
    task: Task, expert: BaseRules, every: list[Place], free: list[Place]
) -> Iterator[Conclusion]:
    firings = expert.firings()[[at for at, _ in free]]
    grades = certainty(
        firings @ class_shares(task.data.y, task.weights, task.classes), np.array(_classes(expert, free))
    )
    weights = {place: place[1].weight for place in every}
    sweep = Sweep.of(expert)
    swept = sweep.expert.firings()[[at for at, _ in every]] if sweep else None

    def worst_fall(weights: dict[Place, float]) -> float:
        if sweep is None or swept is None:
            return 0.0
        strengths, signs = swept * np.c_[list(weights.values())], sweep.signs(_classes(expert, every))
        lead = strengths[signs > 0].max(axis=0, initial=0) - strengths[signs < 0].max(axis=0, initial=0)
        return -float(sweep.steps(lead[None]).min(initial=0))

    fitted = {}
    for place, grade, firing in zip(free, grades.tolist(), firings, strict=True):
        if firing.any():  # a rule that fires for nobody here has met no evidence
            fitted[place] = round(max(grade, 0.01), 2)
            if grade <= 0:
                task.notes.append(
                    f"Rule {expert.rules[place[0]].name} speaks against its own class in this table."
                )
    if worst_fall(weights | fitted) <= worst_fall(weights) + NOISE:
        weights |= fitted
    for place, grade in fitted.items():
        if worst_fall(weights | {place: grade}) <= worst_fall(weights) + NOISE:
            weights[place] = grade
        else:
            _note_held(task, expert, place)
    return (replace(place[1], weight=weights[place]) for place in free)


def _note_held(task: Task, expert: BaseRules, place: Place) -> None:
    name = expert.rules[place[0]].name
    task.notes.append(f"This table pulls rule {name} against the file's direction of risk, which was kept.")


def _points(task: Task, expert: BaseRules, every: list[Place], free: list[Place]) -> Iterator[Conclusion]:
    output, y = expert.output, task.data.y
    if output.categories and output.doubling is None:
        raise RulesError(
            f'points have no scale to be refitted on. Give {output.name} "doubling odds every 10".'
        )
    width, unit = max(1, task.classes), output.doubling / math.log(2) if output.doubling else float(y.std())
    targets = 1.0 * (y == np.arange(width)[:, None]) if task.classes else y[None] / unit
    likelihood = partial(Additive, targets, task.weights / task.weights.mean(), not task.classes, _RIDGE)
    return _fitted_points(likelihood, unit, task, expert, every, free)


def _fitted_points(
    likelihood: Callable[[Floats], Additive],
    unit: float,
    task: Task,
    expert: BaseRules,
    every: list[Place],
    free: list[Place],
) -> Iterator[Conclusion]:
    """`likelihood` takes the totals that the file gives now, where `unit` points are 1."""
    firings, width = expert.firings(), max(1, len(expert.output.categories))
    totals = np.zeros((width, expert.count))
    for (at, conclusion), label in zip(every, _classes(expert, every), strict=True):
        totals[label] += firings[at] * conclusion.weight / unit
    # The changes are fitted, so that a rule with little evidence keeps its points. The file has no constant to add.
    rows = np.concatenate([np.zeros_like(totals), firings[[at for at, _ in free]]])
    fit = likelihood(totals).fit(
        rows, np.array([*range(width), *_classes(expert, free)]), np.zeros(len(rows))
    )
    whole = all(conclusion.weight.is_integer() for _, conclusion in every)
    old = np.array([conclusion.weight for _, conclusion in free])
    best = found = old + fit.coefficients[width:] * unit
    steps, slack = np.zeros((0, len(free))), np.zeros(0)
    if sweep := Sweep.of(expert):
        every_step = sweep.steps(sweep.expert.firings()[[at for at, _ in every]]) * sweep.signs(
            _classes(expert, every)
        )
        steps = every_step[:, [place in free for place in every]]
        slack = (every_step @ [0 if place in free else place[1].weight for place in every]).clip(0, None)
        found = nearest_allowed(best, fit.information[width:, width:] / unit**2, steps, slack)
    rounded = _rounded(found, whole, steps, slack)
    for place, points, wanted, held in zip(free, rounded.tolist(), best, found != best, strict=True):
        at, conclusion = place
        if held and steps[:, free.index(place)].any() and abs(points - wanted) > 0.1 * abs(wanted) + whole:
            _note_held(task, expert, place)
        if points * conclusion.weight < 0 and expert.rules[at].condition:
            shift = f"{points:.3g} points, from {conclusion.weight:g}"
            task.notes.append(f"Rule {expert.rules[at].name} now counts the other way: {shift}.")
        yield replace(conclusion, weight=points)


def _rounded(points: Floats, whole: bool, steps: Floats, slack: Floats) -> Floats:
    """Whole or to three digits. Where that lets the risk fall a little, the rule most to blame gives way."""
    while True:
        points = points.round() + 0.0 if whole else np.array([float(f"{value:.3g}") for value in points])
        changes = steps @ points + slack
        if changes.min(initial=0) >= -NOISE:
            return points
        at = (steps[changes.argmin()] * points).argmin()
        points[at] -= np.sign(points[at]) if whole else 0.01 * points[at]


def _terms(formula: Formula | None) -> list[Formula]:
    assert formula, "a Sugeno conclusion has a formula"
    return list(formula.arguments) if isinstance(formula, Call) and formula.function == "+" else [formula]


def _coefficient(term: Formula) -> float | None:
    match term:
        case Number(value) | Call("*", (Number(value), *_)) | Choice(_, Number(value), Number(0.0)):
            return value
    return None


def _with_coefficient(term: Formula, value: float) -> Formula:
    if isinstance(term, Call):
        return Call("*", (Number(value), *term.arguments[1:]))
    return replace(term, when_true=Number(value)) if isinstance(term, Choice) else Number(value)


def _coefficients(
    task: Task, expert: BaseRules, every: list[Place], free: list[Place]
) -> Iterator[Conclusion]:
    """Least squares on the number that leads each term. A class's score aims at 1 for its own patients, else -1."""
    terms = [(place, at, term) for place in every for at, term in enumerate(_terms(place[1].formula))]
    # Of two classes, one whose formula is just 0 is the scale's fixed point.
    movable = [
        place in free
        and _coefficient(term) is not None
        and (place[1].formula != Number(0.0) or not task.classes)
        for place, _, term in terms
    ]
    units = [
        _with_coefficient(term, 1.0) if moves else term
        for (_, _, term), moves in zip(terms, movable, strict=True)
    ]
    parts = _weighted_values(expert, [place[0] for place, _, _ in terms], units)
    usable = ~np.isnan(parts).any(axis=0)
    if not usable.any() or not any(movable):
        raise RulesError(f"no patient has a value for {expert.output.name} that a coefficient could change.")
    parts, y, weights = parts[:, usable], task.data.y[usable], task.weights[usable] / task.weights.mean()
    values = np.array(
        [_coefficient(term) if moves else 1.0 for (_, _, term), moves in zip(terms, movable, strict=True)]
    )
    labels = np.array(_classes(expert, [place for place, _, _ in terms]))
    information = np.zeros((len(terms), len(terms)))
    for label in np.unique(labels[movable]):
        own, goal = (labels == label) & movable, 2.0 * (y == label) - 1 if task.classes else y
        errors = goal - values[labels == label] @ parts[labels == label]
        products = (parts[own] * weights) @ parts[own].T
        information[np.ix_(own, own)] = products + np.diag(_RIDGE * products.diagonal() / len(y) + 1e-12)
        values[own] += np.linalg.solve(information[np.ix_(own, own)], parts[own] @ (weights * errors))
    if sweep := Sweep.of(expert):
        own = np.array(movable)
        swept = _weighted_values(sweep.expert, [place[0] for place, _, _ in terms], units)
        steps = sweep.steps(swept) * sweep.signs(labels.tolist())
        steps *= abs(steps) > NOISE * abs(steps).max(initial=0)
        slack = steps[:, ~own].sum(axis=1).clip(0, None)
        values[own] = nearest_allowed(values[own], information[np.ix_(own, own)], steps[:, own], slack)
    for place in free:
        found = [
            _with_coefficient(term, float(f"{value:.5g}")) if moves else term
            for (owner, _, term), moves, value in zip(terms, movable, values, strict=True)
            if owner == place
        ]
        yield replace(place[1], formula=Call("+", tuple(found)) if found[1:] else found[0])


def _weighted_values(expert: BaseRules, rules: list[int], formulas: list[Formula]) -> Floats:
    """Each formula's value x its rule's share of the weight; NaN where either is unknown."""
    # No name in a file can hold a NUL.
    lets = tuple(Let(f"\0{at}", formula=formula) for at, formula in enumerate(formulas))
    tracer = Tracer(replace(expert.model, lets=expert.model.lets + lets), "values", "workings")
    found = np.empty((len(lets), expert.count))
    for rows, trace in tracer.of_patients(expert.columns, expert.count):
        weights = trace.known(trace.places.workings[expert.output.name]["weights"])
        values = trace.known([trace.places.values[let.name] for let in lets])
        with np.errstate(all="ignore"):
            found[:, rows] = (weights / weights.sum(axis=0))[rules] * values
    return found
