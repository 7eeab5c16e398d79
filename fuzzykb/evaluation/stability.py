"""The bootstrap of all of learning: how often each input is chosen, and how far each rule's ratio moves."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fuzzykb.evaluation.effects import Probes, log_ratios
from fuzzykb.evaluation.intervals import TAIL
from fuzzykb.evaluation.parallel import run_all
from fuzzykb.evaluation.plan import Plan
from fuzzykb.graph import RuleGraph
from fuzzykb.learners.common.task import Progress
from fuzzykb.learners.training import Prepared, Training
from fuzzykb.model import RuleBase
from fuzzykb.model.cells import Integers
from fuzzykb.model.risks import risk_scale
from fuzzykb.tables.survival.dataset import TimedDataset

# Two models are the same if no log ratio differs by more than this, which is under half a point in ten.
_SAME_RATIO = 0.03


@dataclass(frozen=True)
class Stability:
    """`chosen` is each input's share of the resamples, `sets` counts the different choices of inputs, and
    `intervals` holds the 95% percentile interval of each rule's ratio.
    """

    resamples: int
    chosen: dict[str, float]
    sets: int
    intervals: dict[str, tuple[float, float]]


def bootstrap(
    model: RuleBase,
    frame: pd.DataFrame,
    table: Prepared,
    training: Training,
    resamples: int,
    plan: Plan,
    progress: Progress,
) -> Stability | None:
    """None if this training doesn't give this model on the whole table, since it would then describe another."""
    scale = risk_scale(model)
    probes = scale and Probes(model, scale, frame.iloc[table.data.rows])
    inputs, ratios = _learn_again(table, training, probes, None)
    own = log_ratios(model, scale) if scale else {}
    if inputs != _inputs_of(model) or any(abs(ratios[name] - own[name]) > _SAME_RATIO for name in own):
        return None
    jobs = ((_learn_again, (table, training, probes, [training.seed, at])) for at in range(resamples))
    found = run_all(jobs, resamples, plan, progress)
    counts = Counter(name for chosen, _ in found for name in chosen)
    offered = table.expert.model.inputs if table.expert else table.data.inputs
    ends = {name: np.exp(np.quantile([logs[name] for _, logs in found], [TAIL, 1 - TAIL])) for name in own}
    return Stability(
        resamples,
        {v.name: counts[v.name] / resamples for v in sorted(offered, key=lambda v: -counts[v.name])},
        len({chosen for chosen, _ in found}),
        {name: (float(low), float(high)) for name, (low, high) in ends.items()},
    )


def _inputs_of(model: RuleBase) -> frozenset[str]:
    return frozenset(v.name for v in RuleGraph(model).inputs_of(*(output.name for output in model.outputs)))


def _learn_again(
    table: Prepared, training: Training, probes: Probes | None, seed: list[int] | None
) -> tuple[frozenset[str], dict[str, float]]:
    model = training.learned_model(table if seed is None else _resampled(table, np.random.default_rng(seed)))
    return _inputs_of(model), probes.log_ratios(model) if probes else {}


def _resampled(table: Prepared, rng: np.random.Generator) -> Prepared:
    """Patients are drawn within their class, with all their rows. The copies of one still count as one in floors."""
    data, expert = table
    patients = np.arange(len(data.y)) if data.patients is None else data.patients
    classes = (
        data.follow_up.happened if isinstance(data, TimedDataset) else data.y * bool(data.target.categories)
    )
    strata = classes[np.unique(patients, return_index=True)[1]]
    drawn = np.concatenate([_drawn(np.flatnonzero(strata == own), rng) for own in np.unique(strata)])
    rows = np.repeat(np.arange(len(patients)), np.bincount(drawn, minlength=len(strata))[patients])
    data = replace(
        data,
        values=data.values[:, rows],
        y=data.y[rows],
        rows=data.rows[rows],
        patients=pd.factorize(patients[rows])[0],
    )
    return Prepared(data, expert and replace(expert.reordered(rows), count=len(rows)))


def _drawn(members: Integers, rng: np.random.Generator) -> Integers:
    return rng.choice(members, len(members))
