"""The spellings of categories and units that an export reads, as tables."""

from fuzzykb.model import Input
from fuzzykb.model.cells import CategoryFinder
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


def category_keys(variable: Input) -> dict[str | float, int]:
    """Each category's position, by every `identity` that stands for it."""
    return CategoryFinder(variable.categories)._positions


def category_spellings(variable: Input) -> dict[str, int]:
    """The same by each text as it is declared, which needs no tidying to be found."""
    spelt = ((name, at) for at, category in enumerate(variable.categories) for name in category.spellings)
    return {name: at for name, at in spelt if isinstance(name, str)}


def unit_spellings(variable: Input) -> dict[str, Conversion]:
    """By each spelling in lower case, and also as it is written where only its case tells it from another."""
    unit, substance = unit_of(variable), substance_of(variable)
    if unit is None or variable.categories:
        return {}
    written = [*accepted_units(variable), *_ALSO_READ.split(", ")]
    keys = [*(name_key(plain_text(spelling)) for spelling in written), *CASED]
    return {key: way for key in keys if (way := conversion(key, unit, substance))}
