"""Finding the times that patients were followed for, which are known only once the outcome is."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzykb.errors import ColumnError
from fuzzykb.model import Variable
from fuzzykb.model.cells import Floats
from fuzzykb.model.positive import positive_class, says_absent
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.columns import name_words
from fuzzykb.tables.profiling.options import flag
from fuzzykb.tables.profiling.profiles import FEW_VALUES, ColumnProfile
from fuzzykb.tables.profiling.repeats import value_codes
from fuzzykb.units.catalogue import find_substance

_UNITS = r"( (in )?(days?|weeks?|months?|years?))?"
_CERTAIN_NAME = re.compile(
    rf"((d|r|fu|surv|event|os|pfs|dfs|rfs) ?)?time{_UNITS}|(.* )?(follow ?up|survival)( time| duration)?{_UNITS}"
    r"|(os|pfs|dfs|rfs|fu) (days|weeks|months|years)|t?stop"
    r"|(time|days|weeks|months|years) (to|until) "
    r"(event|death|recurrence|relapse|progression|discharge|last .*)"
)
_TIME_NAME = re.compile(
    r"time|days|weeks|months|years|duration|follow|surv|zeit|dauer|temps|tiempo|tempo|durée"
    r"|\b(day|week|month|wks?|mos?|yrs?|fu|fup|os|pfs|dfs|rfs|efs|tte|ttr|los|t|t?stop|tage|monate|jours|mois|d[ií]as"
    r"|meses)\b"
)
# These say that a time ran before the prediction, or that the column is no time at all.
_EARLIER_NAME = re.compile(
    r"\b(age|since|prior|previous|before|ago|history|symptoms?|gestation\w*|education)\b"
)
_MEASURED_NAME = re.compile(
    r"/|%|\b(e?gfr|cd4|count|score|index|fraction|platelets?|distance|volume|level)\b"
)
_SURVIVAL_TARGET = re.compile(r"surviv|alive|cens")
_NAMELESS = re.compile(r"(column|x|v)? ?\d+")
_FEWEST_EVENTS = 10
# A measurement would have been greater than the follow-up time in this many patients.
_FEWEST_OVERRUNS = 12
# Some patient has the event within this share of the longest follow-up.
_EARLIEST = 0.1
_LEAST_AUC = 0.58
_MOST_ROWS = 20_000


class _Shape(NamedTuple):
    """How a column's values lie in the class with the shortest ones, the `event`, and in the other patients."""

    event: int
    auc: float
    earliest: float  # the event's least value, as a share of the greatest of all
    early: float  # its first quartile, as a share of the 95th percentile of all
    middle: float  # the others' median, as a share of their 99th percentile
    tail: float  # their greatest value, over their 90th percentile

    @property
    def is_early(self) -> bool:
        return self.earliest < 0.035 and self.early <= 0.3

    @property
    def is_typical(self) -> bool:
        """Events start at once, and the others are followed until the study ends, so they have no long tail.

        The limits take in most of the follow-up times of some thirty published studies, and hardly any test.
        """
        return self.auc >= 0.65 and self.is_early and self.middle >= 0.4 and self.tail <= 1.65


def is_named_follow_up(column: ColumnProfile) -> bool:
    return len(column.levels) > FEW_VALUES and bool(_CERTAIN_NAME.fullmatch(name_words(column.name)))


def follow_up_columns(
    columns: Sequence[ColumnProfile], labels: ColumnProfile, target: Variable, y: Positions
) -> tuple[list[ColumnProfile], list[ColumnProfile]]:
    """The follow-up times among the inputs of a target with classes, and the other outcomes that they end in."""
    times = [c for c in columns if _is_follow_up(c, labels, target, y)]
    times += [c for c in columns if c not in times and any(ends_within(c, time) for time in times)]
    outcomes = []
    for time in times:
        own = _shape(time.numbers, y)
        for other in columns:
            if abs(other.position - time.position) == 1 and other.distinct == 2:
                codes = value_codes(other)
                shape = _shape(np.where(codes > 0, time.numbers, np.nan), codes)
                # A time goes with its own event about as well as with the target, and far less with a risk factor.
                if shape and shape.auc >= max(0.75, own.auc - 0.03 if own else 0):
                    outcomes.append(other)
    return times, list(dict.fromkeys(outcomes))


