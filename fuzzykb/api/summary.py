"""What `learn` says of the file that it wrote."""

import shlex

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.evaluation.concordance import harrells_c
from fuzzykb.learners.common.floors import patient_floor
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model import Output, Status
from fuzzykb.model.cells import Floats
from fuzzykb.model.expressions import tests_in
from fuzzykb.model.names import counted, listed, show
from fuzzykb.model.positive import positive_class
from fuzzykb.model.risks import timed_outputs
from fuzzykb.tables import Dataset
from fuzzykb.tables.survival.dataset import TimedDataset
from fuzzykb.tables.survival.reading import FollowUp


def summarise(
    knowledge: KnowledgeBase, frame: pd.DataFrame, data: Dataset, method: str, seconds: float
) -> list[str]:
    """Sentences whose figures come from running the written file on its training rows."""
    model, outcomes = knowledge.model, knowledge.outcomes(frame.iloc[data.rows])
    name = timed_outputs(model.outputs)[0].name if isinstance(data, TimedDataset) else data.target.name
    outcome = next(outcome for outcome in outcomes if outcome.output.name == name)
    conditions = sum(len(tests_in(rule.condition)) for rule in model.rules)
    size = f"{counted(len(model.rules), 'rule')} with {counted(conditions, 'condition')}"
    inputs = counted(len(model.inputs), "input")
    if len(model.inputs) < len(data.inputs):
        inputs = f"{len(model.inputs)} of {len(data.inputs):,} inputs"
    lines = [f"Learned {size} on {inputs}, by {method} in {seconds:.2f} s."]
    answered = outcome.status < Status.NO_RULE
    if answered.any():
        y, rows = data.y[answered], f"its {len(data.y):,} training rows"
        if isinstance(data, TimedDataset):
            fit = _timed_fit(outcome.scores[0, answered], data.follow_up.take(answered))
        elif data.target.categories:
            fit = _class_fit(outcome.output, outcome.answer[answered], y)
        else:
            fit = _numeric_fit(outcome.scores[0, answered], y)
        rows = rows if answered.all() else f"the {len(y):,} that it answers of {rows}"
        lines.append(f"On {rows}, which flatter it: {fit}.")
    counts = np.bincount(outcome.status, minlength=len(Status))
    lines.append(
        "Statuses: "
        + ", ".join(f"{counts[status]:,} {status.word}" for status in Status if counts[status])
        + "."
    )
    # The file's own note names a class that is too small to learn.
    sizes = np.bincount(data.y) if outcome.output.categories else np.zeros(0)
    learnable = np.flatnonzero(sizes >= patient_floor(len(data.y))).tolist()
    if labels := [show(data.target.categories[at].label) for at in learnable if at not in outcome.answer]:
        remedy = f"--sensitivity 0.8 --positive {shlex.quote(labels[0])} would set a threshold."
        if not outcome.output.gives_probabilities:
            remedy = "Try --balanced, or --method scorecard, which can set a threshold."
        lines.append(f"Class {listed(labels, 'or')} is never predicted. {remedy}")
    elif len(sizes) == 2 and outcome.output.gives_probabilities and not outcome.output.threshold:
        # A refit, or a file with its author's cases, gets no threshold unasked.
        at = positive_class(outcome.output, sizes.tolist())
        found = outcome.answer[answered & (data.y == at)] == at
        if 2 * found.sum() < len(found):
            lines.append(
                f"The answer misses most patients of class {show(data.target.categories[at].label)}. Go by its "
                "probability, or set a threshold, as --sensitivity 0.8 does."
            )
    return lines


def _class_fit(output: Output, answers: NDArray[np.int16], y: NDArray[np.intp]) -> str:
    right, sizes = answers == y, np.bincount(y)
    recalls = np.bincount(y, right)[sizes > 0] / sizes[sizes > 0]
    text = f"accuracy {right.mean():.1%} (the commonest class alone gives {sizes.max() / len(y):.1%})"
    text += f", balanced accuracy {recalls.mean():.1%}"
    if len(recalls) == len(output.categories) == 2:
        at = positive_class(output, sizes.tolist())
        text += f", sensitivity {recalls[at]:.1%}, specificity {recalls[1 - at]:.1%}"
    return text


def _timed_fit(risks: Floats, follow_up: FollowUp) -> str:
    concordance = harrells_c(follow_up.times, follow_up.happened, risks)
    observed = RiskSets(follow_up.times, follow_up.happened).risk_by(follow_up.horizons[0])
    text = f"mean risk {risks.mean():.1%} (Kaplan-Meier gives {observed:.1%})"
    return text if concordance is None else f"Harrell's C {concordance:.3f}, {text}"


def _numeric_fit(found: Floats, y: Floats) -> str:
    errors = (found - y)[~np.isnan(found)]
    return f"RMSE {np.sqrt(np.mean(errors**2)):.4g} (the mean alone gives {y.std():.4g})"
