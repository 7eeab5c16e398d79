"""The values of a variable at which something changes."""

from collections import defaultdict

from fuzzykb.model import Between, Compare, Number, Ref, RuleBase, Term
from fuzzykb.model.expressions import children, walk


def corners(term: Term) -> tuple[float, ...]:
    """Where a term bends. For a curve with no ends, its centre and a typical distance either side."""
    match term.shape, term.parameters:
        case (("gaussian" | "bell"), (centre, reach, *_)):
            return centre - reach, centre, centre + reach
        case (("cosine" | "spike"), (centre, width)):
            return centre - width / 2, centre, centre + width / 2
        case "two_gaussians", (left, left_sigma, right, right_sigma):
            return left - left_sigma, left, right, right + right_sigma
        case (("sigmoid" | "sigmoid_product" | "sigmoid_difference"), numbers):
            pairs = zip(numbers[::2], numbers[1::2], strict=True)
            return tuple(centre + side / abs(slope) for centre, slope in pairs for side in (-4, 0, 4))
    return term.parameters[:: 2 if term.shape == "points" else 1]


def landmarks(model: RuleBase, with_terms: bool = True) -> dict[str, list[float]]:
    """For each variable, in order: its terms' corners, and the numbers that it is compared with."""
    found: defaultdict[str, set[float]] = defaultdict(set)
    nodes = (node for root in model.expressions() for node in walk(root))
    for test in (node for node in nodes if isinstance(node, Compare | Between)):
        limits = [side.value for side in children(test) if isinstance(side, Number)]
        for side in children(test):
            if isinstance(side, Ref):
                found[side.variable].update(limits)
    return {
        name: sorted(found[name].union(*map(corners, variable.terms if with_terms else ())))
        for name, variable in model.variables.items()
    }
