"""A card as a rule file: tables of points, a table from the total to the risk, and the scorecard's own limits."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzykb.engine.trace import rule_firings
from fuzzykb.errors import RulesError
from fuzzykb.graph import RuleGraph
from fuzzykb.learners.card.bands import Banding, choose_bands
from fuzzykb.learners.card.items import Item, items_of
from fuzzykb.learners.scorecard.thresholds import round_probability
from fuzzykb.learners.survival.horizons import free_name, tolerance
from fuzzykb.model import Conclusion, Input, Is, Let, Number, Output, Reasoning, Ref, Rule, RuleBase
from fuzzykb.model.cells import Bools, Floats, Integers
from fuzzykb.model.events import Event
from fuzzykb.model.expressions import variables_in, walk
from fuzzykb.model.familiarity import HIGH, LOW
from fuzzykb.model.lookup import Row, Table
from fuzzykb.model.positive import event_name
from fuzzykb.model.risks import RiskScale, hazard_parts, risk_scale, timed_outputs
from fuzzykb.model.variables import Origin

_LEAST_RISK, _GREATEST_RISK = 0.0001, 0.999
# The share that rounding may add to the variance of the total: the first of these that costs little enough AUC.
_NEAR_ENOUGH, _SMALL_LOSS = (0.02, 0.01, 0.005), 0.004


class Rounded(NamedTuple):
    """The card. Then for each patient: the main risk by the scorecard and by the card, and whether a side changed.

    `loss` is the AUC that rounding should cost.
    """

    model: RuleBase
    exact: Floats
    risks: Floats
    is_turned: Bools
    loss: float


def make_card(model: RuleBase, patients: Floats) -> Rounded:
    """`patients` is by (input, patient)."""
    scale = require_scale(model)
    fired = rule_firings(model, scale.output, patients).values()
    exact = np.nan_to_num(np.sum([scale.points(rule) * firing for rule, firing in fired], axis=0))
    chances = list(_risks(model, scale, exact).values())[-1].clip(1e-9, 1 - 1e-9)
    # A patient matters most where those with the event and those without overlap, however rare the event is.
    weights = np.sqrt(chances * (1 - chances))
    items = [item for item in items_of(model, scale, patients, weights) if np.ptp(item.options[-1].levels)]
    if not items:
        raise RulesError("no rule of this file tells patients apart, so there is nothing to put on a card.")
    for share in _NEAR_ENOUGH:
        unit, bands = choose_bands([item.options for item in items], share * float(exact.var()))
        chosen = [(item, own) for item, own in zip(items, bands, strict=True) if own.points(unit).any()]
        totals = np.sum([item.points(banding, unit) for item, banding in chosen], axis=0)
        if (loss := _expected_auc(chances, chances) - _expected_auc(totals, chances)) <= _SMALL_LOSS:
            break
    # A line gives its points where it holds, and none where it doesn't, so they may be negative.
    least = -sum(int(banding.points(unit)[0]) for item, banding in chosen if item.rule)
    totals += least
    possible = np.arange(sum(int(banding.points(unit).max()) for _, banding in chosen) + 1) + least
    # What each total is worth on the scorecard's scale, so that the average patient's points stay the same.
    worth = unit * possible + (exact - unit * totals).mean()
    limit, risks = _limit(scale), _risks(model, scale, worth)
    high_from = None if limit is None else float(possible[0] + np.count_nonzero(worth < limit - 1e-9))
    base = _declarations(model, scale, [item for item, _ in chosen])
    score = Output(
        free_name("score", [*base.variables, *(risk.name for risk in risks), *_class_names(scale)]),
        reasoning=Reasoning.POINTS,
        high_from=high_from,
        tolerance=max(1.0, float(math.floor(tolerance(totals)))),
        rises_with=tuple(name for name in scale.output.rises_with if name in base.variables),
        falls_with=tuple(name for name in scale.output.falls_with if name in base.variables),
    )
    card = _with_items(replace(base, outputs=(score,)), chosen, unit)
    for output, values in risks.items():
        card = _with_risk(card, output, possible, values, values[totals - possible[0]])
    card = _with_class(card, scale)
    is_turned = (exact >= (limit or 0)) != (totals >= (high_from or 0))
    main = list(risks.values())[-1][totals - possible[0]]
    return Rounded(card, chances, main, is_turned & (limit is not None), loss)


def _expected_auc(scores: Floats, risks: Floats) -> float:
    """If each patient had the event with that risk."""
    ranks = np.unique(scores, return_inverse=True)[1]
    ill, well = np.bincount(ranks, risks), np.bincount(ranks, 1 - risks)
    return float(ill @ (well.cumsum() - well / 2) / (ill.sum() * well.sum()))


def require_scale(model: RuleBase) -> RiskScale:
    scale = risk_scale(model)
    if scale is None or scale.output.reasoning != Reasoning.POINTS or scale.output.origin:
        raise RulesError(
            'a card is made from a scorecard: two classes "by points doubling odds every 10", or a time to an event.'
        )
    return scale


def _class_names(scale: RiskScale) -> list[str]:
    return [scale.output.name] if scale.output.categories else []


def _limit(scale: RiskScale) -> float | None:
    """The points from which the answer is the worrying one."""
    output = scale.output
    if not output.categories:
        return output.high_from
    label, chance = output.threshold or (None, 0.5)
    odds = chance / (1 - chance)
    return scale.doubling * math.log2(odds if label == output.categories[scale.positive].label else 1 / odds)


def _risks(model: RuleBase, scale: RiskScale, points: Floats) -> dict[Output, Floats]:
    """Each risk for these points. The main one comes last."""
    output, ratios = scale.output, np.exp2((points / scale.doubling).clip(-500, 500))
    if output.categories:
        label = output.categories[scale.positive].label
        codes = () if event_name(output, label) == output.name else (label,)
        event = Event(output.name.removeprefix("predicted_"), codes)
        risk = Output(free_name("risk", list(model.variables)), reasoning=Reasoning.SUGENO, event=event)
        return {risk: ratios / (1 + ratios)}
    found, (first, *others) = {}, timed_outputs(model.outputs)
    for risk in (*others, first):
        baseline = (hazard_parts(risk.formula) or [None])[0]
        let = model.variables[baseline.variable] if isinstance(baseline, Ref) else None
        baseline = let.formula if isinstance(let, Let) else baseline
        if not (isinstance(baseline, Number) and 0 < baseline.value < 1):
            raise RulesError(f"a card needs one number between 0 and 1 as the baseline of {risk.name}.")
        found[risk] = -np.expm1(math.log1p(-baseline.value) * ratios)
    return found


def _declarations(model: RuleBase, scale: RiskScale, items: list[Item]) -> RuleBase:
    """What the items rest on, with only the terms that are still read, and limits in terms of the total."""
    conditions = [model.applies, *(item.rule.condition for item in items if item.rule)]
    names = [
        *(item.subject.name for item in items if item.subject),
        *(n for c in conditions for n in variables_in(c)),
    ]
    needed = RuleGraph(model).upstream(*names)
    needed |= {v.window.source for v in model.inputs if v.window and v.name in needed}
    lets = tuple(let for let in model.lets if let.name in needed)
    nodes = [node for root in (*conditions, *(let.formula for let in lets)) for node in walk(root)]
    tested = {node.variable for node in nodes if isinstance(node, Is)}
    inputs = tuple(_with_sides(variable, scale) for variable in model.inputs if variable.name in needed)
    return RuleBase(
        inputs=tuple(v if v.name in tested else replace(v, terms=()) for v in inputs),
        lets=tuple(v if v.name in tested else replace(v, terms=()) for v in lets),
        applies=model.applies,
        substances=model.substances,
        tables=tuple(table for table in model.tables if table.name in needed),
        conditions=tuple(named for named in model.conditions if named in nodes),
        uses=model.uses,
    )


def _with_sides(variable: Input, scale: RiskScale) -> Input:
    """The positive class becomes the total's `high`, and the other its `low`."""
    if not scale.output.categories:
        return variable
    sides = {c.label: HIGH if at == scale.positive else LOW for at, c in enumerate(scale.output.categories)}
    return replace(
        variable,
        seen_in=tuple((sides[label], *span) for label, *span in variable.seen_in if label in sides),  # type: ignore[misc]
        higher_suggests=tuple(sides[label] for label in variable.higher_suggests if label in sides),
        lower_suggests=tuple(sides[label] for label in variable.lower_suggests if label in sides),
    )


