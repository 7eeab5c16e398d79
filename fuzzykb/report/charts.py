"""What the picture of one variable shows. A chart is hashable, so an unchanged one need not be drawn again."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.ticker import MaxNLocator

from fuzzykb.graph import RuleGraph
from fuzzykb.learners.common.floors import FEWEST_PATIENTS
from fuzzykb.model import Input, Let, Number, Output, RuleBase, Term, Variable
from fuzzykb.model.cells import Bools, Floats
from fuzzykb.model.landmarks import corners, landmarks
from fuzzykb.model.names import show
from fuzzykb.model.variables import Origin
from fuzzykb.report.colours import class_colours
from fuzzykb.report.floors import LEAST_PATIENTS, pooled_bins, rare_categories, rounded_categories

if TYPE_CHECKING:
    from fuzzykb.program.merged_set import OutputSet
    from fuzzykb.report.cohort import Cohort

MOST_CHARTS = 48
_MOST_CATEGORIES, _BINS, _MARGIN = 8, 30, 0.06

Axis = tuple[float, float]


@dataclass(frozen=True)
class Group:
    name: str
    colour: str
    members: Bools

    @classmethod
    def of_class(cls, output: Variable, at: int, labels: Floats) -> Group:
        """A bare code says nothing in a key, so it is given with its output."""
        category = output.categories[at]
        is_code = not (isinstance(category.label, str) or category.display)
        name = f"{output.name} is {show(category.label)}" if is_code else output.class_words(category.label)
        return cls(name, class_colours(output)[at], labels == at)


@dataclass(frozen=True)
class Bars:
    """The share of one group's known values in each bin or category. NaN stands for too few to show."""

    name: str
    colour: str
    shares: tuple[float, ...]


@dataclass(frozen=True)
class Chart:
    """`limits` are the numbers that rules compare the variable with. `note` says who is not in the bars."""

    name: str
    unit: str | None
    terms: tuple[Term, ...]
    categories: tuple[str, ...]
    limits: tuple[float, ...]
    axis: Axis
    edges: tuple[float, ...] = ()
    bars: tuple[Bars, ...] = ()
    note: str = field(default="", compare=False)
    merged: tuple[tuple[float, ...], ...] = ()

    def shaded(self, found: OutputSet | None) -> Chart:
        """With one patient's merged set: its values, and their least and greatest degrees."""
        if found is None:
            return self
        return replace(
            self, merged=tuple(tuple(part) for part in (found.values, found.least, found.greatest))
        )

    def place(self, value: float) -> float:
        """From 0 at the left end of the axis to 1 at the right."""
        return (value - self.axis[0]) / (self.axis[1] - self.axis[0])


class Charts:
    """`names` are the variables worth a picture, those with terms first."""

    def __init__(self, model: RuleBase, cohort: Cohort | None = None) -> None:
        self._model, self._cohort = model, cohort
        self._limits = landmarks(model, with_terms=False)
        graph = RuleGraph(model)

        def has_picture(variable: Variable) -> bool:
            if isinstance(variable, Input) and variable.is_date:  # it could identify a patient
                return False
            if variable.origin == Origin.TABLE:  # its subject has the picture
                return False
            if isinstance(variable, Let) and isinstance(variable.formula, Number):
                return False
            if variable.terms or self._limits[variable.name]:
                return True
            is_read = not isinstance(variable, Output) and graph.is_read(variable.name)
            return cohort is not None and is_read and len(variable.categories) <= _MOST_CATEGORIES

        chosen = filter(has_picture, model.variables.values())
        self.names = [variable.name for variable in sorted(chosen, key=lambda variable: not variable.terms)]

    def chart(self, name: str, axis: Axis | None = None, including: float | None = None) -> Chart:
        """`axis` is kept if every term fits it, so that a picture holds still while it is edited."""
        variable, cohort = self._model.variables[name], self._cohort
        if variable.categories:
            axis = -0.5, len(variable.categories) - 0.5
            edges: Floats = np.linspace(*axis, len(variable.categories) + 1)
        else:
            fits = axis is not None and all(axis[0] <= mark <= axis[1] for mark in self._marks(name))
            if axis is None or not fits or _universe(variable):
                axis = self.axis(name, including)
            edges = _edges(axis, self._known(name))
        bars, note = (
            _bars(cohort, cohort.values(name), edges, bool(variable.categories)) if cohort else ((), "")
        )
        categories, limits = (
            tuple(variable.class_words(c.label) for c in variable.categories),
            tuple(self._limits[name]),
        )
        return Chart(name, variable.unit, variable.terms, categories, limits, axis, tuple(edges), bars, note)

    def axis(self, name: str, including: float | None = None) -> Axis:
        """A stretch that holds the terms, the limits and nearly all patients."""
        if universe := _universe(self._model.variables[name]):
            ends = [*universe, *self._limits[name], *([] if including is None else [including])]
            return min(ends), max(ends)
        is_private = bool(self._cohort and self._cohort.floor)
        extent = _extent(self._model.variables[name], self._known(name), is_private)
        return _axis([*self._marks(name), *extent, *([] if including is None else [including])])

    def _marks(self, name: str) -> list[float]:
        return [
            *self._limits[name],
            *(x for term in self._model.variables[name].terms for x in corners(term)),
        ]

    def _known(self, name: str) -> Floats:
        """One value for each patient, so that one who came often can't stretch an axis to their own."""
        if self._cohort is None:
            return np.empty(0)
        known = np.flatnonzero(np.isfinite(values := self._cohort.values(name)))
        if self._cohort.patients is not None:
            known = known[np.unique(self._cohort.patients[known], return_index=True)[1]]
        return values[known] if len(known) >= LEAST_PATIENTS else np.empty(0)


