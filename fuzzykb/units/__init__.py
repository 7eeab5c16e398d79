"""Units of measurement: their spellings, the catalogue of tests, and conversions between them."""

from fuzzykb.units.catalogue import Equivalence, Substance, catalogue, find_substance
from fuzzykb.units.conversions import (
    Conversion,
    accepted_units,
    conversion,
    implied_substance,
    substance_of,
    unit_of,
)

__all__ = [
    "Conversion",
    "Equivalence",
    "Substance",
    "accepted_units",
    "catalogue",
    "conversion",
    "find_substance",
    "implied_substance",
    "substance_of",
    "unit_of",
]
