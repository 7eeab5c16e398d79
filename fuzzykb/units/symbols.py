"""The symbols that units are built from, in lower case, with their sizes in a base unit of each dimension."""

from typing import NamedTuple


class Symbol(NamedTuple):
    """`size` times the base unit of `dimension` to the `power`. A temperature's zero is at `zero` °C."""

    dimension: str
    size: float = 1.0
    power: int = 1
    zero: float = 0.0


# Laboratories write in capitals too, so "M" is always milli.
_FACTORS = {
    "k kilo": 1e3,
    "d deci": 1e-1,
    "c centi": 1e-2,
    "m milli": 1e-3,
    "μ u mc micro": 1e-6,
    "n nano": 1e-9,
    "p pico": 1e-12,
    "f": 1e-15,
}
_PREFIXES = {word: factor for words, factor in _FACTORS.items() for word in words.split()}
_METRIC = {
    "g gm gms gs gram grams": Symbol("mass"),
    "m metre metres meter meters": Symbol("length"),
    "l litre litres liter liters": Symbol("length", 1e-3, 3),
    "mol mole moles": Symbol("amount"),
    "eq val": Symbol("charge"),  # not moles: an ion of calcium carries two
    "osm osmol": Symbol("osmoles"),
    "u iu unit units": Symbol("activity"),
    "kat": Symbol("activity", 6e7),
    "s sec secs second seconds": Symbol("time"),
    "pa": Symbol("pressure"),
    "bar": Symbol("pressure", 1e5),
    "v": Symbol("voltage"),
    "hz": Symbol("frequency"),
    "j": Symbol("energy"),
    "cal": Symbol("energy", 4.184),
}
_DAY = 86_400.0
_OTHERS = {
    "lb lbs lb_av pound pounds": Symbol("mass", 453.59237),
    "oz oz_av ounce ounces": Symbol("mass", 28.349523125),
    "stone stones": Symbol("mass", 6350.29318),
    "in in_i inch inches": Symbol("length", 0.0254),
    "ft ft_i foot feet": Symbol("length", 0.3048),
    "cc": Symbol("length", 1e-6, 3),
    "cumm cmm": Symbol("length", 1e-9, 3),
    "min mins minute minutes": Symbol("time", 60.0),
    "h hr hrs hour hours": Symbol("time", 3600.0),
    "d day days": Symbol("time", _DAY),
    "wk wks week weeks": Symbol("time", 7 * _DAY),
    "mo mos month months": Symbol("time", 365.25 / 12 * _DAY),
    "a y yr yrs year years yo jahre ans años anos anni": Symbol("time", 365.25 * _DAY),
    "mmhg torr": Symbol("pressure", 133.322387415),
    "cmh2o": Symbol("pressure", 98.0665),
    "c °c cel degc celsius centigrade": Symbol("temperature"),
    "f °f degf fahrenheit": Symbol("temperature", 5 / 9, zero=-160 / 9),
    "k kelvin": Symbol("temperature", zero=-273.15),
    "% percent pct": Symbol("", 0.01),
    "1 fraction cell cells beat beats breath breaths": Symbol(""),
    "thou thousand thousands": Symbol("", 1e3),
    "lakh lakhs": Symbol("", 1e5),
    "mill million millions": Symbol("", 1e6),
    "db": Symbol("decibels"),
    "hpf": Symbol("microscope fields"),
    "copies": Symbol("copies"),
    # These say what a result is expressed as, so they never drop out.
    "bsa": Symbol("1.73 square metres"),
    "feu": Symbol("fibrinogen equivalents"),
    "ddu": Symbol("D-dimer units"),
}
# Whole units that are not built from their letters.
_IDIOMS = {
    "bpm": "/min",
    "lpm": "l/min",
    "mg%": "mg/dl",
    "g% gm%": "g/dl",
    "l/l": "1",
    "millimolar": "mmol/l",
    "micromolar": "umol/l",
    "k/ul k/μl k/mcl k/mm3 k/cumm": "10^3/ul",
    "m/ul m/μl m/mcl m/mm3 t/l": "10^6/ul",
}
IDIOMS = {word: unit for words, unit in _IDIOMS.items() for word in words.split()}
# A second reading, for where letter case is all that tells it from the first.
CASED = {f"{prefix}M": f"{prefix}mol/l" for prefix in "muμnp"} | dict.fromkeys(["G/L", "G/l"], "10^9/l")
_PLAIN = {word: symbol for words, symbol in (_METRIC | _OTHERS).items() for word in words.split()}
_PREFIXABLE = {word for words in _METRIC for word in words.split()}


def find_symbol(word: str) -> Symbol | None:
    if word in _PLAIN:
        return _PLAIN[word]
    for prefix, factor in _PREFIXES.items():
        if word.startswith(prefix) and (rest := word[len(prefix) :]) in _PREFIXABLE:
            return _PLAIN[rest]._replace(size=_PLAIN[rest].size * factor)
    return None