def _with_items(card: RuleBase, chosen: list[tuple[Item, Banding]], unit: float) -> RuleBase:
    score, tables, rules, lets = card.outputs[0], list(card.tables), [], list(card.lets)
    taken = [*card.variables, *(item.rule.name for item, _ in chosen if item.rule)]
    for item, banding in chosen:
        if item.subject:
            name = free_name(f"{item.subject.name}_points", taken)
            table = Table(name, Ref(item.subject.name), item.rows(banding, unit), score.name)
            label = item.subject.display or item.subject.name
            tables.append(table)
            lets.append(Let(name, formula=table.formula(), display=label, origin=Origin.TABLE))
        elif item.rule:
            gets = Conclusion(score.name, weight=float(np.diff(banding.points(unit))[0]))
            rules.append(Rule(item.rule.name, item.rule.condition, (gets,), item.rule.because))
    # A table of points stands where its rule does, which puts the lines after the tables.
    added = [Rule(table.name, None, (), origin=Origin.TABLE) for table in tables if table.adds_to]
    return replace(card, tables=tuple(tables), lets=tuple(lets), rules=(*added, *rules))


def _with_risk(card: RuleBase, output: Output, possible: Integers, risks: Floats, met: Floats) -> RuleBase:
    """`risks` is by possible total, and `met` by patient."""
    shown = [round_probability(risk, 2) for risk in risks.clip(_LEAST_RISK, _GREATEST_RISK).tolist()]
    ends = [at for at in range(len(shown) - 1) if shown[at] != shown[at + 1]] or [0]
    rows = [Row("up to", (float(possible[at]),), Number(shown[at])) for at in ends]
    rows.append(Row("above", rows[-1].values, Number(shown[-1])))
    table = Table(
        free_name(f"{output.name}_by_score", list(card.variables)), Ref(card.outputs[0].name), tuple(rows)
    )
    output = replace(output, formula=Ref(table.name), tolerance=output.tolerance or tolerance(met))
    let = Let(table.name, formula=table.formula(), origin=Origin.TABLE)
    return replace(
        card, tables=(*card.tables, table), lets=(*card.lets, let), outputs=(*card.outputs, output)
    )


def _with_class(card: RuleBase, scale: RiskScale) -> RuleBase:
    output, score = scale.output, card.outputs[0]
    if not output.categories:
        return card
    ill, well = output.categories[scale.positive].label, output.categories[1 - scale.positive].label
    limit = (score.high_from or 0.0,)
    table = Table(
        output.name, Ref(score.name), (Row("below", limit, label=well), Row("from", limit, label=ill))
    )
    answer = Output(
        output.name,
        categories=output.categories,
        display=output.display,
        reasoning=Reasoning.FIRST_MATCH,
        positive=ill,
    )
    return replace(card, tables=(*card.tables, table), outputs=(*card.outputs, answer))
