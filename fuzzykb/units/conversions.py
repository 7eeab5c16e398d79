"""Conversions into an input's unit: by dimension, or through what the input measures."""

import math
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuzzykb.units.catalogue import Substance, find_substance
from fuzzykb.units.headers import Header, split_header
from fuzzykb.units.parsing import Dimension, Unit, readings

# Enough to drop a float's noise, so that 100.4 °F is 38 °C and no more.
EXACT_DIGITS = 12
# A substance's factor is published to about four digits. With them, 11.1 mmol/L of glucose is 200 mg/dL.
# The catalogue exempts tests whose ratios, or whose limits in the other unit, rounding would move.
SUBSTANCE_DIGITS = 4
_MOST_DECIMALS = 22  # greater powers of ten are not exact

# What `accepted_units` lists: each unit as people write it, and as UCUM does.
_COMMON = """
    kg g mg µg ug mcg pg lb [lb_av] oz [oz_av] m cm mm in [in_i] ft [ft_i] m2 m² cm2 kg/m2 kg/m² L mL fL
    °C C Cel °F F [degF] mmHg mm[Hg] kPa cmH2O cm[H2O] % 1 L/L ms s min h d days wk weeks mo months a years
    /min bpm {beats}/min {breaths}/min L/min mL/min mL/h mL/day mL/d mL/24h L/day L/d mm/h mL/kg/h
    g/L g/dL mg/L mg/dL mg/mL µg/L ug/L µg/dL ug/dL µg/mL ug/mL ng/L ng/dL ng/mL pg/mL
    mol/L mmol/L µmol/L umol/L nmol/L pmol/L mEq/L meq/L mOsm/kg mosm/kg mmol/mol mg/g µg/mg ug/mg g/g mg/mg
    mg/mmol g/mol U/L IU/L [IU]/L mU/L mIU/L m[IU]/L µIU/mL uIU/mL u[IU]/mL µU/mL mIU/mL m[IU]/mL µkat/L ukat/L
    10^9/L 10*9/L 10^3/µL 10^3/uL 10*3/uL 10^12/L 10*12/L 10^6/µL 10^6/uL 10*6/uL /µL /uL /mm^3 /mm3 /nL
    µg/kg/min ug/kg/min mcg/kg/min mL/min/1.73m2 mL/min/1.73m² mL/min/{1.73_m2}
"""


class Measured(Protocol):
    """What an input says of its unit."""

    @property
    def name(self) -> str: ...
    @property
    def unit(self) -> str | None: ...
    @property
    def measures(self) -> Substance | None: ...


class Conversion(NamedTuple):
    """`value * scale + offset`, rounded to `digits` significant digits so that it can land on a limit.

    The digits are counted in the result or in the offset, whichever is larger. `scale` is positive.
    """

    scale: float = 1.0
    offset: float = 0.0
    digits: int = EXACT_DIGITS

    @property
    def changes(self) -> bool:
        """Where it doesn't, a value is taken as it is, unrounded."""
        return self.scale != 1 or self.offset != 0

    def of(self, value: float) -> float:
        """What `apply` gives for one number, in a tenth of the time."""
        exact = value * self.scale + self.offset
        if not self.changes or not exact or not math.isfinite(exact):
            return exact + 0.0
        size = math.floor(math.log10(max(abs(exact), abs(self.offset))))
        decimals = min(max(self.digits - 1 - size, -_MOST_DECIMALS), _MOST_DECIMALS)
        up, down = 10.0 ** max(decimals, 0), 10.0 ** max(-decimals, 0)
        return round(exact * up / down) * down / up

    def apply(self, values: ArrayLike) -> NDArray[np.float64]:
        given = np.asarray(values, np.float64)
        if not self.changes:
            return given
        with np.errstate(all="ignore"):
            exact = given * self.scale + self.offset
            size = np.floor(np.log10(np.fmax(np.abs(exact), abs(self.offset))))
            decimals = (self.digits - 1 - size).clip(-_MOST_DECIMALS, _MOST_DECIMALS)
            up, down = 10.0 ** np.fmax(decimals, 0), 10.0 ** np.fmax(-decimals, 0)
            return np.asarray(np.rint(exact * up / down) * down / up + 0.0)


