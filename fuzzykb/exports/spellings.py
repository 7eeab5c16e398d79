"""The spellings of units that an export reads, as a table in place of the parser."""

from fuzzykb.model import Input
from fuzzykb.model.names import name_key
from fuzzykb.units import Conversion, accepted_units, conversion, substance_of, unit_of
from fuzzykb.units.parsing import plain_text
from fuzzykb.units.symbols import CASED

# Common in results, though `accepted_units` has no need to offer them.
_ALSO_READ = (
    "beats/min, breaths/min, per minute, 1/min, mm Hg, degC, degF, celsius, fahrenheit, percent, lbs, pounds, inches, "
    "kilograms, year, yr, yrs, y, month, week, day, hours, hr, minutes, seconds, sec, micromol/L, mcmol/L, mg%, "
    "x10^9/L, x10^3/uL, x10^12/L, x10^6/uL, K/uL, M/uL, cells/uL, mL/min/1.73 m2, mL/min/1.73 m², kg/m^2"
)


def unit_spellings(variable: Input) -> dict[str, Conversion]:
    """By each spelling in lower case, and also as it is written where only its case tells it from another."""
    unit, substance = unit_of(variable), substance_of(variable)
    if unit is None or variable.categories:
        return {}
    written = [*accepted_units(variable), *_ALSO_READ.split(", ")]
    keys = [*(name_key(plain_text(spelling)) for spelling in written), *CASED]
    return {key: way for key in keys if (way := conversion(key, unit, substance))}