def ends_within(column: ColumnProfile, time: ColumnProfile) -> bool:
    """Whether a column is the time of another event: on the same scale, yet never past the end of follow-up."""
    if len(column.levels) <= FEW_VALUES or np.quantile(column.ordered, 0.1) <= 0:  # visits start at 0
        return False
    known = np.isfinite(column.numbers) & np.isfinite(time.numbers)
    own, ends = column.numbers[known], time.numbers[known]
    by_chance = np.searchsorted(np.sort(ends), own).sum() / max(len(own), 1)
    return bool(by_chance >= _FEWEST_OVERRUNS and (own <= ends).all())


def _is_follow_up(column: ColumnProfile, labels: ColumnProfile, target: Variable, y: Positions) -> bool:
    if len(column.levels) <= FEW_VALUES or column.levels[0] < 0 or column.is_feature:
        return False
    if is_named_follow_up(column):
        return True
    if column.levels[0] >= _EARLIEST * column.levels[-1]:
        return False
    words = name_words(column.name)
    # A follow-up time is known for everyone, and is seldom 0.
    known = len(column.ordered) - np.searchsorted(column.ordered, 0, "right")
    if _EARLIER_NAME.search(words) or known < 0.85 * len(y) or column.levels[-1] < 3:
        return False
    is_time = bool(_TIME_NAME.search(re.sub(r"\d+", " ", f"{words} {column.unit or ''}")))
    is_beside = abs(column.position - labels.position) == 1
    is_measured = bool(
        column.unit or find_substance(column.name) or _MEASURED_NAME.search(f"{column.name} {words}")
    )
    if not is_time and (is_measured or len(target.categories) > 2 or not (is_beside or column.whole)):
        return False
    shape = _shape(column.numbers, y)
    if shape is None:
        return False
    is_reversed = bool(_SURVIVAL_TARGET.search(target.name.lower()))
    # As `edrel` is beside `rel`.
    is_its_time = is_beside and len(labels.name) > 2 and name_words(labels.name) in words and shape.auc >= 0.8
    if is_time or (is_its_time and shape.is_early):
        is_event = is_reversed or not says_absent(target.categories[shape.event].label)
        return is_event and (is_beside or shape.is_typical or shape.auc >= 0.7)
    is_event = is_reversed or shape.event == positive_class(target, np.bincount(y).tolist())
    if not (is_event and shape.is_typical and known >= 0.97 * len(y)):
        return False
    if _NAMELESS.fullmatch(words):
        return True
    raise ColumnError(
        f'"{column.name}" behaves like a follow-up time, which would give "{target.name}" away. If it is one, use '
        f"{flag('ignore', column.name)}. If it is known before the outcome, use {flag('keep', column.name)}.",
        column=column.name,
    )


def _shape(values: Floats, classes: Positions) -> _Shape | None:
    """None where the values can't be times to one of the classes."""
    rows = np.flatnonzero(np.isfinite(values))
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    values, classes = values[rows], classes[rows]
    ordered, sizes = np.sort(values), np.bincount(classes)
    ranks = (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / (2 * len(rows))
    means = np.where(sizes >= _FEWEST_EVENTS, np.bincount(classes, ranks) / np.maximum(sizes, 1), np.inf)
    if np.isfinite(means).sum() < 2 or ordered[-1] <= 0:
        return None
    event = int(means.argmin())
    short, others = values[classes == event], values[classes != event]
    auc, earliest = (
        0.5 + float(ranks[classes != event].mean() - means[event]),
        float(short.min() / ordered[-1]),
    )
    if auc < _LEAST_AUC or earliest >= _EARLIEST:
        return None
    median, ninety, top = np.quantile(others, [0.5, 0.9, 0.99]).tolist()
    usual = float(np.quantile(ordered, 0.95))
    if min(ninety, usual) <= 0:
        return None
    return _Shape(
        event,
        auc,
        earliest,
        early=float(np.quantile(short, 0.25)) / usual,
        middle=median / top,
        tail=float(others.max()) / ninety,
    )