def accepted_units(variable: Measured) -> dict[str, Conversion]:
    """The units that an input takes, its own first, each with its conversion into that one.

    Each comes in its usual spellings and in UCUM's. `conversion` reads any other spelling.
    """
    unit, substance = unit_of(variable), substance_of(variable)
    if unit is None:
        return {}
    spellings = [unit, *(units_for(substance) if substance else ()), *_COMMON.split()]
    found = {spelling: conversion(spelling, unit, substance) for spelling in spellings}
    return {spelling: way for spelling, way in found.items() if way is not None}


def unit_of(variable: Measured) -> str | None:
    """An input's unit: the declared one, or that in a name such as `Hb (g/dL)`."""
    return variable.unit or header_unit(variable.name)


def substance_of(variable: Measured) -> Substance | None:
    """What an input measures: as declared, or else as its name and unit say."""
    return variable.measures or implied_substance(variable.name, unit_of(variable))


@lru_cache(maxsize=4096)
def implied_substance(name: str, unit: str | None) -> Substance | None:
    """The catalogue's entry that has this very name, if the unit suits it too."""
    if not unit:
        return None
    names = (name, *(header.name for header in split_header(name)))
    return next((s for s in map(find_substance, names) if s and suits(unit, s)), None)


def header_unit(header: str) -> str | None:
    """The unit in a column's name."""
    found = _header_with_unit(header)
    return found.unit if found else None


def without_unit(header: str) -> str:
    found = _header_with_unit(header)
    return found.name if found else header


def _header_with_unit(text: str) -> Header | None:
    """`(L)` may be a side and `min` a minimum, so those count only where they suit the name."""
    for header in split_header(text):
        if header.is_plain or ((substance := find_substance(header.name)) and suits(header.unit, substance)):
            return header
    return None


def units_for(substance: Substance) -> tuple[str, ...]:
    stated = (unit for equivalence in substance.equivalences for unit in equivalence.units)
    return tuple(dict.fromkeys([*substance.units, *stated]))


def suits(unit: str, substance: Substance) -> bool:
    return any(conversion(unit, usual) for usual in units_for(substance))


@lru_cache(maxsize=4096)
def conversion(given: str, wanted: str, substance: Substance | None = None) -> Conversion | None:
    """From one unit to another, or None where there is no way."""
    pairs = [(source, target) for target in readings(wanted) for source in readings(given)]
    for source, target in pairs:
        if source.dimension == target.dimension:
            return _between(source, target, 1.0, 0.0, EXACT_DIGITS)
    for source, target in pairs if substance else ():
        if substance and (line := _lines_from(source.dimension, substance).get(target.dimension)):
            is_rounded = any(equivalence.is_rounded for equivalence in substance.equivalences)
            return _between(source, target, *line, SUBSTANCE_DIGITS if is_rounded else EXACT_DIGITS)
    return None


def _between(source: Unit, target: Unit, slope: float, start: float, digits: int) -> Conversion:
    """`slope` and `start` lead from the source's base unit to the target's."""
    scale = source.size * slope / target.size
    offset = (source.zero * slope + start - target.zero) / target.size
    return Conversion(float(f"{scale:.15g}"), float(f"{offset:.15g}") + 0.0, digits)


def _lines_from(dimension: Dimension, substance: Substance) -> dict[Dimension, tuple[float, float]]:
    """The slope and the start into each dimension that equivalences reach, as mg/dL reaches mEq/L by mmol/L."""
    steps = []
    for equivalence in substance.equivalences:
        left, right = (readings(unit)[0] for unit in equivalence.units)
        points = [(x * left.size + left.zero, y * right.size + right.zero) for x, y in equivalence.pairs]
        (x0, y0), (x1, y1) = [(left.zero, right.zero), *points][-2:]
        slope = (y1 - y0) / (x1 - x0)
        steps.append((left.dimension, right.dimension, slope, y0 - slope * x0))
        steps.append((right.dimension, left.dimension, 1 / slope, x0 - y0 / slope))
    lines, reached = {dimension: (1.0, 0.0)}, [dimension]
    for here in reached:  # breadth-first search
        for source, target, slope, start in steps:
            if source == here and target not in lines:
                lines[target] = lines[here][0] * slope, lines[here][1] * slope + start
                reached.append(target)
    return lines
