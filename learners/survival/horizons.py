"""The times by which a risk is given, and the outputs that give it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzykb.errors import LearningError
from fuzzykb.learners.common.floors import patient_floor
from fuzzykb.learners.scorecard.thresholds import round_probability
from fuzzykb.learners.survival.cox import baseline_risks
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model import Let, Number, Output, Reasoning, Ref, RuleBase
from fuzzykb.model.cells import Floats, Integers
from fuzzykb.model.names import name_key, show
from fuzzykb.model.risks import hazard_formula, hazard_parts, main_number, risk_scale, timed_outputs
from fuzzykb.tables.rounding import round_down, round_step, round_to
from fuzzykb.tables.survival.long_tables import longest_times
from fuzzykb.tables.survival.reading import FollowUp

_NEAREST_TO_CERTAIN = 1e-9
# A stand-in may move a number by this share of its standard deviation among the training patients.
_TOLERATED_SHARE = 0.5


class Scale(NamedTuple):
    """The output that holds the points, and how many of them double the hazard, where a file says so."""

    score: Output
    doubling: float | None


def with_horizons(follow_up: FollowUp, notes: list[str]) -> FollowUp:
    """With the median time of the events, to two digits, where no horizon was chosen."""
    times = follow_up.times[follow_up.happened & (follow_up.times > 0)]
    if follow_up.horizons or not len(times):
        return follow_up
    horizon = float(f"{np.median(times):.2g}")
    notes.append(
        f"Took {show(horizon)}, about the middle time of the events, as the horizon. --horizon sets another."
    )
    return replace(follow_up, horizons=(horizon,))


def require_support(follow_up: FollowUp, patients: Integers | None) -> None:
    """Each horizon needs a few patients with the event before it, and a few who are followed as far."""
    whose = np.arange(len(follow_up.times)) if patients is None else patients
    floor, unit = patient_floor(int(whose.max()) + 1), f" {follow_up.event.unit or ''}".rstrip()
    scale = f"in{unit}" if unit else "in the unit of the table's times"
    if np.count_nonzero(np.bincount(whose, follow_up.happened)) < floor:
        raise LearningError(f"under {floor} patients have the event, which is too few.")
    limit = float(np.partition(longest_times(follow_up.times, whose), -floor)[-floor])
    for horizon in follow_up.horizons:
        if horizon > limit:
            raise LearningError(
                f"a horizon of {show(horizon)}{unit} is beyond the follow-up: under {floor} patients were followed "
                f"that long. Choose one up to {show(round_down(limit, round_step(limit / 30)))}, {scale}."
            )
        if np.count_nonzero(np.bincount(whose, follow_up.by(horizon))) < floor:
            raise LearningError(
                f"under {floor} patients have the event by a horizon of {show(horizon)}{unit}, which is too few. "
                f"Choose a later one, {scale}."
            )


def scale_of(model: RuleBase) -> Scale:
    """Of a file under proportional hazards, or of a plain total of points that is to become one."""
    if timed := timed_outputs(model.outputs):
        if scale := risk_scale(model):
            return Scale(*scale)
        raise LearningError(
            f"{timed[0].name} is not of the form 1 - (1 - baseline_risk) ^ 2 ^ (score / 10), with one score for "
            "every horizon, so it has no baseline to fit. For a card, start from its scorecard."
        )
    if (total := main_number(model.outputs)) is None:
        raise LearningError(
            "a time to an event needs a file with a numeric score, such as output score by points."
        )
    return Scale(total, None)


def with_risks(
    model: RuleBase, scale: Scale, scores: Floats, sets: RiskSets, follow_up: FollowUp
) -> RuleBase:
    """The model with a baseline and a risk for each horizon, in place of any that it had. The first comes last."""
    assert scale.doubling, "the caller has chosen or fitted it"
    old = timed_outputs(model.outputs)
    sources = [parts[0] for output in old if (parts := hazard_parts(output.formula))]
    gone = {output.name for output in old} | {own.variable for own in sources if isinstance(own, Ref)}
    taken = [name for name in model.variables if name not in gone]
    doublings, lets, outputs = scores / scale.doubling, [], []
    for at, baseline in enumerate(baseline_risks(sets, doublings * np.log(2), follow_up.horizons).tolist()):
        event = replace(follow_up.event, horizon=follow_up.horizons[at])
        suffix = f"_{show(event.horizon).replace('.', '_')}" if at else ""
        baseline = round_probability(min(max(baseline, _NEAREST_TO_CERTAIN), 1 - _NEAREST_TO_CERTAIN))
        # An author's own name, label and tolerance stay with their horizon.
        risk = next((own for own in old if own.event and own.event.horizon == event.horizon), None)
        if risk is None or (risk is old[0]) != (at == 0):
            risk = Output(free_name(f"risk{suffix}", taken), reasoning=Reasoning.SUGENO)
        let = Let(free_name(f"baseline_{risk.name}", taken), formula=Number(baseline))
        formula = hazard_formula(Ref(let.name), scale.score.name, scale.doubling)
        lets.append(let)
        outputs.append(replace(risk, formula=formula, event=event))
    return replace(
        model,
        lets=(*(let for let in model.lets if let.name not in gone), *lets),
        outputs=(*(output for output in model.outputs if output.name not in gone), *outputs[1:], outputs[0]),
    )


def tolerance(values: Floats) -> float:
    distance = _TOLERATED_SHARE * float(values.std())
    return round_to(distance, round_step(distance / 10))


def free_name(name: str, taken: list[str]) -> str:
    keys = set(map(name_key, taken))
    while name_key(name) in keys:
        name = f"predicted_{name}"
    return name
