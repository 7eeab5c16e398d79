"""A paper's first table: who the patients are, in all and by their outcome."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from fuzzykb.evaluation.study import Study
from fuzzykb.learners.common.floors import FEWEST_PATIENTS
from fuzzykb.learners.survival.risk_sets import RiskSets
from fuzzykb.model import Input
from fuzzykb.model.cells import Bools, Floats
from fuzzykb.model.names import show
from fuzzykb.tables.survival.reading import FollowUp

# The quartiles or shares of fewer patients would be close to their records.
_FEWEST_DESCRIBED = 2 * FEWEST_PATIENTS
_MOST_CLASSES, _MOST_INPUTS, _MOST_CATEGORIES = 6, 100, 30

Row = list[str]


def cohort_table(study: Study, inputs: Sequence[Input], values: Floats) -> pd.DataFrame:
    """`values` is by (input, row of the study). A patient with several rows counts once, by their first."""
    firsts = np.unique(study.patients, return_index=True)[1]
    study, values = study.take(firsts), values[:, firsts]
    groups = _groups(study)
    members = np.array(list(groups.values()))
    rows = [["patients", "", *(f"{count:,}" for count in members.sum(axis=1))]]
    if study.follow_up:
        rows.append(_follow_up_row(study.follow_up, len(groups)))
    for variable, column in list(zip(inputs, values, strict=True))[:_MOST_INPUTS]:
        if not variable.is_date and len(variable.categories) <= _MOST_CATEGORIES:
            name = (variable.display or variable.name) + (f" ({variable.unit})" if variable.unit else "")
            rows += ([name, *row] for row in _rows(variable, column, members))
    return pd.DataFrame(rows, columns=["characteristic", "measure", *groups])


def _groups(study: Study) -> dict[str, Bools]:
    """Everyone, and each outcome unless one of them has too few patients."""
    target = study.target
    names = [f"{target.name} {show(category.label)}" for category in target.categories]
    if study.follow_up:
        names = ["censored", f"with {target.name}"]
    groups = {name: study.y == at for at, name in enumerate(names) if (study.y == at).any()}
    is_shown = 1 < len(groups) <= _MOST_CLASSES and all(
        own.sum() >= _FEWEST_DESCRIBED for own in groups.values()
    )
    return {"all": np.ones(len(study.y), bool), **(groups if is_shown else {})}


def _follow_up_row(follow_up: FollowUp, width: int) -> Row:
    """By the reverse Kaplan-Meier method, to two digits."""
    sets = RiskSets(follow_up.times, ~follow_up.happened)
    times = sets.steps[sets.survival()[1:] <= 0.5]
    unit = f" ({follow_up.event.unit})" if follow_up.event.unit else ""
    median = show(float(f"{times[0]:.2g}")) if len(times) else "not reached"
    return [f"follow-up{unit}", "median", median, *[""] * (width - 1)]


def _rows(variable: Input, column: Floats, members: Bools) -> Iterator[Row]:
    gaps = np.isnan(column)
    parts = {variable.class_words(c.label): column == at for at, c in enumerate(variable.categories)}
    if not parts:
        yield ["median (quartiles)", *(_quartiles(column[own & ~gaps]) for own in members)]
    counts = np.array([(members & own).sum(axis=1) for own in (*parts.values(), gaps)])
    # A small count could be worked out from exact ones beside it, so then they are all rounded.
    sizes = members.sum(axis=1)
    is_rounded = any(0 < count < FEWEST_PATIENTS for count in (*counts.flat, *(sizes - counts[-1])))
    for name, own in zip([*parts, "unknown"], counts, strict=True):
        if own.any():
            yield [name, *(_count(count, size, is_rounded) for count, size in zip(own, sizes, strict=True))]


def _quartiles(known: Floats) -> str:
    if len(known) < _FEWEST_DESCRIBED:
        return "too few"
    low, middle, high = (show(float(f"{value:.3g}")) for value in np.quantile(known, [0.25, 0.5, 0.75]))
    return f"{middle} ({low} to {high})"


def _count(count: int, size: int, is_rounded: bool) -> str:
    if not is_rounded:
        return f"{count:,} ({count / size:.0%})"
    if count < FEWEST_PATIENTS:
        return f"under {FEWEST_PATIENTS}"
    rounded = min((count + 5) // 10 * 10, size)
    return f"about {rounded:,} ({rounded / size:.0%})"
