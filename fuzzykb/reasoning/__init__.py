"""The ways of reasoning. Each module holds one's traits, its lowering, and what an explanation shows of it."""

from fuzzykb.model import Output, Reasoning
from fuzzykb.reasoning.first_match import FirstMatch
from fuzzykb.reasoning.mamdani import Mamdani
from fuzzykb.reasoning.points import Points
from fuzzykb.reasoning.reasoner import Reasoner
from fuzzykb.reasoning.single_winner import SingleWinner
from fuzzykb.reasoning.sugeno import Sugeno

_REASONERS: dict[Reasoning, type[Reasoner]] = {
    Reasoning.SINGLE_WINNER: SingleWinner,
    Reasoning.FIRST_MATCH: FirstMatch,
    Reasoning.POINTS: Points,
    Reasoning.SUGENO: Sugeno,
    Reasoning.MAMDANI: Mamdani,
}


def reasoner_for(output: Output) -> type[Reasoner]:
    return _REASONERS[output.reasoning]