def _universe(variable: Variable) -> Axis | None:
    """A Mamdani output's range: the part of a term beyond it has no say in the answer."""
    return variable.range if isinstance(variable, Output) and variable.reasoning == "mamdani" else None


def _extent(variable: Variable, known: Floats, is_private: bool) -> list[float]:
    if isinstance(variable, Output) and variable.range:
        return list(variable.range)
    if not len(known):
        return []
    # Inside the most extreme patients, and rounded outward, so that an axis never ends on one patient's value.
    tail = min(25, max(0.5, 100 * FEWEST_PATIENTS / len(known) if is_private else 0))
    ticks = MaxNLocator(20).tick_values(*np.percentile(known, [tail, 100 - tail]))
    return [float(ticks[0]), float(ticks[-1])]


def _axis(marks: list[float]) -> Axis:
    low, high = (max(-1e150, min(1e150, end)) for end in (min(marks, default=0), max(marks, default=1)))
    is_point = math.isclose(low, high, rel_tol=1e-9, abs_tol=1e-100)
    margin = (abs(high) * 0.3 or 1) if is_point else (high - low) * _MARGIN
    return low - margin, high + margin


def _edges(axis: Axis, known: Floats) -> Floats:
    """Round edges. Whole numbers get bins that hold equally many of them, or the bars would look like a comb."""
    is_whole = bool(len(known)) and bool((known == known.round()).all())
    ticks = np.array(MaxNLocator(_BINS, steps=[1, 2, 5, 10], integer=is_whole).tick_values(*axis))
    step = ticks[1] - ticks[0]
    return np.asarray(ticks - (0.5 if is_whole and step >= 1 else step * 1e-6), float)


def _bars(
    cohort: Cohort, values: Floats, edges: Floats, are_categories: bool
) -> tuple[tuple[Bars, ...], str]:
    known, count = np.isfinite(values), len(edges) - 1
    bins = edges.searchsorted(values, "right") - 1
    is_inside, is_in_small_group, bars = known & (bins >= 0) & (bins < count), np.zeros_like(known), []
    patients, are_rare = cohort.patients, None
    if patients is not None and are_categories:
        are_rare = rare_categories(bins[is_inside], patients[is_inside], count)
    for group in cohort.groups:
        own, drawn = group.members & known, group.members & is_inside
        if cohort.patients_among(own) < LEAST_PATIENTS:
            is_in_small_group |= own
            continue
        if patients is None:
            sizes = np.bincount(bins[drawn], minlength=count).astype(float)
        elif are_rare is None:
            sizes = pooled_bins(bins[drawn], patients[drawn], count)
        else:
            sizes = rounded_categories(bins[drawn], patients[drawn], are_rare)
        bars.append(Bars(group.name, group.colour, tuple((sizes / cohort.patients_among(own)).tolist())))
    hidden = {"unknown": ~known, "beyond the axis": known & ~is_inside & ~is_in_small_group}
    parts = [f"{cohort.count_words(rows)} {why}" for why, rows in hidden.items() if rows.any()]
    if is_in_small_group.any():  # a count would tell whether those with an unknown value are in that class
        parts.append(f"any group of under {LEAST_PATIENTS} patients")
    return tuple(bars), f"Not drawn: {', '.join(parts)}" if parts else ""
