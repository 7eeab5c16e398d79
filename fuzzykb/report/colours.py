"""Colours from Okabe and Ito's set, which colour-blind readers can tell apart."""

from fuzzykb.model import Variable
from fuzzykb.model.positive import positive_class

BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK, MUTED, FAINT = "#1c2733", "#5b6875", "#c9d1d9"
CYCLE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY)


def class_colours(output: Variable) -> list[str]:
    """A colour for each class. Of two, the one that sounds like the illness is the warm one."""

    if len(output.categories) == 2 and positive_class(output, [1, 1]) == 0:
        return [VERMILION, BLUE]
    return [CYCLE[at % len(CYCLE)] for at in range(len(output.categories))]


def tint(colour: str, strength: float) -> str:
    """The colour mixed with white."""
    return "#" + bytes(round(255 - (255 - part) * strength) for part in bytes.fromhex(colour[1:])).hex()
