"""One method's or file's figures, as plain data."""

from dataclasses import replace

import numpy as np

from fuzzykb.evaluation.differences import timed_interval
from fuzzykb.evaluation.intervals import intervals
from fuzzykb.evaluation.layout import TITLES, Entry
from fuzzykb.evaluation.metrics import Sample, fold_auc, measure
from fuzzykb.evaluation.subgroups import Subgroup
from fuzzykb.evaluation.survival import TIMED_FIGURES, timed_influences


def entry_for(
    method: str, given: Sample, guessing: Sample, facts: dict[str, float], groups: list[Subgroup]
) -> Entry:
    """A key that doesn't apply is there, and None."""
    entry = {"method": method, **dict.fromkeys(TITLES), **_all_figures(given, guessing), **facts}
    if groups:
        entry["subgroups"] = [
            {"by": by, "group": name, **_all_figures(given.take(rows), guessing.take(rows))}
            for by, name, rows in groups
        ]
    if given.follow_up and (horizons := given.follow_up.horizons[1:]):
        entry["other_horizons"] = [
            {"horizon": horizon, **_all_figures(_at_horizon(given, at), _at_horizon(guessing, at))}
            for at, horizon in enumerate(horizons, 1)
        ]
    return entry


def _at_horizon(sample: Sample, at: int) -> Sample:
    """A file that has no risk for this horizon can still rank the patients."""
    assert sample.follow_up, "only times have horizons"
    follow_up = replace(sample.follow_up, horizons=sample.follow_up.horizons[at:])
    if np.isnan(sample.scores[:, at]).any():
        return replace(sample, follow_up=follow_up, gives_probabilities=False)
    return replace(sample, follow_up=follow_up, scores=sample.scores[:, at:], gives_probabilities=True)


def _all_figures(given: Sample, guessing: Sample) -> Entry:
    figures, answered = _figures(given), given.answer >= 0
    if answered.all():
        return figures | {"among_answered": figures, "with_guesses": figures}
    nobody = dict.fromkeys(figures) | {"rows": 0, "intervals": {}}
    among = _figures(given.take(answered)) if answered.any() else nobody
    return figures | {"among_answered": among, "with_guesses": _figures(guessing)}


def _figures(sample: Sample) -> Entry:
    if sample.follow_up:
        found = timed_influences(sample)
        figures = {name: found[name].value if name in found else np.nan for name in TIMED_FIGURES}
        figures["answered"] = float(np.mean(sample.answer >= 0))
        ends = {name: own for name in found if (own := timed_interval(sample, name, found[name]))}
    else:
        figures = measure(sample) | ({"auc": fold_auc(sample)} if sample.events else {})
        ends = {name: list(own) for name, own in intervals(sample, figures).items()}
    return {
        "rows": len(sample.y),
        **{name: float(value) if np.isfinite(value) else None for name, value in figures.items()},
        "intervals": ends,
        "confusion_matrix": sample.confusion().tolist() if sample.events and sample.gives_answers else None,
    }
