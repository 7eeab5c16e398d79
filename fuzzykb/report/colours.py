"""Colours, most of them from Okabe and Ito's set, which colour-blind readers can tell apart."""

from itertools import cycle

from fuzzykb.model import Output, Reasoning, Variable
from fuzzykb.model.positive import positive_class, reassuring_class
from fuzzykb.model.variables import URGENCIES

BLUE, VERMILION, PURPLE, ORANGE, SKY, WINE = "#0072b2", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9", "#661133"
INK, MUTED, FAINT = "#1c2733", "#5b6875", "#c9d1d9"
# From calm to grave. There is no green, which would say "safe" of whichever class got it.
CYCLE = (BLUE, SKY, ORANGE, VERMILION, PURPLE, WINE)
_FOR_FEW = {2: (BLUE, VERMILION), 3: (BLUE, ORANGE, VERMILION), 4: (BLUE, SKY, ORANGE, VERMILION)}
_UNGRADED = (BLUE, VERMILION, PURPLE, ORANGE, SKY, WINE)


def class_colours(output: Variable) -> list[str]:
    """A colour for each class. Any reassuring one is blue, and they grow warmer with urgency or with a grade."""
    count = len(output.categories)
    well = 1 - positive_class(output, [1, 1]) if count == 2 else None
    if count > 2 and isinstance(output, Output):
        well = reassuring_class(output)
    urgencies = [URGENCIES.index(category.urgency or URGENCIES[0]) for category in output.categories]
    order = sorted(range(count), key=lambda at: (urgencies[at], at != well))
    is_graded = any(urgencies) or (isinstance(output, Output) and output.reasoning == Reasoning.FIRST_MATCH)
    colours = dict(zip(order, cycle(_FOR_FEW.get(count, CYCLE) if is_graded else _UNGRADED)))
    return [colours[at] for at in range(count)]


def tint(colour: str, strength: float) -> str:
    """The colour mixed with white."""
    return "#" + bytes(round(255 - (255 - part) * strength) for part in bytes.fromhex(colour[1:])).hex()
