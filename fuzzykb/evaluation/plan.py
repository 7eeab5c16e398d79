"""What to measure, and how."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from fuzzykb.model import Label, Variable
from fuzzykb.model.cells import Integers
from fuzzykb.model.positive import positive_class


@dataclass(frozen=True)
class Plan:
    """`group` keeps rows in one fold, and each column in `by` splits the figures into subgroups.

    `split` holds patients out by a column, in place of random `folds`.
    """

    folds: int = 10
    seed: int = 0
    group: Hashable | None = None
    split_repeats: bool = False
    by: Sequence[Hashable] = ()
    positive: Label | None = None
    jobs: int | None = None
    scheduler: str | None = None
    split: Hashable | None = None

    def __post_init__(self) -> None:
        columns = self.by if isinstance(self.by, list | tuple) else [self.by]
        object.__setattr__(self, "by", tuple(dict.fromkeys(columns)))

    def events(self, target: Variable, y: Integers) -> tuple[int, ...]:
        """The classes that count as positive, each in turn."""
        classes = len(target.categories)
        if classes != 2 and self.positive is None:
            return tuple(range(classes))
        sizes = np.bincount(y, minlength=classes).tolist() if classes else []
        return (positive_class(target, sizes, self.positive),)
