"""Case splitting: sharper bounds, by trying each combination of the bands of some unknown inputs.

Bounds treat `dm is yes` and `dm is no` as if both could be false. Within one band, every crisp test of an input is
settled.
"""

from collections import Counter, defaultdict
from enum import Enum, auto
from itertools import groupby

from fuzzykb.model import Between, Choice, Compare, Input, Is, IsMissing, Label, Ref, RuleBase
from fuzzykb.model.expressions import variables_in, walk
from fuzzykb.program import operations as op
from fuzzykb.program.crisp_tests import stretch_of
from fuzzykb.program.functions import Scalar

MOST_PIECES = 4096
# A lower limit for inputs with many bands. Their rules usually add points, whose bounds need no splitting.
_MOST_PIECES_WITH_MANY_BANDS, _FEW_BANDS = 256, 3
# Most open answers are truly open, and a few pieces are enough to show it.
SAMPLED_PIECES = 4


class Splitting(Enum):
    """A sample only saves time, and changes no result. Without splitting, some answers stay open."""

    SAMPLE_FIRST = auto()
    WHOLE = auto()
    NONE = auto()


class Bands:
    """`starts` holds the values at which a new band starts, for each input that is worth splitting.

    That is one with a crisp test, which is read elsewhere too or which chooses between two formulas.
    """

    def __init__(self, model: RuleBase) -> None:
        reads, starts = Counter[str](), dict[str, set[float]]()
        words = defaultdict[str, set[Label]](set)
        for node in (node for root in model.expressions() for node in walk(root)):
            if isinstance(node, Ref | Is | IsMissing):
                reads[node.variable] += 1
            elif isinstance(node, Choice):
                reads.update(variables_in(node.condition))
            stretch = stretch_of(node, model, True) if isinstance(node, Is | Compare | Between) else None
            if stretch and isinstance(stretch.subject, Ref):
                starts.setdefault(stretch.subject.variable, set()).update(stretch.starts)
            if stretch and isinstance(node, Is):
                words[node.variable].add(node.word)
        inputs = [
            variable for variable in model.inputs if reads[variable.name] > 1 and variable.name in starts
        ]
        self.starts = {variable.name: tuple(sorted(starts[variable.name])) for variable in inputs}
        self._ranks = {
            v.name: (-reads[v.name], _band_count(v, self.starts[v.name], len(words[v.name]))) for v in inputs
        }

    def affordable(self, wanted: dict[str, Scalar]) -> dict[str, Scalar]:
        """Which of the wanted inputs to split.

        The most read go first. Inputs that rank alike are taken together or not at all, so that neither their
        names nor their order can matter.
        """
        chosen: dict[str, Scalar] = {}
        pieces = 1.0
        for (_, bands), group in groupby(
            sorted(wanted, key=self._ranks.__getitem__), self._ranks.__getitem__
        ):
            names, more = list(group), pieces
            for name in names:
                more = op.minimum(more * op.select(wanted[name], float(bands), 1.0), 2.0 * MOST_PIECES)
            fits = more <= float(MOST_PIECES if bands <= _FEW_BANDS else _MOST_PIECES_WITH_MANY_BANDS)
            chosen |= {name: op.both(wanted[name], fits) for name in names}
            pieces = op.select(fits, more, pieces)
        return chosen


def _band_count(variable: Input, starts: tuple[float, ...], tested_categories: int) -> int:
    if variable.categories:  # the most that any order of the categories could need
        return min(len(variable.categories), 2 * tested_categories + 1)
    low, high = variable.bounds
    return 1 + sum(low < start <= high for start in starts)
